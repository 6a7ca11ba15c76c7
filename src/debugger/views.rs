//! `print`: the current function as each pane and overlay shows it.

use super::command::View;
use super::lesson::Taught;
use super::overlay::{Overlay, draw_dominator_tree, mark_boxes};
use super::rows::{Row, id_width};
use super::{Debugger, DiffRow, Reply, assembly};
use crate::analysis::{Bypass, Cfg, Dominators};
use crate::draw::layout::{Drawing, Sketch, SketchBox, SketchEdge};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Graph, Map, NodeId, Op};

impl Debugger {
    pub(super) fn view(&mut self, view: View) -> Result<Reply, String> {
        let function = self.function.ok_or("the module defines no function")?;
        let graph = self.graph();
        let rows = match view {
            View::Dag if self.imported().is_some() => return Err("dumps do not show the selection DAG".to_owned()),
            View::Stacks if self.imported().is_some() => {
                return Err("dumps do not show a pass's stacks; those are of phiscope's own mem2reg".to_owned());
            }
            View::Dag => self.print_dag(function)?,
            View::Run | View::Output => return self.print_run(view == View::Output),
            View::Tree => return Ok(Reply::rows(String::new(), self.print_tree(function)?)),
            _ if !graph.is_born(function) => {
                let name = print::value(graph, function);
                let way =
                    if self.imported().is_some() { "`next changed` leads to it" } else { "`next` runs the front end" };
                vec![Row::text(Tag::Comment, format_args!("; {name} is not created yet: {way}"))]
            }
            View::Cfg | View::Asm | View::Overlay(_) if graph.is_erased(function) => self.listing(function),
            View::Ir if self.overlay.is_none() && self.execution().is_none() => self.listing(function),
            View::Ir => {
                let annotate = |row: &Row| {
                    let line = self.annotate(row.node(), row.full_line(graph), None);
                    Row::Text(self.annotate_with_run(row.node(), line))
                };
                self.listing(function).iter().map(annotate).collect()
            }
            View::Diff => {
                let doubt = self.doubt_about_diff().map(|doubt| Row::text(Tag::Comment, format_args!("; {doubt}")));
                let row = |row: &DiffRow| prefixed(format_args!("{} ", row.change.sign()), &row.full_line(graph));
                doubt.into_iter().chain(self.diff().iter().map(row)).collect()
            }
            View::Cfg => {
                let (sketch, legend) = self.marked_sketch(&Cfg::new(graph, function), None);
                (Drawing::new(&sketch).to_text() + &legend).lines().map(|line| Row::text(Tag::Plain, line)).collect()
            }
            View::Stacks => return Ok(self.print_stacks()),
            View::Asm => return Ok(Reply::rows(String::new(), self.assembly(function)?)),
            View::Overlay(overlay) => return Ok(self.qualified(self.print_overlay(overlay, function), function)),
        };
        Ok(self.qualified(Reply::rows(String::new(), rows), function))
    }

    /// Whether `listing` may have other rows than the function's own.
    pub fn has_remarks(&self) -> bool {
        self.overlay.is_some()
            || self.function.is_some_and(|function| self.graph().is_erased(function))
            || !self.complaints().is_empty()
            || self.taught().is_some_and(|it| !it.defining.is_empty())
    }

    /// Whether `marked_sketch` may add anything to the CFG.
    pub fn has_marks(&self) -> bool {
        self.has_remarks() || self.execution().is_some()
    }

    /// The rows of the IR pane: the function, with lines under a node for its faults and for the overlay.
    pub fn listing(&self, function: NodeId) -> Vec<Row> {
        if let Some(erasure) = self.erasure(function) {
            return vec![Row::text(Tag::Comment, format_args!("; {erasure}"))];
        }
        let (graph, findings) = (self.graph(), self.findings());
        let (mut complaints, marks) = (self.complaints(), self.taught().unwrap_or_default().marks());
        let mut rows = Vec::new();
        let globals = graph.globals().filter(|global| complaints.contains_key(global)).collect::<Vec<_>>();
        for node in globals.into_iter().chain(print::rows(graph, function)) {
            rows.push(Row::Node(node));
            let messages = complaints.remove(&node).into_iter().flatten();
            rows.extend(messages.map(|message| Row::text(Tag::Fault, format_args!("✗ {message}"))));
            let comments = findings.iter().flat_map(|findings| findings.under(graph, node));
            let comments = comments.chain(marks.get(&node).into_iter().flat_map(|it| it.chars()).map(|mark| {
                Row::text(Tag::Keyword, format_args!("{mark} this block {}", Taught::meaning(mark))).line(graph)
            }));
            rows.extend(comments.map(|comment| prefixed(format_args!("{:1$} ; ", "", id_width(graph)), &comment)));
        }
        rows
    }

