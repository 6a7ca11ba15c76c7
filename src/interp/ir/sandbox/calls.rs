//! Carries shades through calls and returns, and watches what the library does.

use smallvec::SmallVec;

use super::judge::Rigour;
use super::marks::Mark;
use super::shade::{Cause, Shade};
use super::watch::{BYTES_PER_STEP, Watch};
use crate::interp::ir::Callee;
use crate::interp::ir::code::{Call, Code, Slot};
use crate::interp::library::{Access, Argument, Event, Library, LibraryFunction};
use crate::interp::memory::Memory;
use crate::interp::task::Reply;
use crate::interp::{DoubtKind, Stop};
use crate::ir::{Passing, Type};

/// These take memory as plain bytes, among which a struct's padding is harmless unless it comes to matter.
const READERS_OF_PADDING: [&str; 3] = ["fwrite", "memcmp", "bcmp"];

impl<'p> Watch<'p, '_> {
    pub(super) fn call(&mut self, call: &'p Call, library: &mut Library) -> Result<(), Stop> {
        let address = self.decides(call.callee, "which function is called")?;
        match self.machine.callee_at(address)? {
            Callee::Defined(code) => self.enter(call, code, library),
            Callee::Library(function) => self.call_library(call, function, library),
            Callee::SetJump | Callee::LongJump if self.judge.rigour != Rigour::Noting => {
                Err(Stop::unsupported("`setjmp` cannot be compared"))
            }
            Callee::LongJump => {
                self.machine.call(call, library)?;
                let (frame, judge) = (self.machine.frame, &mut self.judge);
                let message =
                    || "`longjmp` returns here, and locals that changed since are lost unless `volatile`".into();
                judge.findings.doubt(
                    judge.graph,
                    frame.code.origins[frame.next as usize - 1],
                    DoubtKind::Open,
                    message,
                );
                self.resume()
            }
            _ => self.machine.call(call, library).and_then(|()| self.resume()),
        }
    }

    fn enter(&mut self, call: &'p Call, code: &Code, library: &mut Library) -> Result<(), Stop> {
        let slots = call.arguments.iter().map(|&(_, slot)| slot);
        let (named, stack_pointer) = (code.parameter_widths.len(), self.machine.memory.stack_pointer);
        // The list of variable arguments keeps no shades.
        if code.list.is_some() {
            let mut extras = call.params.iter().skip(self.judge.graph.signature(code.function).params.len());
            if self.judge.rigour != Rigour::Noting && extras.any(|it| matches!(it.passing, Passing::ByVal { .. })) {
                return Err(Stop::unsupported("a `byval` among variable arguments cannot be compared"));
            }
            if slots.clone().skip(named).any(|slot| !self.shade(slot).is_defined()) {
                self.judge.depends_on_layout("a variable argument is an address, or has bits with no value")?;
            }
        }
        let shades: SmallVec<[Shade; 8]> = slots.take(named).map(|slot| self.shade(slot)).collect();
        self.machine.call(call, library)?;
        if code.list.is_some() {
            self.judge.objects.push(self.machine.memory.stack_pointer..stack_pointer, None, None, Mark::Number);
            self.judge.objects.marks.set(self.machine.after_extras.clone(), Mark::Unwritten);
        }
        self.begin_frame(&shades)
    }

    /// What the library does to memory is checked and marked as the program's own accesses are.
    fn call_library(&mut self, call: &Call, function: &LibraryFunction, library: &mut Library) -> Result<(), Stop> {
        let argument = |&(ty, slot)| self.decides(slot, "what the library does").map(|bits| Argument { ty, bits });
        let arguments = call.arguments.iter().map(argument).collect::<Result<SmallVec<[_; 4]>, _>>()?;
        let pointers = self.tagged(call.arguments.iter().map(|&(_, slot)| slot));
        let (prototype, is_noting) = (&function.prototype, self.judge.rigour == Rigour::Noting);
        let may_be_padding = READERS_OF_PADDING.contains(&&*prototype.name);
        // A pointer that `printf` is given and does not follow is one that it prints.
        let extras = arguments.iter().skip(prototype.parameters.len()).filter(|it| it.ty == Type::PTR && it.bits != 0);
        let mut printed: SmallVec<[u64; 4]> = extras.map(|it| it.bits).collect();

        let Watch { machine, judge, .. } = self;
        let (fuel, mut is_spent) = (&mut machine.fuel, false);
        let mut observer = |event: Event, memory: &Memory| {
            let left = fuel.checked_sub(event.size().div_ceil(BYTES_PER_STEP));
            (*fuel, is_spent) = (left.unwrap_or(0), left.is_none() && !is_noting);
            if let Event::Reads { from: followed, .. } | Event::Writes { to: followed, .. } = event {
                printed.retain(|pointer| *pointer != followed);
            }
            if is_spent {
                Err(Stop::fault("out of fuel"))
            } else {
                judge.observe(event, &pointers, may_be_padding, memory)
            }
        };
        let access = Access::new(&mut machine.memory, machine.image.graph, Some(&mut observer));
        match library.call(function, &arguments, call.result_type, access) {
            Ok(Reply::Value(result)) => self.machine.deliver(result),
            Ok(Reply::Task(task)) if is_noting => self.machine.begin_task(task, library)?,
            Ok(Reply::Task(_)) => {
                return Err(Stop::unsupported("a library function that calls the program back cannot be compared"));
            }
            Err(_) if is_spent => {}
            Err(stop) => return Err(stop),
        }
        if is_noting && !printed.is_empty() && (prototype.name.contains("printf") || prototype.name == "putf") {
            self.judge.depends_on_layout("an address is printed")?;
        }
        self.resume()
    }

    /// Ends the frame, which returns what is in `slots`. Gives its result and shade if that ends the watch.
    pub(super) fn leave(&mut self, slots: &[Slot], library: &mut Library) -> Result<Option<(u64, Shade)>, Stop> {
        let (graph, place, depth) = (self.judge.graph, self.judge.place, self.machine.callers.len());
        let is_missing = self.judge.rigour == Rigour::Noting && graph.is_missing_return(place);
        let shade =
            |&slot: &Slot| if is_missing { Shade::undefined(Cause::MissingReturn(place)) } else { self.shade(slot) };
        let shades: SmallVec<[Shade; 2]> = slots.iter().map(shade).collect();
        let (value, shade) = slots.first().map_or((0, Shade::DEFINED), |&slot| (self.value(slot), shades[0]));
        if depth == 0 && self.judge.rigour != Rigour::Noting {
            return Ok(Some((value, shade)));
        }
        if depth == 0 {
            self.judge.decides(&Shade { unset: shade.unset & u64::from(u8::MAX), ..shade }, "the exit status")?;
        } else if self.machine.returns_to_library() {
            self.judge.decides(&shade, "what the library does")?;
        } else {
            if slots.len() == 1 {
                self.machine.return_value(value, library)?
            } else {
                self.machine.return_parts(slots, library)?
            }
            self.judge.objects.pop_below(self.machine.memory.stack_pointer);
            let call = self.machine.frame.pending_call();
            if call.used_result != Type::VOID {
                (call.to..).zip(shades).for_each(|(to, shade)| self.set_shade(to, shade));
            }
            return Ok(None);
        }
        self.judge.objects.pop_below(self.machine.frame.stack_pointer.into());
        self.machine.return_value(value, library)?;
        self.resume().map(|()| None)
    }

    /// Catches up with the library, which has either called a function of the program or given a result.
    fn resume(&mut self) -> Result<(), Stop> {
        self.judge.objects.pop_below(self.machine.memory.stack_pointer);
        if self.machine.frame.next == 0 {
            return self.begin_frame(&[]);
        }
        let call = self.machine.frame.pending_call();
        let tag = (call.result_type == Type::PTR).then(|| self.judge.objects.tag_at(self.value(call.to)));
        self.set_shade(call.to, Shade::pointer(tag.flatten()));
        Ok(())
    }
}
