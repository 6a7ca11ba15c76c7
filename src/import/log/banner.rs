//! The lines with which LLVM's `StandardInstrumentations.cpp` and its legacy pass manager head their dumps.

use crate::import::Unit;

#[derive(Clone, Debug, PartialEq)]
pub struct Banner {
    pub event: Event,
    pub pass: String,
    /// The legacy pass manager does not say.
    pub unit: Option<Unit>,
    /// Those that the pass ran on, as far as the banner names them.
    pub functions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Start,
    Before,
    /// What `-print-on-crash` has kept.
    BeforeCrash,
    After,
    Unchanged,
    /// The pass ran, but it was filtered out, or what it ran on is gone.
    NotShown,
    /// Of a pass manager, or of something else that is no pass.
    Ignored,
}

impl Event {
    pub fn has_dump(self) -> bool {
        matches!(self, Event::Start | Event::Before | Event::BeforeCrash | Event::After)
    }
}

/// How a banner starts and ends, and what it then means. The first that fits counts.
const FORMS: [(&str, &str, Event); 11] = [
    ("IR Dump At Start", "", Event::Start),
    ("IR Dump Before ", "", Event::Before),
    ("IR Dump After ", " omitted because no change", Event::Unchanged),
    ("IR Dump After ", " filtered out", Event::NotShown),
    ("IR Dump After ", " (invalidated)", Event::After),
    ("IR Dump After ", "", Event::After),
    ("IR Deleted After ", "", Event::NotShown),
    ("IR Pass ", " invalidated", Event::NotShown),
    ("IR Pass ", " ignored", Event::Ignored),
    ("Dump of IR Before Last Pass ", " Started", Event::BeforeCrash),
    ("Dump of Module IR Before Last Pass ", " Started", Event::BeforeCrash),
];

impl Banner {
    /// The banner in `line`, with what stands before and after it. Another stream's unfinished line may come first.
    pub fn find(line: &str) -> Option<(&str, Banner, &str)> {
        let (before, rest) = opening(line)?;
        let (words, after) = rest.split_once(" ***")?;
        let words = words.trim_end_matches(':');
        let fits = |&(start, end, event): &(_, _, Event)| Some((words.strip_prefix(start)?.strip_suffix(end)?, event));
        let (words, event) = FORMS.iter().find_map(fits)?;
        let is_machine = before.ends_with("# ") && after.starts_with(':');
        let mut banner = Banner::new(event, words, is_machine);
        let mut after = after.strip_prefix(':').unwrap_or(after).trim_start();
        if let Some(name) = after.strip_prefix("(function: ").and_then(|it| it.strip_suffix(')')) {
            (banner.unit, banner.functions, after) = (Some(Unit::Function), vec![name.to_owned()], "");
        } else if after.starts_with("(loop: ") {
            (banner.unit, after) = (Some(Unit::Loop), "");
        } else if !after.is_empty() {
            banner.unit.get_or_insert(Unit::CallGraph);
        }
        Some((before.trim_end_matches([';', '#', ' ']), banner, after))
    }

    /// Whether a banner starts in `line` and goes on in the next, as that of a loop may.
    pub fn is_unfinished(line: &str) -> bool {
        const LONGEST: usize = 1 << 14;
        line.len() < LONGEST && opening(line).is_some_and(|(_, rest)| rest.starts_with("IR ") && !rest.contains("***"))
    }

    /// What `-print-pass-numbers` or `-debug-pass-manager` says of a pass that is about to run.
    pub fn announcement(line: &str) -> Option<Banner> {
        let rest = line.trim_ascii_start().strip_prefix("Running pass")?;
        let words = rest.strip_prefix(": ").or_else(|| Some(rest.strip_prefix(' ')?.split_once(' ')?.1))?;
        let sized = words.rsplit_once(" (").filter(|it| it.1.starts_with(|first: char| first.is_ascii_digit()));
        Some(Banner::new(Event::Before, sized.map_or(words, |it| it.0), false))
    }

    fn new(event: Event, words: &str, is_machine: bool) -> Banner {
        // A legacy pass has words for a name, which may end in its flag, as in `Machine code sinking (machine-sink)`.
        let is_legacy = |pass: &str| pass.split('<').next().is_some_and(|it| it.contains(' ') && !it.contains("::"));
        let ends_in_flag = words.strip_suffix(')').and_then(|it| it.rsplit_once(" (")).is_some_and(|(name, flag)| {
            !name.ends_with(" on") && flag.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        });
        let (pass, subject) = match words.split_once(" on ") {
            _ if is_machine || ends_in_flag => (words, None),
            Some((pass, subject)) if !is_legacy(pass) => (pass, Some(subject)),
            _ if let Some(at) = words.find(") on ") => (&words[..=at], Some(&words[at + ") on ".len()..])),
            Some((pass, subject)) => (pass, Some(subject)),
            None => (words, None),
        };
        let one = |name: &str| vec![name.to_owned()];
        let (unit, functions) = match subject {
            None => (is_machine.then_some(Unit::MachineFunction), Vec::new()),
            Some(name) if is_legacy(pass) => (Some(Unit::MachineFunction), one(name)),
            Some("[module]") => (Some(Unit::Module), Vec::new()),
            Some(it) if let Some(names) = it.strip_prefix('(').and_then(|it| it.strip_suffix(')')) => {
                (Some(Unit::CallGraph), names.split(", ").filter(|&it| it != "...").map(String::from).collect())
            }
            Some(it) if it.starts_with("loop %") => {
                (Some(Unit::Loop), it.split_once(" in function ").map_or(Vec::new(), |it| one(it.1)))
            }
            Some(it) if it.contains("Loop at depth ") || it == "<unnamed loop>" => (Some(Unit::Loop), Vec::new()),
            Some(name) => (Some(Unit::Function), one(name)),
        };
        // `-print-before-pass-number` puts the number first.
        let numbered = pass.split_once('-').filter(|it| it.0.parse::<u32>().is_ok());
        let pass = numbered.map_or(pass, |it| it.1);
        Banner { event: if is_manager(pass) { Event::Ignored } else { event }, pass: pass.to_owned(), unit, functions }
    }

    /// Whether this begins a compilation, given the `first` banner of the log.
    pub fn starts_again(&self, first: &Banner) -> bool {
        self == first && (self.event == Event::Start || self.pass.starts_with("Annotation2Metadata"))
    }

    pub fn describe(&self) -> String {
        match self.event {
            Event::Start => "the first dump".to_owned(),
            Event::Before | Event::BeforeCrash => format!("the dump before `{}`", self.pass),
            Event::After => format!("the dump after `{}`", self.pass),
            _ => format!("the banner of `{}`", self.pass),
        }
    }
}

/// What stands before and after the stars that open a banner. A string in IR may hold anything, so none is in one.
fn opening(line: &str) -> Option<(&str, &str)> {
    let first_star = line.find('*')?;
    let (before, rest) = line.split_at(first_star + line[first_star..].find("*** ")?);
    let is_in_string = before.bytes().filter(|&byte| byte == b'"').count() % 2 == 1 && rest.contains('"');
    (!is_in_string).then(|| (before, &rest["*** ".len()..]))
}

fn is_manager(pass: &str) -> bool {
    const ENDINGS: [&str; 5] =
        ["PassManager", "PassAdaptor", "AnalysisManagerProxy", "DevirtSCCRepeatedPass", "ModuleInlinerWrapperPass"];
    pass.split('<').next().is_some_and(|name| ENDINGS.iter().any(|it| name.ends_with(it)))
}
