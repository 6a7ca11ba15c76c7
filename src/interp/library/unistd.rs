//! `read` and `write` of <unistd.h>, on the three standard streams.

use super::errno::EBADF;
use super::streams::StreamId;
use super::{Call, EOF, Row, row, stdio};
use crate::interp::Stop;

pub const ROWS: &[Row] = &[
    row("ssize_t read(int, void *, size_t)", read),
    row("ssize_t write(int, const void *, size_t)", write),
    row("int fileno(FILE *)", |call| Ok(standard(call, call.file(0)?.0)?.0 as u64)),
];

fn standard(call: &Call, descriptor: usize) -> Result<StreamId, Stop> {
    if descriptor > 2 {
        let name = &call.prototype.name;
        return Err(Stop::unsupported(format_args!("`{name}` is supported only for descriptors 0, 1 and 2")));
    }
    Ok(StreamId(descriptor))
}

/// The stream of the first argument, unless it has been closed.
fn open_stream(call: &Call) -> Result<Option<StreamId>, Stop> {
    let stream = standard(call, call.word(0) as usize)?;
    Ok(call.library.streams[stream.0].is_some().then_some(stream))
}

/// Reads all that is asked for, as from a file, so that the result does not depend on when input arrives.
fn read(call: &mut Call) -> Result<u64, Stop> {
    let Some(stream) = open_stream(call)?.filter(|stream| stream.0 == 0) else { return call.fail(EBADF, EOF) };
    stdio::get_block(call, stream, call.word(1), call.word(2))
}

fn write(call: &mut Call) -> Result<u64, Stop> {
    let Some(stream) = open_stream(call)?.filter(|stream| stream.0 != 0) else { return call.fail(EBADF, EOF) };
    let [_, from, size] = call.words();
    Ok(if stdio::put_block(call, stream, from, size)? && call.flush(stream)? { size } else { EOF })
}
