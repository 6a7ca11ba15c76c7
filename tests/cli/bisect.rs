//! `phiscope bisect` and `--opt-bisect-limit`.

use serde_json::Value as Json;

use super::{GCD, phiscope, phiscope_given, saved};

const SWAP: &[u8] =
    b"int main() { int a = 1, b = 2, i = 0; do { putint(a); int t = a; a = b; b = t; } while (++i < 4); }";

#[test]
fn the_status_is_the_verdict() {
    let cases: [(&[u8], &[&str], i32, &str); 5] = [
        (SWAP, &[], 0, "behaves the same"),
        (SWAP, &["--out-of-ssa", "naive"], 1, "out-of-ssa<naive> on @main changes what the program does"),
        (SWAP, &["--fuel", "10"], 3, "out of fuel"),
        (b"int main() { int x;\n return x; }", &[], 3, ":2: return x; }"),
        (b"int f(void); int main() { return f(); }", &[], 2, ""),
    ];
    for (program, options, status, words) in cases {
        let outcome = phiscope_given(&[&["bisect", "-", "--lang", "c"], options].concat(), program);
        assert!(outcome.status == status && outcome.output.contains(words), "{outcome:?}");
    }
    phiscope(&["bisect", GCD, "--input", "no such file"]).fails(2, &["in --input"]);
}

#[test]
fn the_input_decides_and_the_debugger_agrees() {
    let folder = tempfile::tempdir().unwrap();
    let [program, input] = ["swap.c", "turns"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let text =
        "int main() { int a = 1, b = 2, n = getint(); while (n-- > 0) { int t = a; a = b; b = t; } return a * 4 + b; }";
    std::fs::write(&program, text).unwrap();
    let run = |command: &str, rest: &[&str]| {
        phiscope(&[&[command, &program, "--passes", "mem2reg,out-of-ssa<naive>", "--input", &input], rest].concat())
    };
    std::fs::write(&input, "0").unwrap();
    run("bisect", &[]).succeeds();
    std::fs::write(&input, "1").unwrap();
    let parse = |line: String| serde_json::from_str::<Json>(&line).unwrap();
    let (verdict, answer) =
        (parse(run("bisect", &["--json"]).output), parse(run("debug", &["--json", "-x", "bisect"]).succeeds()));
    assert_eq!((&verdict["difference"]["kind"], &verdict["step"]), (&"status".into(), &answer["step"]));
    let open = verdict["open"].as_str().unwrap();
    assert!(open.starts_with("phiscope debug ") && open.ends_with(&format!("-x 'goto {}'", answer["step"])), "{open}");
}

#[test]
fn a_verdict_says_if_the_program_got_no_input() {
    let folder = tempfile::tempdir().unwrap();
    let empty = saved(&folder, "empty", "");
    let scans = "int scanf(const char *, ...); int main() { int n; scanf(\"%d\", &n); return n; }";
    for (text, status, is_told) in [
        ("int main() { return getint(); }", 0, true),
        (scans, 3, true),
        ("int main() { return 0 && getint(); }", 0, false),
    ] {
        let program = saved(&folder, "a.c", text);
        let outcome = phiscope(&["bisect", &program]);
        let says = ["none was given", "--input FILE"].map(|words| outcome.output.contains(words));
        assert_eq!((outcome.status, says), (status, [is_told; 2]), "{outcome:?}");
        assert!(!phiscope(&["bisect", &program, "--input", &empty]).output.contains("none was given"));
    }
}

#[test]
fn a_limit_skips_the_later_runs_that_are_not_required() {
    let compile = |options: &[&str]| phiscope_given(&[&["compile", "-", "--lang", "c"], options].concat(), SWAP);
    let limited = compile(&["--passes", "mem2reg,gvn", "--opt-bisect-limit", "1"]);
    let lines = "BISECT: running pass (1) mem2reg on main\nBISECT: NOT running pass (2) gvn on main\n";
    assert!(limited.errors.starts_with(lines) && !limited.errors.contains("isel"), "{limited:?}");
    let optional = "expand-libcalls,dag-combine,coalesce,tail-calls,shrink-wrap,late-cleanup,branch-folding,\
        if-converter,block-placement,tail-duplication";
    assert_eq!(limited.output, compile(&["--passes", "mem2reg", "--disable-pass", optional]).succeeds());

    let unlimited = compile(&["--opt-bisect-limit", "-1"]);
    assert!(unlimited.errors.contains("running pass (9)") && !unlimited.errors.contains("NOT"), "{unlimited:?}");
    assert_eq!(unlimited.output, compile(&[]).succeeds());
    let listed = phiscope(&["debug", GCD, "--opt-bisect-limit=1", "--batch", "-x", "info passes"]).succeeds();
    assert!(listed.contains("gvn (off)") && !listed.contains("mem2reg (off)"), "{listed}");
}
