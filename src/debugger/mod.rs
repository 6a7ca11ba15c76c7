//! The debugger: a cursor over a record. It turns commands into data, and knows no terminal.

pub mod assembly;
pub mod bisect;
mod breakpoint;
mod breakpoint_list;
mod chains;
pub mod command;
mod completion;
mod condition;
mod course;
pub mod dag;
mod diff;
pub mod event;
mod execution;
mod explain;
mod input;
mod lesson;
mod lineage;
mod methods;
mod moves;
mod overlay;
mod partial;
mod position;
mod reload;
mod reply;
pub mod rows;
mod runs;
pub mod script;
pub mod shell;
mod spans;
mod stacks;
mod states;
mod symbols;
mod timeline;
mod tree;
mod views;
mod weave;
mod why;

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

pub use breakpoint::{Breakpoint, Trigger};
pub use chains::Chains;
pub use completion::completions;
pub use course::Course;
pub use diff::{Change, DiffRow};
pub use execution::{Execution, Pause};
pub use explain::explain_assembly;
pub use input::ProgramInput;
pub use lesson::Taught;
pub use methods::compare_methods;
pub use overlay::Overlay;
pub use partial::Partial;
pub use position::{At, Position};
pub use reload::Continued;
pub use reply::Reply;
pub use runs::{describe_analyses, is_unasked};
pub use spans::is_shown;
pub use stacks::Stacks;
pub use timeline::Timeline;
pub use views::sketch as cfg_sketch;
pub use weave::Weave;

use crate::analysis::Fault;
use crate::ir::print::{self, Tag};
use crate::ir::{Graph, Journal, NodeId, Note, NoteKind};
use crate::pipeline::{Record, Stop};
use command::Command;
use lineage::Lives;
use rows::Row;

pub struct Debugger {
    /// Between commands it stands at `position`.
    timeline: Timeline,
    position: Position,
    /// The functions that have a body, or had one until they were erased, in order of definition.
    functions: Vec<NodeId>,
    /// It follows the cursor into a pass on another function.
    function: Option<NodeId>,
    /// The node that the user has selected. Stepping does not change it, so stepping back finds it again.
    pub chosen: Option<NodeId>,
    breakpoints: Vec<Breakpoint>,
    breakpoints_made: u32,
    /// Which of the journal's notes are warnings.
    warnings: Vec<usize>,
    /// Where a reload had to put the cursor, and where it was meant to go.
    postponed: Option<(Position, reload::Bookmark)>,
    overlay: Option<Overlay>,
    findings: RefCell<overlay::Cached>,
    recorded_dag: Option<dag::RecordedDag>,
    tree: Arc<OnceLock<tree::Tree>>,
    /// Each of these is as it was when last asked for.
    weave: RefCell<Option<Weave>>,
    course: RefCell<Option<Rc<Course>>>,
    walk: RefCell<Option<Rc<stacks::Walk>>>,
    taught: RefCell<Option<(Position, Rc<lesson::Taught>)>>,
    found_faults: RefCell<states::FoundFaults>,
    input: ProgramInput,
    runner: execution::Runner,
}

impl Debugger {
    /// `timeline` stands at its end, and so does the cursor.
    pub fn new(timeline: Timeline) -> Debugger {
        let functions = timeline.graph().functions_ever_defined();
        let notes = timeline.journal().notes().iter().enumerate();
        let warnings = notes.filter(|(_, note)| note.kind == NoteKind::Warning).map(|(index, _)| index).collect();
        let mut debugger = Debugger {
            position: Position::last(timeline.journal()),
            function: functions.first().copied(),
            functions,
            timeline,
            chosen: None,
            breakpoints: Vec::new(),
            breakpoints_made: 0,
            warnings,
            postponed: None,
            overlay: None,
            findings: RefCell::default(),
            recorded_dag: None,
            tree: Arc::default(),
            weave: RefCell::default(),
            course: RefCell::default(),
            walk: RefCell::default(),
            taught: RefCell::default(),
            found_faults: RefCell::default(),
            input: ProgramInput::default(),
            runner: execution::Runner::default(),
        };
        debugger.choose_function(debugger.first_function_of_user());
        debugger
    }

    pub fn execute(&mut self, text: &str) -> Result<Reply, String> {
        let reply = self.obey(text);
        self.restart_program(false);
        reply
    }

