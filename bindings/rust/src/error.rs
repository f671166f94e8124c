//! Diagnostics, and failures to compile.

use std::ffi::{c_int, c_uint};
use std::{fmt, io, iter};

use crate::ffi;
use crate::strings::ascii;

/// The weight of a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Nothing for the profile's author to fix.
    Note,
    /// The filter may not be what its author meant.
    Warning,
    /// No filter was made.
    Error,
}

/// One finding about a profile. Its strings are printable ASCII.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its weight.
    pub severity: Severity,
    /// Permanent, such as "dead-rule".
    pub code: String,
    /// A JSON path, such as `$.syscalls[3].names[0]`.
    pub path: String,
    /// What is wrong and what will happen.
    pub message: String,
    /// How to fix it; empty if there is nothing to do.
    pub remedy: String,
    /// Its line and column in JSON text, from 1.
    pub position: Option<(u32, u32)>,
}

impl Diagnostic {
    /// # Safety
    /// `first` must be NULL, or a list of the library's that nothing changes meanwhile.
    pub(crate) unsafe fn copy_all(first: *const ffi::scbpf_diagnostic) -> Vec<Self> {
        // SAFETY: the caller's promise covers every item and its strings.
        unsafe {
            iter::successors(first.as_ref(), |item| item.next.as_ref())
                .map(|item| Self {
                    severity: severity(item.severity),
                    code: ascii(item.code).into(),
                    path: ascii(item.path).into(),
                    message: ascii(item.message).into(),
                    remedy: ascii(item.remedy).into(),
                    position: (item.line > 0).then_some((item.line, item.column)),
                })
                .collect()
        }
    }
}

fn severity(number: c_uint) -> Severity {
    let lesser = [Severity::Note, Severity::Warning];
    lesser.into_iter().find(|&each| each as c_uint == number).unwrap_or(Severity::Error)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let severity = format!("{:?}", self.severity).to_lowercase();
        write!(out, "{severity}: {}: {} [{}]", self.path, self.message, self.code)
    }
}

/// A failure to compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    errno: i32,
    message: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// One of the errnos that `scbpf.h` lists, as a positive number.
    pub fn errno(&self) -> i32 {
        self.errno
    }

    /// All that compiling found, warnings too.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// For calls that give only an errno.
    pub(crate) fn check(result: c_int) -> Result<(), Self> {
        if result == 0 {
            return Ok(());
        }
        let message = io::Error::from_raw_os_error(-result).to_string();
        Err(Self { errno: -result, message, diagnostics: Vec::new() })
    }

    /// # Safety
    /// `context` must be alive.
    pub(crate) unsafe fn of_context(context: *const ffi::scbpf_context, result: c_int) -> Self {
        // SAFETY: the text and the list last until the context's next call.
        unsafe {
            Self {
                errno: -result,
                message: ascii(ffi::scbpf_context_error(context)).into(),
                diagnostics: Diagnostic::copy_all(ffi::scbpf_context_diagnostics(context)),
            }
        }
    }

    /// For what cannot reach the C library unchanged.
    pub(crate) fn bad_argument(message: String) -> Self {
        let found = Diagnostic {
            severity: Severity::Error,
            code: "bad-argument".into(),
            path: "$".into(),
            message: message.clone(),
            remedy: String::new(),
            position: None,
        };
        Self { errno: libc::EINVAL, message, diagnostics: vec![found] }
    }

    /// Gives a bad argument its JSON path.
    pub(crate) fn at(mut self, path: String) -> Self {
        self.message = format!("{path}: {}", self.message);
        self.diagnostics[0].path = path;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
