//! What leaves phiscope as a file: one graph as DOT or SVG, or a whole record as a web page.
//!
//! A `Picture` says what is in a graph, and `dot` and `svg` each write one in their own language.

mod dot;
mod page;
mod picture;
mod svg;

pub use dot::dot;
pub use page::page;
pub use picture::{GraphKind, Picture};
pub use svg::svg;

use crate::source::printable;

/// `text` as it can stand between XML's tags or double quotes.
fn escaped(text: &str) -> String {
    fit_for_xml(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// `text` with a stand-in for each character that XML forbids, even as an entity.
fn fit_for_xml(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
