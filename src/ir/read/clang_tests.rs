//! What clang emits beyond what a student's compiler does.

use std::process::Command;

use crate::ir::{Editor, Graph, Op, print};
use crate::source::{Diagnostic, Language, Source};
use crate::testing::load;

const X86_64: &str = "target datalayout = \"e-i64:64-i128:128-f80:128\"\ntarget triple = \"x86_64-pc-linux-gnu\"\n";

fn read(source: &Source) -> (Graph, String) {
    let mut graph = Graph::default();
    let mut editor = Editor::new(&mut graph, Default::default());
    super::read(source, &mut editor).unwrap_or_else(|it| panic!("{}", Diagnostic::render_all(&it, Some(source))));
    let notices = Diagnostic::render_all(&editor.finish().notices, Some(source));
    (graph, notices)
}

/// Each text verifies, prints with these pieces in it, and reads back the same.
fn check(cases: &[(&str, &[&str])]) {
    let printed = |text: &str| print::module(&load("test.ll", text).unwrap_or_else(|errors| panic!("{errors}")));
    for (text, pieces) in cases {
        let once = printed(text);
        pieces.iter().for_each(|piece| assert!(once.contains(piece), "no `{piece}` in:\n{once}"));
        assert_eq!(printed(&once), once);
    }
}

#[test]
fn values_of_every_shape_are_read() {
    check(&[
        (
            "define <2 x i1> @f(<2 x i8> %v) {\n%s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>\n\
             %c = icmp eq <2 x i8> %s, splat (i8 3)\nret <2 x i1> %c }",
            &["icmp eq <2 x i8> %s, <i8 3, i8 3>"],
        ),
        (
            "%s = type { %s*, [2 x i8] }\ndefine i8 @f(%s %a) {\n%b = extractvalue %s %a, 1, 0\nret i8 %b }",
            &["%s = type { ptr, [2 x i8] }", "extractvalue %s %a, 1, 0"],
        ),
        (
            "define void @f(ptr sret(i64) %r, ...) {\ncall void (ptr, ...) @f(ptr sret(i64) %r, ptr byval(i64) align 4 %r)\nret void }",
            &["@f(ptr sret(i64) %r, ptr byval(i64) align 4 %r)"],
        ),
        ("define void @f() {\nbr label %\"0\"\n\"0\":\nret void }", &["0:\n  br label %\"0\"\n\"0\":"]),
        (
            "define <2 x ptr> @f(ptr %p) {\n%v = getelementptr i8, ptr %p, <2 x i32> <i32 7, i32 0>\nret <2 x ptr> %v }",
            &["getelementptr i8, ptr %p, i32 7", "getelementptr i8, ptr %p, i32 0"],
        ),
    ]);
}

#[test]
fn constant_expressions_are_folded_or_computed() {
    let relative = format!(
        "{X86_64}@s = global i8 0\n@t = private constant [1 x i32] \
         [i32 trunc (i64 sub (i64 ptrtoint (ptr @s to i64), i64 ptrtoint (ptr @t to i64)) to i32)], align 4\n\
         define ptr @f(i32 %n) {{\n%p = call ptr @llvm.load.relative.i32(ptr @t, i32 %n)\nret ptr %p }}"
    );
    check(&[
        (
            "@a = global i32 add (i32 ptrtoint (ptr @a to i32), i32 -4)",
            &["global ptr getelementptr (i8, ptr @a, i32 -4)"],
        ),
        ("@a = global [2 x ptr] [ptr @a, ptr inttoptr (i8 -1 to ptr)]", &["{ ptr @a, i32 255 }"]),
        ("@a = global i32 ptrtoint (ptr getelementptr (i64, ptr null, i32 3) to i32)", &["global i32 24"]),
        (&relative, &["constant [1 x ptr] [ptr @s]\n", "getelementptr i16, ptr @t, i32 %n"]),
        (
            "define i32 @f(i1 %c) {\ne:\nbr i1 %c, label %j, label %j\nj:\n\
             %v = phi i32 [ ptrtoint (ptr @f to i32), %e ], [ ptrtoint (ptr @f to i32), %e ]\nret i32 %v }",
            &["e:\n  %constant = ptrtoint ptr @f to i32\n  br", "[ %constant, %e ], [ %constant, %e ]"],
        ),
    ]);
}

