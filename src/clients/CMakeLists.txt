coatcheck_layer(clients USES base url toml kernel models conversation host EXTERNAL ${NATIVE}/lib/libcurl${CMAKE_SHARED_LIBRARY_SUFFIX})
target_compile_definitions(coatcheck_clients PRIVATE COATCHECK_VERSION="${PROJECT_VERSION}")

# The ready-made contracts are compiled in, so that they are there wherever the library is.
file(GLOB contract_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/contracts/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${contract_files})
set(rows "")
foreach(file IN LISTS contract_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND rows "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT ready_made_contracts.inc CONTENT "@rows@" @ONLY)
target_include_directories(coatcheck_clients PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
