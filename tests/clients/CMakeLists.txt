coatcheck_test(clients SOURCES library_test.cpp LINKS coatcheck_clients)
