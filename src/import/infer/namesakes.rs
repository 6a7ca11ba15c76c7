//! A node keeps the name that it first had, which would hide a fault of the dump's: one name for two labels, say.

use super::{Draft, Witness};
use crate::ir::{Editor, Map, Name, NodeId, Set, because};

/// Renames `nodes` until two share a name just if their lines do, so that the verifier finds what the dump has.
pub fn settle(editor: &mut Editor, draft: &Draft, nodes: &[NodeId], witness: Witness) {
    let (mut firsts, mut shown) = (Map::<&str, NodeId>::default(), Set::<Name>::default());
    for (line, &node) in draft.lines.iter().zip(nodes).filter(|(line, _)| !line.name.is_empty()) {
        let (first, name) = (*firsts.entry(&line.name).or_insert(node), editor.traits(node).name);
        let (wish, reason) = match first == node {
            true if shown.insert(name) => continue,
            true => (line.name.clone(), because!("inferred: {} has a name of its own in {}", node, witness.words())),
            false if editor.traits(first).name == name => continue,
            false => {
                (editor.name(first), because!("inferred: {} has the name of {} in {}", node, first, witness.words()))
            }
        };
        let mut rewrite = editor.rewrite(node, reason);
        rewrite.decided_at(witness.site(line.number));
        rewrite.rename(node, &wish, first != node);
    }
}
