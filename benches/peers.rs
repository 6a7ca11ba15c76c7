//! phiscope beside other compilers, in one run. For each program it prints the time of our -O2 code over that of
//! gcc's, both under qemu, and the time to record the whole history over the time that clang takes to compile.
//!
//! `cargo bench --bench peers [-- FOLDER]` measures each `NAME.sy` of `benches/programs`, or of FOLDER, on `NAME.in`. It
//! needs Debian's `qemu-user`, `g++-arm-linux-gnueabihf` and `clang-19`.

mod programs;

use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitCode, Output};
use std::time::Instant;

use programs::{AS_SYSY, PHISCOPE, RUNTIME, SCRATCH};

const GCC: &str = "arm-linux-gnueabihf-gcc";
const ARM: [&str; 4] = ["-march=armv7ve", "-mfpu=vfpv4", "-marm", "-O2"];
/// Other work on the machine only ever adds time, so the least of a few tries is taken.
const TRIES: usize = 5;

fn main() -> ExitCode {
    programs::measure_with(|programs| {
        println!("| Program | gcc's code | Ours | clang compiling | Recording |\n|---|--:|--:|--:|--:|");
        let mut logarithms = [0.0; 2];
        for program in programs {
            let source = programs::as_cpp(program)?;
            let ([gcc, ours], [clang, recording]) = (code(program, &source)?, record(program, &source)?);
            let (name, ratios) = (program.file_stem().unwrap_or_default().display(), [ours / gcc, recording / clang]);
            println!("| `{name}` | {gcc:.3} s | ×{:.2} | {clang:.3} s | ×{:.2} |", ratios[0], ratios[1]);
            logarithms.iter_mut().zip(ratios).for_each(|(sum, ratio)| *sum += ratio.ln());
        }
        let [code, record] = logarithms.map(|sum| (sum / programs.len() as f64).exp());
        println!("| Geometric mean | | ×{code:.2} | | ×{record:.2} |");
        Ok(())
    })
}

fn code(program: &Path, source: &str) -> Result<[f64; 2], String> {
    let [assembly, theirs, ours] = ["ours.s", "theirs", "ours"].map(|name| format!("{SCRATCH}/{name}"));
    let runtime = format!("{RUNTIME}/sysy.c");
    must(Command::new(PHISCOPE).arg("compile").arg(program).args(["-O2", "-o", &assembly]))?;
    must(Command::new(GCC).args(ARM).args(["-static", &assembly, &runtime, "-lm", "-o", &ours]))?;
    let mut gcc = Command::new(GCC);
    gcc.args(ARM).args(AS_SYSY).args(["-fsingle-precision-constant", "-static", source, &runtime, "-o", &theirs]);
    must(&mut gcc)?;
    let run = |executable: &str| {
        let mut qemu = Command::new("qemu-arm");
        if let Ok(input) = File::open(program.with_extension("in")) {
            qemu.stdin(input);
        }
        let output = qemu.arg(executable).output().map_err(|error| format!("cannot run qemu-arm: {error}"))?;
        Ok((output.stdout, output.status))
    };
    if run(&theirs)? != run(&ours)? {
        return Err(format!("{} does not do what gcc's build does", program.display()));
    }
    best_times([&|| run(&theirs), &|| run(&ours)])
}

fn record(program: &Path, source: &str) -> Result<[f64; 2], String> {
    let target = ["--target=armv7a-linux-gnueabihf", "-Xclang", "-cl-single-precision-constant"];
    let clang = || must(Command::new("clang-19").args(target).args(ARM).args(AS_SYSY).args(["-S", source, "-o", "-"]));
    best_times([&clang, &|| must(Command::new(PHISCOPE).arg("debug").arg(program).args(["--batch", "-x", "continue"]))])
}

/// The two take turns, so that a noisy moment hits both.
fn best_times<T>(jobs: [&dyn Fn() -> Result<T, String>; 2]) -> Result<[f64; 2], String> {
    let mut best = [f64::INFINITY; 2];
    for which in (0..2).cycle().take(2 * TRIES) {
        let start = Instant::now();
        jobs[which]()?;
        best[which] = best[which].min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn must(command: &mut Command) -> Result<Output, String> {
    match command.output() {
        Ok(output) if output.status.success() => Ok(output),
        Ok(output) => Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr))),
        Err(error) => Err(format!("cannot run {}: {error}", command.get_program().display())),
    }
}
