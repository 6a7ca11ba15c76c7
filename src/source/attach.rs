//! The other files of a program: the headers that it includes, or the files that its debug locations name.
//!
//! All share one range of offsets. The main file has the first `MOST_BYTES`, and each attached file starts a region
//! of its own after those, so that two spans can tell without a `Source` whether they are in one file.

use std::io;
use std::path::{Path, PathBuf};

use super::{Language, MOST_BYTES, Source};

const REGION_BYTES: u32 = 1 << 20;

/// `None` in the main file. A file larger than a region has several.
pub(super) fn region(offset: u32) -> Option<u32> {
    (u64::from(offset) > MOST_BYTES).then_some(offset / REGION_BYTES)
}

impl Source {
    /// The file at `path`, as one that spans can lead into. `read` is called only if it is not yet attached, and
    /// its bytes are decoded as this file's were.
    pub fn attach(&self, path: &Path, read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<&Source> {
        if let Some(file) = self.attached().find(|file| file.path.as_os_str() == path.as_os_str()) {
            return Ok(file);
        }
        let bytes = read().inspect_err(|_| _ = self.missed.lock().unwrap().insert(path.to_owned()))?;
        self.add(Source::decode(path, Language::C, &bytes, self.default_encoding))
    }

    /// Attaches text that is not on disk, under a name such as `<stdio.h>`.
    pub fn attach_built_in(&self, name: &str, text: &[u8]) -> io::Result<&Source> {
        if let Some(file) = self.attached().find(|file| file.is_built_in && file.path.as_os_str() == name) {
            return Ok(file);
        }
        self.add(Source { is_built_in: true, ..Source::decode(Path::new(name), Language::C, text, encoding_rs::UTF_8) })
    }

    fn add(&self, mut file: Source) -> io::Result<&Source> {
        let earlier = self.attached().map(|file| file.text.len()).sum::<usize>() + self.text.len();
        if (earlier + file.text.len()) as u64 > MOST_BYTES {
            return Err(io::Error::other(format!("the files together are over the limit of {} MiB", MOST_BYTES >> 20)));
        }
        let end = self.attached().last().map_or(MOST_BYTES, |last| last.span().end.into());
        let start = (end + 1).next_multiple_of(REGION_BYTES.into());
        if start + file.text.len() as u64 >= u32::MAX.into() {
            return Err(io::Error::other(format!("{} files are the limit", self.attached.count())));
        }
        file.start = start as u32;
        file.line_starts.iter_mut().for_each(|line| *line += file.start);
        Ok(&self.attached[self.attached.push(file)])
    }

    pub fn attached(&self) -> impl Iterator<Item = &Source> {
        self.attached.iter().map(|(_, file)| file)
    }

    pub fn files(&self) -> impl Iterator<Item = &Source> {
        std::iter::once(self).chain(self.attached())
    }

    /// The file that holds byte `offset`: this one, or one that is attached to it.
    pub fn file_at(&self, offset: u32) -> &Source {
        if offset <= self.span().end {
            return self;
        }
        self.attached().find(|file| (file.start..=file.span().end).contains(&offset)).unwrap_or(self)
    }

    /// Counts `path`, which another program reads on our behalf, among the `dependencies`.
    pub fn depend_on(&self, path: &Path) {
        self.missed.lock().unwrap().insert(path.to_owned());
    }

    /// The files or the folder given to `--dumps`, if any.
    pub fn dump_paths(&self) -> &[PathBuf] {
        if let Some(super::Foreign::Dumps(paths)) = &self.foreign { paths } else { &[] }
    }

    /// The other paths on disk that the program depends on: those attached, and those looked for in vain.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let found = self.attached().filter(|file| !file.is_built_in).map(|file| file.path.clone());
        found.chain(self.missed.lock().unwrap().iter().cloned()).collect()
    }
}
