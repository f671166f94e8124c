#!/usr/bin/env bash
# Usage: tests/bindings/static-musl-rust.sh BUILD_DIR
# The Rust example as a static musl program, built as the guide says. BUILD_DIR is a musl build, and
# PKG_CONFIG_LIBDIR names its dependencies.
BUILD_DIR=${1:?usage: $0 BUILD_DIR}
# shellcheck source=tests/bindings/examples.sh
. "$(dirname "$0")/examples.sh"

stage static_rust
enter_rust
target=$(uname -m)-unknown-linux-musl
PKG_CONFIG_ALLOW_CROSS=1 cargo build --locked --quiet --target "$target" --example youki
youki=$CARGO_TARGET_DIR/$target/debug/examples/youki
check_static "$youki"
check_fails_closed "$youki"
