//! Every built-in pass, one to a row. `phiscope passes`, the pipeline parser and the driver all read this table.

use super::OutsidePass;
use crate::analysis::Analyses;
use crate::arm::{self, Cpu};
use crate::ir::{Editor, Stage};
use crate::passes::loops::{rotate, unroll, unswitch};
use crate::passes::options::{PassOption, Settings};
use crate::passes::{self, gvn, inline, jump_threading, licm, out_of_ssa, simplifycfg};
use crate::source::Diagnostic;

#[derive(Debug)]
pub struct Pass {
    /// With the settings, if it has any: `inline<threshold=0>`.
    pub name: &'static str,
    pub stage: Stage,
    pub summary: &'static str,
    pub properties: Properties,
    pub run: Run,
    pub settings: Settings,
}

impl Pass {
    pub fn scope(&self) -> Scope {
        match self.run {
            Run::Module(_) => Scope::Module,
            Run::CallGraph(_) => Scope::CallGraph,
            Run::Loops(_) => Scope::Loop,
            Run::Plain(_) | Run::ForCpu(_) | Run::MayRefuse(_) => Scope::Function,
            Run::Tunable(scope, ..) => scope,
            Run::Outside(pass) => pass.scope(),
        }
    }

    pub fn bare_name(&self) -> &'static str {
        self.name.split_once('<').map_or(self.name, |(bare, _)| bare)
    }

    pub fn options(&self) -> &'static [PassOption] {
        match self.run {
            Run::Tunable(_, options, _) => options,
            Run::Outside(pass) => pass.options(),
            _ => &[],
        }
    }

    pub fn is_outside(&self) -> bool {
        matches!(self.run, Run::Outside(_))
    }

    /// `analyses` are those of the function to work on, which only a module pass can do without.
    pub fn call(&self, editor: &mut Editor, analyses: Option<&mut Analyses>, cpu: Cpu) -> Result<(), Diagnostic> {
        match (self.run, analyses) {
            (Run::Outside(pass), analyses) => return pass.run(editor, analyses, self.settings),
            (Run::Module(run), _) => run(editor),
            (_, None) => unreachable!("`{}` works on a function", self.name),
            (Run::CallGraph(run) | Run::Loops(run) | Run::Plain(run), Some(analyses)) => run(editor, analyses),
            (Run::Tunable(_, _, run), Some(analyses)) => run(editor, analyses, self.settings),
            (Run::ForCpu(run), Some(analyses)) => return run(editor, analyses, cpu),
            (Run::MayRefuse(run), Some(analyses)) => return run(editor, analyses),
        }
        Ok(())
    }
}

/// What a pass works on, the widest first. Each has a manager.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Module,
    CallGraph,
    Function,
    Loop,
}

impl Scope {
    /// As `opt` has it. A `cgscc` is a strongly connected component of the call graph.
    pub fn name(self) -> &'static str {
        ["module", "cgscc", "function", "loop"][self as usize]
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct Properties: u8 {
        /// Changes no block and no edge, so the cached analyses stay true.
        const KEEPS_CFG = 1;
        /// Keeps behaviour after every rewrite, so each is a checkpoint.
        const LOCAL = 1 << 1;
        /// There is no assembly without it, so it cannot be switched off.
        const REQUIRED = 1 << 2;
        /// Does not need SSA. Before any other pass, a function with variables goes through `into-ssa`.
        const TAKES_VARIABLES = 1 << 3;
        /// May change what the program does, to show how that happens.
        const WRONG = 1 << 4;
        /// Changes only where values are kept, which `arm::checker` can prove.
        const ONLY_MOVES = 1 << 5;
        /// Leaves every variable in a register.
        const ALLOCATES = 1 << 6;
        /// Belongs to the back end, but is left out of `-O0`, whose code keeps the shape and the frames of the source.
        const NOT_AT_O0 = 1 << 7;
    }
}

