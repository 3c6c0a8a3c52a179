# Run the native tests under the address, undefined-behaviour and thread sanitizers ("sanitize build" only compiles)
build_with_clang build-address "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all" all tests
build_with_clang build-thread "-fsanitize=thread" test_threads coatcheck-worker
[ "${1:-}" != build ] || exit 0

COATCHECK_SEEDS=300 run_native_tests build-address
TSAN_OPTIONS=halt_on_error=1 build-thread/bin/test_threads
