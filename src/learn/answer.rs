//! What the engine has worked out, and whether a student's words say the same.

use super::Locale;
use crate::ir::{Graph, Map, NodeId, Set, Value, print};

pub enum Answer {
    Number(usize),
    Truth(bool),
    /// In any order.
    Nodes(Vec<Member>),
    /// Opcodes, passes, analyses or registers, in any order and either case.
    Words(Vec<Member>),
    /// What a program prints. The spaces between words do not count.
    Text(String),
}

pub struct Member {
    shown: String,
    spellings: Vec<String>,
}

const SEPARATORS: &str = ",;、{}[]()`\"'“”‘’和与";
const NOTHING: [&str; 9] = ["none", "nothing", "empty", "no", "-", "∅", "无", "没有", "空"];
const YES: [&str; 6] = ["yes", "y", "true", "是", "是的", "对"];
const NO: [&str; 6] = ["no", "n", "false", "否", "不是", "不"];
const NUMERALS: [&str; 11] = [
    "zero none 零 无 没有",
    "one 一",
    "two 二 两",
    "three 三",
    "four 四",
    "five 五",
    "six 六",
    "seven 七",
    "eight 八",
    "nine 九",
    "ten 十",
];

impl Answer {
    /// Each goes by its name or its id, and one with no name by its opcode too, if no other such has that.
    pub fn nodes(graph: &Graph, nodes: impl IntoIterator<Item = NodeId>) -> Answer {
        let mut nodes: Vec<NodeId> = nodes.into_iter().collect();
        nodes.sort();
        nodes.dedup();
        let mut nameless: Map<&str, usize> = Map::default();
        for &node in nodes.iter().filter(|&&node| !graph.has_name(node)) {
            *nameless.entry(graph.mnemonic(node)).or_default() += 1;
        }
        let member = |&node: &NodeId| {
            let mut member = Member::node(graph, node);
            if !graph.has_name(node) && nameless[graph.mnemonic(node)] == 1 {
                member.spellings.push(graph.mnemonic(node).to_owned());
            }
            member
        };
        Answer::Nodes(nodes.iter().map(member).collect())
    }

    pub fn value(graph: &Graph, value: Value) -> Answer {
        match value.node() {
            Some(node) => Answer::nodes(graph, [node]),
            None => Answer::Text(print::value(graph, value).to_string()),
        }
    }

    pub fn edges(graph: &Graph, edges: impl IntoIterator<Item = [NodeId; 2]>) -> Answer {
        let mut edges: Vec<[NodeId; 2]> = edges.into_iter().collect();
        edges.sort();
        edges.dedup();
        let member = |edge: [NodeId; 2]| {
            let [from, to] = edge.map(|block| Member::node(graph, block));
            let spellings =
                from.spellings.iter().flat_map(|from| to.spellings.iter().map(move |to| format!("{from}->{to}")));
            Member { spellings: spellings.collect(), shown: format!("{}->{}", from.shown, to.shown) }
        };
        Answer::Nodes(edges.into_iter().map(member).collect())
    }

    /// A pass may go without its options or its number, or by its option alone.
    pub fn words(words: impl IntoIterator<Item = String>) -> Answer {
        let mut seen = Set::default();
        let member = |shown: String| {
            let whole = shown.to_lowercase();
            let parts = whole.split(':').take(1).flat_map(|it| it.split(['<', '>']).chain([it]));
            Member { spellings: parts.chain([&*whole]).map(String::from).collect(), shown }
        };
        Answer::Words(words.into_iter().filter(|word| seen.insert(word.clone())).map(member).collect())
    }

    /// As a student might type it.
    pub fn show(&self, locale: Locale) -> String {
        match self {
            Answer::Number(number) => number.to_string(),
            Answer::Truth(true) => locale.pick("yes", "是").to_owned(),
            Answer::Truth(false) => locale.pick("no", "否").to_owned(),
            Answer::Nodes(members) | Answer::Words(members) if !members.is_empty() => list(members),
            Answer::Text(text) if !text.trim().is_empty() => text.split_whitespace().collect::<Vec<_>>().join(" "),
            _ => locale.pick("none", "无").to_owned(),
        }
    }

