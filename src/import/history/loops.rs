//! Fits the dump of one loop into its function.
//!
//! The dump has the preheader, the loop and its exits, under the numbers that LLVM gives them now, and does not say
//! which loop of the last whole dump it is. All that is done here takes time in proportion to the loop, but for one
//! look at a summary of each of the others.

use crate::analysis::Analyses;
use crate::import::infer::{self, Draft, Memory, Part, Witness};
use crate::import::verbatim::fingerprint;
use crate::ir::{Editor, Graph, Map, NodeId, Op, Set, because};

/// The loops of a function, from one whole dump of it to the next.
pub struct Loops {
    function: NodeId,
    loops: Vec<Loop>,
    /// The innermost loop of each block that is in one.
    homes: Map<NodeId, usize>,
    /// What the names stood for in the whole dump. A chosen name stays true, and a number until something before it
    /// changes.
    nodes: Map<String, NodeId>,
    /// They have the first numbers, whatever a loop pass does.
    unnamed_arguments: i64,
    /// How far the numbers had shifted in the last loop that was dumped.
    shift: i64,
    /// Of the dumps that the graph agrees with. Most loop passes change nothing.
    seen: Set<u64>,
}

struct Loop {
    parent: Option<usize>,
    blocks: Vec<NodeId>,
    summary: Summary,
    /// Its lowest number in the whole dump.
    first_number: i64,
}

/// Enough to tell loops apart that have no names.
#[derive(Clone, Copy)]
struct Summary {
    /// How many of its lines have a wording whose hash falls in each bucket.
    lines: [u32; 32],
    lowest_number: i64,
}

impl Summary {
    const EMPTY: Summary = Summary { lines: [0; 32], lowest_number: i64::MAX };

    fn of<'d>(lines: impl Iterator<Item = &'d infer::Line>) -> Summary {
        lines.fold(Summary::EMPTY, |mut summary, line| {
            let print = line.wording.as_ref().map_or(0, |wording| fingerprint(&wording.text));
            summary.lines[(print >> 59) as usize] += 1;
            summary.lowest_number = summary.lowest_number.min(line.name.parse::<u32>().map_or(i64::MAX, i64::from));
            summary
        })
    }

    fn add(&mut self, other: Summary) {
        self.lines.iter_mut().zip(other.lines).for_each(|(count, more)| *count += more);
        self.lowest_number = self.lowest_number.min(other.lowest_number);
    }
}

impl Loops {
    pub fn new(graph: &Graph, function: NodeId, memory: &Memory) -> Loops {
        let mut analyses = Analyses::new(function);
        let (cfg, forest) = (analyses.cfg(graph), analyses.loops(graph));
        let (draft, nodes) = Draft::of(graph, function, None, memory);
        let homes = (0..cfg.len()).filter_map(|block| Some((cfg.blocks[block], forest.innermost(block)?))).collect();
        let homes: Map<NodeId, usize> = homes;
        let loop_at = |index: usize| Loop {
            parent: forest.loops[index].parent,
            blocks: forest.blocks(index).iter().map(|&block| cfg.blocks[block]).collect(),
            summary: Summary::EMPTY,
            first_number: 0,
        };
        let mut loops: Vec<Loop> = (0..forest.loops.len()).map(loop_at).collect();
        for (line, &node) in draft.lines.iter().zip(&nodes) {
            let block = if line.is_block() { Some(node) } else { graph.parent(node) };
            if let Some(&home) = block.and_then(|block| homes.get(&block)) {
                loops[home].summary.add(Summary::of(std::iter::once(line)));
            }
        }
        for index in (0..loops.len()).rev() {
            let summary = loops[index].summary;
            loops[index].first_number = summary.lowest_number;
            loops[index].parent.into_iter().for_each(|parent| loops[parent].summary.add(summary));
        }
        let arguments = draft.lines.iter().take_while(|line| line.traits.op == Op::Argument);
        let unnamed_arguments = arguments.filter(|line| line.is_numbered).count() as i64;
        let nodes = draft.lines.into_iter().map(|line| line.name).zip(nodes).collect();
        Loops { function, loops, homes, nodes, unnamed_arguments, shift: 0, seen: Set::default() }
    }

