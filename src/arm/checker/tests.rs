//! Each test spoils a real allocation in one way, and the checker must say how.

use super::Original;
use crate::ir::{Detail, Editor, Flags, Graph, NewNode, NodeId, Op, Place, Register, Rewrite, Type, Value, because};
use crate::pipeline::Pipeline;
use crate::testing::record;

const ACROSS_CALL: &str = "int g(void); int f(int a) { int b = a * a; return g() ^ b; }";
const TWO_PRODUCTS: &str = "int f(int a, int b) { return (a * a) / (b * b); }";
const LOOP: &str = "int f(int n, int k) { int s = 1; do { s = (s ^ k) * n; } while (s < 99); return s; }";
const FLOATS: &str = "double f(double a, float b, float *p) { double c = a * a; *p = b + b; return c - a; }";
const SELECT: &str = "int f(int a, int b) { return a < b; }";
const WIDE: &str = "int f(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }";
const LARGE_FRAME: &str = "int g(int *); int f(int n) { int a[999]; return g(a) * n; }";
const MOVING_SP: &str = "int g(int *); int f(int n) { int a[n]; return g(a) * n; }";

/// More doubles live across a call than there are registers.
fn crowded() -> String {
    let each = |text: &str| (0..12).map(|it| text.replace('N', &it.to_string())).collect::<String>();
    format!("void g(void); void f(double *p) {{ {} g(); {} }}", each("double vN = p[N];"), each("p[N] = vN;"))
}

/// What the checker says of `pass` on `f`, once `spoil` has changed its result.
fn verdict(text: &str, pass: &str, spoil: impl FnOnce(&mut Rewrite, NodeId)) -> Result<(), String> {
    let (mut graph, record) = record("a.c", text, Pipeline::level(2)).unwrap();
    let (journal, function) = (&record.journal, graph.function_named("f").unwrap());
    let run = journal.runs().iter().find(|run| &*run.name == pass && run.function == Some(function)).unwrap();
    journal.seek(&mut graph, journal.last_step(), run.begin);
    let original = Original::of(&graph, function);
    journal.seek(&mut graph, run.begin, run.end);
    spoil(&mut Editor::new(&mut graph, Default::default()).rewrite(function, because!("a test")), function);
    original.check(&graph, pass == "regalloc")
}

#[track_caller]
fn check(text: &str, expected: &str, spoil: impl FnOnce(&mut Rewrite, NodeId)) {
    let complaint = verdict(text, "regalloc", spoil).unwrap_err();
    assert!(complaint.contains(expected), "{complaint}");
}

fn nth(graph: &Graph, function: NodeId, op: Op, index: usize) -> NodeId {
    graph.body(function).filter(|&node| graph.op(node) == op).nth(index).unwrap()
}

fn result(graph: &Graph, function: NodeId, op: Op, index: usize) -> NodeId {
    graph.assigned_variable(nth(graph, function, op, index)).unwrap()
}

/// Moves the result of the first `op`.
fn put(op: Op, register: Register) -> impl Fn(&mut Rewrite, NodeId) {
    move |rewrite, f| rewrite.change(result(rewrite, f, op, 0), |it| it.detail = Detail::Register(register))
}

fn fresh(rewrite: &mut Rewrite, function: NodeId, register: Register) -> NodeId {
    rewrite.create(Place::EndOf(function), NewNode::new(Op::Variable, Type::I32).detail(Detail::Register(register)))
}

fn spills(graph: &Graph, function: NodeId) -> Vec<NodeId> {
    let is_spill = |&it: &NodeId| graph.op(it) == Op::ArmVstr && graph.made_by(graph.input(it, 1), Op::Slot).is_some();
    graph.body(function).filter(is_spill).collect()
}

