//! <stdio.h>, except for the families of `printf` and `scanf`.

use std::io::{self, SeekFrom};
use std::path::PathBuf;

use super::access::{NARROW, UNLIMITED};
use super::errno::{EINVAL, EMFILE, ENAMETOOLONG, EOVERFLOW, Errno};
use super::files::{File, Mode};
use super::streams::{Device, MAX_STREAMS, Stream, StreamId};
use super::{Call, EOF, Row, data, malloc, row};
use crate::interp::Stop;
use crate::ir::sign_extend;

pub const ROWS: &[Row] = &[
    row("byte getchar(void)", |call| get_byte(call, call.input()?)),
    row("int getc(FILE *)", |call| get_byte(call, call.file(0)?)),
    row("int fgetc(FILE *)", |call| get_byte(call, call.file(0)?)),
    row("int ungetc(int, FILE *)", push_back),
    row("char *fgets(char *, int, FILE *)", |call| get_line(call, call.file(2)?, call.int(1), true)),
    row("char *gets(char *)", |call| get_line(call, call.input()?, i32::MAX, false)),
    row("char *__fgets_chk(char *, size_t, int, FILE *)", |call| get_line(call, call.file(3)?, call.int(2), true)),
    row("ssize_t getline(char **, size_t *, FILE *)", |call| get_growing_line(call, b'\n', call.file(2)?)),
    row("long __getdelim(char **, size_t *, int, FILE *)", |call| {
        get_growing_line(call, call.word(2) as u8, call.file(3)?)
    }),
    row("size_t fread(void *, size_t, size_t, FILE *)", |call| get_items(call, 1)),
    row("size_t __fread_chk(void *, size_t, size_t, size_t, FILE *)", |call| get_items(call, 2)),
    row("byte putchar(byte)", |call| put_byte(call, call.output()?)),
    row("int putc(byte, FILE *)", |call| put_byte(call, call.file(1)?)),
    row("int fputc(byte, FILE *)", |call| put_byte(call, call.file(1)?)),
    row("int puts(const char *)", put_line),
    row("int fputs(const char *, FILE *)", |call| Ok(put_string(call, call.file(1)?)?.map_or(EOF, |_| 1))),
    row("size_t fwrite(const void *, size_t, size_t, FILE *)", put_items),
    row("void perror(const char *)", put_error),
    row("FILE *fopen(const char *, const char *)", |call| open(call, None)),
    row("FILE *freopen(const char *, const char *, FILE *)", reopen),
    row("FILE *tmpfile(void)", open_temporary),
    row("int fclose(FILE *)", |call| close(call, call.file(0)?)),
    row("int fflush(FILE *)", flush),
    row("void setbuf(FILE *, char *)", |call| set_buffering(call, call.word(1) != 0)),
    row("int setvbuf(FILE *, char *, int, size_t)", |call| match call.int(2) {
        mode @ 0..=2 => set_buffering(call, mode == 0),
        _ => Ok(EOF),
    }),
    row("int remove(const char *)", remove),
    row("int rename(const char *, const char *)", rename),
    row("int fseek(FILE *, long, int)", |call| seek(call, call.signed(1), call.int(2))),
    row("int fseeko64(FILE *, long long, int)", |call| seek(call, call.signed(1), call.int(2))),
    row("long ftell(FILE *)", tell),
    row("long long ftello64(FILE *)", tell),
    row("void rewind(FILE *)", |call| seek(call, 0, SEEK_SET).and_then(|_| clear_flags(call))),
    row("int fgetpos(FILE *, fpos_t *)", get_position),
    row("int fsetpos(FILE *, const fpos_t *)", set_position),
    row("int feof(FILE *)", |call| Ok(call.stream(call.file(0)?).has_ended.into())),
    row("int ferror(FILE *)", |call| Ok(call.stream(call.file(0)?).has_failed.into())),
    row("void clearerr(FILE *)", clear_flags),
];

const SEEK_SET: i32 = 0;
const SEEK_CUR: i32 = 1;
const SEEK_END: i32 = 2;
const PATH_MAX: u64 = 4096;

/// Much output goes in pieces of this size, so that it is never all copied at once.
pub const PIECE_BYTES: u64 = 64 << 10;

pub fn get_byte(call: &mut Call, stream: StreamId) -> Result<u64, Stop> {
    Ok(call.take(stream)?.map_or(EOF, u64::from))
}

fn push_back(call: &mut Call) -> Result<u64, Stop> {
    let (character, stream) = (call.int(0), call.file(1)?);
    Ok(if character != -1 && call.stream(stream).push_back(character as u8) { character as u64 & 0xff } else { EOF })
}

