//! Shrinks a module that fails to a small one that fails in the same way.
//!
//! It is delta debugging, after Zeller and Hildebrandt: make one kind of cut in many places at once, keep the result
//! if it still fails, and otherwise try fewer places. A cut need not keep the program's meaning, nor even leave it
//! valid, since `failure` judges each candidate. It judges the printed text, so that the output is just what failed.

mod command;
mod cut;
mod failure;
mod seen;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use command::TestCommand;
pub use failure::{Diagnosis, Failure, Setting};

use crate::ir::{Editor, Graph, Op, Set, Stage, print};
use crate::pipeline::{self, Options, Pipeline};
use crate::source::Source;
use cut::{CUTS, Cut, Site};
use seen::Seen;

/// Sound passes that often do the work of many cuts.
const SIMPLIFIERS: [&str; 6] = ["dce", "mem2reg", "simplifycfg", "sccp", "instcombine", "gvn"];

/// The smallest failing module so far, and what it takes to make it fail.
pub struct Best {
    pub text: String,
    pub size: Size,
    pub options: Options,
}

/// Compared field by field. Only a smaller candidate is kept, so the search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub instructions: usize,
    /// Functions, globals and arguments.
    entities: usize,
    /// Operands that are not constants.
    references: usize,
    bytes: usize,
}

/// Told after each candidate.
pub struct Progress<'a> {
    pub best: &'a Best,
    pub is_better: bool,
    pub trials: usize,
    /// What is being cut.
    pub subject: &'static str,
}

/// `best` shows `failure`. If the setting's control is cancelled, this returns the best so far.
pub fn reduce(best: Best, failure: Failure, setting: &Setting, progress: &mut dyn FnMut(Progress)) -> Best {
    let mut reducer = Reducer { best, failure, setting, progress, rejected: Set::default(), trials: 0 };
    // All kinds of cut are tried coarsely before any is tried finely, when the module is small and trials are quick.
    let mut parts = 1;
    while !setting.control.is_cancelled() {
        let before = reducer.best.size;
        reducer.shrink_pipeline();
        reducer.simplify();
        let most_sites = CUTS.iter().map(|cut| reducer.sweep(cut, parts)).max().unwrap_or(0);
        reducer.drop_types();
        if parts >= most_sites && reducer.best.size == before {
            break;
        }
        parts = parts.saturating_mul(2);
    }
    reducer.best
}

struct Reducer<'a> {
    best: Best,
    failure: Failure,
    setting: &'a Setting<'a>,
    progress: &'a mut dyn FnMut(Progress),
    /// Digests of the texts that do not fail with the present pipeline.
    rejected: Set<[u8; 16]>,
    trials: usize,
}

