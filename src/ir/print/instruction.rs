//! One instruction as text.

use smallvec::SmallVec;

use super::{Printer, Tag};
use crate::ir::{Detail, Flags, NodeId, Op, Operand, Role, Shift, Snapshot, Traits, Type, Value};
use crate::source::printable;

const FLAG_WORDS: [(Flags, &str); 7] = [
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::INBOUNDS, "inbounds"),
    (Flags::VOLATILE, "volatile"),
    (Flags::PRE_INDEXED, "pre"),
    (Flags::POST_INDEXED, "post"),
];

impl Printer<'_> {
    pub(super) fn instruction(&mut self, Snapshot { node, traits, operands }: &Snapshot) {
        let having = |wanted: fn(&Operand) -> bool| operands.iter().copied().filter(wanted);
        if operands.iter().any(|operand| operand.role.writes()) {
            self.list(having(|operand| operand.role.writes()), ", ", Self::operand);
            self.plain(" = ");
        } else if traits.ty != Type::VOID {
            self.reference(*node);
            self.plain(" = ");
        }
        if let Some(line) = self.graph.opaque_line(*node) {
            return self.opaque(*node, &line.text);
        }
        self.out.link(Tag::Opcode, *node, traits.op.name());
        self.out.link(Tag::Opcode, *node, traits.condition().suffix());
        for (_, word) in FLAG_WORDS.iter().filter(|(flag, _)| traits.flags.contains(*flag)) {
            self.out.plain(" ").push(Tag::Keyword, word);
        }

        let inputs: SmallVec<[Operand; 4]> = having(|operand| operand.is_input()).collect();
        if traits.op.is_arm() || traits.op.is_dag() {
            self.bare_inputs(traits, &inputs);
        } else if traits.op != Op::Unreachable {
            self.plain(" ");
            self.llvm_inputs(traits, &inputs);
            self.alignment(traits.align().filter(|_| traits.op != Op::Call));
        }
        self.suffix(" reading ", having(|operand| operand.role == Role::ImplicitRead));
        self.suffix(" after ", having(|operand| operand.value.is_chain()));
    }

    fn opaque(&mut self, node: NodeId, text: &str) {
        const BYTES_PER_LIST_MEMBER: usize = 8;
        let shown = &text[..text.floor_char_boundary(self.longest_list.saturating_mul(BYTES_PER_LIST_MEMBER))];
        self.out.link(Tag::Plain, node, printable(shown)).plain(if shown.len() < text.len() { "…" } else { "" });
        self.put(Tag::Comment, " ; opaque");
    }

    fn operand(&mut self, operand: Operand) {
        self.value(operand.value);
        self.pin(operand.pinned);
    }

    fn typed_operand(&mut self, operand: Operand) {
        self.typed(operand.value);
        self.pin(operand.pinned);
    }

    fn suffix(&mut self, word: &str, operands: impl Iterator<Item = Operand>) {
        let mut operands = operands.peekable();
        if operands.peek().is_some() {
            self.put(Tag::Comment, word);
            self.list(operands, ", ", Self::operand);
        }
    }

    fn bare_inputs(&mut self, traits: &Traits, inputs: &[Operand]) {
        if let Detail::Intrinsic(intrinsic) = traits.detail {
            self.out.plain(" ").push(Tag::Keyword, intrinsic.name());
        }
        if !inputs.is_empty() {
            self.plain(" ");
        }
        let is_by_register = traits.shift().is_some_and(|shift| shift.amount == Shift::BY_REGISTER);
        let (inputs, amount) = inputs.split_at(inputs.len().min(if is_by_register { 2 } else { usize::MAX }));
        self.list(inputs.iter().copied(), ", ", Self::operand);
        if let Some(shift) = traits.shift() {
            self.out.plain(", ").push(Tag::Keyword, shift).plain(if amount.is_empty() { "" } else { " " });
            self.list(amount.iter().copied(), ", ", Self::operand);
        }
    }

    fn llvm_inputs(&mut self, traits: &Traits, inputs: &[Operand]) {
        let typed = |printer: &mut Self, inputs: &[Operand]| {
            printer.list(inputs.iter().copied(), ", ", Self::typed_operand);
        };
        match (traits.op, traits.detail, inputs) {
            (op, detail, [left, right]) if op.is_int_binary() || op.is_float_binary() || is_compare(op) => {
                match detail {
                    Detail::IntCompare(predicate) => self.keyword(predicate.name()),
                    Detail::FloatCompare(predicate) => self.keyword(predicate.name()),
                    _ => {}
                }
                // In wrong IR the types may differ. Arithmetic then shows its own, and a comparison shows both.
                let [left_type, right_type] = [left, right].map(|it| self.graph.value_type(it.value));
                self.ty(if is_compare(op) { left_type } else { traits.ty });
                self.plain(" ");
                self.value(left.value);
                self.plain(", ");
                if is_compare(op) && left_type != right_type {
                    self.typed(right.value)
                } else {
                    self.value(right.value)
                }
            }
            (op, _, [source]) if op.is_cast() => {
                self.typed(source.value);
                self.plain(" ");
                self.keyword("to");
                self.ty(traits.ty);
            }
            (Op::Phi, ..) => {
                self.ty(traits.ty);
                self.plain(if inputs.is_empty() { "" } else { " " });
                // A pane has no room for LLVM's spaces.
                let padding = if self.longest_list == usize::MAX { " " } else { "" };
                self.list(inputs.chunks(2), ", ", |printer, pair| {
                    printer.plain(format_args!("[{padding}"));
                    printer.list(pair.iter().copied(), ", ", Self::operand);
                    printer.plain(format_args!("{padding}]"));
                });
            }
            (Op::Alloca | Op::GetElementPtr | Op::Load, detail, _) => {
                self.ty(if let Detail::Type(ty) = detail { ty } else { traits.ty });
                self.plain(if inputs.is_empty() { "" } else { ", " });
                typed(self, inputs);
            }
            (Op::Store, Detail::Type(narrow), _) => {
                typed(self, inputs);
                self.plain(" as ");
                self.ty(narrow);
            }
            (Op::Call, Detail::Type(signature), [callee, arguments @ ..]) => {
                self.call(signature, callee.value, arguments, traits.align())
            }
            (Op::Switch, _, [_, _, cases @ ..]) => {
                typed(self, &inputs[..2]);
                self.plain(" [ ");
                self.list(cases.chunks(2), "  ", typed);
                self.plain(" ]");
            }
            (op @ (Op::ExtractValue | Op::InsertValue), ..) => {
                let (values, indices) = inputs.split_at(inputs.len().min(if op == Op::InsertValue { 2 } else { 1 }));
                typed(self, values);
                self.plain(", ");
                self.list(indices.iter().copied(), ", ", Self::operand);
            }
            (Op::Ret, _, []) => self.ty(Type::VOID),
            _ => typed(self, inputs),
        }
    }

    fn call(&mut self, function_type: Type, callee: Value, arguments: &[Operand], align: Option<u64>) {
        let signature = self.graph.types().signature(function_type).expect("a call has a function type");
        self.result_extension(signature.result);
        self.ty(if signature.variadic { function_type } else { signature.result.ty });
        self.plain(" ");
        self.value(callee);
        self.plain("(");
        self.list(arguments.iter().enumerate(), ", ", |printer, (index, argument)| {
            let ty = printer.graph.value_type(argument.value);
            printer.param(signature.param(index, ty));
            if let Some(align) = align.filter(|_| ty == Type::PTR) {
                printer.put(Tag::Comment, format_args!(" align {align}"));
            }
            printer.plain(" ");
            printer.value(argument.value);
        });
        self.plain(")");
    }
}

fn is_compare(op: Op) -> bool {
    matches!(op, Op::ICmp | Op::FCmp)
}
