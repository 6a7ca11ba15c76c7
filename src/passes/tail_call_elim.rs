//! tailcallelim: turns a function's calls of itself into a loop, where it has nothing left to do after them.
//!
//! `return n * f(n - 1)` has a multiplication left. Since that is associative and commutative, the loop can gather the
//! factors in an accumulator as it goes down, and each real `return` multiplies by that.

use super::edges::{phi_inputs_from, remove_phi_inputs};
use super::unreachable::erase_unreachable;
use crate::analysis::alias::{captor, fixed_size};
use crate::analysis::{Analyses, Cfg};
use crate::ir::{Editor, Flags, Graph, NewNode, NodeId, Op, Passing, Place, Reason, Set, Type, Value, because};

/// How many blocks that only pass a value on may lie between a call and the `ret`.
const MOST_JUMPS: usize = 8;

struct TailCall {
    call: NodeId,
    /// The operation that its result goes through before it is returned.
    pending: Option<NodeId>,
}

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let is_own_call = |&node: &NodeId| editor.op(node) == Op::Call && editor.callee(node) == Some(function);
    let calls: Vec<NodeId> = editor.body(function).filter(is_own_call).collect();
    if calls.is_empty() {
        return;
    }
    if let Some(reason) = obstacle(editor, function) {
        return calls.into_iter().for_each(|call| editor.note(call, reason.clone()));
    }
    let (sole_result, cfg) = (sole_result(editor, function), analyses.cfg(editor));
    let (mut tails, mut gathering) = (Vec::new(), None);
    for call in calls {
        match tail_call(editor, call, sole_result) {
            _ if !cfg.is_reachable(cfg.index(editor.block_of(call))) => {}
            Ok(tail) => match tail.pending.and_then(|pending| gathered_by(editor.op(pending))) {
                Some(op) if *gathering.get_or_insert(op) != op => {
                    editor.note(call, because!("{} stays a call: the accumulator is taken by another operation", call))
                }
                _ => tails.push(tail),
            },
            Err(reason) => editor.note(call, reason),
        }
    }
    if !tails.is_empty() && has_base_case(editor, &cfg, &tails) {
        make_loop(editor, function, &tails, gathering);
    } else if let Some(tail) = tails.first() {
        let reason = because!("{} stays a call: the recursion never ends, and a full stack shows that", tail.call);
        editor.note(tail.call, reason);
    }
}

/// Why one frame cannot serve all the calls of `function`.
fn obstacle(graph: &Graph, function: NodeId) -> Option<Reason> {
    let signature = graph.signature(function);
    if signature.variadic || signature.params.iter().any(|param| matches!(param.passing, Passing::ByVal { .. })) {
        return Some(because!("{} stays recursive: its calls pass arguments in memory", function));
    }
    if graph.flags(function).contains(Flags::WEAK) {
        return Some(because!("{} stays recursive: it is weak, so its name may mean another function", function));
    }
    let only_borrows = |callee: NodeId| callee != function && graph.flags(callee).contains(Flags::NO_CAPTURE);
    graph.body(function).find_map(|node| match graph.op(node) {
        Op::Alloca if fixed_size(graph, node).is_none() => {
            Some(because!("{} stays recursive: {} takes stack that only a return gives back", function, node))
        }
        Op::Alloca => captor(graph, node, only_borrows).map(|captor| {
            because!(
                "{} stays recursive: {} may keep the address of {}, so each call needs its own",
                function,
                captor,
                node
            )
        }),
        Op::Call if graph.returns_twice(node) => {
            Some(because!("{} stays recursive: {} can return twice, as `setjmp` does", function, node))
        }
        _ => None,
    })
}

/// The constant that every `ret` gives, if there is one. It is then the result of any call.
fn sole_result(graph: &Graph, function: NodeId) -> Option<Value> {
    let mut results = returns(graph, function).map(|it| graph.inputs(it).next());
    let first = results.next()??;
    (first.constant().is_some() && results.all(|it| it == Some(first))).then_some(first)
}

fn returns(graph: &Graph, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    graph.blocks(function).filter_map(|block| graph.terminator(block)).filter(|&last| graph.op(last) == Op::Ret)
}

fn tail_call(graph: &Graph, call: NodeId, sole_result: Option<Value>) -> Result<TailCall, Reason> {
    let not_last = |node: NodeId| because!("{} is no tail call: {} comes after it", call, node);
    if !graph.callee(call).is_some_and(|callee| graph.call_agrees(call, callee)) {
        return Err(because!("{} stays a call: it does not pass what its function takes", call));
    }
    let (mut result, mut pending, mut node) = (Value::from(call), None, call);
    loop {
        node = graph.next(node).expect("a block ends in a terminator");
        let reads_result = graph.inputs(node).any(|input| input == result || input == call.into());
        if graph.op(node).is_terminator() {
            break;
        } else if reads_result && pending.is_none() && can_gather(graph, node, call) {
            (result, pending) = (node.into(), Some(node));
        } else if reads_result || !can_go_first(graph, node) {
            return Err(not_last(node));
        }
    }
    for _ in 0..MOST_JUMPS {
        if graph.op(node) == Op::Ret {
            let is_ours = |it: Value| it == result || (pending.is_none() && Some(it) == sole_result);
            return if graph.inputs(node).all(is_ours) { Ok(TailCall { call, pending }) } else { break };
        }
        let Some(target) = (graph.op(node) == Op::Br).then(|| graph.made_by(graph.input(node, 0), Op::Block)).flatten()
        else {
            break;
        };
        let passed = phi_inputs_from(graph, graph.block_of(node)).find(|input| input.value == result);
        result = passed.map_or(result, |input| input.phi.into());
        node = graph.terminator(target).expect("a block ends in a terminator");
        if let Some(work) = graph.previous(node).filter(|&previous| graph.op(previous) != Op::Phi) {
            return Err(not_last(work));
        }
    }
    Err(not_last(node))
}

