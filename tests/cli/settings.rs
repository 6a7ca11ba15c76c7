//! Themes, colour depths, ASCII, layouts and the settings file.

use std::fs;

use vt100::{Cell, Color, Screen};

use crate::terminal::Terminal;
use crate::{Outcome, phiscope};

const GCD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/gcd.c");
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/settings/version-1.toml");
const DARK: Color = Color::Rgb(0x14, 0x17, 0x1f);
const LIGHT: Color = Color::Rgb(0xfc, 0xfc, 0xfa);
const PLUM: &str = "<plist><dict><key>settings</key><array><dict><key>settings</key><dict>\
                    <key>background</key><string>#301030</string></dict></dict></array></dict></plist>";

/// Draws the CFG in a batch, with `bytes` as the file that `flag` names.
fn check(flag: &str, bytes: &[u8]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my file");
    fs::write(&path, bytes).unwrap();
    phiscope(&["debug", GCD, "--batch", "-x", "next", "-x", "print cfg", flag, path.to_str().unwrap()])
}

fn cells(screen: &Screen) -> impl Iterator<Item = &Cell> {
    (0..45).flat_map(move |row| (0..160).filter_map(move |column| screen.cell(row, column)))
}

/// The characters that `is_chosen` picks, row after row.
fn text_where(screen: &Screen, is_chosen: impl Fn(&Cell) -> bool) -> String {
    cells(screen).filter(|cell| is_chosen(cell)).map(Cell::contents).collect()
}

fn background(colour: Color) -> impl Fn(&Screen) -> bool {
    move |screen| screen.cell(1, 0).unwrap().bgcolor() == colour
}

fn at(row: u16, column: u16, sign: &str) -> impl Fn(&Screen) -> bool {
    move |screen| screen.cell(row, column).unwrap().contents() == sign
}

#[test]
fn a_file_of_version_1_keeps_its_meaning() {
    let mut terminal = Terminal::start(&[GCD, "--settings", VERSION_1]);
    terminal.sees("the end of lower").sees("Space/N pass").shows(background(LIGHT));
    terminal.shows(|screen| screen.contents().is_ascii() && !screen.contents().contains("ARMv7"));
    terminal.types("n ").sees("the end of mem2reg").types("\x1b[15~").sees(" gvn ");
    terminal.types("?").sees("From your settings").sees(":goto gvn");
}

#[test]
fn flags_win_over_the_file() {
    let flags = ["--theme", "dark", "--no-ascii", "--layout", "default"];
    let mut terminal = Terminal::start_with(&[&[GCD][..], &flags].concat(), &[("PHISCOPE_SETTINGS", VERSION_1)]);
    terminal.sees("Space/N pass").sees("┌ 7 ARMv7").shows(background(DARK));
}

#[test]
fn settings_and_themes_are_found_in_the_usual_folder_and_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let (folder, text) = (home.path().join("phiscope"), "theme = 'plum'\nfont = 3\n[keys]\nq = 'none'\nQ = 'quit'\n");
    fs::create_dir_all(folder.join("themes")).unwrap();
    fs::write(folder.join("themes/plum.tmTheme"), PLUM).unwrap();
    fs::write(folder.join("settings.toml"), text).unwrap();
    let variables = [("XDG_CONFIG_HOME", home.path().to_str().unwrap()), ("COLORTERM", "truecolor")];
    let (mut terminal, plum) = (Terminal::start_with(&[GCD], &variables), Color::Rgb(0x30, 0x10, 0x30));
    terminal.sees("there is no setting `font`").sees("Q quit").shows(background(plum));
    terminal.types("qt").shows(background(DARK)).types("t").shows(background(LIGHT));
    terminal.types("t").sees("theme: high-contrast").types("t").sees("theme: colour-blind");
    assert!(terminal.types("t").shows(background(plum)).types("Q").ends_restored().success());
    assert_eq!(fs::read_to_string(folder.join("settings.toml")).unwrap(), text);
}

