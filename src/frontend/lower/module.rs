//! What the module holds beside code: globals, and the heads of functions.

use super::convention::Route;
use super::{Lowerer, local_name};
use crate::frontend::program::{FunctionId, Known, Origin, Storage, Variable, VariableId};
use crate::ir::{Const, Detail, Flags, NewNode, NodeId, Op, Place, Type, because};
use crate::source::Language;

impl Lowerer<'_, '_> {
    /// The globals, then the definitions in source order, then whatever other functions are used.
    pub(super) fn create_symbols(&mut self) {
        let program = self.program;
        let globals = || program.variables.iter().filter(|(_, it)| it.is_needed && !it.is_on_stack());
        // Without a `main`, SysY is not a whole program, and what it leaves in its globals is its point.
        let is_library = self.language == Language::SysY && program.functions.values().all(|it| it.name != "main");
        for (id, variable) in globals() {
            self.addresses[id] = Some(self.create_global(variable, is_library));
        }
        for definition in program.definitions.iter().filter(|it| program.functions[it.function].is_needed) {
            self.create_function(definition.function, &definition.parameters);
        }
        for (id, _) in program.functions.iter().filter(|(_, it)| it.is_needed && it.origin != Origin::Definition) {
            self.create_function(id, &[]);
        }
        for (id, variable) in globals().filter(|(_, it)| holds_address(it)) {
            let (global, (contents, align)) = (self.slot(id), self.first_contents(variable));
            let mut rewrite =
                self.editor.rewrite(global, because!("{} holds addresses, which are all known by now", global));
            rewrite.add_operand(global, contents);
            rewrite.change(global, |traits| {
                (traits.detail, traits.align_log2) = (Detail::Type(contents.ty()), align.map(|it| it.ilog2() as u8));
            });
        }
    }

    fn create_global(&mut self, variable: &Variable, is_in_library: bool) -> NodeId {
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
            Storage::Literal => (name.into(), true, because!("{} is outside any function, so it is a global", span)),
            _ => (name.into(), true, because!("the string {} is a constant array of bytes that ends in a zero", span)),
        };
        let mut flags = Flags::empty();
        flags.set(Flags::INTERNAL, is_internal);
        flags.set(Flags::KEPT, is_internal && is_in_library);
        flags.set(Flags::CONSTANT, variable.never_changes());
        let first = (is_defined && !holds_address(variable)).then(|| self.first_contents(variable));
        let (contents, align) = first.unzip();
        let ty = contents.map_or_else(|| self.step_type(&variable.ty), Const::ty);
        let global = NewNode::new(Op::Global, Type::PTR).detail(Detail::Type(ty)).flags(flags).operands(contents);
        self.editor.rewrite_at(span, reason).create(Place::Module, global.aligned(align.flatten()).named(&name))
    }

    /// What the global starts as, and its alignment if the type of that does not imply it.
    fn first_contents(&mut self, variable: &Variable) -> (Const, Option<u64>) {
        let contents = self.contents(&variable.ty, 0, variable.contents.as_deref().unwrap_or_default());
        (contents, self.unusual_align(contents.ty(), variable.align()))
    }

    fn create_function(&mut self, id: FunctionId, parameters: &[VariableId]) {
        let declared = &self.program.functions[id];
        let signature = self.signature(&declared.ty, &[]);
        let is_internal = declared.origin == Origin::Definition
            && declared.name != "main"
            && (declared.is_static || declared.is_only_inline || self.language == Language::SysY);
        let reason = match declared.origin {
            Origin::Definition => because!("{} defines a function", declared.span),
            Origin::RunTime => because!("{} is in the SysY run time, so the module only declares it", declared.span),
            _ => because!("{} is called but not defined here, so the module only declares it", declared.span),
        };
        let name = symbol_name(declared.name, is_internal);
        let mut flags = self.wishes.get(declared.name).copied().unwrap_or_default();
        flags.set(Flags::INTERNAL, is_internal);
        // SysY cannot say `static`, so its author expects to find every function in the output.
        flags.set(Flags::KEPT, is_internal && self.language == Language::SysY);
        let new = NewNode::function(signature).flags(flags);
        let function = self.editor.rewrite_at(declared.span, reason).create(Place::Module, new.named(&name));
        self.functions[id] = Some(function);
        if let (Route::Memory(_), Origin::Definition) = (self.result_route(&declared.ty), declared.origin) {
            let reason =
                because!("the result of {} is too large for registers, so its caller says where it goes", function);
            let argument = NewNode::new(Op::Argument, Type::PTR).named("agg.result");
            self.editor.rewrite_at(declared.span, reason).create(Place::EndOf(function), argument);
        }
        for (&parameter, ty) in parameters.iter().zip(&declared.ty.parameters) {
            let Variable { name, span, storage, .. } = self.program.variables[parameter];
            let route = self.argument_route(ty, declared.ty.variadic);
            let Some(param) = route.param() else { continue };
            let reason = match route {
                _ if storage == Storage::ArrayParameter => {
                    because!("{} arrives as the address of the array's first element", span)
                }
                Route::Memory(_) => {
                    because!("{} is too large for registers, and arrives as the address of a copy", span)
                }
                _ => because!("{} arrives as an argument of {}", span, function),
            };
            let name =
                format!("{}{}", local_name(name), if matches!(route, Route::Coerced(_)) { ".coerce" } else { "" });
            let argument = NewNode::new(Op::Argument, param.ty).named(&name);
            self.editor.rewrite_at(span, reason).create(Place::EndOf(function), argument);
        }
    }
}

/// Its contents must wait until every global and function exists.
fn holds_address(variable: &Variable) -> bool {
    variable.contents.iter().flatten().any(|element| matches!(element.value, Known::Address(..)))
}

/// Back ends turn intrinsics into calls to the C library, which a symbol of the same name in this file would capture.
fn symbol_name(name: &str, is_internal: bool) -> String {
    if is_internal && matches!(name, "memset" | "memcpy" | "memmove") { format!("{name}.own") } else { name.into() }
}
