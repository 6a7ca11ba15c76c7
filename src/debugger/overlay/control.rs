//! The overlays that depend on the CFG alone.

use serde_json::{Value as Json, json};

use super::{Findings, MOST_MEMBERS, MOST_SHOWN, ids, joined, mark_boxes, phrase, selected_block, set};
use crate::analysis::{BlockIndex, Cfg, Dominators, Frontiers, LoopDepths};
use crate::debugger::rows::Row;
use crate::draw::layout::{Sketch, SketchEdge};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Graph, NodeId};

fn comment(words: impl std::fmt::Display) -> Line {
    let mut line = Line::default();
    line.push(Tag::Comment, words);
    line
}

fn labels<'a>(cfg: &'a Cfg, blocks: &'a [BlockIndex]) -> impl Iterator<Item = NodeId> + 'a {
    blocks.iter().map(|&block| cfg.blocks[block])
}

/// Deeper rows give their depth as a number, so that the text does not grow as its square.
fn indent(depth: usize) -> String {
    const DEEPEST: usize = 40;
    "  ".repeat(depth.min(DEEPEST)) + &if depth > DEEPEST { format!("({depth}) ") } else { String::new() }
}

fn edge_row(graph: &Graph, words: &str, [from, to]: [NodeId; 2]) -> Row {
    Row::Text(joined(phrase(graph, words, from), phrase(graph, " → ", to)))
}

/// Puts its edges in the place of the CFG's.
pub fn draw_dominator_tree(sketch: &mut Sketch, dominators: &Dominators) {
    sketch.is_tree = true;
    sketch.boxes.iter_mut().for_each(|it| it.edges.clear());
    for &to in &dominators.preorder {
        if let Some(parent) = dominators.immediate(to) {
            sketch.boxes[parent].edges.push(SketchEdge { to, label: String::new() });
        }
    }
}

pub struct Tree {
    cfg: Cfg,
    dominators: Dominators,
}

impl Tree {
    pub fn new(cfg: Cfg) -> Tree {
        Tree { dominators: Dominators::new(&cfg), cfg }
    }

    /// Unreachable blocks take no part.
    fn dominates(&self, above: Option<BlockIndex>, below: Option<BlockIndex>) -> bool {
        above.zip(below).is_some_and(|(above, it)| self.cfg.is_reachable(it) && self.dominators.dominates(above, it))
    }
}

impl Findings for Tree {
    fn rows(&self, graph: &Graph) -> Vec<Row> {
        let (cfg, mut depths) = (&self.cfg, vec![0; self.cfg.len()]);
        let reachable = self.dominators.preorder.iter().map(|&block| {
            depths[block] = self.dominators.immediate(block).map_or(0, |parent| depths[parent] + 1);
            phrase(graph, indent(depths[block]), cfg.blocks[block])
        });
        let unreachable = (0..cfg.len()).filter(|&block| !cfg.is_reachable(block));
        reachable
            .chain(unreachable.map(|block| phrase(graph, "unreachable: ", cfg.blocks[block])))
            .map(Row::Text)
            .collect()
    }

    fn fields(&self) -> Json {
        let id = |block: BlockIndex| self.cfg.blocks[block].number();
        let describe = |block: BlockIndex| {
            let (idom, reachable) = (self.dominators.immediate(block).map(id), self.cfg.is_reachable(block));
            json!({ "block": id(block), "idom": idom, "reachable": reachable })
        };
        json!({ "blocks": (0..self.cfg.len()).map(describe).collect::<Json>() })
    }

    fn beside(&self, graph: &Graph, node: NodeId) -> Option<Line> {
        let block = self.cfg.find(node)?;
        Some(match self.dominators.immediate(block) {
            Some(parent) => phrase(graph, "idom ", self.cfg.blocks[parent]),
            None => comment(if block == 0 { "the root" } else { "unreachable" }),
        })
    }

    fn draw(&self, graph: &Graph, sketch: &mut Sketch, selected: Option<NodeId>) -> String {
        draw_dominator_tree(sketch, &self.dominators);
        let selected = selected_block(graph, &self.cfg, selected);
        mark_boxes(sketch, |block| match Some(block) {
            it if it == selected => '•',
            it if self.dominates(it, selected) => '↑',
            it if self.dominates(selected, it) => '↓',
            _ => '·',
        });
        "↑ dominates •  ↓ dominated by •".to_owned()
    }
}

pub struct Frontier {
    tree: Tree,
    frontiers: Frontiers,
}