#[test]
fn the_printed_defaults_are_settings_even_with_every_key_uncommented() {
    let (printed, plain) = (phiscope(&["settings"]).succeeds(), check("--settings", b""));
    assert!(printed.contains("settings.toml") && printed.contains("# \"n\" = \"next-pass\""), "{printed}");
    assert_eq!(check("--settings", printed.replace("\n# \"", "\n\"").as_bytes()), plain);
    assert!(!plain.succeeds().is_ascii());
}

#[test]
fn crlf_a_byte_order_mark_and_gbk_comments_change_nothing() {
    let clean = check("--settings", b"version = 1\nascii = true\ncolors = 256\n");
    assert_eq!(check("--settings", b"\xef\xbb\xbfversion = 1\r\nascii = true # \xd6\xd0\xce\xc4\x81\x5c\r\n"), clean);
    assert!(clean.succeeds().is_ascii());
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let cases = [
        ("version = 2\ntheme = [1]", ":1:11", "of version 2, and this phiscope reads version 1"),
        ("version = '1'", ":1:11", "write `version = 1`"),
        ("= 1", ":1:1", "in the settings"),
        ("\ntheme = dark", ":2:9", "in the settings"),
        ("\ntheme = 'drak'", ":2:9", "there is no theme `drak`"),
        ("\nascii = 'yes'", ":2:9", "expected a boolean"),
        ("\ncolors = 8", ":2:10", "auto, truecolor, 256, 16, none"),
        ("\nlayout = 'wide'", ":2:10", "default, teaching, back-end, diff"),
        ("[keys]\nAlt-x = 'quit'", ":2:1", "there is no key `Alt-x`"),
        ("[keys]\nCtrl-c = 'none'", ":2:1", "cannot be changed"),
        ("[keys]\ntheme = 'light'", ":2:1", "belongs above"),
        ("[keys]\nF5 = 'up'\nf5 = 'down'", ":3:1", "bound twice"),
        ("[keys]\nx = 'fly'", ":2:5", "there is no action `fly`"),
        ("[keys]\nx = 'print ir'", ":2:5", "write \":print ir\""),
        ("[keys]\nx = ':fly'", ":2:5", "there is no command `fly`"),
    ];
    for (text, place, message) in cases {
        check("--settings", text.as_bytes()).fails(2, &[place, message]);
    }
    check("--settings", b"\nfont = 3").fails(0, &["notice: there is no setting `font`", ":2:1"]);
    check("--settings", &[b'#'; 2 << 20]).fails(2, &["over the limit of 1 MiB"]);
    check("--settings", format!("a = {}", "[".repeat(100_000)).as_bytes()).fails(2, &[":1:"]);
    phiscope(&[GCD, "--settings", "missing.toml"]).fails(2, &["cannot read the settings file missing.toml"]);
}

#[test]
fn a_bad_theme_is_refused() {
    let cases = [
        ("{}".to_owned(), "it is not XML"),
        (PLUM[..60].to_owned(), "cut short"),
        ("<plist><dict></dict></plist>".to_owned(), "cannot be used as a theme"),
        ("<plist>\n<dict>\n</array>".to_owned(), "on line 3"),
        ("<array>".repeat(100_000), "nested more than 64 deep"),
        ("<array><!--</array>-->".repeat(65), "nested more than 64 deep"),
    ];
    cases.iter().for_each(|(text, message)| check("--theme", text.as_bytes()).fails(2, &[message]));
    check("--theme", format!("\u{feff}{PLUM}\r\n").as_bytes()).succeeds();
    for name in ["high-contrast", "colour-blind", "color-blind", "colorblind"] {
        phiscope(&["debug", GCD, "--batch", "--theme", name]).succeeds();
    }
}

#[test]
fn colours_follow_the_terminal() {
    let cases: [(&[&str], _, _); 6] = [
        (&[], ("COLORTERM", "truecolor"), DARK),
        (&[], ("TERM", "screen-256color"), Color::Idx(234)),
        (&[], ("TERM", "linux"), Color::Idx(0)),
        (&["--theme", "light", "--colors", "16"], ("COLORTERM", "truecolor"), Color::Idx(15)),
        (&["--colors", "256"], ("NO_COLOR", "1"), Color::Idx(234)),
        (&[], ("NO_COLOR", ""), Color::Idx(234)),
    ];
    for (flags, (name, value), colour) in cases {
        Terminal::start_with(&[&[GCD], flags].concat(), &[(name, value)]).shows(background(colour));
    }
}

