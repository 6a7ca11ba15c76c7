//! Runs the front end and the passes, and does their chores: marks, cached analyses, verification and limits.

mod catalogue;
mod claims;
mod command;
mod driver;
mod global_marks;
mod guard;
mod list;
mod nesting;
pub mod outline;
#[cfg(test)]
mod outside_tests;
mod plan;
#[cfg_attr(not(unix), path = "no_plugin.rs")]
pub mod plugin;
mod points;
mod promises;
mod recipe;
#[cfg(test)]
mod scaling_tests;
pub mod table;

use std::sync::Arc;
use std::time::Instant;

pub use catalogue::{Catalogue, OutsidePass, ways_out_of_ssa};
pub use command::PassCommand;
pub use guard::{guard, is_guarding};
pub use plan::Pipeline;
pub use points::{Level, Point};
pub use recipe::{Provider, Recipe};

use crate::analysis::{Fault, verify_module};
use crate::arm::Cpu;
use crate::import::{self, Imported, Lineup};
use crate::ir::{Control, Editor, Graph, Journal, NodeId, NoteKind, PassRun, Set, Stage, Step, print};
use crate::source::{Diagnostic, Language, Source};
use driver::Driver;
use table::FRONT_END;

#[derive(Clone, Debug)]
pub struct Options {
    pub pipeline: Pipeline,
    pub cpu: Cpu,
    pub verify_each: bool,
    /// Numbers the runs of passes that are not required, and skips all after this many.
    pub bisect_limit: Option<u32>,
}

impl Options {
    /// The files that the user's own passes are read from.
    pub fn pass_files(&self) -> Vec<std::path::PathBuf> {
        self.pipeline.recipe.providers.iter().flat_map(|provider| provider.files()).collect()
    }

    /// These options, with those passes as their files are now.
    pub fn refreshed(self) -> Result<Options, Diagnostic> {
        if self.pass_files().is_empty() { Ok(self) } else { Ok(Options { pipeline: self.pipeline.rebuilt()?, ..self }) }
    }
}

/// All that happened when a source was compiled.
#[derive(Debug)]
pub struct Record {
    pub source: Arc<Source>,
    pub options: Options,
    pub journal: Journal,
    /// Why the record ends early, if it does.
    pub stop: Option<Stop>,
    pub set_aside: Vec<SetAside>,
    /// There if the passes are another compiler's. The graph then holds its text, and not IR that we can work on.
    pub imported: Option<Imported>,
}

/// A function that holds something unsupported. No pass runs on it from `step` on, and the others go on without it.
#[derive(Debug)]
pub struct SetAside {
    pub function: NodeId,
    pub step: Step,
    pub why: Stop,
}

#[derive(Debug, Default)]
pub struct Stop {
    pub errors: Vec<Diagnostic>,
    /// What the verifier found.
    pub faults: Vec<Fault>,
    /// The input is beyond a pass, which said so. Otherwise something is broken.
    is_refusal: bool,
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        Stop { errors: vec![error], ..Stop::default() }
    }
}

impl Record {
    /// What the pipeline, the reader and the passes have to say that stops nothing.
    pub fn notices(&self, graph: &Graph) -> Vec<Diagnostic> {
        let warnings = self.journal.notes().iter().filter(|note| note.kind == NoteKind::Warning).map(|note| {
            let (pass, reason) =
                (&self.journal.runs()[note.run].name, print::reason(graph, &self.source, &note.reason));
            Diagnostic::notice(graph.span(note.node), format!("`{pass}` goes wrong at {}: {reason}", note.node))
        });
        self.options.pipeline.notices().chain(self.journal.notices().iter().cloned()).chain(warnings).collect()
    }

    /// All that keeps some function from the end of the pipeline.
    pub fn errors(&self) -> Vec<Diagnostic> {
        let stops = self.stop.iter().chain(self.set_aside.iter().map(|it| &it.why));
        let mut errors: Vec<Diagnostic> = stops.flat_map(|stop| stop.errors.iter().cloned()).collect();
        // What is wrong with the module as a whole is said of each function.
        errors.dedup();
        errors
    }

    pub fn why_set_aside(&self, function: NodeId) -> Option<&SetAside> {
        self.set_aside.iter().find(|it| it.function == function)
    }

    /// The options under which `function` alone gets the passes that it got here.
    pub fn options_for(&self, function: NodeId) -> Options {
        let mut options = Options { bisect_limit: None, ..self.options.clone() };
        let skipped = self.journal.runs().iter().filter(|run| run.is_skipped && run.function == Some(function));
        skipped.filter_map(|run| run.row).for_each(|row| options.pipeline.rows[row].is_enabled = false);
        options
    }

    /// Whether there is a `main`, and neither it nor anything else that is left needs a function that is set aside.
    pub fn is_program_without_set_aside(&self, graph: &Graph) -> bool {
        let lost: Set<NodeId> = self.set_aside.iter().map(|it| it.function).collect();
        let kept = || graph.defined_functions().filter(|function| !lost.contains(function));
        let users = graph.globals().chain(kept().flat_map(|function| graph.body(function)));
        kept().any(|function| graph.name(function) == "main")
            && (lost.is_empty() || !users.flat_map(|user| graph.symbols_in(user)).any(|it| lost.contains(&it)))
    }

    /// What `goto` would take to name `run`.
    pub fn name_of(&self, run: &PassRun) -> String {
        match self.lineup().zip(self.journal.runs().element_offset(run)) {
            Some((lineup, index)) => lineup.name_of(index),
            None => run.row.map_or(run.name.to_string(), |row| self.options.pipeline.name_of(row)),
        }
    }

