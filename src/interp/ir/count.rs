//! Counts the instructions that a program executes. ARM's count themselves, at almost no cost. Other steps are taken
//! one at a time, so that the loop for IR pays nothing when nobody asks.

use std::convert::Infallible;

use super::code::{Code, Step};
use super::{Frame, Machine};
use crate::interp::Stop;
use crate::interp::library::Library;
use crate::ir::{Graph, Level, Op};

impl Machine<'_> {
    pub(super) fn run_counting(&mut self, library: &mut Library) -> Result<Infallible, Stop> {
        loop {
            let Frame { code, next, .. } = self.frame;
            if let Step::Arm = code.steps[next as usize] {
                self.advance::<false>(library)?;
            } else {
                let counted = code.counted.get_or_init(|| first_steps(self.image.graph, code));
                self.executed += u64::from(counted[next as usize]);
                self.advance::<true>(library)?;
            }
        }
    }
}

/// Whether each step is the one that counts for its node. In machine code only a phi has such steps, and it is no
/// instruction.
fn first_steps(graph: &Graph, code: &Code) -> Vec<bool> {
    let mut previous = None;
    let is_first = |(&step, &origin)| match (step, graph.op(origin)) {
        // A phi's input is put aside, or the moves on an edge are over.
        (Step::Move { to, .. }, Op::Phi) if to as usize >= code.first_constant => false,
        (Step::Jump(_), _) if graph.inputs(origin).nth(1).is_some() || graph.op(origin).is_arm() => {
            previous = None;
            false
        }
        (_, op) => previous.replace(origin) != Some(origin) && op.is_instruction() && code.level != Level::Machine,
    };
    code.steps.iter().zip(&code.origins).map(is_first).collect()
}
