//! 100,000 random keys and clicks, on every kind of thing that the screen opens and at any size up to 300x100.
//!
//! As on a real terminal, the gestures that arrive together are all handled before the next frame, and before any
//! worker answers. `PHISCOPE_SEED=7` makes other gestures.

use std::collections::BTreeSet;
use std::path::Path;

use clap::ValueEnum;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use fastrand::Rng;
use unicode_width::UnicodeWidthStr;

use super::imported::DUMPS;
use super::{LARGE, User};
use crate::debugger::command;
use crate::draw::depth::Depth;
use crate::learn::{BuiltIn, Locale};
use crate::samples::SAMPLES;
use crate::tui::app::App;
use crate::tui::workers::Message;
use crate::tui::{Looks, Preset, keys};

const GESTURES: usize = 100_000;
const LARGEST: (u16, u16) = (300, 100);
const LONGEST_BURST: usize = 40;

#[test]
fn no_gesture_breaks_the_screen_on_a_program() {
    let mut users: Vec<User> = SAMPLES.iter().map(|sample| User::opens(sample.name, LARGE)).collect();
    users.push(User::opens_text("宽.sy", WIDE));
    users.push(User::opens_text("wrong.ll", WRONG));
    users.push(User::opens_text("aside.ll", include_str!("../../../tests/files/dialect/set_aside.ll")));
    users.push(User::opens_text("data.c", "int g;"));
    assert!(torment(users, GESTURES / 2).is_superset(&["program", "prompt", "window", "zoom"].into()));
}

#[test]
fn no_gesture_breaks_the_screen_on_a_lesson_or_dumps() {
    let lessons = (0..BuiltIn::all(Locale::English).len()).zip([Locale::English, Locale::Chinese].into_iter().cycle());
    let mut users: Vec<User> = lessons.map(|(index, locale)| User::takes_lesson(index, locale, LARGE)).collect();
    users.extend(DUMPS.map(|dumps| User::opens_dumps(dumps, LARGE)));
    users.push(User::with(LARGE, App::offer_samples));
    assert!(torment(users, GESTURES / 2).is_superset(&["answer", "program", "prompt", "window", "zoom"].into()));
}

const WIDE: &str =
    "// 最大公约数\nint main() {\n\tint n = 3; // 计数器\n\twhile (n) n = n - 1;\n\tputf(\"完成\\n\");\n}";
const WRONG: &str = "define i32 @\"函数\"(i1 %c) {\n\"入口\":\n br i1 %c, label %a, label %b\na:\n %x = add i32 1, 2\n \
                     br label %b\nb:\n %p = phi i32 [ 1, %a ]\n ret i32 %x\n}";

/// Shares the gestures among `users`, and says which states of the screen were drawn.
fn torment(users: Vec<User>, gestures: usize) -> BTreeSet<&'static str> {
    let seed = std::env::var("PHISCOPE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, mut states) = (Rng::with_seed(seed), BTreeSet::new());
    let (share, scratch) = (gestures.div_ceil(users.len()), tempfile::tempdir().unwrap());
    for mut user in users {
        user.app.adopt(looks(&mut random));
        let mut made = 0;
        while made < share {
            let area = user.terminal.backend().buffer().area;
            let burst: Vec<Event> = (0..random.usize(1..=LONGEST_BURST))
                .flat_map(|_| gesture(&mut random, area.width, area.height))
                .collect();
            made += burst.len();
            for event in burst {
                keep_files_in(&mut user.app, scratch.path());
                user.app.handle(Message::Terminal(event));
                if user.app.exit.take().is_some() && user.app.latest_source.is_none() {
                    user.app.offer_samples();
                }
            }
            if random.usize(..3) == 0 {
                let (width, height) = size(&mut random);
                user.terminal.backend_mut().resize(width, height);
            }
            user.settle();
            check_cells(&user);
            states.extend(state(&user.app));
        }
        user.terminal.backend_mut().resize(LARGE.0, LARGE.1);
        user.types("\x1b\x1b\x1b?").sees("Move through time");
    }
    states
}

fn looks(random: &mut Rng) -> Looks {
    let depth = random.choice([Depth::True, Depth::Indexed, Depth::Basic, Depth::None]).unwrap();
    let layout = *random.choice(Preset::value_variants()).unwrap();
    Looks { depth, layout, is_ascii: random.usize(..4) == 0, ..Looks::default() }
}

