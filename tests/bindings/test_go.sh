#!/usr/bin/env bash
# The Go module's tests and its example, against an installed library.
# shellcheck source=tests/bindings/examples.sh
. "$(dirname "$0")/examples.sh"

stage go
enter_go
go test -count=1 ./...

runc=$SCRATCH/runc
go build -o "$runc" ./examples/runc
check_enforces "$runc"
check_refuses_to_notify_write "$runc"
expect 0 "Function not implemented" "$runc" "$EXAMPLE_PROFILE" "$PRINT_ERRNO" future 0
expect 0 "$(grep Seccomp /proc/self/status)" "$runc" <(echo '{}') grep Seccomp /proc/self/status
expect 1 "no agent" "$runc" <(allow_but '{"names": ["mount"], "action": "SCMP_ACT_NOTIFY"}') true
