# Shared by the commands of ./dev, which sets $root.
deps=${COATCHECK_DEPS:-$root/.deps}
export COATCHECK_DEPS=$deps PYTHONDONTWRITEBYTECODE=1
export CCACHE_DIR=$deps/cache/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
python=$deps/python/bin/python

# need NAME...: installs deps/NAME.* under $deps/NAME.
need() { python3 "$root/scripts/install.py" "$@"; }

# Puts Node 22 first on PATH.
use_node() {
  need node
  export PATH=$deps/node/bin:$PATH
}

# npm_install FOLDER: installs that folder's lock file, if it has changed.
npm_install() {
  use_node
  [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] ||
    (cd "$1" && npm ci --no-audit --no-fund >&2)
}

# configure FOLDER [CMAKE OPTION...]: once per folder; Ninja repeats it when a CMake file changes.
configure() {
  local folder=$1
  shift
  need native sources
  [ ! -f "$folder/build.ninja" ] || return 0
  if [ -z "${CXX:-}" ] && ! command -v c++ >/dev/null; then
    need compiler
    export CC=$deps/compiler/bin/cc CXX=$deps/compiler/bin/c++
  fi
  "$deps/native/bin/cmake" -S "$root" -B "$folder" -G Ninja --log-level=WARNING \
    -DCMAKE_MAKE_PROGRAM="$deps/native/bin/ninja" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DCMAKE_{C,CXX}_COMPILER_LAUNCHER="$deps/native/bin/ccache" \
    -DCOATCHECK_TESTS=ON "$@" >&2
}

# compile FOLDER [TARGET...]
compile() { "$deps/native/bin/ninja" -C "$1" -j "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" "${@:2}" >&2; }

# build [TARGET...]: the ordinary build, in build/. BUILD_TYPE=None compiles fastest.
build() {
  configure build -DCMAKE_BUILD_TYPE="${BUILD_TYPE:-Release}"
  compile build "$@"
}

# build_with_clang FOLDER FLAGS [TARGET...]: a build for a sanitizer or a fuzzer.
build_with_clang() {
  need clang
  configure "$1" -DCMAKE_BUILD_TYPE=None -DCMAKE_{C,CXX}_FLAGS="$2" \
    -DCMAKE_C_COMPILER="$deps/clang/bin/clang" -DCMAKE_CXX_COMPILER="$deps/clang/bin/clang++"
  compile "$1" "${@:3}"
}

# run_native_tests FOLDER [PYTEST OPTION...]: the C++ tests, then the black-box ones, on that build.
run_native_tests() {
  need python
  npm_install tests/hooks/clients/gemini
  "$deps/native/bin/ctest" --test-dir "$1" --output-on-failure --parallel 2
  COATCHECK_BUILD=$root/$1 "$python" -m pytest -q -n 2 "${@:2}"
}
