coatcheck_test(guard SOURCES calls.cpp formats.cpp history.cpp LINKS coatcheck_guard)
add_subdirectory(${PROJECT_SOURCE_DIR}/benchmarks/guard benchmark)
