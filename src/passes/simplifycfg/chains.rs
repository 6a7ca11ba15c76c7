//! Shortens chains of branches that test one value, as `&&`, `||` and `else if` make them.

use super::{Fork, Simplifier};
use crate::ir::{Detail, Graph, IntPredicate, Map, NewNode, NodeId, Op, Place, Set, Type, Value, because};
use crate::passes::conjunction::Conjunction;
use crate::passes::edges::{phi_inputs_along, phi_inputs_from, remove_phi_inputs};

/// Fewer cases would only be turned back into the same compares.
const FEWEST_CASES: usize = 4;

/// The fork of a block that has one way in, and does nothing but compare, perhaps after adding a constant.
fn bare_test(graph: &Graph, block: NodeId) -> Option<Fork> {
    let fork = Fork::ending(graph, block)?;
    let compare = graph.made_by(fork.condition, Op::ICmp).filter(|&it| graph.has_one_use(it))?;
    let sum = graph.made_by(graph.input(compare, 0), Op::Add).filter(|&it| graph.has_one_use(it));
    let is_bare = graph.instructions(block).all(|node| node == fork.branch || node == compare || Some(node) == sum);
    (is_bare && graph.only_edge_into(block).is_some()).then_some(fork)
}

/// Two tests that fail to the same place become one, if one comparison can say both.
pub fn join_tests(simplifier: &mut Simplifier, block: NodeId) -> Option<()> {
    let graph = &*simplifier.editor;
    let first = Fork::ending(graph, block)?;
    let (next, second, goes_on, both, lost) = [0, 1].into_iter().find_map(|side| {
        let (next, shared) = (first.targets[side], first.targets[1 - side]);
        let second = bare_test(graph, next)?;
        let goes_on = second.targets.iter().position(|&it| it == shared)? == 1;
        let both = Conjunction::of(graph, (first.condition, side == 0), (second.condition, goes_on))?;
        let [early, late] = [block, next].map(|from| phi_inputs_along(graph, from, shared));
        early.iter().zip(&late).all(|(one, other)| one.value == other.value).then_some(())?;
        Some((next, second, goes_on, both, early))
    })?;
    let reason = because!(
        "{} and {} test the same thing, and one comparison can do for both",
        first.condition,
        second.condition
    );
    let compare = second.condition.node()?;
    let mut rewrite = simplifier.editor.rewrite(compare, reason);
    rewrite.also_from(first.condition.node());
    let test = both.test(goes_on, &mut |new| rewrite.create(Place::Before(compare), new).into());
    rewrite.replace_with(compare, test);
    remove_phi_inputs(&mut rewrite, lost);
    rewrite.replace_with(first.branch, NewNode::jump(next));
    if let Some(unused) = first.condition.node().filter(|&it| !rewrite.is_used(it)) {
        rewrite.erase(unused);
    }
    Some(())
}

/// A branch on whether `value` is `constant`.
struct Case {
    block: NodeId,
    value: Value,
    constant: Value,
    target: NodeId,
    otherwise: NodeId,
}

impl Case {
    fn of(graph: &Graph, Fork { branch, condition, targets: [yes, no] }: Fork) -> Option<Case> {
        let compare = graph.made_by(condition, Op::ICmp)?;
        let (target, otherwise) = match graph.detail(compare) {
            Detail::IntCompare(IntPredicate::Eq) => (yes, no),
            Detail::IntCompare(IntPredicate::Ne) => (no, yes),
            _ => return None,
        };
        let (value, constant) = (graph.input(compare, 0), graph.input(compare, 1));
        constant.signed().map(|_| Case { block: graph.block_of(branch), value, constant, target, otherwise })
    }
}

pub fn make_switch(simplifier: &mut Simplifier, block: NodeId) -> Option<()> {
    let graph = &*simplifier.editor;
    let fork = Fork::ending(graph, block)?;
    let first = Case::of(graph, fork)?;
    let value = first.value;
    let next = |case: &Case| Case::of(graph, bare_test(graph, case.otherwise)?).filter(|it| it.value == value);
    // All edges will come from one block, so a phi must take the same value along each.
    let (mut constants, mut phi_values) = (Set::default(), Map::default());
    let fits = |case: &Case| {
        constants.insert(case.constant)
            && phi_inputs_from(graph, case.block).all(|it| *phi_values.entry(it.phi).or_insert(it.value) == it.value)
    };
    next(&first)?;
    let cases: Vec<Case> = std::iter::successors(Some(first), next).take_while(fits).collect();
    let default = cases.last().filter(|_| cases.len() >= FEWEST_CASES)?.otherwise;

    let reason = because!("{} branches in a row compare {} with constants, which is a `switch`", cases.len(), value);
    let mut rewrite = simplifier.editor.rewrite(fork.branch, reason);
    let pairs = cases.iter().flat_map(|case| [case.constant, case.target.into()]);
    let switch = NewNode::new(Op::Switch, Type::VOID).operands([value, default.into()]).operands(pairs);
    let switch = rewrite.replace_with(fork.branch, switch);
    for case in &cases[1..] {
        for input in phi_inputs_from(&rewrite, case.block).collect::<Vec<_>>() {
            rewrite.set_input(input.phi, input.index + 1, block);
        }
        rewrite.erase_for(case.block, Some(block));
    }
    if let Some(unused) = fork.condition.node().filter(|&it| !rewrite.is_used(it)) {
        rewrite.erase_for(unused, Some(switch));
    }
    Some(())
}
