# shellcheck shell=bash
# Sourced by the scripts here, with BUILD_DIR set to a finished build.
set -euo pipefail

BUILD_DIR=$(realpath "$BUILD_DIR")
SOURCE_DIR=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
WORK_DIR=$BUILD_DIR/tests/bindings
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$WORK_DIR/cargo}
export SCBPF_CACHE_DIR='' SCBPF_SYSTEM_DIR=''

fail() {
    echo "failed: $*" >&2
    exit 1
}

skip() {
    [[ -z ${SCBPF_NEVER_SKIP:-} ]] || fail "$*"
    echo "skipped: $*"
    exit 77
}

# at_least VERSION MINIMUM
at_least() {
    printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet
}

has_go() {
    local version
    version=$(go env GOVERSION 2>/dev/null) &&
        at_least "${version#go}" "$(sed -n 's/^go //p' "$SOURCE_DIR/bindings/go/go.mod")"
}

has_cargo() {
    local version
    version=$(cargo --version 2>/dev/null) &&
        at_least "${version#cargo }" \
            "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$SOURCE_DIR/bindings/rust/Cargo.toml")"
}

enter_go() {
    has_go || skip "Go is not installed, or is older than go.mod asks"
    cd "$SOURCE_DIR/bindings/go"
    go mod download || skip "the Go modules cannot be downloaded"
    # Go's build cache notices neither a new header nor a new answer from pkg-config.
    CGO_CPPFLAGS=-DSCBPF_STAMP=$({
        pkg-config --static --cflags --libs scbpf
        cat "$SOURCE_DIR/include/scbpf.h"
    } | cksum | tr ' ' _)
    export CGO_CPPFLAGS CGO_ENABLED=1
}

enter_rust() {
    has_cargo || skip "cargo is not installed, or is older than Cargo.toml asks"
    cd "$SOURCE_DIR/bindings/rust"
    cargo fetch --locked || skip "the crates cannot be downloaded"
}

# stage NAME installs the build under an empty $SCRATCH, where pkg-config and the loader find it.
stage() {
    SCRATCH=$WORK_DIR/staged/$1
    rm -rf "$SCRATCH"
    mkdir -p "$SCRATCH"
    DESTDIR=$SCRATCH/root cmake --install "$BUILD_DIR" >/dev/null
    PKG_CONFIG_PATH=$(find "$SCRATCH/root" -name scbpf.pc -printf %h)${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export PKG_CONFIG_PATH
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir scbpf)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export LD_LIBRARY_PATH
}
