//! The debugger that a lesson is rehearsed in, where its names for nodes and passes are looked up.

use std::sync::Arc;

use super::Locale;
use super::answer::named_nodes;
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
    /// What each `let` has found, or why it found nothing.
    pub names: Map<String, Result<NodeId, String>>,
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
        match word.split_at(1) {
            ("$", "function") => Ok(function),
            ("$", name) => match self.names.get(name) {
                Some(found) => found.clone().map_err(Trouble::Unfit),
                None => Err(Trouble::Mistake(format!("since the last program or `passes`, no `let` gives `{word}`"))),
            },
            (_, name) => named_nodes(graph, function).find(|&node| graph.name(node) == name).ok_or_else(|| {
                let function = self.name(function);
                let (english, chinese) =
                    (format!("{function} has no `{word}` here"), format!("{function} 中此时没有 `{word}`"));
                Trouble::Unfit(locale.pick(english, chinese))
            }),
        }
    }

    fn name(&self, node: NodeId) -> String {
        format!("`{}`", print::value(self.debugger.graph(), node))
    }

    /// If no choice fits, the name keeps the last one's reason, for each later page that needs it.
    pub fn bind(&mut self, name: &str, choices: &[Choice], locale: Locale) -> Result<(), Trouble> {
        let mut found = Err(String::new());
        for choice in choices {
            found = match self.choose(choice, locale) {
                Err(Trouble::Unfit(why)) => Err(why),
                outcome => Ok(outcome?),
            };
            if found.is_ok() {
                break;
            }
        }
        self.names.insert(name.to_owned(), found.clone());
        found.map(drop).map_err(Trouble::Unfit)
    }

    fn choose(&self, choice: &Choice, locale: Locale) -> Result<NodeId, Trouble> {
        match choice {
            Choice::Named(word) => self.node(word, locale),
            Choice::Picked(picker, words) => {
                let subject = self.subject(picker.parameters, words, locale)?;
                (picker.pick)(&subject).ok_or_else(|| Trouble::Unfit(picker.misfit.words(&subject, locale)))
            }
        }
    }

    pub fn subject(&self, parameters: &[Parameter], words: &[&str], locale: Locale) -> Result<Subject<'_>, Trouble> {
        let (debugger, graph, function) = (&self.debugger, self.debugger.graph(), self.function());
        let unfit =
            |what: String, english, chinese| Trouble::Unfit(format!("{what} {}", locale.pick(english, chinese)));
        let absent = |node| unfit(self.name(node), "does not exist at this point", "此时并不存在");
        if !graph.is_live(function) || graph.entry(function).is_none() {
            return Err(absent(function));
        }
        let cfg = Cfg::new(graph, function);
        let mut it = Subject { debugger, function, cfg, value: None, block: None, run: None, opcode: None };
        for (parameter, &word) in parameters.iter().zip(words) {
            match parameter {
                Parameter::Value => {
                    let node = self.node(word, locale)?;
                    it.value = Some(graph.is_live(node).then_some(node).ok_or_else(|| absent(node))?);
                }
                Parameter::Block => {
                    let node = self.node(word, locale)?;
                    let block = it.cfg.find(node).filter(|&block| it.cfg.is_reachable(block));
                    let unreached = || unfit(self.name(node), "is no block that control can reach", "不是可达的基本块");
                    it.block = Some(block.ok_or_else(unreached)?);
                }
                Parameter::Pass => {
                    let run =
                        debugger.run_called(word).map_err(Trouble::Mistake)?.map(|it| &debugger.journal().runs()[it]);
                    let failed =
                        || unfit(format!("`{word}`"), "does not get through this function", "没能处理完这个函数");
                    it.run = Some(run.filter(|run| run.is_sound).ok_or_else(failed)?);
                }
                Parameter::Opcode => it.opcode = Op::from_name(word),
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

    /// Puts the name of its node for each `$name`, except within backquotes.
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
                filled.extend([&self.name(node), rest]);
            }
            quotes += piece.matches('`').count();
        }
        Ok(filled)
    }
}
