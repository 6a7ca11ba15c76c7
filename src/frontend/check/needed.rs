//! What can be settled only at the end of the file: which functions and globals the module needs, and whether each
//! of those has what it needs itself.

use super::Checker;
use crate::frontend::program::{Entity, FunctionId, Origin, Storage};
use crate::frontend::types::Length;
use crate::frontend::{headers, unsupported};
use crate::ir::Map;
use crate::source::Diagnostic;

impl Checker<'_> {
    pub(super) fn finish_module(&mut self) {
        self.mark_needed();
        let mut errors = Vec::new();
        for function in self.program.functions.values().filter(|it| it.is_needed && it.origin != Origin::Definition) {
            let (name, span) = (function.name, function.span);
            if function.is_static {
                errors.push(Diagnostic::at(span, format!("`{name}` is static, but is never defined")));
            } else if function.origin == Origin::Implicit {
                let error = Diagnostic::at(span, format!("the function `{name}` is not declared"));
                errors.push(error.help(match headers::declaring(name) {
                    Some(header) => format!("add `#include <{header}>`"),
                    None => "declare it before its first call, or `#include` its header".into(),
                }));
            }
        }
        for variable in self.program.variables.values_mut() {
            match (variable.storage, variable.ty.element()) {
                (Storage::Global { is_defined: true, .. }, _) if variable.ty.is_complete() => {}
                // C11 6.9.2: an array whose length no declaration gives has one element.
                (Storage::Global { is_defined: true, .. }, Some(element)) => {
                    variable.ty = element.clone().array(Length::Fixed(1))
                }
                (Storage::Global { is_defined: true, .. }, None) => {
                    errors.push(Diagnostic::at(
                        variable.span,
                        format!("the type of `{}` is never completed", variable.name),
                    ));
                }
                _ => {}
            }
        }
        errors.extend(self.shared_thread_local());
        errors.into_iter().for_each(|error| self.report(error));
    }

    /// All that is defined is kept, but an `inline` function, and anything `static` in a header, only if used.
    fn mark_needed(&mut self) {
        let mut uses: Map<Option<FunctionId>, Vec<Entity>> = Map::default();
        self.uses.iter().for_each(|&(user, used)| uses.entry(user).or_default().push(used));
        let mut pending = uses.remove(&None).unwrap_or_default();
        let functions = self.program.functions.iter().filter(|(_, it)| {
            it.origin == Origin::Definition && !it.is_only_inline && (!it.is_static || it.span.is_in_main_file())
        });
        pending.extend(functions.map(|(id, _)| Entity::Function(id)));
        let variables = self.program.variables.iter().filter(|(_, it)| {
            matches!(it.storage, Storage::Global { is_defined: true, is_static } if !is_static || it.span.is_in_main_file())
        });
        pending.extend(variables.map(|(id, _)| Entity::Variable(id)));
        while let Some(entity) = pending.pop() {
            match entity {
                Entity::Variable(id) => self.program.variables[id].is_needed = true,
                Entity::Function(id) => {
                    self.program.functions[id].is_needed = true;
                    pending.extend(uses.remove(&Some(id)).unwrap_or_default());
                }
            }
        }
    }

    /// With one thread, a thread-local variable is a plain one, unless another file holds it.
    fn shared_thread_local(&self) -> Option<Diagnostic> {
        let mut functions = self.program.functions.values();
        let has_threads =
            functions.any(|it| it.is_needed && matches!(it.name, "pthread_create" | "thrd_create" | "clone"));
        let (_, span) = self.thread_locals.iter().find(|(entity, _)| {
            let Entity::Variable(id) = *entity else { return false };
            let variable = &self.program.variables[id];
            variable.is_needed && (has_threads || matches!(variable.storage, Storage::Global { is_defined: false, .. }))
        })?;
        Some(unsupported(*span, "`_Thread_local` variables of another file, or in a program that starts threads,"))
    }
}
