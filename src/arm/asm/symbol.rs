//! Names as the assembler takes them. Different names stay different, and none can act as syntax.

use std::fmt::Write;

use crate::ir::{Flags, Graph, NodeId, Routine};

/// A name becomes a local symbol if it could be taken for a directive, a number or the linker's table, or if it would
/// hide a routine that the back end calls.
pub fn global(graph: &Graph, node: NodeId) -> String {
    let name = graph.name(node);
    let is_routine = Routine::might_be_called(&name);
    let is_misleading = name.starts_with(|first: char| first == '.' || first.is_ascii_digit())
        || name == "_GLOBAL_OFFSET_TABLE_"
        || (is_routine && graph.flags(node).contains(Flags::INTERNAL));
    let prefix = if is_misleading { ".L." } else { "" };
    format!("{prefix}{}", escape(&name, b"_."))
}

pub fn label(graph: &Graph, block: NodeId) -> String {
    let function = graph.function_of(block).expect("a block is in a function");
    format!(".L{}.{}", escape(&graph.name(function), b"_"), escape(&graph.name(block), b"_."))
}

fn escape(name: &str, allowed: &[u8]) -> String {
    let mut escaped = String::new();
    for byte in name.bytes() {
        match byte {
            _ if byte.is_ascii_alphanumeric() || allowed.contains(&byte) => escaped.push(byte.into()),
            // A symbol that starts with `$` means something else to ARM's tools.
            _ if escaped.is_empty() => write!(escaped, "_$${byte:02x}").expect("writing to a string"),
            _ => write!(escaped, "${byte:02x}").expect("writing to a string"),
        }
    }
    escaped
}
