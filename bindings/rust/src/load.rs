//! Hands a program to the kernel. Loading runs between fork and exec, so it never allocates.

use std::ffi::c_int;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt as _;
use std::process::Command;
use std::{fmt, io, ptr};

use crate::strings::ascii;
use crate::{Filter, ffi};

bitflags::bitflags! {
    /// How to load a program. All but the last are the kernel's `SECCOMP_FILTER_FLAG_*` values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// Filter every thread of the process.
        const TSYNC = 0x01;
        /// Log every action but `ALLOW`.
        const LOG = 0x02;
        /// Leave speculative store bypass enabled.
        const SPEC_ALLOW = 0x04;
        /// Make a descriptor that receives notifications.
        const NEW_LISTENER = 0x08;
        /// Only fatal signals interrupt a call whose notification was received.
        const WAIT_KILLABLE_RECV = 0x20;
        /// Set `no_new_privs` first.
        const NO_NEW_PRIVS = 0x8000_0000;
    }
}

/// A failure to load. It displays what the kernel meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoadError {
    errno: i32,
}

impl LoadError {
    /// The errno of a kernel that has no JIT memory left.
    pub const JIT_LIMIT: i32 = 524;

    /// One of the errnos that `scbpf.h` lists for `scbpf_load`, as a positive number.
    pub fn errno(self) -> i32 {
        self.errno
    }

    fn check(result: c_int) -> Result<(), Self> {
        if result < 0 { Err(Self { errno: -result }) } else { Ok(()) }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: the string is never freed.
        out.write_str(unsafe { ascii(ffi::scbpf_load_error(-self.errno)) })
    }
}

impl std::error::Error for LoadError {}

/// Keeps only the errno, and so does not allocate.
impl From<LoadError> for io::Error {
    fn from(error: LoadError) -> Self {
        Self::from_raw_os_error(error.errno)
    }
}

fn with_listener(load: impl FnOnce(&mut c_int) -> c_int) -> Result<Option<OwnedFd>, LoadError> {
    let mut listener = -1;
    LoadError::check(load(&mut listener))?;
    // SAFETY: the kernel has just made the descriptor, and nothing else owns it.
    Ok((listener >= 0).then(|| unsafe { OwnedFd::from_raw_fd(listener) }))
}

/// Installs a program on the calling thread, or with `TSYNC` on all threads. With `NEW_LISTENER`
/// it gives a close-on-exec descriptor. It is safe between `fork` and `exec`.
pub fn load(program: &[u8], flags: Flags) -> Result<Option<OwnedFd>, LoadError> {
    with_listener(|listener| {
        // SAFETY: the pointer and the length are those of one slice, which need not be aligned.
        unsafe { ffi::scbpf_load(program.as_ptr().cast(), program.len(), flags.bits(), listener) }
    })
}

impl Filter {
    /// [`load`] with the filter's own flags and `more`; `ENOEXEC` if it is for another ABI.
    pub fn load(&self, more: Flags) -> Result<Option<OwnedFd>, LoadError> {
        // SAFETY: the filter is alive.
        with_listener(|listener| unsafe {
            ffi::scbpf_filter_load(self.raw(), more.bits(), listener)
        })
    }
}

/// Runs a [`Command`] under a filter.
pub trait CommandExt {
    /// Loads the filter in the child, with its own flags and `more`, after the `pre_exec` hooks
    /// that were added before. It must allow `execve`.
    ///
    /// Spawning fails with `EINVAL` if the filter notifies, because `exec` would close the
    /// listener: call [`Filter::load`] in a hook of your own, and hand the listener over there.
    fn seccomp(&mut self, filter: &Filter, more: Flags) -> &mut Self;
}

impl CommandExt for Command {
    fn seccomp(&mut self, filter: &Filter, more: Flags) -> &mut Self {
        let filter = filter.clone();
        let hook = move || {
            // SAFETY: the hook keeps the filter alive.
            let result =
                unsafe { ffi::scbpf_filter_load(filter.raw(), more.bits(), ptr::null_mut()) };
            Ok(LoadError::check(result)?)
        };
        // SAFETY: the hook allocates nothing and takes no lock.
        unsafe { self.pre_exec(hook) }
    }
}
