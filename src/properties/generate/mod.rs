//! Random programs. Each ends, has no undefined behaviour, and prints much of what it computes.

mod c;
mod instructions;
mod llvm;
mod sysy;

use fastrand::Rng;

pub use c::c;
pub use llvm::llvm;
pub use sysy::sysy;

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Mostly the numbers at which folding rules and ARM's encodings change.
fn integer(rng: &mut Rng) -> i32 {
    match rng.u8(..8) {
        0..=2 => rng.i32(-1..=2),
        3 => 1 << rng.u8(..32),
        4 => pick(rng, &[8, 16, 24, 255, 256, 257, -255, -256, -257, 4095, 4096, 0xffff, 0xff00, i32::MAX, i32::MIN]),
        5 => rng.i32(..),
        _ => rng.i32(-20..100),
    }
}
