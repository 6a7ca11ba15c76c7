//! The typing rules of the IR, as LLVM's Language Reference gives them.

use crate::ir::{Const, Graph, NodeId, Op, Set, Type, Value, print};

type Checked = Result<(), String>;

pub fn check(graph: &Graph, node: NodeId) -> Checked {
    let inputs: smallvec::SmallVec<[Value; 4]> = graph.inputs(node).collect();
    let (op, ty) = (graph.op(node), graph.ty(node));
    let rules = Rules { graph, op };
    // The type of an opaque result is only a guess.
    if inputs.iter().filter_map(|input| input.node()).any(|input| graph.op(input).is_opaque()) {
        return Ok(());
    }
    if let Some(variable) = graph.assigned_variable(node) {
        ensure(graph.ty(variable) == ty, || {
            let (name, holds) = (print::value(graph, variable), rules.name(graph.ty(variable)));
            format!("{name} is {holds}, but this `{}` assigns it {}", op.name(), rules.name(ty))
        })?;
    }
    match (op, inputs.as_slice()) {
        (Op::Global, []) | (Op::Alloca, []) | (Op::Unreachable, []) => Ok(()),
        (Op::Global, &[initialiser]) => rules.expect(initialiser, graph.detail_type(node).unwrap_or(Type::VOID)),
        (_, &[_, _]) if op.is_int_binary() => rules.uniform(&inputs, ty, Type::is_int, "integers"),
        (_, &[_, _]) if op.is_float_binary() => rules.uniform(&inputs, ty, Type::is_float, "floats"),
        (Op::FNeg, &[_]) => rules.uniform(&inputs, ty, Type::is_float, "floats"),
        (Op::Freeze | Op::Copy, &[source]) => rules.expect(source, ty),
        (Op::ICmp, &[_, _]) => {
            let allowed = |ty: Type| ty.is_int() || ty == Type::PTR;
            rules.compare(&inputs, allowed, "integers and pointers")
        }
        (Op::FCmp, &[_, _]) => rules.compare(&inputs, Type::is_float, "floats"),
        (_, &[source]) if op.is_cast() => rules.cast(graph.value_type(source), ty),
        (Op::Select, &[condition, ..]) if inputs.len() == 3 => {
            let (types, given) = (graph.types(), graph.value_type(condition));
            if types.lane(given) != Type::I1 || types.lanes(given) != types.lanes(ty) {
                rules.expect(condition, Type::I1)?;
            }
            rules.values(&inputs[1..], ty)
        }
        (Op::ExtractValue, &[aggregate, ref indices @ ..]) => {
            let member = rules.member(graph.value_type(aggregate), indices)?;
            ensure(member == ty, || format!("that member is {}, not {}", rules.name(member), rules.name(ty)))
        }
        (Op::InsertValue, &[aggregate, member, ref indices @ ..]) => {
            rules.expect(aggregate, ty)?;
            rules.expect(member, rules.member(ty, indices)?)
        }
        (Op::ExtractElement, &[vector, index]) => rules.element(graph.value_type(vector), ty, index),
        (Op::InsertElement, &[vector, element, index]) => {
            rules.expect(vector, ty)?;
            rules.element(ty, graph.value_type(element), index)
        }
        (Op::ShuffleVector, &[first, second, mask]) => rules.shuffle(ty, first, second, mask),
        (Op::Phi, _) if inputs.len().is_multiple_of(2) => inputs.chunks(2).try_for_each(|pair| {
            rules.values(&pair[..1], ty)?;
            rules.expect(pair[1], Type::LABEL)
        }),
        (Op::Alloca, &[count]) => rules.integer(count, "integer counts"),
        (Op::Load, &[address]) => rules.access(ty, address),
        (Op::Store, &[value, address]) => rules.access(graph.value_type(value), address),
        (Op::GetElementPtr, &[base, ref indices @ ..]) => rules.gep(node, base, indices),
        (Op::Call, &[callee, ref arguments @ ..]) => rules.call(node, callee, arguments),
        (Op::Br, &[target]) => rules.expect(target, Type::LABEL),
        (Op::Br, &[condition, if_true, if_false]) => {
            rules.expect(condition, Type::I1)?;
            rules.expect(if_true, Type::LABEL).and(rules.expect(if_false, Type::LABEL))
        }
        (Op::Switch, &[value, ..]) if inputs.len().is_multiple_of(2) => rules.switch(value, &inputs),
        (Op::Ret, [] | [_]) => {
            let function = graph.function_of(node).expect("an instruction is in a function");
            let promised = graph.signature(function).result.ty;
            let given = inputs.first().map_or(Type::VOID, |&value| graph.value_type(value));
            ensure(given == promised, || {
                let name = print::value(graph, function);
                format!("{name} returns {}, but this returns {}", rules.name(promised), rules.name(given))
            })
        }
        _ => Err(format!("the IR has no `{}` with {} operands", op.name(), inputs.len())),
    }
}

