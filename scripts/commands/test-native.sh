# Test the C++ library and the command line; arguments go to pytest
build all tests
run_native_tests build "$@"
