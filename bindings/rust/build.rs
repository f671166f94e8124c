//! Finds the C library through pkg-config.

use std::env;

fn main() {
    let mut config = pkg_config::Config::new();
    if is_static_program() {
        config.statik(true);
    }
    if let Err(error) = config.atleast_version("1.0.0").probe("scbpf") {
        panic!("{error}");
    }
}

/// As musl's targets make by default. It needs scbpf's own dependencies too.
fn is_static_program() -> bool {
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    features.split(',').any(|feature| feature == "crt-static")
}
