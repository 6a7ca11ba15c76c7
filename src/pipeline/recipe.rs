//! What the command line says of the pipeline. That is built from it, and built again when the user's passes change.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use super::catalogue::Catalogue;
use super::list::{self, Insertion};
use super::plan::{Pipeline, Row};
use super::points::{Level, Point};
use super::table::{LEVELS, Pass, Properties, is_called};
use crate::ir::Stage;
use crate::source::{Diagnostic, Span};

/// A flag that brings passes of the user's own.
pub trait Provider: Debug + Send + Sync {
    /// Adds its passes, as they are now, and registers them at their points.
    fn provide(&self, catalogue: &mut Catalogue) -> Result<(), Diagnostic>;

    /// The words of a command line that bring the same passes.
    fn flags(&self) -> Vec<String>;

    /// The files that its passes are read from.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub providers: Vec<Arc<dyn Provider>>,
    pub level: usize,
    /// Replaces the level.
    pub passes: Option<String>,
    /// Each as `POINT=LIST`.
    pub inserts: Vec<String>,
    pub out_of_ssa: Option<String>,
    /// Each a pass, or several with commas between.
    pub disabled: Vec<String>,
}

impl Recipe {
    /// Asks the providers afresh.
    pub fn build(self) -> Result<Pipeline, Diagnostic> {
        let mut catalogue = Catalogue::default();
        self.providers.iter().try_for_each(|provider| provider.provide(&mut catalogue))?;
        self.build_from(catalogue).map_err(Diagnostic::new)
    }

    pub(super) fn build_from(self, catalogue: Catalogue) -> Result<Pipeline, String> {
        let insertions = self.inserts.iter().map(|text| Insertion::parse(text, &catalogue));
        let insertions: Vec<Insertion> =
            insertions.collect::<Result<_, _>>().map_err(|why| format!("in --insert: {why}"))?;
        let (mut list, label) = match &self.passes {
            Some(list) => (list.clone(), "--passes".to_owned()),
            None => (format!("default<O{}>", self.level), format!("-O{}", self.level)),
        };
        let inserted = self.inserts.iter().filter_map(|text| Some(text.split_once('=')?.1));
        let lists = inserted.chain([self.passes.as_deref().unwrap_or(LEVELS[self.level])]);
        let named: Vec<&str> = lists.flat_map(list::items).map(|(name, _)| name.trim()).collect();
        let unnamed =
            catalogue.last_unless_named.iter().filter(|pass| !named.iter().any(|it| is_called(it, pass.name)));
        list.extend(unnamed.flat_map(|pass| [",", pass.name]));
        let is_o0 = self.passes.is_none() && self.level == 0;
        let left_out = if is_o0 { Properties::NOT_AT_O0 } else { Properties::empty() };
        let (rows, empty_points) = list::parse(&list, left_out, &catalogue, &insertions)?;
        let mut pipeline = Pipeline { rows, empty_points, label, catalogue, ..Pipeline::default() };
        if let Some(method) = &self.out_of_ssa {
            pipeline.leave_ssa_by(method).map_err(|why| format!("in --out-of-ssa: {why}"))?;
        }
        for (pass, _) in self.disabled.iter().flat_map(|text| list::items(text)) {
            pipeline.disable(pass.trim()).map_err(|why| format!("in --disable-pass: {why}"))?;
        }
        Ok(Pipeline { left_out: self.what_is_left_out(&pipeline), recipe: Arc::new(self), ..pipeline })
    }

    /// The lists that `--insert` puts at `point`.
    pub fn inserted_at(&self, point: Point) -> impl Iterator<Item = &str> {
        let halves = self.inserts.iter().filter_map(|text| text.split_once('='));
        halves.filter(move |(name, _)| Point::named(name.trim()) == Ok(point)).map(|(_, list)| list)
    }

    /// Notices of what the user has brought or inserted, and does not run.
    fn what_is_left_out(&self, pipeline: &Pipeline) -> Vec<Diagnostic> {
        let (mut notices, label) = (Vec::new(), &pipeline.label);

        let mut told = Vec::new();
        for point in Point::all().filter(|&point| !pipeline.has_point(point)) {
            for list in self.inserted_at(point) {
                let (name, level) = (point.name(), if Pipeline::level(2).has_point(point) { 2 } else { 0 });
                let help = match self.passes {
                    Some(_) => format!("name it in --passes, or put `default<O{level}>` there, which has that point"),
                    None => format!("-O{level} has it; `phiscope passes` says which points {label} has"),
                };
                let message = format!("`{list}` does not run: {label} has no extension point `{name}`");
                notices.push(Diagnostic::notice(Span::NONE, message).help(help));
                told.extend(list::items(list).map(|(name, _)| name.trim()));
            }
        }
        let is_idle = |pass: &&Pass| {
            !pipeline.rows.iter().any(|row| row.pass.bare_name() == pass.name)
                && !told.iter().any(|it| is_called(it, pass.name))
        };
        let idle: Vec<&Pass> = pipeline.catalogue.outside().iter().copied().filter(is_idle).collect();
        notices.extend(pipeline.notice_of_idle(&idle));
        notices
    }
}

