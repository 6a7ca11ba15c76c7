//! What the engine has worked out, and whether a student's words say the same.

use std::cmp::Ordering;

use super::Locale;
use super::typed::{self, SIGILS, Word};
use super::vocabulary::Vocabulary;
use crate::ir::{Const, Graph, Map, NodeId, Set, Type, Value, eval, print};

pub enum Answer {
    Number(usize),
    Truth(bool),
    /// Nodes, edges or a constant, in any order.
    Nodes(Vec<Member>),
    /// Opcodes, passes, analyses or registers, in any order and either case.
    Words(Vec<Member>),
    /// What a program prints. Any white space stands for any other.
    Text(String),
}

/// What to say to a reply that is not right.
pub enum Fault {
    Wrong(String),
    /// It is no answer to the question, so it earns no hint and costs no try.
    Unclear(String),
}

pub struct Member {
    shown: String,
    spellings: Vec<String>,
    /// The word that the debugger may print before it: the opcode in `store #30`, or the type in `i32 1`.
    caption: Option<String>,
}

impl Answer {
    /// Each goes by its name or its id. One with no name goes by its bare number or its opcode too, where that can
    /// mean neither another such nor a name in `function`.
    pub fn nodes(graph: &Graph, function: NodeId, nodes: impl IntoIterator<Item = NodeId>) -> Answer {
        let mut nodes: Vec<NodeId> = nodes.into_iter().collect();
        nodes.sort();
        nodes.dedup();
        let names: Set<String> = named_nodes(graph, function).map(|node| graph.name(node)).collect();
        let mut nameless: Map<&str, usize> = Map::default();
        for &node in nodes.iter().filter(|&&node| !graph.has_name(node)) {
            *nameless.entry(graph.mnemonic(node)).or_default() += 1;
        }
        let member = |&node: &NodeId| {
            let mut member = Member::node(graph, node);
            if !graph.has_name(node) {
                let opcode = graph.mnemonic(node);
                let short = [node.number().to_string()].into_iter();
                let short = short.chain((nameless[opcode] == 1).then(|| opcode.to_owned()));
                member.spellings.extend(short.filter(|it| !names.contains(it)));
                member.caption = Some(opcode.to_owned());
            }
            member
        };
        Answer::Nodes(nodes.iter().map(member).collect())
    }

    pub fn value(graph: &Graph, function: NodeId, value: Value) -> Answer {
        if let Some(node) = value.node() {
            return Answer::nodes(graph, function, [node]);
        }
        let shown = print::value(graph, value).to_string();
        if !typed::is_one_word(&shown) {
            return Answer::Text(shown);
        }
        let mut spellings = spellings_of(&shown);
        match value.constant() {
            Some(Const::Int { bits, .. }) => spellings.push(bits.to_string()),
            Some(Const::Float { ty, bits }) => {
                let number = eval::float_value(ty, bits);
                let shortest = if ty == Type::FLOAT { (number as f32).to_string() } else { number.to_string() };
                spellings.extend((!shortest.contains('.')).then(|| format!("{shortest}.0")));
                spellings.push(shortest);
            }
            _ => {}
        }
        Answer::Nodes(vec![Member { shown, spellings, caption: Some(print::ty(graph, graph.value_type(value))) }])
    }

    pub fn edges(graph: &Graph, edges: impl IntoIterator<Item = [NodeId; 2]>) -> Answer {
        let mut edges: Vec<[NodeId; 2]> = edges.into_iter().collect();
        edges.sort();
        edges.dedup();
        let member = |edge: [NodeId; 2]| {
            let [from, to] = edge.map(|block| Member::node(graph, block));
            let spellings =
                from.spellings.iter().flat_map(|from| to.spellings.iter().map(move |to| format!("{from}->{to}")));
            Member { spellings: spellings.collect(), shown: format!("{}->{}", from.shown, to.shown), caption: None }
        };
        Answer::Nodes(edges.into_iter().map(member).collect())
    }

