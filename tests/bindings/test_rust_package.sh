#!/usr/bin/env bash
# cargo package, for the crate and for one that depends on it by path and version.
# shellcheck source=tests/bindings/common.sh
. "$(dirname "$0")/common.sh"

stage rust_package
enter_rust
version=$(pkg-config --modversion scbpf)
cargo package --locked --quiet --allow-dirty --no-verify
tar -xf "$CARGO_TARGET_DIR/package/scbpf-$version.crate" -C "$SCRATCH"
cd "$SCRATCH"
mv "scbpf-$version" scbpf
cmp scbpf/LICENSE "$SOURCE_DIR/LICENSE"
cmp scbpf/tests/profiles.json "$SOURCE_DIR/tests/bindings/profiles.json"
rm -f scbpf/{Cargo.toml.orig,.cargo_vcs_info.json} # cargo packages no files of these names

mkdir -p user/src
cp scbpf/Cargo.lock user
echo 'pub use scbpf::version;' >user/src/lib.rs
cat >user/Cargo.toml <<'END'
[package]
name = "user"
version = "0.1.0"
edition = "2024"

[dependencies]
scbpf = { version = "1.0.0", path = "../scbpf" }

[profile.dev]
debug = false
END
# This also builds the user's package, and with it the crate as it was packaged.
(cd user && cargo package --quiet --allow-dirty --config 'patch.crates-io.scbpf.path="../scbpf"')

if at_least "$(cargo --version | cut -d' ' -f2)" 1.90; then
    printf '%s\n' '[workspace]' 'resolver = "3"' 'members = ["scbpf", "user"]' >Cargo.toml
    cargo package --quiet --allow-dirty --workspace --no-verify
fi
