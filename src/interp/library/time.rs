//! Clocks. A run must be repeatable, so time passes only by being asked for or slept through. A loop that waits for
//! it still ends.

use super::errno::EINVAL;
use super::{Call, EOF, Row, row};
use crate::interp::Stop;
use crate::ir::sign_extend;

pub const ROWS: &[Row] = &[
    row("clock_t clock(void)", |call| Ok(tick(call))),
    row("time_t time(time_t *)", time),
    row("double difftime(time_t, time_t)", |call| call.real_result(call.signed(0) as f64 - call.signed(1) as f64)),
    row("int gettimeofday(struct timeval *, void *)", time_of_day),
    row("int clock_gettime(clockid_t, struct timespec *)", read_clock),
    row("int timespec_get(struct timespec *, int)", |call| match call.int(1) {
        TIME_UTC => store_time(call, call.word(0), START, 1000).map(|()| TIME_UTC as u64),
        _ => Ok(0),
    }),
    row("unsigned int sleep(unsigned int)", |call| wait(call, call.word(0) * 1_000_000)),
    row("int usleep(unsigned int)", |call| wait(call, call.word(0))),
    row("int nanosleep(const struct timespec *, struct timespec *)", wait_precisely),
];

/// The first second of 2000.
const START: u64 = 946_684_800;
const MICROSECONDS_PER_TICK: u64 = 1000;
const TIME_UTC: i32 = 1;

/// Returns the microseconds since the start.
fn tick(call: &mut Call) -> u64 {
    call.library.microseconds = call.library.microseconds.saturating_add(MICROSECONDS_PER_TICK);
    call.library.microseconds
}

fn time(call: &mut Call) -> Result<u64, Stop> {
    let now = START + tick(call) / 1_000_000;
    if call.word(0) != 0 {
        call.memory.store(call.word(0), call.memory.pointer_bytes, now)?;
    }
    Ok(now)
}

/// Stores two `long`s: the seconds on a clock that began at `start`, and the rest.
fn store_time(call: &mut Call, to: u64, start: u64, units_per_microsecond: u64) -> Result<(), Stop> {
    let (now, long) = (tick(call), call.memory.pointer_bytes);
    call.memory.store(to, long, start + now / 1_000_000)?;
    call.memory.store(to + long, long, now % 1_000_000 * units_per_microsecond)
}

fn time_of_day(call: &mut Call) -> Result<u64, Stop> {
    let [time, zone] = call.words();
    if time != 0 {
        store_time(call, time, START, 1)?;
    }
    if zone != 0 {
        call.memory.store(zone, 8, 0)?;
    }
    Ok(0)
}

fn read_clock(call: &mut Call) -> Result<u64, Stop> {
    // Linux's 0 and 5 tell the date. The others count from when the machine, or the program, started.
    let start = match call.int(0) {
        0 | 5 => START,
        1..=7 => 0,
        other => return Err(Stop::unsupported(format_args!("clock {other} of `clock_gettime` is not supported"))),
    };
    store_time(call, call.word(1), start, 1000).map(|()| 0)
}

fn wait(call: &mut Call, microseconds: u64) -> Result<u64, Stop> {
    call.library.microseconds = call.library.microseconds.saturating_add(microseconds);
    Ok(0)
}

fn wait_precisely(call: &mut Call) -> Result<u64, Stop> {
    let (from, long) = (call.word(0), call.memory.pointer_bytes);
    let (seconds, nanoseconds) = (call.memory.load(from, long)?, call.memory.load(from + long, long)?);
    if sign_extend(seconds, call.pointer_bits()) < 0 || nanoseconds >= 1_000_000_000 {
        return call.fail(EINVAL, EOF);
    }
    wait(call, seconds.saturating_mul(1_000_000).saturating_add(nanoseconds.div_ceil(1000)))
}
