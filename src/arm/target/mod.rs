//! What the machine can do, as two tables: `types` says which types have registers, and `operations` which
//! operations have instructions. The legalisers ask `verdict` about each node, and do as the row says.

mod operations;
mod types;

use std::panic::Location;

use super::Cpu;
use crate::ir::{Graph, Intrinsic, NodeId, Op, Routine, Type, TypeKind, print};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Legal,
    /// Do the work in this type.
    Promote(Type),
    /// Do the work on a low and a high word.
    Split,
    /// Do the work on each element.
    Scalarise,
    /// Do the work with other operations.
    Expand,
    Call(Routine),
    /// Call the function of the C library that the intrinsic is named after.
    CallMath,
}

/// The row of a table that applies to a node.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub action: Action,
    pub subject: Subject,
    pub text: &'static str,
    pub location: &'static Location<'static>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Type(Type),
    Operation(Operation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Op(Op),
    Intrinsic(Intrinsic),
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Operation::Op(op) => op.name(),
            Operation::Intrinsic(intrinsic) => intrinsic.name(),
        }
    }
}

/// What must be done about `node`, unless it is legal.
///
/// Vectors come apart first. Then an operation's own row comes before its type's, since there is no splitting a
/// 64-bit division.
pub fn verdict(graph: &Graph, node: NodeId, cpu: Cpu) -> Option<Verdict> {
    let by_type = type_verdict(graph, node);
    let by_operation = || operations::verdict(graph, node, cpu).filter(|it| it.action != Action::Legal);
    by_type.filter(|it| it.action == Action::Scalarise).or_else(by_operation).or(by_type)
}

/// The row for the type, among those that `node` gives or takes, that is farthest from fitting a register.
pub fn type_verdict(graph: &Graph, node: NodeId) -> Option<Verdict> {
    let results = match graph.types().kind(graph.ty(node)) {
        TypeKind::Results(types) => types.as_slice(),
        _ => &[graph.ty(node)],
    };
    let inputs = graph.inputs(node).map(|input| graph.value_type(input));
    types::verdict(graph.types(), results.iter().copied().chain(inputs))
}

pub fn has_registers(graph: &Graph, ty: Type) -> bool {
    types::verdict(graph.types(), [ty].into_iter()).is_none()
}

/// The type that stands in for `ty`, if it is promoted.
pub fn promotion(graph: &Graph, ty: Type) -> Option<Type> {
    match types::verdict(graph.types(), [ty].into_iter())?.action {
        Action::Promote(wide) => Some(wide),
        _ => None,
    }
}

/// A short phrase, such as `i64: split` or `srem: expand`, for a node of the DAG that is not yet legal.
pub fn illegality(graph: &Graph, node: NodeId, cpu: Cpu) -> Option<String> {
    let op = graph.op(node);
    let Verdict { action, subject, .. } =
        (op.is_instruction() && !op.is_arm()).then(|| verdict(graph, node, cpu))??;
    let subject = match subject {
        Subject::Type(ty) => print::ty(graph, ty),
        Subject::Operation(operation) => operation.name().to_owned(),
    };
    Some(match action {
        Action::Legal => return None,
        Action::Promote(_) => format!("{subject}: promote"),
        Action::Split => format!("{subject}: split"),
        Action::Scalarise => format!("{subject}: scalarise"),
        Action::Expand => format!("{subject}: expand"),
        Action::Call(routine) => format!("{subject}: call {}", routine.symbol()),
        Action::CallMath => format!("{subject}: call libm"),
    })
}