    fn obey(&mut self, text: &str) -> Result<Reply, String> {
        Ok(match Command::parse(text)? {
            Command::Move { unit, direction, count } => self.move_by(unit, direction, count),
            Command::Continue(direction) => self.resume(direction),
            Command::Goto(destination) => self.goto(destination)?,
            Command::Where => self.arrival(None),
            Command::Break(trigger, condition) => self.add_breakpoint(trigger, condition)?,
            Command::BreakOn(node, trigger, condition) => {
                self.add_breakpoint(trigger(self.node_called(&node)?), condition)?
            }
            Command::ListBreakpoints => self.list_breakpoints(),
            Command::Delete(numbers) => self.delete_breakpoints(numbers)?,
            Command::SetEnabled(numbers, is_enabled) => self.enable_breakpoints(numbers, is_enabled)?,
            Command::ListPasses { is_all } => self.list_passes(is_all)?,
            Command::ListRemarks => self.list_remarks(),
            Command::ListTimes => self.list_times(),
            Command::ListFunctions => self.list_functions(),
            Command::ShowInvocation => self.tell_command()?,
            Command::ListChanges => self.list_changes(),
            Command::Function(name) => {
                let function = self.function_named(&name)?;
                self.visit(function);
                Reply::status(format!("the current function is {}", print::value(self.graph(), function)))
                    .with("function", self.graph().name(function))
            }
            Command::Why(node) => self.why(self.node_called(&node)?),
            Command::Uses(node) => self.uses(self.node_called(&node)?),
            Command::Explain(node) => self.explain(self.node_called(&node)?),
            Command::Select(node) => self.select(self.node_called(&node)?),
            Command::Pane(_) => Reply::status("there are no panes without a screen".to_owned()),
            Command::Save(file) => self.save(&file)?,
            Command::CompareMethods => {
                let reply = compare_methods(&mut self.timeline, self.function, self.position.step, &Arc::default());
                self.timeline.seek(self.position.step);
                reply?
            }
            Command::Print(view) => Reply { title: Some(text.trim().to_owned()), ..self.view(view)? },
            Command::SetOverlay(overlay) => {
                self.overlay = overlay;
                Reply::status(overlay.map_or("There is no overlay now", Overlay::summary).to_owned())
                    .with("overlay", overlay.map(Overlay::word))
            }
            Command::Input(argument) => self.choose_input(&argument)?,
            Command::Bisect(input) => self.bisect(&input)?,
            Command::Start { call, runs_to_end } => self.start_program(&call, runs_to_end)?,
            Command::Exec(motion) => self.move_program(motion)?,
            Command::Fuel(fuel) => self.set_fuel(fuel),
            Command::Kill => self.kill_program()?,
            Command::Help => {
                let rows = command::usage().map(|(form, does)| Row::text(Tag::Plain, format_args!("{form:36}{does}")));
                Reply::rows("commands".to_owned(), rows.collect())
            }
        })
    }

