//! A picture in Graphviz's language. A box is called by its node's number, as in `n12`.

use super::fit_for_xml;
use super::picture::{CHAIN, Picture, TextBox};

pub fn dot(picture: &Picture) -> String {
    let mut lines = vec![
        "digraph {".to_owned(),
        format!("  graph [label=\"{}\", labelloc=t, fontname=monospace];", quoted(&picture.title)),
        "  node [shape=box, fontname=monospace];".to_owned(),
        "  edge [fontname=monospace];".to_owned(),
    ];
    for (index, panel) in picture.panels.iter().enumerate() {
        // A value has a box in the DAG of each block that uses it.
        let name = |it: &TextBox| match panel.heading.is_some() && it.is_outside {
            true => format!("n{}_{index}", it.node.number()),
            false => format!("n{}", it.node.number()),
        };
        let opening = |heading: &String| format!("  subgraph cluster_{index} {{ label=\"{}\";", quoted(heading));
        lines.extend(panel.heading.iter().map(opening));
        for it in &panel.boxes {
            // Some versions of Graphviz take no string of over 16 KiB, but join any number.
            let label: Vec<String> = it.lines.iter().map(|line| format!("\"{}\\l\"", quoted(line.text()))).collect();
            let style = if it.is_outside { ", style=dashed" } else { "" };
            lines.push(format!("  {} [label={}{style}];", name(it), label.join("\n    + ")));
        }
        for (from, edge) in panel.boxes.iter().flat_map(|it| it.edges.iter().map(move |edge| (it, edge))) {
            let attributes = match edge.label.as_str() {
                "" => String::new(),
                CHAIN => format!(" [label=\"{CHAIN}\", style=dashed]"),
                label => format!(" [label=\"{}\"]", quoted(label)),
            };
            lines.push(format!("  {} -> {}{attributes};", name(from), name(&panel.boxes[edge.to])));
        }
        lines.extend(panel.heading.iter().map(|_| "  }".to_owned()));
    }
    lines.join("\n") + "\n}\n"
}

/// Graphviz reads both backslashes and HTML's entities in a label, and copies the rest into its own SVG.
fn quoted(text: &str) -> String {
    fit_for_xml(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
