//! Questions about the graph whose answers follow from the opcode table's operand orders.

use super::{
    Const, Detail, Flags, Graph, Intrinsic, Level, NodeId, Op, OpaqueLine, Register, Role, Signature, Type, TypeKind,
    Use, Value,
};

/// These can return a second time, along an edge that the CFG does not show.
const RETURN_TWICE: [&str; 5] = ["setjmp", "sigsetjmp", "vfork", "getcontext", "swapcontext"];

impl Graph {
    /// The value of operand `index`.
    pub fn input(&self, node: NodeId, index: usize) -> Value {
        self.operand(node, index).value
    }

    /// The operands that the opcode table lists: no chains, written variables or implicit registers.
    pub fn inputs(&self, node: NodeId) -> impl Iterator<Item = Value> + Clone + '_ {
        self.operands(node).filter(|operand| operand.is_input()).map(|operand| operand.value)
    }

    pub fn value_type(&self, value: Value) -> Type {
        let (node, index) = match value {
            Value::Const(constant) => return constant.ty(),
            Value::Chain(_) => return Type::CHAIN,
            Value::Node(node) => (node, 0),
            Value::Result(node, index) => (node, usize::from(index)),
        };
        self.result_type(self.ty(node), index)
    }

    fn result_type(&self, ty: Type, index: usize) -> Type {
        match self.types().kind(ty) {
            TypeKind::Results(types) => types[index],
            _ => ty,
        }
    }

    pub fn results(&self, node: NodeId) -> impl Iterator<Item = Value> + use<> {
        let count = match self.types().kind(self.ty(node)) {
            TypeKind::Void => 0,
            TypeKind::Results(types) => types.len(),
            _ => 1,
        };
        (0..count).map(move |index| Value::result(node, index))
    }

    /// The node behind `value`, if its opcode is `op`.
    pub fn made_by(&self, value: Value, op: Op) -> Option<NodeId> {
        match value {
            Value::Node(node) if self.op(node) == op => Some(node),
            _ => None,
        }
    }

    pub fn flags(&self, node: NodeId) -> Flags {
        self.traits(node).flags
    }

    pub fn detail(&self, node: NodeId) -> Detail {
        self.traits(node).detail
    }

    /// The type in a node's `Detail::Type`.
    pub fn detail_type(&self, node: NodeId) -> Option<Type> {
        match self.detail(node) {
            Detail::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The name of the opcode, or the word that stands for it in another compiler's dump.
    pub fn mnemonic(&self, node: NodeId) -> &str {
        match self.detail(node) {
            Detail::Verbatim { mnemonic, .. } => self.text(mnemonic),
            _ => self.op(node).name(),
        }
    }

    pub fn opaque_line(&self, node: NodeId) -> Option<&OpaqueLine> {
        match self.detail(node) {
            Detail::Opaque(index) => Some(&self.opaque_lines[index as usize]),
            _ => None,
        }
    }

    /// The register that a variable lives in, or that an argument arrives in.
    pub fn register(&self, node: NodeId) -> Option<Register> {
        match self.detail(node) {
            Detail::Register(register) => Some(register),
            _ => None,
        }
    }

    /// The signature of a function, or the one that a `call` assumes.
    pub fn signature(&self, node: NodeId) -> &Signature {
        match self.detail(node) {
            Detail::Function { signature, .. } | Detail::Type(signature) => self.types().signature(signature),
            _ => None,
        }
        .expect("a function or a call")
    }

    pub fn level(&self, function: NodeId) -> Level {
        match self.detail(function) {
            Detail::Function { level, .. } => level,
            Detail::Verbatim { .. } => Level::Ir,
            _ => panic!("{function} is not a function"),
        }
    }

    pub fn initialiser(&self, global: NodeId) -> Option<Const> {
        self.inputs(global).next()?.constant()
    }

    /// The function that a call names, unless it calls through a pointer.
    pub fn callee(&self, call: NodeId) -> Option<NodeId> {
        self.made_by(self.input(call, 0), Op::Function)
    }

    /// Whether `call` passes what `function` takes, and wants its result or none.
    pub fn call_agrees(&self, call: NodeId, function: NodeId) -> bool {
        let declared = self.signature(function);
        let mut passed = self.inputs(call).skip(1).map(|argument| self.value_type(argument));
        declared.params.iter().all(|param| passed.next() == Some(param.ty))
            && (declared.variadic || passed.next().is_none())
            && [Type::VOID, declared.result.ty].contains(&self.ty(call))
    }

    /// The intrinsic that `node` calls, if it is a call of one.
    pub fn intrinsic(&self, node: NodeId) -> Option<Intrinsic> {
        let callee = (self.op(node) == Op::Call).then(|| self.callee(node))??;
        self.entry(callee).is_none().then(|| Intrinsic::from_name(&self.name(callee)))?
    }

    /// The variable that `node` assigns its result to.
    pub fn assigned_variable(&self, node: NodeId) -> Option<NodeId> {
        self.operands(node).next_back().filter(|last| last.role == Role::Write)?.value.node()
    }

    /// What `node` copies, if it is a `copy`, or an `add` of 0 to a variable, which is how LLVM's syntax says one.
    pub fn copied_value(&self, node: NodeId) -> Option<Value> {
        match self.op(node) {
            Op::Copy => Some(self.input(node, 0)),
            Op::Add if self.assigned_variable(node).is_some() => (0..2)
                .rev()
                .find(|&zero| self.input(node, zero).signed() == Some(0))
                .map(|zero| self.input(node, 1 - zero)),
            _ => None,
        }
    }

    /// The locals of `function` that are not frame slots. In SSA form it has none.
    pub fn variables(&self, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.locals(function).filter(|&local| self.op(local) == Op::Variable)
    }

    /// Whether any function is out of SSA form.
    pub fn has_variables(&self) -> bool {
        self.functions().any(|function| self.variables(function).next().is_some())
    }

    /// The globals and functions that `node` takes. Those within a constant are in no use list.
    pub fn symbols_in(&self, node: NodeId) -> Vec<NodeId> {
        let (mut symbols, mut pending) = (Vec::new(), self.inputs(node).collect::<Vec<_>>());
        while let Some(value) = pending.pop() {
            match value {
                Value::Node(symbol) if matches!(self.op(symbol), Op::Global | Op::Function) => symbols.push(symbol),
                Value::Const(Const::Address { symbol, .. }) => symbols.push(symbol),
                Value::Const(constant) => pending.extend(self.elements(constant).iter().map(|&it| Value::from(it))),
                _ => {}
            }
        }
        symbols
    }

    pub fn is_used(&self, node: NodeId) -> bool {
        self.uses(node).next().is_some()
    }

    pub fn has_one_use(&self, node: NodeId) -> bool {
        self.uses(node).take(2).count() == 1
    }

    /// What is known of the function that `node` calls, if it is a call in the IR that names one.
    pub fn callee_flags(&self, node: NodeId) -> Flags {
        let callee = (self.op(node) == Op::Call).then(|| self.callee(node)).flatten();
        callee.map_or(Flags::empty(), |callee| self.flags(callee))
    }

    pub fn reads_memory(&self, node: NodeId) -> bool {
        self.op(node).reads_memory()
            && !self.callee_flags(node).contains(Flags::READS_NOTHING)
            && !self.intrinsic(node).is_some_and(Intrinsic::is_pure)
    }

    pub fn writes_memory(&self, node: NodeId) -> bool {
        self.op(node).writes_memory()
            && !self.callee_flags(node).contains(Flags::WRITES_NOTHING)
            && !self.intrinsic(node).is_some_and(Intrinsic::is_pure)
    }

    /// Which operand is the address, if `node` is a load or store that is not volatile.
    pub fn plain_address_operand(&self, node: NodeId) -> Option<usize> {
        let operand = [Op::Load, Op::Store].iter().position(|&op| op == self.op(node));
        operand.filter(|_| !self.flags(node).contains(Flags::VOLATILE))
    }

    /// Whether `node` is a call that may exit, jump away or run for ever.
    pub fn may_not_return(&self, node: NodeId) -> bool {
        self.op(node) == Op::Call
            && !self.callee_flags(node).contains(Flags::WILL_RETURN)
            && !self.intrinsic(node).is_some_and(Intrinsic::is_pure)
    }

    /// Whether `node` calls the library's `setjmp` or one of its kin. Machine code goes by the name alone.
    pub fn returns_twice(&self, node: NodeId) -> bool {
        let callee = match self.op(node) {
            Op::Call => self.callee(node).filter(|&callee| self.entry(callee).is_none()),
            Op::ArmCall => self.callee(node),
            _ => None,
        };
        callee.is_some_and(|callee| RETURN_TWICE.contains(&self.name(callee).trim_start_matches('_')))
    }

    pub fn calls_setjmp(&self, function: NodeId) -> bool {
        self.body(function).any(|node| self.returns_twice(node))
    }

    /// Whether `node` matters even if nothing uses its result.
    pub fn has_effect(&self, node: NodeId) -> bool {
        self.op(node).is_terminator()
            || self.writes_memory(node)
            || self.may_not_return(node)
            || self.flags(node).contains(Flags::VOLATILE)
            || self.operands(node).next_back().is_some_and(|operand| operand.role.writes())
    }

    /// The function that holds `node`, or is `node`. A global has none.
    pub fn function_of(&self, node: NodeId) -> Option<NodeId> {
        std::iter::successors(Some(node), |&node| self.parent(node)).find(|&node| self.op(node) == Op::Function)
    }

    pub fn block_of(&self, instruction: NodeId) -> NodeId {
        self.parent(instruction).expect("an instruction is in a block")
    }

    /// Where a use happens. A phi reads at the end of the predecessor that it names.
    pub fn block_of_use(&self, at: Use) -> NodeId {
        match self.op(at.user) {
            Op::Phi => self.input(at.user, at.index | 1).node().expect("a phi's value is followed by its block"),
            _ => self.block_of(at.user),
        }
    }

    pub fn entry(&self, function: NodeId) -> Option<NodeId> {
        self.blocks(function).next()
    }

    pub fn defined_functions(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.functions().filter(|&function| self.entry(function).is_some())
    }

    /// With those that have been erased by now, in order of creation.
    pub fn functions_ever_defined(&self) -> Vec<NodeId> {
        let blocks = (1..).map_while(|number| self.node_numbered(number)).filter(|&it| self.op(it) == Op::Block);
        let functions: std::collections::BTreeSet<NodeId> = blocks.filter_map(|block| self.parent(block)).collect();
        functions.into_iter().collect()
    }

    pub fn is_erased(&self, node: NodeId) -> bool {
        self.is_born(node) && !self.is_live(node)
    }

    pub fn function_named(&self, name: &str) -> Option<NodeId> {
        self.functions().find(|&function| self.name(function) == name)
    }

    /// Every instruction of `function`, in the order of its blocks.
    pub fn body(&self, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.blocks(function).flat_map(|block| self.instructions(block))
    }

    /// Halfway through a rewrite, or in broken input, a block may have none.
    pub fn terminator(&self, block: NodeId) -> Option<NodeId> {
        self.last_instruction(block).filter(|&last| self.op(last).is_terminator())
    }

    /// One block for each outgoing edge, in operand order: true before false, the default before the cases.
    pub fn successors(&self, block: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let operands = self.terminator(block).into_iter().flat_map(|terminator| self.inputs(terminator));
        operands.filter_map(|value| self.made_by(value, Op::Block))
    }

    /// The operands of terminators that lead to `block`.
    pub fn incoming_edges(&self, block: NodeId) -> impl Iterator<Item = Use> + '_ {
        self.uses(block).filter(|edge| self.op(edge.user).is_terminator())
    }

    /// The edge that leads to `block`, if there is exactly one. Its use list holds its successors' phis too, so to
    /// keep the question cheap, the answer is no where there are very many.
    pub fn only_edge_into(&self, block: NodeId) -> Option<Use> {
        const MOST_USES: usize = 128;
        let mut uses = self.uses(block);
        let mut edges = uses.by_ref().take(MOST_USES).filter(|edge| self.op(edge.user).is_terminator());
        edges.next().filter(|_| edges.next().is_none()).filter(|_| uses.next().is_none())
    }

    pub fn phis(&self, block: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.instructions(block).take_while(|&node| self.op(node) == Op::Phi)
    }

    /// A phi's values, each with its predecessor.
    pub fn incoming(&self, phi: NodeId) -> impl Iterator<Item = (Value, NodeId)> + '_ {
        (0..self.operand_count(phi) / 2)
            .filter_map(move |pair| Some((self.input(phi, 2 * pair), self.input(phi, 2 * pair + 1).node()?)))
    }

    /// The constant and target of each case of a `switch`.
    pub fn cases(&self, switch: NodeId) -> impl Iterator<Item = (Value, NodeId)> + '_ {
        self.incoming(switch).skip(1)
    }

    /// The value that a conditional `br` or a `switch` decides on.
    pub fn condition(&self, terminator: NodeId) -> Option<Value> {
        let decides = matches!(self.op(terminator), Op::Br | Op::Switch) && self.inputs(terminator).nth(1).is_some();
        decides.then(|| self.input(terminator, 0))
    }

    /// Where a conditional `br` or a `switch` goes when its condition is `constant`.
    pub fn target_for(&self, terminator: NodeId, constant: Const) -> NodeId {
        let target = |index: usize| self.input(terminator, index).node().expect("a target is a block");
        match self.op(terminator) {
            Op::Br => target(if constant.is_zero() { 2 } else { 1 }),
            _ => self.cases(terminator).find(|case| case.0 == constant.into()).map_or(target(1), |case| case.1),
        }
    }

    /// Splits a `getelementptr` into a constant byte offset and its other indices, each with its stride in bytes.
    /// `None` if the indices do not fit the type.
    pub fn gep_terms(&self, over: Type, indices: impl Iterator<Item = Value>) -> Option<(i64, Vec<(Value, u64)>)> {
        let (mut offset, mut scaled, mut within) = (0i64, Vec::new(), None);
        for index in indices {
            let element = match within.map(|ty| (ty, self.types().kind(ty))) {
                None => over,
                Some((_, &TypeKind::Array { element, .. } | &TypeKind::Vector { element, .. })) => element,
                Some((ty, TypeKind::Struct { .. })) => {
                    let (field, at) = self.types().field(ty, usize::try_from(index.signed()?).ok()?)?;
                    (offset, within) = (offset.wrapping_add(at as i64), Some(field));
                    continue;
                }
                Some(_) => return None,
            };
            let stride = self.types().size(element);
            match index.signed() {
                Some(count) => offset = offset.wrapping_add(count.wrapping_mul(stride as i64)),
                None => scaled.push((index, stride)),
            }
            within = Some(element);
        }
        Some((offset, scaled))
    }
}
