//! The keys, declared once: for handling them, for the key bar, for help and for the reference page.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::panes::PaneId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// A command of the debugger, as it would be typed.
    Run(&'static str),
    /// Likewise, followed by the id of the node under the cursor.
    RunOnNode(&'static str),
    /// `next` or `prev`, which skip the passes that are folded away.
    Pass(&'static str),
    ToggleBreakpoint,
    StartProgram,
    AskForCall,
    RunToCursor,
    Rows(isize),
    Pages(isize),
    Columns(isize),
    Enter,
    Definition,
    Users,
    Return,
    Search,
    SearchAgain(isize),
    Functions,
    Overlays,
    NextOverlay,
    NextPane(isize),
    Focus(PaneId),
    Zoom,
    NextLayout,
    Widen(i16),
    Heighten(i16),
    TogglePass,
    ToggleFold,
    Reload,
    Errors,
    Theme,
    Prompt,
    Palette,
    Explain,
    Edit,
    CopyLine,
    CopyPane,
    Help,
    Escape,
    Suspend,
    Quit,
}

/// Keys that are explained together. Each action has its keys, with spaces between.
pub struct Binding {
    pub actions: &'static [(&'static str, Action)],
    pub does: &'static str,
}

const fn bind(actions: &'static [(&'static str, Action)], does: &'static str) -> Binding {
    Binding { actions, does }
}

/// While a program is running, the keys of this group come before all others.
pub const WHILE_STEPPING: &str = "While a program runs, these keys move through it";

#[rustfmt::skip]
pub const KEYS: &[(&str, &[Binding])] = {
    use Action::*;
    use PaneId::{Arm, Cfg, Chains, Dag, Diff, Ir, Passes, Source, Tree};
    &[
        ("Move through time", &[
            bind(&[("n", Pass("next")), ("N", Pass("prev"))], "Forwards, backwards by a pass"),
            bind(&[("s", Run("step")), ("S", Run("back"))], "Forwards, backwards by a rewrite or a lesson"),
            bind(&[("i", Run("stepi")), ("I", Run("backi"))], "Forwards, backwards by an edit"),
            bind(&[("c", Run("continue")), ("C", Run("reverse-continue"))], "Forwards, backwards to a breakpoint"),
            bind(&[("<", Run("goto start")), (">", Run("goto end"))], "To the start, the end of the record"),
            bind(&[("M", Run("goto middle-end"))], "To the end of the middle end: the optimised IR"),
            bind(&[("F", Run("bisect"))], "Find the fault: to the first rewrite that changes behaviour"),
        ]),
        ("Run the program as it is at the cursor", &[
            bind(&[("R", StartProgram), ("A", AskForCall)], "Step through main; through this function, with arguments"),
            bind(&[("0", Focus(PaneId::Run))], "Its calls, registers and output, in place of the diff"),
        ]),
        (WHILE_STEPPING, &[
            bind(&[("s i", Run("exec")), ("S I", Run("exec back"))], "Forwards, backwards by an instruction, into calls"),
            bind(&[("o", Run("exec over")), ("O", Run("exec back over")), ("u", Run("exec out"))], "Likewise over calls; up out of this call"),
            bind(&[("b", Run("exec block")), ("B", Run("exec back block"))], "Forwards, backwards by a block"),
            bind(&[(".", RunToCursor)], "On to the selected instruction, block or source line"),
            bind(&[("c >", Run("exec end")), ("C <", Run("exec at 0"))], "To the end, which Esc or ^c interrupts; to the start"),
            bind(&[("p", Run("print output"))], "Print its output"),
            bind(&[("R", Run("kill"))], "Leave it. Meanwhile n and N start it again after another pass"),
        ]),
        ("Ask about the node under the cursor", &[
            bind(&[("o", RunOnNode("goto #")), ("O", RunOnNode("goto erase "))], "Go to the edit that created it, that erases it"),
            bind(&[("w", RunOnNode("why "))], "Why: its life, from source to registers"),
            bind(&[("K", Explain)], "Explain the instruction in a sentence; in the ARMv7 pane, that line"),
            bind(&[("e", Edit)], "Open $VISUAL or $EDITOR at its line of the source"),
            bind(&[("b", ToggleBreakpoint)], "Set or clear a breakpoint on it, or on a source line or a pass"),
            bind(&[("W", RunOnNode("watch ")), ("B", Run("info breakpoints"))], "Watch it and its users; list the breakpoints"),
            bind(&[("d", Definition), ("u", Users)], "Jump to the definition of an operand, to a user"),
            bind(&[("Backspace Ctrl-o", Return)], "Jump back"),
        ]),
        ("Look around", &[
            bind(&[("j Down", Rows(1)), ("k Up", Rows(-1))], "Move the cursor, and with it the selection"),
            bind(&[("h Left", Columns(-1)), ("l Right", Columns(1))], "Scroll sideways"),
            bind(&[("PageDown Ctrl-d", Pages(1)), ("PageUp Ctrl-u", Pages(-1))], "Move by a page"),
            bind(&[("g Home", Rows(isize::MIN)), ("G End", Rows(isize::MAX))], "To the first row, the last"),
            bind(&[("Enter", Enter)], "Go to the pass, edit or node under the cursor; in the CFG, follow an edge"),
            bind(&[("Esc", Escape)], "Close a window, or drop the selection so that it follows the edits"),
            bind(&[("/", Search), (";", SearchAgain(1)), (",", SearchAgain(-1))], "Search this pane; the next match, the one before"),
            bind(&[("f", Functions)], "Choose a function"),
            bind(&[("v", Overlays), ("V", NextOverlay)], "Choose an overlay, such as dominators or live ranges; the next one"),
            bind(&[("Tab", NextPane(1)), ("BackTab", NextPane(-1))], "The next pane, the one before"),
            bind(&[("1", Focus(Passes)), ("2", Focus(Source)), ("3", Focus(Ir)), ("4", Focus(Chains)),
                   ("5", Focus(Diff)), ("6", Focus(Cfg)), ("7", Focus(Arm))], "Passes, source, IR, def-use, diff, CFG, ARMv7"),
            bind(&[("8", Focus(Tree)), ("9", Focus(Dag))], "The syntax tree in place of def-use, the DAG in place of the CFG"),
            bind(&[("m", Run("print methods"))], "Compare the ways out of SSA on this function"),
            bind(&[("D", Run("info changes")), ("L", Run("info command"))], "What this pass changed in the whole module; the command of --llvm"),
            bind(&[("y", CopyLine), ("Y", CopyPane)], "Copy this line, this pane"),
            bind(&[("z", Zoom)], "Give this pane the whole screen, or take it back"),
            bind(&[("=", NextLayout)], "The next layout: default, teaching, back-end, diff"),
            bind(&[("[", Widen(-1)), ("]", Widen(1)), ("{", Heighten(-1)), ("}", Heighten(1))], "Make this pane narrower, wider, shorter, taller; or drag its border"),
        ]),
        ("Change things", &[
            bind(&[("x", TogglePass)], "Switch this pass off or on, and record again"),
            bind(&[("a", ToggleFold)], "Show all passes, or fold away those that changed nothing"),
            bind(&[("r", Reload)], "Read the file again; saving it does so too"),
            bind(&[("!", Errors)], "Show the errors and notices"),
            bind(&[("t", Theme)], "The next theme: dark, light, high-contrast, colour-blind"),
            bind(&[(":", Prompt)], "Type a command; Tab completes, and Up recalls"),
            bind(&[("Ctrl-p", Palette)], "Search all keys and commands"),
            bind(&[("?", Help)], "This help"),
            bind(&[("q Ctrl-c", Quit), ("Ctrl-z", Suspend)], "Quit; suspend"),
        ]),
    ]
};

