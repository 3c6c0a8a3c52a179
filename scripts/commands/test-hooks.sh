# Test the hook with all four real coding agents (1.2 GB from npm); arguments go to pytest
build coatcheck
need python
export COATCHECK_HOOK_CLIENTS=${COATCHECK_HOOK_CLIENTS:-claude-code codex gemini opencode}
for client in $COATCHECK_HOOK_CLIENTS; do npm_install "tests/hooks/clients/$client"; done
"$python" -m pytest -q -n 2 tests/hooks "$@"

# The same, with the npm package's command in place of the native one.
source scripts/commands/js.sh
COATCHECK_HOOK_PROGRAM=$root/bindings/js/dist/cli.js "$python" -m pytest -q -n 2 tests/hooks "$@"
