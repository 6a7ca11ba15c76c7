//! Generated programs against real tools: the GNU assembler and linker, qemu and LLVM.

use std::path::Path;
use std::process::{Command, Output};

use super::{Program, any_pipeline, for_each, for_programs, generate, interpret, shuffled_pipeline};
use crate::arm::{Cpu, asm};
use crate::ir::print;
use crate::pipeline::Pipeline;

const RUNTIME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime/sysy.c");

fn run(folder: &Path, command: &str) -> Output {
    let words: Vec<&str> = command.split_whitespace().collect();
    let output = Command::new(words[0]).args(&words[1..]).current_dir(folder).output();
    output.unwrap_or_else(|error| panic!("cannot run {}: {error}", words[0]))
}

/// Runs a tool that must succeed without a word of complaint.
fn build(folder: &Path, command: &str) {
    let output = run(folder, command);
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{command}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
}

/// A folder that holds the run time as `sysy.o`.
fn workshop() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for extension in ["c", "h"] {
        let file = Path::new(RUNTIME).with_extension(extension);
        std::fs::copy(&file, folder.path().join(file.file_name().unwrap())).unwrap();
    }
    build(folder.path(), "arm-linux-gnueabihf-gcc -O1 -fPIE -c sysy.c");
    folder
}

/// Links and runs `program.s`.
fn execute(folder: &Path, cpu: Cpu, linking: &str) -> (String, u8) {
    build(folder, &format!("arm-linux-gnueabihf-gcc {linking} program.s sysy.o -lm -o program"));
    let cpu = clap::ValueEnum::to_possible_value(&cpu).unwrap();
    let output =
        run(folder, &format!("timeout 60 qemu-arm -cpu {} -L /usr/arm-linux-gnueabihf program", cpu.get_name()));
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    (String::from_utf8(output.stdout).unwrap(), output.status.code().expect("the program exits") as u8)
}

fn compile(program: &Program, pipeline: Pipeline, cpu: Cpu) -> String {
    let source = crate::source::Source::from_text(program.name, &program.text);
    let options = crate::pipeline::Options { pipeline, cpu, verify_each: true, bisect_limit: None };
    let (graph, record) = crate::pipeline::record(source.into(), options, Default::default()).unwrap();
    assert!(record.stop.is_none(), "{:?}", record.stop);
    asm::module(&graph, cpu)
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn arm_code_agrees_with_the_interpreter() {
    let folder = workshop();
    for_programs(20, 10, |program, rng| {
        let expected = interpret(&program.load());
        let mut shuffled = shuffled_pipeline(rng);
        shuffled.disable(rng.choice(["coalesce", "branch-folding"]).unwrap()).unwrap();
        for pipeline in [Pipeline::level(0), Pipeline::level(2), shuffled] {
            let (cpu, linking) =
                (rng.choice([Cpu::CortexA7, Cpu::CortexA9]).unwrap(), rng.choice(["-static", "-pie"]).unwrap());
            let setting = format!("{} {cpu:?} {linking}", pipeline.label);
            std::fs::write(folder.path().join("program.s"), compile(program, pipeline, cpu)).unwrap();
            assert_eq!(execute(folder.path(), cpu, linking), expected, "{setting}");
        }
    });
}

/// This also tests the interpreter, which shares its arithmetic with our constant folding.
#[test]
#[ignore = "needs llvm-19, arm-linux-gnueabihf-gcc and qemu-arm"]
fn llvm_accepts_emitted_ir_and_gives_it_the_same_meaning() {
    let folder = workshop();
    for_programs(15, 8, |program, rng| {
        let mut pipeline = any_pipeline(rng);
        pipeline.rows.truncate(pipeline.middle_end_length());
        std::fs::write(folder.path().join("program.ll"), print::module(&program.record(pipeline).0)).unwrap();
        build(folder.path(), "opt-19 -passes=verify -disable-output program.ll");
        let target = "-mtriple=armv7a-linux-gnueabihf -mcpu=cortex-a7 -relocation-model=pic";
        build(folder.path(), &format!("llc-19 -O0 -fast-isel=false {target} program.ll"));
        assert_eq!(execute(folder.path(), Cpu::CortexA7, "-pie"), interpret(&program.load()));
    });
}

/// This tests the front end, which the comparison of passes takes on trust, and that generated C is well defined.
#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn gcc_gives_generated_c_the_same_meaning() {
    let folder = workshop();
    for_each(
        10,
        |rng| generate::c(rng, 8),
        |program, rng| {
            std::fs::write(folder.path().join("program.c"), &program.text).unwrap();
            build(folder.path(), "arm-linux-gnueabihf-gcc -w -Wno-psabi -O1 -ffp-contract=off -fPIE -S program.c");
            let expected = execute(folder.path(), Cpu::CortexA7, "-pie");
            assert_eq!(interpret(&program.load()), expected);
            std::fs::write(folder.path().join("program.s"), compile(program, any_pipeline(rng), Cpu::CortexA7))
                .unwrap();
            assert_eq!(execute(folder.path(), Cpu::CortexA7, "-pie"), expected);
        },
    );
}