    /// There if the passes are another compiler's.
    pub fn lineup(&self) -> Option<&Lineup> {
        Some(self.imported.as_ref()?.lineup(&self.journal))
    }

    /// The step at which the back end begins, or would have.
    pub fn end_of_middle_end(&self) -> Step {
        let runs = self.journal.runs();
        runs[runs.partition_point(|run| run.stage < Stage::BackEnd) - 1].end
    }
}

/// Compiles `source`, and returns the record with the graph at its last step. Fails only if there is nothing to show.
pub fn record(
    source: Arc<Source>,
    options: Options,
    control: Arc<Control>,
) -> Result<(Graph, Record), Vec<Diagnostic>> {
    let mut graph = Graph::default();
    let mut editor = Editor::new(&mut graph, control);
    if let Some(foreign) = &source.foreign {
        let imported = guard("import", || import::read(foreign, &source, &mut editor)).flatten();
        let (imported, journal) = (imported.map_err(|error| vec![error])?, editor.finish());
        let (stop, imported) = (imported.stop.clone().map(Stop::from), Some(imported));
        return Ok((graph, Record { source, options, journal, stop, set_aside: Vec::new(), imported }));
    }
    let (faults, mut set_aside) = lower(&mut editor, &source, &options)?;
    let stop = if faults.is_empty() {
        run_all(&mut editor, &options, &mut set_aside).err()
    } else {
        let blame = if source.language == Language::Llvm { None } else { Some(FRONT_END) };
        Some(describe_faults(&editor, faults, blame))
    };
    let journal = editor.finish();
    Ok((graph, Record { source, options, journal, stop, set_aside, imported: None }))
}

/// Takes the module, as it stands, through the whole pipeline, but for the functions that are set aside.
pub fn run_all(editor: &mut Editor, options: &Options, set_aside: &mut Vec<SetAside>) -> Result<(), Stop> {
    let mut driver = Driver::new(editor, options, set_aside.iter().map(|it| it.function).collect());
    let outcome = driver.run(0..options.pipeline.rows.len());
    set_aside.extend(driver.refused);
    outcome
}

/// Takes one function, as it stands, through the middle end, but for its passes over the whole module.
pub fn run_middle_end(editor: &mut Editor, function: NodeId, options: &Options) -> Result<(), Stop> {
    Driver::run_alone(editor, options, function, 0..options.pipeline.middle_end_length())
}

/// Takes one function, as it stands, through the back end.
pub fn run_back_end(editor: &mut Editor, function: NodeId, options: &Options) -> Result<(), Stop> {
    Driver::run_alone(editor, options, function, options.pipeline.middle_end_length()..options.pipeline.rows.len())
}

/// Gives the faults that stop everything, and the functions that hold an unsupported line.
fn lower(
    editor: &mut Editor,
    source: &Source,
    options: &Options,
) -> Result<(Vec<Fault>, Vec<SetAside>), Vec<Diagnostic>> {
    source.check_is_text().map_err(|error| vec![error])?;
    let began = Instant::now();
    editor.begin_pass(PassRun::new(FRONT_END, Stage::FrontEnd), Step::MAX);
    editor.input_notes().is_from_c = source.language == Language::C;
    editor.input_notes().has_one_thread = source.language == Language::SysY;
    let lowered = guard::guard(FRONT_END, || match source.language {
        Language::Llvm => crate::ir::read::read(source, editor),
        Language::C | Language::SysY => crate::frontend::lower(source, editor),
    });
    lowered.map_err(|error| vec![error])??;
    let is_suspect = source.language == Language::Llvm || options.verify_each;
    let faults = if is_suspect { verify_module(editor) } else { Vec::new() };
    let (faults, set_aside) = set_unsupported_aside(editor, faults);
    editor.end_pass(faults.is_empty());
    editor.report_time(began.elapsed());
    Ok((faults, set_aside))
}

/// Any other fault in a function with an unsupported line may only follow from that line, so it goes with the function.
fn set_unsupported_aside(editor: &Editor, faults: Vec<Fault>) -> (Vec<Fault>, Vec<SetAside>) {
    let owner = |fault: &Fault| editor.function_of(fault.node);
    let is_unsupported = |fault: &&Fault| editor.opaque_line(fault.node).is_some_and(|line| line.why.is_unsupported);
    let holders: Set<NodeId> = faults.iter().filter(is_unsupported).filter_map(owner).collect();
    if !faults.iter().all(|fault| owner(fault).is_some_and(|function| holders.contains(&function))) {
        return (faults, Vec::new());
    }
    let set_aside = |faults: &[Fault]| {
        let why = describe_faults(editor, faults.to_vec(), None);
        Some(SetAside { function: owner(&faults[0])?, step: editor.journal().last_step(), why })
    };
    (Vec::new(), faults.chunk_by(|one, next| owner(one) == owner(next)).filter_map(set_aside).collect())
}

/// `blame` is the pass that left the faults, unless the input had them.
fn describe_faults(graph: &Graph, faults: Vec<Fault>, blame: Option<&str>) -> Stop {
    let describe = |Fault { node, message, .. }: &Fault| {
        let place = graph.function_of(*node).map_or(String::new(), |it| format!(" in {}", print::value(graph, it)));
        if let Some(line) = graph.opaque_line(*node) {
            return Diagnostic { message: format!("at {node}{place}, {message}"), ..line.why.clone() };
        }
        let lead = blame.map_or("invalid IR".to_owned(), |pass| format!("`{pass}` left invalid IR"));
        let span = if blame.is_some() { graph.span(*node) } else { graph.written_at(*node) };
        Diagnostic::at(span, format!("{lead} at {node}{place}: {message}"))
    };
    Stop { errors: faults.iter().map(describe).collect(), faults, is_refusal: false }
}
