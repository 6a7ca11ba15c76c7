//! The verifier: the rules that a function keeps at every checkpoint. It trusts no cached analysis, and reports
//! every fault, not only the first.

mod types;

use std::cell::OnceCell;

pub use types::check as check_types;

use super::{BlockIndex, Cfg, Dominators};
use crate::ir::{Graph, Level, Map, NodeId, Op, Value, print};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub node: NodeId,
    pub message: String,
    pub bypass: Option<Bypass>,
}

/// The block of a use can be reached without passing that of its definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bypass {
    pub definition: NodeId,
    pub read_in: NodeId,
}

/// Each path takes a search of the whole function, so only this many of its faults spell one out.
const MOST_PATHS: usize = 50;

impl Fault {
    fn new(node: NodeId, message: String) -> Fault {
        Fault { node, message, bypass: None }
    }
}

pub fn verify_module(graph: &Graph) -> Vec<Fault> {
    let globals = graph.globals().filter_map(|node| Some(Fault::new(node, types::check(graph, node).err()?)));
    let mut faults: Vec<Fault> = globals.collect();
    for symbol in graph.globals().chain(graph.functions()) {
        faults.extend(check_use_list(graph, symbol, None));
    }
    faults.extend(graph.defined_functions().flat_map(|function| verify_function(graph, function)));
    faults
}

pub fn verify_function(graph: &Graph, function: NodeId) -> Vec<Fault> {
    let cfg = Cfg::new(graph, function);
    let mut verifier = Verifier {
        graph,
        function,
        level: graph.level(function),
        dominators: Dominators::new(&cfg),
        cfg,
        positions: graph.body(function).zip(0..).collect(),
        faults: Vec::new(),
        paths_given: 0,
        has_copies: OnceCell::new(),
    };
    for block in graph.blocks(function) {
        verifier.check_block(block);
        graph.instructions(block).for_each(|instruction| verifier.check_instruction(instruction));
    }
    verifier.check_use_lists();
    verifier.faults
}

struct Verifier<'g> {
    graph: &'g Graph,
    function: NodeId,
    level: Level,
    cfg: Cfg,
    dominators: Dominators,
    positions: Map<NodeId, u32>,
    faults: Vec<Fault>,
    paths_given: usize,
    has_copies: OnceCell<bool>,
}

