//! Runs a program under a profile in the way of youki: the parent compiles, and the child inherits
//! the filter, loads it and becomes the program.

mod seccomp;

use std::error::Error;
use std::ffi::c_ulong;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use oci_spec::runtime::LinuxSeccomp;
use scbpf::Filter;

fn container_init(profile: &LinuxSeccomp, filter: &Filter) -> io::Result<()> {
    let (on, unused): (c_ulong, c_ulong) = (1, 0);
    // SAFETY: no argument is a pointer.
    if unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) } < 0 {
        return Err(io::Error::last_os_error());
    }
    match seccomp::load_seccomp(profile, filter)? {
        None => Ok(()),
        // This example has no agent to hand the listener to.
        Some(_listener) => Err(io::Error::from_raw_os_error(libc::ENOTCONN)),
    }
}

fn run(path: &str, program: &str, args: &[String], swap: bool) -> Result<bool, Box<dyn Error>> {
    let mut profile = serde_json::from_slice(&std::fs::read(path)?)?;
    if swap {
        seccomp::swap_masks(&mut profile)?;
    }
    let filter = seccomp::compile_seccomp(&profile)?;
    let mut command = Command::new(program);
    // SAFETY: the hook allocates nothing and takes no lock.
    unsafe { command.pre_exec(move || container_init(&profile, &filter)) };
    Ok(command.args(args).status()?.success())
}

fn main() -> ExitCode {
    let mut words = std::env::args().skip(1).peekable();
    let swap = words.next_if_eq("--swap-masks").is_some();
    let [path, program, args @ ..] = &words.collect::<Vec<_>>()[..] else {
        eprintln!("usage: youki [--swap-masks] OCI_PROFILE.json COMMAND...");
        return ExitCode::from(2);
    };
    match run(path, program, args, swap).inspect_err(|error| eprintln!("{error}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
