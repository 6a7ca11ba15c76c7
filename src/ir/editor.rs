//! The one way to change a graph. An editor reads like the graph, but edits only through a `Rewrite`, which cannot
//! be had without a reason.

use std::ops::Deref;
use std::panic::{Location, resume_unwind};
use std::sync::Arc;

use super::name::TakenNames;
use super::{
    AnalysisUse, Const, Control, DataLayout, Detail, Graph, Interrupted, Journal, Lesson, NodeId, Note, NoteKind,
    OpaqueLine, PassRun, Reason, Renaming, Rewrite, Site, Step, Text, Topic, Trap, Type, TypeKind, Types,
};
use crate::source::{Diagnostic, Span};

pub struct Editor<'g> {
    pub(super) graph: &'g mut Graph,
    pub(super) journal: Journal,
    pub(super) names: TakenNames,
    pub(super) trap: Option<Trap>,
    control: Arc<Control>,
    step_limit: Step,
    /// The step at which to give back the memory that the tables have outgrown.
    next_release: Step,
}

impl Deref for Editor<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        self.graph
    }
}

impl<'g> Editor<'g> {
    pub fn new(graph: &'g mut Graph, control: Arc<Control>) -> Editor<'g> {
        let mut names = TakenNames::default();
        let nodes = (1..).map_while(|number| graph.node_numbered(number));
        for node in nodes.take_while(|&node| graph.is_born(node)).filter(|&node| graph.has_name(node)) {
            names.take(graph.parent(node).and_then(|parent| graph.function_of(parent)), graph.traits(node).name);
        }
        let (journal, trap) = (Journal::default(), control.trap);
        Editor { graph, journal, names, trap, control, step_limit: Step::MAX, next_release: 1 << 16 }
    }

    /// Lets `work` edit `graph`, at whatever step it stands, then takes all of that back.
    pub fn tentatively<T>(graph: &mut Graph, control: Arc<Control>, work: impl FnOnce(&mut Editor) -> T) -> T {
        let extent = graph.extent();
        let mut editor = Editor::new(graph, control);
        let result = work(&mut editor);
        let journal = editor.finish();
        journal.seek(graph, journal.last_step(), 0);
        graph.shrink_to(extent);
        result
    }

    pub fn finish(self) -> Journal {
        self.journal
    }

    /// False if no global or function can ever have had `name`. It takes no search.
    pub fn may_have_symbol(&mut self, name: &str) -> bool {
        !self.names.is_surely_free(None, self.graph.stems.parse(name))
    }

    pub fn control(&self) -> Arc<Control> {
        self.control.clone()
    }

    /// For a pass that waits a long time between edits.
    pub fn is_cancelled(&self) -> bool {
        self.control.is_cancelled()
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Starts a rewrite whose new nodes come from `origin`, and share its place in the source.
    #[track_caller]
    pub fn rewrite(&mut self, origin: NodeId, reason: Reason) -> Rewrite<'_, 'g> {
        let mut rewrite = self.rewrite_at(self.span(origin), reason);
        rewrite.also_from([origin]);
        rewrite
    }

    /// Starts a rewrite whose new nodes come straight from the source.
    #[track_caller]
    pub fn rewrite_at(&mut self, span: Span, reason: Reason) -> Rewrite<'_, 'g> {
        self.stop_if_interrupted();
        self.begin_rewrite(span, reason, Location::caller())
    }

    /// As `rewrite`, but it never unwinds, which nothing may do through a plugin.
    pub fn rewrite_regardless(&mut self, origin: NodeId, reason: Reason, site: Site) -> Rewrite<'_, 'g> {
        let mut rewrite = self.begin_rewrite(self.span(origin), reason, Location::caller());
        rewrite.also_from([origin]);
        rewrite.decided_at(site);
        rewrite
    }

    /// Adds to the latest rewrite, for a pass that cannot hold it open.
    pub fn resume_rewrite(&mut self) -> Rewrite<'_, 'g> {
        Rewrite::resume(self)
    }

    pub fn is_over_budget(&self) -> bool {
        self.journal.last_step() > self.step_limit
    }

    pub fn stop_if_interrupted(&self) {
        if self.control.is_cancelled() {
            resume_unwind(Box::new(Interrupted::Cancelled));
        }
        if self.is_over_budget() {
            resume_unwind(Box::new(Interrupted::OverBudget));
        }
    }

    fn begin_rewrite(&mut self, span: Span, reason: Reason, location: &'static Location) -> Rewrite<'_, 'g> {
        let step = self.journal.last_step();
        self.control.report_rewrite(step, span);
        if step >= self.next_release {
            crate::allocator::release_freed_pages();
            self.next_release = step.saturating_add(step / 4);
        }
        Rewrite::begin(self, span, reason, location)
    }

    /// Records why the running pass leaves `node` alone.
    #[track_caller]
    pub fn note(&mut self, node: NodeId, reason: Reason) {
        self.add_note(NoteKind::Declined, node, reason, Location::caller().into());
    }

    /// Records that `node` is wrong, for a pass that goes wrong on purpose.
    #[track_caller]
    pub fn warn(&mut self, node: NodeId, reason: Reason) {
        self.add_note(NoteKind::Warning, node, reason, Location::caller().into());
    }

    pub fn add_note(&mut self, kind: NoteKind, node: NodeId, reason: Reason, location: Site) {
        let (run, step) = (self.journal.runs.len() - 1, self.journal.last_step());
        self.journal.notes.push(Note { kind, run, step, node, reason, location });
    }

    /// Marks a step of the running pass's algorithm that edits nothing.
    #[track_caller]
    pub fn teach(&mut self, node: NodeId, topic: Topic) {
        let journal = &mut self.journal;
        let (run, step, renamings) = (journal.runs.len() - 1, journal.last_step(), journal.renamings.len());
        journal.lessons.push(Lesson { run, step, node, topic, location: Location::caller().into(), renamings });
    }

    /// Lets the debugger show the stacks of renaming.
    pub fn show(&mut self, renaming: Renaming) {
        self.journal.renamings.push((self.journal.last_step(), renaming));
    }

    /// Tells the user of something in the input that is read, though it is not by the book.
    pub fn notice(&mut self, notice: Diagnostic) {
        self.journal.notices.push(notice);
    }

    /// Marks the start of `run`, which may make `budget` edits.
    pub fn begin_pass(&mut self, run: PassRun, budget: Step) {
        let step = self.journal.last_step();
        self.control.report_run(self.graph, &run);
        self.step_limit = step.saturating_add(budget);
        self.journal.runs.push(PassRun { begin: step, end: step, ..run });
    }

    fn latest_run(&mut self) -> &mut PassRun {
        self.journal.runs.last_mut().expect("a pass has begun")
    }

    pub fn report_analyses(&mut self, analyses: AnalysisUse) {
        self.latest_run().analyses = analyses;
    }

    pub fn report_time(&mut self, time: std::time::Duration) {
        self.latest_run().time = time;
    }

    pub fn report_inferred(&mut self) {
        self.latest_run().is_inferred = true;
    }

    /// For a run whose function is known only once its dump has been read.
    pub fn report_function(&mut self, function: NodeId) {
        self.latest_run().function = Some(function);
    }

    /// Reading may go on for long with no edit, so this too heeds a cancellation.
    pub fn report_bytes(&mut self, done: u64, total: u64) {
        if self.control.is_cancelled() {
            resume_unwind(Box::new(Interrupted::Cancelled));
        }
        self.control.report_bytes(done, total);
    }

    /// Takes back the latest run, if it has left no trace.
    pub fn withdraw_idle_pass(&mut self) -> bool {
        let has_notes = self.journal.notes.last().is_some_and(|note| note.run + 1 == self.journal.runs.len());
        self.journal.runs.pop_if(|run| run.begin == run.end && !has_notes).is_some()
    }

    pub fn end_pass(&mut self, is_sound: bool) {
        let step = self.journal.last_step();
        let run = self.latest_run();
        (run.end, run.is_sound) = (step, is_sound);
    }

    // Types and constants are not part of any step's state, so interning one is no edit.

    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        self.graph.types.intern(kind)
    }

    pub fn intern_text(&mut self, text: &str) -> Text {
        let texts = &mut self.graph.texts;
        Text(texts.get_index_of(text).unwrap_or_else(|| texts.insert_full(text.into()).0) as u32)
    }

    /// The array or struct constant that starts with `elements` and is zero from there on.
    pub fn aggregate(&mut self, ty: Type, mut elements: Vec<Const>) -> Const {
        elements.truncate(elements.iter().rposition(|element| !element.is_zero()).map_or(0, |last| last + 1));
        if elements.is_empty() {
            return Const::Zero(ty);
        }
        Const::Aggregate { ty, elements: self.graph.aggregates.insert_full(elements.into()).0 as u32 }
    }

    pub fn opaque_detail(&mut self, line: OpaqueLine) -> Detail {
        self.graph.opaque_lines.push(line);
        Detail::Opaque(self.graph.opaque_lines.len() as u32 - 1)
    }

    pub fn input_notes(&mut self) -> &mut super::InputNotes {
        Arc::make_mut(&mut self.graph.input_notes)
    }

    /// Adopts the target of LLVM input. It decides the size of types, so it comes before any is interned.
    pub fn set_target(&mut self, data_layout: Option<String>, triple: Option<String>, layout: DataLayout) {
        assert_eq!(self.node_count(), 0, "the target is set before anything is built");
        self.graph.types = Types::new(layout);
        self.graph.target = [data_layout, triple];
    }
}