    /// What is wrong with each node at the cursor: the verifier's faults, and the warnings that passes have given.
    pub fn complaints(&self) -> Map<NodeId, Vec<String>> {
        let (graph, mut complaints) = (self.graph(), Map::<NodeId, Vec<String>>::default());
        self.faults().iter().for_each(|fault| complaints.entry(fault.node).or_default().push(fault.message.clone()));
        let given = self.warnings().take_while(|note| note.step <= self.position.step);
        for note in given.filter(|note| graph.is_live(note.node)) {
            let message = print::reason(graph, &self.record().source, &note.reason).to_string();
            complaints.entry(note.node).or_default().push(message);
        }
        complaints
    }

    /// What the CFG pane draws for the current function, with a box for each of `cfg.blocks`, and what its marks mean.
    pub fn marked_sketch(&self, cfg: &Cfg, selected: Option<NodeId>) -> (Sketch, String) {
        let (graph, mut sketch) = (self.graph(), sketch(self.graph(), cfg));
        // The dominator tree lacks the edges of a path.
        let faults = self.faults();
        let faults = faults.iter().filter(|fault| Some(fault.node) == selected && self.overlay != Some(Overlay::Dom));
        if let Some(legend) = faults.filter_map(|fault| fault.bypass).find_map(|it| mark_bypass(&mut sketch, cfg, it)) {
            return (sketch, legend);
        }
        let marks = self.taught().unwrap_or_default().marks();
        if !marks.is_empty() {
            // A lesson's marks take the place of an overlay's, but a dominator tree keeps its shape.
            if self.overlay == Some(Overlay::Dom) {
                draw_dominator_tree(&mut sketch, &Dominators::new(cfg));
            }
            mark_boxes(&mut sketch, |block| marks.get(&cfg.blocks[block]).map_or("·", String::as_str));
            return (sketch, "D defines  φ phi  × pruned".to_owned());
        }
        let legend = self.findings().map(|findings| findings.draw(graph, &mut sketch, selected));
        let of_run = self.mark_run(cfg, &mut sketch);
        (sketch, legend.or(of_run).unwrap_or_default())
    }

    fn assembly(&mut self, function: NodeId) -> Result<Vec<Row>, String> {
        let step = self.position.step;
        let basis = match assembly::basis(&self.timeline, function, self.position) {
            Ok(basis) => basis,
            Err(why_not) => return Ok(vec![Row::text(Tag::Comment, format_args!("@ {why_not}"))]),
        };
        let listing = assembly::listing(&mut self.timeline, function, basis.step, Default::default());
        self.timeline.seek(step);
        let earlier = (basis.step != step).then(|| format!("as at step {}, the last checkpoint", basis.step));
        let notice = basis.caveat.or(earlier).map(|notice| Row::text(Tag::Comment, format_args!("@ {notice}")));
        let lines = listing
            .map_err(|error| error.trim_start_matches("error: ").lines().next().unwrap_or_default().to_owned())?
            .lines;
        Ok(notice.into_iter().chain(lines.into_iter().map(|it| Row::Text(it.line))).collect())
    }
}

fn mark_bypass(sketch: &mut Sketch, cfg: &Cfg, Bypass { definition, read_in }: Bypass) -> Option<String> {
    let definition = cfg.find(definition)?;
    let path = cfg.path_avoiding(definition, cfg.find(read_in)?)?;
    let mut marks = vec!["·".to_owned(); cfg.len()];
    path.iter().zip(1..).for_each(|(&block, number)| marks[block] = format!("{number}"));
    marks[definition] = "D".to_owned();
    mark_boxes(sketch, |block| &marks[block]);
    Some(format!("path 1…{} misses definition D", path.len()))
}

/// The CFG for `draw::layout`, with a box for each of `cfg.blocks`.
pub fn sketch(graph: &Graph, cfg: &Cfg) -> Sketch {
    let sketch_box = |&block: &NodeId| {
        let labels: Vec<String> = match graph.terminator(block) {
            Some(switch) if graph.op(switch) == Op::Switch => {
                let cases = graph.cases(switch).map(|(constant, _)| print::value(graph, constant).to_string());
                std::iter::once("else".to_owned()).chain(cases).collect()
            }
            Some(table) if graph.op(table) == Op::ArmTable => {
                let entries = (0..graph.successors(block).count() - 1).map(|index| index.to_string());
                std::iter::once("else".to_owned()).chain(entries).collect()
            }
            Some(exit) if graph.mnemonic(exit) == "invoke" => vec!["ok".to_owned(), "unwind".to_owned()],
            Some(exit) if graph.op(exit) == Op::OpaqueExit => Vec::new(),
            _ if graph.successors(block).count() == 2 => vec!["T".to_owned(), "F".to_owned()],
            _ => Vec::new(),
        };
        let labels = labels.into_iter().chain(std::iter::repeat(String::new()));
        let edges =
            graph.successors(block).zip(labels).filter_map(|(to, label)| Some(SketchEdge { to: cfg.find(to)?, label }));
        SketchBox { label: print::value(graph, block).text()[1..].to_owned(), edges: edges.collect() }
    };
    Sketch { boxes: cfg.blocks.iter().map(sketch_box).collect(), is_tree: false }
}

fn prefixed(prefix: impl std::fmt::Display, rest: &Line) -> Row {
    let mut line = Line::default();
    line.plain(prefix).append(rest);
    Row::Text(line)
}
