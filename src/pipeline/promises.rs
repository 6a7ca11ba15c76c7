//! Our passes mark functions and globals with what they have proved, and later ones drop or merge calls on the strength
//! of it. A pass from outside knows nothing of that, so what it has touched is proved again, and loses the marks that
//! no longer hold.

use std::collections::BTreeSet;

use super::global_marks;
use crate::analysis::{Analyses, verify_function};
use crate::ir::attribute::PROMISES;
use crate::ir::{Edit, Editor, Flags, Graph, NodeId, Op, Set, Step, Type, because};
use crate::passes::function_attrs;

/// The search for a cycle of calls takes it that there is one, once it has followed this many.
const MOST_CALLS: usize = 1000;

/// Goes by the edits since `begin`. A promise that they merely add is the pass's own word, and stands.
pub fn recheck_edits(editor: &mut Editor, begin: Step) {
    let (journal, mut doubted, mut weakened) = (editor.journal(), BTreeSet::new(), Set::default());
    let is_new = |node| journal.birth(node).is_some_and(|birth| birth > begin);
    for edit in (begin + 1..=journal.last_step()).map(|step| journal.edit(step)) {
        let node = edit.node();
        match (editor.op(node), edit) {
            _ if !editor.is_live(node) => {}
            (Op::Function | Op::Global, Edit::Change { traits, .. }) if !is_new(node) => {
                let lost = traits[0].flags - traits[1].flags;
                weakened.extend(lost.intersects(PROMISES | Flags::CONSTANT | Flags::INTERNAL).then_some(node));
            }
            (Op::Global, _) => _ = doubted.insert(node),
            _ => doubted.extend(editor.function_of(node).filter(|_| may_break_promise(editor, node))),
        }
    }
    doubted.extend(users_of(editor, &weakened));
    doubted.extend(weakened.into_iter().filter(|&symbol| editor.op(symbol) == Op::Global));
    recheck(editor, doubted);
}

/// For a pass that may have done anything to these functions and globals.
pub fn recheck_symbols(editor: &mut Editor, symbols: &Set<NodeId>) {
    let doubted = users_of(editor, symbols).into_iter().chain(symbols.iter().copied()).collect();
    recheck(editor, doubted);
}

/// Every access and call has a pointer among its operands, and a branch may close a loop.
fn may_break_promise(graph: &Graph, node: NodeId) -> bool {
    let op = graph.op(node);
    op.is_terminator() || (op.is_instruction() && graph.inputs(node).any(|it| graph.value_type(it) == Type::PTR))
}

/// The functions that may rely on what is known of `symbols`.
fn users_of(graph: &Graph, symbols: &Set<NodeId>) -> Vec<NodeId> {
    if symbols.iter().all(|&symbol| graph.op(symbol) == Op::Function) {
        return symbols.iter().flat_map(|&function| callers(graph, function)).collect();
    }
    // An address within a global is a constant, and so is in no use list.
    let names_one = |node| graph.symbols_in(node).iter().any(|symbol| symbols.contains(symbol));
    graph.defined_functions().filter(|&function| graph.body(function).any(names_one)).collect()
}

fn callers(graph: &Graph, function: NodeId) -> impl Iterator<Item = NodeId> {
    let calls = graph.uses(function).filter(|it| it.index == 0 && graph.op(it.user) == Op::Call);
    calls.filter_map(|call| graph.function_of(call.user))
}

/// A function that loses a promise puts its callers in doubt.
fn recheck(editor: &mut Editor, mut doubted: BTreeSet<NodeId>) {
    doubted.retain(|&symbol| editor.op(symbol) == Op::Global || is_fit_to_judge(editor, symbol));
    global_marks::recheck(editor, &doubted);
    doubted.retain(|&symbol| editor.op(symbol) == Op::Function);
    // In rounds, so that a function with many callees is not proved again for each.
    while !doubted.is_empty() {
        doubted.retain(|&function| take_back_promises(editor, function));
        doubted = doubted.iter().flat_map(|&function| callers(editor, function)).collect();
        doubted.retain(|&caller| editor.flags(caller).intersects(PROMISES) && is_fit_to_judge(editor, caller));
    }
}

/// Says whether there were any that can no longer be proved.
fn take_back_promises(editor: &mut Editor, function: NodeId) -> bool {
    let promised = editor.flags(function) & PROMISES;
    let lost = if promised.is_empty() { promised } else { promised - provable(editor, function) };
    if !lost.is_empty() {
        let reason = because!("after this pass, not all that {} promised can be proved", function);
        editor.rewrite(function, reason).change(function, |traits| traits.flags -= lost);
    }
    !lost.is_empty()
}

