//! Every kind of file that phiscope reads, as Windows and Chinese editors save it.

use std::fs;

use crate::{GCD, Outcome, phiscope, phiscope_given, saved};

/// In a file, where a comment may have Chinese.
const NOTE: &str = "NOTE";
const CHINESE: &str = "最大公约数";
const C: &str = "// NOTE\n#define TWICE(n) \\\n  ((n) * 2)\nint main() {\n  return TWICE(getint()); /* NOTE */\n}\n";
const IR: &str = "; NOTE\ndefine i32 @main() {\n  %a = add i32 1, 2 ; NOTE\n  ret i32 %a\n}\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// `FILE` in `arguments` stands for the file, `FOLDER` for its folder, and `INCLUDER` for C that includes it.
fn on_file(name: &str, bytes: &[u8], arguments: &[&str]) -> Outcome {
    let folder = tempfile::Builder::new().prefix("我的 文件").tempdir().unwrap();
    let file = saved(&folder, name, bytes);
    let word = |&word: &&str| match word {
        "FILE" => file.clone(),
        "FOLDER" => folder.path().display().to_string(),
        "INCLUDER" => saved(&folder, "main.c", format!("#include \"{name}\"")),
        _ => word.to_owned(),
    };
    let words: Vec<String> = arguments.iter().map(word).collect();
    phiscope(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn every_reader_gives_the_clean_result() {
    let log = format!("; *** IR Dump After A on [module] ***\n{IR}");
    let theme = fs::read_to_string("themes/dark.tmTheme").unwrap().replace('\r', "") + "<!-- NOTE -->\n";
    let lesson = "# T\n\n## One\n\n```phiscope\n  sample gcd.c\n```\n\nHow many?\n\n```phiscope\nask blocks\n```\n";
    let batch = |flag| vec!["debug", GCD, "--batch", "-x", "next", "-x", "print cfg", flag, "FILE"];
    let readers = [
        ("c", C, vec!["compile", "FILE"]),
        ("sy", C, vec!["compile", "FILE"]),
        ("h", C, vec!["compile", "INCLUDER"]),
        ("ll", IR, vec!["compile", "FILE"]),
        ("ll", IR, vec!["compile", "--dumps", "FOLDER"]),
        ("log", &log, vec!["compile", "--dumps", "FILE"]),
        ("toml", "# NOTE\n  ascii = true # NOTE\n", batch("--settings")),
        ("tmTheme", &theme, batch("--theme")),
        ("phi", "# NOTE\n  goto mem2reg\nprint ir\n", batch("--script")),
        ("md", lesson, vec!["learn", "FILE", "--worksheet", "--answers", "--language", "en"]),
    ];
    for (extension, text, arguments) in readers {
        let clean = on_file(&format!("a.{extension}"), text.as_bytes(), &arguments).succeeds();
        let windows = text.replace(NOTE, CHINESE).replace('\n', "\r\n");
        let forms = [
            ("CRLF and GBK", encoding_rs::GBK.encode(&windows).0.into_owned()),
            ("a byte order mark", format!("\u{feff}{windows}").into_bytes()),
            ("UTF-16", utf16(&windows)),
            ("tabs and no last newline", text.replace("\n  ", "\n\t").trim_end().as_bytes().to_vec()),
        ];
        for (form, bytes) in forms {
            let found = on_file(&format!("最大 a.{}", extension.to_uppercase()), &bytes, &arguments);
            assert_eq!((found.status, &found.output), (0, &clean), "{extension} with {form}: {}", found.errors);
        }
    }
}

#[test]
fn what_cannot_be_read_for_certain_names_the_cause() {
    let script = ["debug", GCD, "--batch", "--script", "FILE"];
    let cases: [(&str, &[u8], &[&str], &str); 4] = [
        // The second byte of this character is that of a backslash.
        ("a.c", b"// \x81\x5c\nint a;", &["compile", "FILE"], "--encoding gbk"),
        ("a.c", b"i\0n\0t\0", &["compile", "FILE"], "UTF-16"),
        ("a.phi", b"n\0e\0x\0t\0", &script, "UTF-16"),
        ("a.phi", b"next\ninput \xd7\xee.in", &script, "a.phi:2: this line is not valid UTF-8"),
    ];
    for (name, bytes, arguments, cause) in cases {
        on_file(name, bytes, arguments).fails(2, &[cause]);
    }
}

#[test]
fn a_byte_order_mark_in_the_programs_input_gets_a_notice() {
    let folder = tempfile::tempdir().unwrap();
    let program = &saved(&folder, "a.sy", "int main() { putint(getch()); return 0; }");
    for (bytes, first, encoding) in [(utf16("1"), "255", "UTF-16LE"), ("\u{feff}1".into(), "239", "UTF-8")] {
        let (input, notice) = (&saved(&folder, "a.in", &bytes), format!("byte order mark of {encoding}"));
        for command in [&["bisect"][..], &["debug", "--batch"], &["compare", program]] {
            phiscope(&[command, &[program, "--input", input]].concat()).fails(0, &[&notice]);
        }
        assert!(phiscope(&["debug", program, "--batch", "-x", &format!("input {input}")]).succeeds().contains(&notice));
        let outcome = phiscope_given(&["run", program], &bytes);
        assert_eq!(outcome.output, first);
        outcome.fails(0, &[&notice]);
    }
    assert_eq!(phiscope_given(&["run", program], b"1\r\n").errors, "");
}
