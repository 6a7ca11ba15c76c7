//! Simplifies the DAG. No later pass relies on it.

use crate::analysis::Analyses;
use crate::ir::{Const, Editor, because, eval};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    for node in editor.body(analyses.function()).collect::<Vec<_>>() {
        let constants: Option<Vec<Const>> = editor.inputs(node).map(|input| input.constant()).collect();
        let fold = |inputs: Vec<Const>| eval::fold(editor.op(node), editor.detail(node), editor.ty(node), &inputs);
        if let Some(folded) = constants.and_then(fold) {
            editor.rewrite(node, because!("the operands of {} are constants", node)).replace(node, folded);
        }
    }
}
