//! <stdlib.h>, <inttypes.h>, <locale.h> and <assert.h>, except for the heap and for what calls the program back.

use std::collections::VecDeque;

use super::errno::{EINVAL, ERANGE};
use super::numbers::{self, IntegerForm, Number};
use super::{Call, Row, data, row};
use crate::interp::Stop;
use crate::ir::truncate;

pub const ROWS: &[Row] = &[
    row("int atoi(const char *)", |call| parse_integer(call, 0, 10, true)),
    row("long atol(const char *)", |call| parse_integer(call, 0, 10, true)),
    row("long long atoll(const char *)", |call| parse_integer(call, 0, 10, true)),
    row("long strtol(const char *, char **, int)", parse_signed),
    row("long long strtoll(const char *, char **, int)", parse_signed),
    row("long long strtoimax(const char *, char **, int)", parse_signed),
    row("unsigned long strtoul(const char *, char **, int)", parse_unsigned),
    row("unsigned long long strtoull(const char *, char **, int)", parse_unsigned),
    row("unsigned long long strtoumax(const char *, char **, int)", parse_unsigned),
    row("double atof(const char *)", |call| parse_real(call, 0)),
    row("float strtof(const char *, char **)", |call| parse_real(call, call.word(1))),
    row("double strtod(const char *, char **)", |call| parse_real(call, call.word(1))),
    row("long double strtold(const char *, char **)", |call| parse_real(call, call.word(1))),
    row("int abs(int)", |call| Ok(call.signed(0).unsigned_abs())),
    row("long labs(long)", |call| Ok(call.signed(0).unsigned_abs())),
    row("long long llabs(long long)", |call| Ok(call.signed(0).unsigned_abs())),
    row("long long imaxabs(long long)", |call| Ok(call.signed(0).unsigned_abs())),
    row("div_t div(int, int)", divide),
    row("ldiv_t ldiv(long, long)", divide),
    row("lldiv_t lldiv(long long, long long)", divide),
    row("int rand(void)", next_random),
    row("long random(void)", next_random),
    row("void srandom(unsigned int)", seed),
    row("void srand(unsigned int)", seed),
    row("char *getenv(const char *)", |call| call.memory.string(call.word(0)).map(|_| 0)),
    row("int system(const char *)", |_| Err(Stop::unsupported("`system` is not supported: a run starts no process"))),
    row("char *setlocale(int, const char *)", set_locale),
    row("void _Exit(byte)", |call| Err(Stop::Exit(call.word(0) as u8))),
    row("void abort(void)", |_| Err(Stop::fault("the program called `abort`"))),
    row("void __assert_fail(const char *, const char *, unsigned int, const char *)", |call| fail_assertion(call, 0)),
    row("void __assert_rtn(const char *, const char *, int, const char *)", |call| fail_assertion(call, 3)),
];

/// No locale but C's is installed, and the empty environment asks for that one.
fn set_locale(call: &mut Call) -> Result<u64, Stop> {
    if call.word(1) != 0 && !matches!(&call.memory.string(call.word(1))?[..], b"" | b"C" | b"POSIX") {
        return Ok(0);
    }
    call.memory.put(data::LOCALE_NAME, b"C\0").map(|()| data::LOCALE_NAME)
}

fn parse_signed(call: &mut Call) -> Result<u64, Stop> {
    parse_integer(call, call.word(1), call.int(2), true)
}

fn parse_unsigned(call: &mut Call) -> Result<u64, Stop> {
    parse_integer(call, call.word(1), call.int(2), false)
}

fn parse_integer(call: &mut Call, end: u64, base: i32, is_signed: bool) -> Result<u64, Stop> {
    if !matches!(base, 0 | 2..=36) {
        return call.fail(EINVAL, 0);
    }
    // `atoi` reads a `long`.
    let width = call.result_bits().max(call.pointer_bits());
    let form = IntegerForm { base: base as u32, width, is_signed, is_c23: call.is_c23() };
    finish(call, numbers::integer(call.memory.memory.tail(call.word(0)), form), end)
}

fn parse_real(call: &mut Call, end: u64) -> Result<u64, Stop> {
    finish(call, numbers::real(call.memory.memory.tail(call.word(0)), call.real_type()), end)
}

/// Checks that the number was the program's to read, and stores at `end` where it ends.
fn finish(call: &mut Call, number: Number, end: u64) -> Result<u64, Stop> {
    call.memory.read(call.word(0), number.length as u64 + 1)?;
    if end != 0 {
        call.memory.store_pointer(end, call.word(0) + number.length as u64)?;
    }
    if number.is_out_of_range { call.fail(ERANGE, number.bits) } else { Ok(number.bits) }
}

fn divide(call: &mut Call) -> Result<u64, Stop> {
    let (dividend, divisor, width) =
        (call.signed(0), call.signed(1), call.prototype.parameters[0].bits(call.pointer_bits()));
    if divisor == 0 {
        return Err(Stop::fault("division by zero"));
    }
    let [quotient, remainder] = [dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor)].map(|it| it as u64);
    let size = u64::from(width / 8);
    match call.result_address {
        Some(result) => {
            call.memory.store(result, size, quotient)?;
            call.memory.store(result + size, size, remainder).map(|()| 0)
        }
        None if width == 32 => Ok(remainder << 32 | truncate(quotient, 32)),
        None => Err(Stop::unsupported(format_args!("`{}` is not supported for a 64-bit target", call.prototype.name))),
    }
}

fn fail_assertion(call: &mut Call, condition: usize) -> Result<u64, Stop> {
    let condition = call.memory.string(call.word(condition))?;
    Err(Stop::fault(format_args!("the assertion `{}` failed", String::from_utf8_lossy(&condition))))
}

fn next_random(call: &mut Call) -> Result<u64, Stop> {
    Ok(call.library.random.get_or_insert_with(|| Random::new(1)).next().into())
}

fn seed(call: &mut Call) -> Result<u64, Stop> {
    call.library.random = Some(Random::new(call.int(0)));
    Ok(0)
}

/// glibc's generator, in which each number is the sum of the 3rd and the 31st before it.
pub struct Random {
    recent: VecDeque<u32>,
}

impl Random {
    fn new(seed: i32) -> Random {
        let seed = if seed == 0 { 1 } else { i64::from(seed) };
        let lehmer = std::iter::successors(Some(seed), |last| Some((16807 * last).rem_euclid(i32::MAX.into())));
        let mut random = Random { recent: lehmer.take(31).map(|number| number as u32).collect() };
        random.recent.rotate_left(3);
        (0..310).for_each(|_| _ = random.next());
        random
    }

    fn next(&mut self) -> u32 {
        let sum = self.recent[0].wrapping_add(self.recent[31 - 3]);
        self.recent.pop_front();
        self.recent.push_back(sum);
        sum >> 1
    }
}
