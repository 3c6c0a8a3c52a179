# Measure Coatcheck on AgentDojo, offline or with a model ("agentdojo --help")
need agentdojo
source scripts/commands/build-python.sh
PYTHONPATH=$root/build/python exec "$deps/agentdojo/bin/python" benchmarks/agentdojo/main.py "$@"
