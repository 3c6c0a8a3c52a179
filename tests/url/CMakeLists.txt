coatcheck_test(url SOURCES finders.cpp classes.cpp answer.cpp properties.cpp LINKS coatcheck_url)
coatcheck_fuzzer(finder SOURCES fuzz_finder.cpp LINKS coatcheck_url)
