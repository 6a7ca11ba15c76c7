//! Finding a node by its name or its text, and the places in a pipeline that people look for.

use crate::{GCD, Outcome, phiscope};

const LOG: [&str; 2] = ["--dumps", "tests/imported/total.log"];

fn debug(arguments: &[&str], commands: &[&str]) -> Outcome {
    let commands: Vec<&str> = commands.iter().flat_map(|command| ["-x", command]).collect();
    phiscope(&[&["debug", "--batch"], &commands[..], arguments].concat())
}

#[track_caller]
fn answers(arguments: &[&str], commands: &[&str], expected: &str) {
    let output = debug(arguments, commands).succeeds();
    assert!(output.contains(expected), "no `{expected}` in {output}");
}

#[test]
fn a_name_means_the_node_that_has_it_or_had_it_or_will() {
    let by_id = debug(&[GCD], &["goto mem2reg", "why 37"]).succeeds();
    assert_eq!(debug(&[GCD], &["goto mem2reg", "why %n.1"]).succeeds(), by_id);
    answers(&[GCD], &["next", "goto %n.1"], "mem2reg on @gcd: create #37");
    answers(&[GCD], &["goto mem2reg", "goto erase %n.addr"], "erase #10");
    answers(&[GCD], &["goto mem2reg", "select %rem"], "%rem = srem");
    answers(&[GCD], &["goto isel", "select %rem"], "%rem = MLS");
    answers(&[GCD], &["goto mem2reg", "select @main", "where"], "mem2reg on @main");
    answers(&[GCD], &["break %n.1", "watch %n.addr", "break erase %n.addr", "info breakpoints"], "#10 is erased");
    debug(&[GCD], &["function main", "why %none"]).fails(2, &["@main has no %none"]);
}

#[test]
fn a_breakpoint_can_ask_for_some_text_or_be_spelt_as_in_gdb() {
    answers(&[GCD], &["break create if text ~ @putint(i32 % && op == call", "continue"], "call void @putint(i32 %");
    answers(&[GCD], &["break create if op == phi && text !~ %m.", "continue"], "create #37 %n.1 = phi");
    answers(&LOG, &["next", "break create if text ~ = phi", "continue"], "= phi i32");
    answers(&[GCD], &["b gcd.c:4"], "line");
    for wrong in ["text == phi", "op ~ phi", "text ~"] {
        debug(&[GCD], &[&format!("break if {wrong}")]).fails(2, &["`text`"]);
    }
}

#[test]
fn goto_finds_the_start_of_a_pass_and_the_optimised_ir() {
    answers(&[GCD], &["goto begin instcombine:2"], "the start of instcombine:2 on @gcd");
    answers(&[GCD, "--passes", "mem2reg,dce"], &["goto end", "goto middle-end"], "the end of dce on @gcd");
    answers(&[GCD, "--passes", ""], &["goto middle-end"], "the end of lower");
    answers(&["--dumps", "tests/imported/stages"], &["goto middle-end"], "the end of 10_dce");
}

#[test]
#[ignore = "needs clang-14 and clang-19"]
fn the_middle_end_of_llvm_ends_before_its_back_end_edits_the_ir() {
    for clang in ["--llvm=clang-14", "--llvm=clang-19"] {
        answers(&[clang, GCD, "--lang=sysy"], &["goto middle-end"], "the end of AnnotationRemarksPass");
    }
    debug(&["--llvm=clang-19", GCD], &[]).fails(2, &["`putint` is of SysY's run time", "`--lang sysy`"]);
}

#[test]
fn why_quotes_a_line_of_a_dump_as_each_pass_left_it() {
    let story = debug(&LOG, &["next 3", "why %twice"]).succeeds();
    let quotations: Vec<&str> = story.lines().filter_map(|line| line.strip_prefix("      %twice = ")).collect();
    assert!(quotations[0].starts_with("mul i32") && quotations.contains(&"shl i32 %next, 1"), "{story}");
}

#[test]
fn mem2reg_says_why_a_slot_that_is_stored_to_in_a_loop_has_no_phi() {
    answers(&[GCD], &["next", "goto erase %r"], "it got no phi, being dead in all its frontier");
    assert!(!debug(&[GCD], &["next", "goto erase %n.addr"]).succeeds().contains("no phi"));
}

#[test]
fn comparing_ways_out_of_ssa_says_when_there_is_no_phi() {
    answers(&[GCD], &["next", "print methods"], "With no phi there is nothing to get wrong");
}

#[test]
fn run_takes_its_input_from_a_file_and_assembly_is_sent_to_compare() {
    let folder = tempfile::tempdir().unwrap();
    let [program, input, assembly] = ["a.sy", "a.in", "a.s"].map(|name| folder.path().join(name).display().to_string());
    for (path, text) in
        [(&program, "int main() { putint(getint() * 2); return 0; }"), (&input, "21"), (&assembly, "bx lr")]
    {
        std::fs::write(path, text).unwrap();
    }
    assert_eq!(phiscope(&["run", &program, "--input", &input]).succeeds(), "42");
    phiscope(&["run", &assembly]).fails(125, &["is assembly", "phiscope compare SOURCE"]);
}
