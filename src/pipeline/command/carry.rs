//! Says in the real graph's terms what another graph holds. Types, constants and symbols are numbers that mean
//! something only in their own graph.

use crate::ir::{
    Const, Detail, Editor, Graph, Map, NodeId, OpaqueLine, Param, Passing, Set, Signature, Traits, Type, TypeKind,
    Value,
};
use crate::source::{Diagnostic, Span};

pub struct Carrier<'a> {
    from: &'a Graph,
    /// The real node of each global and function. They must be here before anything that names them is carried.
    pub symbols: Map<NodeId, NodeId>,
    types: Map<Type, Type>,
    /// The real graph's named structs.
    structs: Map<Box<str>, Type>,
    /// Those of them that this carrier has given out.
    claimed: Set<Type>,
    /// Some name stands for other fields here than in the real graph.
    pub has_redefined_struct: bool,
}

impl<'a> Carrier<'a> {
    pub fn new(from: &'a Graph, to: &mut Editor) -> Carrier<'a> {
        let named = |ty: Type| match to.types().kind(ty) {
            TypeKind::Struct { name, .. } => Some((name.clone()?, ty)),
            _ => None,
        };
        let structs = to.types().named_structs().filter_map(named).collect();
        let (symbols, types, claimed) = Default::default();
        let mut carrier = Carrier { from, symbols, types, structs, claimed, has_redefined_struct: false };
        from.types().named_structs().for_each(|ty| _ = carrier.ty(to, ty));
        carrier
    }

    pub fn ty(&mut self, to: &mut Editor, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let mut kind = self.from.types().kind(ty).clone();
        match &mut kind {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => *element = self.ty(to, *element),
            TypeKind::Struct { fields, .. } | TypeKind::Results(fields) => {
                fields.iter_mut().for_each(|field| *field = self.ty(to, *field))
            }
            TypeKind::Function(Signature { result, params, extras, .. }) => {
                params.iter_mut().chain(extras).chain([result]).for_each(|param| self.param(to, param))
            }
            _ => {}
        }
        let carried = self.intern(to, kind);
        self.types.insert(ty, carried);
        carried
    }

    /// A name stands for one list of fields throughout the record, so a struct that has changed gets another.
    fn intern(&mut self, to: &mut Editor, kind: TypeKind) -> Type {
        let TypeKind::Struct { fields, packed, name: Some(stem) } = kind else { return to.intern_type(kind) };
        let (mut name, mut count) = (stem.clone(), 0);
        loop {
            let kind = TypeKind::Struct { fields: fields.clone(), packed, name: Some(name.clone()) };
            if self.structs.get(&name).is_none_or(|it| *to.types().kind(*it) == kind && !self.claimed.contains(it)) {
                let ty = to.intern_type(kind);
                self.structs.insert(name, ty);
                self.claimed.insert(ty);
                return ty;
            }
            (self.has_redefined_struct, count) = (true, count + 1);
            name = format!("{stem}.{count}").into();
        }
    }

    fn param(&mut self, to: &mut Editor, param: &mut Param) {
        param.ty = self.ty(to, param.ty);
        if let Passing::ByVal { ty, .. } | Passing::StructReturn(ty) = &mut param.passing {
            *ty = self.ty(to, *ty);
        }
    }

    pub fn constant(&mut self, to: &mut Editor, constant: Const) -> Const {
        match constant {
            Const::Int { .. } | Const::Float { .. } | Const::Routine(_) => constant,
            Const::Zero(ty) => Const::Zero(self.ty(to, ty)),
            Const::Undef(ty) => Const::Undef(self.ty(to, ty)),
            Const::Poison(ty) => Const::Poison(self.ty(to, ty)),
            Const::Address { symbol, offset } => Const::Address { symbol: self.symbols[&symbol], offset },
            Const::Aggregate { ty, .. } => {
                let elements = self.from.elements(constant).iter().map(|&it| self.constant(to, it)).collect();
                let ty = self.ty(to, ty);
                to.aggregate(ty, elements)
            }
        }
    }

    /// A constant or a symbol.
    pub fn value(&mut self, to: &mut Editor, value: Value) -> Value {
        match value {
            Value::Const(constant) => self.constant(to, constant).into(),
            _ => self.symbols[&value.node().expect("it is no constant")].into(),
        }
    }

    /// The name is left as it is, and means nothing.
    pub fn traits(&mut self, to: &mut Editor, node: NodeId) -> Traits {
        let traits = *self.from.traits(node);
        let detail = match (traits.detail, self.from.opaque_line(node)) {
            (_, Some(OpaqueLine { text, why })) => {
                to.opaque_detail(OpaqueLine { text: text.clone(), why: Diagnostic { span: Span::NONE, ..why.clone() } })
            }
            (Detail::Type(ty), _) => Detail::Type(self.ty(to, ty)),
            (Detail::Function { signature, level }, _) => Detail::Function { signature: self.ty(to, signature), level },
            (other, _) => other,
        };
        Traits { ty: self.ty(to, traits.ty), detail, ..traits }
    }
}
