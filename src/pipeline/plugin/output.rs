//! Keeps what a plugin prints out of phiscope's own output. It goes to standard error or, under the screen, to a file.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// Of what one call prints under the screen, this much is kept.
const MOST_BYTES: u64 = 16 << 10;

static IS_SCREEN_OPEN: AtomicBool = AtomicBool::new(false);
static KEPT: OnceLock<Option<File>> = OnceLock::new();

pub fn keep_from_now_on() {
    IS_SCREEN_OPEN.store(true, Ordering::SeqCst);
}

fn kept() -> Option<&'static File> {
    let open = || tempfile::Builder::new().append(true).tempfile().map(|file| file.into_file());
    let open_or_discard = || open().or_else(|_| File::create("/dev/null")).ok();
    IS_SCREEN_OPEN.load(Ordering::SeqCst).then(|| KEPT.get_or_init(open_or_discard).as_ref())?
}

/// So that a loop that prints cannot fill the disk.
pub fn trim() {
    if let Some(file) = kept().filter(|file| file.metadata().is_ok_and(|it| it.len() > MOST_BYTES)) {
        _ = file.set_len(MOST_BYTES);
    }
}

/// The descriptors that lead elsewhere for the length of a call, each with what it was.
pub struct Diversion(Vec<(RawFd, OwnedFd)>);

impl Diversion {
    pub fn begin() -> Diversion {
        let (output, errors) = (io::stdout(), io::stderr());
        let target = kept().map_or(errors.as_fd(), AsFd::as_fd);
        let divert = |from: BorrowedFd| {
            let before = from.try_clone_to_owned().ok()?;
            point(from.as_raw_fd(), target);
            Some((from.as_raw_fd(), before))
        };
        let diverted = [Some(output.as_fd()), kept().map(|_| errors.as_fd())];
        Diversion(diverted.into_iter().flatten().filter_map(divert).collect())
    }

    /// Gives what was kept.
    pub fn end(self) -> String {
        self.0.iter().for_each(|(from, before)| point(*from, before.as_fd()));
        kept().map(drain).unwrap_or_default()
    }
}

fn point(from: RawFd, to: BorrowedFd) {
    // SAFETY: `from` is a standard stream, which stays open.
    unsafe { libc::dup2(to.as_raw_fd(), from) };
}

/// The start of what `file` holds. It is left empty.
pub fn drain(mut file: &File) -> String {
    let mut bytes = Vec::new();
    _ = file.rewind().and_then(|()| file.take(MOST_BYTES).read_to_end(&mut bytes));
    if !bytes.is_empty() {
        _ = file.set_len(0);
    }
    let more = if bytes.len() as u64 == MOST_BYTES { "… (and more)" } else { "" };
    String::from_utf8_lossy(&bytes).into_owned() + more
}
