set(cmark ${SOURCES}/cmarkgfm/third_party/cmark/src)
file(GLOB cmark_files ${cmark}/*.c)
list(FILTER cmark_files EXCLUDE REGEX "/main\\.c$")
add_library(cmark STATIC ${cmark_files})
target_include_directories(cmark SYSTEM PUBLIC ${cmark} ${SOURCES}/cmarkgfm/generated/unix)
target_compile_definitions(cmark PUBLIC CMARK_GFM_STATIC_DEFINE)
set_target_properties(cmark PROPERTIES C_VISIBILITY_PRESET hidden)

# Written while configuring, so that linters find it before a build.
set(tables ${CMAKE_CURRENT_BINARY_DIR}/generated/tables.hpp)
set(table_inputs ${CMAKE_CURRENT_SOURCE_DIR}/tables.py ${PROJECT_SOURCE_DIR}/deps/unicode.pip)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_inputs})
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env COATCHECK_DEPS=${COATCHECK_DEPS}
          ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/install.py unicode
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(
  COMMAND ${COATCHECK_DEPS}/unicode/bin/python -I ${CMAKE_CURRENT_SOURCE_DIR}/tables.py
  OUTPUT_VARIABLE table_text COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${tables} CONTENT "${table_text}" @ONLY)

coatcheck_layer(url USES base EXTERNAL ada)
target_link_libraries(coatcheck_url PRIVATE cmark)
target_include_directories(coatcheck_url SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
