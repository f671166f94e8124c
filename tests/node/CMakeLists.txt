# It stands in for a runtime, once with the shared libseccomp and once static.
add_executable(node_stand_in stand_in.c)
target_compile_definitions(node_stand_in PRIVATE WITH_LIBSECCOMP)
target_link_libraries(node_stand_in PRIVATE PkgConfig::DEPS scbpf_warnings)
add_executable(node_static_stand_in stand_in.c)
set_target_properties(node_static_stand_in PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -static)
target_link_libraries(node_static_stand_in PRIVATE scbpf_warnings)
set_target_properties(node_stand_in node_static_stand_in PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(suites launcher node_command)
# The system's runc cannot load a library that was built with sanitizers, or for musl.
if(SCBPF_HAS_GLIBC AND NOT SCBPF_SANITIZE)
  list(APPEND suites node_runtimes node_engines)
endif()
foreach(suite ${suites})
  scbpf_python_test(${suite} LABELS kernel ENVIRONMENT SCBPF_SANITIZE=${SCBPF_SANITIZE})
endforeach()
