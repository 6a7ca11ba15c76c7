//! Instructions. Each reads its operands into the order that the opcode table gives.

use super::{Parsed, Parser};
use crate::ir::read::dialect::Liberty;
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Instruction, Meaning, Operand, Statement};
use crate::ir::{Const, Detail, Flags, FloatPredicate, IntPredicate, Op, Type, TypeKind, print};
use crate::source::{Diagnostic, Span};

#[rustfmt::skip]
const REFUSED_OPCODES: &[&str] = &[
    "addrspacecast", "atomicrmw", "callbr", "catchpad", "catchret", "catchswitch", "cleanuppad", "cleanupret",
    "cmpxchg", "fence", "indirectbr", "invoke",
    "landingpad", "resume",
];

/// What compilers call a copy. After `%x =` each can mean only one thing.
pub(super) const COPY_WORDS: [&str; 4] = ["copy", "move", "mov", "assign"];

impl<'s> Parser<'s, '_, '_> {
    /// `None` for a call that is only a hint.
    pub(super) fn statement(&mut self) -> Parsed<Option<Statement<'s>>> {
        let start = self.span();
        if self.text() == "move" {
            return self.move_statement().map(Some);
        }
        let name = (self.kind() == Kind::Local).then(|| self.name(Kind::Local)).transpose()?;
        if name.is_some() {
            self.expect("=")?;
        }
        self.location = None;
        let opcode = self.text();
        let (mut steps, translation) = match opcode {
            "va_arg" => self.va_arg()?,
            _ if name.is_some() && (COPY_WORDS.contains(&opcode) || self.is_type_at(self.at)) => self.copy(start)?,
            _ => self.meaning()?,
        };
        let span = self.span_from(start);
        let align = self.trailer()?;
        if let Some(name) = name.as_ref().filter(|_| steps.last().is_none_or(|step| step.ty == Type::VOID)) {
            return Err(Diagnostic::at(name.span, format!("this `{opcode}` has no result to name")));
        }
        let Some(last) = steps.last_mut() else { return Ok(None) };
        last.align = align.filter(|_| matches!(last.op, Op::Alloca | Op::Load | Op::Store)).or(last.align);
        Ok(Some(Statement { location: self.location, ..Statement::new(name, span, (steps, translation)) }))
    }

    fn meaning(&mut self) -> Parsed<Meaning<'s>> {
        let op = self.opcode()?;
        let flags = self.instruction_flags(op);
        self.refuse_listed_word()?;
        match op {
            Op::Call => self.call(),
            Op::Store => self.store(flags),
            Op::GetElementPtr => self.instruction(op).map(|gep| self.split_vector_gep(Instruction { flags, ..gep })),
            _ => Ok((vec![Instruction { flags, ..self.instruction(op)? }], None)),
        }
    }

    /// What follows the `=` of `%to = copy i32 %from`, where `copy` may be another word or none.
    fn copy(&mut self, start: Span) -> Parsed<Meaning<'s>> {
        let liberty = if self.text() == "copy" { Liberty::Copy } else { Liberty::RenamedCopy };
        self.at += usize::from(COPY_WORDS.contains(&self.text()));
        self.liberties.push((liberty, self.span_from(start)));
        let source = self.typed_operand()?;
        Ok((vec![Instruction::new(Op::Copy, source.ty, [source])], None))
    }

    /// `move i32 %to, %from`, or `move i32 %to, i32 %from`.
    fn move_statement(&mut self) -> Parsed<Statement<'s>> {
        let start = self.span();
        self.advance();
        let (ty, name) = (self.value_type()?, self.name(Kind::Local)?);
        self.expect(",")?;
        let source = if self.is_type_at(self.at) { self.typed_operand()? } else { self.operand(ty)? };
        if source.ty != ty {
            let [from, to] = [source.ty, ty].map(|ty| print::ty(self.editor, ty));
            return Err(Diagnostic::at(source.span, format!("a `move` cannot turn {from} into {to}")));
        }
        let (span, steps) = (self.span_from(start), vec![Instruction::new(Op::Copy, ty, [source])]);
        self.trailer()?;
        self.liberties.push((Liberty::Move, span));
        Ok(Statement { is_move: true, ..Statement::new(Some(name), span, (steps, None)) })
    }

    fn opcode(&mut self) -> Parsed<Op> {
        if self.text_at(self.at + 1) == "call" && matches!(self.text(), "tail" | "notail") {
            self.advance();
        }
        self.refuse_listed_word()?;
        if REFUSED_OPCODES.contains(&self.text()) {
            return Err(self.unsupported(format_args!("the instruction `{}`", self.text())));
        }
        let is_llvm =
            |op: &Op| op.is_instruction() && *op != Op::Copy && !op.is_arm() && !op.is_opaque() && !op.is_dag();
        self.word("an instruction", |word| Op::from_name(word).filter(is_llvm))
    }

    fn instruction(&mut self, op: Op) -> Parsed<Instruction<'s>> {
        Ok(match op {
            Op::Unreachable => Instruction::new(op, Type::VOID, []),
            Op::Ret if !matches!(self.text_at(self.at + 1), "(" | "*") && self.eat("void") => {
                Instruction::new(op, Type::VOID, [])
            }
            Op::Ret => Instruction::new(op, Type::VOID, [self.typed_operand()?]),
            Op::Br if self.text() == "label" => Instruction::new(op, Type::VOID, [self.label()?]),
            Op::Br => {
                let condition = self.typed_operand()?;
                Instruction::new(op, Type::VOID, [condition, self.next(Self::label)?, self.next(Self::label)?])
            }
            Op::Switch => self.switch()?,
            Op::Phi => self.phi()?,
            Op::Select => {
                let condition = self.typed_operand()?;
                let (if_true, if_false) = (self.next(Self::typed_operand)?, self.next(Self::typed_operand)?);
                Instruction::new(op, if_true.ty, [condition, if_true, if_false])
            }
            Op::ICmp => {
                let predicate = self.word("a predicate such as `eq` or `slt`", IntPredicate::from_name)?;
                self.comparison(op)?.detail(Detail::IntCompare(predicate))
            }
            Op::FCmp => {
                let predicate = self.word("a predicate such as `oeq` or `olt`", FloatPredicate::from_name)?;
                self.comparison(op)?.detail(Detail::FloatCompare(predicate))
            }
            Op::FNeg | Op::Freeze => {
                let source = self.typed_operand()?;
                Instruction::new(op, source.ty, [source])
            }
            Op::ExtractValue | Op::InsertValue => self.member_access(op)?,
            Op::ExtractElement => {
                let (vector, index) = (self.typed_operand()?, self.next(Self::typed_operand)?);
                Instruction::new(op, self.editor.types().lane(vector.ty), [vector, index])
            }
            Op::InsertElement | Op::ShuffleVector => {
                let operands =
                    [self.typed_operand()?, self.next(Self::typed_operand)?, self.next(Self::typed_operand)?];
                let element = self.editor.types().lane(operands[0].ty);
                let ty =
                    if op == Op::ShuffleVector { self.shaped_like(operands[2].ty, element) } else { operands[0].ty };
                Instruction::new(op, ty, operands)
            }
            Op::Load => Instruction::new(op, self.value_type()?, [self.next(Self::typed_operand)?]),
            Op::Alloca | Op::GetElementPtr => {
                let mut instruction = Instruction::new(op, Type::PTR, []).detail(Detail::Type(self.sized_type()?));
                while self.has_more_operands() {
                    instruction.operands.push(self.next(Self::typed_operand)?);
                }
                instruction
            }
            _ if op.is_cast() => {
                let source = self.typed_operand()?;
                self.expect("to")?;
                Instruction::new(op, self.value_type()?, [source])
            }
            _ => {
                let operands = self.pair()?;
                Instruction::new(op, operands[0].ty, operands)
            }
        })
    }

    fn comparison(&mut self, op: Op) -> Parsed<Instruction<'s>> {
        let operands = self.pair()?;
        Ok(Instruction::new(op, self.shaped_like(operands[0].ty, Type::I1), operands))
    }

    /// A vector of `element` if `model` is a vector, and of the same length; or else `element` itself.
    pub(super) fn shaped_like(&mut self, model: Type, element: Type) -> Type {
        let length = self.editor.types().lanes(model).filter(|_| element.is_scalar());
        length.map_or(element, |length| self.editor.intern_type(TypeKind::Vector { element, length }))
    }

    /// `extractvalue` or `insertvalue`.
    fn member_access(&mut self, op: Op) -> Parsed<Instruction<'s>> {
        let aggregate = self.typed_operand()?;
        let mut member = aggregate.ty;
        let mut access = Instruction::new(op, aggregate.ty, [aggregate]);
        if op == Op::InsertValue {
            access.operands.push(self.next(Self::typed_operand)?);
        }
        loop {
            self.expect(",")?;
            let (span, types) = (self.span(), self.editor.types());
            let index = self.text().parse::<u32>().ok();
            let Some((index, (inner, _))) = index.and_then(|it| Some((it, types.member(member, it.into())?))) else {
                return Err(self.expected(format_args!("an index into {}", print::ty(self.editor, member))));
            };
            self.advance();
            access.operands.push(Operand::from_constant(Const::i32(index as i32), span));
            member = inner;
            if !self.has_more_operands() {
                return Ok(if op == Op::ExtractValue { Instruction { ty: member, ..access } } else { access });
            }
        }
    }

    /// A comma, then an operand.
    fn next(&mut self, operand: impl FnOnce(&mut Self) -> Parsed<Operand<'s>>) -> Parsed<Operand<'s>> {
        self.expect(",")?;
        operand(self)
    }

    /// Two operands that share a type, as in `i32 %a, %b`.
    fn pair(&mut self) -> Parsed<[Operand<'s>; 2]> {
        let left = self.typed_operand()?;
        let right = self.next(|parser| parser.operand(left.ty))?;
        Ok([left, right])
    }

    fn label(&mut self) -> Parsed<Operand<'s>> {
        self.expect("label")?;
        self.local(Type::LABEL)
    }

    fn store(&mut self, flags: Flags) -> Parsed<Meaning<'s>> {
        let start = self.span();
        let ty = self.sized_type()?;
        if self.editor.types().is_aggregate(ty) && self.eat("zeroinitializer") {
            let address = self.next(Self::typed_operand)?;
            return Ok(self.zero_fill(address, ty, flags));
        }
        self.refuse_unsupported(ty, self.span_from(start))?;
        let operands = [self.operand(ty)?, self.next(Self::typed_operand)?];
        Ok((vec![Instruction { flags, ..Instruction::new(Op::Store, Type::VOID, operands) }], None))
    }

    fn phi(&mut self) -> Parsed<Instruction<'s>> {
        let mut phi = Instruction::new(Op::Phi, self.value_type()?, []);
        let mut has_more = self.text() == "[";
        while has_more {
            self.expect("[")?;
            phi.operands.extend([self.operand(phi.ty)?, self.next(|parser| parser.local(Type::LABEL))?]);
            self.expect("]")?;
            has_more = self.eat_comma_before("[");
        }
        Ok(phi)
    }

    fn switch(&mut self) -> Parsed<Instruction<'s>> {
        let mut switch = Instruction::new(Op::Switch, Type::VOID, [self.typed_operand()?, self.next(Self::label)?]);
        self.expect("[")?;
        while !self.eat("]") {
            switch.operands.extend([self.typed_operand()?, self.next(Self::label)?]);
        }
        Ok(switch)
    }
}