    pub fn is_news(&self, text: &str) -> bool {
        !self.seen.contains(&fingerprint(text.trim()))
    }

    pub fn update(&mut self, editor: &mut Editor, text: &str, draft: &Draft, memory: &mut Memory, witness: Witness) {
        let line_of = |heading: &str| text.lines().position(|line| line.starts_with(heading)).map(|it| it as u32);
        let (first, end) = (line_of("; Loop:").unwrap_or(0), line_of("; Exit blocks").unwrap_or(u32::MAX));
        let is_inside = |line: &infer::Line| (first..end).contains(&(line.number - witness.line));
        let summary = Summary::of(draft.lines.iter().filter(|line| is_inside(line)));
        let labels = || draft.lines.iter().filter(|line| line.is_block() && is_inside(line));
        let index = match labels().any(infer::Line::is_named) {
            true => {
                self.named(labels().filter(|label| label.is_named()).filter_map(|label| self.nodes.get(&label.name)))
            }
            false => self.most_like(summary),
        };

        let mut inside = index.map_or(Vec::new(), |index| self.loops[index].blocks.clone());
        let mut members = Set::default();
        inside.retain(|&block| editor.is_live(block) && members.insert(block));
        let entries = inside.iter().flat_map(|&block| editor.incoming_edges(block)).map(|it| editor.block_of(it.user));
        let exits = inside.iter().flat_map(|&block| editor.successors(block));
        let by_name = draft.lines.iter().filter(|it| it.is_block() && it.is_named());
        let by_name = by_name.filter_map(|label| self.nodes.get(&label.name).copied());
        let mut is_border =
            |&block: &NodeId| editor.is_live(block) && editor.op(block) == Op::Block && members.insert(block);
        let before: Vec<NodeId> = entries.filter(&mut is_border).collect();
        let after: Vec<NodeId> = exits.chain(by_name).filter(&mut is_border).collect();
        let is_unshifted = index.is_some_and(|index| self.loops[index].first_number == summary.lowest_number);
        // Numbers hold as far as a line that still has its own: the loop's first, the preheader, or the last argument.
        let is_as_it_was = |label: &&infer::Line| self.nodes.get(&label.name).is_some_and(|it| before.contains(it));
        let preheader = draft.lines.first().filter(is_as_it_was).and_then(|label| label.name.parse().ok());
        let first_shifted = [is_unshifted.then_some(summary.lowest_number), preheader].into_iter().flatten();
        let first_shifted = first_shifted.fold(self.unnamed_arguments, i64::max);
        let outside = |name: &str| {
            let is_true = name.parse::<i64>().ok().is_none_or(|number| number < first_shifted);
            self.nodes.get(name).copied().filter(|_| is_true)
        };
        let borders = before.iter().chain(&after).copied().collect();
        let part = Part { blocks: [&before[..], &inside, &after].concat(), borders, outside: &outside };
        let step = editor.journal().last_step();
        let nodes = infer::update(editor, self.function, draft, Some(&part), memory, witness);

        let blocks = draft.lines.iter().zip(&nodes).filter(|(line, _)| line.is_block());
        let now_inside: Vec<NodeId> = blocks.clone().filter(|(line, _)| is_inside(line)).map(|it| *it.1).collect();
        let dumped: Vec<NodeId> = blocks.map(|it| *it.1).collect();
        lead_to_preheader(editor, &inside, &dumped, witness);
        let named = draft.lines.iter().zip(nodes).filter(|(line, _)| line.is_named());
        self.nodes.extend(named.map(|(line, node)| (line.name.clone(), node)));
        self.remember(index, now_inside, &dumped, summary);
        if editor.journal().last_step() > step {
            self.seen.clear();
        }
        self.seen.insert(fingerprint(text.trim()));
    }

