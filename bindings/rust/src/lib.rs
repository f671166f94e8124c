//! Compiles an OCI seccomp profile to a proved BPF filter, or finds the filter in a cache, and
//! loads it. The work is done by the C library, which is found through pkg-config.
//!
//! ```
//! use scbpf::{CommandExt, Flags, Options};
//! use std::process::Command;
//!
//! let profile = serde_json::from_str(
//!     r#"{"defaultAction": "SCMP_ACT_ALLOW",
//!         "syscalls": [{"names": ["uname"], "action": "SCMP_ACT_ERRNO"}]}"#,
//! )?;
//! let filter = scbpf::compile(&profile, &Options::default())?;
//! let uname = Command::new("uname").seccomp(&filter, Flags::NO_NEW_PRIVS).output()?;
//! assert!(!uname.status.success());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod context;
mod error;
mod ffi;
mod filter;
#[cfg(test)]
mod header_test;
mod load;
mod options;
mod profile;
mod strings;

pub use error::{Diagnostic, Error, Severity};
pub use filter::{Filter, Source};
pub use load::{CommandExt, Flags, LoadError, load};
pub use oci_spec;
pub use options::{Compiler, Engine, Log, LogLevel, Options, Store};

use oci_spec::runtime::LinuxSeccomp;

/// The version of the C library in use, such as "1.0.0".
pub fn version() -> &'static str {
    // SAFETY: the string is ASCII and is never freed.
    unsafe { strings::ascii(ffi::scbpf_version()) }
}

/// Gives the filter for a profile. Trouble with a store is never a failure.
///
/// As in the JSON, no `flags` mean `SPEC_ALLOW` and empty `flags` mean none, and no `errno_ret`
/// means `EPERM`.
pub fn compile(profile: &LinuxSeccomp, options: &Options) -> Result<Filter, Error> {
    profile::with_structs(profile, |structs| {
        context::compile(options, |context, target, filter| {
            // SAFETY: every pointer in the structs is valid until `with_structs` returns.
            unsafe { ffi::scbpf_compile(context, structs, target, filter) }
        })
    })
}

/// [`compile`] for the text of an OCI profile, a Docker or Podman template, a bundle's
/// `config.json` or a Kubernetes `SeccompProfile`.
pub fn compile_json(text: impl AsRef<[u8]>, options: &Options) -> Result<Filter, Error> {
    let text = text.as_ref();
    context::compile(options, |context, target, filter| {
        // SAFETY: the pointer and the length are those of one slice.
        unsafe {
            ffi::scbpf_compile_json(context, text.as_ptr().cast(), text.len(), target, filter)
        }
    })
}
