//! Pass managers. A manager takes one piece of the module after another through all of
//! its passes. The pipeline stays a flat list, in which each row says which managers it is in.

use std::ops::Range;

use super::plan::{Pipeline, Row};
use super::points::Point;
use super::table::Scope;

/// The scopes that have managers, the widest first.
pub(super) const MANAGED: [Scope; 3] = [Scope::CallGraph, Scope::Function, Scope::Loop];

/// For each scope, a number that the neighbouring rows in the same manager share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Managers(pub(super) [Option<u32>; 4]);

impl Managers {
    pub fn of(self, scope: Scope) -> Option<u32> {
        self.0[scope as usize]
    }

    pub(super) fn close_within(&mut self, scope: Scope) {
        self.0[scope as usize + 1..].fill(None);
    }
}

/// A place where a pass could go.
#[derive(Clone, Copy, Debug)]
pub struct EmptyPoint {
    pub point: Point,
    /// How many rows come before it.
    pub after: usize,
    pub managers: Managers,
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
