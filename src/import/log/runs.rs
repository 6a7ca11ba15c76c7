//! Decides which pass's work each dump shows.
//!
//! A dump after a pass shows that pass's. A dump before a pass shows the work of whichever ran last on the same
//! function, so a pass that has begun is held back until its dump after it comes, or its function is next shown.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::banner::{Banner, Event};
use super::body::Form;
use super::unprinted::Unprinted;
use crate::import::dump::{Dump, Extent, Shown, Unit};
use crate::import::history::{History, START};
use crate::import::verbatim::{self, Item, ItemKind};
use crate::ir::{Map, Set};
use crate::source::{Diagnostic, Span};

/// The name of a run that stands for passes whose own dumps, if any, did not show what they did.
const EARLIER: &str = "earlier passes";

/// A whole pipeline names more passes than this before it repeats one, and `-print-after=` seldom does.
const FEW_PASSES: usize = 3;

#[derive(Clone)]
pub struct Place {
    pub file: Rc<str>,
    pub line: u32,
    pub bytes: Extent,
}

#[derive(Default)]
pub struct Runs {
    /// The passes that have begun and whose result is yet to be shown, by their order.
    held: BTreeMap<u64, Held>,
    count: u64,
    /// The held pass of each function, and that of the module.
    holders: Map<String, u64>,
    module_holder: Option<u64>,
    /// For a function, the pass on the module or the call graph whose run has been made without it.
    owed: Map<String, String>,
    /// The function of the latest banner. LLVM 14 to 18 do not say which one a loop is in.
    latest: Option<String>,
    /// Whether a loop pass can come next.
    is_among_loops: bool,
    /// Whether the latest dump was of the whole module.
    was_module: bool,
    announced: Option<Banner>,
    unprinted: Unprinted,
    selection: Selection,
    /// The log is phiscope's own, and has come as far as its back end.
    is_own: bool,
    is_in_own_back_end: bool,
}

struct Held {
    banner: Banner,
    place: Place,
}

/// What shows that a log has dumps of only a few chosen passes.
#[derive(Default)]
struct Selection {
    /// The first few passes, each with a function that it has run on.
    passes: Set<String>,
    seen: Set<(String, String)>,
    has_repeated: bool,
    /// `-print-changed` leaves out only what changes nothing, and a dump before a pass shows what others did.
    is_ruled_out: bool,
}

impl Selection {
    fn observe(&mut self, banner: &Banner) {
        if self.passes.len() <= FEW_PASSES {
            self.passes.insert(banner.pass.clone());
            let function = banner.functions.first().cloned().unwrap_or_default();
            self.has_repeated |= banner.unit != Some(Unit::Loop) && !self.seen.insert((banner.pass.clone(), function));
        }
    }

    fn is_possible(&self) -> bool {
        self.passes.len() <= FEW_PASSES && !self.is_ruled_out
    }

