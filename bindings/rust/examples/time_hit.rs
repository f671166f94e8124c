//! Prints the nanoseconds that a fresh process takes to get a cached filter for a parsed profile.

use std::path::PathBuf;
use std::time::Instant;

use scbpf::{Options, Source, Store};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [profile, cache] = &paths[..] else {
        eprintln!("usage: time_hit RESOLVED_OCI_PROFILE.json CACHE_DIR");
        std::process::exit(2);
    };
    let profile = serde_json::from_slice(&std::fs::read(profile)?)?;
    let options = Options { cache: Store::At(cache), system: Store::Off, ..Options::default() };

    let start = Instant::now();
    let filter = scbpf::compile(&profile, &options)?;
    std::hint::black_box(filter.program());
    let elapsed = start.elapsed();

    if filter.source() != Source::Cache {
        return Err("the filter was not in the cache".into());
    }
    println!("{}", elapsed.as_nanos());
    Ok(())
}
