//! What an instruction of each level must look like. The verifier types only IR, since phiscope's own passes make the
//! other levels; the interpreter and the printer of assembly take their shapes on trust.

use super::forms;
use crate::analysis::check_types;
use crate::ir::{Condition, Graph, Level, NodeId, Op, Operand, Role, Type, Value, print};

pub type Checked = Result<(), String>;

/// Whether a condition on `op` makes it do nothing at all where that fails. The others choose between operands by it.
pub fn is_predicate(op: Op, condition: Condition) -> bool {
    condition != Condition::Always && !matches!(op, Op::ArmB | Op::ArmMovIf | Op::ArmTable)
}

/// Below the IR an address is an integer like any other.
pub fn are_alike(one: Type, other: Type) -> bool {
    one == other || [one, other].iter().all(|&ty| ty == Type::PTR || ty == Type::I32)
}

/// The operands of `op` stand in the order of this number. A branch has its flags first, and a result comes last.
pub fn rank(graph: &Graph, op: Op, operand: Operand) -> u8 {
    match (operand.role, graph.value_type(operand.value)) {
        (Role::Write, _) => 5,
        (Role::ImplicitWrite, _) => 4,
        (_, Type::FLAGS) if matches!(op, Op::ArmB | Op::ArmTable) => 0,
        (Role::ImplicitRead, _) | (_, Type::CHAIN) => 3,
        (_, Type::FLAGS) => 2,
        (Role::Read, _) => 1,
    }
}

/// Whether code at `level` has such an instruction.
pub fn check_opcode(op: Op, level: Level, inputs: usize) -> Checked {
    use Op::*;
    let (is_there, code) = match level {
        Level::Ir => (!op.is_arm() && !op.is_dag(), "IR"),
        Level::Dag => {
            let is_lowered = matches!(op, Call | Alloca | GetElementPtr | Switch | ExtractValue | InsertValue | Copy);
            (!op.is_arm() && !is_lowered, "the DAG")
        }
        Level::Machine => (op.is_arm() || matches!(op, Phi | Copy), "machine code"),
    };
    if !is_there || !op.is_instruction() || op.is_opaque() {
        return Err(format!("there is no instruction `{}` in {code}", op.name()));
    }
    let (fits, wanted) = match op {
        _ if op.is_arm() => return Ok(()),
        Phi => (inputs.is_multiple_of(2), "pairs of"),
        Switch => (inputs >= 2 && inputs.is_multiple_of(2), "pairs of"),
        Br => (inputs == 1 || inputs == 3, "1 or 3"),
        Ret | DagVector | DagIntrinsic if level == Level::Dag => (op == Ret || inputs > 0, "some"),
        Ret | Alloca => (inputs <= 1, "0 or 1"),
        Call | DagCall | GetElementPtr => (inputs >= 1, "1 or more"),
        ExtractValue => (inputs >= 2, "2 or more"),
        InsertValue => (inputs >= 3, "3 or more"),
        DagWideMul | DagSignedWideMul => (inputs == 2 || inputs == 4, "2 or 4"),
        Unreachable | DagReadSp | DagTrap => (inputs == 0, "no"),
        Select | InsertElement | ShuffleVector => (inputs == 3, "3"),
        FNeg | Freeze | Copy | Load | DagSplit | DagWriteSp => (inputs == 1, "1"),
        _ if op.is_cast() => (inputs == 1, "1"),
        _ => (inputs == 2, "2"),
    };
    let noun = if wanted == "1" { "operand" } else { "operands" };
    if fits { Ok(()) } else { Err(format!("`{}` takes {wanted} {noun}, not {inputs}", op.name())) }
}

