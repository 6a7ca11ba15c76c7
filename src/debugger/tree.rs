//! The syntax tree of a C or SysY source, and how its branches and the graph's nodes find each other: by their spans.

use std::cmp::Reverse;

use super::rows::Row;
use super::{Debugger, is_shown};
use crate::frontend::{self, Branch};
use crate::ir::print::{Line, Tag};
use crate::ir::{NodeId, Op};
use crate::source::{Language, Source, Span};

/// Deeper branches are indented no further, and say their depth.
const DEEPEST_INDENT: usize = 40;
const LONGEST_QUOTE: usize = 60;

fn covers(outer: Span, inner: Span) -> bool {
    !inner.is_none() && outer.start <= inner.start && inner.end <= outer.end
}

pub struct Tree {
    branches: Vec<Branch>,
    /// The spans and indices of the branches at each depth, packed so that a scan of many siblings is quick.
    levels: Vec<Vec<(Span, usize)>>,
}

impl Tree {
    /// The record does not keep the tree, so this parses the source again. IR has none.
    fn parse(source: &Source) -> Tree {
        let branches = match source.language {
            Language::Llvm => Vec::new(),
            Language::C | Language::SysY => frontend::outline(source).unwrap_or_default(),
        };
        let mut levels = vec![Vec::new(); branches.iter().map(|branch| branch.depth + 1).max().unwrap_or(0)];
        branches.iter().enumerate().for_each(|(index, branch)| levels[branch.depth].push((branch.span, index)));
        Tree { branches, levels }
    }

    fn smallest_round(&self, span: Span) -> Option<usize> {
        let (mut found, mut within) = (None, 0..self.branches.len());
        for level in &self.levels {
            let [start, end] = [within.start, within.end].map(|bound| level.partition_point(|it| it.1 < bound));
            let Some(&(_, index)) = level[start..end].iter().find(|it| covers(it.0, span)) else { break };
            (found, within) = (Some(index), index..self.branches[index].end);
        }
        found
    }
}

impl Debugger {
    fn parsed(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::parse(&self.record().source))
    }

    pub fn tree(&self) -> &[Branch] {
        &self.parsed().branches
    }

    /// Work for another thread, after which `tree` answers at once.
    pub fn parse_ahead(&self) -> impl FnOnce() + Send + use<> {
        let (tree, source) = (self.tree.clone(), self.record().source.clone());
        move || _ = tree.get_or_init(|| Tree::parse(&source))
    }

    /// The smallest branch that holds the text that `node` came from.
    pub fn branch_of(&self, node: NodeId) -> Option<usize> {
        self.parsed().smallest_round(self.graph().span(node))
    }

    /// The live node that says most about a branch: the last and largest that came from within it, which for an
    /// expression is its value; or else the smallest that came from round it.
    pub fn node_of(&self, branch: usize) -> Option<NodeId> {
        let (graph, spans, wanted) = (self.graph(), self.timeline.spans(), self.tree().get(branch)?.span);
        let counts = |&(_, node): &(Span, NodeId)| graph.op(node) != Op::Block && is_shown(graph, node);
        let is_ours = |node: NodeId| graph.function_of(node) == self.function;
        let within = spans.starting_in(wanted.start..=wanted.end).filter(|it| covers(wanted, it.0)).filter(counts);
        let largest = within.max_by_key(|&(span, node)| (span.range().len(), is_ours(node), node));
        let round = || spans.starting_in(0..=wanted.start).filter(|it| covers(it.0, wanted)).filter(counts);
        let smallest = || round().min_by_key(|&(span, node)| (span.range().len(), Reverse(is_ours(node)), node));
        largest.or_else(smallest).map(|(_, node)| node)
    }

    pub fn branch_line(&self, index: usize) -> Line {
        let (Branch { kind, role, span, depth, .. }, mut line) = (&self.tree()[index], Line::default());
        line.push(Tag::Comment, "· ".repeat((*depth).min(DEEPEST_INDENT)));
        if *depth > DEEPEST_INDENT {
            line.push(Tag::Comment, format_args!("({depth} deep) "));
        }
        role.iter().for_each(|role| _ = line.push(Tag::Comment, format_args!("{role}: ")));
        line.push(Tag::Keyword, kind).plain(format_args!("  {}", self.record().source.quote(*span, LONGEST_QUOTE)));
        line
    }

    /// `print tree`: the definition of `function`.
    pub(super) fn print_tree(&self, function: NodeId) -> Result<Vec<Row>, String> {
        let (tree, inner) = (self.tree(), self.branch_of(function).ok_or("only C and SysY have a syntax tree")?);
        let top = tree[..=inner].iter().rposition(|branch| branch.depth == 0).unwrap_or(0);
        Ok((top..tree[top].end).map(|index| Row::Text(self.branch_line(index))).collect())
    }
}
