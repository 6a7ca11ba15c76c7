//! Random operations on random types must give under qemu what LLVM's code for the same IR gives.
//!
//! `PHISCOPE_SEED=7` starts from that seed, and `PHISCOPE_CASES=100` tries that many programs.

mod generate;

use std::path::Path;
use std::process::Command;

const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");

const OPTIONS: [&str; 3] = [
    "-O0",
    "-O0 --cpu cortex-a9 --disable-pass dag-combine --disable-pass expand-libcalls",
    "-O2 --out-of-ssa boissinot",
];

#[test]
#[ignore = "needs llc-19, arm-linux-gnueabihf-gcc and qemu-arm"]
fn every_operation_on_every_type_agrees_with_llvm() {
    let setting = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let first = setting("PHISCOPE_SEED").unwrap_or(0);
    for seed in first..first + setting("PHISCOPE_CASES").unwrap_or(5) {
        let folder = tempfile::tempdir().unwrap().keep();
        std::fs::write(folder.join("test.ll"), generate::program(seed)).unwrap();
        run(&folder, "llc-19", "-O0 -fast-isel=false -mattr=-neon,+vfp3 -relocation-model=pic test.ll -o test.s");
        let expected = execute(&folder);
        assert!(expected.lines().count() > generate::FUNCTIONS, "every function prints");
        for options in OPTIONS {
            run(&folder, PHISCOPE, &format!("compile test.ll --verify-each {options} -o test.s"));
            let found = execute(&folder);
            let difference = found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
            assert!(found == expected, "PHISCOPE_SEED={seed}, {options}, in {}: {difference:?}", folder.display());
        }
        std::fs::remove_dir_all(folder).unwrap();
    }
}

fn execute(folder: &Path) -> String {
    run(folder, "arm-linux-gnueabihf-gcc", "-static test.s -lm -o test");
    run(folder, "timeout", "60 qemu-arm test")
}

fn run(folder: &Path, program: &str, arguments: &str) -> String {
    let output = Command::new(program).args(arguments.split_whitespace()).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "in {}, {program} {arguments}: {}\n{complaint}", folder.display(), output.status);
    String::from_utf8(output.stdout).unwrap()
}
