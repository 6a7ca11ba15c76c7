//! GNU C's `__builtin_` forms that no library function could stand for.

use super::{Checked, Checker, after, fail, fold, unexpected};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Expr, ExprKind};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{Arithmetic, CType};
use crate::ir::{Const, Intrinsic};
use crate::source::Span;

/// The arguments of a builtin that takes `N`.
pub fn exactly<'s, const N: usize>(list: Node<'s>) -> Checked<[Node<'s>; N]> {
    match list.children().count() {
        given if given == N => Ok(list.parts()),
        given => fail(
            list.span(),
            format!("this builtin takes {N} argument{}, but is given {given}", if N == 1 { "" } else { "s" }),
        ),
    }
}

impl<'s> Checker<'s> {
    /// `None` if `name` is no such builtin.
    pub(super) fn builtin(&mut self, name: Token<'s>, list: Node<'s>, span: Span) -> Checked<Option<Expr>> {
        let Some(name) = name.text.strip_prefix("__builtin_").or((name.text == "alloca").then_some("alloca")) else {
            return Ok(None);
        };
        let effect = |intrinsic, arguments| Expr::new(ExprKind::Intrinsic(intrinsic, arguments), CType::VOID, span);
        Ok(Some(match name {
            "va_start" => {
                if !self.function.is_some_and(|function| self.program.functions[function].ty.variadic) {
                    return fail(span, "`va_start` must be inside a function whose parameters end in `...`");
                }
                effect(Intrinsic::VaStart, vec![self.list_address(exactly::<2>(list)?[0])?])
            }
            "va_end" => effect(Intrinsic::VaEnd, vec![self.list_address(exactly::<1>(list)?[0])?]),
            "va_copy" => {
                let [to, from] = exactly(list)?;
                effect(Intrinsic::VaCopy, vec![self.list_address(to)?, self.list_address(from)?])
            }
            "va_arg" => self.next_argument(exactly(list)?, span)?,
            "offsetof" => {
                let [ty, path] = exactly(list)?;
                let null = Expr::new(ExprKind::Constant(Const::i32(0)), self.type_argument(ty)?.pointer(), span);
                let member = self.member_path(self.dereference(null, span)?, path)?;
                let address = self.address_of(member, span)?;
                self.converted(address, &Arithmetic::SIZE.into())
            }
            "types_compatible_p" => {
                let [one, other] = exactly(list)?;
                fold::int(self.type_argument(one)?.is_compatible_unqualified(&self.type_argument(other)?).into(), span)
            }
            "constant_p" => {
                let [operand] = exactly(list)?;
                fold::int(self.unevaluated(|checker| checker.value(operand))?.constant().is_some().into(), span)
            }
            "choose_expr" => {
                let [test, if_true, if_false] = exactly(list)?;
                let holds = self.integer_constant(test, "the condition of `__builtin_choose_expr`")? != 0;
                self.expression(if holds { if_true } else { if_false })?
            }
            "expect" => {
                let [value, expected] = exactly(list)?;
                let (value, expected) = (self.argument(value, Arithmetic::Long)?, self.value(expected)?);
                after(expected.constant().is_none().then_some(expected).into_iter().collect(), value)
            }
            "prefetch" => {
                let effects = list.children().map(|argument| self.value(argument)).collect::<Checked<_>>()?;
                after(effects, self.converted(fold::int(0, span), &CType::VOID))
            }
            "unreachable" => exactly::<0>(list).map(|_| Expr::new(ExprKind::Unreachable, CType::VOID, span))?,
            "trap" => exactly::<0>(list).map(|_| effect(Intrinsic::Trap, Vec::new()))?,
            "alloca" => {
                let bytes = self.argument(exactly::<1>(list)?[0], Arithmetic::SIZE)?;
                Expr::new(ExprKind::Allocate(Box::new(bytes)), CType::VOID.pointer(), span)
            }
            _ => return self.arithmetic_builtin(name, list, span),
        }))
    }

    pub(super) fn argument(&mut self, node: Node<'s>, ty: Arithmetic) -> Checked<Expr> {
        self.value(node).and_then(|value| self.assignable(value, &ty.into()))
    }

    fn type_argument(&mut self, node: Node<'s>) -> Checked<CType> {
        if node.kind() != Kind::TypeOperand {
            return unexpected(node, "a type");
        }
        self.type_of(node)
    }

    fn list_address(&mut self, node: Node<'s>) -> Checked<Expr> {
        let list = self.expression(node)?;
        if !list.ty.is_compatible_unqualified(&self.va_list()) {
            return fail(node.span(), format!("expected a `va_list`, but this is {}", self.show(&list.ty)));
        }
        self.address_of(list, node.span())
    }

    fn next_argument(&mut self, [list, name]: [Node<'s>; 2], span: Span) -> Checked<Expr> {
        let list = self.list_address(list)?;
        let (ty, lengths) = self.with_lengths(|checker| checker.type_argument(name))?;
        if !ty.is_complete() || ty.is_array() {
            return fail(name.span(), format!("no argument can be {}", self.show(&ty)));
        }
        let passed = Expr::new(ExprKind::NextArgument(Box::new(list)), ty.unqualified().promoted_argument(), span);
        Ok(after(lengths, self.converted(passed, &ty)))
    }

    /// The part of `record` that `a.b[2]` names, in `offsetof`.
    fn member_path(&mut self, record: Expr, path: Node<'s>) -> Checked<Expr> {
        self.nested(path, |checker| match path.kind() {
            Kind::Atom if path.first_token().kind == TokenKind::Name => {
                checker.member_named(record, path.first_token(), path.span())
            }
            Kind::Member => {
                let outer = checker.member_path(record, path.parts::<1>()[0])?;
                checker.member_named(outer, path.last_token(), path.span())
            }
            Kind::Subscript => {
                let [array, index] = path.parts();
                let (array, index) = (checker.member_path(record, array)?, checker.value(index)?);
                let Some(ty) = array.ty.element().cloned() else {
                    return fail(array.span, "this member is not an array");
                };
                let index = checker.steps(Operator::Add, &array.ty, index)?;
                Ok(Expr::new(ExprKind::Index(Box::new([array, index])), ty, path.span()))
            }
            _ => unexpected(path, "the name of a member"),
        })
    }
}
