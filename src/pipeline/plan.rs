//! Which passes run, in what order: `--passes`, `-O` and `--disable-pass`.

use super::nesting::{self, Managers};
use super::table::{self, FRONT_END, LEVELS, OUT_OF_SSA, PASSES, Pass, Properties};
use crate::ir::Stage;

#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The middle end, then the back end.
    pub rows: Vec<Row>,
    /// As the user would say it: `-O2` or `--passes`.
    pub label: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub pass: &'static Pass,
    /// The pass's own, unless it is a way out of SSA that has been chosen for the back end.
    pub stage: Stage,
    pub is_enabled: bool,
    pub managers: Managers,
}

impl Row {
    pub fn new(pass: &'static Pass, managers: Managers) -> Row {
        Row { pass, stage: pass.stage, is_enabled: true, managers }
    }

    pub fn is_required(self) -> bool {
        self.pass.properties.contains(Properties::REQUIRED) || self.stage != self.pass.stage
    }
}

impl Pipeline {
    pub fn level(level: usize) -> Pipeline {
        let mut rows = Pipeline::parse(LEVELS[level]).expect("the levels name real passes").rows;
        rows.retain(|row| level > 0 || !row.pass.properties.contains(Properties::NOT_AT_O0));
        Pipeline { rows, label: format!("-O{level}") }
    }

    /// Reads a middle end in `opt`'s syntax.
    pub fn parse(text: &str) -> Result<Pipeline, String> {
        let mut rows = nesting::parse(text)?;
        let back_end = PASSES.iter().filter(|pass| pass.stage == Stage::BackEnd);
        rows.extend(back_end.map(|pass| Row::new(pass, Managers::default())));
        Ok(Pipeline { rows, label: "--passes".to_owned() })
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
        let pass = table::find(name)?;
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

    /// How many rows the middle end has.
    pub fn middle_end_length(&self) -> usize {
        self.rows.iter().take_while(|row| row.stage == Stage::MiddleEnd).count()
    }
}

/// The pass that a name in a pass list stands for.
pub fn pass_called(name: &str) -> Result<&'static Pass, String> {
    let (bare, options) = name.split_once('<').map_or((name, None), |(bare, options)| (bare, Some(options)));
    if bare == OUT_OF_SSA {
        let method = options.map_or(Some("split"), |options| options.strip_suffix('>'));
        return way_out_of_ssa(method.ok_or_else(|| format!("`{name}` lacks a `>`"))?);
    }
    let pass = table::find(bare).map_err(|_| {
        let names = PASSES.iter().filter(|pass| pass.stage == Stage::MiddleEnd).map(|pass| pass.name);
        format!("there is no pass `{bare}`; the passes are {}", names.collect::<Vec<_>>().join(", "))
    })?;
    match (pass.stage, options) {
        (Stage::BackEnd, _) => Err(format!("`{bare}` belongs to the back end, which always follows the passes listed")),
        (_, Some(_)) => Err(format!("`{bare}` takes no options")),
        _ => Ok(pass),
    }
}

/// The methods of leaving SSA, each with its pass.
pub fn ways_out_of_ssa() -> impl Iterator<Item = (&'static str, &'static Pass)> {
    PASSES
        .iter()
        .filter_map(|pass| Some((pass.name.strip_prefix(OUT_OF_SSA)?.strip_prefix('<')?.strip_suffix('>')?, pass)))
}

fn way_out_of_ssa(method: &str) -> Result<&'static Pass, String> {
    ways_out_of_ssa().find(|way| way.0 == method).map(|way| way.1).ok_or_else(|| {
        let methods: Vec<&str> = ways_out_of_ssa().map(|way| way.0).collect();
        format!("`{method}` is no way out of SSA; the methods are {}", methods.join(", "))
    })
}

fn split_occurrence(text: &str) -> Result<(&str, Option<usize>), String> {
    let Some((name, count)) = text.split_once(':') else { return Ok((text, None)) };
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
        assert!(middle_end("gvn<pre>").unwrap_err().contains("no options"));
    }
}
