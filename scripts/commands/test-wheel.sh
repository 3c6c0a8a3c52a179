# Install a wheel, and the last commit by its git URL, outside the checkout; run the demo and the first agent in each
need native
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

# The builds get dependencies of their own, which are deleted before anything runs. Only downloads and
# compiled objects are shared.
export COATCHECK_DEPS=$scratch/deps TMPDIR=$scratch/tmp CCACHE_BASEDIR=$scratch
export CMAKE_C_COMPILER_LAUNCHER=$deps/native/bin/ccache CMAKE_CXX_COMPILER_LAUNCHER=$deps/native/bin/ccache
export CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(getconf _NPROCESSORS_ONLN)} PIP_DISABLE_PIP_VERSION_CHECK=1
mkdir "$COATCHECK_DEPS" "$TMPDIR"
ln -s "$deps/cache" "$COATCHECK_DEPS/cache"

cd "$scratch"
python3 -m venv from-wheel
python3 -m venv from-git
git clone -q "$root" tmp/checkout
from-wheel/bin/pip -q wheel --no-deps -w wheels --config-settings=build-dir=build tmp/checkout
from-git/bin/pip -q install --config-settings=build-dir=build "git+file://$root"
from-wheel/bin/pip -q install wheels/*.whl
du -h wheels/*.whl
rm -rf "$COATCHECK_DEPS" "$TMPDIR"/*

for environment in from-wheel from-git; do
  "$environment/bin/pip" -q install "$(grep ^pytest== "$root/deps/frameworks.pip")"
  "$environment/bin/python" -m pytest "$root"/bindings/python/tests/{installed.py,test_docs.py} -k "installed or first_agent"
done
