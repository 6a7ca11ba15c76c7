//! A block's dominance frontier is where its dominance ends: the blocks that it does not strictly dominate, but
//! that have a predecessor that it dominates. There, its definitions meet others.
//!
//! From Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001). Unreachable blocks take no part.
//! In a nest of loops that test at the bottom, each header is in the frontier of all the blocks inside it, so the
//! frontiers grow as the square of its depth.

use super::{BlockIndex, Cfg, Dominators};

#[derive(Debug, PartialEq)]
pub struct Frontiers(Vec<Vec<BlockIndex>>);

impl Frontiers {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Frontiers {
        Frontiers::within(cfg, dominators, usize::MAX).expect("there is no limit")
    }

    /// `None` if the frontiers have more than `budget` members in all.
    pub fn within(cfg: &Cfg, dominators: &Dominators, mut budget: usize) -> Option<Frontiers> {
        let mut frontiers = vec![Vec::new(); cfg.len()];
        for &join in &cfg.reverse_postorder {
            for &predecessor in cfg.predecessors[join].iter().filter(|&&from| cfg.is_reachable(from)) {
                let climb = std::iter::successors(Some(predecessor), |&block| dominators.immediate(block));
                for runner in climb.take_while(|&runner| Some(runner) != dominators.immediate(join)) {
                    // An earlier predecessor has climbed the rest of the way.
                    if frontiers[runner].last() == Some(&join) {
                        break;
                    }
                    budget = budget.checked_sub(1)?;
                    frontiers[runner].push(join);
                }
            }
        }
        Some(Frontiers(frontiers))
    }

    pub fn of(&self, block: BlockIndex) -> &[BlockIndex] {
        &self.0[block]
    }
}
