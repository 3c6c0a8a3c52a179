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
