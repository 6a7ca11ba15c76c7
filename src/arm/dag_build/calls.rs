//! Arguments, calls and returns, by the calling convention. Narrow integers travel as whole words.

use super::{Chain, resize};
use crate::arm::abi::{self, Arguments, Location};
use crate::arm::refusal;
use crate::ir::{
    Const, Detail, Editor, Extension, FrameArea, FrameSlot, Graph, Intrinsic, NewNode, NodeId, Op, Operand, Param,
    Place, Register, Rewrite, Routine, Signature, Type, TypeKind, Value, because, print,
};
use crate::source::Diagnostic;

fn check_fits(graph: &Graph, node: NodeId, ty: Type) -> Result<(), Diagnostic> {
    match ty.int_bits() {
        Some(33..) => Err(refusal(graph, node, format!("passing or returning {}", print::ty(graph, ty)))),
        _ => Ok(()),
    }
}

fn word_type(ty: Type) -> Type {
    if ty.is_int() { Type::I32 } else { ty }
}

fn widen(rewrite: &mut Rewrite, before: NodeId, value: Value, extension: Extension) -> Value {
    resize(rewrite, before, value, Type::I32, if extension == Extension::Sign { Op::SExt } else { Op::ZExt })
}

fn slot(area: FrameArea, offset: u32, size: u32) -> NewNode<'static> {
    NewNode::new(Op::Slot, Type::PTR).detail(Detail::Slot(FrameSlot { area, size, offset }))
}

pub fn receive_arguments(editor: &mut Editor, function: NodeId) -> Result<(), Diagnostic> {
    if editor.signature(function).variadic {
        return Err(refusal(editor, function, "defining a variadic function"));
    }
    let is_wide_main = editor.types().pointer_bytes() == 8 && editor.name(function) == "main";
    if let Some(reader) =
        editor.arguments(function).skip(1).find_map(|it| editor.uses(it).last()).filter(|_| is_wide_main)
    {
        // The system lays out that array, and with 32-bit pointers.
        return Err(refusal(editor, reader.user, "using `argv` in IR that has 64-bit pointers")
            .help("give clang `--target=armv7a-linux-gnueabihf`"));
    }
    let first = editor.body(function).next().expect("the function is defined");
    let mut locations = Arguments::new(false);
    for argument in editor.arguments(function).collect::<Vec<_>>() {
        let ty = editor.ty(argument);
        check_fits(editor, argument, ty)?;
        let location = locations.place(ty);
        let mut rewrite = match location {
            Location::Register(register) => editor.rewrite(argument, because!("{} arrives in {}", argument, register)),
            _ => editor.rewrite(argument, because!("{} arrives on the stack: its registers are taken", argument)),
        };
        let mut word = argument;
        if let Location::Register(register) = location {
            rewrite.change(argument, |traits| (traits.ty, traits.detail) = (word_type(ty), Detail::Register(register)));
        } else if let Location::Stack(offset) = location
            && rewrite.is_used(argument)
        {
            // Nothing writes this slot, so its load needs no chain.
            let size = if ty == Type::DOUBLE { 8 } else { 4 };
            let home =
                rewrite.create(Place::EndOf(function), slot(FrameArea::Incoming, offset, size).named("incoming"));
            let load = NewNode::new(Op::Load, word_type(ty)).operand(home).named_after(argument);
            word = rewrite.create(Place::Before(first), load);
            rewrite.replace_uses(argument, word);
        }
        if word_type(ty) != ty && rewrite.is_used(word) {
            let narrow = NewNode::new(Op::Trunc, ty).operand(word).named_after(argument);
            let narrow = rewrite.create(Place::Before(first), narrow);
            rewrite.replace_uses_if(word.into(), narrow.into(), |_, it| it.user != narrow);
        }
    }
    Ok(())
}

pub fn lower_return(editor: &mut Editor, function: NodeId, ret: NodeId, chain: &mut Chain) -> Result<(), Diagnostic> {
    let (value, result) = (editor.input(ret, 0), editor.signature(function).result);
    check_fits(editor, ret, result.ty)?;
    let register = abi::result_register(result.ty);
    let mut rewrite =
        editor.rewrite(ret, because!("{} is returned in {}, after all the block's effects", value, register));
    let word = widen(&mut rewrite, ret, value, result.extension);
    rewrite.set_operand(ret, 0, Operand::pinned(word, register));
    chain.write(&mut rewrite, ret);
    Ok(())
}

/// The bottom of the frame, which all of a function's calls share for their stack arguments.
pub struct OutgoingArea {
    function: NodeId,
    slot: Option<NodeId>,
    size: u32,
}

impl OutgoingArea {
    pub fn new(function: NodeId) -> OutgoingArea {
        OutgoingArea { function, slot: None, size: 0 }
    }

    fn at_least(&mut self, rewrite: &mut Rewrite, size: u32) -> NodeId {
        self.size = self.size.max(size);
        let new = slot(FrameArea::Outgoing, 0, self.size).named("outgoing");
        let node = *self.slot.get_or_insert_with(|| rewrite.create(Place::EndOf(self.function), new));
        let area = FrameSlot { area: FrameArea::Outgoing, size: self.size, offset: 0 };
        rewrite.change(node, |traits| traits.detail = Detail::Slot(area));
        node
    }
}

