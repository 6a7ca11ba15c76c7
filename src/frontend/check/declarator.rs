//! The type that a declarator such as `*a[2]` or `(*f)(int n)` makes of its specifiers' type.

use std::rc::Rc;

use super::specifiers::{Class, Specifiers};
use super::{Checked, Checker, Symbol, fail, fold, unexpected};
use crate::frontend::lexer::Token;
use crate::frontend::program::{Entity, Expr, ExprKind, Storage, Variable, VariableId};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{Arithmetic, CType, Form, FunctionType, Length, Packing, Qualifiers};
use crate::source::{Diagnostic, Span};

/// The largest object whose every byte a signed 32-bit offset reaches.
const MAX_OBJECT_BYTES: u64 = i32::MAX as u64;
/// How many arrays, pointers and functions a type may be built of, and how deep structs may hold each other.
pub const MAX_TYPE_DEPTH: usize = 256;

pub struct Declarator<'s> {
    /// A cast, or a prototype's parameter, has none.
    pub name: Option<Token<'s>>,
    pub span: Span,
    pub ty: CType,
    pub packing: Packing,
    /// The `const` of the parameter `int a[const]`.
    pub bracketed: Qualifiers,
    /// The list nearest to the name, which is the one that a function's body sees.
    pub parameters: Option<Parameters<'s>>,
}

