#pragma once

// GCC and Clang announce their sanitizers differently.
#if defined(__has_feature)
#define TINE_HAS_FEATURE(name) __has_feature(name)
#else
#define TINE_HAS_FEATURE(name) 0
#endif

// NOLINTBEGIN(modernize-macro-to-enum): `#if` needs them
#if defined(__SANITIZE_ADDRESS__) || TINE_HAS_FEATURE(address_sanitizer)
#define TINE_ASAN 1
#else
#define TINE_ASAN 0
#endif

#if defined(__SANITIZE_THREAD__) || TINE_HAS_FEATURE(thread_sanitizer)
#define TINE_TSAN 1
#else
#define TINE_TSAN 0
#endif
// NOLINTEND(modernize-macro-to-enum)
