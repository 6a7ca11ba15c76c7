//! The SysY programs of this folder, or of one that the user names, for the benchmarks that run programs.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");
pub const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
pub const RUNTIME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime");
/// What gcc and clang need, to give the file of `as_cpp` SysY's meaning.
pub const AS_SYSY: [&str; 6] = ["-w", "-fwrapv", "-ffp-contract=off", "-fno-exceptions", "-I", RUNTIME];

pub fn measure_with(table: impl FnOnce(&[PathBuf]) -> Result<(), String>) -> ExitCode {
    // `cargo test --all-targets` runs a benchmark too, but without this flag and on a debug build.
    if !std::env::args().any(|flag| flag == "--bench") {
        println!("these figures are measured by `cargo bench`");
        return ExitCode::SUCCESS;
    }
    let named = std::env::args().skip(1).find(|it| !it.starts_with("--"));
    let folder = named.unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/programs").to_owned());
    match programs_in(&folder).and_then(|programs| table(&programs)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn programs_in(folder: &str) -> Result<Vec<PathBuf>, String> {
    let entries = std::path::absolute(folder).and_then(std::fs::read_dir);
    let entries = entries.map_err(|error| format!("cannot read {folder}: {error}"))?;
    let mut programs: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "sy"));
    programs.sort();
    if programs.is_empty() { Err(format!("{folder} holds no .sy file")) } else { Ok(programs) }
}

/// Writes a file that has `program` as C++, in which a `const` may bound an array, as it may in SysY.
pub fn as_cpp(program: &Path) -> Result<String, String> {
    let source = format!("{SCRATCH}/program.cpp");
    let text = format!("extern \"C\" {{\n#include \"sysy.h\"\n}}\n#include \"{}\"\n", program.display());
    std::fs::write(&source, text).map_err(|error| format!("cannot write {source}: {error}"))?;
    Ok(source)
}
