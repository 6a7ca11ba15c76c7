//! Runs the rows of a pipeline in the order that their managers give, and does each run's chores.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use super::guard::guard_pass;
use super::table::{self, INTO_SSA, Pass, Properties, Scope};
use super::{Options, SetAside, Stop, claims, describe_faults};
use crate::analysis::{Analyses, Fault, callees_first, verify_function, verify_module};
use crate::ir::{Editor, Flags, Graph, Map, NodeId, PassRun, Set, Step, because};
use crate::passes::{lcssa, loop_simplify};
use crate::source::Diagnostic;

/// A pass that makes more edits than this on one function is taken to be looping. Unit tests wait for fewer.
const BUDGET: Step = if cfg!(test) { 1_000_000 } else { 20_000_000 };
const BUDGET_PER_NODE: Step = 20;

/// A pass that runs unasked, if `is_needed`, before a pass that `wants` what it makes.
struct Prerequisite {
    pass: &'static str,
    wants: fn(&Pass) -> bool,
    is_needed: fn(&Graph, &mut Analyses) -> bool,
}

const PREREQUISITES: [Prerequisite; 3] = [
    Prerequisite {
        pass: INTO_SSA,
        wants: |pass| !pass.properties.contains(Properties::TAKES_VARIABLES),
        is_needed: |graph, analyses| graph.variables(analyses.function()).next().is_some(),
    },
    Prerequisite {
        pass: "loop-simplify",
        wants: |pass| pass.scope() == Scope::Loop,
        is_needed: loop_simplify::is_needed,
    },
    Prerequisite { pass: "lcssa", wants: |pass| pass.scope() == Scope::Loop, is_needed: lcssa::is_needed },
];

/// The passes that may run unasked, in the order in which they would.
pub fn prerequisites() -> impl Iterator<Item = &'static str> {
    PREREQUISITES.iter().map(|it| it.pass)
}

pub struct Driver<'a, 'g> {
    editor: &'a mut Editor<'g>,
    options: &'a Options,
    analyses: Map<NodeId, Analyses>,
    /// The one function to work on, if not all.
    only: Option<NodeId>,
    /// The functions that no pass runs on any more.
    lost: Set<NodeId>,
    pub refused: Vec<SetAside>,
    /// How many runs `--opt-bisect-limit` has numbered.
    numbered: u32,
    /// When the last run ended. What the driver does between two runs counts towards the second.
    clock: Instant,
}

impl<'a, 'g> Driver<'a, 'g> {
    pub fn new(editor: &'a mut Editor<'g>, options: &'a Options, lost: Set<NodeId>) -> Self {
        let (analyses, refused) = Default::default();
        Driver { editor, options, analyses, only: None, lost, refused, numbered: 0, clock: Instant::now() }
    }

    /// Takes one function through `rows`, but for the passes over the whole module.
    pub fn run_alone(editor: &mut Editor, options: &Options, function: NodeId, rows: Range<usize>) -> Result<(), Stop> {
        let mut driver = Driver { only: Some(function), ..Driver::new(editor, options, Set::default()) };
        driver.run(rows)?;
        driver.refused.pop().map_or(Ok(()), |refused| Err(refused.why))
    }

    /// A pass of the back end is in no manager, so it goes over all functions before the next begins. The module is
    /// then at one level whenever a pass has finished with it.
    pub fn run(&mut self, rows: Range<usize>) -> Result<(), Stop> {
        for rows in self.split(rows, &[Scope::CallGraph, Scope::Function]) {
            let (first, functions) = (self.options.pipeline.rows[rows.start], self.functions());
            if first.pass.scope() == Scope::Module {
                self.run_on_module(rows.start, &functions)?;
            } else if first.managers.of(Scope::CallGraph).is_some() {
                self.run_callees_first(rows, &functions)?;
            } else {
                self.run_on_each(rows, &functions)?;
            }
        }
        Ok(())
    }

    /// Cuts `rows` into stretches that share a manager of one of `scopes`, and rows that are in none.
    fn split(&self, rows: Range<usize>, scopes: &[Scope]) -> Vec<Range<usize>> {
        let manager = |row: usize| scopes.iter().find_map(|&it| self.options.pipeline.rows[row].managers.of(it));
        let rows: Vec<usize> = rows.collect();
        let stretches = rows.chunk_by(|&one, &next| manager(one).is_some() && manager(one) == manager(next));
        stretches.map(|stretch| stretch[0]..stretch[0] + stretch.len()).collect()
    }

