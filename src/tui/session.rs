//! One record on screen: the debugger, the selection that all panes share, and the live assembly.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::SystemTime;

use super::bisect::Bisection;
use super::workers::{Assembler, Assembly, Baseline, Job, Message, Recording};
use crate::debugger::assembly::Basis;
use crate::debugger::{At, Continued, Debugger, Position, assembly, compare_methods, is_unasked};
use crate::ir::{Control, NodeId, Stage, Step};
use crate::source::Diagnostic;

pub struct Session {
    pub debugger: Debugger,
    /// What stands for the chosen node at the cursor; or, if nothing is chosen, what the pass is working on.
    pub selection: Option<NodeId>,
    /// Where jumps started from.
    pub trail: Vec<NodeId>,
    pub arm: LiveArm,
    pub notices: Vec<Diagnostic>,
    /// The search for the fault, while it goes on.
    pub bisection: Option<Bisection>,
    /// The comparison of the ways out of SSA, likewise.
    pub comparison: Option<Job>,
    pub tree: Parsing,
    pub began: SystemTime,
}

/// The syntax tree is parsed only if its pane is opened.
pub enum Parsing {
    NotBegun,
    UnderWay(Job),
    Done,
}

pub struct LiveArm {
    assembler: Assembler,
    /// The function, the step and the run of the latest request.
    asked: Option<(NodeId, Step, usize)>,
    /// What the latest request is made from.
    pub basis: Option<Basis>,
    job: Option<Job>,
    /// The last answer, which stays up while the next is on its way.
    pub shown: Result<Assembly, String>,
}

impl Session {
    pub fn new(Recording(timeline, copy): Recording, sender: Sender<Message>) -> Session {
        let mut debugger = Debugger::new(timeline);
        debugger.move_to(debugger.first_state());
        let news = sender.clone();
        debugger.run_in_background(Arc::new(move || _ = news.send(Message::Ran)));
        let chosen = debugger.faults().first().map(|fault| fault.node);
        debugger.choose_function(chosen.and_then(|node| debugger.graph().function_of(node)));
        Session::start(debugger, chosen, Assembler::new(copy, sender), Baseline::None)
    }

    /// Keeps the place, breakpoints and selection of `old`, and returns warnings about those that have shifted.
    /// Its first listing is compared with the last of `old`, to show what the change did. If the cursor stood just
    /// before the row that has been `switched` on, it goes to the end of that.
    pub fn after(
        old: &Session,
        Recording(timeline, copy): Recording,
        switched: Option<usize>,
        sender: Sender<Message>,
    ) -> (Session, Vec<String>) {
        let Continued { mut debugger, chosen, warnings } =
            Debugger::continue_from(timeline, &old.debugger, old.chosen());
        let Position { run, at, .. } = debugger.position();
        let runs = debugger.journal().runs();
        let is_next =
            |&switched: &usize| at == At::End && run < switched && runs[run + 1..switched].iter().all(is_unasked);
        if let Some(switched) = switched.and_then(|row| debugger.run_of(Some(row))).filter(is_next) {
            debugger.move_to(Position::end_of(debugger.journal(), switched));
            debugger.restart_program(false);
        }
        let baseline = old.arm.shown.as_ref().map_or(Baseline::None, |it| Baseline::Listing(it.listing.clone()));
        (Session::start(debugger, chosen, Assembler::new(copy, sender), baseline), warnings)
    }

    fn start(mut debugger: Debugger, chosen: Option<NodeId>, assembler: Assembler, baseline: Baseline) -> Session {
        debugger.chosen = chosen;
        let arm = LiveArm { assembler, asked: None, basis: None, job: None, shown: Err(String::new()) };
        let notices = debugger.record().notices(debugger.graph());
        let mut session = Session {
            bisection: None,
            comparison: None,
            tree: Parsing::NotBegun,
            began: SystemTime::now(),
            notices,
            debugger,
            selection: None,
            trail: Vec::new(),
            arm,
        };
        session.find_selection();
        session.request_assembly(baseline);
        session
    }

    pub fn has_choice(&self) -> bool {
        self.chosen().is_some()
    }

    pub fn chosen(&self) -> Option<NodeId> {
        self.debugger.chosen
    }

    pub fn choose(&mut self, node: Option<NodeId>) {
        self.debugger.chosen = node;
        self.find_selection();
    }

    /// Catches up with the debugger after its cursor or function may have changed.
    pub fn follow_cursor(&mut self) {
        self.comparison = None;
        self.debugger.restart_program(false);
        self.find_selection();
        let (position, function) = (self.debugger.position(), self.debugger.function());
        let run = &self.debugger.journal().runs()[position.run];
        let is_compared = run.stage == Stage::MiddleEnd && (run.function == function || run.is_inferred);
        self.request_assembly(if is_compared { Baseline::Step(run.begin) } else { Baseline::None });
    }

