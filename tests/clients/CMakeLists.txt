coatcheck_test(clients SOURCES library_test.cpp mcp_result_test.cpp question_test.cpp LINKS coatcheck_clients)
