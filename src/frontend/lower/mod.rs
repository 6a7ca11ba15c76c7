//! `Program` to IR, in the style of `clang -O0`: every variable lives in memory, and each use of it is a load or a
//! store. Making SSA values of them is left to mem2reg.

mod bit_field;
mod builtin;
mod call;
mod condition;
mod contents;
mod convention;
mod expression;
mod jump;
mod local;
mod memory;
mod module;
mod statement;
mod types;

use std::rc::Rc;

use convention::Route;
use cranelift_entity::SecondaryMap;
use types::RecordType;

use super::attributes::Wishes;
use super::program::{Definition, Entity, FunctionId, LabelId, Program, VariableId};
use crate::ir::{Const, Editor, Intrinsic, Map, NewNode, NodeId, Place, Reason, Type, Value, because};
use crate::source::{Language, Span};

/// The value of an expression of type `void`.
const NOTHING: Value = Value::Const(Const::Undef(Type::VOID));

pub fn lower(program: &Program, wishes: &Wishes, language: Language, editor: &mut Editor) {
    let unset = NodeId::from_number(1).expect("1 is a node's number");
    let mut lowerer = Lowerer {
        editor,
        program,
        wishes,
        language,
        addresses: SecondaryMap::new(),
        functions: SecondaryMap::new(),
        labels: SecondaryMap::new(),
        intrinsics: Map::default(),
        records: Map::default(),
        record_names: Map::default(),
        function: unset,
        result: Route::Nothing,
        next_slot: Place::Module,
        block: None,
        last_block: unset,
        exits: Vec::new(),
        saved_stacks: Vec::new(),
    };
    lowerer.create_symbols();
    let needed = program.definitions.iter().filter(|definition| program.functions[definition.function].is_needed);
    needed.for_each(|definition| lowerer.function_body(definition));
}

struct Lowerer<'a, 'g> {
    editor: &'a mut Editor<'g>,
    program: &'a Program<'a>,
    wishes: &'a Wishes<'a>,
    language: Language,
    /// The global or the `alloca` of each variable.
    addresses: SecondaryMap<VariableId, Option<NodeId>>,
    functions: SecondaryMap<FunctionId, Option<NodeId>>,
    labels: SecondaryMap<LabelId, Option<NodeId>>,
    intrinsics: Map<(Intrinsic, Type), NodeId>,
    records: Map<usize, Rc<RecordType>>,
    /// How many structs beyond the first have wished for each name.
    record_names: Map<String, usize>,

    // The rest is about the function being filled, and is set when its body starts.
    function: NodeId,
    result: Route,
    /// Where the next `alloca` goes: they stand together at the top of the entry block.
    next_slot: Place,
    /// The block being filled. There is none where control cannot reach, as after a `return`.
    block: Option<NodeId>,
    /// The block that is or was last being filled.
    last_block: NodeId,
    exits: Vec<Exits>,
    /// The stack pointer from before each variable-length array in scope.
    saved_stacks: Vec<NodeId>,
}

/// The ways out of a loop's or a switch's body.
#[derive(Clone, Copy)]
struct Exits {
    on_break: NodeId,
    on_continue: Option<NodeId>,
    /// How many variable-length arrays are in scope there.
    arrays: usize,
}

impl Lowerer<'_, '_> {
    fn function_body(&mut self, definition: &Definition) {
        let (declared, function) =
            (&self.program.functions[definition.function], self.symbol(Entity::Function(definition.function)));
        let reason =
            because!("{} starts in its entry block, which will hold the stack slots of its variables", function);
        let entry = NewNode::block().named("entry");
        let entry = self.editor.rewrite_at(declared.span, reason).create(Place::EndOf(function), entry);
        (self.function, self.next_slot) = (function, Place::StartOf(entry));
        self.enter(entry);
        self.receive_arguments(definition);
        self.statement(&definition.body);
        if self.block.is_some() {
            let reason = match declared.name {
                _ if self.editor.signature(function).result.ty == Type::VOID => {
                    because!("{} returns when it reaches its end", function)
                }
                "main" => because!("{} returns 0 when it reaches its end", function),
                _ => because!("{} may reach its end with no `return`; every block must end, so it gives 0", function),
            };
            self.leave_function(None, last_character(definition.body.span), reason);
        }
    }

    fn symbol(&self, entity: Entity) -> NodeId {
        let node = match entity {
            Entity::Variable(id) => self.addresses[id],
            Entity::Function(id) => self.functions[id],
        };
        node.expect("a global or a function that is used has a node")
    }

    fn current_block(&self) -> NodeId {
        self.block.expect("code that cannot be reached is not lowered")
    }

    /// Appends one instruction, in a rewrite of its own.
    #[track_caller]
    fn emit(&mut self, span: Span, reason: Reason, instruction: NewNode) -> NodeId {
        let place = Place::EndOf(self.current_block());
        self.editor.rewrite_at(span, reason).create(place, instruction)
    }

    #[track_caller]
    fn terminate(&mut self, span: Span, reason: Reason, terminator: NewNode) {
        self.emit(span, reason, terminator);
        self.block = None;
    }

    /// Ends the current block, if control can reach its end, with a jump.
    #[track_caller]
    fn jump(&mut self, span: Span, reason: Reason, target: NodeId) {
        if self.block.is_some() {
            self.terminate(span, reason, NewNode::jump(target));
        }
    }

    /// A construct puts its blocks straight after the current one. Those of the constructs around it are further
    /// down already, so the function ends up in source order.
    #[track_caller]
    fn block_after(&mut self, previous: NodeId, name: &str, span: Span, reason: Reason) -> NodeId {
        self.editor.rewrite_at(span, reason).create(Place::After(previous), NewNode::block().named(name))
    }

    /// Goes on in `block`, whose forward edges all exist by now. If there are none, the block is not needed.
    fn resume_in(&mut self, block: NodeId) {
        self.block = None;
        if self.editor.is_used(block) {
            self.enter(block);
        } else {
            self.editor.rewrite(block, because!("no path leads to {}, so it is not needed", block)).erase(block);
        }
    }

    fn enter(&mut self, block: NodeId) {
        (self.block, self.last_block) = (Some(block), block);
    }

    /// Code that must be lowered though nothing leads to its start, such as a loop with a label inside, gets a block.
    fn ensure_block(&mut self, span: Span) {
        if self.block.is_none() {
            let block =
                self.block_after(self.last_block, "dead", span, because!("no path leads here, but code needs a block"));
            self.enter(block);
        }
    }
}

/// LLVM cuts local names at 1024 bytes, after which `%n` and `%n.addr` would clash.
fn local_name(name: &str) -> &str {
    &name[..name.len().min(1000)]
}

/// The `}` or `;` that ends a statement.
fn last_character(span: Span) -> Span {
    Span { start: span.end - 1, ..span }
}
