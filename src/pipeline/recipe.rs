//! What the command line says of the pipeline. That is built from it, and built again when the user's passes change.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use super::catalogue::Catalogue;
use super::list::{self, Insertion};
use super::plan::{Pipeline, Row};
use super::table::Properties;
use crate::ir::Stage;
use crate::source::Diagnostic;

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
        let (list, label) = match &self.passes {
            Some(list) => (list.clone(), "--passes".to_owned()),
            None => (format!("default<O{}>", self.level), format!("-O{}", self.level)),
        };
        let is_o0 = self.passes.is_none() && self.level == 0;
        let left_out = if is_o0 { Properties::NOT_AT_O0 } else { Properties::empty() };
        let (rows, empty_points) = list::parse(&list, left_out, &catalogue, &insertions)?;
        let mut pipeline = Pipeline { rows, empty_points, label, catalogue, recipe: Arc::default() };
        if let Some(method) = &self.out_of_ssa {
            pipeline.leave_ssa_by(method).map_err(|why| format!("in --out-of-ssa: {why}"))?;
        }
        for pass in &self.disabled {
            pipeline.disable(pass).map_err(|why| format!("in --disable-pass: {why}"))?;
        }
        Ok(Pipeline { recipe: Arc::new(self), ..pipeline })
    }
}

impl Pipeline {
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
