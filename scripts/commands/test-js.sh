# Test the npm package, and the web and Android examples
source scripts/commands/js.sh
need node-oldest

(
  cd bindings/js
  node --test --test-concurrency=1 --test-reporter=spec --test-timeout=600000 'tests/*.test.mjs'
)

# The black-box suites, with programs over the package in place of the native ones.
need python
COATCHECK_BUILD=$root/bindings/js/tests "$python" -m pytest -q -n 2 tests/acceptance tests/differential

if command -v mvn >/dev/null && command -v javac >/dev/null; then
  mvn -q -B -f examples/android/pom.xml compiler:compile
elif [ "${CI:-}" = true ]; then
  echo "The Android example needs a JDK and Maven" >&2
  exit 1
else
  echo "SKIPPED: the Android example, which needs a JDK and Maven" >&2
fi
