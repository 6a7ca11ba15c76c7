//! How a page was made, for a bug report. The folders of the user's machine are left out.

use std::path::is_separator;

use crate::pipeline::Record;
use crate::source::process::quoted;

/// Those that a path may follow with nothing between.
const JOINED_FLAGS: [&str; 9] = ["-I", "-L", "-B", "-F", "-isystem", "-iquote", "-idirafter", "-isysroot", "-include"];

/// `arguments` are phiscope's own.
pub fn lines(record: &Record, arguments: &[String]) -> Vec<String> {
    let own = format!("Made by phiscope {}: phiscope {}", env!("CARGO_PKG_VERSION"), shell_line(arguments));
    let llvm = record.imported.as_ref().and_then(|imported| shlex::split(imported.command.as_ref()?));
    std::iter::once(own).chain(llvm.map(|words| format!("LLVM: {}", shell_line(&words)))).collect()
}

fn shell_line(words: &[String]) -> String {
    let shown = |word: &String| if word == "|" { word.clone() } else { quoted(&without_folders(word)) };
    words.iter().map(shown).collect::<Vec<_>>().join(" ")
}

/// A folder's name may hold spaces, so all goes from the start of an absolute path to the word's last separator.
pub fn without_folders(word: &str) -> String {
    let starts_path = |&at: &usize| {
        let (before, path) = word.split_at(at);
        let is_division = path[1..].starts_with(' ');
        let follows_name = before.ends_with(|it: char| it.is_alphanumeric() || "._-".contains(it));
        (!follows_name || JOINED_FLAGS.contains(&before)) && !is_division && path != "/dev/stdin"
    };
    match word.match_indices(is_separator).map(|it| it.0).find(starts_path).zip(word.rfind(is_separator)) {
        Some((start, last)) => format!("{}...{}", &word[..start], &word[last..]),
        None => word.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_absolute_paths_lose_their_folders() {
        let cases = [
            ("/home/A User/my work/a.c", ".../a.c"),
            ("-I/home/user/include", "-I.../include"),
            ("--llvm=/opt/llvm/bin/clang", "--llvm=.../clang"),
            ("mine=python3 /home/user/pass.py -v", "mine=python3 .../pass.py -v"),
        ];
        for (word, shown) in cases {
            assert_eq!(without_folders(word), shown);
        }
        for word in ["../work/a.c", "./a.c", "-Iinclude/more", "-DHALF=n / 2", "/dev/stdin"] {
            assert_eq!(without_folders(word), word);
        }
    }
}
