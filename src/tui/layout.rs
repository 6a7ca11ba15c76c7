//! Where the panes go.

use crossterm::event::{MouseButton, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::panes::PaneId::{self, *};
use super::presets::{Column, Plan, Preset};
use super::split::{MOST_PARTS, Shifts, Split};

/// With its border.
const SMALLEST_PANE: (u16, u16) = (10, 3);
/// For a small screen. The diff stands for the companion.
const TWO_PANES: &[Column] = &[(11, &[(Ir, 1)]), (9, &[(Diff, 1)])];
/// For teaching, where a phi of two inputs should fit on its line. Below this width it would not, and the CFG would suffer.
const WIDE_IR: (u16, &[Column]) = (96, &[(13, &[(Ir, 1)]), (7, &[(Diff, 1)])]);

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
    preset: Preset,
    /// Of the preset's panes, and of the two on a small screen.
    sizes: [Sizes; 2],
    /// What the panes had when they were last placed.
    area: Rect,
    grip: Option<Grip>,
}

/// How the user has moved the borders.
#[derive(Clone, Copy, Debug, Default)]
struct Sizes {
    columns: Shifts,
    /// In each column.
    rows: [Shifts; MOST_PARTS],
}

/// The border that the mouse holds.
#[derive(Clone, Copy, Debug)]
struct Grip {
    /// The column that it divides, unless it lies between two.
    column: Option<usize>,
    border: usize,
    /// From the mouse to the border.
    offset: i32,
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
            preset: Preset::Default,
            sizes: Default::default(),
            area: Rect::ZERO,
            grip: None,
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
    pub fn preset(&self) -> Preset {
        self.preset
    }

    /// Also forgets the sizes that the user has given the panes.
    pub fn choose(&mut self, preset: Preset) {
        (self.preset, self.sizes, self.is_zoomed) = (preset, Default::default(), false);
        if self.focus == Ir {
            self.companion = if self.is_stepping { Run } else { self.plan().companion };
        }
    }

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
                self.companion = if is_stepping { come } else { self.plan().companion };
            }
        }
    }

    fn plan(&self) -> Plan {
        self.preset.plan(self.is_stepping)
    }

    fn fits(&self, area: Rect) -> bool {
        let (width, height) = self.plan().least_room;
        area.width >= width && area.height >= height
    }

    pub fn has_room(&self) -> bool {
        self.fits(self.area)
    }

    pub fn shows_all(&self, area: Rect) -> bool {
        !self.is_zoomed && self.preset == Preset::Default && self.fits(area)
    }

    pub fn place(&mut self, area: Rect) -> Vec<(PaneId, Rect)> {
        self.area = area;
        if self.is_zoomed {
            return vec![(self.focus, area)];
        }
        let (mut placed, across) = (Vec::new(), self.across());
        for (column, (_, places)) in self.columns().iter().enumerate() {
            let (xs, down) = (across.part(column), self.down(column));
            for (row, &(place, _)) in places.iter().enumerate() {
                let ys = down.part(row);
                placed
                    .push((self.occupant(place), Rect::new(xs.start, ys.start, xs.end - xs.start, ys.end - ys.start)));
            }
        }
        placed
    }

    fn columns(&self) -> &'static [Column] {
        match self.preset {
            _ if self.has_room() => self.plan().columns,
            Preset::Teaching if self.area.width >= WIDE_IR.0 => WIDE_IR.1,
            _ => TWO_PANES,
        }
    }

    /// Whichever of the panes that share a place is in it now.
    fn sharer(&self, pane: PaneId) -> PaneId {
        match pane {
            Chains | Tree => self.under_ir,
            Diff | Run => self.over_drawing,
            Cfg | Dag => self.drawing,
            _ => pane,
        }
    }

    fn occupant(&self, place: PaneId) -> PaneId {
        let mut places = self.columns().iter().flat_map(|column| column.1);
        let is_lent = match self.has_room() {
            true => place == self.plan().host && !places.any(|it| self.sharer(it.0) == self.sharer(self.companion)),
            false => place != Ir,
        };
        if is_lent { self.companion } else { self.sharer(place) }
    }

    fn sizes(&mut self) -> &mut Sizes {
        &mut self.sizes[usize::from(!self.has_room())]
    }

    fn across(&self) -> Split {
        let (shares, sizes) = (self.columns().iter().map(|it| it.0), self.sizes[usize::from(!self.has_room())]);
        Split::new(self.area.left()..self.area.right(), shares, sizes.columns, SMALLEST_PANE.0)
    }

    fn down(&self, column: usize) -> Split {
        let (shares, sizes) =
            (self.columns()[column].1.iter().map(|it| it.1), self.sizes[usize::from(!self.has_room())]);
        Split::new(self.area.top()..self.area.bottom(), shares, sizes.rows[column], SMALLEST_PANE.1)
    }

    /// Makes the focused pane wider or else taller, and says whether it has a border to move.
    pub fn grow(&mut self, columns: i16, rows: i16) -> bool {
        let row_in = |places: &[(PaneId, u16)]| places.iter().position(|it| self.occupant(it.0) == self.focus);
        let found = self.columns().iter().enumerate().find_map(|(column, it)| Some((column, row_in(it.1)?)));
        let Some((column, row)) = found.filter(|_| !self.is_zoomed) else { return false };
        match rows {
            0 => self.across().grown(column, columns).map(|shifts| self.sizes().columns = shifts).is_some(),
            _ => self.down(column).grown(row, rows).map(|shifts| self.sizes().rows[column] = shifts).is_some(),
        }
    }

    /// Takes hold of the border under the mouse, moves it, or lets it go.
    pub fn drag(&mut self, event: MouseEventKind, point: Position) {
        match (event, self.grip) {
            (MouseEventKind::Down(MouseButton::Left), _) => self.grip = self.grip_at(point),
            (MouseEventKind::Drag(MouseButton::Left), Some(Grip { column: None, border, offset })) => {
                if let Some(shifts) = self.across().moved(border, i32::from(point.x) + offset) {
                    self.sizes().columns = shifts;
                }
            }
            (MouseEventKind::Drag(MouseButton::Left), Some(Grip { column: Some(column), border, offset })) => {
                // The screen may have shrunk since the button went down.
                let down = (column < self.columns().len()).then(|| self.down(column));
                if let Some(shifts) = down.and_then(|down| down.moved(border, i32::from(point.y) + offset)) {
                    self.sizes().rows[column] = shifts;
                }
            }
            (MouseEventKind::Up(_), _) => self.grip = None,
            _ => {}
        }
    }

    fn grip_at(&self, point: Position) -> Option<Grip> {
        let grip = |split: &Split, column, position: u16| {
            let border = split.border_at(position)?;
            Some(Grip { column, border, offset: i32::from(split.edges[border]) - i32::from(position) })
        };
        let across = self.across();
        let column = across.part_at(point.x).filter(|_| !self.is_zoomed && self.area.contains(point))?;
        grip(&across, None, point.x).or_else(|| grip(&self.down(column), Some(column), point.y))
    }
}
