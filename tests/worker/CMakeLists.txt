add_executable(worker_probe EXCLUDE_FROM_ALL probe.cpp)
target_link_libraries(worker_probe PRIVATE coatcheck_worker coatcheck_warnings)

coatcheck_test(worker SOURCES process_test.cpp sandbox_test.cpp LINKS coatcheck_host)
target_compile_definitions(test_worker PRIVATE
  WORKER_PROGRAM="$<TARGET_FILE:coatcheck-worker>" PROBE_PROGRAM="$<TARGET_FILE:worker_probe>")
add_dependencies(test_worker coatcheck-worker worker_probe)
