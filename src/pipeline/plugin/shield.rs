//! Runs a plugin's code so that its crash, `exit` or endless loop ends only that call.
//!
//! All of it runs on one thread, while the caller waits and watches the clock. So calls never overlap, and a lock of
//! the C library that a crash leaves held is held by the only thread that will want it again.

use std::collections::BTreeSet;
use std::ffi::{CString, c_char, c_int, c_void};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd};
use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::output::{self, Diversion};
use crate::source::printable;

unsafe extern "C" {
    safe static phiscope_is_answering: AtomicI32;
    fn phiscope_shield(work: extern "C-unwind" fn(*mut c_void), data: *mut c_void) -> c_int;
    fn phiscope_escape() -> !;
    safe fn phiscope_catch_exit();
    fn phiscope_set_last_words(words: *const c_char);
    safe fn phiscope_set_screen(terminal: c_int);
    safe fn phiscope_prepare(standard_error: c_int, stop_signal: c_int);
}

const STACK_BYTES: usize = 32 << 20;
/// Nothing else uses it, and gdb passes it on without stopping.
const STOP_SIGNAL: c_int = libc::SIGVTALRM;
/// Time is counted in ticks that have been waited out, so a pause in gdb counts as one.
const TICK: Duration = Duration::from_millis(100);
const TICKS_A_SECOND: u64 = 10;
pub const LIMIT_VARIABLE: &str = "PHISCOPE_PLUGIN_SECONDS";
const USUAL_SECONDS: u64 = 20;

/// How long one call may take. 0 is for ever.
pub fn seconds_allowed() -> u64 {
    std::env::var(LIMIT_VARIABLE).ok().and_then(|seconds| seconds.parse().ok()).unwrap_or(USUAL_SECONDS)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Returned,
    /// By `escape`.
    Escaped,
    Exited,
    Stopped,
    Crashed(c_int),
}

impl Ending {
    fn numbered(number: c_int) -> Ending {
        match number {
            0 => Ending::Returned,
            -1 => Ending::Escaped,
            -2 => Ending::Exited,
            STOP_SIGNAL => Ending::Stopped,
            signal => Ending::Crashed(signal),
        }
    }
}

type Job = &'static mut (dyn FnMut() + Send);

struct Worker {
    jobs: Sender<Job>,
    done: Receiver<()>,
    thread: usize,
}

static WORKER: Mutex<Option<Worker>> = Mutex::new(None);
static SHOULD_STOP: AtomicBool = AtomicBool::new(false);
/// A call did not return, so the C library's `exit` may wait for ever for a lock.
static IS_TAINTED: AtomicBool = AtomicBool::new(false);

impl Worker {
    fn start() -> Worker {
        let ((jobs, pending), (finished, done)) = (mpsc::channel::<Job>(), mpsc::channel());
        let errors = std::io::stderr().as_fd().try_clone_to_owned().map_or(-1, IntoRawFd::into_raw_fd);
        let thread = std::thread::Builder::new().name("plugins".to_owned()).stack_size(STACK_BYTES).spawn(move || {
            phiscope_prepare(errors, STOP_SIGNAL);
            for job in pending {
                job();
                _ = finished.send(());
            }
        });
        Worker { jobs, done, thread: thread.expect("a thread can be started").into_pthread_t() as usize }
    }
}

/// Does `work` on the plugins' thread, and gives what was printed meanwhile if the screen is open. Once it is late or
/// `is_unwanted`, whatever `work` runs under `shielded` is stopped.
pub fn on_plugin_thread<T>(is_unwanted: impl Fn() -> bool, work: impl FnOnce() -> T) -> (T, String) {
    let mut worker = WORKER.lock().unwrap_or_else(PoisonError::into_inner);
    let worker = worker.get_or_insert_with(Worker::start);
    let (mut work, mut answer) = (Some(work), None);
    let mut job = || answer = work.take().map(|work| work());
    let (diversion, allowed) = (Diversion::begin(), seconds_allowed().saturating_mul(TICKS_A_SECOND));
    SHOULD_STOP.store(false, Ordering::SeqCst);
    // SAFETY: this thread does nothing with what the job holds, and does not return, until the job is done.
    _ = worker.jobs.send(unsafe { std::mem::transmute::<&mut dyn FnMut(), Job>(&mut job) });
    let mut ticks = 0;
    while worker.done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        ticks += 1;
        output::trim();
        // Even an unwanted pass gets a moment to finish, so that the plugin's own data stays whole.
        let is_late = (allowed > 0 && ticks >= allowed) || (ticks >= TICKS_A_SECOND && is_unwanted());
        // Its next call stops it cleanly. The signal is for a loop that makes none.
        if is_late && SHOULD_STOP.swap(true, Ordering::SeqCst) {
            // SAFETY: the thread never ends.
            unsafe { libc::pthread_kill(worker.thread as libc::pthread_t, STOP_SIGNAL) };
        }
    }
    (answer.expect("the plugins' thread does not panic"), diversion.end())
}

