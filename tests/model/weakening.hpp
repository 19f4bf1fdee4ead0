// Lets weaken_orderings.py change one ordering of the library without compiling it again.
//
// A site is written FILE:LINE:ACCESS, with no directory. The script sets one of these variables:
//  - TINE_MODEL_SITES=1 has each check print the sites that it executes.
//  - TINE_MODEL_WEAKEN=SITE:ORDER replaces the order at that site. A relaxed fence does nothing.

#pragma once

#include <atomic>
#include <source_location>

namespace tine::model {

using call_site = std::source_location;

/// What an ordering applies to. A compare-exchange is a `modify`, and may name a `failure` too.
enum class access { load, store, modify, failure, fence };

/// The order to use where the source says `written`.
[[nodiscard]] std::memory_order order_at(call_site site, access kind, std::memory_order written);

/// Has every site printed again when it is next executed.
void forget_sites();

}  // namespace tine::model
