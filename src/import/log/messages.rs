//! What a compiler writes between its dumps: warnings, remarks, and its own output. All but remarks become notices.

use super::banner::Banner;
use crate::import::history::History;
use crate::import::remarks::Remarks;
use crate::source::{Diagnostic, Span};

const MOST_NOTICES: usize = 12;
const MOST_BYTES_EACH: usize = 1 << 16;

/// How the lines start with which `-debug-pass-manager` keeps its accounts.
const CHATTER: [&str; 4] =
    ["Running analysis: ", "Invalidating analysis: ", "Clearing all analysis", "Skipping pass: "];

#[derive(Default)]
pub struct Messages {
    /// Since the last banner.
    latest: String,
    remarks: Remarks,
    first_line: u32,
    count: usize,
    first_left_out: u32,
}

impl Messages {
    pub fn take(&mut self, line: &str, number: u32) {
        let start = line.trim_start();
        if start.is_empty() || CHATTER.iter().any(|it| start.starts_with(it)) {
            return;
        }
        if self.remarks.take(line, number) {
            // These lead to the remark's place.
            while let Some(last) = self.latest.lines().next_back().filter(|it| it.starts_with("In file included from "))
            {
                self.latest.truncate(self.latest.len() - last.len() - 1);
            }
            return;
        }
        if self.latest.is_empty() {
            self.first_line = number;
        }
        if self.latest.len() < MOST_BYTES_EACH {
            self.latest.extend([line, "\n"]);
        }
    }

    pub fn take_latest(&mut self) -> String {
        std::mem::take(&mut self.latest)
    }

    /// Makes a notice of what has come since the last banner.
    pub fn report(&mut self, file: &str, next: Option<&Banner>, history: &mut History) {
        history.remarks.extend(self.remarks.drain());
        if self.latest.is_empty() {
            return;
        }
        let text = self.take_latest();
        self.count += 1;
        if self.count == MOST_NOTICES + 1 {
            self.first_left_out = self.first_line;
        }
        if self.count <= MOST_NOTICES {
            let when = next.map_or("after the last dump".to_owned(), |it| format!("ahead of {}", it.describe()));
            let first = text.lines().next().unwrap_or_default().trim();
            let message = format!("{file}:{}: {}", self.first_line, &first[..first.floor_char_boundary(200)]);
            let notice = Diagnostic::notice(Span::NONE, message);
            let rest = if text.lines().count() > 1 { text.as_bytes() } else { b"" };
            history.editor().notice(notice.quoting(&format!("the compiler wrote, {when}"), rest));
        }
    }

    pub fn finish(&mut self, file: &str, history: &mut History) {
        self.report(file, None, history);
        if self.count > MOST_NOTICES {
            let (line, more) = (self.first_left_out, self.count - MOST_NOTICES);
            let message = format!("{file}:{line}: other output, here and later, is not quoted ({more} in all)");
            history.editor().notice(Diagnostic::notice(Span::NONE, message));
        }
    }
}
