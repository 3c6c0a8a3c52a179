# Run the example web service of docs/service.md; arguments go to it
source scripts/commands/build-python.sh
need service
PYTHONPATH=$root/build/python exec "$deps/service/bin/python" examples/inbox/app.py --data build/inbox-data "$@"