/// The associative and commutative operation that gathers operands of `op`. To subtract is to add the negative.
fn gathered_by(op: Op) -> Option<Op> {
    match op {
        Op::Add | Op::Sub => Some(Op::Add),
        Op::Mul | Op::And | Op::Or | Op::Xor => Some(op),
        _ => None,
    }
}

fn can_gather(graph: &Graph, node: NodeId, call: NodeId) -> bool {
    let is_call = |index: usize| graph.input(node, index) == call.into();
    gathered_by(graph.op(node)).is_some()
        && graph.ty(node).is_int()
        && is_call(0) != is_call(1)
        && (graph.op(node) != Op::Sub || is_call(0))
}

/// Whether `node` may run before the call that it follows, which might write memory or never come back.
fn can_go_first(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => graph.input(node, 1).signed().is_some_and(|divisor| divisor > 0),
        op => !op.reads_memory() && !op.writes_memory(),
    }
}

/// Whether a path from the entry ends the function, or may end the program, without one of `tails`.
fn has_base_case(graph: &Graph, cfg: &Cfg, tails: &[TailCall]) -> bool {
    let recursing: Set<NodeId> = tails.iter().map(|tail| graph.block_of(tail.call)).collect();
    let (mut pending, mut seen) = (vec![cfg.reverse_postorder[0]], vec![false; cfg.len()]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut seen[block], true) && !recursing.contains(&cfg.blocks[block]) {
            if cfg.successors[block].is_empty() {
                return true;
            }
            pending.extend(cfg.successors[block].iter());
        }
    }
    false
}

fn make_loop(editor: &mut Editor, function: NodeId, tails: &[TailCall], gathering: Option<Op>) {
    let (entry, ty) = (editor.entry(function).expect("it has a body"), editor.signature(function).result.ty);
    let header = split_entry(editor, function, entry);
    let new_phi = |ty: Type, first: Value| NewNode::new(Op::Phi, ty).operands([first, entry.into()]);
    let start = Place::Before(editor.instructions(header).next().expect("it has a terminator"));
    let mut phis = Vec::new();
    for (argument, index) in editor.arguments(function).zip(1..).collect::<Vec<_>>() {
        if tails.iter().any(|tail| editor.input(tail.call, index) != argument.into()) {
            let mut rewrite = editor.rewrite(argument, because!("{} takes a new value at each turn", argument));
            let phi = rewrite.create(start, new_phi(rewrite.ty(argument), argument.into()).named_after(argument));
            rewrite.replace_uses_if(argument.into(), phi.into(), |_, it| it.user != phi);
            phis.push((phi, index));
        }
    }
    let accumulator = gathering.map(|op| {
        let identity = Value::int(ty, if op == Op::And { -1 } else { (op == Op::Mul).into() });
        let reason = because!("`{}` may be done in any order, so an accumulator gathers it from {} on", op, identity);
        editor.rewrite(tails[0].call, reason).create(start, new_phi(ty, identity).named("accumulator"))
    });

    for &TailCall { call, pending } in tails {
        let block = editor.block_of(call);
        let reason = match pending {
            None => because!("{} is the last thing that {} does, so it can jump back to the start", call, function),
            Some(op) => because!("{} can be a jump back to the start, once the accumulator takes {}", call, op),
        };
        let mut rewrite = editor.rewrite(call, reason);
        let (last, leaving) =
            (rewrite.terminator(block).expect("it has one"), phi_inputs_from(&rewrite, block).collect());
        remove_phi_inputs(&mut rewrite, leaving);
        rewrite.replace_with(last, NewNode::jump(header));
        phis.iter().for_each(|&(phi, index)| rewrite.add_incoming(phi, rewrite.input(call, index), block));
        if let Some(accumulator) = accumulator {
            let gathered = pending.map_or(accumulator, |pending| {
                let other = rewrite.inputs(pending).find(|&input| input != call.into()).expect("only one is the call");
                rewrite.replace_with(pending, NewNode::binary(rewrite.op(pending), ty, accumulator, other))
            });
            rewrite.add_incoming(accumulator, gathered.into(), block);
        }
        rewrite.erase(call);
    }
    erase_unreachable(editor, &Cfg::new(editor, function));

    let Some((accumulator, op)) = accumulator.zip(gathering) else { return };
    for exit in returns(editor, function).collect::<Vec<_>>() {
        let mut rewrite = editor.rewrite(exit, because!("{} must give what {} has gathered too", exit, accumulator));
        let total = NewNode::binary(op, ty, accumulator, rewrite.input(exit, 0)).named("total");
        let total = rewrite.create(Place::Before(exit), total);
        rewrite.set_input(exit, 0, total);
    }
}

/// Nothing may branch to the entry, so all of it but the `alloca`s moves to a new block, which is given.
fn split_entry(editor: &mut Editor, function: NodeId, entry: NodeId) -> NodeId {
    let moved: Vec<NodeId> = editor.instructions(entry).filter(|&node| editor.op(node) != Op::Alloca).collect();
    let mut rewrite = editor.rewrite(entry, because!("the body of {} becomes a loop, which needs a header", function));
    let header = rewrite.create(Place::After(entry), NewNode::block().named("tailrecurse"));
    moved.into_iter().for_each(|node| rewrite.move_to(node, Place::EndOf(header)));
    for input in phi_inputs_from(&rewrite, entry).collect::<Vec<_>>() {
        rewrite.set_input(input.phi, input.index + 1, header);
    }
    rewrite.create(Place::EndOf(entry), NewNode::jump(header));
    header
}
