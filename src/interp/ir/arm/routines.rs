//! The routines that the back end calls in place of instructions, as the Run-time ABI for Arm and libm define them.

use super::registers::RegisterFile;
use crate::interp::Stop;
use crate::interp::ir::Machine;
use crate::ir::{Intrinsic, Op, Register, Routine, Type, eval};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn call_routine(&mut self, routine: Routine) -> Result<(), Stop> {
        use Routine::*;
        self.check_alignment()?;
        let registers = self.registers();
        let [r0, r1, r2, r3] = [0, 1, 2, 3].map(|number| registers.read(Register::Core(number)));
        let (first, second) = (r1 << 32 | r0, r3 << 32 | r2);
        let vfp =
            |ty, number| registers.read(if ty == Type::FLOAT { Register::Single } else { Register::Double }(number));
        let divide = |op, width, left, right| match eval::int_binary(op, width, left, right) {
            Some(quotient) => Ok((Type::int(width), quotient)),
            None => Err(Stop::fault("division by zero")),
        };
        // Floats come and go in core registers. A `float` leaves r1 aside, since only its low word is read.
        let convert =
            |op, from, to| (if to == Type::FLOAT { Type::I32 } else { Type::I64 }, eval::cast(op, from, to, first));
        let remainder = |ty| (ty, eval::float_binary(Op::FRem, ty, vfp(ty, 0), vfp(ty, 1)));
        let (ty, result) = match routine {
            Memset => self.memory.write(r0, r1).map(|bytes| bytes.fill(r2 as u8)).map(|()| (Type::VOID, 0))?,
            Memcpy | Memmove => self.memory.copy(r0, r1, r2).map(|()| (Type::VOID, 0))?,
            SignedDivide => divide(Op::SDiv, 32, r0, r1)?,
            UnsignedDivide => divide(Op::UDiv, 32, r0, r1)?,
            SignedDivideLong => divide(Op::SDiv, 64, first, second)?,
            UnsignedDivideLong => divide(Op::UDiv, 64, first, second)?,
            LongToFloat => convert(Op::SiToFp, Type::I64, Type::FLOAT),
            LongToDouble => convert(Op::SiToFp, Type::I64, Type::DOUBLE),
            UnsignedLongToFloat => convert(Op::UiToFp, Type::I64, Type::FLOAT),
            UnsignedLongToDouble => convert(Op::UiToFp, Type::I64, Type::DOUBLE),
            FloatToLong => convert(Op::FpToSi, Type::FLOAT, Type::I64),
            DoubleToLong => convert(Op::FpToSi, Type::DOUBLE, Type::I64),
            FloatToUnsignedLong => convert(Op::FpToUi, Type::FLOAT, Type::I64),
            DoubleToUnsignedLong => convert(Op::FpToUi, Type::DOUBLE, Type::I64),
            FloatRemainder => remainder(Type::FLOAT),
            DoubleRemainder => remainder(Type::DOUBLE),
            Math(Intrinsic::Ldexp, ty) => (ty, eval::intrinsic(Intrinsic::Ldexp, ty, &[vfp(ty, 0), r0])),
            Math(intrinsic, ty) => (ty, eval::intrinsic(intrinsic, ty, &[0, 1, 2].map(|number| vfp(ty, number)))),
        };
        self.deliver_as(ty, result);
        if let SignedDivideLong | UnsignedDivideLong = routine {
            let left_over = first.wrapping_sub(result.wrapping_mul(second));
            (0..2).for_each(|word| self.registers_mut().write(Register::Core(2 + word), left_over >> (32 * word)));
        }
        Ok(())
    }
}
