//! One run of a plugin's pass: what its calls share, and the checks on the values that it passes.

use std::ffi::{CString, c_int};

use indexmap::IndexMap;

use super::call::{Answer, Call, Halt};
use super::handles::{Handle, Handles};
use super::table::Text;
use super::{audit, words};
use crate::analysis::Analyses;
use crate::ir::{self, Editor, Level, NodeId, Op, Operand, Place, Reason, Rewrite, Set, Site, Value, print};

pub struct Session<'e, 'g> {
    pub editor: &'e mut Editor<'g>,
    /// None in a module pass.
    pub function: Option<NodeId>,
    pub level: Level,
    pub options: Vec<(&'static str, String)>,
    pub handles: Handles,
    /// The line of the call that is being answered.
    pub site: Site,
    pub decision: Option<Decision>,
    /// The ids of the nodes that it creates are above this.
    pub nodes_before: usize,
    /// Each node that was edited and is yet to be checked, with the line that last did so.
    pub touched: IndexMap<NodeId, Site, rustc_hash::FxBuildHasher>,
    /// Of the function that was last asked about, until the CFG changes.
    pub analyses: Option<Analyses>,
    pub audit: audit::Progress,
    strings: Set<CString>,
    file: Option<(Vec<u8>, ir::Text)>,
}

/// The rewrite that the plugin has begun.
pub struct Decision {
    pub origin: NodeId,
    pub reason: Reason,
    pub site: Site,
    /// The function in which the journal has it so far, once it has an edit.
    pub home: Option<Option<NodeId>>,
}

impl<'e, 'g> Session<'e, 'g> {
    pub fn new(editor: &'e mut Editor<'g>, function: Option<NodeId>, options: Vec<(&'static str, String)>) -> Self {
        Session {
            level: function.map_or(Level::Ir, |function| editor.level(function)),
            handles: Handles::for_run(editor.journal().runs().len()),
            site: Site::Outside { file: editor.intern_text(""), line: 0 },
            nodes_before: editor.node_count(),
            editor,
            function,
            options,
            decision: None,
            touched: IndexMap::default(),
            analyses: None,
            audit: audit::Progress::default(),
            strings: Set::default(),
            file: None,
        }
    }

    pub fn call_is_at(&mut self, call: &Call) {
        let file = match &self.file {
            Some((name, file)) if *name == call.file => *file,
            _ => self.file.insert((call.file.clone(), self.editor.intern_text(&String::from_utf8_lossy(&call.file)))).1,
        };
        self.site = Site::Outside { file, line: call.line };
    }

    /// A copy of `text` that lasts as long as the run.
    pub fn give(&mut self, text: &str) -> Answer<Text> {
        let string = CString::new(text.replace('\0', "\\00")).unwrap_or_default();
        if let Some(kept) = self.strings.get(&string) {
            return Ok(Text::of(kept));
        }
        let given = Text::of(&string);
        self.strings.insert(string);
        Ok(given)
    }

    /// A value as a message names it.
    pub fn show(&self, value: impl Into<Value>) -> String {
        let value = value.into();
        let shown = print::value(self.editor, value);
        match value {
            Value::Const(_) => format!("the constant {shown}"),
            Value::Chain(node) => format!("the chain of {node}"),
            Value::Result(node, index) => format!("result {index} of {node}"),
            Value::Node(node) if self.editor.has_name(node) => {
                format!("{} {shown} ({node})", self.editor.op(node).name())
            }
            Value::Node(_) => shown.to_string(),
        }
    }

    pub fn value_even_erased(&self, handle: Handle) -> Answer<Value> {
        let Some(id) = handle.id() else { return self.handles.value(handle) };
        let node = self.editor.node_numbered(id).filter(|&node| self.editor.is_born(node));
        node.map(Value::Node).ok_or_else(|| match id {
            0 => "it was given 0, which stands for no value".into(),
            _ => format!("there is no node #{id}; to make a constant, call phi_integer").into(),
        })
    }

    pub fn value(&self, handle: Handle) -> Answer<Value> {
        let value = self.value_even_erased(handle)?;
        match value.node().filter(|&node| !self.editor.is_live(node)) {
            Some(node) => Err(format!("{} has been erased", self.show(node)).into()),
            None => Ok(value),
        }
    }

    pub fn node(&self, handle: Handle) -> Answer<NodeId> {
        self.node_that_is(handle, "a node", |_| true)
    }

    pub fn node_that_is(&self, handle: Handle, kind: &str, fits: impl Fn(Op) -> bool) -> Answer<NodeId> {
        match self.value(handle)? {
            Value::Node(node) if fits(self.editor.op(node)) => Ok(node),
            value => Err(format!("{} is not {kind}", self.show(value)).into()),
        }
    }

    pub fn block(&self, handle: Handle) -> Answer<NodeId> {
        self.node_that_is(handle, "a block", |op| op == Op::Block)
    }

    pub fn instruction(&self, handle: Handle) -> Answer<NodeId> {
        self.node_that_is(handle, "an instruction", Op::is_instruction)
    }

    pub fn index(&self, node: NodeId, index: c_int) -> Answer<usize> {
        let count = self.editor.operand_count(node);
        let wrong = || format!("{} has no operand {index}: it has {count}, counted from 0", self.show(node)).into();
        usize::try_from(index).ok().filter(|&index| index < count).ok_or_else(wrong)
    }

    /// Fails unless this pass may edit `node`.
    pub fn own(&self, node: NodeId) -> Answer<NodeId> {
        match self.function {
            Some(function) if self.editor.function_of(node) != Some(function) => {
                let (node, function) = (self.show(node), print::value(self.editor, function));
                Err(format!("{node} is not in {function}, and only a module pass may edit anything else").into())
            }
            _ if self.editor.op(node).is_opaque() => Err(format!("{} cannot be edited", self.show(node)).into()),
            _ => Ok(node),
        }
    }

    /// What `handle` makes as an operand of `beside`, or of a neighbour of that.
    pub fn operand_for(&self, beside: NodeId, handle: Handle) -> Answer<Operand> {
        let operand = self.handles.operand(handle).map_or_else(|| self.value(handle).map(Operand::from), Ok)?;
        let Some(used) = operand.value.node() else { return Ok(operand) };
        let graph = &*self.editor;
        self.node(used.into())?;
        match graph.parent(used).and_then(|parent| graph.function_of(parent)) {
            Some(home) if Some(home) != graph.function_of(beside) => {
                Err(format!("{} is in another function, {}", self.show(used), print::value(graph, home)).into())
            }
            _ if graph.value_type(operand.value) == ir::Type::VOID => {
                Err(format!("{} has no result to use", self.show(used)).into())
            }
            _ => Ok(operand),
        }
    }

    /// The place, and the node that gives it, for a block or else for an instruction.
    pub fn place(&self, place: c_int, at: Handle, is_for_block: bool) -> Answer<(Place, NodeId)> {
        let (make, is_inside) = words::place(place)?;
        let at = match (is_for_block, is_inside) {
            (false, false) => self.instruction(at)?,
            (false, true) | (true, false) => self.block(at)?,
            (true, true) => self.node_that_is(at, "a function", |op| op == Op::Function)?,
        };
        if self.editor.op(at) == Op::Function && self.editor.entry(at).is_none() {
            return Err(format!("{} is only declared, and cannot be given a body", self.show(at)).into());
        }
        Ok((make(at), self.own(at)?))
    }

    /// Makes edits near the node `at`, or else to the module, as part of the rewrite that has been begun.
    pub fn edit<T>(&mut self, at: Option<NodeId>, work: impl FnOnce(&mut Rewrite) -> T) -> Answer<T> {
        let decision = self.decision.as_mut().ok_or("no rewrite has begun: call phi_rewrite first, to say why")?;
        if self.editor.is_over_budget() {
            return Err(Halt::OverBudget);
        }
        let (home, before) = (at.and_then(|at| self.editor.function_of(at)), self.editor.journal().last_step());
        // The journal has each rewrite in one function, so one that strays goes on as another with the same reason.
        let goes_on = decision.home.is_some_and(|so_far| so_far == home || at.is_none());
        let mut rewrite = match goes_on {
            true => self.editor.resume_rewrite(),
            false => self.editor.rewrite_regardless(decision.origin, decision.reason.clone(), decision.site),
        };
        let answer = work(&mut rewrite);
        drop(rewrite);
        let graph = &*self.editor;
        for step in before + 1..=graph.journal().last_step() {
            let node = graph.journal().edit(step).node();
            self.touched.insert(node, self.site);
            if graph.op(node) == Op::Block || graph.op(node).is_terminator() {
                self.analyses = None;
            }
            decision.home = if goes_on { decision.home } else { Some(home) };
        }
        Ok(answer)
    }
}
