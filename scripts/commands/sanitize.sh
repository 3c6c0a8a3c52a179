# Run the native tests under the address and undefined-behaviour sanitizers, then the thread sanitizer
build_with_clang build-address "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all" all tests
COATCHECK_SEEDS=300 run_native_tests build-address
build_with_clang build-thread "-fsanitize=thread" test_threads coatcheck-worker
TSAN_OPTIONS=halt_on_error=1 build-thread/bin/test_threads
