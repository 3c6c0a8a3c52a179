coatcheck_test(core LINKS coatcheck_conversation
  SOURCES harness.cpp hostile.cpp office.cpp guarantee_test.cpp rule_test.cpp context_test.cpp ledger_test.cpp
          parts_test.cpp)
coatcheck_fuzzer(messages SOURCES fuzz_messages.cpp harness.cpp office.cpp LINKS coatcheck_conversation)
