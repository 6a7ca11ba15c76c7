//! Names that hold markup, quotes or a terminal's escapes stay text. `export` checks pictures and pages more closely.

use serde_json::Value as Json;
use tempfile::TempDir;

use crate::{phiscope, saved};

const NAME: &str = "`<script> \"q\" 's' \\N\n\r\x1b[2J\u{9b}1m\x7f\u{202e}\u{2066} 最 ";

/// IR in which a function, a global, blocks and values have `NAME` in theirs. It loses a copy under `out-of-ssa<naive>`.
fn module() -> String {
    let text = r#"@"g$" = global i32 0
define i32 @"$"(i32 %"a$") noinline {
"e$":
  br label %"b$"
"b$":
  %"p$" = phi i32 [1, %"e$"], [%"v$", %"b$"]
  %"v$" = add i32 %"p$", 1
  store i32 %"v$", ptr @"g$"
  %c = icmp slt i32 %"v$", %"a$"
  br i1 %c, label %"b$", label %"x$"
"x$":
  ret i32 %"p$"
}
define i32 @main() {
  %r = call i32 @"$"(i32 5)
  ret i32 %r
}
"#;
    text.replace('$', &NAME.bytes().map(|byte| format!("\\{byte:02X}")).collect::<String>())
}

/// Where the system allows, the file has `NAME` in its own.
fn strangely_saved(folder: &TempDir, end: &str, text: &str) -> String {
    saved(folder, &format!("{}{end}", if cfg!(unix) { NAME } else { "a" }), text)
}

#[test]
fn nothing_that_is_printed_acts_on_a_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let file = &strangely_saved(&folder, ".ll", &module());
    let other = &strangely_saved(&folder, "2.ll", &module().replace(", 1\n", ", 2\n"));
    let broken = &strangely_saved(&folder, "3.ll", &module().replace("add i32 %\"p", "add i32 %\"v"));
    let banner = format!("; *** IR Dump After {}Pass on [module] ***\n", NAME.replace(['\n', '\r'], ""));
    let log = &strangely_saved(&folder, ".log", &(banner + &module()));
    let looks = ["-xnext", "-xinfo functions", "-xinfo passes", "-xprint ir", "-xprint cfg", "-xwhy 8", "-xprint asm"];
    let cases: &[(&[&str], i32)] = &[
        (&["compile", file, "--print-changed"], 0),
        (&["compile", file, "--emit", "llvm"], 0),
        (&["compile", "--dumps", log, "--emit", "html"], 0),
        (&["compile", broken], 2),
        (&["compile", file, "--emit", NAME], 2),
        (&["trace", file], 0),
        (&["trace", "--dumps", log], 0),
        (&[&["debug", file, "--batch"][..], &looks].concat(), 0),
        (&[&["debug", file, "--json"][..], &looks].concat(), 0),
        (&[&["debug", "--dumps", log, "--batch"][..], &looks].concat(), 0),
        (&["bisect", file, "--passes", "out-of-ssa<naive>"], 1),
        (&["bisect", file, "--passes", "out-of-ssa<naive>", "--json"], 1),
        (&["reduce", file, "--passes", "out-of-ssa<naive>"], 0),
        (&["compare", file, other], 1),
        (&["learn", "3", "--program", file, "--worksheet", "--answers"], 0),
    ];
    for (arguments, status) in cases {
        let outcome = phiscope(arguments);
        assert_eq!(outcome.status, *status, "{arguments:?}: {outcome:?}");
        let printed = outcome.output + &outcome.errors;
        assert!(printed.contains("script>"), "{arguments:?}");
        let acts = |it: char| (it.is_control() && it != '\n') || matches!(it, '\u{202e}' | '\u{2066}');
        assert_eq!(printed.split('\n').find(|line| line.contains(acts)), None, "{arguments:?}");
    }
}

#[test]
fn json_and_llvm_keep_a_name_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let written = phiscope(&["compile", &saved(&folder, "a.ll", module()), "--emit", "llvm"]).succeeds();
    let answer = phiscope(&["debug", &saved(&folder, "b.ll", written), "--json", "-xinfo functions"]).succeeds();
    assert_eq!(serde_json::from_str::<Json>(&answer).unwrap()["functions"][0], NAME);
}

#[test]
fn a_saved_script_finds_the_function_again_or_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let script = &saved(&folder, "a.phi", "");
    let save = |file: &str| phiscope(&["debug", file, "--batch", "-xnext 2", &format!("-xsave {script}")]);
    if cfg!(unix) {
        save(&strangely_saved(&folder, ".ll", &module())).fails(2, &["has a control character"]);
        assert_eq!(std::fs::read(script).unwrap(), b"");
    }
    save(&saved(&folder, "it's $a.ll", module())).succeeds();
    let answers = phiscope(&["debug", "--json", "--script", script]).succeeds();
    assert_eq!(serde_json::from_str::<Json>(answers.lines().last().unwrap()).unwrap()["function"], NAME);
}

#[test]
fn a_worksheet_has_markup_only_within_code() {
    let folder = tempfile::tempdir().unwrap();
    let file = saved(&folder, "a.ll", module());
    let sheet = phiscope(&["learn", "3", "--program", &file, "--worksheet", "--answers"]).succeeds();
    let prose: String = sheet.split("```").step_by(2).collect();
    assert!(prose.contains("<script>"));
    assert_eq!(prose.lines().find(|line| line.split('`').step_by(2).any(|it| it.contains("<script>"))), None);

    let program = r#"int main() { putf("`<b>"); return 0; }"#;
    let lesson = saved(&folder, "a.md", format!("# T\n```c program\n{program}\n```\n```phiscope\nask output gvn\n```"));
    assert!(phiscope(&["learn", &lesson, "--worksheet", "--answers"]).succeeds().ends_with("`` `<b> ``\n"));
}

#[test]
#[ignore = "needs gcc-arm-linux-gnueabihf and qemu-user"]
fn the_assembly_links_and_runs() {
    let folder = tempfile::tempdir().unwrap();
    let file = strangely_saved(&folder, ".ll", &module());
    let assembly = saved(&folder, "a.s", phiscope(&["compile", &file, "-O0"]).succeeds());
    assert!(phiscope(&["compare", &file, &assembly]).succeeds().contains("No difference was found"));
}
