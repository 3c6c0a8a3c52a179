# Build the npm package as dist/coatcheck-*.tgz, and the web example in build-web/
need native sources wasm
if [ ! -f build-wasm/build.ninja ]; then
  # Not -fwasm-exceptions: with it, this compiler's optimised coroutines skip `catch` blocks.
  PATH=$deps/wasm/bin:$PATH CXX=em++ configure build-wasm -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS=-fexceptions \
    --toolchain "$(dirname "$(realpath "$deps/wasm/bin/emcc")")/cmake/Modules/Platform/Emscripten.cmake"
fi
PATH=$deps/wasm/bin:$PATH compile build-wasm core_wasm lower_wasm

use_node
(
  cd bindings/js
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
  node tools/build.ts "$root/build-wasm/bin" "$deps"
  mkdir -p "$root/dist"
  echo "dist/$(npm pack --silent --pack-destination "$root/dist")"
)
