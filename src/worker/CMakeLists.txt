include(CheckLinkerFlag)

add_library(quickjs STATIC IMPORTED)
set_target_properties(quickjs PROPERTIES IMPORTED_LOCATION ${NATIVE}/lib/quickjs/libquickjs.a)
find_package(Threads REQUIRED)
target_link_libraries(quickjs INTERFACE native_headers Threads::Threads m)

coatcheck_layer(worker USES base plan EXTERNAL quickjs ada)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_compile_definitions(coatcheck_worker PUBLIC COATCHECK_SANITIZED)
  # Before an exit from a signal's own stack, AddressSanitizer would read /proc, which is out of reach.
  set_source_files_properties(channel.cpp watchdog.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
endif()

# embed(NAME FOLDER GLOBAL): FOLDER/main.ts as the QuickJS bytecode NAME, which defines GLOBAL.
function(embed name folder global)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.ts)
  add_custom_command(
    OUTPUT ${name}.c BYPRODUCTS ${name}.js DEPENDS ${sources}
    COMMAND ${NATIVE}/bin/esbuild ${folder}/main.ts --bundle --format=iife --global-name=${global}
            --target=es2023 --log-level=warning --outfile=${name}.js
    COMMAND ${NATIVE}/bin/qjsc -c -s -N ${name} -o ${name}.c ${name}.js)
  target_sources(coatcheck_worker PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endfunction()
embed(realm_bytecode ${CMAKE_CURRENT_SOURCE_DIR}/realm coatcheckRealm)
embed(guest_bytecode ${PROJECT_SOURCE_DIR}/src/plan/guest guest)

add_executable(coatcheck-worker main.cpp)
target_link_libraries(coatcheck-worker PRIVATE coatcheck_worker coatcheck_warnings)
# Loading the shared C++ library would take longer than the rest of the start.
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" has_static_libstdcxx)
if(has_static_libstdcxx AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(coatcheck-worker PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()
