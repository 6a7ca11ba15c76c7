//! phiscope's plugin interface for Rust, with no `unsafe` left for the plugin. `phiscope plugin-header --rust` prints
//! this file. Put it beside your own and say `mod phiscope;`. The comments of `phiscope.h` say what each method does.
//!
//! A wrong call does not return, and runs no destructors. A panic ends the record, with its message and its line.
//!
//! Licence: MIT OR Apache-2.0.
#![allow(dead_code, reason = "a plugin uses only some of it")]

use std::ffi::{CStr, CString, c_char, c_int};
use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::Mutex;

/// Once in each plugin: `phiscope::plugin!(|phi| phi.add_pass::<Mine>("mine", "ir", "What it does"));`
macro_rules! plugin {
    ($start:expr) => {
        #[unsafe(export_name = "phiscope_plugin")]
        static PHISCOPE_PLUGIN: $crate::phiscope::Plugin = {
            extern "C" fn start(table: &'static $crate::phiscope::Table) {
                $crate::phiscope::start(table, $start);
            }
            $crate::phiscope::Plugin::new(start)
        };
    };
}
pub(crate) use plugin;

pub trait Pass {
    /// `subject` is a function that has a body, or `Value::MODULE`.
    fn run(phi: &Phi, subject: Value);
}

/// A node, a constant, a later result or a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

impl Value {
    pub const MODULE: Value = Value(NonZeroU64::MAX);

