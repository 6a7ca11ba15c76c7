//! Colours the user's source text, a line at a time.
//!
//! syntect is too slow to run from the top of a long file to the lines on screen. But all that a line's colours owe
//! to earlier lines is whether it starts inside a block comment, and a plain scan finds that. So each line is parsed
//! alone, from one of two prepared states.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex};

use ratatui::style::Style;
use rustc_hash::FxHashMap;
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder};

use super::theme::Theme;
use crate::source::{Language, Source};

/// The rest of a longer line is left plain.
const MAX_COLOURED_BYTES: usize = 256;
const MAX_CACHED_LINES: usize = 4096;

static STOCK_SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);
static LLVM_SYNTAX: LazyLock<SyntaxSet> = LazyLock::new(|| {
    let mut builder = SyntaxSetBuilder::new();
    let syntax = SyntaxDefinition::load_from_str(include_str!("llvm.sublime-syntax"), true, None);
    builder.add(syntax.expect("the built-in syntax loads"));
    builder.build()
});

/// Serves one `Source`: make another when the file is reloaded.
pub struct Highlighter {
    language: Language,
    /// For each line scanned so far, from the first.
    starts_in_comment: Vec<bool>,
    /// Where parsing starts, outside a block comment and inside one.
    starts: [Option<Arc<Parser>>; 2],
    cache: Arc<Cache>,
    /// The line round which a thread is colouring ahead. The thread stops when this is dropped.
    ahead: Option<Arc<usize>>,
}