    pub fn graph(&self) -> &Graph {
        self.timeline.graph()
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn record(&self) -> &Record {
        &self.timeline.record
    }

    pub fn journal(&self) -> &Journal {
        self.timeline.journal()
    }

    pub fn position(&self) -> Position {
        self.position
    }

    pub fn move_to(&mut self, position: Position) {
        let begin = self.journal().runs()[position.run].begin;
        self.weave = self.weave.take().and_then(|it| it.followed(&mut self.timeline, begin, position.step)).into();
        self.timeline.seek(position.step);
        self.position = position;
        self.choose_function(position.function(self.journal()));
    }

    pub fn function(&self) -> Option<NodeId> {
        self.function
    }

    pub fn functions(&self) -> &[NodeId] {
        &self.functions
    }

    /// Makes `function` current. From a pass on another function, the cursor goes to the end of that pass on this one.
    pub fn visit(&mut self, function: NodeId) {
        if self.imported().is_some() {
            return self.visit_in_dumps(function);
        }
        self.choose_function(Some(function));
        let is_last = self.position == Position::last(self.journal());
        let elsewhere =
            self.position.pass(self.journal()).filter(|run| run.function.is_some_and(|it| it != function) && !is_last);
        if elsewhere.is_some() {
            let (Ok(run) | Err(run)) = self.run_for(runs::Job::of(self.journal(), self.position.run));
            self.move_to(Position::end_of(self.journal(), run));
        }
    }

    /// A function that no dump has shown by then is met where one first does.
    fn visit_in_dumps(&mut self, function: NodeId) {
        let (trail, position) = (self.trail(), self.position);
        self.choose_function(Some(function));
        if position == Position::START || position == Position::last(self.journal()) {
            return;
        }
        let same_pass = trail.filter(|_| !self.is_own(position.run)).map(|trail| self.end_of_trail(&trail));
        let there = same_pass.map_or(position, |(Ok(run) | Err(run))| Position::end_of(self.journal(), run));
        let is_in_module_pass = position.run == self.first_state().run && same_pass.is_none();
        self.move_to(if is_in_module_pass { there } else { there.max(self.first_state()) });
        self.choose_function(Some(function));
    }

    /// Says whether that has changed the current function.
    pub fn visit_owner(&mut self, node: NodeId) -> bool {
        self.other_owner(node).map(|owner| self.visit(owner)).is_some()
    }

    /// The function of `node`, if that has a body and is not the current one.
    fn other_owner(&self, node: NodeId) -> Option<NodeId> {
        self.graph().function_of(node).filter(|owner| Some(*owner) != self.function && self.functions.contains(owner))
    }

    fn select(&mut self, node: NodeId) -> Reply {
        self.visit_owner(node);
        self.chosen = Some(node);
        Reply { rows: vec![Row::Node(node)], focus: Some(node), ..Reply::default() }.with("node", node.number())
    }

    /// Does nothing unless `function` has a body.
    pub fn choose_function(&mut self, function: Option<NodeId>) {
        self.function = function.filter(|function| self.functions.contains(function)).or(self.function);
    }

    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    /// What the verifier found, if the cursor is in a state where it found it.
    pub fn faults(&self) -> Cow<'_, [Fault]> {
        if let Some(imported) = &self.record().imported {
            return self.faults_in_dumps(imported).into();
        }
        let stop = self.record().stop.as_ref().filter(|_| self.position.step == self.journal().last_step());
        stop.or(self.refusal()).map_or(&[][..], |stop| &stop.faults).into()
    }

    /// Why the current function goes no further, if the cursor has come to where it was set aside.
    pub fn refusal(&self) -> Option<&Stop> {
        let set_aside = self.record().why_set_aside(self.function?)?;
        let (last_run, _) = self.own_runs().last()?;
        (self.position.step >= set_aside.step && self.position.run >= last_run).then_some(&set_aside.why)
    }

    /// Says that `function` is gone at the cursor, if it is, and how to get back to it.
    fn erasure(&self, function: NodeId) -> Option<String> {
        let (step, _) = self.graph().is_erased(function).then(|| self.lives().death(self.journal(), function))??;
        let pass = self.record().name_of(&self.journal().runs()[self.journal().run_at(step)]);
        let name = print::value(self.graph(), function);
        let cause = if self.imported().is_some() { "" } else { ", which nothing calls now" };
        Some(format!("{pass} has erased {name}{cause}; `prev` leads back to it"))
    }

    /// The current function, once it has been made, with what the pass at the cursor has done to it so far.
    pub fn weave(&self) -> Option<Ref<'_, Weave>> {
        let function = self.function.filter(|&function| self.graph().is_born(function))?;
        let begin = self.journal().runs()[self.position.run].begin;
        if !self.weave.borrow().as_ref().is_some_and(|it| it.is_of(function, begin, self.position.step)) {
            self.weave.replace(Some(Weave::new(&self.timeline, function, begin)));
        }
        Ref::filter_map(self.weave.borrow(), Option::as_ref).ok()
    }

    pub fn diff(&self) -> Vec<DiffRow> {
        self.weave().map_or(Vec::new(), |weave| weave.diff(&self.timeline))
    }

    /// The warnings that passes give, in the order of the record.
    pub fn warnings(&self) -> impl Iterator<Item = &Note> {
        self.warnings.iter().map(|&index| &self.journal().notes()[index])
    }

    /// What stands for `node` at the cursor.
    pub fn follow(&self, node: NodeId) -> NodeId {
        if self.graph().is_live(node) { node } else { self.lives().follow(self.graph(), self.journal(), node) }
    }

    fn lives(&self) -> &Lives {
        self.timeline.lives()
    }

    fn existing(&self, node: NodeId) -> Result<NodeId, String> {
        self.graph().node_numbered(node.number()).ok_or_else(|| self.no_such(node))
    }

    fn no_such(&self, node: NodeId) -> String {
        format!("there is no node {node}: the last that this record creates is #{}", self.graph().node_count())
    }
}
