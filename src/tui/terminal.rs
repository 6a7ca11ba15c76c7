//! Takes over the terminal, and gives it back on every way out: quitting, a panic on any thread, or a signal.

use std::fs::File;
use std::io::{self, Write};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use crate::draw::depth::{Depth, with_basic_codes};
use crate::pipeline;

/// Rust's own status for a panic.
const PANICKED: i32 = 101;

type Backend = CrosstermBackend<Frames>;

static RESERVED: OnceLock<File> = OnceLock::new();
/// While another program has the terminal, Ctrl-C is meant for that.
static IS_LENT: AtomicBool = AtomicBool::new(false);

/// Gives the screen a way of its own to the terminal, since standard output leads elsewhere while a plugin runs.
pub fn reserve() {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        if let Ok(terminal) = io::stdout().as_fd().try_clone_to_owned() {
            pipeline::plugin::share_terminal(RESERVED.get_or_init(|| terminal.into()).as_fd());
        }
    }
}

struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut standard = io::stdout().lock();
        match RESERVED.get() {
            Some(mut terminal) => terminal.write(bytes),
            None => standard.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// A frame goes out in one write, so that the terminal never shows half of it.
struct Frames {
    bytes: Vec<u8>,
    depth: Depth,
}

impl Write for Frames {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.depth == Depth::Basic {
            self.bytes = with_basic_codes(&String::from_utf8_lossy(&self.bytes)).into_bytes();
        }
        let written = Output.write_all(&self.bytes);
        self.bytes.clear();
        written.and(Output.flush())
    }
}

pub struct Screen {
    terminal: Terminal<Backend>,
    depth: Depth,
}

impl Screen {
    pub fn open(depth: Depth) -> io::Result<Screen> {
        // `depth` has heeded NO_COLOR already, unless the user has asked for colours all the same.
        crossterm::style::force_color_output(true);
        let screen = Screen { terminal: Terminal::new(backend(depth))?, depth };
        restore_on_panic();
        #[cfg(unix)]
        restore_on_signal()?;
        take_over()?;
        Ok(screen)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(render).map(drop)
    }

    /// Stops the process, as Ctrl-Z does outside raw mode, and returns when the shell resumes it.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        #[cfg(unix)]
        signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
        self.take_back()
    }

    /// Lets `program` have the terminal until it ends. The outer error is the terminal's.
    pub fn lend(&mut self, program: &mut Command) -> io::Result<io::Result<ExitStatus>> {
        if let Some(terminal) = RESERVED.get() {
            program.stdout(terminal.try_clone()?).stderr(terminal.try_clone()?);
        }
        #[cfg(unix)]
        if let Ok(keyboard) = File::open("/dev/tty")
            && !io::IsTerminal::is_terminal(&io::stdin())
        {
            program.stdin(keyboard);
        }
        IS_LENT.store(true, Ordering::SeqCst);
        restore();
        let outcome = program.status();
        self.take_back()?;
        IS_LENT.store(false, Ordering::SeqCst);
        Ok(outcome)
    }

    /// By OSC 52, so that the text goes to the machine at which the user sits. The terminal does not answer.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        Output.write_all(format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)).as_bytes())?;
        Output.flush()
    }

    fn take_back(&mut self) -> io::Result<()> {
        take_over()?;
        // A new terminal knows nothing of what was drawn, so it draws everything.
        self.terminal = Terminal::new(backend(self.depth))?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn backend(depth: Depth) -> Backend {
    CrosstermBackend::new(Frames { bytes: Vec::new(), depth })
}

fn take_over() -> io::Result<()> {
    enable_raw_mode()?;
    execute!(Output, EnterAlternateScreen, EnableMouseCapture)
}

/// The terminal may be gone, and then there is nobody to tell.
fn restore() {
    _ = execute!(Output, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    _ = disable_raw_mode();
}

// Both handlers hold standard output until the process ends, so that no frame is drawn over the user's shell.

fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !pipeline::is_guarding() {
            let _output = io::stdout().lock();
            restore();
            report(panic);
            std::process::exit(PANICKED);
        }
    }));
}

#[cfg(unix)]
fn restore_on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || {
        let is_ours = |signal: &i32| !(IS_LENT.load(Ordering::SeqCst) && [SIGINT, SIGQUIT].contains(signal));
        for signal in signals.forever().filter(is_ours) {
            let _output = io::stdout().lock();
            restore();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    /// The test runs itself again in a pseudo-terminal, where this variable tells it to be the program that panics.
    const IS_CHILD: &str = "PHISCOPE_PANIC_ON_SCREEN";

    #[test]
    fn a_panic_on_any_thread_restores_the_terminal_and_then_reports() {
        if std::env::var_os(IS_CHILD).is_some() {
            let mut screen = super::Screen::open(Default::default()).unwrap();
            screen.draw(|frame| frame.render_widget("drawn", frame.area())).unwrap();
            std::thread::spawn(|| panic!("planted")).join().unwrap();
        }
        let pair = native_pty_system().openpty(PtySize { rows: 200, cols: 200, ..Default::default() }).unwrap();
        let modes = || pair.master.get_termios().unwrap().local_flags;
        let (before, mut command) = (modes(), CommandBuilder::new(std::env::current_exe().unwrap()));
        command.args(["a_panic_on_any_thread", "--nocapture"]);
        command.env(IS_CHILD, "1");
        let mut child = pair.slave.spawn_command(command).unwrap();
        drop(pair.slave);
        let mut output = Vec::new();
        _ = pair.master.try_clone_reader().unwrap().read_to_end(&mut output);
        assert_eq!(child.wait().unwrap().exit_code(), super::PANICKED as u32);

        let mut emulator = vt100::Parser::new(200, 200, 0);
        emulator.process(&output);
        assert!(String::from_utf8_lossy(&output).contains("drawn") && emulator.screen().contents().contains("planted"));
        assert!(!emulator.screen().alternate_screen() && !emulator.screen().hide_cursor() && modes() == before);
    }
}
