//! The debugger that a lesson is rehearsed in, where its names for nodes and passes are looked up.

use std::sync::Arc;

use super::Locale;
use super::questions::{Parameter, Subject};
use super::script::{Choice, is_in_name, is_node};
use crate::analysis::Cfg;
use crate::debugger::command::Command;
use crate::debugger::{Debugger, Timeline};
use crate::ir::{Map, NodeId, Op, print};

/// One record of one program.
pub struct Stage {
    pub timeline: Arc<Timeline>,
    pub debugger: Debugger,
    pub names: Map<String, NodeId>,
    pub selection: Option<NodeId>,
}

pub enum Trouble {
    /// Another program might have what the step needs.
    Unfit(String),
    Mistake(String),
    /// An error that has a place of its own, ready to print.
    Located(String),
}

impl Stage {
    pub fn function(&self) -> NodeId {
        self.debugger.function().expect("a stage has a function")
    }

    /// `$name` is what a `let` has found, and `%name` is looked up at the cursor.
    pub fn node(&self, word: &str, locale: Locale) -> Result<NodeId, Trouble> {
        let (graph, function) = (self.debugger.graph(), self.function());
        let found = match word.split_at(1) {
            ("$", "function") => Some(function),
            ("$", name) => self.names.get(name).copied(),
            (_, name) => {
                let values = graph.locals(function).chain(graph.body(function)).chain(graph.arguments(function));
                values.chain(graph.blocks(function)).find(|&node| graph.has_name(node) && graph.name(node) == name)
            }
        };
        found.ok_or_else(|| self.lacks(word, locale))
    }

    fn lacks(&self, what: &str, locale: Locale) -> Trouble {
        let function = print::value(self.debugger.graph(), self.function());
        Trouble::Unfit(
            locale.pick(format!("`{function}` has no `{what}` here"), format!("`{function}` 中此时找不到 `{what}`")),
        )
    }

    pub fn bind(&mut self, name: &str, choices: &[Choice], locale: Locale) -> Result<(), Trouble> {
        let mut outcome = Err(self.lacks(name, locale));
        for choice in choices {
            outcome = match choice {
                Choice::Named(word) => self.node(word, locale),
                Choice::Picked(picker, words) => self.subject(picker.parameters, words, locale).and_then(|subject| {
                    let wanted = [&[picker.name], &words[..]].concat().join(" ");
                    (picker.pick)(&subject).ok_or_else(|| self.lacks(&wanted, locale))
                }),
            };
            if !matches!(outcome, Err(Trouble::Unfit(_))) {
                break;
            }
        }
        self.names.remove(name);
        self.names.insert(name.to_owned(), outcome?);
        Ok(())
    }

    pub fn subject(&self, parameters: &[Parameter], words: &[&str], locale: Locale) -> Result<Subject<'_>, Trouble> {
        let (debugger, graph, function) = (&self.debugger, self.debugger.graph(), self.function());
        if !graph.is_live(function) || graph.entry(function).is_none() {
            return Err(self.lacks("entry", locale));
        }
        let cfg = Cfg::new(graph, function);
        let mut it = Subject { debugger, function, cfg, value: None, block: None, run: None, opcode: None };
        for (parameter, &word) in parameters.iter().zip(words) {
            let lack = || self.lacks(word, locale);
            match parameter {
                Parameter::Value => it.value = Some(self.node(word, locale)?),
                Parameter::Block => {
                    let block = it.cfg.find(self.node(word, locale)?).filter(|&block| it.cfg.is_reachable(block));
                    it.block = Some(block.ok_or_else(lack)?);
                }
                Parameter::Pass => {
                    let run =
                        debugger.run_called(word).map_err(Trouble::Mistake)?.map(|it| &debugger.journal().runs()[it]);
                    it.run = Some(run.filter(|run| run.is_sound).ok_or_else(lack)?);
                }
                Parameter::Opcode => it.opcode = Op::from_name(word),
            }
            if it.value.is_some_and(|node| !graph.is_live(node)) {
                return Err(lack());
            }
        }
        Ok(it)
    }

    /// Gives what the command prints, if it is one that prints. A page that `is_skipped` runs no program.
    pub fn execute(&mut self, line: &str, is_skipped: bool, locale: Locale) -> Result<Option<String>, Trouble> {
        let with_id =
            |word: &str| Ok(if is_node(word) { self.node(word, locale)?.to_string() } else { word.to_owned() });
        let line = line.split_whitespace().map(with_id).collect::<Result<Vec<_>, _>>()?.join(" ");
        let command = Command::parse(&line);
        let runs_program = matches!(command, Ok(Command::Bisect(_) | Command::Start { .. } | Command::Exec(_)));
        if is_skipped && runs_program {
            return Ok(None);
        }
        let reply = self.debugger.execute(&line).map_err(Trouble::Unfit)?;
        self.selection = reply.focus.or(self.selection);
        Ok((reply.title.is_some() || runs_program).then(|| reply.text(self.debugger.graph())))
    }

    /// Puts the name of its node for each `$name`, but within backquotes.
    pub fn fill_in(&self, text: &str, locale: Locale) -> Result<String, Trouble> {
        let mut pieces = text.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        let mut quotes = filled.matches('`').count();
        for piece in pieces {
            let (name, rest) = piece.split_at(piece.find(|letter| !is_in_name(letter)).unwrap_or(piece.len()));
            if quotes % 2 == 1 || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
                filled.extend(["$", piece]);
            } else {
                let node = self.node(&format!("${name}"), locale)?;
                filled.extend(["`", print::value(self.debugger.graph(), node).text(), "`", rest]);
            }
            quotes += piece.matches('`').count();
        }
        Ok(filled)
    }
}
