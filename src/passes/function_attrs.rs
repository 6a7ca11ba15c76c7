//! function-attrs: proves what a function cannot do, so that its callers need not assume the worst.
//!
//! It starts from every promise, and each instruction takes away those that it breaks. A call breaks what its callee
//! has not promised, which is why callees go first. A function's calls of itself break only the promises about
//! recursion and returning.

use crate::analysis::Analyses;
use crate::analysis::alias::{Transfer, captor, is_volatile};
use crate::ir::attribute::{NO_MEMORY, PROMISES};
use crate::ir::{Const, Editor, Flags, Graph, Intrinsic, NodeId, Op, Passing, Set, Type, Value, because};

/// How many instructions an address is traced back through.
const MOST_STEPS: usize = 32;

const MEANINGS: [(Flags, &str); 6] = [
    (Flags::WRITES_NOTHING, "writes nothing but its own frame, and does no input or output"),
    (Flags::READS_NOTHING, "reads nothing but its own frame and constants"),
    (Flags::ONLY_THROUGH_ARGUMENTS, "reaches the program's memory only through its arguments"),
    (Flags::WILL_RETURN, "has no loop, and all that it calls comes back, so it does too"),
    (Flags::NO_RECURSE, "calls nothing that could call it again"),
    (Flags::NO_CAPTURE, "keeps no copy of the pointers that it is given"),
];

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    if editor.flags(function).contains(Flags::WEAK) {
        let reason = because!("{} gets no attributes: it is weak, so the linker may choose another", function);
        return editor.note(function, reason);
    }
    if !editor.is_used(function) && editor.name(function) == "main" {
        return;
    }
    let (kept, writer) = prove(editor, analyses);
    for (flag, meaning) in MEANINGS.into_iter().rev().filter(|&(flag, _)| kept.contains(flag)) {
        // LLVM has no way to say the first two together without the third, which has gone before them.
        editor.rewrite(function, because!("{} {}", function, meaning)).change(function, |it| it.flags |= flag);
    }
    if let Some(writer) = writer {
        editor.note(function, because!("{} is not `readonly`: {} may have an effect outside it", function, writer));
    }
}

/// The promises that a function keeps, and the first instruction that may have an effect outside it.
pub fn prove(graph: &Graph, analyses: &mut Analyses) -> (Flags, Option<NodeId>) {
    let function = analyses.function();
    let (mut kept, mut writer) = (PROMISES, None);
    for node in graph.body(function) {
        let broken = broken_by(graph, function, node);
        writer = writer.or(broken.contains(Flags::WRITES_NOTHING).then_some(node));
        kept -= broken;
    }
    if graph.signature(function).params.iter().any(|param| matches!(param.passing, Passing::ByVal { .. })) {
        kept -= Flags::READS_NOTHING;
    }
    if kept.contains(Flags::READS_NOTHING | Flags::WRITES_NOTHING) {
        kept |= Flags::ONLY_THROUGH_ARGUMENTS;
    }
    if kept.contains(Flags::WILL_RETURN) && has_cycle(graph, analyses) {
        kept -= Flags::WILL_RETURN;
    }
    kept.set(Flags::NO_CAPTURE, only_borrows(graph, function));
    (kept, writer)
}

fn broken_by(graph: &Graph, function: NodeId, node: NodeId) -> Flags {
    let access = |operand: usize, promise: Flags| match reach(graph, graph.input(node, operand)) {
        Reach::Private => Flags::empty(),
        Reach::Arguments => promise,
        Reach::Anywhere => promise | Flags::ONLY_THROUGH_ARGUMENTS,
    };
    match graph.op(node) {
        Op::Load | Op::Store | Op::Call if is_volatile(graph, node) => NO_MEMORY,
        Op::Load => access(0, Flags::READS_NOTHING),
        Op::Store => access(1, Flags::WRITES_NOTHING),
        Op::Call if graph.intrinsic(node) == Some(Intrinsic::Memset) => access(1, Flags::WRITES_NOTHING),
        Op::Call if Transfer::of(graph, node).is_some() => {
            access(1, Flags::WRITES_NOTHING) | access(2, Flags::READS_NOTHING)
        }
        Op::Call if graph.intrinsic(node).is_some_and(Intrinsic::is_pure) => Flags::empty(),
        Op::Call => {
            let promised = match graph.callee(node) {
                Some(callee) if !graph.call_agrees(node, callee) => Flags::empty(),
                Some(callee) if callee == function => NO_MEMORY,
                _ => graph.callee_flags(node),
            };
            let touches_nothing = promised.contains(NO_MEMORY) && graph.callee(node) != Some(function);
            let mut pointers = graph.inputs(node).skip(1).filter(|&it| graph.value_type(it) == Type::PTR);
            let strays = !touches_nothing && pointers.any(|it| reach(graph, it) == Reach::Anywhere);
            (PROMISES - promised) | if strays { Flags::ONLY_THROUGH_ARGUMENTS } else { Flags::empty() }
        }
        _ => Flags::empty(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// The function's own frame, or a constant.
    Private,
    Arguments,
    Anywhere,
}

/// The memory that `address` may point into.
fn reach(graph: &Graph, address: Value) -> Reach {
    let (mut pending, mut found) = (smallvec::SmallVec::<[Value; 4]>::from_slice(&[address]), Reach::Private);
    let mut merges = Set::default();
    for _ in 0..MOST_STEPS {
        let node = match pending.pop() {
            None => return found,
            Some(Value::Node(node) | Value::Const(Const::Address { symbol: node, .. })) => node,
            Some(_) => break,
        };
        match graph.op(node) {
            Op::Alloca => {}
            Op::Global if graph.flags(node) & (Flags::CONSTANT | Flags::WEAK) == Flags::CONSTANT => {}
            Op::Argument if graph.ty(node) == Type::PTR => found = Reach::Arguments,
            Op::GetElementPtr | Op::Bitcast => pending.push(graph.input(node, 0)),
            Op::Phi | Op::Select if !merges.insert(node) => {}
            Op::Phi => pending.extend(graph.incoming(node).map(|(value, _)| value).take(MOST_STEPS)),
            Op::Select => pending.extend(graph.inputs(node).skip(1)),
            _ => break,
        }
    }
    Reach::Anywhere
}

fn has_cycle(graph: &Graph, analyses: &mut Analyses) -> bool {
    if graph.blocks(analyses.function()).nth(1).is_none() {
        return false;
    }
    let cfg = analyses.cfg(graph);
    let mut is_passed = vec![false; cfg.len()];
    cfg.reverse_postorder.iter().any(|&block| {
        is_passed[block] = true;
        cfg.successors[block].iter().any(|&successor| is_passed[successor])
    })
}

/// Whether `function` has pointer arguments, and keeps none.
fn only_borrows(graph: &Graph, function: NodeId) -> bool {
    let pointers = || graph.arguments(function).filter(|&argument| graph.ty(argument) == Type::PTR);
    let is_trusted = |callee: NodeId| callee == function || graph.flags(callee).contains(Flags::NO_CAPTURE);
    !graph.signature(function).variadic
        && pointers().next().is_some()
        && pointers().all(|pointer| captor(graph, pointer, is_trusted).is_none())
}
