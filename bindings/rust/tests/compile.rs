//! Profiles, options and errors all reach the C library, and come back, unchanged.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;

use scbpf::oci_spec::runtime::LinuxSeccomp;
use scbpf::{Compiler, Engine, Error, Filter, Flags, LogLevel, Options, Severity, Source, Store};
use serde_json::{Value, json};

fn no_stores() -> Options<'static> {
    Options { cache: Store::Off, system: Store::Off, ..Options::default() }
}

fn compile(profile: &Value, options: &Options) -> Result<Filter, Error> {
    scbpf::compile(&serde_json::from_value(profile.clone()).unwrap(), options)
}

fn deny_but(rule: Value) -> Value {
    json!({"defaultAction": "SCMP_ACT_ERRNO", "syscalls": [rule]})
}

fn misspelt() -> Value {
    deny_but(json!({"names": ["read", "opne"], "action": "SCMP_ACT_ALLOW"}))
}

#[track_caller]
fn assert_refused(result: Result<Filter, Error>, errno: i32, code: &str, path: &str) {
    let error = result.unwrap_err();
    let found = &error.diagnostics()[0];
    assert_eq!((error.errno(), &*found.code, &*found.path), (errno, code, path));
    assert!(error.to_string().contains(&found.message));
}

#[test]
fn structs_mean_what_their_json_means() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("profiles.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let profile: LinuxSeccomp = serde_json::from_value(case["profile"].clone()).unwrap();
        let got = scbpf::compile(&profile, &no_stores()).unwrap();
        let want = scbpf::compile_json(case["profile"].to_string(), &no_stores()).unwrap();
        assert_eq!((got.key(), got.program()), (want.key(), want.program()), "{case}");
        let mut without_places = want.diagnostics().unwrap();
        for found in &mut without_places {
            assert!(found.position.take().is_some(), "{found:?}");
        }
        assert_eq!(got.diagnostics().unwrap(), without_places);
        assert_eq!(got.flags().bits(), case["flags"]);
        assert_eq!(got.listener_path(), profile.listener_path().as_deref());
        assert_eq!(
            got.listener_metadata(),
            profile.listener_metadata().as_ref().map(String::as_bytes)
        );
    }
}

#[test]
fn stores() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("cache");
    let store = Store::At(&path);
    let cached = Options { cache: store, ..no_stores() };
    let filters = [cached, cached, Options { system: store, ..no_stores() }, no_stores()]
        .map(|options| compile(&misspelt(), &options).unwrap());
    assert_eq!(
        filters.each_ref().map(Filter::source),
        [Source::Compiled, Source::Cache, Source::System, Source::Compiled]
    );
    assert!(filters.iter().all(|filter| filter.program() == filters[0].program()));
}

#[test]
fn store_trouble_is_only_logged() {
    let heard = Mutex::new(Vec::new());
    let log = |level, message: &str| heard.lock().unwrap().push((level, message.to_owned()));
    let options =
        Options { cache: Store::At(Path::new("/dev/null")), log: Some(&log), ..no_stores() };
    compile(&misspelt(), &options).unwrap();
    let heard = heard.into_inner().unwrap();
    assert!(
        heard.iter().any(|(level, text)| *level == LogLevel::Trouble && text.contains("/dev/null"))
    );
}

#[test]
fn threads_share_a_filter_and_its_diagnostics() {
    let filter = compile(&misspelt(), &no_stores()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let found = &filter.diagnostics().unwrap()[0];
                assert_eq!((found.severity, found.position), (Severity::Warning, None));
                let line =
                    format!("warning: $.syscalls[0].names[1]: {} [unknown-syscall]", found.message);
                assert_eq!(found.to_string(), line);
                assert!(!found.message.is_empty() && !found.remedy.is_empty());
            });
        }
    });
}

#[test]
fn targets() {
    let targets = [
        no_stores(),
        Options { abi: Some("parisc"), ..no_stores() },
        Options { enosys: true, ..no_stores() },
        Options { engine: Engine::Direct, ..no_stores() },
        Options { engine: Engine::Libseccomp, ..no_stores() },
    ];
    let filters = targets.map(|options| compile(&misspelt(), &options).unwrap());
    assert_eq!(filters.iter().map(Filter::key).collect::<HashSet<_>>().len(), targets.len());
    assert_eq!(filters[1].abi(), "parisc");

    let strict = compile(&misspelt(), &Options { strict: true, ..no_stores() });
    assert_refused(strict, libc::EINVAL, "unknown-syscall", "$.syscalls[0].names[1]");
    let refused = compile(&misspelt(), &Options { enosys: true, ..targets[4] });
    assert_refused(refused, libc::EOPNOTSUPP, "engine-refused", "$");
}

#[test]
fn templates() {
    let includes = json!({"caps": ["CAP_CHOWN"], "minKernel": "3.0"});
    let rule = json!({"names": ["fchown"], "action": "SCMP_ACT_NOTIFY", "includes": includes});
    let text = deny_but(rule).to_string();
    let included = |capabilities, kernel| {
        let filter = scbpf::compile_json(&text, &Options { capabilities, kernel, ..no_stores() });
        filter.unwrap().flags().contains(Flags::NEW_LISTENER)
    };
    assert!(included(None, None));
    assert!(included(Some(&["CAP_KILL", "CAP_CHOWN"]), None));
    assert!(!included(Some(&[]), None));
    assert!(!included(None, Some("2.6")));
}

#[test]
fn nothing_is_cut_short_on_the_way_to_c() {
    let refused = |profile: Value, options: Options, path| {
        assert_refused(compile(&profile, &options), libc::EINVAL, "bad-argument", path);
    };
    let rule = json!({"names": ["read\0v"], "action": "SCMP_ACT_ALLOW"});
    refused(deny_but(rule), no_stores(), "$.syscalls[0]");
    refused(json!({"defaultAction": "SCMP_ACT_LOG", "listenerPath": "/a\0b"}), no_stores(), "$");
    refused(misspelt(), Options { abi: Some("x86\0_64"), ..no_stores() }, "$");
    if cfg!(target_pointer_width = "64") {
        let args = json!([{"index": 1u64 << 32, "op": "SCMP_CMP_EQ", "value": 0}]);
        let rule = json!({"names": ["read"], "action": "SCMP_ACT_ALLOW", "args": args});
        refused(deny_but(rule), no_stores(), "$.syscalls[0]");
    }
}

#[test]
fn broken_json() {
    let error = scbpf::compile_json("{\n  ]", &no_stores()).unwrap_err();
    let found = &error.diagnostics()[0];
    assert_eq!((found.severity, found.position), (Severity::Error, Some((2, 3))));
    assert_refused(scbpf::compile_json("", &no_stores()), libc::EINVAL, "not-json", "$");
}

#[test]
fn the_version_is_the_crates() {
    assert_eq!(scbpf::version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_compilers_choices_reach_the_library() {
    let compiler = Compiler::new(&no_stores());
    let key = |compiler: Compiler| {
        compiler.compile_json(misspelt().to_string()).unwrap().key().to_owned()
    };
    assert_eq!(key(compiler), compile(&misspelt(), &no_stores()).unwrap().key());
    assert_ne!(key(compiler.narrow(true)), key(compiler));
    let narrow = compile(&misspelt(), &Options { narrow: true, ..no_stores() });
    assert_eq!(narrow.unwrap().key(), key(compiler.narrow(true)));
    assert!(compiler.software("podman,crun").compile_json(misspelt().to_string()).is_ok());
    assert!(compiler.software("crun,runc").compile_json(misspelt().to_string()).is_err());
}
