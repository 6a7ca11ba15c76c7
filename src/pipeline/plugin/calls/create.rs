//! New nodes.

use std::ffi::c_int;

use crate::arm::create_physical;
use crate::ir::{
    Condition, Detail, Flags, Graph, Intrinsic, Level, NewNode, NodeId, Op, Operand, Place, Role, Signature, Type,
    TypeKind, Value, print,
};
use crate::pipeline::plugin::call::Answer;
use crate::pipeline::plugin::handles::Handle;
use crate::pipeline::plugin::session::Session;
use crate::pipeline::plugin::table::{List, Text};
use crate::pipeline::plugin::{forms, shapes, types, words};

/// What a string such as `%sum = add nsw` says.
struct Spelling<'t> {
    name: Option<&'t str>,
    op: Op,
    flags: Flags,
    detail: Detail,
}

impl<'t> Spelling<'t> {
    fn parse(text: &'t str) -> Answer<Spelling<'t>> {
        let (name, text) = text.split_once('=').map_or((None, text), |(name, rest)| (Some(name), rest));
        let mut all = text.split_whitespace();
        let (op, mut flags, mut rest) = (words::opcode(all.next().unwrap_or(""))?, Flags::empty(), Vec::new());
        for word in all {
            match words::flag_for(op, word)? {
                Some(flag) => flags |= flag,
                None => rest.push(word),
            }
        }
        let detail = match (op, rest.join(" ")) {
            (Op::ICmp | Op::FCmp, word) => words::predicate(op, &word)?,
            (Op::DagIntrinsic, word) => {
                let intrinsic = Intrinsic::from_name(&format!("llvm.{word}")).filter(|it| it.is_pure());
                Detail::Intrinsic(intrinsic.ok_or_else(|| format!("`{word}` is no intrinsic such as smax or ctpop"))?)
            }
            (_, words) if op.is_arm() => match rest.first().and_then(|first| words::condition(first).ok()) {
                Some(condition) => Detail::Machine { condition, shift: words::shift(&rest[1..].join(" "))? },
                None => Detail::Machine { condition: Condition::Always, shift: words::shift(&words)? },
            },
            (_, words) if words.is_empty() => Detail::None,
            (_, words) => return Err(format!("`{words}` is no flag of `{}`", op.name()).into()),
        };
        if let Detail::Machine { condition, .. } = detail {
            flags.set(Flags::PREDICATED, shapes::is_predicate(op, condition));
        }
        Ok(Spelling { name: name.map(|name| name.trim().trim_start_matches('%')), op, flags, detail })
    }
}

impl Session<'_, '_> {
    pub fn create(&mut self, place: c_int, at: Handle, op: Text, ty: Text, list: List, count: usize) -> Answer<Handle> {
        let Spelling { name, op, flags, mut detail } = Spelling::parse(op.read("opcode")?)?;
        let stated = if ty.is_null() { None } else { Some(types::parse(self.editor, ty.read("type")?)?) };
        let (place, at) = self.place(place, at, false)?;
        let mut operands =
            list.read(count)?.into_iter().map(|it| self.operand_for(at, it)).collect::<Answer<Vec<_>>>()?;
        operands.sort_by_key(|&operand| shapes::rank(self.editor, op, operand));
        let inputs: Vec<Value> = operands.iter().filter(|it| it.is_input()).map(|it| it.value).collect();
        shapes::check_opcode(op, self.level, inputs.len())?;

        let needs_type = || format!("`{}` needs a type, and not NULL", op.name());
        let ty = match op {
            Op::Alloca | Op::GetElementPtr => {
                let element = stated.filter(|&it| self.editor.types().is_value(it));
                detail = Detail::Type(element.ok_or_else(|| format!("`{}` needs its element type", op.name()))?);
                Type::PTR
            }
            Op::Call => {
                let signature = self.signature_of_call(&inputs, stated).ok_or_else(needs_type)?;
                detail = Detail::Type(signature);
                let result = self.editor.types().signature(signature).map_or(Type::VOID, |it| it.result.ty);
                self.agree(op, stated.filter(|&it| it != signature), result)?
            }
            _ => match self.implied_type(op, &inputs, &operands) {
                // In the DAG an address is an integer too, and machine code knows only registers.
                Some(implied) if self.level == Level::Ir || implied == Type::VOID => self.agree(op, stated, implied)?,
                implied => stated.or(implied).ok_or_else(needs_type)?,
            },
        };
        let new = NewNode::new(op, ty).flags(flags).detail(detail).operands(operands);
        let namesake = self.decision.as_ref().map(|it| it.origin).filter(|&it| self.editor.op(it).is_instruction());
        let new = match (name, namesake) {
            (Some(name), _) => new.named(name),
            (None, Some(origin)) => new.named_after(origin),
            (None, None) => new,
        };
        let node = self.edit(Some(at), |rewrite| rewrite.create(place, new))?;
        // These may be given their other operands later.
        if !matches!(op, Op::Phi | Op::Switch) {
            self.check_shape(node)?;
        }
        Ok(node.into())
    }

