//! Makes a context and a target for one call: contexts are cheap, and threads cannot share one.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use crate::strings::{Strings, size_of_texts};
use crate::{Error, Filter, Log, LogLevel, Options, Store, ffi};

struct Context(*mut ffi::scbpf_context);

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is NULL, or ours and not yet freed.
        unsafe { ffi::scbpf_context_free(self.0) }
    }
}

unsafe extern "C" fn forward_log(data: *mut c_void, level: c_uint, message: *const c_char) {
    // SAFETY: `data` points to the `log` of the running call's options; `message` is a C string.
    let (log, message) = unsafe { (*data.cast::<Option<Log>>(), CStr::from_ptr(message)) };
    let level =
        if level == LogLevel::Trace as c_uint { LogLevel::Trace } else { LogLevel::Trouble };
    if let Some(log) = log {
        log(level, &message.to_string_lossy());
    }
}

fn directory(store: Store<'_>) -> Option<&[u8]> {
    match store {
        Store::Default => None,
        Store::Off => Some(b""),
        Store::At(path) => Some(path.as_os_str().as_bytes()),
    }
}

/// `call` is one of the library's two ways to compile.
pub fn compile(
    options: &Options,
    call: impl FnOnce(*mut ffi::scbpf_context, &ffi::scbpf_target, &mut *mut ffi::scbpf_filter) -> c_int,
) -> Result<Filter, Error> {
    let (cache, system) = (directory(options.cache), directory(options.system));
    let (abi, kernel) = (options.abi.map(str::as_bytes), options.kernel.map(str::as_bytes));
    let software = options.software.map(str::as_bytes);
    let capabilities = options.capabilities.unwrap_or_default();
    let size = size_of_texts([cache, system, abi, kernel, software].iter().flatten())
        + size_of_texts(capabilities);
    let mut buffer = vec![0; size];
    let mut strings = Strings(&mut buffer);

    let capabilities = capabilities.iter().map(|name| strings.text(name)).chain([Ok(ptr::null())]);
    let capabilities = capabilities.collect::<Result<Vec<_>, _>>()?;
    let target = ffi::scbpf_target {
        size: size_of::<ffi::scbpf_target>(),
        abi: strings.optional(abi)?,
        capabilities: options.capabilities.map_or(ptr::null(), |_| capabilities.as_ptr()),
        kernel: strings.optional(kernel)?,
        engine: options.engine as c_uint,
        enosys: options.enosys,
        strict: options.strict,
        software: strings.optional(software)?,
        narrow: options.narrow,
    };
    let stores = ffi::scbpf_options {
        size: size_of::<ffi::scbpf_options>(),
        cache_dir: strings.optional(cache)?,
        system_dir: strings.optional(system)?,
        log: options.log.and(Some(forward_log)),
        log_data: ptr::from_ref(&options.log).cast_mut().cast(),
    };

    let mut context = Context(ptr::null_mut());
    // SAFETY: all that `stores` points to outlives the context.
    Error::check(unsafe { ffi::scbpf_context_new(&stores, &mut context.0) })?;
    let mut filter = ptr::null_mut();
    match call(context.0, &target, &mut filter) {
        // SAFETY: a call that succeeds hands over a new filter.
        0 => Ok(unsafe { Filter::own(filter) }),
        // SAFETY: the context is alive.
        result => Err(unsafe { Error::of_context(context.0, result) }),
    }
}
