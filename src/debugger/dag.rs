//! The selection DAG of a block, as rows with their edges drawn beside them.

use std::iter::successors;
use std::rc::Rc;

use smallvec::SmallVec;

use super::Debugger;
use super::rows::{self, Row};
use crate::arm::{self, Cpu};
use crate::draw::tracks::{Port, Station, Tracks};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Detail, Graph, Level, Map, NodeId, Op, Set, Step, Value};

pub const LEGEND: &str = "│ data  ║ chain  ! illegal";

#[derive(Debug)]
pub struct BlockDag {
    pub block: NodeId,
    pub nodes: Vec<DagNode>,
    /// Where in `nodes` each is.
    pub rows: Map<NodeId, usize>,
    pub tracks: Tracks,
    /// It has only some of the block's nodes.
    pub is_excerpt: bool,
    /// The text of each node, if the DAG is to be shown while the cursor is at another step.
    texts: Option<Vec<DagText>>,
    cpu: Cpu,
}

#[derive(Debug)]
pub struct DagNode {
    pub node: NodeId,
    /// It is an argument, or a value of another block, or one from beyond an excerpt.
    pub is_outside: bool,
}

#[derive(Clone, Debug)]
pub struct DagText {
    pub line: Line,
    /// What the target's tables have against it.
    pub illegality: Option<String>,
}

/// A function's DAG as some pass left it, for a cursor that is before or after the function's time as a DAG.
#[derive(Debug)]
pub struct RecordedDag {
    function: NodeId,
    pub step: Step,
    pub pass: &'static str,
    pub blocks: Vec<Rc<BlockDag>>,
}

impl Debugger {
    /// The DAG nearest to the cursor, if the current function is not one just now. `look_up_dag` fetches it.
    pub fn recorded_dag(&self) -> Option<&RecordedDag> {
        let (function, pass) = self.nearest_dag()?;
        self.recorded_dag.as_ref().filter(|dag| (dag.function, dag.pass) == (function, pass))
    }

    fn nearest_dag(&self) -> Option<(NodeId, &'static str)> {
        let function = self.function.filter(|_| self.imported().is_none())?;
        match self.graph().level(function) {
            Level::Ir => Some((function, "dag-build")),
            Level::Dag => None,
            Level::Machine => Some((function, "isel")),
        }
    }

    /// Travels to the nearest DAG and back, unless that is done already.
    pub fn look_up_dag(&mut self) -> Option<()> {
        let (function, pass) = self.nearest_dag().filter(|_| self.recorded_dag().is_none())?;
        let step = self.own_runs().find(|(_, run)| *run.name == *pass && run.is_sound)?.1.end;
        self.timeline.seek(step);
        let blocks = self
            .graph()
            .blocks(function)
            .map(|block| Rc::new(self.block_dag(block).with_texts(self.graph())))
            .collect();
        self.recorded_dag = Some(RecordedDag { function, step, pass, blocks });
        self.timeline.seek(self.position.step);
        Some(())
    }

    pub fn block_dag(&self, block: NodeId) -> BlockDag {
        BlockDag::new(self.graph(), block, None, self.record().options.cpu)
    }

    /// The part of a block's DAG that lies within `reach` instructions of `middle`. Its cost is that of the part.
    pub fn dag_around(&self, middle: NodeId, reach: usize) -> BlockDag {
        let graph = self.graph();
        let first = successors(Some(middle), |&node| graph.previous(node)).take(reach + 1).last();
        let excerpt: Vec<_> = successors(first, |&node| graph.next(node)).take(2 * reach + 1).collect();
        BlockDag::new(graph, graph.block_of(middle), Some(&excerpt), self.record().options.cpu)
    }

    /// What stands for `node` at a later `step`, by the line of its heirs.
    pub fn heir_at(&self, node: NodeId, step: Step) -> NodeId {
        let heir = |&node: &NodeId| self.lives().death(self.journal(), node).filter(|death| death.0 <= step)?.1;
        successors(Some(node), heir).last().unwrap_or(node)
    }

