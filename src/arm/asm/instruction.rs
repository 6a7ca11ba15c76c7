//! One machine node as lines of assembly.

use std::fmt::Display;

use smallvec::SmallVec;

use super::{AsmLine, symbol};
use crate::arm::encoding;
use crate::ir::print::{Line, Tag};
use crate::ir::{Condition, Const, Flags, Graph, NodeId, Op, Role, Shift, Type, Value, eval};

pub fn lines(graph: &Graph, node: NodeId) -> SmallVec<[AsmLine; 1]> {
    let is_predicated = graph.flags(node).contains(Flags::PREDICATED);
    let predicate = if is_predicated { graph.traits(node).condition() } else { Condition::Always };
    let mut writer = Writer { graph, node, lines: SmallVec::new(), has_operand: false, predicate };
    writer.node();
    if is_predicated && graph.op(node).is_terminator() {
        writer.go_on();
    }
    writer.lines
}

struct Writer<'g> {
    graph: &'g Graph,
    node: NodeId,
    lines: SmallVec<[AsmLine; 1]>,
    has_operand: bool,
    /// The condition that every line takes.
    predicate: Condition,
}

fn precision(ty: Type) -> &'static str {
    if ty == Type::DOUBLE { "f64" } else { "f32" }
}

impl Writer<'_> {
    fn node(&mut self) {
        let (graph, node) = (self.graph, self.node);
        let inputs: SmallVec<[Value; 4]> = graph.inputs(node).collect();
        let outputs: SmallVec<[Value; 4]> =
            graph.operands(node).filter(|it| it.role == Role::Write).map(|it| it.value).collect();
        let (op, ty, condition) = (graph.op(node), graph.ty(node), graph.traits(node).condition());
        let condition = if self.predicate == Condition::Always { condition } else { Condition::Always };
        let name = op.name().to_ascii_lowercase();
        let from = inputs.first().map_or(Type::VOID, |&input| graph.value_type(input));

        let mnemonic = match op {
            Op::ArmConst => return self.constant(outputs[0], inputs[0].signed().expect("an integer") as i32),
            Op::ArmAddress => return self.address(outputs[0], inputs[0].node().expect("a symbol")),
            Op::ArmB => return self.branch(condition, &inputs),
            Op::ArmRet if outputs.is_empty() => return self.start("bx").word(Tag::Register, "lr"),
            Op::ArmRet => return self.start("pop").register_list(&outputs),
            Op::ArmTailCall => {
                let is_indirect = graph.made_by(inputs[0], Op::Variable).is_some();
                self.start(if is_indirect { "bx" } else { "b" }).values(&inputs[..1]);
                return;
            }
            Op::ArmTable => return self.jump_table(condition, inputs[0], &inputs[1..]),
            Op::ArmReadSp => return self.start("mov").values(&outputs).word(Tag::Register, "sp"),
            Op::ArmWriteSp => {
                self.start("mov").word(Tag::Register, "sp");
                self.values(&inputs);
                return;
            }
            Op::ArmPop | Op::ArmVpop => return self.start(name).register_list(&outputs),
            Op::ArmPush | Op::ArmVpush => return self.start(name).register_list(&inputs),
            Op::ArmUdf | Op::ArmTrap => return self.start("udf").word(Tag::Constant, "#0"),
            Op::ArmVcmp => {
                self.start(format_args!("vcmp.{}", precision(from))).values(&inputs);
                return self.start("vmrs").word(Tag::Register, "APSR_nzcv, fpscr");
            }
            Op::ArmCall if graph.made_by(inputs[0], Op::Variable).is_some() => "blx".to_owned(),
            _ if op != Op::ArmCall && (op.reads_memory() || op.writes_memory()) => {
                let (data, address) = inputs.split_at(inputs.len() - 2);
                return self.access(name, if data.is_empty() { outputs[0] } else { data[0] }, address[0], address[1]);
            }
            Op::Copy if self.value(inputs[0]).text() == self.value(outputs[0]).text() => return,
            Op::Copy | Op::ArmMovIf => {
                let mnemonic = match ty.is_float() {
                    true => format!("vmov{}.{}", condition.suffix(), precision(ty)),
                    false => format!("mov{}", condition.suffix()),
                };
                self.start(mnemonic).values(&outputs).values(&inputs[inputs.len() - 1..]);
                return;
            }
            Op::ArmVfma | Op::ArmVmla => {
                self.start(format_args!("{name}.{}", precision(ty))).values(&outputs).values(&inputs[1..]);
                return;
            }
            Op::ArmVabs | Op::ArmVsqrt => format!("{name}.{}", precision(ty)),
            Op::ArmVmov if inputs[0].constant().is_none() => name,
            Op::ArmVmov | Op::ArmVadd | Op::ArmVsub | Op::ArmVmul | Op::ArmVdiv | Op::ArmVneg => {
                format!("{name}.{}", precision(ty))
            }
            Op::ArmVcvt => format!("vcvt.{}.{}", precision(ty), precision(from)),
            Op::ArmVcvtToSigned => format!("vcvt.s32.{}", precision(from)),
            Op::ArmVcvtToUnsigned => format!("vcvt.u32.{}", precision(from)),
            Op::ArmVcvtFromSigned => format!("vcvt.{}.s32", precision(ty)),
            Op::ArmVcvtFromUnsigned => format!("vcvt.{}.u32", precision(ty)),
            _ => name,
        };
        let tied = if op.is_tied() { outputs.len() } else { 0 };
        if graph.traits(node).shift().is_some_and(|shift| shift.amount == Shift::BY_REGISTER) {
            self.start(mnemonic).values(&outputs).values(&inputs[..2]).shift();
            let amount = self.value(inputs[2]);
            self.lines.last_mut().expect("just written").line.plain(" ").append(&amount);
            return;
        }
        self.start(mnemonic).values(&outputs).values(&inputs[tied..]).shift();
    }

    fn constant(&mut self, target: Value, value: i32) {
        let forms = [("mov", value), ("mvn", !value)];
        if let Some((mnemonic, immediate)) = forms.into_iter().find(|form| encoding::is_immediate(form.1)) {
            self.start(mnemonic).values(&[target, Value::i32(immediate)]);
            return;
        }
        let (low, high) = (value & 0xffff, (value as u32 >> 16) as i32);
        self.start("movw").values(&[target, Value::i32(low)]);
        if high != 0 {
            self.start("movt").values(&[target, Value::i32(high)]);
        }
    }

    /// An instruction reads `pc` as its own address plus 8, and `.` is the address of the line that holds it.
    fn address(&mut self, target: Value, of: NodeId) {
        let (graph, name) = (self.graph, symbol::global(self.graph, of));
        let is_here =
            if graph.op(of) == Op::Global { graph.initialiser(of).is_some() } else { graph.entry(of).is_some() };
        if is_here {
            for (mnemonic, half, distance) in [("movw", "lower16", 16), ("movt", "upper16", 12)] {
                let line = self.start(mnemonic).values(&[target]).next_operand();
                line.plain(format_args!("#:{half}:("))
                    .link(Tag::Global, of, &name)
                    .plain(format_args!("-(.+{distance}))"));
            }
            self.start("add").values(&[target]).word(Tag::Register, "pc");
            self.values(&[target]);
            return;
        }
        // The symbol may be in a shared library, so its address comes from the global offset table.
        self.start("ldr").values(&[target]).word(Tag::Plain, "[pc, #4]");
        let register = self.value(target);
        self.start("ldr").values(&[target]).next_operand().plain("[pc, ").append(&register).plain("]");
        self.start("b").word(Tag::Plain, ".+8");
        self.start(".word").next_operand().link(Tag::Global, of, name).plain("(GOT_PREL)");
        self.lines.last_mut().expect("just written").is_instruction = false;
    }

    /// No branch is needed to reach the next block.
    fn branch(&mut self, condition: Condition, targets: &[Value]) {
        let next = self.graph.next(self.graph.block_of(self.node)).map(Value::Node);
        let mut ways = [(condition, targets[0]), (Condition::Always, targets[targets.len() - 1])];
        if condition != Condition::Always && Some(targets[0]) == next {
            ways = [(condition.negated(), targets[1]), (Condition::Always, targets[0])];
        }
        let needed = usize::from(condition == Condition::Always)..if Some(ways[1].1) == next { 1 } else { 2 };
        for &(condition, target) in &ways[needed] {
            self.start(format_args!("b{}", condition.suffix())).values(&[target]);
        }
    }

    /// After a return whose condition may fail.
    fn go_on(&mut self) {
        let target = self.graph.successors(self.graph.block_of(self.node)).next().expect("it names a block");
        self.predicate = Condition::Always;
        self.branch(Condition::Always, &[target.into()]);
    }

    /// `pc` reads as two instructions ahead, which is just past the branch to the default. The table is itself made of
    /// branches, so it holds no address for the loader to fill in.
    fn jump_table(&mut self, condition: Condition, index: Value, targets: &[Value]) {
        self.start(format_args!("add{}", condition.suffix())).word(Tag::Register, "pc, pc");
        self.values(&[index]).word(Tag::Keyword, "lsl #2");
        for &target in targets {
            self.start("b").values(&[target]);
        }
    }

    fn start(&mut self, mnemonic: impl Display) -> &mut Self {
        let (mut line, mut mnemonic) = (Line::default(), mnemonic.to_string());
        if self.predicate != Condition::Always {
            mnemonic.insert_str(mnemonic.find('.').unwrap_or(mnemonic.len()), self.predicate.suffix());
        }
        line.plain("  ")
            .link(Tag::Opcode, self.node, &mnemonic)
            .plain(" ".repeat(5usize.saturating_sub(mnemonic.len()) + 1));
        self.lines.push(AsmLine { node: self.node, line, is_instruction: true });
        self.has_operand = false;
        self
    }

    fn next_operand(&mut self) -> &mut Line {
        let separator = if std::mem::replace(&mut self.has_operand, true) { ", " } else { "" };
        self.lines.last_mut().expect("a line has been started").line.plain(separator)
    }

    fn word(&mut self, tag: Tag, text: &str) {
        self.next_operand().push(tag, text);
    }

    fn values(&mut self, values: &[Value]) -> &mut Self {
        for &value in values {
            let text = self.value(value);
            self.next_operand().append(&text);
        }
        self
    }

    fn shift(&mut self) {
        if let Some(shift) = self.graph.traits(self.node).shift() {
            self.next_operand().push(Tag::Keyword, shift);
        }
    }

    fn enclosed(&mut self, brackets: [char; 2], inside: impl FnOnce(&mut Self)) {
        self.next_operand().plain(brackets[0]);
        self.has_operand = false;
        inside(self);
        self.lines.last_mut().expect("a line has been started").line.plain(brackets[1]);
    }

    fn register_list(&mut self, registers: &[Value]) {
        self.enclosed(['{', '}'], |writer| _ = writer.values(registers));
    }

    fn access(&mut self, mnemonic: String, data: Value, base: Value, offset: Value) {
        let flags = self.graph.flags(self.node);
        let is_post_indexed = flags.contains(Flags::POST_INDEXED);
        self.start(mnemonic).values(&[data]).memory(base, if is_post_indexed { Value::i32(0) } else { offset });
        if is_post_indexed {
            self.values(&[offset]);
        } else if flags.contains(Flags::PRE_INDEXED) {
            self.lines.last_mut().expect("just written").line.plain("!");
        }
    }

    fn memory(&mut self, base: Value, offset: Value) {
        let address = [base, offset];
        self.enclosed(['[', ']'], |writer| {
            writer.values(&address[..if offset.signed() == Some(0) { 1 } else { 2 }]).shift()
        });
    }

    fn value(&self, value: Value) -> Line {
        let (graph, mut line) = (self.graph, Line::default());
        match value {
            Value::Const(Const::Routine(routine)) => line.push(Tag::Global, routine.symbol()),
            Value::Const(Const::Float { bits: 0, .. }) => line.push(Tag::Constant, "#0"),
            Value::Const(Const::Float { ty, bits }) => {
                line.push(Tag::Constant, format_args!("#{:?}", eval::float_value(ty, bits)))
            }
            Value::Const(_) => line.push(Tag::Constant, format_args!("#{}", value.signed().expect("an immediate"))),
            Value::Node(node) if graph.op(node) == Op::Block => line.link(Tag::Label, node, symbol::label(graph, node)),
            Value::Node(node) if graph.op(node) == Op::Function => {
                line.link(Tag::Global, node, symbol::global(graph, node))
            }
            _ => {
                let (variable, register) =
                    value.node().and_then(|it| Some((it, graph.register(it)?))).expect("a register");
                line.link(Tag::Register, variable, register)
            }
        };
        line
    }
}
