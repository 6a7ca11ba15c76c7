//! Searches the paths from the entry for exits that can be reached without the frame. It changes nothing.

use smallvec::SmallVec;

use super::uses_stack;
use crate::analysis::{BlockIndex, Cfg, LoopForest};
use crate::arm::allocated::{
    Units, end_of, is_self_copy, leaves_function, live_before, live_in, must_be_saved, read_by, register_of, units,
    written_by,
};
use crate::arm::instr::is_invariant;
use crate::ir::{Graph, NewNode, NodeId, Op, Register, Role, Value};

/// How many instructions the search looks at, on all paths together. No more than that can be copied.
const BUDGET: usize = 96;
/// A longer block is not worth copying, or looking into.
const MOST_IN_BLOCK: usize = 32;

/// What to do to a block that is to run without the frame.
pub struct Plan {
    /// For each of its instructions.
    pub actions: Vec<Vec<Action>>,
    /// For each of its successors.
    pub ways: Vec<Way>,
}

pub enum Way {
    Frameless(Plan),
    /// The frame begins on this edge, and these are then still needed.
    Framed(Vec<Delayed>),
}

pub enum Action {
    Delay,
    /// An operand is to be another register.
    Use {
        index: usize,
        holder: Holder,
    },
    /// A copy of a constant that has been put off is to be that constant.
    Recompute(NewNode<'static>),
}

/// A register that needs no saving, and the variable that is in it, if any.
#[derive(Clone, Copy, PartialEq)]
pub struct Holder {
    pub register: Register,
    pub variable: Option<Value>,
}

/// An assignment that has been put off.
#[derive(Clone)]
pub struct Delayed {
    pub origin: NodeId,
    pub variable: NodeId,
    register: Register,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Held(Holder),
    /// An instruction that gives the same wherever it runs, as yet without a target.
    Recipe {
        recipe: NewNode<'static>,
        uses_stack: bool,
    },
    /// Its holder has been overwritten.
    Lost,
}

impl Delayed {
    pub fn holder(&self) -> Option<Holder> {
        if let Source::Held(holder) = self.source { Some(holder) } else { None }
    }
}

/// The error names the first instruction that was found to need the frame.
pub fn make(graph: &Graph, cfg: &Cfg, loops: &LoopForest) -> Result<Plan, Option<NodeId>> {
    let mut search = Search { graph, cfg, loops, live_in: live_in(graph, cfg), budget: BUDGET, obstacle: None };
    search.block(0, Vec::new()).ok_or(search.obstacle)
}

struct Search<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    loops: &'a LoopForest,
    live_in: Vec<Units>,
    budget: usize,
    obstacle: Option<NodeId>,
}

impl Search<'_> {
    /// A plan for `block`, if it leads to an exit without the frame. The budget bounds the recursion.
    fn block(&mut self, block: BlockIndex, mut delayed: Vec<Delayed>) -> Option<Plan> {
        let (graph, label, successors) = (self.graph, self.cfg.blocks[block], &self.cfg.successors[block]);
        let nodes: Vec<NodeId> = graph.instructions(label).take(MOST_IN_BLOCK + 1).collect();
        if nodes.len() > MOST_IN_BLOCK
            || self.loops.innermost(block).is_some()
            || graph.op(end_of(graph, label)) == Op::ArmTable
        {
            return None;
        }
        self.budget = self.budget.checked_sub(nodes.len())?;
        let mut live_after = vec![successors.iter().fold(0, |all, &to| all | self.live_in[to]); nodes.len()];
        for at in (1..nodes.len()).rev() {
            live_after[at - 1] = live_before(graph, nodes[at], live_after[at]);
        }
        let mut actions = Vec::new();
        for (node, live) in nodes.into_iter().zip(live_after) {
            let Some(needed) = do_without_frame(graph, node, live, &mut delayed) else {
                self.obstacle.get_or_insert(node);
                return None;
            };
            actions.push(needed);
        }
        let ways: Vec<Way> = successors.iter().map(|&to| self.way(to, &delayed)).collect::<Option<_>>()?;
        let reaches_exit = leaves_function(graph, label) || ways.iter().any(|way| matches!(way, Way::Frameless(_)));
        reaches_exit.then_some(Plan { actions, ways })
    }

    fn way(&mut self, to: BlockIndex, delayed: &[Delayed]) -> Option<Way> {
        let live: Vec<Delayed> =
            delayed.iter().filter(|it| units(it.register) & self.live_in[to] != 0).cloned().collect();
        let is_whole = live.iter().all(|it| !matches!(it.source, Source::Lost));
        self.block(to, live.clone()).map(Way::Frameless).or(is_whole.then_some(Way::Framed(live)))
    }
}