    pub fn words(words: impl IntoIterator<Item = String>) -> Answer {
        let mut seen = Set::default();
        let member = |shown: String| Member { spellings: vec![shown.to_lowercase()], shown, caption: None };
        Answer::Words(words.into_iter().filter(|word| seen.insert(word.clone())).map(member).collect())
    }

    pub fn register(shown: String) -> Answer {
        const SYNONYMS: [[&str; 2]; 4] = [["r11", "fp"], ["r12", "ip"], ["r13", "sp"], ["r14", "lr"]];
        let names = SYNONYMS.into_iter().find(|names| names.contains(&shown.as_str()));
        let spellings = names.map_or_else(|| vec![shown.clone()], |names| names.map(String::from).into());
        Answer::Words(vec![Member { spellings, shown, caption: None }])
    }

    /// A run such as `out-of-ssa<naive>:2` may go without its option or its number, or by its option alone.
    pub fn pass(name: Option<String>) -> Answer {
        let member = |shown: String| {
            let whole = shown.to_lowercase();
            let (pass, number) = whole.split_once(':').unwrap_or((&whole, "1"));
            let names = pass.split_terminator(['<', '>']).chain([pass]);
            let spellings = names.flat_map(|name| [name.to_owned(), format!("{name}:{number}")]).collect();
            Member { spellings, shown, caption: None }
        };
        Answer::Words(name.into_iter().map(member).collect())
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

    /// Says what is wrong with `reply`. What it lacks is only counted, unless the student `needs_help`.
    pub fn check(&self, reply: &str, vocabulary: &Vocabulary, needs_help: bool, locale: Locale) -> Result<(), Fault> {
        let wrong = |english: &str, chinese: &str| Err(Fault::Wrong(locale.pick(english, chinese).to_owned()));
        let unclear = |english: &str, chinese: &str| Err(Fault::Unclear(locale.pick(english, chinese).to_owned()));
        let reply = if matches!(self, Answer::Text(_)) { reply } else { &typed::right_side(reply) };
        match self {
            Answer::Number(right) => match typed::number(reply).map(|given| given.cmp(right)) {
                None => unclear("The answer is a number.", "答案是一个数。"),
                Some(Ordering::Less) => wrong("There are more.", "少了。"),
                Some(Ordering::Greater) => wrong("There are fewer.", "多了。"),
                Some(Ordering::Equal) => Ok(()),
            },
            Answer::Truth(right) => match typed::truth(reply) {
                None if typed::number(reply).is_some() => wrong("Answer yes or no.", "请回答“是”或“否”。"),
                None => unclear("Answer yes or no.", "请回答“是”或“否”。"),
                Some(given) if given == *right => Ok(()),
                Some(_) => wrong("Look again.", "再看一看。"),
            },
            Answer::Text(right) if right.trim().is_empty() && typed::is_nothing(reply) => Ok(()),
            Answer::Text(right) => {
                let is_same = typed::narrow(right).split_whitespace().eq(typed::narrow(reply).split_whitespace());
                if is_same { Ok(()) } else { wrong("That is not it.", "不是这个。") }
            }
            _ if typed::words(reply).is_empty() && !typed::is_nothing(reply) => unclear(
                "That names nothing; if there are none, answer `none`.",
                "没有写出任何名字；如果没有，请答“无”。",
            ),
            Answer::Nodes(members) => compare(members, reply, vocabulary, needs_help, locale),
            Answer::Words(members) => {
                compare(members, &reply.to_lowercase().replace(SIGILS, ""), vocabulary, needs_help, locale)
            }
        }
    }
}

impl Member {
    /// A name that cannot be typed as one word gives way to the id.
    fn node(graph: &Graph, node: NodeId) -> Member {
        let (name, id) = (print::value(graph, node).to_string(), node.to_string());
        if graph.has_name(node) && typed::is_one_word(&name) {
            Member { spellings: [spellings_of(&name), vec![id]].concat(), shown: name, caption: None }
        } else {
            Member { spellings: vec![id.clone()], shown: id, caption: None }
        }
    }
}

/// A name may have either sigil, or none.
fn spellings_of(printed: &str) -> Vec<String> {
    match printed.strip_prefix(SIGILS) {
        Some(name) => vec![format!("%{name}"), format!("@{name}"), name.trim_matches('"').to_owned()],
        None => vec![printed.to_owned()],
    }
}

/// All that `%name` can mean in `function`.
pub fn named_nodes(graph: &Graph, function: NodeId) -> impl Iterator<Item = NodeId> {
    let values = graph.locals(function).chain(graph.body(function)).chain(graph.arguments(function));
    values.chain(graph.blocks(function)).filter(|&node| graph.has_name(node))
}

fn compare(
    members: &[Member],
    reply: &str,
    vocabulary: &Vocabulary,
    needs_help: bool,
    locale: Locale,
) -> Result<(), Fault> {
    let (words, is_nothing) = (typed::words(reply), typed::is_nothing(reply));
    let known: Map<&str, &Member> =
        members.iter().flat_map(|member| member.spellings.iter().map(move |it| (it.as_str(), member))).collect();
    let (mut given, mut extra) = (Set::default(), Vec::new());
    for (index, Word { text, runs_on }) in words.iter().enumerate() {
        let next = words.get(index + 1).filter(|_| *runs_on);
        let is_caption = next.and_then(|next| known.get(&*next.text)?.caption.as_ref()) == Some(text);
        // `and` is an opcode and a common name too, but not when it joins two words.
        let is_conjunction = text == "and" && index > 0 && *runs_on;
        if is_caption {
            continue;
        }
        if known.contains_key(text.as_str()) {
            given.insert(text);
        } else if !is_conjunction && !is_nothing {
            extra.push(text.as_str());
        }
    }
    let missing: Vec<&Member> = members.iter().filter(|it| !it.spellings.iter().any(|it| given.contains(it))).collect();
    if let Some(slip) = extra.iter().find_map(|word| vocabulary.slip(word, locale)) {
        return Err(Fault::Unclear(slip));
    }
    // The front end keeps a parameter `%n` in a slot `%n.addr`.
    let slot_of = |word: &str| {
        Some(format!("{word}.addr")).filter(|slot| !given.contains(slot)).and_then(|slot| known.get(&*slot))
    };
    if let Some((word, Member { shown, .. })) = extra.iter().find_map(|word| Some((word, slot_of(word)?))) {
        return Err(Fault::Unclear(locale.pick(
            format!("`{word}` is the argument itself; its slot is `{shown}`."),
            format!("`{word}` 是参数本身，它的栈槽是 `{shown}`。"),
        )));
    }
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
    if faults.is_empty() { Ok(()) } else { Err(Fault::Wrong(faults.join(locale.pick(" ", "")))) }
}

fn list<'a>(members: impl IntoIterator<Item = &'a Member>) -> String {
    members.into_iter().map(|member| member.shown.as_str()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taken<'a>(answer: &Answer, replies: &[&'a str]) -> Vec<&'a str> {
        replies
            .iter()
            .copied()
            .filter(|reply| answer.check(reply, &Vocabulary::default(), false, Locale::English).is_ok())
            .collect()
    }

    #[test]
    fn a_register_or_a_pass_goes_by_any_of_its_names_and_no_other() {
        assert_eq!(taken(&Answer::register("ip".into()), &["IP", "r12", "r1", "lr", "ip lr"]), ["IP", "r12"]);
        let replies = ["gvn", "gvn:1", "gvn:2", "none"];
        assert_eq!(taken(&Answer::pass(Some("gvn".into())), &replies), ["gvn", "gvn:1"]);
        assert_eq!(taken(&Answer::pass(Some("gvn:2".into())), &replies), ["gvn", "gvn:2"]);
        assert_eq!(taken(&Answer::pass(None), &replies), ["none"]);
        let replies = ["out-of-ssa《naive》", "naive", "out-of-ssa<split>"];
        assert_eq!(taken(&Answer::pass(Some("out-of-ssa<naive>".into())), &replies), replies[..2]);
    }
}
