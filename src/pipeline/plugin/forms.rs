//! The forms of ARM instructions, against which a machine pass's are checked.

use super::shapes::{Checked, are_alike};
use crate::arm::encoding;
use crate::ir::{Condition, Const, Flags, Graph, NodeId, Op, Register, Role, Shift, Type, Value};

pub fn check(graph: &Graph, node: NodeId, is_allocated: bool) -> Checked {
    Machine { graph, node, is_allocated }.check()
}

/// What each letter of a form stands for. A `*` after the last lets that repeat, or be absent.
const KINDS: [(u8, &str); 12] = [
    (b'r', "a core register"),
    (b'f', "a float register"),
    (b'v', "a register"),
    (b'a', "a core register or a slot"),
    (b'o', "a core register or an immediate of 8 bits, rotated"),
    (b'm', "an offset that fits"),
    (b'n', "a core register or a count below 32"),
    (b'i', "an integer"),
    (b'z', "a float register or an immediate"),
    (b'b', "a block"),
    (b's', "a function or global"),
    (b'c', "a function or a core register"),
];

/// Some opcodes, what they give and what they take, apart from the flags and the registers of a call.
const FORMS: &[(&[Op], &str, &str)] = {
    use Op::*;
    &[
        (&[Copy], "v", "v"),
        (&[ArmConst], "r", "i"),
        (&[ArmAddress], "r", "s"),
        (&[ArmMovIf], "r", "ro"),
        (&[ArmMovIf], "f", "fz"),
        (&[ArmMvn], "r", "o"),
        (&[ArmAdd], "r", "ao"),
        (&[ArmSub, ArmRsb, ArmAdc, ArmSbc, ArmSbcs, ArmAnd, ArmBic, ArmOrr, ArmEor], "r", "ro"),
        (&[ArmAdds, ArmSubs, ArmAnds, ArmOrrs], "r", "ro"),
        (&[ArmSbcs, ArmCmp, ArmCmn, ArmTst], "", "ro"),
        (&[ArmLsl, ArmLsr, ArmAsr, ArmRor], "r", "rn"),
        (&[ArmClz, ArmRbit, ArmRev, ArmSxtb, ArmSxth, ArmUxth], "r", "r"),
        (&[ArmUbfx, ArmSbfx], "r", "rii"),
        (&[ArmMul, ArmSmmul, ArmSdiv, ArmUdiv], "r", "rr"),
        (&[ArmUmull, ArmSmull], "rr", "rr"),
        (&[ArmUmlal, ArmSmlal], "rr", "rrrr"),
        (&[ArmSmmla, ArmMla, ArmMls], "r", "rrr"),
        (&[ArmLdr, ArmLdrb, ArmLdrh, ArmLdrsb, ArmLdrsh], "r", "am"),
        (&[ArmStr, ArmStrb, ArmStrh], "", "ram"),
        (&[ArmVldr], "f", "am"),
        (&[ArmVstr], "", "fam"),
        (&[ArmVmov], "f", "z"),
        (&[ArmVmov], "f", "rr*"),
        (&[ArmVmov], "rr*", "f"),
        (&[ArmVadd, ArmVsub, ArmVmul, ArmVdiv], "f", "ff"),
        (&[ArmVneg, ArmVabs, ArmVsqrt, ArmVcvt], "f", "f"),
        (&[ArmVcvtToSigned, ArmVcvtToUnsigned, ArmVcvtFromSigned, ArmVcvtFromUnsigned], "f", "f"),
        (&[ArmVfma, ArmVmla], "f", "fff"),
        (&[ArmVcmp], "", "fz"),
        (&[ArmPush], "", "rr*"),
        (&[ArmVpush], "", "ff*"),
        (&[ArmPop], "rr*", ""),
        (&[ArmVpop], "ff*", ""),
        (&[ArmReadSp], "r", ""),
        (&[ArmWriteSp], "", "r"),
        (&[ArmTrap, ArmUdf], "", ""),
        (&[ArmCall], "v*", "c"),
        (&[ArmB], "", "bb*"),
        (&[ArmTable], "", "rbb*"),
        (&[ArmRet], "r*", "b*"),
        (&[ArmTailCall], "", "cb*"),
    ]
};

