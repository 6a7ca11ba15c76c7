//! Which passes run, in what order: `--passes`, `-O` and `--disable-pass`.

use std::sync::Arc;

use super::catalogue::{Catalogue, way_out_of_ssa};
use super::nesting::{EmptyPoint, Managers};
use super::points::Point;
use super::recipe::Recipe;
use super::table::{self, FRONT_END, OUT_OF_SSA, Pass, Properties};
use crate::ir::Stage;
use crate::source::Diagnostic;

/// By default it has no rows.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// The middle end, then the back end.
    pub rows: Vec<Row>,
    /// In order. They are no rows, so they count for nothing.
    pub empty_points: Vec<EmptyPoint>,
    /// As the user would say it: `-O2` or `--passes`.
    pub label: String,
    pub catalogue: Catalogue,
    pub recipe: Arc<Recipe>,
    /// Notices of the passes that the recipe names, and that have no row.
    pub left_out: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub pass: &'static Pass,
    /// The pass's own, unless it is a way out of SSA that has been chosen for the back end.
    pub stage: Stage,
    pub is_enabled: bool,
    pub managers: Managers,
    /// The extension point that it was put at.
    pub point: Option<Point>,
}

impl Row {
    pub fn new(pass: &'static Pass, managers: Managers) -> Row {
        Row { pass, stage: pass.stage, is_enabled: true, managers, point: None }
    }

    pub fn is_required(self) -> bool {
        self.pass.properties.contains(Properties::REQUIRED) || self.stage != self.pass.stage
    }
}

impl Pipeline {
    pub fn level(level: usize) -> Pipeline {
        Recipe { level, ..Recipe::default() }.build().expect("the levels name real passes")
    }

    /// Reads a middle end of built-in passes, in `opt`'s syntax.
    pub fn parse(text: &str) -> Result<Pipeline, String> {
        Recipe { passes: Some(text.to_owned()), ..Recipe::default() }.build_from(Catalogue::default())
    }

    /// The row that `gvn` or `gvn:2` names among those switched on, or `None` for the front end.
    pub fn find(&self, text: &str) -> Result<Option<usize>, String> {
        if text == FRONT_END {
            return Ok(None);
        }
        let (name, occurrence) = split_occurrence(text)?;
        let rows = self.rows_named(name)?.filter(|&row| self.rows[row].is_enabled);
        let rows: Vec<usize> = rows.collect();
        match rows.get(occurrence.unwrap_or(1) - 1) {
            Some(&row) => Ok(Some(row)),
            None if rows.is_empty() => Err(format!("`{name}` does not run in this pipeline")),
            None => Err(format!("there is no `{text}`: the last is `{name}:{}`", rows.len())),
        }
    }

    /// What `find` would take to name `row`.
    pub fn name_of(&self, row: usize) -> String {
        let name = self.rows[row].pass.name;
        match self.rows[..row]
            .iter()
            .filter(|earlier| table::is_called(earlier.pass.name, name) && earlier.is_enabled)
            .count()
        {
            earlier if earlier > 0 && self.rows[row].is_enabled => format!("{name}:{}", earlier + 1),
            _ => name.to_owned(),
        }
    }

