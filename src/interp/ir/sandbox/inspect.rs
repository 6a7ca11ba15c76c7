//! What each step demands of its operands, and the shade that it gives its result.

use smallvec::SmallVec;

use super::judge::Rigour;
use super::marks::Mark;
use super::objects::GAP;
use super::poison;
use super::shade::{Cause, Shade};
use super::watch::Watch;
use crate::interp::ir::code::{Computation, Slot, Step};
use crate::interp::library::Event;
use crate::interp::{DoubtKind, Stop};
use crate::ir::{Flags, IntPredicate, Op, Type, eval, sign_extend, truncate};

impl Watch<'_, '_> {
    /// Checks a step that is about to run, and shades its result.
    #[inline(always)]
    pub(super) fn inspect(&mut self, step: Step) -> Result<(), Stop> {
        let (to, shade) = match step {
            Step::Move { to, from } => (to, self.moved(self.shade(from))),
            Step::Add32 { to, left, right } => (to, self.arithmetic(Op::Add, 32, left, right)),
            Step::Sub32 { to, left, right } => (to, self.arithmetic(Op::Sub, 32, left, right)),
            Step::Mul32 { to, left, right } => (to, self.arithmetic(Op::Mul, 32, left, right)),
            Step::Int { op, width, to, left, right } => {
                if matches!(op, Op::SDiv | Op::SRem | Op::UDiv | Op::URem) && self.decides(right, "a divisor")? == 0 {
                    return Err(self.judge.findings.accuse(
                        self.judge.graph,
                        self.judge.place,
                        "division by zero",
                        None,
                    ));
                }
                (to, self.arithmetic(op, width.into(), left, right))
            }
            Step::IntCompare { predicate, width, to, left, right } => {
                (to, self.comparison(predicate, width.into(), left, right)?)
            }
            Step::Cast { op, types, to, from } => (to, self.cast(op, types, from)),
            Step::Select { to, condition, if_true, if_false } => {
                let (chosen, condition) =
                    (if self.value(condition) != 0 { if_true } else { if_false }, self.shade(condition));
                (to, if condition.is_defined() { self.shade(chosen) } else { condition.join(self.shade(chosen)) })
            }
            Step::Index { width, to, base, index, stride } => (to, self.index(base, index, width.into(), stride)),
            Step::Load32 { to, address } => (to, self.load(address, 32)?),
            Step::Load { to, address, width } => (to, self.load(address, width.into())?),
            Step::Store32 { is_pointer, from, address } => return self.store(from, address, 32, is_pointer),
            Step::Store { is_pointer, from, address, width } => {
                return self.store(from, address, width.into(), is_pointer);
            }
            Step::CopyBytes { destination, source, size } => return self.copy(destination, source, self.value(size)),
            Step::Compute(index) => self.compute(index),
            Step::Branch { condition, .. } => return self.decides(condition, "a branch").map(drop),
            Step::Switch(index) => {
                return self.decides(self.machine.frame.code.switches[index as usize].value, "a branch").map(drop);
            }
            Step::Allocate { count, .. } => {
                self.decides(count, "the size of an array")?;
                return self.machine.memory.push(GAP, 1).map(drop);
            }
            Step::Jump(_) | Step::Call(_) | Step::Return(_) | Step::ReturnParts(_) => return Ok(()),
            _ => match self.machine.frame.code.operands(step) {
                (reads, Some(to)) => (to, self.inherited(&reads)),
                (_, None) => return Ok(()),
            },
        };
        self.set_shade(to, shade);
        Ok(())
    }

    /// `freeze` settles on some value, and a compiler may choose which.
    #[inline(always)]
    fn moved(&mut self, shade: Shade) -> Shade {
        let judge = &mut self.judge;
        if shade.unset == 0 || judge.rigour != Rigour::Noting || judge.graph.op(judge.place) != Op::Freeze {
            return shade;
        }
        let message = || "`freeze` may give any value for one that is undefined".to_owned();
        judge.findings.doubt(judge.graph, judge.place, DoubtKind::Open, message);
        Shade { unset: 0, cause: Cause::Unknown, ..shade }
    }

    fn inherited(&self, reads: &[Slot]) -> Shade {
        reads.iter().fold(Shade::DEFINED, |shade, &slot| shade.join(self.shade(slot)))
    }

    #[inline(always)]
    fn arithmetic(&mut self, op: Op, width: u32, left: Slot, right: Slot) -> Shade {
        let ((left, one), (right, other)) = (self.shaded(left), self.shaded(right));
        let is_plain = one.is_defined() && other.is_defined() && one.tag.is_none() && other.tag.is_none();
        let mut shade = Shade::DEFINED;
        if !is_plain {
            // A pointer that is read from memory as an integer is an address too.
            let [one, other] = [one, other].map(|it| Shade { is_address: it.is_address || it.tag.is_some(), ..it });
            shade = Shade::of_arithmetic(op, width, (left, one), (right, other));
            shade.is_address |= one.tag.zip(other.tag).is_some_and(|(one, other)| one != other);
        }
        let flags = self.judge.graph.flags(self.judge.place);
        let is_total = flags.is_empty() && matches!(op, Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor);
        if is_total || !poison::from_arithmetic(op, flags, width, left, right) {
            return shade;
        }
        let is_open = poison::from_arithmetic(op, Flags::empty(), width, left, right);
        self.judge.poison(shade, if is_open { DoubtKind::Open } else { DoubtKind::Overflow }, || {
            let (left, right) = (sign_extend(left, width), sign_extend(right, width));
            match op {
                Op::Shl | Op::LShr | Op::AShr if is_open => format!("a {width}-bit number is shifted by {right}"),
                _ if is_open || flags.contains(Flags::NSW) => {
                    format!("signed overflow: {} of {left} and {right}", op.name())
                }
                _ => format!("{} of {left} and {right} breaks the promise of its flags", op.name()),
            }
        })
    }

