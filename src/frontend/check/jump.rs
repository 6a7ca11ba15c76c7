//! Labels, and the `goto` and `switch` statements that lead to them.

use super::{Checked, Checker, Failure, fail, fold};
use crate::frontend::lexer::Token;
use crate::frontend::program::{Case, Label, LabelId, Statement, StatementKind, Switch};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::Arithmetic;
use crate::ir::Map;
use crate::source::{Diagnostic, Span};

const ENTERS_BARRIER: &str = "a jump cannot enter a statement expression, or the scope of a variable-length array";

/// What is known of the function being checked.
#[derive(Default)]
pub struct Jumps<'s> {
    pub loops: usize,
    pub switches: Vec<OpenSwitch>,
    /// The innermost one around the statement being checked.
    pub barrier: Option<usize>,
    barriers: Vec<Barrier>,
    /// Each named label, and once it is defined, the barrier around it.
    labels: Map<&'s str, (LabelId, Option<Option<usize>>)>,
    gotos: Vec<(Token<'s>, Option<usize>)>,
}

/// A region that a jump may leave, but not enter.
struct Barrier {
    outer: Option<usize>,
    /// How many variable-length arrays are in scope within it.
    arrays: usize,
}

pub struct OpenSwitch {
    ty: Arithmetic,
    barrier: Option<usize>,
    cases: Vec<(Case, Span)>,
    default: Option<LabelId>,
}

impl Jumps<'_> {
    pub fn enter_array(&mut self) {
        self.enter(self.arrays() + 1);
    }

    pub fn enter_expression(&mut self) {
        self.enter(self.arrays());
    }

    fn enter(&mut self, arrays: usize) {
        let outer = self.barrier.replace(self.barriers.len());
        self.barriers.push(Barrier { outer, arrays });
    }

    fn arrays(&self) -> usize {
        self.barrier.map_or(0, |barrier| self.barriers[barrier].arrays)
    }
}

impl<'s> Checker<'s> {
    pub(super) fn switch(&mut self, node: Node<'s>) -> Checked<StatementKind> {
        let [value, body] = node.parts();
        let value = self.value(value)?;
        let ty = self.integer(&value, "the value of a `switch`")?.promoted();
        self.jumps.switches.push(OpenSwitch { ty, barrier: self.jumps.barrier, cases: Vec::new(), default: None });
        let body = self.statement(body);
        let OpenSwitch { cases, default, .. } = self.jumps.switches.pop().expect("the switch is still open");
        let mut sorted: Vec<&(Case, Span)> = cases.iter().collect();
        sorted.sort_by_key(|(case, _)| case.low);
        if let Some([_, (case, span)]) = sorted.array_windows().find(|[one, next]| one.0.high >= next.0.low) {
            return fail(*span, format!("this `switch` already has a `case` for {}", case.low));
        }
        let (value, cases) = (fold::converted(value, ty), cases.into_iter().map(|(case, _)| case).collect());
        Ok(StatementKind::Switch(Box::new(Switch { value, cases, default, body: body.ok_or(Failure::Silent)? })))
    }

    /// A run of labels, and then their statement. Cases that follow each other share one label.
    pub(super) fn labelled(&mut self, mut node: Node<'s>) -> Vec<Statement> {
        let (mut statements, mut shared) = (Vec::new(), None);
        while matches!(node.kind(), Kind::Case | Kind::Default | Kind::Labelled) {
            let [head, rest] = node.parts();
            let label = match (node.kind(), shared) {
                (Kind::Labelled, _) => self.attempt(|checker| checker.define_label(head.first_token())),
                (_, Some(label)) => self.attempt(|checker| checker.case(node, label)).and(None),
                (kind, None) => {
                    let name = if kind == Kind::Case { "sw.bb" } else { "sw.default" };
                    let label =
                        self.program.labels.push(Label { name, span: head.span(), arrays: self.jumps.arrays() });
                    self.attempt(|checker| checker.case(node, label));
                    shared = Some(label);
                    shared
                }
            };
            statements.extend(label.map(|label| Statement::new(StatementKind::Label(label), head.span())));
            node = rest;
        }
        statements.extend(self.statement(node));
        statements
    }

    fn case(&mut self, node: Node<'s>, label: LabelId) -> Checked<()> {
        let [head] = node.parts();
        let (span, barrier) = (head.span(), self.jumps.barrier);
        let Some(switch) = self.jumps.switches.last_mut() else {
            return fail(span, format!("`{}` must be inside a `switch`", node.first_token().text));
        };
        if switch.barrier != barrier {
            return fail(span, ENTERS_BARRIER);
        }
        if node.kind() == Kind::Default {
            return switch
                .default
                .replace(label)
                .map_or(Ok(()), |_| fail(span, "this `switch` already has a `default`"));
        }
        let (ty, [values]) = (switch.ty, head.parts());
        let ends = if values.kind() == Kind::Comma { values.parts() } else { [values; 2] };
        let [low, high] = ends.map(|end| self.integer_constant(end, "a `case`"));
        let (low, high) = (fold::wrapped(low?, ty), fold::wrapped(high?, ty));
        let switch = self.jumps.switches.last_mut().expect("the switch is still open");
        switch.cases.extend((low <= high).then_some((Case { low, high, label }, span)));
        Ok(())
    }

    fn label_named(&mut self, name: Token<'s>) -> &mut (LabelId, Option<Option<usize>>) {
        let label = Label { name: name.text, span: name.span, arrays: 0 };
        self.jumps.labels.entry(name.text).or_insert_with(|| (self.program.labels.push(label), None))
    }

    fn define_label(&mut self, name: Token<'s>) -> Checked<LabelId> {
        let (barrier, arrays) = (self.jumps.barrier, self.jumps.arrays());
        let (label, place) = self.label_named(name);
        if place.replace(barrier).is_some() {
            return fail(name.span, format!("this function already has a label `{}`", name.text));
        }
        let label = *label;
        self.program.labels[label] = Label { name: name.text, span: name.span, arrays };
        Ok(label)
    }

    pub(super) fn goto(&mut self, node: Node<'s>) -> LabelId {
        let name = node.parts::<1>()[0].first_token();
        self.jumps.gotos.push((name, self.jumps.barrier));
        self.label_named(name).0
    }

    /// At the end of a function, every label is known.
    pub(super) fn finish_jumps(&mut self) {
        let Jumps { barriers, labels, gotos, .. } = std::mem::take(&mut self.jumps);
        for (name, from) in gotos {
            let mut around = std::iter::successors(from, |&barrier| barriers[barrier].outer);
            match labels[name.text].1 {
                None => self.report(Diagnostic::at(name.span, format!("this function has no label `{}`", name.text))),
                Some(Some(to)) if !around.any(|barrier| barrier == to) => {
                    self.report(Diagnostic::at(name.span, ENTERS_BARRIER))
                }
                Some(_) => {}
            }
        }
    }
}
