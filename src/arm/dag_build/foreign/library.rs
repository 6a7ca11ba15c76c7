//! What foreign IR shares with code outside the module. That code is compiled for ARM, where `long`, `size_t`,
//! `va_list` and many structs are different.

use crate::ir::{
    Const, Editor, Flags, Graph, IntPredicate, Intrinsic, NewNode, NodeId, Op, Passing, Place, Type, TypeKind, Value,
    because,
};

/// Each `i64` that these take or return is a `size_t`. They point only at bytes and streams.
const SIZED: &str = "malloc calloc realloc aligned_alloc memcpy memmove memset memcmp memchr bcmp bzero qsort bsearch \
    strlen strnlen strncpy strncat strncmp strncasecmp strndup strspn strcspn fread fwrite snprintf";

/// These have the same types on ARM, and point only at what looks the same there.
const ALIKE: &str = "getarray getfarray putarray putfarray putstr puts fputs fgets fputc fgetc putc getc ungetc fopen \
    fclose fflush feof ferror rewind remove rename perror free getenv atexit atoi atof atoll llabs llround llrint \
    strcpy stpcpy strcat strcmp strcasecmp strchr strrchr strstr strdup strtok strpbrk strerror ldexp scalbn frexp \
    frexpf modf modff __assert_fail __errno_location";

/// The functions that take a format, and which argument it is.
const FORMATTED: [(&str, usize); 8] = [
    ("putf", 0),
    ("printf", 0),
    ("fprintf", 1),
    ("sprintf", 1),
    ("snprintf", 2),
    ("scanf", 0),
    ("fscanf", 1),
    ("sscanf", 1),
];

const STREAMS: &str = "stdin stdout stderr";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

fn is_external(graph: &Graph, symbol: NodeId) -> bool {
    match graph.op(symbol) {
        Op::Function => graph.entry(symbol).is_none(),
        Op::Global => graph.initialiser(symbol).is_none(),
        _ => false,
    }
}

/// The error is the cause of a refusal.
pub fn check(graph: &Graph, node: NodeId) -> Result<(), String> {
    for symbol in graph.inputs(node).filter_map(|input| symbol_of(input).map(|it| it.0)) {
        let is_shared = graph.op(symbol) == Op::Global && is_external(graph, symbol);
        if is_shared && !is_plain_data(graph, symbol.into()) && !is_among(STREAMS, &graph.name(symbol)) {
            return Err(format!("`{}`, which is defined elsewhere, may look different on ARM", graph.name(symbol)));
        }
    }
    if graph.op(node) != Op::Call {
        return Ok(());
    }
    match (graph.intrinsic(node), graph.callee(node)) {
        (Some(Intrinsic::VaStart | Intrinsic::VaCopy), _) => Err("its `va_list` is not ARM's".to_owned()),
        (Some(_), _) => Ok(()),
        (_, Some(callee)) if is_external(graph, callee) => check_external_call(graph, node, &graph.name(callee)),
        (_, None) if graph.signature(node).variadic || passes_long(graph, node) => {
            Err("this pointer may lead to ARM's C library, where a `long` has 32 bits".to_owned())
        }
        _ => Ok(()),
    }
}

fn passes_long(graph: &Graph, call: NodeId) -> bool {
    graph.inputs(call).chain([call.into()]).any(|value| graph.value_type(value).int_bits() > Some(32))
}

fn check_external_call(graph: &Graph, call: NodeId, name: &str) -> Result<(), String> {
    let arguments: Vec<Value> = graph.inputs(call).skip(1).collect();
    // glibc's headers rename the `scanf` family for the standard that they follow.
    let plain_name = name.trim_start_matches("__isoc99_").trim_start_matches("__isoc23_");
    if let Some(&(_, index)) = FORMATTED.iter().find(|row| row.0 == plain_name && row.1 < arguments.len()) {
        return check_format(graph, plain_name, arguments[index], &arguments[index + 1..]);
    }
    if is_among(SIZED, name) || is_among(ALIKE, name) || name.starts_with("llvm.") {
        return Ok(());
    }

    let types: Vec<Type> = arguments.iter().map(|&argument| graph.value_type(argument)).collect();
    let is_compound = |&ty: &Type| ty != Type::VOID && !ty.is_scalar();
    // x86-64 passes a struct of 16 bytes as two arguments. ARM would not put one half in the VFP and one outside.
    let may_be_halves =
        |pair: &[Type]| pair[0].is_float() != pair[1].is_float() && pair.iter().any(|&ty| graph.types().size(ty) == 8);
    let is_by_address = graph.signature(call).params.iter().any(|param| param.passing != Passing::Value);
    let is_obscure = |&argument: &Value| graph.value_type(argument) == Type::PTR && !is_plain_data(graph, argument);
    if passes_long(graph, call) {
        Err(format!("the `i64` that it shares with `{name}` may be a `long` or a struct, which differ on ARM"))
    } else if is_by_address
        || types.iter().chain([&graph.ty(call)]).any(is_compound)
        || (types.windows(2).any(may_be_halves) && !graph.signature(call).variadic)
    {
        Err(format!("it may pass `{name}` a struct, or get one back, in that machine's way"))
    } else if graph.ty(call) == Type::PTR || arguments.iter().any(is_obscure) {
        Err(format!("the memory that it shares with `{name}` may be laid out differently on ARM"))
    } else {
        Ok(())
    }
}

