//! Tells the screen when one of the program's files is saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

use super::workers::Message;

/// Long enough for an editor to finish writing.
const SAVE_DELAY: Duration = Duration::from_millis(80);

/// Watches folders, since many editors save by renaming a new file over the old.
pub struct Watcher {
    debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
    /// The entries of those folders that matter.
    wanted: Arc<Mutex<Vec<PathBuf>>>,
    main: PathBuf,
    sender: Sender<Message>,
}

impl Watcher {
    pub fn new(main: &Path, sender: Sender<Message>) -> notify::Result<Watcher> {
        let wanted = Arc::new(Mutex::new(Vec::new()));
        let (shared, saves) = (wanted.clone(), sender.clone());
        let debouncer = new_debouncer(SAVE_DELAY, None, move |events: DebounceEventResult| {
            let is_wanted = |path: &PathBuf| shared.lock().unwrap().contains(path);
            // Our own reading of a file is an event too.
            let mut changes = events.iter().flatten().filter(|event| !event.kind.is_access());
            if changes.any(|event| event.need_rescan() || event.paths.iter().any(is_wanted)) {
                _ = saves.send(Message::Saved);
            }
        })?;
        let mut watcher = Watcher { debouncer, wanted, main: main.to_owned(), sender };
        watcher.follow(&[], SystemTime::now())?;
        Ok(watcher)
    }

    /// Watches the main file and `others`, which need not exist. Which they are is known only once they have been
    /// read, so one that has changed since the reading `began` counts as saved.
    pub fn follow(&mut self, others: &[PathBuf], began: SystemTime) -> notify::Result<()> {
        let wanted: Vec<PathBuf> = std::iter::once(&self.main).chain(others).flat_map(|path| entries(path)).collect();
        let earlier = std::mem::replace(&mut *self.wanted.lock().unwrap(), wanted.clone());
        let mut folders: Vec<&Path> = wanted.iter().filter_map(|entry| entry.parent()).collect();
        folders.sort();
        folders.dedup();
        folders.iter().try_for_each(|folder| self.debouncer.watch(folder, RecursiveMode::NonRecursive))?;

        let mut changes = wanted.iter().filter(|it| !earlier.contains(it)).flat_map(|it| it.metadata()?.modified());
        if changes.any(|time| (began..SystemTime::now()).contains(&time)) {
            _ = self.sender.send(Message::Saved);
        }
        Ok(())
    }
}

/// What must change in a folder that exists for `path` to change. A link can be replaced itself, or its target can.
/// A path whose folder is missing appears only after that folder does.
fn entries(path: &Path) -> impl Iterator<Item = PathBuf> {
    let absolute = std::path::absolute(path).unwrap_or_default();
    let entry = absolute.ancestors().find_map(|it| Some(it.parent()?.canonicalize().ok()?.join(it.file_name()?)));
    entry.into_iter().chain(path.canonicalize())
}