/// How `node` must change so as to touch no register that needs saving. `live` is what is live after it.
fn do_without_frame(graph: &Graph, node: NodeId, live: Units, delayed: &mut Vec<Delayed>) -> Option<Vec<Action>> {
    let saved = |index: usize| register_of(graph, graph.input(node, index)).filter(|&it| must_be_saved(it));
    let mentions = (0..graph.operand_count(node)).filter_map(|index| Some((index, saved(index)?)));
    let (writes, reads): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) =
        mentions.partition(|&(index, _)| graph.operand(node, index).role.writes());
    let source_of = |register: Register| Some(delayed.iter().find(|it| it.register == register)?.source.clone());
    let is_copy = graph.op(node) == Op::Copy;

    let (mut actions, mut overwritten) = (Vec::new(), written_by(graph, node));
    let source = match (writes.as_slice(), reads.as_slice()) {
        ([_], &[(_, register)]) if is_copy => Some(source_of(register)?),
        ([_], []) if is_copy => {
            let variable = graph.input(node, 0);
            Some(Source::Held(Holder { register: register_of(graph, variable)?, variable: Some(variable) }))
        }
        ([_], []) if is_invariant(graph, node) && read_by(graph, node) == 0 => {
            let recipe = NewNode::like(graph.traits(node)).operands(graph.inputs(node));
            Some(Source::Recipe { recipe, uses_stack: uses_stack(graph, node) })
        }
        _ => None,
    };
    let source = if source.is_some() {
        actions.push(Action::Delay);
        source
    } else {
        let is_rigid = is_rigid(graph, node) && !(reads.is_empty() && writes.is_empty());
        if uses_stack(graph, node) || is_rigid {
            return None;
        }
        for &(index, register) in &reads {
            actions.push(match source_of(register)? {
                Source::Held(holder) => Action::Use { index, holder },
                Source::Recipe { recipe, uses_stack: false } if is_copy => Action::Recompute(recipe),
                _ => return None,
            });
        }
        // A copy back to where the value still is changes nothing.
        let is_in_place = matches!(actions[..], [Action::Use { holder, .. }] if units(holder.register) == overwritten);
        if is_copy && is_in_place || is_self_copy(graph, node) {
            overwritten = 0;
        }
        match writes[..] {
            [(index, register)] => {
                let holder = spare_register(register, live | overwritten, live, delayed)?;
                overwritten |= units(holder.register);
                actions.push(Action::Use { index, holder });
                Some(Source::Held(holder))
            }
            _ => None,
        }
    };

    // Half of a double cannot be put off alone, but the other half is then dead.
    delayed.retain(|it| units(it.register) & overwritten == 0);
    for it in delayed.iter_mut().filter(|it| it.holder().is_some_and(|it| units(it.register) & overwritten != 0)) {
        it.source = Source::Lost;
    }
    if let Some((source, &(index, register))) = source.zip(writes.first()) {
        delayed.push(Delayed { origin: node, variable: graph.input(node, index).node()?, register, source });
    }
    Some(actions)
}

/// Whether the registers of `node` depend on each other, as those of a tied operand or a write-back do.
fn is_rigid(graph: &Graph, node: NodeId) -> bool {
    let (op, results) = (graph.op(node), graph.operands(node).filter(|it| it.role == Role::Write).count());
    op.is_tied() || results > usize::from(!op.writes_memory())
}

/// A register to stand in for `wanted`. It is not `taken`, and holds nothing that has been put off and is `live`.
fn spare_register(wanted: Register, taken: Units, live: Units, delayed: &[Delayed]) -> Option<Holder> {
    let needed = delayed.iter().filter(|it| it.register != wanted && units(it.register) & live != 0);
    let taken = needed.filter_map(Delayed::holder).fold(taken, |all, it| all | units(it.register));
    let candidates = match wanted {
        Register::Core(_) => [12, 3, 2, 1].map(Register::Core),
        Register::Single(_) => [15, 14, 13, 12].map(Register::Single),
        _ => [7, 6, 5, 4].map(Register::Double),
    };
    let register = candidates.into_iter().find(|&it| units(it) & taken == 0)?;
    Some(Holder { register, variable: None })
}
