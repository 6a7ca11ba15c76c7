//! The passes that reshape loops. A *turn* is one run of a loop from its header to its back edge or to an exit.

mod copier;
pub mod rotate;
