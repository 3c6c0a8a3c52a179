coatcheck_test(plan SOURCES lower_test.cpp guest_test.cpp LINKS coatcheck_plan coatcheck_worker)
coatcheck_fuzzer(plan SOURCES fuzz_plan.cpp LINKS coatcheck_plan ${NATIVE}/lib/quickjs/libquickjs.a m)
coatcheck_test(plan_turns SOURCES ending_test.cpp parts_test.cpp LINKS coatcheck_host)
add_dependencies(test_plan_turns coatcheck-worker)
