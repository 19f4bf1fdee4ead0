// Calls that must not compile. Each is marked with the concept that the compiler must blame, and
// check_errors.cmake compiles them all in one go.

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#ifdef TINE_COMPILE_WRONG_CALLS

void make_wrong_calls(tine::pool& pool, tine::task_group& group, std::vector<double>& doubles,
                      std::list<int>& list, std::unique_ptr<int>& move_only) {
  const auto no_argument = [] {};
  const auto one_index = [](int) {};
  const auto one_string = [](const std::string&) {};
  const auto one_pointer = [](std::unique_ptr<int>) {};
  const auto immovable = [] { return std::mutex(); };
  const auto half = [](int i) { return i / 2.0; };
  const auto zero = [] { return 0; };
  const auto merge = [](int&, int) {};
  const std::plus<> plus;

  tine::join(no_argument, 42);                         // error: joinable
  tine::join(no_argument, immovable);                  // error: joinable
  group.run(one_index);                                // error: deferrable
  pool.run(one_index);                                 // error: invocable
  pool.submit(one_string, 42);                         // error: deferrable
  pool.post(one_pointer, move_only);                   // error: deferrable
  tine::parallel_for(0, 10, no_argument);              // error: invocable
  tine::parallel_for(0.0, 1.0, one_index);             // error: integer
  tine::parallel_for(doubles, one_string);             // error: invocable
  tine::parallel_for(list, one_index);                 // error: splittable_range
  tine::parallel_for_chunks(0, 10, one_index);         // error: invocable
  tine::parallel_reduce(doubles, 0, plus);             // error: losslessly_convertible_to
  tine::parallel_reduce(doubles, 0.0F, plus);          // error: losslessly_convertible_to
  tine::parallel_reduce(0, 10, 0, half, plus);         // error: mapper_to
  tine::parallel_reduce(doubles, 0.0, one_index);      // error: combiner_of
  tine::parallel_fold(0, 10, zero, one_index, merge);  // error: invocable
  tine::grain{2.5};                                    // error: integer
}

#endif
