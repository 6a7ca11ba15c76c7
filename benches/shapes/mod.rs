//! Programs that are large in one way each. The text of each grows in step with its size.

mod llvm;
mod sysy;

pub struct Shape {
    pub file: &'static str,
    /// The smaller of the two sizes that are measured.
    pub n: usize,
    pub text: fn(usize) -> String,
}

macro_rules! shapes {
    ($($language:ident::$name:ident $extension:literal $n:literal,)*) => {
        &[$(Shape { file: concat!(stringify!($name), $extension), n: $n, text: $language::$name }),*]
    };
}

pub const SHAPES: &[Shape] = shapes![
    sysy::straight_line ".sy" 2000,
    sysy::long_sum ".sy" 2000,
    sysy::functions_and_globals ".sy" 1000,
    sysy::ifs_in_sequence ".sy" 1000,
    sysy::loops_in_sequence ".sy" 1000,
    sysy::call_chain ".sy" 500,
    sysy::array_loops ".sy" 500,
    sysy::loads_and_stores ".sy" 1000,
    sysy::nested_ifs ".sy" 400,
    sysy::nested_loops ".sy" 400,
    sysy::nested_scopes ".sy" 400,
    sysy::and_or_chain ".sy" 2000,
    sysy::many_edges_many_phis ".sy" 1000,
    sysy::else_if_chain ".sy" 1000,
    sysy::loop_exits ".sy" 1000,
    sysy::live_across_blocks ".sy" 1000,
    sysy::live_across_calls ".sy" 2000,
    sysy::temporaries_in_a_loop ".sy" 1000,
    sysy::one_busy_variable ".sy" 1000,
    sysy::parameters ".sy" 2000,
    sysy::local_initialiser ".sy" 2000,
    sysy::global_initialiser ".sy" 20000,
    llvm::switch_shared_targets ".ll" 2000,
    llvm::switch_distinct_targets ".ll" 2000,
    llvm::rotating_phis ".ll" 2000,
    llvm::collapsing_phis ".ll" 2000,
    llvm::empty_blocks ".ll" 5000,
    llvm::constant_branches ".ll" 5000,
    llvm::allocas ".ll" 2000,
    llvm::pointer_chain ".ll" 2000,
    llvm::struct_fields ".ll" 2000,
];

/// The pieces for 0 to `n` − 1, end to end.
fn each(n: usize, piece: impl Fn(usize) -> String) -> String {
    (0..n).map(piece).collect()
}

/// Likewise, with commas between them.
fn list(n: usize, piece: impl Fn(usize) -> String) -> String {
    (0..n).map(piece).collect::<Vec<_>>().join(", ")
}
