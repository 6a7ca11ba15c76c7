//! The work of a pass that deletes its loop, in a log of `-print-changed -print-before-changed`.
//!
//! Such a pass prints no dump. But those after it say that they change nothing, until one prints what it started from,
//! and that is what the first pass left.

use super::banner::{Banner, Event};
use super::body::Form;
use super::place::{Place, dump, shown};
use crate::import::dump::Shown;
use crate::import::history::History;
use crate::import::remarks::Remark;

#[derive(Default)]
pub struct Unprinted {
    has_start: bool,
    has_dumps_before: bool,
    /// The pass that printed nothing, and those since that changed nothing.
    held: Vec<(Banner, Place, Vec<Remark>)>,
}

impl Unprinted {
    /// Says whether the run of `banner` is held back, to be made later.
    pub fn take(&mut self, banner: &Banner, form: Form, text: &str, place: &Place, history: &mut History) -> bool {
        self.has_start |= banner.event == Event::Start;
        self.has_dumps_before |= banner.event == Event::Before && self.has_start;
        if banner.event != Event::Unchanged {
            let is_same = |held: &Banner| !held.functions.is_empty() && held.functions == banner.functions;
            let covers =
                form == Form::Module || (form == Form::Functions && self.held.first().is_some_and(|it| is_same(&it.0)));
            self.release((banner.event == Event::Before && covers).then(|| (shown(form, text), place)), history);
        }
        let is_held = !self.held.is_empty() || (banner.event == Event::NotShown && self.has_dumps_before);
        if is_held {
            self.held.push((banner.clone(), place.clone(), std::mem::take(&mut history.remarks)));
        }
        is_held
    }

    /// Makes the runs that are held. `result` is what the first of them left, if that is known.
    pub fn release(&mut self, result: Option<(Shown, &Place)>, history: &mut History) {
        let later = std::mem::take(&mut history.remarks);
        for (index, (banner, place, remarks)) in self.held.drain(..).enumerate() {
            let (shown, place) =
                if index == 0 { result.unwrap_or((Shown::Nothing, &place)) } else { (Shown::Unchanged, &place) };
            history.remarks = remarks;
            history.add(dump(&banner.pass, &banner, shown, place));
        }
        history.remarks = later;
    }
}
