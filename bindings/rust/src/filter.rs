//! A compiled profile.

use std::ffi::{OsStr, c_uint};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, ptr, slice};

use crate::strings::{ascii, bytes};
use crate::{Diagnostic, Error, Flags, ffi};

/// Where a program came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// No store had it.
    Compiled,
    /// The cache.
    Cache,
    /// The system store.
    System,
}

struct Handle {
    raw: *mut ffi::scbpf_filter,
    diagnosing: Mutex<()>,
}

// SAFETY: a filter is tied to no thread and to no context.
unsafe impl Send for Handle {}
// SAFETY: threads may read a filter at once, but for its diagnostics, which `diagnosing` guards.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the filter's only owner.
        unsafe { ffi::scbpf_filter_free(self.raw) }
    }
}

/// A compiled profile. Clones share it, and so may threads.
#[derive(Clone)]
pub struct Filter(Arc<Handle>);

impl Filter {
    /// # Safety
    /// `raw` must be a filter that nothing else uses or frees.
    pub(crate) unsafe fn own(raw: *mut ffi::scbpf_filter) -> Self {
        Self(Arc::new(Handle { raw, diagnosing: Mutex::new(()) }))
    }

    pub(crate) fn raw(&self) -> *mut ffi::scbpf_filter {
        self.0.raw
    }

    /// An array of `struct sock_filter`, in the byte order of the target.
    pub fn program(&self) -> &[u8] {
        // SAFETY: the filter holds `len` instructions, and never changes them.
        unsafe {
            let program = &*ffi::scbpf_filter_program(self.raw());
            let size = usize::from(program.len) * size_of::<libc::sock_filter>();
            slice::from_raw_parts(program.filter.cast(), size)
        }
    }

    /// The profile's flags, and `NEW_LISTENER` if the program can notify.
    pub fn flags(&self) -> Flags {
        // SAFETY: the filter is alive.
        Flags::from_bits_retain(unsafe { ffi::scbpf_filter_flags(self.raw()) })
    }

    /// The target, such as "x86_64".
    pub fn abi(&self) -> &'static str {
        // SAFETY: the filter is alive, and ABIs are never freed.
        unsafe { ascii((*ffi::scbpf_filter_abi(self.raw())).name) }
    }

    /// The key of the profile's meaning, as 32 hexadecimal digits.
    pub fn key(&self) -> &str {
        // SAFETY: the string lasts as long as the filter.
        unsafe { ascii(ffi::scbpf_filter_key(self.raw())) }
    }

    /// Where the program came from.
    pub fn source(&self) -> Source {
        // SAFETY: the filter is alive.
        let number = unsafe { ffi::scbpf_filter_source(self.raw()) };
        let stores = [Source::Cache, Source::System];
        stores.into_iter().find(|&each| each as c_uint == number).unwrap_or(Source::Compiled)
    }

    /// The profile's `listenerPath`.
    pub fn listener_path(&self) -> Option<&Path> {
        // SAFETY: the string is NULL or lasts as long as the filter.
        let path = unsafe { bytes(ffi::scbpf_filter_listener_path(self.raw())) }?;
        Some(OsStr::from_bytes(path).as_ref())
    }

    /// The profile's `listenerMetadata`, byte for byte.
    pub fn listener_metadata(&self) -> Option<&[u8]> {
        // SAFETY: the string is NULL or lasts as long as the filter.
        unsafe { bytes(ffi::scbpf_filter_listener_metadata(self.raw())) }
    }

    /// The warnings and notes. The first call works them out, so a hit does not pay for them.
    pub fn diagnostics(&self) -> Result<Vec<Diagnostic>, Error> {
        let _alone = self.0.diagnosing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut first = ptr::null();
        // SAFETY: the filter is alive, and the lock keeps other such calls out.
        unsafe {
            Error::check(ffi::scbpf_filter_diagnostics(self.raw(), &mut first))?;
            Ok(Diagnostic::copy_all(first))
        }
    }
}

impl fmt::Debug for Filter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Filter")
            .field("key", &self.key())
            .field("abi", &self.abi())
            .field("flags", &self.flags())
            .field("source", &self.source())
            .finish_non_exhaustive()
    }
}