fn get_line(call: &mut Call, stream: StreamId, room: i32, keeps_newline: bool) -> Result<u64, Stop> {
    let Ok(limit) = u64::try_from(i64::from(room) - 1) else { return Ok(0) };
    let (line, mut length) = (call.word(0), 0);
    while length < limit {
        let byte = match call.take(stream)? {
            None if length == 0 => return Ok(0),
            Some(byte) if byte != b'\n' || keeps_newline => byte,
            _ => break,
        };
        call.memory.put(line + length, &[byte])?;
        length += 1;
        if byte == b'\n' {
            break;
        }
    }
    call.memory.put(line + length, &[0]).map(|()| line)
}

/// The first two arguments point to a block on the heap and to its size.
fn get_growing_line(call: &mut Call, delimiter: u8, stream: StreamId) -> Result<u64, Stop> {
    const FIRST_ROOM: u64 = 120;
    let ([line_at, room_at], word, mut length) = (call.words(), call.memory.pointer_bytes, 0);
    let mut line = call.memory.load_pointer(line_at)?;
    let mut room = if line == 0 { 0 } else { call.memory.load(room_at, word)? };
    while let Some(byte) = call.take(stream)? {
        if length + 2 > room {
            room = FIRST_ROOM.max(2 * room);
            line = malloc::reallocate(call, line, room)?;
            if line == 0 {
                return Ok(EOF);
            }
            call.memory.store_pointer(line_at, line)?;
            call.memory.store(room_at, word, room)?;
        }
        call.memory.put(line + length, &[byte, 0])?;
        length += 1;
        if byte == delimiter {
            break;
        }
    }
    Ok(if length == 0 { EOF } else { length })
}

/// The size, the count and the stream are the arguments from `first` on.
fn get_items(call: &mut Call, first: usize) -> Result<u64, Stop> {
    let [to, size, count] = [0, first, first + 1].map(|index| call.word(index));
    let taken = get_block(call, call.file(first + 2)?, to, size.saturating_mul(count))?;
    Ok(taken.checked_div(size).unwrap_or(0))
}

/// Returns how many bytes there were.
pub fn get_block(call: &mut Call, stream: StreamId, to: u64, size: u64) -> Result<u64, Stop> {
    let mut taken = 0;
    while taken < size
        && let Some(byte) = call.take(stream)?
    {
        call.memory.put(to + taken, &[byte])?;
        taken += 1;
    }
    Ok(taken)
}

pub fn put_byte(call: &mut Call, stream: StreamId) -> Result<u64, Stop> {
    let byte = call.word(0) as u8;
    Ok(if call.write(stream, &[byte])? { byte.into() } else { EOF })
}

