//! An instruction's operands in words, and how they go into a sentence.

use crate::ir::{Condition, Detail, Flags, Graph, Level, NodeId, Op, Role, Shift, ShiftKind, Type, Value, print};

/// A longer list, such as a wide phi's, is cut short.
const MOST_LISTED: usize = 8;
/// In the middle of a rewrite, or in IR that is wrong.
const MISSING: &str = "(missing)";

/// ARM's flags are among neither the results nor the inputs.
#[derive(Default)]
pub struct Parts {
    pub results: Vec<String>,
    /// The results are variables or registers, which had other values before.
    pub assigns: bool,
    pub inputs: Vec<String>,
    /// What it works on, as in "32-bit integers".
    pub kind: String,
    pub bits: Option<u32>,
    /// The types of the result and of the first input, and the one that its detail names.
    pub to: String,
    pub from: String,
    pub over: Option<String>,
    pub detail: Option<Detail>,
    pub is_vector: bool,
    /// There a shift has ARM's meaning.
    pub is_in_dag: bool,
    /// What a branch or a conditional move tests.
    pub condition: Condition,
    /// What must hold for the instruction to do anything, and where a terminator goes if it does not.
    pub predicate: Condition,
    pub otherwise: Option<String>,
    /// What takes the sum of an access's base and offset.
    pub written_back: Option<String>,
    pub is_post_indexed: bool,
}

impl Parts {
    pub fn of(graph: &Graph, node: NodeId) -> Parts {
        let traits = graph.traits(node);
        if !traits.op.is_instruction() {
            return Parts { results: vec![print::value(graph, node).to_string()], ..Parts::default() };
        }
        let is_data = |value: &Value| ![Type::FLAGS, Type::CHAIN].contains(&graph.value_type(*value));
        let assigns = graph.operands(node).any(|it| it.role.writes());
        let results: Vec<Value> = match assigns {
            true => graph.operands(node).filter(|it| it.role == Role::Write).map(|it| it.value).collect(),
            false => graph.results(node).collect(),
        };
        let inputs: Vec<Value> = graph.inputs(node).filter(is_data).collect();
        let from = inputs.first().map_or(traits.ty, |&it| graph.value_type(it));
        let worked_on = if matches!(traits.op, Op::ICmp | Op::FCmp | Op::ArmVcmp) { from } else { traits.ty };
        let mut parts = Parts {
            results: results.into_iter().filter(is_data).map(|it| operand(graph, it)).collect(),
            assigns,
            inputs: inputs.into_iter().map(|it| operand(graph, it)).collect(),
            kind: kind(graph, graph.types().lane(worked_on)),
            bits: worked_on.int_bits(),
            is_in_dag: graph.function_of(node).is_some_and(|function| graph.level(function) != Level::Ir),
            to: print::ty(graph, traits.ty),
            from: print::ty(graph, from),
            over: graph.detail_type(node).map(|ty| print::ty(graph, ty)),
            detail: Some(traits.detail),
            is_vector: graph.types().lanes(from).is_some() && works_by_lane(traits.op),
            condition: traits.condition(),
            is_post_indexed: traits.flags.contains(Flags::POST_INDEXED),
            ..Parts::default()
        };
        if traits.flags.contains(Flags::PREDICATED) {
            parts.predicate = std::mem::take(&mut parts.condition);
            parts.otherwise = traits.op.is_terminator().then(|| parts.inputs.pop()).flatten();
        }
        if traits.flags.intersects(Flags::PRE_INDEXED | Flags::POST_INDEXED) {
            parts.written_back = parts.results.pop();
        }
        if let Some(Shift { kind, amount }) = traits.shift() {
            let amount = if amount == Shift::BY_REGISTER { parts.inputs.pop() } else { Some(amount.to_string()) };
            parts.shift_last(kind, amount.as_deref().unwrap_or(MISSING));
        }
        parts
    }

    pub fn shift_last(&mut self, kind: ShiftKind, amount: &str) {
        let how = match kind {
            ShiftKind::Lsl => "shifted left",
            ShiftKind::Lsr => "shifted right logically",
            ShiftKind::Asr => "shifted right arithmetically",
            ShiftKind::Ror => "rotated right",
        };
        if let Some(last) = self.inputs.last_mut() {
            *last = format!("({last} {how} by {amount})");
        }
    }

    /// Fills the holes of `template`, and adds what any instruction may have.
    pub fn sentence(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (hole, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            text.extend([&self.fill(hole), rest]);
        }
        if let Some(base) = &self.written_back {
            text += &format!("; then {base} becomes {}", self.base_and_offset());
        }
        if self.is_vector {
            text += ", lane by lane";
        }
        text.push('.');
        if self.predicate != Condition::Always {
            text += &format!(" It does so only if {}", holds(self.predicate));
            text.extend(self.otherwise.iter().map(|block| format!("; otherwise it goes on to {block}")));
            text.push('.');
        }
        text
    }

