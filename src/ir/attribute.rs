//! The attributes of functions, and how LLVM spells them.

use super::Flags;

/// What `function-attrs` proves, and other passes may rely on.
pub const PROMISES: Flags = Flags::READS_NOTHING
    .union(Flags::WRITES_NOTHING)
    .union(Flags::ONLY_THROUGH_ARGUMENTS)
    .union(Flags::WILL_RETURN)
    .union(Flags::NO_RECURSE)
    .union(Flags::NO_CAPTURE);

pub const NO_MEMORY: Flags = Flags::READS_NOTHING.union(Flags::WRITES_NOTHING).union(Flags::ONLY_THROUGH_ARGUMENTS);

/// These are LLVM 14's words, which later versions still read. A row that covers others comes before them.
const SPELLINGS: [(&str, Flags); 9] = [
    ("noinline", Flags::NO_INLINE),
    ("alwaysinline", Flags::ALWAYS_INLINE),
    ("readnone", NO_MEMORY),
    ("readonly", Flags::WRITES_NOTHING),
    ("writeonly", Flags::READS_NOTHING),
    ("inaccessiblemem_or_argmemonly", Flags::ONLY_THROUGH_ARGUMENTS),
    ("willreturn", Flags::WILL_RETURN),
    ("norecurse", Flags::NO_RECURSE),
    // LLVM says this of each parameter, and passes over a word in quotes.
    ("\"nocapture\"", Flags::NO_CAPTURE),
];

pub fn named(word: &str) -> Flags {
    SPELLINGS.iter().find(|row| row.0 == word).map_or(Flags::empty(), |row| row.1)
}

/// The words that say `flags` of a function.
pub fn words(mut flags: Flags) -> impl Iterator<Item = &'static str> {
    SPELLINGS.into_iter().filter_map(move |(word, meaning)| {
        let is_said = flags.contains(meaning);
        flags.remove(if is_said { meaning } else { Flags::empty() });
        is_said.then_some(word)
    })
}
