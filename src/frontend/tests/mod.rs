//! The front end from outside: what programs do, what IR they become, and what is said of wrong ones.

mod behaviour;
mod c11;
mod errors;
mod ir;
mod limits;

use crate::ir::{Editor, Graph, Journal};
use crate::source::{Diagnostic, Source};

/// Panics if the front end accepts `source` but builds invalid IR.
fn lower(source: &Source) -> Result<(Graph, Journal), Vec<Diagnostic>> {
    let mut graph = Graph::default();
    let mut editor = Editor::new(&mut graph, Default::default());
    super::lower(source, &mut editor)?;
    let journal = editor.finish();
    assert_eq!(crate::analysis::verify_module(&graph), [], "{}", source.text);
    Ok((graph, journal))
}

/// What the program prints.
fn output(name: &str, text: &str) -> String {
    let graph = crate::testing::load(name, text).unwrap_or_else(|errors| panic!("{errors}"));
    let mut printed = Vec::new();
    assert_eq!(crate::interp::run(&graph, &mut &b"3 10 20 30"[..], &mut printed, Some(1_000_000)), Ok(0));
    String::from_utf8(printed).unwrap()
}

/// A program whose `main` has the body `body`, unless that already holds a `main`.
fn program(body: &str) -> String {
    if body.contains("main") { body.into() } else { format!("int main() {{ {body} }}") }
}
