//! A picture as SVG. It uses no style sheet and no markers, which programs for slides often lack.

use unicode_width::UnicodeWidthStr;

use super::escaped;
use super::picture::{CHAIN, Panel, Picture, TextBox};
use crate::draw::layout::scene::{Arrow, CELL_WIDTH, FONT_SIZE, Frame, LINE_HEIGHT, PADDING, Scene};
use crate::ir::print::{Line, Tag};

const MARGIN: usize = 16;
/// The room for the title, or for a panel's heading.
const HEADING: usize = 32;
/// Panels stand side by side up to this width.
const SHELF_WIDTH: usize = 1500;
const FONTS: &str = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
const INK: &str = "#1f2328";
const DASHES: &str = r#" stroke-dasharray="6 4""#;

pub fn svg(picture: &Picture) -> String {
    let mut body = vec![heading(&picture.title, [MARGIN, MARGIN + FONT_SIZE])];
    let (mut x, mut y) = (MARGIN, MARGIN + HEADING);
    let (mut width, mut height) = (picture.title.width() * CELL_WIDTH + 2 * MARGIN, y);
    for panel in &picture.panels {
        let (elements, [panel_width, panel_height]) = draw_panel(panel, picture.is_tree);
        if x > MARGIN && x + panel_width > SHELF_WIDTH {
            (x, y) = (MARGIN, height);
        }
        body.push(format!("<g transform=\"translate({x} {y})\">\n{}\n</g>", elements.join("\n")));
        x += panel_width + MARGIN;
        (width, height) = (width.max(x), height.max(y + panel_height + MARGIN));
    }
    let (title, body) = (escaped(&picture.title), body.join("\n"));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"
 font-family="{FONTS}" font-size="{FONT_SIZE}" fill="{INK}">
<title>{title}</title>
<rect width="{width}" height="{height}" fill="white"/>
{body}
</svg>
"#
    )
}

/// Its elements, and its width and height.
fn draw_panel(panel: &Panel, is_tree: bool) -> (Vec<String>, [usize; 2]) {
    let size = |it: &TextBox| (it.lines.iter().map(|line| line.text().width()).max().unwrap_or(0), it.lines.len());
    let scene = Scene::new(&panel.sketch(is_tree), &panel.boxes.iter().map(size).collect::<Vec<_>>());
    let boxes = panel.boxes.iter().zip(&scene.frames).map(|(it, frame)| draw_box(it, frame));
    let elements: Vec<String> = boxes.chain(scene.arrows.iter().map(|arrow| draw_arrow(panel, arrow))).collect();
    let Some(text) = &panel.heading else { return (elements, [scene.width, scene.height]) };
    let width = scene.width.max(text.width() * CELL_WIDTH) + 2 * MARGIN;
    let height = scene.height + HEADING + MARGIN;
    let framed = vec![
        format!(r##"<rect width="{width}" height="{height}" rx="8" fill="none" stroke="#b6bec7"/>"##),
        heading(text, [MARGIN, LINE_HEIGHT]),
        format!("<g transform=\"translate({MARGIN} {HEADING})\">\n{}\n</g>", elements.join("\n")),
    ];
    (framed, [width, height])
}

fn heading(text: &str, [x, y]: [usize; 2]) -> String {
    format!(r#"<text x="{x}" y="{y}" font-weight="bold">{}</text>"#, escaped(text))
}

fn draw_box(it: &TextBox, &Frame { area: [x, y, width, height], text_at: [left, baseline] }: &Frame) -> String {
    let rectangle = |height: usize, paint: &str| {
        format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="4" {paint}/>"#)
    };
    let mut parts = vec![format!(r#"<g class="node" data-node="{}">"#, it.node.number())];
    if !it.is_outside {
        let shaded = if it.lines.len() > 1 { LINE_HEIGHT + PADDING } else { height };
        parts.push(rectangle(shaded, r##"fill="#eaf1fa""##));
    }
    let dashes = if it.is_outside { DASHES } else { "" };
    parts.push(rectangle(height, &format!(r#"fill="none" stroke="{INK}"{dashes}"#)));
    for (index, line) in it.lines.iter().enumerate() {
        let y = baseline + index * LINE_HEIGHT;
        parts.push(format!(r#"<text x="{left}" y="{y}" xml:space="preserve">{}</text>"#, coloured(line)));
    }
    parts.join("\n") + "\n</g>"
}

fn coloured(line: &Line) -> String {
    let pieces = line.pieces().map(|piece| {
        let colour = match piece.tag {
            Tag::Plain | Tag::Local => return escaped(piece.text),
            Tag::Opcode | Tag::Keyword => "#6f2dbd",
            Tag::Type => "#0a6b5e",
            Tag::Constant | Tag::Register => "#9a4500",
            Tag::Global | Tag::Label => "#0550ae",
            Tag::Id | Tag::Comment => "#626b75",
            Tag::Fault => "#c21325",
        };
        format!(r#"<tspan fill="{colour}">{}</tspan>"#, escaped(piece.text))
    });
    pieces.collect()
}

/// A back edge is thick, and a chain is dashed.
fn draw_arrow(panel: &Panel, arrow: &Arrow) -> String {
    let (colour, thickness) = if arrow.is_back { ("#0550ae", 3.0) } else { (INK, 1.5) };
    let dashes = if arrow.label.as_ref().is_some_and(|(text, _)| text == CHAIN) { DASHES } else { "" };
    let [from, to] = [arrow.from, arrow.to].map(|end| panel.boxes[end].node.number());
    let mut corners: Vec<[i64; 2]> = arrow.corners.iter().map(|corner| corner.map(|it| it as i64)).collect();
    let [.., [from_x, from_y], [x, y]] = corners[..] else { unreachable!("an edge has two ends") };
    let (across, down) = ((x - from_x).signum(), (y - from_y).signum());
    let [base_x, base_y] = [x - 9 * across, y - 9 * down];
    let head = points(&[[x, y], [base_x - 5 * down, base_y + 5 * across], [base_x + 5 * down, base_y - 5 * across]]);
    // The line stops short, so as not to blunt the head.
    corners.pop();
    corners.push([base_x, base_y]);
    let line = points(&corners);
    let label = |(text, [x, y]): &(String, [usize; 2])| format!(r#"<text x="{x}" y="{y}">{}</text>"#, escaped(text));
    let label = arrow.label.as_ref().map(label).unwrap_or_default();
    format!(
        r#"<g class="edge" data-from="{from}" data-to="{to}" fill="{colour}">
<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="{thickness}"{dashes}/>
<polygon points="{head}"/>{label}
</g>"#
    )
}

fn points(points: &[[i64; 2]]) -> String {
    points.iter().map(|[x, y]| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
}
