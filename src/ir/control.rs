//! What a recording shares with those who watch it: its progress, and the ways to stop it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::{Editor, Graph, NodeId, PassRun, Step};
use crate::source::Span;

/// Lets another thread watch and cancel a recording.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    step: AtomicU32,
    /// Where in the source the latest rewrite is.
    offset: AtomicU32,
    /// Kept up only if someone is watching.
    progress: Option<Mutex<Progress>>,
    pub(super) trap: Option<Trap>,
}

/// What to call from within the pass that creates the node with this number.
#[derive(Clone, Copy, Debug)]
pub struct Trap {
    pub number: u32,
    pub spring: fn(&Editor, NodeId),
}

/// The run that a recording has come to.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub pass: String,
    pub function: Option<String>,
    /// How many functions the front end defined.
    pub functions: usize,
    /// How many runs of the pipeline's rows have begun. One on the module counts for each function.
    pub runs: usize,
    /// How much of another compiler's dumps has been read. The total is 0 if it is not known.
    pub bytes_done: u64,
    pub bytes_total: u64,
}

impl Control {
    pub fn watched() -> Control {
        Control { progress: Some(Mutex::default()), ..Control::default() }
    }

    pub fn with_trap(trap: Option<Trap>) -> Control {
        Control { trap, ..Control::default() }
    }

    pub fn progress(&self) -> Option<Progress> {
        Some(self.progress.as_ref()?.lock().ok()?.clone())
    }

    pub fn offset(&self) -> u32 {
        self.offset.load(Ordering::Relaxed)
    }

    pub(super) fn report_rewrite(&self, step: Step, span: Span) {
        self.step.store(step, Ordering::Relaxed);
        self.offset.store(span.start, Ordering::Relaxed);
    }

    pub(super) fn report_bytes(&self, done: u64, total: u64) {
        let Some(Ok(mut progress)) = self.progress.as_ref().map(Mutex::lock) else { return };
        (progress.bytes_done, progress.bytes_total) = (done, total);
    }

    pub(super) fn report_run(&self, graph: &Graph, run: &PassRun) {
        let Some(Ok(mut progress)) = self.progress.as_ref().map(Mutex::lock) else { return };
        if progress.functions == 0 {
            progress.functions = graph.defined_functions().count();
        }
        if run.row.is_some() {
            progress.runs += if run.function.is_some() { 1 } else { progress.functions };
        }
        (progress.pass, progress.function) = (run.name.to_string(), run.function.map(|it| graph.name(it)));
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// How many edits have been recorded so far.
    pub fn step(&self) -> Step {
        self.step.load(Ordering::Relaxed)
    }
}

/// What the editor unwinds with to stop a pass from outside. The driver catches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupted {
    Cancelled,
    OverBudget,
}
