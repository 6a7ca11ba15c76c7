//! Checks that recording grows in step with its input. For each shape of program, it prints how many times more CPU
//! time and memory size 10n takes than size n: about 10 is linear, and 100 is quadratic.
//!
//! `cargo bench --bench scaling -- WORD...` measures only the shapes whose names hold a WORD. The inputs stay in `target/tmp`, for a
//! profiler. It needs `sh` and GNU `time`.

mod shapes;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use shapes::{SHAPES, Shape};

const GROWTH: usize = 10;
/// Other work on the machine only ever adds time, so the least of a few tries is taken.
const TRIES: usize = 3;
const MOST_CPU_SECONDS: usize = 60;

fn main() -> ExitCode {
    let (flags, words): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|it| it.starts_with("--"));
    // `cargo test --all-targets` runs this too, but without the flag and on a debug build.
    if !flags.iter().any(|flag| flag == "--bench") {
        println!("the scaling figures are measured by `cargo bench`");
        return ExitCode::SUCCESS;
    }
    println!("| Shape | 10n | -O0 time | -O0 memory | -O2 time | -O2 memory |\n|---|--:|--:|--:|--:|--:|");
    let mut status = ExitCode::SUCCESS;
    for shape in SHAPES.iter().filter(|shape| words.is_empty() || words.iter().any(|word| shape.file.contains(word))) {
        match row(shape) {
            Ok(row) => println!("{row}"),
            Err(message) => {
                eprintln!("{}: {message}", shape.file);
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn row(shape: &Shape) -> Result<String, String> {
    let (small, large) = (generate(shape, shape.n)?, generate(shape, GROWTH * shape.n)?);
    let mut row = format!("| `{}` | {} |", shape.file, GROWTH * shape.n);
    for level in ["-O0", "-O2"] {
        // `time` counts hundredths of a second, too coarse for one run of the small input.
        let (before, after) = (least_cost(&small, level, GROWTH)?, least_cost(&large, level, 1)?);
        row += &format!(" {:.2} s ×{:.0} |", after.seconds, after.seconds / before.seconds);
        row += &format!(" {:.0} MiB ×{:.0} |", after.mebibytes, after.mebibytes / before.mebibytes);
    }
    Ok(row)
}

fn generate(shape: &Shape, size: usize) -> Result<PathBuf, String> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{size}-{}", shape.file));
    std::fs::write(&path, (shape.text)(size)).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    Ok(path)
}

/// Of one recording.
struct Cost {
    /// User and system time.
    seconds: f64,
    /// The peak of resident memory.
    mebibytes: f64,
}

fn least_cost(input: &Path, level: &str, runs: usize) -> Result<Cost, String> {
    let costs = (0..TRIES).map(|_| mean_cost(input, level, runs)).collect::<Result<Vec<Cost>, String>>()?;
    Ok(costs.into_iter().min_by(|one, other| one.seconds.total_cmp(&other.seconds)).expect("there was a try"))
}

fn mean_cost(input: &Path, level: &str, runs: usize) -> Result<Cost, String> {
    let script = format!("ulimit -t {MOST_CPU_SECONDS}{}", " && \"$@\"".repeat(runs));
    let output = Command::new("/usr/bin/time")
        .args(["-f", "%U %S %M", "sh", "-c", &script, "sh", env!("CARGO_BIN_EXE_phiscope"), "debug"])
        .arg(input)
        .args([level, "--batch", "-x", "continue"])
        .stdout(Stdio::null())
        .output()
        .map_err(|error| format!("cannot run GNU time, /usr/bin/time: {error}"))?;
    let report = String::from_utf8_lossy(&output.stderr);
    match report.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[user, system, kibibytes]) if output.status.success() => {
            Ok(Cost { seconds: (user + system) / runs as f64, mebibytes: kibibytes / 1024.0 })
        }
        _ => Err(format!("recording {} at {level} failed:\n{report}", input.display())),
    }
}