    fn agree(&self, op: Op, stated: Option<Type>, implied: Type) -> Answer<Type> {
        let Some(stated) = stated.filter(|&stated| stated != implied) else { return Ok(implied) };
        let [stated, implied] = [stated, implied].map(|ty| print::ty(self.editor, ty));
        Err(format!("this `{}` gives {implied}, not {stated}", op.name()).into())
    }

    /// The one that is stated, or else the callee's, or else that of the arguments and the stated result.
    fn signature_of_call(&mut self, inputs: &[Value], stated: Option<Type>) -> Option<Type> {
        let graph: &Graph = self.editor;
        match graph.made_by(inputs[0], Op::Function).map(|callee| graph.detail(callee)) {
            _ if stated.is_some_and(|ty| graph.types().signature(ty).is_some()) => stated,
            Some(Detail::Function { signature, .. }) => Some(signature),
            _ => {
                let result = stated.filter(|&ty| ty == Type::VOID || graph.types().is_value(ty))?;
                let params = inputs[1..].iter().map(|&argument| graph.value_type(argument).into()).collect();
                Some(self.editor.intern_type(TypeKind::Function(Signature::new(result.into(), params, false))))
            }
        }
    }

    fn implied_type(&mut self, op: Op, inputs: &[Value], operands: &[Operand]) -> Option<Type> {
        let is_allocated = self.is_allocated();
        let graph: &Graph = self.editor;
        let type_of = |index: usize| inputs.get(index).map(|&input| graph.value_type(input));
        let written = |role| operands.iter().filter(move |it| it.role == role).map(|it| graph.value_type(it.value));
        let kind = match op {
            _ if op.is_terminator() => return Some(Type::VOID),
            Op::Store | Op::DagWriteSp | Op::DagTrap | Op::ArmPop | Op::ArmVpop => return Some(Type::VOID),
            _ if is_allocated => {
                let role = if written(Role::Write).next().is_some() { Role::Write } else { Role::ImplicitWrite };
                match written(role).collect::<Vec<_>>() {
                    types if types.len() > 1 => TypeKind::Results(types),
                    types => return Some(types.first().copied().unwrap_or(Type::VOID)),
                }
            }
            _ if forms::sets_flags(op) => return Some(Type::FLAGS),
            _ if op.is_arm() => match forms::words_given(op)? {
                count @ 2.. => TypeKind::Results(vec![Type::I32; count]),
                count => return Some(if count == 0 { Type::VOID } else { Type::I32 }),
            },
            _ if op.is_int_binary() || op.is_float_binary() => return type_of(0),
            Op::FNeg | Op::Freeze | Op::Copy | Op::Phi | Op::InsertValue | Op::InsertElement => return type_of(0),
            Op::Select => return type_of(1),
            Op::ICmp | Op::FCmp => match graph.types().lanes(type_of(0)?) {
                Some(length) => TypeKind::Vector { element: Type::I1, length },
                None => return Some(Type::I1),
            },
            Op::DagSplit | Op::DagWideMul | Op::DagSignedWideMul => TypeKind::Results(vec![Type::I32; 2]),
            Op::DagSignedHighMul => return Some(Type::I32),
            _ => return None,
        };
        Some(self.editor.intern_type(kind))
    }

