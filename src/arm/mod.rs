//! The back end, for ARMv7-A Linux: A32, VFP and the hard-float AAPCS.
//!
//! Its passes edit the same graph as the middle end's, in the order that `pipeline::table` lists them. Each works
//! on one function and reads no other's body, unless to refuse, so the debugger can compile one function alone.

pub mod abi;
mod allocated;
pub mod asm;
pub mod block_placement;
pub mod branch_folding;
mod branch_odds;
pub mod checker;
pub mod coalesce;
pub mod codegenprepare;
pub mod dag_build;
pub mod dag_combine;
pub mod encoding;
pub mod expand_libcalls;
pub mod frame;
pub mod if_converter;
pub mod indexing;
mod instr;
pub mod isel;
pub mod late_cleanup;
pub mod legalize;
pub mod liveness;
pub mod lower_switch;
pub mod machine_cse;
pub mod machine_licm;
pub mod peephole;
pub mod regalloc;
pub mod schedule;
pub mod shrink_wrap;
pub mod tail_calls;
pub mod tail_duplication;
mod target;
pub mod virtual_regs;

pub use dag_build::convention;
pub use instr::create_physical;
pub use target::illegality;

use crate::ir::{Detail, Graph, Level, NodeId, Rewrite};
use crate::source::Diagnostic;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Cpu {
    /// Hardware division and VFPv4, as in the Raspberry Pi 2 and later
    #[default]
    CortexA7,
    /// The same instructions as cortex-a7
    CortexA15,
    /// No hardware division
    CortexA9,
}

impl Cpu {
    fn divides(self) -> bool {
        self != Cpu::CortexA9
    }

    /// Whether it has VFPv4's fused multiply and add.
    fn fuses(self) -> bool {
        self != Cpu::CortexA9
    }
}

fn refusal(graph: &Graph, node: NodeId, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::at(graph.span(node), format!("the ARM back end does not support {what}"))
}

fn set_level(rewrite: &mut Rewrite, function: NodeId, level: Level) {
    let Detail::Function { signature, .. } = rewrite.detail(function) else { panic!("{function} is not a function") };
    rewrite.change(function, |traits| traits.detail = Detail::Function { signature, level });
}
