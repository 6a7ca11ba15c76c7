//! IR that was made for another machine, such as x86-64.
//!
//! Within the module it can keep its own layout. But its pointers may be wider than ARM's registers, and the C library
//! that it meets is ARM's. What would notice either is refused, before anything is lowered.

mod library;
mod pointers;

use crate::ir::{Architecture, Editor, Graph, NodeId};
use crate::source::Diagnostic;

pub fn adapt(editor: &mut Editor, function: NodeId) -> Result<(), Diagnostic> {
    let body: Vec<NodeId> = editor.body(function).collect();
    let has_wide_pointers = editor.types().pointer_bytes() > 4;
    if has_wide_pointers {
        pointers::check_main(editor, function)?;
    }
    if has_wide_pointers || editor.architecture() != Architecture::Arm {
        for &node in &body {
            library::check(editor, node).map_err(|cause| refusal(editor, node, &cause))?;
            if has_wide_pointers {
                pointers::check(editor, node).map_err(|cause| refusal(editor, node, cause))?;
            }
        }
    }
    for node in body {
        // Students' compilers name no machine, and still declare `malloc` as their own has it.
        library::narrow_sizes(editor, node);
        if has_wide_pointers {
            pointers::clear_high_word(editor, node);
        }
    }
    Ok(())
}

fn refusal(graph: &Graph, node: NodeId, cause: &str) -> Diagnostic {
    let machine = match graph.architecture() {
        Architecture::X86_64 => "x86-64",
        Architecture::AArch64 => "AArch64",
        Architecture::Arm | Architecture::Other => "another machine",
    };
    let message = format!("this IR is for {machine}, and {cause}; give clang `--target=armv7a-linux-gnueabihf`");
    Diagnostic::at(graph.span(node), message)
}
