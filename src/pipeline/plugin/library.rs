//! Opens a plugin's file, or says what is wrong with it.
//!
//! What is loaded is a private copy, because a linker may overwrite the file in place, and `dlopen` would give the old
//! library again for the same path. No copy is ever unloaded: a record may still be using it.

use std::ffi::{CStr, CString, c_void};
use std::io::{self, Write};
use std::os::fd::AsFd;

use super::shield::{self, Ending};
use super::table::{ABI_VERSION, Table};
use super::{failure, output};
use crate::source::Diagnostic;

const ENTRY: &CStr = c"phiscope_plugin";
const HOW_TO_BUILD: &str = "build it with `cc -g -shared -fPIC pass.c -o pass.so`";

pub type Start = unsafe extern "C-unwind" fn(&'static Table);

/// The header's `PhiPlugin`.
#[repr(C)]
struct Entry {
    abi_version: u32,
    size: usize,
    start: Option<Start>,
}

/// Loads `bytes`, which are those of the file called `name`.
pub fn open(name: &str, bytes: &[u8]) -> Result<Start, Diagnostic> {
    check_file(name, bytes)?;
    let cannot = |error: io::Error| Diagnostic::new(format!("cannot load the plugin {name}: {error}"));
    let (copy, path) = private_copy(bytes).map_err(cannot)?;
    // SAFETY: to run the library's code is what the user asked for.
    let load = || unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
    let printed = tempfile::tempfile().map_err(cannot)?;
    let (ending, _) = shield::on_plugin_thread(|| false, || shield::rehearsed(|| _ = load(), printed.as_fd()));
    match ending.map_err(cannot)? {
        Ending::Returned => {}
        Ending::Crashed(libc::SIGBUS) => {
            return Err(Diagnostic::new(format!("the plugin {name} is cut short")).help("build it again"));
        }
        ending => {
            let message = format!("the plugin {name} {}, while it was being loaded", shield::describe(ending));
            return Err(failure::with_last_line(Diagnostic::new(message), &output::drain(&printed)));
        }
    }
    let (entry, _) = shield::on_plugin_thread(|| false, || find_entry(load()));
    let entry = entry.map_err(|why| {
        let why = why.replace(&*path.to_string_lossy(), name);
        let error = cannot(io::Error::other(why.trim_start_matches(&format!("{name}: "))));
        match why.contains("undefined symbol") {
            true => error.help("a plugin links against nothing of phiscope's: check the name against phiscope.h"),
            false => error,
        }
    })?;
    // Its path must never come to mean another file.
    copy.stay_loaded();
    shield::catch_exit();
    // SAFETY: whatever the version, the symbol starts with its number; the rest is read only if that is ours.
    unsafe { check_entry(name, entry.cast()) }
}

fn find_entry(library: *mut c_void) -> Result<*const c_void, String> {
    // SAFETY: `library` is what `dlopen` gave, which leaves a message if that is null.
    unsafe {
        if library.is_null() {
            return Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned());
        }
        Ok(libc::dlsym(library, ENTRY.as_ptr()))
    }
}

/// # Safety
/// `entry` is null, or the address of `phiscope_plugin`.
unsafe fn check_entry(name: &str, entry: *const Entry) -> Result<Start, Diagnostic> {
    if entry.is_null() {
        return Err(no_entry(name));
    }
    // SAFETY: as above.
    let version = unsafe { entry.cast::<u32>().read_unaligned() };
    if version != ABI_VERSION {
        let message = format!("the plugin {name} is for ABI version {version}, but this phiscope has {ABI_VERSION}");
        return Err(Diagnostic::new(message).help("build it with the header that `phiscope plugin-header` prints"));
    }
    // SAFETY: this version's symbol is an `Entry`.
    let Entry { size, start, .. } = unsafe { entry.read_unaligned() };
    if size > size_of::<Table>() {
        let message = format!("the plugin {name} was built for a newer phiscope, which has more functions");
        return Err(Diagnostic::new(message).help("build it with the header that `phiscope plugin-header` prints"));
    }
    start.ok_or_else(|| no_entry(name))
}

