//! Expressions: from syntax to the rules of `typing`.

use super::place::as_promoted_bit_field;
use super::{Checked, Checker, after, fail, fold, unexpected};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Expr, ExprKind, Logic, Operation};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::Arithmetic;
use crate::frontend::{NOT_ASSIGNABLE, literal};
use crate::source::Span;

impl<'s> Checker<'s> {
    pub(super) fn value(&mut self, node: Node<'s>) -> Checked<Expr> {
        let expression = self.expression(node)?;
        self.value_of(expression)
    }

    /// A value, or a place that has not been read yet.
    pub(super) fn expression(&mut self, node: Node<'s>) -> Checked<Expr> {
        let rule: fn(&mut Self, Node<'s>) -> Checked<Expr> = match node.kind() {
            Kind::Atom if node.first_token().kind == TokenKind::Name => Self::name,
            Kind::Atom => Self::literal,
            Kind::String => Self::string,
            Kind::Parenthesised => |checker, node| checker.expression(node.parts::<1>()[0]),
            Kind::Subscript => Self::subscript,
            Kind::Member => Self::member,
            Kind::CompoundLiteral => Self::compound_literal,
            Kind::Prefix => Self::prefix,
            Kind::Postfix => |checker, node| checker.increment(node, node.last_token(), true),
            Kind::Binary => Self::chain,
            Kind::Assignment => Self::assignment,
            Kind::Conditional => Self::choice,
            Kind::Comma => Self::comma,
            Kind::Cast => Self::cast_expression,
            Kind::Sizeof => Self::size_or_alignment,
            Kind::Generic => Self::generic_selection,
            Kind::Call => Self::call,
            Kind::Block => Self::statement_expression,
            _ => return unexpected(node, "an expression"),
        };
        self.nested(node, |checker| rule(checker, node))
    }

    /// The operand of an operator. tree-sitter reads `a + b = c` as `a + (b = c)`, where C assigns to `a + b`.
    fn operand(&mut self, node: Node<'s>) -> Checked<Expr> {
        if node.kind() == Kind::Assignment {
            let [target] = node.parts();
            return fail(target.token_after().span, NOT_ASSIGNABLE);
        }
        self.value(node)
    }

    fn literal(&mut self, node: Node<'s>) -> Checked<Expr> {
        let token = node.first_token();
        let (value, ty) = match token.kind {
            TokenKind::Character => literal::character(token)?,
            _ => literal::number(token, self.source.language)?,
        };
        Ok(fold::constant(value, ty, token.span))
    }

    fn prefix(&mut self, node: Node<'s>) -> Checked<Expr> {
        let (operator, [operand], span) = (node.first_token(), node.parts(), node.span());
        match operator.text {
            "++" | "--" => self.increment(node, operator, false),
            "&" => self.expression(operand).and_then(|place| self.address_of(place, span)),
            "*" => self.operand(operand).and_then(|pointer| self.dereference(pointer, span)),
            text => self.operand(operand).and_then(|value| self.unary(text, value, span)),
        }
    }

    /// Walks down the left operands by a loop, since `a + b + c + ...` is as deep as it is long.
    fn chain(&mut self, node: Node<'s>) -> Checked<Expr> {
        let left_operand = |node: &Node<'s>| node.children().next().filter(|_| node.kind() == Kind::Binary);
        let mut spine: Vec<Node> = std::iter::successors(Some(node), left_operand).collect();
        let mut left = self.operand(spine.pop().expect("the spine starts with the node"))?;
        for node in spine.into_iter().rev() {
            let [_, right] = node.parts();
            let (text, right, span) = (right.token_before().text, self.operand(right)?, node.span());
            left = match Operator::of_token(text) {
                Some(operator) => {
                    // Only arithmetic on numbers stays flat.
                    self.depth += usize::from(left.ty.is_pointer() || right.ty.is_pointer());
                    self.binary(operator, left, right, span)?
                }
                None => self.logical(if text == "&&" { Logic::And } else { Logic::Or }, left, right, span)?,
            };
        }
        Ok(left)
    }

    fn assignment(&mut self, node: Node<'s>) -> Checked<Expr> {
        let [target, value] = node.parts();
        let operator = Operator::of_assignment(target.token_after().text);
        let (target, value, span) = (self.target(target)?, self.value(value)?, node.span());
        if let Some(operator) = operator {
            return self.update(target, operator, value, false, span);
        }
        let (value, ty, bits) = (self.assignable(value, &target.ty)?, target.ty.unqualified(), target.bit_field());
        Ok(as_promoted_bit_field(Expr::new(ExprKind::Assign(Box::new([target, value])), ty, span), bits))
    }

    fn increment(&mut self, node: Node<'s>, token: Token, gives_old_value: bool) -> Checked<Expr> {
        let target = self.target(node.parts::<1>()[0])?;
        let operator = if token.text == "++" { Operator::Add } else { Operator::Subtract };
        self.update(target, operator, fold::int(1, token.span), gives_old_value, node.span())
    }

    fn update(
        &self,
        target: Expr,
        operator: Operator,
        right: Expr,
        gives_old_value: bool,
        span: Span,
    ) -> Checked<Expr> {
        let (ty, bits) = (target.ty.unqualified(), target.bit_field());
        let operation = if ty.is_pointer() && matches!(operator, Operator::Add | Operator::Subtract) {
            Operation { operator: Operator::Add, ty: Arithmetic::Int, right: self.steps(operator, &ty, right)?, span }
        } else {
            let declared = self.number(&target)?;
            self.operation(operator, bits.map_or(declared, |bits| bits.promoted(declared)), right, span)?
        };
        let kind = ExprKind::Update { target: Box::new(target), operation: Box::new(operation), gives_old_value };
        Ok(as_promoted_bit_field(Expr::new(kind, ty, span), bits))
    }

    fn choice(&mut self, node: Node<'s>) -> Checked<Expr> {
        let (mut parts, span) = (node.children().skip(1), node.span());
        let test = self.operand(node.parts::<1>()[0])?;
        let if_true = parts.next().expect("`?:` has an arm");
        if let Some(if_false) = parts.next() {
            let (if_true, if_false) = (self.value(if_true)?, self.operand(if_false)?);
            return self.conditional(test, if_true, if_false, span);
        }
        // GNU C's `a ?: b` is `a ? a : b`, with `a` evaluated once.
        let if_false = self.operand(if_true)?;
        if let Some(known) = test.constant() {
            let again = Expr::new(ExprKind::Constant(known), test.ty.clone(), test.span);
            return self.conditional(again, test, if_false, span);
        }
        let (assignment, held) = self.hold(test);
        self.conditional(assignment, held(), if_false, span)
    }

    fn comma(&mut self, whole: Node<'s>) -> Checked<Expr> {
        let (mut rest, mut effects) = (whole, Vec::new());
        while rest.kind() == Kind::Comma {
            let [first, others] = rest.parts();
            effects.push(self.value(first)?);
            rest = others;
        }
        Ok(Expr { span: whole.span(), ..after(effects, self.value(rest)?) })
    }

    fn cast_expression(&mut self, node: Node<'s>) -> Checked<Expr> {
        let ([target, operand], span) = (node.parts(), node.span());
        let ((ty, lengths), operand) =
            (self.with_lengths(|checker| checker.type_name(target))?, self.operand(operand)?);
        Ok(after(lengths, self.cast(Expr { span, ..operand }, &ty)?))
    }
}
