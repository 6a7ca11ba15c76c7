//! What the module holds beside code: globals, and the heads of functions.

use super::{Lowerer, local_name};
use crate::frontend::program::{FunctionId, Origin, Storage, Variable, VariableId};
use crate::frontend::types::{Arithmetic, CType};
use crate::ir::{
    Const, Detail, Extension, Flags, NewNode, NodeId, Op, Param, Place, Signature, Type, TypeKind, because,
};
use crate::source::{Language, Span};

impl Lowerer<'_, '_> {
    pub(super) fn create_globals(&mut self) {
        for (id, variable) in self.program.variables.iter().filter(|(_, it)| it.storage != Storage::Stack) {
            self.addresses[id] = Some(self.create_global(variable));
        }
    }

    fn create_global(&mut self, variable: &Variable) -> NodeId {
        let &Variable { name, span, storage, .. } = variable;
        let is_defined = !matches!(storage, Storage::Global { is_defined: false, .. });
        let (name, is_internal, reason) = match storage {
            _ if !is_defined => (name.into(), false, because!("{} is `extern`: another file holds it", span)),
            Storage::Global { is_static, .. } => {
                let is_internal = is_static || self.language == Language::SysY;
                let reason =
                    because!("{} is outside any function, so it is a global, set before the program starts", span);
                (symbol_name(name, is_internal), is_internal, reason)
            }
            Storage::StaticIn(function) => {
                let reason = because!("{} is `static`: it keeps its value between calls, so it is a global", span);
                (format!("{}.{name}", self.program.functions[function].name), true, reason)
            }
            _ => (name.into(), true, because!("the string {} is a constant array of bytes that ends in a zero", span)),
        };
        let mut flags = Flags::empty();
        flags.set(Flags::INTERNAL, is_internal);
        flags.set(Flags::CONSTANT, variable.is_const);
        let ty = self.ir_type(&variable.ty);
        let contents =
            is_defined.then(|| self.constant(&variable.ty, variable.contents.as_deref().unwrap_or_default()));
        let global = NewNode::new(Op::Global, Type::PTR).detail(Detail::Type(ty)).flags(flags).operands(contents);
        self.editor.rewrite_at(span, reason).create(Place::Module, global.named(&name))
    }

    /// The object of type `ty` in which all of `elements` lie. Its cost does not depend on the zeros at its end.
    fn constant(&mut self, ty: &CType, elements: &[(u64, Const)]) -> Const {
        let ir_type = self.ir_type(ty);
        let CType::Array(row, Some(length)) = ty else {
            return elements.first().map_or(Const::zero(ir_type), |&(_, value)| value);
        };
        let (stride, zero, mut rows) = (row.scalar_count(), Const::zero(self.ir_type(row)), Vec::new());
        for group in elements.chunk_by(|one, next| one.0 / stride == next.0 / stride) {
            rows.resize((group[0].0 / stride % u64::from(*length)) as usize, zero);
            rows.push(self.constant(row, group));
        }
        self.editor.aggregate(ir_type, rows)
    }

    /// The definitions in source order, then whatever else is called.
    pub(super) fn create_functions(&mut self) {
        let program = self.program;
        for definition in &program.definitions {
            self.create_function(definition.function, &definition.parameters);
        }
        for (id, _) in program.functions.iter().filter(|(_, it)| it.is_called && it.origin != Origin::Definition) {
            self.create_function(id, &[]);
        }
    }

    fn create_function(&mut self, id: FunctionId, parameters: &[VariableId]) {
        let declared = &self.program.functions[id];
        let signature = Signature {
            extras: Vec::new(),
            result: self.param(&declared.ty.result),
            params: declared.ty.parameters.iter().map(|ty| self.param(ty)).collect(),
            variadic: declared.ty.variadic,
        };
        let signature = self.editor.intern_type(TypeKind::Function(signature));
        let is_internal = declared.origin == Origin::Definition
            && declared.name != "main"
            && (declared.is_static || self.language == Language::SysY);
        let reason = match declared.origin {
            Origin::Definition => because!("{} defines a function", declared.span),
            Origin::RunTime => because!("{} is in the SysY run time, so the module only declares it", declared.span),
            _ => because!("{} is called but not defined here, so the module only declares it", declared.span),
        };
        let name = symbol_name(declared.name, is_internal);
        let new = NewNode::function(signature).flags(if is_internal { Flags::INTERNAL } else { Flags::empty() });
        let function = self.editor.rewrite_at(declared.span, reason).create(Place::Module, new.named(&name));
        self.functions[id] = Some(function);
        for &parameter in parameters {
            let Variable { name, span, ref ty, .. } = self.program.variables[parameter];
            let reason = match ty {
                CType::Pointer(_) => because!("{} arrives as the address of the array's first element", span),
                _ => because!("{} arrives as an argument of {}", span, function),
            };
            let argument = NewNode::new(Op::Argument, self.ir_type(ty)).named(local_name(name));
            self.editor.rewrite_at(span, reason).create(Place::EndOf(function), argument);
        }
    }

    fn param(&mut self, ty: &CType) -> Param {
        let extension = match *ty {
            CType::Arithmetic(Arithmetic::Int { bits: ..32, signed: true }) => Extension::Sign,
            CType::Arithmetic(Arithmetic::Int { bits: ..32, signed: false }) => Extension::Zero,
            _ => Extension::None,
        };
        Param { extension, ..self.ir_type(ty).into() }
    }

    /// Declares `llvm.memset` when `span` is the first to need it.
    pub(super) fn memset(&mut self, span: Span) -> NodeId {
        *self.memset.get_or_insert_with(|| {
            let params = [Type::PTR, Type::I8, Type::I32, Type::I1].map(Param::from).into();
            let signature = Signature { extras: Vec::new(), result: Type::VOID.into(), params, variadic: false };
            let function = NewNode::function(self.editor.intern_type(TypeKind::Function(signature)));
            let reason = because!("{} needs LLVM's intrinsic that fills memory", span);
            self.editor.rewrite_at(span, reason).create(Place::Module, function.named("llvm.memset.p0.i32"))
        })
    }
}

/// Back ends turn intrinsics into calls to the C library, which a symbol of the same name in this file would capture.
fn symbol_name(name: &str, is_internal: bool) -> String {
    if is_internal && matches!(name, "memset" | "memcpy" | "memmove") { format!("{name}.own") } else { name.into() }
}
