//! The passes that can be named: those of the table, and those that the user brings.

use std::fmt::Debug;

use super::driver::prerequisites;
use super::points::{Level, Point};
use super::table::{FRONT_END, OUT_OF_SSA, PASSES, Pass, Properties, Run, Scope};
use crate::analysis::Analyses;
use crate::ir::{Editor, Stage};
use crate::passes::options::{PassOption, Settings};
use crate::source::Diagnostic;

/// Words that mean something else where the name of a pass may stand.
const RESERVED: [&str; 9] = [FRONT_END, "start", "end", "default", "module", "cgscc", "function", "loop", "loop-mssa"];
const LONGEST_NAME: usize = 64;

/// A pass that is known only at run time. The driver verifies all that it edits, and keeps no analysis across that.
pub trait OutsidePass: Debug + Send + Sync {
    fn name(&self) -> &str;

    /// One line, with no full stop.
    fn summary(&self) -> &str;

    /// Only a pass on IR may have another scope than `Function`.
    fn scope(&self) -> Scope;

    fn level(&self) -> Level;

    fn options(&self) -> &[PassOption] {
        &[]
    }

    /// Whether it keeps behaviour after each rewrite, so that each is a checkpoint.
    fn is_local(&self) -> bool {
        false
    }

    /// `analyses` are those of the function to work on; a module pass gets none. An error ends the record.
    fn run(&self, editor: &mut Editor, analyses: Option<&mut Analyses>, settings: Settings) -> Result<(), Diagnostic>;
}

#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    outside: Vec<&'static Pass>,
    /// The passes that run at a point without being asked to, in order.
    registered: Vec<(Point, &'static Pass)>,
    /// Those that end the middle end, unless the user gives them a place.
    pub(super) last_unless_named: Vec<&'static Pass>,
}

impl Catalogue {
    /// Makes `pass` known by its name. It is leaked, since a record may outlive the catalogue that it was made with.
    pub fn add(&mut self, pass: impl OutsidePass + 'static) -> Result<&'static Pass, String> {
        let pass: &'static dyn OutsidePass = Box::leak(Box::new(pass));
        let (name, is_ir) = (pass.name(), pass.level() == Level::Ir);
        check_name("a pass", name)?;
        if RESERVED.contains(&name) {
            return Err(format!("a pass cannot be called `{name}`, which means something else in lists and commands"));
        }
        match self.find(name) {
            Ok(other) if other.is_outside() => return Err(format!("two of your passes are called `{name}`")),
            Ok(other) if !is_ir || other.stage != Stage::MiddleEnd || prerequisites().any(|it| it == name) => {
                return Err(format!(
                    "`{name}` is the name of a built-in pass that yours cannot replace; try `my-{name}`"
                ));
            }
            _ => {}
        }
        if !is_ir && pass.scope() != Scope::Function {
            return Err(format!("`{name}` works on {}, so it must take one function at a time", pass.level().noun()));
        }
        for (index, option) in pass.options().iter().enumerate() {
            check_name("an option", option.name)?;
            if pass.options()[..index].iter().any(|earlier| earlier.name == option.name) {
                return Err(format!("`{name}` has two options called `{}`", option.name));
            }
        }
        let mut properties = Properties::empty();
        properties.set(Properties::LOCAL, pass.is_local());
        properties.set(Properties::TAKES_VARIABLES, !is_ir);
        let stage = if is_ir { Stage::MiddleEnd } else { Stage::BackEnd };
        let (summary, run, settings) = (pass.summary(), Run::Outside(pass), Settings::DEFAULT);
        let row = Box::leak(Box::new(Pass { name, stage, summary, properties, run, settings }));
        self.outside.push(row);
        Ok(row)
    }

    /// Makes `pass` run at `point` in every pipeline that has that point.
    pub fn register(&mut self, point: Point, pass: &'static Pass) -> Result<(), String> {
        point.admit(pass)?;
        self.registered.push((point, pass));
        Ok(())
    }

    pub fn registered_at(&self, point: Point) -> impl Iterator<Item = &'static Pass> {
        self.registered.iter().filter(move |it| it.0 == point).map(|it| it.1)
    }

    /// The user's passes, in the order in which they were added.
    pub fn outside(&self) -> &[&'static Pass] {
        &self.outside
    }

    /// The user's pass replaces a built-in one of its name, so that a new built-in pass breaks nobody's.
    fn all(&self) -> impl Iterator<Item = &'static Pass> {
        let is_kept = |pass: &&Pass| self.outside.iter().all(|theirs| theirs.name != pass.name);
        PASSES.iter().filter(is_kept).chain(self.outside.iter().copied())
    }

    /// The pass that `gvn`, `out-of-ssa<naive>` or `inline<threshold=0>` stands for.
    pub fn find(&self, name: &str) -> Result<&'static Pass, String> {
        self.find_among(name, |_| true)
    }

    /// As `find`, but an error lists only the passes that `is_offered`.
    pub(super) fn find_among(&self, name: &str, is_offered: impl Fn(&Pass) -> bool) -> Result<&'static Pass, String> {
        let (bare, options) = match name.split_once('<') {
            Some((bare, rest)) => (bare.trim_end(), rest.strip_suffix('>').ok_or(format!("`{name}` lacks a `>`"))?),
            None => (name, ""),
        };
        let pass = self.all().find(|pass| pass.name == bare).ok_or_else(|| {
            let names: Vec<&str> = self.all().filter(|pass| is_offered(pass)).map(|pass| pass.name).collect();
            format!("there is no pass `{bare}`; the passes are {}", names.join(", "))
        })?;
        match options.trim() {
            "" => Ok(pass),
            method if bare == OUT_OF_SSA => way_out_of_ssa(method),
            _ if pass.options().is_empty() => Err(format!("`{bare}` takes no options")),
            _ => {
                let settings =
                    Settings::parse(options, pass.options()).map_err(|why| format!("for `{bare}`, {why}"))?;
                let name = if settings.is_default() { pass.name } else { format!("{bare}<{settings}>").leak() };
                Ok(Box::leak(Box::new(Pass { name, settings, ..*pass })))
            }
        }
    }
}

/// A name must survive a pass list and a debugger's command.
fn check_name(owner: &str, name: &str) -> Result<(), String> {
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
    if is_plain && name.starts_with(|it: char| it.is_ascii_alphabetic()) && name.len() <= LONGEST_NAME {
        return Ok(());
    }
    Err(format!(
        "{owner} cannot be called `{name}`: a name is a letter, then letters, digits, `-`, `_` or `.`, \
         and at most {LONGEST_NAME} in all"
    ))
}

/// The methods of leaving SSA, each with its pass.
pub fn ways_out_of_ssa() -> impl Iterator<Item = (&'static str, &'static Pass)> {
    PASSES
        .iter()
        .filter_map(|pass| Some((pass.name.strip_prefix(OUT_OF_SSA)?.strip_prefix('<')?.strip_suffix('>')?, pass)))
}

pub(super) fn way_out_of_ssa(method: &str) -> Result<&'static Pass, String> {
    ways_out_of_ssa().find(|way| way.0 == method).map(|way| way.1).ok_or_else(|| {
        let methods: Vec<&str> = ways_out_of_ssa().map(|way| way.0).collect();
        format!("`{method}` is no way out of SSA; the methods are {}", methods.join(", "))
    })
}
