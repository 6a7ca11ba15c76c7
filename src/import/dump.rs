//! What another compiler printed after one run of one pass.

/// Its lines end in `\n` alone, and it holds no banner and no message.
#[derive(Clone, Copy, Debug)]
pub struct Dump<'t> {
    /// As the compiler calls it.
    pub pass: &'t str,
    pub unit: Unit,
    /// The function that the pass ran on. If the banner does not say, the text may.
    pub function: Option<&'t str>,
    pub shown: Shown<'t>,
    /// Where the text starts, for reasons to cite.
    pub file: &'t str,
    pub line: u32,
    pub bytes: Extent,
}

/// The bytes of a file that hold a dump, from its banner to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub start: u64,
    pub end: u64,
}

impl Extent {
    pub const WHOLE: Extent = Extent { start: 0, end: u64::MAX };
}

/// What a pass ran on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Module,
    CallGraph,
    Function,
    Loop,
    MachineFunction,
}

impl Unit {
    pub fn word(self) -> &'static str {
        ["module", "cgscc", "function", "loop", "machine"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Shown<'t> {
    /// The compiler says that the pass changed nothing.
    Unchanged,
    /// The pass may have changed anything in its unit, as when it deletes its loop.
    Nothing,
    /// Whatever this lacks is gone.
    Module(&'t str),
    /// Some whole functions.
    Functions(&'t str),
    /// From `; Preheader:` or `; Loop:` to the last of the exit blocks.
    Loop(&'t str),
    /// From `# Machine code for function` to `# End machine code`.
    Machine(&'t str),
}
