//! The screen in a real pseudo-terminal.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::PHISCOPE;

/// Only so that a failure ends; nothing here is timed.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    modes_before: String,
    /// All that `sees` and `receives` have taken in.
    received: Vec<u8>,
}

fn modes(pty: &dyn MasterPty) -> String {
    format!("{:?}", pty.get_termios().unwrap().local_flags)
}

impl Terminal {
    fn open(file: &Path) -> Terminal {
        Terminal::start(&[std::path::absolute(file).unwrap().to_str().unwrap()])
    }

    pub fn start(arguments: &[&str]) -> Terminal {
        Terminal::start_with(arguments, &[])
    }

    /// Nothing of the developer's settings or terminal reaches it.
    pub fn start_with(arguments: &[&str], environment: &[(&str, &str)]) -> Terminal {
        let pair = native_pty_system().openpty(PtySize { rows: 45, cols: 160, ..Default::default() }).unwrap();
        let modes_before = modes(&*pair.master);
        let mut command = CommandBuilder::new(PHISCOPE);
        command.args(arguments);
        ["PHISCOPE_SETTINGS", "COLORTERM", "NO_COLOR"].into_iter().for_each(|name| command.env_remove(name));
        command.env("XDG_CONFIG_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.env("TERM", "xterm-256color");
        environment.iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Terminal {
            child,
            pty: pair.master,
            keyboard,
            output,
            emulator: vt100::Parser::new(45, 160, 0),
            modes_before,
            received: Vec::new(),
        }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn types(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Terminal {
        self.comes_to(text, |screen| screen.contents().contains(text))
    }

    /// Takes all that is drawn until nothing more has been for some seconds.
    pub fn goes_quiet(&mut self) {
        while let Ok(bytes) = self.output.recv_timeout(Duration::from_secs(3)) {
            self.emulator.process(&bytes);
        }
    }

    #[track_caller]
    pub fn comes_to(&mut self, text: &str, is_there: impl Fn(&vt100::Screen) -> bool) -> &mut Terminal {
        while !is_there(self.emulator.screen()) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else {
                panic!("no `{text}` on\n{}", self.emulator.screen().contents())
            };
            self.emulator.process(&bytes);
            self.received.extend(bytes);
        }
        self
    }

    /// For what a terminal does not show.
    #[track_caller]
    pub fn receives(&mut self, text: &str) -> &mut Terminal {
        while !String::from_utf8_lossy(&self.received).contains(text) {
            let bytes = self.output.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {text:?} came"));
            self.emulator.process(&bytes);
            self.received.extend(bytes);
        }
        self
    }

    /// Waits until the screen is as `is_wanted` asks.
    #[track_caller]
    pub fn shows(&mut self, is_wanted: impl Fn(&vt100::Screen) -> bool) -> &mut Terminal {
        while !is_wanted(self.emulator.screen()) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else {
                panic!("this is not the screen that was wanted:\n{}", self.emulator.screen().contents())
            };
            self.emulator.process(&bytes);
        }
        self
    }

    #[track_caller]
    pub fn ends_restored(&mut self) -> portable_pty::ExitStatus {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.emulator.process(&bytes);
        }
        let screen = self.emulator.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!(modes(&*self.pty), self.modes_before);
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

#[test]
fn steps_hits_a_breakpoint_both_ways_and_follows_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, source) = (folder.path().join("gcd.c"), std::fs::read_to_string(crate::GCD).unwrap());
    std::fs::write(&path, &source).unwrap();
    let mut terminal = Terminal::open(&path);
    terminal.sees("the end of lower").sees("str   r0, [sp]");
    assert_ne!(modes(&*terminal.pty), terminal.modes_before);

    terminal.types("sss").sees("%m.addr needs a phi in %while.cond");
    terminal.types("S:break 37\r").sees("ahead of the cursor");
    terminal.types("c").sees("● breakpoint 1: #37 is created").sees("%n.addr needs a phi").sees("src/passes/mem2reg/");
    terminal.types(">").sees("this is the end of the record");
    terminal.types("C").sees("● breakpoint 1: #37 is created").sees("%n.addr needs a phi");

    terminal.types("n").sees("the end of mem2reg").sees("mls   r2, r2, r1, r0").sees("cmp   r1, #0");
    std::fs::write(&path, source.replace("n > 0", "n > 41")).unwrap();
    terminal.sees("cmp   r1, #41").sees("the end of mem2reg");
    std::fs::write(path.with_extension("tmp"), source.replace("n > 0", "n > 42")).unwrap();
    std::fs::rename(path.with_extension("tmp"), &path).unwrap();
    terminal.sees("cmp   r1, #42").types("C").sees("● breakpoint 1: #37 is created");

    // A click, in the SGR encoding, on the first row of the pass list.
    terminal.types("\x1b[<0;6;3M").sees("the end of lower");
    assert!(terminal.types("q").ends_restored().success());
}

#[test]
fn follows_a_folder_of_dumps() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("out");
    let compile = |number: &str| {
        std::fs::create_dir(&folder).unwrap();
        for file in std::fs::read_dir("tests/imported/stages").unwrap().flatten() {
            let text = std::fs::read_to_string(file.path()).unwrap();
            std::fs::write(folder.join(file.file_name()), text.replace("i32 20", number)).unwrap();
        }
    };
    compile("i32 20");
    let mut terminal = Terminal::start(&["--dumps", folder.to_str().unwrap()]);
    terminal.sees("INFERRED").types("n").sees("the end of 2_mem2reg");
    std::fs::remove_dir_all(&folder).unwrap();
    terminal.sees("The dumps cannot be read now");
    compile("i32 33");
    terminal.sees("add i32 33, 1").sees("the end of 2_mem2reg");
    assert!(terminal.types("q").ends_restored().success());
}

#[test]
fn a_signal_restores_the_terminal() {
    for signal in ["-TERM", "-HUP", "-INT"] {
        let mut terminal = Terminal::open(Path::new(crate::GCD));
        let kill = format!("kill {signal} {}", terminal.sees("q quit").child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(terminal.ends_restored().signal().is_some());
    }
}

#[test]
fn a_file_that_does_not_compile_is_reported_on_the_plain_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.sy");
    std::fs::write(&path, "int main() { return x; }").unwrap();
    let mut terminal = Terminal::open(&path);
    assert_eq!(terminal.ends_restored().exit_code(), 2);
    terminal.sees("bad.sy:1:21");
}
