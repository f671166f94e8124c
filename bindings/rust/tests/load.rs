//! The kernel enforces what is loaded. Each filter ends with its thread or its child.

use std::os::fd::AsRawFd;
use std::process::Command;
use std::{fs, io, thread};

use scbpf::{CommandExt, Filter, Flags, Options, Store};
use serde_json::json;

fn filter_on_uname(action: &str, abi: Option<&str>) -> Filter {
    let rule = json!({"names": ["uname"], "action": action, "errnoRet": libc::EROFS});
    let profile = json!({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [rule]});
    let options = Options { cache: Store::Off, system: Store::Off, abi, ..Options::default() };
    scbpf::compile(&serde_json::from_value(profile).unwrap(), &options).unwrap()
}

/// `EFAULT` if the call gets past the filter.
fn uname_errno() -> i32 {
    // SAFETY: the kernel refuses the NULL pointer.
    assert_eq!(unsafe { libc::uname(std::ptr::null_mut()) }, -1);
    io::Error::last_os_error().raw_os_error().unwrap()
}

#[test]
fn a_filter_holds_on_its_own_thread() {
    let filter = filter_on_uname("SCMP_ACT_ERRNO", None);
    let filtered = thread::spawn(move || {
        assert!(filter.load(Flags::NO_NEW_PRIVS).unwrap().is_none());
        uname_errno()
    });
    assert_eq!(filtered.join().unwrap(), libc::EROFS);
    assert_eq!(uname_errno(), libc::EFAULT);
}

#[test]
fn plain_bytes_give_a_listener() {
    let filter = filter_on_uname("SCMP_ACT_NOTIFY", None);
    let (program, flags) = (filter.program().to_vec(), filter.flags() | Flags::NO_NEW_PRIVS);
    drop(filter);
    let filtered = thread::spawn(move || {
        let listener = scbpf::load(&program, flags).unwrap().unwrap();
        let kind = fs::read_link(format!("/proc/self/fd/{}", listener.as_raw_fd())).unwrap();
        assert_eq!(kind.to_str(), Some("anon_inode:seccomp notify"));
        assert_eq!(scbpf::load(&program, flags).unwrap_err().errno(), libc::EBUSY);
        drop(listener);
        uname_errno()
    });
    assert_eq!(filtered.join().unwrap(), libc::ENOSYS);
}

#[test]
fn a_command_runs_under_a_filter() {
    let run = |action| {
        let filter = filter_on_uname(action, None);
        Command::new("uname").env("LC_ALL", "C").seccomp(&filter, Flags::NO_NEW_PRIVS).output()
    };
    let complaint = String::from_utf8(run("SCMP_ACT_ERRNO").unwrap().stderr).unwrap();
    assert!(complaint.contains("Read-only file system"), "{complaint}");
    assert!(run("SCMP_ACT_ALLOW").unwrap().status.success());
    assert_eq!(run("SCMP_ACT_NOTIFY").unwrap_err().raw_os_error(), Some(libc::EINVAL));
}

#[test]
fn failures_say_what_they_mean() {
    let foreign =
        filter_on_uname("SCMP_ACT_ERRNO", Some("parisc")).load(Flags::empty()).unwrap_err();
    assert_eq!(foreign.errno(), libc::ENOEXEC);
    assert!(foreign.to_string().contains("another architecture"));
    assert_eq!(scbpf::load(&[], Flags::empty()).unwrap_err().errno(), libc::EINVAL);

    let unknown = filter_on_uname("SCMP_ACT_ERRNO", None).load(Flags::from_bits_retain(1 << 20));
    assert_eq!(unknown.unwrap_err().errno(), libc::EOPNOTSUPP);
}
