coatcheck_test(guard SOURCES calls.cpp formats.cpp history.cpp LINKS coatcheck_guard)
