//! Rebuilds SSA from variables, by mem2reg's algorithm: a write is a store, and a read a load. Copies vanish on the
//! way, since a copy's source can simply stand for its target. Needs dominators and frontiers; keeps the CFG.

use super::edges::phi_inputs_from;
use super::phi_placement::{Accesses, phi_sites};
use super::rename_stacks::{Stacks, renaming_order};
use crate::analysis::{Analyses, BlockIndex, Cfg};
use crate::ir::{Const, Editor, Graph, Map, NewNode, NodeId, Op, Place, Value, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let (cfg, dominators, frontiers) = (analyses.cfg(editor), analyses.dominators(editor), analyses.frontiers(editor));
    let variables: Vec<NodeId> = editor.variables(analyses.function()).collect();
    let indices: Map<NodeId, usize> = variables.iter().copied().zip(0..).collect();

    let mut phis: Vec<Vec<(usize, NodeId)>> = vec![Vec::new(); cfg.len()];
    for (index, accesses) in find_accesses(editor, &cfg, &indices).iter().enumerate() {
        for site in phi_sites(accesses, &cfg, &dominators, &frontiers) {
            let (variable, block, cause) = (variables[index], cfg.blocks[site.block], cfg.blocks[site.in_frontier_of]);
            let reason = because!(
                "{} needs a phi in {}: that is in the dominance frontier of {}, which defines it",
                variable,
                block,
                cause
            );
            let place = phis[site.block].last().map_or(Place::StartOf(block), |&(_, last)| Place::After(last));
            let phi = NewNode::new(Op::Phi, editor.ty(variable)).named_after(variable);
            phis[site.block].push((index, editor.rewrite(variable, reason).create(place, phi)));
        }
    }

    let mut renamer = Renamer { stacks: Stacks::new(&cfg, &dominators, variables.len()), indices };
    for index in renaming_order(&cfg, &dominators) {
        let block = cfg.blocks[index];
        phis[index].iter().for_each(|&(variable, phi)| renamer.stacks.push(variable, index, phi.into()));
        for node in editor.instructions(block).collect::<Vec<_>>() {
            // A phi reads at the ends of its predecessors.
            let inputs = if editor.op(node) == Op::Phi { 0 } else { editor.inputs(node).count() };
            (0..inputs).for_each(|input| renamer.read(editor, node, input, index));
            renamer.write(editor, node, index);
        }
        for input in phi_inputs_from(editor, block).collect::<Vec<_>>() {
            renamer.read(editor, input.phi, input.index, index);
        }
        for &(variable, phi) in cfg.successors[index].iter().flat_map(|&successor| &phis[successor]) {
            let (variable, value) = (variables[variable], renamer.value(editor, variables[variable], index));
            let reason = because!("{} holds {} at the end of {}, so {} takes that", variable, value, block, phi);
            editor.rewrite(phi, reason).add_incoming(phi, value, block);
        }
    }
    for variable in variables {
        editor.rewrite(variable, because!("nothing reads or assigns {} any more", variable)).erase(variable);
    }
}

fn find_accesses(graph: &Graph, cfg: &Cfg, indices: &Map<NodeId, usize>) -> Vec<Accesses> {
    let mut accesses: Vec<Accesses> = std::iter::repeat_with(Accesses::default).take(indices.len()).collect();
    for &index in &cfg.reverse_postorder {
        let block = cfg.blocks[index];
        let operands = graph.instructions(block).flat_map(|node| {
            graph.operands(node).filter(move |operand| graph.op(node) != Op::Phi || operand.role.writes())
        });
        let mentions = operands.map(|operand| (operand.value, operand.role.writes()));
        for (value, writes) in mentions.chain(phi_inputs_from(graph, block).map(|input| (input.value, false))) {
            if let Some(&variable) = value.node().and_then(|node| indices.get(&node)) {
                accesses[variable].add(index, writes);
            }
        }
    }
    accesses
}

struct Renamer<'a> {
    stacks: Stacks<'a>,
    indices: Map<NodeId, usize>,
}

impl Renamer<'_> {
    fn value(&mut self, graph: &Graph, variable: NodeId, block: BlockIndex) -> Value {
        self.stacks.top(self.indices[&variable], block).unwrap_or(Const::Undef(graph.ty(variable)).into())
    }

    fn read(&mut self, editor: &mut Editor, node: NodeId, input: usize, block: BlockIndex) {
        let Some(variable) = editor.made_by(editor.input(node, input), Op::Variable) else { return };
        let value = self.value(editor, variable, block);
        editor
            .rewrite(node, because!("{} reads {}, which here holds {}", node, variable, value))
            .set_input(node, input, value);
    }

    fn write(&mut self, editor: &mut Editor, node: NodeId, block: BlockIndex) {
        let Some(variable) = editor.assigned_variable(node) else {
            if let Some(source) = editor.copied_value(node).filter(|&source| source != node.into()) {
                editor.rewrite(node, because!("{} is only a copy of {}", node, source)).replace(node, source);
            }
            return;
        };
        let value = if let Some(source) = editor.copied_value(node) {
            let reason = because!("{} holds {} from here on, so the copy is not needed", variable, source);
            editor.rewrite(node, reason).erase_for(node, source.node());
            source
        } else {
            let new = NewNode::like(editor.traits(node)).operands(editor.inputs(node)).named_after(variable);
            let mut rewrite = editor.rewrite(node, because!("this assignment of {} gets a name of its own", variable));
            let renamed = rewrite.create(Place::After(node), new);
            rewrite.erase_for(node, Some(renamed));
            renamed.into()
        };
        self.stacks.push(self.indices[&variable], block, value);
    }
}
