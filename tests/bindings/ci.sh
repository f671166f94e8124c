#!/usr/bin/env bash
# The bindings' tests, formatters, linters and timers. Nothing here may be skipped.
# shellcheck source=tests/bindings/examples.sh
. "$(dirname "$0")/examples.sh"
export SCBPF_NEVER_SKIP=1

# Puts Debian's toolchain before any other on the PATH.
install_toolchain() {
    (
        # shellcheck source=/dev/null
        . "$SOURCE_DIR/.ci/common.sh"
        need_packages ca-certificates "$@"
    )
    PATH=/usr/bin:$PATH
}

has_go || install_toolchain golang-go
# Debian 12's plain rustc is too old; its -web packages follow Firefox.
{ has_cargo && cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 ||
    install_toolchain cargo-web rustfmt-web rust-web-clippy

(cd "$BUILD_DIR" && ctest --output-on-failure --no-tests=error -R '^bindings_')

(
    stage lint
    enter_go
    unformatted=$(gofmt -d .)
    [[ -z $unformatted ]] || fail "gofmt: $unformatted"
    go vet ./...
    go vet -tags seccomp ./...

    enter_rust
    cargo fmt --check
    cargo clippy --locked --quiet --all-targets -- --deny warnings
    RUSTDOCFLAGS='--deny warnings' cargo doc --locked --quiet --no-deps
)

"$SOURCE_DIR/tests/bindings/build-timers.sh" "$BUILD_DIR"
for timer in "$BUILD_DIR"/bin/time-hit-{go,rust}; do
    rm -rf "$WORK_DIR/timer-cache"
    expect 1 "not in the cache" "$timer" "$EXAMPLE_PROFILE" "$WORK_DIR/timer-cache"
    [[ $("$timer" "$EXAMPLE_PROFILE" "$WORK_DIR/timer-cache") =~ ^[1-9][0-9]*$ ]] ||
        fail "$timer did not print a time"
done
