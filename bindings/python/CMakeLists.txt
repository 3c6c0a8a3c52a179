# The target `python` lays the package out in python/coatcheck under the build folder. pip installs
# that folder; `./dev build-python` leaves it there, for PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/coatcheck)

function(need name)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env COATCHECK_DEPS=${COATCHECK_DEPS}
            ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/install.py ${name}
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()

need(patchelf)
if(NOT SKBUILD)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
  need(nanobind)
  execute_process(
    COMMAND ${COATCHECK_DEPS}/nanobind/bin/python -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

add_library(python_values STATIC native/values.cpp native/options.cpp)
target_include_directories(python_values SYSTEM PUBLIC ${NB_DIR}/include ${Python_INCLUDE_DIRS})
target_link_libraries(python_values PUBLIC coatcheck_base PRIVATE coatcheck_warnings)
set_target_properties(python_values PROPERTIES CXX_VISIBILITY_PRESET hidden)

# add_module(NAME SOURCES file... LINKS library...)
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  nanobind_add_module(${name} NOMINSIZE PROTECT_STACK NB_SUPPRESS_WARNINGS NB_DOMAIN coatcheck${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE python_values ${arg_LINKS} coatcheck_warnings)
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
endfunction()

add_module(_native SOURCES native/native_module.cpp native/driver_binding.cpp native/guard_binding.cpp
           LINKS coatcheck_host coatcheck_guard)
target_compile_definitions(_native PRIVATE COATCHECK_VERSION="${PROJECT_VERSION}")
# A module of its own, so that only those who use it wait for libcurl to load.
add_module(_clients SOURCES native/clients_module.cpp LINKS coatcheck_clients)

add_custom_target(python ALL)
set_property(GLOBAL APPEND PROPERTY JOB_POOLS bundling=1)

# bundle(TARGET PLACE): puts the target's file at that place in the package.
function(bundle target place)
  add_custom_command(
    OUTPUT ${package}/${place} DEPENDS ${target} bundle.py JOB_POOL bundling VERBATIM
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.py ${COATCHECK_DEPS}/patchelf/bin/patchelf
            ${NATIVE} ${package} $<TARGET_FILE:${target}> ${package}/${place})
  add_custom_target(bundle_${target} DEPENDS ${package}/${place})
  add_dependencies(python bundle_${target})
endfunction()

bundle(_native _native${NB_SUFFIX})
bundle(_clients _clients${NB_SUFFIX})
bundle(coatcheck-worker bin/coatcheck-worker)

if(SKBUILD)
  bundle(coatcheck bin/coatcheck)
  install(DIRECTORY ${package} DESTINATION . USE_SOURCE_PERMISSIONS COMPONENT python)
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/coatcheck coatcheck/*.py* coatcheck/py.typed)
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/coatcheck/${source} ${package}/${source} SYMBOLIC)
  endforeach()
endif()
