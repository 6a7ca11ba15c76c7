//! Finds headers, on disk or built in, and keeps the stack of open files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::directive::{Conditional, Directive};
use super::{Fallible, Preprocessor, expected, spell};
use crate::frontend::headers::{self, BUILT_IN};
use crate::frontend::lexer::{self, Class, Lexeme};
use crate::source::{Diagnostic, Source, Span, read_regular_file};

/// Headers that declare the SysY run time, which is known without them.
const RUNTIME_HEADERS: [&str; 4] = ["sylib.h", "sysy.h", "libsysy.h", "sysylib.h"];

const MAX_INCLUDE_DEPTH: usize = 200;
/// Headers that each include the next one twice are never deep, but never finish.
const MAX_INCLUSIONS: usize = 100_000;

pub struct Lexed<'s> {
    pub lexemes: Vec<Lexeme<'s>>,
    /// The position of each directive's `#`.
    directives: Vec<usize>,
}

pub struct OpenFile<'s> {
    pub source: &'s Source,
    pub lexed: Rc<Lexed<'s>>,
    pub position: usize,
    pub conditionals: Vec<Conditional>,
    /// What `#line` has added to line numbers, and the string that it gave for a name.
    pub line_shift: i64,
    pub presumed_name: Option<&'s str>,
    /// The number of the `-I` folder that it was found in.
    folder: Option<usize>,
}

impl<'s> OpenFile<'s> {
    pub fn peek(&self) -> Option<&Lexeme<'s>> {
        self.lexed.lexemes.get(self.position)
    }

    pub fn skip_to_directive(&mut self) {
        let Lexed { lexemes, directives } = &*self.lexed;
        let next = directives.get(directives.partition_point(|&hash| hash < self.position));
        self.position = next.copied().unwrap_or(lexemes.len());
    }
}

pub struct Header {
    name: String,
    is_quoted: bool,
    span: Span,
}

pub enum Found<'s> {
    /// With the number of its `-I` folder.
    File(&'s Source, Option<usize>),
    Runtime,
    Nothing,
}

impl<'s> Preprocessor<'s> {
    pub(super) fn include(&mut self, directive: &Directive<'_, 's>) -> Fallible {
        let header = self.header(directive.operands, &directive.name)?;
        self.inclusions += 1;
        if self.files.len() > MAX_INCLUDE_DEPTH {
            let message = format!("`#include` is nested more than {MAX_INCLUDE_DEPTH} levels deep");
            return Err(Diagnostic::at(header.span, message).help("a header may lack its guard, or `#pragma once`"));
        }
        if self.inclusions > MAX_INCLUSIONS {
            return Err(Diagnostic::at(header.span, format!("files are included more than {MAX_INCLUSIONS} times")));
        }
        match self.find(&header, directive.name.text == "include_next")? {
            Found::File(file, _) if !self.read_once.is_empty() && self.read_once.contains(&identity(file)) => Ok(()),
            Found::File(file, _) if file.text.contains('\0') => {
                Err(Diagnostic::at(header.span, format!("{} is a binary file, not a header", file.name())))
            }
            Found::File(file, folder) => {
                file.included_at.get_or_init(|| header.span);
                self.open(file, folder)
            }
            Found::Runtime => Ok(()),
            Found::Nothing => {
                let names: Vec<_> = headers::all().into_iter().map(|(name, _)| name).collect();
                Err(Diagnostic::at(header.span, format!("cannot find the header `{}`", header.name))
                    .help(format!("name its folder with -I; the built-in headers are {}", names.join(", "))))
            }
        }
    }

    pub(super) fn open(&mut self, source: &'s Source, folder: Option<usize>) -> Fallible {
        let key = source.span().start;
        if !self.lexed.contains_key(&key) {
            let lexemes = lexer::lexemes(source, self.texts)?;
            let directives = (0..lexemes.len()).filter(|&at| lexemes[at].starts_directive()).collect();
            self.lexed.insert(key, Rc::new(Lexed { lexemes, directives }));
        }
        let (lexed, conditionals) = (self.lexed[&key].clone(), Vec::new());
        self.files.push(OpenFile {
            source,
            lexed,
            position: 0,
            conditionals,
            line_shift: 0,
            presumed_name: None,
            folder,
        });
        Ok(())
    }

