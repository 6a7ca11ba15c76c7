//! The search in another compiler's dumps. Only some of its states are complete, and only the ends of its passes are
//! known, so the blame falls on a pass, or on all that lie between two complete states.

mod excuse;
mod reference;
mod report;

use super::search::{Cancelled, Finding, WALK_STEPS};
use super::{Conclusion, Culprit, Difference, Progress, Request, Verdict};
use crate::debugger::Timeline;
use crate::import::{Coverage, Imported, Missing, Obstacle, Portion};
use crate::ir::{Map, PassRun, Set, Step};
use crate::source::Diagnostic;
use reference::Reference;

/// How far the states that behave go.
#[derive(Clone, Debug)]
pub struct Reach {
    /// The runs at whose ends the reference stands, and the last state that was run.
    pub first: usize,
    pub last: usize,
    pub tried: usize,
    /// The runs between `first` and LLVM's machine IR that edit something.
    pub changes: usize,
    /// How many states could not be run, and the last of them, with why.
    pub skipped: usize,
    pub obstacle: Option<(usize, Diagnostic)>,
    /// There is no `main`, so each function was run on generated inputs.
    pub is_by_function: bool,
}

/// The runs that share the blame with a culprit, since no state after them can be run.
#[derive(Clone, Debug)]
pub struct Suspects {
    pub runs: Vec<usize>,
    pub why: Diagnostic,
}

struct Search<'a> {
    timeline: &'a mut Timeline,
    imported: &'a Imported,
    runs: &'a [PassRun],
    request: Request<'a>,
    reference: Reference,
    findings: Map<usize, Finding>,
}

pub fn bisect(timeline: &mut Timeline, imported: &Imported, request: Request) -> Conclusion {
    let record = timeline.record.clone();
    let runs = &record.journal.runs()[..imported.runs_of_ir()];
    let reference = match Reference::find(timeline, runs.len(), request) {
        Ok(reference) => reference,
        Err(conclusion) if matches!(conclusion.verdict, Verdict::Unsupported(_)) => {
            return first_broken(timeline).map_or(*conclusion, Conclusion::from);
        }
        Err(conclusion) => return *conclusion,
    };
    let has_asked_for_input = reference.behaviour.as_ref().is_some_and(|it| it.has_asked_for_input);
    let mut search = Search { timeline, imported, runs, request, reference, findings: Map::default() };
    Conclusion { verdict: search.verdict().unwrap_or(Verdict::Cancelled), has_asked_for_input }
}

/// A file can be found invalid even where nothing can be run.
fn first_broken(timeline: &mut Timeline) -> Option<Verdict> {
    let run = timeline.journal().runs().iter().position(|run| !run.is_sound).filter(|&run| run > 0)?;
    let moment = timeline.moment(run);
    let why = moment.read(Portion::Module).err()?.diagnostic(moment);
    Some(match why.is_syntax {
        true => unreadable(timeline, run, why),
        false => Verdict::Differs(blame(timeline.journal().runs(), run, Difference::Broken(why))),
    })
}

/// The IR behind text that cannot be read may be right or wrong, so its pass is neither convicted nor cleared.
fn unreadable(timeline: &Timeline, run: usize, why: Diagnostic) -> Verdict {
    let pass = timeline.record.name_of(&timeline.journal().runs()[run]);
    let message = format!("no verdict on {pass}, since phiscope cannot read its dump: {}", why.message);
    Verdict::Unsupported(Diagnostic { message, ..why })
}

fn blame(runs: &[PassRun], run: usize, how: Difference) -> Culprit {
    Culprit {
        run,
        function: runs[run].function,
        rewrite: None,
        step: runs[run].end,
        how,
        is_first: true,
        suspects: None,
    }
}

