# The linker can wrap the system calls of a static library only, which tine_pausing always is.
add_executable(faults_test faults.cpp main.cpp pool_scenarios.cpp work_scenarios.cpp)
tine_set_compile_options(faults_test)
target_link_libraries(faults_test PRIVATE tine_pausing)
target_link_options(faults_test PRIVATE
  LINKER:--wrap=pthread_create,--wrap=mmap,--wrap=munmap,--wrap=madvise,--wrap=mprotect)
set_target_properties(faults_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_test(NAME faults_test COMMAND faults_test)
set_tests_properties(faults_test PROPERTIES TIMEOUT 300)