pub fn sets_flags(op: Op) -> bool {
    use Op::*;
    matches!(op, ArmCmp | ArmCmn | ArmTst | ArmVcmp | ArmSbcs | ArmAdds | ArmSubs | ArmAnds | ArmOrrs)
}

/// How many core registers an ARM instruction gives, if its opcode alone says.
pub fn words_given(op: Op) -> Option<usize> {
    let mut forms = FORMS.iter().filter(|form| form.0.contains(&op));
    let given = forms.next().filter(|_| forms.next().is_none())?.1;
    given.bytes().all(|kind| kind == b'r').then_some(given.len())
}

struct Machine<'g> {
    graph: &'g Graph,
    node: NodeId,
    is_allocated: bool,
}

impl Machine<'_> {
    fn check(&self) -> Checked {
        let Machine { graph, node, is_allocated } = *self;
        let (op, traits) = (graph.op(node), graph.traits(node));
        let is_data = |value: &Value| graph.value_type(*value) != Type::FLAGS;
        let with_role = |role| graph.operands(node).filter(move |it| it.role == role && it.pinned.is_none());
        let inputs = with_role(Role::Read).map(|it| it.value).filter(|it| !it.is_chain());
        let mut inputs: Vec<Value> = inputs.filter(|it| is_allocated || is_data(it)).collect();
        let mut outputs: Vec<Value> = match is_allocated {
            true => with_role(Role::Write).map(|it| it.value).collect(),
            false => graph.results(node).filter(is_data).collect(),
        };
        if traits.flags.intersects(Flags::PRE_INDEXED | Flags::POST_INDEXED) {
            outputs.pop();
        }
        if traits.shift().is_some_and(|shift| shift.amount == Shift::BY_REGISTER) {
            let amount = inputs.pop().filter(|&amount| inputs.len() == 2 && self.is(b'r', amount));
            amount.ok_or("a shift with no # takes its amount from a core register, as a third operand")?;
        }
        let mut forms = FORMS.iter().filter(|form| form.0.contains(&op));
        let Some(&(_, _, takes)) = forms.clone().find(|form| self.are(form.1, &outputs) && self.are(form.2, &inputs))
        else {
            let (_, gives, takes) = forms.next().expect("every ARM opcode has a form");
            let verb = if is_allocated { "writes" } else { "gives" };
            return Err(format!("`{}` {verb} {}; it takes {}", op.name(), in_words(gives), in_words(takes)));
        };
        let is_shiftable = takes.ends_with('o') || (takes.ends_with('m') && encoding::low_offset_bits(op) == 0xfff);
        if traits.shift().is_some() && !(is_shiftable && inputs.last().is_some_and(|&last| self.is(b'r', last))) {
            return Err(format!("this `{}` has no last register that can be shifted", op.name()));
        }
        let is_apart = |(&output, &input)| self.register(output) != self.register(input);
        if op.is_tied() && is_allocated && outputs.iter().zip(&inputs).any(is_apart) {
            return Err(format!("`{}` writes the register that is its first operand", op.name()));
        }
        if op == Op::Copy && self.is(b'r', inputs[0]) != self.is(b'r', outputs[0]) {
            return Err("between core and float registers, `VMOV` copies".to_owned());
        }
        self.check_flags(inputs.iter().filter(|&&input| self.is(b'b', input)).count())
    }

    fn check_flags(&self, targets: usize) -> Checked {
        let Machine { graph, node, is_allocated } = *self;
        let (op, is_conditional) = (graph.op(node), graph.traits(node).condition() != Condition::Always);
        let flags = graph.operands(node).filter(|it| graph.value_type(it.value) == Type::FLAGS);
        let (reads, writes) = (flags.clone().any(|it| !it.role.writes()), flags.clone().any(|it| it.role.writes()));
        let is_predicated = graph.flags(node).contains(Flags::PREDICATED);
        let has_frame = graph.function_of(node).is_some_and(|it| graph.flags(it).contains(Flags::HAS_FRAME));
        let fault = match op {
            _ if is_predicated && !has_frame => "can have a condition only at pre-emit",
            _ if !reads && (is_conditional || matches!(op, Op::ArmAdc | Op::ArmSbc | Op::ArmSbcs)) => {
                "must read the flags: a compare's result or, after regalloc, cpsr as an implicit-read"
            }
            _ if sets_flags(op) && !(if is_allocated { writes } else { graph.ty(node) == Type::FLAGS }) => {
                "must give flags or, after regalloc, have cpsr as an implicit-write"
            }
            Op::ArmMovIf | Op::ArmTable if !is_conditional => "needs a condition",
            Op::ArmB if targets != 1 + usize::from(is_conditional) => "has two targets with a condition, or else one",
            Op::ArmRet | Op::ArmTailCall if targets != usize::from(is_predicated) => {
                "names a block to go on to if, and only if, it has a condition"
            }
            _ if has_frame && graph.inputs(node).any(|input| graph.made_by(input, Op::Slot).is_some()) => {
                "cannot name a slot once there is a frame: it takes sp and an offset"
            }
            _ => return Ok(()),
        };
        Err(format!("this `{}` {fault}", op.name()))
    }

    fn are(&self, kinds: &str, values: &[Value]) -> bool {
        let (fixed, more) = match kinds.as_bytes() {
            [fixed @ .., repeated, b'*'] => (fixed, Some(repeated)),
            fixed => (fixed, None),
        };
        let mut kinds = fixed.iter().chain(more.into_iter().cycle());
        values.len() >= fixed.len() && values.iter().all(|&value| kinds.next().is_some_and(|&it| self.is(it, value)))
    }

    fn register(&self, value: Value) -> Option<Register> {
        self.graph.register(self.graph.made_by(value, Op::Variable)?)
    }

    fn is(&self, kind: u8, value: Value) -> bool {
        let (graph, op) = (self.graph, self.graph.op(self.node));
        let (made_by, ty) = (value.node().map(|node| graph.op(node)), graph.value_type(value));
        let is_result = !self.is_allocated && made_by.is_some_and(|op| op.is_instruction() || op == Op::Argument);
        // The frame brings an offset from a slot within reach.
        let has_slot = || graph.inputs(self.node).any(|input| graph.made_by(input, Op::Slot).is_some());
        let number = value.signed().and_then(|number| i32::try_from(number).ok());
        let is_either = |kinds: &[u8]| kinds.iter().any(|&kind| self.is(kind, value));
        match kind {
            b'r' if is_result => are_alike(ty, Type::I32),
            b'f' if is_result => ty.is_float(),
            b'r' => matches!(self.register(value), Some(Register::Core(_))),
            b'f' => matches!(self.register(value), Some(Register::Single(_) | Register::Double(_))),
            b'v' => is_either(b"rf"),
            b'a' => made_by == Some(Op::Slot) || is_either(b"r"),
            b'o' => is_either(b"r") || number.is_some_and(|it| has_slot() || encoding::is_immediate(it)),
            b'm' if number.is_none() => is_either(b"r") && !matches!(op, Op::ArmVldr | Op::ArmVstr),
            b'm' => number.is_some_and(|it| has_slot() || encoding::is_offset(op, it)),
            b'n' => is_either(b"r") || number.is_some_and(|it| (0..32).contains(&it)),
            b'i' => number.is_some(),
            b'z' => match value {
                Value::Const(Const::Float { bits, .. }) if op == Op::ArmVcmp => bits == 0,
                Value::Const(Const::Float { bits, .. }) => encoding::is_float_immediate(ty, bits),
                _ => is_either(b"f"),
            },
            b'b' => made_by == Some(Op::Block),
            b's' => matches!(made_by, Some(Op::Function | Op::Global)),
            _ => made_by == Some(Op::Function) || is_either(b"r") || matches!(value, Value::Const(Const::Routine(_))),
        }
    }
}

fn in_words(kinds: &str) -> String {
    let name = |kind| KINDS.iter().find(|row| row.0 == kind).map_or("…", |row| row.1);
    if kinds.is_empty() { "nothing".to_owned() } else { kinds.bytes().map(name).collect::<Vec<_>>().join(", then ") }
}
