//! Finding a function or another node by its name, and which functions and globals a pass has changed.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::command::NodeName;
use super::rows::{Row, label};
use super::{Debugger, Reply, diff};
use crate::import::names::{demangled, nearest};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Edit, NodeId, Op};

impl Debugger {
    /// A name may pass from node to node. It means the live one, or else the last to be erased with it, or else the first to come.
    pub(super) fn node_called(&self, name: &NodeName) -> Result<NodeId, String> {
        let (graph, spelling) = match name {
            NodeName::Id(node) => return self.existing(*node),
            NodeName::Spelling(spelling) => (self.graph(), spelling),
        };
        let is_in_scope = |node: NodeId| spelling.starts_with('@') || graph.function_of(node) == self.function;
        let is_called =
            |&node: &NodeId| graph.has_name(node) && is_in_scope(node) && print::value(graph, node).text() == spelling;
        let bearers: Vec<NodeId> = (1..).map_while(|number| graph.node_numbered(number)).filter(is_called).collect();
        let live = bearers.iter().find(|&&node| graph.is_live(node));
        let found = live.or(bearers.iter().rfind(|&&node| graph.is_born(node))).or(bearers.first());
        found.copied().ok_or_else(|| match self.function.filter(|_| spelling.starts_with('%')) {
            Some(function) => format!("{} has no {spelling}", print::value(graph, function)),
            None => format!("the module has no {spelling}"),
        })
    }

    /// `name` may also be as C++ or Rust spells it, in whole or without its scopes and parameters.
    pub fn function_named(&self, name: &str) -> Result<NodeId, String> {
        let (graph, functions) = (self.graph(), || self.functions.iter().copied());
        let named = |name: &str| functions().find(|&function| graph.name(function) == name);
        // In quotes, it may have LLVM's escapes.
        let printed = || functions().find(|&function| print::value(graph, function).text()[1..] == *name);
        let (as_given, name) = (name, name.trim_matches('"'));
        if let Some(function) = named(as_given).or_else(printed).or_else(|| named(name)) {
            return Ok(function);
        }
        let spelt: Vec<_> = functions().filter_map(|it| Some((it, demangled(&graph.name(it))?))).collect();
        let is_end = |spelling: &str| {
            let before = spelling.split('(').next().and_then(|path| path.strip_suffix(name));
            spelling == name || before.is_some_and(|it| it.is_empty() || it.ends_with([':', ' ']))
        };
        match spelt.iter().filter(|it| is_end(&it.1)).collect::<Vec<_>>()[..] {
            [&(function, _)] => Ok(function),
            [first, second, ..] => {
                let (first, second) = (graph.name(first.0), graph.name(second.0));
                Err(format!("`{name}` may be `{first}` or `{second}`; `info functions` lists them all"))
            }
            [] => {
                let guess = nearest(name, functions().map(|function| graph.name(function)));
                let guess = guess.map_or(String::new(), |it| format!(" (did you mean `{it}`?)"));
                Err(format!("no function `{name}` is defined; `info functions` lists them{guess}"))
            }
        }
    }

    pub(super) fn list_functions(&self) -> Reply {
        let names: Vec<String> = self.functions.iter().map(|&function| self.graph().name(function)).collect();
        let spellings: Vec<Option<String>> = names.iter().map(|name| demangled(name)).collect();
        let row = |(&function, spelling): (&NodeId, &Option<String>)| {
            let mut line = label(self.graph(), function);
            spelling.iter().for_each(|spelling| _ = line.push(Tag::Comment, format_args!("  ; {spelling}")));
            Row::Text(line)
        };
        let reply = Reply::rows("functions".to_owned(), self.functions.iter().zip(&spellings).map(row).collect());
        reply.with("functions", names).with("demangled", spellings)
    }

    /// `info changes`: the diff shows one function, and this all that the pass at the cursor has touched so far.
    pub(super) fn list_changes(&self) -> Reply {
        let (graph, journal) = (self.graph(), self.journal());
        let begin = journal.runs()[self.position.run].begin;
        let mut tallies = BTreeMap::<NodeId, [usize; 3]>::new();
        for edit in (begin + 1..=self.position.step).map(|step| journal.edit(step)) {
            let tally = tallies.entry(graph.function_of(edit.node()).unwrap_or(edit.node())).or_default();
            tally[column_of(edit)] += usize::from(!matches!(graph.op(edit.node()), Op::Function | Op::Global));
        }
        let (mut rows, mut changes) = (Vec::new(), Vec::new());
        for (symbol, [created, erased, edited]) in tallies {
            let own = diff::rows_of(&self.timeline, begin, symbol);
            for row in &own {
                let mut line = Line::default();
                line.plain(format_args!("{} ", row.change.sign())).append(&row.full_line(graph));
                rows.push(Row::Text(line));
            }
            if created + erased + edited > 0 && graph.is_live(symbol) {
                let mut line = Line::default();
                line.plain("~ ").append(&label(graph, symbol));
                line.plain(format_args!(": {created} created, {erased} erased, {edited} other edits"));
                rows.push(Row::Moment(line, self.position.step, symbol));
            }
            changes.push(json!({
                "node": symbol.number(), "name": graph.name(symbol), "live": graph.is_live(symbol),
                "created": created, "erased": erased, "edited": edited,
            }));
        }
        rows.extend(rows.is_empty().then(|| Row::text(Tag::Comment, "This pass has changed nothing.")));
        Reply::rows("changes".to_owned(), rows).with("changes", Json::from(changes))
    }
}

/// Where `edit` counts among nodes created, nodes erased and other edits.
pub(super) fn column_of(edit: &Edit) -> usize {
    match edit {
        Edit::Create { .. } => 0,
        Edit::Erase { .. } => 1,
        _ => 2,
    }
}
