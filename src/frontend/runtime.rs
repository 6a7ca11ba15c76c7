//! The functions that a program may call without declaring them: the SysY run time, and those of the C library that
//! gcc knows, which are also what `__builtin_memcpy` and its kin stand for. The rest of the library is
//! in `headers`, and is known only to a file that has no function of the same name.

use super::types::{Arithmetic, CType, FunctionType, Qualifiers};

/// A signature is the letters of `named_by` for the result and each parameter, and a `.` if there are more.
const RUN_TIME: &[(&str, &str)] = &[
    ("i", "getint getch"),
    ("f", "getfloat"),
    ("iI", "getarray"),
    ("iF", "getfarray"),
    ("vi", "putint putch _sysy_starttime _sysy_stoptime"),
    ("vf", "putfloat"),
    ("viI", "putarray"),
    ("viF", "putfarray"),
    ("vs", "putstr"),
    ("vs.", "putf"),
];

const LIBRARY: &[(&str, &str)] = &[
    ("v", "abort"),
    ("vi", "exit _exit _Exit"),
    ("i", "getchar rand"),
    ("vz", "srand"),
    ("ii", "abs putchar tolower toupper isalnum isalpha iscntrl isdigit isgraph islower isprint ispunct isspace"),
    ("ii", "isupper isxdigit ffs"),
    ("ll", "labs"),
    ("qq", "llabs"),
    ("pz", "malloc"),
    ("pzz", "calloc"),
    ("ppz", "realloc"),
    ("vp", "free"),
    ("ppPz", "memcpy memmove mempcpy"),
    ("ppiz", "memset"),
    ("pPiz", "memchr"),
    ("iPPz", "memcmp"),
    ("zS", "strlen"),
    ("zSS", "strspn strcspn"),
    ("iSS", "strcmp"),
    ("iSSz", "strncmp"),
    ("ssS", "strcpy strcat stpcpy"),
    ("ssSz", "strncpy strncat"),
    ("sSi", "strchr strrchr"),
    ("sSS", "strstr strpbrk"),
    ("sS", "strdup"),
    ("iS", "puts atoi"),
    ("iS.", "printf scanf"),
    ("isS.", "sprintf"),
    ("iSS.", "sscanf"),
    ("iszS.", "snprintf"),
    ("dd", "sqrt cbrt sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10 floor ceil round trunc rint"),
    ("dd", "fabs"),
    ("ff", "sqrtf sinf cosf tanf expf logf floorf ceilf roundf truncf rintf fabsf"),
    ("ddd", "pow atan2 fmod fmin fmax hypot copysign"),
    ("fff", "powf atan2f fmodf fminf fmaxf copysignf"),
    ("ddi", "ldexp"),
];

pub fn function_type(name: &str) -> Option<FunctionType> {
    find(RUN_TIME, name)
}

pub fn library_function_type(name: &str) -> Option<FunctionType> {
    find(LIBRARY, name)
}

fn find(table: &[(&str, &str)], name: &str) -> Option<FunctionType> {
    let (signature, _) = table.iter().find(|(_, names)| names.split(' ').any(|known| known == name))?;
    let mut types = signature.trim_end_matches('.').chars().map(named_by);
    let (result, variadic) = (types.next()?, signature.ends_with('.'));
    Some(FunctionType { result, parameters: types.collect(), variadic, has_prototype: true })
}

fn named_by(letter: char) -> CType {
    match letter {
        'v' => CType::VOID,
        'i' => CType::INT,
        'l' => Arithmetic::Long.into(),
        'q' => Arithmetic::LongLong.into(),
        'z' => Arithmetic::SIZE.into(),
        'f' => Arithmetic::Float.into(),
        'd' => Arithmetic::Double.into(),
        'I' => CType::INT.pointer(),
        'F' => CType::from(Arithmetic::Float).pointer(),
        'p' => CType::VOID.pointer(),
        'P' => CType::VOID.qualified(Qualifiers::CONST).pointer(),
        's' => CType::from(Arithmetic::Char).pointer(),
        'S' => CType::from(Arithmetic::Char).qualified(Qualifiers::CONST).pointer(),
        _ => unreachable!("the tables use no other letter"),
    }
}

/// `starttime()` and `stoptime()` are macros, which pass their line number to these functions.
pub fn timer_function(name: &str) -> Option<&'static str> {
    match name {
        "starttime" => Some("_sysy_starttime"),
        "stoptime" => Some("_sysy_stoptime"),
        _ => None,
    }
}
