//! `--llvm`: with a script in clang's place, and then with LLVM itself.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{Outcome, PHISCOPE};

const PROGRAM: &str = "\
int total;
static int square(int x) { return x * x; }
int main(void) {
  int sum = 0;
  for (int i = 0; i < 3; i++)
    sum += square(total >> i);
  return sum;
}
";

const CLANG: &str = r#"#!/bin/sh
case "$*" in
  *-MMD*) . ./front-end.sh ;;
  *-print-changed*) cat optimiser.log >&2; echo bitcode; . ./ending.sh ;;
  *) cat generator.log >&2 ;;
esac
"#;

const GENERATOR_LOG: &str = "\
remark: prog.c:3:0: 8 stack bytes in function [-Rpass-analysis=prologepilog]
remark: prog.c:3:0: BasicBlock: entry
mul: 1
 [-Rpass-analysis=asm-printer]
# *** IR Dump After Selection (isel) ***:
# Machine code for function main: IsSSA

bb.0.entry:
  %0:gpr = MUL $r0, $r0, debug-location !1; prog.c:2:37 @[ prog.c:6:12 ]

# End machine code for function main.
";

/// The metadata is numbered from `first`, as it shifts from one dump to the next.
fn module(body: &str, first: u32) -> String {
    let mut text = format!(
        "; ModuleID = 'prog.c'\n@total = global i32 0\n\n\
         define i32 @square(i32 %x) !dbg !B {{\nentry:\n  %mul = mul i32 %x, %x, !dbg !D\n  ret i32 %mul\n}}\n\n\
         define i32 @main(i32 %n) !dbg !C {{\nentry:\n{body}\n}}\n\n\
         !A = !DIFile(filename: \"prog.c\", directory: \".\")\n\
         !B = distinct !DISubprogram(name: \"square\", scope: !A, file: !A, line: 2, scopeLine: 2)\n\
         !C = distinct !DISubprogram(name: \"main\", scope: !A, file: !A, line: 3)\n\
         !D = !DILocation(line: 2, column: 37, scope: !B)\n\
         !E = !DILocation(line: 6, column: 12, scope: !C)\n\
         !F = !DILocation(line: 2, column: 37, scope: !B, inlinedAt: !E)\n"
    );
    for (letter, number) in ('A'..='F').zip(first..) {
        for end in [' ', ',', ')', '\n'] {
            text = text.replace(&format!("!{letter}{end}"), &format!("!{number}{end}"));
        }
    }
    text
}

/// The inliner's work shows only in the dump before the next change.
fn optimiser_log() -> String {
    let called = module("  %call = call i32 @square(i32 %n), !dbg !E\n  ret i32 %call", 0);
    let inlined = module("  %mul.i = mul i32 %n, %n, !dbg !F\n  ret i32 %mul.i", 1);
    let [called_with_flag, flagged] = [&called, &inlined].map(|it| it.replace("mul i32 %x", "mul nsw i32 %x"));
    let last = flagged.replace("mul i32 %n", "mul nuw i32 %n");
    format!(
        "*** IR Dump At Start ***\n{called}\
         *** IR Dump Before FlagPass on square ***\n{called}*** IR Dump After FlagPass on square ***\n{called_with_flag}\
         In file included from prog.c:1:\n\
         prog.c:6:12: remark: 'square' inlined into 'main' [-Rpass=inline]\n    6 | sum += square(total + i);\n      |        ^\n\
         *** IR Pass InlinerPass invalidated ***\n\
         prog.c:2:37: remark: mul not hoisted [-Rpass-missed=idle]\n\
         *** IR Dump After IdlePass on main omitted because no change ***\n\
         *** IR Dump Before FlagPass on main ***\n{flagged}*** IR Dump After FlagPass on main ***\n{last}"
    )
}

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let (folder, log) = (tempfile::tempdir().unwrap(), optimiser_log());
        let usual = [("prog.c", PROGRAM), ("cc", CLANG), ("front-end.sh", ""), ("ending.sh", "")];
        for (name, text) in [&usual, &[("optimiser.log", &*log), ("generator.log", GENERATOR_LOG)][..], files].concat()
        {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        std::fs::set_permissions(folder.path().join("cc"), std::fs::Permissions::from_mode(0o755)).unwrap();
        Folder(folder)
    }

    fn run(&self, script: &str) -> Outcome {
        let path = format!("{}:{}", Path::new(PHISCOPE).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let done = Command::new("sh").args(["-c", script]).env("PATH", path).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: done.status.code().unwrap(), output: text(done.stdout), errors: text(done.stderr) }
    }

    /// `script` says each of `wanted`, in which `…` stands for any part of a line. Gives all that it says.
    #[track_caller]
    fn check(&self, script: &str, status: i32, wanted: &[&str]) -> String {
        let done = self.run(script);
        let said = done.errors + &done.output;
        for wanted in wanted {
            let pattern = regex::Regex::new(&regex::escape(wanted).replace('…', ".*")).unwrap();
            assert!(pattern.is_match(&said), "{script}: no `{wanted}` in\n{said}");
        }
        assert_eq!(done.status, status, "{script}: {said}");
        said
    }
}

