# Install a wheel, and the last commit by its git URL, outside the checkout; run the demo and the first agent in each
need native nanobind
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

# Both builds find the objects of build/ in the ccache: they have its compiler, its CMake (versions order the
# flags differently) and a folder at its depth.
configure build -DCMAKE_BUILD_TYPE="${BUILD_TYPE:-Release}"
cached() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt; }
CC=$(cached CMAKE_C_COMPILER) CXX=$(cached CMAKE_CXX_COMPILER)
export CC CXX PATH=$deps/native/bin:$PATH CMAKE_{C,CXX}_COMPILER_LAUNCHER=$deps/native/bin/ccache
export CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(getconf _NPROCESSORS_ONLN)} PIP_DISABLE_PIP_VERSION_CHECK=1

"$deps/nanobind/bin/pip" -q wheel --no-deps --no-build-isolation \
  --config-settings=build-dir=build-wheel -w "$scratch/wheels" .

cd "$scratch"
python3 -m venv from-wheel
from-wheel/bin/pip -q install wheels/*.whl
du -h wheels/*.whl

# As for a user, pip's clone fetches dependencies of its own, which are gone before anything runs.
[ "$deps" != "$root/.deps" ] || unset COATCHECK_DEPS
python3 -m venv from-git
TMPDIR=$scratch CCACHE_BASEDIR=$scratch from-git/bin/pip -q install --config-settings=build-dir=build "git+file://$root"

PATH=${PATH#*:}
for environment in from-wheel from-git; do
  "$environment/bin/pip" -q install "$(grep ^pytest== "$root/deps/frameworks.pip")"
  "$environment/bin/python" -m pytest "$root"/bindings/python/tests/{installed.py,test_docs.py} -k "installed or first_agent"
done
