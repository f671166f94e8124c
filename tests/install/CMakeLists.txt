# These run the host's compilers and shells on what was built.
set(environment CC=${CMAKE_C_COMPILER} CMAKE_COMMAND=${CMAKE_COMMAND} SCBPF_SANITIZE=${SCBPF_SANITIZE}
  SCBPF_VERSION=${PROJECT_VERSION})
foreach(suite installed drop_in_installed layout completions abi_check)
  scbpf_python_test(${suite} LABELS kernel ENVIRONMENT ${environment})
endforeach()
scbpf_python_test(manual LABELS kernel ENVIRONMENT ${environment})
scbpf_python_test(skips ENVIRONMENT ${environment})

# The tests build these against an installed tree; this keeps them under the warnings and the linter.
add_library(scbpf_consumer OBJECT consumer/consumer.c consumer/which_libseccomp.c)
target_link_libraries(scbpf_consumer PRIVATE scbpf PkgConfig::DEPS scbpf_warnings)
scbpf_python_test(layers)
