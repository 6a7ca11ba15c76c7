//! The values that are no nodes: constants, later results, chains, and operands with roles.

use std::ffi::c_int;

use crate::ir::{Const, Level, Type, TypeKind, Value};
use crate::pipeline::plugin::call::Answer;
use crate::pipeline::plugin::handles::Handle;
use crate::pipeline::plugin::session::Session;
use crate::pipeline::plugin::table::Text;
use crate::pipeline::plugin::{types, words};

impl Session<'_, '_> {
    pub fn integer(&mut self, ty: Text, value: i64) -> Answer<Handle> {
        let name = ty.read("type")?;
        match types::parse(self.editor, name)? {
            ty if ty.is_int() => Ok(self.handles.of(Const::int(ty, value))),
            _ => Err(format!("`{name}` is no integer type").into()),
        }
    }

    pub fn real(&mut self, ty: Text, value: f64) -> Answer<Handle> {
        match ty.read("type")? {
            "float" => Ok(self.handles.of(Const::f32(value as f32))),
            "double" => Ok(self.handles.of(Const::f64(value))),
            name => Err(format!("`{name}` is not float or double").into()),
        }
    }

    pub fn constant(&mut self, ty: Text, which: Text) -> Answer<Handle> {
        let ty = types::parse_value(self.editor, ty.read("type")?)?;
        Ok(self.handles.of(match which.read("constant's name")? {
            "zero" => Const::zero(ty),
            "undef" => Const::Undef(ty),
            "poison" => Const::Poison(ty),
            which => return Err(format!("`{which}` is not zero, undef or poison").into()),
        }))
    }

    pub fn string(&mut self, text: Text) -> Answer<Handle> {
        let bytes: Vec<Const> = text.read("text")?.bytes().map(|byte| Const::int(Type::I8, byte.into())).collect();
        let ty = self.editor.intern_type(TypeKind::Array { element: Type::I8, length: bytes.len() as u64 + 1 });
        Ok(self.handles.of(self.editor.aggregate(ty, bytes)))
    }

    pub fn result(&mut self, node: Handle, index: c_int) -> Answer<Handle> {
        let node = self.node(node)?;
        let result = usize::try_from(index).ok().and_then(|index| self.editor.results(node).nth(index));
        let result = result.ok_or_else(|| format!("{} has no result {index}, counting from 0", self.show(node)))?;
        Ok(self.handles.of(result))
    }

    pub fn chain(&mut self, node: Handle) -> Answer<Handle> {
        if self.level != Level::Dag {
            return Err("only the DAG has chains".into());
        }
        Ok(self.handles.of(Value::Chain(self.instruction(node)?)))
    }

    pub fn node_of(&mut self, value: Handle) -> Answer<Handle> {
        Ok(self.value(value)?.node().into())
    }

    pub fn with_role(&mut self, value: Handle, role: Text) -> Answer<Handle> {
        let operand = words::with_role(self.value(value)?, role.read("role")?)?;
        Ok(self.handles.of_operand(operand))
    }
}
