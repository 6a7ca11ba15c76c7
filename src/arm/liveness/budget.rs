//! Many variables live through many blocks would take quadratic time. So a variable may walk some edges of the CFG for
//! each of its mentions, and beyond that draws on an allowance that all share.

use super::{Line, Mention};

const OWN_STEPS: usize = 12;
const SHARED_STEPS: usize = 20_000;
const SHARED_STEPS_PER_INSTRUCTION: usize = 8;

pub struct Budget {
    own: usize,
    shared: usize,
}

impl Budget {
    pub fn new(line: &Line) -> Budget {
        Budget { own: 0, shared: SHARED_STEPS + SHARED_STEPS_PER_INSTRUCTION * line.nodes.len() }
    }

    /// Gives the steps that the walk may take.
    pub fn begin_walk(&mut self, mentions: &[Mention]) -> usize {
        self.own = OWN_STEPS * mentions.len();
        self.own + self.shared
    }

    pub fn step(&mut self) -> Option<()> {
        let steps = if self.own > 0 { &mut self.own } else { &mut self.shared };
        *steps = steps.checked_sub(1)?;
        Some(())
    }
}
