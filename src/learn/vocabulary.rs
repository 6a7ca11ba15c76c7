//! The names that an answer could hold, which tell a slip of the pen from a wrong answer.

use super::Locale;
use super::answer::named_nodes;
use super::typed::SIGILS;
use crate::debugger::Debugger;
use crate::ir::{AnalysisSet, NodeId, Op, Set, print};

const CONSTANTS: [&str; 6] = ["true", "false", "null", "undef", "poison", "zeroinitializer"];

/// What a question asks for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sort {
    Block,
    Value,
    Function,
    Analysis,
    Pass,
    /// Such as opcodes and registers, of which a student may name any.
    #[default]
    Other,
}

#[derive(Default)]
pub struct Vocabulary {
    sort: Sort,
    /// Those of that sort, as printed.
    names: Vec<String>,
    /// Every word that means something here, with no sigil or quotes.
    meaningful: Set<String>,
}

impl Vocabulary {
    /// Of `function` at the cursor.
    pub fn new(debugger: &Debugger, function: NodeId, sort: Sort) -> Vocabulary {
        let graph = debugger.graph();
        let printed = |node: NodeId| print::value(graph, node).to_string();
        let is_of_sort = |&node: &NodeId| (graph.op(node) == Op::Block) == (sort == Sort::Block);
        let names: Vec<String> = match sort {
            Sort::Block | Sort::Value => named_nodes(graph, function).filter(is_of_sort).map(printed).collect(),
            Sort::Function => graph.functions().map(printed).collect(),
            Sort::Analysis => AnalysisSet::all().names(),
            Sort::Pass => debugger.own_runs().map(|(_, run)| run.name.to_lowercase()).collect(),
            Sort::Other => Vec::new(),
        };
        let mut words = names.clone();
        if matches!(sort, Sort::Block | Sort::Value | Sort::Function) {
            words.extend(named_nodes(graph, function).chain(graph.globals()).chain(graph.functions()).map(printed));
            words.extend(graph.body(function).map(|node| graph.mnemonic(node).to_owned()));
            let phis = graph.body(function).filter(|&node| graph.op(node) == Op::Phi);
            words.extend(phis.map(|phi| print::ty(graph, graph.value_type(phi.into()))));
            words.extend(CONSTANTS.map(String::from));
        }
        if sort == Sort::Pass {
            words.extend(names.iter().flat_map(|name| name.split_terminator(['<', '>'])).map(String::from));
        }
        Vocabulary { sort, names, meaningful: words.iter().map(|word| bare(word).to_owned()).collect() }
    }

    /// What to say if `word`, or an end of it if it is an edge, names nothing. A number or an id may be anything.
    pub fn slip(&self, word: &str, locale: Locale) -> Option<String> {
        let is_meaningful = |word: &&str| match self.sort {
            _ if word.trim_start_matches(['#', '-']).starts_with(|first: char| first.is_ascii_digit()) => true,
            Sort::Other => word.is_ascii(),
            Sort::Pass => self.meaningful.contains(word.split(':').next().unwrap_or_default()),
            _ => self.meaningful.contains(bare(word)),
        };
        let word = word.split("->").find(|end| !is_meaningful(end)).filter(|_| !is_meaningful(&word))?;
        let (english, chinese) = match self.sort {
            Sort::Block => ("block", "基本块"),
            Sort::Value => ("value", "值"),
            Sort::Function => ("function", "函数"),
            Sort::Analysis => ("analysis", "分析"),
            Sort::Pass => ("pass", " pass"),
            Sort::Other => ("name", "名字"),
        };
        // The pass may exist, but not in this pipeline.
        let here = if self.sort == Sort::Pass { locale.pick(" here", "这里") } else { "" };
        let lack =
            locale.pick(format!("There is no {english} `{word}`{here}"), format!("{here}没有叫 `{word}` 的{chinese}"));
        Some(match self.offer(word, locale) {
            Some(offer) => lack + &offer,
            None => lack + locale.pick(".", "。"),
        })
    }

    /// The end of a sentence, with the few names that `word` may have been meant for.
    pub fn offer(&self, word: &str, locale: Locale) -> Option<String> {
        const MOST_OFFERED: usize = 3;
        /// A comparison takes time for each pair of letters.
        const LONGEST_COMPARED: usize = 64;
        let word = Some(bare(word).to_lowercase()).filter(|it| it.len() <= LONGEST_COMPARED)?;
        let distance = |name: &str| {
            let name = Some(bare(name).to_lowercase()).filter(|it| it.len() <= LONGEST_COMPARED)?;
            let edits = strsim::damerau_levenshtein(&word, &name);
            let is_part = name.split(['.', '_']).any(|part| part == word);
            if is_part { Some(edits.min(1)) } else { (edits <= word.chars().count() / 3).then_some(edits) }
        };
        let rated: Vec<(usize, &String)> = self.names.iter().filter_map(|name| Some((distance(name)?, name))).collect();
        let least = rated.iter().map(|it| it.0).min()?;
        let nearest: indexmap::IndexSet<&String> = rated.iter().filter(|it| it.0 == least).map(|it| it.1).collect();
        let offered: Vec<String> = nearest.iter().take(MOST_OFFERED).map(|name| format!("`{name}`")).collect();
        let offered = offered.join(locale.pick(" or ", " 或 "));
        Some(locale.pick(format!("; did you mean {offered}?"), format!("；是想写 {offered} 吗？")))
    }
}

fn bare(word: &str) -> &str {
    word.strip_prefix(SIGILS).unwrap_or(word).trim_matches('"')
}