/// Every `i64` must be a `long long`, which is the same on ARM.
fn check_format(graph: &Graph, name: &str, format: Value, rest: &[Value]) -> Result<(), String> {
    let (is_scan, wide) =
        (name.ends_with("scanf"), rest.iter().filter(|&&it| graph.value_type(it) == Type::I64).count());
    let Some(format) = constant_string(graph, format) else {
        return match is_scan || wide > 0 {
            true => {
                Err(format!("the format for `{name}` is not constant, and may name a `long`, which is 32 bits on ARM"))
            }
            false => Ok(()),
        };
    };
    let mut long_longs = 0;
    for conversion in format.replace("%%", "").split('%').skip(1) {
        let conversion = conversion.trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #'.*$".contains(it));
        let (length, after) = conversion.split_at(conversion.find(|it| !"hlLqjzt".contains(it)).unwrap_or(0));
        let Some(letter) = after.chars().next() else { continue };
        let is_integer = "diouxXn".contains(letter);
        if (is_integer && matches!(length, "l" | "z" | "t")) || (is_scan && letter == 'p') {
            return Err(format!("`%{length}{letter}` means 32 bits to ARM's `{name}`"));
        }
        long_longs += usize::from(is_integer && letter != 'n' && matches!(length, "ll" | "j" | "q" | "L"));
    }
    match is_scan || long_longs == wide {
        true => Ok(()),
        false => Err(format!("the `i64`s that it passes to `{name}` do not match the `%ll` in the format")),
    }
}

fn symbol_of(address: Value) -> Option<(NodeId, i64)> {
    match address {
        Value::Node(node) => Some((node, 0)),
        Value::Const(Const::Address { symbol, offset }) => Some((symbol, offset)),
        _ => None,
    }
}

/// The global or instruction that `address` is computed from, with the offset if that is constant.
pub fn origin(graph: &Graph, address: Value) -> Option<(NodeId, Option<i64>)> {
    const MOST_STEPS: usize = 16;
    let (mut address, mut offset) = (address, Some(0i64));
    for _ in 0..MOST_STEPS {
        let (node, into) = symbol_of(address)?;
        offset = offset.map(|it| it.wrapping_add(into));
        match graph.op(node) {
            Op::GetElementPtr => {
                let (step, scaled) = graph.gep_terms(graph.detail_type(node)?, graph.inputs(node).skip(1))?;
                offset = offset.filter(|_| scaled.is_empty()).map(|it| it.wrapping_add(step));
            }
            Op::Bitcast => {}
            _ => return Some((node, offset)),
        }
        address = graph.input(node, 0);
    }
    None
}

fn constant_string(graph: &Graph, address: Value) -> Option<String> {
    let (global, offset) = origin(graph, address).filter(|it| graph.op(it.0) == Op::Global)?;
    let text = graph.initialiser(global)?;
    let is_bytes = matches!(graph.types().kind(text.ty()), TypeKind::Array { element: Type::I8, .. });
    let is_constant = graph.flags(global).contains(Flags::CONSTANT);
    let bytes = graph.elements(text).iter().skip(usize::try_from(offset?).ok()?).map(|it| it.bits().unwrap_or(0) as u8);
    (is_bytes && is_constant).then(|| bytes.take_while(|&byte| byte != 0).map(char::from).collect())
}

/// Whether `address` is null, or is seen to lie in a variable that holds only numbers that are the same on ARM.
fn is_plain_data(graph: &Graph, address: Value) -> bool {
    let variable = origin(graph, address).filter(|it| matches!(graph.op(it.0), Op::Global | Op::Alloca));
    let Some(mut ty) = variable.and_then(|it| graph.detail_type(it.0)) else {
        return address.constant().is_some_and(Const::is_zero);
    };
    while let TypeKind::Array { element, .. } = *graph.types().kind(ty) {
        ty = element;
    }
    ty.is_float() || ty.int_bits().is_some_and(|bits| bits <= 32)
}

/// Makes each `size_t` of a library call a word. One that is too large becomes the largest, so `malloc` still fails.
pub fn narrow_sizes(editor: &mut Editor, call: NodeId) {
    let callee = (editor.op(call) == Op::Call && passes_long(editor, call)).then(|| editor.callee(call)).flatten();
    let Some(callee) = callee.filter(|&it| is_external(editor, it) && is_among(SIZED, &editor.name(it))) else {
        return;
    };
    let named = editor.signature(callee).params.len().min(editor.operand_count(call) - 1);
    let mut rewrite = editor.rewrite(call, because!("{} is ARM's, where a size has 32 bits and not 64", callee));
    for index in 1..=named {
        let size = rewrite.input(call, index);
        if rewrite.value_type(size) != Type::I64 {
            continue;
        }
        let word = size.unsigned().map(|bytes| Value::i32(bytes.min(u32::MAX.into()) as i32)).unwrap_or_else(|| {
            let mut emit = |new: NewNode| Value::Node(rewrite.create(Place::Before(call), new));
            let fits = emit(NewNode::icmp(IntPredicate::Ult, size, Value::int(Type::I64, 1 << 32)).named("fits"));
            let low = emit(NewNode::new(Op::Trunc, Type::I32).operand(size));
            emit(NewNode::new(Op::Select, Type::I32).operands([fits, low, Value::i32(-1)]).named("size"))
        });
        rewrite.set_input(call, index, word);
    }
    if rewrite.ty(call) == Type::I64 {
        rewrite.change(call, |traits| traits.ty = Type::I32);
        let wide =
            rewrite.create(Place::After(call), NewNode::new(Op::ZExt, Type::I64).operand(call).named_after(call));
        rewrite.replace_uses_if(call.into(), wide.into(), |_, it| it.user != wide);
    }
}
