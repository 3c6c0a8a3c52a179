# The shared library, and what `cmake --install` puts under a prefix. The prefix can be moved, and needs
# nothing from the checkout: it has its own copy of the Boost headers and the run-time libraries.

include(CMakePackageConfigHelpers)

set(shared_layers base url toml kernel guard conversation host clients)
list(TRANSFORM shared_layers PREPEND coatcheck_)
add_library(coatcheck_shared SHARED)
foreach(layer IN LISTS shared_layers)
  target_sources(coatcheck_shared PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_link_libraries(coatcheck_shared PRIVATE ${shared_layers})
target_compile_features(coatcheck_shared PUBLIC cxx_std_20)
target_include_directories(coatcheck_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${NATIVE}/include>
  $<INSTALL_INTERFACE:include> $<INSTALL_INTERFACE:include/coatcheck/bundled>)
# Boost.JSON is compiled into the library.
target_compile_definitions(coatcheck_shared INTERFACE BOOST_JSON_NO_LIB BOOST_CONTAINER_NO_LIB)
set_target_properties(coatcheck_shared PROPERTIES
  OUTPUT_NAME coatcheck EXPORT_NAME coatcheck LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH "$ORIGIN/coatcheck")
set_target_properties(coatcheck PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/coatcheck")
add_dependencies(coatcheck_shared coatcheck-worker)

install(TARGETS coatcheck_shared EXPORT coatcheck RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION lib)
install(TARGETS coatcheck coatcheck-worker RUNTIME_DEPENDENCY_SET needed RUNTIME DESTINATION bin)
# The patterns below are matched against normalised paths. CMake 4.3 warns for each library unless told so.
install(CODE "if(POLICY CMP0207)\n    cmake_policy(SET CMP0207 NEW)\n  endif()")
# Of the libraries that these load, all but the C library come from the pinned dependencies.
install(RUNTIME_DEPENDENCY_SET needed
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/"
  DIRECTORIES ${NATIVE}/lib
  LIBRARY DESTINATION lib/coatcheck)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
set(boost_parts assert config container core cstdint describe endian exception intrusive json move mp11
                system throw_exception variant2 version)
foreach(part IN LISTS boost_parts)
  install(DIRECTORY ${NATIVE}/include/boost/${part} DESTINATION include/coatcheck/bundled/boost OPTIONAL)
  install(FILES ${NATIVE}/include/boost/${part}.hpp DESTINATION include/coatcheck/bundled/boost OPTIONAL)
endforeach()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/coatcheck)
install(FILES ${SOURCES}/cmarkgfm/third_party/cmark/COPYING DESTINATION share/coatcheck RENAME LICENSE.cmark-gfm)
install(FILES ${SOURCES}/pynacl/src/libsodium/LICENSE DESTINATION share/coatcheck RENAME LICENSE.libsodium)

install(EXPORT coatcheck NAMESPACE coatcheck:: FILE coatcheckConfig.cmake DESTINATION lib/cmake/coatcheck)
write_basic_package_version_file(coatcheckConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/coatcheckConfigVersion.cmake DESTINATION lib/cmake/coatcheck)
