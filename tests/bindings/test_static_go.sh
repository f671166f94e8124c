#!/usr/bin/env bash
# The Go example, linked in the two ways in which runc ships: static, and static PIE.
# shellcheck source=tests/bindings/examples.sh
. "$(dirname "$0")/examples.sh"

stage static_go
need_static_libraries
enter_go
# Go's build cache must not give the static build this one's libraries.
go build -tags seccomp -o "$SCRATCH/runc-dynamic" ./examples/runc
go build -tags seccomp,scbpf_static -ldflags '-extldflags -static' -o "$SCRATCH/runc" ./examples/runc
check_static "$SCRATCH/runc"

# Not every C library has the start-up code for a static PIE.
if [[ -e $("${CC:-cc}" -print-file-name=rcrt1.o) ]]; then
    rm -r "$SCRATCH/cache"
    go build -tags seccomp,scbpf_static -buildmode=pie \
        -ldflags '-linkmode external -extldflags -static-pie' -o "$SCRATCH/runc-pie" ./examples/runc
    check_static "$SCRATCH/runc-pie"
fi
