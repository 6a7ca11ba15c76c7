//! A record as one web page that needs nothing else. The page is a fixed viewer, and the record as JSON.
//!
//! The viewer makes users' text into text nodes and never into markup, and its policy lets nothing else run or load.

mod about;
mod history;
mod tables;

use base64::Engine;
use sha2::{Digest, Sha256};

use super::escaped;
use crate::debugger::Timeline;
use crate::ir::NodeId;
use crate::source::Diagnostic;

/// Past either, a browser would take too long over the page.
const MOST_EDITS: usize = 250_000;
const MOST_BYTES: usize = 64 << 20;

/// Of `only`, or else of every function and the globals. `start` is the function and the run to open at, and
/// `arguments` are those of the command line.
pub fn page(
    mut timeline: Timeline,
    only: Option<NodeId>,
    start: Option<(NodeId, usize)>,
    arguments: &[String],
) -> Result<String, Diagnostic> {
    let too_large = |size: String| {
        let help = match only {
            None => "choose one function with --function",
            Some(_) => "run fewer passes with --passes, or draw one state with `--emit svg`",
        };
        Diagnostic::new(format!("the page would hold {size}")).help(help)
    };
    let (graph, journal) = (timeline.graph(), timeline.journal());
    let edited = (1..=journal.last_step()).map(|step| journal.edit(step).node());
    let edits = edited.filter(|&node| only.is_none() || graph.function_of(node) == only).count();
    if edits > MOST_EDITS {
        return Err(too_large(format!("{edits} edits, and the limit is {MOST_EDITS}")));
    }
    let data = history::History::new(&mut timeline, only, start);
    let data = serde_json::to_string(&data).expect("every key is a string or a number");
    // With no `<`, nothing in it can end its element or start a comment.
    let data = data.replace('<', "\\u003c");
    if data.len() > MOST_BYTES {
        return Err(too_large(format!(
            "{} MiB, and the limit is {} MiB",
            data.len().div_ceil(1 << 20),
            MOST_BYTES >> 20
        )));
    }

    // A browser hashes text after turning CRLF, which a checkout may have, into LF.
    let [style, script] = [include_str!("viewer.css"), include_str!("viewer.js")].map(|it| it.replace('\r', ""));
    let (style_hash, script_hash) = (hash(&style), hash(&script));
    let (title, body) = (escaped(&about::without_folders(&timeline.record.source.name())), include_str!("viewer.html"));
    let about = about::lines(&timeline.record, arguments).iter().map(|line| escaped(line)).collect::<Vec<_>>();
    let about = about.join("<br>");
    Ok(format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src '{style_hash}'; script-src '{script_hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
{body}<footer id="about">{about}</footer>
<script type="application/json" id="record">{data}</script>
<script>{script}</script>
</body>
</html>
"#
    ))
}

fn hash(text: &str) -> String {
    format!("sha256-{}", base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text)))
}