pub struct Parameters<'s> {
    pub variables: Vec<VariableId>,
    pub symbols: Vec<(&'s str, Symbol)>,
    pub tags: Vec<(&'s str, CType)>,
    /// Evaluated when the function is entered.
    pub lengths: Vec<Expr>,
}

pub fn check_size(ty: &CType, span: Span) -> Checked<()> {
    if ty.bytes() > MAX_OBJECT_BYTES {
        return fail(span, format!("this is too large: an object may have at most {MAX_OBJECT_BYTES} bytes"));
    }
    Ok(())
}

impl<'s> Checker<'s> {
    pub(super) fn type_name(&mut self, node: Node<'s>) -> Checked<CType> {
        let specifiers = self.specifiers(node)?;
        if specifiers.class.is_some() {
            return fail(node.span(), "a storage class belongs in a declaration, not in a type's name");
        }
        Ok(self.declarator(&specifiers, node.child("declarator"))?.ty)
    }

    /// Reads from the outside in: `a[2][3]` makes `a[2]` an array of 3, and so `a` an array of 2 of those.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, whole: Option<Node<'s>>) -> Checked<Declarator<'s>> {
        let (span, mut ty, mut packing) =
            (whole.map_or(Span::NONE, Node::span), specifiers.ty.clone(), specifiers.packing);
        let (mut next, mut name, mut parameters, mut bracketed) = (whole, None, None, Qualifiers::empty());
        while let Some(node) = next {
            next = node.child("declarator");
            match node.kind() {
                Kind::Atom => name = Some(node.first_token()),
                Kind::ParenthesisedDeclarator => next = node.children().next(),
                Kind::PointerDeclarator => {
                    ty = ty.pointer().qualified(self.qualifiers_from(node.start() + 1, &mut packing)?)
                }
                Kind::ArrayDeclarator => {
                    bracketed = self.qualifiers_from(next.map_or(node.start(), Node::end) + 1, &mut packing)?;
                    ty = self.array_of(ty, node, span)?;
                }
                Kind::FunctionDeclarator if ty.is_array() || ty.function().is_some() => {
                    return fail(span, "a function cannot return an array or a function");
                }
                Kind::FunctionDeclarator => {
                    let Some(list) = node.child("parameters") else { return unexpected(node, "parameters") };
                    let (function, declared) = self.nested(list, |checker| checker.function_of(&ty, list))?;
                    (ty, parameters) = (Form::Function(Rc::new(function)).into(), Some(declared));
                }
                _ => return unexpected(node, "a name"),
            }
            if ty.derivation().nth(MAX_TYPE_DEPTH + 1).is_some() {
                return fail(span, format!("a type may have at most {MAX_TYPE_DEPTH} dimensions and pointers"));
            }
        }
        if let Some(whole) = whole {
            self.attributes(&mut self.asm_label(whole).1, &mut packing)?;
        }
        Ok(Declarator { name, span, ty, packing, bracketed, parameters })
    }

    fn array_of(&mut self, element: CType, node: Node<'s>, span: Span) -> Checked<CType> {
        if element.length() == Some(Length::Unknown) {
            return fail(span, "only the first dimension of an array may be left empty");
        }
        if !element.is_complete() {
            return fail(span, format!("an array cannot hold {}, which has no size", self.show(&element)));
        }
        let length = match node.child("size") {
            Some(length) => self.array_length(length)?,
            None if matches!(node.tokens(), [.., star, _] if star.text == "*") => {
                Length::Variable(self.length_variable(span))
            }
            None => Length::Unknown,
        };
        let ty = element.array(length);
        check_size(&ty, span)?;
        Ok(ty)
    }

    fn array_length(&mut self, node: Node<'s>) -> Checked<Length> {
        let (length, span) = (self.value(node)?, node.span());
        self.integer(&length, "an array's length")?;
        match fold::integer_value(&length) {
            // GNU C has arrays of no elements.
            Some(length) if length < i128::from(self.is_sysy()) => fail(span, "an array's length must be positive"),
            Some(length) => Ok(Length::Fixed(length.try_into().unwrap_or(u32::MAX))),
            None if self.is_sysy() => Err(Diagnostic::at(span, "an array's length must be a constant")
                .help("only C has variable-length arrays")
                .into()),
            None => {
                let variable = self.length_variable(span);
                let place = Expr::new(ExprKind::Entity(Entity::Variable(variable)), Arithmetic::SIZE, span);
                let assignment = ExprKind::Assign(Box::new([place, fold::converted(length, Arithmetic::SIZE)]));
                self.lengths.push(Expr::new(assignment, Arithmetic::SIZE, span));
                Ok(Length::Variable(variable))
            }
        }
    }

    fn length_variable(&mut self, span: Span) -> VariableId {
        self.program.variables.push(Variable::new("vla.length", span, Arithmetic::SIZE.into(), Storage::Temporary))
    }

    /// Gives also the assignments of the lengths of the variable-length arrays that `work` meets.
    pub(super) fn with_lengths<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<(T, Vec<Expr>)> {
        let outer = std::mem::take(&mut self.lengths);
        let result = work(self);
        let lengths = std::mem::replace(&mut self.lengths, outer);
        Ok((result?, lengths))
    }

    fn function_of(&mut self, result: &CType, list: Node<'s>) -> Checked<(FunctionType, Parameters<'s>)> {
        self.scopes.enter();
        self.tags.enter();
        let nodes = list.children().filter(|node| node.kind() != Kind::Ellipsis);
        let checked =
            self.with_lengths(|checker| nodes.map(|node| checker.parameter(node)).collect::<Checked<Vec<_>>>());
        let (symbols, tags) = (self.scopes.leave(), self.tags.leave());
        let (mut variables, lengths) = checked?;
        let variadic = list.children().last().is_some_and(|last| last.kind() == Kind::Ellipsis);
        if let Some(void) = variables.iter().map(|&id| &self.program.variables[id]).find(|it| it.ty.is_void()) {
            if variables.len() > 1 || variadic || !void.name.is_empty() {
                return fail(void.span, "a parameter cannot be `void`");
            }
            variables.clear();
        }
        let is_only_name =
            |parameter: Node| parameter.child("declarator").is_some_and(|name| name.start() == parameter.start());
        let has_prototype = self.is_sysy() || list.children().next().is_some_and(|first| !is_only_name(first));
        let parameters = variables.iter().map(|&id| self.program.variables[id].ty.unqualified()).collect();
        let ty = FunctionType { result: result.unqualified(), parameters, variadic, has_prototype };
        Ok((ty, Parameters { variables, symbols, tags, lengths }))
    }

    fn parameter(&mut self, node: Node<'s>) -> Checked<VariableId> {
        if node.kind() != Kind::Parameter {
            return unexpected(node, "a parameter with its type");
        }
        let specifiers = self.specifiers(node)?;
        if specifiers.class.is_some_and(|class| class != Class::Automatic) {
            return fail(node.span(), "a parameter can have no storage class but `register`");
        }
        let declarator = self.declarator(&specifiers, node.child("declarator"))?;
        let id = self.program.variables.push(declarator.as_parameter(node.span()));
        if let Some(name) = declarator.name {
            self.bind(name, Symbol::Entity(Entity::Variable(id)))?;
        }
        Ok(id)
    }
}

impl<'s> Declarator<'s> {
    /// A parameter that is written as an array or a function is a pointer.
    pub fn as_parameter(&self, span: Span) -> Variable<'s> {
        let (ty, storage) = match self.ty.form {
            Form::Array(..) => (self.ty.decayed().qualified(self.bracketed), Storage::ArrayParameter),
            Form::Function(_) => (self.ty.decayed(), Storage::Stack),
            _ => (self.ty.clone(), Storage::Stack),
        };
        Variable::new(self.name.map_or("", |name| name.text), span, ty, storage)
    }
}
