//! The commands, declared once. The prompt, `debug -x`, the keys, `help` and the reference page all come from here.

mod parse;

use super::breakpoint::Trigger;
use super::condition::Condition;
use super::overlay::Overlay;
use super::position::Direction::{self, Backwards, Forwards};
use crate::ir::{NodeId, Step};
use crate::source::FileLine;
use parse::*;

#[derive(Clone, Debug)]
pub enum Command {
    Move {
        unit: Unit,
        direction: Direction,
        count: u32,
    },
    Continue(Direction),
    Goto(Destination),
    Where,
    Break(Trigger, Option<Condition>),
    /// Its trigger is made once the name has been looked up.
    BreakOn(NodeName, fn(NodeId) -> Trigger, Option<Condition>),
    ListBreakpoints,
    ListFunctions,
    ListPasses {
        is_all: bool,
    },
    ListChanges,
    ShowInvocation,
    ListRemarks,
    ListTimes,
    /// With no numbers, these act on every breakpoint.
    Delete(Vec<u32>),
    SetEnabled(Vec<u32>, bool),
    Function(String),
    Why(NodeName),
    Uses(NodeName),
    Explain(NodeName),
    Select(NodeName),
    /// By its place in `PANES`.
    Pane(usize),
    Save(String),
    Print(View),
    CompareMethods,
    SetOverlay(Option<Overlay>),
    Input(String),
    /// With what `input` takes.
    Bisect(String),
    Start {
        call: String,
        runs_to_end: bool,
    },
    Exec(Motion),
    Fuel(u64),
    Kill,
    Help,
}

/// How the user names a node.
#[derive(Clone, Debug)]
pub enum NodeName {
    Id(NodeId),
    /// As the IR spells it: `%n.1`, or `@gcd`.
    Spelling(String),
}

/// In the order of their digits on screen.
pub const PANES: [&str; 10] = ["passes", "source", "ir", "def-use", "diff", "cfg", "arm", "tree", "dag", "run"];

/// A move through the running program. Counts are of its instructions.
#[derive(Clone, Debug)]
pub enum Motion {
    Forwards(u64),
    Backwards(u64),
    At(u64),
    Over,
    BackOver,
    Out,
    Block,
    BackBlock,
    To(Spot),
    End,
}

#[derive(Clone, Debug)]
pub enum Spot {
    Node(NodeId),
    Line(FileLine),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Pass,
    /// A pass that made an edit.
    ChangingPass,
    Rewrite,
    Edit,
}

#[derive(Clone, Debug)]
pub enum Destination {
    Step(Step),
    Creation(NodeName),
    Erasure(NodeName),
    BeginOfPass(String),
    EndOfPass(String),
    EndOfMiddleEnd,
    /// Each is counted from 1, over the whole record.
    BeginOfRun(usize),
    EndOfRun(usize),
    Lesson(usize),
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Ir,
    Diff,
    Cfg,
    Dag,
    Tree,
    Asm,
    Stacks,
    Run,
    Output,
    Overlay(Overlay),
}

pub(super) const VIEWS: &[(&str, View)] = &[
    ("ir", View::Ir),
    ("diff", View::Diff),
    ("cfg", View::Cfg),
    ("dag", View::Dag),
    ("tree", View::Tree),
    ("asm", View::Asm),
    ("stacks", View::Stacks),
    ("run", View::Run),
    ("output", View::Output),
];

pub struct Spec {
    /// The first is the one that help shows.
    pub names: &'static [&'static str],
    /// Each form of its arguments, with what that does.
    pub forms: &'static [(&'static str, &'static str)],
    parse: fn(&str) -> Result<Command, String>,
}

const fn spec(
    names: &'static [&'static str],
    parse: fn(&str) -> Result<Command, String>,
    forms: &'static [(&'static str, &'static str)],
) -> Spec {
    Spec { names, forms, parse }
}

