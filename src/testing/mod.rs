//! What the unit tests of several layers share.

mod layering;
pub mod planted;

use std::sync::Arc;

use crate::ir::Graph;
use crate::pipeline::{self, Options, Pipeline, Record};
use crate::source::{Diagnostic, Source};

pub fn options(pipeline: Pipeline) -> Options {
    Options { pipeline, cpu: Default::default(), verify_each: true, bisect_limit: None }
}

/// The record of `text` with the graph at its end, or its rendered errors. The extension of `name` gives the language.
pub fn record(name: &str, text: &str, pipeline: Pipeline) -> Result<(Graph, Record), String> {
    let source = Arc::new(Source::from_text(name, text));
    let render = |errors: &[Diagnostic]| Diagnostic::render_all(errors, Some(&source));
    let (graph, record) =
        pipeline::record(source.clone(), options(pipeline), Default::default()).map_err(|it| render(&it))?;
    match &record.errors()[..] {
        [] => Ok((graph, record)),
        errors => Err(render(errors)),
    }
}

/// The verified module of `text`, before any pass.
pub fn load(name: &str, text: &str) -> Result<Graph, String> {
    record(name, text, Pipeline::default()).map(|(graph, _)| graph)
}