#[test]
fn without_colours_the_cursor_matches_and_diff_still_show() {
    let mut terminal = Terminal::start_with(&[GCD], &[("NO_COLOR", "1"), ("COLORTERM", "truecolor")]);
    terminal.sees("the end of lower").types("n/srem\r").shows(|screen| {
        text_where(screen, Cell::inverse).contains("= srem i32")
            && text_where(screen, |cell| cell.inverse() && cell.underline()).contains("srem")
            && text_where(screen, Cell::underline).contains("alloca")
    });
    terminal.shows(|screen| cells(screen).all(|it| (it.fgcolor(), it.bgcolor()) == (Color::Default, Color::Default)));
}

#[test]
fn every_sign_in_the_source_of_the_screen_has_a_stand_in() {
    let known = fs::read_to_string("src/draw/ascii.rs").unwrap();
    let mut paths = ["src/tui", "src/draw", "src/debugger", "src/arm"].map(std::path::PathBuf::from).to_vec();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.to_str().unwrap().contains("tests") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("mod tests {").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
            // Chinese is the reader's own text.
            let mut signs = code.flat_map(str::chars).filter(|sign| ('\u{80}'..'\u{3000}').contains(sign));
            assert_eq!(signs.find(|&sign| !known.contains(sign)), None, "in {}", path.display());
        }
    }
}

#[test]
fn layouts_go_round_and_borders_move() {
    let mut terminal = Terminal::start(&[GCD]);
    terminal.sees("the end of lower").shows(at(1, 90, "┓")).shows(at(29, 34, "┗"));
    terminal.types("]]").shows(at(1, 98, "┓")).types("[{").shows(at(1, 94, "┓")).shows(at(27, 34, "┗"));
    // The button goes down on the IR's left border, moves ten columns to the left, and comes up.
    terminal.types("\x1b[<0;35;10M\x1b[<32;25;10M\x1b[<0;25;10m").shows(at(1, 24, "┏"));
    terminal.types("\x1b[<0;25;10M\x1b[<32;1;1M\x1b[<0;1;1m").shows(at(1, 10, "┏"));
    terminal.types("=").sees("layout: teaching").shows(|screen| !screen.contents().contains("7 ARMv7"));
    terminal.types("7").sees("7 ARMv7").types("2").sees("2 Source").types("}").sees("has the whole height");
    terminal.types("3=").sees("layout: back-end").types("=").sees("layout: diff");
    terminal.types("=").shows(at(1, 90, "┓")).shows(at(29, 34, "┗"));
}

#[test]
fn wide_characters_line_up_and_stay_in_ascii() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("最大 公约数.ll");
    let comments = format!("; {0}\n;{0}\n", "求最大公约数".repeat(4)).repeat(8);
    let function =
        "define i32 @\"公约数\"(i32 %\"甲\") {\n\"入口\":\n  br label %\"出口\"\n\"出口\":\n  ret i32 %\"甲\"\n}\n";
    fs::write(&path, format!("{function}{comments}")).unwrap();
    let mut terminal = Terminal::start(&[path.to_str().unwrap(), "--ascii"]);
    let is_whole = |screen: &Screen, column| (2..14).all(|row| at(row, column, "#")(screen));
    terminal.sees("最大 公约数.ll").sees("求最大公约数").shows(|screen| is_whole(screen, 34) && is_whole(screen, 90));
    // The left border of a window falls on first and second halves in turn.
    terminal.types("2z?").sees("Move through time").shows(|screen| {
        let corner = (1..80).find(|&column| at(1, column, "+")(screen));
        corner.is_some_and(|column| (2..40).all(|row| at(row, column, "|")(screen)))
    });
}
