use std::error::Error;
use std::os::fd::OwnedFd;

use oci_spec::runtime::{LinuxSeccomp, LinuxSeccompAction, LinuxSeccompOperator, LinuxSyscall};
use scbpf::{Engine, Filter, Flags, Options, Store};

/// Why there is no filter.
pub type Failure = Box<dyn Error + Send + Sync>;

/// Runs in the main process, before it clones the others.
pub fn compile_seccomp(profile: &LinuxSeccomp) -> Result<Filter, Failure> {
    compile(profile, Store::Default)
}

/// Runs in the container's init. It gives the listener, if there is one.
pub fn load_seccomp(
    profile: &LinuxSeccomp,
    filter: Option<&Filter>,
) -> Result<Option<OwnedFd>, Failure> {
    // Only the profile says whether to filter. No store is opened: the paths here are the image's.
    let filter = match filter {
        Some(filter) => filter,
        // Freeing it could make a syscall that it denies, and exec is near.
        None => Box::leak(Box::new(compile(profile, Store::Off)?)),
    };
    let mut flags = if profile.flags().is_some() { filter.flags() } else { Flags::empty() };
    flags.set(Flags::NEW_LISTENER, notifying(profile).next().is_some());
    Ok(scbpf::load(filter.program(), flags)?)
}

fn compile(profile: &LinuxSeccomp, store: Store) -> Result<Filter, Failure> {
    // Init needs `write` to hand the listener over.
    if profile.default_action() == LinuxSeccompAction::ScmpActNotify {
        return Err("SCMP_ACT_NOTIFY cannot be used as default action".into());
    }
    if notifying(profile).flat_map(LinuxSyscall::names).any(|name| name == "write") {
        return Err("SCMP_ACT_NOTIFY cannot be used for the write syscall".into());
    }
    let options =
        Options { engine: Engine::Direct, cache: store, system: store, ..Options::default() };
    Ok(scbpf::compile(profile, &options)?)
}

fn notifying(profile: &LinuxSeccomp) -> impl Iterator<Item = &LinuxSyscall> {
    let rules = profile.syscalls().iter().flatten();
    rules.filter(|rule| rule.action() == LinuxSeccompAction::ScmpActNotify)
}

/// Only to keep reading `valueTwo` as the mask: call it before compiling.
pub fn swap_masks(profile: &mut LinuxSeccomp) -> Result<(), Failure> {
    let mut rules = profile.syscalls().clone();
    for rule in rules.iter_mut().flatten() {
        let mut args = rule.args().clone();
        for arg in args.iter_mut().flatten() {
            if arg.op() == LinuxSeccompOperator::ScmpCmpMaskedEq {
                *arg = oci_spec::runtime::LinuxSeccompArgBuilder::default()
                    .index(arg.index())
                    .op(arg.op())
                    .value(arg.value_two().unwrap_or(0))
                    .value_two(arg.value())
                    .build()?;
            }
        }
        rule.set_args(args);
    }
    profile.set_syscalls(rules);
    Ok(())
}
