//! Turns each `switch` into a binary search over its *clusters*: single cases, which are compared, and runs of cases
//! that lie close enough together for a jump table.
//!
//! A table is still a `switch`, but of the one shape that `isel` takes: on an `i32`, with cases that count up from 0.

use crate::analysis::Analyses;
use crate::ir::{Editor, IntPredicate, Map, NewNode, NodeId, Op, Place, Rewrite, Set, Type, Value, because};
use crate::passes::edges::{PhiInput, phi_inputs_from, remove_phi_inputs};

/// Up to this many cases are tested one after another. More can share a table.
const LONGEST_CHAIN: usize = 3;

/// A table has an entry for every value in its range, and may have this many for each real case.
const MOST_ENTRIES_PER_CASE: u64 = 4;

type Case = (Value, NodeId);

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let terminators = editor.blocks(analyses.function()).filter_map(|block| editor.terminator(block));
    for switch in terminators.filter(|&last| editor.op(last) == Op::Switch).collect::<Vec<_>>() {
        lower(editor, switch);
    }
}

fn lower(editor: &mut Editor, switch: NodeId) {
    let block = editor.block_of(switch);
    let (value, default) = (editor.input(switch, 0), editor.successors(block).next().expect("a default"));
    let mut cases: Vec<Case> = editor.cases(switch).collect();
    cases.sort_by_key(|(constant, _)| constant.signed());
    let clusters = clusters(&cases);

    let old_inputs: Vec<PhiInput> = phi_inputs_from(editor, block).collect();
    let (mut phi_inputs, mut seen) = (Map::<NodeId, Vec<PhiInput>>::default(), Set::default());
    for input in old_inputs.iter().filter(|input| seen.insert(input.phi)) {
        phi_inputs.entry(editor.block_of(input.phi)).or_default().push(*input);
    }

    let reason = match clusters.iter().filter(|cluster| cluster.len() > 1).count() {
        0 => because!("the {} cases of the switch on {} become compares and branches", cases.len(), value),
        _ if clusters.len() == 1 => {
            because!("the {} cases of the switch on {} lie close together, so a table holds them", cases.len(), value)
        }
        tables => because!(
            "the switch on {} becomes a search among single cases ({}) and tables of those that lie close ({})",
            value,
            clusters.len() - tables,
            tables
        ),
    };
    let mut rewrite = editor.rewrite(switch, reason);
    remove_phi_inputs(&mut rewrite, old_inputs);
    rewrite.erase(switch);
    let mut search = Search { rewrite, value, default, phi_inputs, last_block: block };
    if cases.len() > LONGEST_CHAIN {
        search.default = search.meeting_point(default);
    }
    search.fill(block, &clusters);
}

/// How far the value of `to` is above that of `from`.
fn distance(from: &Case, to: &Case) -> u64 {
    from.0.signed().zip(to.0.signed()).map(|(from, to)| to.abs_diff(from)).expect("a case is a constant")
}

/// From the lowest case up, each table takes cases for as long as it stays dense enough.
fn clusters(mut cases: &[Case]) -> Vec<&[Case]> {
    let mut clusters = Vec::new();
    while let Some(first) = cases.first() {
        let is_dense = |&(case, count): &(&Case, u64)| distance(first, case) < count * MOST_ENTRIES_PER_CASE;
        let dense = cases.iter().zip(1..).take_while(is_dense).count();
        let (cluster, rest) = cases.split_at(if dense > LONGEST_CHAIN { dense } else { 1 });
        clusters.push(cluster);
        cases = rest;
    }
    clusters
}

struct Search<'e, 'g> {
    rewrite: Rewrite<'e, 'g>,
    value: Value,
    default: NodeId,
    /// What the phis of each target took from the switch.
    phi_inputs: Map<NodeId, Vec<PhiInput>>,
    last_block: NodeId,
}

