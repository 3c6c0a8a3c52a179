# Remove each join, growth of the context and reason in turn, and see a test fail (slow)
python3 scripts/mutate.py "$@"