#[test]
fn other_intrinsics_are_said_in_plainer_terms() {
    check(&[
        (
            "define float @f(float %x) {\n%a = call float @llvm.atan.f32(float %x)\n\
             %p = call float @llvm.powi.f32.i32(float %a, i32 3)\nret float %p }",
            &["%a = call float @atanf(float %x)", "declare float @atanf(float)", "@llvm.pow.f64(double %fpext.p"],
        ),
        (
            "define i64 @f(ptr %list) {\n%v = va_arg ptr %list, i64\nret i64 %v }",
            &["and i32 %ptrtoint.v, -8", "i32 8\n  store ptr", "%v = load i64"],
        ),
    ]);
}

#[test]
fn linkage_keeps_its_meaning() {
    check(&[
        ("@a = common global i32 0\ndefine weak void @f() { ret void }", &["@a = weak global", "define weak void"]),
        ("%s = type opaque\n@a = external global %s", &["@a = external global i8"]),
        ("@p = global ptr @b\n@b = alias i8, ptr @a\n@a = alias i8, ptr @p", &["@p = global ptr @p"]),
        (
            "@llvm.global_ctors = appending global [2 x { i32, ptr }] [{ i32, ptr } { i32 9, ptr @b }, { i32, ptr } { i32 1, ptr @a }]\n\
             declare void @a()\ndeclare void @b()\ndefine i32 @main() { ret i32 0 }",
            &["call void @a()\n  call void @b()\n  ret"],
        ),
        ("define void @f() {\ncall void @f(i32 1)\nret void }\n!llvm.ident = !{}", &["@f(i32 1)"]),
    ]);
}

#[test]
fn long_runs_of_zeros_are_not_spelled_out() {
    let text = format!("@a = global [1 x [300 x i16]] [[300 x i16] [i16 5{}]]", ", i16 0".repeat(299));
    check(&[(&text, &["{ { i16, [299 x i16] } } { { i16, [299 x i16] } { i16 5, [299 x i16] zeroinitializer } }"])]);
}

#[test]
fn sizes_follow_the_data_layout() {
    for (target, ty, bytes) in [
        ("", "{ i8, <4 x i32> }", 24),
        ("", "{ i8, i128 }", 24),
        (X86_64, "{ i8, <4 x i32> }", 32),
        (X86_64, "{ i8, x86_fp80 }", 32),
        (X86_64, "[3 x i72]", 48),
    ] {
        let (graph, _) = read(&Source::from_text("test.ll", &format!("{target}@a = global {ty} zeroinitializer")));
        assert_eq!(graph.types().size(graph.detail_type(graph.globals().next().unwrap()).unwrap()), bytes, "{ty}");
    }
}

#[test]
fn what_is_not_supported_costs_only_its_users() {
    for (symbol, refusal) in [
        ("@v = global { i128 } { i128 1 }", "`i128`, an integer of over 64 bits, is not"),
        ("@w = global x86_fp80 0xK0\n@v = global ptr @w", "the type `x86_fp80` is not"),
        ("@v = external thread_local global i32", "`thread_local`, where"),
        ("@v = extern_weak global i32", "`extern_weak` is not"),
        ("@v = global ptr addrspace(1) null", "`addrspace` is not"),
        ("@v = global i8 ptrtoint (ptr @g to i8)", "the constant expression `ptrtoint` in an initialiser is not"),
        ("@v = global ptr blockaddress(@f, %0)", "`blockaddress` is not"),
        ("declare arm_aapcscc void @v(float)", "the calling convention `arm_aapcscc` is not"),
        ("define x86_regcallcc void @v()\n{\nret void\n}", "the calling convention `x86_regcallcc` is not"),
        ("target datalayout = \"e-p:32:32\"\n@v = global { i32, i64 } undef", "a struct with a 64-bit field"),
    ] {
        let text = format!("define ptr @f() {{\nret ptr @v\n}}\n{symbol}\ndefine void @g() {{\nret void\n}}");
        let (graph, notices) = read(&Source::from_text("test.ll", &text));
        let refusals = |name: &str| -> Vec<String> {
            let body = graph.body(graph.function_named(name).unwrap());
            body.filter_map(|node| Some(graph.opaque_line(node)?.why.message.clone())).collect()
        };
        assert!(
            refusals("f")[0].contains(refusal) && refusals("g").is_empty() && notices.contains(refusal),
            "{symbol}"
        );
    }
    let (graph, _) = read(&Source::from_text("test.ll", "define void @f(i128 %a) #0 {\ne:\nret void\n}"));
    assert_eq!(graph.op(graph.body(graph.function_named("f").unwrap()).next().unwrap()), Op::Opaque);
    assert_eq!(print::module(&graph), "define void @f(i128 %a) {\ne:\n  ret void\n}\n");
}

