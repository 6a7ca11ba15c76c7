//! Tells a log of `-print-after=`, in which a dump may hold the work of passes that were not printed.

use super::banner::Banner;
use crate::import::Unit;
use crate::ir::Set;

/// A whole pipeline names more passes than this before it repeats one, and `-print-after=` seldom does.
const FEW_PASSES: usize = 3;

/// What shows that a log has dumps of only a few chosen passes.
#[derive(Default)]
pub struct Selection {
    /// The first few passes.
    passes: Set<String>,
    /// Each of them, with each function that it has run on.
    seen: Set<(String, String)>,
    has_repeated: bool,
    /// `-print-changed` leaves out only what changes nothing, and a dump before a pass shows what others did.
    pub is_ruled_out: bool,
}

impl Selection {
    pub fn observe(&mut self, banner: &Banner) {
        if self.passes.len() <= FEW_PASSES {
            self.passes.insert(banner.pass.clone());
            let function = banner.functions.first().cloned().unwrap_or_default();
            self.has_repeated |= banner.unit != Some(Unit::Loop) && !self.seen.insert((banner.pass.clone(), function));
        }
    }

    pub fn is_likely(&self) -> bool {
        self.passes.len() <= FEW_PASSES && self.has_repeated && !self.is_ruled_out
    }
}
