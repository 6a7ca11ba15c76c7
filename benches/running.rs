//! How much slower the interpreter is than native code: the CPU time of `phiscope run -O2`, on IR and on the final
//! machine code, over that of the same program built by `gcc -O0`.
//!
//! `cargo bench --bench running -- FOLDER` measures each `NAME.sy` there, with `NAME.in` as its input. It needs `gcc`
//! with C++, and GNU `time`.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const RUNTIME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime");
/// `time` counts hundredths of a second, so a native program is run many times in one measurement.
const NATIVE_RUNS: usize = 10;

fn main() -> ExitCode {
    let Some(folder) = std::env::args().skip(1).find(|it| Path::new(it).is_dir()) else {
        println!("to measure the interpreter, name a folder of programs: `cargo bench --bench running -- FOLDER`");
        return ExitCode::SUCCESS;
    };
    table(Path::new(&folder)).map_or_else(
        |message| {
            eprintln!("{message}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn table(folder: &Path) -> Result<(), String> {
    let entries = folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let mut programs: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "sy"));
    programs.sort();
    println!("| Program | `gcc -O0` | `run` | `run --after end` |\n|---|--:|--:|--:|");
    let mut logarithms = [0.0; 2];
    for program in &programs {
        let (input, path) = (program.with_extension("in"), program.to_string_lossy());
        let (native, expected) = measure(&[&build(program)?], &input, NATIVE_RUNS)?;
        let mut row = format!("| `{}` | {native:.3} s |", program.file_stem().unwrap_or_default().display());
        for (sum, after) in logarithms.iter_mut().zip([&[][..], &["--after", "end"]]) {
            let (seconds, found) = measure(&[&[PHISCOPE, "run", "-O2", &path], after].concat(), &input, 1)?;
            if (&found.stdout, found.status) != (&expected.stdout, expected.status) {
                return Err(format!("{path} does not do what gcc's build does"));
            }
            *sum += (seconds / native).ln();
            row += &format!(" ×{:.1} |", seconds / native);
        }
        println!("{row}");
    }
    let [ir, machine] = logarithms.map(|sum| (sum / programs.len() as f64).exp());
    println!("| Geometric mean | | ×{ir:.1} | ×{machine:.1} |");
    Ok(())
}

/// As C++, in which a `const` may bound an array, as it may in SysY.
fn build(program: &Path) -> Result<String, String> {
    let (source, executable) = (format!("{SCRATCH}/native.cpp"), format!("{SCRATCH}/native"));
    let text = format!("extern \"C\" {{\n#include \"sysy.h\"\n}}\n#include \"{}\"\n", program.display());
    std::fs::write(&source, text).map_err(|error| format!("cannot write {source}: {error}"))?;
    let mut gcc = Command::new("gcc");
    gcc.args(["-O0", "-w", "-fwrapv", "-fsingle-precision-constant", "-I.", "-I", RUNTIME, "-o", &executable]);
    match gcc.args([&source, &format!("{RUNTIME}/sysy.c")]).status() {
        Ok(status) if status.success() => Ok(executable),
        _ => Err(format!("gcc cannot build {}", program.display())),
    }
}

/// The CPU time of one of `runs` runs, and what the last did.
fn measure(command: &[&str], input: &Path, runs: usize) -> Result<(f64, Output), String> {
    let input = if input.exists() { input } else { Path::new("/dev/null") };
    let script = format!("ulimit -s 262144; {}\"$@\" < \"$0\"", "\"$@\" < \"$0\" > /dev/null; ".repeat(runs - 1));
    let output = Command::new("time").args(["-f", "\n%U %S", "sh", "-c", &script]).arg(input).args(command).output();
    let output = output.map_err(|error| format!("cannot run GNU time: {error}"))?;
    let report = String::from_utf8_lossy(&output.stderr);
    let seconds = report.lines().last().unwrap_or_default().split(' ').map(str::parse::<f64>).sum::<Result<f64, _>>();
    Ok((seconds.map_err(|_| format!("`time` said: {report}"))? / runs as f64, output))
}
