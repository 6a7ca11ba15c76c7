//! The thread that holds the machine, with a graph of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::Notify;
use crate::debugger::Timeline;
use crate::debugger::command::Motion;
use crate::interp::stepper::{self, Goal, Invocation, State, Stepper};
use crate::ir::Step;

/// How many instructions run between two looks at whether to stop.
const SLICE: u64 = 1 << 12;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);

pub struct Launch {
    pub basis: Step,
    pub invocation: Invocation,
    pub input: Arc<[u8]>,
}

pub enum Order {
    Start(Launch, Goal),
    Move(Motion),
    Reach(Goal),
}

/// Why the program stands where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It does not: this is a glimpse of it on its way.
    Running,
    Arrived,
    Interrupted,
    OutOfFuel,
}

pub struct Answer {
    pub state: State,
    pub pause: Pause,
    /// The user sent it there, and not a move to another pass.
    pub is_asked_for: bool,
}

struct Request {
    order: Order,
    ticket: Ticket,
}

#[derive(Clone, Copy)]
struct Ticket {
    /// Counted from 1.
    number: u64,
    fuel: u64,
    is_asked_for: bool,
}

/// Its thread ends when it is dropped.
pub struct Worker {
    requests: Sender<Request>,
    answers: Receiver<(u64, Answer)>,
    sent: u64,
    /// Nothing more is wanted of the requests up to this one.
    settled: u64,
    /// Those up to this one are to stop at once.
    interrupted: Arc<AtomicU64>,
}

impl Worker {
    pub fn new(timeline: Timeline, notify: Option<Notify>) -> Worker {
        let ((requests, pending), (replies, answers)) = (mpsc::channel(), mpsc::channel());
        let interrupted = Arc::new(AtomicU64::new(0));
        let server = Server { pending, replies, interrupted: interrupted.clone(), notify };
        thread::spawn(move || server.serve(timeline));
        Worker { requests, answers, sent: 0, settled: 0, interrupted }
    }

    pub fn send(&mut self, order: Order, fuel: u64, is_asked_for: bool) {
        self.sent += 1;
        _ = self.requests.send(Request { order, ticket: Ticket { number: self.sent, fuel, is_asked_for } });
    }

    pub fn is_busy(&self) -> bool {
        self.settled < self.sent
    }

    pub fn interrupt(&self) {
        self.interrupted.store(self.sent, Ordering::Relaxed);
    }

    /// Interrupts it, and wants no answer.
    pub fn abandon(&mut self) {
        self.interrupt();
        self.settled = self.sent;
    }

    /// The next answer that is still wanted, if there is one; or if there will be, when it `waits`.
    pub fn receive(&mut self, waits: bool) -> Option<Answer> {
        while self.is_busy() {
            let (number, answer) =
                if waits { self.answers.recv().expect("the worker answers") } else { self.answers.try_recv().ok()? };
            if number > self.settled {
                self.settled = number - u64::from(answer.pause == Pause::Running);
                return Some(answer);
            }
        }
        None
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.interrupt();
    }
}

struct Server {
    pending: Receiver<Request>,
    replies: Sender<(u64, Answer)>,
    interrupted: Arc<AtomicU64>,
    notify: Option<Notify>,
}

/// What calls for a fresh machine: other code, or a place that is behind this one.
struct Afresh(Option<Launch>, Goal, Ticket);

impl Server {
    fn serve(&self, mut timeline: Timeline) -> Option<()> {
        let Request { order: Order::Start(mut launch, mut goal), mut ticket } = self.pending.recv().ok()? else {
            unreachable!("a program is started first")
        };
        loop {
            timeline.seek(launch.basis);
            let Afresh(other, next_goal, next_ticket) =
                stepper::start(timeline.graph(), &launch.invocation, &launch.input, |stepper| {
                    self.pursue(stepper, &goal, ticket);
                    self.serve_forwards(stepper)
                })?;
            (launch, goal, ticket) = (other.unwrap_or(launch), next_goal, next_ticket);
        }
    }

    fn serve_forwards(&self, stepper: &mut Stepper) -> Option<Afresh> {
        loop {
            let Request { order, ticket } = self.pending.recv().ok()?;
            let goal = match order {
                Order::Start(launch, goal) => return Some(Afresh(Some(launch), goal, ticket)),
                Order::Reach(goal) => goal,
                Order::Move(motion) => goal_of(motion, stepper),
            };
            match goal {
                // What has been executed once is known to take no longer than it did.
                Goal::Count(count) if count < stepper.executed() && !self.is_interrupted(ticket) => {
                    return Some(Afresh(None, goal, Ticket { fuel: u64::MAX, ..ticket }));
                }
                _ => self.pursue(stepper, &goal, ticket),
            }
        }
    }

    fn pursue(&self, stepper: &mut Stepper, goal: &Goal, ticket: Ticket) {
        let (mut fuel, mut last_news) = (ticket.fuel, Instant::now());
        let pause = loop {
            let slice = fuel.min(SLICE);
            if self.is_interrupted(ticket) {
                break Pause::Interrupted;
            } else if stepper.run_to(goal, slice) {
                break Pause::Arrived;
            } else if fuel == slice {
                break Pause::OutOfFuel;
            }
            fuel -= slice;
            if self.notify.is_some() && last_news.elapsed() > PROGRESS_INTERVAL {
                self.answer(stepper, Pause::Running, ticket);
                last_news = Instant::now();
            }
        };
        self.answer(stepper, pause, ticket);
    }

    fn is_interrupted(&self, ticket: Ticket) -> bool {
        self.interrupted.load(Ordering::Relaxed) >= ticket.number
    }

    fn answer(&self, stepper: &Stepper, pause: Pause, Ticket { number, is_asked_for, .. }: Ticket) {
        _ = self.replies.send((number, Answer { state: stepper.state(), pause, is_asked_for }));
        self.notify.iter().for_each(|notify| notify());
    }
}

fn goal_of(motion: Motion, stepper: &Stepper) -> Goal {
    match motion {
        Motion::Forwards(count) => Goal::Count(stepper.executed().saturating_add(count)),
        Motion::Backwards(count) => Goal::Count(stepper.executed().saturating_sub(count)),
        Motion::At(count) => Goal::Count(count),
        Motion::Over => Goal::Depth(stepper.depth()),
        Motion::BackOver => Goal::Count(stepper.before_in_call()),
        Motion::Out => Goal::Depth(stepper.depth().saturating_sub(1)),
        Motion::Block => Goal::Block,
        Motion::BackBlock => Goal::Count(stepper.last_block_entry()),
        Motion::End => Goal::End,
        Motion::To(_) => unreachable!("the debugger finds its instructions first"),
    }
}
