# Test and type-check the Python package; arguments go to pytest
source scripts/commands/build-python.sh
need frameworks
PYTHONPATH=$root/build/python "$deps/frameworks/bin/python" -m pytest bindings/python/tests "$@"
[ $# -gt 0 ] || "$deps/frameworks/bin/mypy" --strict bindings/python/coatcheck bindings/python/bundle.py examples/python
