//! phiscope, a time-travel debugger for a compiler. `docs/architecture.md` is the map.

mod analysis;
mod arm;
mod cli;
mod compare;
mod debugger;
mod draw;
mod frontend;
mod interp;
mod ir;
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

fn main() -> std::process::ExitCode {
    cli::main()
}
