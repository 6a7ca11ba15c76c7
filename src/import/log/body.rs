//! Gathers the lines of one dump. Nothing marks the end of most dumps, so each line is judged by where it stands.

use super::banner::Banner;
use super::loop_end;
use crate::import::Unit;
use crate::import::verbatim::is_unfinished;
use crate::ir::Set;
use crate::ir::read::lexer::{self, Kind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    Nothing,
    Module,
    Functions,
    Loop,
    Machine,
}

#[derive(Default)]
pub struct Body {
    /// Other output within it leaves a blank line, so that its lines keep their numbers.
    text: String,
    /// The blank lines that are due if more text comes.
    blanks: usize,
    form: Form,
    state: State,
    unit: Option<Unit>,
    /// Attribute groups and metadata come last in a module.
    has_reached_the_tail: bool,
    /// The labels of a loop's dump, which has an exit block once for each edge that leads there.
    labels: Set<String>,
    is_in_repeated_block: bool,
    /// LLVM says what leads to each block of a loop, which tells its labels from other output. A person does not.
    has_predecessors: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Between functions.
    #[default]
    Outside,
    /// In a function, a loop or a machine function.
    Inside,
    /// In an initialiser of several lines.
    Continuing,
    Over,
    /// In a dump that cannot be read.
    Skipping,
}