    /// A node's id, as in #112.
    pub fn id(self) -> u64 {
        self.0.get()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Before(Value),
    After(Value),
    StartOf(Value),
    EndOf(Value),
}

impl Place {
    fn parts(self) -> (c_int, u64) {
        match self {
            Place::Before(at) => (1, at.id()),
            Place::After(at) => (2, at.id()),
            Place::StartOf(at) => (3, at.id()),
            Place::EndOf(at) => (4, at.id()),
        }
    }
}

/// It stays on the thread that phiscope called on.
pub struct Phi(&'static Table, PhantomData<*const ()>);

/// Calls a function of the table on behalf of the plugin's line.
macro_rules! call {
    ($phi:ident.$name:ident($($argument:expr),*)) => {{
        let at = Location::caller();
        Answer::from_c(($phi.0.$name)(at.file_as_c_str().as_ptr(), at.line().cast_signed(), $($argument),*))
    }};
}

/// The methods whose arguments cross one for one.
macro_rules! methods {
    ($($method:ident = $name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {$(
        #[track_caller]
        pub fn $method(&self, $($argument: $ty),*) $(-> $result)? {
            call!(self.$name($(Argument::to_c(&$argument.held())),*))
        }
    )*};
}

impl Phi {
    methods! {
        run_at = run_at(pass: &str, point: &str);
        add_option = add_option(pass: &str, key: &str, fallback: &str, summary: &str);
        option = option(key: &str) -> String;
        count = count(owner: Value, list: &str) -> usize;
        first = first(owner: Value) -> Option<Value>;
        last = last(owner: Value) -> Option<Value>;
        next = next(node: Value) -> Option<Value>;
        previous = previous(node: Value) -> Option<Value>;
        parent = parent(node: Value) -> Value;
        symbol = symbol(name: &str) -> Option<Value>;
        op = op(value: Value) -> String;
        is = is(value: Value, word: &str) -> bool;
        ty = r#type(value: Value) -> String;
        name = name(value: Value) -> String;
        text = text(value: Value) -> String;
        get = get(node: Value, key: &str) -> String;
        operand = operand(node: Value, index: usize) -> Value;
        role = role(node: Value, index: usize) -> String;
        incoming = incoming(phi: Value, block: Value) -> Option<Value>;
        int_value = int_value(constant: Value) -> i64;
        real_value = real_value(constant: Value) -> f64;
        size_of = size_of(ty: &str) -> i64;
        dominates = dominates(above: Value, below: Value) -> bool;
        dominator = dominator(block: Value) -> Option<Value>;
        loop_depth = loop_depth(block: Value) -> usize;
        integer = integer(ty: &str, value: i64) -> Value;
        real = real(ty: &str, value: f64) -> Value;
        constant = constant(ty: &str, which: &str) -> Value;
        string = string(text: &str) -> Value;
        result = result(node: Value, index: usize) -> Value;
        chain = chain(node: Value) -> Value;
        node_of = node_of(value: Value) -> Option<Value>;
        with_role = with_role(value: Value, role: &str) -> Value;
        declare = declare(name: &str, signature: &str) -> Value;
        add_global = add_global(name: &str, initialiser: Value) -> Value;
        physical = physical(name: &str) -> Value;
        replace_uses = replace_uses(old: Value, heir: Value);
        replace = replace(old: Value, heir: Value);
        erase = erase(node: Value);
        set_operand = set_operand(node: Value, index: usize, value: Value);
        add_operand = add_operand(node: Value, value: Value);
        remove_operand = remove_operand(node: Value, index: usize);
        add_incoming = add_incoming(phi: Value, value: Value, block: Value);
        remove_incoming = remove_incoming(phi: Value, block: Value);
        set = set(node: Value, key: &str, value: &str);
    }

    #[track_caller]
    pub fn add_pass<P: Pass>(&self, name: &str, kind: &str, summary: &str) {
        extern "C" fn run<P: Pass>(table: &'static Table, subject: Value) {
            catching_panics(table, |phi| P::run(phi, subject));
        }
        call!(self.add_pass(name.held().to_c(), kind.held().to_c(), summary.held().to_c(), Some(run::<P>)))
    }

    #[track_caller]
    pub fn fail(&self, message: &str) -> ! {
        let () = call!(self.fail(message.held().to_c()));
        unreachable!("`fail` does not return")
    }

    /// It is safe to edit while walking: what is erased meanwhile is left out.
    #[track_caller]
    pub fn walk(&self, owner: Value, list: &str) -> impl Iterator<Item = Value> + use<'_> {
        let (walk, at): (Value, _) = (call!(self.walk(owner.id(), list.held().to_c())), Location::caller());
        let take = move || (self.0.take)(at.file_as_c_str().as_ptr(), at.line().cast_signed(), walk.id());
        std::iter::from_fn(move || Answer::from_c(take()))
    }

    #[track_caller]
    pub fn rewrite(&self, origin: Value, reason: &str, values: &[Value]) {
        call!(self.rewrite(origin.id(), reason.held().to_c(), values.as_ptr(), values.len()))
    }

    #[track_caller]
    pub fn note(&self, node: Value, reason: &str, values: &[Value]) {
        call!(self.note(node.id(), reason.held().to_c(), values.as_ptr(), values.len()))
    }

    #[track_caller]
    pub fn create(&self, place: Place, op: &str, ty: Option<&str>, operands: &[Value]) -> Value {
        let ((place, at), ty) = (place.parts(), ty.map(Given::held));
        let ty = ty.as_ref().map_or(std::ptr::null(), Argument::to_c);
        call!(self.create(place, at, op.held().to_c(), ty, operands.as_ptr(), operands.len()))
    }

    #[track_caller]
    pub fn clone_to(&self, place: Place, node: Value) -> Value {
        call!(self.clone(place.parts().0, place.parts().1, node.id()))
    }

    #[track_caller]
    pub fn move_to(&self, place: Place, node: Value) {
        call!(self.r#move(place.parts().0, place.parts().1, node.id()))
    }

    #[track_caller]
    pub fn add_block(&self, place: Place, name: &str) -> Value {
        call!(self.add_block(place.parts().0, place.parts().1, name.held().to_c()))
    }
}

// The rest is plumbing.

#[repr(C)]
pub struct Plugin {
    abi_version: u32,
    size: usize,
    start: extern "C" fn(&'static Table),
}

impl Plugin {
    pub const fn new(start: extern "C" fn(&'static Table)) -> Plugin {
        Plugin { abi_version: 1, size: size_of::<Table>(), start }
    }
}

/// The file, line and message of the latest panic.
static PANIC: Mutex<Option<(CString, u32, CString)>> = Mutex::new(None);

pub fn start(table: &'static Table, register: fn(&Phi)) {
    panic::set_hook(Box::new(|panic| {
        let (file, line) = panic.location().map_or(("", 0), |at| (at.file(), at.line()));
        let message = format!("it panicked: {}", panic.payload_as_str().unwrap_or("with no message"));
        if cfg!(panic = "abort") {
            eprintln!("{file}:{line}: {message}");
        }
        _ = PANIC.lock().map(|mut latest| *latest = Some((file.held(), line, message.as_str().held())));
    }));
    catching_panics(table, register);
}

fn catching_panics(table: &'static Table, work: impl FnOnce(&Phi)) {
    if panic::catch_unwind(AssertUnwindSafe(|| work(&Phi(table, PhantomData)))).is_err() {
        let (file, line, message) = PANIC.lock().ok().and_then(|mut latest| latest.take()).unwrap_or_default();
        (table.fail)(file.as_ptr(), line.cast_signed(), message.as_ptr());
    }
}

/// An argument, and what holds it for the length of the call.
trait Given {
    type Held: Argument;
    fn held(self) -> Self::Held;
}

trait Argument {
    type C;
    fn to_c(&self) -> Self::C;
}

impl Given for &str {
    type Held = CString;
    fn held(self) -> CString {
        CString::new(self.replace('\0', "\\0")).unwrap_or_default()
    }
}

impl<T: Argument + Copy> Given for T {
    type Held = T;
    fn held(self) -> T {
        self
    }
}

trait Answer<C> {
    fn from_c(answer: C) -> Self;
}

macro_rules! conversions {
    (to C: $($from:ty => $c:ty = $to_c:expr;)* / from C: $($given:ty => $to:ty = $from_c:expr;)*) => {
        $(impl Argument for $from {
            type C = $c;
            fn to_c(&self) -> $c {
                ($to_c as fn(&Self) -> $c)(self)
            }
        })*
        $(impl Answer<$given> for $to {
            fn from_c(answer: $given) -> $to {
                ($from_c as fn($given) -> $to)(answer)
            }
        })*
    };
}

conversions! {
    to C:
    CString => Text = |text| text.as_ptr();
    Value => u64 = |value| value.id();
    usize => c_int = |&index| index.try_into().unwrap_or(c_int::MAX);
    i64 => i64 = |&number| number;
    f64 => f64 = |&number| number;
    / from C:
    // SAFETY: phiscope gives a C string that lasts until the pass returns.
    Text => String = |text| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
    u64 => Option<Value> = |value| NonZeroU64::new(value).map(Value);
    u64 => Value = |value| Value(NonZeroU64::new(value).expect("phiscope gives a value"));
    c_int => bool = |answer| answer != 0;
    c_int => usize = |count| count as usize;
    i64 => i64 = |number| number;
    f64 => f64 = |number| number;
    () => () = |()| ();
}

type Text = *const c_char;
type List = *const Value;
type Run = extern "C" fn(&'static Table, Value);

macro_rules! table {
    ($($name:ident($($ty:ty),*) $(-> $result:ty)?;)*) => {
        /// The header's `Phi`.
        #[repr(C)]
        pub struct Table {
            size: usize,
            $($name: extern "C" fn(Text, c_int, $($ty),*) $(-> $result)?,)*
        }
    };
}

table! {
    add_pass(Text, Text, Text, Option<Run>);
    run_at(Text, Text);
    add_option(Text, Text, Text, Text);
    option(Text) -> Text;
    fail(Text);
    walk(u64, Text) -> u64;
    take(u64) -> u64;
    count(u64, Text) -> c_int;
    first(u64) -> u64;
    last(u64) -> u64;
    next(u64) -> u64;
    previous(u64) -> u64;
    parent(u64) -> u64;
    symbol(Text) -> u64;
    op(u64) -> Text;
    is(u64, Text) -> c_int;
    r#type(u64) -> Text;
    name(u64) -> Text;
    text(u64) -> Text;
    get(u64, Text) -> Text;
    operand(u64, c_int) -> u64;
    role(u64, c_int) -> Text;
    incoming(u64, u64) -> u64;
    int_value(u64) -> i64;
    real_value(u64) -> f64;
    size_of(Text) -> i64;
    dominates(u64, u64) -> c_int;
    dominator(u64) -> u64;
    loop_depth(u64) -> c_int;
    integer(Text, i64) -> u64;
    real(Text, f64) -> u64;
    constant(Text, Text) -> u64;
    string(Text) -> u64;
    result(u64, c_int) -> u64;
    chain(u64) -> u64;
    node_of(u64) -> u64;
    with_role(u64, Text) -> u64;
    rewrite(u64, Text, List, usize);
    note(u64, Text, List, usize);
    create(c_int, u64, Text, Text, List, usize) -> u64;
    clone(c_int, u64, u64) -> u64;
    add_block(c_int, u64, Text) -> u64;
    declare(Text, Text) -> u64;
    add_global(Text, u64) -> u64;
    physical(Text) -> u64;
    replace_uses(u64, u64);
    replace(u64, u64);
    erase(u64);
    r#move(c_int, u64, u64);
    set_operand(u64, c_int, u64);
    add_operand(u64, u64);
    remove_operand(u64, c_int);
    add_incoming(u64, u64, u64);
    remove_incoming(u64, u64);
    set(u64, Text, Text);
}