    /// Says what is wrong with `typed`. What it lacks is only counted, unless the student `needs_help`.
    pub fn check(&self, typed: &str, needs_help: bool, locale: Locale) -> Result<(), String> {
        let (typed, words) = (narrow(typed), words(typed));
        let lone = if let [word] = &words[..] { word.to_lowercase() } else { String::new() };
        let wrong = |english: &str, chinese: &str| Err(locale.pick(english, chinese).to_owned());
        match self {
            Answer::Number(right) => match number(&lone).map(|given| given.cmp(right)) {
                None => wrong("The answer is a number.", "答案是一个数。"),
                Some(std::cmp::Ordering::Less) => wrong("There are more.", "少了。"),
                Some(std::cmp::Ordering::Greater) => wrong("There are fewer.", "多了。"),
                Some(std::cmp::Ordering::Equal) => Ok(()),
            },
            Answer::Truth(right) => match (YES.contains(&&*lone), NO.contains(&&*lone)) {
                (false, false) => wrong("Answer yes or no.", "请回答“是”或“否”。"),
                (given, _) if given == *right => Ok(()),
                _ => wrong("Look again.", "再看一看。"),
            },
            Answer::Text(right) if right.trim().is_empty() && NOTHING.contains(&&*lone) => Ok(()),
            Answer::Text(right) if narrow(right).split_whitespace().eq(typed.split_whitespace()) => Ok(()),
            Answer::Text(_) => wrong("That is not it.", "不是这个。"),
            Answer::Nodes(members) => compare(members, words, &["and"], needs_help, locale),
            Answer::Words(members) => {
                compare(members, words.iter().map(|word| word.to_lowercase()).collect(), &[], needs_help, locale)
            }
        }
    }
}

impl Member {
    fn node(graph: &Graph, node: NodeId) -> Member {
        let (name, id) = (print::value(graph, node).to_string(), node.to_string());
        match &words(&name)[..] {
            [word] if graph.has_name(node) && *word == graph.name(node) => {
                Member { spellings: vec![word.clone(), id], shown: name }
            }
            _ => Member { spellings: vec![id.clone(), node.number().to_string()], shown: id },
        }
    }
}

/// `fillers` mean nothing, unless a member is called so.
fn compare(
    members: &[Member],
    words: Vec<String>,
    fillers: &[&str],
    needs_help: bool,
    locale: Locale,
) -> Result<(), String> {
    let known: Set<&String> = members.iter().flat_map(|member| &member.spellings).collect();
    let given: Set<&String> = words.iter().collect();
    let says_nothing = |word: &str| words.len() == 1 && NOTHING.contains(&&*word.to_lowercase());
    let is_extra = |word: &&String| !known.contains(word) && !fillers.contains(&word.as_str()) && !says_nothing(word);
    let extra: Vec<&str> = words.iter().filter(is_extra).map(String::as_str).collect();
    let missing: Vec<&Member> = members.iter().filter(|it| !it.spellings.iter().any(|it| given.contains(it))).collect();
    let mut faults = Vec::new();
    if !extra.is_empty() {
        let extra = extra.join(", ");
        faults.push(locale.pick(format!("Not in the answer: `{extra}`."), format!("答案里没有 `{extra}`。")));
    }
    if !missing.is_empty() {
        let (count, names) = (missing.len(), list(missing));
        faults.push(match needs_help {
            true => locale.pick(format!("Missing: `{names}`."), format!("缺少 `{names}`。")),
            false => locale.pick(format!("{count} missing."), format!("还缺 {count} 个。")),
        });
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join(locale.pick(" ", ""))) }
}

fn list<'a>(members: impl IntoIterator<Item = &'a Member>) -> String {
    members.into_iter().map(|member| member.shown.as_str()).collect::<Vec<_>>().join(", ")
}

fn number(word: &str) -> Option<usize> {
    let word = word.trim_end_matches(['个', '条']);
    word.parse().ok().or_else(|| NUMERALS.iter().position(|names| names.split(' ').any(|name| name == word)))
}

/// Without sigils and punctuation. An edge is one word.
fn words(text: &str) -> Vec<String> {
    let text = narrow(text).replace(['%', '@'], "").replace('→', "->").replace("-》", "->");
    let text = text.split("->").map(str::trim).collect::<Vec<_>>().join("->");
    let words = text.split(|it: char| it.is_whitespace() || SEPARATORS.contains(it));
    words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// A Chinese keyboard gives the full-width forms of ASCII, and `。` for the dot within a name.
pub fn narrow(text: &str) -> String {
    const OFFSET: u32 = '！' as u32 - '!' as u32;
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from_u32(letter as u32 - OFFSET).unwrap_or(letter),
        '。' => '.',
        _ => letter,
    };
    text.chars().map(narrow).collect()
}
