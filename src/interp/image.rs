//! The linker's and loader's job: an address for each function and global, and the globals' first contents.

use super::Stop;
use super::library::data;
use super::memory::{GUARD_BYTES, Memory};
use crate::ir::{Const, Flags, Graph, Map, NodeId, Op, Routine, Type, print, truncate};

/// With the stack, this keeps every address within 32 bits.
const MAX_GLOBAL_BYTES: u64 = 2 << 30;

/// A function's address leads to no memory. It only tells functions apart.
const FUNCTION_BYTES: u64 = 4;

pub struct Image<'g> {
    pub graph: &'g Graph,
    /// In order of address.
    pub functions: Vec<NodeId>,
    /// A global that is only declared has none, unless it is the library's.
    addresses: Map<NodeId, u64>,
    /// Why each global that is defined but has no address was left out. Only the code that uses one is stopped.
    left_out: Map<NodeId, String>,
    /// The functions that the linker would take for routines of the same names.
    own_routines: Map<String, NodeId>,
}

impl<'g> Image<'g> {
    /// Leaves `gap` unused bytes before each global.
    pub fn load(graph: &'g Graph, stack_bytes: u64, gap: u64) -> (Image<'g>, Memory) {
        let functions: Vec<NodeId> = graph.functions().collect();
        let addresses = functions.iter().copied().zip((GUARD_BYTES..).step_by(FUNCTION_BYTES as usize)).collect();
        let start = GUARD_BYTES + FUNCTION_BYTES * functions.len() as u64;
        let visible = graph.defined_functions().filter(|&function| !graph.flags(function).contains(Flags::INTERNAL));
        let own_routines =
            visible.map(|it| (graph.name(it), it)).filter(|it| Routine::might_be_called(&it.0)).collect();
        let mut image = Image { graph, functions, addresses, left_out: Map::default(), own_routines };

        let defined = || graph.globals().filter_map(|global| Some((global, graph.initialiser(global)?)));
        let is_constant = |&(global, _): &(NodeId, Const)| graph.flags(global).contains(Flags::CONSTANT);
        let first_writable = image.place(start, gap, defined().filter(is_constant));
        let end = image.place(first_writable, gap, defined().filter(|global| !is_constant(global)));

        let declared = graph.globals().filter(|&global| graph.initialiser(global).is_none());
        image.addresses.extend(declared.filter_map(|global| Some((global, data::variable(&graph.name(global))?))));

        let mut memory = Memory::new(start..end, stack_bytes);
        data::initialise(&mut memory);
        let mut incomplete = Vec::new();
        for (global, contents) in defined() {
            let Some(&address) = image.addresses.get(&global) else { continue };
            let bytes = memory.write(address, graph.types().size(contents.ty())).expect("a global is in memory");
            incomplete.extend(image.encode(contents, bytes).err().map(|why| (global, why)));
        }
        image.leave_out(incomplete);
        memory.protect_below(first_writable);
        (image, memory)
    }

    /// Leaves out each of `globals`, for its reason, and every global from which pointers lead to one.
    fn leave_out(&mut self, mut globals: Vec<(NodeId, String)>) {
        if globals.is_empty() {
            return;
        }
        let (graph, mut holders) = (self.graph, Map::<NodeId, Vec<NodeId>>::default());
        for global in graph.globals() {
            graph.symbols_in(global).into_iter().for_each(|symbol| holders.entry(symbol).or_default().push(global));
        }
        while let Some((global, why)) = globals.pop() {
            if self.addresses.remove(&global).is_some() {
                self.left_out.insert(global, format!("{} cannot be initialised: {why}", print::value(graph, global)));
                globals.extend(holders.remove(&global).into_iter().flatten().map(|holder| (holder, why.clone())));
            }
        }
    }

