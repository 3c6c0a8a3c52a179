add_library(core_harness STATIC EXCLUDE_FROM_ALL harness.cpp office.cpp)
target_link_libraries(core_harness PUBLIC coatcheck_conversation PRIVATE coatcheck_warnings)
target_include_directories(core_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)

coatcheck_test(core LINKS core_harness
  SOURCES hostile.cpp guarantee_test.cpp rule_test.cpp context_test.cpp ledger_test.cpp
          parts_test.cpp resume_test.cpp fallback_test.cpp grants_test.cpp permit_test.cpp delegate_test.cpp
          ahead_test.cpp escort_test.cpp turns_test.cpp)
coatcheck_fuzzer(messages SOURCES fuzz_messages.cpp LINKS core_harness)

coatcheck_test(generated_plans SOURCES generated_plans_test.cpp LINKS core_harness coatcheck_host)
target_compile_definitions(test_generated_plans PRIVATE COATCHECK_WORKER="$<TARGET_FILE:coatcheck-worker>")
add_dependencies(test_generated_plans coatcheck-worker)
