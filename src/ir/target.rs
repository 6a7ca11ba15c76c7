//! The machine that LLVM input was made for. C and SysY, and IR that names none, are for 32-bit ARM.

use super::Graph;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    Arm,
    X86_64,
    AArch64,
    Other,
}

impl Graph {
    /// The input's `target triple`.
    pub fn triple(&self) -> Option<&str> {
        self.target[1].as_deref().filter(|triple| !triple.is_empty())
    }

    pub fn architecture(&self) -> Architecture {
        match self.triple().and_then(|triple| triple.split('-').next()) {
            None if self.types().pointer_bytes() == 4 => Architecture::Arm,
            Some("x86_64" | "x86_64h" | "amd64") => Architecture::X86_64,
            Some("aarch64" | "arm64" | "arm64e") => Architecture::AArch64,
            Some("arm64_32") => Architecture::Other,
            Some(name) if name.starts_with("arm") || name.starts_with("thumb") => Architecture::Arm,
            _ => Architecture::Other,
        }
    }

    /// On AArch64, Apple's `va_list` is a plain pointer to slots of eight bytes, unlike Linux's.
    pub fn is_for_apple(&self) -> bool {
        self.triple().is_some_and(|triple| triple.contains("-apple-"))
    }
}
