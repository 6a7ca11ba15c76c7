//! A stream of bytes as lines of plain text, whatever a shell or a terminal has done to it.

use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// A global's initialiser is on one line.
const MOST_LINE_BYTES: u64 = 64 << 20;

pub struct Lines<R> {
    input: io::Chain<io::Cursor<Vec<u8>>, R>,
    encoding: &'static Encoding,
    bytes: Vec<u8>,
    offset: u64,
    number: u32,
    was_ended: bool,
    shell: Shell,
}

/// Windows PowerShell wraps the start of standard error in an error record, and folds long lines after a space.
#[derive(PartialEq)]
enum Shell {
    Plain,
    InErrorRecord,
    Folding,
}

impl<R: BufRead> Lines<R> {
    pub fn new(mut input: R, default_encoding: &'static Encoding) -> io::Result<Lines<R>> {
        let mut start = Vec::new();
        input.by_ref().take(4).read_to_end(&mut start)?;
        let (encoding, mark) = Encoding::for_bom(&start).unwrap_or(match start[..] {
            [1..=255, 0, 1..=255, 0] => (UTF_16LE, 0),
            [0, 1..=255, 0, 1..=255] => (UTF_16BE, 0),
            _ => (default_encoding, 0),
        });
        let input = io::Cursor::new(start.split_off(mark)).chain(input);
        let (bytes, offset) = (Vec::new(), mark as u64);
        Ok(Lines { input, encoding, bytes, offset, number: 0, was_ended: true, shell: Shell::Plain })
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.encoding
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// That of the latest line, counted from 1.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Whether the latest line had its newline.
    pub fn was_ended(&self) -> bool {
        self.was_ended
    }

    /// Puts the next line in `line`, if there is one.
    pub fn read(&mut self, line: &mut String) -> io::Result<bool> {
        const NARROWEST_FOLD: usize = 40;
        line.clear();
        if !self.append(line)? {
            return Ok(false);
        }
        let start = line.trim_start();
        if self.shell == Shell::InErrorRecord || start.starts_with("+ CategoryInfo") {
            self.shell =
                if start.starts_with("+ FullyQualifiedErrorId") { Shell::Folding } else { Shell::InErrorRecord };
            line.clear();
        } else if self.shell == Shell::Folding {
            while line.len() > NARROWEST_FOLD && line.ends_with(' ') && self.append(line)? {}
        }
        if line == "System.Management.Automation.RemoteException" {
            line.clear();
        }
        Ok(true)
    }

    /// Joins the next line to `line`, if there is one.
    pub fn append(&mut self, line: &mut String) -> io::Result<bool> {
        self.read_bytes()?;
        if self.bytes.is_empty() {
            return Ok(false);
        }
        (self.offset, self.number) =
            (self.offset + self.bytes.len() as u64, self.number.saturating_add(1).min(u32::MAX / 2));
        let plain = (self.encoding == UTF_8).then(|| str::from_utf8(&self.bytes).ok()).flatten();
        let text = plain.map_or_else(|| self.encoding.decode_without_bom_handling(&self.bytes).0, Into::into);
        self.was_ended = text.ends_with('\n');
        let text = text.trim_end_matches(['\n', '\r']);
        // A progress bar writes CRs too, so they are taken for line ends only where there is no other line.
        let has_returns = self.number == 1 && text.contains('\r') && !text.contains('\0');
        if has_returns && (!self.was_ended || self.input.fill_buf()?.is_empty()) {
            return Err(io::Error::other("its lines end in CR alone; convert it with `tr '\\r' '\\n'`"));
        }
        if (self.bytes.len() + line.len()) as u64 > MOST_LINE_BYTES {
            let limit = MOST_LINE_BYTES >> 20;
            return Err(io::Error::other(format!("line {} is over the limit of {limit} MiB", self.number)));
        }
        push_without_colours(text, line);
        // A web page that a log is copied from may have made its spaces unbreakable.
        if !line.is_ascii() {
            *line = line.replace('\u{a0}', " ");
        }
        Ok(true)
    }

    fn read_bytes(&mut self) -> io::Result<()> {
        self.bytes.clear();
        let mut input = self.input.by_ref().take(MOST_LINE_BYTES + 2);
        if self.encoding != UTF_16LE && self.encoding != UTF_16BE {
            return input.read_until(b'\n', &mut self.bytes).map(drop);
        }
        let newline = if self.encoding == UTF_16LE { b"\n\0" } else { b"\0\n" };
        while !self.bytes.ends_with(newline) && input.read_until(b'\n', &mut self.bytes)? > 0 {
            input.by_ref().take(self.bytes.len() as u64 % 2).read_to_end(&mut self.bytes)?;
        }
        Ok(())
    }
}

fn push_without_colours(mut text: &str, line: &mut String) {
    while let Some((before, escape)) = text.split_once('\x1b') {
        line.push_str(before);
        text = match escape.strip_prefix('[') {
            Some(code) => code.split_once(|it| ('@'..='~').contains(&it)).map_or("", |it| it.1),
            None => escape,
        };
    }
    line.push_str(text);
}
