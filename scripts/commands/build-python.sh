# Build the Python package in build/python, to be imported through PYTHONPATH
configure build -DCMAKE_BUILD_TYPE="${BUILD_TYPE:-Release}"
grep -q '^COATCHECK_PYTHON:.*=ON$' build/CMakeCache.txt ||
  "$deps/native/bin/cmake" --log-level=WARNING -DCOATCHECK_PYTHON=ON build >&2
compile build python
