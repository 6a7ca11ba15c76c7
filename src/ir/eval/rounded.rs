//! The functions that glibc nearly always rounds correctly, and `log10` and `exp10`. Here they always are, on any host.
//!
//! For the others, such as `sinh` and `log1p`, the `libm` crate is nearer to glibc than the right answer is.

pub use pxfm::{
    f_acos as acos, f_asin as asin, f_atan as atan, f_atan2 as atan2, f_cos as cos, f_exp as exp, f_exp2 as exp2,
    f_exp10 as exp10, f_hypot as hypot, f_log as log, f_log2 as log2, f_log10 as log10, f_pow as pow, f_sin as sin,
    f_tan as tan,
};
