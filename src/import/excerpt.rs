//! One dump as its file has it. A record keeps no text, so this is read again when it is looked at.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::time::SystemTime;

use encoding_rs::Encoding;

use super::history::Origin;
use super::infer::is_number;
use super::log::Lines;
use super::verbatim;
use crate::ir::{Graph, Map, NodeId, Op, Site, print};

/// No more of a dump is read than this, so that a key stays quick.
const MOST_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct Excerpt {
    pub file: String,
    /// The number in the file of the first of `lines`.
    pub first_line: usize,
    pub lines: Vec<String>,
    pub is_cut: bool,
}

impl Excerpt {
    /// Refuses a file that has been written since the record was `made`.
    pub fn read(graph: &Graph, origin: &Origin, encoding: &'static Encoding, made: SystemTime) -> Result<Self, String> {
        let Site::Outside { file, line } = origin.site else { return Err("This run has no dump.".to_owned()) };
        let (file, bytes) = (graph.text(file).to_owned(), origin.bytes.end.saturating_sub(origin.bytes.start));
        let metadata = std::fs::metadata(&file).ok().filter(|it| it.is_file());
        let metadata = metadata.ok_or_else(|| format!("The dump came from {file}, which cannot be read again."))?;
        if metadata.modified().is_ok_and(|time| (made..SystemTime::now()).contains(&time)) {
            return Err(format!("{file} has changed since it was read."));
        }
        let lines = read_lines(&file, origin.bytes.start, bytes.min(MOST_BYTES), encoding);
        let lines = lines.map_err(|error| format!("Cannot read {file}: {error}."))?;
        if lines.first().is_some_and(|line| line.contains('\0')) {
            return Err(format!("{file} is not text."));
        }
        let has_banner = lines.first().is_some_and(|line| line.trim_end_matches([':', ' ']).ends_with("***"));
        let first_line = (line as usize).saturating_sub(has_banner.into()).max(1);
        Ok(Excerpt { file, first_line, lines, is_cut: bytes.min(metadata.len()) > MOST_BYTES })
    }

    /// The lines that are the function `name`, from its header on.
    pub fn section(&self, name: &str) -> Option<Range<usize>> {
        let spellings = [format!("@{name}("), format!("@{name} ("), format!("@\"{name}\"(")];
        let is_header = |line: &String| match line.trim_start().starts_with("define") {
            true => spellings.iter().any(|it| line.contains(it)),
            false => line.starts_with('#') && verbatim::machine_function_name(line) == Some(name),
        };
        let start = self.lines.iter().position(is_header)?;
        let is_end = |line: &String| line.trim() == "}" || line.starts_with("# End machine code");
        Some(start..start + self.lines[start..].iter().position(is_end)?)
    }

    /// The line of each node of `function`, which stands in `graph` as this dump has it. Numbers differ between the
    /// two, so the nth `load` here is taken for the nth there, provided that both have as many.
    pub fn lines_of(&self, graph: &Graph, function: NodeId) -> Map<NodeId, usize> {
        let Some(section) = self.section(&graph.name(function)) else { return Map::default() };
        let mut kinds = Map::<&str, (Vec<NodeId>, Vec<usize>)>::default();
        let body = print::rows(graph, function).skip(1);
        body.for_each(|node| kinds.entry(graph.mnemonic(node)).or_default().0.push(node));
        for index in section.clone().skip(1) {
            let kind = opcodes(&self.lines[index]).find(|word| kinds.contains_key(word));
            kind.into_iter().for_each(|kind| kinds.entry(kind).or_default().1.push(index));
        }
        // The entry block may have no label.
        if let Some((_, labels)) = kinds.get_mut(Op::Block.name()).filter(|it| it.0.len() == it.1.len() + 1) {
            labels.insert(0, section.start);
        }
        let pairs = kinds.into_values().filter(|it| it.0.len() == it.1.len()).flat_map(|it| it.0.into_iter().zip(it.1));
        pairs.chain(graph.arguments(function).chain([function]).map(|node| (node, section.start))).collect()
    }

    /// Likewise in the dump of a loop, where only a chosen name tells a line.
    pub fn lines_by_name(&self, graph: &Graph, function: NodeId) -> Map<NodeId, usize> {
        let defined = self.lines.iter().enumerate().filter_map(|(index, line)| {
            let first = line.split_whitespace().next()?;
            Some((first.strip_prefix('%').or(first.strip_suffix(':')).filter(|name| !is_number(name))?, index))
        });
        let defined: Map<&str, usize> = defined.collect();
        print::rows(graph, function).skip(1).filter_map(|it| Some((it, *defined.get(&*graph.name(it))?))).collect()
    }
}

/// The words of `line` that may be its opcode, the likeliest first.
fn opcodes(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split(';').next().unwrap_or_default().trim();
    let is_label = code.ends_with(':') && !code.is_empty();
    let code = code.split_once(" = ").map_or(code, |(_, rest)| rest);
    let words = code.split([' ', '\t', '(']).map(|word| word.trim_end_matches([',', ':']));
    // The cases of a `switch` and the targets of an `invoke` have lines of their own.
    let is_continuation = code.contains("label %") && !code.starts_with("br ") && !code.contains("switch ");
    is_label.then_some(Op::Block.name()).into_iter().chain(words.take(if is_continuation { 1 } else { 8 }))
}

fn read_lines(path: &str, start: u64, length: u64, default: &'static Encoding) -> io::Result<Vec<String>> {
    let mut file = File::open(path)?;
    let encoding = Lines::new(BufReader::new(&file), default)?.encoding();
    file.seek(SeekFrom::Start(start))?;
    let (mut input, mut line, mut lines) =
        (Lines::new(BufReader::new(file.take(length)), encoding)?, String::new(), Vec::new());
    while input.append(&mut line)? {
        lines.push(std::mem::take(&mut line));
    }
    Ok(lines)
}
