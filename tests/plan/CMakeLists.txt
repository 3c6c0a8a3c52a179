coatcheck_test(plan SOURCES lower_test.cpp guest_test.cpp LINKS coatcheck_plan coatcheck_worker)
coatcheck_fuzzer(plan SOURCES fuzz_plan.cpp LINKS coatcheck_plan ${NATIVE}/lib/quickjs/libquickjs.a m)