    fn rows_named(&self, name: &str) -> Result<impl Iterator<Item = usize> + '_, String> {
        let pass = self.catalogue.find(name)?;
        Ok((0..self.rows.len()).filter(move |&row| table::is_called(self.rows[row].pass.name, pass.name)))
    }

    /// Switches off every run of `gvn`, or with `gvn:2` only its second.
    pub fn disable(&mut self, text: &str) -> Result<(), String> {
        let (name, occurrence) = split_occurrence(text)?;
        let mut rows: Vec<usize> = self.rows_named(name)?.collect();
        if let Some(occurrence) = occurrence {
            rows = vec![*rows.get(occurrence - 1).ok_or_else(|| format!("there is no `{text}` in this pipeline"))?];
        }
        rows.into_iter().try_for_each(|row| self.set_enabled(row, false))
    }

    pub fn set_enabled(&mut self, row: usize, is_enabled: bool) -> Result<(), String> {
        let pass = self.rows[row].pass;
        if self.rows[row].is_required() {
            return Err(format!("`{}` cannot be switched off: there is no assembly without it", pass.name));
        }
        self.rows[row].is_enabled = is_enabled;
        Ok(())
    }

    /// Makes the back end leave SSA by `method`, such as `boissinot`.
    pub fn leave_ssa_by(&mut self, method: &str) -> Result<(), String> {
        let pass = way_out_of_ssa(method)?;
        let rows = self.rows.iter_mut().filter(|row| row.stage == Stage::BackEnd);
        rows.filter(|row| table::is_called(row.pass.name, OUT_OF_SSA)).for_each(|row| row.pass = pass);
        Ok(())
    }

    pub fn has_point(&self, point: Point) -> bool {
        self.empty_points.iter().any(|it| it.point == point) || self.rows.iter().any(|row| row.point == Some(point))
    }

    /// A command that wants only IR cuts it off.
    pub fn has_back_end(&self) -> bool {
        self.rows.last().is_some_and(|row| row.stage == Stage::BackEnd)
    }

    /// How many rows the middle end has.
    pub fn middle_end_length(&self) -> usize {
        self.rows.iter().take_while(|row| row.stage == Stage::MiddleEnd).count()
    }
}

fn split_occurrence(text: &str) -> Result<(&str, Option<usize>), String> {
    // A colon may also stand in an option's value.
    let Some((name, count)) = text.rsplit_once(':').filter(|it| !it.1.contains('>')) else { return Ok((text, None)) };
    let count = count.parse().ok().filter(|&count| count > 0);
    Ok((name, Some(count.ok_or_else(|| format!("in `{text}`, a count from 1 must follow the colon"))?)))
}

#[cfg(test)]
mod tests {
    use super::Pipeline;

    fn middle_end(text: &str) -> Result<String, String> {
        let pipeline = Pipeline::parse(text)?;
        Ok((0..pipeline.middle_end_length()).map(|row| pipeline.name_of(row)).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn reads_the_syntax_of_opt() {
        assert_eq!(middle_end("").unwrap(), "");
        assert_eq!(middle_end("module(function(gvn, dce)),gvn").unwrap(), "gvn dce gvn:2");
        assert_eq!(middle_end("default<O1>,dce").unwrap(), "mem2reg instcombine simplifycfg dce dce:2");
    }

    #[test]
    fn gives_each_pass_the_managers_that_it_needs() {
        let cases = [
            ("gvn,dce", "gvn,dce"),
            ("function(gvn),function(dce)", "function(gvn),function(dce)"),
            ("mem2reg,licm,loop-rotate,dce", "mem2reg,loop(licm,loop-rotate),dce"),
            ("mem2reg,loop(licm),loop-mssa(licm)", "mem2reg,loop(licm),loop(licm)"),
            ("mem2reg,globalopt,inline,dce", "function(mem2reg),globalopt,cgscc(inline),function(dce)"),
            ("cgscc(inline,gvn,licm,function-attrs)", "cgscc(inline,function(gvn,loop(licm)),function-attrs)"),
            ("function(module(cgscc(dce)),gvn)", "dce,gvn"),
        ];
        for (text, expected) in cases {
            assert_eq!(Pipeline::parse(text).unwrap().middle_end_text(), expected);
        }
        let level = Pipeline::level(2);
        assert_eq!(Pipeline::parse(&level.middle_end_text()).unwrap().tree(), level.tree());
        assert!(middle_end("loop(gvn)").unwrap_err().contains("a function pass, so it cannot run inside `loop`"));
        assert!(middle_end("function(inline)").unwrap_err().contains("column 10: `inline` is a cgscc pass"));
    }

    #[test]
    fn says_where_a_list_is_wrong() {
        assert!(middle_end("dce,nope").unwrap_err().contains("column 5: there is no pass `nope`"));
        assert!(middle_end("dce)").unwrap_err().contains("closes nothing"));
        assert!(middle_end("function(dce").unwrap_err().contains("lacks a `)`"));
        assert!(middle_end("isel").unwrap_err().contains("back end"));
        assert!(middle_end("dce<pre>").unwrap_err().contains("no options"));
    }
}