impl Verifier<'_> {
    fn fault(&mut self, node: NodeId, message: String) {
        self.faults.push(Fault::new(node, message));
    }

    fn show(&self, value: impl Into<Value>) -> print::Line {
        print::value(self.graph, value)
    }

    fn check_block(&mut self, block: NodeId) {
        let graph = self.graph;
        if graph.terminator(block).is_none() {
            self.fault(block, format!("{} does not end in a terminator such as `br` or `ret`", self.show(block)));
        }
        if self.cfg.index(block) == 0 {
            for edge in graph.incoming_edges(block) {
                self.fault(edge.user, format!("nothing may branch to the entry block, {}", self.show(block)));
            }
        }
        // An opaque line may be a phi.
        let leading_phis =
            graph.instructions(block).take_while(|&it| matches!(graph.op(it), Op::Phi | Op::Opaque)).count();
        for node in graph.instructions(block).skip(leading_phis) {
            if graph.op(node) == Op::Phi {
                self.fault(node, format!("phi {} is not at the top of {}", self.show(node), self.show(block)));
            } else if graph.op(node).is_terminator() && graph.next(node).is_some() {
                self.fault(node, format!("{} goes on after its terminator", self.show(block)));
            }
        }
    }

    fn check_instruction(&mut self, node: NodeId) {
        let graph = self.graph;
        if let Some(line) = graph.opaque_line(node) {
            let lead = if line.why.is_unsupported { "" } else { "this line is not understood: " };
            return self.fault(node, format!("{lead}{}", line.why.message));
        }
        if self.level == Level::Ir
            && let Err(message) = types::check(graph, node)
        {
            self.fault(node, message);
        }
        if self.level == Level::Machine && !graph.op(node).is_arm() && !matches!(graph.op(node), Op::Phi | Op::Copy) {
            self.fault(node, format!("`{}` is not an ARM instruction", graph.op(node).name()));
        }
        for (index, operand) in graph.operands(node).enumerate() {
            let Some(used) = operand.value.node() else { continue };
            if !graph.is_live(used) {
                self.fault(node, format!("it uses {}, which is erased", self.show(used)));
            } else if graph.parent(used).is_some() && graph.function_of(used) != Some(self.function) {
                self.fault(node, format!("it uses {}, which is in another function", self.show(used)));
            } else if operand.role.writes() && graph.op(used) != Op::Variable {
                self.fault(node, format!("it assigns {}, which is not a variable", self.show(used)));
            } else if graph.op(used).is_instruction() {
                self.check_dominance(used, node, index);
            }
        }
        if graph.op(node) == Op::Phi {
            self.check_phi(node);
        }
    }

    fn check_dominance(&mut self, definition: NodeId, user: NodeId, index: usize) {
        let graph = self.graph;
        let (home, block) = (graph.block_of(definition), graph.block_of(user));
        // A phi reads each value at the end of the predecessor that it comes from.
        let from =
            (graph.op(user) == Op::Phi && index + 1 < graph.operand_count(user)).then(|| graph.input(user, index + 1));
        let read_in = from.and_then(Value::node).unwrap_or(block);
        let Some(read_index) = self.cfg.find(read_in).filter(|&index| self.cfg.is_reachable(index)) else { return };
        if !self.dominators.dominates(self.cfg.index(home), read_index) {
            let bypass = Some(Bypass { definition: home, read_in });
            let path = self.path(self.cfg.index(home), read_index).unwrap_or_default();
            let (value, home, read_in) = (self.show(definition), self.show(home), self.show(read_in));
            let message =
                format!("{value} does not dominate this use: {read_in} can be reached without passing {home}{path}");
            self.faults.push(Fault { node: user, message: message + &self.hint_at_copy(definition), bypass });
        } else if from.is_none()
            && home == block
            && self.level != Level::Dag
            && self.positions[&definition] >= self.positions[&user]
        {
            let hint = self.hint_at_copy(definition);
            self.fault(user, format!("{} is used before it is defined{hint}", self.show(definition)));
        }
    }

    /// A phi that is eliminated needs a copy on each edge. With only one, its variable is taken for an SSA value.
    fn hint_at_copy(&self, definition: NodeId) -> String {
        let (graph, function) = (self.graph, self.function);
        let has_copies =
            || graph.variables(function).next().is_some() || graph.body(function).any(|it| graph.op(it) == Op::Copy);
        match self.level == Level::Ir && *self.has_copies.get_or_init(has_copies) {
            true => format!("; nothing assigns {} on the way here: is a copy missing?", self.show(definition)),
            false => String::new(),
        }
    }

    fn path(&mut self, avoided: BlockIndex, goal: BlockIndex) -> Option<String> {
        const AT_EACH_END: usize = 4;
        self.paths_given += 1;
        let path = (self.paths_given <= MOST_PATHS).then(|| self.cfg.path_avoiding(avoided, goal))??;
        let mut names: Vec<String> = path.iter().map(|&block| self.show(self.cfg.blocks[block]).to_string()).collect();
        if names.len() > 2 * AT_EACH_END + 1 {
            names.splice(AT_EACH_END..path.len() - AT_EACH_END, ["…".to_owned()]);
        }
        Some(format!(", by {}", names.join(" → ")))
    }

    /// A phi has one value for each edge into its block, and edges from the same block bring the same value.
    fn check_phi(&mut self, phi: NodeId) {
        let graph = self.graph;
        let block = graph.block_of(phi);
        let predecessors = self.cfg.predecessors[self.cfg.index(block)].iter().map(|&from| self.cfg.blocks[from]);
        let mut unmatched: Map<NodeId, (usize, Option<Value>)> = Map::default();
        predecessors.clone().for_each(|from| unmatched.entry(from).or_default().0 += 1);
        let mut messages = Vec::new();
        for (value, from) in graph.incoming(phi) {
            let complaint = match unmatched.get_mut(&from) {
                None => format!("has a value for {}, which does not branch to {}", self.show(from), self.show(block)),
                Some((_, Some(other))) if *other != value => format!("has different values for {}", self.show(from)),
                Some((0, _)) => format!("has more values for {} than there are edges from it", self.show(from)),
                Some(entry) => {
                    *entry = (entry.0 - 1, Some(value));
                    continue;
                }
            };
            messages.push(complaint);
        }
        for from in predecessors.filter(|from| unmatched.remove(from).is_some_and(|(missing, _)| missing > 0)) {
            messages.push(format!("has no value for an edge from {}", self.show(from)));
        }
        for message in messages {
            self.fault(phi, format!("phi {} {message}", self.show(phi)));
        }
    }

    fn check_use_lists(&mut self) {
        let (graph, function) = (self.graph, self.function);
        let mut counts: Map<NodeId, usize> = Map::default();
        for operand in graph.body(function).flat_map(|node| graph.operands(node)) {
            operand.value.node().into_iter().for_each(|used| *counts.entry(used).or_default() += 1);
        }
        let owned = graph.arguments(function).chain(graph.locals(function)).chain(graph.blocks(function));
        for node in owned.chain(graph.body(function)) {
            self.faults.extend(check_use_list(graph, node, Some(counts.get(&node).copied().unwrap_or(0))));
        }
    }
}

/// Every entry of the list is a real operand of a live node, and none is missing.
fn check_use_list(graph: &Graph, node: NodeId, expected_length: Option<usize>) -> Option<Fault> {
    let is_exact = expected_length.is_none_or(|length| graph.uses(node).count() == length)
        && graph.uses(node).all(|entry| {
            graph.is_live(entry.user)
                && entry.operand.value.node() == Some(node)
                && entry.index < graph.operand_count(entry.user)
                && graph.operand(entry.user, entry.index) == entry.operand
        });
    let message = || format!("the use list of {} does not match its users' operands", print::value(graph, node));
    (!is_exact).then(|| Fault::new(node, message()))
}
