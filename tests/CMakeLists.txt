find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

set(SCBPF_CORPUS ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
  "Optional: a folder of real profiles/, cases/ and an oracle/ to test against")

# For tests and the benchmark alike, so it does not use Check.
add_library(scbpf_fixtures STATIC support/interpreter.c support/oci.c support/readings.c
  support/scratch.c support/hard_shapes.c support/shapes.c)
target_compile_definitions(scbpf_fixtures
  PRIVATE ARGUMENTS_TABLE="${PROJECT_SOURCE_DIR}/gperf/arguments.csv")
target_include_directories(scbpf_fixtures
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(scbpf_fixtures PUBLIC PkgConfig::DEPS PRIVATE scbpf_warnings)

add_library(scbpf_libseccomp_leak INTERFACE)
target_sources(scbpf_libseccomp_leak INTERFACE support/libseccomp_leak.c)
target_link_options(scbpf_libseccomp_leak INTERFACE LINKER:--wrap=seccomp_rule_add_array)

add_library(scbpf_harness STATIC support/harness.c)
target_compile_definitions(scbpf_harness PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(scbpf_harness PUBLIC scbpf_fixtures PkgConfig::CHECK Threads::Threads)

# A test that exits with 77 was skipped, whole or in part, and says why in lines that start with
# "skipped: ". The label "kernel" marks those that need the kernel's filter, or that otherwise
# cannot run under an emulator.
function(scbpf_register name labels)
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 600)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT SCBPF_CACHE_DIR= SCBPF_SYSTEM_DIR=)
endfunction()

# scbpf_check_test(NAME [INTERNAL] [LABELS ...] [SOURCES ...]) builds NAME.c as a Check suite.
# INTERNAL links the static library and opens its private headers.
function(scbpf_check_test name)
  cmake_parse_arguments(arg INTERNAL "" "LABELS;SOURCES" ${ARGN})
  add_executable(test_${name} ${name}.c ${arg_SOURCES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # seccomp.h's macros for conditions leave a member out.
  target_compile_options(test_${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<BOOL:${SCBPF_WERROR}>:-Werror>)
  target_link_libraries(test_${name} PRIVATE scbpf_harness)
  if(arg_INTERNAL)
    target_include_directories(test_${name} PRIVATE ${SCBPF_PRIVATE_HEADERS})
    target_link_libraries(test_${name} PRIVATE scbpf_static)
  else()
    target_link_libraries(test_${name} PRIVATE scbpf)
  endif()
  add_test(NAME ${name} COMMAND test_${name})
  scbpf_register(${name} "${arg_LABELS}")
endfunction()

# scbpf_python_test(NAME [LABELS ...] [ENVIRONMENT ...]) runs test_NAME.py, which uses harness.py.
function(scbpf_python_test name)
  cmake_parse_arguments(arg "" "" "LABELS;ENVIRONMENT" ${ARGN})
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  scbpf_register(${name} "${arg_LABELS}")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${arg_ENVIRONMENT}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support SCBPF=$<TARGET_FILE:scbpf_cli>
    "SCBPF_EMULATOR=${emulator}" SCBPF_CORPUS=${SCBPF_CORPUS} SCBPF_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(suite ${suite} DIRECTORY)
  add_subdirectory(${suite})
endforeach()