fn ensure(holds: bool, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(message()) }
}

struct Rules<'g> {
    graph: &'g Graph,
    op: Op,
}

impl Rules<'_> {
    fn name(&self, ty: Type) -> String {
        print::ty(self.graph, ty)
    }

    fn expect(&self, value: Value, wanted: Type) -> Checked {
        let found = self.graph.value_type(value);
        ensure(found == wanted, || {
            let (op, value) = (self.op.name(), print::value(self.graph, value));
            format!("`{op}` needs {} here, but {value} is {}", self.name(wanted), self.name(found))
        })
    }

    fn works_on(&self, holds: bool, kind: &str, ty: Type) -> Checked {
        ensure(holds, || format!("`{}` works on {kind}, not on {}", self.op.name(), self.name(ty)))
    }

    /// All of `inputs` are of type `ty`, which is an allowed scalar or a vector of one.
    fn uniform(&self, inputs: &[Value], ty: Type, allowed: fn(Type) -> bool, kind: &str) -> Checked {
        self.works_on(allowed(self.graph.types().lane(ty)), kind, ty)?;
        inputs.iter().try_for_each(|&input| self.expect(input, ty))
    }

    fn values(&self, inputs: &[Value], ty: Type) -> Checked {
        self.works_on(self.graph.types().is_value(ty), "values", ty)?;
        inputs.iter().try_for_each(|&input| self.expect(input, ty))
    }

    fn integer(&self, value: Value, kind: &str) -> Checked {
        let ty = self.graph.value_type(value);
        self.works_on(ty.is_int(), kind, ty)
    }

    /// The type that `indices` lead to within `aggregate`.
    fn member(&self, aggregate: Type, indices: &[Value]) -> Result<Type, String> {
        let types = self.graph.types();
        let step =
            |ty: Type, index: &Value| Some(types.member(ty, index.unsigned()?).filter(|_| types.is_aggregate(ty))?.0);
        let member = indices.iter().try_fold(aggregate, step).filter(|_| !indices.is_empty());
        member.ok_or_else(|| format!("these {} indices do not lead into {}", indices.len(), self.name(aggregate)))
    }

    fn element(&self, vector: Type, element: Type, index: Value) -> Checked {
        let types = self.graph.types();
        self.works_on(types.lanes(vector).is_some(), "vectors", vector)?;
        ensure(types.lane(vector) == element, || format!("{} holds no {}", self.name(vector), self.name(element)))?;
        self.integer(index, "integer indices")
    }

    fn shuffle(&self, ty: Type, first: Value, second: Value, mask: Value) -> Checked {
        let (types, from, mask_type) = (self.graph.types(), self.graph.value_type(first), self.graph.value_type(mask));
        self.element(from, types.lane(ty), Value::i32(0))?;
        self.expect(second, from)?;
        let end = 2 * types.lanes(from).unwrap_or(0);
        let picks = |mask: Const| self.graph.elements(mask).iter().all(|index| index.bits().unwrap_or(0) < end);
        let is_shaped = types.lane(mask_type) == Type::I32 && types.lanes(ty).is_some();
        ensure(is_shaped && types.lanes(mask_type) == types.lanes(ty) && mask.constant().is_some_and(picks), || {
            format!("the mask must be a constant vector of i32 indices below {end}")
        })
    }

    /// Where the operands disagree, a constant has the type that was written, and so has one of the right kind.
    fn compare(&self, inputs: &[Value], allowed: fn(Type) -> bool, kind: &str) -> Checked {
        let likelihood = |value: &&Value| (value.constant().is_some(), allowed(self.graph.value_type(**value)));
        let meant = inputs.iter().rev().max_by_key(likelihood).expect("a comparison has operands");
        self.uniform(inputs, self.graph.value_type(*meant), allowed, kind)
    }

    fn access(&self, accessed: Type, address: Value) -> Checked {
        self.values(&[], accessed)?;
        self.expect(address, Type::PTR)
    }

    fn cast(&self, source: Type, result: Type) -> Checked {
        let types = self.graph.types();
        let (from, to) = (types.lane(source), types.lane(result));
        let ints = from.int_bits().zip(to.int_bits());
        let allowed = match self.op {
            Op::Trunc => ints.is_some_and(|(from, to)| from > to),
            Op::ZExt | Op::SExt => ints.is_some_and(|(from, to)| from < to),
            Op::FpTrunc => (from, to) == (Type::DOUBLE, Type::FLOAT),
            Op::FpExt => (from, to) == (Type::FLOAT, Type::DOUBLE),
            Op::FpToSi | Op::FpToUi => from.is_float() && to.is_int(),
            Op::SiToFp | Op::UiToFp => from.is_int() && to.is_float(),
            Op::PtrToInt => from == Type::PTR && to.is_int(),
            Op::IntToPtr => from.is_int() && to == Type::PTR,
            _ => {
                let is_alike = from.is_scalar() && to.is_scalar() && (from == Type::PTR) == (to == Type::PTR);
                is_alike && types.bits(source) == types.bits(result)
            }
        };
        ensure(allowed && (self.op == Op::Bitcast || types.lanes(source) == types.lanes(result)), || {
            format!("`{}` cannot turn {} into {}", self.op.name(), self.name(source), self.name(result))
        })
    }

    fn gep(&self, node: NodeId, base: Value, indices: &[Value]) -> Checked {
        self.expect(base, Type::PTR)?;
        for &index in indices {
            self.integer(index, "integer indices")?;
        }
        let over = self.graph.detail_type(node).unwrap_or(Type::VOID);
        let fits = self.graph.gep_terms(over, indices.iter().copied()).is_some();
        ensure(fits, || format!("these {} indices do not lead into {}", indices.len(), self.name(over)))
    }

    fn call(&self, call: NodeId, callee: Value, arguments: &[Value]) -> Checked {
        self.expect(callee, Type::PTR)?;
        let signature = self.graph.signature(call);
        let wanted = signature.params.len();
        ensure(arguments.len() == wanted || (signature.variadic && arguments.len() > wanted), || {
            format!("the call's type has {wanted} parameters, but it passes {} arguments", arguments.len())
        })?;
        arguments.iter().zip(&signature.params).try_for_each(|(&argument, param)| self.expect(argument, param.ty))?;
        let types: Vec<Type> = arguments.iter().map(|&argument| self.graph.value_type(argument)).collect();
        types.iter().try_for_each(|&ty| self.values(&[], ty))?;
        self.graph.callee(call).map_or(Ok(()), |function| self.direct_call(call, function))
    }

    /// LLVM lets a call disagree with its callee, and calls the result undefined. Only C without prototypes means it.
    fn direct_call(&self, call: NodeId, function: NodeId) -> Checked {
        let declared = self.graph.signature(function);
        let is_excused = self.graph.is_from_c() && self.graph.intrinsic(call).is_none();
        let agrees = is_excused || self.graph.call_agrees(call, function);
        ensure(agrees, || {
            format!("the call does not match `{}`", print::node(self.graph, function)).replace(" {`", "`")
        })?;
        let checked = self.graph.intrinsic(call).map_or(Ok(()), |it| it.check(self.graph.types(), declared));
        checked.map_err(|rule| format!("{} {rule}", print::value(self.graph, function)))
    }

    fn switch(&self, value: Value, inputs: &[Value]) -> Checked {
        self.integer(value, "integers")?;
        let mut seen = Set::default();
        for (index, pair) in inputs.chunks(2).enumerate() {
            self.expect(pair[0], self.graph.value_type(value))?;
            self.expect(pair[1], Type::LABEL)?;
            let is_new_constant =
                index == 0 || (matches!(pair[0], Value::Const(Const::Int { .. })) && seen.insert(pair[0]));
            let case = || print::value(self.graph, pair[0]);
            ensure(is_new_constant, || format!("case {} is repeated, or is not a constant", case()))?;
        }
        Ok(())
    }
}
