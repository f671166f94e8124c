scbpf_python_test(libc LABELS kernel)
