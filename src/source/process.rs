//! Other people's programs as child processes, which may crash, hang, flood their output or start children of their own.

use std::fmt;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

const LONGEST_NAP: Duration = Duration::from_millis(20);
/// How long to wait for pipes to close after the group is dead. Only a process that has left it can hold them open.
const GRACE: Duration = Duration::from_secs(2);
const CHUNK_BYTES: usize = 64 << 10;
const SMALL_CHUNK_BYTES: usize = 4 << 10;
const TIME_TO_GATHER: Duration = Duration::from_micros(500);
/// A child that is this many chunks ahead of its reader has to wait.
const MOST_CHUNKS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// For each of standard output and standard error.
    pub output_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Exit(i32),
    Signal(i32),
    TimedOut(Duration),
    /// It wrote more than this many bytes.
    TooMuchOutput(usize),
    Cancelled,
}

#[derive(Debug)]
pub struct Finished {
    pub status: Status,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// Runs `command` to its end, or to a limit. Nothing that it started outlives the call.
/// The error is `NotFound` only if the program is.
pub fn run(command: Command, input: &[u8], limits: Limits, is_cancelled: &dyn Fn() -> bool) -> io::Result<Finished> {
    let mut job = Job::start(command, input, Stdio::piped(), limits.time)?;
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let status = loop {
        let (bytes, kept) = match job.next(is_cancelled)? {
            Event::Output(bytes) => (bytes, &mut output),
            Event::Errors(bytes) => (bytes, &mut errors),
            Event::End(status) => break status,
        };
        kept.extend(bytes);
        if kept.len() > limits.output_bytes {
            kept.truncate(limits.output_bytes);
            break Status::TooMuchOutput(limits.output_bytes);
        }
    };
    Ok(Finished { status, output, errors })
}

/// The standard error of a child that runs for as long as it likes, until this is cancelled or dropped.
pub struct ErrorStream<F> {
    job: Job,
    is_cancelled: F,
    chunk: io::Cursor<Vec<u8>>,
    status: Option<Status>,
}

impl<F: Fn() -> bool> ErrorStream<F> {
    pub fn start(command: Command, input: &[u8], output: Stdio, is_cancelled: F) -> io::Result<ErrorStream<F>> {
        let job = Job::start(command, input, output, Duration::MAX)?;
        Ok(ErrorStream { job, is_cancelled, chunk: io::Cursor::default(), status: None })
    }

    /// How the child ended, once reading has come to the end.
    pub fn status(&self) -> Option<Status> {
        self.status
    }
}

impl<F: Fn() -> bool> Read for ErrorStream<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.status.is_none() && self.chunk.position() == self.chunk.get_ref().len() as u64 {
            match self.job.next(&self.is_cancelled)? {
                Event::Output(bytes) | Event::Errors(bytes) => self.chunk = io::Cursor::new(bytes),
                Event::End(status) => self.status = Some(status),
            }
        }
        self.chunk.read(buffer)
    }
}

impl Status {
    pub fn is_success(self) -> bool {
        self == Status::Exit(0)
    }

    fn of(status: ExitStatus) -> Status {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Status::Signal(signal);
        }
        Status::Exit(status.code().unwrap_or(-1))
    }
}

/// Words that follow the program's name: "`opt` is killed by SIGSEGV".
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Status::Exit(code) => write!(f, "exits with status {code}"),
            Status::Signal(signal) => write!(f, "is killed by {}", signal_name(signal)),
            Status::TimedOut(limit) => write!(f, "does not end within {limit:?}"),
            Status::TooMuchOutput(limit) => write!(f, "prints more than {limit} bytes"),
            Status::Cancelled => write!(f, "is cancelled"),
        }
    }
}

