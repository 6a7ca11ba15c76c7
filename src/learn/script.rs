//! Reads a lesson's Markdown into pages of steps. `docs/lessons.md` describes the format.

use super::pickers::{PICKERS, Picker};
use super::prose::{self, Block, is_in_name};
use super::questions::{KINDS, Kind, Parameter};
use crate::debugger::command::{Command, PANES};
use crate::ir::{Op, Set};
use crate::samples::SAMPLES;
use crate::source::{Diagnostic, Source, Span};

const MOST_PAGES: usize = 200;

/// Panes go by the numbers in their titles, from 1.
pub const SOURCE_PANE: usize = 2;
pub const CFG_PANE: usize = 6;

pub struct Script<'a> {
    pub title: &'a str,
    pub pages: Vec<Draft<'a>>,
}

pub struct Draft<'a> {
    pub heading: &'a str,
    pub steps: Vec<(Span, Step<'a>)>,
}

pub enum Step<'a> {
    Text(Block),
    /// With the name of a file. A program that is written in the lesson is the span of its step.
    Program(&'static str),
    Sample(usize),
    Passes(&'a str),
    /// The first choice that finds a node gives it the name.
    Let(&'a str, Vec<Choice<'a>>),
    Pane(usize),
    Select(&'a str),
    Ask(&'static Kind, Vec<&'a str>),
    Command(&'a str),
}

pub enum Choice<'a> {
    Named(&'a str),
    Picked(&'static Picker, Vec<&'a str>),
}

/// `notices` are added even if it fails, since one may be the cause.
pub fn read<'a>(source: &'a Source, notices: &mut Vec<Diagnostic>) -> Result<Script<'a>, Diagnostic> {
    source.check_is_text()?;
    source.check_decoded(source.span())?;
    let mut lines = (1..=source.line_count()).map(|number| source.line_span(number)).map(|it| (it, source.slice(it)));
    let (first, line) = lines.find(|(_, line)| !line.trim().is_empty()).unwrap_or_default();
    let title = line.strip_prefix("# ").ok_or_else(|| Diagnostic::at(first, "a lesson starts with `# Its title`"))?;
    let (mut pages, mut page) = (Vec::new(), Draft { heading: "", steps: Vec::new() });
    let (mut names, mut is_in_paragraph) = (Set::from_iter(["function"]), false);
    while let Some((span, line)) = lines.next() {
        let (line, was_in_paragraph) = (line.trim(), std::mem::take(&mut is_in_paragraph));
        if let Some(heading) = line.strip_prefix("## ") {
            if pages.len() == MOST_PAGES {
                return Err(Diagnostic::at(span, format!("a lesson may have at most {MOST_PAGES} pages")));
            }
            pages.push(std::mem::replace(&mut page, Draft { heading, steps: Vec::new() }));
        } else if line.starts_with("```") {
            let mut body = Vec::new();
            loop {
                match lines.next().ok_or_else(|| Diagnostic::at(span, "this code block is never closed"))? {
                    (_, line) if line.trim() == "```" => break,
                    line => body.push(line),
                }
            }
            page.add_code(span, line.trim_start_matches('`'), &body, &mut names, notices)?;
        } else if line.starts_with("<!--") {
            if !line.contains("-->") && !lines.any(|(_, line)| line.contains("-->")) {
                return Err(Diagnostic::at(span, "this comment is never closed"));
            }
        } else if !line.is_empty() {
            let line = line.replace('\t', " ");
            match page.steps.last_mut().filter(|_| was_in_paragraph).map(|it| &mut it.1) {
                Some(Step::Text(Block::Table(rows))) => rows.extend(["\n", &line]),
                Some(Step::Text(block))
                    if let Block::Paragraph(head) = &*block
                        && prose::is_rule(&line) =>
                {
                    *block = Block::Table(format!("{head}\n{line}"));
                }
                Some(Step::Text(Block::Paragraph(paragraph))) if !starts_item(&line) => prose::join(paragraph, &line),
                _ => page.steps.push((span, Step::Text(Block::Paragraph(line)))),
            }
            is_in_paragraph = true;
        }
    }
    pages.push(page);
    // What only sets things up under the title belongs to the first page.
    if pages.len() > 1 && !pages[0].steps.iter().any(|(_, step)| matches!(step, Step::Text(_) | Step::Ask(..))) {
        let preamble = pages.remove(0);
        pages[0].steps.splice(..0, preamble.steps);
    }
    check_text(&pages, &names)?;
    Ok(Script { title: title.trim(), pages })
}

/// `all_names` are those that any `let` gives.
fn check_text(pages: &[Draft], all_names: &Set<&str>) -> Result<(), Diagnostic> {
    let mut names = Set::from_iter(["function"]);
    for (span, step) in pages.iter().flat_map(|page| &page.steps) {
        let error = |message: String, help: &str| Diagnostic::at(*span, message).help(help);
        match step {
            Step::Let(name, _) => _ = names.insert(name),
            Step::Text(Block::Paragraph(text) | Block::Table(text)) => {
                let open =
                    || error("this `<screen>` is never closed".to_owned(), "write `</screen>` in the same paragraph");
                prose::fill_in(&prose::for_medium(text, false).ok_or_else(open)?, |name| match name {
                    _ if names.contains(name) => Ok(String::new()),
                    _ if all_names.contains(name) => {
                        Err(error(format!("`${name}` is used above its `let`"), "move the `let` above this text"))
                    }
                    _ => Err(error(format!("no `let` gives `${name}`"), r"for a dollar sign, as in maths, write `\$`")),
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether it is an `ask` or a `let` of ours, and not one of some other language.
fn looks_like_step(line: &str) -> bool {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["ask", name, ..] => KINDS.iter().any(|kind| kind.name == name),
        ["let", _, "=", choice, ..] => is_node(choice) || PICKERS.iter().any(|picker| picker.name == choice),
        _ => false,
    }
}

/// Of a list, or a table's row.
fn starts_item(line: &str) -> bool {
    let number = line.split_once(". ").map(|it| it.0.parse::<u8>());
    ["- ", "* ", "|"].iter().any(|mark| line.starts_with(mark)) || matches!(number, Some(Ok(_)))
}

impl<'a> Draft<'a> {
    fn add_code(
        &mut self,
        fence: Span,
        info: &str,
        body: &[(Span, &'a str)],
        names: &mut Set<&'a str>,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        match info.split_whitespace().collect::<Vec<_>>()[..] {
            ["phiscope"] => {
                for &(span, line) in body.iter().filter(|it| !it.1.trim().is_empty() && !it.1.trim().starts_with('#')) {
                    let step = step(line.trim(), names).map_err(|message| Diagnostic::at(span, message))?;
                    if matches!(step, Step::Ask(..)) && self.steps.iter().any(|it| matches!(it.1, Step::Ask(..))) {
                        let error = Diagnostic::at(span, "a page asks only one question");
                        return Err(error.help("start another page with `## A heading`"));
                    }
                    self.steps.push((span, step));
                }
            }
            [.., "program"] => {
                let name = match info.split_whitespace().next() {
                    Some("c") => "lesson.c",
                    Some("sysy") => "lesson.sy",
                    Some("llvm") => "lesson.ll",
                    _ => return Err(Diagnostic::at(fence, "write `c program`, `sysy program` or `llvm program`")),
                };
                let (first, last) =
                    body.first().zip(body.last()).ok_or(Diagnostic::at(fence, "this program is empty"))?;
                self.steps.push((Span { start: first.0.start, end: last.0.end }, Step::Program(name)));
            }
            _ => {
                if body.iter().any(|it| looks_like_step(it.1)) {
                    let notice = Diagnostic::notice(fence, "this block holds steps, but students will see it as text");
                    notices.push(notice.help("to take the steps, open it with ```phiscope"));
                }
                let text = body.iter().map(|it| it.1.replace('\t', "    ") + "\n").collect();
                self.steps.push((fence, Step::Text(Block::Listing(text))));
            }
        }
        Ok(())
    }
}

/// `names` are those that `let` has given so far.
fn step<'a>(line: &'a str, names: &mut Set<&'a str>) -> Result<Step<'a>, String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    if let Some(unknown) = words.iter().find(|word| word.strip_prefix('$').is_some_and(|it| !names.contains(it))) {
        return Err(format!("no `let` above this line gives the name `{unknown}`"));
    }
    Ok(match words[..] {
        ["sample", name] => Step::Sample(look_up("sample", name, SAMPLES.iter().map(|it| it.name))?),
        ["passes", _, ..] => Step::Passes(line["passes".len()..].trim()),
        // A page never leaves a program running, so it has no use for the last pane.
        ["pane", name] => {
            Step::Pane(1 + look_up("pane", &name.to_lowercase(), PANES.into_iter().filter(|&it| it != "run"))?)
        }
        ["select", node] => Step::Select(arguments("select", &[Parameter::Value], &[node])?[0]),
        ["let", name, "=", ref choices @ ..] if name.chars().all(is_in_name) => {
            let choices = choices.split(|&word| word == "or").map(choice).collect::<Result<_, _>>()?;
            names.insert(name);
            Step::Let(name, choices)
        }
        ["ask", name, ref rest @ ..] => {
            let kind = &KINDS[look_up("question", name, KINDS.iter().map(|it| it.name))?];
            Step::Ask(kind, arguments(name, kind.parameters, rest)?)
        }
        ["let", ..] => return Err("write `let NAME = CHOICE or CHOICE`, as in `let b = %if.end or join`".to_owned()),
        [word @ ("sample" | "pane" | "select"), ..] => return Err(format!("`{word}` takes one name")),
        [word @ ("passes" | "ask"), ..] => return Err(format!("something must follow `{word}`")),
        _ => {
            let with_ids: Vec<&str> = words.iter().map(|&word| if is_node(word) { "#1" } else { word }).collect();
            Command::parse(&with_ids.join(" "))?;
            Step::Command(line)
        }
    })
}

fn choice<'a>(words: &[&'a str]) -> Result<Choice<'a>, String> {
    match *words {
        [] => Err("a name or a picker is missing".to_owned()),
        [name] if is_node(name) => Ok(Choice::Named(name)),
        [name, ref rest @ ..] => {
            let picker = &PICKERS[look_up("picker", name, PICKERS.iter().map(|it| it.name))?];
            Ok(Choice::Picked(picker, arguments(name, picker.parameters, rest)?))
        }
    }
}

fn arguments<'a>(name: &str, parameters: &[Parameter], words: &[&'a str]) -> Result<Vec<&'a str>, String> {
    if words.len() != parameters.len() {
        let form: String = parameters.iter().map(|it| format!(" {it:?}").to_uppercase()).collect();
        return Err(format!("the form is `{name}{form}`"));
    }
    for (parameter, word) in parameters.iter().zip(words) {
        match parameter {
            Parameter::Pass => {}
            Parameter::Opcode if *word == "any" || Op::from_name(word).is_some() => {}
            Parameter::Opcode => return Err(format!("there is no opcode `{word}`")),
            _ if is_node(word) => {}
            _ => return Err(format!("`{word}` names no node: write `%name`, or `$name` after a `let`")),
        }
    }
    Ok(words.to_vec())
}

fn look_up<'a>(what: &str, name: &str, all: impl Iterator<Item = &'a str>) -> Result<usize, String> {
    let all: Vec<&str> = all.collect();
    let index = all.iter().position(|it| *it == name);
    index.ok_or_else(|| format!("there is no {what} `{name}`; there are {}", all.join(", ")))
}

pub fn is_node(word: &str) -> bool {
    word.starts_with(['%', '$'])
}
