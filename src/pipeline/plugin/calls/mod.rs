//! The answers to a running pass's calls. `phiscope.h` says what each does.

mod create;
mod edit;
mod read;
mod values;
mod walk;
