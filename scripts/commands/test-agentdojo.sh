# Run a quick subset of AgentDojo offline, and test the harness
need agentdojo
source scripts/commands/build-python.sh
PYTHONPATH=$root/build/python "$deps/agentdojo/bin/python" -m pytest -q benchmarks/agentdojo "$@"
