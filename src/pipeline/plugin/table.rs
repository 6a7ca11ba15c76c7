//! The table of functions that a plugin is handed: the `Phi` of `phiscope.h`. Rows are only ever added, at the end.

use std::ffi::{CStr, c_char, c_int};

use super::call::{self, Answer, Host};
use super::handles::Handle;

pub const ABI_VERSION: u32 = 1;
/// More than any name, reason or list needs. A count above it is taken for a mistake.
const LONGEST: usize = 1 << 20;

pub type Run = unsafe extern "C-unwind" fn(&'static Table, Handle);

/// Each row names who answers it, by a method of the same name.
macro_rules! table {
    ($($host:ident.$name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        #[repr(C)]
        pub struct Table {
            size: usize,
            $($name: extern "C" fn(Text, c_int, $($ty),*) $(-> $result)?,)*
        }

        pub static TABLE: Table = Table {
            size: size_of::<Table>(),
            $($name: {
                extern "C" fn $name(file: Text, line: c_int, $($argument: $ty),*) $(-> $result)? {
                    let name = stringify!($name);
                    call::answer(name, file, line, move |host: &mut Host| host.$host()?.$name($($argument),*))
                }
                $name
            },)*
        };

        /// Each function's name, offset, parameters and result, as Rust spells them.
        #[cfg(test)]
        pub const LAYOUT: &[(&str, usize, &[&str], &str)] = &[$((
            stringify!($name),
            std::mem::offset_of!(Table, $name),
            &[$(stringify!($ty)),*],
            stringify!($($result)?),
        )),*];
    };
}

table! {
    registry.add_pass(name: Text, kind: Text, summary: Text, run: Option<Run>);
    registry.run_at(pass: Text, point: Text);
    registry.add_option(pass: Text, key: Text, fallback: Text, summary: Text);

    session.option(key: Text) -> Text;
    either.fail(message: Text);

    session.walk(owner: Handle, list: Text) -> Handle;
    session.take(walk: Handle) -> Handle;
    session.count(owner: Handle, list: Text) -> c_int;
    session.first(owner: Handle) -> Handle;
    session.last(owner: Handle) -> Handle;
    session.next(node: Handle) -> Handle;
    session.previous(node: Handle) -> Handle;
    session.parent(node: Handle) -> Handle;
    session.symbol(name: Text) -> Handle;

    session.op(value: Handle) -> Text;
    session.is(value: Handle, word: Text) -> c_int;
    session.r#type(value: Handle) -> Text;
    session.name(value: Handle) -> Text;
    session.text(value: Handle) -> Text;
    session.get(node: Handle, key: Text) -> Text;
    session.operand(node: Handle, index: c_int) -> Handle;
    session.role(node: Handle, index: c_int) -> Text;
    session.incoming(phi: Handle, block: Handle) -> Handle;
    session.int_value(constant: Handle) -> i64;
    session.real_value(constant: Handle) -> f64;
    session.size_of(ty: Text) -> i64;
    session.dominates(above: Handle, below: Handle) -> c_int;
    session.dominator(block: Handle) -> Handle;
    session.loop_depth(block: Handle) -> c_int;

    session.integer(ty: Text, value: i64) -> Handle;
    session.real(ty: Text, value: f64) -> Handle;
    session.constant(ty: Text, which: Text) -> Handle;
    session.string(text: Text) -> Handle;
    session.result(node: Handle, index: c_int) -> Handle;
    session.chain(node: Handle) -> Handle;
    session.node_of(value: Handle) -> Handle;
    session.with_role(value: Handle, role: Text) -> Handle;

    session.rewrite(origin: Handle, reason: Text, values: List, count: usize);
    session.note(node: Handle, reason: Text, values: List, count: usize);

    session.create(place: c_int, at: Handle, op: Text, ty: Text, operands: List, count: usize) -> Handle;
    session.clone(place: c_int, at: Handle, node: Handle) -> Handle;
    session.add_block(place: c_int, at: Handle, name: Text) -> Handle;
    session.declare(name: Text, signature: Text) -> Handle;
    session.add_global(name: Text, initialiser: Handle) -> Handle;
    session.physical(name: Text) -> Handle;
    session.replace_uses(old: Handle, heir: Handle);
    session.replace(old: Handle, heir: Handle);
    session.erase(node: Handle);
    session.r#move(place: c_int, at: Handle, node: Handle);
    session.set_operand(node: Handle, index: c_int, value: Handle);
    session.add_operand(node: Handle, value: Handle);
    session.remove_operand(node: Handle, index: c_int);
    session.add_incoming(phi: Handle, value: Handle, block: Handle);
    session.remove_incoming(phi: Handle, block: Handle);
    session.set(node: Handle, key: Text, value: Text);
}

/// A C string. A wild one crashes its reader, so every call reads all of its own before it edits anything.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn of(string: &CStr) -> Text {
        Text(string.as_ptr())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the plugin promises a string that lasts for the call, and the shield catches a pointer to nowhere.
        if self.is_null() { &[] } else { unsafe { CStr::from_ptr(self.0) }.to_bytes() }
    }

    /// `what` is the name of the parameter.
    pub fn read(&self, what: &str) -> Answer<&str> {
        match str::from_utf8(self.bytes()) {
            _ if self.is_null() => Err(format!("the {what} is NULL").into()),
            Ok(text) if text.len() > LONGEST => Err(format!("the {what} is longer than {LONGEST} bytes").into()),
            Ok(text) => Ok(text),
            Err(_) => Err(format!("the {what} is not UTF-8").into()),
        }
    }
}

