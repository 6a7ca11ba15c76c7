//! How many rows each entry of a list takes, and which entry a row belongs to.

/// A row is found by a binary search of the chunks, and then a scan of one.
const CHUNK: usize = 256;

#[derive(Debug, Default, PartialEq)]
pub struct Heights {
    /// After a change to this, `add_up` comes before any question.
    pub each: Vec<u8>,
    /// How many rows there are up to the end of each chunk.
    ends: Vec<usize>,
}

pub fn sum(heights: &[u8]) -> usize {
    heights.iter().map(|&height| u32::from(height)).sum::<u32>() as usize
}

impl Heights {
    pub fn add_up(&mut self) {
        let running = |total: &mut usize, chunk| {
            *total += sum(chunk);
            Some(*total)
        };
        self.ends = self.each.chunks(CHUNK).scan(0, running).collect();
    }

    pub fn total(&self) -> usize {
        self.rows_before(self.ends.len())
    }

    /// The first row of `entry`, if it has any.
    pub fn row_of(&self, entry: usize) -> Option<usize> {
        let chunk = entry / CHUNK;
        (self.each[entry] > 0).then(|| self.rows_before(chunk) + sum(&self.each[chunk * CHUNK..entry]))
    }

    /// The entry that has `row`, and which of its rows that is.
    pub fn entry_at(&self, row: usize) -> Option<(usize, usize)> {
        let chunk = self.ends.partition_point(|&end| end <= row);
        let mut rest = row - self.rows_before(chunk);
        for (entry, &height) in (chunk * CHUNK..).zip(self.each.get(chunk * CHUNK..)?) {
            match rest.checked_sub(height.into()) {
                Some(less) => rest = less,
                None => return Some((entry, rest)),
            }
        }
        None
    }

    fn rows_before(&self, chunk: usize) -> usize {
        chunk.checked_sub(1).map_or(0, |last| self.ends[last])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_and_entries_find_each_other_across_chunks() {
        let each = (0..5 * CHUNK + 7).map(|entry| if entry / CHUNK == 2 { 0 } else { (entry % 3) as u8 }).collect();
        let mut heights = Heights { each, ..Heights::default() };
        heights.add_up();
        let rows = heights.each.iter().enumerate().flat_map(|(entry, &it)| (0..it.into()).map(move |nth| (entry, nth)));
        for (row, (entry, nth)) in rows.enumerate() {
            assert_eq!((heights.entry_at(row), heights.row_of(entry)), (Some((entry, nth)), Some(row - nth)));
        }
        assert_eq!(heights.total(), sum(&heights.each));
        assert_eq!((heights.entry_at(heights.total()), heights.row_of(0)), (None, None));
    }
}