#[rustfmt::skip]
pub const COMMANDS: &[Spec] = &[
    spec(&["next", "n"], |it| moving(Unit::Pass, Forwards, it), &[
        ("[N]", "Move to the end of the next pass on the current function"),
        ("changed", "Likewise, skipping passes that changed nothing"),
    ]),
    spec(&["prev"], |it| moving(Unit::Pass, Backwards, it), &[("[N|changed]", "Move to the end of the pass before")]),
    spec(&["step", "s"], |it| moving(Unit::Rewrite, Forwards, it), &[("[N]", "Move forwards by a rewrite, or to a lesson of mem2reg")]),
    spec(&["back"], |it| moving(Unit::Rewrite, Backwards, it), &[("[N]", "Move backwards likewise")]),
    spec(&["stepi", "si"], |it| moving(Unit::Edit, Forwards, it), &[("[N]", "Move forwards by an edit")]),
    spec(&["backi"], |it| moving(Unit::Edit, Backwards, it), &[("[N]", "Move backwards by an edit")]),
    spec(&["continue", "c"], |it| bare(it, Command::Continue(Forwards)), &[("", "Move to the next breakpoint, or the end")]),
    spec(&["reverse-continue", "rc"], |it| bare(it, Command::Continue(Backwards)), &[
        ("", "Move to the breakpoint before, or the start"),
    ]),
    spec(&["goto"], goto, &[
        ("214", "Move to just after edit 214"),
        ("#112|%n.1|@table", "Move to the edit that creates that node; a name is looked up in the current function"),
        ("erase 112", "Move to the edit that erases it"),
        ("gvn", "Move to the end of a pass on the current function; gvn:2 is its second run"),
        ("pass 03", "Likewise for a pass whose name could be taken for something else"),
        ("begin gvn", "Move to just before that pass"),
        ("middle-end", "Move to the optimised IR, before the back end has touched it"),
        ("start|end", "Move to the start or the end of the record"),
        ("begin|end|lesson 12", "Move to the start or end of the record's 12th run, or to mem2reg's 12th lesson"),
    ]),
    spec(&["where"], |it| bare(it, Command::Where), &[("", "Say where the cursor is")]),
    spec(&["break", "b"], breakpoint, &[
        ("112|%n.1", "Stop when that node is created, whether or not it exists yet"),
        ("erase 112", "Stop when it is erased"),
        ("pass gvn", "Stop when a pass begins"),
        ("line 7", "Stop when a node from that line of the source is edited"),
        ("line list.h:7", "Likewise in another of the program's files"),
        ("create|erase|edit", "Stop when any node is created, erased or edited"),
        ("... if op == phi && line > 3", "Stop only if so; test id, op, type, pass, function and line"),
        ("... if text ~ llvm.memset", "Stop only if the node's line holds that text; !~ is the opposite"),
    ]),
    spec(&["watch"], watch, &[("112|%n.1", "Stop when that node or its users change")]),
    spec(&["info", "i"], info, &[
        ("breakpoints", "List the breakpoints"),
        ("functions", "List the functions"),
        ("passes", "List the runs on this function, with the analyses that each computed, reused and invalidated"),
        ("passes all", "List every run of another compiler's pipeline, on any function"),
        ("changes", "List the globals and functions that the pass at the cursor has changed"),
        ("command", "Print the command that --llvm has run"),
        ("remarks", "List what the pass at the cursor says beside its edits: why it left a node alone, or LLVM's remarks"),
        ("times", "List the time and the changes of each pass and manager, over all functions"),
    ]),
    spec(&["delete", "d"], |it| numbers(it).map(Command::Delete), &[("[N...]", "Delete these breakpoints, or all")]),
    spec(&["disable"], |it| Ok(Command::SetEnabled(numbers(it)?, false)), &[("[N...]", "Switch them off")]),
    spec(&["enable"], |it| Ok(Command::SetEnabled(numbers(it)?, true)), &[("[N...]", "Switch them on")]),
    spec(&["function", "f"], function, &[("gcd", "Choose the current function")]),
    spec(&["why"], |it| node_name(it).map(Command::Why), &[("112|%n.1", "Tell a node's life, from source to registers")]),
    spec(&["uses"], |it| node_name(it).map(Command::Uses), &[("112|%n.1", "Show what a node uses and what uses it")]),
    spec(&["explain"], |it| node_name(it).map(Command::Explain), &[("112|%n.1", "Say in a sentence what an instruction does")]),
    spec(&["select"], |it| node_name(it).map(Command::Select), &[("112|%n.1", "Select a node, in whichever function")]),
    spec(&["pane"], pane, &[("cfg", "On screen, go to that pane: passes, source, ir, def-use, diff, cfg, arm, tree, dag or run")]),
    spec(&["print", "p"], print, &[
        ("ir|diff|cfg|asm", "Print what that pane shows"),
        ("methods", "Compare the ways out of SSA on the current function"),
        ("dag", "Draw the selection DAG, as it is or at the nearest step that has one"),
        ("tree", "Print the function's syntax tree"),
        ("dom|frontiers|loops|critical", "Print the dominator tree, dominance frontiers, loops or critical edges"),
        ("live|ranges|interference", "Print the live sets, live ranges, or interference and congruence classes"),
        ("intervals", "Print the register allocator's intervals and weights"),
        ("stacks", "Print each slot's stack, while mem2reg is renaming"),
        ("run|output", "Print the running program's registers, calls and output; or its output alone"),
    ]),
    spec(&["overlay"], overlay, &[("dom|live|...|off", "Lay one of those eight over the IR and the CFG, or none")]),
    spec(&["run"], |it| Ok(Command::Start { call: it.to_owned(), runs_to_end: true }), &[
        ("[gcd(12, 18)]", "Run that call to its end, as the code is at the cursor; or the last call again, at first main"),
    ]),
    spec(&["start"], |it| Ok(Command::Start { call: it.to_owned(), runs_to_end: false }), &[
        ("[gcd(12, 18)]", "Likewise, but stand before its first instruction"),
    ]),
    spec(&["exec", "x"], |it| motion(it).map(Command::Exec), &[
        ("[N]", "Execute an instruction of the program, going into calls"),
        ("over|out|block|end", "Execute it with all that it calls; to the return; to the next block; to the end"),
        ("to #41|line 7", "Execute up to an instruction, a block or a line of the source"),
        ("back [N|over|block]", "Go back likewise, by running again"),
        ("at 500", "Stand where 500 instructions have been executed"),
    ]),
    spec(&["fuel"], |it| number(it, "a number of instructions").map(Command::Fuel), &[
        ("N", "Let one command execute at most N instructions; in a batch, at first 100 million"),
    ]),
    spec(&["kill"], |it| bare(it, Command::Kill), &[("", "Stop running the program")]),
    spec(&["input"], |it| Ok(Command::Input(it.to_owned())), &[("[FILE|none]", "Give the program this standard input whenever it is run")]),
    spec(&["bisect"], |it| Ok(Command::Bisect(it.to_owned())), &[
        ("[FILE]", "Move to the first rewrite that changes what the program does, on its input or on FILE"),
    ]),
    spec(&["save"], save, &[("FILE", "Write the place, the pipeline and the breakpoints as a script for --script")]),
    spec(&["help", "h"], |it| bare(it, Command::Help), &[("", "List the commands")]),
];

/// Each form of each command, with what it does.
pub fn usage() -> impl Iterator<Item = (String, &'static str)> {
    let forms = |spec: &'static Spec| {
        spec.forms.iter().map(|&(form, does)| (format!("{} {form}", spec.names[0]).trim().to_owned(), does))
    };
    COMMANDS.iter().flat_map(forms)
}

impl Command {
    pub fn parse(text: &str) -> Result<Command, String> {
        let (name, arguments) = first_word(text);
        let spec = COMMANDS.iter().find(|spec| spec.names.contains(&name));
        (spec.ok_or_else(|| format!("there is no command `{name}`; `help` lists them"))?.parse)(arguments)
    }
}