    fn fill(&self, hole: &str) -> String {
        let nth = |list: &[String], index: usize| list.get(index).map_or(MISSING, String::as_str).to_owned();
        let from = |first: usize| self.inputs.get(first..).unwrap_or_default();
        let pairs = |first: usize, word: &str| {
            listed(&from(first).chunks(2).map(|it| format!("{} {word} {}", it[0], nth(it, 1))).collect::<Vec<_>>())
        };
        match hole {
            "=" => {
                let verbs = if self.assigns { ["becomes", "become"] } else { ["is", "are"] };
                format!("{} {}", listed(&self.results), verbs[usize::from(self.results.len() > 1)])
            }
            "results" => listed(&self.results),
            "kind" => self.kind.clone(),
            "to" => self.to.clone(),
            "from" => self.from.clone(),
            "over" => self.over.as_ref().unwrap_or(&self.to).clone(),
            "if" => holds(self.condition).to_owned(),
            "address" if self.is_post_indexed => nth(&self.inputs, self.inputs.len().saturating_sub(2)),
            "address" => self.base_and_offset(),
            "incoming" => pairs(0, "from"),
            "cases" => pairs(2, "leads to"),
            "intrinsic" if let Some(Detail::Intrinsic(intrinsic)) = self.detail => intrinsic.name().to_owned(),
            _ => match hole.split_once("..").map(|(first, how)| (first.parse(), how)) {
                Some((Ok(first), "then")) if !from(first).is_empty() => from(first).join(", then "),
                Some((Ok(first), _)) => listed(from(first)),
                _ => hole.parse().map_or(MISSING.to_owned(), |index| nth(&self.inputs, index)),
            },
        }
    }

    fn base_and_offset(&self) -> String {
        match &self.inputs[..] {
            [.., base, offset] if offset == "0" => base.clone(),
            [.., base, offset] if let Some(distance) = offset.strip_prefix('-') => format!("{base} - {distance}"),
            [.., base, offset] => format!("{base} + {offset}"),
            _ => MISSING.to_owned(),
        }
    }
}

fn works_by_lane(op: Op) -> bool {
    let is_conversion = op.is_cast() && op != Op::Bitcast;
    op.is_int_binary()
        || op.is_float_binary()
        || is_conversion
        || matches!(op, Op::ICmp | Op::FCmp | Op::FNeg | Op::Select)
}

/// As the instruction's line shows it.
fn operand(graph: &Graph, value: Value) -> String {
    match (value, graph.made_by(value, Op::Variable).and_then(|variable| graph.register(variable))) {
        (_, Some(register)) => register.to_string(),
        (Value::Result(node, index), _) => format!("{}:{index}", print::value(graph, node)),
        _ => print::value(graph, value).to_string(),
    }
}

fn kind(graph: &Graph, ty: Type) -> String {
    match (ty, ty.int_bits()) {
        (_, Some(bits)) => format!("{bits}-bit integers"),
        (Type::FLOAT, _) => "floats".to_owned(),
        (Type::DOUBLE, _) => "doubles".to_owned(),
        (Type::PTR, _) => "addresses".to_owned(),
        _ => format!("values of type {}", print::ty(graph, ty)),
    }
}

fn listed(words: &[String]) -> String {
    match words {
        [] => MISSING.to_owned(),
        [only] => only.clone(),
        _ if words.len() > MOST_LISTED + 1 => {
            format!("{} and {} more", words[..MOST_LISTED].join(", "), words.len() - MOST_LISTED)
        }
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// A line alone does not tell whether a `vcmp` set the flags, after which most conditions mean something else.
fn holds(condition: Condition) -> &'static str {
    match condition {
        Condition::Eq => "the flags say equal, or zero (Z is set)",
        Condition::Ne => "the flags say not equal, or not zero (Z is clear)",
        Condition::Hs => "the flags say unsigned higher or the same (C is set; for floats, not less)",
        Condition::Lo => "the flags say unsigned lower (C is clear; for floats, less)",
        Condition::Mi => "the flags say negative (N is set; for floats, less)",
        Condition::Pl => "the flags say not negative (N is clear; for floats, not less)",
        Condition::Vs => "the flags say overflow (V is set; for floats, a NaN)",
        Condition::Vc => "the flags say no overflow (V is clear; for floats, no NaN)",
        Condition::Hi => "the flags say unsigned higher (C is set and Z is clear; for floats, greater or a NaN)",
        Condition::Ls => "the flags say unsigned lower or the same (C is clear or Z is set; for floats, less or equal)",
        Condition::Ge => "the flags say signed greater or equal (N equals V; for floats, likewise)",
        Condition::Lt => "the flags say signed less (N differs from V; for floats, less or a NaN)",
        Condition::Gt => "the flags say signed greater (Z is clear and N equals V; for floats, likewise)",
        Condition::Le => "the flags say signed less or equal (Z is set or N differs from V; for floats, not greater)",
        Condition::Always => "the flags say anything at all",
    }
}
