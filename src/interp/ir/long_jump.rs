//! `setjmp` and `longjmp`. A `jmp_buf` holds which frame called `setjmp`, where it stood, and the stack pointer.

use super::code::Step;
use super::{Frame, Machine};
use crate::interp::Stop;
use crate::interp::library::Argument;
use crate::ir::Type;

pub const SET_JUMP: [&str; 4] = ["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"];
pub const LONG_JUMP: [&str; 4] = ["longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"];

const WORD: usize = 4;

impl Machine<'_> {
    pub(super) fn set_jump(&mut self, arguments: &[Argument]) -> Result<u64, Stop> {
        let (&[Argument { ty: Type::PTR, bits: buffer }, ..], true) = (arguments, self.frame.code.calls_set_jump)
        else {
            return Err(Stop::fault("`setjmp` must be called by its name, with a `jmp_buf`"));
        };
        let Frame { code, next, .. } = self.frame;
        let words = [self.callers.len() as u64, code.function.number().into(), next.into(), self.memory.stack_pointer];
        for (index, word) in words.into_iter().enumerate() {
            self.memory.store(buffer + (index * WORD) as u64, WORD, word)?;
        }
        Ok(0)
    }

    pub(super) fn long_jump(&mut self, arguments: &[Argument]) -> Result<(), Stop> {
        let &[Argument { ty: Type::PTR, bits: buffer }, Argument { ty: Type::I32, bits: value }] = arguments else {
            return Err(Stop::fault("`longjmp` takes a `jmp_buf` and an `int`"));
        };
        let word = |index: usize| self.memory.load(buffer + (index * WORD) as u64, WORD);
        let (depth, function, next, stack_pointer) = (word(0)? as usize, word(1)?, word(2)? as u32, word(3)?);
        let is_target = |frame: &&Frame| {
            u64::from(frame.code.function.number()) == function
                && matches!(frame.code.steps.get(next.wrapping_sub(1) as usize), Some(Step::Call(_)))
                && (self.memory.stack_pointer..=frame.stack_pointer.into()).contains(&stack_pointer)
        };
        let Some(&frame) = self.callers.iter().chain([&self.frame]).nth(depth).filter(is_target) else {
            return Err(Stop::fault("the `jmp_buf` of this `longjmp` was not set by a function that is still running"));
        };
        self.callers.truncate(depth);
        while self.waiting.pop_if(|waiting| waiting.depth >= depth).is_some() {}
        (self.frame, self.memory.stack_pointer) = (Frame { next, ..frame }, stack_pointer);
        self.deliver(value.max(1));
        Ok(())
    }
}
