//! What a value is.

use std::ffi::c_int;

use crate::ir::{Const, Detail, Graph, NodeId, Op, Value, eval, print};
use crate::pipeline::plugin::call::Answer;
use crate::pipeline::plugin::handles::Handle;
use crate::pipeline::plugin::session::Session;
use crate::pipeline::plugin::table::Text;
use crate::pipeline::plugin::{types, words};

type Test = fn(&Graph, NodeId) -> bool;

/// The words for `is` that can hold only of a node.
const TESTS: [(&str, Test); 8] = [
    ("instruction", |graph, node| graph.op(node).is_instruction()),
    ("terminator", |graph, node| graph.op(node).is_terminator()),
    ("commutative", |graph, node| graph.op(node).commutes()),
    ("cast", |graph, node| graph.op(node).is_cast()),
    ("reads-memory", Graph::reads_memory),
    ("writes-memory", Graph::writes_memory),
    ("effect", Graph::has_effect),
    ("defined", |graph, node| match graph.op(node) {
        Op::Function => graph.entry(node).is_some(),
        op => op == Op::Global && graph.initialiser(node).is_some(),
    }),
];

fn op_name(graph: &Graph, value: Value) -> &'static str {
    match value {
        Value::Node(node) => graph.op(node).name(),
        Value::Result(..) => "result",
        Value::Chain(_) => "chain",
        Value::Const(_) => "constant",
    }
}

impl Session<'_, '_> {
    pub fn option(&mut self, key: Text) -> Answer<Text> {
        let key = key.read("key")?;
        let value = self.options.iter().find(|option| option.0 == key).map(|option| option.1.clone());
        self.give(&value.ok_or_else(|| format!("the pass has no option `{key}`; phi_add_option declares one"))?)
    }

    pub fn op(&mut self, value: Handle) -> Answer<Text> {
        self.give(op_name(self.editor, self.value(value)?))
    }

    pub fn is(&mut self, value: Handle, word: Text) -> Answer<c_int> {
        let (graph, word): (&Graph, _) = (self.editor, word.read("word")?);
        if word == "erased" {
            return Ok(self.value_even_erased(value)?.node().is_some_and(|node| graph.is_erased(node)).into());
        }
        let value = self.value(value)?;
        let node = if let Value::Node(node) = value { Some(node) } else { None };
        let holds = match word {
            "integer" => value.signed().is_some(),
            "real" => matches!(value, Value::Const(Const::Float { .. })),
            "undef" => value.constant().is_some_and(Const::is_undefined),
            _ if matches!(word, "constant" | "result" | "chain") || Op::from_name(word).is_some() => {
                op_name(graph, value) == word
            }
            _ => match (TESTS.iter().find(|row| row.0 == word), words::FLAGS.iter().find(|row| row.0 == word)) {
                (Some((_, test)), _) => node.is_some_and(|node| test(graph, node)),
                (_, Some(&(_, flag, _))) => node.is_some_and(|node| graph.flags(node).contains(flag)),
                _ => return Err(format!("`{word}` is no opcode, flag or kind{}", words::other_case(word)).into()),
            },
        };
        Ok(holds.into())
    }

    pub fn r#type(&mut self, value: Handle) -> Answer<Text> {
        let ty = match self.value(value)? {
            Value::Node(node) => self.editor.ty(node),
            value => self.editor.value_type(value),
        };
        self.give(&print::ty(self.editor, ty))
    }

    pub fn name(&mut self, value: Handle) -> Answer<Text> {
        self.give(&self.value(value)?.node().map(|node| self.editor.name(node)).unwrap_or_default())
    }

    pub fn text(&mut self, value: Handle) -> Answer<Text> {
        let line = match self.value_even_erased(value)? {
            Value::Node(node) => print::node(self.editor, node),
            value => print::value(self.editor, value),
        };
        self.give(line.text())
    }

    pub fn get(&mut self, node: Handle, key: Text) -> Answer<Text> {
        const KEYS: [&str; 8] =
            ["predicate", "element", "signature", "intrinsic", "align", "register", "condition", "shift"];
        let (graph, key): (&Graph, _) = (self.editor, key.read("key")?);
        if !KEYS.contains(&key) {
            return Err(format!("there is no key `{key}`, only {}", KEYS.join(", ")).into());
        }
        let Value::Node(node) = self.value(node)? else { return Ok(Text::default()) };
        let is_call = graph.op(node) == Op::Call;
        let fact = match (key, graph.detail(node)) {
            ("predicate", Detail::IntCompare(predicate)) => Some(predicate.name().to_owned()),
            ("predicate", Detail::FloatCompare(predicate)) => Some(predicate.name().to_owned()),
            ("element", Detail::Type(ty)) if !is_call => Some(print::ty(graph, ty)),
            ("signature", Detail::Type(ty)) if is_call => Some(print::ty(graph, ty)),
            ("signature", Detail::Function { signature, .. }) => Some(print::ty(graph, signature)),
            ("intrinsic", Detail::Intrinsic(intrinsic)) => Some(intrinsic.name().to_owned()),
            ("intrinsic", _) => graph.intrinsic(node).map(|intrinsic| intrinsic.name().to_owned()),
            ("align", _) => graph.traits(node).align().map(|bytes| bytes.to_string()),
            ("register", Detail::Register(register)) => Some(register.to_string()),
            ("condition", Detail::Machine { condition, .. }) => Some(condition.suffix().to_owned()),
            ("shift", Detail::Machine { shift, .. }) => shift.map(|shift| shift.to_string()),
            _ => None,
        };
        self.give(&fact.unwrap_or_default())
    }

    pub fn operand(&mut self, node: Handle, index: c_int) -> Answer<Handle> {
        let node = self.node(node)?;
        Ok(self.handles.of(self.editor.input(node, self.index(node, index)?)))
    }

    pub fn role(&mut self, node: Handle, index: c_int) -> Answer<Text> {
        let node = self.node(node)?;
        self.give(&words::role_name(self.editor.operand(node, self.index(node, index)?)))
    }

    pub fn incoming(&mut self, phi: Handle, block: Handle) -> Answer<Handle> {
        let (phi, block) = (self.node_that_is(phi, "a phi", |op| op == Op::Phi)?, self.block(block)?);
        let pair = self.editor.incoming(phi).find(|pair| pair.1 == block);
        Ok(pair.map_or(Handle::NONE, |(value, _)| self.handles.of(value)))
    }

    pub fn int_value(&mut self, constant: Handle) -> Answer<i64> {
        let value = self.value(constant)?;
        let wrong = || format!("{} is no integer constant; ask phi_is(phi, value, \"integer\")", self.show(value));
        Ok(value.signed().ok_or_else(wrong)?)
    }

    pub fn real_value(&mut self, constant: Handle) -> Answer<f64> {
        match self.value(constant)? {
            Value::Const(Const::Float { ty, bits }) => Ok(eval::float_value(ty, bits)),
            value => Err(format!("{} is no real constant; ask phi_is(phi, value, \"real\")", self.show(value)).into()),
        }
    }

    pub fn size_of(&mut self, ty: Text) -> Answer<i64> {
        let ty = types::parse_value(self.editor, ty.read("type")?)?;
        Ok(self.editor.types().size(ty).cast_signed())
    }
}
