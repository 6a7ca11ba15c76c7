//! A lesson on paper: Markdown with the code that each question needs, and a key.

use super::prose::Block;
use super::{Lesson, Page, Scene};
use crate::source::printable;

pub fn write(lesson: &Lesson, has_key: bool) -> String {
    let (locale, mut context) = (lesson.locale, Context::default());
    let (mut sheet, mut key) = (format!("# {}\n\n", printable(&lesson.title)), String::new());
    for (page, number) in lesson.pages.iter().zip(1..) {
        let heading = format!("{number}. {}", printable(&page.heading));
        sheet += &format!("## {}\n\n{}{}", heading.trim_end(), context.update(page), markdown(&page.opening.text));
        if let Some(question) = &page.question {
            let label = locale.pick("Answer: ", "答案：");
            sheet += &format!("{label}{}\n\n", "_".repeat(40));
            let (answer, reasons) = (question.answer.show(locale), markdown(&question.sequel.text));
            key += &format!("### {}\n\n{label}{}\n\n{reasons}", heading.trim_end(), code(&answer));
        }
    }
    if has_key {
        sheet += &format!("## {}\n\n{key}", locale.pick("Answer key", "参考答案"));
    }
    sheet.trim_end().to_owned() + "\n"
}

/// What stands in for the panes where there are none: the program, its passes and the function, as last printed.
#[derive(Default)]
pub struct Context([String; 3]);

impl Context {
    /// Those that `page` needs and that differ now.
    pub fn update(&mut self, page: &Page) -> String {
        if page.is_skipped {
            return String::new();
        }
        let Scene { timeline, .. } = &page.opening.scene;
        let (source, pipeline) = (&timeline.record.source, &timeline.record.options.pipeline);
        let passes = pipeline.recipe.passes.as_ref().map_or("-O2".to_owned(), |list| format!("--passes '{list}'"));
        let now = [
            Some(fenced(&source.text)),
            Some(code(&passes) + "\n\n"),
            page.question.as_ref().map(|question| fenced(&question.listing)),
        ];
        let mut changed = String::new();
        for (last, now) in self.0.iter_mut().zip(now) {
            if let Some(now) = now.filter(|now| now != last) {
                changed += &now;
                *last = now;
            }
        }
        changed
    }
}

pub fn markdown(text: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph(text) => format!("{}\n\n", printable(text)),
        Block::Listing(text) => fenced(text),
    };
    text.iter().map(block).collect()
}

/// A run of at least `least` backquotes that is longer than any in `text`.
fn fence_for(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(text: &str) -> String {
    let (fence, gap) = (fence_for(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", printable(text))
}

fn fenced(text: &str) -> String {
    let fence = fence_for(text, 3);
    let lines: String = text.lines().map(|line| format!("{}\n", printable(&line.replace('\t', "    ")))).collect();
    format!("{fence}\n{lines}{fence}\n\n")
}
