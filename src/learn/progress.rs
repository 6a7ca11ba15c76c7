//! How far a student has come, and what is said to each reply.

use super::answer::Fault;
use super::typed::narrow;
use super::{Lesson, Page, Part, Question};

pub struct Progress {
    pub lesson: Lesson,
    pub page: usize,
    /// For each page.
    attempts: Vec<Attempt>,
}

#[derive(Clone, Default)]
struct Attempt {
    mistakes: usize,
    is_right: bool,
    is_over: bool,
    /// In Markdown, on the last reply.
    remark: Option<String>,
}

impl Progress {
    pub fn new(lesson: Lesson) -> Progress {
        Progress { attempts: vec![Attempt::default(); lesson.pages.len()], page: 0, lesson }
    }

    pub fn current(&self) -> &Page {
        &self.lesson.pages[self.page]
    }

    pub fn is_last_page(&self) -> bool {
        self.page + 1 == self.lesson.pages.len()
    }

    pub fn asks_later(&self) -> bool {
        self.lesson.pages[self.page + 1..].iter().any(|page| page.question.is_some())
    }

    pub fn open_question(&self) -> Option<&Question> {
        self.current().question.as_ref().filter(|_| !self.attempts[self.page].is_over)
    }

    /// What follows the answer, once that is known.
    pub fn sequel(&self) -> Option<&Part> {
        Some(&self.current().question.as_ref().filter(|_| self.attempts[self.page].is_over)?.sequel)
    }

    pub fn remark(&self) -> Option<&str> {
        self.attempts[self.page].remark.as_deref()
    }

    /// Takes an answer to the open question, or `?` to be told it.
    pub fn reply(&mut self, typed: &str) {
        let Some(Question { answer, vocabulary, .. }) = self.open_question().filter(|_| !typed.trim().is_empty())
        else {
            return;
        };
        let (locale, mistakes) = (self.lesson.locale, self.attempts[self.page].mistakes);
        let shown = answer.show(locale);
        let verdict = answer.check(typed, vocabulary, mistakes > 0, locale);
        let is_wrong = matches!(verdict, Err(Fault::Wrong(_)));
        let (is_right, is_over, remark) = match verdict {
            _ if narrow(typed).trim() == "?" => {
                (false, true, locale.pick(format!("The answer is `{shown}`."), format!("答案是 `{shown}`。")))
            }
            Ok(()) => (true, true, locale.pick(format!("✓ Right: `{shown}`."), format!("✓ 正确：`{shown}`。"))),
            Err(Fault::Unclear(why)) => (false, false, format!("✗ {why}")),
            Err(Fault::Wrong(fault)) => {
                (false, false, locale.pick(format!("✗ Not yet. {fault}"), format!("✗ 还不对。{fault}")))
            }
        };
        let mistakes = mistakes + usize::from(is_wrong && !is_over);
        self.attempts[self.page] = Attempt { mistakes, is_right, is_over, remark: Some(remark) };
    }

    pub fn score(&self) -> String {
        let asked = self.lesson.pages.iter().filter(|page| page.question.is_some()).count();
        let right = self.attempts.iter().filter(|it| it.is_right).count();
        let at_once = self.attempts.iter().filter(|it| it.is_right && it.mistakes == 0).count();
        self.lesson.locale.pick(
            format!("The lesson is over: {right} of {asked} right, {at_once} at the first try."),
            format!("本课结束：共 {asked} 题，答对 {right} 题，其中 {at_once} 题一次答对。"),
        )
    }
}
