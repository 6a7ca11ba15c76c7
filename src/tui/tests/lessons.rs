//! Lessons on screen.

use crossterm::event::MouseEventKind;

use super::{LARGE, SMALL, User};
use crate::learn::{self, BuiltIn, Lesson, Locale, Setting};

fn lesson(index: usize, locale: Locale) -> Lesson {
    learn::rehearse(&BuiltIn::all(locale)[index].source(), &Setting::default(), locale).unwrap()
}

impl User {
    pub fn takes_lesson(index: usize, locale: Locale, size: (u16, u16)) -> User {
        User::with(size, |app| app.open_lesson(lesson(index, locale)))
    }
}

#[test]
fn every_lesson_plays_to_its_end_on_a_small_screen_with_a_wrong_answer_before_each_right_one() {
    for index in 0..BuiltIn::all(Locale::English).len() {
        let (mut user, pages) =
            (User::takes_lesson(index, Locale::English, SMALL), lesson(index, Locale::English).pages);
        for (number, page) in (1..).zip(&pages) {
            user.sees(&format!(" {number}/{} ", pages.len()));
            if let Some(question) = &page.question {
                user.types_ahead("98765\n").sees("✗ Not yet");
                user.types_ahead(&(question.answer.show(Locale::English) + "\n")).settles().misses("answer>");
            }
            while user.screen().contains("Space more text") {
                user.types(" ");
            }
            user.types(" ");
        }
        let asked = pages.iter().filter(|page| page.question.is_some()).count();
        user.sees(&format!("{asked} of {asked} right, 0 at the first try"));
    }
}

#[test]
fn the_mouse_scrolls_a_lesson_and_returns_to_its_answer() {
    let mut user = User::takes_lesson(3, Locale::English, LARGE);
    user.types("\x1b").sees("Space answer").clicks("answer>").types("n").sees("answer> n");
    user.terminal.backend_mut().resize(40, 14);
    let (column, row) = user.types("\x08").find("mem2reg turns");
    user.mouses(MouseEventKind::ScrollDown, column, row).misses("mem2reg turns");
    user.mouses(MouseEventKind::ScrollUp, column, row).sees("mem2reg turns");
}
