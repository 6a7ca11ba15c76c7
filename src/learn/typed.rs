//! What a student has typed, as words, whatever the keyboard and the punctuation.

/// Besides spaces, these part the items of a list.
const SEPARATORS: &str = ",;、{}[]()「」`\"'“”‘’和与";
pub const SIGILS: [char; 2] = ['%', '@'];

const NOTHING: [&str; 11] = ["none", "nothing", "empty", "no", "-", "∅", "ø", "无", "没有", "空", "空集"];
const YES: [&str; 6] = ["yes", "y", "true", "是", "是的", "对"];
const NO: [&str; 7] = ["no", "n", "false", "否", "不是", "不", "不对"];
const NUMERALS: [&str; 11] = [
    "zero none 零 无 没有",
    "one 一",
    "two 二 两",
    "three 三",
    "four 四",
    "five 五",
    "six 六",
    "seven 七",
    "eight 八",
    "nine 九",
    "ten 十",
];

pub struct Word {
    /// With its sigil, which tells the value `%30` from the id 30.
    pub text: String,
    /// Only spaces part it from the next, as with `store` in `store #30`.
    pub runs_on: bool,
}

/// An edge is one word, and so is a name in quotes such as `%"a b"`.
pub fn words(text: &str) -> Vec<Word> {
    let text = narrow(text).replace('→', "->").replace("-->", "->");
    let text = text.split("->").map(str::trim).collect::<Vec<_>>().join("->");
    let mut words = Vec::new();
    for item in split_outside_names(&text, |letter| SEPARATORS.contains(letter)) {
        let pieces = split_outside_names(item, char::is_whitespace).map(|it| it.trim_end_matches(['.', '!']));
        let pieces = pieces.filter(|it| !it.trim_matches(SIGILS).is_empty());
        words.extend(pieces.map(|it| Word { text: it.to_owned(), runs_on: true }));
        if let Some(last) = words.last_mut() {
            last.runs_on = false;
        }
    }
    words
}

/// What follows the `=` of one equation, such as `DF(a) = {b}`, or else all.
pub fn right_side(text: &str) -> String {
    let text = narrow(text).replace("=>", "->");
    let sides: Vec<&str> = split_outside_names(&text, |letter| letter == '=').collect();
    if let [_, right] = sides[..] { right.to_owned() } else { text }
}

fn split_outside_names(text: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let (mut previous, mut is_in_name) = (' ', false);
    text.split(move |letter| {
        let was_in_name = is_in_name;
        if letter == '"' {
            is_in_name = !is_in_name && SIGILS.contains(&previous);
        }
        previous = letter;
        !was_in_name && !is_in_name && is_separator(letter)
    })
}

pub fn is_one_word(text: &str) -> bool {
    matches!(&words(text)[..], [word] if word.text == text)
}

/// In lower case, if there is just one.
fn lone_word(text: &str) -> Option<String> {
    if let [word] = &words(text)[..] { Some(word.text.to_lowercase()) } else { None }
}

/// A word for the empty set, or brackets round nothing.
pub fn is_nothing(text: &str) -> bool {
    lone_word(text).is_some_and(|word| NOTHING.contains(&&*word))
        || (words(text).is_empty() && narrow(text).contains(['{', '[', '(']))
}

pub fn truth(text: &str) -> Option<bool> {
    let word = lone_word(text)?;
    (YES.contains(&&*word) || NO.contains(&&*word)).then(|| YES.contains(&&*word))
}

/// Digits may be followed by what they count, as in `4 blocks` or `4 个基本块`.
pub fn number(text: &str) -> Option<usize> {
    let numeral = |word: &str| NUMERALS.iter().position(|names| names.split(' ').any(|name| name == word));
    let text = text.to_lowercase().replace('个', " 个").replace('条', " 条");
    match &words(&text).iter().map(|word| word.text.as_str()).collect::<Vec<_>>()[..] {
        [count] => count.parse().ok().or_else(|| numeral(count)),
        [count, unit] if unit.starts_with(['个', '条']) => count.parse().ok().or_else(|| numeral(count)),
        [count, unit] if unit.chars().all(char::is_alphabetic) && numeral(unit).is_none() => count.parse().ok(),
        _ => None,
    }
}

/// What a Chinese keyboard gives for a key of ASCII, such as `。` for the dot within a name, becomes that key's own.
pub fn narrow(text: &str) -> String {
    const OFFSET: u32 = '！' as u32 - '!' as u32;
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from_u32(letter as u32 - OFFSET).unwrap_or(letter),
        '。' => '.',
        '《' => '<',
        '》' => '>',
        '【' => '[',
        '】' => ']',
        _ => letter,
    };
    text.chars().map(narrow).collect()
}
