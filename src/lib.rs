//! phiscope, a time-travel debugger for a compiler. `docs/architecture.md` is the map.
//!
//! This is a library only so that the fuzzers can link it. It has no interface for other programs.

// Some of the core serves only plugins, which need Unix.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

mod allocator;
mod analysis;
mod arm;
mod cli;
mod compare;
mod debugger;
mod draw;
mod export;
mod frontend;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod import;
mod interp;
mod ir;
mod learn;
mod passes;
mod pipeline;
#[cfg(test)]
mod properties;
mod reduce;
mod samples;
mod source;
#[cfg(test)]
mod testing;
mod tui;

#[doc(hidden)]
pub use cli::main;
