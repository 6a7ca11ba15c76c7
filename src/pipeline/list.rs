//! Reads a list of passes in `opt`'s syntax, and fills the extension points on the way.

use std::mem::{replace, take};

use super::catalogue::{Catalogue, way_out_of_ssa};
use super::nesting::{EmptyPoint, MANAGED, Managers};
use super::plan::Row;
use super::points::{Level, Point};
use super::table::{LEVELS, OUT_OF_SSA, PASSES, Pass, Properties, Scope};
use crate::ir::Stage;

/// What one `--insert` asks for.
pub struct Insertion<'t> {
    point: Point,
    list: &'t str,
}

impl<'t> Insertion<'t> {
    /// Checks the list on its own, so that it is refused even if its point is not in the pipeline.
    pub fn parse(text: &'t str, catalogue: &Catalogue) -> Result<Insertion<'t>, String> {
        let (point, list) = text.split_once('=').ok_or(format!("`{text}` is not POINT=PASS, such as peephole=dce"))?;
        let point = Point::named(point.trim())?;
        let mut parser = Parser { checked: Some(point), ..Parser::new(catalogue, &[]) };
        parser.list(list)?;
        parser.rows.iter().try_for_each(|row| point.admit(row.pass))?;
        if parser.rows.is_empty() {
            return Err(format!("`{text}` names no pass to put there"));
        }
        Ok(Insertion { point, list })
    }
}

/// Reads a middle end, and adds the back end but for the passes that are `left_out`. A pass that stands outside a
/// manager of its scope gets one, which its like neighbours share.
pub fn parse(
    text: &str,
    left_out: Properties,
    catalogue: &Catalogue,
    insertions: &[Insertion],
) -> Result<(Vec<Row>, Vec<EmptyPoint>), String> {
    let mut parser = Parser::new(catalogue, insertions);
    parser.list(text)?;
    parser.open = Managers::default();
    for pass in PASSES.iter().filter(|pass| pass.stage == Stage::BackEnd).map(Some).chain([None]) {
        Point::before(pass.map(|pass| pass.name)).map_or(Ok(()), |point| parser.fill(point))?;
        pass.filter(|pass| !pass.properties.intersects(left_out)).map_or(Ok(()), |pass| parser.add(pass))?;
    }
    Ok((parser.rows, parser.empty_points))
}

/// Cuts a list after each comma and bracket that is not among a pass's options.
pub fn items(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut is_in_options = false;
        let is_delimiter = |it: char| {
            is_in_options = it == '<' || (is_in_options && it != '>');
            !is_in_options && ",()".contains(it)
        };
        let (name, tail) = rest.split_at(rest.find(is_delimiter).unwrap_or(rest.len()));
        let delimiter;
        (delimiter, rest) = tail.split_at(tail.len().min(1));
        Some((name, delimiter)).filter(|&item| item != ("", ""))
    })
}

struct Parser<'a> {
    catalogue: &'a Catalogue,
    insertions: &'a [Insertion<'a>],
    rows: Vec<Row>,
    empty_points: Vec<EmptyPoint>,
    open: Managers,
    count: u32,
    /// The scope within each bracket that is open.
    brackets: Vec<Scope>,
    /// Only the text of a level may mark points.
    is_in_level: bool,
    /// The point that is being filled. There a pass may be wider than its managers, which close and open again.
    at: Option<Point>,
    /// The point whose list is being read on its own.
    checked: Option<Point>,
}

