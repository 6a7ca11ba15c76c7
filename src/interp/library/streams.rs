//! What a `FILE *` stands for. It is only a handle: it leads to no memory.

use std::collections::VecDeque;
use std::io::SeekFrom;

use super::access::{Event, WIDE, number};
use super::errno::{EBADF, ESPIPE, Errno};
use super::files::{File, Mode};
use super::{Call, data, wchar};
use crate::interp::Stop;

pub const MAX_STREAMS: usize = 1024;
/// The most bytes that `ungetc` keeps, beside those that are read ahead.
const MAX_PUSHED_BACK: usize = 1 << 16;
const BUFFER_BYTES: usize = 4096;

const HANDLE_STEP: u64 = 16;
pub const STDIN: u64 = 0x8000;
pub const STDOUT: u64 = STDIN + HANDLE_STEP;
pub const STDERR: u64 = STDOUT + HANDLE_STEP;

/// The position of an open stream in the library's list.
#[derive(Clone, Copy)]
pub struct StreamId(pub usize);

pub struct Stream {
    device: Device,
    mode: Mode,
    /// What has been read ahead or pushed back.
    unread: VecDeque<u8>,
    unwritten: Vec<u8>,
    pub is_buffered: bool,
    /// Its first use decides whether it is for bytes or for wide characters.
    is_wide: Option<bool>,
    pub has_ended: bool,
    pub has_failed: bool,
}

pub enum Device {
    Input,
    Output,
    Errors,
    File(Box<dyn File>),
}

impl StreamId {
    pub fn handle(self) -> u64 {
        STDIN + HANDLE_STEP * self.0 as u64
    }
}

impl Stream {
    pub fn new(device: Device, mode: Mode) -> Stream {
        let (unread, unwritten) = Default::default();
        Stream {
            device,
            mode,
            unread,
            unwritten,
            is_buffered: true,
            is_wide: None,
            has_ended: false,
            has_failed: false,
        }
    }

    /// `stdin`, `stdout` and `stderr`.
    pub fn standard() -> Vec<Option<Stream>> {
        let devices = [(Device::Input, true), (Device::Output, false), (Device::Errors, false)];
        devices
            .map(|(device, reads)| Some(Stream::new(device, Mode { reads, writes: !reads, ..Mode::default() })))
            .into()
    }

    pub fn push_back(&mut self, byte: u8) -> bool {
        let has_room = self.unread.len() < BUFFER_BYTES + MAX_PUSHED_BACK;
        if has_room {
            self.unread.push_front(byte);
            self.has_ended = false;
        }
        has_room
    }

    /// Hands a file what has been written to it.
    pub fn flush(&mut self) -> Result<(), Errno> {
        let Device::File(file) = &mut self.device else { return Ok(()) };
        let written = file.write_all(&self.unwritten);
        self.unwritten.clear();
        self.has_failed |= written.is_err();
        Ok(written?)
    }

    pub fn position(&mut self) -> Result<u64, Errno> {
        self.flush()?;
        let Device::File(file) = &mut self.device else { return Err(ESPIPE) };
        Ok(file.stream_position()?.saturating_sub(self.unread.len() as u64))
    }

    pub fn seek(&mut self, to: SeekFrom) -> Result<(), Errno> {
        self.flush()?;
        let Device::File(file) = &mut self.device else { return Err(ESPIPE) };
        file.seek(match to {
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(self.unread.len() as i64)),
            _ => to,
        })?;
        self.unread.clear();
        self.has_ended = false;
        Ok(())
    }

    fn read_ahead(&mut self) -> Result<(), Errno> {
        self.flush()?;
        let Device::File(file) = &mut self.device else { return Err(EBADF) };
        if !self.mode.reads {
            return Err(EBADF);
        }
        let mut buffer = [0; BUFFER_BYTES];
        let count = file.read(&mut buffer)?;
        self.unread.extend(&buffer[..count]);
        self.has_ended = count == 0;
        Ok(())
    }

    fn write_to_file(&mut self, bytes: &[u8]) -> Result<(), Errno> {
        if !self.mode.writes {
            return Err(EBADF);
        }
        if !self.unread.is_empty() {
            self.seek(SeekFrom::Current(0))?;
        }
        self.unwritten.extend(bytes);
        if self.is_buffered && self.unwritten.len() <= BUFFER_BYTES { Ok(()) } else { self.flush() }
    }
}

