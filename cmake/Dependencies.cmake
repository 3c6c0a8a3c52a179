# Installs the pinned dependencies (deps/) and defines the targets that several layers share.

if(DEFINED ENV{COATCHECK_DEPS})
  set(default_deps $ENV{COATCHECK_DEPS})
else()
  set(default_deps ${PROJECT_SOURCE_DIR}/.deps)
endif()
set(COATCHECK_DEPS ${default_deps} CACHE PATH "Where the pinned dependencies are installed")
set(NATIVE ${COATCHECK_DEPS}/native)
set(SOURCES ${COATCHECK_DEPS}/sources)

find_program(Python_EXECUTABLE python3 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env COATCHECK_DEPS=${COATCHECK_DEPS}
          ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/install.py native sources
  COMMAND_ERROR_IS_FATAL ANY)

# Boost, CLI11, toml++ and doctest are used as headers alone.
add_library(native_headers INTERFACE)
target_include_directories(native_headers SYSTEM INTERFACE ${NATIVE}/include)

add_library(ada STATIC ${SOURCES}/ada_url/ada_url/ada.cpp)
target_include_directories(ada SYSTEM PUBLIC ${SOURCES}/ada_url/ada_url)
target_compile_definitions(ada PUBLIC ADA_INCLUDE_URL_PATTERN=0)

set(parser ${SOURCES}/tree_sitter/tree_sitter/core/lib)
add_library(tree_sitter STATIC ${parser}/src/lib.c)
target_include_directories(tree_sitter SYSTEM PUBLIC ${parser}/include PRIVATE ${parser}/src)
target_compile_definitions(tree_sitter PRIVATE _POSIX_C_SOURCE=200112L _DEFAULT_SOURCE TREE_SITTER_HIDE_SYMBOLS)
# A grammar defines one function with `()`, and the parser calls it as `(void)`.
target_compile_options(tree_sitter PRIVATE $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)

# tree_sitter_grammar(LANGUAGE) makes the library tree_sitter_LANGUAGE, which brings the parser with it.
function(tree_sitter_grammar language)
  set(grammar ${SOURCES}/tree_sitter_${language}/src)
  add_library(tree_sitter_${language} STATIC ${grammar}/parser.c ${grammar}/scanner.c)
  target_include_directories(tree_sitter_${language} PRIVATE ${grammar})
  target_compile_definitions(tree_sitter_${language} PRIVATE TREE_SITTER_HIDE_SYMBOLS)
  target_link_libraries(tree_sitter_${language} PUBLIC tree_sitter)
endfunction()

# libsodium's portable code alone, so that the native build and WebAssembly seal alike.
set(sodium ${SOURCES}/pynacl/src/libsodium)
file(GLOB_RECURSE sodium_sources ${sodium}/src/libsodium/*.c)
add_library(sodium STATIC ${sodium_sources})
target_include_directories(sodium SYSTEM PUBLIC ${sodium}/src/libsodium/include
                           PRIVATE ${sodium}/src/libsodium/include/sodium ${sodium}/builds/msvc) # The last has version.h.
target_compile_definitions(sodium PUBLIC SODIUM_STATIC PRIVATE CONFIGURED NATIVE_LITTLE_ENDIAN)
target_compile_options(sodium PRIVATE -O2 -w -fvisibility=hidden)
