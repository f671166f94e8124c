//! What a caller may choose.

use std::path::Path;

use oci_spec::runtime::LinuxSeccomp;

use crate::{Error, Filter};

/// Where a store is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Store<'a> {
    /// The environment's choice, or else the built-in path.
    #[default]
    Default,
    /// The store is not used.
    Off,
    /// In this directory.
    At(&'a Path),
}

/// What makes the program on a miss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// scbpf's own proved program, the same bytes as `Direct`. Past scbpf's own limits of length or
    /// work, it gives libseccomp's program if the proof accepts it.
    #[default]
    Checked,
    /// scbpf's own proved program, without calling libseccomp. Use it in a runtime.
    Direct,
    /// libseccomp's bytes, with a warning where they are wrong.
    Libseccomp,
}

/// The weight of a message about the stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    /// Each look-up and write, and why it missed.
    Trace,
    /// A store was ignored, is damaged or could not be written.
    Trouble,
}

/// Hears what the stores do, on the thread that compiles. A panic in it aborts the process.
pub type Log<'a> = &'a (dyn Fn(LogLevel, &str) + Sync);

/// The stores and the target. The default is the default stores and this machine.
///
/// It may gain fields, so end a literal with `..Options::default()`.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The cache, which a miss writes to.
    pub cache: Store<'a>,
    /// The read-only system store.
    pub system: Store<'a>,
    /// Who hears what the stores do.
    pub log: Option<Log<'a>>,
    /// The target, such as "aarch64" or "arm64"; `None` means this machine's.
    pub abi: Option<&'a str>,
    /// What makes the program on a miss.
    pub engine: Engine,
    /// Syscalls newer than any in the profile fail with `ENOSYS`, as in runc.
    pub enosys: bool,
    /// Warnings are errors.
    pub strict: bool,
    /// Selects the rules of a Docker or Podman template. `None` means a `config.json`'s bounding
    /// set, or else Docker's 14.
    pub capabilities: Option<&'a [&'a str]>,
    /// Such as "6.1"; also selects a template's rules. `None` means the running kernel.
    pub kernel: Option<&'a str>,
    /// Conditions compare only the bits of an argument that the kernel reads.
    pub narrow: bool,
    /// What will receive the profile: a container engine, a runtime, or one of each, as in
    /// "podman,crun". An engine's default capabilities take the place of Docker's.
    pub software: Option<&'a str>,
}

/// [`Options`], for a chain of calls.
///
/// ```
/// let compiler = scbpf::Compiler::new(&Default::default()).narrow(true).software("podman,crun");
/// let filter = compiler.compile_json(r#"{"defaultAction": "SCMP_ACT_ALLOW"}"#)?;
/// # Ok::<(), scbpf::Error>(())
/// ```
pub type Compiler<'a> = Options<'a>;

impl<'a> Options<'a> {
    /// A copy.
    pub fn new(options: &Self) -> Self {
        *options
    }

    /// Sets the field of this name.
    pub fn narrow(self, narrow: bool) -> Self {
        Self { narrow, ..self }
    }

    /// Sets the field of this name.
    pub fn software(self, software: &'a str) -> Self {
        Self { software: Some(software), ..self }
    }

    /// Calls [`compile`](crate::compile).
    pub fn compile(&self, profile: &LinuxSeccomp) -> Result<Filter, Error> {
        crate::compile(profile, self)
    }

    /// Calls [`compile_json`](crate::compile_json).
    pub fn compile_json(&self, text: impl AsRef<[u8]>) -> Result<Filter, Error> {
        crate::compile_json(text, self)
    }
}
