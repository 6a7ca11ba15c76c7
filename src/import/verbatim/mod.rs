//! Reads dumps without understanding them. Each line keeps its words, with a hole for each value, block or symbol that
//! it names, so any instruction of any version of LLVM has its def-use chains and its edges, and prints as it was
//! written. To be run or compiled, a state is printed and given to `ir::read`, which does understand.

mod body;
mod header;
mod machine;
mod module;
mod statement;

use std::hash::Hasher;

pub use body::Reader;
pub use machine::{function as machine_function, name as machine_function_name};
pub use module::{Item, ItemKind, definitions, is_unfinished, items};

use crate::ir::{Detail, Graph};

/// The words of a node that has `detail`, with their holes.
pub fn wording(graph: &Graph, detail: Detail) -> &str {
    if let Detail::Verbatim { text, .. } = detail { graph.text(text) } else { "" }
}

/// A hash of `text` that is blind to the numbers of metadata and of attribute groups, which shift from dump to dump.
pub fn fingerprint(text: &str) -> u64 {
    let (mut hasher, mut rest) = (rustc_hash::FxHasher::default(), text.as_bytes());
    while let Some(at) = rest.iter().position(|byte| matches!(byte, b'!' | b'#' | b'"')) {
        let after = &rest[at + 1..];
        let (kept, skipped) = match rest[at] {
            b'"' => (after.iter().position(|&byte| byte == b'"').map_or(0, |length| length + 1), 0),
            _ => (0, after.iter().take_while(|byte| byte.is_ascii_digit()).count()),
        };
        hasher.write(&rest[..at + 1 + kept]);
        rest = &after[kept + skipped..];
    }
    hasher.write(rest);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::fingerprint;

    #[test]
    fn only_the_numbers_of_metadata_and_attributes_do_not_count() {
        assert_eq!(fingerprint("call @f() #3, !dbg !12"), fingerprint("call @f() #10, !dbg !7"));
        assert_ne!(fingerprint("call @f(), !dbg !12"), fingerprint("call @f(), !tbaa !12"));
        assert_ne!(fingerprint("c\"no #1\""), fingerprint("c\"no #2\""));
    }
}
