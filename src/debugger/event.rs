//! What happened at one position: a line of `phiscope trace`, and the answer to a move.

use serde::Serialize;

use super::lesson::Taught;
use super::position::{At, Position};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Graph, RewriteEntry, Site, Step};
use crate::pipeline::Record;
use crate::source::printable;

/// Programs read these fields, so none may go or change its meaning.
#[derive(Serialize)]
pub struct Event<'a> {
    step: Step,
    pass: Option<&'a str>,
    function: Option<String>,
    edit: Option<&'static str>,
    node: Option<u32>,
    op: Option<&'a str>,
    reason: Option<String>,
    /// Counted from 1 over the whole record.
    rewrite: Option<usize>,
    from: Vec<u32>,
    /// The line of the source that the node is for.
    line: Option<usize>,
    /// The file of that line, if it is not the one on the command line.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    /// The line of the pass that decided on the rewrite.
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lesson: Option<serde_json::Value>,
    /// The edit was not seen being made, but worked out from a text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    inferred: bool,
}

impl<'a> Event<'a> {
    /// Uses only what is the same in `graph` at every step, unless `position` is a lesson.
    pub fn at(record: &'a Record, graph: &'a Graph, position: Position) -> Event<'a> {
        let journal = &record.journal;
        let rewrite = position.rewrite(journal);
        let edit = rewrite.map(|_| journal.edit(position.step));
        let node = edit.map(|edit| edit.node());
        let (lesson, taught) = (position.lesson(journal), Taught::at(journal, graph, position));
        let sentence = taught.as_ref().map(|it| it.sentence.to_string());
        Event {
            step: position.step,
            pass: position.pass(journal).map(|run| &*run.name),
            function: position.function(journal).map(|function| graph.name(function)),
            edit: edit.map(|edit| edit.word()),
            node: node.map(|node| node.number()),
            op: node.map(|node| graph.mnemonic(node)),
            reason: rewrite.map(|rewrite| reason(record, graph, rewrite).to_string()).or(sentence),
            rewrite: rewrite.map(|_| journal.rewrite_at(position.step) + 1),
            from: rewrite.map_or(&[][..], |rewrite| journal.origins(rewrite)).iter().map(|it| it.number()).collect(),
            line: node.and_then(|node| record.source.line_of(graph.span(node))),
            file: node
                .map(|node| graph.span(node))
                .filter(|span| !span.is_in_main_file())
                .map(|span| record.source.file_at(span.start).name()),
            location: rewrite.map(|it| it.location).or(lesson.map(|it| it.location)).map(|it| location(graph, it)),
            lesson: taught.zip(lesson).map(|(taught, lesson)| taught.fields(lesson.node)),
            inferred: position.pass(journal).is_some_and(|run| run.is_inferred),
            mark: match position.at {
                At::Start => Some("start"),
                At::Begin => Some("begin"),
                At::Edit => None,
                At::Lesson(_) => Some("lesson"),
                At::End => Some("end"),
            },
        }
    }
}

pub fn reason(record: &Record, graph: &Graph, rewrite: &RewriteEntry) -> Line {
    print::reason(graph, &record.source, &record.journal.reason(rewrite))
}

/// A place in phiscope's own source is given from the root of its repository, wherever that was built.
pub fn location(graph: &Graph, site: Site) -> String {
    match site {
        Site::Own(location) => {
            let file = location.file().replace('\\', "/");
            format!("{}:{}", file.rfind("src/").map_or(&*file, |start| &file[start..]), location.line())
        }
        Site::Outside { file, line: 0 } => printable(graph.text(file)).into_owned(),
        Site::Outside { file, line } => format!("{}:{line}", printable(graph.text(file))),
    }
}

/// The nodes that a rewrite started from, as in `from #5 %n.addr`. Empty if it started from the source.
pub fn origins(record: &Record, graph: &Graph, rewrite: &RewriteEntry) -> Line {
    let mut line = Line::default();
    for (index, &origin) in record.journal.origins(rewrite).iter().enumerate() {
        line.push(Tag::Comment, if index == 0 { "from " } else { ", " }).append(&super::rows::label(graph, origin));
    }
    line
}
