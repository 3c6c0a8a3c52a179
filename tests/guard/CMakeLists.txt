coatcheck_test(guard SOURCES calls.cpp coding.cpp formats.cpp history.cpp requests.cpp LINKS coatcheck_guard coatcheck_kernel)