/// A key's name as it is shown.
pub fn short(key: &str) -> String {
    let names = [
        ("Down", "↓"),
        ("Up", "↑"),
        ("Left", "←"),
        ("Right", "→"),
        ("PageDown", "PgDn"),
        ("PageUp", "PgUp"),
        ("BackTab", "Shift-Tab"),
    ];
    names.iter().find(|name| name.0 == key).map_or(key.replace("Ctrl-", "^"), |name| name.1.to_owned())
}

/// Each key that comes first while a program runs, or else each of the others, with its action.
pub fn actions(is_stepping: bool) -> impl Iterator<Item = (&'static str, Action)> {
    let groups = KEYS.iter().filter(move |(group, _)| (*group == WHILE_STEPPING) == is_stepping);
    let actions = groups.flat_map(|(_, bindings)| *bindings).flat_map(|binding| binding.actions);
    actions.flat_map(|&(keys, action)| keys.split(' ').map(move |key| (key, action)))
}

/// What a key does by default.
pub fn action_named(name: &str, is_stepping: bool) -> Option<Action> {
    actions(true).filter(|_| is_stepping).chain(actions(false)).find(|it| it.0 == name).map(|it| it.1)
}

pub fn name_of(key: KeyEvent) -> String {
    match key.code {
        KeyCode::Char(character) if key.modifiers.contains(KeyModifiers::CONTROL) => format!("Ctrl-{character}"),
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(character) => character.to_string(),
        KeyCode::F(number) => format!("F{number}"),
        code => format!("{code:?}"),
    }
}
