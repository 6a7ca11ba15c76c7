//! Finds an interval for each integer, by walking down the dominator tree and learning from each branch on the way.
//!
//! A phi at the head of a loop is met before the values that come round to it, so its interval is a guess. The walk is
//! repeated with wider guesses until all that comes round fits: that is a proof by induction. This is the widening and
//! narrowing of Cousot and Cousot, "Abstract Interpretation" (1977).

use super::{Finding, examine};
use crate::analysis::{BlockIndex, Cfg, Dominators, Interval, PathFacts};
use crate::ir::{Graph, Map, NodeId, Op, Use};
use crate::passes::edges::phi_inputs_from;

/// If guesses still fail after this many walks, nothing is assumed of any loop.
const MOST_WALKS: usize = 5;

pub fn solve(graph: &Graph, cfg: &Cfg, dominators: &Dominators) -> Vec<(NodeId, Finding)> {
    let mut solver = Solver { graph, cfg, dominators, guesses: Map::default(), facts: PathFacts::default() };
    let mut walk = solver.walk();
    for count in 1.. {
        let failed: Vec<_> = walk.guessed.iter().filter(|(phi, guess)| !guess.covers(walk.arrived[phi])).collect();
        if failed.is_empty() {
            break;
        }
        for &(phi, guess) in if count < MOST_WALKS { failed } else { walk.guessed.iter().collect() } {
            let full = Interval::full(width(graph, phi));
            solver.guesses.insert(phi, if count < MOST_WALKS { widen(guess, walk.arrived[&phi], full) } else { full });
        }
        walk = solver.walk();
    }
    // What arrived is proved too. It is worth another walk if it has a bound that the guess lacked.
    let is_much_narrower = |&(phi, guess): &(NodeId, Interval)| {
        let arrived = walk.arrived[&phi];
        arrived.most < guess.most / 2 && guess.most > 0 || arrived.least > guess.least / 2 && guess.least < 0
    };
    if walk.guessed.iter().any(is_much_narrower) {
        solver.guesses.extend(walk.guessed.iter().map(|&(phi, _)| (phi, walk.arrived[&phi])));
        walk = solver.walk();
    }
    walk.findings
}

fn width(graph: &Graph, phi: NodeId) -> u32 {
    graph.ty(phi).int_bits().expect("only integers are guessed at")
}

/// An end that did not hold gives way to 0, or else to the end of the type.
fn widen(guess: Interval, arrived: Interval, full: Interval) -> Interval {
    let least = [guess.least, 0].into_iter().find(|&it| it <= arrived.least).unwrap_or(full.least);
    Interval { least, most: if arrived.most <= guess.most { guess.most } else { full.most } }
}

struct Solver<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    guesses: Map<NodeId, Interval>,
    facts: PathFacts,
}

#[derive(Default)]
struct Walk {
    /// For each phi, all that the edges seen so far bring to it.
    arrived: Map<NodeId, Interval>,
    guessed: Vec<(NodeId, Interval)>,
    /// They are true only if every guess held.
    findings: Vec<(NodeId, Finding)>,
}

impl Solver<'_> {
    fn walk(&mut self) -> Walk {
        let Solver { graph, cfg, dominators, .. } = *self;
        let (mut walk, mut is_done) = (Walk::default(), vec![false; cfg.len()]);
        let mut scopes: Vec<(BlockIndex, usize)> = Vec::new();
        self.facts.forget_since(0);
        for &index in &dominators.preorder {
            while let Some((_, mark)) = scopes.pop_if(|scope| !dominators.dominates(scope.0, index)) {
                self.facts.forget_since(mark);
            }
            scopes.push((index, self.facts.mark()));
            let block = cfg.blocks[index];
            // What held on the only way into a loop holds in every round.
            let is_entry = |edge: &Use| !dominators.dominates(index, cfg.index(graph.block_of(edge.user)));
            let mut entries = graph.incoming_edges(block).filter(is_entry);
            if let (Some(edge), None) = (entries.next(), entries.next()) {
                self.facts.follow(graph, edge);
            }
            let has_all_inputs = cfg.predecessors[index].iter().all(|&from| is_done[from] || !cfg.is_reachable(from));
            for node in graph.instructions(block) {
                let interval = if graph.op(node) == Op::Phi {
                    self.phi(&mut walk, node, has_all_inputs)
                } else {
                    let interval = self.facts.evaluate(graph, node, |value| value);
                    walk.findings.extend(examine(graph, &self.facts, node, interval).map(|finding| (node, finding)));
                    interval
                };
                if let Some(interval) = interval.filter(|&it| it != Interval::full(width(graph, node))) {
                    self.facts.set(node.into(), interval);
                }
            }
            self.send_to_phis(&mut walk, block);
            is_done[index] = true;
        }
        walk
    }

    fn phi(&self, walk: &mut Walk, phi: NodeId, has_all_inputs: bool) -> Option<Interval> {
        let entering = *walk.arrived.get(&phi)?;
        if has_all_inputs {
            return Some(entering);
        }
        let guess = self.guesses.get(&phi).copied().unwrap_or_else(|| self.first_guess(phi, entering)).union(entering);
        walk.guessed.push((phi, guess));
        Some(guess)
    }

    /// A counter moves away from its start. If its loop tests it after the step, it stops short of the type's end.
    fn first_guess(&self, phi: NodeId, entering: Interval) -> Interval {
        let (graph, full) = (self.graph, Interval::full(width(self.graph, phi)));
        let step = graph.incoming(phi).find_map(|(value, from)| {
            let add = graph.made_by(value, Op::Add).filter(|&add| graph.input(add, 0) == phi.into())?;
            let is_tested = graph.terminator(from).is_some_and(|it| graph.condition(it).is_some());
            Some((graph.input(add, 1).signed()?, i64::from(is_tested)))
        });
        match step {
            Some((..0, margin)) => Interval { least: full.least + margin, most: entering.most },
            Some((_, margin)) => Interval { least: entering.least, most: full.most - margin },
            None if entering.least >= 0 => Interval { least: 0, ..full },
            None => full,
        }
    }

    fn send_to_phis(&mut self, walk: &mut Walk, block: NodeId) {
        let graph = self.graph;
        let branch = graph.terminator(block).filter(|&it| graph.op(it) == Op::Br && graph.operand_count(it) == 3);
        let branch = branch.filter(|&it| graph.input(it, 1) != graph.input(it, 2));
        for input in phi_inputs_from(graph, block).filter(|input| graph.ty(input.phi).is_int()) {
            let mark = self.facts.mark();
            if let Some(user) = branch.filter(|_| input.value.constant().is_none()) {
                let index = if graph.input(user, 1) == graph.block_of(input.phi).into() { 1 } else { 2 };
                self.facts.follow(graph, Use { user, index, operand: graph.operand(user, index) });
            }
            let sent = self.facts.interval(graph, input.value).expect("it is an integer");
            walk.arrived.entry(input.phi).and_modify(|all| *all = all.union(sent)).or_insert(sent);
            self.facts.forget_since(mark);
        }
    }
}
