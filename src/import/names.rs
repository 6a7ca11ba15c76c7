//! What another compiler calls its passes and functions, and what people type for them.

/// The names that `opt` has for passes, where they do not follow from those in its banners.
const OPT_NAMES: [(&str, &str); 22] = [
    ("mem2reg", "Promote"),
    ("inline", "Inliner"),
    ("always-inline", "AlwaysInliner"),
    ("indvars", "IndVarSimplify"),
    ("correlated-propagation", "CorrelatedValuePropagation"),
    ("loop-idiom", "LoopIdiomRecognize"),
    ("loop-unroll-full", "LoopFullUnroll"),
    ("loop-load-elim", "LoopLoadElimination"),
    ("loop-reduce", "LoopStrengthReduce"),
    ("function-attrs", "PostOrderFunctionAttrs"),
    ("rpo-function-attrs", "ReversePostOrderFunctionAttrs"),
    ("inferattrs", "InferFunctionAttrs"),
    ("forceattrs", "ForceFunctionAttrs"),
    ("deadargelim", "DeadArgumentElimination"),
    ("argpromotion", "ArgumentPromotion"),
    ("constmerge", "ConstantMerge"),
    ("lower-expect", "LowerExpectIntrinsic"),
    ("mldst-motion", "MergedLoadStoreMotion"),
    ("elim-avail-extern", "EliminateAvailableExternally"),
    ("break-crit-edges", "BreakCriticalEdges"),
    ("reg2mem", "RegToMem"),
    ("sink", "Sinking"),
];

/// `InstCombine` for `InstCombinePass`, and `greedy` for `Greedy Register Allocator (greedy)`.
pub fn short_name(pass: &str) -> String {
    if let Some((_, flag)) = split_legacy(pass) {
        return flag.to_owned();
    }
    let (stem, parameters) = pass.split_once('<').map_or((pass, None), |(stem, rest)| (stem, Some(rest)));
    let stem = unqualified(stem);
    let stem = stem.strip_suffix("Pass").map(str::trim_end).filter(|rest| !rest.is_empty()).unwrap_or(stem);
    match parameters.and_then(|list| list.split([',', '>']).next()) {
        Some(first) => format!("{stem}<{}>", unqualified(first)),
        None => stem.to_owned(),
    }
}

/// The description and the flag of a pass of LLVM's legacy manager.
fn split_legacy(pass: &str) -> Option<(&str, &str)> {
    let (description, flag) = pass.strip_suffix(')')?.rsplit_once(" (")?;
    (flag.starts_with(char::is_alphabetic) && !flag.contains(' ')).then_some((description, flag))
}

fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// What is left of a name without its case and its punctuation.
pub fn gist(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `mem2reg` for a file that is called `03_mem2reg`, `prog.3.mem2reg` or `mem2reg-3`.
pub fn without_number(pass: &str) -> &str {
    let is_separator = |it: char| "_-. ".contains(it);
    let is_filler = |it: char| it.is_ascii_digit() || is_separator(it);
    let starts_word = |&(at, _): &(usize, &str)| at == 0 || pass[..at].ends_with(is_separator);
    let Some((at, _)) = pass.match_indices(|it: char| it.is_ascii_digit()).find(starts_word) else { return pass };
    let sides = [pass[at..].trim_start_matches(is_filler), pass[..at].trim_end_matches(is_separator)];
    sides.into_iter().find(|side| !side.is_empty()).unwrap_or(pass)
}

/// Whether `typed` is one of the ways to say `pass`.
pub fn may_be_called(pass: &str, typed: &str) -> bool {
    let (short, wanted) = (short_name(pass), gist(typed));
    let stem = short.split('<').next().unwrap_or_default();
    let description = split_legacy(pass).map_or(pass, |(description, _)| description);
    let file = without_number(pass);
    let file_pass = ["after_", "after-", "after."].iter().find_map(|it| file.strip_prefix(it)).unwrap_or(file);
    let in_opt = OPT_NAMES.iter().find(|row| row.1 == stem).map_or(stem, |row| row.0);
    let is_selection = wanted == "isel" && description.ends_with("Instruction Selection");
    let is_allocation = wanted == "regalloc" && description.ends_with("Register Allocator");
    let names = [pass, &short, stem, description, file, file_pass, in_opt];
    is_selection || is_allocation || (!wanted.is_empty() && names.iter().any(|name| gist(name) == wanted))
}

/// The one of `names` that `typed` is most likely a slip for.
pub fn nearest(typed: &str, names: impl Iterator<Item = String>) -> Option<String> {
    const LEAST_LIKENESS: f64 = 0.6;
    let wanted = gist(typed);
    let likeness = |name: &str| {
        let likeness = strsim::normalized_damerau_levenshtein(&gist(without_number(name)), &wanted);
        if wanted.len() > 2 && gist(name).contains(&wanted) { LEAST_LIKENESS + likeness / 10.0 } else { likeness }
    };
    let rated = names.map(|name| (likeness(&name), name)).filter(|it| it.0 >= LEAST_LIKENESS);
    rated.min_by(|one, other| other.0.total_cmp(&one.0)).map(|it| it.1)
}

/// A symbol of C++ or Rust as its source spells it, if it is one.
pub fn demangled(symbol: &str) -> Option<String> {
    // C++ mangles a name in Rust's older way too, but then has no hash at its end.
    let rust = rustc_demangle::try_demangle(symbol).ok().map(|name| (name.to_string(), format!("{name:#}")));
    match rust {
        Some((whole, plain)) if whole != plain => Some(plain),
        _ if symbol.starts_with("_Z") => cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok(),
        _ => None,
    }
}

/// Likewise in a few words: `vector::push_back`.
pub fn briefly_demangled(symbol: &str) -> Option<String> {
    let mut depth = 0usize;
    let is_outside = |&character: &char| {
        depth += usize::from("<(".contains(character));
        let is_outside = depth == 0;
        depth = depth.saturating_sub(">)".contains(character).into());
        is_outside
    };
    let bare: String = demangled(symbol)?.chars().filter(is_outside).collect();
    let path = bare.trim_end_matches(" const").rsplit(' ').next()?;
    let start = path.rmatch_indices("::").nth(1).map_or(0, |(at, _)| at);
    Some(path[start..].trim_start_matches(':').to_owned()).filter(|name| !name.is_empty())
}

/// Whether a symbol looks like the compiler's own, or its standard library's.
pub fn is_from_library(symbol: &str) -> bool {
    const STARTS: [&str; 12] = [
        "__",
        "_GLOBAL__",
        "_ZSt",
        "_ZNS",
        "_ZNKS",
        "_ZN9__gnu",
        "_ZNK9__gnu",
        "_Zn",
        "_Zd",
        "_ZN3std",
        "_ZN4core",
        "_ZN5alloc",
    ];
    let is_rust_library = |name: String| ["std::", "core::", "alloc::", "<"].iter().any(|it| name.starts_with(it));
    STARTS.iter().any(|start| symbol.starts_with(start)) || demangled(symbol).is_some_and(is_rust_library)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_answers_to_what_people_type() {
        let check = |pass: &str, short: &str, right: &[&str], wrong: &[&str]| {
            assert_eq!(short_name(pass), short);
            right.iter().chain([&short]).for_each(|typed| assert!(may_be_called(pass, typed), "{typed} for {pass}"));
            wrong.iter().for_each(|typed| assert!(!may_be_called(pass, typed), "{typed} for {pass}"));
        };
        check("InstCombinePass", "InstCombine", &["instcombine"], &["inst", "pass", ""]);
        check("AggressiveInstCombinePass", "AggressiveInstCombine", &["aggressive-instcombine"], &["instcombine"]);
        check("PromotePass", "Promote", &["mem2reg"], &["reg2mem"]);
        check("Greedy Register Allocator (greedy)", "greedy", &["Greedy Register Allocator", "regalloc"], &[]);
        check("ARM Instruction Selection (amdgpu-isel)", "amdgpu-isel", &["isel"], &[]);
        check("RequireAnalysisPass<llvm::GlobalsAA, llvm::Module>", "RequireAnalysis<GlobalsAA>", &[], &["llvm"]);
        check("{anonymous}::HelloPass", "Hello", &["hello"], &[]);
        check("03_mem2reg", "03_mem2reg", &["mem2reg"], &["03", "reg"]);
        check("prog.10.after-dce", "prog.10.after-dce", &["dce"], &["prog"]);
        check("gvn-2", "gvn-2", &["gvn"], &[]);
    }
}
