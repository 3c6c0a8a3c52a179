# Each folder with a CMakeLists.txt defines its own test programs. The target `tests` builds them all.
add_custom_target(tests)

add_library(test_main STATIC EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(test_main PUBLIC native_headers)
# Under Clang, doctest includes a header that C++20 has dropped.
target_compile_options(test_main PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-cpp>)

# coatcheck_test(NAME SOURCES file... LINKS library...): the doctest program bin/test_NAME.
function(coatcheck_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(test_${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_main coatcheck_warnings ${arg_LINKS})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(test_${name} PRIVATE -O0) # Tests are run once and compiled often.
  add_dependencies(tests test_${name})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# coatcheck_fuzzer(NAME SOURCES file... LINKS library...): bin/fuzz_NAME, which `./dev fuzz` builds.
function(coatcheck_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE coatcheck_warnings ${arg_LINKS})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
