tine_add_test(metrics_test SOURCES prometheus_test.cpp)
