//! ASCII for each sign that phiscope draws, for terminals and fonts that lack them.
//!
//! One column stands for one column, so this can be done last, to a finished drawing. Signs that can meet in a pane
//! have different stand-ins.

const STAND_INS: &[(&str, char)] = &[
    // Plain lines: borders, edges and live ranges.
    ("│╵", '|'),
    ("─", '-'),
    ("┌┐└┘╭╮╰╯├┤┼┣┫╋", '+'),
    ("┬┳", ','),
    ("┴┻", '\''),
    // Heavy lines: the focus, and the edge that a program has taken.
    ("┃┏┓┗┛", '#'),
    ("━", '='),
    // Double lines: back edges and chains. Dotted ones: separators and stack slots.
    ("║┊", ':'),
    ("═", '~'),
    ("╔╗╚╝╠╣╦╩╬╟╢╫╨╙╜", '*'),
    ("┋", ';'),
    // Arrows.
    ("▼", 'V'),
    ("▽↓✓", 'v'),
    ("↑", '^'),
    ("◀←", '<'),
    ("→", '>'),
    ("◁", '('),
    ("▷›", ')'),
    ("↳", '\\'),
    // Marks.
    ("▶", '@'),
    ("●", 'O'),
    ("○∘", 'o'),
    ("◆", '#'),
    ("◇◐", '%'),
    ("•▐▬∞", '*'),
    ("✗", 'X'),
    ("×", 'x'),
    ("φ", 'P'),
    ("≠", '!'),
    // Text.
    ("·", '.'),
    ("…⋯±", '~'),
    ("–−", '-'),
    ("µ", 'u'),
];

/// What to draw for `character`, which has `before` on its left. What is no sign of ours is the user's, and stays.
pub fn stand_in(before: char, character: char) -> char {
    match character {
        _ if character.is_ascii() => character,
        // At the end of a line it is an arrowhead, not the mark of the selection.
        '▶' if "─━═└┗╚┌┏╔├┣╠".contains(before) => '>',
        // What `printable` makes of control characters.
        '\u{2400}'..='\u{241f}' | char::REPLACEMENT_CHARACTER => '?',
        _ => STAND_INS.iter().find(|(signs, _)| signs.contains(character)).map_or(character, |row| row.1),
    }
}

pub fn text(text: &str) -> String {
    let before = std::iter::once(' ').chain(text.chars());
    before.zip(text.chars()).map(|(before, character)| stand_in(before, character)).collect()
}
