//! The programs in `programs/`, which check themselves. They pass under gcc for ARM too.

use super::{lower, output};
use crate::source::Source;

const PROGRAMS: [&str; 6] = [
    include_str!("programs/syntax.c"),
    include_str!("programs/types.c"),
    include_str!("programs/initialisers.c"),
    include_str!("programs/jumps.c"),
    include_str!("programs/calls.c"),
    include_str!("programs/library.c"),
];

fn path() -> String {
    format!("{}/src/frontend/tests/programs/a.c", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_gives_valid_ir() {
    for text in PROGRAMS {
        let errors = lower(&Source::from_text(&path(), text)).err();
        assert!(errors.is_none(), "{errors:?}");
    }
}

#[test]
fn each_passes_its_own_checks() {
    for text in PROGRAMS {
        assert_eq!(output(&path(), text), "", "{}", text.lines().next().unwrap_or_default());
    }
}
