scbpf_check_test(crun_example)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(test_crun_example PRIVATE
  "SCBPF_COMMAND=\"${emulator} '$<TARGET_FILE:scbpf_cli>'\"")
add_dependencies(test_crun_example scbpf_cli)

# Built here for the project's warnings. The tests build the examples again, as a user would.
add_library(guide_examples OBJECT ${PROJECT_SOURCE_DIR}/docs/examples/deny.c
  ${PROJECT_SOURCE_DIR}/docs/examples/crun.c ${PROJECT_SOURCE_DIR}/docs/examples/run.c)
target_link_libraries(guide_examples PRIVATE scbpf PkgConfig::DEPS scbpf_warnings)

# What go, cargo and pkg-config build links neither a sanitizer's runtime nor a foreign library.
if(SCBPF_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

scbpf_python_test(guide LABELS kernel)

add_executable(print_errno print_errno.c)
set_target_properties(print_errno PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(print_errno PRIVATE scbpf_warnings)

foreach(name go rust rust_package static_c static_go)
  add_test(NAME bindings_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh)
  scbpf_register(bindings_${name} kernel)
  set_property(TEST bindings_${name} APPEND PROPERTY ENVIRONMENT
    BUILD_DIR=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER})
endforeach()
# The first run compiles every crate that oci-spec needs.
set_tests_properties(bindings_rust bindings_rust_package PROPERTIES TIMEOUT 1200 RESOURCE_LOCK cargo)
