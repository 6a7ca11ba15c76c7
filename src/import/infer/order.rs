//! Which nodes of a list can stay where they are, so that the fewest are said to have moved.

/// Marks a longest rising subsequence of the `positions` that there are, by patience sorting.
pub fn stationary(positions: &[Option<usize>]) -> Vec<bool> {
    // For each length, the index that ends a subsequence of that length with the lowest position.
    let (mut ends, mut before) = (Vec::<usize>::new(), vec![None; positions.len()]);
    for (index, position) in positions.iter().enumerate().filter(|(_, position)| position.is_some()) {
        let length = ends.partition_point(|&end| positions[end] < *position);
        before[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
        if length == ends.len() { ends.push(index) } else { ends[length] = index }
    }
    let mut stays = vec![false; positions.len()];
    std::iter::successors(ends.last().copied(), |&index| before[index]).for_each(|index| stays[index] = true);
    stays
}

#[cfg(test)]
mod tests {
    #[test]
    fn moves_the_one_that_went_far() {
        let stays = super::stationary(&[Some(9), Some(1), None, Some(2), Some(3), Some(0)]);
        assert_eq!(stays, [false, true, false, true, true, false]);
    }
}
