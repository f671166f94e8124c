#!/usr/bin/env bash
# Usage: tests/bindings/build-timers.sh BUILD_DIR
# Builds BUILD_DIR/bin/time-hit-go and time-hit-rust, optimised, for the benchmark. They use the
# build's own shared library, as the C contenders do. Exits with 77 if a toolchain is missing,
# after building what it can.
BUILD_DIR=${1:?usage: $0 BUILD_DIR}
# shellcheck source=tests/bindings/common.sh
. "$(dirname "$0")/common.sh"

stage timers
rpath=-Wl,-rpath,$BUILD_DIR/lib
rm -f "$BUILD_DIR"/bin/time-hit-{go,rust}

if has_go; then
    enter_go
    go build -ldflags "-extldflags '$rpath'" -o "$BUILD_DIR/bin/time-hit-go" ./examples/time-hit
fi
enter_rust
cargo rustc --locked --quiet --release --example time_hit -- -C "link-arg=$rpath"
cp "$CARGO_TARGET_DIR/release/examples/time_hit" "$BUILD_DIR/bin/time-hit-rust"
has_go || skip "Go is not installed, or is older than go.mod asks"
