//! The states of another compiler's pipeline, as IR that can be verified, run and compiled.
//!
//! The record holds only words. `text` prints what stands at the end of a run, `ir::read` reads that into a graph of
//! its own, and each node of that leads back to the record's by its line.

mod obstacle;
mod omissions;
mod text;

use std::sync::Arc;

pub use obstacle::{Missing, Obstacle};

use super::Imported;
use crate::analysis::{Bypass, Fault, verify_function, verify_module};
use crate::ir::{Edit, Editor, Graph, Journal, Map, NodeId, Op, PassRun, Set, Site, Stage, Step, print, read};
use crate::source::{Diagnostic, Source, Span, printable};

/// The end of `run`, where `graph` stands.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub graph: &'a Graph,
    pub journal: &'a Journal,
    pub imported: &'a Imported,
    pub run: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Portion {
    /// With only the outlines of what it names, so that it costs its own size and not the module's.
    Function(NodeId),
    /// At least `main`, the function that the pass ran on, and all that they lead to.
    Program,
    Module,
}

/// Valid IR, but for any function with a line that is beyond us, which can be neither run nor compiled.
pub struct State {
    pub graph: Graph,
    refusal: Option<Fault>,
    source: Source,
    /// The record's node for each line of `source`, and for each argument and variable of `graph`.
    lines: Vec<NodeId>,
    locals: Map<NodeId, NodeId>,
}

impl Moment<'_> {
    pub fn read(self, portion: Portion) -> Result<State, Obstacle> {
        let is_within = |&symbol: &NodeId| !matches!(portion, Portion::Function(function) if function != symbol);
        if let Some(node) = self.imported.repeated(self.run).filter(is_within) {
            let message = format!("{} is defined twice, and only the first is shown", print::value(self.graph, node));
            return Err(Obstacle::Invalid(vec![Fault { node, message, bypass: None }]));
        }
        let (text, lines) = text::print(self, portion).map_err(Obstacle::Incomplete)?;
        let (source, mut graph) = (Source::from_text("state.ll", &text), Graph::default());
        let mut editor = Editor::new(&mut graph, Arc::default());
        editor.begin_pass(PassRun::new("read", Stage::FrontEnd), Step::MAX);
        let outcome = if self.is_file() { read::read } else { read::read_excerpt }(&source, &mut editor);
        let mut state = State { graph, refusal: None, source, lines, locals: Map::default() };
        if let Err(errors) = outcome {
            return Err(self.judge_errors(&state, &errors));
        }
        state.pair_locals(self.graph);
        let faults = match portion {
            Portion::Function(function) => match state.graph.function_named(&self.graph.name(function)) {
                Some(copy) => verify_function(&state.graph, copy),
                None => {
                    let message = format!("the header of {} is not supported", print::value(self.graph, function));
                    return Err(Obstacle::Beyond(Fault { node: function, message, bypass: None }));
                }
            },
            Portion::Program | Portion::Module => verify_module(&state.graph),
        };
        self.judge_faults(state, faults)
    }

    /// What the verifier has against the state. Of one that is incomplete or beyond us, it has nothing.
    pub fn faults(self, portion: Portion) -> Vec<Fault> {
        match self.read(portion) {
            Err(Obstacle::Unreadable(faults) | Obstacle::Invalid(faults)) => faults,
            _ => Vec::new(),
        }
    }

    fn is_file(self) -> bool {
        self.imported.runs[self.run].is_file
    }

    /// LLVM spells even broken IR rightly, so in its log a line that we cannot read is our lack, and not its fault.
    fn is_beyond_us(self, why: &Diagnostic, line: &str) -> bool {
        why.is_unsupported || !(self.is_file() || is_marked_broken(line))
    }

    fn judge_errors(self, state: &State, errors: &[Diagnostic]) -> Obstacle {
        let fault = |it: &Diagnostic| Fault { node: state.node_at(it.span), message: it.message.clone(), bypass: None };
        let line = |it: &Diagnostic| state.source.slice(state.source.line_span(state.source.line_at(it.span.start)));
        let is_beyond = |error: &&Diagnostic| self.is_beyond_us(error, line(error));
        match errors.iter().find(|error| error.is_unsupported).or(errors.iter().find(is_beyond)) {
            Some(error) => Obstacle::Beyond(fault(error)),
            None => {
                let unread = errors.iter().position(|it| it.is_syntax && !is_marked_broken(line(it)));
                obstacle_of(errors.iter().map(fault).collect(), unread)
            }
        }
    }

    /// Any other fault in a function with a line that is beyond us may only follow from that line.
    fn judge_faults(self, mut state: State, faults: Vec<Fault>) -> Result<State, Obstacle> {
        let graph = &state.graph;
        let is_beyond =
            |it: &Fault| graph.opaque_line(it.node).is_some_and(|line| self.is_beyond_us(&line.why, &line.text));
        let (refusals, mut faults): (Vec<Fault>, Vec<Fault>) = faults.into_iter().partition(is_beyond);
        let refused: Set<Option<NodeId>> = refusals.iter().map(|it| graph.function_of(it.node)).collect();
        faults.retain(|fault| !refused.contains(&graph.function_of(fault.node)));
        if !faults.is_empty() {
            let is_unread = |it: &Fault| graph.opaque_line(it.node).is_some_and(|line| !is_marked_broken(&line.text));
            let unread = faults.iter().position(is_unread);
            return Err(obstacle_of(faults.iter().map(|fault| state.carry_over(fault)).collect(), unread));
        }
        state.refusal = refusals.first().map(|fault| state.carry_over(fault));
        Ok(state)
    }

    /// `error`, which is about the graph of `state`, as one about the record.
    pub fn locate(self, state: &State, error: &Diagnostic) -> Diagnostic {
        if error.span.is_none() {
            return error.clone();
        }
        let located = self.diagnostic(state.node_at(error.span), state.with_record_ids(&error.message));
        Diagnostic { help: error.help.clone(), is_unsupported: error.is_unsupported, ..located }
    }

    /// Quotes the line of `node` with its place in the dumps, and points at the source if that is known.
    pub fn diagnostic(self, node: NodeId, message: String) -> Diagnostic {
        let quotation = format!("{}: {node} {}", self.place_of(node), print::node(self.graph, node));
        Diagnostic { quotations: vec![quotation], ..Diagnostic::at(self.graph.span(node), message) }
    }

    /// The line of `node` in this run's dump, if it is news there, or else the start of that dump.
    fn place_of(self, node: NodeId) -> String {
        let (journal, run) = (self.journal, &self.journal.runs()[self.run]);
        let is_shown = |edit: &Edit| edit.node() == node && !matches!(edit, Edit::Erase { .. });
        let edit = (run.begin + 1..=run.end).find(|&step| is_shown(journal.edit(step)));
        let origin = self.imported.runs[self.run];
        match edit.map_or(origin.site, |step| journal.rewrites()[journal.rewrite_at(step)].location) {
            Site::Outside { file, .. } if edit.is_none() && origin.is_file => printable(self.graph.text(file)).into(),
            Site::Outside { file, line } => format!("{}:{line}", printable(self.graph.text(file))),
            Site::Own(location) => location.to_string(),
        }
    }
}

