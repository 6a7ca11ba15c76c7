//! `phiscope compare`.

use super::{GCD, Outcome, opened_by, phiscope, saved};

fn compare_with(after: &str) -> Outcome {
    phiscope(&["compare", "tests/cli/compare/before.ll", &format!("tests/cli/compare/{after}.ll")])
}

/// Compares two SysY programs. `INPUT` among the options is a file that holds 41.
fn compare_texts(a: &str, b: &str, options: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, input] = [("a.sy", a), ("b.sy", b), ("input", "41\n")].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    });
    let options = options.iter().map(|&option| if option == "INPUT" { &input } else { option });
    phiscope(&["compare", &a, &b].into_iter().chain(options).collect::<Vec<_>>())
}

#[track_caller]
fn check(outcome: Outcome, status: i32, texts: &[&str]) {
    assert_eq!(outcome.status, status, "{outcome:?}");
    texts.iter().for_each(|text| assert!(outcome.output.contains(text), "no `{text}` in {outcome:?}"));
}

#[test]
fn points_at_the_lost_copy() {
    let texts = ["@below(2)", "returns 1", "returns 2", "after_naive.ll:13:", "%t3 = add i32 %t4, 0", "overwrites %t3"];
    check(compare_with("after_naive"), 1, &texts);
    for right in ["after_split", "after_move"] {
        check(compare_with(right), 0, &["@below: no difference found", "inputs tried", "not a proof"]);
    }
}

#[test]
fn the_cause_stands_out_from_the_notices() {
    let outcome = compare_with("after_naive");
    assert!(
        outcome.errors.lines().count() == 1 && outcome.errors.contains(".ll:12: @below is not in SSA"),
        "{outcome:?}"
    );
    check(outcome, 1, &["\ncause: a lost copy", "phiscope learn copies"]);
    let reversed = phiscope(&["compare", "tests/cli/compare/after_naive.ll", "tests/cli/compare/before.ll"]);
    check(reversed, 1, &["Only A has copies"]);

    let folder = tempfile::tempdir().unwrap();
    let promoted = phiscope(&["compile", crate::GCD, "--passes", "mem2reg", "--emit", "llvm"]).succeeds();
    let wrong = phiscope(&["compare", crate::GCD, &saved(&folder, "wrong.ll", promoted.replace("srem", "sdiv"))]);
    assert!(wrong.status == 1 && !wrong.output.contains("Only A"), "{wrong:?}");
}

#[test]
fn the_command_that_is_printed_runs_the_differing_call() {
    let command = |outcome: Outcome| outcome.output.split_once("to see it: ").map(|it| it.1.to_owned());
    let shown = opened_by(&command(compare_with("after_naive")).unwrap(), &["-x", "exec end"]).succeeds();
    assert!(shown.contains("%t3 = add i32 %t4, 0") && shown.contains("returned 2"), "{shown}");

    let folder = tempfile::tempdir().unwrap();
    let (a, input) = (saved(&folder, "a.c", "int main() { return getint(); }"), saved(&folder, "my input", "5"));
    let b = saved(&folder, "my b.c", "int main() { return getint() * K; }");
    let compare = |options: &[&str]| command(phiscope(&[&["compare", &a, &b, "-DK=3"], options].concat()));
    let shown = opened_by(&compare(&["--input", &input]).unwrap(), &["-x", "exec end"]).succeeds();
    assert!(shown.contains("exited with status 15"), "{shown}");
    assert_eq!([compare(&[]), compare(&["--input", &input, "-O1"])], [None, None]);
}

#[test]
fn runs_passes_only_when_asked() {
    let banners = |options: &[&str]| {
        let outcome = phiscope(&[&["compare", GCD, GCD, "--print-after-all"], options].concat());
        assert_eq!(outcome.status, 0, "{outcome:?}");
        outcome.errors.matches("After mem2reg on gcd").count()
    };
    assert_eq!([banners(&[]), banners(&["-O1"]), banners(&["--passes", "mem2reg"])], [0, 2, 2]);
}

#[test]
fn takes_callees_first_and_says_what_it_leaves_out() {
    let a = "int p() { return 0; } int s(int x) { return x; } int g() { return 1; } int main() { return g(); }";
    let b = "int q() { return 0; } int s(float x) { return 1; } int g() { return 2; } int main() { return g(); }";
    let texts = ["only A defines @p", "only B defines @q", "@s is `i32 (i32)` in A but `i32 (float)`", "@g: differs"];
    check(compare_texts(a, b, &[]), 1, &texts);
    check(compare_texts(a, b, &["--function", "main"]), 1, &["@main: differs; 1 input tried"]);
    compare_texts(a, b, &["--function", "s"]).fails(2, &["signature of @s"]);
    compare_texts(a, b, &["--function", "p"]).fails(2, &["B defines no function @p"]);
    compare_texts(a, "int z() { return 0; }", &[]).fails(2, &["no function with the same name"]);
}

#[test]
fn feeds_whole_programs() {
    let (a, b) = ("int main() { putint(getint() == 41); return 0; }", "int main() { putint(0); return 0; }");
    check(compare_texts(a, b, &["--input", "INPUT"]), 1, &["prints \"1\"", "prints \"0\""]);
    check(compare_texts(a, a, &["--input", "INPUT", "--input", "INPUT"]), 0, &["2 inputs tried"]);
    compare_texts(a, a, &["--input", "no-such-file"]).fails(2, &["cannot read no-such-file"]);
}

#[test]
fn says_when_nothing_was_learnt() {
    let (a, b) = ("int f(int x) { return x / (x - x); }", "int f(int x) { return 1; }");
    check(compare_texts(a, b, &[]), 0, &["Every input was inconclusive", "division by zero"]);
}

#[test]
fn standard_input_gets_past_the_constants_that_the_program_compares_with() {
    let program = |rare: &str| format!("int main() {{ int n = getint(); {rare} return 0; }}");
    check(compare_texts(&program("if (n > 1000) putint(1);"), &program(""), &[]), 1, &["1001"]);
}
