//! Has the C compiler check the crate's layouts and constants against the installed header.

use std::process::Command;

use crate::{Engine, Flags, LoadError, LogLevel, Severity, Source, ffi};

const CONSTANTS: &[(&str, usize)] = &[
    ("SCBPF_NOTE", Severity::Note as _),
    ("SCBPF_WARNING", Severity::Warning as _),
    ("SCBPF_ERROR", Severity::Error as _),
    ("SCBPF_LOG_TRACE", LogLevel::Trace as _),
    ("SCBPF_LOG_TROUBLE", LogLevel::Trouble as _),
    ("SCBPF_ENGINE_CHECKED", Engine::Checked as _),
    ("SCBPF_ENGINE_DIRECT", Engine::Direct as _),
    ("SCBPF_ENGINE_LIBSECCOMP", Engine::Libseccomp as _),
    ("SCBPF_SOURCE_COMPILED", Source::Compiled as _),
    ("SCBPF_SOURCE_CACHE", Source::Cache as _),
    ("SCBPF_SOURCE_SYSTEM", Source::System as _),
    ("SCBPF_EJITLIMIT", LoadError::JIT_LIMIT as _),
];

#[test]
fn the_crate_agrees_with_the_header() {
    let facts = ffi::LAYOUTS.iter().chain(CONSTANTS).map(|&(c, rust)| (c.to_owned(), rust));
    let flags = Flags::all()
        .iter_names()
        .map(|(name, flag)| (format!("SCBPF_FLAG_{name}"), flag.bits() as _));
    let assertions: String = facts
        .chain(flags)
        .map(|(c, rust)| format!("_Static_assert({c} == {rust}U, \"Rust has {rust}\");\n"))
        .collect();
    let source = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&source, format!("#include <scbpf.h>\n{assertions}")).unwrap();

    let compile = r#"${CC:-cc} -fsyntax-only $(pkg-config --cflags scbpf) "$0""#;
    assert!(
        Command::new("sh").args(["-c", compile]).arg(source.path()).status().unwrap().success()
    );
}
