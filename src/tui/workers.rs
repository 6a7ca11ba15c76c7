//! The work that happens off the drawing thread, and the messages that it sends back.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::debugger::assembly::{self, Listing};
use crate::debugger::{Reply, Timeline};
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
    Compared(Arc<Control>, Result<Reply, String>),
    /// The syntax tree is there.
    Parsed(Arc<Control>),
}

/// Two graphs at the end of one record: one for the cursor, and one for the assembler.
pub struct Recording(pub Timeline, pub Timeline);

pub fn read_keys(sender: Sender<Message>) {
    thread::spawn(move || {
        while let Ok(event) = next_event() {
            event.into_iter().for_each(|event| _ = sender.send(Message::Terminal(event)));
        }
        _ = sender.send(Message::TerminalLost);
    });
}

/// Held by whoever may read the terminal, and by whoever is next, so that the reader cannot keep it for ever.
static KEYBOARD: Mutex<()> = Mutex::new(());
static QUEUE: Mutex<()> = Mutex::new(());

fn take_keyboard() -> impl Sized {
    let _next = QUEUE.lock();
    KEYBOARD.lock()
}

fn next_event() -> std::io::Result<Option<crossterm::event::Event>> {
    /// A key ends the wait at once. This is only how long an editor may have to wait for the keyboard.
    const TURN: Duration = Duration::from_millis(100);
    let _keyboard = take_keyboard();
    crossterm::event::poll(TURN)?.then(crossterm::event::read).transpose()
}

/// Leaves what is typed meanwhile to `work`.
pub fn without_reading_keys<T>(work: impl FnOnce() -> T) -> T {
    let _keyboard = take_keyboard();
    work()
}

/// Work in progress. Dropping it cancels the work.
pub struct Job(pub Arc<Control>);

impl Job {
    pub fn is(&self, control: &Arc<Control>) -> bool {
        Arc::ptr_eq(&self.0, control)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub fn record(source: Arc<Source>, options: Options, sender: Sender<Message>) -> Job {
    let control = Arc::new(Control::watched());
    let job = Job(control.clone());
    thread::spawn(move || {
        let options = options.refreshed().map_err(|error| vec![error]);
        let outcome = match options.and_then(|options| pipeline::record(source.clone(), options, control.clone())) {
            Ok((graph, record)) => {
                let timeline = Timeline::new(graph, record);
                timeline.index();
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

enum Order {
    Compile(Request),
    /// Work that gets a copy of the graph, and a thread.
    Lend(Box<dyn FnOnce(Timeline) + Send>),
    /// Freeing a long listing takes longer than a frame.
    Discard(Assembly),
}

/// Compiles functions from its own copy of the graph. Its thread ends when it is dropped.
pub struct Assembler(Sender<Order>);

impl Assembler {
    pub fn new(timeline: Timeline, sender: Sender<Message>) -> Assembler {
        let (orders, pending) = mpsc::channel();
        thread::spawn(move || {
            let mut compiler = Compiler { timeline, recent: Vec::new() };
            for order in pending {
                match order {
                    // A later request has cancelled all that came before it.
                    Order::Compile(request) if request.control.is_cancelled() => {}
                    Order::Compile(request) => {
                        let answer = compiler.answer(&request);
                        if !request.control.is_cancelled() {
                            _ = sender.send(Message::Assembled(request.control, answer));
                        }
                    }
                    Order::Lend(work) => {
                        let copy = compiler.timeline.clone();
                        thread::spawn(move || work(copy));
                    }
                    Order::Discard(assembly) => drop(assembly),
                }
            }
        });
        Assembler(orders)
    }

    pub fn request(&self, function: NodeId, step: Step, baseline: Baseline) -> Job {
        let control = Arc::new(Control::default());
        _ = self.0.send(Order::Compile(Request { function, step, baseline, control: control.clone() }));
        Job(control)
    }

    pub fn lend_copy(&self, work: Box<dyn FnOnce(Timeline) + Send>) {
        _ = self.0.send(Order::Lend(work));
    }

    pub fn discard(&self, assembly: Assembly) {
        _ = self.0.send(Order::Discard(assembly));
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
        let Some(before) = before.filter(|before| !Arc::ptr_eq(before, &listing)) else {
            return Ok(Assembly { is_changed: vec![false; listing.lines.len()], listing, growth: 0 });
        };
        let mut input = InternedInput::default();
        input.update_before(before.lines.iter().map(|it| it.line.text()));
        input.update_after(listing.lines.iter().map(|it| it.line.text()));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let is_changed = (0..listing.lines.len() as u32).map(|line| diff.is_added(line)).collect();
        let growth = listing.instruction_count as isize - before.instruction_count as isize;
        Ok(Assembly { listing, is_changed, growth })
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
