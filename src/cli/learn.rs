//! `phiscope learn`: the list of lessons, and one of them on screen, line by line or on paper.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use encoding_rs::Encoding;

use super::build::encoding;
use super::screen::Screen;
use super::{Failure, output, tell};
use crate::learn::worksheet::{self, Context, markdown};
use crate::learn::{self, BuiltIn, Lesson, Locale, Progress, Setting};
use crate::source::{Diagnostic, Input, Preprocessing, printable};

/// The status of a batch whose answers end before its questions do.
const UNFINISHED: u8 = 1;
const LONGEST_REPLY: u64 = 1 << 20;

#[derive(Args)]
#[command(group(ArgGroup::new("paper").args(["worksheet", "answers"]).multiple(true)))]
pub struct Learning {
    /// A lesson's number or name, or a Markdown file; without it, list the lessons
    lesson: Option<PathBuf>,
    /// Ask the questions about this program, in place of the lesson's own
    #[arg(long, value_name = "FILE", requires = "lesson")]
    program: Option<PathBuf>,
    /// Ask them about this function, and not the one with the most blocks
    #[arg(long, value_name = "F", requires = "lesson")]
    function: Option<String>,
    /// The language of the lessons [default: the locale's]
    #[arg(long, value_enum, ignore_case = true)]
    language: Option<Locale>,
    /// Print the lesson as a worksheet in Markdown
    #[arg(long, requires = "lesson", conflicts_with = "batch")]
    worksheet: bool,
    /// Print the answer key; with --worksheet, after that
    #[arg(long, requires = "lesson", conflicts_with = "batch")]
    answers: bool,
    /// Write the worksheet or the key here, not to standard output
    #[arg(short, long, value_name = "OUT", requires = "paper")]
    output: Option<PathBuf>,
    /// With no screen: ask on standard output, and read each answer from a line of standard input
    #[arg(long, requires = "lesson")]
    batch: bool,
    /// The encoding of the lesson's file and the program's, such as gbk
    #[arg(long, default_value = "utf-8", value_parser = encoding)]
    encoding: &'static Encoding,
    #[command(flatten)]
    preprocessing: Preprocessing,
    #[command(flatten)]
    screen: Screen,
}

pub fn run(learning: Learning) -> Result<u8, Failure> {
    let Learning { encoding, preprocessing, function, screen, .. } = learning;
    let locale = learning.language.unwrap_or_else(Locale::of_user);
    let Some(wanted) = learning.lesson else {
        output::to_standard_output(|output| list(output, locale))?;
        return Ok(0);
    };
    let file = learn::find(&wanted, locale, encoding)?;
    if let Some((output, program)) = learning.output.as_ref().zip(learning.program.as_ref()) {
        output::refuse_overwriting(output, program)?;
    }
    let input = learning.program.map(|path| Input { path, language: None, encoding, preprocessing, foreign: None });
    let program = input.map(|input| input.read()).transpose()?.map(Into::into);
    let is_on_paper = learning.worksheet || learning.answers;
    let setting =
        Setting { program, function, input: screen.program_input()?, is_printed: is_on_paper || learning.batch };
    let lesson = learn::rehearse(&file, &setting, locale).map_err(Failure)?;
    tell(&lesson.notices, &file);
    let mut status = 0;
    if is_on_paper {
        tell(&worksheet::notices(&lesson), &file);
        let text = worksheet::write(&lesson, learning.worksheet, learning.answers);
        output::write(learning.output.as_deref(), &wanted, text.as_bytes())?;
    } else if learning.batch {
        output::to_standard_output(|output| converse(lesson, output).map(|it| status = it))?;
    } else if io::stdout().is_terminal() {
        super::open_lesson(lesson, &screen)?;
    } else {
        let error = Diagnostic::new("a lesson's screen needs a terminal: standard output is not one");
        return Err(error.help("without one, use --batch or --worksheet").into());
    }
    Ok(status)
}

fn list(output: &mut dyn Write, locale: Locale) -> io::Result<()> {
    for lesson in BuiltIn::all(locale) {
        writeln!(output, "{:2}  {:11}{}", lesson.number, lesson.name, lesson.title())?;
    }
    let advice = locale.pick(
        "Take one with `phiscope learn 4` or `phiscope learn mem2reg`; add `--program FILE` for your own program.",
        "用 `phiscope learn 4` 或 `phiscope learn mem2reg` 开始一课；加上 `--program 文件` 可换成自己的程序。",
    );
    writeln!(output, "\n{advice}")
}

fn converse(lesson: Lesson, output: &mut dyn Write) -> io::Result<u8> {
    let (locale, count) = (lesson.locale, lesson.pages.len());
    writeln!(output, "# {}\n", printable(&lesson.title))?;
    let (mut progress, mut context) = (Progress::new(lesson), Context::default());
    for index in 0..count {
        progress.page = index;
        let page = progress.current();
        writeln!(output, "## {}/{count} {}\n", index + 1, printable(&page.heading))?;
        write!(output, "{}{}", context.update(page, locale), markdown(&page.opening.text))?;
        while progress.open_question().is_some() {
            write!(output, "{}", locale.pick("Your answer, or ? to see it> ", "你的答案（输入 ? 查看答案）> "))?;
            output.flush()?;
            let mut line = Vec::new();
            if io::stdin().lock().take(LONGEST_REPLY).read_until(b'\n', &mut line)? == 0 {
                writeln!(
                    output,
                    "\n{}",
                    locale.pick("The input ends before the lesson does.", "输入已结束，本课尚未完成。")
                )?;
                return Ok(UNFINISHED);
            }
            let line = String::from_utf8_lossy(&line);
            let typed = line.trim_start_matches('\u{feff}').trim();
            if !io::stdin().is_terminal() {
                writeln!(output, "{}", printable(typed))?;
            }
            if !typed.is_empty() {
                progress.reply(typed);
                writeln!(output, "{}\n", printable(progress.remark().unwrap_or_default()))?;
            }
        }
        write!(output, "{}", progress.sequel().map_or(String::new(), |sequel| markdown(&sequel.text)))?;
    }
    writeln!(output, "{}", progress.score())?;
    Ok(0)
}
