coatcheck_test(guard SOURCES calls.cpp formats.cpp history.cpp links.cpp LINKS coatcheck_guard coatcheck_kernel)