    pub(super) fn close(&mut self) -> Fallible {
        match self.files.pop().and_then(|mut file| file.conditionals.pop()) {
            Some(open) => Err(Diagnostic::at(open.span, "this conditional is never closed by `#endif`")),
            None => Ok(()),
        }
    }

    /// The header that `operands` name, perhaps through macros.
    pub(super) fn header(&mut self, operands: &[Lexeme<'s>], before: &Lexeme) -> Fallible<Header> {
        let operands = self.expand_all(operands)?;
        let close = operands.iter().position(|lexeme| lexeme.text == ">");
        let lexemes = match (operands.first(), close) {
            (Some(first), _) if first.class == Class::HeaderName => &operands[..1],
            (Some(first), _) if first.class == Class::String && first.text.starts_with('"') => &operands[..1],
            (Some(first), Some(close)) if first.text == "<" => &operands[..=close],
            (found, _) => return Err(expected("`\"FILE\"` or `<FILE>`", found, before)),
        };
        let (text, span) = (spell(lexemes), lexemes[0].span.to(lexemes[lexemes.len() - 1].span));
        self.source.check_decoded(span)?;
        // Programs written on Windows part folders with backslashes.
        let name = text[1..text.len() - 1].replace('\\', "/");
        if name.is_empty() {
            return Err(Diagnostic::at(span, "this header's name is empty"));
        }
        Ok(Header { name, is_quoted: text.starts_with('"'), span })
    }

    /// Looks beside the current file if the name is in quotes, then in each `-I` folder, then among the built-in
    /// headers. `#include_next` starts after the place where the current file was found.
    pub(super) fn find(&mut self, header: &Header, is_next: bool) -> Fallible<Found<'s>> {
        let (main, current, found_in) = (self.source, self.file().source, self.file().folder);
        let beside = current.path.parent().filter(|_| header.is_quoted && !is_next && !current.is_built_in);
        let absolute = Path::new(&header.name).is_absolute().then_some(Path::new(""));
        let folders = main.preprocessing.include_folders.iter().enumerate();
        let folders = folders.skip(found_in.filter(|_| is_next).map_or(0, |folder| folder + 1));
        let places = absolute.or(beside).map(|folder| (None, folder)).into_iter();
        let is_runtime = header.name.rsplit('/').next().is_some_and(|name| RUNTIME_HEADERS.contains(&name));
        let unreadable =
            |path: &Path, error| Diagnostic::at(header.span, format!("cannot include {}: {error}", path.display()));

        let mut otherwise = Ok(Found::Nothing);
        for (number, folder) in places.chain(folders.map(|(number, folder)| (Some(number), folder.as_path()))) {
            let path = folder.join(&header.name);
            match if path == main.path { Ok(main) } else { main.attach(&path, || read_regular_file(&path)) } {
                // The contest's own header also defines the library's timers, which are not the program's.
                Ok(file) if is_runtime && file.text.contains("starttime") => return Ok(Found::Runtime),
                Ok(file) => return Ok(Found::File(file, number)),
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) if error.kind() == ErrorKind::IsADirectory => otherwise = Err(unreadable(&path, error)),
                Err(error) => return Err(unreadable(&path, error)),
            }
        }
        match BUILT_IN.get_file(&header.name) {
            _ if is_runtime => Ok(Found::Runtime),
            Some(file) => {
                let file = main.attach_built_in(&format!("<{}>", header.name), file.contents());
                Ok(Found::File(file.map_err(|error| unreadable(Path::new(&header.name), error))?, None))
            }
            None => otherwise,
        }
    }
}

/// The same for every path that leads to `file`.
pub fn identity(file: &Source) -> PathBuf {
    file.path.canonicalize().unwrap_or_else(|_| file.path.clone())
}
