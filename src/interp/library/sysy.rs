//! SysY's run time, as `runtime/sysy.c` has it.

use super::numbers::IntegerForm;
use super::scanner::{Input, Scanner};
use super::style::Style;
use super::{Call, Row, printf, row, stdio};
use crate::interp::Stop;
use crate::ir::{Type, eval};

pub const ROWS: &[Row] = &[
    row("int getint(void)", get_int),
    row("byte getch(void)", |call| stdio::get_byte(call, call.input()?)),
    row("float getfloat(void)", get_float),
    row("int getarray(int *)", |call| get_array(call, get_int)),
    row("int getfarray(float *)", |call| get_array(call, get_float)),
    row("void putint(int)", |call| put(call, &int_text(call.word(0)))),
    row("void putch(byte)", |call| stdio::put_byte(call, call.output()?)),
    row("void putfloat(float)", |call| put(call, &float_text(call.word(0)))),
    row("void putarray(int, const int *)", |call| put_array(call, int_text)),
    row("void putfarray(int, const float *)", |call| put_array(call, float_text)),
    row("void putstr(const char *)", |call| stdio::put_string(call, call.output()?).map(|_| 0)),
    row("void putf(const char *, ...)", printf::to_output),
    row("void _sysy_starttime(void)", |_| Ok(0)),
    row("void _sysy_stoptime(void)", |_| Ok(0)),
    row("void starttime(void)", |_| Ok(0)),
    row("void stoptime(void)", |_| Ok(0)),
];

/// The size of an `int` and of a `float`.
const WORD: u64 = 4;

fn next_word(call: &mut Call) -> Result<Scanner, Stop> {
    let mut scanner = Scanner::new(Input::Stream(call.input()?));
    scanner.skip_space(call).map(|()| scanner)
}

fn get_int(call: &mut Call) -> Result<u64, Stop> {
    let form = IntegerForm { base: 10, width: 32, is_signed: true, is_c23: false };
    Ok(next_word(call)?.integer(call, form)?.bits)
}

fn get_float(call: &mut Call) -> Result<u64, Stop> {
    Ok(next_word(call)?.real(call, Type::FLOAT)?.bits)
}

/// The addresses of the first `count` elements.
fn elements(array: u64, count: i32) -> impl Iterator<Item = u64> {
    (0..count.max(0) as u64).map(move |index| array.wrapping_add(index * WORD))
}

fn get_array(call: &mut Call, get: fn(&mut Call) -> Result<u64, Stop>) -> Result<u64, Stop> {
    let count = get_int(call)?;
    for address in elements(call.word(0), count as i32) {
        let element = get(call)?;
        call.memory.store(address, WORD, element)?;
    }
    Ok(count)
}

fn int_text(bits: u64) -> Vec<u8> {
    (bits as i32).to_string().into_bytes()
}

fn float_text(bits: u64) -> Vec<u8> {
    Style::default().float(b'a', eval::float_value(Type::FLOAT, bits))
}

fn put(call: &mut Call, text: &[u8]) -> Result<u64, Stop> {
    call.write(call.output()?, text).map(|_| 0)
}

fn put_array(call: &mut Call, text: fn(u64) -> Vec<u8>) -> Result<u64, Stop> {
    put(call, format!("{}:", call.int(0)).as_bytes())?;
    for address in elements(call.word(1), call.int(0)) {
        let element = call.memory.load(address, WORD)?;
        put(call, b" ")?;
        put(call, &text(element))?;
    }
    put(call, b"\n")
}
