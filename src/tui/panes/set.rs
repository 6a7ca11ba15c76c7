//! All the panes of one screen, each brought up to date only when it is wanted.

use ratatui::layout::Rect;

use super::{GUTTER, Pane, PaneId, View, arm, cfg, chains, course, dag, diff, dump, ir, passes, run, source, tree};
use crate::pipeline::Record;
use crate::tui::scroll::Scroll;

/// What there is about a record that calls for other panes.
#[derive(Clone, Copy, Default, PartialEq)]
struct Subject {
    is_imported: bool,
    lacks_source: bool,
}

impl PaneId {
    fn create(self, subject: Subject) -> Box<dyn Pane> {
        match self {
            PaneId::Passes if subject.is_imported => Box::<course::Runs>::default(),
            PaneId::Source if subject.lacks_source => Box::<dump::Dump>::default(),
            PaneId::Passes => Box::<passes::Passes>::default(),
            PaneId::Source => Box::<source::SourceText>::default(),
            PaneId::Ir => Box::<ir::Ir>::default(),
            PaneId::Chains => Box::<chains::DefUse>::default(),
            PaneId::Diff => Box::<diff::Diff>::default(),
            PaneId::Cfg => Box::<cfg::Flow>::default(),
            PaneId::Arm => Box::<arm::Arm>::default(),
            PaneId::Tree => Box::<tree::Tree>::default(),
            PaneId::Dag => Box::<dag::Dag>::default(),
            PaneId::Run => Box::<run::Run>::default(),
        }
    }
}

/// How far a pane is behind. One that is out of sight stays behind, and costs nothing.
#[derive(Clone, Copy, Default)]
struct Staleness {
    content: bool,
    selection: bool,
    is_sought: bool,
    is_browsed: bool,
}

struct Slot {
    pane: Box<dyn Pane>,
    scroll: Scroll,
    stale: Staleness,
}

pub struct Panes([Slot; PaneId::ALL.len()], Subject);

impl Default for Panes {
    fn default() -> Panes {
        Panes::of(Subject::default())
    }
}

impl Panes {
    fn of(subject: Subject) -> Panes {
        let slot =
            |id: PaneId| Slot { pane: id.create(subject), scroll: Scroll::default(), stale: Staleness::default() };
        Panes(PaneId::ALL.map(slot), subject)
    }

    pub fn record_changed(&mut self, record: &Record) {
        let is_imported = record.imported.is_some();
        let lacks_source = is_imported && record.source.files().all(|file| file.text.is_empty());
        if self.1 != (Subject { is_imported, lacks_source }) {
            *self = Panes::of(Subject { is_imported, lacks_source });
        }
        self.0.iter_mut().for_each(|slot| slot.pane.reset());
        self.cursor_moved();
    }

    pub fn cursor_moved(&mut self) {
        PaneId::ALL.into_iter().for_each(|id| self.content_changed(id));
    }

    /// Other panes look up what they show of the running program as they draw.
    pub fn run_changed(&mut self) {
        [PaneId::Run, PaneId::Cfg].into_iter().for_each(|id| self.content_changed(id));
    }

    pub fn content_changed(&mut self, id: PaneId) {
        let stale = &mut self.0[id as usize].stale;
        (stale.content, stale.selection) = (true, true);
    }

    /// The pane in which the user made the selection already shows it, though the CFG has its marks to move.
    pub fn selection_changed(&mut self, made_in: Option<PaneId>) {
        for id in PaneId::ALL.into_iter().filter(|&id| Some(id) != made_in || id == PaneId::Cfg) {
            let stale = &mut self.0[id as usize].stale;
            (stale.selection, stale.is_sought) = (true, true);
        }
    }

    /// Tells a pane how much room it has. After a change it looks for the selection again.
    pub fn fit(&mut self, id: PaneId, area: Rect) {
        let Slot { scroll, stale, .. } = &mut self.0[id as usize];
        let size = (usize::from(area.width.saturating_sub(GUTTER)), usize::from(area.height));
        if size != (scroll.width, scroll.height) {
            (scroll.width, scroll.height, stale.selection, stale.is_sought) = (size.0, size.1, true, true);
        }
    }

    pub fn pan(&mut self, id: PaneId, columns: isize, rows: isize) {
        self.0[id as usize].scroll.pan(columns, rows);
        if rows != 0 {
            self.browse(id);
        }
    }

    /// Tells a pane that the user is moving through its rows.
    pub fn browse(&mut self, id: PaneId) {
        self.0[id as usize].stale.is_browsed = true;
    }

    /// A pane, brought up to date.
    pub fn get(&mut self, id: PaneId, view: View) -> (&dyn Pane, &mut Scroll) {
        let Slot { pane, scroll, stale } = &mut self.0[id as usize];
        let stale = std::mem::take(stale);
        scroll.frozen = pane.frozen_columns(view);
        if stale.content {
            pane.update(view, scroll);
        }
        if stale.selection {
            pane.reveal(view, scroll, stale.is_sought);
        }
        if stale.is_browsed {
            pane.unfold(view, scroll);
        }
        scroll.cursor = scroll.cursor.min(pane.row_count(view).saturating_sub(1));
        pane.look_ahead(view, scroll);
        (&**pane, scroll)
    }
}
