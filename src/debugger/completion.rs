//! The words that can come next in a command.

use clap::ValueEnum;

use super::command::{COMMANDS, PANES, VIEWS};
use super::{Debugger, Overlay};

/// Those that can finish the last word of `line`, in order, and the offset of that word.
pub fn completions(debugger: Option<&Debugger>, line: &str) -> (usize, Vec<String>) {
    let start = line.rfind([' ', '@']).map_or(0, |at| at + 1);
    let mut before: Vec<&str> = line[..start].trim_end_matches('@').split_whitespace().collect();
    if let Some(first) = before.first_mut() {
        *first = COMMANDS.iter().find(|spec| spec.names.contains(first)).map_or(first, |spec| spec.names[0]);
    }
    let fixed = |words: &str| words.split_whitespace().map(String::from).collect::<Vec<_>>();
    let overlays = || Overlay::value_variants().iter().map(|overlay| overlay.word().to_owned());
    let passes = || debugger.map_or(Vec::new(), Debugger::pass_names);
    let functions = || debugger.iter().flat_map(|it| it.functions.iter().map(|&node| it.graph().name(node))).collect();
    let mut words: Vec<String> = match before[..] {
        [] => COMMANDS.iter().map(|spec| spec.names[0]).chain(["quit"]).map(String::from).collect(),
        ["next" | "prev"] => fixed("changed"),
        ["goto"] => [fixed("start end erase pass begin middle-end"), passes()].concat(),
        ["goto" | "break", "pass"] | ["goto", "begin"] | [.., "pass", "==" | "!="] => passes(),
        ["function" | "run" | "start"] | [.., "function", "==" | "!="] => functions(),
        ["break"] => fixed("create erase edit pass line if"),
        ["break" | "watch", .., "if" | "&&" | "||"] => fixed("id op type pass function line text"),
        ["info"] => fixed("breakpoints functions passes changes command remarks times"),
        ["info", "passes"] => fixed("all"),
        ["print"] => VIEWS.iter().map(|view| view.0).chain(["methods"]).map(String::from).chain(overlays()).collect(),
        ["pane"] => PANES.map(String::from).into(),
        ["overlay"] => overlays().chain(fixed("off")).collect(),
        ["exec"] => fixed("over out block end to back at"),
        ["exec", "back"] => fixed("over block"),
        ["exec", "to"] => fixed("line"),
        _ => Vec::new(),
    };
    words.retain(|word| word.starts_with(&line[start..]));
    words.sort();
    words.dedup();
    (start, words)
}

impl Debugger {
    /// As `goto` takes them.
    fn pass_names(&self) -> Vec<String> {
        if let Some(course) = self.course() {
            return course.names.clone();
        }
        let pipeline = &self.record().options.pipeline;
        let rows = (0..pipeline.rows.len()).filter(|&row| pipeline.rows[row].is_enabled);
        rows.map(|row| pipeline.name_of(row)).chain([crate::pipeline::table::FRONT_END.to_owned()]).collect()
    }
}