impl Call<'_, '_, '_> {
    /// The stream that an argument names.
    pub fn file(&self, index: usize) -> Result<StreamId, Stop> {
        self.find_stream(self.word(index))
    }

    /// The stream that the variable `stdin` names, which a program may change.
    pub fn input(&self) -> Result<StreamId, Stop> {
        self.stream_in(data::INPUT)
    }

    pub fn output(&self) -> Result<StreamId, Stop> {
        self.stream_in(data::OUTPUT)
    }

    pub fn stream_in(&self, variable: u64) -> Result<StreamId, Stop> {
        self.find_stream(self.memory.memory.load(variable, self.memory.pointer_bytes as usize)?)
    }

    fn find_stream(&self, handle: u64) -> Result<StreamId, Stop> {
        let id = StreamId((handle.wrapping_sub(STDIN) / HANDLE_STEP) as usize);
        let trouble = match self.library.streams.get(id.0).filter(|_| id.handle() == handle) {
            Some(Some(_)) => return Ok(id),
            Some(None) => "a stream that has been closed",
            None if handle == 0 => "the null pointer for a stream",
            None => "something that is not a stream",
        };
        Err(Stop::fault(format_args!("`{}` was given {trouble}", self.prototype.name)))
    }

    pub fn stream(&mut self, id: StreamId) -> &mut Stream {
        self.library.streams[id.0].as_mut().expect("it was found open")
    }

    /// The next byte, which stays there.
    pub fn peek(&mut self, id: StreamId) -> Result<Option<u8>, Stop> {
        let stream = self.stream(id);
        if stream.unread.is_empty() && !stream.has_ended {
            if let Device::Input = stream.device {
                let byte = self.library.console.peek()?;
                self.stream(id).has_ended = byte.is_none();
                return Ok(byte);
            }
            let outcome = stream.read_ahead();
            self.note(id, outcome)?;
        }
        Ok(self.stream(id).unread.front().copied())
    }

    /// Takes the next byte, if there is one and it is `wanted`.
    pub fn take_if(&mut self, id: StreamId, wanted: impl FnOnce(u8) -> bool) -> Result<Option<u8>, Stop> {
        let byte = self.peek(id)?.filter(|&byte| wanted(byte));
        if byte.is_some() && self.stream(id).unread.pop_front().is_none() {
            self.library.console.advance();
        }
        Ok(byte)
    }

    pub fn take(&mut self, id: StreamId) -> Result<Option<u8>, Stop> {
        self.take_if(id, |_| true)
    }

    /// Returns whether it worked.
    pub fn write(&mut self, id: StreamId, bytes: &[u8]) -> Result<bool, Stop> {
        Ok(!*self.stream(id).is_wide.get_or_insert(false) && self.send(id, bytes)?)
    }

    /// `characters` is the bytes of some `wchar_t`s.
    pub fn write_wide(&mut self, id: StreamId, characters: &[u8]) -> Result<bool, Stop> {
        if !*self.stream(id).is_wide.get_or_insert(true) {
            return Ok(false);
        }
        let characters = characters.chunks(WIDE as usize).map(number);
        match characters.clone().find(|&character| !wchar::is_ascii(character)) {
            Some(other) => {
                Err(Stop::unsupported(format_args!("wide output of U+{other:04X} is not supported, only of ASCII")))
            }
            None => self.send(id, &characters.map(|character| character as u8).collect::<Vec<_>>()),
        }
    }

    fn send(&mut self, id: StreamId, bytes: &[u8]) -> Result<bool, Stop> {
        self.memory.tell(Event::Prints { size: bytes.len() as u64 })?;
        if self.library.echoes_writes && !matches!(self.stream(id).device, Device::Output) {
            self.library.console.write(bytes)?;
        }
        match self.stream(id).device {
            Device::Output => self.library.console.write(bytes).map(|()| true),
            Device::Errors => self.library.console.write_error(bytes).map(|()| true),
            _ => {
                let outcome = self.stream(id).write_to_file(bytes);
                self.note(id, outcome)
            }
        }
    }

    pub fn flush(&mut self, id: StreamId) -> Result<bool, Stop> {
        if let Device::Output = self.stream(id).device {
            self.library.console.flush()?;
        }
        let outcome = self.stream(id).flush();
        self.note(id, outcome)
    }

    /// Records a failure in the stream and in `errno`, and returns whether all went well.
    fn note(&mut self, id: StreamId, outcome: Result<(), Errno>) -> Result<bool, Stop> {
        let Err(error) = outcome else { return Ok(true) };
        self.stream(id).has_failed = true;
        self.fail(error, 0).map(|_| false)
    }
}
