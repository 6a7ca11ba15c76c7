//! Draws a directed graph on a character grid.
//!
//! ```text
//!      [entry]
//!         ▼
//! ╔═▶[while.cond]─F─┐
//! ║       ▼T        │
//! ╚══[while.body]   │
//!                   │
//!    [while.end]◀───┘
//! ```
//!
//! Boxes stand in `layers`. Everything vertical runs in straight `lanes`, whose order from left to right follows from
//! the graph's structure alone: nothing is shuffled to save crossings, so a small change to the graph makes a small
//! change to the picture. Edges turn from lane to lane beside a box (`sides`) or between two layers (`rows`).
//! `columns` then packs the lanes, `shapes` turns all this into coordinates, and `paint` into characters, or
//! `scene` into pixels.
//!
//! Lines meet only if they lead to the same box. Elsewhere the vertical one passes over the horizontal one, as in
//! `─│─`. Back edges are double lines. Time and memory are O(E log E), however long the edges are.

mod columns;
mod lanes;
mod layers;
mod loops;
mod paint;
mod rows;
pub mod scene;
mod shapes;
mod sides;
#[cfg(test)]
mod tests;

use lanes::Lanes;
use layers::Layers;
use paint::Canvas;
use rows::Rows;
use shapes::Shapes;

const MAX_BOX_LABEL_WIDTH: usize = 24;

/// A graph to draw. Box 0 is the entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sketch {
    pub boxes: Vec<SketchBox>,
    /// Depth then has a meaning, so no box stands beside its parent.
    pub is_tree: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SketchBox {
    pub label: String,
    /// In successor order.
    pub edges: Vec<SketchEdge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SketchEdge {
    /// An index into `Sketch::boxes`.
    pub to: usize,
    /// `T`, `F`, a case's value, or empty.
    pub label: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// `None` where a wide character in the cell to the left covers this one.
    pub character: Option<char>,
    pub owner: Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Nothing,
    Box(usize),
    Edge(EdgePoint),
}

/// A place on one or more edges to the same box. An edge's label and arrowhead count as part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgePoint {
    pub target: usize,
    pub is_back: bool,
    at: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Point {
    x: usize,
    y: usize,
}

#[derive(Debug)]
pub struct Drawing {
    shapes: Shapes,
    canvas: Canvas,
}

impl Drawing {
    pub fn new(sketch: &Sketch) -> Drawing {
        let shapes = arrange(&Layers::new(sketch, MAX_BOX_LABEL_WIDTH));
        Drawing { canvas: Canvas::new(&shapes), shapes }
    }

    pub fn width(&self) -> usize {
        self.canvas.width
    }

    pub fn height(&self) -> usize {
        self.canvas.height
    }

    /// The part of a box that holds its label. A box with many edges is as wide as they need, so scroll to this.
    pub fn label_area(&self, index: usize) -> Area {
        let shape = &self.shapes.boxes[index];
        Area { x: shape.label_x - 1, width: shape.label.width + 2, ..shape.area }
    }

    /// The cells of `viewport`, row by row. It may reach past the drawing, and its size alone decides the cost.
    pub fn paint(&self, viewport: Area) -> Vec<Vec<Cell>> {
        self.canvas.paint(&self.shapes, viewport)
    }

    /// Whether `point` is on an edge into or out of box `index`.
    pub fn is_on_edge_of(&self, point: EdgePoint, index: usize) -> bool {
        point.target == index || self.shapes.edges_between(index, point.target).any(|edge| edge.passes(point.at))
    }

    /// Whether `point` is on an edge from box `from` to box `to`.
    pub fn is_on_edge(&self, point: EdgePoint, from: usize, to: usize) -> bool {
        point.target == to && self.shapes.edges_between(from, to).any(|edge| edge.passes(point.at))
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for (y, width) in self.canvas.row_widths().into_iter().enumerate() {
            text.extend(self.paint(Area { x: 0, y, width, height: 1 })[0].iter().filter_map(|cell| cell.character));
            text.push('\n');
        }
        text
    }
}

fn arrange(layers: &Layers) -> Shapes {
    let mut lanes = Lanes::new(layers);
    sides::use_free_sides(layers, &mut lanes);
    Shapes::new(layers, &lanes, &columns::place(layers, &lanes), &Rows::new(layers, &lanes))
}
