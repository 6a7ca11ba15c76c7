//! A node's def-use and use-def chains, as they stand in the graph.

use serde_json::json;

use super::rows::Row;
use super::{Debugger, Reply};
use crate::analysis::{Reaching, ReachingDefinitions};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Graph, NodeId, Op, Set, Type};

/// Each variable takes a search of the function, so those of an instruction past this many are only listed.
const MOST_VARIABLES: usize = 64;

/// Each node once: the operands in their order, the others in order of id.
#[derive(Debug, Default)]
pub struct Chains {
    /// What the node uses.
    pub operands: Vec<NodeId>,
    /// Where it can go next, if it is a block.
    pub successors: Vec<NodeId>,
    /// The instructions that assign it, if it is a variable.
    pub definitions: Vec<NodeId>,
    /// The variables that it assigns.
    pub assigned: Vec<NodeId>,
    pub users: Vec<NodeId>,
    /// For each variable that it reads, the assignments that reach it.
    pub reaching: Vec<Reaching>,
    /// The instructions that may read what it assigns.
    pub reached: Vec<NodeId>,
    /// It has a result, and nothing reads that.
    is_unused: bool,
}

impl Chains {
    pub fn of(graph: &Graph, node: NodeId) -> Chains {
        let mut chains = Chains::default();
        let mut seen = Set::default();
        for operand in graph.operands(node) {
            let list = if operand.role.writes() { &mut chains.assigned } else { &mut chains.operands };
            // A phi's blocks say where values come from; it does not use them as a branch does.
            let is_used = |&used: &NodeId| graph.op(node) != Op::Phi || graph.op(used) != Op::Block;
            list.extend(
                operand.value.node().filter(is_used).filter(|&used| seen.insert((used, operand.role.writes()))),
            );
        }
        if graph.op(node) == Op::Block {
            chains.successors.extend(graph.successors(node).filter(|&block| seen.insert((block, false))));
        }
        for it in graph.uses(node) {
            if it.operand.role.writes() { &mut chains.definitions } else { &mut chains.users }.push(it.user);
        }
        for list in [&mut chains.definitions, &mut chains.users] {
            list.sort();
            list.dedup();
        }
        chains.is_unused = chains.users.is_empty() && chains.assigned.is_empty() && graph.ty(node) != Type::VOID;
        chains.follow_variables(graph, node);
        chains
    }

    fn follow_variables(&mut self, graph: &Graph, node: NodeId) {
        let read = self.operands.iter().copied().filter(|&it| graph.op(it) == Op::Variable).take(MOST_VARIABLES);
        let has_variables = read.clone().next().is_some() || !self.assigned.is_empty();
        let Some(function) = graph.function_of(node).filter(|_| has_variables && graph.is_live(node)) else { return };
        let search = ReachingDefinitions::new(graph, function);
        self.reaching = read.map(|variable| search.reaching(node, variable)).collect();
        self.reached = self.assigned.iter().flat_map(|&variable| search.reached(node, variable)).collect();
        self.reached.sort();
        self.reached.dedup();
    }

    /// The operands, with the assignments that reach it in place of each variable that has any.
    pub fn sources(&self) -> Vec<NodeId> {
        let sources = self.operands.iter().flat_map(|operand| {
            let reaching = self.reaching.iter().find(|it| it.variable == *operand && !it.definitions.is_empty());
            reaching.map_or(std::slice::from_ref(operand), |it| &it.definitions)
        });
        let mut seen = Set::default();
        sources.copied().filter(|&source| seen.insert(source)).collect()
    }

    pub fn rows(&self, graph: &Graph) -> Vec<Row> {
        let mut rows = Vec::new();
        for Reaching { variable, definitions, may_be_unassigned } in &self.reaching {
            let mut heading = Line::default();
            heading.push(Tag::Keyword, "reads ").append(&print::value(graph, *variable)).push(Tag::Keyword, " from");
            rows.extend(std::iter::once(Row::Text(heading)).chain(definitions.iter().copied().map(Row::Node)));
            if *may_be_unassigned || definitions.is_empty() {
                let words =
                    if definitions.is_empty() { "no assignment" } else { "or none: a path from the entry has none" };
                rows.push(Row::text(Tag::Comment, format_args!("  {words}")));
            }
        }
        let is_listed = |operand: &NodeId| self.reaching.iter().any(|it| it.variable == *operand);
        let operands = self.operands.iter().copied().filter(|operand| !is_listed(operand)).collect();
        let sections = [
            ("uses", &operands),
            ("goes to", &self.successors),
            ("assigns", &self.assigned),
            ("reaches", &self.reached),
            ("assigned by", &self.definitions),
            ("used by", &self.users),
        ];
        for (heading, nodes) in sections.into_iter().filter(|(_, nodes)| !nodes.is_empty()) {
            rows.push(Row::text(Tag::Keyword, heading));
            rows.extend(nodes.iter().copied().map(Row::Node));
        }
        if !self.assigned.is_empty() && self.reached.is_empty() {
            rows.push(Row::text(Tag::Keyword, "reaches no read"));
        }
        if self.is_unused {
            rows.push(Row::text(Tag::Keyword, "used by nothing"));
        }
        rows
    }
}

impl Debugger {
    pub(super) fn uses(&self, node: NodeId) -> Reply {
        let (graph, title) = (self.graph(), format!("uses {node}"));
        let chains = if graph.is_live(node) { Chains::of(graph, node) } else { Chains::default() };
        let rest = match (graph.is_live(node), graph.is_born(node)) {
            (true, _) => chains.rows(graph),
            (false, true) => vec![Row::text(Tag::Comment, "It was erased at or before this step.")],
            (false, false) => vec![Row::text(Tag::Comment, "It is not created yet at this step.")],
        };
        let numbers = |nodes: &[NodeId]| nodes.iter().map(|node| node.number()).collect::<Vec<u32>>();
        let reaching = |it: &Reaching| {
            let (variable, definitions) = (it.variable.number(), numbers(&it.definitions));
            json!({ "variable": variable, "definitions": definitions, "may_be_unassigned": it.may_be_unassigned })
        };
        let reply = Reply::rows(title, std::iter::once(Row::Node(node)).chain(rest).collect());
        let function = graph.function_of(node).filter(|&function| function != node);
        (if let Some(function) = function { self.qualified(reply, function) } else { reply })
            .with("node", node.number())
            .with("live", graph.is_live(node))
            .with("operands", numbers(&chains.operands))
            .with("users", numbers(&chains.users))
            .with("assigns", numbers(&chains.assigned))
            .with("assigned_by", numbers(&chains.definitions))
            .with("reaching", chains.reaching.iter().map(reaching).collect::<Vec<_>>())
            .with("reaches", numbers(&chains.reached))
    }
}
