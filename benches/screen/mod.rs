//! phiscope in a pseudo-terminal, with the time at which each of its frames arrives.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::{Outcome, PHISCOPE};

const ROWS: u16 = 45;
const COLUMNS: u16 = 160;
const PATIENCE: Duration = Duration::from_secs(300);
/// Every frame ends by hiding the cursor or showing it.
const ENDS_OF_FRAME: [&[u8]; 2] = [b"\x1b[?25l", b"\x1b[?25h"];

pub struct Screen {
    child: Box<dyn Child + Send + Sync>,
    _pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    frames: Receiver<(Instant, Vec<u8>)>,
    emulator: vt100::Parser,
    pub started: Instant,
}

/// From a key to its frame, and to the frame in which the ARM pane has caught up too.
#[derive(Clone, Copy)]
pub struct Delay {
    pub frame: Duration,
    pub assembly: Duration,
}

impl Screen {
    pub fn open(file: &Path) -> Outcome<Screen> {
        let pair = native_pty_system().openpty(PtySize { rows: ROWS, cols: COLUMNS, ..Default::default() })?;
        let (mut reader, (sender, frames)) = (pair.master.try_clone_reader()?, mpsc::channel());
        std::thread::spawn(move || {
            let (mut buffer, mut pending) = ([0; 1 << 16], Vec::new());
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let now = Instant::now();
                for &byte in &buffer[..count] {
                    pending.push(byte);
                    if ENDS_OF_FRAME.iter().any(|end| pending.ends_with(end)) {
                        _ = sender.send((now, std::mem::take(&mut pending)));
                    }
                }
            }
        });
        let mut command = CommandBuilder::new(PHISCOPE);
        command.env("PHISCOPE_SETTINGS", "");
        command.arg(std::path::absolute(file)?);
        let (keyboard, started) = (pair.master.take_writer()?, Instant::now());
        let child = pair.slave.spawn_command(command)?;
        Ok(Screen {
            child,
            _pty: pair.master,
            keyboard,
            frames,
            emulator: vt100::Parser::new(ROWS, COLUMNS, 0),
            started,
        })
    }

    pub fn shows(&self, text: &str) -> bool {
        self.emulator.screen().contents().contains(text)
    }

    pub fn next_frame(&mut self) -> Outcome<Instant> {
        let lost = |_| format!("no frame came after\n{}", self.emulator.screen().contents());
        let (time, bytes) = self.frames.recv_timeout(PATIENCE).map_err(lost)?;
        self.emulator.process(&bytes);
        Ok(time)
    }

    /// The time of the first frame that `is_wanted`, starting with the one on screen, which came at `time`.
    pub fn wait(&mut self, mut time: Instant, is_wanted: impl Fn(&Screen) -> bool) -> Outcome<Instant> {
        while !is_wanted(self) {
            time = self.next_frame()?;
        }
        Ok(time)
    }

    /// Whether no pane is waiting for a worker.
    pub fn is_idle(&self) -> bool {
        let text = self.emulator.screen().contents();
        let title = text.lines().find_map(|line| line.split_once("7 ARMv7")).map_or("", |(_, rest)| rest);
        // A title that says `as at edit` may be cut short with an ellipsis too.
        let is_compiling = text.contains("Compiling…") || (title.contains('…') && !title.contains('a'));
        !is_compiling && !text.contains("Parsing…") && !text.contains("recording: ")
    }

    /// How long the drawing thread has been on a CPU, as Linux tells once it is off it again.
    fn cpu_time(&self) -> Outcome<Duration> {
        let task = format!("/proc/{0}/task/{0}", self.child.process_id().ok_or("the process has no id")?);
        while std::fs::read_to_string(format!("{task}/stat"))?.contains(") R ") {
            std::thread::sleep(Duration::from_micros(200));
        }
        let figures = std::fs::read_to_string(format!("{task}/schedstat"))?;
        Ok(Duration::from_nanos(figures.split(' ').next().unwrap_or_default().parse()?))
    }

    pub fn press(&mut self, key: &str) -> Outcome<Delay> {
        let used = crate::has_flag("--cpu").then(|| self.cpu_time()).transpose()?;
        let sent = Instant::now();
        self.keyboard.write_all(key.as_bytes())?;
        let frame = self.next_frame()?;
        let assembly = self.wait(frame, Screen::is_idle)? - sent;
        Ok(Delay { frame: used.map_or(Ok(frame - sent), |used| self.cpu_time().map(|now| now - used))?, assembly })
    }

    /// The delay is that of Enter.
    pub fn command(&mut self, command: &str) -> Outcome<Delay> {
        format!(":{command}").chars().try_for_each(|key| self.press(&key.to_string()).map(drop))?;
        self.press("\r")
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