/// A pass, by its scope, what it needs and whether it may refuse its input. All but `Module` edit one function.
#[derive(Clone, Copy, Debug)]
pub enum Run {
    Module(fn(&mut Editor)),
    /// May read the function's callees, which have had their turn unless they are in `Analyses::component`.
    CallGraph(fn(&mut Editor, &mut Analyses)),
    /// Visits the function's loops, which the driver has put through `loop-simplify` and `lcssa`.
    Loops(fn(&mut Editor, &mut Analyses)),
    Plain(fn(&mut Editor, &mut Analyses)),
    ForCpu(fn(&mut Editor, &mut Analyses, Cpu) -> Result<(), Diagnostic>),
    MayRefuse(fn(&mut Editor, &mut Analyses) -> Result<(), Diagnostic>),
    /// Like `CallGraph`, `Plain` or `Loops`, as its scope says, but with options.
    Tunable(Scope, &'static [PassOption], fn(&mut Editor, &mut Analyses, Settings)),
    /// One of the user's.
    Outside(&'static dyn OutsidePass),
}

const KEEPS_CFG: Properties = Properties::KEEPS_CFG;
const LOCAL: Properties = Properties::LOCAL;
const WRONG: Properties = Properties::WRONG;
const REQUIRED: Properties = Properties::REQUIRED;
const TAKES_VARIABLES: Properties = Properties::TAKES_VARIABLES;
const ONLY_MOVES: Properties = Properties::ONLY_MOVES;
const ALLOCATES: Properties = Properties::ALLOCATES;
const NOT_AT_O0: Properties = Properties::NOT_AT_O0;

const fn row(stage: Stage, name: &'static str, run: Run, all: &[Properties], summary: &'static str) -> Pass {
    let (mut properties, mut rest) = (Properties::empty(), all);
    while let [first, tail @ ..] = rest {
        (properties, rest) = (properties.union(*first), tail);
    }
    Pass { name, stage, summary, properties, run, settings: Settings::DEFAULT }
}

/// The name under which the front end, or the reader of LLVM's text, is recorded.
pub const FRONT_END: &str = "lower";
pub const INTO_SSA: &str = "into-ssa";
pub const OUT_OF_SSA: &str = "out-of-ssa";

/// The middle end's passes can run in any order. The back end's all run, in this one.
#[rustfmt::skip]
pub static PASSES: &[Pass] = {
    use Run::*;
    use Stage::{BackEnd as BACK, MiddleEnd as MIDDLE};
    &[
        row(MIDDLE, "mem2reg", Plain(passes::mem2reg::run), &[KEEPS_CFG],
            "Turn stack slots into SSA values, with phis where stores meet"),
        row(MIDDLE, "instcombine", Plain(passes::instcombine::run), &[KEEPS_CFG, LOCAL],
            "Fold and simplify single instructions"),
        row(MIDDLE, "sccp", Plain(passes::sccp::run), &[KEEPS_CFG, LOCAL],
            "Propagate constants, also through loops and past branches never taken"),
        row(MIDDLE, "simplifycfg", Tunable(Scope::Function, simplifycfg::OPTIONS, simplifycfg::run), &[LOCAL],
            "Fold branches, erase unreachable blocks, merge and bypass blocks"),
        row(MIDDLE, "jump-threading", Tunable(Scope::Function, jump_threading::OPTIONS, jump_threading::run), &[LOCAL],
            "Lead a path past a branch that it has already decided"),
        row(MIDDLE, "correlated-propagation", Plain(passes::correlated_propagation::run), &[KEEPS_CFG, LOCAL],
            "Use the bounds that branches set to decide comparisons and cheapen divisions"),
        row(MIDDLE, "reassociate", Plain(passes::reassociate::run), &[KEEPS_CFG, LOCAL],
            "Reorder sums and products, so that terms fold, cancel or leave their loop"),
        row(MIDDLE, "adce", Plain(passes::adce::run), &[],
            "Erase all that no effect depends on, even cycles of phis and branches"),
        row(MIDDLE, "gvn", Tunable(Scope::Function, gvn::OPTIONS, gvn::run), &[KEEPS_CFG, LOCAL],
            "Replace an instruction, call or load whose value is already known"),
        row(MIDDLE, "dce", Plain(passes::dce::run), &[KEEPS_CFG, LOCAL],
            "Erase instructions that have no user and no effect"),

        row(MIDDLE, "inline", Tunable(Scope::CallGraph, inline::OPTIONS, inline::run), &[],
            "Replace a call by a copy of its callee, where a cost model says that it pays"),
        row(MIDDLE, "tailcallelim", Plain(passes::tail_call_elim::run), &[],
            "Turn a function's last calls of itself into a loop"),
        row(MIDDLE, "inferattrs", Module(passes::infer_attrs::run), &[KEEPS_CFG, LOCAL, TAKES_VARIABLES],
            "Give attributes to the library functions that are known by name"),
        row(MIDDLE, "function-attrs", CallGraph(passes::function_attrs::run), &[KEEPS_CFG, LOCAL],
            "Prove that a function writes nothing, always returns, or keeps no pointer"),
        row(MIDDLE, "globalopt", Module(passes::global_opt::run), &[KEEPS_CFG, LOCAL],
            "Make an internal global a constant or a local, or erase one that is never read"),
        row(MIDDLE, "globaldce", Module(passes::global_dce::run), &[KEEPS_CFG, TAKES_VARIABLES],
            "Erase internal functions and globals that nothing uses"),

        row(MIDDLE, "sroa", Plain(passes::sroa::run), &[KEEPS_CFG],
            "Split structs and arrays on the stack into SSA values"),
        row(MIDDLE, "constant-tables", Module(passes::constant_tables::run), &[KEEPS_CFG, LOCAL],
            "Make a constant global of a local array that only ever holds constants"),
        row(MIDDLE, "globals-aa", Module(passes::globals_aa::run), &[KEEPS_CFG, LOCAL],
            "Tell alias analysis which globals no pointer argument can reach"),
        row(MIDDLE, "dse", Plain(passes::dse::run), &[KEEPS_CFG, LOCAL],
            "Erase stores that nothing reads, or that change nothing"),
        row(MIDDLE, "licm", Tunable(Scope::Loop, licm::OPTIONS, licm::run), &[KEEPS_CFG, LOCAL],
            "Hoist what a loop does not change, and keep memory that it does in registers"),

        row(MIDDLE, "loop-simplify", Plain(passes::loop_simplify::run), &[LOCAL],
            "Give each loop a preheader, one latch, and exits of its own"),
        row(MIDDLE, "lcssa", Plain(passes::lcssa::run), &[KEEPS_CFG, LOCAL],
            "Let a value leave its loop only through a phi in an exit"),
        row(MIDDLE, "loop-rotate", Tunable(Scope::Loop, rotate::OPTIONS, rotate::run), &[],
            "Move a loop's test to its end, and guard the first turn with a copy"),
        row(MIDDLE, "simple-loop-unswitch", Tunable(Scope::Loop, unswitch::OPTIONS, unswitch::run), &[],
            "Ask an invariant condition once, to choose between two copies of the loop"),
        row(MIDDLE, "indvars", Loops(passes::loops::indvars::run), &[KEEPS_CFG, LOCAL],
            "Work out a counter's last value, and what its range decides"),
        row(MIDDLE, "loop-deletion", Loops(passes::loops::deletion::run), &[],
            "Erase a loop that does nothing and is sure to end"),
        row(MIDDLE, "loop-unroll-full", Tunable(Scope::Loop, unroll::FULL_OPTIONS, unroll::run_full), &[],
            "Replace a loop of a few turns by a copy of each"),
        row(MIDDLE, "loop-unroll", Tunable(Scope::Loop, unroll::OPTIONS, unroll::run), &[],
            "Unroll fully, or else do several turns of a small loop for each test"),
        row(MIDDLE, "loop-reduce", Loops(passes::loops::reduce::run), &[KEEPS_CFG, LOCAL],
            "Step pointers and products along instead of multiplying, and retire the counter"),

        row(MIDDLE, INTO_SSA, Plain(passes::into_ssa::run), &[KEEPS_CFG, TAKES_VARIABLES],
            "Turn variables into SSA values; it runs unasked before a pass that needs SSA"),
        row(MIDDLE, "reg2mem", Plain(passes::reg2mem::run), &[KEEPS_CFG, LOCAL],
            "Put arguments, phis and values that cross blocks in stack slots"),
        row(MIDDLE, "break-crit-edges", Plain(passes::break_crit_edges::run), &[LOCAL, TAKES_VARIABLES],
            "Give each critical edge a block of its own"),
        row(MIDDLE, "out-of-ssa<naive>", Plain(out_of_ssa::naive::run), &[KEEPS_CFG, WRONG],
            "WRONG on purpose: plain copies in predecessors, with lost copies and swaps marked"),
        row(MIDDLE, "out-of-ssa<split>", Plain(out_of_ssa::split::run), &[],
            "Split critical edges, then order each edge's copies"),
        row(MIDDLE, "out-of-ssa<temps>", Plain(out_of_ssa::temps::run), &[KEEPS_CFG],
            "Save endangered phis in temporaries, and add no blocks (Briggs)"),
        row(MIDDLE, "out-of-ssa<sreedhar1>", Plain(out_of_ssa::sreedhar::method_one), &[KEEPS_CFG],
            "Reach conventional SSA by copying everything (Sreedhar's Method I)"),
        row(MIDDLE, "out-of-ssa<sreedhar>", Plain(out_of_ssa::sreedhar::method_three), &[KEEPS_CFG],
            "Reach conventional SSA by copying only where classes interfere (Method III)"),
        row(MIDDLE, "out-of-ssa<boissinot>", Plain(out_of_ssa::boissinot::run), &[KEEPS_CFG],
            "Isolate every phi, then coalesce by value-aware interference"),

        row(BACK, "unreachableblockelim", Plain(passes::unreachable::run), &[REQUIRED, LOCAL],
            "Erase blocks that no path reaches"),
        row(BACK, "lower-switch", Plain(arm::lower_switch::run), &[REQUIRED, LOCAL],
            "Turn each switch into compares and branches"),
        row(BACK, "expand-libcalls", Plain(arm::expand_libcalls::run), &[LOCAL],
            "Turn a short memcpy, memmove or memset into moves or a loop"),
        row(BACK, "codegenprepare", Plain(arm::codegenprepare::run), &[LOCAL],
            "Give loops preheaders, and split a branch or select on `and` or `or` in two"),
        row(BACK, "dag-build", MayRefuse(arm::dag_build::run), &[REQUIRED, KEEPS_CFG],
            "Build the selection DAG: frame slots, address arithmetic, calls and chains"),
        row(BACK, "dag-combine", Plain(arm::dag_combine::run), &[KEEPS_CFG, LOCAL],
            "Fold and share the nodes of the DAG"),
        row(BACK, "legalize-types", ForCpu(arm::legalize::types), &[REQUIRED, KEEPS_CFG, LOCAL],
            "Promote, split or scalarise the types that have no registers"),
        row(BACK, "legalize-ops", ForCpu(arm::legalize::operations), &[REQUIRED, KEEPS_CFG, LOCAL],
            "Expand the operations that the CPU lacks, or call a library"),
        row(BACK, "isel", MayRefuse(arm::isel::run), &[REQUIRED, KEEPS_CFG, LOCAL],
            "Cover the DAG with ARM instructions"),
        row(BACK, "schedule", Plain(arm::schedule::run), &[REQUIRED, KEEPS_CFG],
            "Put each block's instructions in a line"),
        row(BACK, "machine-licm", Plain(arm::machine_licm::run), &[KEEPS_CFG, LOCAL],
            "Hoist constants and addresses out of loops, while there are registers for them"),
        row(BACK, "machine-cse", Plain(arm::machine_cse::run), &[KEEPS_CFG, LOCAL],
            "Share constants, addresses and quotients that are built twice"),
        row(BACK, OUT_OF_SSA, Plain(out_of_ssa::split::run), &[REQUIRED],
            "Replace phis by copies, as out-of-ssa<split> does, or as --out-of-ssa says"),
        row(BACK, "virtual-regs", Plain(arm::virtual_regs::run), &[REQUIRED, KEEPS_CFG, TAKES_VARIABLES],
            "Give each result a virtual register, and copy to and from fixed ones"),
        row(BACK, "peephole-opt", Plain(arm::peephole::run), &[KEEPS_CFG, LOCAL, TAKES_VARIABLES],
            "Take the flags from an earlier compare, or from `subs` and its kin"),
        row(BACK, "coalesce", Plain(arm::coalesce::run), &[KEEPS_CFG, LOCAL, TAKES_VARIABLES, ONLY_MOVES],
            "Merge the two sides of a copy where they do not interfere"),
        row(BACK, "regalloc", Plain(arm::regalloc::run), &[REQUIRED, KEEPS_CFG, TAKES_VARIABLES, ONLY_MOVES, ALLOCATES],
            "Give each variable a register, or spill it"),
        row(BACK, "tail-calls", Plain(arm::tail_calls::run), &[LOCAL, TAKES_VARIABLES, NOT_AT_O0],
            "Turn a call whose result is returned into a jump"),
        row(BACK, "shrink-wrap", Plain(arm::shrink_wrap::run), &[TAKES_VARIABLES, NOT_AT_O0],
            "Let early exits run before the prologue"),
        row(BACK, "late-cleanup", Plain(arm::late_cleanup::run), &[KEEPS_CFG, LOCAL, TAKES_VARIABLES, NOT_AT_O0],
            "Drop a copy, constant, reload or compare whose result is in place already"),
        row(BACK, "frame", MayRefuse(arm::frame::run), &[REQUIRED, KEEPS_CFG, TAKES_VARIABLES],
            "Lay out the stack frame, with its prologue and epilogues"),
        row(BACK, "branch-folding", Plain(arm::branch_folding::run), &[LOCAL, TAKES_VARIABLES],
            "Erase blocks that only jump, and merge blocks that run in a line"),
        row(BACK, "indexed-addressing", Plain(arm::indexing::run), &[KEEPS_CFG, LOCAL, TAKES_VARIABLES],
            "Fold the step of a pointer into a load or store"),
        row(BACK, "if-converter", Plain(arm::if_converter::run), &[LOCAL, TAKES_VARIABLES, NOT_AT_O0],
            "Replace a branch round a few instructions by conditional execution"),
        row(BACK, "block-placement", Plain(arm::block_placement::run), &[LOCAL, TAKES_VARIABLES, NOT_AT_O0],
            "Order the blocks so that likely edges fall through and loops end in a test"),
        row(BACK, "tail-duplication", Plain(arm::tail_duplication::run), &[TAKES_VARIABLES, NOT_AT_O0],
            "Replace a jump to a tiny block by a copy of it"),
    ]
};

/// The middle end at `-O0`, `-O1` and `-O2`. An `@` marks an extension point.
pub const LEVELS: [&str; 3] = ["@early-as-possible,@enabled-on-O0", O1, O2];

/// It has no passes over the module, the call graph or loops, but it has their points, so that a plugin still runs.
const O1: &str = concat!(
    "@early-as-possible,mem2reg,@module-optimizer-early,@cgscc-optimizer-late,instcombine,@peephole,",
    "@late-loop-optimizations,@loop-optimizer-end,@scalar-optimizer-late,simplifycfg,@vectorizer-start,dce,",
    "@optimizer-last",
);

const O2: &str = concat!(
    // Into SSA, and tidy. A recursion that has become a loop can then be inlined.
    "function(@early-as-possible,mem2reg,sroa,instcombine,@peephole,simplifycfg,tailcallelim),",
    "inferattrs,@module-optimizer-early,globalopt,globals-aa,",
    // Callees first: inline, and simplify what the arguments now decide.
    "cgscc(inline,@cgscc-optimizer-late,",
    "function(sroa,instcombine,@peephole,sccp,jump-threading,correlated-propagation,simplifycfg,reassociate,gvn,",
    "loop-simplify,lcssa,",
    "loop(loop-rotate,licm,indvars,@late-loop-optimizations,loop-deletion,loop-unroll-full,@loop-optimizer-end),",
    // An unrolled loop has constant indices, which free its arrays.
    "sroa,instcombine,@peephole,gvn,jump-threading,correlated-propagation,dse,adce,@scalar-optimizer-late,",
    "instcombine,@peephole,simplifycfg),function-attrs),",
    // With fewer calls, more is known of each global, and some become locals.
    "globaldce,constant-tables,globalopt,globals-aa,",
    // Last, what makes a loop faster but larger, and harder for other passes to read.
    "function(mem2reg,@vectorizer-start,loop(licm,loop-reduce,loop-unroll),instcombine,@peephole,simplifycfg,dce),",
    "@optimizer-last",
);

/// Whether `wanted` names the pass called `name`, as `out-of-ssa` names `out-of-ssa<split>`.
pub fn is_called(name: &str, wanted: &str) -> bool {
    name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('<'))
}

/// The built-in pass called `name`. What the user names is looked up in a `Catalogue`.
pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name)
}
