//! A graph that can stand at any step of a record. A clone moves on its own, so each thread can have one.

use std::sync::{Arc, OnceLock};

use super::lineage::Lives;
use super::spans::Spans;
use crate::ir::{Graph, Journal, Step};
use crate::pipeline::Record;

#[derive(Clone)]
pub struct Timeline {
    pub record: Arc<Record>,
    pub(super) graph: Graph,
    step: Step,
    /// Indexes of the whole record. Each is built when it is first needed, so a batch pays only for what it asks.
    lives: Arc<OnceLock<Lives>>,
    spans: Arc<OnceLock<Spans>>,
}

impl Timeline {
    /// `graph` stands at the end of `record`.
    pub fn new(graph: Graph, record: Record) -> Timeline {
        let (lives, spans) = Default::default();
        Timeline { step: record.journal.last_step(), graph, record: Arc::new(record), lives, spans }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn journal(&self) -> &Journal {
        &self.record.journal
    }

    pub fn step(&self) -> Step {
        self.step
    }

    pub fn seek(&mut self, step: Step) {
        self.record.journal.seek(&mut self.graph, self.step, step);
        self.step = step;
    }

    /// Builds the indexes now, so that no key has to wait for one.
    pub fn index(&self) {
        _ = (self.lives(), self.spans(), self.record.lineup());
    }

    pub(super) fn lives(&self) -> &Lives {
        self.lives.get_or_init(|| Lives::new(&self.graph, self.journal()))
    }

    pub fn spans(&self) -> &Spans {
        self.spans.get_or_init(|| Spans::new(&self.graph))
    }
}
