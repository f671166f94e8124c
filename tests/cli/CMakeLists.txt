foreach(suite usage compile check explain diff diff_sets diff_targets disasm corpus software flatten remedies audit)
  scbpf_python_test(${suite})
endforeach()

# An emulator and the sanitizers both need more address space than the cap allows.
scbpf_python_test(memory LABELS kernel ENVIRONMENT SCBPF_SANITIZE=${SCBPF_SANITIZE})
scbpf_python_test(limits LABELS kernel ENVIRONMENT SCBPF_SANITIZE=${SCBPF_SANITIZE})

scbpf_python_test(files)
scbpf_python_test(overwrite)
scbpf_python_test(sarif)
scbpf_python_test(records)
scbpf_python_test(live LABELS kernel)
scbpf_python_test(narrow_option)
scbpf_python_test(widths LABELS kernel)
scbpf_python_test(audit_guide LABELS kernel)
