//! `phiscope compare` with ARM assembly.

use std::process::Command;

use super::{GCD, Outcome, PHISCOPE, phiscope};

const SOURCE: &str = "int total;
int add(int a[], int n) { a[1] = n; total = total + n; return a[0] + n; }
int main() { int a[2] = {5}; starttime(); putint(add(a, getint())); putch(10); stoptime(); return 3; }
";

/// With no `.arch`, `.type` or final newline.
const RIGHT: &str = ".data
total: .word 0
.text
add:
  push {r4}        @ 保存
  str r1, [r0, #4]
  ldr r2, =total
  ldr r3, [r2]
  add r3, r3, r1
  str r3, [r2]
  ldr r4, [r0]
  add r0, r4, r1
  pop {r4}
  bx lr
.global main
main:
  push {r0, r1, r2, lr}
  bl _sysy_starttime
  mov r0, #5
  str r0, [sp]
  bl getint
  mov r1, r0
  mov r0, sp
  bl add
  bl putint
  mov r0, #10
  bl putch
  bl _sysy_stoptime
  mov r0, #3
  pop {r1, r2, r3, pc}";

fn compare(source: (&str, &str), assembly: (&str, &str), options: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = [source, assembly].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    });
    phiscope(&[&["compare", &a, &b, "--tries", "12"], options].concat())
}

#[track_caller]
fn check(outcome: Outcome, status: i32, texts: &[&str]) {
    assert_eq!(outcome.status, status, "{outcome:?}");
    let said = outcome.output.clone() + &outcome.errors;
    texts.iter().for_each(|text| assert!(said.contains(text), "no `{text}` in:\n{said}"));
}

#[test]
fn names_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let assembly = folder.path().join("mine.s");
    std::fs::write(&assembly, RIGHT).unwrap();
    let done = Command::new(PHISCOPE).args(["compare", GCD]).arg(assembly).env("PATH", folder.path()).output().unwrap();
    let errors = String::from_utf8(done.stderr).unwrap();
    assert!(done.status.code() == Some(2) && errors.contains("apt install gcc-arm-linux-gnueabihf"), "{errors}");
}

#[test]
fn refuses_what_makes_no_sense() {
    let (source, assembly) = (("a.sy", SOURCE), ("mine.s", RIGHT));
    for (a, b, options, message) in [
        (("a.S", RIGHT), assembly, &[][..], "both files are assembly"),
        (source, assembly, &["-O2"], "no passes can run"),
        (source, assembly, &["--cc", "no-such-gcc"], "in --cc: there is no program `no-such-gcc`"),
        (source, ("mine.s", "\n"), &[], "mine.s is empty"),
        (source, ("b.sy", SOURCE), &["--timeout", "5"], "are for assembly"),
    ] {
        check(compare(a, b, options), 2, &[message]);
    }
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn accepts_right_assembly_however_it_is_written() {
    let thumb = RIGHT.replace("add:", ".thumb_func\nadd:").replace("main:", ".thumb_func\nmain:");
    let own_run_time = "\n.global putch\nputch: b putchar\n.end\nanything";
    for (name, text) in [
        ("mine.s", RIGHT.to_owned()),
        ("MINE.S", format!("\u{feff}#define THREE 3\n{}", RIGHT.replace("#3", "#THREE")).replace('\n', "\r\n")),
        ("thumb.s", format!(".syntax unified\n.arch armv7-a\n.thumb\n{thumb}")),
        ("own.s", format!("{RIGHT}{own_run_time}")),
    ] {
        check(compare((name, &text), ("a.sy", SOURCE), &[]), 0, &["12 inputs tried, 0 inconclusive", "in @add, @main"]);
    }
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn tells_what_is_wrong() {
    let alone = &["--function", "add"][..];
    for (right, wrong, options, status, texts) in [
        ("add r0, r4", "sub r0, r4", &[][..], 1, &["\"1\\n\"", "\"4\\n\" on line 1", "echo '1' |", "Look at @add"][..]),
        ("mov r0, #3", "mov r0, #4", &[], 1, &["exits with status 3", "exits with status 4"]),
        ("ldr r4, [r0]", "ldr r4, [r1]", &[], 1, &["is killed by SIGSEGV", "mine.s:11:3"]),
        ("bx lr", "b .", &["--timeout", "1"], 1, &["has not ended", "mine.s:14:3"]),
        ("bl putch", "1: mov r0, #65; bl putch; b 1b", &[], 1, &["printing too much"]),
        // The program does not show these.
        ("pop {r4}", "add sp, #4", &[], 0, &["a clue", "does not restore r4", "`--function add`"]),
        ("pop {r4}", "vmov s17, r0; ldr r4, [sp]", alone, 1, &["does not restore s17, sp (off by -4 bytes)"]),
        ("str r3, [r2]", "nop", alone, 1, &["leaves 1 in @total", "leaves 0 in @total"]),
        ("[r0, #4]", "[r0, #8]", alone, 1, &["leaves 1 in %a[1]"]),
        ("mov r0, #5", "mov r0, #4097, 1", &[], 2, &["the assembler says", "mine.s:19:3"]),
        ("bl getint", "bl get_int", &[], 2, &["undefined reference to `get_int`", "mine.s:21:3"]),
        (".global main", "", &[], 2, &["`.global main`"]),
        ("mov r0, #5", "addi sp, sp, -16", &[], 2, &["RISC-V"]),
        ("", "", &["--emulator", "true"], 2, &["does not start under `true`"]),
    ] {
        check(compare(("a.sy", SOURCE), ("mine.s", &RIGHT.replacen(right, wrong, 1)), options), status, texts);
    }
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn an_undefined_source_proves_nothing() {
    let outcome = compare(("a.sy", "int main() { int a[2]; return a[getint() + 9]; }"), ("mine.s", RIGHT), &[]);
    assert!(!outcome.output.to_lowercase().contains("no difference"), "{outcome:?}");
    check(outcome, 0, &["12 undefined in A", "Every input was inconclusive"]);
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn a_private_convention_is_no_difference() {
    let text = RIGHT.replace("bx lr", "mov r2, r0; mov r0, #7; bx lr").replace("bl add", "bl add; mov r0, r2");
    check(compare(("a.sy", SOURCE), ("mine.s", &text), &[]), 0, &["@main: no difference found", "a clue"]);
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn calls_a_library_as_gcc_expects() {
    let source = "#include <stdio.h>
        int *last;
        double mix(signed char c, long long l, float f, double d, float g, unsigned short u, long long m, int *p) {
            fputs(\"not compared\", stderr); last = p; p[2] = c;
            return (l ^ m) % 1000 + f + 2 * d - g + u; }
        long long free_bits(int a, long long b) { return ~b ^ a; }";
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let done = Command::new("arm-linux-gnueabihf-gcc").args(["-O1", "-g", "-S", "-o-"]).arg(file.path()).output();
    let outcome = compare(("a.c", source), ("gcc.s", &String::from_utf8(done.unwrap().stdout).unwrap()), &[]);
    check(outcome, 0, &["@mix: no difference found", "@free_bits: no difference found"]);
}
