# Test the Python package; arguments go to pytest
source scripts/commands/build-python.sh
need frameworks
PYTHONPATH=$root/build/python "$deps/frameworks/bin/python" -m pytest bindings/python/tests "$@"
