# Run turns against llama.cpp with a small open model, or with the named GGUF file (not part of CI)
build
need llama python
model=${1:-$deps/models/SmolLM3-3B-Q8_0.gguf}
if [ $# -eq 0 ] && [ ! -f "$model" ]; then
  need model-tools
  "$deps/model-tools/bin/python" tests/model/convert.py "$model"
fi
PYTHONPATH=tests "$python" tests/model/turns.py build/bin/coatcheck "$deps/llama/bin/llama-server" "$model"