    /// `print dag`: every block of the current function.
    pub(super) fn print_dag(&mut self, function: NodeId) -> Result<Vec<Row>, String> {
        self.look_up_dag();
        let (heading, blocks) = match self.recorded_dag() {
            Some(RecordedDag { step, pass, blocks, .. }) => {
                (format!("; the DAG at step {step}, after {pass}"), blocks.clone())
            }
            None if self.nearest_dag().is_some() => return Err("the record ends before this function has a DAG".into()),
            None => {
                let blocks = self.graph().blocks(function).map(|block| Rc::new(self.block_dag(block)));
                (format!("; the DAG at step {}", self.position.step), blocks.collect())
            }
        };
        let mut rows = vec![Row::text(Tag::Comment, format_args!("{heading}   {LEGEND}"))];
        for dag in blocks {
            rows.push(Row::Text(rows::label(self.graph(), dag.block)));
            let width = dag.tracks.width;
            for row in 0..dag.nodes.len() {
                let text = dag.text(self.graph(), row);
                let (mut line, mark) = (Line::default(), if text.illegality.is_some() { '!' } else { ' ' });
                let tracks: String = dag.tracks.draw(row).iter().map(|cell| cell.character).collect();
                line.plain(format_args!("{mark} {tracks:width$} ")).append(&text.line);
                rows.push(Row::Text(line));
            }
        }
        Ok(rows)
    }
}

impl BlockDag {
    fn new(graph: &Graph, block: NodeId, excerpt: Option<&[NodeId]>, cpu: Cpu) -> BlockDag {
        let members: Option<Set<NodeId>> = excerpt.map(|nodes| nodes.iter().copied().collect());
        let is_in_block = |node: NodeId| graph.parent(node) == Some(block);
        let is_inside = |node: NodeId| members.as_ref().map_or_else(|| is_in_block(node), |it| it.contains(&node));
        let order = match excerpt {
            Some(nodes) => inputs_first(graph, nodes.iter().copied(), is_inside),
            None => inputs_first(graph, graph.instructions(block), is_inside),
        };
        let (mut nodes, mut stations) = (Vec::with_capacity(order.len()), Vec::<Station>::with_capacity(order.len()));
        let mut rows = Map::with_capacity_and_hasher(order.len(), Default::default());
        let port = |rows: &Map<NodeId, usize>, stations: &[Station], value: Value| {
            let row = *rows.get(&value.node()?)?;
            let index = match value {
                Value::Result(_, index) => index.into(),
                Value::Chain(_) => stations[row].gives.len().checked_sub(1)?,
                _ => 0,
            };
            (stations[row].gives.get(index) == Some(&value.is_chain())).then_some(Port { row, index })
        };
        for (row, node) in order.into_iter().enumerate() {
            let is_outside = !is_inside(node);
            let operands = graph.operands(node).filter(|_| !is_outside && graph.op(node) != Op::Phi);
            let takes = operands.filter_map(|operand| port(&rows, &stations, operand.value)).collect();
            let gives = values_of(graph, node, block).iter().map(|value| value.is_chain()).collect();
            stations.push(Station { gives, takes });
            nodes.push(DagNode { node, is_outside });
            rows.insert(node, row);
        }
        if excerpt.is_some() {
            // One more station stands for the rest of the block, so that what is used there runs off the lower edge.
            let is_beyond = |user: NodeId| is_in_block(user) && !is_inside(user) && graph.op(user) != Op::Phi;
            let uses = nodes.iter().filter(|it| !it.is_outside).flat_map(|it| graph.uses(it.node));
            let wanted = uses.filter(|it| is_beyond(it.user)).filter_map(|it| port(&rows, &stations, it.operand.value));
            stations.push(Station { gives: SmallVec::new(), takes: wanted.collect() });
        }
        BlockDag { block, nodes, rows, tracks: Tracks::new(stations), is_excerpt: excerpt.is_some(), texts: None, cpu }
    }

    fn with_texts(self, graph: &Graph) -> BlockDag {
        BlockDag { texts: Some((0..self.nodes.len()).map(|row| self.text(graph, row)).collect()), ..self }
    }

