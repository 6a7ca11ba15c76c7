//! Lists, neighbours, and questions about the CFG.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::{Mutex, PoisonError};

use crate::analysis::Analyses;
use crate::ir::{Graph, NodeId, Op, Value};
use crate::pipeline::plugin::call::Answer;
use crate::pipeline::plugin::handles::Handle;
use crate::pipeline::plugin::session::Session;
use crate::pipeline::plugin::table::Text;

impl Session<'_, '_> {
    pub fn walk(&mut self, owner: Handle, list: Text) -> Answer<Handle> {
        let members = self.list(owner, list.read("list's name")?)?;
        self.handles.begin_walk(members)
    }

    pub fn take(&mut self, walk: Handle) -> Answer<Handle> {
        let graph = &*self.editor;
        self.handles.take(walk, |member| member.id().and_then(NodeId::from_number).is_none_or(|it| graph.is_live(it)))
    }

    pub fn count(&mut self, owner: Handle, list: Text) -> Answer<c_int> {
        let count = match list.read("list's name")? {
            "operands" => self.editor.operand_count(self.node(owner)?),
            list => self.list(owner, list)?.len(),
        };
        Ok(count as c_int)
    }

    fn list(&mut self, owner: Handle, list: &str) -> Answer<Vec<Handle>> {
        fn all(nodes: impl Iterator<Item = NodeId>) -> Answer<Vec<Handle>> {
            Ok(nodes.map(Handle::from).collect())
        }
        let graph: &Graph = self.editor;
        if owner == Handle::MODULE {
            return match list {
                "functions" => all(graph.functions()),
                "globals" => all(graph.globals()),
                _ => Err(format!("the module has no list `{list}`, only functions and globals").into()),
            };
        }
        if let (value @ (Value::Result(node, _) | Value::Chain(node)), "users") = (self.value(owner)?, list) {
            return all(graph.uses(node).filter(|it| it.operand.value == value).map(|it| it.user));
        }
        let node = self.node(owner)?;
        match (graph.op(node), list) {
            (_, "users") => all(graph.uses(node).map(|it| it.user)),
            (_, "operands") => Ok(graph.operands(node).map(|operand| self.handles.of(operand.value)).collect()),
            (Op::Function, "arguments") => all(graph.arguments(node)),
            (Op::Function, "blocks") => all(graph.blocks(node)),
            (Op::Function, "variables") => all(graph.variables(node)),
            (Op::Function, "instructions") => all(graph.body(node)),
            (Op::Function, "reverse-postorder") => {
                let (graph, analyses) = self.analyses_for(node);
                let cfg = analyses.cfg(graph);
                all(cfg.reverse_postorder.iter().map(|&index| cfg.blocks[index]))
            }
            (Op::Block, "instructions") => all(graph.instructions(node)),
            (Op::Block, "phis") => all(graph.phis(node)),
            (Op::Block, "predecessors") => all(graph.incoming_edges(node).map(|edge| graph.block_of(edge.user))),
            (Op::Block, "successors") => all(graph.successors(node)),
            (op, _) => {
                let lists = match op {
                    Op::Function => "arguments, blocks, reverse-postorder, variables, instructions",
                    Op::Block => "instructions, phis, predecessors, successors",
                    _ => "operands",
                };
                Err(format!("{} has no list `{list}`, only {lists} and users", self.show(node)).into())
            }
        }
    }

    fn container(&self, owner: Handle) -> Answer<(NodeId, bool)> {
        let owner = self.node_that_is(owner, "a block or a function", |op| matches!(op, Op::Block | Op::Function))?;
        Ok((owner, self.editor.op(owner) == Op::Block))
    }

    pub fn first(&mut self, owner: Handle) -> Answer<Handle> {
        let (owner, is_block) = self.container(owner)?;
        Ok(if is_block { self.editor.instructions(owner).next() } else { self.editor.entry(owner) }.into())
    }

    pub fn last(&mut self, owner: Handle) -> Answer<Handle> {
        let (owner, is_block) = self.container(owner)?;
        Ok(if is_block { self.editor.last_instruction(owner) } else { self.editor.blocks(owner).last() }.into())
    }

    pub fn next(&mut self, node: Handle) -> Answer<Handle> {
        Ok(self.editor.next(self.node(node)?).into())
    }

    pub fn previous(&mut self, node: Handle) -> Answer<Handle> {
        Ok(self.editor.previous(self.node(node)?).into())
    }

    pub fn parent(&mut self, node: Handle) -> Answer<Handle> {
        Ok(self.editor.parent(self.node(node)?).map_or(Handle::MODULE, Handle::from))
    }

    pub fn symbol(&mut self, name: Text) -> Answer<Handle> {
        Ok(self.symbol_named(name.read("name")?).into())
    }

    pub(super) fn symbol_named(&mut self, name: &str) -> Option<NodeId> {
        /// Guesses that outlast a run, so that a pass need not search the module once for each function.
        static LAST_SEEN: Mutex<BTreeMap<String, NodeId>> = Mutex::new(BTreeMap::new());
        if !self.editor.may_have_symbol(name) {
            return None;
        }
        let (graph, mut guesses): (&Graph, _) = (self.editor, LAST_SEEN.lock().unwrap_or_else(PoisonError::into_inner));
        let is_it = |&node: &NodeId| graph.is_live(node) && graph.parent(node).is_none() && graph.name(node) == name;
        let guess = |guesses: &BTreeMap<_, NodeId>| graph.node_numbered(guesses.get(name)?.number()).filter(is_it);
        guess(&guesses).or_else(|| {
            *guesses = graph.functions().chain(graph.globals()).map(|node| (graph.name(node), node)).collect();
            guess(&guesses)
        })
    }

    /// Of the function that holds `node`.
    fn analyses_for(&mut self, node: NodeId) -> (&Graph, &mut Analyses) {
        let function = self.editor.function_of(node).expect("it is a function, or in one");
        self.analyses.take_if(|analyses| analyses.function() != function);
        (self.editor, self.analyses.get_or_insert_with(|| Analyses::new(function)))
    }

    pub fn dominates(&mut self, above: Handle, below: Handle) -> Answer<c_int> {
        let find = |it| self.node_that_is(it, "a block or an instruction", |op| op == Op::Block || op.is_instruction());
        let (above, below) = (find(above)?, find(below)?);
        if self.editor.function_of(above) != self.editor.function_of(below) {
            return Err(format!("{} and {} are in different functions", self.show(above), self.show(below)).into());
        }
        let (graph, analyses) = self.analyses_for(above);
        let [upper, lower] = [above, below].map(|it| if graph.op(it) == Op::Block { it } else { graph.block_of(it) });
        let holds = if upper != lower {
            let cfg = analyses.cfg(graph);
            analyses.dominators(graph).dominates(cfg.index(upper), cfg.index(lower))
        } else {
            above == upper || std::iter::successors(Some(above), |&it| graph.next(it)).any(|it| it == below)
        };
        Ok(holds.into())
    }

    pub fn dominator(&mut self, block: Handle) -> Answer<Handle> {
        let block = self.block(block)?;
        let (graph, analyses) = self.analyses_for(block);
        let cfg = analyses.cfg(graph);
        Ok(analyses.dominators(graph).immediate(cfg.index(block)).map(|index| cfg.blocks[index]).into())
    }

    pub fn loop_depth(&mut self, block: Handle) -> Answer<c_int> {
        let block = self.block(block)?;
        let (graph, analyses) = self.analyses_for(block);
        let index = analyses.cfg(graph).index(block);
        Ok(analyses.loop_depths(graph).of(index).cast_signed())
    }
}
