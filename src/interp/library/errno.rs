//! <errno.h>, with Linux's numbers whatever the host's are.

use std::io::{Error, ErrorKind};

use super::{Call, Row, data, row};
use crate::interp::Stop;

pub const ROWS: &[Row] =
    &[row("int *__errno_location(void)", |_| Ok(data::ERRNO)), row("char *strerror(int)", describe)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub i32);

pub const ENOENT: Errno = Errno(2);
pub const EIO: Errno = Errno(5);
pub const EBADF: Errno = Errno(9);
pub const ENOMEM: Errno = Errno(12);
pub const EACCES: Errno = Errno(13);
pub const EEXIST: Errno = Errno(17);
pub const ENOTDIR: Errno = Errno(20);
pub const EISDIR: Errno = Errno(21);
pub const EINVAL: Errno = Errno(22);
pub const EMFILE: Errno = Errno(24);
pub const EFBIG: Errno = Errno(27);
pub const ENOSPC: Errno = Errno(28);
pub const ESPIPE: Errno = Errno(29);
pub const EROFS: Errno = Errno(30);
pub const EDOM: Errno = Errno(33);
pub const ERANGE: Errno = Errno(34);
pub const ENAMETOOLONG: Errno = Errno(36);
pub const ENOTEMPTY: Errno = Errno(39);
pub const EOVERFLOW: Errno = Errno(75);
pub const EILSEQ: Errno = Errno(84);

const MESSAGES: &[(i32, &str)] = &[
    (0, "Success"),
    (1, "Operation not permitted"),
    (2, "No such file or directory"),
    (3, "No such process"),
    (4, "Interrupted system call"),
    (5, "Input/output error"),
    (6, "No such device or address"),
    (7, "Argument list too long"),
    (8, "Exec format error"),
    (9, "Bad file descriptor"),
    (10, "No child processes"),
    (11, "Resource temporarily unavailable"),
    (12, "Cannot allocate memory"),
    (13, "Permission denied"),
    (14, "Bad address"),
    (15, "Block device required"),
    (16, "Device or resource busy"),
    (17, "File exists"),
    (18, "Invalid cross-device link"),
    (19, "No such device"),
    (20, "Not a directory"),
    (21, "Is a directory"),
    (22, "Invalid argument"),
    (23, "Too many open files in system"),
    (24, "Too many open files"),
    (25, "Inappropriate ioctl for device"),
    (26, "Text file busy"),
    (27, "File too large"),
    (28, "No space left on device"),
    (29, "Illegal seek"),
    (30, "Read-only file system"),
    (31, "Too many links"),
    (32, "Broken pipe"),
    (33, "Numerical argument out of domain"),
    (34, "Numerical result out of range"),
    (36, "File name too long"),
    (38, "Function not implemented"),
    (39, "Directory not empty"),
    (75, "Value too large for defined data type"),
    (84, "Invalid or incomplete multibyte or wide character"),
];

impl Errno {
    pub fn message(self) -> String {
        let known = MESSAGES.iter().find(|&&(number, _)| number == self.0);
        known.map_or_else(|| format!("Unknown error {}", self.0), |&(_, message)| message.to_owned())
    }
}

impl From<Error> for Errno {
    fn from(error: Error) -> Errno {
        match error.kind() {
            ErrorKind::NotFound => ENOENT,
            ErrorKind::PermissionDenied => EACCES,
            ErrorKind::AlreadyExists => EEXIST,
            ErrorKind::NotADirectory => ENOTDIR,
            ErrorKind::IsADirectory => EISDIR,
            ErrorKind::InvalidInput => EINVAL,
            ErrorKind::FileTooLarge => EFBIG,
            ErrorKind::StorageFull => ENOSPC,
            ErrorKind::NotSeekable => ESPIPE,
            ErrorKind::ReadOnlyFilesystem => EROFS,
            ErrorKind::InvalidFilename => ENAMETOOLONG,
            ErrorKind::DirectoryNotEmpty => ENOTEMPTY,
            _ => EIO,
        }
    }
}

fn describe(call: &mut Call) -> Result<u64, Stop> {
    let error = Errno(call.int(0));
    let slot = MESSAGES.iter().position(|&(number, _)| number == error.0).unwrap_or(MESSAGES.len());
    let address = data::MESSAGES + slot as u64 * data::MESSAGE_BYTES;
    call.memory.put(address, (error.message() + "\0").as_bytes()).map(|()| address)
}
