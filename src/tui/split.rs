//! Divides a length into parts, whose borders the user can move.

use std::ops::Range;

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};

pub const MOST_PARTS: usize = 4;

/// How far the start of each part has been moved from where its share puts it.
pub type Shifts = [i32; MOST_PARTS];

pub struct Split {
    /// Where the shares put the start of each part, and the end of the last.
    natural: Vec<u16>,
    /// Likewise, after the shifts.
    pub edges: Vec<u16>,
    least: u16,
}

impl Split {
    /// No shift makes a part shorter than `least`, if there is that much for each.
    pub fn new(whole: Range<u16>, shares: impl Iterator<Item = u16>, shifts: Shifts, least: u16) -> Split {
        let length = whole.end - whole.start;
        let parts = Layout::horizontal(shares.map(Fill)).split(Rect::new(whole.start, 0, length, 1));
        let natural: Vec<u16> = parts.iter().map(|part| part.x).chain([whole.end]).collect();
        let (mut edges, least) = (natural.clone(), least.min(length / parts.len() as u16));
        if shifts != Shifts::default() {
            for at in 1..parts.len() {
                let last = whole.end - least * (parts.len() - at) as u16;
                edges[at] = within(i32::from(natural[at]) + shifts[at], edges[at - 1] + least, last);
            }
        }
        Split { natural, edges, least }
    }

    pub fn part(&self, index: usize) -> Range<u16> {
        self.edges[index]..self.edges[index + 1]
    }

    pub fn part_at(&self, position: u16) -> Option<usize> {
        self.edges.windows(2).position(|part| (part[0]..part[1]).contains(&position))
    }

    fn borders(&self) -> Range<usize> {
        1..self.edges.len() - 1
    }

    /// A border is two cells thick: the last of one part, and the first of the next.
    pub fn border_at(&self, position: u16) -> Option<usize> {
        self.borders().find(|&at| matches!(self.edges[at].checked_sub(position), Some(0 | 1)))
    }

    /// The shifts that put `border` as near to `position` as its neighbours allow.
    pub fn moved(&self, border: usize, position: i32) -> Option<Shifts> {
        let mut edges = self.borders().contains(&border).then(|| self.edges.clone())?;
        edges[border] = within(position, edges[border - 1] + self.least, edges[border + 1].saturating_sub(self.least));
        let shift = |at: usize| Some(i32::from(*edges.get(at)?) - i32::from(self.natural[at]));
        Some(std::array::from_fn(|at| shift(at).unwrap_or(0)))
    }

    /// The shifts that make a part longer, at the cost of the next one, or of the one before the last.
    pub fn grown(&self, part: usize, by: i16) -> Option<Shifts> {
        let (border, by) = if self.borders().contains(&(part + 1)) { (part + 1, by) } else { (part, -by) };
        self.moved(border, i32::from(self.edges[border]) + i32::from(by))
    }
}

fn within(position: i32, first: u16, last: u16) -> u16 {
    position.max(first.into()).min(last.into()) as u16
}
