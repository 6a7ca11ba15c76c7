//! The debugger that a lesson is rehearsed in, where its names for nodes and passes are looked up.

use std::sync::Arc;

use super::Locale;
use super::answer::named_nodes;
use super::prose;
use super::questions::{Parameter, Subject};
use super::script::{Choice, is_node};
use super::vocabulary::{Sort, Vocabulary};
use crate::analysis::Cfg;
use crate::debugger::command::Command;
use crate::debugger::{Debugger, Timeline};
use crate::ir::{Edit, Map, NodeId, Op, print};

/// One record of one program.
pub struct Stage {
    pub timeline: Arc<Timeline>,
    pub debugger: Debugger,
    /// What each `let` has found, or why it found nothing.
    pub names: Map<String, Result<NodeId, String>>,
    pub selection: Option<NodeId>,
    /// Whether the program does, once a page has needed to know.
    pub reads_input: Option<bool>,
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
        self.node_among(word, &[Sort::Block, Sort::Value], locale)
    }

    /// `sorts` are those to offer if it names nothing.
    fn node_among(&self, word: &str, sorts: &[Sort], locale: Locale) -> Result<NodeId, Trouble> {
        let (graph, function) = (self.debugger.graph(), self.function());
        match word.split_at(1) {
            ("$", "function") => Ok(function),
            ("$", name) => match self.names.get(name) {
                Some(found) => found.clone().map_err(Trouble::Unfit),
                None => Err(Trouble::Mistake(format!("since the last program or `passes`, no `let` gives `{word}`"))),
            },
            (_, name) => named_nodes(graph, function).find(|&node| graph.name(node) == name).ok_or_else(|| {
                let owner = self.name(function);
                let lack = locale.pick(format!("{owner} has no `{word}` here"), format!("{owner} 中此时没有 `{word}`"));
                let offer = |&sort| Vocabulary::new(&self.debugger, function, sort).offer(word, locale);
                let cause = self.ever_called(name).and_then(|node| self.why_absent(node, locale));
                Trouble::Unfit(lack + &cause.or_else(|| sorts.iter().find_map(offer)).unwrap_or_default())
            }),
        }
    }

    /// The first node of the function that has this name when it is erased, or else at the end of the record.
    fn ever_called(&self, name: &str) -> Option<NodeId> {
        let graph = self.timeline.graph();
        let mut nodes = self.timeline.journal().births_after(0).iter().map(|birth| birth.0);
        nodes.find(|&it| graph.has_name(it) && graph.function_of(it) == Some(self.function()) && graph.name(it) == name)
    }

    /// The end of a sentence, with the pass that has erased `node` or is yet to make it.
    fn why_absent(&self, node: NodeId, locale: Locale) -> Option<String> {
        let (journal, now) = (self.debugger.journal(), self.debugger.position().step);
        let pass_at = |step| self.debugger.record().name_of(&journal.runs()[journal.run_at(step)]);
        let birth = journal.birth(node)?;
        if birth > now {
            let pass = pass_at(birth);
            return Some(
                locale.pick(format!(", since `{pass}` is yet to make it"), format!("，因为 `{pass}` 还没有创建它")),
            );
        }
        let erases = |&step: &_| matches!(*journal.edit(step), Edit::Erase { node: erased, .. } if erased == node);
        let pass = pass_at((birth..=now).find(erases)?);
        Some(locale.pick(format!(", since `{pass}` has erased it"), format!("，因为 `{pass}` 已经删除了它")))
    }

    /// Unless `node` is a slot or is stored through, says so, and names the slot that holds it.
    fn check_is_slot(&self, it: &Subject, node: NodeId, locale: Locale) -> Result<(), Trouble> {
        let graph = it.graph();
        if graph.op(node) == Op::Alloca || it.storing_blocks(node).next().is_some() {
            return Ok(());
        }
        let stores = graph.uses(node).filter(|it| graph.op(it.user) == Op::Store);
        let slot = stores.filter_map(|it| graph.input(it.user, 1).node()).find(|&it| graph.op(it) == Op::Alloca);
        let (name, slot) = (self.name(node), slot.map(|slot| self.name(slot)));
        Err(Trouble::Unfit(match slot {
            Some(slot) => locale.pick(
                format!("{name} is no slot, but is stored in the slot {slot}"),
                format!("{name} 不是栈槽，存放它的栈槽是 {slot}"),
            ),
            None => locale.pick(format!("{name} is no slot"), format!("{name} 不是栈槽")),
        }))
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
        let absent = |node| {
            let lack = locale.pick("does not exist at this point", "此时并不存在");
            Trouble::Unfit(format!("{} {lack}{}", self.name(node), self.why_absent(node, locale).unwrap_or_default()))
        };
        if !graph.is_live(function) || graph.entry(function).is_none() {
            return Err(absent(function));
        }
        let cfg = Cfg::new(graph, function);
        let mut it = Subject { debugger, function, cfg, value: None, block: None, run: None, opcode: None };
        for (parameter, &word) in parameters.iter().zip(words) {
            match parameter {
                Parameter::Value | Parameter::Slot => {
                    let node = self.node_among(word, &[Sort::Value], locale)?;
                    it.value = Some(graph.is_live(node).then_some(node).ok_or_else(|| absent(node))?);
                    if *parameter == Parameter::Slot {
                        self.check_is_slot(&it, node, locale)?;
                    }
                }
                Parameter::Block => {
                    let node = self.node_among(word, &[Sort::Block], locale)?;
                    if graph.op(node) != Op::Block {
                        return Err(unfit(self.name(node), "is a value, not a block", "是值，不是基本块"));
                    }
                    if !graph.is_live(node) {
                        return Err(absent(node));
                    }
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
        let runs_program = runs_program(&line);
        if is_skipped && runs_program {
            return Ok(None);
        }
        let reply = self.debugger.execute(&line).map_err(Trouble::Unfit)?;
        self.selection = reply.focus.or(self.selection);
        Ok((reply.title.is_some() || runs_program).then(|| reply.text(self.debugger.graph())))
    }

    /// Puts the name of its node for each `$name`.
    pub fn fill_in(&self, text: &str, locale: Locale) -> Result<String, Trouble> {
        prose::fill_in(text, |name| Ok(self.name(self.node(&format!("${name}"), locale)?)))
    }
}

pub fn runs_program(line: &str) -> bool {
    matches!(Command::parse(line), Ok(Command::Bisect(_) | Command::Start { .. } | Command::Exec(_)))
}