fn no_entry(name: &str) -> Diagnostic {
    Diagnostic::new(format!("{name} is not a phiscope plugin: it does not export `phiscope_plugin`"))
        .help("write `PHI_PLUGIN(phi) { ... }` once in its source, and register its passes there")
}

/// The loader's own words for these faults mislead, and some would come only after running a stranger's constructors.
fn check_file(name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    const OBJECT_FILE: u16 = 1;
    const MACHINES: [(u16, &str); 5] = [(3, "x86"), (40, "arm"), (62, "x86_64"), (183, "aarch64"), (243, "riscv64")];
    let is_not = |what: &str| Err(Diagnostic::new(format!("{name} is {what}")).help(HOW_TO_BUILD));
    let field = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    let is_mach_o = [b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"].iter().any(|magic| bytes.starts_with(*magic));
    if bytes.starts_with(b"\x7fELF") && bytes.len() > 20 {
        let (ours, theirs) = (std::env::consts::ARCH, MACHINES.iter().find(|row| row.0 == field(18)));
        if let Some((_, theirs)) = theirs.filter(|row| row.1 != ours) {
            let error = Diagnostic::new(format!("the plugin {name} is built for {theirs}, but this is {ours}"));
            return Err(error.help("a plugin runs inside phiscope: build it with `cc`, not with a cross compiler"));
        }
        if field(16) == OBJECT_FILE {
            return is_not("an object file, not a shared library");
        }
    } else if !is_mach_o {
        return is_not(if bytes.is_empty() { "empty" } else { "not a shared library" });
    }
    if holds(bytes, ENTRY.to_bytes()) {
        Ok(())
    } else if holds(bytes, b"llvmGetPassPluginInfo") {
        let error = Diagnostic::new(format!("{name} is a plugin for LLVM, not for phiscope"));
        Err(error.help(format!("watch it inside LLVM, with `phiscope --llvm FILE -- -fpass-plugin={name}`")))
    } else {
        Err(no_entry(name))
    }
}

fn holds(bytes: &[u8], word: &[u8]) -> bool {
    // SAFETY: each pointer goes with its length.
    !unsafe { libc::memmem(bytes.as_ptr().cast(), bytes.len(), word.as_ptr().cast(), word.len()) }.is_null()
}

enum PrivateCopy {
    /// It leaves nothing behind, and gdb can read its symbols for as long as phiscope runs.
    #[cfg(target_os = "linux")]
    InMemory(std::fs::File),
    OnDisk(tempfile::NamedTempFile),
}

impl PrivateCopy {
    fn stay_loaded(self) {
        match self {
            #[cfg(target_os = "linux")]
            PrivateCopy::InMemory(file) => std::mem::forget(file),
            PrivateCopy::OnDisk(file) => drop(file),
        }
    }
}

fn private_copy(bytes: &[u8]) -> io::Result<(PrivateCopy, CString)> {
    #[cfg(target_os = "linux")]
    if let Ok(memory) = rustix::fs::memfd_create("phiscope-plugin", rustix::fs::MemfdFlags::CLOEXEC) {
        use std::os::fd::AsRawFd;
        // To gdb, `/proc/self` would be gdb.
        let (path, mut file) =
            (format!("/proc/{}/fd/{}", std::process::id(), memory.as_raw_fd()), std::fs::File::from(memory));
        file.write_all(bytes)?;
        if std::fs::File::open(&path).is_ok() {
            return Ok((PrivateCopy::InMemory(file), CString::new(path)?));
        }
    }
    let mut file = tempfile::Builder::new().prefix("phiscope-plugin-").tempfile()?;
    file.write_all(bytes)?;
    let path = CString::new(file.path().as_os_str().as_encoded_bytes())?;
    Ok((PrivateCopy::OnDisk(file), path))
}
