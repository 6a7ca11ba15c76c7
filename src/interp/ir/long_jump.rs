//! `setjmp` and `longjmp`. A `jmp_buf` holds which frame called `setjmp`, where it stood, and the stack pointer.
//! A lowered frame also gets its registers back, the virtual ones among them.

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
        let (Frame { code, next, base, .. }, depth) = (self.frame, self.callers.len());
        if code.is_lowered() {
            self.saved_slots.insert((buffer, depth, next), self.slots[base as usize..][..code.slot_count()].to_vec());
        }
        let words = [depth as u64, code.function.number().into(), next.into(), self.memory.stack_pointer, buffer];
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
        // The program may have copied the buffer since.
        let saved = self.saved_slots.get(&(word(4)?, depth, next));
        let is_target = |frame: &&Frame| {
            u64::from(frame.code.function.number()) == function
                && match frame.code.steps.get(next.wrapping_sub(1) as usize) {
                    Some(Step::Arm) => saved.is_some_and(|slots| slots.len() == frame.code.slot_count()),
                    step => matches!(step, Some(Step::Call(_))),
                }
                && (self.memory.stack_pointer..=frame.stack_pointer.into()).contains(&stack_pointer)
        };
        let Some(&frame) = self.callers.iter().chain([&self.frame]).nth(depth).filter(is_target) else {
            return Err(Stop::fault("the `jmp_buf` of this `longjmp` was not set by a function that is still running"));
        };
        if let Some(slots) = saved.filter(|_| frame.code.is_lowered()) {
            self.slots[frame.base as usize..][..slots.len()].copy_from_slice(slots);
        }
        self.callers.truncate(depth);
        while self.waiting.pop_if(|waiting| waiting.depth >= depth).is_some() {}
        (self.frame, self.memory.stack_pointer) = (Frame { next, ..frame }, stack_pointer);
        self.deliver_word(value.max(1));
        Ok(())
    }
}
