# Run the formatters' checks, the linters and the type checkers: lint [cpp|python|js]...
[ $# -gt 0 ] || set -- python js cpp

lint_python() {
  need python frameworks service agentdojo peers installer unicode
  "$deps/python/bin/ruff" format -q --check $(git ls-files '*.py' '*.pyi')
  "$deps/python/bin/ruff" check -q
  # types ENVIRONMENT FILE...: each group of sources, against the packages that it runs with.
  types() {
    MYPYPATH=bindings/python "$deps/python/bin/mypy" --strict --python-executable "$deps/$1/bin/python" "${@:2}"
  }
  types installer scripts
  types frameworks --exclude '/(sql|service|temporal|_database|_lease|_vault|_visit)\.py$' \
    bindings/python/coatcheck bindings/python/bundle.py examples/python
  types service bindings/python/coatcheck/temporal.py examples/inbox
  types unicode src/url/tables.py
  types peers benchmarks/speed benchmarks/hooks
  types agentdojo --config-file benchmarks/agentdojo/mypy.ini --exclude test_ benchmarks/agentdojo
}

lint_js() {
  (source scripts/commands/js.sh >/dev/null) # Its sources import what the build generates.
  npm_install .
  npm_install benchmarks/speed
  for project in . bindings/js benchmarks/speed; do node_modules/.bin/tsc -p "$project"; done
  node_modules/.bin/eslint .
}

lint_cpp() {
  python3 scripts/trusted.py >/dev/null
  need clang
  git ls-files '*.cpp' '*.hpp' | xargs "$deps/clang/bin/clang-format" --dry-run --Werror
  # A file that this build lacks, such as the WebAssembly binding, is checked with its neighbours' flags.
  configure build-lint -DCOATCHECK_UNITY=OFF -DCOATCHECK_PYTHON=ON -DCMAKE_BUILD_TYPE=Release
  compile build-lint build.ninja
  git ls-files '*.cpp' | xargs -n 4 -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" \
    "$deps/clang/bin/clang-tidy" -p build-lint --quiet --extra-arg=-fno-caret-diagnostics
}

for language in "$@"; do "lint_$language"; done
