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

/// Past this many tracks, further values are not drawn.
pub const MOST_TRACKS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Station {
    /// One for each value that the row gives: whether it is a chain.
    pub gives: Vec<bool>,
    pub takes: Vec<Port>,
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

#[derive(Debug, Default)]
pub struct Tracks {
    pub rows: Vec<Vec<Cell>>,
    /// Some value found no track.
    pub is_cut_short: bool,
}

const BLANK: Cell = Cell { character: ' ', port: None, is_chain: false };

impl Tracks {
    pub fn new(stations: &[Station]) -> Tracks {
        let mut last_uses: Vec<Vec<Option<usize>>> = stations.iter().map(|it| vec![None; it.gives.len()]).collect();
        for (row, station) in stations.iter().enumerate() {
            station.takes.iter().for_each(|port| last_uses[port.row][port.index] = Some(row));
        }
        let mut layout = Layout { stations, last_uses, tracks: [None; MOST_TRACKS], is_cut_short: false };
        let rows = (0..stations.len()).map(|row| layout.draw(row)).collect();
        Tracks { rows, is_cut_short: layout.is_cut_short }
    }

    pub fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }
}

struct Layout<'a> {
    stations: &'a [Station],
    last_uses: Vec<Vec<Option<usize>>>,
    /// The value on each track, as it enters the next row.
    tracks: [Option<Port>; MOST_TRACKS],
    is_cut_short: bool,
}

impl Layout<'_> {
    fn last_use(&self, port: Port) -> Option<usize> {
        self.last_uses[port.row][port.index]
    }

    fn is_chain(&self, port: Port) -> bool {
        self.stations[port.row].gives[port.index]
    }

    fn draw(&mut self, row: usize) -> Vec<Cell> {
        let arriving = self.tracks;
        let is_taken = arriving.map(|port| port.is_some_and(|port| self.stations[row].takes.contains(&port)));
        self.tracks = arriving.map(|port| port.filter(|&port| self.last_use(port) > Some(row)));
        let given = self.place_values(row, &arriving, &is_taken);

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
                Some(_) if self.tracks[track].is_some() => [('│', '║'), ('┤', '╢'), ('├', '╟'), ('┼', '╫')][sides],
                Some(_) => [('╵', '╨'), ('╯', '╜'), ('╰', '╙'), ('┴', '╨')][sides],
            };
            cells.push(Cell { character: if is_chain { if_chain } else { if_data }, port, is_chain });
            cells.push(Cell { character: if sides >= 2 { '─' } else { ' ' }, ..BLANK });
        }
        cells.truncate(cells.iter().rposition(|cell| *cell != BLANK).map_or(0, |last| last + 1));
        cells
    }

    /// A value goes on where one of its kind ends, so that a run of arithmetic, or of effects, is one straight line.
    fn place_values(
        &mut self,
        row: usize,
        arriving: &[Option<Port>],
        is_taken: &[bool],
    ) -> [Option<Port>; MOST_TRACKS] {
        let mut given = [None; MOST_TRACKS];
        for port in (0..self.stations[row].gives.len()).map(|index| Port { row, index }) {
            let is_free = |track: &usize| self.tracks[*track].is_none() && given[*track].is_none();
            let cost = |&track: &usize| match arriving[track] {
                Some(ending) if is_taken[track] && self.is_chain(ending) == self.is_chain(port) => 0,
                None => 1,
                // Straight under the mark of an unused value, it would seem to take that.
                Some(_) => 2,
            };
            match (0..MOST_TRACKS).filter(is_free).min_by_key(cost) {
                Some(track) => given[track] = Some(port),
                None => self.is_cut_short = true,
            }
        }
        (0..MOST_TRACKS).for_each(|track| self.tracks[track] = given[track].or(self.tracks[track]));
        given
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
        let tracks = Tracks::new(&rows.iter().map(station).collect::<Vec<_>>());
        (tracks.rows.iter().map(|row| row.iter().map(|cell| cell.character).collect()).collect(), tracks.is_cut_short)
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