    fn is_likely(&self) -> bool {
        self.is_possible() && self.has_repeated
    }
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
        self.complete(&mut banner, form, text, history);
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
                self.hold(banner, place);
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
        let begun =
            self.held.get(&self.count).map(|it| &it.banner).or(self.announced.as_ref()).map(|it| it.pass.clone());
        self.unprinted.release(None, history);
        for Held { banner, place } in std::mem::take(&mut self.held).into_values() {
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

    /// For a log that has no banner at all.
    pub fn show_lone_module(&self, name: &str, text: &str, history: &mut History) -> Result<(), Diagnostic> {
        let how = "make a log with `clang -O2 -c -mllvm -print-after-all prog.c 2> prog.log`";
        if text.contains('\0') {
            return Err(Diagnostic::new(format!("{name} is a binary file, not a log")).help(how));
        }
        if !verbatim::items(text).iter().any(|item| item.kind == ItemKind::Definition) {
            let what = if text.trim().is_empty() { "is empty" } else { "has no `*** IR Dump` banner" };
            let help = format!("{how}; LLVM writes its dumps to standard error");
            return Err(Diagnostic::new(format!("{name} {what}")).quoting("it has", text.as_bytes()).help(help));
        }
        let (shown, bytes) = (Shown::Module(text), Extent::WHOLE);
        history.start(Dump { pass: START, unit: Unit::Module, function: None, shown, file: name, line: 1, bytes });
        let notice = Diagnostic::notice(Span::NONE, format!("{name} is one module and no log, so there are no passes"));
        history.editor().notice(notice.help("without --dumps, phiscope runs its own passes on it"));
        Ok(())
    }

    /// Fills in what the banner leaves unsaid.
    fn complete(&mut self, banner: &mut Banner, form: Form, text: &str, history: &History) {
        // LLVM 15 to 18 give a loop just the name of its header, as if it were a function.
        let is_function = |name: &String| match form {
            Form::Loop => false,
            Form::Module => history.has_shown(name) || definitions(text).iter().any(|it| it.0 == *name),
            Form::Nothing => self.latest.is_none() || history.knows(name) || !self.is_among_loops,
            Form::Functions | Form::Machine => true,
        };
        if banner.unit == Some(Unit::Function) && !banner.functions.iter().all(is_function) {
            (banner.unit, banner.functions) = (Some(Unit::Loop), Vec::new());
        }
        if form == Form::Functions && matches!(banner.unit, None | Some(Unit::CallGraph)) {
            banner.functions = definitions(text).into_iter().map(|it| it.0).collect();
        } else if let Some(name) = verbatim::machine_function_name(text) {
            (banner.unit, banner.functions) = (Some(Unit::MachineFunction), vec![name.to_owned()]);
        }
        let unit = *banner.unit.get_or_insert(match form {
            Form::Module => Unit::Module,
            Form::Functions if banner.functions.len() == 1 => Unit::Function,
            Form::Loop => Unit::Loop,
            // Only a loop or a part of the call graph can be invalidated.
            Form::Nothing if ["Loop", "LICM", "IndVar"].iter().any(|it| banner.pass.contains(it)) => Unit::Loop,
            _ => Unit::CallGraph,
        });
        self.is_among_loops = unit == Unit::Loop || banner.pass == "LCSSAPass";
        match &banner.functions[..] {
            [] if unit == Unit::Loop => banner.functions.extend(self.latest.clone()),
            [only] if self.latest.as_ref() != Some(only) => self.latest = Some(only.clone()),
            _ => {}
        }
    }

    fn after(&mut self, banner: &Banner, form: Form, text: &str, place: &Place, history: &mut History) {
        let has_begun = self.held.get(&self.count).is_some_and(|it| it.banner.pass == banner.pass);
        if has_begun {
            self.let_go(self.count);
        }
        self.selection.is_ruled_out |= has_begun || banner.event != Event::After;
        self.selection.observe(banner);
        for Held { banner, place } in self.let_go_of(&banner.functions, form == Form::Module) {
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

    fn hold(&mut self, banner: Banner, place: &Place) {
        self.count += 1;
        self.holders.extend(banner.functions.iter().map(|name| (name.clone(), self.count)));
        if banner.unit == Some(Unit::Module) {
            self.module_holder = Some(self.count);
        }
        self.held.insert(self.count, Held { banner, place: place.clone() });
    }

    fn let_go(&mut self, number: u64) -> Option<Held> {
        self.held.remove(&number)
    }

    /// The held passes whose work on `functions`, or on all IR, a dump of those would show, in their order.
    fn let_go_of(&mut self, functions: &[String], is_module: bool) -> Vec<Held> {
        if self.held.is_empty() {
            return Vec::new();
        }
        let mut numbers: Vec<u64> = functions.iter().filter_map(|name| self.holders.remove(name)).collect();
        numbers.extend(self.module_holder.take());
        if is_module {
            let is_of_ir =
                |number: &u64| self.held.get(number).is_some_and(|it| it.banner.unit != Some(Unit::MachineFunction));
            numbers.extend(std::mem::take(&mut self.holders).into_values().filter(is_of_ir));
        }
        numbers.sort_unstable();
        numbers.into_iter().filter_map(|number| self.let_go(number)).collect()
    }

    /// Makes the runs whose work shows in `text`, which is the dump before the pass of `next`.
    fn release(&mut self, next: &Banner, form: Form, text: &str, place: &Place, history: &mut History) {
        self.selection.observe(next);
        let released = self.let_go_of(&next.functions, form == Form::Module);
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
            _ if banner.functions.is_empty() => self.latest.iter().cloned().collect(),
            _ => banner.functions.clone(),
        };
        names.iter().for_each(|name| history.doubt_next(name));
    }
}

pub fn dump<'t>(pass: &'t str, banner: &'t Banner, shown: Shown<'t>, place: &'t Place) -> Dump<'t> {
    let function = if let [only] = &banner.functions[..] { Some(only.as_str()) } else { None };
    let (unit, Place { file, line, bytes }) = (banner.unit.unwrap_or(Unit::Module), place);
    Dump { pass, unit, function, shown, file, line: *line, bytes: *bytes }
}

pub fn shown(form: Form, text: &str) -> Shown<'_> {
    match form {
        Form::Nothing => Shown::Nothing,
        Form::Module => Shown::Module(text),
        Form::Functions => Shown::Functions(text),
        Form::Loop => Shown::Loop(text),
        Form::Machine => Shown::Machine(text),
    }
}

fn definitions(text: &str) -> Vec<(String, Item<'_>)> {
    let items = verbatim::items(text).into_iter().filter(|item| item.kind == ItemKind::Definition);
    items.filter_map(|item| Some((item.name()?, item))).collect()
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