impl Search<'_, '_> {
    /// Ends `block` with code that chooses among `clusters`.
    fn fill(&mut self, block: NodeId, clusters: &[&[Case]]) {
        match *clusters {
            [] => self.finish(block, NewNode::jump(self.default)),
            [&[(constant, target)]] => {
                self.branch(block, IntPredicate::Eq, self.value, constant, [target, self.default])
            }
            [cases] => self.table(block, cases),
            [&[(constant, target)], ref rest @ ..] if clusters.len() <= LONGEST_CHAIN => {
                let next = self.block_for(rest);
                self.branch(block, IntPredicate::Eq, self.value, constant, [target, next]);
            }
            _ => {
                let (low, high) = clusters.split_at(clusters.len() / 2);
                let targets = [self.block_for(low), self.block_for(high)];
                self.branch(block, IntPredicate::Slt, self.value, high[0][0].0, targets);
            }
        }
    }

    /// A value below the lowest case wraps round to a large index, so one unsigned compare checks both bounds.
    fn table(&mut self, mut block: NodeId, cases: &[Case]) {
        let (lowest, ty) = (&cases[0], self.rewrite.value_type(self.value));
        let mut entries = vec![self.default; distance(lowest, &cases[cases.len() - 1]) as usize + 1];
        let mut meeting_points = Map::default();
        for case in cases {
            entries[distance(lowest, case) as usize] =
                *meeting_points.entry(case.1).or_insert_with(|| self.meeting_point(case.1));
        }

        let mut index = self.value;
        if lowest.0.signed() != Some(0) {
            index = self.append(block, NewNode::binary(Op::Sub, ty, index, lowest.0).named("index"));
        }
        if ty.int_bits() > Some(32) {
            // The table sees only the low word, so the whole is checked first.
            let within = self.new_block("switch.table");
            self.branch(block, IntPredicate::Ult, index, Value::int(ty, entries.len() as i64), [within, self.default]);
            block = within;
        }
        if ty != Type::I32 {
            let cast = if ty.int_bits() > Some(32) { Op::Trunc } else { Op::ZExt };
            index = self.append(block, NewNode::new(cast, Type::I32).operand(index).named("index"));
        }
        let entries = (0..).zip(entries).flat_map(|(index, target)| [Value::i32(index), target.into()]);
        self.finish(
            block,
            NewNode::new(Op::Switch, Type::VOID).operands([index, self.default.into()]).operands(entries),
        );
    }

    /// Where many edges to `target` should go. If they meet first, each phi there needs one input, not one for each.
    fn meeting_point(&mut self, target: NodeId) -> NodeId {
        if !self.phi_inputs.contains_key(&target) {
            return target;
        }
        let block = self.new_block("switch.join");
        self.finish(block, NewNode::jump(target));
        block
    }

    fn new_block(&mut self, name: &str) -> NodeId {
        self.last_block = self.rewrite.create(Place::After(self.last_block), NewNode::block().named(name));
        self.last_block
    }

    fn block_for(&mut self, clusters: &[&[Case]]) -> NodeId {
        let block = self.new_block("switch.test");
        self.fill(block, clusters);
        block
    }

    fn append(&mut self, block: NodeId, new: NewNode) -> Value {
        self.rewrite.create(Place::EndOf(block), new).into()
    }

    fn branch(&mut self, block: NodeId, predicate: IntPredicate, value: Value, constant: Value, targets: [NodeId; 2]) {
        let test = self.append(block, NewNode::icmp(predicate, value, constant).named("case"));
        self.finish(block, NewNode::branch(test, targets[0], targets[1]));
    }

    fn finish(&mut self, block: NodeId, terminator: NewNode) {
        self.append(block, terminator);
        for target in self.rewrite.successors(block).collect::<Vec<_>>() {
            for input in self.phi_inputs.get(&target).into_iter().flatten() {
                self.rewrite.add_incoming(input.phi, input.value, block);
            }
        }
    }
}