    #[inline(always)]
    fn comparison(&mut self, predicate: IntPredicate, width: u32, left: Slot, right: Slot) -> Result<Shade, Stop> {
        let ((left, one), (right, other)) = (self.shaded(left), self.shaded(right));
        if let Some((one, other)) = one.tag.zip(other.tag).filter(|(one, other)| one != other)
            && self.judge.rigour == Rigour::Noting
        {
            // A pointer just past one object, or into a dead one, may or may not be the address of another.
            let is_inside = |tag, address| self.judge.objects.live(tag).is_some_and(|it| it.extent.contains(&address));
            let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
            if !(is_equality && is_inside(one, left) && is_inside(other, right)) {
                self.judge.depends_on_layout("pointers to different objects are compared")?;
            }
        }
        if one.is_defined() && other.is_defined() {
            return Ok(Shade::DEFINED);
        }
        Ok(Shade::of_comparison(predicate, width, (left, one), (right, other)))
    }

    fn cast(&mut self, op: Op, types: [Type; 2], from: Slot) -> Shade {
        let (bits, operand) = self.shaded(from);
        let widths = || types.map(|ty| self.machine.image.width(ty));
        let shade = if operand.is_defined() { Shade::DEFINED } else { operand.cast(op, widths()) };
        match op {
            // `va_arg` aligns its pointer as an integer, and the list is aligned alike wherever it lies.
            Op::PtrToInt if self.judge.objects.around(bits).is_some_and(|object| object.maker.is_none()) => shade,
            Op::PtrToInt if bits != 0 => Shade { is_address: true, tag: operand.tag, ..shade },
            Op::IntToPtr => Shade { is_address: false, ..shade },
            _ if poison::from_cast(op, types, bits) => self.judge.poison(shade, DoubtKind::Open, || {
                format!("{:?} does not fit the integer that it is converted to", eval::float_value(types[0], bits))
            }),
            _ => shade,
        }
    }

    fn compute(&mut self, index: u32) -> (Slot, Shade) {
        let Computation { intrinsic, ty, ref arguments, to, .. } = self.machine.frame.code.computations[index as usize];
        let values: SmallVec<[u64; 4]> = arguments.iter().map(|&slot| self.value(slot)).collect();
        let shade = self.inherited(arguments);
        if !poison::from_intrinsic(intrinsic, self.machine.image.width(ty), &values) {
            return (to, shade);
        }
        (to, self.judge.poison(shade, DoubtKind::Open, || format!("this has no result for {:#x}", values[0])))
    }

    /// The result keeps the tag of `base`, so an access through it is out of bounds even if it lands in a neighbour.
    #[inline(always)]
    fn index(&self, base: Slot, index: Slot, width: u32, stride: Slot) -> Shade {
        let ((start, pointer), (count, offset)) = (self.shaded(base), self.shaded(index));
        let tag = pointer.tag.or_else(|| self.judge.objects.tag_at(start));
        if self.judge.rigour != Rigour::Noting {
            let address = i128::from(start) + i128::from(sign_extend(count, width)) * i128::from(self.value(stride));
            let extent = tag.and_then(|tag| self.judge.objects.live(tag)).map(|object| &object.extent);
            if extent.is_some_and(|extent| !(extent.start.into()..=extent.end.into()).contains(&address)) {
                return Shade::undefined(Cause::Poison);
            }
        }
        if pointer.is_defined() && offset.is_defined() { Shade::pointer(tag) } else { pointer.join(offset) }
    }

    #[inline(always)]
    fn load(&mut self, pointer: Slot, width: u32) -> Result<Shade, Stop> {
        let (address, size) = (self.decides(pointer, "an address")?, u64::from(width.div_ceil(8)));
        let read = Cause::Read(self.judge.place, self.judge.access("read", self.shade(pointer).tag, address, size)?);
        self.judge.check_alignment(address, size);
        let value = || self.machine.memory.load(address, size as usize).unwrap_or(0);
        let shade = self.judge.objects.marks.shade(address..address + size, read, value);
        Ok(Shade { unset: truncate(shade.unset, width), ..shade })
    }

    #[inline(always)]
    fn store(&mut self, from: Slot, pointer: Slot, width: u32, is_pointer: bool) -> Result<(), Stop> {
        let (address, size) = (self.decides(pointer, "an address")?, u64::from(width.div_ceil(8)));
        let object = self.judge.write(self.shade(pointer).tag, address, size, &self.machine.memory)?;
        self.judge.check_alignment(address, size);
        let ((value, shade), bytes) = (self.shaded(from), address..address + size);
        let marks = &mut self.judge.objects.marks;
        match is_pointer {
            _ if !shade.is_defined() && self.judge.rigour != Rigour::Lenient => {
                marks.set_shade(bytes, width, shade, object)
            }
            true => marks.set_pointer(bytes, value, shade.tag),
            false => marks.set(bytes, Mark::Number),
        }
        Ok(())
    }

    fn copy(&mut self, destination: Slot, source: Slot, size: u64) -> Result<(), Stop> {
        let (to, from) = (self.decides(destination, "an address")?, self.decides(source, "an address")?);
        let pointers = self.tagged([destination, source]);
        self.judge.observe(Event::Copies { to, from, size }, &pointers, false, &self.machine.memory)?;
        self.charge(size);
        Ok(())
    }
}
