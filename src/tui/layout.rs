//! Where the panes go.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};

use super::panes::PaneId::{self, *};

/// Below this, seven panes would each be too small to read.
const ROOM_FOR_ALL: (u16, u16) = (132, 28);

#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    pub focus: PaneId,
    /// What stands beside the IR where there is room for two panes only.
    companion: PaneId,
    /// The def-use chains or the syntax tree, which share a place.
    under_ir: PaneId,
    /// The diff or the running program, likewise.
    over_drawing: PaneId,
    /// The CFG or the DAG, likewise.
    drawing: PaneId,
    /// Whether the function was a DAG when last looked at.
    is_dag: bool,
    is_stepping: bool,
    pub is_zoomed: bool,
}

impl Default for Arrangement {
    fn default() -> Arrangement {
        Arrangement {
            focus: Ir,
            companion: Diff,
            under_ir: Chains,
            over_drawing: Diff,
            drawing: Cfg,
            is_dag: false,
            is_stepping: false,
            is_zoomed: false,
        }
    }
}

/// The pane that `pane` shares its place with.
pub fn alternative(pane: PaneId) -> Option<PaneId> {
    match pane {
        Chains => Some(Tree),
        Tree => Some(Chains),
        Cfg => Some(Dag),
        Dag => Some(Cfg),
        Run => Some(Diff),
        _ => None,
    }
}

impl Arrangement {
    pub fn focus_on(&mut self, pane: PaneId) {
        self.focus = pane;
        if pane != Ir {
            self.companion = pane;
        }
        match pane {
            Chains | Tree => self.under_ir = pane,
            Diff | Run => self.over_drawing = pane,
            Cfg | Dag => self.drawing = pane,
            _ => {}
        }
    }

    /// No pass changes the CFG of a DAG, so the DAG takes its place meanwhile, unless the user is at work there.
    pub fn follow_level(&mut self, is_dag: bool) {
        if std::mem::replace(&mut self.is_dag, is_dag) != is_dag && self.focus != self.drawing {
            self.drawing = if is_dag { Dag } else { Cfg };
        }
    }

    /// The running program takes the place of the diff, and gives it back.
    pub fn follow_program(&mut self, is_stepping: bool) {
        if std::mem::replace(&mut self.is_stepping, is_stepping) != is_stepping {
            let (gone, come) = if is_stepping { (Diff, Run) } else { (Run, Diff) };
            self.over_drawing = come;
            if self.focus == gone {
                self.focus = Ir;
            }
            if self.companion == gone || self.focus == Ir {
                self.companion = come;
            }
        }
    }

    pub fn shows_all(&self, area: Rect) -> bool {
        !self.is_zoomed && area.width >= ROOM_FOR_ALL.0 && area.height >= ROOM_FOR_ALL.1
    }

    pub fn place(&self, area: Rect) -> Vec<(PaneId, Rect)> {
        if self.is_zoomed {
            return vec![(self.focus, area)];
        }
        if !self.shows_all(area) {
            let [left, right] = Layout::horizontal([Fill(11), Fill(9)]).areas(area);
            return vec![(Ir, left), (self.companion, right)];
        }
        // The IR needs room for the values beside it.
        let widths = if self.is_stepping { [26, 70, 43, 21] } else { [34, 57, 41, 28] };
        let [first, second, third, arm] = Layout::horizontal(widths.map(Fill)).areas(area);
        let [passes, source] = Layout::vertical([Fill(9), Fill(11)]).areas(first);
        let [ir, under_ir] = Layout::vertical([Fill(7), Fill(3)]).areas(second);
        let [diff, drawing] = Layout::vertical([Fill(17), Fill(24)]).areas(third);
        let panes = [Passes, Source, Ir, self.under_ir, self.over_drawing, self.drawing, Arm];
        panes.into_iter().zip([passes, source, ir, under_ir, diff, drawing, arm]).collect()
    }
}
