if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  tine_add_test(user_races_test SOURCES user_races_test.cpp)
endif()
