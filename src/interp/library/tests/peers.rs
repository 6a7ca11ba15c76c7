//! The programs in `programs/` give the same here, as clang's IR, as they do with the real glibc.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::interp::{Fuel, Library, STACK_BYTES, run_with_stack};
use crate::testing::load;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const INPUT: &str = "12 ab\n3.5 line\nrest";
const ARM: &str = "--target=armv7a-linux-gnueabihf";

/// `builds` holds the flags for clang. Every other one is run on the disk, and the rest on an overlay.
fn check(compiler: &str, emulator: Option<&str>, builds: &[&[&str]]) {
    let scratch = tempfile::tempdir().unwrap();
    let [folder, binary, ir, input] = ["folder", "binary", "test.ll", "input"].map(|name| scratch.path().join(name));
    fs::write(&input, INPUT).unwrap();
    let mut differences = Vec::new();
    for name in ["strings", "numbers", "formats", "files", "heap"] {
        let compile = |compiler: &str, flags: &[&str], output: &Path| {
            _ = fs::remove_dir_all(&folder);
            fs::create_dir(&folder).and_then(|()| fs::write(folder.join("given"), "given")).unwrap();
            let mut command = Command::new(compiler);
            command.current_dir(ROOT).arg(format!("src/interp/library/tests/programs/{name}.c")).args(flags);
            assert!(
                command.args(["-w", &format!("-DFOLDER={folder:?}"), "-o"]).arg(output).status().unwrap().success()
            );
        };
        compile(compiler, &["-static", "-fno-builtin", "-lm"], &binary);
        let mut command = Command::new(emulator.map_or(binary.as_path(), Path::new));
        let expected = command.args(emulator.map(|_| &binary)).stdin(File::open(&input).unwrap()).output().unwrap();
        assert!(!expected.stdout.is_empty());

        for (index, flags) in builds.iter().enumerate() {
            compile("clang-19", &[flags, &["-S", "-emit-llvm"][..]].concat(), &ir);
            let graph = load("test.ll", &fs::read_to_string(&ir).unwrap());
            let Ok(graph) = graph.map_err(|errors| differences.push(format!("{name} {flags:?}: {errors}"))) else {
                continue;
            };
            let (mut input, mut output, mut errors) = (INPUT.as_bytes(), Vec::new(), Vec::new());
            let (library, is_on_disk) = (Library::new(&mut input, &mut output), index % 2 == 1);
            let library = if is_on_disk { library.on_disk(&mut errors) } else { library };
            let status =
                run_with_stack(&graph, library, Fuel::new(u64::MAX, None), STACK_BYTES).map_err(|error| error.message);

            let [found, wanted] = [&output, &expected.stdout].map(|bytes| String::from_utf8_lossy(bytes));
            let unlike = found.lines().zip(wanted.lines()).filter(|(found, wanted)| found != wanted).take(12);
            differences.extend(unlike.map(|(found, wanted)| format!("{name} {flags:?}\n  {found}\n  {wanted}")));
            if status != Ok(expected.status.code().unwrap() as u8) || output.len() != expected.stdout.len() {
                differences.push(format!("{name} {flags:?} wrote {} bytes and ended with {status:?}", output.len()));
            }
            match is_on_disk {
                true => assert_eq!(errors, expected.stderr),
                false => assert_eq!(fs::read_to_string(folder.join("given")).unwrap(), "given"),
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs clang, qemu and an ARM C compiler"]
fn programs_agree_on_arm() {
    let builds: [&[&str]; 3] = [
        &[ARM, "-nostdinc", "-Iinclude", "-fno-builtin"],
        &[ARM, "-fno-builtin", "-D_FILE_OFFSET_BITS=64"],
        &[ARM, "-O2", "-D_FORTIFY_SOURCE=2"],
    ];
    check("arm-linux-gnueabihf-gcc", Some("qemu-arm"), &builds);
}

#[test]
#[ignore = "needs clang and glibc"]
fn programs_agree_on_the_host() {
    check("cc", None, &[&["-fno-builtin"]]);
}