impl Default for Text {
    fn default() -> Text {
        Text::of(c"")
    }
}

/// A C array of values, whose length is the next argument.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct List(*const Handle);

impl List {
    pub fn read(self, count: usize) -> Answer<Vec<Handle>> {
        if count > LONGEST || (count > 0 && self.0.is_null()) {
            return Err(format!("there is no list of {count} values there; write PHI_LIST(...) or PHI_EMPTY").into());
        }
        // SAFETY: the plugin promises that many, and the shield catches a pointer to nowhere.
        Ok((0..count).map(|index| unsafe { self.0.wrapping_add(index).read_unaligned() }).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::{ABI_VERSION, LAYOUT, Table};

    const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plugins");

    fn in_c(ty: &str) -> &'static str {
        match ty {
            "" => "void",
            "Text" => "const char *",
            "Handle" => "PhiValue",
            "List" => "const PhiValue *",
            "Option<Run>" => "PhiRun",
            "c_int" => "int",
            "usize" => "size_t",
            "i64" => "int64_t",
            "f64" => "double",
            _ => panic!("{ty} is not in the ABI"),
        }
    }

    #[test]
    fn the_header_has_the_same_table() {
        let mut source = String::from("#include \"phiscope.h\"\n#define SAME(a, b) _Static_assert(a == b, #a);\n");
        writeln!(source, "SAME(sizeof(Phi), {}) SAME(PHI_ABI_VERSION, {ABI_VERSION})", size_of::<Table>()).unwrap();
        for (name, offset, parameters, result) in LAYOUT {
            let (name, parameters) = (name.trim_start_matches("r#"), parameters.iter().map(|ty| in_c(ty)));
            let ty = format!("{} (*)(const char *, int, {})", in_c(result), parameters.collect::<Vec<_>>().join(", "));
            writeln!(source, "SAME(offsetof(Phi, {name}), {offset})").unwrap();
            writeln!(source, "SAME(_Generic(((Phi *)0)->{name}, {ty}: 1, default: 0), 1)").unwrap();
            writeln!(source, "#ifndef phi_{name}\n#error {name}\n#endif").unwrap();
        }
        let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
        std::fs::write(&file, source).unwrap();
        let compiler =
            std::process::Command::new("cc").args(["-fsyntax-only", "-I", EXAMPLES]).arg(file.path()).status();
        assert!(compiler.unwrap().success());
    }

    #[test]
    fn the_rust_wrapper_has_the_same_table() {
        let wrapper = std::fs::read_to_string(format!("{EXAMPLES}/phiscope.rs")).unwrap();
        let rows = wrapper.split_once("\ntable! {\n").unwrap().1.split_once("\n}").unwrap().0;
        let found: Vec<&str> = rows.lines().map(str::trim).collect();
        let row = |&(name, _, parameters, result): &(&str, usize, &[&str], &str)| {
            let arrow = if result.is_empty() { "" } else { " -> " };
            format!("{name}({}){arrow}{result};", parameters.join(", ")).replace("Handle", "u64")
        };
        assert_eq!(found, LAYOUT.iter().map(row).collect::<Vec<_>>());
    }
}
