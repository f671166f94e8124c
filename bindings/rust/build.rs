//! Finds the C library through pkg-config.

fn main() {
    if let Err(error) = pkg_config::Config::new().atleast_version("1.0.0").probe("scbpf") {
        panic!("{error}");
    }
}
