# Run a fuzzer: fuzz plan|messages|finder [SECONDS]
name=${1:?which fuzzer: plan, messages or finder}
build_with_clang build-fuzz "-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all" "fuzz_$name"
mkdir -p "build-fuzz/corpus/$name"
"build-fuzz/bin/fuzz_$name" -max_total_time="${2:-600}" -timeout=10 -max_len=4096 -artifact_prefix=build-fuzz/ \
  "build-fuzz/corpus/$name" "tests/fuzz/$name"
