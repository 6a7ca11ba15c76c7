//! Tells the screen when another compiler has written its dumps anew.
//!
//! It looks at them now and then. Events would not do: a folder that is removed and made again loses its watch, and
//! the question is not what happened, but whether it has stopped.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use super::workers::Message;

/// How long the files must stay as they are. It is also the time between two looks.
const SETTLING: Duration = Duration::from_millis(200);
/// A pause is at least this many times as long as the look before it.
const LAZINESS: u32 = 20;

/// Its thread ends when it is dropped.
pub struct Follower {
    _alive: Sender<()>,
}

impl Follower {
    pub fn new(paths: Vec<PathBuf>, sender: Sender<Message>) -> Follower {
        let (_alive, is_dropped) = mpsc::channel();
        let mut read = look(&paths);
        std::thread::spawn(move || {
            let (mut latest, mut pause) = (read.clone(), SETTLING);
            while is_dropped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let began = Instant::now();
                let before = std::mem::replace(&mut latest, look(&paths));
                pause = SETTLING.max(began.elapsed() * LAZINESS);
                if latest == before && latest != read {
                    read = before;
                    _ = sender.send(Message::Saved);
                }
            }
        });
        Follower { _alive }
    }
}

/// Each file that is there, with its size and its time.
fn look(paths: &[PathBuf]) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let members = paths.iter().flat_map(|path| path.read_dir()).flatten().flatten().map(|entry| entry.path());
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok().filter(|it| it.is_file())?;
        Some((path, metadata.len(), metadata.modified().ok()))
    };
    let files = paths.iter().cloned().chain(members.filter(|path| !is_hidden(path)));
    let mut stamps: Vec<_> = files.filter_map(stamp).collect();
    stamps.sort();
    stamps
}
