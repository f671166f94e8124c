#!/usr/bin/env bash
# The Go module's tests and its example, against an installed library.
# shellcheck source=tests/bindings/examples.sh
. "$(dirname "$0")/examples.sh"

stage go
enter_go
go test -tags seccomp -count=1 ./...

runc=$SCRATCH/runc
go build -tags seccomp -o "$runc" ./examples/runc
check_enforces "$runc"
check_is_served "$runc"
check_fails_closed "$runc"
check_refuses_to_notify_write "$runc"
expect 0 "Function not implemented" "$runc" "$EXAMPLE_PROFILE" "$PRINT_ERRNO" future 0
expect 0 "$(grep Seccomp /proc/self/status)" "$runc" <(echo '{}') grep Seccomp /proc/self/status
expect 1 "no agent" "$runc" <(allow_but '{"names": ["mount"], "action": "SCMP_ACT_NOTIFY"}') true
expect 1 "no agent" "$runc" <(allow_but '{"names": ["x"], "action": "SCMP_ACT_NOTIFY"}') true
DEBUG=1 expect 0 "seccomp filter flags: 4" "$runc" "$EXAMPLE_PROFILE" true

# A build without seccomp refuses a profile, in the parent and in init.
go build -o "$runc" ./examples/runc
expect 1 "no seccomp support" "$runc" "$EXAMPLE_PROFILE" true
expect 1 "no seccomp support" "$runc" --no-filter "$EXAMPLE_PROFILE" true
expect 0 ran "$runc" <(echo '{}') echo ran

# The plain data builds without cgo.
CGO_ENABLED=0 go test -count=1 .

# A vendored copy carries the licence.
mkdir "$SCRATCH/user"
cd "$SCRATCH/user"
cp "$SOURCE_DIR/bindings/go/go.sum" .
go mod init user
go mod edit -require=scbpf@v1.0.0 -replace=scbpf="$SOURCE_DIR/bindings/go"
echo 'package user; import "scbpf"; type Config struct{ Filter *scbpf.Filter }' >user.go
go mod tidy
go mod vendor
CGO_ENABLED=0 go build .
cmp vendor/scbpf/LICENSE "$SOURCE_DIR/LICENSE"
