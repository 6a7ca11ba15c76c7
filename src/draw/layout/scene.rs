//! The same layout in pixels, for boxes of any size: each row of the grid is stretched to hold its tallest box.

use serde::Serialize;

use super::layers::Layers;
use super::shapes::EdgeShape;
use super::{Area, Sketch, SketchBox};

/// One character of a monospaced font of `FONT_SIZE` pixels.
pub const CELL_WIDTH: usize = 9;
pub const LINE_HEIGHT: usize = 20;
pub const FONT_SIZE: usize = 15;
/// Above the first line of a box, and below the last.
pub const PADDING: usize = 4;
/// Rows without a box. The one below a box holds both labels and arrowheads.
const ROW_BELOW_BOX: usize = 34;
const OTHER_ROW: usize = 16;

#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Scene {
    pub width: usize,
    pub height: usize,
    pub frames: Vec<Frame>,
    pub arrows: Vec<Arrow>,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Frame {
    /// Left, top, width and height.
    pub area: [usize; 4],
    /// The start of the first line's baseline.
    pub text_at: [usize; 2],
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_back: bool,
    /// From the border of the source to that of the target.
    pub corners: Vec<[usize; 2]>,
    /// With the start of its baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<(String, [usize; 2])>,
}

impl Scene {
    /// `sizes` has the columns and lines of text in each box, which take the place of its label.
    pub fn new(sketch: &Sketch, sizes: &[(usize, usize)]) -> Scene {
        if sketch.boxes.is_empty() {
            return Scene::default();
        }
        let blank = |(it, size): (&SketchBox, &(usize, usize))| SketchBox {
            label: " ".repeat(size.0),
            edges: it.edges.clone(),
        };
        let sketch = Sketch { boxes: sketch.boxes.iter().zip(sizes).map(blank).collect(), ..*sketch };
        let shapes = super::arrange(&Layers::new(&sketch, usize::MAX));

        let height_of = |index: usize| sizes[index].1 * LINE_HEIGHT + 2 * PADDING;
        let corners = shapes.edges.iter().flat_map(|edge| &edge.corners).map(|corner| corner.y);
        let last_row = corners.chain(shapes.boxes.iter().map(|it| it.area.y)).max().unwrap_or(0);
        let mut heights = vec![OTHER_ROW; last_row + 2];
        shapes.boxes.iter().for_each(|it| heights[it.area.y + 1] = ROW_BELOW_BOX);
        for (index, shape) in shapes.boxes.iter().enumerate() {
            heights[shape.area.y] = heights[shape.area.y].max(height_of(index));
        }
        let tops = heights.iter().scan(0, |top, height| Some(std::mem::replace(top, *top + height)));
        let tops: Vec<usize> = tops.collect();

        let mut scene = Scene::default();
        for (index, shape) in shapes.boxes.iter().enumerate() {
            let Area { x, y, width, .. } = shape.area;
            let area = [x * CELL_WIDTH, tops[y], width * CELL_WIDTH, height_of(index)];
            scene.reach([area[0] + area[2], area[1] + area[3]]);
            scene.frames.push(Frame { area, text_at: [shape.label_x * CELL_WIDTH, tops[y] + PADDING + FONT_SIZE] });
        }
        for edge in &shapes.edges {
            let arrow = scene.arrow(edge, &tops, &heights);
            arrow.corners.iter().for_each(|&corner| scene.reach(corner));
            arrow.label.iter().for_each(|&(_, [x, y])| scene.reach([x + edge.label.width * CELL_WIDTH, y]));
            scene.arrows.push(arrow);
        }
        scene
    }

    fn reach(&mut self, [x, y]: [usize; 2]) {
        (self.width, self.height) = (self.width.max(x), self.height.max(y));
    }

    /// An edge leaves a side by the last line, where a terminator is, and enters a side by the first.
    fn arrow(&self, edge: &EdgeShape, tops: &[usize], heights: &[usize]) -> Arrow {
        const TO_MIDDLE_OF_LINE: usize = PADDING + LINE_HEIGHT / 2;
        let (cells, last) = (&edge.corners, edge.corners.len() - 1);
        let middle = |row: usize| tops[row] + heights[row] / 2;
        let mut corners: Vec<_> = cells.iter().map(|it| [it.x * CELL_WIDTH + CELL_WIDTH / 2, middle(it.y)]).collect();
        let mut attach = |end: usize, next: usize, [x, y, width, height]: [usize; 4]| {
            if cells[end].y == cells[next].y {
                let level = if end == 0 { y + height - TO_MIDDLE_OF_LINE } else { y + TO_MIDDLE_OF_LINE };
                corners[end] = [if cells[next].x < cells[end].x { x } else { x + width }, level];
                corners[next][1] = level;
            } else {
                corners[end][1] = if end == 0 { y + height } else { y };
            }
        };
        attach(0, 1, self.frames[edge.from].area);
        attach(last, last - 1, self.frames[edge.to].area);
        let baseline = if edge.label_at.y == cells[0].y { corners[0][1] - PADDING } else { corners[0][1] + FONT_SIZE };
        let label = (edge.label.width > 0).then(|| (edge.label.text.clone(), [edge.label_at.x * CELL_WIDTH, baseline]));
        Arrow { from: edge.from, to: edge.to, is_back: edge.is_back, corners, label }
    }
}