impl Search<'_> {
    fn verdict(&mut self) -> Result<Verdict, Cancelled> {
        let states = self.states();
        let stride = states.len().div_ceil((WALK_STEPS / self.reference.cost()).max(1) as usize).max(1);
        let (mut good, mut bad) = (self.reference.run, None);
        // A later pass can mask a fault, so the search walks forwards first, in strides as short as it can afford.
        for &run in states.iter().skip(stride - 1).step_by(stride) {
            match self.try_state(run)? {
                Finding::Same => good = run,
                Finding::Differs(how) => bad = Some((run, how)),
                Finding::CannotRun(_) => {}
            }
            if bad.is_some() {
                break;
            }
        }
        let is_open = |run: &usize| *run > good && bad.as_ref().is_none_or(|(bad, _)| run < bad);
        let mut open: Vec<usize> = states.iter().copied().filter(is_open).collect();
        while !open.is_empty() {
            let index = if bad.is_some() { open.len() / 2 } else { open.len() - 1 };
            match self.try_state(open[index])? {
                Finding::Same => (good, open) = (open[index], open.split_off(index + 1)),
                Finding::Differs(how) => (bad, _) = (Some((open[index], how)), open.split_off(index)),
                Finding::CannotRun(_) => _ = open.remove(index),
            }
        }
        let Some((run, how)) = bad else { return Ok(self.acquit(good)) };
        let is_first = states.iter().take_while(|&&it| it < run).all(|it| self.findings.contains_key(it));
        let culprit = Culprit { is_first, suspects: self.suspects(good, run), ..blame(self.runs, run, how) };
        Ok(match excuse::find(self, &culprit)? {
            Some(doubt) => Verdict::Excused(doubt, culprit),
            None => Verdict::Differs(culprit),
        })
    }

    /// The runs after the reference whose ends are news, and are not plainly incomplete.
    fn states(&self) -> Vec<usize> {
        let (mut step, mut is_gap_open) = (self.runs[self.reference.run].end, false);
        let mut is_worth_trying = |&index: &usize| {
            let run = &self.runs[index];
            if self.imported.runs[index].coverage == Coverage::Part
                || run.function.is_some_and(|function| self.imported.gap(function, index).is_some())
            {
                is_gap_open = true;
                return false;
            }
            let is_news = std::mem::replace(&mut step, run.end) < run.end || self.imported.redefines(index);
            is_news || (self.imported.runs[index].coverage == Coverage::Module && std::mem::take(&mut is_gap_open))
        };
        (self.reference.run + 1..self.runs.len()).filter(|run| is_worth_trying(run)).collect()
    }

    /// Between two dumps of the module, a state is pieced together, and a piece may be older than the rest. So it
    /// counts against a pass only if the next whole one does not clear it.
    fn try_state(&mut self, run: usize) -> Result<Finding, Cancelled> {
        let finding = self.run_state(run)?;
        let whole = (run..self.runs.len()).find(|&run| self.imported.runs[run].coverage == Coverage::Module);
        if matches!(&finding, Finding::Differs(how) if !matches!(how, Difference::Broken(_)))
            && let Some(whole) = whole
            && matches!(self.run_state(whole)?, Finding::Same)
        {
            let message = "pieced together from dumps of functions it misbehaves, but the next whole module does not";
            self.findings.insert(run, Finding::CannotRun(Diagnostic::new(message).help(Missing::REMEDY)));
        }
        Ok(self.findings[&run].clone())
    }

    fn run_state(&mut self, run: usize) -> Result<Finding, Cancelled> {
        if !self.findings.contains_key(&run) {
            if self.request.control.is_cancelled() {
                return Err(Cancelled);
            }
            (self.request.progress)(Progress { trials: self.findings.len() + 1, run });
            let moment = self.timeline.moment(run);
            let finding = match moment.read(Portion::Program) {
                Ok(state) => self.reference.judge(moment, &state, self.request)?,
                Err(it @ Obstacle::Invalid(_)) => Finding::Differs(Difference::Broken(it.diagnostic(moment))),
                Err(obstacle) => Finding::CannotRun(obstacle.diagnostic(moment)),
            };
            self.findings.insert(run, finding);
        }
        Ok(self.findings[&run].clone())
    }

    fn why_skipped(&self, run: usize) -> Option<&Diagnostic> {
        if let Some(Finding::CannotRun(why)) = self.findings.get(&run) { Some(why) } else { None }
    }

    /// The runs between the two that have, or may have, changed something.
    fn suspects(&mut self, good: usize, bad: usize) -> Option<Suspects> {
        let edits = |run: usize| self.runs[run].end > self.runs[run].begin;
        let is_blind = |run: usize| self.imported.runs[run].coverage == Coverage::Part;
        let runs: Vec<usize> = (good + 1..bad).filter(|&run| edits(run) || is_blind(run)).collect();
        // A blind run is cleared by a later one that showed its function unchanged, which left no state to try.
        let is_whole = |&run: &usize| {
            let function = self.runs[run].function;
            !is_blind(run) && function.is_none_or(|function| self.imported.gap(function, run).is_none())
        };
        let quiet = (good + 1..bad).take_while(|&run| !edits(run)).filter(is_whole).last().unwrap_or(good);
        let has_gap = |run: usize| self.runs[run].function.is_none_or(|it| self.imported.gap(it, quiet).is_some());
        let runs: Vec<usize> = runs.into_iter().filter(|&run| run > quiet || has_gap(run)).collect();
        let last = *runs.last()?;
        let why = self.why_skipped(last).cloned().unwrap_or_else(|| {
            let moment = self.timeline.moment(last);
            let unseen = || Diagnostic::new("there is no dump of what they left").help(Missing::REMEDY);
            moment.read(Portion::Program).err().map_or_else(unseen, |obstacle| obstacle.diagnostic(moment))
        });
        Some(Suspects { runs, why })
    }

    fn acquit(&mut self, last: usize) -> Verdict {
        let (first, later) = (self.reference.run, self.reference.run + 1..self.runs.len());
        let changes = later.clone().filter(|&run| self.runs[run].end > self.runs[run].begin).count();
        let skipped: Vec<usize> = later.filter(|&run| self.why_skipped(run).is_some()).collect();
        let behaves = |&run: &usize| matches!(self.findings.get(&run), Some(Finding::Same));
        let steps: Set<Step> = (first..=last).filter(behaves).map(|run| self.runs[run].end).collect();
        let tried = steps.len() - usize::from(steps.contains(&self.runs[first].end));
        let unread = |&run: &usize| Some((run, self.why_skipped(run).filter(|why| why.is_syntax)?.clone()));
        if let Some((run, why)) = skipped.iter().find_map(unread) {
            return unreadable(self.timeline, run, why.help("no state that could be run differs from the first"));
        }
        let unreached = self.suspects(last, self.runs.len()).map(|it| (it.runs[it.runs.len() - 1], it.why));
        let obstacle = unreached.or(skipped.last().and_then(|&run| Some((run, self.why_skipped(run)?.clone()))));
        if let Some(stop) = &self.imported.stop {
            let message = format!("the {tried} states that could be run behave alike, but {}", stop.message);
            return Verdict::Unsupported(Diagnostic { message, ..stop.clone() });
        }
        // The runs after the last state that was tried have changed nothing, unless something stood in the way.
        let last = if obstacle.as_ref().is_some_and(|it| it.0 > last) { last } else { self.runs.len() - 1 };
        match obstacle {
            Some((_, why)) if tried == 0 && changes > 0 => Verdict::Unsupported(Diagnostic {
                message: format!("only the first state can be run: {}", why.message),
                ..why
            }),
            _ => {
                let (skipped, is_by_function) = (skipped.len(), self.reference.behaviour.is_none());
                Verdict::SameSoFar(Reach { first, last, tried, changes, skipped, obstacle, is_by_function })
            }
        }
    }
}
