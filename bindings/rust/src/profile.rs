//! Turns a `LinuxSeccomp` into the structs of the C library.

use std::ffi::c_char;
use std::os::unix::ffi::OsStrExt;

use oci_spec::runtime::{LinuxSeccomp, LinuxSeccompArg, LinuxSyscall};

use crate::strings::{Strings, WORD_SIZE, size_of_texts};
use crate::{Error, ffi};

fn items<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

/// Calls `call` with structs that last until it returns.
pub fn with_structs<T>(
    profile: &LinuxSeccomp,
    call: impl FnOnce(&ffi::scbpf_profile) -> Result<T, Error>,
) -> Result<T, Error> {
    let (flags, architectures) = (items(profile.flags()), items(profile.architectures()));
    let rules = items(profile.syscalls());
    let path = profile.listener_path().as_ref().map(|path| path.as_os_str().as_bytes());
    let metadata = profile.listener_metadata().as_ref().map(String::as_bytes);

    let name_count = rules.iter().map(|rule| rule.names().len()).sum();
    let arg_count = rules.iter().map(|rule| items(rule.args()).len()).sum();
    let word_count = 1 + flags.len() + architectures.len() + rules.len() + arg_count;
    let text_size = size_of_texts(rules.iter().flat_map(LinuxSyscall::names))
        + size_of_texts(path.into_iter().chain(metadata));
    let mut buffer = vec![0; word_count * WORD_SIZE + text_size];
    let mut strings = Strings(&mut buffer);

    let flags: Vec<_> = flags.iter().map(|flag| strings.word(flag)).collect();
    let architectures: Vec<_> = architectures.iter().map(|abi| strings.word(abi)).collect();
    let (mut names, mut args) = (Vec::with_capacity(name_count), Vec::with_capacity(arg_count));
    for (i, rule) in rules.iter().enumerate() {
        add_rule(rule, &mut strings, &mut names, &mut args)
            .map_err(|error| error.at(format!("$.syscalls[{i}]")))?;
    }
    let rules = rule_structs(rules, &mut strings, &names, &args);

    call(&ffi::scbpf_profile {
        size: size_of::<ffi::scbpf_profile>(),
        default_action: strings.word(profile.default_action()),
        default_errno_ret: profile.default_errno_ret().unwrap_or(0),
        has_default_errno_ret: profile.default_errno_ret().is_some(),
        has_flags: profile.flags().is_some(),
        flags: flags.as_ptr(),
        flag_count: flags.len(),
        architectures: architectures.as_ptr(),
        architecture_count: architectures.len(),
        syscalls: rules.as_ptr(),
        syscall_count: rules.len(),
        listener_path: strings.optional(path)?,
        listener_metadata: strings.optional(metadata)?,
    })
}

fn add_rule(
    rule: &LinuxSyscall,
    strings: &mut Strings,
    names: &mut Vec<*const c_char>,
    args: &mut Vec<ffi::scbpf_arg>,
) -> Result<(), Error> {
    for name in rule.names() {
        names.push(strings.text(name)?);
    }
    for arg in items(rule.args()) {
        args.push(arg_struct(arg, strings)?);
    }
    Ok(())
}

fn arg_struct(arg: &LinuxSeccompArg, strings: &mut Strings) -> Result<ffi::scbpf_arg, Error> {
    let too_large = |_| Error::bad_argument(format!("{} does not fit in 32 bits", arg.index()));
    Ok(ffi::scbpf_arg {
        index: arg.index().try_into().map_err(too_large)?,
        op: strings.word(arg.op()),
        value: arg.value(),
        value_two: arg.value_two().unwrap_or(0),
    })
}

/// `names` and `args` hold those of all the rules, in order.
fn rule_structs(
    rules: &[LinuxSyscall],
    strings: &mut Strings,
    mut names: &[*const c_char],
    mut args: &[ffi::scbpf_arg],
) -> Vec<ffi::scbpf_rule> {
    let next = |rule: &LinuxSyscall| {
        let (own_names, own_args);
        (own_names, names) = names.split_at(rule.names().len());
        (own_args, args) = args.split_at(items(rule.args()).len());
        ffi::scbpf_rule {
            names: own_names.as_ptr(),
            name_count: own_names.len(),
            action: strings.word(rule.action()),
            args: own_args.as_ptr(),
            arg_count: own_args.len(),
            errno_ret: rule.errno_ret().unwrap_or(0),
            has_errno_ret: rule.errno_ret().is_some(),
        }
    };
    rules.iter().map(next).collect()
}
