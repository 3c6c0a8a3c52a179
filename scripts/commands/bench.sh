# Time Coatcheck beside its peers, and print the table of docs/performance.md ("bench --help")
need peers
(source scripts/commands/build-python.sh && build coatcheck)
[[ " $* " == *" --only python "* ]] || (source scripts/commands/js.sh >/dev/null && npm_install benchmarks/speed)
use_node
PYTHONPATH=$root/build/python exec "$deps/peers/bin/python" benchmarks/speed/bench.py \
  --html "$deps/node" --build-type "$(sed -n 's/^CMAKE_BUILD_TYPE:STRING=//p' build/CMakeCache.txt)" "$@"
