//! The commands that set, list, switch and delete breakpoints.

use std::cmp::Ordering;

use serde_json::json;

use super::condition::Condition;
use super::rows::Row;
use super::{Breakpoint, Debugger, Position, Reply, Trigger};
use crate::ir::NodeId;
use crate::ir::print::Tag;

impl Debugger {
    /// Checks what a breakpoint names against the record, and spells it out in full.
    pub(super) fn resolve_breakpoint(
        &self,
        mut trigger: Trigger,
        mut condition: Option<Condition>,
    ) -> Result<(Trigger, Option<Condition>), String> {
        let source = &self.record().source;
        let has_lines = matches!(trigger, Trigger::Line(_)) || condition.iter().any(|it| it.lines().next().is_some());
        if has_lines && self.imported().is_some() && self.timeline.spans().starting_in(0..=u32::MAX).next().is_none() {
            return Err("these dumps give no node a line of the source; `--llvm` on the source does".to_owned());
        }
        match &trigger {
            Trigger::Line(line) => trigger = Trigger::Line(line.resolve(source)?),
            Trigger::Pass(name) if let Some(lineup) = self.record().lineup() => lineup.find_all(name).map(drop)?,
            Trigger::Pass(name) if self.journal().runs().iter().any(|run| *run.name == **name) => {}
            Trigger::Pass(name) => self.record().options.pipeline.find(name).map(drop)?,
            _ => trigger.node().map_or(Ok(()), |node| self.existing(node).map(drop))?,
        }
        if let Some(condition) = &mut condition {
            condition.resolve_functions(|name| Ok(self.graph().name(self.function_named(name)?)))?;
            condition.check_nodes(self.record(), self.graph())?;
        }
        let has_run = |name: &str| self.journal().runs().iter().any(|run| *run.name == *name);
        for name in condition.iter().flat_map(Condition::passes).filter(|name| !has_run(name)) {
            match self.record().lineup() {
                Some(lineup) => lineup.find_all(name).map(drop)?,
                None => self.record().options.pipeline.catalogue.find(name).map(drop)?,
            }
        }
        condition.iter().flat_map(Condition::lines).try_for_each(|line| line.last_number(source).map(drop))?;
        Ok((trigger, condition))
    }

    pub(super) fn add_breakpoint(&mut self, trigger: Trigger, condition: Option<Condition>) -> Result<Reply, String> {
        let (trigger, condition) = self.resolve_breakpoint(trigger, condition)?;
        // Which way to continue is the next thing that the user needs to know.
        let step = match trigger {
            Trigger::Create(Some(node)) => self.journal().birth(node).map(Some),
            Trigger::Erase(Some(node)) => Some(self.lives().death(self.journal(), node).map(|death| death.0)),
            _ => None,
        };
        let hint = match step {
            None => String::new(),
            Some(None) => ", which never happens".to_owned(),
            Some(Some(step)) => match Position::after_edit(self.journal(), step).cmp(&self.position) {
                Ordering::Less => format!(", at step {step}, behind the cursor"),
                Ordering::Equal => ", which is here".to_owned(),
                Ordering::Greater => format!(", at step {step}, ahead of the cursor"),
            },
        };
        self.breakpoints_made += 1;
        let breakpoint = Breakpoint { number: self.breakpoints_made, trigger, condition, is_enabled: true };
        let reply = Reply::status(format!("breakpoint {}: when {breakpoint}{hint}", breakpoint.number));
        self.breakpoints.push(breakpoint);
        Ok(reply.with("breakpoint", self.breakpoints_made))
    }

    pub(super) fn list_breakpoints(&self) -> Reply {
        let state = |breakpoint: &Breakpoint| if breakpoint.is_enabled { "enabled " } else { "disabled" };
        let row = |it: &Breakpoint| Row::text(Tag::Plain, format_args!("{:<3} {}  when {it}", it.number, state(it)));
        let mut rows: Vec<Row> = self.breakpoints.iter().map(row).collect();
        rows.extend(rows.is_empty().then(|| Row::text(Tag::Comment, "There are no breakpoints.")));
        let describe = |it: &Breakpoint| {
            let node = it.trigger.node().map(NodeId::number);
            json!({ "number": it.number, "enabled": it.is_enabled, "when": it.to_string(), "node": node })
        };
        Reply::rows("breakpoints".to_owned(), rows)
            .with("breakpoints", self.breakpoints.iter().map(describe).collect::<Vec<_>>())
    }

    pub(super) fn delete_breakpoints(&mut self, numbers: Vec<u32>) -> Result<Reply, String> {
        let numbers = self.chosen_breakpoints(numbers)?;
        self.breakpoints.retain(|breakpoint| !numbers.contains(&breakpoint.number));
        Ok(acknowledge("deleted", numbers))
    }

    pub(super) fn enable_breakpoints(&mut self, numbers: Vec<u32>, is_enabled: bool) -> Result<Reply, String> {
        let numbers = self.chosen_breakpoints(numbers)?;
        let chosen = self.breakpoints.iter_mut().filter(|breakpoint| numbers.contains(&breakpoint.number));
        chosen.for_each(|breakpoint| breakpoint.is_enabled = is_enabled);
        Ok(acknowledge(if is_enabled { "enabled" } else { "disabled" }, numbers))
    }

    /// `numbers` if they all exist, or every breakpoint's if there are none.
    fn chosen_breakpoints(&self, numbers: Vec<u32>) -> Result<Vec<u32>, String> {
        let all: Vec<u32> = self.breakpoints.iter().map(|breakpoint| breakpoint.number).collect();
        match numbers.iter().find(|number| !all.contains(number)) {
            Some(unknown) => Err(format!("there is no breakpoint {unknown}; `info breakpoints` lists them")),
            None => Ok(if numbers.is_empty() { all } else { numbers }),
        }
    }
}

fn acknowledge(done: &str, numbers: Vec<u32>) -> Reply {
    let status = match &numbers[..] {
        [] => "there are no breakpoints".to_owned(),
        [only] => format!("{done} breakpoint {only}"),
        several => format!("{done} {} breakpoints", several.len()),
    };
    Reply::status(status).with(done, numbers)
}
