pub fn total(n: u32) -> u32 {
    let mut names = Vec::new();
    (0..n).for_each(|i| names.push(i * i));
    names.iter().sum()
}
