include(${PROJECT_SOURCE_DIR}/third_party/asio.cmake)

# One source file and no optimiser, since Asio takes long to compile.
tine_add_test(asio_test SOURCES asio_test.cpp LIBRARIES Boost::headers)
target_compile_options(asio_test PRIVATE -O0)
