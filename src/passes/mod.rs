//! The passes over the IR, one to a file or folder. Each holds its algorithm alone: `pipeline` does the chores.

pub mod break_crit_edges;
mod capture;
mod cloning;
pub mod dce;
pub mod edges;
pub mod function_attrs;
pub mod global_dce;
pub mod global_opt;
pub mod gvn;
pub mod infer_attrs;
pub mod inline;
pub mod instcombine;
pub mod into_ssa;
pub mod lcssa;
pub mod loop_simplify;
pub mod loops;
pub mod mem2reg;
pub mod out_of_ssa;
pub mod phi_placement;
pub mod reg2mem;
mod rename_stacks;
pub mod sccp;
pub mod simplifycfg;
mod ssa_update;
pub mod tail_call_elim;
pub mod unreachable;
mod worklist;
