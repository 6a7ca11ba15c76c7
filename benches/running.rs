//! How much slower the interpreter is than native code: the CPU time of `phiscope run -O2`, on IR and on the final
//! machine code, over that of the same program built by `gcc -O0`.
//!
//! `cargo bench --bench running [-- FOLDER]` measures each `NAME.sy` of `benches/programs`, or of FOLDER, on `NAME.in`.
//! It needs `gcc` with C++, and GNU `time`.

mod programs;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use programs::{AS_SYSY, PHISCOPE, RUNTIME, SCRATCH};

/// `time` counts hundredths of a second, so a native program is run many times in one measurement.
const NATIVE_RUNS: usize = 10;

fn main() -> ExitCode {
    programs::measure_with(table)
}

fn table(programs: &[PathBuf]) -> Result<(), String> {
    println!("| Program | `gcc -O0` | `run` | `run --after end` |\n|---|--:|--:|--:|");
    let mut logarithms = [0.0; 2];
    for program in programs {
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

fn build(program: &Path) -> Result<String, String> {
    let (source, executable) = (programs::as_cpp(program)?, format!("{SCRATCH}/native"));
    let mut gcc = Command::new("gcc");
    gcc.args(AS_SYSY).args(["-O0", "-fsingle-precision-constant", "-o", &executable]);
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
