//! The debugger's commands on another compiler's dumps, and the options that open them.

use serde_json::{Value as Json, json};

use crate::{GCD, Outcome, phiscope};

const LOG: &str = "tests/imported/total.log";
const FOLDER: &str = "tests/imported/stages";

fn debug(dumps: &str, format: &str, commands: &[&str]) -> Outcome {
    let commands = commands.iter().flat_map(|&command| ["-x", command]);
    phiscope(&["debug", "--dumps", dumps, format].into_iter().chain(commands).collect::<Vec<_>>())
}

/// The answer to the last of `commands`.
fn answer(dumps: &str, commands: &[&str]) -> Json {
    serde_json::from_str(debug(dumps, "--json", commands).output.lines().last().unwrap()).unwrap()
}

#[track_caller]
fn check(dumps: &str, commands: &[&str], wanted: &str) {
    let answer = answer(dumps, commands);
    let said = answer["text"].as_str().or(answer["error"].as_str()).unwrap();
    assert!(said.contains(wanted), "no `{wanted}` after {commands:?} in\n{said}");
}

#[test]
fn options_come_in_any_order_and_those_that_cannot_apply_are_refused() {
    let files = ["tests/imported/stages/10_dce.ll", "tests/imported/stages/1_parse.ll"];
    let trace = phiscope(&["trace", "--dumps", files[0], files[1], "--cpu", "cortex-a9"]).succeeds();
    assert!(trace.lines().last().unwrap().contains("1_parse"), "{trace}");
    phiscope(&["compile", "--", GCD]).succeeds();
    let refusals: [(&[&str], &str); 11] = [
        (&["--dumps", LOG, "--disable-pass", "gvn"], "--disable-pass cannot be used with --dumps"),
        (&["-O2", "--dumps", LOG], "-O cannot be used with --dumps"),
        (&["--llvm", GCD, "--pass-cmd", "x=cat"], "--pass-cmd cannot be used with --llvm"),
        (&["--llvm", "--dumps", LOG], "cannot be used together"),
        (&[GCD, "--dumps", LOG], "takes FILE's place"),
        (&["--llvm", "clang-19", GCD], "`--llvm=clang-19`"),
        (&["--llvm"], "needs a FILE"),
        (&[GCD, "--", "-O3"], "need --llvm"),
        (&[GCD, "-O3"], "only for --llvm"),
        (&[LOG], "`--dumps tests/imported/total.log`"),
        (&[FOLDER], "`--dumps tests/imported/stages`"),
    ];
    for (arguments, message) in refusals {
        phiscope(&[&["trace"], arguments].concat()).fails(2, &[message]);
    }
}

#[test]
fn a_pass_is_found_by_what_people_type() {
    for (dumps, typed, wanted) in [
        (LOG, "InstCombinePass:2", "the end of InstCombinePass:2 on @total"),
        (LOG, "instcombine", "the end of InstCombinePass on @total"),
        (LOG, "loop-simplify", "the end of LoopSimplifyPass"),
        (LOG, "ARM Instruction Selection (arm-isel)", "(arm-isel) on @total"),
        (LOG, "isel", "(arm-isel) on @total"),
        (LOG, "instcombin", "did you mean `InstCombine`?"),
        (LOG, "instcombine:3", "only 2 runs"),
        (FOLDER, "mem2reg", "the end of 2_mem2reg"),
        (FOLDER, "10_dce.ll", "the end of 10_dce"),
    ] {
        check(dumps, &[&format!("goto {typed}")], wanted);
    }
    assert_eq!(phiscope(&["run", "--dumps", FOLDER, "--after", "mem2reg"]).succeeds(), "21");
}

#[test]
fn each_function_has_its_own_runs() {
    let names = |commands: &[&str]| {
        let passes = answer(LOG, commands)["passes"].take();
        passes.as_array().unwrap().iter().map(|it| it["pass"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        names(&["function safe", "info passes"]),
        ["start", "ForceFunctionAttrsPass", "InstCombinePass", "GlobalDCEPass"]
    );
    assert_eq!(names(&["info passes all"]).len(), 1 + std::fs::read_to_string(LOG).unwrap().matches("IR Dump").count());
    let licm = answer(LOG, &["info passes"])["passes"][7].take();
    assert_eq!(["unit", "inferred", "partial"].map(|it| licm[it].clone()), [json!("loop"), json!(true), json!(true)]);
    check(LOG, &["goto instcombine", "function safe", "where"], "the end of InstCombinePass on @_Z4safei");
    check(LOG, &["goto instcombine", "next changed"], "the end of LICMPass");
    check(LOG, &["info functions"], "@_Z4safei  ; safe(int)");
}

#[test]
fn breakpoints_take_the_names_in_the_dumps() {
    for (breakpoint, wanted) in [
        ("pass instcombine:2", "the start of InstCombinePass:2 on @total"),
        ("create if op == invoke && function == safe", "invoke i32 @total"),
        ("create if op == MOVi", "MOVi 7"),
        ("edit if pass == licm", "LICMPass on @total: move"),
    ] {
        check(LOG, &[&format!("break {breakpoint}"), "continue"], wanted);
    }
}

#[test]
fn what_dumps_cannot_tell_is_refused() {
    for (command, wanted) in [
        ("break create if op == movi", "did you mean `MOVi`?"),
        ("break create if type == i32", "`type` cannot be tested"),
        ("break line 1", "no node a line of the source"),
        ("info times", "there are no times"),
        ("info command", "--llvm"),
        ("print dag", "do not show the selection DAG"),
        ("print stacks", "do not show a pass's stacks"),
        ("print intervals", "do not show the allocator's intervals"),
    ] {
        check(LOG, &["goto isel", command], wanted);
    }
}

#[test]
fn a_partial_state_says_so_and_a_whole_one_says_nothing() {
    for view in ["print ir", "print diff", "print live"] {
        let (partial, whole) = (answer(LOG, &["goto licm", view]), answer(LOG, &["goto instcombine", view]));
        assert!(partial["text"].as_str().unwrap().starts_with("; partial: the last dump was of one loop"));
        assert_eq!(
            [&partial["partial"], &partial["gap"], &whole["partial"]],
            [&json!(true), &json!("loop"), &json!(false)]
        );
        assert!(!whole["text"].as_str().unwrap().contains(';'), "{whole}");
    }
    check(LOG, &["goto instcombine", "backi", "print ir"], "between two dumps");
}

#[test]
fn control_flow_and_liveness_are_read_off_the_text() {
    check(LOG, &["function safe", "goto instcombine", "print cfg"], "unwind");
    assert_eq!(answer(LOG, &["goto isel", "print cfg"])["text"].as_str().unwrap().matches(['▼', '▶', '◀']).count(), 3);
    check(
        LOG,
        &["goto isel", "print live"],
        "%bb.1 in:  {%1}\n%bb.1 out: {}\n%bb.2 in:  {}\n%bb.2 out: {}\n%bb.3 in:  {}",
    );
}

#[test]
fn what_a_module_pass_does_elsewhere_is_listed() {
    check(LOG, &["goto globaldce", "info changes"], "@unused = internal global i32 0");
    let source = b"static int f(int x) { return x; } int main() { return f(0); }";
    let arguments = ["debug", "-", "--lang", "c", "--batch", "-x", "f f", "-x", "goto globaldce", "-x", "print diff"];
    assert!(crate::phiscope_given(&arguments, source).succeeds().contains("define internal i32 @f(i32 %x)"));
}
