//! Calls and returns: between the program's functions, into the library, and back out of it.

use smallvec::SmallVec;

use super::code::{Call, Code, Slot};
use super::{CALL_BYTES, Callee, Frame, Machine, resolve};
use crate::interp::Stop;
use crate::interp::library::{Access, Argument, Exit, Library};
use crate::interp::task::{Progress, Reply, Task};
use crate::ir::{Type, truncate};

/// A library function that waits for the program.
pub struct Waiting {
    task: Box<dyn Task>,
    /// How many callers the frame that called it has.
    pub depth: usize,
}

impl<'p> Machine<'p> {
    #[inline(always)]
    pub(super) fn callee_at(&self, address: u64) -> Result<&'p Callee, Stop> {
        let (image, callees) = (self.image, self.callees);
        match image.function_at(address) {
            Some(index) => Ok(callees[index].get_or_init(|| resolve(image, image.functions[index]))),
            None => Err(Stop::fault(format_args!("wild address: a call of {address:#x}, which is no function"))),
        }
    }

    #[inline(always)]
    pub(super) fn call(&mut self, call: &'p Call, library: &mut Library) -> Result<(), Stop> {
        let base = self.frame.base as usize;
        match self.callee_at(self.slots[base + call.callee as usize])? {
            Callee::Defined(code) if code.fixed_signature == Some(call.signature) => {
                self.enter(code)?;
                for (index, &(_, slot)) in call.arguments.iter().enumerate() {
                    self.slots[self.frame.base as usize + index] = self.slots[base + slot as usize];
                }
                Ok(())
            }
            callee => self.call_otherwise(call, callee, library),
        }
    }

    fn call_otherwise(&mut self, call: &Call, callee: &'p Callee, library: &mut Library) -> Result<(), Stop> {
        let argument = |&(ty, slot)| Argument { ty, bits: self.slots[(self.frame.base + slot) as usize] };
        let arguments: SmallVec<[Argument; 6]> = call.arguments.iter().map(argument).collect();
        let reply = match callee {
            Callee::Defined(code) => return self.enter_adapting(code, &call.params, &arguments, call.used_result),
            Callee::SetJump => Reply::Value(self.set_jump(&arguments)?),
            Callee::LongJump => return self.long_jump(&arguments),
            _ => self.call_library(callee, &arguments, call.result_type, library)?,
        };
        match reply {
            Reply::Value(result) => self.deliver(result),
            Reply::Task(task) => self.begin_task(task, library)?,
        }
        Ok(())
    }

    fn call_library(
        &mut self,
        callee: &Callee,
        arguments: &[Argument],
        result: Type,
        library: &mut Library,
    ) -> Result<Reply, Stop> {
        match *callee {
            Callee::Library(function) => {
                library.call(function, arguments, result, Access::new(&mut self.memory, self.image.graph, None))
            }
            Callee::Undefined(function) => Err(self.image.why_missing(function)),
            _ => Err(Stop::unsupported("the library cannot call `setjmp` or `longjmp` for the program")),
        }
    }

    /// Starts a frame of `code`, whose arguments are yet to be set.
    #[inline(always)]
    pub(super) fn enter(&mut self, code: &'p Code) -> Result<(), Stop> {
        let (caller, stack_pointer) = (self.frame, self.memory.stack_pointer as u32);
        let base = caller.base as usize + caller.code.slot_count();
        self.memory.push(CALL_BYTES, 8)?;
        self.make_room(code, base)?;
        self.callers.push(caller);
        self.frame = Frame { code, next: 0, base: base as u32, stack_pointer };
        Ok(())
    }

    /// Ends the frame, and says whether it had a caller.
    #[inline(always)]
    pub(super) fn leave(&mut self) -> bool {
        self.memory.stack_pointer = self.frame.stack_pointer.into();
        self.callers.pop().map(|caller| self.frame = caller).is_some()
    }

    /// Gives `value` to whoever waits for it: the calling function, a task, or `exit`.
    #[inline(always)]
    pub(super) fn return_value(&mut self, value: u64, library: &mut Library) -> Result<(), Stop> {
        let callee = self.frame.code;
        if !self.leave() {
            return self.begin_task(Box::new(Exit(value as u8)), library);
        }
        if self.is_task_waiting() {
            return self.resume_task(value, library);
        }
        if self.frame.code.is_lowered() {
            return self.return_to_lowered(callee.function, &[value]);
        }
        self.deliver(value);
        Ok(())
    }

    /// Returns the scalars of a vector or an aggregate.
    pub(super) fn return_parts(&mut self, parts: &[Slot], library: &mut Library) -> Result<(), Stop> {
        let Frame { code, base, .. } = self.frame;
        if self.returns_to_library() {
            return self.return_value(0, library);
        }
        self.leave();
        if self.frame.code.is_lowered() {
            let scalars: Vec<u64> = parts.iter().map(|&from| self.slots[(base + from) as usize]).collect();
            return self.return_to_lowered(code.function, &scalars);
        }
        let call = self.frame.pending_call();
        if call.used_result != Type::VOID {
            for (to, &from) in (self.frame.base + call.to..).zip(parts) {
                self.slots[to as usize] = self.slots[(base + from) as usize];
            }
        }
        Ok(())
    }

    /// Sets the result of the call that the frame stands at.
    #[inline(always)]
    pub(super) fn deliver(&mut self, value: u64) {
        let call = self.frame.pending_call();
        self.slots[(self.frame.base + call.to) as usize] = truncate(value, call.result_width);
    }

    /// The same for a result that the library gives late, at any level. Each such is a word.
    pub(super) fn deliver_word(&mut self, value: u64) {
        if self.frame.code.is_lowered() { self.deliver_in_r0(value) } else { self.deliver(value) }
    }

    /// Whether the running function was called by a task, or is `main`.
    #[inline(always)]
    pub(super) fn returns_to_library(&self) -> bool {
        let depth = self.callers.len();
        depth == 0 || self.waiting.last().is_some_and(|waiting| waiting.depth + 1 == depth)
    }

    #[inline(always)]
    fn is_task_waiting(&self) -> bool {
        self.waiting.last().is_some_and(|waiting| waiting.depth == self.callers.len())
    }

    pub(super) fn begin_task(&mut self, task: Box<dyn Task>, library: &mut Library) -> Result<(), Stop> {
        self.waiting.push(Waiting { task, depth: self.callers.len() });
        self.resume_task(0, library)
    }

    /// Goes on with the waiting tasks until one calls a function of the program, or all of this frame's are done.
    fn resume_task(&mut self, mut value: u64, library: &mut Library) -> Result<(), Stop> {
        let depth = self.callers.len();
        while let Some(waiting) = self.waiting.last_mut().filter(|waiting| waiting.depth == depth) {
            let (function, arguments, result) = match waiting.task.resume(library, &mut self.memory, value)? {
                Progress::Call { function, arguments, result } => (function, arguments, result),
                Progress::Done(result) => {
                    self.waiting.pop();
                    value = result;
                    continue;
                }
            };
            let callee = self.callee_at(function)?;
            if let Callee::Defined(code) = callee {
                let params: SmallVec<[_; 4]> = arguments.iter().map(|argument| argument.ty.into()).collect();
                return self.enter_adapting(code, &params, &arguments, result);
            }
            value = match self.call_library(callee, &arguments, result, library)? {
                Reply::Value(result) => result,
                Reply::Task(task) => {
                    self.waiting.push(Waiting { task, depth });
                    0
                }
            };
        }
        self.deliver_word(value);
        Ok(())
    }
}
