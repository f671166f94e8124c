foreach(suite usage compile check explain diff diff_sets diff_targets disasm corpus software flatten remedies audit)
  scbpf_python_test(${suite})
endforeach()

# An emulator and the sanitizers both need more address space than the cap allows.
scbpf_python_test(memory LABELS kernel ENVIRONMENT SCBPF_SANITIZE=${SCBPF_SANITIZE})
scbpf_python_test(limits LABELS kernel ENVIRONMENT SCBPF_SANITIZE=${SCBPF_SANITIZE})

# These run libseccomp hundreds of times, which is too slow under an emulator.
foreach(suite fix merge merge_oracle)
  scbpf_python_test(${suite} LABELS kernel)
endforeach()

scbpf_python_test(files)
scbpf_python_test(overwrite)
scbpf_python_test(sarif)
scbpf_python_test(records)
scbpf_python_test(strace LABELS kernel)
scbpf_python_test(live LABELS kernel)
scbpf_python_test(narrow_option)
scbpf_python_test(widths LABELS kernel)
scbpf_python_test(audit_guide LABELS kernel)

add_executable(scbpf_no_parsers no_parsers.c ${PROJECT_SOURCE_DIR}/tools/main.c)
set_target_properties(scbpf_no_parsers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scbpf_no_parsers PRIVATE scbpf_command)
target_link_options(scbpf_no_parsers PRIVATE LINKER:--wrap=scb_json_parse,--wrap=parse_yaml)
scbpf_python_test(hit LABELS kernel ENVIRONMENT SCBPF_NO_PARSERS=$<TARGET_FILE:scbpf_no_parsers>)
scbpf_python_test(constants LABELS kernel)

# The loader finds the functions that it lacks in the real one.
add_library(faulty_libseccomp MODULE faulty_libseccomp.c)
set_target_properties(faulty_libseccomp PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(faulty_libseccomp PRIVATE PkgConfig::DEPS scbpf_warnings)
scbpf_python_test(stock)
