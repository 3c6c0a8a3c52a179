# Run every test, or the named suites: native, js, python, wheel, service, agentdojo
[ $# -gt 0 ] || set -- native js python wheel service agentdojo
for suite in "$@"; do
  echo "== $suite" >&2
  ./dev "test-$suite"
done
