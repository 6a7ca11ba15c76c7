//! The DAG and machine code: calls between the levels, the faults that only a back end can make, and counting.

use std::cell::Cell;
use std::io;

use super::{Fuel, Library, run_with_stack};
use crate::arm::asm;
use crate::ir::{Detail, Editor, Flags, Graph, NodeId, Op, PassRun, Register, Rewrite, Stage, Value, because};
use crate::pipeline::{self, Pipeline};
use crate::source::Source;
use crate::testing::{load, options, record};

/// The output, then the exit status or the fault; and the instructions executed.
fn outcome(graph: &Graph) -> (String, u64) {
    let (mut input, mut output, count) = (io::empty(), Vec::new(), Cell::new(0));
    let fuel = Fuel::new(1_000_000, None).counting(Some(&count));
    let ending = run_with_stack(graph, Library::new(&mut input, &mut output), fuel, 1 << 20);
    let ending = ending.map_or_else(|error| error.message, |status| format!("exit {status}"));
    (format!("{}|{ending}", String::from_utf8_lossy(&output)), count.get())
}

fn up_to(pass: &str) -> Pipeline {
    let mut pipeline = Pipeline::level(2);
    pipeline.rows.truncate(pipeline.find(pass).unwrap().unwrap() + 1);
    pipeline
}

/// After each back-end pass on each function.
fn check_every_level(name: &str, text: &str, expected: &str) {
    for level in [0, 2] {
        let (mut graph, record) = record(name, text, Pipeline::level(level)).unwrap();
        let (journal, mut step) = (&record.journal, record.journal.last_step());
        for run in journal.runs().iter().rev().filter(|run| run.stage == Stage::BackEnd && run.end > run.begin) {
            journal.seek(&mut graph, std::mem::replace(&mut step, run.end), run.end);
            assert_eq!(outcome(&graph).0, expected, "-O{level}, after {} on {:?}", run.name, run.function);
        }
    }
}

#[test]
fn functions_at_different_levels_call_each_other_and_the_library() {
    let from_gcc =
        "-2 -17179869180 -29 135 3.75 1 19 0 2 11\n-5 -4294967292 -11 141 3.75 2 16 3 14 44\nbye\nbye\n|exit 3";
    check_every_level("crossing.c", include_str!("crossing.c"), from_gcc);
}

#[test]
fn vectors_and_results_too_large_for_the_registers_cross_too() {
    let caller = |name: &str| {
        format!(
            "define void @{name}() {{
              %all = call [6 x i32] @spread(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, {{ i8, double }} {{ i8 -5, double 6.0 }})
              %last = extractvalue [6 x i32] %all, 5
              call void @putint(i32 %last)
              %bytes = call <8 x i8> @twice(<8 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 -8>)
              %byte = extractelement <8 x i8> %bytes, i32 7
              %word = sext i8 %byte to i32
              call void @putint(i32 %word)
              ret void
            }}\n"
        )
    };
    let callees = "declare void @putint(i32)
        define [6 x i32] @spread(<4 x i32> %lanes, { i8, double } %pair) {
          %lane = extractelement <4 x i32> %lanes, i32 3
          %real = extractvalue { i8, double } %pair, 1
          %whole = fptosi double %real to i32
          %product = mul i32 %lane, %whole
          %all = insertvalue [6 x i32] zeroinitializer, i32 %product, 5
          ret [6 x i32] %all
        }
        define <8 x i8> @twice(<8 x i8> %bytes) { %sum = add <8 x i8> %bytes, %bytes ret <8 x i8> %sum }\n";
    let main = "define i32 @main() { call void @early() call void @late() ret i32 0 }";
    check_every_level("a.ll", &[&caller("early"), callees, &caller("late"), main].concat(), "24-1624-16|exit 0");
}

/// `f` keeps a word and a double across a call, and has a local on the stack.
const KEEPER: &str = "void putint(int), putarray(int, int *);
    __attribute__((noinline)) int f(int n, double d) { int a[2]; a[0] = n; putarray(1, a); return n + d; }
    int main() { putint(f(4, 1.5)); return 0; }";

/// Damages `f` as a faulty pass might. `plant` gets the first node that has `op`.
fn check_planted(after: &str, op: Op, plant: impl FnOnce(&mut Rewrite, NodeId), expected: &str) {
    let (mut graph, _) = record("a.c", KEEPER, up_to(after)).unwrap();
    assert_eq!(outcome(&graph).0, "1: 4\n5|exit 0");
    let node = graph.body(graph.function_named("f").unwrap()).find(|&node| graph.op(node) == op).unwrap();
    let mut editor = Editor::new(&mut graph, Default::default());
    editor.begin_pass(PassRun::new("fault", Stage::BackEnd), 1000);
    plant(&mut editor.rewrite(node, because!("it is wrong")), node);
    editor.end_pass(true);
    editor.finish();
    let found = outcome(&graph).0;
    assert!(found.contains(expected), "{found}");
}

