//! Reading and writing whole files, where a name may turn out to be a device or a pipe.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use super::MOST_BYTES;

/// Reads a file that a program names, which must not be one that never ends or never answers.
pub fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    read_regular_file_within(path, MOST_BYTES)
}

pub fn read_regular_file_within(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is a device or a pipe, not a regular file"));
    }
    if metadata.len() > most_bytes {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", most_bytes >> 20)));
    }
    // Some of the kernel's files pass for regular and empty, and yet keep a reader waiting.
    let mut bytes = Vec::new();
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a file whole or not at all: beside `target`, and then in its place, so the caller must have followed any link.
/// A device or a pipe is written directly.
pub fn replace_file(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(target).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(target, bytes);
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(target).map(drop).map_err(|failure| failure.error)
}
