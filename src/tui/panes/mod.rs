//! The panes. Each is a list of rows with a cursor, and prints only the rows that are on screen.

mod arm;
mod cfg;
mod chains;
mod course;
mod dag;
mod diff;
mod dump;
mod ir;
mod passes;
mod run;
mod set;
mod source;
mod tree;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::scroll::Scroll;
use super::session::Session;
use super::styled::Styled;
use crate::debugger::rows::id_width;
use crate::debugger::{Debugger, Overlay, Trigger};
use crate::draw::theme::{Theme, Ui};
use crate::ir::print::Line;
use crate::ir::{Graph, NodeId, Step};
pub use set::Panes;

/// Two columns before each row hold its marks, so that nothing is said by colour alone.
pub const GUTTER: u16 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaneId {
    Passes,
    Source,
    Ir,
    Chains,
    Diff,
    Cfg,
    Arm,
    Tree,
    Dag,
    Run,
}

impl PaneId {
    pub const ALL: [PaneId; 10] = {
        use PaneId::*;
        [Passes, Source, Ir, Chains, Diff, Cfg, Arm, Tree, Dag, Run]
    };

    pub fn name(self) -> &'static str {
        ["Passes", "Source", "IR", "Def-use", "Diff", "CFG", "ARMv7", "Tree", "DAG", "Run"][self as usize]
    }

    /// The key that leads to it.
    pub fn digit(self) -> usize {
        (self as usize + 1) % 10
    }
}

/// All that a pane may look at.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub session: &'a Session,
    pub theme: &'a Theme,
    pub search: &'a str,
    /// Whether passes that changed nothing are folded away.
    pub is_folded: bool,
}

impl<'a> View<'a> {
    pub fn debugger(&self) -> &'a Debugger {
        &self.session.debugger
    }

    pub fn graph(&self) -> &'a Graph {
        self.debugger().graph()
    }

    pub fn selection(&self) -> Option<NodeId> {
        self.session.selection
    }

    /// The current function, once the front end has made it.
    fn function(&self) -> Option<NodeId> {
        self.debugger().function().filter(|&function| self.graph().is_born(function))
    }

    pub fn styled(&self, line: &Line) -> Styled {
        Styled::from_line(line, self.theme, self.selection())
    }

    /// The overlay, for a title.
    fn overlay_caption(&self) -> Option<String> {
        let title = self.debugger().overlay()?.title();
        let shortfall = self.debugger().findings().and_then(|findings| findings.shortfall());
        Some(shortfall.map_or(title.to_owned(), |it| format!("{title}, {it}")))
    }

    fn run_mark(&self, node: NodeId) -> Mark {
        self.debugger().run_mark(node).map(|mark| (mark, if mark == '✗' { Ui::Error } else { Ui::Added }))
    }

    fn breakpoint_mark(&self, is_here: impl Fn(&Trigger) -> bool) -> Mark {
        let breakpoints = self.debugger().breakpoints().iter().filter(|breakpoint| is_here(&breakpoint.trigger));
        breakpoints.map(|it| it.is_enabled).max().map(|is_enabled| (if is_enabled { '●' } else { '○' }, Ui::Breakpoint))
    }
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Node(NodeId),
    /// A node, and a step at which something happened to it.
    Moment(NodeId, Step),
    /// A row of the pipeline, or the front end.
    Pass(Option<usize>),
    /// A run that the driver put in.
    Unasked(usize),
    /// A run of another compiler's.
    Inferred(usize),
    /// The manager on this line of the outline, and its last run.
    Manager(usize, Option<usize>),
    /// The extension point on this line of the outline, which holds no pass.
    EmptyPoint(usize, crate::pipeline::Point),
    Folded,
    /// The offset of a line of the source, and a node made from it.
    Line(u32, Option<NodeId>),
    Sample(usize),
    Lesson(usize),
    Overlay(Option<Overlay>),
    /// In the palette: what a key does, or a form of a command by its place in `command::usage`.
    Action(super::keys::Action),
    Command(usize),
}

impl Target {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Target::Node(node) | Target::Moment(node, _) => Some(node),
            Target::Line(_, node) => node,
            _ => None,
        }
    }
}

const ERASED: &str = "The function has been erased. Press N to go back to it, or f to choose another.";

type Mark = Option<(char, Ui)>;
const SELECTED: Mark = Some(('▶', Ui::Key));

#[derive(Default)]
pub struct PaneRow {
    marks: [Mark; GUTTER as usize],
    pub text: Styled,
    background: Option<Ui>,
}

pub trait Pane {
    /// What follows the pane's name in its title.
    fn caption(&self, _view: View) -> String {
        String::new()
    }

    /// What its marks mean, for its lower edge.
    fn legend(&self, _view: View) -> String {
        String::new()
    }

    /// Forgets all that came from the last record.
    fn reset(&mut self) {}

    /// Catches up with a move through the record, or to another function.
    fn update(&mut self, view: View, scroll: &mut Scroll);

    /// Catches up with the selection. It `is_sought` if the user has just asked for it.
    fn reveal(&mut self, view: View, scroll: &mut Scroll, is_sought: bool);

    /// Gets all its rows, if it has made do with some, because the user is about to move through them.
    fn unfold(&mut self, _view: View, _scroll: &mut Scroll) {}

    /// Takes note of what is in sight, to be ready for the next key.
    fn look_ahead(&mut self, _view: View, _scroll: &Scroll) {}

    fn row_count(&self, view: View) -> usize;

    fn row(&self, view: View, index: usize) -> PaneRow;