/// `is_allocated` tells machine code after `regalloc` from that in SSA form.
pub fn check(graph: &Graph, node: NodeId, level: Level, is_allocated: bool) -> Checked {
    let op = graph.op(node);
    check_opcode(op, level, graph.inputs(node).count())?;
    for operand in graph.operands(node) {
        let (is_variable, shown) =
            (graph.made_by(operand.value, Op::Variable).is_some(), || print::value(graph, operand.value));
        if operand.role != Role::Read && !(is_variable && is_allocated) {
            return Err(format!("{} has a role that only variables have, after regalloc", shown()));
        }
        if operand.pinned.is_some()
            && (level == Level::Ir || is_allocated || !(op.clobbers_caller_saved() || op.is_terminator()))
        {
            return Err(format!("{} cannot be put in a register by its role here", shown()));
        }
        if let Value::Chain(earlier) = operand.value
            && (op == Op::Phi || graph.parent(earlier) != graph.parent(node))
        {
            return Err(format!("a chain cannot lead to a phi, or from another block, as that of {earlier} does"));
        }
        if graph.value_type(operand.value) == Type::LABEL && !op.is_terminator() && op != Op::Phi {
            return Err(format!("{} is a block, and no value", shown()));
        }
    }
    match level {
        Level::Ir => check_types(graph, node),
        _ if op == Op::Phi && is_allocated => Err("there are no phis after regalloc".to_owned()),
        _ if op == Op::Phi => check_phi(graph, node),
        Level::Dag => check_dag(graph, node),
        Level::Machine => forms::check(graph, node, is_allocated),
    }
}

fn check_phi(graph: &Graph, phi: NodeId) -> Checked {
    let wanted = [graph.ty(phi), Type::LABEL].into_iter().cycle();
    let fits = graph.inputs(phi).zip(wanted).all(|(input, ty)| are_alike(graph.value_type(input), ty));
    if fits { Ok(()) } else { Err("a phi takes a value of its own type, and a block, for each edge".to_owned()) }
}

fn check_dag(graph: &Graph, node: NodeId) -> Checked {
    let (op, types) = (graph.op(node), graph.types());
    let inputs: Vec<Type> = graph.inputs(node).map(|input| graph.value_type(input)).collect();
    let results: Vec<Type> = graph.results(node).map(|result| graph.value_type(result)).collect();
    let are_words = |list: &[Type], count| list.len() == count && list.iter().all(|&ty| are_alike(ty, Type::I32));
    let is_wide = |list: &[Type]| matches!(list, [Type::I64 | Type::DOUBLE]);
    let are_pinned =
        |skipped| graph.operands(node).filter(|it| it.is_input()).skip(skipped).all(|it| it.pinned.is_some());
    let (fits, rule) = match op {
        Op::DagSplit => (is_wide(&inputs) && are_words(&results, 2), "takes i64 or double, and gives i32, i32"),
        Op::DagPair => (are_words(&inputs, 2) && is_wide(&results), "takes two i32, and gives i64 or double"),
        Op::DagWideMul | Op::DagSignedWideMul => {
            (are_words(&inputs, inputs.len()) && are_words(&results, 2), "takes i32, and gives i32, i32")
        }
        Op::DagSignedHighMul => (are_words(&inputs, 2) && are_words(&results, 1), "takes and gives i32"),
        Op::DagCall => (are_words(&inputs[..1], 1) && are_pinned(1), "takes a callee, then a role for each argument"),
        Op::Ret => (are_pinned(0), "takes a register, as a role, for each value"),
        Op::DagReadSp | Op::DagWriteSp => (are_words(&[inputs, results].concat(), 1), "works on a ptr"),
        Op::DagVector => {
            let ty = graph.ty(node);
            let are_lanes = inputs.iter().all(|&input| are_alike(input, types.lane(ty)));
            (types.lanes(ty) == Some(inputs.len() as u64) && are_lanes, "takes one operand for each lane")
        }
        Op::DagIntrinsic => (!results.is_empty(), "gives a value"),
        Op::DagTrap => return Ok(()),
        Op::Load | Op::Store => {
            let is_value = op == Op::Store || types.is_value(graph.ty(node));
            (is_value && are_words(&inputs[inputs.len() - 1..], 1), "moves a value, and takes its address last")
        }
        // The IR's rules would tell addresses from integers.
        _ if inputs.iter().chain(&results).any(|&ty| ty == Type::PTR) => {
            let is_uniform = inputs.iter().all(|&input| are_alike(input, graph.ty(node)));
            (is_uniform || !op.is_int_binary(), "takes operands of its own type")
        }
        _ => return check_types(graph, node),
    };
    if fits { Ok(()) } else { Err(format!("`{}` {rule}", op.name())) }
}