/// Invalid IR ends the record, unless it is only that the function has been set aside for a line that is not supported.
fn is_fit_to_judge(graph: &Graph, function: NodeId) -> bool {
    graph.entry(function).is_some() && (has_opaque_line(graph, function) || verify_function(graph, function).is_empty())
}

pub fn has_opaque_line(graph: &Graph, function: NodeId) -> bool {
    graph.body(function).any(|node| graph.opaque_line(node).is_some())
}

fn provable(graph: &Graph, function: NodeId) -> Flags {
    let is_ssa = graph.variables(function).next().is_none();
    if !is_ssa || graph.flags(function).contains(Flags::WEAK) || has_opaque_line(graph, function) {
        return Flags::empty();
    }
    // The members of a cycle may vouch for each other's effects, but not for coming to an end.
    let (proved, ending) =
        (function_attrs::prove(graph, &mut Analyses::new(function)).0, Flags::WILL_RETURN | Flags::NO_RECURSE);
    if proved.intersects(ending) && may_call_itself(graph, function) { proved - ending } else { proved }
}

fn may_call_itself(graph: &Graph, function: NodeId) -> bool {
    let mut callees = graph.body(function).filter(|&node| graph.op(node) == Op::Call).filter_map(|it| graph.callee(it));
    if !callees.any(|callee| graph.entry(callee).is_some()) {
        return false;
    }
    let (mut pending, mut seen, mut calls) = (vec![function], Set::default(), 0);
    while let Some(callee) = pending.pop() {
        for caller in callers(graph, callee) {
            calls += 1;
            if caller == function || calls > MOST_CALLS {
                return true;
            }
            pending.extend(seen.insert(caller).then_some(caller));
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use crate::ir::{Editor, Flags, Graph, NodeId, Op, attribute, because};
    use crate::testing::load;

    const MODULE: &str = "@g = internal global [2 x i32] zeroinitializer
        define void @other() readnone willreturn norecurse { ret void }
        define void @leaf(i32 %x) readnone willreturn norecurse {
        entry:
          %own = alloca [2 x i32]
          br label %work
        work:
          %y = add i32 %x, 1
          %at = getelementptr i32, ptr %own, i32 1
          store i32 %y, ptr %at
          call void @other()
          br label %next
        next:
          br i1 true, label %done, label %done
        done:
          ret void
        }
        define void @top() readnone willreturn norecurse { call void @leaf(i32 1) ret void }";

    fn named(graph: &Graph, name: &str) -> NodeId {
        let leaf = graph.function_named("leaf").unwrap();
        let mut nodes = graph.globals().chain(graph.functions()).chain(graph.blocks(leaf)).chain(graph.body(leaf));
        nodes.find(|&node| graph.name(node) == name).unwrap()
    }

    /// Makes `value` an operand of the last `op` in `@leaf`. That and its caller are left with the `expected` promises.
    #[track_caller]
    fn check(op: Op, index: usize, value: &str, expected: &str) {
        let mut graph = load("a.ll", MODULE).unwrap();
        let ([leaf, top, value], mut editor) =
            (["leaf", "top", value].map(|name| named(&graph, name)), Editor::new(&mut graph, Default::default()));
        let node = editor.body(leaf).filter(|&node| editor.op(node) == op).last().unwrap();
        editor.rewrite(node, because!("it is a test")).set_input(node, index, value);
        super::recheck_edits(&mut editor, 0);
        for function in [leaf, top] {
            assert_eq!(attribute::words(editor.flags(function)).collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn an_edit_takes_the_promises_that_it_breaks() {
        check(Op::Store, 1, "own", "readnone willreturn norecurse");
        check(Op::GetElementPtr, 0, "g", "writeonly willreturn norecurse");
        check(Op::Br, 1, "work", "readnone norecurse");
        check(Op::Call, 0, "top", "readnone");
    }

    #[test]
    fn a_promise_that_a_pass_adds_stands_and_one_that_it_takes_goes_from_the_callers() {
        let mut graph = load("a.ll", MODULE).unwrap();
        let [other, top] = ["other", "top"].map(|name| named(&graph, name));
        let mut editor = Editor::new(&mut graph, Default::default());
        editor.rewrite(top, because!("it is a test")).change(top, |it| it.flags |= Flags::NO_CAPTURE);
        super::recheck_edits(&mut editor, 0);
        assert!(editor.flags(top).contains(Flags::NO_CAPTURE | Flags::WILL_RETURN));
        editor.rewrite(other, because!("it is a test")).change(other, |it| it.flags -= Flags::WILL_RETURN);
        super::recheck_edits(&mut editor, 1);
        assert!(!editor.flags(top).contains(Flags::WILL_RETURN));
    }
}