#[test]
fn a_value_that_is_overwritten_is_missed() {
    check(ACROSS_CALL, "r2 holds what the call", put(Op::ArmMul, Register::Core(2)));
    check(TWO_PRODUCTS, "r7 holds the result of", |rewrite, f| {
        for product in [0, 1].map(|index| result(rewrite, f, Op::ArmMul, index)) {
            rewrite.change(product, |it| it.detail = Detail::Register(Register::Core(7)));
        }
    });
    check(FLOATS, "wants word 1 of the result of", |rewrite, f| {
        put(Op::ArmVmul, Register::Double(5))(rewrite, f);
        put(Op::ArmVadd, Register::Single(11))(rewrite, f);
    });
    // The first trip is right: only the back edge brings the wrong value.
    check(LOOP, "may hold the result of", |rewrite, f| {
        let k = rewrite.input(nth(rewrite, f, Op::ArmEor, 0), 1).node().unwrap();
        put(Op::ArmEor, rewrite.register(k).unwrap())(rewrite, f);
    });
    check(SELECT, "cpsr holds the constant of", |rewrite, f| {
        let compare = nth(rewrite, f, Op::ArmCmp, 0);
        let flags = rewrite.operands(compare).next_back().unwrap().value.node().unwrap();
        let new = NewNode::binary(Op::ArmCmp, Type::FLAGS, Value::i32(0), Value::i32(0));
        rewrite.create(Place::After(compare), new.operand(crate::ir::Operand::write(flags)));
    });
}

#[test]
fn a_register_must_suit_its_instruction() {
    check(LARGE_FRAME, "ip is reserved", put(Op::ArmMul, Register::IP));
    check(MOVING_SP, "r11 is reserved", put(Op::ArmMul, Register::Core(11)));
    check(FLOATS, "s20 cannot hold a value of type double", put(Op::ArmVmul, Register::Single(20)));
    check(TWO_PRODUCTS, "has no register", |rewrite, f| {
        rewrite.change(result(rewrite, f, Op::ArmMul, 0), |it| it.detail = Detail::None)
    });
    check(SELECT, "to which it is tied", |rewrite, f| {
        let (select, other) = (nth(rewrite, f, Op::ArmMovIf, 0), fresh(rewrite, f, Register::Core(7)));
        rewrite.set_input(select, rewrite.operand_count(select) - 1, other);
    });
    check(WIDE, "two results share a register", |rewrite, f| {
        let product = nth(rewrite, f, Op::ArmUmull, 0);
        rewrite.set_input(product, 2, rewrite.input(product, 3));
    });
    check(TWO_PRODUCTS, "no longer has its operand in r0", |rewrite, f| {
        let is_r0 = |&it: &NodeId| rewrite.flags(it).contains(Flags::PHYSICAL) && rewrite.name(it) == "r0";
        let (r0, exit) = (rewrite.variables(f).find(is_r0).unwrap(), nth(rewrite, f, Op::ArmRet, 0));
        let other = fresh(rewrite, f, Register::Core(7));
        rewrite.create(Place::Before(exit), NewNode::copy(Type::I32, other, r0));
        rewrite.set_input(exit, 0, other);
    });
}

#[test]
fn spills_and_constants_are_followed() {
    check(&crowded(), "holds nothing yet", |rewrite, f| rewrite.erase(spills(rewrite, f)[0]));
    check(&crowded(), "holds the result of", |rewrite, f| {
        let [one, other] = [0, 1].map(|index| rewrite.input(spills(rewrite, f)[index], 1));
        rewrite.replace_uses(one, other);
    });
    check(&crowded(), "is too small", |rewrite, f| rewrite.set_input(spills(rewrite, f)[0], 2, Value::i32(4)));
    check("int f(void) { return 7; }", "wants the constant of", |rewrite, f| {
        let old = nth(rewrite, f, Op::ArmConst, 0);
        let new = NewNode::like(rewrite.traits(old)).operand(Value::i32(8)).operand(rewrite.operand(old, 1));
        rewrite.replace_with(old, new);
    });
    check(FLOATS, "is gone", |rewrite, f| rewrite.erase(nth(rewrite, f, Op::ArmVstr, 0)));
}

#[test]
fn a_range_may_be_split() {
    let split = |rewrite: &mut Rewrite, f| {
        let user = nth(rewrite, f, Op::ArmEor, 0);
        let (k, piece) = (rewrite.input(user, 1), fresh(rewrite, f, Register::Core(7)));
        let before_loop = rewrite.terminator(rewrite.entry(f).unwrap()).unwrap();
        rewrite.create(Place::Before(before_loop), NewNode::copy(Type::I32, piece, k));
        rewrite.set_input(user, 1, piece);
    };
    assert_eq!(verdict(LOOP, "regalloc", split), Ok(()));
}

#[test]
fn coalescing_may_not_merge_what_is_live_at_once() {
    let merge = |rewrite: &mut Rewrite, f| {
        let [one, other] = [0, 1].map(|index| result(rewrite, f, Op::ArmMul, index));
        rewrite.replace(one, other);
    };
    assert!(verdict(TWO_PRODUCTS, "coalesce", merge).unwrap_err().contains("wants the result of"));
}
