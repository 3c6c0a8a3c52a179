# The package's WebAssembly modules. `./dev js` gives the compiler's flags.

# wasm_module(NAME SOURCES file... LINKS library...): bin/NAME.wasm, and its loader bin/NAME.mjs.
function(wasm_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name}_wasm ${arg_SOURCES})
  set_target_properties(${name}_wasm PROPERTIES OUTPUT_NAME ${name} SUFFIX .mjs)
  target_link_libraries(${name}_wasm PRIVATE exchange coatcheck_warnings ${arg_LINKS})
  target_link_options(
    ${name}_wasm PRIVATE
    --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sINCOMING_MODULE_JS_API=instantiateWasm
    -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sWASM_BIGINT -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=1MB
    # With the stack first, its overflow is a trap, and overwrites nothing.
    -sSTACK_SIZE=4MB -Wl,--stack-first)
endfunction()

add_library(exchange OBJECT native/exchange.cpp)
wasm_module(
  core
  SOURCES native/core.cpp native/conversation.cpp native/guard.cpp native/hook.cpp native/models.cpp
          native/pins.cpp ${PROJECT_SOURCE_DIR}/src/worker/url_parts.cpp
  LINKS coatcheck_conversation coatcheck_guard coatcheck_hook coatcheck_models)
wasm_module(lower SOURCES native/lower.cpp LINKS coatcheck_plan)

# The two imports of native/hook.cpp, which src/hook/cli.ts replaces.
file(CONFIGURE OUTPUT hook_imports.js CONTENT "addToLibrary({call_machine: () => abort(), take_reply: () => abort()});")
target_link_options(core_wasm PRIVATE --js-library=${CMAKE_CURRENT_BINARY_DIR}/hook_imports.js)

# These run once for a request or a tool call, so they are compiled for size.
foreach(library IN ITEMS coatcheck_guard coatcheck_hook coatcheck_models coatcheck_toml cmark)
  target_compile_options(${library} PRIVATE -Oz)
endforeach()
set_source_files_properties(native/guard.cpp native/hook.cpp native/models.cpp native/pins.cpp PROPERTIES COMPILE_OPTIONS -Oz)

# A call that may unwind goes through JavaScript, which is slow. ada reports errors by value.
target_compile_options(ada PRIVATE -fignore-exceptions)
# These run for each part of a value. No path that the core takes in them catches, and none holds much when
# it throws, unless memory has run out.
set(SRC ${PROJECT_SOURCE_DIR}/src)
set_source_files_properties(
  ${SRC}/base/boost_json.cpp ${SRC}/base/extent.cpp ${SRC}/kernel/label.cpp ${SRC}/kernel/value.cpp ${SRC}/wire/wire_write.cpp
  TARGET_DIRECTORY coatcheck_base coatcheck_kernel coatcheck_wire
  PROPERTIES COMPILE_OPTIONS "-O3;-fignore-exceptions")
