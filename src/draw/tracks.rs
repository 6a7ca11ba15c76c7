//! Draws an acyclic graph beside a list that has one node to a row, each after those that it uses.
//!
//! ```text
//! ●      %p
//! ├─●─◆  %x = load %p
//! │ ● ║  %y = add %x, 1
//! ╰─┴─◇  store %y, %p
//! ```
//!
//! A value runs down a track from the row that gives it to the last row that takes it. A row's horizontal line joins
//! all that the row takes and gives, and passes under other tracks. Chains are double lines. However large the graph,
//! it is only as wide as the values that are on their way at once.

use smallvec::{SmallVec, smallvec};

/// Past this many tracks, further values are not drawn.
pub const MOST_TRACKS: usize = 16;
/// The tracks are remembered at every so many rows, and worked out from there for a row that is drawn.
const STRIDE: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Station {
    /// One for each value that the row gives: whether it is a chain.
    pub gives: SmallVec<[bool; 2]>,
    pub takes: SmallVec<[Port; 3]>,
}

/// Value number `index` of an earlier row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    pub row: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub character: char,
    /// The value whose track this is. Between tracks there is none.
    pub port: Option<Port>,
    pub is_chain: bool,
}

/// The value on each track, and the row that frees the track.
#[derive(Clone, Copy, Debug, Default)]
struct Traffic {
    ports: [Option<Port>; MOST_TRACKS],
    ends: [usize; MOST_TRACKS],
}

#[derive(Debug, Default)]
pub struct Tracks {
    pub stations: Vec<Station>,
    last_uses: Vec<SmallVec<[Option<usize>; 2]>>,
    /// What enters every `STRIDE`th row.
    remembered: Vec<Traffic>,
    /// That of the widest row.
    pub width: usize,
    /// Some value found no track.
    pub is_cut_short: bool,
}

const BLANK: Cell = Cell { character: ' ', port: None, is_chain: false };

impl Tracks {
    pub fn new(stations: Vec<Station>) -> Tracks {
        let mut last_uses: Vec<SmallVec<_>> = stations.iter().map(|it| smallvec![None; it.gives.len()]).collect();
        for (row, station) in stations.iter().enumerate() {
            station.takes.iter().for_each(|port| last_uses[port.row][port.index] = Some(row));
        }
        let (mut tracks, mut traffic) = (Tracks { stations, last_uses, ..Tracks::default() }, Traffic::default());
        for row in 0..tracks.stations.len() {
            if row.is_multiple_of(STRIDE) {
                tracks.remembered.push(traffic);
            }
            tracks.is_cut_short |= !tracks.cross(row, &mut traffic);
            let last = traffic.ends.iter().rposition(|&end| end > row);
            tracks.width = tracks.width.max(last.map_or(0, |track| 2 * track + 1));
        }
        tracks
    }

    fn last_use(&self, port: Port) -> Option<usize> {
        self.last_uses[port.row][port.index]
    }

    fn is_chain(&self, port: Port) -> bool {
        self.stations[port.row].gives[port.index]
    }

    pub fn draw(&self, row: usize) -> Vec<Cell> {
        let mut arriving = self.remembered[row / STRIDE];
        (row - row % STRIDE..row).for_each(|above| _ = self.cross(above, &mut arriving));
        let mut leaving = arriving;
        self.cross(row, &mut leaving);
        let (arriving, leaving) = (arriving.ports, leaving.ports);
        let is_taken = arriving.map(|port| port.is_some_and(|port| self.stations[row].takes.contains(&port)));
        let given = leaving.map(|port| port.filter(|port| port.row == row));

        let mut joined = (0..MOST_TRACKS).filter(|&track| is_taken[track] || given[track].is_some());
        let (first, last) = joined.next().map_or((0, 0), |first| (first, joined.next_back().unwrap_or(first)));
        let mut cells = Vec::new();
        for track in 0..MOST_TRACKS {
            let port = given[track].or(arriving[track].filter(|&port| self.last_use(port).is_some()));
            let is_chain = port.is_some_and(|port| self.is_chain(port));
            let sides = usize::from(first < track && track <= last) + 2 * usize::from(first <= track && track < last);
            let (if_data, if_chain) = match port {
                None if sides == 3 => ('─', '─'),
                None => (' ', ' '),
                Some(port) if port.row == row && self.last_use(port).is_some() => ('●', '◆'),
                Some(port) if port.row == row => ('○', '◇'),
                Some(_) if !is_taken[track] => ('│', '║'),
                Some(_) if leaving[track].is_some() => [('│', '║'), ('┤', '╢'), ('├', '╟'), ('┼', '╫')][sides],
                Some(_) => [('╵', '╨'), ('╯', '╜'), ('╰', '╙'), ('┴', '╨')][sides],
            };
            cells.push(Cell { character: if is_chain { if_chain } else { if_data }, port, is_chain });
            cells.push(Cell { character: if sides >= 2 { '─' } else { ' ' }, ..BLANK });
        }
        cells.truncate(cells.iter().rposition(|cell| *cell != BLANK).map_or(0, |last| last + 1));
        cells
    }

