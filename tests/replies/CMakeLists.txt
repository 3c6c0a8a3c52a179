coatcheck_test(replies SOURCES replies_test.cpp LINKS coatcheck_prompts)
