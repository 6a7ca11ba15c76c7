//! Decides which pass's work each dump shows.
//!
//! A dump after a pass shows that pass's. A dump before a pass shows the work of whichever ran last on the same
//! function, so a pass that has begun is held back until its dump after it comes, or its function is next shown.

use super::banner::{Banner, Event};
use super::body::Form;
use super::context::Context;
use super::held::{Held, HeldPasses};
use super::place::{Place, dump, shown};
use super::selection::Selection;
use super::unprinted::Unprinted;
use crate::import::dump::{Shown, Unit};
use crate::import::history::{History, START};
use crate::import::verbatim::{Item, definitions};
use crate::ir::{Map, Set};
use crate::source::{Diagnostic, Span};

/// The name of a run that stands for passes whose own dumps, if any, did not show what they did.
const EARLIER: &str = "earlier passes";

#[derive(Default)]
pub struct Runs {
    held: HeldPasses,
    /// For a function, the pass on the module or the call graph whose run has been made without it.
    owed: Map<String, String>,
    context: Context,
    /// Whether the latest dump was of the whole module.
    was_module: bool,
    announced: Option<Banner>,
    unprinted: Unprinted,
    selection: Selection,
    /// The log is phiscope's own, and has come as far as its back end.
    is_own: bool,
    is_in_own_back_end: bool,
}

impl Runs {
    pub fn take(&mut self, mut banner: Banner, mut form: Form, text: &str, place: &Place, history: &mut History) {
        if banner.event == Event::Ignored {
            // The manager of the call graph deletes dead functions itself.
            if banner.unit == Some(Unit::Module) {
                self.unprinted.release(None, history);
            }
            return history.reach(place.bytes.end);
        }
        self.announced = None;
        self.is_own |= history.is_empty() && banner.pass == "lower" && banner.unit == Some(Unit::Module);
        form = match form {
            Form::Functions if self.is_own && banner.unit == Some(Unit::Module) && text.ends_with("}\n") => {
                Form::Module
            }
            // Instruction selection starts from a machine function with nothing in it.
            Form::Machine if !text.contains("bb.") => Form::Nothing,
            form => form,
        };
        self.context.complete(&mut banner, form, text, history);
        let is_held = self.unprinted.take(&banner, form, text, place, history);
        match banner.event {
            _ if is_held => {}
            Event::Start => {
                self.selection.is_ruled_out = true;
                history.catch_up(dump(START, &banner, shown(form, text), place));
            }
            Event::After if self.is_own && history.is_empty() => {
                history.start(dump(&banner.pass, &banner, shown(form, text), place));
            }
            Event::Before | Event::BeforeCrash => {
                self.release(&banner, form, text, place, history);
                self.held.hold(banner, place);
            }
            _ => self.after(&banner, form, text, place, history),
        }
        self.was_module = form == Form::Module;
        history.reach(place.bytes.end);
    }

    /// Of two passes that are announced with no banner between, the first has left no dump.
    pub fn announce(&mut self, banner: Banner, history: &mut History) {
        if banner.event != Event::Ignored
            && banner.pass != "VerifierPass"
            && let Some(silent) = self.announced.replace(banner)
        {
            self.doubt(&silent, history);
        }
    }

    /// Gives the pass that had begun when the log ended, if it shows one.
    pub fn finish(&mut self, name: &str, history: &mut History) -> Option<String> {
        let begun = self.held.latest().or(self.announced.as_ref()).map(|it| it.pass.clone());
        self.unprinted.release(None, history);
        for Held { banner, place } in self.held.drain() {
            history.add(dump(&banner.pass, &banner, Shown::Nothing, &place));
        }
        let mut notice = |message: String, help: &str| {
            history.editor().notice(Diagnostic::notice(Span::NONE, message).help(help));
        };
        if self.selection.is_likely() {
            let message = format!("{name} seems to show only chosen passes, so a dump may hold the work of others too");
            notice(message, "to see what one pass did, give both -print-before= and -print-after= its name");
        }
        if self.is_in_own_back_end {
            let message = format!(
                "{name} is phiscope's own log, whose dumps from `dag-build` on are no LLVM IR and are not shown"
            );
            notice(message, "open the program itself to see the back end");
        }
        begun
    }

    pub fn is_in_own_back_end(&mut self, next: &Banner) -> bool {
        self.is_in_own_back_end |= self.is_own && next.pass == "dag-build";
        self.is_in_own_back_end
    }