impl Frontier {
    pub fn new(cfg: Cfg) -> Option<Frontier> {
        let tree = Tree::new(cfg);
        Some(Frontier { frontiers: Frontiers::within(&tree.cfg, &tree.dominators, MOST_MEMBERS)?, tree })
    }

    fn of(&self, block: BlockIndex) -> impl Iterator<Item = NodeId> + '_ {
        labels(&self.tree.cfg, self.frontiers.of(block))
    }
}

impl Findings for Frontier {
    fn rows(&self, graph: &Graph) -> Vec<Row> {
        let row = |(block, &label)| joined(print::value(graph, label), set(graph, ": ", self.of(block), usize::MAX));
        self.tree.cfg.blocks.iter().enumerate().map(row).map(Row::Text).collect()
    }

    fn fields(&self) -> Json {
        let describe =
            |(block, label): (_, &NodeId)| json!({ "block": label.number(), "frontier": ids(self.of(block)) });
        json!({ "blocks": self.tree.cfg.blocks.iter().enumerate().map(describe).collect::<Json>() })
    }

    fn beside(&self, graph: &Graph, node: NodeId) -> Option<Line> {
        Some(set(graph, "DF ", self.of(self.tree.cfg.find(node)?), MOST_SHOWN))
    }

    fn draw(&self, graph: &Graph, sketch: &mut Sketch, selected: Option<NodeId>) -> String {
        let selected = selected_block(graph, &self.tree.cfg, selected);
        let dominated = |block| if self.tree.dominates(selected, Some(block)) { '↓' } else { '·' };
        let mut marks: Vec<char> = (0..sketch.boxes.len()).map(dominated).collect();
        selected.iter().flat_map(|&it| self.frontiers.of(it)).for_each(|&block| marks[block] = '◆');
        mark_boxes(sketch, |block| marks[block]);
        "◆ its frontier  ↓ it dominates".to_owned()
    }
}

pub struct Loops {
    tree: Tree,
    depths: LoopDepths,
    /// For each header, the blocks that are in its loop and in no loop within that.
    own_blocks: Vec<Vec<BlockIndex>>,
    /// The edges that close a cycle at a block that does not dominate it, in order of that block.
    irreducible: Vec<[NodeId; 2]>,
}

impl Loops {
    pub fn new(cfg: Cfg) -> Loops {
        let tree = Tree::new(cfg);
        let (cfg, depths) = (&tree.cfg, LoopDepths::new(&tree.cfg, &tree.dominators));
        let (mut own_blocks, mut irreducible) = (vec![Vec::new(); cfg.len()], Vec::new());
        let mut is_passed = vec![false; cfg.len()];
        for &block in &cfg.reverse_postorder {
            depths.header(block).into_iter().for_each(|header| own_blocks[header].push(block));
            let targets =
                cfg.successors[block].iter().filter(|&&to| is_passed[to] && !tree.dominators.dominates(to, block));
            irreducible.extend(targets.map(|&to| [cfg.blocks[block], cfg.blocks[to]]));
            is_passed[block] = true;
        }
        irreducible.sort_by_key(|edge| edge[1]);
        Loops { tree, depths, own_blocks, irreducible }
    }

    /// Each loop's header, followed at once by those of the loops within it.
    fn headers(&self) -> Vec<BlockIndex> {
        let (mut inner, mut pending) = (vec![Vec::new(); self.tree.cfg.len()], Vec::new());
        for &header in self.tree.dominators.preorder.iter().rev().filter(|&&it| self.is_header(it)) {
            self.depths.outer_header(header).map_or(&mut pending, |outer| &mut inner[outer]).push(header);
        }
        std::iter::from_fn(|| pending.pop().inspect(|&header| pending.append(&mut inner[header]))).collect()
    }

    fn is_header(&self, block: BlockIndex) -> bool {
        self.depths.header(block) == Some(block)
    }

    fn latches(&self, header: BlockIndex) -> Vec<NodeId> {
        let cfg = &self.tree.cfg;
        let latches = cfg.predecessors[header].iter().filter(|&&from| self.tree.dominates(Some(header), Some(from)));
        let mut latches: Vec<NodeId> = latches.map(|&latch| cfg.blocks[latch]).collect();
        latches.dedup();
        latches
    }
}

