include(${PROJECT_SOURCE_DIR}/third_party/asio.cmake)

tine_add_test(asio_test SOURCES asio_test.cpp LIBRARIES Boost::headers)
