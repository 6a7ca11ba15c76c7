//! Calls of SysY's run time. Its functions have known types, so a missing or loose declaration can be put right.

use std::borrow::Cow;

use super::dialect::Liberty;
use super::numbering::Body;
use super::syntax::{Instruction, Module, Name, Statement, Symbol, SymbolKind, Term};
use crate::ir::{Detail, Editor, Intrinsic, Map, Op, Set, Signature, Type, TypeKind};

fn signature_of(name: &str) -> Option<Signature> {
    let (result, params): (Type, &[Type]) = match name {
        "getint" | "getch" => (Type::I32, &[]),
        "getfloat" => (Type::FLOAT, &[]),
        "getarray" | "getfarray" => (Type::I32, &[Type::PTR]),
        "putint" | "putch" | "_sysy_starttime" | "_sysy_stoptime" => (Type::VOID, &[Type::I32]),
        "putfloat" => (Type::VOID, &[Type::FLOAT]),
        "putarray" | "putfarray" => (Type::VOID, &[Type::I32, Type::PTR]),
        "putstr" | "putf" => (Type::VOID, &[Type::PTR]),
        "starttime" | "stoptime" => (Type::VOID, &[]),
        _ => return None,
    };
    Some(Signature {
        extras: Vec::new(),
        result: result.into(),
        params: params.iter().map(|&it| it.into()).collect(),
        variadic: name == "putf",
    })
}

/// Gives each run-time function that is called, and its calls, its true type. One with a call that the true type
/// does not explain is left as it is written, for the verifier and the interpreter to judge.
pub fn settle_calls(module: &mut Module, editor: &mut Editor, is_excerpt: bool) {
    let mut declared: Set<Cow<str>> = module.symbols.iter().map(|symbol| symbol.name.text.clone()).collect();
    let mut unsettled = Set::default();
    let mut missing = Vec::new();
    for symbol in &module.symbols {
        if !matches!(symbol.kind, SymbolKind::Declaration) {
            unsettled.insert(symbol.name.text.clone());
        }
        let SymbolKind::Definition(body) = &symbol.kind else { continue };
        let used = body.used_names();
        for (statement, step) in body.statements().flat_map(|it| it.steps.iter().map(move |step| (it, step))) {
            let Some(name) = callee(step) else { continue };
            let signature = signature_of(&name.text);
            if signature.as_ref().is_some_and(|signature| !fits(statement, signature, &used)) {
                unsettled.insert(name.text.clone());
            }
            let ty = match (signature, step.detail) {
                _ if declared.contains(&name.text) => continue,
                (Some(signature), _) => {
                    module.liberties.push((Liberty::Undeclared, name.span));
                    editor.intern_type(TypeKind::Function(signature))
                }
                // LLVM 19 declares its own functions from their calls too.
                (None, Detail::Type(ty)) if is_excerpt || Intrinsic::from_name(&name.text).is_some() => ty,
                _ => continue,
            };
            declared.insert(name.text.clone());
            missing.push(Symbol::implied(name, ty));
        }
    }

    let mut settled = Map::default();
    for symbol in &mut module.symbols {
        let SymbolKind::Definition(Body { blocks, numbering, .. }) = &mut symbol.kind else { continue };
        for statement in blocks.iter_mut().flat_map(|block| &mut block.statements) {
            let Some(name) = callee(statement.last_step()).filter(|it| !unsettled.contains(&it.text)) else { continue };
            let Some(signature) = signature_of(&name.text) else { continue };
            let (result, ty) = (signature.result.ty, editor.intern_type(TypeKind::Function(signature)));
            let call = statement.steps.last_mut().expect("a statement has a step");
            if call.ty != result {
                let unused = || Name { text: numbering.fresh("unused".to_owned()).into(), span: name.span };
                statement.name = (result != Type::VOID).then(unused);
            }
            if call.detail != Detail::Type(ty) {
                (call.ty, call.detail) = (result, Detail::Type(ty));
                statement.translation = Some("the call takes the type that the run time gives its callee");
                module.liberties.push((Liberty::LooseType, name.span));
            }
            settled.insert(name.text, ty);
        }
    }
    for symbol in &mut module.symbols {
        if let Some(&ty) = settled.get(&symbol.name.text).filter(|&&ty| ty != symbol.ty) {
            symbol.ty = ty;
            module.liberties.push((Liberty::LooseType, symbol.span));
        }
    }
    module.symbols.extend(missing);
}

fn callee<'s>(instruction: &Instruction<'s>) -> Option<Name<'s>> {
    let first = instruction.operands.first().filter(|_| instruction.op == Op::Call)?;
    let Term::Address { symbol, offset: 0 } = &first.term else { return None };
    Some(Name { text: symbol.clone(), span: first.span })
}

/// Whether the call passes what `signature` takes, and uses no result but the one that it gives.
fn fits(call: &Statement, signature: &Signature, used: &Set<&str>) -> bool {
    let mut passed = call.last_step().operands[1..].iter().map(|argument| argument.ty);
    signature.params.iter().all(|param| passed.next() == Some(param.ty))
        && passed.all(|ty| signature.variadic && [Type::I32, Type::DOUBLE, Type::PTR].contains(&ty))
        && (call.last_step().ty == signature.result.ty || call.name.as_ref().is_none_or(|it| !used.contains(&*it.text)))
}
