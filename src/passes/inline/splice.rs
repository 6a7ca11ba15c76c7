//! Puts a copy of a function's body in the place of a call.

use crate::analysis::alias::fixed_size;
use crate::ir::{Const, Editor, NewNode, NodeId, Op, Place, Reason, Rewrite, Type, Value, because};
use crate::passes::cloning::Copies;
use crate::passes::edges::phi_inputs_from;

/// Gives the calls in the copy, in order. `callee` may be the caller itself, so all is copied before the call is touched.
#[track_caller]
pub fn inline_call(editor: &mut Editor, call: NodeId, callee: NodeId, reason: Reason) -> Vec<NodeId> {
    let block = editor.block_of(call);
    let entry = editor.function_of(call).and_then(|caller| editor.entry(caller)).expect("a call is in a function");
    let (blocks, body): (Vec<NodeId>, Vec<NodeId>) = (editor.blocks(callee).collect(), editor.body(callee).collect());
    let mut copies = Copies::default();
    for (argument, value) in editor.arguments(callee).zip(editor.inputs(call).skip(1)) {
        copies.substitute(argument, value);
    }
    for &alloca in body.iter().rev() {
        if editor.op(alloca) == Op::Alloca {
            let reason = because!("{} of {} gets a place in the caller's frame, for inlining {}", alloca, callee, call);
            copies.instruction(&mut editor.rewrite(alloca, reason), alloca, Place::StartOf(entry));
        }
    }

    let why = |original: NodeId| because!("inlining {} copies {} from {}", call, original, callee);
    let (&last, straight) = body.split_last().expect("a block has a terminator");
    let is_straight = blocks.len() == 1 && editor.op(last) == Op::Ret && editor.function_of(call) != Some(callee);
    if is_straight {
        for &node in straight {
            if editor.op(node) != Op::Alloca {
                copies.instruction(&mut editor.rewrite(node, why(node)), node, Place::Before(call));
            }
        }
    } else {
        copies.blocks(editor, &blocks, block, why);
    }

    let copies_of = |editor: &Editor, op: Op| -> Vec<NodeId> {
        body.iter().filter(|&&it| editor.op(it) == op).filter_map(|&it| copies.value(it.into()).node()).collect()
    };
    let (calls, returns) = (copies_of(editor, Op::Call), copies_of(editor, Op::Ret));
    let mut rewrite = editor.rewrite(call, reason);
    calls.iter().for_each(|&copy| hide_disagreement(&mut rewrite, copy));
    let result = if is_straight {
        rewrite.inputs(last).next().map(|value| copies.value(value))
    } else {
        let rest = split_after(&mut rewrite, call, copies.block(blocks[blocks.len() - 1]), callee);
        rewrite.create(Place::EndOf(block), NewNode::jump(copies.block(blocks[0])));
        join_returns(&mut rewrite, call, &returns, rest)
    };
    match result.filter(|_| rewrite.ty(call) != Type::VOID) {
        Some(result) => rewrite.replace(call, result),
        None => rewrite.erase(call),
    }
    calls
}

/// A call through an argument may now name a function of another type, which the verifier would take for a mistake.
fn hide_disagreement(rewrite: &mut Rewrite, call: NodeId) {
    if let Some(callee) = rewrite.callee(call).filter(|&callee| !rewrite.call_agrees(call, callee)) {
        let pointer = NewNode::new(Op::Freeze, Type::PTR).operand(callee).named("callee");
        let pointer = rewrite.create(Place::Before(call), pointer);
        rewrite.set_input(call, 0, pointer);
    }
}

/// Moves what follows `call` to a new block, which comes after the block `after`. The frame's `alloca`s stay.
fn split_after(rewrite: &mut Rewrite, call: NodeId, after: NodeId, callee: NodeId) -> NodeId {
    let (block, name) = (rewrite.block_of(call), format!("{}.exit", rewrite.name(callee)));
    let rest = rewrite.create(Place::After(after), NewNode::block().named(&name));
    while let Some(node) = rewrite.next(call) {
        let stays = rewrite.op(node) == Op::Alloca && fixed_size(rewrite, node).is_some();
        rewrite.move_to(node, if stays { Place::StartOf(block) } else { Place::EndOf(rest) });
    }
    for input in phi_inputs_from(rewrite, block).collect::<Vec<_>>() {
        rewrite.set_input(input.phi, input.index + 1, rest);
    }
    rest
}

/// Makes each of `returns` a jump to `rest`, and gives what the call's result is there, if it has one.
fn join_returns(rewrite: &mut Rewrite, call: NodeId, returns: &[NodeId], rest: NodeId) -> Option<Value> {
    let ty = rewrite.ty(call);
    let result = (ty != Type::VOID).then(|| match *returns {
        [] => Const::Poison(ty).into(),
        [only] => rewrite.input(only, 0),
        _ => {
            let incoming = returns.iter().flat_map(|&it| [rewrite.input(it, 0), rewrite.block_of(it).into()]);
            let phi = NewNode::new(Op::Phi, ty).operands(incoming).taking_name_of(call);
            rewrite.create(Place::StartOf(rest), phi).into()
        }
    });
    returns.iter().for_each(|&it| _ = rewrite.replace_with(it, NewNode::jump(rest)));
    result
}
