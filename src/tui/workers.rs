//! The work that happens off the drawing thread, and the messages that it sends back.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::debugger::Timeline;
use crate::debugger::assembly::{self, Listing};
use crate::ir::{Control, NodeId, Step};
use crate::pipeline::{self, Options};
use crate::source::{Diagnostic, Source};

/// A result carries the control of its job, by which a late one is told from the latest.
pub enum Message {
    Terminal(crossterm::event::Event),
    TerminalLost,
    Saved,
    Bisecting(Arc<Control>, super::bisect::News),
    /// The running program has news.
    Ran,
    Recorded(Arc<Control>, Result<Box<Recording>, String>),
    Assembled(Arc<Control>, Result<Assembly, String>),
}

/// Two graphs at the end of one record: one for the cursor, and one for the assembler.
pub struct Recording(pub Timeline, pub Timeline);

pub fn read_keys(sender: Sender<Message>) {
    thread::spawn(move || {
        while let Ok(event) = crossterm::event::read() {
            _ = sender.send(Message::Terminal(event));
        }
        _ = sender.send(Message::TerminalLost);
    });
}

/// Work in progress. Dropping it cancels the work.
pub struct Job(pub Arc<Control>);

impl Job {
    pub fn is(&self, control: &Arc<Control>) -> bool {
        Arc::ptr_eq(&self.0, control)
    }

    pub fn edits_so_far(&self) -> Step {
        self.0.step()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub fn record(source: Arc<Source>, options: Options, sender: Sender<Message>) -> Job {
    let control = Arc::new(Control::default());
    let job = Job(control.clone());
    thread::spawn(move || {
        let outcome = match pipeline::record(source.clone(), options, control.clone()) {
            Ok((graph, record)) => {
                let timeline = Timeline::new(graph, record);
                Ok(Box::new(Recording(timeline.clone(), timeline)))
            }
            Err(errors) => Err(Diagnostic::render_all(&errors, Some(&source))),
        };
        _ = sender.send(Message::Recorded(control, outcome));
    });
    job
}

/// A listing, and how it differs from an earlier one.
pub struct Assembly {
    pub listing: Arc<Listing>,
    pub is_changed: Vec<bool>,
    pub growth: isize,
}

#[derive(Clone)]
pub enum Baseline {
    None,
    Step(Step),
    /// From the record before this one.
    Listing(Arc<Listing>),
}

struct Request {
    function: NodeId,
    step: Step,
    baseline: Baseline,
    control: Arc<Control>,
}

/// Compiles functions from its own copy of the graph. Its thread ends when it is dropped.
pub struct Assembler(Sender<Request>);

impl Assembler {
    pub fn new(timeline: Timeline, sender: Sender<Message>) -> Assembler {
        let (requests, pending) = mpsc::channel::<Request>();
        thread::spawn(move || {
            let mut compiler = Compiler { timeline, recent: Vec::new() };
            while let Ok(first) = pending.recv() {
                let latest = pending.try_iter().last().unwrap_or(first);
                _ = sender.send(Message::Assembled(latest.control.clone(), compiler.answer(&latest)));
            }
        });
        Assembler(requests)
    }

    pub fn request(&self, function: NodeId, step: Step, baseline: Baseline) -> Job {
        let control = Arc::new(Control::default());
        _ = self.0.send(Request { function, step, baseline, control: control.clone() });
        Job(control)
    }
}

struct Compiler {
    timeline: Timeline,
    /// Stepping asks again and again for the listing at the start of the pass.
    recent: Vec<((NodeId, Step), Arc<Listing>)>,
}

impl Compiler {
    const MOST_KEPT: usize = 3;

    fn answer(&mut self, request: &Request) -> Result<Assembly, String> {
        let listing = self.listing(request, request.step)?;
        let before = match &request.baseline {
            Baseline::None => None,
            Baseline::Step(step) => self.listing(request, *step).ok(),
            Baseline::Listing(before) => Some(before.clone()),
        };
        let before = before.as_ref().unwrap_or(&listing);
        let mut input = InternedInput::default();
        input.update_before(before.lines.iter().map(|it| it.line.text()));
        input.update_after(listing.lines.iter().map(|it| it.line.text()));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let is_changed = (0..listing.lines.len() as u32).map(|line| diff.is_added(line)).collect();
        let growth = listing.instruction_count as isize - before.instruction_count as isize;
        Ok(Assembly { listing: listing.clone(), is_changed, growth })
    }

    fn listing(&mut self, request: &Request, step: Step) -> Result<Arc<Listing>, String> {
        let key = (request.function, step);
        let listing = match self.recent.iter().position(|(kept, _)| *kept == key) {
            Some(index) => self.recent.remove(index).1,
            None => assembly::listing(&mut self.timeline, request.function, step, request.control.clone())?.into(),
        };
        self.recent.insert(0, (key, listing.clone()));
        self.recent.truncate(Self::MOST_KEPT);
        Ok(listing)
    }
}