pub fn put_block(call: &mut Call, stream: StreamId, from: u64, size: u64) -> Result<bool, Stop> {
    for offset in (0..size).step_by(PIECE_BYTES as usize) {
        let piece = call.memory.read(from + offset, PIECE_BYTES.min(size - offset))?.to_vec();
        if !call.write(stream, &piece)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Returns the length of the first argument, if it could be written.
pub fn put_string(call: &mut Call, stream: StreamId) -> Result<Option<u64>, Stop> {
    let length = call.memory.length(call.word(0), NARROW, UNLIMITED)?;
    Ok(put_block(call, stream, call.word(0), length)?.then_some(length))
}

fn put_line(call: &mut Call) -> Result<u64, Stop> {
    let stream = call.output()?;
    Ok(match put_string(call, stream)? {
        Some(length) if call.write(stream, b"\n")? => length + 1,
        _ => EOF,
    })
}

fn put_items(call: &mut Call) -> Result<u64, Stop> {
    let ([from, size, count], stream) = (call.words(), call.file(3)?);
    Ok(if size != 0 && put_block(call, stream, from, size.saturating_mul(count))? { count } else { 0 })
}

fn put_error(call: &mut Call) -> Result<u64, Stop> {
    let (stream, error) = (call.stream_in(data::ERRORS)?, Errno(call.memory.load(data::ERRNO, 4)? as i32));
    let has_prefix = call.word(0) != 0 && put_string(call, stream)? != Some(0);
    call.write(stream, format!("{}{}\n", if has_prefix { ": " } else { "" }, error.message()).as_bytes()).map(|_| 0)
}

fn path(call: &mut Call, index: usize) -> Result<Result<PathBuf, Errno>, Stop> {
    if call.memory.length(call.word(index), NARROW, PATH_MAX)? == PATH_MAX {
        return Ok(Err(ENAMETOOLONG));
    }
    let bytes = call.memory.string(call.word(index))?;
    #[cfg(unix)]
    let name: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    let name = String::from_utf8_lossy(&bytes).into_owned();
    Ok(Ok(name.into()))
}

fn open(call: &mut Call, place: Option<StreamId>) -> Result<u64, Stop> {
    let (path, mode) = (path(call, 0)?, Mode::parse(&call.memory.string(call.word(1))?));
    let (path, mode) = match (path, mode) {
        (Ok(path), Some(mode)) => (path, mode),
        (path, _) => return call.fail(path.err().unwrap_or(EINVAL), 0),
    };
    let mut file = call.library.files.open(&path, mode);
    if let Ok(file) = &mut file
        && mode.appends
        && !mode.reads
    {
        // This is only for `ftell` to see, and a pipe has no end to go to.
        _ = file.seek(SeekFrom::End(0));
    }
    add_stream(call, file, mode, place)
}

fn reopen(call: &mut Call) -> Result<u64, Stop> {
    let stream = call.file(2)?;
    if call.word(0) == 0 {
        return Err(Stop::unsupported("`freopen` without a file's name is not supported"));
    }
    close(call, stream)?;
    open(call, Some(stream))
}

fn open_temporary(call: &mut Call) -> Result<u64, Stop> {
    let file = call.library.files.temporary();
    add_stream(call, file, Mode { reads: true, writes: true, ..Mode::default() }, None)
}

fn add_stream(
    call: &mut Call,
    file: io::Result<Box<dyn File>>,
    mode: Mode,
    place: Option<StreamId>,
) -> Result<u64, Stop> {
    let streams = &mut call.library.streams;
    // A handle is used again as late as possible, so that a use of a closed stream is caught.
    if place.is_none() && streams.len() < MAX_STREAMS {
        streams.push(None);
    }
    match (file, place.or_else(|| streams.iter().rposition(Option::is_none).map(StreamId))) {
        (Ok(file), Some(place)) => {
            streams[place.0] = Some(Stream::new(Device::File(file), mode));
            Ok(place.handle())
        }
        (file, _) => call.fail(file.err().map_or(EMFILE, Errno::from), 0),
    }
}

fn close(call: &mut Call, stream: StreamId) -> Result<u64, Stop> {
    let is_flushed = call.flush(stream)?;
    call.library.streams[stream.0] = None;
    Ok(if is_flushed { 0 } else { EOF })
}

/// The null pointer stands for all streams.
fn flush(call: &mut Call) -> Result<u64, Stop> {
    let streams = match call.word(0) {
        0 => (0..call.library.streams.len()).filter(|&it| call.library.streams[it].is_some()).map(StreamId).collect(),
        _ => vec![call.file(0)?],
    };
    streams.into_iter().try_fold(0, |result, stream| Ok(if call.flush(stream)? { result } else { EOF }))
}

fn set_buffering(call: &mut Call, is_buffered: bool) -> Result<u64, Stop> {
    call.stream(call.file(0)?).is_buffered = is_buffered;
    Ok(0)
}

fn status(call: &mut Call, outcome: Result<(), Errno>) -> Result<u64, Stop> {
    outcome.map_or_else(|error| call.fail(error, EOF), |()| Ok(0))
}

fn remove(call: &mut Call) -> Result<u64, Stop> {
    let outcome = path(call, 0)?.and_then(|path| Ok(call.library.files.remove(&path)?));
    status(call, outcome)
}

fn rename(call: &mut Call) -> Result<u64, Stop> {
    let (from, to) = (path(call, 0)?, path(call, 1)?);
    let outcome = from.and_then(|from| Ok(call.library.files.rename(&from, &to?)?));
    status(call, outcome)
}

fn seek(call: &mut Call, offset: i64, origin: i32) -> Result<u64, Stop> {
    let stream = call.stream(call.file(0)?);
    let outcome = match origin {
        SEEK_SET if offset >= 0 => stream.seek(SeekFrom::Start(offset as u64)),
        SEEK_CUR => stream.seek(SeekFrom::Current(offset)),
        SEEK_END => stream.seek(SeekFrom::End(offset)),
        _ => Err(EINVAL),
    };
    status(call, outcome)
}

fn tell(call: &mut Call) -> Result<u64, Stop> {
    match call.stream(call.file(0)?).position() {
        Ok(position) if position >> (call.result_bits() - 1) == 0 => Ok(position),
        outcome => call.fail(outcome.err().unwrap_or(EOVERFLOW), EOF),
    }
}

/// An `fpos_t` starts with a `long`.
fn get_position(call: &mut Call) -> Result<u64, Stop> {
    match tell(call)? {
        EOF => Ok(EOF),
        position => call.memory.store(call.word(1), call.memory.pointer_bytes, position).map(|()| 0),
    }
}

fn set_position(call: &mut Call) -> Result<u64, Stop> {
    let position = call.memory.load(call.word(1), call.memory.pointer_bytes)?;
    seek(call, sign_extend(position, call.pointer_bits()), SEEK_SET)
}

fn clear_flags(call: &mut Call) -> Result<u64, Stop> {
    let stream = call.stream(call.file(0)?);
    (stream.has_ended, stream.has_failed) = (false, false);
    Ok(0)
}
