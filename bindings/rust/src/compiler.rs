//! The two ways to compile, with every choice that there is.

use oci_spec::runtime::LinuxSeccomp;

use crate::{Error, Filter, Options, context, ffi, profile};

/// Compiles with [`Options`] and with the choices that they lack.
///
/// ```
/// let compiler = scbpf::Compiler::new(&Default::default()).narrow(true).software("podman,crun");
/// let filter = compiler.compile_json(r#"{"defaultAction": "SCMP_ACT_ALLOW"}"#)?;
/// # Ok::<(), scbpf::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Compiler<'a> {
    pub(crate) options: Options<'a>,
    pub(crate) narrow: bool,
    pub(crate) software: Option<&'a str>,
}

impl<'a> Compiler<'a> {
    /// One that does what [`compile`](crate::compile) does with these options.
    pub fn new(options: &Options<'a>) -> Self {
        Self { options: *options, ..Self::default() }
    }

    /// Whether conditions compare only the bits of an argument that the kernel reads.
    pub fn narrow(self, narrow: bool) -> Self {
        Self { narrow, ..self }
    }

    /// What will receive the profile: a container engine, a runtime, or one of each, as in
    /// "podman,crun". An engine's default capabilities take the place of Docker's.
    pub fn software(self, software: &'a str) -> Self {
        Self { software: Some(software), ..self }
    }

    /// As [`compile`](crate::compile).
    pub fn compile(&self, profile: &LinuxSeccomp) -> Result<Filter, Error> {
        profile::with_structs(profile, |structs| {
            context::compile(self, |context, target, filter| {
                // SAFETY: every pointer in the structs is valid until `with_structs` returns.
                unsafe { ffi::scbpf_compile(context, structs, target, filter) }
            })
        })
    }

    /// As [`compile_json`](crate::compile_json).
    pub fn compile_json(&self, text: impl AsRef<[u8]>) -> Result<Filter, Error> {
        let text = text.as_ref();
        context::compile(self, |context, target, filter| {
            // SAFETY: the pointer and the length are those of one slice.
            unsafe {
                ffi::scbpf_compile_json(context, text.as_ptr().cast(), text.len(), target, filter)
            }
        })
    }
}
