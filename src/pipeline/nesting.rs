//! Pass managers, and `opt`'s syntax for them. A manager takes one piece of the module after another through all of
//! its passes. The pipeline stays a flat list, in which each row says which managers it is in.

use std::ops::Range;

use super::plan::{Pipeline, Row, pass_called};
use super::table::{LEVELS, Pass, Scope};

/// The scopes that have managers, the widest first.
const MANAGED: [Scope; 3] = [Scope::CallGraph, Scope::Function, Scope::Loop];

/// For each scope, a number that the neighbouring rows in the same manager share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Managers([Option<u32>; 4]);

impl Managers {
    pub fn of(self, scope: Scope) -> Option<u32> {
        self.0[scope as usize]
    }

    fn close_within(&mut self, scope: Scope) {
        self.0[scope as usize + 1..].fill(None);
    }
}

/// A line of the pipeline drawn as a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub depth: usize,
    /// `None` for a pass.
    pub manager: Option<Scope>,
    pub rows: Range<usize>,
}

impl Pipeline {
    /// Each manager, followed by what it holds.
    pub fn tree(&self) -> Vec<Branch> {
        let mut branches = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let mut depth = 0;
            for scope in MANAGED.into_iter().filter(|&scope| row.managers.of(scope).is_some()) {
                let is_with = |other: &Row| other.managers.of(scope) == row.managers.of(scope);
                if !self.rows[..index].last().is_some_and(is_with) {
                    let count = self.rows[index..].iter().take_while(|other| is_with(other)).count();
                    branches.push(Branch { depth, manager: Some(scope), rows: index..index + count });
                }
                depth += 1;
            }
            branches.push(Branch { depth, manager: None, rows: index..index + 1 });
        }
        branches
    }

    /// The middle end as `--passes` would take it, without the passes that are switched off.
    pub fn middle_end_text(&self) -> String {
        let mut alone = self.clone();
        alone.rows.truncate(self.middle_end_length());
        alone.rows.retain(|row| row.is_enabled);
        let tree = alone.tree();
        let is_implied = |first: &Branch| first.manager == Some(Scope::Function) && first.rows.end == alone.rows.len();
        let skipped = usize::from(tree.first().is_some_and(is_implied));
        let mut text = String::new();
        for (index, branch) in tree.iter().enumerate().skip(skipped) {
            match (branch.manager, tree.get(index + 1)) {
                (Some(scope), _) => text.extend([scope.name(), "("]),
                (None, next) => {
                    let closed = ")".repeat(branch.depth.saturating_sub(next.map_or(skipped, |next| next.depth)));
                    text.extend([
                        alone.rows[branch.rows.start].pass.name,
                        &closed,
                        if next.is_some() { "," } else { "" },
                    ]);
                }
            }
        }
        text
    }
}

/// Reads a middle end. A pass that stands outside a manager of its scope gets one, which its like neighbours share.
pub fn parse(text: &str) -> Result<Vec<Row>, String> {
    let mut parser = Parser::default();
    parser.list(text)?;
    Ok(parser.rows)
}

#[derive(Default)]
struct Parser {
    rows: Vec<Row>,
    open: Managers,
    count: u32,
    /// The scope within each bracket that is open.
    brackets: Vec<Scope>,
}

impl Parser {
    fn list(&mut self, text: &str) -> Result<(), String> {
        let mut column = 1;
        for item in text.split_inclusive([',', '(', ')']) {
            let (name, delimiter) = item.split_at(item.find([',', '(', ')']).unwrap_or(item.len()));
            self.item(name.trim(), delimiter).map_err(|why| format!("in the pass list, at column {column}: {why}"))?;
            column += item.chars().count();
        }
        if self.brackets.is_empty() { Ok(()) } else { Err("the pass list lacks a `)`".to_owned()) }
    }

    fn item(&mut self, name: &str, delimiter: &str) -> Result<(), String> {
        let level = ["default<O0>", "default<O1>", "default<O2>"].iter().position(|&it| it == name);
        match (name, level) {
            _ if delimiter == "(" => self.open_bracket(name)?,
            ("", _) => {}
            (_, Some(level)) => {
                let around = (std::mem::take(&mut self.open), std::mem::take(&mut self.brackets));
                self.list(LEVELS[level])?;
                (self.open, self.brackets) = around;
            }
            _ => self.add(pass_called(name)?)?,
        }
        if delimiter == ")" {
            let closed = self.brackets.pop().ok_or("this `)` closes nothing")?;
            if closed != self.scope() {
                self.open.0[closed as usize..].fill(None);
            }
        }
        Ok(())
    }

    fn scope(&self) -> Scope {
        self.brackets.last().copied().unwrap_or(Scope::Module)
    }

    /// A manager that is no narrower than the one round it changes nothing.
    fn open_bracket(&mut self, name: &str) -> Result<(), String> {
        let wanted = if name == "loop-mssa" { "loop" } else { name };
        let scope = MANAGED.into_iter().chain([Scope::Module]).find(|scope| scope.name() == wanted);
        let scope =
            scope.ok_or_else(|| format!("`{name}` is no manager; they are module, cgscc, function and loop"))?;
        if scope > self.scope() {
            self.open.0[scope as usize] = None;
            self.enter(scope);
        }
        self.brackets.push(scope.max(self.scope()));
        Ok(())
    }

    fn add(&mut self, pass: &'static Pass) -> Result<(), String> {
        let (own, around) = (pass.scope(), self.scope());
        if own < around {
            return Err(format!(
                "`{}` is a {} pass, so it cannot run inside `{}`",
                pass.name,
                own.name(),
                around.name()
            ));
        }
        self.enter(own);
        self.rows.push(Row::new(pass, self.open));
        Ok(())
    }

    /// Opens the managers that a pass of `scope` lacks, and closes those that it has no place in.
    fn enter(&mut self, scope: Scope) {
        self.open.close_within(scope);
        let is_in_call_graph = scope == Scope::CallGraph || self.brackets.contains(&Scope::CallGraph);
        if !is_in_call_graph {
            self.open.0[Scope::CallGraph as usize] = None;
        }
        for needed in MANAGED.into_iter().filter(|&it| it <= scope && (it != Scope::CallGraph || is_in_call_graph)) {
            self.count += 1;
            self.open.0[needed as usize].get_or_insert(self.count);
        }
    }
}
