//! The part of `scbpf.h` that the crate uses. `header_test` compares it with the header.
#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_int, c_uint, c_void};

/// Declares C structs, and for the test a list of their layouts that cannot miss a member.
macro_rules! structs {
    ($($name:ident { $($member:ident: $type:ty,)* })*) => {
        $(#[repr(C)] pub struct $name { $(pub $member: $type,)* })*

        #[cfg(test)]
        pub const LAYOUTS: &[(&str, usize)] = &[$(
            (concat!("sizeof(struct ", stringify!($name), ")"), size_of::<$name>()),
            (concat!("_Alignof(struct ", stringify!($name), ")"), align_of::<$name>()),
            $(
                (
                    concat!("offsetof(struct ", stringify!($name), ", ", stringify!($member), ")"),
                    std::mem::offset_of!($name, $member),
                ),
                (
                    concat!("sizeof(((struct ", stringify!($name), " *)0)->", stringify!($member), ")"),
                    size_of::<$type>(),
                ),
            )*
        )*];
    };
}

structs! {
    scbpf_diagnostic {
        next: *const scbpf_diagnostic,
        severity: c_uint,
        code: *const c_char,
        path: *const c_char,
        message: *const c_char,
        remedy: *const c_char,
        line: u32,
        column: u32,
    }
    scbpf_options {
        size: usize,
        cache_dir: *const c_char,
        system_dir: *const c_char,
        log: Option<unsafe extern "C" fn(*mut c_void, c_uint, *const c_char)>,
        log_data: *mut c_void,
    }
    scbpf_abi {
        name: *const c_char,
        audit_arch: u32,
        bits: u32,
        big_endian: bool,
    }
    scbpf_target {
        size: usize,
        abi: *const c_char,
        capabilities: *const *const c_char,
        kernel: *const c_char,
        engine: c_uint,
        enosys: bool,
        strict: bool,
        software: *const c_char,
        narrow: bool,
    }
    scbpf_arg {
        index: u32,
        op: *const c_char,
        value: u64,
        value_two: u64,
    }
    scbpf_rule {
        names: *const *const c_char,
        name_count: usize,
        action: *const c_char,
        args: *const scbpf_arg,
        arg_count: usize,
        errno_ret: u32,
        has_errno_ret: bool,
    }
    scbpf_profile {
        size: usize,
        default_action: *const c_char,
        default_errno_ret: u32,
        has_default_errno_ret: bool,
        has_flags: bool,
        flags: *const *const c_char,
        flag_count: usize,
        architectures: *const *const c_char,
        architecture_count: usize,
        syscalls: *const scbpf_rule,
        syscall_count: usize,
        listener_path: *const c_char,
        listener_metadata: *const c_char,
    }
}

#[repr(C)]
pub struct scbpf_context([u8; 0]);

#[repr(C)]
pub struct scbpf_filter([u8; 0]);

unsafe extern "C" {
    pub safe fn scbpf_version() -> *const c_char;

    pub fn scbpf_context_new(
        options: *const scbpf_options,
        context: *mut *mut scbpf_context,
    ) -> c_int;
    pub fn scbpf_context_free(context: *mut scbpf_context);
    pub fn scbpf_context_error(context: *const scbpf_context) -> *const c_char;
    pub fn scbpf_context_diagnostics(context: *const scbpf_context) -> *const scbpf_diagnostic;

    pub fn scbpf_compile(
        context: *mut scbpf_context,
        profile: *const scbpf_profile,
        target: *const scbpf_target,
        filter: *mut *mut scbpf_filter,
    ) -> c_int;
    pub fn scbpf_compile_json(
        context: *mut scbpf_context,
        json: *const c_char,
        length: usize,
        target: *const scbpf_target,
        filter: *mut *mut scbpf_filter,
    ) -> c_int;

    pub fn scbpf_filter_free(filter: *mut scbpf_filter);
    pub fn scbpf_filter_program(filter: *const scbpf_filter) -> *const libc::sock_fprog;
    pub fn scbpf_filter_abi(filter: *const scbpf_filter) -> *const scbpf_abi;
    pub fn scbpf_filter_key(filter: *const scbpf_filter) -> *const c_char;
    pub fn scbpf_filter_source(filter: *const scbpf_filter) -> c_uint;
    pub fn scbpf_filter_flags(filter: *const scbpf_filter) -> u32;
    pub fn scbpf_filter_listener_path(filter: *const scbpf_filter) -> *const c_char;
    pub fn scbpf_filter_listener_metadata(filter: *const scbpf_filter) -> *const c_char;
    pub fn scbpf_filter_diagnostics(
        filter: *mut scbpf_filter,
        first: *mut *const scbpf_diagnostic,
    ) -> c_int;

    pub fn scbpf_load(
        program: *const c_void,
        size: usize,
        flags: u32,
        listener: *mut c_int,
    ) -> c_int;
    pub fn scbpf_filter_load(
        filter: *const scbpf_filter,
        more_flags: u32,
        listener: *mut c_int,
    ) -> c_int;
    pub safe fn scbpf_load_error(result: c_int) -> *const c_char;
}
