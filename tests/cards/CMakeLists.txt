coatcheck_test(cards SOURCES words_test.cpp LINKS coatcheck_conversation)