impl Pipeline {
    /// What the user might expect to run, and does not.
    pub(super) fn notices(&self) -> impl Iterator<Item = Diagnostic> {
        let is_cut_off = |point: &Point| point.level() != Level::Ir && !self.has_back_end();
        let cut_off = Point::all().filter(is_cut_off).filter_map(|point| {
            let registered = self.catalogue.registered_at(point).map(|pass| pass.name).next();
            let first = self.recipe.inserted_at(point).next().or(registered)?;
            let message = format!("`{first}` is at {}, in the back end, which this command does not run", point.name());
            Some(
                Diagnostic::notice(Span::NONE, message)
                    .help("`compile` for assembly does, and so does `run --after end`"),
            )
        });
        self.left_out.iter().cloned().chain(cut_off)
    }

    /// Names the user's `passes` that have no row, with the flags that would give them one.
    fn notice_of_idle(&self, passes: &[&Pass]) -> Option<Diagnostic> {
        let names: Vec<String> = passes.iter().map(|pass| format!("`{}`", pass.name)).collect();
        let (subject, them) = match names.split_last()? {
            (only, []) => (format!("{only} is loaded, but does"), "it"),
            (last, others) => (format!("{} and {last} are loaded, but do", others.join(", ")), "them"),
        };
        let place = |pass: &Pass| {
            let mut points = Point::all().filter(|&point| point.takes(pass) && self.has_point(point));
            if pass.stage == Stage::MiddleEnd { points.last() } else { points.next() }
        };
        let list_at = |point: Option<Point>| {
            let names: Vec<&str> = passes.iter().filter(|pass| place(pass) == point).map(|pass| pass.name).collect();
            (!names.is_empty()).then(|| names.join(","))
        };
        let insert = |point: Point| Some(format!("--insert {}={}", point.name(), list_at(Some(point))?));
        let inserts = Point::all().filter_map(insert).collect::<Vec<_>>().join(" ");
        let help = match list_at(None) {
            None => format!("to run {them}, add `{inserts}`; `phiscope passes` lists the other points"),
            Some(_) if inserts.is_empty() => format!("to run {them}, name {them} in --passes"),
            Some(placeless) => format!("to run {them}, add `{placeless}` to --passes, and add `{inserts}`"),
        };
        Some(Diagnostic::notice(Span::NONE, format!("{subject} not run under {}", self.label)).help(help))
    }

    /// This pipeline with the user's passes as they are now. The nth run of a pass is on or off as it is here.
    pub fn rebuilt(&self) -> Result<Pipeline, Diagnostic> {
        let mut fresh = Recipe::clone(&self.recipe).build()?;
        for (index, old) in self.rows.iter().enumerate() {
            let is_alike = |row: &Row| row.pass.name == old.pass.name;
            let earlier = self.rows[..index].iter().filter(|row| is_alike(row)).count();
            if let Some(row) = fresh.rows.iter_mut().filter(|row| is_alike(row)).nth(earlier) {
                row.is_enabled = old.is_enabled;
            }
        }
        Ok(fresh)
    }

    /// The words of a command line that runs these rows, which may be fewer than the recipe's.
    pub fn flags(&self) -> Vec<String> {
        let mut words: Vec<String> = self.recipe.providers.iter().flat_map(|provider| provider.flags()).collect();
        let mut add = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
        let is_registered = |row: &Row| {
            row.point.is_some_and(|point| self.catalogue.registered_at(point).any(|it| std::ptr::eq(it, row.pass)))
        };
        // The rows that the flags will make, by which `--disable-pass` counts.
        let is_kept = |row: &&Row| row.is_enabled || row.stage == Stage::BackEnd;
        let kept: Vec<&Row> = self.rows.iter().filter(is_kept).collect();
        for (index, row) in kept.iter().enumerate().filter(|(_, row)| row.stage == Stage::BackEnd) {
            let name = row.pass.bare_name();
            if let Some(point) = row.point.filter(|_| !is_registered(row)) {
                add("--insert", format!("{}={}", point.name(), row.pass.name));
            }
            if !row.is_enabled {
                let count = |rows: &[&Row]| rows.iter().filter(|other| other.pass.bare_name() == name).count();
                let occurrence = if count(&kept) > 1 { format!(":{}", count(&kept[..=index])) } else { String::new() };
                add("--disable-pass", format!("{name}{occurrence}"));
            } else if row.pass.stage == Stage::MiddleEnd {
                add("--out-of-ssa", row.pass.name[name.len()..].trim_matches(['<', '>']).to_owned());
            }
        }
        let passes = self.middle_end_text();
        // `-O0` has points of its own, and lacks some of the back end.
        let is_beyond_o0 = |row: &&Row| row.pass.properties.contains(Properties::NOT_AT_O0);
        let is_o0 = passes.is_empty() && self.catalogue.outside().is_empty() && !kept.iter().any(is_beyond_o0);
        let first = if is_o0 { vec!["-O0".to_owned()] } else { vec!["--passes".to_owned(), passes] };
        [first, words].concat()
    }
}
