//! The dates of <time.h>. The time zone is UTC.

use super::errno::EOVERFLOW;
use super::{Call, EOF, Row, data, row};
use crate::interp::Stop;
use crate::ir::sign_extend;

pub const ROWS: &[Row] = &[
    row("struct tm *gmtime(const time_t *)", |call| break_down(call, data::DATE, GMT)),
    row("struct tm *localtime(const time_t *)", |call| break_down(call, data::DATE, UTC)),
    row("struct tm *gmtime_r(const time_t *, struct tm *)", |call| break_down(call, call.word(1), GMT)),
    row("struct tm *localtime_r(const time_t *, struct tm *)", |call| break_down(call, call.word(1), UTC)),
    row("time_t mktime(struct tm *)", make_time),
    row("char *asctime(const struct tm *)", |call| describe(call, call.word(0))),
    row("char *ctime(const time_t *)", |call| break_down(call, data::DATE, UTC).and_then(|it| describe(call, it))),
    row("size_t strftime(char *, size_t, const char *, const struct tm *)", format_time),
];

/// The `int`s that a `struct tm` starts with, except for `tm_isdst`.
type Date = [i64; 8];
/// The name of a time zone, and where it is kept.
type Zone = (&'static [u8], u64);

const GMT: Zone = (b"GMT\0", data::GMT);
const UTC: Zone = (b"UTC\0", data::UTC);
const DAY: i64 = 24 * 60 * 60;
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";
const MONTHS: &str = "January February March April May June July August September October November December";

/// The days from 1970 to the start of `month`, of which January is 0.
fn days_before(year: i64, month: i64) -> i64 {
    // In years that start in March, the leap day comes last.
    let (year, month) = (year + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 - 719_468
}

/// `None` if the year does not fit an `int`.
fn date_at(time: i64) -> Option<Date> {
    let (days, seconds) = (time.div_euclid(DAY), time.rem_euclid(DAY));
    // 400 years have 146,097 days.
    let guess = 1970 + (days * 400).div_euclid(146_097);
    let year = (guess - 1..=guess + 1).rfind(|&year| days_before(year, 0) <= days)?;
    let month = (0..12).rfind(|&month| days_before(year, month) <= days)?;
    let (day, day_of_year) = (days - days_before(year, month) + 1, days - days_before(year, 0));
    let year = i32::try_from(year - 1900).ok()?.into();
    Some([seconds % 60, seconds / 60 % 60, seconds / 3600, day, month, year, (days + 4).rem_euclid(7), day_of_year])
}

/// Reads only the fields asked for, since a program need not set the others.
fn field(call: &mut Call, date: u64, index: u64) -> Result<i64, Stop> {
    Ok(sign_extend(call.memory.load(date + 4 * index, 4)?, 32))
}

fn store_date(call: &mut Call, to: u64, date: Date, (name, name_at): Zone) -> Result<(), Stop> {
    for (index, value) in (0..).zip(date.into_iter().chain([0])) {
        call.memory.store(to + 4 * index, 4, value as u64)?;
    }
    let long = call.memory.pointer_bytes;
    let offset_at = to + 36u64.next_multiple_of(long);
    call.memory.store(offset_at, long, 0)?;
    call.memory.put(name_at, name)?;
    call.memory.store_pointer(offset_at + long, name_at)
}

fn break_down(call: &mut Call, to: u64, zone: Zone) -> Result<u64, Stop> {
    let time = sign_extend(call.memory.load(call.word(0), call.memory.pointer_bytes)?, call.pointer_bits());
    let Some(date) = date_at(time) else { return call.fail(EOVERFLOW, 0) };
    store_date(call, to, date, zone).map(|()| to)
}

fn make_time(call: &mut Call) -> Result<u64, Stop> {
    let at = call.word(0);
    let mut get = |index| field(call, at, index);
    let days = days_before(get(5)? + 1900, get(4)?) + get(3)? - 1;
    let time = days * DAY + (get(2)? - i64::from(get(8)? > 0)) * 3600 + get(1)? * 60 + get(0)?;
    match date_at(time).filter(|_| sign_extend(time as u64, call.pointer_bits()) == time) {
        Some(date) => store_date(call, at, date, UTC).map(|()| time as u64),
        None => call.fail(EOVERFLOW, EOF),
    }
}

fn describe(call: &mut Call, date: u64) -> Result<u64, Stop> {
    let text = format(call, b"%c\n\0", date)?;
    call.memory.put(data::DATE_TEXT, &text).map(|()| data::DATE_TEXT)
}

fn format_time(call: &mut Call) -> Result<u64, Stop> {
    let [to, room, pattern, date] = call.words();
    let pattern = call.memory.string(pattern)?;
    let mut text = format(call, &pattern, date)?;
    text.push(0);
    if text.len() as u64 > room { Ok(0) } else { call.memory.put(to, &text).map(|()| text.len() as u64 - 1) }
}

fn format(call: &mut Call, pattern: &[u8], date: u64) -> Result<Vec<u8>, Stop> {
    let (mut text, mut rest) = (Vec::new(), pattern.iter().copied());
    while let Some(byte) = rest.next() {
        match byte {
            b'%' => text.extend(convert(call, rest.next().unwrap_or(b'%'), date)?),
            _ => text.push(byte),
        }
    }
    Ok(text)
}

fn convert(call: &mut Call, letter: u8, date: u64) -> Result<Vec<u8>, Stop> {
    let mut get = |index| field(call, date, index);
    let name = |names: &'static str, index: i64| names.split(' ').nth(index as usize).unwrap_or("?");
    let text = match letter {
        b'c' => return format(call, b"%a %b %e %T %Y", date),
        b'D' | b'x' => return format(call, b"%m/%d/%y", date),
        b'F' => return format(call, b"%Y-%m-%d", date),
        b'R' => return format(call, b"%H:%M", date),
        b'T' | b'X' => return format(call, b"%H:%M:%S", date),
        b'S' => format!("{:02}", get(0)?),
        b'M' => format!("{:02}", get(1)?),
        b'H' => format!("{:02}", get(2)?),
        b'I' => format!("{:02}", (get(2)? + 11) % 12 + 1),
        b'p' => if get(2)? < 12 { "AM" } else { "PM" }.into(),
        b'd' => format!("{:02}", get(3)?),
        b'e' => format!("{:2}", get(3)?),
        b'm' => format!("{:02}", get(4)? + 1),
        b'B' => name(MONTHS, get(4)?).into(),
        b'b' | b'h' => format!("{:.3}", name(MONTHS, get(4)?)),
        b'Y' => (get(5)? + 1900).to_string(),
        b'y' => format!("{:02}", get(5)?.rem_euclid(100)),
        b'A' => name(WEEKDAYS, get(6)?).into(),
        b'a' => format!("{:.3}", name(WEEKDAYS, get(6)?)),
        b'w' => get(6)?.to_string(),
        b'j' => format!("{:03}", get(7)? + 1),
        b'n' => "\n".into(),
        b't' => "\t".into(),
        b'%' => "%".into(),
        _ => {
            return Err(Stop::unsupported(format_args!("`%{}` of `strftime` is not supported", letter.escape_ascii())));
        }
    };
    Ok(text.into_bytes())
}
