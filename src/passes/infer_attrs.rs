//! inferattrs: gives attributes to the declarations of functions whose meaning is known by their names.

use crate::ir::{Editor, Flags, Intrinsic, NodeId, Shape, Type, because};

/// It comes back, calls nothing of the program's, and touches only what it is given. It may do input and output.
const TAME: Flags = Flags::ONLY_THROUGH_ARGUMENTS.union(Flags::WILL_RETURN).union(Flags::NO_RECURSE);
const BORROWS: Flags = TAME.union(Flags::NO_CAPTURE);
const READS: Flags = Flags::WRITES_NOTHING;
const COMPUTES: Flags = TAME.union(Flags::READS_NOTHING).union(Flags::WRITES_NOTHING);
/// It may set `errno`, which the program can read.
const RETURNS: Flags = Flags::WILL_RETURN.union(Flags::NO_RECURSE);

const RUN_TIME: &str = "the SysY run time";
const LIBRARY: &str = "the C library";

/// Each row has the parameters, `p` for a pointer and `n` for a number, so that a namesake of another type is left alone.
const KNOWN: &[(&str, &str, Flags, &str)] = &[
    (RUN_TIME, "", TAME, "getint getch getfloat"),
    (RUN_TIME, "n", TAME, "putint putch putfloat _sysy_starttime _sysy_stoptime"),
    (RUN_TIME, "p", BORROWS, "getarray getfarray putstr putf"),
    (RUN_TIME, "np", BORROWS, "putarray putfarray"),
    (LIBRARY, "n", COMPUTES, "abs labs llabs fabs fabsf"),
    (LIBRARY, "p", BORROWS.union(READS), "strlen"),
    (LIBRARY, "pp", BORROWS.union(READS), "strcmp"),
    (LIBRARY, "ppn", BORROWS.union(READS), "strncmp memcmp"),
    (LIBRARY, "pn", TAME.union(READS), "strchr strrchr"),
    (LIBRARY, "pnn", TAME, "memset"),
    (LIBRARY, "pp", TAME, "strcpy strcat"),
    (LIBRARY, "ppn", TAME, "memcpy memmove strncpy"),
    (LIBRARY, "p", RETURNS.union(Flags::NO_CAPTURE), "puts printf"),
    (LIBRARY, "n", RETURNS, "putchar"),
];

pub fn run(editor: &mut Editor) {
    let declarations: Vec<NodeId> = editor.functions().filter(|&it| editor.entry(it).is_none()).collect();
    for function in declarations {
        if let Some((home, flags)) = known(editor, function) {
            let reason = because!("{} is part of {}, so what it can do is known", function, home);
            editor.rewrite(function, reason).change(function, |traits| traits.flags |= flags);
        }
    }
}

fn known(editor: &Editor, function: NodeId) -> Option<(&'static str, Flags)> {
    let name = editor.name(function);
    if let Some(intrinsic) = Intrinsic::from_name(&name) {
        return matches!(intrinsic.shape(), Shape::Fill | Shape::Move).then_some(("LLVM", BORROWS));
    }
    let &(home, params, flags, _) = KNOWN.iter().find(|row| row.3.split(' ').any(|known| known == name))?;
    let declared = editor.signature(function).params.iter().map(|it| if it.ty == Type::PTR { 'p' } else { 'n' });
    declared.eq(params.chars()).then_some((home, flags))
}
