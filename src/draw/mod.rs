//! Graph layout and colour, for whatever presents the debugger.

pub mod ascii;
pub mod depth;
pub mod highlight;
pub mod layout;
pub mod theme;
pub mod tracks;
