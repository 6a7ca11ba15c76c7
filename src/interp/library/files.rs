//! Where a program's files are: on the disk, or in an overlay that reads the disk but leaves it as it was.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, ErrorKind, Read, Result, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

/// The most that an overlay holds at once.
const OVERLAY_BYTES: u64 = 256 << 20;
/// The most names that it keeps track of.
const OVERLAY_NAMES: usize = 10_000;

pub trait Files {
    fn open(&mut self, path: &Path, mode: Mode) -> Result<Box<dyn File>>;
    /// A new file that has no name.
    fn temporary(&mut self) -> Result<Box<dyn File>>;
    fn remove(&mut self, path: &Path) -> Result<()>;
    fn rename(&mut self, from: &Path, to: &Path) -> Result<()>;
}

pub trait File: Read + Write + Seek {}
impl<T: Read + Write + Seek> File for T {}

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub reads: bool,
    pub writes: bool,
    pub creates: bool,
    pub truncates: bool,
    pub appends: bool,
    pub must_be_new: bool,
}

impl Mode {
    /// From the second argument of `fopen`.
    pub fn parse(text: &[u8]) -> Option<Mode> {
        let (&first, rest) = text.split_first().filter(|(first, _)| b"rwa".contains(first))?;
        let (updates, creates) = (rest.contains(&b'+'), first != b'r');
        Some(Mode {
            reads: updates || !creates,
            writes: updates || creates,
            creates,
            truncates: first == b'w',
            appends: first == b'a',
            must_be_new: creates && rest.contains(&b'x'),
        })
    }
}

pub struct Disk;

impl Files for Disk {
    fn open(&mut self, path: &Path, mode: Mode) -> Result<Box<dyn File>> {
        let mut options = fs::File::options();
        options.read(mode.reads).write(mode.writes).append(mode.appends);
        options.create(mode.creates).truncate(mode.truncates).create_new(mode.must_be_new);
        Ok(Box::new(options.open(path)?))
    }

    fn temporary(&mut self) -> Result<Box<dyn File>> {
        Ok(Box::new(tempfile::tempfile()?))
    }

    fn remove(&mut self, path: &Path) -> Result<()> {
        if fs::symlink_metadata(path)?.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
    }

    fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        fs::rename(from, to)
    }
}

#[derive(Default)]
pub struct Overlay {
    /// Every file that the program has named, with `None` for one that it has removed.
    files: BTreeMap<PathBuf, Option<Rc<Contents>>>,
    used_bytes: Rc<Cell<u64>>,
}

struct Contents {
    bytes: RefCell<Vec<u8>>,
    /// By the whole overlay.
    used_bytes: Rc<Cell<u64>>,
}

struct OverlayFile {
    contents: Rc<Contents>,
    position: u64,
    appends: bool,
}

impl Files for Overlay {
    fn open(&mut self, path: &Path, mode: Mode) -> Result<Box<dyn File>> {
        let contents = match self.find(path) {
            Ok(_) if mode.must_be_new => return Err(ErrorKind::AlreadyExists.into()),
            Err(error) if error.kind() == ErrorKind::NotFound && mode.creates => self.empty(),
            found => found?,
        };
        self.bind(path, Some(contents.clone()))?;
        if mode.truncates {
            contents.resize(0)?;
        }
        Ok(Box::new(OverlayFile { contents, position: 0, appends: mode.appends }))
    }

    fn temporary(&mut self) -> Result<Box<dyn File>> {
        Ok(Box::new(OverlayFile { contents: self.empty(), position: 0, appends: false }))
    }

    fn remove(&mut self, path: &Path) -> Result<()> {
        self.find(path)?;
        self.bind(path, None)
    }

    fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        let contents = self.find(from)?;
        self.bind(to, Some(contents))?;
        if path::absolute(from)? == path::absolute(to)? { Ok(()) } else { self.bind(from, None) }
    }
}

impl Overlay {
    /// Of the disk it reads only plain files, since a device or a pipe would not give the same twice.
    fn find(&self, path: &Path) -> Result<Rc<Contents>> {
        if let Some(known) = self.files.get(&absolute(path)?) {
            return known.clone().ok_or(ErrorKind::NotFound.into());
        }
        let (metadata, contents) = (fs::metadata(path)?, self.empty());
        if metadata.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        if metadata.is_file() {
            contents.resize(metadata.len())?;
            fs::File::open(path)?.read_exact(&mut contents.bytes.borrow_mut())?;
        }
        Ok(contents)
    }

    fn bind(&mut self, path: &Path, contents: Option<Rc<Contents>>) -> Result<()> {
        let path = absolute(path)?;
        if !path.parent().is_some_and(Path::is_dir) {
            return Err(ErrorKind::NotFound.into());
        }
        if self.files.len() >= OVERLAY_NAMES && !self.files.contains_key(&path) {
            return Err(ErrorKind::StorageFull.into());
        }
        self.files.insert(path, contents);
        Ok(())
    }

    fn empty(&self) -> Rc<Contents> {
        Rc::new(Contents { bytes: RefCell::default(), used_bytes: self.used_bytes.clone() })
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(|_| ErrorKind::NotFound.into())
}

impl Contents {
    fn resize(&self, size: u64) -> Result<()> {
        let mut bytes = self.bytes.borrow_mut();
        let used = (self.used_bytes.get() - bytes.len() as u64).saturating_add(size);
        if used > OVERLAY_BYTES {
            return Err(ErrorKind::StorageFull.into());
        }
        self.used_bytes.set(used);
        bytes.resize(size as usize, 0);
        bytes.shrink_to(2 * size as usize);
        Ok(())
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        self.used_bytes.update(|used| used - self.bytes.get_mut().len() as u64);
    }
}

impl OverlayFile {
    fn with_cursor<T>(&mut self, act: impl FnOnce(&mut Cursor<&mut [u8]>) -> Result<T>) -> Result<T> {
        let mut bytes = self.contents.bytes.borrow_mut();
        let mut cursor = Cursor::new(&mut bytes[..]);
        cursor.set_position(self.position);
        act(&mut cursor).inspect(|_| self.position = cursor.position())
    }
}

impl Read for OverlayFile {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.with_cursor(|cursor| cursor.read(buffer))
    }
}

impl Write for OverlayFile {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        let size = self.contents.bytes.borrow().len() as u64;
        if self.appends {
            self.position = size;
        }
        self.contents.resize(size.max(self.position.saturating_add(bytes.len() as u64)))?;
        self.with_cursor(|cursor| cursor.write(bytes))
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Seek for OverlayFile {
    fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        self.with_cursor(|cursor| cursor.seek(to))
    }
}