    /// Returns the address after the last of them.
    fn place(&mut self, mut end: u64, gap: u64, globals: impl Iterator<Item = (NodeId, Const)>) -> u64 {
        let (graph, types) = (self.graph, self.graph.types());
        for (global, contents) in globals {
            let address =
                (end + gap).next_multiple_of(graph.traits(global).align().unwrap_or(types.align(contents.ty())));
            let after = address.saturating_add(types.size(contents.ty()).max(1));
            if after > MAX_GLOBAL_BYTES {
                let (name, limit) = (print::value(graph, global), MAX_GLOBAL_BYTES >> 30);
                self.left_out.insert(global, format!("with {name}, the globals exceed {limit} GiB"));
            } else {
                self.addresses.insert(global, address);
                end = after;
            }
        }
        end
    }

    /// Writes `constant` over zeros. Zeros are not written, so that a vast empty array touches no page.
    fn encode(&self, constant: Const, bytes: &mut [u8]) -> Result<(), String> {
        let (ty, types) = (constant.ty(), self.graph.types());
        if ty.is_scalar() {
            let size = types.size(ty) as usize;
            bytes[..size].copy_from_slice(&self.bits(constant)?.to_le_bytes()[..size]);
            return Ok(());
        }
        // A vector's lanes are packed without padding.
        if types.lanes(ty).is_some() {
            for (index, &lane) in (0..).zip(self.graph.elements(constant)) {
                Image::write_bits(bytes, index * types.bits(types.lane(ty)), self.bits(lane)?);
            }
            return Ok(());
        }
        let mut members = self.graph.elements(constant).iter().zip(types.members(ty));
        members.try_for_each(|(&member, (_, offset))| self.encode(member, &mut bytes[offset as usize..]))
    }

    /// Writes `bits` over zeros, from bit `offset` on.
    pub fn write_bits(bytes: &mut [u8], offset: u64, bits: u64) {
        let shifted = (u128::from(bits) << (offset % 8)).to_le_bytes();
        bytes[(offset / 8) as usize..].iter_mut().zip(shifted).for_each(|(byte, new)| *byte |= new);
    }

    /// What a register holds for a scalar constant. `undef` and `poison` are zero.
    pub fn bits(&self, constant: Const) -> Result<u64, String> {
        let Const::Address { symbol, offset } = constant else { return Ok(constant.bits().unwrap_or(0)) };
        match self.addresses.get(&symbol) {
            Some(address) => Ok(truncate(address.wrapping_add_signed(offset), self.width(Type::PTR))),
            None if self.left_out.contains_key(&symbol) => Err(self.left_out[&symbol].clone()),
            None => Err(format!("the global {} is declared but not defined", print::value(self.graph, symbol))),
        }
    }

    /// The bits in a value of a scalar type.
    pub fn width(&self, ty: Type) -> u32 {
        ty.int_bits().unwrap_or(8 * self.graph.types().size(ty) as u32)
    }

    /// The position in `functions` of the one at `address`.
    #[inline]
    pub fn function_at(&self, address: u64) -> Option<usize> {
        let offset = address.checked_sub(GUARD_BYTES).filter(|offset| offset.is_multiple_of(FUNCTION_BYTES))?;
        usize::try_from(offset / FUNCTION_BYTES).ok().filter(|&index| index < self.functions.len())
    }

    pub fn own_routine(&self, routine: Routine) -> Option<NodeId> {
        self.own_routines.get(routine.symbol()).copied()
    }

    pub fn is_set_aside(&self, function: NodeId) -> bool {
        self.graph.flags(function).contains(Flags::REFUSED)
    }

    /// What stops a call of a function that has no code to run.
    pub fn why_missing(&self, function: NodeId) -> Stop {
        let name = print::value(self.graph, function);
        Stop::Unsupported(match self.is_set_aside(function) {
            true => format!("the function {name} cannot run: a pass refused it, so it was set aside"),
            false => format!("the function {name} is not defined, and is not in the run-time library"),
        })
    }

    pub fn is_symbol(&self, node: NodeId) -> bool {
        matches!(self.graph.op(node), Op::Global | Op::Function)
    }
}
