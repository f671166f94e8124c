use std::error::Error;
use std::os::fd::OwnedFd;

use oci_spec::runtime::{LinuxSeccomp, LinuxSeccompAction, LinuxSeccompOperator, LinuxSyscall};
use scbpf::{Filter, Flags, LoadError, Options};

/// Runs in the main process, before it clones the others.
pub fn compile_seccomp(profile: &LinuxSeccomp) -> Result<Filter, Box<dyn Error>> {
    if profile.default_action() == LinuxSeccompAction::ScmpActNotify
        || notifying(profile).flat_map(LinuxSyscall::names).any(|name| name == "write")
    {
        return Err("SCMP_ACT_NOTIFY on write would block the listener's hand-over".into());
    }
    Ok(scbpf::compile(profile, &Options::default())?)
}

/// Runs in the container's init. It gives the listener, if there is one.
pub fn load_seccomp(profile: &LinuxSeccomp, filter: &Filter) -> Result<Option<OwnedFd>, LoadError> {
    let mut flags = if profile.flags().is_some() { filter.flags() } else { Flags::empty() };
    flags.set(Flags::NEW_LISTENER, notifying(profile).next().is_some());
    scbpf::load(filter.program(), flags)
}

fn notifying(profile: &LinuxSeccomp) -> impl Iterator<Item = &LinuxSyscall> {
    let rules = profile.syscalls().iter().flatten();
    rules.filter(|rule| rule.action() == LinuxSeccompAction::ScmpActNotify)
}

/// Only to keep reading `valueTwo` as the mask: call it before compiling.
pub fn swap_masks(profile: &mut LinuxSeccomp) -> Result<(), Box<dyn Error>> {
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
