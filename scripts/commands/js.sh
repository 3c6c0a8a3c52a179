# Build the npm package as dist/coatcheck-*.tgz, and the web example in build-web/
need native sources wasm
if [ ! -f build-wasm/build.ninja ]; then
  # Not -fwasm-exceptions: with it, this compiler's optimised coroutines skip `catch` blocks.
  PATH=$deps/wasm/bin:$PATH CXX=em++ configure build-wasm -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS=-fexceptions \
    --toolchain "$(dirname "$(realpath "$deps/wasm/bin/emcc")")/cmake/Modules/Platform/Emscripten.cmake"
fi
PATH=$deps/wasm/bin:$PATH compile build-wasm core_wasm lower_wasm

use_node
npm_install bindings/js
node bindings/js/tools/build.ts build-wasm/bin "$deps"
mkdir -p dist
echo "dist/$(npm pack ./bindings/js --silent --pack-destination dist)"
