//! <time.h>. A run must be repeatable, so time passes only by being asked for. A loop that waits for it still ends.

use super::{Call, Row, row};
use crate::interp::Stop;

pub const ROWS: &[Row] = &[
    row("clock_t clock(void)", |call| Ok(tick(call))),
    row("time_t time(time_t *)", time),
    row("double difftime(time_t, time_t)", |call| call.real_result(call.signed(0) as f64 - call.signed(1) as f64)),
];

/// The first second of 2000.
const START: u64 = 946_684_800;
const MICROSECONDS_PER_TICK: u64 = 1000;

/// Returns the microseconds since the start.
fn tick(call: &mut Call) -> u64 {
    call.library.microseconds += MICROSECONDS_PER_TICK;
    call.library.microseconds
}

fn time(call: &mut Call) -> Result<u64, Stop> {
    let now = START + tick(call) / 1_000_000;
    if call.word(0) != 0 {
        call.memory.store(call.word(0), call.memory.pointer_bytes, now)?;
    }
    Ok(now)
}
