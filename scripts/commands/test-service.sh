# Test the SQL store, Temporal and examples/inbox on real servers; arguments go to pytest
source scripts/commands/build-python.sh
need service servers
PYTHONPATH=$root/build/python "$deps/service/bin/python" -m pytest -c tests/service/pytest.ini "${@:-tests/service}"