#[test]
fn debug_locations_lead_to_a_file_that_is_unchanged() {
    const C: &str = "int twice(void) {\n  int n;\n  return n << 1;\n}\n";
    let ir = format!(
        "define i32 @twice() !dbg !1 {{\n%n = alloca i32\n#dbg_declare(ptr %n, !2, !DIExpression(), !3)\n\
         %v = shl i32 1, 1, !dbg !3\nret i32 %v\n}}\n\
         !0 = !DIFile(filename: \"a.c\", directory: \"moved\", checksumkind: CSK_MD5, checksum: \"{:x}\")\n\
         !1 = distinct !DISubprogram(name: \"twice\", file: !0, line: 1)\n\
         !2 = !DILocalVariable(name: \"n\", scope: !1, file: !0, line: 2)\n\
         !3 = !DILocation(line: 3, column: 12, scope: !1)",
        md5::compute(C)
    );
    let in_ir = ["define i32 @twice()", "%n = alloca i32", "%v = shl i32 1, 1", "ret i32 %v"];
    for (ir, c, texts, notice) in [
        (ir.clone(), Some(C), ["twice", "n", "<<", "<<"], ""),
        (ir.clone(), None, in_ir, "cannot be found"),
        (ir.clone(), Some("int other;"), in_ir, "has changed"),
        (ir.replace("line: 3", "line: 5"), Some(C), in_ir, "has fewer lines"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        c.into_iter().for_each(|c| std::fs::write(folder.path().join("a.c"), c).unwrap());
        let source = Source::decode(&folder.path().join("a.ll"), Language::Llvm, ir.as_bytes(), encoding_rs::UTF_8);
        let (graph, notices) = read(&source);
        let function = graph.function_named("twice").unwrap();
        let nodes: Vec<_> = std::iter::once(function).chain(graph.body(function)).collect();
        assert_eq!(nodes.iter().map(|&node| source.slice(graph.span(node))).collect::<Vec<_>>(), texts);
        assert_eq!(nodes.iter().map(|&node| source.slice(graph.written_at(node))).collect::<Vec<_>>(), in_ir);
        assert!(notices.contains(notice) && notices.is_empty() == notice.is_empty(), "{notices}");
    }
}

#[test]
#[ignore = "needs LLVM 19"]
fn each_set_of_float_classes_agrees_with_llvm() {
    let samples =
        [0u32, 1, 0x7f_ffff, 0x80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7f80_0001, 0x7fbf_ffff, 0x7fc0_0000, 0x7fff_ffff];
    let mut text =
        String::from("declare i32 @putchar(i32)\ndefine void @test(i32 %bits) {\n%x = bitcast i32 %bits to float\n");
    for mask in (0..1024).step_by(7).chain([1023]) {
        text += &format!(
            "%is{mask} = call i1 @llvm.is.fpclass.f32(float %x, i32 {mask})\n\
             %digit{mask} = select i1 %is{mask}, i32 49, i32 48\ncall i32 @putchar(i32 %digit{mask})\n"
        );
    }
    text += "ret void\n}\ndefine i32 @main() {\n";
    text.extend(
        samples.iter().flat_map(|bits| [*bits, bits | 1 << 31]).map(|it| format!("call void @test(i32 {it})\n")),
    );
    text += "ret i32 0\n}";
    let output = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Command::new("lli-19").arg("-O0").arg(file.path()).output().unwrap().stdout
    };
    let expected = output(&text);
    assert!(!expected.is_empty() && output(&print::module(&load("test.ll", &text).unwrap())) == expected);
}

#[test]
#[ignore = "needs LLVM 19"]
fn bitcode_reads_back() {
    use crate::source::bitcode::{assemble, disassemble, has_magic};
    let bitcode = assemble("@a = global ptr @a").unwrap();
    let text = String::from_utf8(disassemble(&bitcode, "a.bc".as_ref()).unwrap()).unwrap();
    assert!(has_magic(&bitcode) && print::module(&load("test.ll", &text).unwrap()) == "@a = global ptr @a\n");
}