    fn functions(&self) -> Vec<NodeId> {
        match self.only {
            Some(function) => vec![function],
            None => self.editor.defined_functions().filter(|function| !self.lost.contains(function)).collect(),
        }
    }

    /// A caller then meets each callee already simplified, unless the two are in one cycle.
    fn run_callees_first(&mut self, rows: Range<usize>, functions: &[NodeId]) -> Result<(), Stop> {
        let stretches = self.split(rows, &[Scope::Function]);
        for component in callees_first(self.editor, functions) {
            let component: Rc<[NodeId]> = component.into();
            for &function in component.iter() {
                let analyses = self.analyses.entry(function).or_insert_with(|| Analyses::new(function));
                analyses.component = component.clone();
            }
            stretches.iter().try_for_each(|rows| self.run_on_each(rows.clone(), &component))?;
        }
        Ok(())
    }

    fn run_on_each(&mut self, rows: Range<usize>, functions: &[NodeId]) -> Result<(), Stop> {
        for &function in functions {
            if self.lost.contains(&function) {
                continue;
            }
            let mut analyses = self.analyses.remove(&function).unwrap_or_else(|| Analyses::new(function));
            match rows.clone().try_for_each(|row| self.run_row(row, &mut analyses)) {
                Err(why) if why.is_refusal => {
                    self.refused.push(SetAside { function, step: self.editor.journal().last_step(), why });
                    self.lost.insert(function);
                }
                outcome => outcome?,
            }
            self.analyses.insert(function, analyses);
        }
        Ok(())
    }

    fn run_row(&mut self, row: usize, analyses: &mut Analyses) -> Result<(), Stop> {
        let Some(run) = self.plan(row, Some(analyses.function())) else { return Ok(()) };
        let pass = self.options.pipeline.rows[row].pass;
        self.prepare(pass, &run, analyses)?;
        self.run_pass(pass, run, analyses)
    }

    /// The run of `row`, unless that is switched off, or is past the limit and has been recorded as skipped.
    fn plan(&mut self, row: usize, function: Option<NodeId>) -> Option<PassRun> {
        let planned = Some(self.options.pipeline.rows[row]).filter(|it| it.is_enabled)?;
        let is_counted = self.options.bisect_limit.is_some() && self.only.is_none() && !planned.is_required();
        self.numbered += u32::from(is_counted);
        let number = is_counted.then_some(self.numbered);
        let run = PassRun { row: Some(row), function, number, ..PassRun::new(planned.pass.name, planned.stage) };
        if number > self.options.bisect_limit {
            self.editor.begin_pass(PassRun { is_skipped: true, ..run }, 0);
            self.end_pass(true);
            return None;
        }
        Some(run)
    }

    fn prepare(&mut self, pass: &Pass, run: &PassRun, analyses: &mut Analyses) -> Result<(), Stop> {
        for prerequisite in PREREQUISITES.iter().filter(|it| (it.wants)(pass)) {
            if (prerequisite.is_needed)(self.editor, analyses) {
                let needed = table::find(prerequisite.pass).expect("it is in the table");
                let unasked = PassRun { function: Some(analyses.function()), ..PassRun::new(needed.name, run.stage) };
                self.run_pass(needed, unasked, analyses)?;
            }
        }
        Ok(())
    }

    fn run_on_module(&mut self, row: usize, functions: &[NodeId]) -> Result<(), Stop> {
        let pass = self.options.pipeline.rows[row].pass;
        if self.only.is_some() {
            return Ok(());
        }
        let Some(run) = self.plan(row, None) else { return Ok(()) };
        functions.iter().try_for_each(|&function| self.prepare(pass, &run, &mut Analyses::new(function)))?;
        let begin = self.begin_pass(pass, run);
        let mut outcome =
            guard_pass(pass, || pass.call(self.editor, None, self.options.cpu)).flatten().map_err(Stop::from);
        let has_edits = self.editor.journal().last_step() > begin;
        if has_edits && !pass.properties.contains(Properties::KEEPS_CFG) {
            self.analyses.clear();
        }
        if has_edits && (pass.is_outside() || (self.options.verify_each && outcome.is_ok())) {
            let mut faults = verify_module(self.editor);
            faults.retain(|fault| !self.editor.function_of(fault.node).is_some_and(|it| self.lost.contains(&it)));
            if let Err(stop) = &mut outcome {
                stop.faults = faults;
            } else if !faults.is_empty() {
                outcome = Err(describe_faults(self.editor, faults, Some(pass.name)));
            }
        }
        if let Err(stop) = &mut outcome {
            self.name_suspects(pass, None, stop);
        }
        self.end_pass(outcome.is_ok());
        outcome
    }

