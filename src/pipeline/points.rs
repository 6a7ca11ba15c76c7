//! Extension points: the named places in a pipeline where the user can put passes.
//!
//! The middle end's are those of LLVM's `PassManagerBuilder`, and `table::LEVELS` marks where they are. The back
//! end's follow `TargetPassConfig`.

use super::table::{OUT_OF_SSA, Pass, Run, Scope};
use crate::ir::Stage;

/// The form of the code that a pass works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Ir,
    Dag,
    Machine,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["ir", "dag", "machine"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        ["IR", "the selection DAG", "machine code"][self as usize]
    }
}

/// A row of `POINTS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point(u8);

struct Description {
    name: &'static str,
    /// That of the passes round it. A wider pass may stand there too, and splits their manager.
    scope: Scope,
    level: Level,
    place: &'static str,
    /// For a point of the back end, the pass that it comes before, unless it comes last.
    before: Option<&'static str>,
    /// The passes of the back end that can run again there.
    repeatable: &'static [&'static str],
}

const fn middle(name: &'static str, scope: Scope, place: &'static str) -> Description {
    Description { name, scope, level: Level::Ir, place, before: None, repeatable: &[] }
}

const fn back(
    name: &'static str,
    level: Level,
    before: Option<&'static str>,
    repeatable: &'static [&'static str],
    place: &'static str,
) -> Description {
    Description { name, scope: Scope::Function, level, place, before, repeatable }
}

#[rustfmt::skip]
static POINTS: [Description; 14] = [
    middle("early-as-possible", Scope::Function, "Before all else, on the IR as the front end made it"),
    middle("module-optimizer-early", Scope::Module, "In SSA form, before the passes over the whole module"),
    middle("cgscc-optimizer-late", Scope::CallGraph, "After inlining into a function, before that is simplified"),
    middle("peephole", Scope::Function, "After each instcombine"),
    middle("late-loop-optimizations", Scope::Loop, "After indvars, before loops are deleted or unrolled"),
    middle("loop-optimizer-end", Scope::Loop, "At the end of the main loop passes"),
    middle("scalar-optimizer-late", Scope::Function, "After most scalar passes, before the last tidying"),
    middle("vectorizer-start", Scope::Function, "Where a vectoriser would go: before loop-reduce and loop-unroll"),
    middle("optimizer-last", Scope::Module, "At the end of the middle end"),
    middle("enabled-on-O0", Scope::Module, "At the end of the middle end, at -O0 only"),
    back("pre-legalize", Level::Dag, Some("legalize-types"), &["dag-combine"],
        "After dag-combine, while any type and operation may stand: for custom lowering"),
    back("pre-regalloc", Level::Machine, Some(OUT_OF_SSA), &["machine-licm", "machine-cse"],
        "After machine-cse, on ARM instructions that are still in SSA form"),
    back("post-regalloc", Level::Machine, Some("tail-calls"), &["late-cleanup"],
        "Right after regalloc, before there is a frame"),
    back("pre-emit", Level::Machine, None, &["branch-folding"],
        "After all else, on the code as it will be printed"),
];

impl Point {
    pub fn all() -> impl Iterator<Item = Point> {
        (0..POINTS.len() as u8).map(Point)
    }

    pub fn named(name: &str) -> Result<Point, String> {
        Point::all().find(|point| point.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = Point::all().map(Point::name).collect();
            format!("there is no extension point `{name}`; the points are {}", names.join(", "))
        })
    }

    /// The back end's point just before `pass`, or with `None` the one after its last.
    pub(super) fn before(pass: Option<&str>) -> Option<Point> {
        Point::all().find(|point| point.level() != Level::Ir && point.description().before == pass)
    }

    fn description(self) -> &'static Description {
        &POINTS[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        self.description().name
    }

    pub fn scope(self) -> Scope {
        self.description().scope
    }

    pub fn level(self) -> Level {
        self.description().level
    }

    /// Where it is, in one line.
    pub fn place(self) -> &'static str {
        self.description().place
    }

    pub fn repeatable(self) -> &'static [&'static str] {
        self.description().repeatable
    }

    pub fn takes(self, pass: &Pass) -> bool {
        match pass.run {
            Run::Outside(outside) => outside.level() == self.level(),
            _ if pass.stage == Stage::MiddleEnd => self.level() == Level::Ir,
            _ => self.repeatable().contains(&pass.bare_name()),
        }
    }

    /// Fails, and says where else to try, unless `pass` can run here.
    pub fn admit(self, pass: &Pass) -> Result<(), String> {
        if self.takes(pass) {
            return Ok(());
        }
        let (name, here) = (pass.bare_name(), self.name());
        let others: Vec<Point> = Point::all().filter(|point| point.takes(pass)).collect();
        let Some(level) = others.first().map(|point| point.level()) else {
            return Err(format!("`{name}` has its one place in the back end, and cannot run again at `{here}`"));
        };
        let places = match level {
            Level::Ir => "a point of the middle end, such as optimizer-last".to_owned(),
            _ => others.iter().map(|point| point.name()).collect::<Vec<_>>().join(" or "),
        };
        if level == self.level() {
            return Err(format!("`{name}` cannot run at `{here}`; it can at {places}"));
        }
        Err(format!(
            "`{name}` works on {}, but at `{here}` there is {}; try {places}",
            level.noun(),
            self.level().noun()
        ))
    }
}