    fn find_selection(&mut self) {
        let (debugger, position) = (&self.debugger, self.debugger.position());
        let (graph, journal) = (debugger.graph(), debugger.journal());
        let edited = (position.at == At::Edit).then(|| journal.edit(position.step).node());
        let taught = position.lesson(journal).map(|lesson| lesson.node);
        let is_in_view = |&node: &NodeId| {
            let owner = graph.function_of(node).filter(|&function| graph.entry(function).is_some());
            graph.is_born(node) && (owner.is_none() || owner == debugger.function())
        };
        // At the edit that erases the chosen node, that node is what the user came to see, and not its heir.
        let chosen = debugger.chosen.map(|node| if edited == Some(node) { node } else { debugger.follow(node) });
        let first_work = || {
            let edited = (journal.runs()[position.run].begin + 1..=position.step).map(|step| journal.edit(step).node());
            edited.filter(|&node| graph.is_live(node) && graph.op(node).is_instruction()).find(is_in_view)
        };
        let warned = || {
            let warning = debugger.warnings().find(|note| position.at == At::End && note.run == position.run);
            warning.map(|note| note.node).filter(is_in_view)
        };
        let lasting = || self.selection.filter(|&node| graph.is_live(node)).filter(is_in_view);
        self.selection =
            chosen.filter(is_in_view).or(edited).or(taught).or_else(warned).or_else(first_work).or_else(lasting);
    }

    /// Starts the command `print methods` on a worker.
    pub fn compare_methods(&mut self, sender: Sender<Message>) {
        let (function, step) = (self.debugger.function(), self.debugger.position().step);
        let control = Arc::new(Control::default());
        self.comparison = Some(Job(control.clone()));
        self.arm.assembler.lend_copy(Box::new(move |mut timeline| {
            let reply = compare_methods(&mut timeline, function, step, &control);
            _ = sender.send(Message::Compared(control, reply));
        }));
    }

    /// A small file is parsed before the frame is drawn, and a large one on a worker.
    pub fn want_tree(&mut self, sender: &Sender<Message>) {
        const MOST_BYTES_AT_ONCE: usize = 16 * 1024;
        match self.tree {
            Parsing::NotBegun if self.debugger.record().source.text.len() <= MOST_BYTES_AT_ONCE => {
                self.tree = Parsing::Done
            }
            Parsing::NotBegun => {
                let (parse, sender, control) = (self.debugger.parse_ahead(), sender.clone(), Arc::<Control>::default());
                self.tree = Parsing::UnderWay(Job(control.clone()));
                std::thread::spawn(move || {
                    parse();
                    _ = sender.send(Message::Parsed(control));
                });
            }
            _ => {}
        }
    }

    pub fn has_tree(&self) -> bool {
        matches!(self.tree, Parsing::Done)
    }

    fn request_assembly(&mut self, baseline: Baseline) {
        let (arm, position) = (&mut self.arm, self.debugger.position());
        let function = self.debugger.function().ok_or_else(|| "The module defines no function.".to_owned());
        let basis = function.and_then(|it| Ok((it, assembly::basis(self.debugger.timeline(), it, position)?)));
        arm.basis = basis.as_ref().ok().map(|(_, basis)| basis.clone());
        match basis.map(|(function, basis)| (function, basis.step, position.run)) {
            Ok(wanted) if arm.asked == Some(wanted) => {}
            Ok(wanted @ (function, step, _)) => {
                if arm.asked.is_none_or(|asked| asked.0 != function) {
                    arm.show(Err(String::new()));
                }
                (arm.asked, arm.job) = (Some(wanted), Some(arm.assembler.request(function, step, baseline)));
            }
            Err(why_not) => {
                (arm.asked, arm.job) = (None, None);
                arm.show(Err(why_not));
            }
        }
    }
}

impl LiveArm {
    pub fn is_working(&self) -> bool {
        self.job.is_some()
    }

    /// Takes an answer unless it is to an older request, and says whether it did.
    pub fn receive(&mut self, control: &Arc<Control>, answer: Result<Assembly, String>) -> bool {
        self.job.take_if(|job| job.is(control)).map(|_| self.show(answer)).is_some()
    }

    fn show(&mut self, answer: Result<Assembly, String>) {
        if let Ok(old) = std::mem::replace(&mut self.shown, answer) {
            self.assembler.discard(old);
        }
    }
}
