# These skip but in CI's stage kernels, which brings the guests and cross-builds their programs.
scbpf_python_test(guest_corpus LABELS "kernel;guest")
scbpf_python_test(guest_filters LABELS "kernel;guest")
scbpf_python_test(guest_libc LABELS "kernel;guest")
scbpf_python_test(guest_record LABELS "kernel;guest")
