tine_add_test(fork_join_test SOURCES
  helping_test.cpp
  join_test.cpp
  task_group_test.cpp)

tine_add_test(allocation_test SOURCES allocation_test.cpp)
