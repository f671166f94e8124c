//! Runs a program under a profile in the way of youki: the parent compiles, and the child inherits
//! the filter, loads it and becomes the program. With `--no-filter` it inherits the profile alone.

mod seccomp;

use std::ffi::c_ulong;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use oci_spec::runtime::LinuxSeccomp;
use scbpf::Filter;
use seccomp::Failure;

struct Switches {
    swap_masks: bool,
    no_filter: bool,
}

fn container_init(profile: &LinuxSeccomp, filter: Option<&Filter>) -> Result<(), Failure> {
    let (on, unused): (c_ulong, c_ulong) = (1, 0);
    // SAFETY: no argument is a pointer.
    if unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) } < 0 {
        return Err(io::Error::last_os_error().into());
    }
    match seccomp::load_seccomp(profile, filter)? {
        None => Ok(()),
        Some(_listener) => Err("this example has no agent to hand the listener to".into()),
    }
}

fn run(path: &str, program: &str, args: &[String], switches: Switches) -> Result<bool, Failure> {
    let mut profile = serde_json::from_slice(&std::fs::read(path)?)?;
    if switches.swap_masks {
        seccomp::swap_masks(&mut profile)?;
    }
    let filter = if switches.no_filter { None } else { Some(seccomp::compile_seccomp(&profile)?) };
    let init = move || {
        container_init(&profile, filter.as_ref()).map_err(|error| {
            eprintln!("{error}");
            io::Error::from_raw_os_error(libc::ECANCELED)
        })
    };
    let mut command = Command::new(program);
    // SAFETY: this process has one thread, as youki has, so the child may allocate.
    unsafe { command.pre_exec(init) };
    Ok(command.args(args).status()?.success())
}

fn main() -> ExitCode {
    let mut words = std::env::args().skip(1).peekable();
    let switches = Switches {
        swap_masks: words.next_if_eq("--swap-masks").is_some(),
        no_filter: words.next_if_eq("--no-filter").is_some(),
    };
    let [path, program, args @ ..] = &words.collect::<Vec<_>>()[..] else {
        eprintln!("usage: youki [--swap-masks] [--no-filter] OCI_PROFILE.json COMMAND...");
        return ExitCode::from(2);
    };
    match run(path, program, args, switches).inspect_err(|error| eprintln!("{error}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