    /// Unless this holds its own text, `graph` stands where it was made.
    pub fn text(&self, graph: &Graph, row: usize) -> DagText {
        if let Some(texts) = &self.texts {
            return texts[row].clone();
        }
        let DagNode { node, is_outside } = self.nodes[row];
        let illegality = (!is_outside).then(|| arm::illegality(graph, node, self.cpu)).flatten();
        let mut line = describe(graph, node, &values_of(graph, node, self.block), is_outside);
        illegality.iter().for_each(|why| _ = line.push(Tag::Fault, format_args!("  ! {why}")));
        DagText { line, illegality }
    }
}

/// The nodes of `roots`, and the values that they take from elsewhere, each before its first user. A phi's inputs belong
/// to other blocks' ends, and are left out.
fn inputs_first(graph: &Graph, roots: impl Iterator<Item = NodeId>, is_inside: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    let is_drawn =
        |node: &NodeId| graph.is_live(*node) && (graph.op(*node).is_instruction() || graph.op(*node) == Op::Argument);
    let (mut order, mut pending, mut seen) = (Vec::new(), Vec::new(), Set::default());
    for root in roots {
        pending.extend(seen.insert(root).then_some((root, 0)));
        while let Some((node, index)) = pending.pop() {
            if !is_inside(node) || graph.op(node) == Op::Phi || index == graph.operand_count(node) {
                order.push(node);
                continue;
            }
            pending.push((node, index + 1));
            pending.extend(
                graph.input(node, index).node().filter(is_drawn).filter(|&it| seen.insert(it)).map(|it| (it, 0)),
            );
        }
    }
    order
}

/// Its results, and its chain if it has an effect in `block`.
fn values_of(graph: &Graph, node: NodeId, block: NodeId) -> SmallVec<[Value; 2]> {
    let is_chained = || graph.has_effect(node) || graph.uses(node).any(|it| it.operand.value.is_chain());
    let mut values = SmallVec::new();
    graph.results(node).for_each(|result| values.push(result));
    if graph.parent(node) == Some(block) && is_chained() {
        values.push(Value::Chain(node));
    }
    values
}

/// As in `#22 %rem: i32 = srem %m, %n`. The chain's type is `ch`, as in LLVM.
fn describe(graph: &Graph, node: NodeId, gives: &[Value], is_outside: bool) -> Line {
    const MOST_INPUTS: usize = 12;
    let mut line = Line::default();
    line.link(Tag::Id, node, format_args!("{:1$}", node.to_string(), rows::id_width(graph)));
    if graph.has_name(node) {
        line.append(&print::value(graph, node)).plain(": ");
    }
    let name =
        |&value: &Value| if value.is_chain() { "ch".to_owned() } else { print::ty(graph, graph.value_type(value)) };
    line.push(Tag::Type, gives.iter().map(name).collect::<Vec<_>>().join(","));
    let traits = graph.traits(node);
    if is_outside {
        match graph.parent(node).filter(|_| traits.op != Op::Argument) {
            Some(home) => line.push(Tag::Comment, " from ").append(&print::value(graph, home)),
            None => line.push(Tag::Comment, " argument"),
        };
        return line;
    }
    line.plain(" = ").link(Tag::Opcode, node, format_args!("{}{}", traits.op.name(), traits.condition().suffix()));
    match traits.detail {
        Detail::IntCompare(predicate) => line.plain(" ").push(Tag::Keyword, predicate.name()),
        Detail::FloatCompare(predicate) => line.plain(" ").push(Tag::Keyword, predicate.name()),
        Detail::Intrinsic(intrinsic) => line.plain(" ").push(Tag::Keyword, intrinsic.name()),
        Detail::Type(ty) => line.plain(" ").push(Tag::Type, print::ty(graph, ty)),
        _ => &mut line,
    };
    for (index, input) in graph.operands(node).filter(|operand| operand.is_input()).enumerate() {
        line.plain(if index == 0 { " " } else { ", " });
        if index == MOST_INPUTS {
            line.plain("…");
            break;
        }
        line.append(&print::value(graph, input.value));
        if let Value::Result(_, result) = input.value {
            line.push(Tag::Local, format_args!(":{result}"));
        }
        input.pinned.iter().for_each(|register| _ = line.plain(" in ").push(Tag::Register, register));
    }
    traits.shift().iter().for_each(|shift| _ = line.plain(", ").push(Tag::Keyword, shift));
    line
}
