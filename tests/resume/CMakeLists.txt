# Loaded into the program under test with LD_PRELOAD, so it must not need a sanitizer's runtime.
add_library(test_disk MODULE EXCLUDE_FROM_ALL disk.cpp)
target_link_libraries(test_disk PRIVATE coatcheck_warnings)
target_compile_options(test_disk PRIVATE -fno-sanitize=all)
target_link_options(test_disk PRIVATE -fno-sanitize=all)
set_target_properties(test_disk PROPERTIES CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(tests test_disk)