    /// The innermost of the loops that hold most of `blocks`. A copy of a loop has new names, and so has none.
    fn named<'n>(&self, blocks: impl Iterator<Item = &'n NodeId>) -> Option<usize> {
        let mut counts = Map::<usize, usize>::default();
        for block in blocks {
            let nest = std::iter::successors(self.homes.get(block).copied(), |&index| self.loops[index].parent);
            nest.for_each(|index| *counts.entry(index).or_default() += 1);
        }
        counts.into_iter().map(|(index, count)| (count, index)).max().map(|(_, index)| index)
    }

    /// What a loop holds counts most, and its numbers settle which of two twins it is.
    fn most_like(&self, dumped: Summary) -> Option<usize> {
        const FAR: u64 = 12;
        (0..self.loops.len()).min_by_key(|&index| {
            let Loop { summary, first_number, .. } = &self.loops[index];
            let unlike: u32 = summary.lines.iter().zip(dumped.lines).map(|(one, other)| one.abs_diff(other)).sum();
            let expected = [summary.lowest_number, first_number.saturating_add(self.shift)];
            let distance = expected.map(|it| it.abs_diff(dumped.lowest_number)).into_iter().min().unwrap_or(0);
            (2 * u64::from(unlike) + distance.min(FAR), distance)
        })
    }

    fn remember(&mut self, index: Option<usize>, blocks: Vec<NodeId>, dumped: &[NodeId], summary: Summary) {
        let index = index.unwrap_or_else(|| {
            self.loops.push(Loop { parent: None, blocks: Vec::new(), summary, first_number: summary.lowest_number });
            self.loops.len() - 1
        });
        let (known, parent): (Set<NodeId>, _) =
            (self.loops[index].blocks.iter().copied().collect(), self.loops[index].parent);
        self.homes.extend(blocks.iter().filter(|block| !known.contains(block)).map(|&block| (block, index)));
        // A new preheader or exit is taken to be in the loop round this one, as is all that is new in it.
        let is_homeless = |block: &&NodeId| !self.homes.contains_key(block) && !known.contains(block);
        let borders: Vec<NodeId> = dumped.iter().filter(is_homeless).copied().collect();
        let added: Vec<NodeId> = blocks.iter().filter(|it| !known.contains(it)).chain(&borders).copied().collect();
        self.homes.extend(parent.into_iter().flat_map(|parent| borders.iter().map(move |&block| (block, parent))));
        let mut outer = parent;
        while let Some(Loop { parent, blocks, .. }) = outer.map(|index| &mut self.loops[index]) {
            blocks.extend(&added);
            outer = *parent;
        }
        self.shift = summary.lowest_number.saturating_sub(self.loops[index].first_number);
        (self.loops[index].blocks, self.loops[index].summary) = (blocks, summary);
    }
}

/// The only way into a loop is through its preheader, which the dump has first. A block that it leaves out may still
/// lead to the old header, and the loop would then seem out of reach.
fn lead_to_preheader(editor: &mut Editor, old_blocks: &[NodeId], dumped: &[NodeId], witness: Witness) {
    let (Some(&preheader), shown) = (dumped.first(), dumped.iter().copied().collect::<Set<NodeId>>()) else { return };
    let edges = old_blocks.iter().filter(|&&block| block != preheader).flat_map(|&block| editor.incoming_edges(block));
    let stale: Vec<_> = edges.filter(|edge| !shown.contains(&editor.block_of(edge.user))).collect();
    for edge in stale {
        let reason =
            because!("inferred: the dump leaves {} out, but the way to the loop is now {}", edge.user, preheader);
        let mut rewrite = editor.rewrite(edge.user, reason);
        rewrite.decided_at(witness.site(witness.line));
        rewrite.set_input(edge.user, edge.index, preheader);
    }
}
