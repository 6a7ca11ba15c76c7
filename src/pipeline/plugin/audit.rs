//! Checks what a plugin's pass leaves, where the verifier does not, and names the plugin's line that is at fault.

use super::call::{Answer, Halt};
use super::session::Session;
use super::shapes;
use crate::analysis::verify_function;
use crate::ir::{Graph, Level, Map, NodeId, Op, Site, Type, Value, print};

/// A local pass is verified after each rewrite, until one run has had this many instructions checked.
const MOST_VERIFIED: usize = 50_000;

#[derive(Default)]
pub struct Progress {
    pub is_local: bool,
    /// How many instructions have been verified between rewrites.
    verified: usize,
    is_allocated: Option<bool>,
}

impl Session<'_, '_> {
    /// Whether this is machine code after `regalloc`.
    pub fn is_allocated(&mut self) -> bool {
        let (editor, Some(function)) = (&*self.editor, self.function.filter(|_| self.level == Level::Machine)) else {
            return false;
        };
        *self.audit.is_allocated.get_or_insert_with(|| {
            // A function that computes nothing looks the same before and after.
            let is_idle = || editor.body(function).all(|node| editor.ty(node) == Type::VOID);
            let mut passes = editor.journal().runs().iter().rev().map(|run| &*run.name);
            editor.variables(function).next().is_some()
                || (is_idle() && passes.find(|&pass| matches!(pass, "regalloc" | "schedule")) == Some("regalloc"))
        })
    }

    pub fn check_shape(&mut self, node: NodeId) -> Answer<()> {
        let is_allocated = self.is_allocated();
        Ok(shapes::check(self.editor, node, self.level, is_allocated)?)
    }

    /// The debugger runs and compiles the state after each rewrite of a local pass, so each must be valid.
    pub fn end_rewrite(&mut self) -> Answer<()> {
        let Some(decision) = self.decision.take().filter(|_| self.audit.is_local) else { return Ok(()) };
        let Some(function) = decision.home.flatten().filter(|&it| self.editor.is_live(it)) else { return Ok(()) };
        self.check_touched()?;
        if self.audit.verified >= MOST_VERIFIED || self.editor.entry(function).is_none() {
            return Ok(());
        }
        self.audit.verified += self.editor.body(function).count();
        let Some(fault) = verify_function(self.editor, function).into_iter().next() else { return Ok(()) };
        let (at, node) = (self.place_of(decision.site), fault.node);
        Err(Halt::Left(format!("is `local`, but its rewrite at {at} left invalid IR at {node}: {}", fault.message)))
    }

    /// When the pass has returned. The driver then runs the verifier.
    pub fn check_what_is_left(&mut self) -> Answer<()> {
        let has_edits =
            self.editor.journal().runs().last().is_some_and(|it| it.begin < self.editor.journal().last_step());
        self.check_touched()?;
        let graph: &Graph = self.editor;
        match self.function {
            Some(function) if has_edits && self.level == Level::Dag => match node_in_cycle(graph, function) {
                Some(node) => Err(Halt::Left(format!("left a cycle in the DAG: {} waits for itself", self.show(node)))),
                None => Ok(()),
            },
            None if has_edits => {
                // A symbol within a constant is in no use list.
                let users = graph.globals().chain(graph.functions().flat_map(|function| graph.body(function)));
                let mut uses = users.flat_map(|user| graph.symbols_in(user).into_iter().map(move |it| (user, it)));
                let Some((user, symbol)) = uses.find(|it| !graph.is_live(it.1)) else { return Ok(()) };
                Err(Halt::Left(format!("erased {}, which {} still uses", self.show(symbol), self.show(user))))
            }
            _ => Ok(()),
        }
    }

    fn check_touched(&mut self) -> Answer<()> {
        for (node, site) in std::mem::take(&mut self.touched) {
            let is_there = self.editor.is_live(node) && self.editor.op(node).is_instruction();
            if is_there && let Err(Halt::Wrong(fault)) = self.check_shape(node) {
                let (line, at) = (print::node(self.editor, node), self.place_of(site));
                return Err(Halt::Left(format!("left `{line}` ({node}) as it edited it at {at}, but {fault}")));
            }
        }
        Ok(())
    }

    fn place_of(&self, site: Site) -> String {
        match site {
            Site::Outside { file, line } => format!("{}:{line}", self.editor.text(file)),
            Site::Own(location) => location.to_string(),
        }
    }
}

/// Takes away the nodes that wait for nothing, until none is left or all that are left wait.
fn node_in_cycle(graph: &Graph, function: NodeId) -> Option<NodeId> {
    let awaited = |node: NodeId| {
        let operands = graph.operands(node).filter_map(|operand| Value::node(operand.value));
        operands.filter(move |&it| graph.op(node) != Op::Phi && graph.parent(it) == graph.parent(node))
    };
    let count = |node| (node, awaited(node).filter(|&it| graph.is_live(it)).count());
    let mut waits: Map<NodeId, usize> = graph.body(function).map(count).collect();
    let mut ready: Vec<NodeId> = graph.body(function).filter(|node| waits[node] == 0).collect();
    while let Some(node) = ready.pop() {
        let users = graph.uses(node).map(|it| it.user);
        for user in users.filter(|&it| graph.op(it) != Op::Phi && graph.parent(it) == graph.parent(node)) {
            let left = waits.entry(user).and_modify(|left| *left -= 1).or_default();
            ready.extend((*left == 0).then_some(user));
        }
    }
    // One that still waits is in a cycle or after one, so going back from it comes round.
    let mut node = graph.body(function).find(|node| waits[node] > 0)?;
    while waits.insert(node, usize::MAX) != Some(usize::MAX) {
        node = awaited(node).find(|it| waits.get(it).is_some_and(|&left| left > 0))?;
    }
    Some(node)
}
