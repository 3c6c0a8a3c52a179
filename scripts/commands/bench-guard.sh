# Time the guard beside Python's html.parser, on the HTML that Node ships
need node
build bench_guard
python3 benchmarks/guard/compare.py build/bin/bench_guard "$deps/node"
