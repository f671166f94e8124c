foreach(suite names reader meaning diagnostics keys structs threads)
  scbpf_check_test(${suite})
endforeach()
scbpf_check_test(large INTERNAL)
target_link_libraries(test_large PRIVATE dropin_player scbpf_libseccomp_leak)
scbpf_check_test(pseudo_numbers INTERNAL)
scbpf_check_test(writer INTERNAL)
scbpf_check_test(engines INTERNAL)
target_link_options(test_engines PRIVATE
  LINKER:--wrap=seccomp_init,--wrap=seccomp_version,--wrap=seccomp_syscall_resolve_name,--wrap=scb_emit
  LINKER:--wrap=seccomp_export_bpf,--wrap=seccomp_rule_add_array
  LINKER:--wrap=seccomp_syscall_resolve_name_arch)
scbpf_check_test(causes INTERNAL)
target_link_options(test_causes PRIVATE LINKER:--wrap=json_tokener_parse_ex,--wrap=scb_resolve)
scbpf_check_test(properties SOURCES model.c)
scbpf_check_test(generator INTERNAL SOURCES model.c)
scbpf_check_test(stages INTERNAL SOURCES model.c)
target_link_options(test_stages PRIVATE LINKER:--wrap=scb_reads_alike)
scbpf_check_test(proof INTERNAL SOURCES model.c)
set_property(TEST proof APPEND PROPERTY ENVIRONMENT SCBPF_CORPUS=${SCBPF_CORPUS})

# An ordinary allocator cannot tell whether loading allocates, so the test wraps it.
scbpf_check_test(loading INTERNAL LABELS kernel)
target_link_options(test_loading PRIVATE LINKER:--wrap=malloc,--wrap=calloc)
scbpf_check_test(kernel LABELS kernel SOURCES model.c)
scbpf_check_test(stacks)
scbpf_check_test(narrow LABELS kernel)
set_property(TEST narrow APPEND PROPERTY ENVIRONMENT SCBPF_CORPUS=${SCBPF_CORPUS})
