//! A lesson on paper: Markdown with the code that each question needs, and a key. Skipped pages are left out of both.

use std::sync::Arc;

use super::prose::{Block, code, fence_for};
use super::{Lesson, Locale, Page, Scene};
use crate::source::{Diagnostic, Span, printable};

/// Markdown has no way of its own to start a page.
const PAGE_BREAK: &str = r#"<div style="break-before: page"></div>"#;

pub fn write(lesson: &Lesson, has_sheet: bool, has_key: bool) -> String {
    let (locale, mut context) = (lesson.locale, Context::default());
    let (mut sheet, mut key, mut last_asked) = (String::new(), String::new(), None);
    for (page, number) in lesson.pages.iter().filter(|page| page.misfit.is_none()).zip(1..) {
        let (heading, scene) = (format!("{number}. {}", printable(&page.heading)), &page.opening.scene);
        if context.lacks_code_of(page) && last_asked.is_some_and(|asked| is_later(scene, asked)) {
            let advice = locale.pick(
                "Answer the questions so far before you read on: the next listing may give them away.",
                "请先答完前面的题再往下看：后面的代码可能透露答案。",
            );
            sheet += &format!("*{advice}*\n\n{PAGE_BREAK}\n\n");
        }
        let (listings, text) = (context.update(page, locale), markdown(&page.opening.text));
        sheet += &format!("## {}\n\n{listings}{text}", heading.trim_end());
        if let Some(question) = &page.question {
            let label = locale.pick("Answer: ", "答案：");
            sheet += &format!("{label}{}\n\n", "_".repeat(40));
            let asked = markdown(page.opening.text.iter().rfind(|block| matches!(block, Block::Paragraph(_))));
            let (answer, reasons) = (code(&question.answer.show(locale)), markdown(&question.sequel.text));
            key += &format!("### {}\n\n{asked}{label}{answer}\n\n{reasons}", heading.trim_end());
            last_asked = Some(scene);
        }
    }
    let key = format!("## {}\n\n{key}", locale.pick("Answer key", "参考答案"));
    let parts = match (has_sheet, has_key) {
        (true, true) => format!("{sheet}{PAGE_BREAK}\n\n{key}"),
        (true, false) => sheet,
        (false, _) => key,
    };
    format!("# {}\n\n{parts}", printable(&lesson.title)).trim_end().to_owned() + "\n"
}

fn is_later(scene: &Scene, other: &Scene) -> bool {
    Arc::ptr_eq(&scene.timeline, &other.timeline) && scene.position.step > other.position.step
}

/// What the teacher should know of a worksheet, and it does not say itself.
pub fn notices(lesson: &Lesson) -> Vec<Diagnostic> {
    let left_out = lesson.pages.iter().zip(1..).filter_map(|(page, number)| {
        let (heading, why) = (&page.heading, page.misfit.as_ref()?);
        Some(lesson.locale.pick(
            format!(
                "the lesson's page {number}, \"{heading}\", is left out, since it does not fit the program: {why}."
            ),
            format!("本课第 {number} 页“{heading}”不适用于这个程序，已跳过：{why}。"),
        ))
    });
    let no_input = lesson.pages.iter().any(|page| page.misfit.is_none() && page.lacks_input).then(|| {
        let english = "the program reads its input, and the answers are for an empty one; `--input FILE` gives another";
        lesson.locale.pick(english, "程序会读取输入，答案是按空输入算出的；可用 `--input 文件` 提供输入").to_owned()
    });
    left_out.chain(no_input).map(|message| Diagnostic::notice(Span::NONE, message)).collect()
}

/// What stands in for the panes where there are none, each as last printed.
#[derive(Default)]
pub struct Context {
    program: String,
    pipeline: String,
    code: String,
    cfg: String,
}

impl Context {
    fn lacks_code_of(&self, page: &Page) -> bool {
        page.question.as_ref().is_some_and(|question| question.listing.code != self.code)
    }

    /// Those that `page` needs and that differ now.
    pub fn update(&mut self, page: &Page, locale: Locale) -> String {
        if page.misfit.is_some() {
            return String::new();
        }
        let (record, mut changed) = (&page.opening.scene.timeline.record, String::new());
        if renew(&mut self.program, &record.source.text) {
            changed += &format!("{}\n\n{}", locale.pick("The program:", "程序："), fenced(&self.program));
        }
        if renew(&mut self.pipeline, record.options.pipeline.recipe.passes.as_deref().unwrap_or("-O2")) {
            let list = code(&self.pipeline);
            changed += &locale.pick(format!("The pipeline is {list}.\n\n"), format!("pass 流水线是 {list}。\n\n"));
        }
        let Some(listing) = page.question.as_ref().map(|question| &question.listing) else { return changed };
        if renew(&mut self.code, &listing.code) {
            changed += &format!("{}\n\n{}", listing.caption, fenced(&self.code));
        }
        if listing.cfg.as_ref().is_some_and(|cfg| renew(&mut self.cfg, cfg)) {
            changed += &format!("{}\n\n{}", locale.pick("The function's CFG:", "函数的 CFG："), fenced(&self.cfg));
        }
        changed
    }
}

/// Says whether `last` was different.
fn renew(last: &mut String, now: &str) -> bool {
    let differs = last != now;
    now.clone_into(last);
    differs
}

pub fn markdown<'a>(text: impl IntoIterator<Item = &'a Block>) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph(text) => format!("{}\n\n", printable(text)),
        Block::Table(rows) => lines(rows) + "\n",
        Block::Listing(text) => fenced(text),
    };
    text.into_iter().map(block).collect()
}

fn lines(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", printable(&line.replace('\t', "    ")))).collect()
}

fn fenced(text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}\n{}{fence}\n\n", lines(text))
}