/// These are what LLVM prints for an operand that is gone.
fn is_marked_broken(line: &str) -> bool {
    line.contains("<badref>") || line.contains("<null operand!>")
}

/// If the fault at `unread` is text that cannot be parsed, the others may only follow from it.
fn obstacle_of(mut faults: Vec<Fault>, unread: Option<usize>) -> Obstacle {
    let Some(unread) = unread else { return Obstacle::Invalid(faults) };
    faults[..=unread].rotate_right(1);
    Obstacle::Unreadable(faults)
}

impl State {
    /// The record's node that `node` was read from.
    pub fn origin(&self, node: NodeId) -> NodeId {
        self.locals.get(&node).copied().unwrap_or_else(|| self.node_at(self.graph.written_at(node)))
    }

    /// The first line that is beyond us.
    pub fn refusal(&self) -> Option<Obstacle> {
        self.refusal.clone().map(Obstacle::Beyond)
    }

    fn node_at(&self, span: Span) -> NodeId {
        self.lines[(self.source.line_at(span.start) - 1).min(self.lines.len() - 1)]
    }

    /// Arguments and variables have no lines of their own.
    fn pair_locals(&mut self, record: &Graph) {
        for copy in self.graph.defined_functions() {
            let function = self.origin(copy);
            if record.op(function) == Op::Function {
                self.locals.extend(self.graph.arguments(copy).zip(record.arguments(function)));
                let named: Map<String, NodeId> = record.variables(function).map(|it| (record.name(it), it)).collect();
                let variables = self.graph.variables(copy);
                self.locals.extend(variables.filter_map(|it| Some((it, *named.get(&self.graph.name(it))?))));
            }
        }
    }

    fn carry_over(&self, Fault { node, message, bypass }: &Fault) -> Fault {
        let bypass =
            bypass.map(|it| Bypass { definition: self.origin(it.definition), read_in: self.origin(it.read_in) });
        Fault { node: self.origin(*node), message: self.with_record_ids(message), bypass }
    }

    /// A message calls a nameless node by its id, as in `store #12`, and ours would mean nothing to the user.
    fn with_record_ids(&self, message: &str) -> String {
        let mut pieces = message.split('#');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit());
            let node = piece[..piece.len() - rest.len()].parse().ok().and_then(|it| self.graph.node_numbered(it));
            match node.filter(|&node| text.ends_with(&format!("{} ", self.graph.mnemonic(node)))) {
                Some(node) => format!("{text}{}{rest}", self.origin(node)),
                None => format!("{text}#{piece}"),
            }
        })
    }
}
