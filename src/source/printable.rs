//! Keeps users' text from acting on the terminal.

use std::borrow::Cow;

/// `text` with every control character, newlines and tabs included, replaced by one visible character.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(is_printable) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|character| stand_in(character).unwrap_or(character)).collect()
}

pub fn is_printable(character: char) -> bool {
    stand_in(character).is_none()
}

fn stand_in(character: char) -> Option<char> {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + character as u32),
        // Delete, the C1 controls, and the marks that reverse the direction of text.
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(char::REPLACEMENT_CHARACTER),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn escapes_become_visible_and_other_text_stays() {
        assert_eq!(printable("a\x1b[2J\u{9b}b"), "a␛[2J\u{fffd}b");
        assert_eq!(printable("最大公约数"), "最大公约数");
    }
}