    fn after(&mut self, banner: &Banner, form: Form, text: &str, place: &Place, history: &mut History) {
        let has_begun = self.held.end(&banner.pass);
        self.selection.is_ruled_out |= has_begun || banner.event != Event::After;
        self.selection.observe(banner);
        for Held { banner, place } in self.held.let_go_of(&banner.functions, form == Form::Module) {
            history.add(dump(&banner.pass, &banner, Shown::Nothing, &place));
        }
        if self.selection.is_likely() {
            self.doubt(banner, history);
        }
        let shown = match banner.event {
            Event::Unchanged => Shown::Unchanged,
            // The legacy pass manager runs its call-graph passes on a node that is no function, too.
            Event::After if form == Form::Nothing && text.contains("<null> Function") => Shown::Unchanged,
            _ => shown(form, text),
        };
        history.add(dump(&banner.pass, banner, shown, place));
    }

    /// Makes the runs whose work shows in `text`, which is the dump before the pass of `next`.
    fn release(&mut self, next: &Banner, form: Form, text: &str, place: &Place, history: &mut History) {
        self.selection.observe(next);
        let released = self.held.let_go_of(&next.functions, form == Form::Module);
        let is_alone = released.len() == 1 && (self.was_module || (form != Form::Module && next.functions.len() <= 1));
        let parts: Map<String, Item> =
            if is_alone || released.is_empty() { Map::default() } else { definitions(text).into_iter().collect() };
        for Held { banner, place: begun } in &released {
            if self.selection.is_likely() {
                self.doubt(banner, history);
            }
            if is_alone || (banner.unit == Some(Unit::Module) && released.len() == 1) {
                history.add(dump(&banner.pass, banner, shown(form, text), place));
            } else if let Some((part, line)) = join(banner.functions.iter().filter_map(|name| parts.get(name))) {
                let place = Place { line: place.line + line, ..place.clone() };
                history.add(dump(&banner.pass, banner, Shown::Functions(&part), &place));
            } else {
                history.add(dump(&banner.pass, banner, Shown::Nothing, begun));
            }
            if form != Form::Module {
                let is_module = banner.unit == Some(Unit::Module);
                let shown: Set<&String> = next.functions.iter().collect();
                let ran_on = if is_module { history.function_names() } else { banner.functions.clone() };
                for name in ran_on.into_iter().filter(|name| !shown.contains(name)) {
                    history.doubt(&name);
                    self.owed.insert(name, banner.pass.clone());
                }
            }
        }
        let owed: Vec<Option<String>> = next.functions.iter().map(|name| self.owed.remove(name)).collect();
        if form == Form::Module {
            self.owed = Map::default();
        }
        if !is_alone && form != Form::Nothing {
            let pass = match owed.first() {
                _ if history.is_empty() => START,
                Some(Some(pass)) if form != Form::Module && owed.iter().all(|it| it == &owed[0]) => pass,
                _ if next.functions.first().is_some_and(|name| !history.has_shown(name)) => START,
                _ => EARLIER,
            };
            history.catch_up(dump(pass, next, shown(form, text), place));
        }
    }

    /// A pass of which there is no dump may have changed what `banner` names.
    fn doubt(&self, banner: &Banner, history: &mut History) {
        let names = match banner.unit {
            Some(Unit::Module) => history.function_names(),
            _ if banner.functions.is_empty() => self.context.latest.iter().cloned().collect(),
            _ => banner.functions.clone(),
        };
        names.iter().for_each(|name| history.doubt_next(name));
    }
}

/// Some functions of a dump, as far apart as they are there, and the line of it on which that text starts.
fn join<'t>(items: impl Iterator<Item = &'t Item<'t>>) -> Option<(String, u32)> {
    let mut items: Vec<&Item> = items.collect();
    items.sort_by_key(|item| item.line);
    let start = |item: &Item| item.line.saturating_sub(u32::from(!item.attributes.is_empty()));
    let (mut text, first) = (String::new(), start(items.first()?));
    let mut line = first;
    for item in items {
        text.extend((line..start(item)).map(|_| '\n'));
        if !item.attributes.is_empty() {
            text.extend(["; Function Attrs: ", item.attributes, "\n"]);
        }
        text.push_str(item.text);
        line = item.line + item.text.lines().count() as u32;
    }
    Some((text, first))
}
