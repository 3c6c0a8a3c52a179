coatcheck_layer(cli USES base url kernel hook host clients EXTERNAL ${NATIVE}/lib/libedit.so)

add_executable(coatcheck main.cpp)
target_link_libraries(coatcheck PRIVATE coatcheck_cli coatcheck_warnings)
target_compile_definitions(coatcheck PRIVATE COATCHECK_VERSION="${PROJECT_VERSION}")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise, and runs once.
add_dependencies(coatcheck coatcheck-worker)

if(NOT SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/Install.cmake)
endif()