impl<'a> Parser<'a> {
    fn new(catalogue: &'a Catalogue, insertions: &'a [Insertion<'a>]) -> Parser<'a> {
        let (rows, empty_points, open, count, brackets, is_in_level, at, checked) = Default::default();
        Parser { catalogue, insertions, rows, empty_points, open, count, brackets, is_in_level, at, checked }
    }

    fn list(&mut self, text: &str) -> Result<(), String> {
        let (mut column, depth) = (1, self.brackets.len());
        for (name, delimiter) in items(text) {
            self.item(name.trim(), delimiter).map_err(|why| format!("in the pass list, at column {column}: {why}"))?;
            column += name.chars().count() + 1;
        }
        if self.brackets.len() == depth { Ok(()) } else { Err("the pass list lacks a `)`".to_owned()) }
    }

    /// Adds what is registered at `point`, and then what is inserted there. A level within that has no points.
    fn fill(&mut self, point: Point) -> Result<(), String> {
        if self.at.or(self.checked).is_some() {
            return Ok(());
        }
        let (catalogue, insertions, after) = (self.catalogue, self.insertions, self.rows.len());
        self.at = Some(point);
        catalogue.registered_at(point).try_for_each(|pass| self.add(pass))?;
        insertions.iter().filter(|it| it.point == point).try_for_each(|it| self.list(it.list))?;
        self.at = None;
        if self.rows.len() == after {
            self.empty_points.push(EmptyPoint { point, after, managers: self.open });
        }
        Ok(())
    }

    fn pass_called(&self, name: &str) -> Result<&'static Pass, String> {
        let point = self.at.or(self.checked);
        let is_offered = |pass: &Pass| point.map_or(pass.stage == Stage::MiddleEnd, |point| point.takes(pass));
        let pass = self.catalogue.find_among(name, is_offered)?;
        if pass.name == OUT_OF_SSA && point.is_none_or(|point| point.level() == Level::Ir) {
            return way_out_of_ssa("split");
        }
        if pass.stage == Stage::BackEnd && point.is_none() {
            let advice = Point::all().find(|point| point.takes(pass));
            let advice = advice.map_or(String::new(), |it| format!("; try --insert {}={}", it.name(), pass.name));
            return Err(format!("`{name}` belongs to the back end, which always follows the passes listed{advice}"));
        }
        Ok(pass)
    }

    fn item(&mut self, name: &str, delimiter: &str) -> Result<(), String> {
        let level = ["default<O0>", "default<O1>", "default<O2>"].iter().position(|&it| it == name);
        match (name, level) {
            _ if delimiter == "(" => self.open_bracket(name)?,
            ("", _) => {}
            (_, Some(level)) => {
                let around = (take(&mut self.open), take(&mut self.brackets), replace(&mut self.is_in_level, true));
                self.list(LEVELS[level])?;
                (self.open, self.brackets, self.is_in_level) = around;
            }
            _ if self.is_in_level && name.starts_with('@') => self.fill(Point::named(&name[1..])?)?,
            _ => self.add(self.pass_called(name)?)?,
        }
        if delimiter == ")" {
            let closed = self.brackets.pop().ok_or("this `)` closes nothing")?;
            if closed != self.scope() {
                self.open.0[closed as usize..].fill(None);
            }
        }
        Ok(())
    }

    fn scope(&self) -> Scope {
        self.brackets.last().copied().unwrap_or(Scope::Module)
    }

    /// A manager that is no narrower than the one round it changes nothing.
    fn open_bracket(&mut self, name: &str) -> Result<(), String> {
        let wanted = if name == "loop-mssa" { "loop" } else { name };
        let scope = MANAGED.into_iter().chain([Scope::Module]).find(|scope| scope.name() == wanted);
        let scope =
            scope.ok_or_else(|| format!("`{name}` is no manager; they are module, cgscc, function and loop"))?;
        if scope > self.scope() {
            self.open.0[scope as usize] = None;
            self.enter(scope);
        }
        self.brackets.push(scope.max(self.scope()));
        Ok(())
    }

    fn add(&mut self, pass: &'static Pass) -> Result<(), String> {
        if pass.stage == Stage::BackEnd {
            self.rows.push(Row { point: self.at, ..Row::new(pass, Managers::default()) });
            return Ok(());
        }
        let (own, around) = (pass.scope(), self.scope());
        if own < around && self.at.is_none() && !pass.is_outside() {
            return Err(format!(
                "`{}` is a {} pass, so it cannot run inside `{}`",
                pass.name,
                own.name(),
                around.name()
            ));
        }
        self.enter(own);
        self.rows.push(Row { point: self.at, ..Row::new(pass, self.open) });
        Ok(())
    }

    /// Opens the managers that a pass of `scope` lacks, and closes those that it has no place in.
    fn enter(&mut self, scope: Scope) {
        self.open.close_within(scope);
        let is_in_call_graph = scope == Scope::CallGraph || self.brackets.contains(&Scope::CallGraph);
        if !is_in_call_graph {
            self.open.0[Scope::CallGraph as usize] = None;
        }
        for needed in MANAGED.into_iter().filter(|&it| it <= scope && (it != Scope::CallGraph || is_in_call_graph)) {
            self.count += 1;
            self.open.0[needed as usize].get_or_insert(self.count);
        }
    }
}