/// By theme and line number.
type Cache = Mutex<FxHashMap<(&'static str, usize), Pieces>>;

type Pieces = Vec<(Style, Range<usize>)>;

impl Highlighter {
    pub fn new(source: &Source) -> Highlighter {
        let (language, cache) = (source.language, Arc::default());
        Highlighter { language, starts_in_comment: vec![false], starts: [None, None], cache, ahead: None }
    }

    /// Foregrounds for line `number`, counted from 1. The ranges are bytes of the line, and cover it in order.
    pub fn line(&mut self, source: &Source, theme: &Theme, number: usize) -> Vec<(Style, Range<usize>)> {
        if !(1..=source.line_count()).contains(&number) {
            return Vec::new();
        }
        if let Some(pieces) = self.cache.lock().unwrap().get(&(theme.name(), number)) {
            return pieces.clone();
        }
        let pieces = self.parser_for(source, number).colour(source.slice(source.line_span(number)), theme);
        keep(&self.cache, theme, number, pieces.clone());
        pieces
    }

    /// A screenful of new lines takes several frames' time, so a thread colours those on either side of `shown`.
    pub fn colour_ahead(&mut self, source: &Source, theme: &Theme, shown: Range<usize>) {
        const REACH: usize = 64;
        if self.ahead.as_ref().is_some_and(|line| line.abs_diff(shown.start) < REACH / 4) {
            return;
        }
        let ticket = Arc::downgrade(self.ahead.insert(Arc::new(shown.start)));
        let near = (1..=REACH).flat_map(|distance| [shown.end + distance - 1, shown.start.saturating_sub(distance)]);
        let mut near: Vec<usize> = near.filter(|number| (1..=source.line_count()).contains(number)).collect();
        near.retain(|&number| !self.cache.lock().unwrap().contains_key(&(theme.name(), number)));
        let lines: Vec<_> = near
            .into_iter()
            .map(|it| (it, self.parser_for(source, it), source.slice(source.line_span(it)).to_owned()))
            .collect();
        if !lines.is_empty() {
            let (cache, theme) = (self.cache.clone(), theme.clone());
            std::thread::spawn(move || {
                for (number, parser, text) in lines.into_iter().take_while(|_| ticket.strong_count() > 0) {
                    keep(&cache, &theme, number, parser.colour(&text, &theme));
                }
            });
        }
    }

    fn parser_for(&mut self, source: &Source, number: usize) -> Arc<Parser> {
        let in_comment = self.language != Language::Llvm && self.starts_in_comment(source, number);
        self.starts[usize::from(in_comment)]
            .get_or_insert_with(|| Parser::new(self.language, in_comment).into())
            .clone()
    }

    fn starts_in_comment(&mut self, source: &Source, number: usize) -> bool {
        for scanned in self.starts_in_comment.len()..number {
            let line = source.slice(source.line_span(scanned));
            self.starts_in_comment.push(ends_in_comment(line.as_bytes(), self.starts_in_comment[scanned - 1]));
        }
        self.starts_in_comment[number - 1]
    }
}

fn keep(cache: &Cache, theme: &Theme, number: usize, pieces: Pieces) {
    let mut cache = cache.lock().unwrap();
    if cache.len() == MAX_CACHED_LINES {
        cache.clear();
    }
    cache.insert((theme.name(), number), pieces);
}

/// syntect compiles each of its patterns when it first needs it, and all threads share them. This gets that done
/// ahead, for the patterns that the start of `source` needs.
pub fn warm_up(source: &Source) {
    const LINES: usize = 60;
    let start = Parser::new(source.language, false);
    for number in 1..=source.line_count().min(LINES) {
        let line = source.slice(source.line_span(number));
        start.clone().parse(&line[..line.floor_char_boundary(MAX_COLOURED_BYTES)], |_, _| ());
    }
}

/// Whether a block comment is open after this line of C.
fn ends_in_comment(mut line: &[u8], mut in_comment: bool) -> bool {
    let mut open_quote = None;
    loop {
        line = match (in_comment, open_quote, line) {
            (_, _, []) | (false, None, [b'/', b'/', ..]) => return in_comment,
            (false, None, [b'/', b'*', rest @ ..]) | (true, _, [b'*', b'/', rest @ ..]) => {
                in_comment = !in_comment;
                rest
            }
            (false, None, [quote @ (b'"' | b'\''), rest @ ..]) => {
                open_quote = Some(quote);
                rest
            }
            (_, Some(quote), [next, rest @ ..]) if next == quote => {
                open_quote = None;
                rest
            }
            (_, Some(_), [b'\\', _, rest @ ..]) | (_, _, [_, rest @ ..]) => rest,
        };
    }
}

#[derive(Clone)]
struct Parser {
    syntaxes: &'static SyntaxSet,
    state: ParseState,
    scopes: ScopeStack,
}

impl Parser {
    fn new(language: Language, in_comment: bool) -> Parser {
        // C starts deep in a function, where statements and declarations both parse, with braces to spare.
        let (syntaxes, name, prologue) = match language {
            Language::C | Language::SysY => (&*STOCK_SYNTAXES, "C", "void f() {{{{{{{{"),
            Language::Llvm => (&*LLVM_SYNTAX, "LLVM", ""),
        };
        let syntax = syntaxes.find_syntax_by_name(name).expect("a built-in syntax");
        let mut parser = Parser { syntaxes, state: ParseState::new(syntax), scopes: ScopeStack::new() };
        parser.parse(&format!("{prologue}{}", if in_comment { "/*" } else { "" }), |_, _| ());
        parser
    }

    fn colour(&self, line: &str, theme: &Theme) -> Pieces {
        let mut pieces = Pieces::new();
        let mut extend_to = |end: usize, style: Style| match pieces.last_mut() {
            Some((last, range)) if *last == style => range.end = end,
            last => {
                let start = last.map_or(0, |(_, range)| range.end);
                pieces.extend((start < end).then_some((style, start..end)));
            }
        };
        // Indentation has no colour, and would cost as much as any other text.
        let rest = line.trim_start_matches([' ', '\t']);
        let (indent, coloured) = (line.len() - rest.len(), &rest[..rest.floor_char_boundary(MAX_COLOURED_BYTES)]);
        self.clone().parse(coloured, |end, scopes| extend_to(indent + end, theme.scopes(scopes.as_slice())));
        extend_to(line.len(), theme.scopes(&[]));
        pieces
    }

    /// Reports where each piece of `line` ends, and its scopes. Should syntect give up, it reports no more.
    fn parse(&mut self, line: &str, mut report: impl FnMut(usize, &ScopeStack)) {
        let with_newline = format!("{line}\n");
        let changes = self.state.parse_line(&with_newline, self.syntaxes).unwrap_or_default();
        for (range, change) in ScopeRangeIterator::new(&changes, &with_newline) {
            if self.scopes.apply(change).is_err() {
                return;
            }
            if !range.is_empty() {
                report(range.end.min(line.len()), &self.scopes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::print::Tag::{self, *};

    /// Checks that the last line is covered, and that each of `expected` has its tag's colour there.
    fn check(name: &str, text: &str, expected: &[(&str, Tag)]) {
        let source = Source::from_text(name, text);
        let line = source.slice(source.line_span(source.line_count()));
        let mut highlighter = Highlighter::new(&source);
        for theme in Theme::NAMES.map(|name| Theme::named(name).unwrap()) {
            let pieces = highlighter.line(&source, &theme, source.line_count());
            assert_eq!(pieces.iter().map(|(_, range)| &line[range.clone()]).collect::<String>(), line);
            for &(word, tag) in expected {
                let at = line.find(word).unwrap();
                let piece = pieces.iter().find(|(_, range)| range.start <= at && at + word.len() <= range.end);
                assert_eq!(piece.map(|piece| piece.0), Some(theme.tag(tag)), "`{word}` in `{line}`");
            }
        }
    }

    #[test]
    fn c_has_the_colours_of_the_ir() {
        check(
            "a.sy",
            "int gcd(int m) { // 公约数",
            &[("int", Type), ("gcd", Global), ("m", Plain), ("公约数", Comment)],
        );
        check("a.c", "\t} else while (n > 10) f(n);", &[("else", Opcode), ("10", Constant), ("f", Global)]);
        check("a.c", "#define N 10", &[("#define", Opcode), ("10", Constant)]);
        check("a.c", "int a;\n\n", &[]);
    }

    #[test]
    fn llvm_has_the_colours_of_the_ir() {
        let call = [("%add", Local), ("call", Opcode), ("i32", Type), ("@f", Global), ("noundef", Keyword)];
        check("a.ll", "  %add = call i32 @f(i32 noundef -1)", &call);
        check("a.ll", "; /*\nbr label %end ; 1", &[("br", Opcode), ("%end", Label), ("; 1", Comment)]);
        check("a.ll", "if.then: ret float 1.5e+00", &[("if.then:", Label), ("1.5e+00", Constant)]);
    }

    #[test]
    fn block_comments_are_followed_from_any_distance() {
        let long = format!("/* it's\n{}int */ return", "x\n".repeat(100_000));
        check("a.c", &long, &[("int", Comment), ("return", Opcode)]);
        for closed in ["/* a */", "// /*", r#"f("\"/*");"#, "/*\n// */"] {
            check("a.c", &format!("{closed}\nint a;"), &[("int", Type)]);
        }
        for open in ["/*/", "c = '\"'; /*", "/* a */ /*"] {
            check("a.c", &format!("{open}\nint a;"), &[("int", Comment)]);
        }
    }

    #[test]
    fn lines_that_are_coloured_ahead_get_the_same_colours() {
        let source = Source::from_text("a.c", &"  int a; /* b\n c */ return 1;\n".repeat(10));
        let (theme, mut highlighter) = (Theme::named("dark").unwrap(), Highlighter::new(&source));
        highlighter.colour_ahead(&source, &theme, 5..7);
        while Arc::strong_count(&highlighter.cache) > 1 {
            std::thread::yield_now();
        }
        assert_eq!(highlighter.cache.lock().unwrap().len(), 18);
        let mut plain = Highlighter::new(&source);
        (1..=20).for_each(|it| assert_eq!(highlighter.line(&source, &theme, it), plain.line(&source, &theme, it)));
    }

    #[test]
    fn only_the_start_of_an_enormous_line_is_coloured() {
        check("a.c", &format!("int a; /* {} */ return", "数".repeat(100_000)), &[("int", Type), ("return", Plain)]);
    }
}