    fn target(&self, view: View, index: usize) -> Option<Target>;

    /// The node whose value in the running program goes at the right of a row.
    fn valued(&self, _view: View, _index: usize) -> Option<NodeId> {
        None
    }

    /// The file and the line that a row is from, where that is no part of the record's source.
    fn outside_line(&self, _index: usize) -> Option<(std::path::PathBuf, usize)> {
        None
    }

    /// What to say when there are no rows.
    fn excuse(&self, view: View) -> String {
        match view.debugger().function() {
            Some(function) if view.graph().is_erased(function) => ERASED,
            Some(_) if view.debugger().imported().is_some() => "No dump has shown this function yet. Press n to go on.",
            Some(_) => "Nothing has been built yet. Press n to run the front end.",
            None => "The module defines no function.",
        }
        .to_owned()
    }

    /// How many columns stay put when the pane scrolls sideways: by default, those of a node's id.
    fn frozen_columns(&self, view: View) -> usize {
        id_width(view.graph())
    }

    /// Whether moving the cursor moves the selection.
    fn selects(&self) -> bool {
        true
    }

    /// Whether a key is about the node under the cursor, and not the selection, where the two differ.
    fn names_subject(&self) -> bool {
        !self.selects()
    }

    /// A row's text for a search, which a pane may be able to give more cheaply than by drawing it.
    fn text(&self, view: View, index: usize) -> String {
        self.row(view, index).text.text
    }

    fn move_cursor(&self, view: View, scroll: &mut Scroll, rows: isize) {
        scroll.move_by(rows, self.row_count(view));
    }

    fn put_cursor(&self, scroll: &mut Scroll, index: usize) {
        scroll.jump_to(index);
    }

    /// The row at a point within the pane's border, and the node that is mentioned there.
    fn at_point(&self, view: View, scroll: &Scroll, x: usize, y: usize) -> Option<(usize, Option<NodeId>)> {
        let index = Some(scroll.top + y).filter(|&index| index < self.row_count(view))?;
        let column = x.checked_sub(GUTTER.into()).map(|x| if x < scroll.frozen { x } else { scroll.left + x });
        Some((index, column.and_then(|column| self.node_at(view, index, column))))
    }

    fn node_at(&self, view: View, index: usize, column: usize) -> Option<NodeId> {
        self.row(view, index).text.link_at(column)
    }

    /// The columns and rows of all that there is to scroll through, as far as the pane knows them.
    fn extent(&self, view: View) -> (Option<usize>, usize) {
        (None, self.row_count(view))
    }

    fn draw(&self, view: View, scroll: &mut Scroll, area: Rect, buffer: &mut Buffer, is_focused: bool) {
        let count = self.row_count(view);
        scroll.clamp(count);
        let rows: Vec<PaneRow> = scroll.visible(count).map(|index| self.row(view, index)).collect();
        let widest = rows.iter().map(|row| row.text.column_of(usize::MAX)).max().unwrap_or(0);
        // Values may cover up to half of a row.
        let room = if view.debugger().execution().is_some() { scroll.width / 2 } else { scroll.width };
        scroll.left = scroll.left.min(widest.saturating_sub(room));
        for ((index, mut row), line) in (scroll.top..).zip(rows).zip(area.rows()) {
            let is_cursor = is_focused && index == scroll.cursor;
            if let Some(background) = if is_cursor { Some(Ui::Selection) } else { row.background } {
                buffer.set_style(line, view.theme.ui(background));
            }
            row.marks[1] = row.marks[1].or(is_cursor.then_some(('›', Ui::Key)));
            let mut gutter = Styled::default();
            for mark in row.marks {
                gutter.push(mark.map_or(' ', |mark| mark.0), mark.map_or(Style::new(), |mark| view.theme.ui(mark.1)));
            }
            gutter.draw(buffer, line, 0);
            for found in matches(&row.text.text, view.search) {
                row.text.overlay(found, view.theme.ui(Ui::Match).underlined());
            }
            let mut text_area = Rect { x: line.x + GUTTER, width: line.width.saturating_sub(GUTTER), ..line };
            if let Some(value) = self.valued(view, index).and_then(|node| view.debugger().value_beside(node)) {
                text_area.width -= draw_value(view, &value, row.text.width(), text_area, buffer);
            }
            let frozen = if scroll.left == 0 { 0 } else { text_area.width.min(scroll.frozen as u16) };
            if frozen > 0 {
                row.text.start(frozen.into()).draw(buffer, text_area, 0);
            }
            let rest = Rect { x: text_area.x + frozen, width: text_area.width - frozen, ..line };
            row.text.draw(buffer, rest, scroll.left + usize::from(frozen));
        }
    }
}

/// Draws it at the right of `area`, and returns its width. It covers `text_width` only up to the middle.
fn draw_value(view: View, value: &Line, text_width: usize, area: Rect, buffer: &mut Buffer) -> u16 {
    let mut text = Styled::new(" ┊ ", view.theme.ui(Ui::Muted));
    text.push_line(value, view.theme, None);
    let room = usize::from(area.width).saturating_sub(text_width).max(usize::from(area.width / 2));
    let width = text.width().min(room) as u16;
    text.draw(buffer, Rect { x: area.right() - width, width, ..area }, 0);
    width
}

/// Where `query` stands in `text`, in either case.
pub fn matches(text: &str, query: &str) -> Vec<std::ops::Range<usize>> {
    if query.is_empty() {
        return Vec::new();
    }
    text.to_ascii_lowercase().match_indices(&query.to_ascii_lowercase()).map(|(at, it)| at..at + it.len()).collect()
}