/// The file that `name` would run: on the PATH, unless it names a folder.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let folders = if name.contains(std::path::is_separator) { vec![PathBuf::new()] } else { path_folders() };
    let names = [name.to_owned(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
    folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
}

pub fn path_folders() -> Vec<PathBuf> {
    std::env::var_os("PATH").map_or(Vec::new(), |path| std::env::split_paths(&path).collect())
}

pub fn signal_name(signal: i32) -> String {
    #[cfg(unix)]
    if let Some(name) = signal_hook::low_level::signal_name(signal) {
        return name.to_owned();
    }
    format!("signal {signal}")
}

/// As a POSIX shell would need it. `shlex` would also quote `--flag=value`, which reads worse.
pub fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_=+:,./@%".contains(it));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

enum Event {
    Output(Vec<u8>),
    Errors(Vec<u8>),
    End(Status),
}

/// A child in a process group of its own, with none of its three streams on the terminal.
struct Job {
    child: Child,
    group: Group,
    /// A thread for each pipe sends what it reads, so that neither can fill while we wait for the other.
    chunks: Receiver<Event>,
    start: Instant,
    limit: Duration,
    ended: Option<Status>,
}

impl Job {
    fn start(mut command: Command, input: &[u8], output: Stdio, limit: Duration) -> io::Result<Job> {
        command.stdin(file_holding(input).map_err(io::Error::other)?).stdout(output).stderr(Stdio::piped());
        let group = Group::around(&mut command).map_err(io::Error::other)?;
        let mut child = command.spawn()?;
        let (sender, chunks) = sync_channel(MOST_CHUNKS);
        if let Some(pipe) = child.stdout.take() {
            forward(pipe, Event::Output, sender.clone());
        }
        if let Some(pipe) = child.stderr.take() {
            forward(pipe, Event::Errors, sender);
        }
        Ok(Job { child, group, chunks, start: Instant::now(), limit, ended: None })
    }

    fn next(&mut self, is_cancelled: &dyn Fn() -> bool) -> io::Result<Event> {
        loop {
            if is_cancelled() {
                return Ok(Event::End(Status::Cancelled));
            }
            if let Some(status) = self.ended {
                return Ok(self.chunks.recv_timeout(GRACE).unwrap_or(Event::End(status)));
            }
            let elapsed = self.start.elapsed();
            self.ended = self.child.try_wait()?.map(Status::of);
            self.ended = self.ended.or((elapsed >= self.limit).then_some(Status::TimedOut(self.limit)));
            if self.ended.is_some() {
                self.kill();
                continue;
            }
            match self.chunks.recv_timeout(LONGEST_NAP) {
                Ok(chunk) => return Ok(chunk),
                Err(RecvTimeoutError::Timeout) => {}
                // Its pipes are closed, so most likely it is about to end.
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep((elapsed / 32).min(LONGEST_NAP)),
            }
        }
    }

    fn kill(&mut self) {
        self.group.kill();
        _ = self.child.kill();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.kill();
        _ = self.child.wait();
    }
}

/// Unlike a pipe, a file need not be fed while the child runs.
fn file_holding(bytes: &[u8]) -> io::Result<Stdio> {
    if bytes.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file.into())
}

fn forward(mut pipe: impl Read + Send + 'static, event: fn(Vec<u8>) -> Event, sender: SyncSender<Event>) {
    std::thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                // LLVM writes a word at a time, and is slowed several times over if each word wakes us.
                Ok(length @ 1..) if sender.send(event(buffer[..length].to_vec())).is_ok() => {
                    std::thread::sleep(if length < SMALL_CHUNK_BYTES { TIME_TO_GATHER } else { Duration::ZERO })
                }
                _ => return,
            }
        }
    });
}

/// A command is often a script, and what hangs is a program that it started. So whole groups are ended.
///
/// Ctrl-C does not reach another group. Its leader is therefore a shell that waits on a pipe from us, and ends the
/// group when that closes, however we have died.
struct Group {
    #[cfg(unix)]
    leader: Child,
}

#[cfg(unix)]
impl Group {
    fn around(command: &mut Command) -> io::Result<Group> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let leader = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(leader.id() as i32);
        Ok(Group { leader })
    }

    fn kill(&self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        _ = self.leader.wait();
    }
}

#[cfg(not(unix))]
impl Group {
    fn around(_: &mut Command) -> io::Result<Group> {
        Ok(Group {})
    }

    fn kill(&self) {}
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line]);
        command
    }

    #[test]
    fn each_way_to_end_is_told_apart() {
        let (input, long) = (vec![b'x'; 1 << 20], Duration::from_secs(600));
        for (line, time, status, lengths) in [
            ("cat; echo no >&2; exit 3", long, "exits with status 3", (1 << 20, 3)),
            ("cat >&2", long, "exits with status 0", (0, 1 << 20)),
            ("sleep 900 & echo yes", long, "exits with status 0", (4, 0)),
            ("kill -s SEGV $$", long, "is killed by SIGSEGV", (0, 0)),
            ("sleep 900; true", Duration::from_millis(50), "does not end within 50ms", (0, 0)),
            ("yes", long, "prints more than 2097152 bytes", (2 << 20, 0)),
        ] {
            let done = run(shell(line), &input, Limits { time, output_bytes: 2 << 20 }, &|| false).unwrap();
            assert_eq!(
                (&*done.status.to_string(), (done.output.len(), done.errors.len())),
                (status, lengths),
                "{line}"
            );
        }
    }

    #[test]
    fn a_stream_ends_with_its_child_or_when_cancelled() {
        for (line, is_cancelled, expected, status) in
            [("echo a; echo b >&2; exit 1", false, "b\n", Status::Exit(1)), ("sleep 900", true, "", Status::Cancelled)]
        {
            let mut stream = ErrorStream::start(shell(line), b"", Stdio::null(), || is_cancelled).unwrap();
            assert_eq!((&*io::read_to_string(&mut stream).unwrap(), stream.status()), (expected, Some(status)));
        }
    }
}