impl Findings for Loops {
    fn rows(&self, graph: &Graph) -> Vec<Row> {
        let cfg = &self.tree.cfg;
        let row = |header: BlockIndex| {
            let mut line = phrase(graph, indent(self.depths.of(header) as usize - 1) + "loop ", cfg.blocks[header]);
            line.append(&set(graph, ": own blocks ", labels(cfg, &self.own_blocks[header]), usize::MAX));
            Row::Text(joined(line, set(graph, ", latches ", self.latches(header), usize::MAX)))
        };
        let mut rows: Vec<Row> = self.headers().into_iter().map(row).collect();
        rows.extend(rows.is_empty().then(|| Row::text(Tag::Comment, "There are no natural loops.")));
        rows.extend(self.irreducible.iter().map(|&edge| edge_row(graph, "a cycle with several entries: ", edge)));
        rows
    }

    fn fields(&self) -> Json {
        let cfg = &self.tree.cfg;
        let describe = |header: BlockIndex| {
            json!({
                "header": cfg.blocks[header].number(), "depth": self.depths.of(header),
                "parent": self.depths.outer_header(header).map(|outer| cfg.blocks[outer].number()),
                "blocks": ids(labels(cfg, &self.own_blocks[header])), "latches": ids(self.latches(header)),
            })
        };
        let irreducible: Vec<_> = self.irreducible.iter().copied().map(ids).collect();
        json!({ "loops": self.headers().into_iter().map(describe).collect::<Json>(), "irreducible": irreducible })
    }

    fn beside(&self, graph: &Graph, node: NodeId) -> Option<Line> {
        let block = self.tree.cfg.find(node)?;
        let depth = self.depths.of(block);
        Some(match self.depths.header(block) {
            _ if self.irreducible.binary_search_by_key(&node, |edge| edge[1]).is_ok() => {
                comment("one of a cycle's several entries")
            }
            Some(header) if header != block => {
                phrase(graph, format_args!("depth {depth}, in "), self.tree.cfg.blocks[header])
            }
            header => set(graph, &format!("depth {depth}, header, latches "), self.latches(header?), MOST_SHOWN),
        })
    }

    fn draw(&self, _graph: &Graph, sketch: &mut Sketch, _selected: Option<NodeId>) -> String {
        mark_boxes(sketch, |block| {
            format!("{}{}", self.depths.of(block), if self.is_header(block) { "H" } else { "" })
        });
        "0 1 2 loop depth  H header".to_owned()
    }
}

/// As in LLVM, two edges between the same blocks are both critical.
pub struct Critical(pub Cfg);

impl Critical {
    fn is_critical(&self, from: BlockIndex, to: BlockIndex) -> bool {
        self.0.successors[from].len() > 1 && self.0.predecessors[to].len() > 1
    }

    fn targets(&self, from: BlockIndex) -> impl Iterator<Item = NodeId> + '_ {
        self.0.successors[from].iter().filter(move |&&to| self.is_critical(from, to)).map(|&to| self.0.blocks[to])
    }

    fn edges(&self) -> impl Iterator<Item = [NodeId; 2]> + '_ {
        (0..self.0.len()).flat_map(move |from| self.targets(from).map(move |to| [self.0.blocks[from], to]))
    }
}

impl Findings for Critical {
    fn rows(&self, graph: &Graph) -> Vec<Row> {
        let mut rows: Vec<Row> = self.edges().map(|edge| edge_row(graph, "", edge)).collect();
        rows.extend(rows.is_empty().then(|| Row::text(Tag::Comment, "There are no critical edges.")));
        rows
    }

    fn fields(&self) -> Json {
        json!({ "edges": self.edges().map(ids).collect::<Vec<_>>() })
    }

    fn under(&self, graph: &Graph, node: NodeId) -> Vec<Line> {
        let block = graph.parent(node).filter(|_| graph.op(node).is_terminator() && graph.next(node).is_none());
        let targets = block.and_then(|block| self.0.find(block)).into_iter().flat_map(|from| self.targets(from));
        targets.take(MOST_SHOWN).map(|to| phrase(graph, "! critical edge to ", to)).collect()
    }

    fn draw(&self, _graph: &Graph, sketch: &mut Sketch, _selected: Option<NodeId>) -> String {
        for (from, it) in sketch.boxes.iter_mut().enumerate() {
            it.edges
                .iter_mut()
                .filter(|edge| self.is_critical(from, edge.to))
                .for_each(|edge| edge.label.insert(0, '!'));
        }
        match self.edges().count() {
            0 => "no edge is critical".to_owned(),
            count => format!("! critical edge ({count})"),
        }
    }
}