    pub fn clone(&mut self, place: c_int, at: Handle, node: Handle) -> Answer<Handle> {
        let (node, (place, at)) = (self.instruction(node)?, self.place(place, at, false)?);
        let graph: &Graph = self.editor;
        if graph.op(node).is_opaque() || graph.function_of(node).is_some_and(|it| graph.level(it) != self.level) {
            return Err(format!("{} is opaque or at another level, so it cannot be cloned", self.show(node)).into());
        }
        let new = NewNode::like(graph.traits(node)).operands(graph.operands(node)).named_after(node);
        Ok(self.edit(Some(at), |rewrite| rewrite.create(place, new))?.into())
    }

    pub fn add_block(&mut self, place: c_int, at: Handle, name: Text) -> Answer<Handle> {
        let (new, (place, at)) = (NewNode::block().named(name.read("name")?), self.place(place, at, true)?);
        Ok(self.edit(Some(at), |rewrite| rewrite.create(place, new))?.into())
    }

    pub fn declare(&mut self, name: Text, signature: Text) -> Answer<Handle> {
        let (name, text) = (symbol_name(&name)?, signature.read("signature")?);
        let signature = types::parse(self.editor, text)?;
        if self.editor.types().signature(signature).is_none() {
            return Err(format!("`{text}` is no signature such as `void (i32)`").into());
        }
        let Some(existing) = self.symbol_named(name) else {
            let new = NewNode::function(signature).named_exactly(name);
            return Ok(self.edit(None, |rewrite| rewrite.create(Place::Module, new))?.into());
        };
        let spelled = |ty| print::ty(self.editor, ty);
        match self.editor.detail(existing) {
            Detail::Function { signature: has, .. } if spelled(has) == spelled(signature) => Ok(existing.into()),
            _ => Err(format!("the module already has `{}`", print::node(self.editor, existing)).into()),
        }
    }

    pub fn add_global(&mut self, name: Text, initialiser: Handle) -> Answer<Handle> {
        let (name, value) = (symbol_name(&name)?, self.value(initialiser)?);
        let contents = value.constant().ok_or_else(|| format!("{} is no constant", self.show(value)))?;
        let new = NewNode::new(Op::Global, Type::PTR).detail(Detail::Type(contents.ty())).flags(Flags::INTERNAL);
        Ok(self.edit(None, |rewrite| rewrite.create(Place::Module, new.operand(contents).named(name)))?.into())
    }

    pub fn physical(&mut self, name: Text) -> Answer<Handle> {
        let register = words::register(name.read("name")?)?;
        let function = self.function.filter(|_| self.is_allocated());
        let function = function.ok_or("registers can be named only after regalloc: at post-regalloc or pre-emit")?;
        let graph: &Graph = self.editor;
        let is_it = |&it: &NodeId| graph.flags(it).contains(Flags::PHYSICAL) && graph.register(it) == Some(register);
        if let Some(variable) = graph.variables(function).find(is_it) {
            return Ok(variable.into());
        }
        Ok(self.edit(Some(function), |rewrite| create_physical(rewrite, function, register))?.into())
    }
}

fn symbol_name(name: &Text) -> Answer<&str> {
    match name.read("name")?.trim_start_matches('@') {
        name if name.bytes().all(|byte| byte.is_ascii_digit()) => Err(format!("`{name}` cannot be a name").into()),
        name => Ok(name),
    }
}
