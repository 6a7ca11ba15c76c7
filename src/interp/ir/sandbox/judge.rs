//! Decides, for each use of a value or of memory, whether the run may go on.

use super::findings::Findings;
use super::marks::Mark;
use super::objects::{Objects, Tag};
use super::shade::{Cause, Shade};
use crate::interp::library::Event;
use crate::interp::memory::Memory;
use crate::interp::{DoubtKind, Stop};
use crate::ir::{Graph, NodeId, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rigour {
    /// Goes on with junk, and stops only at an access that is outside every object.
    Lenient,
    /// Stops wherever a compiler would be free to change what happens.
    Strict,
    /// For a whole program that runs once. It stops at undefined behaviour, but only notes a result that a compiler is
    /// free to change, since most such results come out the same anyway.
    Noting,
}

pub struct Judge<'p, 'w> {
    pub graph: &'p Graph,
    pub rigour: Rigour,
    pub objects: &'w mut Objects,
    pub findings: Findings,
    /// The instruction that is running.
    pub place: NodeId,
}

impl Judge<'_, '_> {
    /// A value of `shade` is about to decide `what`.
    #[inline(always)]
    pub fn decides(&mut self, shade: &Shade, what: &str) -> Result<(), Stop> {
        if shade.is_defined() { Ok(()) } else { self.decides_though_undefined(*shade, what) }
    }

    #[cold]
    fn decides_though_undefined(&mut self, shade: Shade, what: &str) -> Result<(), Stop> {
        match self.rigour {
            Rigour::Lenient => Ok(()),
            _ if shade.unset != 0 => Err(self.findings.unset(self.graph, self.objects, shade.cause, self.place, what)),
            _ => self.depends_on_layout(&format!("an address decides {what}")),
        }
    }

    pub fn depends_on_layout(&mut self, message: &str) -> Result<(), Stop> {
        match self.rigour {
            Rigour::Lenient => {}
            Rigour::Strict => return Err(Stop::fault(message)),
            Rigour::Noting => self.findings.doubt(self.graph, self.place, DoubtKind::Layout, || message.to_owned()),
        }
        Ok(())
    }

    /// The shade of a result that LLVM calls poison, and that would otherwise have `shade`.
    #[cold]
    pub fn poison(&mut self, shade: Shade, kind: DoubtKind, message: impl FnOnce() -> String) -> Shade {
        if self.rigour != Rigour::Noting {
            return Shade::undefined(Cause::Poison);
        }
        if shade.unset == 0 {
            self.findings.doubt(self.graph, self.place, kind, message);
        }
        shade
    }

    #[inline(always)]
    pub fn access(&mut self, access: &'static str, tag: Option<Tag>, address: u64, size: u64) -> Result<Tag, Stop> {
        let checked = self.objects.check(access, tag.filter(|_| self.rigour != Rigour::Lenient), address, size);
        checked.map_err(|trespass| self.findings.trespass(self.graph, self.place, *trespass))
    }

    #[inline(always)]
    pub fn write(&mut self, tag: Option<Tag>, address: u64, size: u64, memory: &Memory) -> Result<Tag, Stop> {
        let tag = self.access("write", tag, address, size)?;
        if self.rigour != Rigour::Noting {
            self.objects.save(tag, address..address + size, memory);
        }
        Ok(tag)
    }

    /// The running load or store has `size` bytes at `address`.
    #[inline(always)]
    pub fn check_alignment(&mut self, address: u64, size: u64) {
        if address & (size - 1) != 0 && self.rigour == Rigour::Noting {
            self.doubt_alignment(address);
        }
    }

    #[cold]
    fn doubt_alignment(&mut self, address: u64) {
        let (graph, access) = (self.graph, self.place);
        let ty =
            if graph.op(access) == Op::Store { graph.value_type(graph.input(access, 0)) } else { graph.ty(access) };
        let promised = graph.traits(access).align().unwrap_or(graph.types().align(ty));
        if ty.is_scalar() && !address.is_multiple_of(promised) {
            let message = || format!("this address is not aligned to {promised} bytes, as its type demands");
            self.findings.doubt(graph, access, DoubtKind::Open, message);
        }
    }

    /// Checks and records what the library, or a copy, is about to do. `pointers` are those that it was given.
    /// What it reads `may_be_padding` if it takes memory as plain bytes.
    pub fn observe(
        &mut self,
        event: Event,
        pointers: &[(u64, Tag)],
        may_be_padding: bool,
        memory: &Memory,
    ) -> Result<(), Stop> {
        let tag = |address: u64| pointers.iter().find(|pointer| pointer.0 == address).map(|pointer| pointer.1);
        match event {
            Event::Allocates(extent) => self.objects.allocate(extent, self.place),
            Event::Frees(start) => self.objects.free(start),
            Event::Prints { .. } => {}
            _ if event.size() == 0 => {}
            Event::Reads { from, size } => {
                let read = Cause::Read(self.place, self.access("read", tag(from), from, size)?);
                match self.objects.marks.first_undefined(from..from + size) {
                    Some(_) if may_be_padding => {
                        self.depends_on_layout("the library reads bytes that have no value")?
                    }
                    Some(at) => {
                        self.decides(&self.objects.marks.shade(at..at + 1, read, || 0), "what the library does")?
                    }
                    None => {}
                }
            }
            Event::Writes { to, size, is_pointer } => {
                self.write(tag(to), to, size, memory)?;
                match is_pointer {
                    true => self.objects.marks.set_pointer(to..to + size, 0, None),
                    false => self.objects.marks.set(to..to + size, Mark::Number),
                }
            }
            Event::Copies { to, from, size } => {
                self.access("read", tag(from), from, size)?;
                self.write(tag(to), to, size, memory)?;
                self.objects.marks.copy(to..to + size, from..from + size);
            }
        }
        Ok(())
    }
}