    fn run_pass(&mut self, pass: &Pass, run: PassRun, analyses: &mut Analyses) -> Result<(), Stop> {
        let (function, begin) = (analyses.function(), self.begin_pass(pass, run));
        let (editor, options) = (&mut *self.editor, self.options);
        let cached = analyses.cached();
        let before = (options.verify_each && !pass.is_outside()).then(|| claims::Before::of(editor, function, pass));
        let mut outcome = match guard_pass(pass, || pass.call(editor, Some(analyses), options.cpu)) {
            Ok(answer) => answer.map_err(|error| Stop { is_refusal: !pass.is_outside(), ..error.into() }),
            Err(failure) => Err(failure.into()),
        };
        if outcome.as_ref().is_err_and(|stop| stop.is_refusal) {
            let reason = because!("{} is beyond this pass, so it is set aside as it stands", function);
            editor.rewrite(function, reason).change(function, |traits| traits.flags |= Flags::REFUSED);
        }
        let has_edits = editor.journal().last_step() > begin;
        editor
            .report_analyses(analyses.take_use(cached, !has_edits || pass.properties.contains(Properties::KEEPS_CFG)));
        if let Some(before) = before.filter(|_| outcome.is_ok()) {
            let faults = if has_edits { verify_function(editor, function) } else { Vec::new() };
            if !faults.is_empty() {
                outcome = Err(describe_faults(editor, faults, Some(pass.name)));
            } else if let Some(lie) = before.false_claim(editor, pass, has_edits, analyses) {
                outcome = Err(Diagnostic::at(editor.span(function), format!("`{}` {lie}", pass.name)).into());
            }
        }
        if pass.is_outside() && outcome.is_ok() {
            let faults = self.distrust_edits_since(begin);
            if !faults.is_empty() {
                outcome = Err(describe_faults(self.editor, faults, Some(pass.name)));
            }
        }
        if let Err(stop) = &mut outcome {
            self.name_suspects(pass, Some(function), stop);
        }
        self.end_pass(outcome.is_ok());
        outcome
    }

    /// What an outside pass leaves may get past the verifier, and still be more than a later pass expects.
    fn name_suspects(&self, failed: &Pass, function: Option<NodeId>, stop: &mut Stop) {
        let pipeline = &self.options.pipeline;
        if failed.is_outside() || pipeline.catalogue.outside().is_empty() {
            return;
        }
        let is_near = |run: &&PassRun| run.function.zip(function).is_none_or(|(its, ours)| its == ours);
        let is_outside = |run: &&PassRun| run.row.is_some_and(|row| pipeline.rows[row].pass.is_outside());
        let runs = self.editor.journal().runs().iter().filter(|run| run.end > run.begin);
        let Some(suspect) = runs.filter(is_near).rfind(is_outside) else { return };
        let name = &suspect.name;
        for error in &mut stop.errors {
            let advice = error.help.take().filter(|_| stop.is_refusal).map_or(String::new(), |it| format!("; or {it}"));
            error.help = Some(format!("your pass `{name}` changed this code earlier, and may be the cause{advice}"));
        }
    }

    /// Verifies each function that an outside pass has edited, its own or not, and forgets what is known of it.
    fn distrust_edits_since(&mut self, begin: Step) -> Vec<Fault> {
        let (editor, journal) = (&*self.editor, self.editor.journal());
        let steps = begin + 1..=journal.last_step();
        let edited: BTreeSet<NodeId> = steps.filter_map(|step| editor.function_of(journal.edit(step).node())).collect();
        edited.iter().for_each(|function| _ = self.analyses.remove(function));
        let is_checked = |&it: &NodeId| editor.is_live(it) && editor.entry(it).is_some() && !self.lost.contains(&it);
        edited.into_iter().filter(is_checked).flat_map(|function| verify_function(editor, function)).collect()
    }

    /// Gives the step at which the run begins.
    fn begin_pass(&mut self, pass: &Pass, run: PassRun) -> Step {
        let budget = BUDGET.saturating_add(BUDGET_PER_NODE.saturating_mul(self.editor.node_count() as Step));
        self.editor.begin_pass(PassRun { is_local: pass.properties.contains(Properties::LOCAL), ..run }, budget);
        self.editor.journal().last_step()
    }

    fn end_pass(&mut self, is_sound: bool) {
        let began = std::mem::replace(&mut self.clock, Instant::now());
        self.editor.end_pass(is_sound);
        self.editor.report_time(self.clock - began);
    }
}