/// Mistakes in arithmetic hide among the small sizes, which are also the quickest to draw.
fn size(random: &mut Rng) -> (u16, u16) {
    match random.usize(..20) {
        0 => (1, 1),
        1 => LARGEST,
        2..8 => (random.u16(1..16), random.u16(1..10)),
        8..15 => (random.u16(1..100), random.u16(1..30)),
        _ => (random.u16(1..=LARGEST.0), random.u16(1..=LARGEST.1)),
    }
}

fn gesture(random: &mut Rng, width: u16, height: u16) -> Vec<Event> {
    use KeyCode::{
        BackTab, Backspace, Char, Delete, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up,
    };
    use MouseEventKind::{Drag, Moved, ScrollDown, ScrollLeft, ScrollRight, ScrollUp};
    let key = |code: KeyCode| Event::Key(code.into());
    let mouse = |random: &mut Rng, kind| {
        // Just after a resize, the mouse may be outside what was drawn.
        let (column, row) = (random.u16(..=width), random.u16(..=height));
        Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
    };
    match random.usize(..100) {
        0..45 => {
            let letters = keys::actions(false).chain(keys::actions(true)).filter_map(|(name, _)| name.parse().ok());
            vec![key(Char(random.choice(letters.collect::<Vec<char>>()).unwrap()))]
        }
        45..52 => vec![key(Char(random.choice("  ))(%,中？é\u{301}".chars().collect::<Vec<_>>()).unwrap()))],
        52..64 => vec![key(random.choice([Enter, Esc]).unwrap())],
        64..76 => {
            let others = [Up, Down, Left, Right, PageUp, PageDown, Home, End, Tab, BackTab, Backspace, Delete];
            vec![key(random.choice(others).unwrap())]
        }
        76..79 => {
            let modifiers = random.choice([KeyModifiers::CONTROL, KeyModifiers::ALT]).unwrap();
            vec![Event::Key(KeyEvent::new(Char(random.lowercase()), modifiers))]
        }
        79 => {
            [Esc, Char(':')].into_iter().chain(command_line(random).chars().map(Char)).chain([Enter]).map(key).collect()
        }
        80..92 => vec![mouse(random, MouseEventKind::Down(MouseButton::Left))],
        _ => {
            let [drag, up] = [Drag, MouseEventKind::Up].map(|kind| kind(MouseButton::Left));
            let kind = random.choice([drag, drag, up, Moved, ScrollUp, ScrollDown, ScrollLeft, ScrollRight]).unwrap();
            vec![mouse(random, kind)]
        }
    }
}

/// A form that help lists, with one of each of its alternatives and some number.
fn command_line(random: &mut Rng) -> String {
    let (form, _) = random.choice(command::usage().collect::<Vec<_>>()).unwrap();
    let number = random.usize(..300).to_string();
    let form = form.replace(['[', ']'], "").replace("...", "").replace("112", &number).replace('N', &number);
    let words = form.split(' ').map(|word| random.choice(word.split('|').collect::<Vec<_>>()).unwrap());
    words.collect::<Vec<_>>().join(" ")
}

/// `save` would write wherever the letters happened to lead.
fn keep_files_in(app: &mut App, folder: &Path) {
    if let Some(prompt) = app.prompt.as_mut().filter(|prompt| prompt.input.value().trim_start().starts_with("save")) {
        prompt.input = format!("save {}", folder.join("place.phi").display()).into();
    }
}

/// No cell holds a control character, and no wide one sticks out of its row.
fn check_cells(user: &User) {
    let buffer = user.terminal.backend().buffer();
    for row in buffer.content.chunks(buffer.area.width.into()) {
        let unusual = row.iter().enumerate().filter(|(_, cell)| !matches!(cell.symbol().as_bytes(), [b' '..=b'~']));
        for (column, cell) in unusual {
            let is_whole = cell.symbol().width() == 1 || column + 1 < row.len();
            assert!(is_whole && !cell.symbol().contains(char::is_control), "{cell:?} on\n{}", user.screen());
        }
    }
}

fn state(app: &App) -> impl Iterator<Item = &'static str> {
    let states = [
        ("answer", app.is_answering()),
        ("program", app.is_stepping()),
        ("prompt", app.prompt.is_some()),
        ("window", app.popup.is_some()),
        ("zoom", app.arrangement.is_zoomed),
    ];
    states.into_iter().filter(|state| state.1).map(|state| state.0)
}
