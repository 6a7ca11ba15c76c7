//! Whether the dump of a loop that ends a log is all there. No brace closes it, so only its blocks can tell.

use crate::ir::Set;
use crate::ir::read::lexer::{self, Kind};

const EXITS: &str = "; Exit blocks";

/// How the last line of a block starts.
const ENDS: [&str; 11] = [
    "br ",
    "ret ",
    "unreachable",
    "]",
    "resume ",
    "to label ",
    "indirectbr ",
    "catchswitch ",
    "catchret ",
    "cleanupret ",
    EXITS,
];

/// The loop's own blocks are there. Its exits need not be, since people trim them from a log that they pass on.
pub fn is_whole(text: &str) -> bool {
    lacks_nothing(text) || (ends_block(text) && (text.contains(EXITS) || comes_round(text)))
}

/// Each block that the loop leads to is there, exits and all.
pub fn lacks_nothing(text: &str) -> bool {
    let labels: Set<String> = labels(text).collect();
    ends_block(text) && targets(own_blocks(text)).all(|target| labels.contains(&target))
}

/// Every block of a loop leads to its header. So none is missing if the header is reached again, and each block that
/// is said to lead to another is there.
fn comes_round(text: &str) -> bool {
    let (own, shown) = (own_blocks(text), labels(text).collect::<Set<String>>());
    let lists = own.lines().filter_map(|line| Some(line.split_once("; preds = ")?.1));
    let missing = lists.flat_map(|list| list.split(", ")).filter(|name| !shown.contains(&first_name(name)));
    let has_unlabelled_preheader = text.contains("; Preheader:\n ");
    labels(own).next().is_some_and(|header| targets(own).any(|target| target == header))
        && missing.count() <= usize::from(has_unlabelled_preheader)
}

fn ends_block(text: &str) -> bool {
    let last = text.lines().next_back().unwrap_or_default().trim_start();
    let lacks_target =
        last.starts_with("br ") && targets(last).count() < 1 + usize::from(!last.starts_with("br label"));
    ENDS.iter().any(|end| last.starts_with(end)) && !lacks_target
}

fn own_blocks(text: &str) -> &str {
    text.split(EXITS).next().and_then(|it| it.rsplit("; Loop:").next()).unwrap_or_default()
}

fn labels(text: &str) -> impl Iterator<Item = String> {
    lexer::scan(text).filter(|token| token.kind == Kind::Label).map(|token| lexer::name(&text[token.span.range()]))
}

fn targets(text: &str) -> impl Iterator<Item = String> {
    text.split(" label ").skip(1).map(first_name)
}

fn first_name(text: &str) -> String {
    lexer::scan(text).next().map_or(String::new(), |token| lexer::name(&text[token.span.range()]))
}
