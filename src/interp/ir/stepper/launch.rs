//! Calls a function with arguments of the user's, from a scrap of code that does nothing else.

use crate::interp::Stop;
use crate::interp::image::Image;
use crate::interp::ir::code::{Call, Code, Slot, Step};
use crate::interp::ir::{decode, parts};
use crate::interp::memory::Memory;
use crate::ir::{Const, Detail, NodeId, Type};

#[derive(Clone, Debug)]
pub struct Invocation {
    pub function: NodeId,
    /// One for each scalar of its parameters. With `None`, the function is `main`, started as a program is.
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

/// The code to start in. A launcher's frame begins with the result of its call.
pub(super) fn prepare(
    image: &Image,
    memory: &mut Memory,
    invocation: &Invocation,
) -> Result<(Code, Vec<Buffer>), Stop> {
    let (graph, function) = (image.graph, invocation.function);
    let Some(given) = &invocation.arguments else { return Ok((decode::function(image, function), Vec::new())) };
    let Detail::Function { signature, .. } = graph.detail(function) else { unreachable!("it is a function") };
    let address_of = |symbol| image.bits(Const::Address { symbol, offset: 0 }).map_err(Stop::unsupported);
    let scalars = |ty| parts::of(graph, ty).map_err(Stop::unsupported);

    let result_type = graph.signature(function).result.ty;
    let (mut code, mut buffers, mut arguments) = (Code::new(function), Vec::new(), Vec::new());
    code.first_constant = scalars(result_type)?.len().max(1);
    code.constants.push(address_of(function)?);
    let mut given = given.iter();
    for param in &graph.signature(function).params {
        for (part, argument) in scalars(param.ty)?.iter().zip(&mut given) {
            arguments.push((part.ty, code.slot_count() as Slot));
            code.constants.push(match *argument {
                Argument::Bits(bits) => bits,
                Argument::Symbol(symbol) => address_of(symbol)?,
                Argument::Array { element, ref values } => {
                    let (size, length) = (graph.types().size(element), values.len() as u64);
                    let address = memory.push(size * length, 16)?;
                    let mut places = (address..).step_by(size as usize).zip(values);
                    places.try_for_each(|(place, &bits)| memory.store(place, size as usize, bits))?;
                    buffers.push(Buffer { address, element, length });
                    address
                }
            });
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
    Ok((code, buffers))
}
