//! `save` and `--script`.

use std::fs;
use std::path::Path;

use crate::{GCD, Outcome, phiscope};

const STATE: [&str; 4] = ["where", "print ir", "print asm", "info breakpoints"];

fn debug(arguments: &[&str], commands: &[&str]) -> Outcome {
    let commands: Vec<&str> = commands.iter().flat_map(|command| ["-x", command]).collect();
    phiscope(&[&["debug", "--json"], &commands[..], arguments].concat())
}

fn run_script(text: &[u8], arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(GCD, folder.path().join("a b.c")).unwrap();
    fs::write(folder.path().join("packed.ll"), b"BC\xc0\xde").unwrap();
    let path = folder.path().join("mine.phi");
    fs::write(&path, text).unwrap();
    phiscope(&[&["debug", "--batch", "--script", path.to_str().unwrap()], arguments].concat())
}

#[test]
fn what_is_saved_comes_back() {
    let breakpoints = ["break create if op == phi", "watch 12", "break line 3", "break erase 10", "disable 2 4"];
    let cases: &[(&[&str], &[&str])] = &[
        (&[GCD], &breakpoints),
        (&[GCD], &["goto #37"]),
        (&[GCD], &["next", "step 2"]),
        (&[GCD], &["break pass gvn", "continue"]),
        (&[GCD], &["goto end"]),
        (&[GCD, "--disable-pass", "instcombine:1", "--cpu", "cortex-a9"], &["function main", "goto instcombine:2"]),
        (&[GCD, "--passes", "mem2reg,inline<threshold=0>", "--out-of-ssa", "temps"], &["next 3"]),
        (&[GCD, "-O1", "--insert", "peephole=gvn"], &["goto gvn"]),
        (&["--dumps", "tests/imported/stages"], &["next 2"]),
    ];
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("my place.phi");
    let (script, save) = (script.to_str().unwrap(), format!("save {}", script.display()));
    let state = |outcome: Outcome| outcome.succeeds().lines().rev().take(STATE.len()).collect::<String>();
    for (arguments, commands) in cases {
        let before = state(debug(arguments, &[*commands, &[&save], &STATE].concat()));
        assert_eq!(state(debug(&["--script", script], &STATE)), before, "{}", fs::read_to_string(script).unwrap());
    }
}

/// Scripts of this version must work for ever, so this file is never changed.
#[test]
fn the_first_version_still_opens() {
    let commands = ["-x", "info breakpoints", "-x", "print asm", "-x", "input"];
    let arguments = ["debug", "--batch", "--script", "tests/cli/scripts/version1.phi"];
    let output = phiscope(&[&arguments[..], &commands].concat()).succeeds();
    for expected in ["the end of gvn on @sum", "2   disabled", "8   enabled", "sum.in, 3 bytes"] {
        assert!(output.contains(expected), "no `{expected}` in {output}");
    }
}

#[test]
fn a_script_may_be_written_by_hand() {
    let windows = b"\xef\xbb\xbf# mine\r\n\r\nopen 'a b.c' -O1 --cpu cortex-a9\r\n\tgoto #37\r\nprint asm";
    assert!(run_script(windows, &[]).succeeds().contains("__aeabi_idiv"));
    assert!(run_script(windows, &["--cpu", "cortex-a7"]).succeeds().contains("sdiv"));
    assert!(run_script(b"open gone.c -O0\ngoto gvn", &[GCD, "-O2"]).succeeds().contains("the end of gvn"));
}

#[test]
fn errors_give_the_line() {
    let cases = [
        ("next\n\nfly", "mine.phi:3: there is no command `fly`"),
        ("next\ngoto nope", "mine.phi:2, `goto nope`"),
        ("next\nopen a.c", "mine.phi:2: `open` can only be"),
        ("open 'a.c", "mine.phi:1: a quotation is not closed"),
        ("open --fast", "mine.phi:1: unexpected argument '--fast'"),
        ("open --time-passes", "mine.phi:1: `open` cannot take `--time-passes`"),
        ("save other.phi", "mine.phi:1: a script may not write files"),
        ("# phiscope script 2\nfly", "mine.phi:1: the script is of version 2"),
    ];
    cases.iter().for_each(|(text, message)| run_script(text.as_bytes(), &[GCD]).fails(2, &[message]));
}

#[test]
fn only_the_command_line_may_start_or_load_anything() {
    let cases: [(&str, &[&str], &str); 5] = [
        ("open 'a b.c' --pass-cmd 'mine=cat -'", &[], "add: --pass-cmd 'mine=cat -'"),
        ("open 'a b.c' --load-pass-plugin=mine.so", &[], "add: --load-pass-plugin"),
        ("open 'a b.c' --llvm=clang-19 -- -O3", &[], "add: --llvm=clang-19 -- -O3"),
        ("open 'a b.c' --llvm -- -O3", &["--llvm"], "add: -- -O3"),
        ("open packed.ll", &[], "packed.ll"),
    ];
    for (text, arguments, help) in cases {
        run_script(text.as_bytes(), arguments).fails(2, &["mine.phi:1: this needs another program", help]);
    }
    if cfg!(unix) {
        let script = b"open 'a b.c' --pass-cmd mine=false\ngoto mine";
        assert!(run_script(script, &["--pass-cmd", "mine=cat"]).succeeds().contains("the end of mine"));
    }
}

#[test]
fn save_replaces_only_a_saved_script() {
    let folder = tempfile::tempdir().unwrap();
    let (program, save) = (folder.path().join("gcd.c"), |path: &Path| format!("save {}", path.display()));
    fs::copy(GCD, &program).unwrap();
    debug(&[GCD], &[&save(&program)]).fails(2, &["is not a saved script"]);
    assert_eq!(fs::read(&program).unwrap(), fs::read(GCD).unwrap());
    debug(&[GCD], &[&save(&folder.path().join("no/a.phi"))]).fails(2, &["there is no such folder"]);
}

#[test]
fn a_saved_place_keeps_to_its_pass_when_the_program_grows() {
    let folder = tempfile::tempdir().unwrap();
    let [program, script] = ["gcd.c", "place.phi"].map(|name| folder.path().join(name).display().to_string());
    fs::copy(GCD, &program).unwrap();
    debug(&[&program], &["goto begin isel", "stepi 2", "select 2", &format!("save {script}")]).succeeds();
    assert!(fs::read_to_string(&script).unwrap().ends_with("goto begin isel\nstepi 2\nselect 2\n"));
    fs::write(&program, fs::read_to_string(GCD).unwrap() + "int twice(int x) { return x + x; }").unwrap();
    let place = debug(&["--script", &script], &["where"]).succeeds();
    assert!(place.lines().last().unwrap().contains(r#""pass":"isel","function":"gcd""#), "{place}");
}

#[cfg(unix)]
#[test]
fn save_tells_all_that_the_command_line_will_need() {
    let folder = tempfile::tempdir().unwrap();
    let save = format!("save {}", folder.path().join("place.phi").display());
    let answer = debug(&[GCD, "--pass-cmd", "mine=cat -"], &[&save]).succeeds();
    assert!(answer.contains("place.phi --pass-cmd 'mine=cat -'` comes back"), "{answer}");
}
