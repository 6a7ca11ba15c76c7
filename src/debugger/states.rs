//! Another compiler's states at the cursor: their faults, and what our back end makes of one function.

use std::path::Path;
use std::sync::Arc;

use super::assembly::{self, Basis, Listing};
use super::lineage::{Ancestry, Roots};
use super::{At, Debugger, Position, Timeline};
use crate::analysis::Fault;
use crate::import::{Gap, Imported, Missing, Moment, Portion};
use crate::ir::{Control, Editor, Graph, Journal, NodeId, PassRun, Site, Stage, Step, print};
use crate::pipeline::{self, Record};
use crate::source::Diagnostic;

/// The faults of a function at a step, as last asked for.
pub type FoundFaults = Option<((NodeId, Step), Vec<Fault>)>;

impl Timeline {
    /// Moves to the end of `run`, in a record of another compiler's.
    pub fn moment(&mut self, run: usize) -> Moment<'_> {
        self.seek(self.journal().runs()[run].end);
        let imported = self.record.imported.as_ref().expect("only dumps have moments");
        Moment { graph: self.graph(), journal: self.journal(), imported, run }
    }
}

impl Debugger {
    /// The file that holds the state after `run`, if there is one that holds nothing else.
    pub(super) fn file_of_state(&self, run: usize) -> Option<&Path> {
        let origin = self.record().imported.as_ref()?.runs[run];
        let Site::Outside { file, .. } = origin.site else { return None };
        Some(Path::new(self.graph().text(file))).filter(|path| origin.is_file && path.is_file())
    }

    /// A file was verified when it was read. Of a log, only the function that is looked at is.
    pub(super) fn faults_in_dumps(&self, imported: &Imported) -> Vec<Fault> {
        let (graph, journal) = (self.graph(), self.journal());
        let run = last_ended(journal, self.position).filter(|&run| journal.runs()[run].end == self.position.step);
        let Some((run, function)) = run.zip(self.function) else { return Vec::new() };
        if imported.runs[run].is_file {
            return imported.faults_after(run).to_vec();
        }
        if imported.gap(function, run).is_some() {
            return Vec::new();
        }
        let (mut found, wanted) = (self.found_faults.borrow_mut(), (function, self.position.step));
        found.take_if(|(key, _)| *key != wanted);
        let find = || Moment { graph, journal, imported, run }.faults(Portion::Function(function));
        found.get_or_insert_with(|| (wanted, find())).1.clone()
    }
}

pub(super) fn last_ended(journal: &Journal, position: Position) -> Option<usize> {
    let has_ended = position.at >= At::Edit && position.step == journal.runs()[position.run].end;
    if has_ended { Some(position.run) } else { position.run.checked_sub(1) }
}

/// The last state at or before `position` in which `function` is complete.
pub fn basis(timeline: &Timeline, imported: &Imported, function: NodeId, position: Position) -> Result<Basis, String> {
    let (graph, journal) = (timeline.graph(), timeline.journal());
    let run = last_ended(journal, position).ok_or("There is nothing to compile until the first dump has been read.")?;
    let gap = imported.gap(function, run);
    let why = gap.map(|gap| sentence(&Missing::Function(function, gap).diagnostic(graph)));
    let Some(complete) = imported.last_complete(function, run) else { return Err(why.unwrap_or_default()) };
    let pass = timeline.record.name_of(&journal.runs()[complete]);
    let earlier = why.map(|why| format!("This is phiscope's code for the IR after {pass}. {why}"));
    let brief = gap.map(|gap| if gap == Gap::MachineCode { "from the last IR" } else { "from the last whole dump" });
    let is_guess = !imported.runs[run].is_file && !imported.targets.contains_key("datalayout");
    let guess = is_guess.then(|| "The dumps name no target, so they are read as 32-bit ARM's.".to_owned());
    Ok(Basis { step: journal.runs()[complete].end, brief, caveat: earlier.or(guess) })
}

/// For the last state at or before `step` in which `function` is complete. Leaves `timeline` there.
pub fn listing(
    timeline: &mut Timeline,
    function: NodeId,
    step: Step,
    control: Arc<Control>,
) -> Result<Listing, String> {
    let record = timeline.record.clone();
    let ended = record.journal.runs().partition_point(|run| run.end <= step).checked_sub(1);
    let run = record.imported.as_ref().zip(ended).and_then(|(imported, run)| imported.last_complete(function, run));
    let moment = timeline.moment(run.ok_or("No dump so far has shown the function.")?);
    assembly::check_is_live(moment.graph, function)?;
    let refuse = |error: Diagnostic| format!("phiscope cannot compile this state. {}", sentence(&error));
    let mut state = moment.read(Portion::Function(function)).map_err(|it| refuse(it.diagnostic(moment)))?;
    if let Some(refusal) = state.refusal() {
        return Err(refuse(refusal.diagnostic(moment)));
    }
    let copy = state.graph.function_named(&moment.graph.name(function)).filter(|&it| state.graph.entry(it).is_some());
    let copy = copy.ok_or_else(|| format!("{} has no body of its own here.", print::value(moment.graph, function)))?;
    match compile(&mut state.graph, copy, &record, control) {
        Ok(ancestry) => {
            let roots = |node| ancestry.roots(node).into_iter().map(|root| state.origin(root)).collect::<Roots>();
            Ok(assembly::list(&state.graph, copy, roots))
        }
        Err(error) => Err(refuse(moment.locate(&state, &error))),
    }
}

fn compile(
    graph: &mut Graph,
    function: NodeId,
    record: &Record,
    control: Arc<Control>,
) -> Result<Ancestry, Diagnostic> {
    let mut editor = Editor::new(graph, control);
    editor.begin_pass(PassRun::new("read", Stage::FrontEnd), Step::MAX);
    pipeline::run_back_end(&mut editor, function, &record.options).map_err(|mut stop| stop.errors.swap_remove(0))?;
    Ok(Ancestry::new(editor.journal(), 0))
}

/// All of `error` as prose on one line, for a pane too narrow for an excerpt.
pub fn sentence(error: &Diagnostic) -> String {
    let capitalised = |text: &str| {
        let (first, rest) = text.split_at(text.ceil_char_boundary(1));
        format!("{}{rest}.", first.to_uppercase())
    };
    let place = error.quotations.first().map(|line| format!("See {line}"));
    let parts = [Some(capitalised(&error.message)), error.help.as_deref().map(capitalised), place];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
