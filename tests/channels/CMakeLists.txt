tine_add_test(channels_test SOURCES
  actor_test.cpp
  channel_test.cpp
  race_test.cpp
  select_test.cpp)