pub fn lower_call(
    editor: &mut Editor,
    call: NodeId,
    chain: &mut Chain,
    outgoing: &mut OutgoingArea,
) -> Result<(), Diagnostic> {
    let (callee, arguments) = callee_and_arguments(editor, call)?;
    let (ty, is_variadic) = (editor.ty(call), signature_of_callee(editor, call).variadic);
    let mut convention = Arguments::new(is_variadic);
    let locations: Vec<Location> = arguments.iter().map(|(_, param)| convention.place(param.ty)).collect();
    let two_words = editor.intern_type(TypeKind::Results(vec![Type::I32; 2]));

    let reason = match convention.stack_bytes {
        0 => because!("the call to {} passes its arguments in registers", callee),
        bytes => because!("the call to {} passes what it can in registers, and {} bytes on the stack", callee, bytes),
    };
    let mut rewrite = editor.rewrite(call, reason);
    let mut new = NewNode::new(Op::DagCall, word_type(ty)).operand(callee);
    let mut stores = Vec::new();
    for ((value, param), location) in arguments.into_iter().zip(locations) {
        let value = widen(&mut rewrite, call, value, param.extension);
        match location {
            Location::Register(register @ Register::Core(_)) if param.ty == Type::FLOAT => {
                let bits = rewrite.create(Place::Before(call), NewNode::new(Op::Bitcast, Type::I32).operand(value));
                new = new.operand(Operand::pinned(bits.into(), register));
            }
            Location::Register(register) => new = new.operand(Operand::pinned(value, register)),
            Location::Pair(low) => {
                let words = rewrite.create(Place::Before(call), NewNode::new(Op::DagSplit, two_words).operand(value));
                let word = |index: u8| Operand::pinned(Value::result(words, index.into()), Register::Core(low + index));
                new = new.operands([word(0), word(1)]);
            }
            Location::Stack(offset) => {
                let area = outgoing.at_least(&mut rewrite, convention.stack_bytes);
                let address = NewNode::binary(Op::Add, Type::PTR, area, Value::i32(offset as i32));
                let address = rewrite.create(Place::Before(call), address);
                // Only calls touch this area, so the store need wait for nothing else.
                let store = NewNode::store(value, address).operands(chain.last_call.map(Value::Chain));
                stores.push(Value::Chain(rewrite.create(Place::Before(call), store)));
            }
        }
    }

    let lowered = rewrite.create(Place::Before(call), new.operands(stores).taking_name_of(call));
    chain.write(&mut rewrite, lowered);
    chain.last_call = Some(lowered);
    let result =
        if rewrite.is_used(call) { resize(&mut rewrite, call, lowered.into(), ty, Op::ZExt) } else { lowered.into() };
    rewrite.replace(call, result);
    Ok(())
}

/// A call's own type may omit the `...` or a `signext`, but it is the callee that reads the arguments. Only a
/// declaration with no named parameter, which is C's `int f()`, says less than the call.
fn signature_of_callee(graph: &Graph, call: NodeId) -> &Signature {
    let declared = graph.callee(call).map(|callee| graph.signature(callee));
    declared.filter(|it| !(it.variadic && it.params.is_empty())).unwrap_or(graph.signature(call))
}

fn callee_and_arguments(graph: &Graph, call: NodeId) -> Result<(Value, Vec<(Value, Param)>), Diagnostic> {
    let signature = signature_of_callee(graph, call);
    let param = |(index, value): (usize, Value)| {
        let mut stated = [graph.signature(call), signature].into_iter().filter_map(|it| it.params.get(index).copied());
        (value, stated.find(|param| param.extension != Extension::None).unwrap_or(graph.value_type(value).into()))
    };
    let arguments: Vec<(Value, Param)> = graph.inputs(call).skip(1).enumerate().map(param).collect();
    let name = graph.callee(call).map(|callee| graph.name(callee)).unwrap_or_default();
    if let Some(intrinsic) = Intrinsic::from_name(&name) {
        // The length is cut to a word as it is passed.
        let (routine, order) = match intrinsic {
            Intrinsic::Memset => (Routine::Memset, [0, 2, 1]),
            Intrinsic::Memcpy => (Routine::Memcpy, [0, 1, 2]),
            Intrinsic::Memmove => (Routine::Memmove, [0, 1, 2]),
            _ => return Err(refusal(graph, call, &format!("`{name}`"))),
        };
        return Ok((Const::Routine(routine).into(), order.map(|index| arguments[index]).to_vec()));
    }
    if signature.variadic && signature.result.ty.is_float() {
        return Err(refusal(graph, call, "calling a variadic function that returns a float"));
    }
    let types = arguments.iter().map(|(_, param)| param.ty);
    types.chain([graph.ty(call)]).try_for_each(|ty| check_fits(graph, call, ty))?;
    Ok((graph.input(call, 0), arguments))
}