    /// Turns what enters `row` into what leaves it, and says whether all that it gives found a track. A value goes on
    /// where one of its kind ends, so that a run of arithmetic, or of effects, is one straight line.
    fn cross(&self, row: usize, traffic: &mut Traffic) -> bool {
        // Sets of tracks, a bit for each: those that are empty, and those where data, a chain or an unused value ends.
        let (mut empty, mut ended) = (0u32, [0u32; 3]);
        for track in (0..MOST_TRACKS).filter(|&track| traffic.ends[track] <= row) {
            match traffic.ports[track].take() {
                None => empty |= 1 << track,
                Some(port) => ended[self.last_use(port).map_or(2, |_| self.is_chain(port).into())] |= 1 << track,
            }
        }
        let mut free = empty | ended[0] | ended[1] | ended[2];
        self.stations[row].gives.iter().enumerate().all(|(index, &is_chain)| {
            // Straight under the mark of an unused value, it would seem to take that.
            let best = [ended[usize::from(is_chain)] & free, empty & free, free].into_iter().find(|&set| set != 0);
            let Some(track) = best.map(|set| set.trailing_zeros() as usize) else { return false };
            let port = Port { row, index };
            (traffic.ports[track], traffic.ends[track]) = (Some(port), self.last_use(port).unwrap_or(row + 1));
            free &= !(1 << track);
            true
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is what it gives, `d` for data and `c` for a chain, and the row and index of each value that it takes.
    fn draw(rows: &[(&str, &[(usize, usize)])]) -> (Vec<String>, bool) {
        let station = |(gives, takes): &(&str, &[(usize, usize)])| Station {
            gives: gives.chars().map(|kind| kind == 'c').collect(),
            takes: takes.iter().map(|&(row, index)| Port { row, index }).collect(),
        };
        let tracks = Tracks::new(rows.iter().map(station).collect());
        let text = |row: usize| tracks.draw(row).iter().map(|cell| cell.character).collect();
        ((0..rows.len()).map(text).collect(), tracks.is_cut_short)
    }

    #[test]
    fn data_and_chains_run_on_tracks_of_their_own() {
        let rows = draw(&[("d", &[]), ("dc", &[(0, 0)]), ("d", &[(1, 0)]), ("c", &[(2, 0), (0, 0), (1, 1)])]);
        assert_eq!(rows.0, ["●", "├─●─◆", "│ ● ║", "╰─┴─◇"]);
    }

    #[test]
    fn a_line_passes_under_a_track_that_it_does_not_take() {
        let rows = draw(&[("d", &[]), ("d", &[]), ("d", &[]), ("d", &[(0, 0), (2, 0)]), ("d", &[(1, 0), (3, 0)])]);
        assert_eq!(rows.0, ["●", "│ ●", "│ │ ●", "●─│─╯", "○─╯"]);
    }

    #[test]
    fn a_value_never_starts_under_an_unused_one() {
        assert_eq!(draw(&[("d", &[]), ("d", &[]), ("d", &[])]).0, ["○", "  ○", "○"]);
    }

    #[test]
    fn too_many_values_at_once_are_reported() {
        for (count, is_cut_short) in [(MOST_TRACKS, false), (MOST_TRACKS + 1, true)] {
            let all: Vec<_> = (0..count).map(|row| (row, 0)).collect();
            let mut rows = vec![("d", &[][..]); count];
            rows.push(("c", &all));
            assert_eq!(draw(&rows).1, is_cut_short);
        }
    }
}
