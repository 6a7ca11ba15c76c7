//! What a plugin says of its passes when it starts.

use super::call::Answer;
use super::table::{Run, Text};
use crate::passes::options::{OptionKind, PassOption};
use crate::pipeline::{Level, Point};

const MOST_PASSES: usize = 1000;
const MOST_POINTS_OR_OPTIONS: usize = 100;

#[derive(Default)]
pub struct Registry(pub Vec<Registered>);

#[derive(Clone, Debug)]
pub struct Registered {
    pub name: String,
    pub summary: String,
    pub level: Level,
    pub is_on_module: bool,
    pub is_local: bool,
    pub run: Run,
    pub points: Vec<Point>,
    pub options: Vec<PassOption>,
}

impl Registry {
    pub fn add_pass(&mut self, name: Text, kind: Text, summary: Text, run: Option<Run>) -> Answer<()> {
        let (name, kind, summary) = (name.read("name")?.to_owned(), kind.read("kind")?, summary.read("summary")?);
        let (mut levels, mut is_on_module, mut is_local) = (Vec::new(), false, false);
        for word in kind.split_whitespace() {
            match word {
                "ir" => levels.push(Level::Ir),
                "dag" => levels.push(Level::Dag),
                "machine" => levels.push(Level::Machine),
                "module" => is_on_module = true,
                "local" => is_local = true,
                _ => return Err(format!("`{word}` in the kind is not ir, dag, machine, module or local").into()),
            }
        }
        let &[level] = &levels[..] else { return Err("the kind must say one of ir, dag and machine".into()) };
        if self.0.len() == MOST_PASSES {
            return Err(format!("a plugin may have {MOST_PASSES} passes").into());
        }
        let (summary, run) = (line(summary).to_owned(), run.ok_or("the function to run is NULL")?);
        let (points, options) = Default::default();
        self.0.push(Registered { name, summary, level, is_on_module, is_local, run, points, options });
        Ok(())
    }

    pub fn run_at(&mut self, pass: Text, point: Text) -> Answer<()> {
        let point = Point::named(point.read("point")?)?;
        self.find(pass)?.points.push(point);
        Ok(())
    }

    /// An option is of the kind that its default is.
    pub fn add_option(&mut self, pass: Text, key: Text, fallback: Text, summary: Text) -> Answer<()> {
        let kind = match (fallback.read("default")?, fallback.read("default")?.parse()) {
            (word @ ("yes" | "no"), _) => OptionKind::Switch { default: word == "yes" },
            (_, Ok(default)) => OptionKind::Integer { default, least: i64::MIN, most: i64::MAX },
            (text, _) => OptionKind::Text { default: line(text) },
        };
        let option = PassOption { name: line(key.read("key")?), kind, help: line(summary.read("summary")?) };
        self.find(pass)?.options.push(option);
        Ok(())
    }

    fn find(&mut self, name: Text) -> Answer<&mut Registered> {
        let name = name.read("pass's name")?;
        match self.0.iter_mut().find(|pass| pass.name == name) {
            None => Err(format!("this plugin has no pass `{name}` yet; phi_add_pass comes first").into()),
            Some(pass) if pass.points.len() + pass.options.len() == MOST_POINTS_OR_OPTIONS => {
                Err(format!("a pass may have {MOST_POINTS_OR_OPTIONS} points and options").into())
            }
            Some(pass) => Ok(pass),
        }
    }
}

/// Safe for a terminal, and kept for as long as the library is.
fn line(text: &str) -> &'static str {
    crate::source::printable(text).into_owned().leak()
}
