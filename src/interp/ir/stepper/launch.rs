//! Calls a function with arguments of the user's, from a scrap of code that does nothing else.

use crate::interp::Stop;
use crate::interp::image::Image;
use crate::interp::ir::code::{Call, Code, Slot, Step};
use crate::interp::ir::{decode, parts};
use crate::interp::memory::Memory;
use crate::ir::{Const, Detail, NodeId, Passing, Type};

#[derive(Clone, Debug)]
pub struct Invocation {
    pub function: NodeId,
    /// One for each scalar of its parameters, where a `byval` pointer stands for its struct and an `sret` one for
    /// nothing. With `None`, the function is `main`, started as a program is.
    pub arguments: Option<Vec<Argument>>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Bits(u64),
    /// The address of a global or a function.
    Symbol(NodeId),
    /// The address of an array that is made for the call.
    Array {
        element: Type,
        values: Vec<u64>,
    },
}

/// Where an `Argument::Array` was put.
pub struct Buffer {
    pub address: u64,
    pub element: Type,
    pub length: u64,
}

/// What has been put on the stack for a call.
#[derive(Default)]
pub struct Provisions {
    pub buffers: Vec<Buffer>,
    /// Where the callee leaves a struct that it returns in memory.
    pub result: Option<(u64, Type)>,
}

/// The code to start in. A launcher's frame begins with the result of its call.
pub(super) fn prepare(image: &Image, memory: &mut Memory, invocation: &Invocation) -> Result<(Code, Provisions), Stop> {
    let (graph, function) = (image.graph, invocation.function);
    let Some(given) = &invocation.arguments else {
        return Ok((decode::function(image, function), Provisions::default()));
    };
    let Detail::Function { signature, .. } = graph.detail(function) else { unreachable!("it is a function") };
    let mut caller = Caller { image, memory, given: given.iter(), provisions: Provisions::default() };

    let result_type = graph.signature(function).result.ty;
    let (mut code, mut arguments) = (Code::new(function), Vec::new());
    code.first_constant = caller.parts(result_type)?.len().max(1);
    code.constants.push(caller.address_of(function)?);
    for param in &graph.signature(function).params {
        for part in caller.parts(param.ty)? {
            arguments.push((part.ty, code.slot_count() as Slot));
            code.constants.push(caller.pass(param.passing)?);
        }
    }
    code.calls.push(Call {
        callee: code.first_constant as Slot,
        signature,
        params: graph.signature(function).params.clone(),
        arguments,
        result_type,
        used_result: result_type,
        result_width: if result_type.is_scalar() { image.width(result_type) } else { 64 },
        to: 0,
    });
    (code.steps, code.origins) = (vec![Step::Call(0)], vec![function]);
    Ok((code, caller.provisions))
}

struct Caller<'a> {
    image: &'a Image<'a>,
    memory: &'a mut Memory,
    given: std::slice::Iter<'a, Argument>,
    provisions: Provisions,
}

impl Caller<'_> {
    const ALIGNMENT: u64 = 16;

    /// The bits of the next scalar that the call passes.
    fn pass(&mut self, passing: Passing) -> Result<u64, Stop> {
        let (Passing::ByVal { ty, .. } | Passing::StructReturn(ty)) = passing else { return self.take() };
        let size = self.image.graph.types().size(ty);
        let address = self.memory.push(size, Caller::ALIGNMENT)?;
        if let Passing::StructReturn(_) = passing {
            self.provisions.result = Some((address, ty));
            return Ok(address);
        }
        for part in self.parts(ty)? {
            let bits = self.take()?;
            Image::write_bits(self.memory.write(address, size)?, part.offset, bits);
        }
        Ok(address)
    }

    fn take(&mut self) -> Result<u64, Stop> {
        match *self.given.next().expect("each scalar has its argument") {
            Argument::Bits(bits) => Ok(bits),
            Argument::Symbol(symbol) => self.address_of(symbol),
            Argument::Array { element, ref values } => {
                let (size, length) = (self.image.graph.types().size(element), values.len() as u64);
                let address = self.memory.push(size * length, Caller::ALIGNMENT)?;
                let mut places = (address..).step_by(size as usize).zip(values);
                places.try_for_each(|(place, &bits)| self.memory.store(place, size as usize, bits))?;
                self.provisions.buffers.push(Buffer { address, element, length });
                Ok(address)
            }
        }
    }

    fn address_of(&self, symbol: NodeId) -> Result<u64, Stop> {
        self.image.bits(Const::Address { symbol, offset: 0 }).map_err(Stop::unsupported)
    }

    fn parts(&self, ty: Type) -> Result<parts::Parts, Stop> {
        parts::of(self.image.graph, ty).map_err(Stop::unsupported)
    }
}
