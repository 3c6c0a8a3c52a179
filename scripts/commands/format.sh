# Format the named C++ and Python files, or all of them
need clang python
[ $# -gt 0 ] || set -- $(git ls-files)
printf '%s\n' "$@" | { grep -E '\.[ch]pp$' || true; } | xargs -r "$deps/clang/bin/clang-format" -i
printf '%s\n' "$@" | { grep -E '\.pyi?$' || true; } | xargs -r "$deps/python/bin/ruff" format -q