#[test]
fn the_command_is_shown_with_the_users_flags_last() {
    let folder = Folder::with(&[("prog.sy", "int main() { putint(1); }")]);
    for (arguments, wanted) in [
        ("prog.c", "./cc --target=armv7a-linux-gnueabihf … -O2 … prog.c … -o - | ./cc … -print-after-all"),
        ("prog.c -O1 -DA='b c' -I x -- -O3", " -O1 … -Ix '-DA=b c' -O3 prog.c "),
        ("prog.c -- --target=riscv64", "./cc -O2 … --target=riscv64 prog.c"),
        ("prog.sy", "echo 'void putint(int);' | ./cc … -x c … -fwrapv … -include /dev/stdin prog.sy"),
    ] {
        folder.check(&format!("phiscope trace --llvm=./cc {arguments}"), 0, &[wanted]);
    }
}

#[test]
fn locations_and_remarks_reach_why() {
    let folder = Folder::with(&[]);
    let debug = |commands: &str, wanted: &[&str]| {
        let said = folder.check(&format!("phiscope debug --llvm=./cc prog.c --batch {commands}"), 0, wanted);
        assert!(!said.contains("notice") && !said.contains("asm-printer"), "{said}");
    };
    debug(
        "-x 'why 1' -x 'why 3'",
        &["prog.c:1: int total;", "prog.c:3: int main", "remarks on #3 @main", "8 stack bytes"],
    );
    debug("-x 'why 10'", &["prog.c:6: sum +=", "InlinerPass optimises #10 %call", "'square' inlined into 'main'"]);
    debug("-x 'why 12'", &["prog.c:2: static", "InlinerPass creates #12 %mul.i from #6 %mul", "IdlePass leaves #12"]);
    debug("-x 'why 12'", &["creates #… MUL from #12 %mul.i"]);
    debug("-x 'break line 6' -x continue", &["create #10 "]);
    debug("--json -x 'function main' -x 'goto IdlePass' -x 'info remarks'", &[r#""node":12,…"remark":"missed""#]);
    let saved = "phiscope debug --dumps optimiser.log --batch -x 'why 10'";
    folder.check(saved, 0, &["prog.c:6: sum +=", "InlinerPass optimises #10 %call"]);
}

#[test]
fn the_command_for_llvms_own_text_prints_it() {
    let folder = Folder::with(&[]);
    let said = folder.run("phiscope compile --llvm=./cc prog.c --emit llvm --after FlagPass --function square").errors;
    let original = folder.run(said.split_once("prints the original: ").unwrap().1).succeeds();
    let called = module("  %call = call i32 @square(i32 %n), !dbg !E\n  ret i32 %call", 0);
    assert_eq!(original, called.replace("mul i32 %x", "mul nsw i32 %x"));
}

#[test]
fn a_function_dump_is_never_looked_up_in_a_module_dump() {
    let start = module("  %call = call i32 @square(i32 %n), !dbg !E\n  ret i32 %call", 0);
    let after = "define i32 @main(i32 %n) !dbg !2 {\nentry:\n  %new = add i32 %n, 1, !dbg !3\n  ret i32 %new\n}\n";
    let log = format!("*** IR Dump At Start ***\n{start}*** IR Dump After OnePass on main ***\n{after}");
    let folder = Folder::with(&[("optimiser.log", &log)]);
    folder.check("phiscope debug --dumps optimiser.log --batch -x 'why 12'", 0, &["%new = add", "prog.c:6: "]);
}

#[test]
fn each_failure_is_named() {
    let fails_for_arm =
        "case \"$*\" in *armv7*) echo \"a.h:1:1: fatal error: 'bits.h' file not found\" >&2; exit 1;; esac";
    let dies = "echo 'Running pass: Mine on main' >&2; echo oops >&2; kill -s KILL $$";
    for (file, arguments, status, wanted) in [
        (("", ""), "--llvm=clang-3 prog.c", 2, &["`clang-3` is not on the PATH", "apt install clang-3"][..]),
        (("a.ll", "declare void @f()"), "--llvm=3 a.ll", 2, &["`opt-3` is not on the PATH", "apt install llvm-3"]),
        (("", ""), "--llvm=./cc prog.c --passes gvn", 2, &["--passes needs IR"]),
        (
            ("front-end.sh", "echo 'prog.c:1:2: error: no' >&2; exit 1"),
            "--llvm=./cc prog.c",
            2,
            &["prog.c:1:2: error: no"],
        ),
        (
            ("front-end.sh", fails_for_arm),
            "--llvm=./cc prog.c",
            0,
            &["./cc -O2", "target is clang's own", "armhf-cross"],
        ),
        (("optimiser.log", ""), "--llvm=./cc prog.c", 2, &["`./cc` ran no pass"]),
        (
            ("ending.sh", dies),
            "--llvm=./cc prog.c",
            2,
            &["crashed…`Mine`", "`./cc` is killed by SIGKILL", "\"FlagPass\""],
        ),
    ] {
        let files = if file.0.is_empty() { Vec::new() } else { vec![file] };
        Folder::with(&files).check(&format!("phiscope trace {arguments}"), status, wanted);
    }
}

#[test]
#[ignore = "needs clang-14 and clang-19"]
fn clang_is_recorded_whole_and_as_it_would_run_alone() {
    for release in [14, 19] {
        let folder = Folder::with(&[]);
        let commands = "-x 'function main' -x 'goto inline' -x 'info remarks' -x next -x 'info remarks' \
                        -x 'goto LoopFullUnrollPass' -x 'info remarks' -x 'print diff' -x 'goto end' -x 'print ir'";
        let wanted = ["InlinerPass optimises #… %call", "completely unrolled loop", "\n+ #", "BX_RET"];
        let said = folder.check(&format!("phiscope debug --llvm={release} prog.c --batch {commands}"), 0, &wanted);
        assert!(!said.contains("notice"), "{said}");
        assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 6);

        let code = |command: &str| {
            let is_instruction = |line: &&str| line.starts_with('\t') && !line.starts_with("\t.");
            let assembly = folder.run(command).succeeds();
            let lines =
                assembly.lines().filter(is_instruction).map(|it| it.split('@').next().unwrap().trim().to_owned());
            lines.collect::<Vec<_>>()
        };
        let alone = code(&format!(
            "clang-{release} --target=armv7a-linux-gnueabihf -march=armv7ve -mfpu=vfpv4 -O2 -S prog.c -o -"
        ));
        assert!(alone.len() > 3);
        assert_eq!(code(said.lines().next().unwrap()), alone);
    }
}

#[test]
#[ignore = "needs clang-19 and llvm-19"]
fn each_kind_of_file_opens() {
    let sysy =
        "const int n[2] = {1, 2};\nint a[n[1]];\nint main() { starttime(); putfloat(getint() + 0.1); return a[1]; }";
    let ir = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n";
    let vector = "#include <vector>\nint f(int n) { return std::vector<int>(n).size(); }";
    let folder = Folder::with(&[("a.sy", sysy), ("a.ll", ir), ("a.cpp", vector)]);
    for (script, status, wanted) in [
        (
            "phiscope debug --llvm=19 a.sy --batch -x next -x 'print ir'",
            0,
            &["fadd float", "@_sysy_starttime(i32 noundef 3)"][..],
        ),
        ("phiscope debug --llvm=19 a.ll --batch -x 'why 4'", 0, &["a.ll:2: %y", "erases #4", "| llc-19 -O2"]),
        (
            "llvm-as-19 a.ll && phiscope trace --llvm=opt-19 a.bc -- -O1 -Xllc -O0",
            0,
            &["-O1 a.bc -o - | llc-19 … -O0 -o -"],
        ),
        (
            r"printf '\357\273\277' | cat - a.ll > b.ll && phiscope trace --llvm=19 b.ll",
            0,
            &["ARM Instruction Selection"],
        ),
        ("phiscope trace --llvm=19 - --lang llvm --passes '' < a.ll", 0, &["ARM Instruction Selection"]),
        (
            "phiscope trace --llvm=19 a.ll --passes dce,trigger-crash-function",
            2,
            &["crashed in `trigger-crash-function`"],
        ),
        ("phiscope debug --llvm=clang++-19 a.cpp --batch -x 'goto end'", 0, &["too large to print after every pass"]),
    ] {
        folder.check(script, status, wanted);
    }
}

#[test]
fn the_guide_has_the_example_as_it_is() {
    let [guide, example] = ["docs/llvm.md", "examples/llvm-plugin/MulToShift.cpp"].map(std::fs::read_to_string);
    assert!(guide.unwrap().contains(&example.unwrap()));
}

/// Runs each block of the guide that is marked `sh`, but for the line that opens the screen.
#[test]
#[ignore = "needs clang-19, llvm-19-dev and g++"]
fn the_guide_works_as_written() {
    let guide = std::fs::read_to_string("docs/llvm.md").unwrap();
    let lines = |fence| guide.split(fence).skip(1).flat_map(|rest: &str| rest.split_once("```").unwrap().0.lines());
    let script: Vec<&str> =
        std::iter::once("set -e").chain(lines("```sh\n")).filter(|it| !it.contains("# the screen")).collect();
    let shown: Vec<&str> = lines("```text\n").chain(["#19 is created", "+ #… %shift = shl"]).collect();
    Folder::with(&[]).check(&script.join("\n"), 1, &shown);
}
