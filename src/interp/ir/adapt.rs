//! Calls whose type is not simply the callee's: variadic ones, and those that C allows without a prototype.

use super::Machine;
use super::code::Code;
use super::parts::{self, Part};
use crate::interp::Stop;
use crate::interp::image::Image;
use crate::interp::library::Argument;
use crate::interp::varargs::{self, Convention, Passed};
use crate::ir::{NodeId, Param, Passing, Type, print, truncate};

impl<'p> Machine<'p> {
    /// `arguments` holds the scalars of all that `params` describes. `result` is `void` if nothing uses it.
    pub(super) fn enter_adapting(
        &mut self,
        code: &'p Code,
        params: &[Param],
        arguments: &[Argument],
        result: Type,
    ) -> Result<(), Stop> {
        let (graph, stack_pointer) = (self.image.graph, self.memory.stack_pointer);
        if code.is_lowered() {
            return self.enter(code).and_then(|()| self.pass_in_registers(params, arguments));
        }
        if !would_work(self.image, code.function, params, result) {
            let header = print::node(graph, code.function);
            return Err(Stop::fault(format_args!(
                "the call does not match `{}`",
                header.text().trim_end_matches(" {")
            )));
        }
        let list =
            code.list.map(|slot| self.push_extras(code, params, arguments).map(|list| (slot, list))).transpose()?;
        self.enter(code)?;
        self.frame.stack_pointer = stack_pointer as u32;
        let slots = &mut self.slots[self.frame.base as usize..];
        for ((slot, argument), &width) in slots.iter_mut().zip(arguments).zip(&code.parameter_widths) {
            *slot = truncate(argument.bits, width);
        }
        if let Some((slot, list)) = list {
            slots[slot as usize] = list;
        }
        Ok(())
    }

    fn push_extras(&mut self, code: &Code, params: &[Param], arguments: &[Argument]) -> Result<u64, Stop> {
        let (graph, types) = (self.image.graph, self.image.graph.types());
        let named = &graph.signature(code.function).params;
        let mut scalars = arguments.iter().skip(code.parameter_widths.len()).map(|argument| argument.bits);
        let mut extras = Vec::new();
        for &param in params.iter().skip(named.len()) {
            let bytes = if let Passing::ByVal { ty, .. } = param.passing {
                self.memory.read(scalars.next().unwrap_or(0), types.size(ty))?.to_vec()
            } else {
                let parts = parts::of(graph, param.ty).map_err(Stop::unsupported)?;
                let mut bytes = vec![0; types.size(param.ty) as usize];
                for (&Part { offset, .. }, bits) in parts.iter().zip(&mut scalars) {
                    Image::write_bits(&mut bytes, offset, bits);
                }
                bytes
            };
            extras.push(Passed { param, bytes });
        }
        let list;
        (list, self.after_extras) = varargs::push(graph, Convention::of(graph), &mut self.memory, named, &extras)?;
        Ok(list)
    }
}

/// Whether machine code would find what it needs in the registers that it looks in. Further arguments do no harm,
/// nor does leaving out one that is never used, or taking only the low bits of an integer or a pointer.
fn would_work(image: &Image, function: NodeId, given: &[Param], result: Type) -> bool {
    let (graph, signature) = (image.graph, image.graph.signature(function));
    let is_word = |ty: Type| (ty.is_int() || ty == Type::PTR) && image.width(ty) <= image.width(Type::PTR);
    let serves_as =
        |from: Type, to: Type| from == to || (is_word(from) && is_word(to) && image.width(from) >= image.width(to));
    let copied = |param: &Param| match param.passing {
        Passing::ByVal { ty, .. } => Some(graph.types().size(ty)),
        _ => None,
    };
    let is_served = |(index, (argument, wanted)): (usize, (NodeId, &Param))| match given.get(index) {
        Some(given) => serves_as(given.ty, wanted.ty) && (copied(given).is_none() || copied(given) == copied(wanted)),
        None => !graph.is_used(argument) && copied(wanted).is_none(),
    };
    graph.arguments(function).zip(&signature.params).enumerate().all(is_served)
        && (result == Type::VOID || serves_as(signature.result.ty, result))
}
