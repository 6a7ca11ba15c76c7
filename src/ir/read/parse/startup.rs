//! Constructors and destructors. A program that starts at `main` means the same if `main` begins by calling the one
//! kind, and by handing the other to `atexit`.

use super::{Parsed, Parser};
use crate::ir::read::dialect::Liberty;
use crate::ir::read::syntax::{Name, Operand, Statement, Symbol, SymbolKind, Term};
use crate::ir::{Const, Map, Signature, Type, TypeKind};
use crate::source::Diagnostic;

/// An entry of `@llvm.global_ctors` or `@llvm.global_dtors`.
pub struct Hook<'s> {
    is_constructor: bool,
    priority: u64,
    function: Name<'s>,
}

fn refusal(at: &Name, why: &str) -> Diagnostic {
    Diagnostic::at(at.span, format!("global constructors and destructors are not supported {why}"))
}

impl<'s> Parser<'s, '_, '_> {
    /// What follows the `=` of either list.
    pub(super) fn hook_list(&mut self, name: &Name<'s>) -> Parsed<()> {
        self.expect("appending")?;
        self.expect("global")?;
        let list = self.typed_constant().map_err(|why| refusal(name, &format!("where {} in one", why.message)))?;
        self.trailer()?;
        let Term::Aggregate(entries) = list.term else { return Ok(()) };
        for entry in entries {
            let Term::Aggregate(fields) = &entry.term else { continue };
            let [priority, Operand { term: Term::Address { symbol, offset: 0 }, span, .. }, ..] = &fields[..] else {
                return Err(refusal(name, "in this form"));
            };
            self.hooks.push(Hook {
                is_constructor: name.text == "llvm.global_ctors",
                priority: priority.constant().and_then(Const::bits).unwrap_or(0),
                function: Name { text: symbol.clone(), span: *span },
            });
        }
        Ok(())
    }

    pub(super) fn call_hooks_from_main(&mut self, symbols: &mut [Symbol<'s>]) -> Parsed<()> {
        let mut hooks = std::mem::take(&mut self.hooks);
        let Some(first) = hooks.first().map(|hook| hook.function.clone()) else { return Ok(()) };
        // What is handed to `atexit` first runs last.
        hooks.sort_by_key(|hook| (hook.is_constructor, hook.priority));
        let types: Map<&str, Type> = symbols.iter().map(|symbol| (&*symbol.name.text, symbol.ty)).collect();
        let needs_atexit = !hooks[0].is_constructor;
        let (atexit, mut calls) = (Signature::new(Type::I32.into(), vec![Type::PTR.into()], false), Vec::new());
        for Hook { is_constructor, function, .. } in hooks {
            let signature = types.get(&*function.text).and_then(|&ty| self.editor.types().signature(ty));
            if signature.is_some_and(|signature| !signature.params.is_empty()) {
                return Err(refusal(&function, "with parameters"));
            }
            let address = Operand::from_symbol(function.text, function.span);
            let (call, why) = if is_constructor {
                let call =
                    self.call_instruction(Signature::new(Type::VOID.into(), Vec::new(), false), address, Vec::new());
                (call, "a constructor runs before the rest of `main`")
            } else {
                let signature = Signature { result: Type::VOID.into(), ..atexit.clone() };
                let call =
                    self.call_instruction(signature, Operand::from_symbol("atexit", function.span), vec![address]);
                (call, "a destructor runs at exit")
            };
            calls.push(Statement::new(None, function.span, (vec![call], Some(why))));
        }
        if needs_atexit {
            let ty = self.editor.intern_type(TypeKind::Function(atexit));
            self.implied.push(Symbol::implied(Name { text: "atexit".into(), span: first.span }, ty));
        }
        let runs_once = (0..self.tokens.len()).filter(|&at| self.text_at(at) == "@main").count() == 1;
        match symbols.iter_mut().find(|symbol| symbol.name.text == "main").map(|main| &mut main.kind) {
            Some(SymbolKind::Definition(main)) if runs_once => _ = main.blocks[0].statements.splice(..0, calls),
            _ => return Err(refusal(&first, "unless the module defines `main`, and does not call it")),
        }
        self.liberties.push((Liberty::Constructor, first.span));
        Ok(())
    }
}
