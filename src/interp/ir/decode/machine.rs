//! ARM's nodes, and those of the DAG that need its registers. Each means what its lines of assembly would.

use smallvec::SmallVec;

use super::{Decoded, Decoder, Label};
use crate::arm::{abi, encoding};
use crate::interp::Stop;
use crate::interp::ir::arm::instruction::Instruction;
use crate::interp::ir::arm::registers::{Cell, FLAGS, LR, PC, RegisterSet, SHIFTED, SP, ZERO};
use crate::interp::ir::code::Step;
use crate::ir::{Condition, Const, Flags, Level, NodeId, Op, Register, Role, Shift, ShiftKind, Type, Value, print};

type Values = SmallVec<[Value; 4]>;

/// A node's operands, sorted by what they are for.
#[derive(Clone)]
struct Operands {
    /// Without the flags, or the register that holds the amount of a shift.
    inputs: Values,
    /// The variables that it writes, or else its own results.
    outputs: Values,
    flags: Cell,
}

impl Decoder<'_> {
    pub(super) fn machine_node(&mut self, node: NodeId) -> Decoded {
        let (graph, first) = (self.graph, self.code.steps.len());
        let operands = self.operands(node)?;
        if let Some(immediate) = self.unencodable(node, &operands.inputs) {
            let line = print::node(graph, node);
            let stop = self.stop(Stop::fault(format_args!("`{line}` cannot be assembled: {immediate} does not fit")));
            self.emit(node, stop);
            return Ok(());
        }
        let is_predicated = graph.flags(node).contains(Flags::PREDICATED);
        if is_predicated {
            let skip = Instruction::new(Op::ArmB).when(graph.traits(node).condition().negated(), FLAGS);
            let immediate = self.label(Label::After(node));
            self.emit_arm(node, Instruction { immediate, ..skip });
        }
        match graph.op(node) {
            Op::ArmTailCall => self.tail_call(node, &operands)?,
            Op::ArmB => self.branch(node, &operands),
            Op::ArmTable => self.jump_table(node, &operands)?,
            Op::ArmCall | Op::DagCall => self.branch_with_link(node, &operands)?,
            Op::ArmRet | Op::Ret => self.branch_back(node, &operands)?,
            Op::ArmUdf | Op::ArmTrap | Op::DagTrap => {
                let what = if graph.op(node) == Op::ArmUdf { "unreachable" } else { "llvm.trap" };
                let stop = self.stop(Stop::fault(format_args!("`{what}` was reached")));
                self.emit(node, stop);
            }
            Op::ArmAdds | Op::ArmSubs | Op::ArmAnds | Op::ArmOrrs | Op::ArmSbcs => {
                self.setting_flags(node, &operands)?
            }
            _ if graph.flags(node).intersects(Flags::PRE_INDEXED | Flags::POST_INDEXED) => {
                self.indexed(node, operands.clone())?
            }
            _ => {
                let instruction = self.computation(node, &operands)?;
                self.emit_arm(node, instruction);
            }
        }
        let cost = if self.code.level == Level::Machine { self.lines(node, &operands) } else { 1 };
        self.code.arm.instructions.get_mut(first).into_iter().for_each(|instruction| instruction.cost = cost);
        if is_predicated {
            self.end_predicated(node);
        }
        Ok(())
    }

    /// Where the program goes on if the condition of `node` fails.
    fn end_predicated(&mut self, node: NodeId) {
        let (graph, block) = (self.graph, self.graph.block_of(node));
        self.place(Label::After(node));
        if let Some(target) = graph.successors(block).next().filter(|_| graph.op(node).is_terminator()) {
            let (immediate, cost) = (self.edge(block, target), u8::from(Some(target) != graph.next(block)));
            self.emit_arm(node, Instruction { immediate, cost, ..Instruction::new(Op::Br) });
        }
    }

    /// A callee that cannot take over the frame, such as the library, is called. The return after it is then reached.
    fn tail_call(&mut self, node: NodeId, Operands { inputs, .. }: &Operands) -> Decoded {
        self.copy(node, Type::I32, SHIFTED, LR);
        let jump = self.with_second(node, Instruction::new(Op::ArmTailCall), inputs[0])?;
        self.emit_arm(node, jump);
        let results = RegisterSet::of((0..4).map(Register::Core).chain((0..8).map(Register::Double)));
        self.emit_arm(node, Instruction { left: SHIFTED, immediate: results.0, ..Instruction::new(Op::ArmRet) });
        Ok(())
    }

    pub(super) fn emit_arm(&mut self, origin: NodeId, instruction: Instruction) {
        self.code.arm.instructions.resize(self.code.steps.len(), Instruction::NONE);
        self.code.arm.instructions.push(instruction);
        self.emit(origin, Step::Arm);
        if instruction.to == SP {
            self.emit_arm(origin, Instruction::new(Op::ArmWriteSp));
        }
    }

    fn operands(&mut self, node: NodeId) -> Result<Operands, String> {
        let graph = self.graph;
        let is_flags = |value: &Value| graph.value_type(*value) == Type::FLAGS;
        let mut inputs: Values = graph.inputs(node).filter(|value| !is_flags(value)).collect();
        if graph.traits(node).shift().is_some_and(|shift| shift.amount == Shift::BY_REGISTER) {
            inputs.truncate(2);
        }
        let mut outputs: Values = graph.operands(node).filter(|it| it.role.writes()).map(|it| it.value).collect();
        if outputs.is_empty() {
            outputs.extend(graph.results(node));
        }
        let flags = graph.operands(node).filter(|it| !it.role.writes()).map(|it| it.value).find(is_flags);
        Ok(Operands { inputs, outputs, flags: flags.map_or(Ok(FLAGS), |flags| self.cell(flags))? })
    }

    /// Once the instructions are in a line, there is only one set of flags, even in SSA.
    pub(super) fn cell(&mut self, value: Value) -> Result<Cell, String> {
        let graph = self.graph;
        match graph.made_by(value, Op::Variable).and_then(|variable| graph.register(variable)) {
            Some(register) => Ok(Cell::of(register)),
            None if self.code.level == Level::Machine && graph.value_type(value) == Type::FLAGS => Ok(FLAGS),
            None => match *self.slots.read(value)? {
                [slot] => Ok(Cell::at(slot)),
                _ => Err(format!("no register can hold {}", print::value(graph, value))),
            },
        }
    }

    /// Makes `value`, with the shift that `node` has, the second operand of `instruction`.
    fn with_second(&mut self, node: NodeId, instruction: Instruction, value: Value) -> Result<Instruction, String> {
        let constant = match value {
            Value::Node(symbol) if self.image.is_symbol(symbol) => Some(Const::Address { symbol, offset: 0 }),
            _ => value.constant(),
        };
        if let Some(constant) = constant {
            return Ok(Instruction { right: ZERO, immediate: self.image.bits(constant)? as u32, ..instruction });
        }
        let right = self.cell(value)?;
        Ok(match self.graph.traits(node).shift() {
            None => Instruction { right, ..instruction },
            Some(Shift { kind: ShiftKind::Lsl, amount: shift @ 1..32 }) => Instruction { right, shift, ..instruction },
            Some(Shift { kind, amount }) => {
                let shift = Instruction::new([Op::ArmLsl, Op::ArmLsr, Op::ArmAsr, Op::ArmRor][kind as usize]);
                let by = if amount == Shift::BY_REGISTER { self.cell(self.graph.input(node, 2))? } else { ZERO };
                let shift = Instruction { right: by, ..shift };
                self.emit_arm(node, Instruction { to: SHIFTED, left: right, immediate: amount.into(), ..shift });
                Instruction { right: SHIFTED, ..instruction }
            }
        })
    }

    fn computation(&mut self, node: NodeId, operands: &Operands) -> Result<Instruction, String> {
        use Op::*;
        let (graph, Operands { inputs, outputs, flags }) = (self.graph, operands);
        let (op, ty, condition) = (graph.op(node), graph.ty(node), graph.traits(node).condition());
        let from = inputs.first().map_or(Type::VOID, |&input| graph.value_type(input));
        let to = outputs.first().map_or(Ok(ZERO), |&output| self.cell(output))?;
        let it = Instruction { to, is_double: ty == Type::DOUBLE || from == Type::DOUBLE, ..Instruction::new(op) };
        // The assembly does not name a tied operand: it is whatever the result's register holds.
        let is_allocated = outputs.first().and_then(|it| graph.register(it.node()?)).is_some();
        let kept = |this: &mut Self| if is_allocated { Ok(to) } else { this.cell(inputs[0]) };

        Ok(match (op, inputs.as_slice()) {
            (ArmPush | ArmVpush, _) => self.register_list(op, inputs)?,
            (ArmPop | ArmVpop, _) => self.register_list(op, outputs)?,
            (ArmReadSp | DagReadSp, []) => Instruction { op: Copy, right: SP, ..it },
            (ArmWriteSp | DagWriteSp, &[x]) => self.with_second(node, Instruction { op: Copy, to: SP, ..it }, x)?,
            (Copy, &[x]) if ty.is_float() => Instruction { op: ArmVmov, right: self.cell(x)?, ..it },
            (Copy | ArmConst | ArmAddress, &[x]) => self.with_second(node, Instruction { op: Copy, ..it }, x)?,
            (ArmMvn, &[x]) => self.with_second(node, it, x)?,
            (ArmMovIf, &[_, x]) if ty.is_float() => {
                Instruction { op: ArmVmov, left: kept(self)?, right: self.cell(x)?, ..it.when(condition, *flags) }
            }
            (ArmMovIf, &[_, x]) => {
                let left = kept(self)?;
                self.with_second(node, Instruction { left, ..it.when(condition, *flags) }, x)?
            }
            (ArmVmov, &[x]) if outputs.len() == 2 => {
                Instruction { op: DagSplit, left: self.cell(x)?, third: self.cell(outputs[1])?, ..it }
            }
            (ArmVmov, &[x]) => Instruction { op: if ty.is_float() { op } else { Bitcast }, right: self.cell(x)?, ..it },
            (ArmVmov, &[x, y]) => Instruction { op: DagPair, left: self.cell(x)?, right: self.cell(y)?, ..it },
            (ArmVcvt, &[x]) => Instruction { left: self.cell(x)?, is_double: from == Type::DOUBLE, ..it },
            (ArmVfma | ArmVmla, &[_, x, y]) => {
                Instruction { left: self.cell(x)?, right: self.cell(y)?, third: kept(self)?, ..it }
            }
            (ArmUmull | ArmSmull | ArmUmlal | ArmSmlal, &[ref addend @ .., x, y]) if outputs.len() == 2 => {
                for (&word, &output) in addend.iter().zip(outputs).filter(|_| !is_allocated) {
                    let (to, from) = (self.cell(output)?, self.cell(word)?);
                    self.copy(node, Type::I32, to, from);
                }
                Instruction { left: self.cell(x)?, right: self.cell(y)?, third: self.cell(outputs[1])?, ..it }
            }
            (ArmMla | ArmMls | ArmSmmla, &[x, y, z]) => {
                Instruction { left: self.cell(x)?, right: self.cell(y)?, third: self.cell(z)?, ..it }
            }
            (ArmMul | ArmSmmul | ArmSdiv | ArmUdiv | ArmVadd | ArmVsub | ArmVmul | ArmVdiv | ArmVcmp, &[x, y]) => {
                Instruction { left: self.cell(x)?, right: self.cell(y)?, ..it }
            }
            (ArmUbfx | ArmSbfx, &[x, lowest, width]) => match lowest.signed().zip(width.signed()) {
                Some((lowest @ 0..32, width @ 1..)) if lowest + width <= 32 => {
                    Instruction { left: self.cell(x)?, shift: lowest as u8, immediate: width as u32, ..it }
                }
                _ => return Err(self.cannot_run(node)),
            },
            (ArmStr | ArmStrb | ArmStrh | ArmVstr, &[value, base, offset]) => {
                let store = Instruction { to: self.cell(value)?, left: self.cell(base)?, ..it };
                self.with_second(node, store, offset)?
            }
            (_, &[x, y]) => {
                let left = self.cell(x)?;
                self.with_second(node, Instruction { left, third: *flags, ..it }, y)?
            }
            (_, &[x]) => Instruction { left: self.cell(x)?, ..it },
            _ => return Err(self.cannot_run(node)),
        })
    }

    /// The flags are set first, while the operands are whole. `sbcs` needs the old ones for its result, which waits.
    fn setting_flags(&mut self, node: NodeId, Operands { inputs, outputs, flags }: &Operands) -> Decoded {
        use Op::*;
        let (plain, test) = match self.graph.op(node) {
            ArmAdds => (ArmAdd, ArmCmn),
            ArmSubs => (ArmSub, ArmCmp),
            ArmAnds => (ArmAnd, ArmTst),
            ArmOrrs => (ArmOrr, ArmOrrs),
            _ => (ArmSbc, ArmSbcs),
        };
        let it = Instruction {
            to: self.cell(outputs[0])?,
            left: self.cell(inputs[0])?,
            third: *flags,
            ..Instruction::new(test)
        };
        let it = self.with_second(node, it, inputs[1])?;
        let result = outputs.get(1).map(|&result| self.cell(result)).transpose()?;
        match result {
            Some(to) if plain == ArmSbc => {
                self.emit_arm(node, Instruction { op: plain, to: SHIFTED, ..it });
                self.emit_arm(node, it);
                self.copy(node, Type::I32, to, SHIFTED);
            }
            _ => {
                self.emit_arm(node, it);
                result.into_iter().for_each(|to| self.emit_arm(node, Instruction { op: plain, to, ..it }));
            }
        }
        Ok(())
    }

    /// A load or store, and then the step of its base.
    fn indexed(&mut self, node: NodeId, mut operands: Operands) -> Decoded {
        let to = self.cell(operands.outputs.pop().ok_or_else(|| self.cannot_run(node))?)?;
        let access = self.computation(node, &operands)?;
        let is_post_indexed = self.graph.flags(node).contains(Flags::POST_INDEXED);
        self.emit_arm(node, Instruction { immediate: if is_post_indexed { 0 } else { access.immediate }, ..access });
        self.emit_arm(node, Instruction { op: Op::ArmAdd, to, ..access });
        Ok(())
    }

    fn register_list(&mut self, op: Op, registers: &[Value]) -> Result<Instruction, String> {
        let add = |list: u32, &it: &Value| self.cell(it).map(|cell| list | 1u32.unbounded_shl(cell.slot() as u32));
        Ok(Instruction { immediate: registers.iter().try_fold(0, add)?, ..Instruction::new(op) })
    }

    pub(super) fn copy(&mut self, origin: NodeId, ty: Type, to: Cell, right: Cell) {
        let op = if ty.is_float() { Op::ArmVmov } else { Op::Copy };
        self.emit_arm(origin, Instruction { to, right, is_double: ty == Type::DOUBLE, ..Instruction::new(op) });
    }

    /// As in the assembly, a second branch is needed only if neither target is the next block.
    fn branch(&mut self, node: NodeId, Operands { inputs, flags, .. }: &Operands) {
        let (graph, block) = (self.graph, self.graph.block_of(node));
        let mut targets = [inputs[0], inputs[inputs.len() - 1]].map(|it| it.node().expect("a target is a block"));
        let (mut condition, mut cost) = (graph.traits(node).condition(), 0);
        if condition != Condition::Always {
            if Some(targets[0]) == graph.next(block) {
                (condition, targets) = (condition.negated(), [targets[1], targets[0]]);
            }
            let immediate = self.edge(block, targets[0]);
            self.emit_arm(node, Instruction { immediate, ..Instruction::new(Op::ArmB).when(condition, *flags) });
            let falls_through = Some(targets[1]) == graph.next(block);
            if falls_through && self.edge(block, targets[1]) == self.label(Label::Block(targets[1])) {
                return;
            }
            cost = u8::from(!falls_through && self.code.level == Level::Machine);
        }
        let immediate = self.edge(block, targets[1]);
        self.emit_arm(node, Instruction { immediate, cost, ..Instruction::new(Op::Br) });
    }

    fn jump_table(&mut self, node: NodeId, Operands { inputs, flags, .. }: &Operands) -> Decoded {
        let (block, condition) = (self.graph.block_of(node), self.graph.traits(node).condition());
        let targets = inputs[1..].iter().filter_map(|it| it.node()).map(|target| self.edge(block, target)).collect();
        let (left, immediate) = (self.cell(inputs[0])?, self.code.arm.tables.len() as u32);
        self.code.arm.tables.push(targets);
        self.emit_arm(node, Instruction { left, immediate, ..Instruction::new(Op::ArmTable).when(condition, *flags) });
        Ok(())
    }

    fn branch_with_link(&mut self, node: NodeId, Operands { inputs, outputs, .. }: &Operands) -> Decoded {
        let graph = self.graph;
        self.pin_operands(node)?;
        let call = match inputs[0] {
            Value::Const(Const::Routine(routine)) if let Some(function) = self.image.own_routine(routine) => {
                self.with_second(node, Instruction::new(Op::ArmCall), function.into())?
            }
            Value::Const(Const::Routine(routine)) => {
                self.code.arm.routines.push(routine);
                Instruction { immediate: self.code.arm.routines.len() as u32 - 1, ..Instruction::new(Op::DagCall) }
            }
            callee => self.with_second(node, Instruction::new(Op::ArmCall), callee)?,
        };
        self.emit_arm(node, call);
        // Until `virtual-regs` has named them, the results' registers follow from their types.
        if graph.operands(node).all(|operand| operand.role != Role::ImplicitWrite) {
            let homes = abi::result_registers(outputs.iter().map(|&output| graph.value_type(output)));
            for (&output, register) in outputs.iter().zip(homes.ok_or_else(|| self.cannot_run(node))?) {
                let to = self.cell(output)?;
                self.copy(node, graph.value_type(output), to, Cell::of(register));
            }
        }
        Ok(())
    }

    fn branch_back(&mut self, node: NodeId, Operands { outputs, .. }: &Operands) -> Decoded {
        let graph = self.graph;
        self.pin_operands(node)?;
        if !outputs.is_empty() {
            let pop = self.register_list(Op::ArmPop, outputs)?;
            self.emit_arm(node, pop);
        }
        let read = graph.operands(node).filter(|operand| !operand.role.writes() && !operand.value.is_chain());
        let read = read.filter(|operand| !outputs.contains(&operand.value));
        let results = RegisterSet::of(read.filter_map(|it| it.pinned.or_else(|| graph.register(it.value.node()?))));
        let left = if outputs.is_empty() { LR } else { PC };
        self.emit_arm(node, Instruction { left, immediate: results.0, ..Instruction::new(Op::ArmRet) });
        Ok(())
    }

    fn pin_operands(&mut self, node: NodeId) -> Decoded {
        let graph = self.graph;
        for (value, register) in graph.operands(node).filter_map(|operand| Some((operand.value, operand.pinned?))) {
            let from = self.cell(value)?;
            self.copy(node, graph.value_type(value), Cell::of(register), from);
        }
        Ok(())
    }

    /// An immediate that the assembler would not take. An offset into a frame slot is for `frame` to make fit.
    fn unencodable(&self, node: NodeId, inputs: &[Value]) -> Option<i32> {
        use Op::*;
        let (op, &[.., base, last]) = (self.graph.op(node), inputs) else { return None };
        let immediate = last.signed().filter(|_| self.graph.made_by(base, Slot).is_none())? as i32;
        let fits = match op {
            ArmAdd | ArmSub | ArmRsb | ArmAdc | ArmSbc | ArmAnd | ArmBic | ArmOrr | ArmEor | ArmCmp | ArmCmn
            | ArmAdds | ArmSubs | ArmSbcs | ArmAnds | ArmOrrs | ArmTst | ArmMovIf => encoding::is_immediate(immediate),
            ArmLdr | ArmLdrb | ArmLdrh | ArmLdrsb | ArmLdrsh | ArmVldr | ArmStr | ArmStrb | ArmStrh | ArmVstr => {
                encoding::is_offset(op, immediate)
            }
            _ => true,
        };
        (!fits).then_some(immediate)
    }

    /// How many instructions of its assembly run each time that `node` does, but for a branch's second.
    fn lines(&mut self, node: NodeId, Operands { inputs, outputs, .. }: &Operands) -> u8 {
        let graph = self.graph;
        match graph.op(node) {
            Op::Copy => u8::from(self.cell(inputs[0]) != self.cell(outputs[0])),
            Op::ArmConst if !encoding::is_one_move(inputs[0].signed().unwrap_or(0) as i32) => 2,
            Op::ArmB if inputs.len() == 1 => u8::from(inputs[0].node() != graph.next(graph.block_of(node))),
            Op::ArmVcmp | Op::ArmTable => 2,
            Op::ArmAddress => 3,
            _ => 1,
        }
    }
}
