tree_sitter_grammar(bash)
coatcheck_layer(guard USES base url kernel EXTERNAL tree_sitter_bash)

# contracts/coding.toml is compiled in as JSON, so that the guard needs no TOML reader.
set(coding ${PROJECT_SOURCE_DIR}/contracts/coding.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${coding})
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import json, sys, tomllib; print(json.dumps(tomllib.load(sys.stdin.buffer)['tools']))"
  INPUT_FILE ${coding} OUTPUT_VARIABLE contracts COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT coding_contracts.inc CONTENT "R\"json(@contracts@)json\"\n" @ONLY)
target_include_directories(coatcheck_guard PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
