//! Why a state cannot be run or compiled, and what the user can do about it.

use super::Moment;
use crate::analysis::Fault;
use crate::import::Gap;
use crate::ir::{Graph, NodeId, print};
use crate::source::Diagnostic;

/// Its nodes are the record's.
#[derive(Debug)]
pub enum Obstacle {
    Incomplete(Missing),
    /// The IR may well be valid.
    Beyond(Fault),
    /// Likewise, since the first of these is text that cannot be parsed.
    Unreadable(Vec<Fault>),
    /// There is at least one.
    Invalid(Vec<Fault>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    Function(NodeId, Gap),
    /// It is named, and no dump says what it is.
    Symbol(NodeId),
    /// No dump so far has been of the whole module.
    Module,
}

impl Obstacle {
    pub fn diagnostic(&self, moment: Moment) -> Diagnostic {
        match self {
            Obstacle::Incomplete(missing) => missing.diagnostic(moment.graph),
            Obstacle::Beyond(fault) => {
                Diagnostic { is_unsupported: true, ..moment.diagnostic(fault.node, fault.message.clone()) }
            }
            Obstacle::Unreadable(faults) | Obstacle::Invalid(faults) => {
                let Fault { node, message, .. } = &faults[0];
                let function = moment.graph.function_of(*node).filter(|function| function != node);
                let place = function.map_or(String::new(), |it| format!(" in {}", print::value(moment.graph, it)));
                let is_syntax = matches!(self, Obstacle::Unreadable(_));
                let message = match is_syntax {
                    true => format!("at {node}{place}, {message}"),
                    false => format!("the IR is invalid at {node}{place}: {message}"),
                };
                Diagnostic { is_syntax, ..moment.diagnostic(*node, message) }
            }
        }
    }
}

impl Missing {
    pub const REMEDY: &str =
        "LLVM makes every dump whole under `-print-module-scope`, which clang takes after `-mllvm`";

    pub fn diagnostic(self, graph: &Graph) -> Diagnostic {
        let name = |node: NodeId| print::value(graph, node);
        let error = Diagnostic::new(match self {
            Missing::Function(it, Gap::NeverShown) => format!("no dump so far has shown {}", name(it)),
            Missing::Function(it, Gap::Loop) => format!("the latest dump of {} shows only one loop", name(it)),
            Missing::Function(it, Gap::Unseen) => format!("a pass may have changed {} since its last dump", name(it)),
            Missing::Function(it, Gap::CutShort) => format!("the latest dump of {} is cut short", name(it)),
            Missing::Function(it, Gap::MachineCode) => {
                format!("{} is LLVM's own machine IR by now, which phiscope can only show", name(it))
            }
            Missing::Symbol(it) => format!("{} is used, but no dump so far defines it", name(it)),
            Missing::Module => "no dump so far has been of the whole module".to_owned(),
        });
        match self {
            Missing::Function(_, Gap::CutShort | Gap::MachineCode) => error,
            _ => error.help(Missing::REMEDY),
        }
    }
}