impl Body {
    pub fn begin(&mut self, banner: &Banner, is_unreadable: bool) {
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        let state = match banner.event.has_dump() {
            true if is_unreadable => State::Skipping,
            true => State::Outside,
            false => State::Over,
        };
        *self = Body { text, state, unit: banner.unit, ..Body::default() };
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn form(&self) -> Form {
        self.form
    }

    pub fn module_name(&self) -> Option<&str> {
        self.text.trim_start().strip_prefix("; ModuleID = ")?.lines().next()
    }

    /// No more lines belong to it.
    pub fn end(&mut self) {
        self.has_reached_the_tail |= self.state == State::Outside;
        if self.state != State::Inside || self.form == Form::Loop {
            self.state = State::Over;
        }
    }

    /// Takes `line`, if it is the dump's.
    pub fn take(&mut self, line: &str) -> bool {
        let is_blank = line.trim_ascii().is_empty();
        let is_own = match self.state {
            State::Skipping => return !line.starts_with("error"),
            State::Over => return is_blank,
            _ if is_blank => false,
            State::Outside => self.take_outside(line),
            State::Continuing => {
                self.state = if is_unfinished(line) { State::Continuing } else { State::Outside };
                true
            }
            State::Inside => self.take_inside(line),
        };
        if is_own && !self.is_repeated(line) {
            self.text.extend(std::iter::repeat_n('\n', std::mem::take(&mut self.blanks)));
            self.text.push_str(line);
            self.text.push('\n');
        } else {
            self.blanks += 1;
        }
        is_own || is_blank
    }

    fn is_repeated(&mut self, line: &str) -> bool {
        if self.form == Form::Loop && !line.starts_with([' ', '\t']) {
            self.has_predecessors |= line.contains("; preds = ");
            self.is_in_repeated_block = is_label(line) && !self.labels.insert(line.to_owned());
        }
        self.is_in_repeated_block
    }

    fn take_outside(&mut self, line: &str) -> bool {
        const MODULE_WORDS: [&str; 4] = ["target ", "source_filename", "module asm ", "uselistorder"];
        let is_first = self.form == Form::Nothing;
        let (form, state) = match line.as_bytes()[0] {
            _ if line.starts_with("; ModuleID") && !is_first => {
                // The compiler's own output, on the same stream.
                self.end();
                return false;
            }
            _ if line.starts_with("; ModuleID") => (Form::Module, State::Outside),
            _ if is_first && line.starts_with("# Machine code for function ") => (Form::Machine, State::Inside),
            _ if is_first && (line.starts_with("; Preheader:") || line.starts_with("; Loop:")) => {
                (Form::Loop, State::Inside)
            }
            // A loop with no preheader has no heading either.
            _ if is_first && is_label(line) && (line.contains("; preds = ") || self.may_be_of_a_loop(line)) => {
                (Form::Loop, State::Inside)
            }
            b';' => (self.form, State::Outside),
            b'd' if line.starts_with("define") && line.contains('@') => {
                (Form::Functions, if line.trim_end().ends_with('}') { State::Outside } else { State::Inside })
            }
            b'd' if line.starts_with("declare") && line.contains('@') => (Form::Functions, State::Outside),
            b'@' | b'%' | b'$' if line.contains('=') && !line[1..].starts_with(' ') => {
                (Form::Module, if is_unfinished(line) { State::Continuing } else { State::Outside })
            }
            _ if !is_first
                && ((line.starts_with(['!', '^']) && line.contains(" = ")) || line.starts_with("attributes #")) =>
            {
                self.has_reached_the_tail = true;
                (self.form, State::Outside)
            }
            _ if MODULE_WORDS.iter().any(|word| line.starts_with(word)) => (Form::Module, State::Outside),
            _ => {
                // The legacy call-graph printer says this of the node that stands for all external callers.
                self.has_reached_the_tail |= line == "Printing <null> Function";
                return line == "Printing <null> Function";
            }
        };
        if is_first || form == Form::Module {
            self.form = form;
        }
        self.state = state;
        true
    }

    /// LLVM 15 to 18 head a loop's dump as they do a function's.
    fn may_be_of_a_loop(&self, label: &str) -> bool {
        matches!(self.unit, Some(Unit::Loop | Unit::Function)) && label.trim_end().ends_with(':')
    }

    fn take_inside(&mut self, line: &str) -> bool {
        const WITHOUT_RESULT: [&str; 8] = ["store", "br", "ret", "call", "tail", "switch", "unreachable", "move"];
        match self.form {
            Form::Machine => {
                if line.starts_with("# End machine code") {
                    self.state = State::Over;
                }
                line.starts_with([' ', '\t']) || !(is_message(line) || super::Crash::starts_at(line))
            }
            Form::Loop => {
                let is_own = line.starts_with("  ") || line.starts_with("; Loop:") || line.starts_with("; Exit blocks");
                let is_own = is_own || (is_label(line) && (line.contains("; ") || self.text.ends_with("Preheader:\n")));
                let is_bare = line.starts_with('\t') || (is_label(line) && line.trim_end().ends_with(':'));
                let is_own = is_own || (is_bare && !self.has_predecessors);
                self.state = if is_own { State::Inside } else { State::Over };
                is_own
            }
            _ if line.trim_ascii_start().starts_with('}') => {
                let is_alone = self.form == Form::Functions && self.unit == Some(Unit::Function);
                self.state = if is_alone { State::Over } else { State::Outside };
                true
            }
            _ if line.starts_with([' ', '\t']) => !is_excerpt(line),
            _ => {
                line.starts_with(['%', ';', '{', ']'])
                    || (is_label(line) && !is_message(line))
                    || line.split([' ', '\t']).next().is_some_and(|word| WITHOUT_RESULT.contains(&word))
            }
        }
    }

    /// Whether `line` shows that the log is one of `-print-changed=diff` or `=cdiff`.
    pub fn starts_a_diff(&self, line: &str) -> bool {
        let is_marked = |rest: &str| rest.starts_with("# Machine code") || rest.starts_with("  %") || is_label(rest);
        self.text.is_empty()
            && self.state == State::Outside
            && (line.starts_with("*** IR for function ")
                || (self.blanks <= 1 && line.strip_prefix([' ', '+', '-']).is_some_and(is_marked)))
    }

    /// Whether `line`, which ends the log and has no newline, is only the start of one.
    pub fn breaks_off(&self, line: &str) -> bool {
        match self.state {
            _ if line.contains("***") || matches!(line.trim_matches([';', '#', ' ']), "*" | "**") => true,
            State::Over | State::Skipping => false,
            _ if self.form == Form::Machine => !line.starts_with("# End machine code"),
            State::Inside if self.form == Form::Loop => {
                line.starts_with([' ', '\t']) && !loop_end::lacks_nothing(&format!("{}{line}", self.text))
            }
            State::Inside => line.trim() != "}",
            _ => line.starts_with(['@', '%', '!', ';', 'd', 'a']) && !line.ends_with(['}', ')']),
        }
    }

    /// Whether it ends within a function.
    pub fn is_open(&self) -> bool {
        self.state == State::Inside && self.form != Form::Loop
    }

    /// Whether a function names a group of attributes, which a whole module would have at its end.
    pub fn has_attributes(&self) -> bool {
        self.text.lines().any(|line| line.starts_with("define") && line.contains(" #"))
    }

    /// Whether it can be all there, though no banner follows.
    pub fn is_whole(&self) -> bool {
        match self.form {
            _ if self.is_open() => false,
            Form::Loop => loop_end::is_whole(&self.text),
            _ if self.has_reached_the_tail || matches!(self.state, State::Over | State::Skipping) => true,
            Form::Nothing => false,
            Form::Module => self.text.contains("\ndefine") && !self.has_attributes(),
            _ => true,
        }
    }
}

fn is_label(line: &str) -> bool {
    let Some(first) = lexer::scan(line).next().filter(|it| it.kind == Kind::Label && it.span.start == 0) else {
        return false;
    };
    let rest = &line[first.span.end as usize..];
    rest.is_empty() || rest.starts_with([' ', '\t', ';'])
}

fn is_message(line: &str) -> bool {
    ["warning: ", "remark: ", "note: ", "error: "].iter().any(|kind| line.contains(kind))
}

/// A line of the source that clang quotes under a message, as in `  3 | int x;`.
fn is_excerpt(line: &str) -> bool {
    line.bytes().find(|byte| !matches!(byte, b' ' | b'0'..=b'9')) == Some(b'|')
}
