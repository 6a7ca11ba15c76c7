//! Parses each shape of statement once. Stand-ins hold no names and no numbers, so `i = i + 1;` and `n = m + 2;` are
//! one text, with one tree. tree-sitter takes most of the front end's time and memory, and this spares it the repeats.

use std::ops::Range;

use tree_sitter::Language;

use super::Kind;
use super::spelling::Spelling;
use crate::ir::Map;

/// A named node of tree-sitter's tree. A tree is a list of them in preorder.
#[derive(Clone, Copy)]
pub struct Parsed {
    pub kind: Kind,
    pub field: u16,
    pub depth: u32,
    pub first_row: u32,
    pub last_row: u32,
}

/// The text of a spelling, with a lone `;` for each run of statements whose shapes have come before.
pub struct Abridged {
    pub text: String,
    /// The spelling's row for each of `text`'s. That of a `;` is the first of its run.
    rows: Vec<u32>,
    /// In order: the rows of a statement that is left out, and the first row of the earlier one that is like it.
    repeats: Vec<(Range<u32>, u32)>,
}

impl Abridged {
    pub fn of(spelling: &Spelling) -> Abridged {
        let mut abridged = Abridged { text: String::new(), rows: Vec::new(), repeats: Vec::new() };
        let texts = |rows: Range<u32>| rows.flat_map(|row| [spelling.rows[row as usize].text, "\n"]);
        let keep = |abridged: &mut Abridged, rows: Range<u32>| {
            abridged.text.extend(texts(rows.clone()));
            abridged.rows.extend(rows);
        };
        let (mut seen, mut shape, mut done) = (Map::<String, u32>::default(), String::new(), 0);
        for rows in &spelling.statements {
            shape.clear();
            shape.extend(texts(rows.clone()));
            let Some(&model) = seen.get(&shape) else {
                seen.insert(shape.clone(), rows.start);
                continue;
            };
            if done < rows.start {
                keep(&mut abridged, done..rows.start);
                abridged.text.push_str(";\n");
                abridged.rows.push(rows.start);
            }
            abridged.repeats.push((rows.clone(), model));
            done = rows.end;
        }
        keep(&mut abridged, done..spelling.rows.len() as u32);
        abridged
    }

    /// The tree of the whole spelling, given that of `text`. A cursor is tree-sitter's only quick way to a child.
    pub fn restore(&self, tree: &tree_sitter::Tree, language: &Language) -> Vec<Parsed> {
        let kind_of = |id| language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id)).map(Kind::of_rule);
        let kinds: Vec<Option<Kind>> = (0..language.node_kind_count() as u16).map(kind_of).collect();
        let (mut nodes, mut repeats) = (Vec::new(), self.repeats.iter().peekable());
        let (mut cursor, mut depth) = (tree.walk(), 0);
        loop {
            let node = cursor.node();
            if let Some(kind) = kinds[usize::from(node.kind_id())] {
                let row = |point: tree_sitter::Point| if kind == Kind::File { 0 } else { self.rows[point.row] };
                let (first_row, last_row) = (row(node.start_position()), row(node.end_position()));
                let mut next_row = first_row;
                while let Some((rows, model)) = repeats.next_if(|(rows, _)| rows.start == next_row) {
                    copy(&mut nodes, *model, rows, depth);
                    next_row = rows.end;
                }
                if next_row == first_row {
                    let field = cursor.field_id().map_or(0, u16::from);
                    nodes.push(Parsed { kind, field, depth, first_row, last_row });
                    if !matches!(kind, Kind::Atom | Kind::String) && cursor.goto_first_child() {
                        depth += 1;
                        continue;
                    }
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return nodes;
                }
                depth -= 1;
            }
        }
    }
}

/// Adds the nodes of the statement that starts at row `model` again, moved to `rows` and `depth`.
fn copy(nodes: &mut Vec<Parsed>, model: u32, rows: &Range<u32>, depth: u32) {
    let [first, end] = [model, model + rows.len() as u32].map(|row| nodes.partition_point(|it| it.first_row < row));
    let distance = rows.start - model;
    for index in first..end {
        let (node, top) = (nodes[index], nodes[first].depth);
        let (first_row, last_row) = (node.first_row + distance, node.last_row + distance);
        nodes.push(Parsed { depth: depth + node.depth - top, first_row, last_row, ..node });
    }
}