/// Moves each variable of the function from one register to another.
fn reallocate(rewrite: &mut Rewrite, node: NodeId, from: Register, to: Register) {
    let variables = rewrite.variables(rewrite.function_of(node).unwrap());
    let is_due = |&it: &NodeId| rewrite.register(it) == Some(from) && !rewrite.flags(it).contains(Flags::PHYSICAL);
    for variable in variables.filter(is_due).collect::<Vec<_>>() {
        rewrite.change(variable, |traits| traits.detail = Detail::Register(to));
    }
}

#[test]
fn a_call_leaves_junk_in_the_caller_saved_registers() {
    let moving = |from, to| move |rewrite: &mut Rewrite, node| reallocate(rewrite, node, from, to);
    check_planted("regalloc", Op::ArmCall, moving(Register::Core(4), Register::Core(3)), "1: 4\n-5");
    check_planted("regalloc", Op::ArmCall, moving(Register::Double(8), Register::Double(7)), "\n-2147483648|");
    check_planted("regalloc", Op::ArmCall, moving(Register::Core(4), Register::Core(9)), "\n5|exit 0");
}

#[test]
fn a_frame_must_keep_the_rules_of_the_calling_convention() {
    let moving = |from, to| move |rewrite: &mut Rewrite, node| reallocate(rewrite, node, from, to);
    let changed = |register| format!("in @f: it returns with {register} changed");
    check_planted("frame", Op::ArmCall, moving(Register::Core(4), Register::Core(9)), &changed("r9"));
    check_planted("frame", Op::ArmCall, moving(Register::Double(8), Register::Double(15)), &changed("d15"));
    let taking = |bytes| move |rewrite: &mut Rewrite, node| rewrite.set_input(node, 1, Value::i32(bytes));
    check_planted("frame", Op::ArmSub, taking(12), "in @f: at a call sp must be aligned to 8 bytes");
    check_planted("frame", Op::ArmSub, taking(16), "in @f: it returns with sp 8 bytes below");
    check_planted("frame", Op::ArmSub, taking(0x1008), "cannot be assembled: 4104 does not fit");
    let saving_ip_for_lr = |rewrite: &mut Rewrite, push| {
        let lr = rewrite.inputs(push).last().and_then(Value::node).unwrap();
        rewrite.change(lr, |traits| traits.detail = Detail::Register(Register::IP));
    };
    check_planted("frame", Op::ArmPush, saving_ip_for_lr, "which is not where it was called from");
}

#[test]
fn only_edges_order_the_dag() {
    let unchain = |rewrite: &mut Rewrite, call| rewrite.remove_operand(call, rewrite.operand_count(call) - 1);
    check_planted("dag-build", Op::DagCall, unchain, "1: 0\n");
}

#[test]
fn a_function_that_a_pass_refused_stops_the_program_only_if_it_is_called() {
    let text = "declare void @putint(i32)
        declare void @takes(<3 x i8>)
        define void @odd() { call void @takes(<3 x i8> zeroinitializer) ret void }
        define i32 @main() { call void @putint(i32 1) call void @odd() ret i32 0 }";
    let source = Source::from_text("a.ll", text).into();
    let (graph, _) = pipeline::record(source, options(Pipeline::level(0)), Default::default()).unwrap();
    assert_eq!(outcome(&graph).0, "1|in @main: the function @odd cannot run: a pass refused it, so it was set aside");
}

#[test]
fn a_definition_of_the_programs_own_hides_a_routine_as_it_does_for_the_linker() {
    for (linkage, expected) in [("", "|exit 9"), ("internal", "|exit 1")] {
        let text = format!(
            "@seven = global double 7.0
            define {linkage} double @fmod(double %x, double %y) {{ ret double 9.0 }}
            define i32 @main() {{ %x = load double, ptr @seven %r = frem double %x, 2.0 %n = fptosi double %r to i32 ret i32 %n }}"
        );
        assert_eq!(outcome(&record("a.ll", &text, Pipeline::level(0)).unwrap().0).0, expected);
    }
}

#[test]
fn machine_code_counts_as_its_assembly_and_other_levels_as_their_nodes() {
    let straight = "int big = 0x12345678; double half = 0.1;
        __attribute__((noinline)) int f(int n) { return n * 0x54321 + (half < n) + 0x1234 / n; }
        int main() { return f(big) > 0; }";
    let (graph, _) = record("a.c", straight, Pipeline::level(2)).unwrap();
    let lines = graph.defined_functions().flat_map(|function| asm::function(&graph, function));
    assert_eq!(outcome(&graph).1, lines.filter(|line| line.is_instruction).count() as u64);

    let swapping = "define i32 @main() {
        entry: br label %loop
        loop:
          %a = phi i32 [0, %entry], [%b, %loop]
          %b = phi i32 [1, %entry], [%a, %loop]
          %n = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %n, 1
          %more = icmp slt i32 %next, 10
          br i1 %more, label %loop, label %done
        done: ret i32 %a }";
    assert_eq!(outcome(&load("a.ll", swapping).unwrap()), ("|exit 1".to_owned(), 1 + 10 * 6 + 1));
    let mut unoptimised = Pipeline::level(0);
    unoptimised.rows.truncate(unoptimised.find("dag-build").unwrap().unwrap() + 1);
    assert_eq!(outcome(&record("a.ll", swapping, unoptimised).unwrap().0).1, 1 + 10 * 6 + 1);
}