impl Reducer<'_> {
    /// Divides the sites of `cut` into `parts`, tries each part, and returns how many sites there were.
    fn sweep(&mut self, cut: &Cut, parts: usize) -> usize {
        let Some(mut graph) = self.graph().filter(|_| parts >= cut.least_parts) else { return usize::MAX };
        let seen = if cut.needs_values { self.values_in(&graph) } else { Seen::default() };
        // Users go before what they use.
        let sites: Vec<Site> = (cut.sites)(&graph, &seen).into_iter().rev().collect();
        for part in sites.chunks(sites.len().div_ceil(parts).max(1)) {
            let edited = self.try_edit(&graph, cut.subject, |editor| part.iter().for_each(|&it| cut.make(editor, it)));
            graph = edited.unwrap_or(graph);
        }
        sites.len()
    }

    fn values_in(&self, graph: &Graph) -> Seen {
        self.failure.fuel().map_or_else(Seen::default, |fuel| Seen::in_run(graph, self.setting.input, fuel))
    }

    fn simplify(&mut self) {
        for name in SIMPLIFIERS {
            let is_valid = |graph: &Graph| crate::analysis::verify_module(graph).is_empty();
            let Some(graph) = self.graph().filter(is_valid) else { return };
            let pipeline = Pipeline::parse(name).expect("it is a pass");
            let options = Options { pipeline, verify_each: false, ..self.best.options.clone() };
            self.try_edit(&graph, name, |editor| {
                for function in editor.defined_functions().collect::<Vec<_>>() {
                    _ = pipeline::run_middle_end(editor, function, &options);
                }
            });
        }
    }

    /// Drops passes of the middle end, and switches off those of the back end that can be.
    fn shrink_pipeline(&mut self) {
        for index in (0..self.best.options.pipeline.rows.len()).rev() {
            let mut options = self.best.options.clone();
            let row = &mut options.pipeline.rows[index];
            if row.stage == Stage::MiddleEnd {
                options.pipeline.rows.remove(index);
            } else if row.is_enabled && !row.is_required() {
                row.is_enabled = false;
            } else {
                continue;
            }
            let is_better = self.failure.is_shown_by(&self.best.text, &options, self.setting);
            if is_better {
                self.best.options = options;
                self.rejected.clear();
            }
            self.tell("passes", is_better);
        }
    }

    /// A named type is no node, so it is cut from the text.
    fn drop_types(&mut self) {
        let text = &self.best.text;
        let is_used = |line: &&str| {
            let Some((name, _)) = line.split_once(" = type ").filter(|_| line.starts_with('%')) else { return true };
            let is_whole =
                |at: usize| !text[at + name.len()..].starts_with(|it: char| it.is_alphanumeric() || it == '.');
            text.match_indices(name).filter(|found| is_whole(found.0)).nth(1).is_some()
        };
        let text = text.split_inclusive('\n').filter(is_used).collect::<String>().trim_start().to_owned();
        self.try_text(Size { bytes: text.len(), ..self.best.size }, text, "types");
    }

    fn graph(&self) -> Option<Graph> {
        if self.setting.control.is_cancelled() { None } else { load(&self.best.text) }
    }

    /// The edited copy of `graph`, if that is the new best. An edit of invalid IR may panic, and is then no good.
    fn try_edit(&mut self, graph: &Graph, subject: &'static str, edit: impl FnOnce(&mut Editor)) -> Option<Graph> {
        if self.setting.control.is_cancelled() {
            return None;
        }
        let mut graph = graph.clone();
        let printed = pipeline::guard("reduce", || {
            edit(&mut Editor::new(&mut graph, self.setting.control.clone()));
            print::module(&graph)
        });
        let text = printed.ok()?;
        self.try_text(Size::of(&graph, &text), text, subject).then_some(graph)
    }

    fn try_text(&mut self, size: Size, text: String, subject: &'static str) -> bool {
        if size >= self.best.size || !self.rejected.insert(md5::compute(&text).0) {
            return false;
        }
        let is_better = self.failure.is_shown_by(&text, &self.best.options, self.setting);
        if is_better {
            (self.best.text, self.best.size) = (text, size);
        }
        self.tell(subject, is_better);
        is_better
    }

    fn tell(&mut self, subject: &'static str, is_better: bool) {
        self.trials += 1;
        (self.progress)(Progress { best: &self.best, is_better, trials: self.trials, subject });
    }
}

impl Size {
    fn of(graph: &Graph, text: &str) -> Size {
        let body = || graph.functions().flat_map(|function| graph.body(function));
        let arguments = graph.functions().map(|function| graph.signature(function).params.len());
        let operands = body().flat_map(|node| graph.operands(node)).filter_map(|operand| operand.value.node());
        Size {
            instructions: body().count(),
            entities: graph.globals().chain(graph.functions()).count() + arguments.sum::<usize>(),
            references: operands.filter(|&node| graph.op(node) != Op::Function).count(),
            bytes: text.len(),
        }
    }
}

fn source_of(text: &str) -> Arc<Source> {
    Arc::new(Source::from_text("reduced.ll", text))
}

/// The module as it is written, valid or not.
fn load(text: &str) -> Option<Graph> {
    let mut graph = Graph::default();
    let read = crate::ir::read::read(&source_of(text), &mut Editor::new(&mut graph, Default::default()));
    read.ok().map(|()| graph)
}
