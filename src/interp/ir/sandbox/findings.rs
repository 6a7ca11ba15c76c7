//! What a watched run has to say against the program, and the words for it.

use super::objects::{Objects, Trespass};
use super::shade::Cause;
use crate::interp::{Doubt, DoubtKind, Flaw, Stop};
use crate::ir::{Graph, NodeId, Op, Set, print};
use crate::source::Diagnostic;

#[derive(Default)]
pub struct Findings {
    /// The undefined behaviour that stopped the run.
    pub flaw: Option<Flaw>,
    pub doubts: Vec<Doubt>,
    doubted: Set<NodeId>,
}

impl Findings {
    #[cold]
    pub fn accuse(&mut self, graph: &Graph, node: NodeId, message: &str, related: Option<(NodeId, String)>) -> Stop {
        let related = related.map(|(node, message)| Diagnostic::notice(graph.span(node), message));
        self.flaw = Some(Flaw { related, ..Flaw::at(graph, node, message) });
        Stop::fault(message)
    }

    /// Bits that are unset for `cause` decide `what` at `user`.
    #[cold]
    pub fn unset(&mut self, graph: &Graph, objects: &Objects, cause: Cause, user: NodeId, what: &str) -> Stop {
        let used = Some((user, format!("that value decides {what} here")));
        match cause {
            // The only memory without a maker that can be unwritten is what follows a list of variable arguments.
            Cause::Read(load, tag) if objects.maker(tag).is_none() => {
                self.accuse(graph, load, "`va_arg` reads past the last argument", used)
            }
            Cause::Read(load, tag) => {
                let object = name(graph, objects.maker(tag));
                self.accuse(graph, load, &format!("{object} is read where it has not been given a value"), used)
            }
            Cause::MissingReturn(end) => self.accuse(graph, end, "the function ends without returning a value", used),
            Cause::Unknown | Cause::Poison => {
                self.accuse(graph, user, &format!("an undefined value decides {what}"), None)
            }
        }
    }

    #[cold]
    pub fn trespass(&mut self, graph: &Graph, node: NodeId, trespass: Trespass) -> Stop {
        let Trespass { access, address, size, object } = trespass;
        let Some(object) = object else {
            let place = if address == 0 { "through a null pointer" } else { "outside every object" };
            return self.accuse(graph, node, &format!("a {size}-byte {access} goes {place}"), None);
        };
        let (called, extent) = (name(graph, object.maker), object.extent);
        let message = match object.maker.map(|maker| graph.op(maker)) {
            _ if object.is_live => {
                let (offset, length) = (address.wrapping_sub(extent.start) as i32, extent.end - extent.start);
                format!(
                    "a {size}-byte {access} at offset {offset} is out of bounds of {called}, which has {length} bytes"
                )
            }
            Some(Op::Call) => format!("a {size}-byte {access} uses {called} after it has been freed"),
            _ => format!("a {size}-byte {access} uses {called} after its lifetime has ended"),
        };
        self.accuse(graph, node, &message, object.maker.map(|maker| (maker, format!("this is {called}"))))
    }

    #[cold]
    pub fn doubt(&mut self, graph: &Graph, node: NodeId, kind: DoubtKind, message: impl FnOnce() -> String) {
        if self.doubted.insert(node) {
            self.doubts.push(Doubt { kind, flaw: Flaw::at(graph, node, &message()) });
        }
    }
}

fn name(graph: &Graph, maker: Option<NodeId>) -> String {
    match maker {
        Some(call) if graph.op(call) == Op::Call => format!("the block that {call} allocates"),
        Some(maker) => print::value(graph, maker).to_string(),
        None => "the system's memory".to_owned(),
    }
}
