//! The programs of `samples/`, built in so that the binary needs no files to show what it does.

use std::path::Path;

use crate::source::{Language, Source};

pub struct Sample {
    pub name: &'static str,
    text: &'static str,
}

macro_rules! samples {
    ($($name:literal),*) => { &[$(Sample { name: $name, text: include_str!(concat!("../samples/", $name)) }),*] };
}

pub const SAMPLES: &[Sample] = samples![
    "gcd.c",
    "primes.sy",
    "constants.sy",
    "matrix.sy",
    "swap.ll",
    "lost-copy.ll",
    "point.c",
    "inline.c",
    "factorial.sy",
    "hoist.sy",
    "divide.c",
    "spill.sy"
];

impl Sample {
    /// What it shows, which its first line says.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['/', ';', ' '])
    }

    pub fn source(&self) -> Source {
        let path = Path::new(self.name);
        let language = Language::from_extension(path).expect("a sample has a known extension");
        Source::decode(path, language, self.text.as_bytes(), encoding_rs::UTF_8)
    }
}
