//! Finds the C library through pkg-config.

use std::env;

fn main() {
    let mut config = pkg_config::Config::new();
    if is_static_program() {
        config.statik(true);
    }
    if let Err(error) = config.atleast_version("1.1.0").probe("scbpf") {
        panic!("{error}");
    }
}

/// A static program needs scbpf's own dependencies too.
fn is_static_program() -> bool {
    let variable = |name| env::var(name).unwrap_or_default();
    let asked = variable("CARGO_CFG_TARGET_FEATURE").split(',').any(|name| name == "crt-static");
    // Rust's own musl targets are static by default, which Cargo does not list as a feature.
    let by_default = variable("TARGET").contains("-unknown-linux-musl");
    let declined = variable("CARGO_ENCODED_RUSTFLAGS").contains("-crt-static");
    asked || (by_default && !declined)
}
