// Runs part of a test in a child process. These tests leave no thread in the test program itself,
// and never use its default pool, so each child starts like a new program.

#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <functional>

namespace tine::test {

/// The exit status of a process, or the negated number of the signal that ended it.
[[nodiscard]] inline int await_process(pid_t process) {
  int status = 0;
  EXPECT_EQ(waitpid(process, &status, 0), process);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/// As `fork`. A child that hangs is ended by SIGALRM.
[[nodiscard]] inline pid_t fork_with_time_limit() {
  static_cast<void>(std::fflush(stdout));
  const pid_t child = fork();
  if (child == 0) alarm(50);
  return child;
}

/// Ends a child, with status 0 if all its expectations were met.
[[noreturn]] inline void end_child() {
  static_cast<void>(std::fflush(stdout));
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

inline void in_child(const std::function<void()>& body, int expected_status = 0) {
  const pid_t child = fork_with_time_limit();
  if (child == 0) {
    try {
      body();
    } catch (const std::exception& error) {
      ADD_FAILURE() << "it threw: " << error.what();
    }
    end_child();
  }
  EXPECT_EQ(await_process(child), expected_status);
}

}  // namespace tine::test