/// On the plugins' thread, runs `work`, which must own nothing: its frames may be jumped over.
pub fn shielded(mut work: impl FnMut()) -> Ending {
    /// The search for a C++ handler passes through here, and fails at the shield. So nothing does unwind.
    extern "C-unwind" fn call(work: *mut c_void) {
        // SAFETY: it is the pointer that is passed below.
        unsafe { (*work.cast::<&mut dyn FnMut()>())() }
    }
    let mut work: &mut dyn FnMut() = &mut work;
    // SAFETY: `work` outlives the call.
    let ending = Ending::numbered(unsafe { phiscope_shield(call, (&raw mut work).cast()) });
    if ending == Ending::Exited {
        catch_exit();
    }
    IS_TAINTED.fetch_or(ending != Ending::Returned, Ordering::SeqCst);
    ending
}

/// Runs `work` in a copy of the process, and tells how it ended there. A crash in the dynamic loader cannot be
/// survived, since it leaves a lock held that every new thread needs.
pub fn rehearsed(work: impl FnMut(), output: BorrowedFd) -> std::io::Result<Ending> {
    const RETURNED: c_int = 100;
    let mut status = 0;
    // SAFETY: the child only does `work` and ends, and the parent waits for that child alone.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::dup2(output.as_raw_fd(), libc::STDOUT_FILENO);
            libc::dup2(output.as_raw_fd(), libc::STDERR_FILENO);
            libc::alarm(u32::try_from(seconds_allowed()).unwrap_or(0));
            catch_exit();
            libc::_exit(match shielded(work) {
                Ending::Returned => RETURNED,
                Ending::Crashed(signal) => RETURNED + signal,
                _ => 0,
            });
        }
        while child < 0 || libc::waitpid(child, &mut status, 0) < 0 {
            let error = std::io::Error::last_os_error();
            if child < 0 || error.kind() != std::io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
    }
    Ok(match libc::WIFSIGNALED(status) {
        true if libc::WTERMSIG(status) == libc::SIGALRM => Ending::Stopped,
        true => Ending::Crashed(libc::WTERMSIG(status)),
        false if libc::WEXITSTATUS(status) < RETURNED => Ending::Exited,
        false => Ending::numbered(libc::WEXITSTATUS(status) - RETURNED),
    })
}

/// Leaves the plugin's frames, and makes `shielded` give `Ending::Escaped`.
///
/// # Safety
/// The caller is within `shielded`, and none of phiscope's frames since then owns anything.
pub unsafe fn escape() -> ! {
    // SAFETY: as above.
    unsafe { phiscope_escape() }
}

pub fn should_stop() -> bool {
    SHOULD_STOP.load(Ordering::Relaxed)
}

/// While phiscope answers a call, no signal stops the plugin.
pub fn set_answering(is_answering: bool) {
    phiscope_is_answering.store(is_answering.into(), Ordering::SeqCst);
}

pub fn catch_exit() {
    phiscope_catch_exit();
}

/// Adds a plugin to those that are named if there is a crash outside any call.
pub fn suspect(name: &str) {
    static SUSPECTS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut suspects = SUSPECTS.lock().unwrap_or_else(PoisonError::into_inner);
    suspects.insert(printable(name).into_owned());
    let words = format!(
        "error: phiscope crashed between calls into {}\n\
         help: a plugin may have written over phiscope's memory, or crashed in a destructor or a thread of its own\n",
        Vec::from_iter(suspects.iter().cloned()).join(" and ")
    );
    // SAFETY: the string is never freed.
    unsafe { phiscope_set_last_words(CString::new(words).unwrap_or_default().into_raw()) }
}

/// Such a crash then gives this terminal the modes that it has now.
pub fn set_screen(terminal: BorrowedFd<'static>) {
    phiscope_set_screen(terminal.as_raw_fd());
}

/// Ends the process at once, with no destructors, if a plugin is still running or has been cut short.
pub fn exit_if_tainted(status: u8) {
    // The lock is kept, so that no call begins while the destructors run.
    if WORKER.try_lock().map(std::mem::forget).is_err() || IS_TAINTED.load(Ordering::SeqCst) {
        _ = std::io::Write::flush(&mut std::io::stdout());
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(status.into()) }
    }
}

/// What went wrong, in words to follow the name of a plugin or pass.
pub fn describe(ending: Ending) -> String {
    let signal = match ending {
        Ending::Crashed(libc::SIGSEGV) => "SIGSEGV, a bad pointer or a stack overflow",
        Ending::Crashed(libc::SIGBUS) => "SIGBUS, a bad pointer",
        Ending::Crashed(libc::SIGFPE) => "SIGFPE, such as a division by zero",
        Ending::Crashed(libc::SIGILL) => "SIGILL, an illegal instruction",
        Ending::Crashed(libc::SIGABRT) => "SIGABRT, from abort, a failed assert, a panic or an uncaught exception",
        Ending::Crashed(signal) => &format!("signal {signal}"),
        Ending::Exited => return "called exit()".to_owned(),
        _ => return format!("was stopped after {} s", seconds_allowed()),
    };
    format!("crashed with {signal}")
}
