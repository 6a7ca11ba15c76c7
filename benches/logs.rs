//! The time and memory that it takes to open large logs of clang's.
//!
//! `cargo bench --bench logs -- WORD...` measures only the logs whose names hold a WORD. The logs stay in `target/tmp`.
//! It needs Linux, `clang-19` and GNU `time`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");

/// A log's name, the flag that makes it, and how many functions of how many pieces its program has.
const LOGS: [(&str, &str, usize, usize); 4] = [
    ("small-all", "-print-after-all", 480, 1),
    ("small-changed", "-print-changed", 120, 1),
    ("huge-all", "-print-after-all", 1, 100),
    ("huge-changed", "-print-changed", 1, 100),
];

fn main() -> ExitCode {
    let (flags, words): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|it| it.starts_with("--"));
    // `cargo test --all-targets` runs this too, but without the flag and on a debug build.
    if !flags.iter().any(|flag| flag == "--bench") {
        println!("the figures for logs are measured by `cargo bench`");
        return ExitCode::SUCCESS;
    }
    println!("| Log | Size | Edits | Time | Memory |\n|---|--:|--:|--:|--:|");
    for (name, flag, functions, pieces) in LOGS {
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        match make(name, flag, &program(functions, pieces)).and_then(|log| measure(&log)) {
            Ok(row) => println!("| `{name}` | {row} |"),
            Err(error) => {
                eprintln!("{name}: {error}");
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}

/// Each piece is a loop with a branch in it, and a call.
fn program(functions: usize, pieces: usize) -> String {
    let piece = |n: usize| {
        format!(
            "  for (int i = 0; i < n; i++) {{ if (a[i] > {n}) s += a[i] * {n}; else use(s ^ i); }}\n  \
             s = use(s + a[{n}]) / {};\n",
            n + 3
        )
    };
    let function = |index: usize| {
        let body: String = (index..index + pieces).map(|n| piece(n + 2)).collect();
        format!("int f{index}(int *a, int n) {{\n  int s = 0;\n{body}  return s;\n}}\n")
    };
    std::iter::once("int use(int);\n".to_owned()).chain((0..functions).map(function)).collect()
}

fn make(name: &str, flag: &str, program: &str) -> std::io::Result<PathBuf> {
    let path = |extension: &str| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension(extension);
    std::fs::write(path("c"), program)?;
    let mut clang = Command::new("clang-19");
    clang.args(["--target=armv7a-linux-gnueabihf", "-O2", "-S", "-o", "-", "-mllvm", flag]).arg(path("c"));
    let status = clang.stdout(Stdio::null()).stderr(File::create(path("log"))?).status()?;
    if status.success() { Ok(path("log")) } else { Err(std::io::Error::other("clang-19 failed")) }
}

fn measure(log: &Path) -> std::io::Result<String> {
    let mut time = Command::new("/usr/bin/time");
    let done =
        time.args(["-f", "%U %S %M", PHISCOPE, "debug", "--batch", "-x", "continue", "--dumps"]).arg(log).output()?;
    let report = String::from_utf8_lossy(&done.stderr);
    match report.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[user, system, kibibytes]) if done.status.success() => {
            let (size, memory) = (log.metadata()?.len() as f64 / 1e6, kibibytes * 1024.0 / 1e6);
            let answer = String::from_utf8_lossy(&done.stdout);
            let edits = answer.split("step ").nth(1).and_then(|it| it.split(':').next()).unwrap_or("?");
            Ok(format!("{size:.0} MB | {edits} | {:.1} s | {memory:.0} MB", user + system))
        }
        _ => Err(std::io::Error::other(report)),
    }
}
