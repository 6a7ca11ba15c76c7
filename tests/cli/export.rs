//! `--emit dot|svg|html`, against what the debugger prints, an XML parser, Graphviz and a browser.

use std::collections::BTreeSet;
use std::process::Command;

use quick_xml::events::Event;
use serde_json::{Value as Json, json};

use super::{GCD, phiscope, saved};

const PRIMES: &str = "samples/primes.sy";
const MATRIX: &str = "samples/matrix.sy";
const LOG: &str = "tests/logs/after-19.log";
const HOSTILE: &str =
    "</script><script>document.title='run'</script><!-- ]]> \"q\" \\N &amp; \x1b[2J \u{2028} \u{ffff} 最大";

fn emit(kind: &str, arguments: &[&str]) -> String {
    phiscope(&[&["compile", "--emit", kind], arguments].concat()).succeeds()
}

/// The debugger's answer to each of `commands`.
fn ask(program: &[&str], commands: &[&str]) -> Vec<Json> {
    let commands: Vec<&str> = commands.iter().flat_map(|command| ["-x", command]).collect();
    let answers = phiscope(&[&["debug", "--json"], program, &commands].concat()).succeeds();
    answers.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each as `12 13 T`.
fn dot_edges(dot: &str) -> BTreeSet<String> {
    let edge = regex::Regex::new(r#"(?m)^  n(\d+)\S* -> n(\d+)[_\d]*(?: \[label="([^"]*)")?"#).unwrap();
    let words =
        |it: regex::Captures| squeezed(&format!("{} {} {}", &it[1], &it[2], it.get(3).map_or("", |it| it.as_str())));
    edge.captures_iter(dot).map(words).collect()
}

fn svg_edges(svg: &str) -> BTreeSet<String> {
    let edge = regex::Regex::new(r#"data-from="(\d+)" data-to="(\d+)".*\n.*\n<polygon[^>]*>(?:<text[^>]*>([^<]*))?"#);
    let words =
        |it: regex::Captures| squeezed(&format!("{} {} {}", &it[1], &it[2], it.get(3).map_or("", |it| it.as_str())));
    edge.unwrap().captures_iter(svg).map(words).collect()
}

/// The content of each `<text>`. Panics unless `svg` is well formed and only draws.
fn svg_texts(svg: &str) -> Vec<String> {
    assert!(!svg.contains(|it: char| it.is_control() && it != '\n' || it == '\u{ffff}'));
    let (mut reader, mut texts, mut depth, mut start) = (quick_xml::Reader::from_str(svg), Vec::new(), 0, 0);
    let tag = regex::Regex::new("<[^>]*>").unwrap();
    loop {
        let before = reader.buffer_position() as usize;
        let event = reader.read_event().unwrap();
        let raw = &svg[before..reader.buffer_position() as usize];
        match event {
            Event::Start(_) => {
                assert!(["<svg", "<g ", "<title", "<text", "<tspan"].iter().any(|it| raw.starts_with(it)), "{raw}");
                depth += 1;
                start = if raw.starts_with("<text") { before } else { start };
            }
            Event::End(_) => {
                depth -= 1;
                let content = (raw == "</text>").then(|| tag.replace_all(&svg[start..before], ""));
                texts.extend(content.map(|it| quick_xml::escape::unescape(&it).unwrap().into_owned()));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(depth, 0);
    texts
}

/// The edges that the last row of each block names, in a listing with no `switch`.
fn branches_in(listing: &str) -> BTreeSet<String> {
    let rows: Vec<Vec<&str>> = listing.lines().map(|row| row.split_whitespace().collect()).collect();
    let block_named = |word: &&str| {
        let label = format!("{}:", word.strip_prefix('%')?.trim_end_matches(','));
        rows.iter().find(|row| row[1] == label).map(|row| &row[0][1..])
    };
    let mut edges = BTreeSet::new();
    for block in rows.chunk_by(|_, next| !next[1].ends_with(':')).filter(|block| block[0][0].starts_with('#')) {
        let targets: Vec<&str> = block[block.len() - 1].iter().filter_map(block_named).collect();
        let labels = if targets.len() == 2 { [" T", " F"] } else { [""; 2] };
        edges.extend(targets.iter().zip(labels).map(|(to, label)| format!("{} {to}{label}", &block[0][0][1..])));
    }
    edges
}

#[track_caller]
fn check_edges(arguments: &[&str], expected: &[&str]) {
    let expected: BTreeSet<String> = expected.iter().map(|it| it.to_string()).collect();
    assert_eq!(dot_edges(&emit("dot", arguments)), expected);
    assert_eq!(svg_edges(&emit("svg", arguments)), expected);
}

#[test]
fn each_graph_has_its_edges_and_labels() {
    check_edges(&[GCD, "--after", "mem2reg"], &["7 12", "12 13 T", "12 14 F", "13 12"]);
    check_edges(&[GCD, "--after", "mem2reg", "--graph", "blocks"], &["7 12", "12 13 T", "12 14 F", "13 12"]);
    check_edges(&[GCD, "--after", "mem2reg", "--graph", "dom"], &["7 12", "12 13", "12 14"]);
    let uses = ["2 36", "37 36", "3 37", "22 37", "37 17", "17 18", "36 22", "37 22", "36 30"];
    check_edges(&[GCD, "--after", "mem2reg", "--graph", "def-use"], &uses);
    let dag = emit("dot", &[GCD, "-O0", "--function", "main", "--graph", "dag"]);
    let labels: BTreeSet<bool> = dot_edges(&dag).iter().map(|edge| edge.ends_with(" ch")).collect();
    assert_eq!(labels.len(), 2, "there are data edges and chains in {dag}");
}

#[test]
fn the_graph_of_blocks_has_only_their_names() {
    let texts = svg_texts(&emit("svg", &[GCD, "--after", "mem2reg", "--graph", "blocks"]));
    assert_eq!(texts, ["CFG of @gcd after mem2reg", "%entry", "%while.cond", "%while.body", "%while.end", "T", "F"]);
}

#[test]
fn a_child_is_below_its_parent_in_the_dominator_tree() {
    let folder = tempfile::tempdir().unwrap();
    let program = "int f(int n) { int s = 0; while (n--) { if (n & 1) { if (n > 9) s++; } else s--; } return s; }";
    let svg = emit("svg", &[&saved(&folder, "a.c", program), "--after", "lower", "--graph", "dom"]);
    let top = |node: &str| -> usize {
        let place = regex::Regex::new(&format!(r#"data-node="{node}">\n<rect x="\d+" y="(\d+)""#)).unwrap();
        place.captures(&svg).unwrap()[1].parse().unwrap()
    };
    let edges = svg_edges(&svg);
    assert!(edges.len() > 5);
    for (parent, child) in edges.iter().map(|edge| edge.split_once(' ').unwrap()) {
        assert!(top(parent) < top(child), "{parent} and {child} in {svg}");
    }
}

#[test]
fn graphs_agree_with_the_debugger_at_every_level() {
    let own = ["lower", "mem2reg", "simplifycfg:2", "isel", "regalloc", "end"].map(|pass| (vec![PRIMES], pass));
    for (program, pass) in own.into_iter().chain([(vec!["--dumps", LOG], "sroa")]) {
        let answers = ask(&program, &[&format!("goto {pass}"), "print ir", "print dom"]);
        let arguments = [&program[..], &["--after", pass]].concat();
        let (svg, dot) = (emit("svg", &arguments), emit("dot", &arguments));
        assert_eq!(svg_edges(&svg), dot_edges(&dot), "{pass}");

        // A box shows the screen's spelling, which has fewer spaces and no debug locations.
        let ids = |lines: &mut dyn Iterator<Item = &str>| -> Vec<String> {
            lines.filter(|line| line.starts_with('#')).map(|line| line.split(' ').next().unwrap().to_owned()).collect()
        };
        let listing = answers[1]["text"].as_str().unwrap();
        let mut body = listing.lines().skip_while(|line| !line.contains(':') || line.contains("define"));
        assert_eq!(ids(&mut svg_texts(&svg).iter().map(String::as_str)), ids(&mut body), "{pass}");

        assert_eq!(svg_edges(&svg), branches_in(listing), "{pass}");

        let blocks = answers[2]["blocks"].as_array().unwrap().iter().filter(|it| !it["idom"].is_null());
        let tree: Vec<String> = blocks.map(|it| format!("{} {}", it["idom"], it["block"])).collect();
        let tree: Vec<&str> = tree.iter().map(String::as_str).collect();
        check_edges(&[&arguments[..], &["--graph", "dom"]].concat(), &tree);
    }
}

#[test]
fn llvm_is_written_after_any_pass_of_the_middle_end() {
    assert_eq!(emit("llvm", &[GCD, "--after", "mem2reg"]), emit("llvm", &[GCD, "--passes", "mem2reg"]));
    assert!(emit("llvm", &[GCD, "--after", "lower"]).contains("alloca"));
}

#[test]
fn what_cannot_be_exported_is_refused_by_name() {
    let cases: [(&[&str], &str); 9] = [
        (&[GCD, "--emit", "llvm", "--after", "isel"], "the back end's code is not LLVM IR"),
        (&[GCD, "--after", "gvn"], "add `--emit llvm`"),
        (&[GCD, "--graph", "dom"], "--graph needs `--emit dot` or `--emit svg`"),
        (&[GCD, "--emit", "html", "--graph", "dom"], "--graph needs"),
        (&[GCD, "--function", "gcd"], "--function needs"),
        (&[GCD, "--emit", "svg", "--function", "gdc"], "the functions are @gcd, @main"),
        (&[GCD, "--emit", "svg", "--after", "gvn:9"], "there is no `gvn:9`"),
        (&[GCD, "--emit", "svg", "--graph", "dag", "--after", "gvn"], "after gvn, @gcd is not a DAG"),
        (&["--dumps", LOG, "--emit", "dot", "--graph", "dag"], "dumps do not show the selection DAG"),
    ];
    for (arguments, message) in cases {
        phiscope(&[&["compile"], arguments].concat()).fails(2, &[message]);
    }
    let folder = tempfile::tempdir().unwrap();
    for kind in ["dot", "svg", "html"] {
        let path = folder.path().join(format!("x.{kind}"));
        phiscope(&["compile", GCD, "-o", path.to_str().unwrap()]).fails(0, &[&format!("add `--emit {kind}`")]);
    }
}

/// IR with `HOSTILE` in a comment, and as the name of a function, a block, a value and a global.
fn hostile(folder: &tempfile::TempDir) -> String {
    let name: String = HOSTILE.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    let text = format!(
        "; {HOSTILE}\n@\"g{name}\" = global i32 0\ndefine i32 @\"{name}\"(i32 %a) {{\n  br label %\"b{name}\"\n\
         \"b{name}\":\n  %\"{name}\" = add i32 %a, 1\n  ret i32 %\"{name}\"\n}}\n"
    );
    saved(folder, if cfg!(unix) { "<b>&\"\x1b 最.ll" } else { "a&b 最.ll" }, text)
}

fn record_in(page: &str) -> Json {
    let (_, rest) = page.split_once(r#"id="record">"#).unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

#[test]
fn users_text_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let file = hostile(&folder);
    for graph in ["cfg", "blocks", "dom", "def-use", "dag"] {
        let texts = svg_texts(&emit("svg", &[&file, "-O0", "--graph", graph]));
        assert!(texts[1..].iter().any(|text| text.contains("</script><script>")), "{texts:?}");
        let dot = emit("dot", &[&file, "-O0", "--graph", graph]);
        assert!(dot.contains("&amp;amp;") && !dot.contains('\x1b'), "{dot}");
    }
    let page = emit("html", &[&file, "-O0"]);
    assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (2, 2));
    assert!(!page.contains("<!--") && !page.contains("<b>") && !page.contains('\x1b'));
    assert_eq!(record_in(&page)["files"][0][1][0], format!("; {}", HOSTILE.replace('\x1b', "␛")));
}

#[test]
fn a_page_is_the_same_each_time_and_has_every_edit() {
    let page = emit("html", &[MATRIX]);
    assert_eq!(page, emit("html", &[MATRIX]));
    let record = record_in(&page);
    let items = |list: &Json| list.as_array().cloned().unwrap_or_default();
    let passes = items(&record["units"]).into_iter().flat_map(|unit| items(&unit["passes"]));
    let edits: u64 = passes.filter_map(|pass| pass[3]["edits"].as_u64()).sum();
    assert_eq!(edits as usize, phiscope(&["trace", MATRIX]).succeeds().lines().count());
}

/// The lines that say how a page was made.
fn about(page: &str) -> Vec<&str> {
    page.split_once(r#"id="about">"#).unwrap().1.split_once("</footer>").unwrap().0.split("<br>").collect()
}

#[test]
fn a_page_says_how_it_was_made_but_not_where() {
    let folder = tempfile::tempdir().unwrap();
    let (file, page) = (saved(&folder, "a.c", "int f(void) { return N; }"), saved(&folder, "a.html", ""));
    emit("html", &[&file, "-o", &page, "-DN=1<2", "--passes", "dce"]);
    let (version, separator) = (env!("CARGO_PKG_VERSION"), std::path::MAIN_SEPARATOR);
    let page = std::fs::read_to_string(page).unwrap();
    let [line] = about(&page)[..] else { panic!("{page}") };
    assert!(line.starts_with(&format!("Made by phiscope {version}: phiscope compile --emit html ")), "{line}");
    assert!(line.contains(&format!("...{separator}a.c")) && line.ends_with(" '-DN=1&lt;2' --passes dce"), "{line}");
    assert!(!line.contains("a.html"), "{line}");
    assert!(!page.contains(folder.path().file_name().unwrap().to_str().unwrap()));
}

#[test]
#[ignore = "needs clang-19 and llvm-19"]
fn a_page_has_the_command_that_ran_llvm() {
    let folder = tempfile::tempdir().unwrap();
    let (file, path) = (saved(&folder, "a.c", "int f(void) { return 1; }"), folder.path().to_str().unwrap());
    let page = emit("html", &[&file, "--llvm", "-I", path, "--", "-fno-inline"]);
    let [own, llvm] = about(&page)[..] else { panic!("{page}") };
    assert!(llvm.starts_with("LLVM: ") && llvm.contains(" -fno-inline .../a.c ") && llvm.contains(" | "), "{llvm}");
    assert!(!own.contains(path) && !llvm.contains(path), "{own}\n{llvm}");
}

#[test]
fn a_page_has_the_steps_of_mem2reg() {
    let record = record_in(&emit("html", &[GCD, "--function", "gcd", "--passes", "mem2reg"]));
    let at = |table: &str, index: &Json| record[table][index.as_u64().unwrap() as usize].clone();
    let word = |index: &Json| at("words", index)[0].as_str().unwrap().to_owned();
    let sentence = |lesson: &Json| at("lines", &lesson[1]).as_array().unwrap().iter().map(word).collect::<String>();
    let lessons = record["units"][0]["passes"][1][3]["lessons"].as_array().unwrap();
    assert_eq!(sentence(&lessons[0]), "%m.addr is stored to in {%entry, %while.body}: these are its defining blocks");
    assert!(sentence(&lessons[1]).starts_with("their iterated dominance frontier is {%while.cond}"));
}

#[test]
fn a_page_grows_with_edits_and_not_with_passes() {
    let size = |passes: &str| emit("html", &[MATRIX, "--function", "main", "--passes", passes]).len();
    assert!(size(&format!("mem2reg{}", ",dce".repeat(101))) - size("mem2reg,dce") < 100 * 40);

    let folder = tempfile::tempdir().unwrap();
    // It is invalid, so that the record ends before any pass has to go through it.
    let body = "  call void @f()\n".repeat(250_000);
    let file = saved(&folder, "large.ll", format!("define void @f() {{\n  %a = add i32 %a, 1\n{body}  ret void\n}}\n"));
    phiscope(&["compile", &file, "--emit", "html"]).fails(2, &["the limit is 250000", "--function"]);
}

#[test]
fn a_page_over_64_mib_is_refused_and_leaves_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    // The page has the whole source, and six bytes for each `<`.
    let file = saved(&folder, "a.ll", format!("define void @f() {{\n  ret void\n}}\n;{}", "<".repeat((64 << 20) / 6)));
    let page = saved(&folder, "a.html", "old");
    phiscope(&["compile", &file, "--emit", "html", "-o", &page]).fails(2, &["the limit is 64 MiB"]);
    assert_eq!((&*std::fs::read_to_string(page).unwrap(), folder.path().read_dir().unwrap().count()), ("old", 2));
}

#[test]
fn broken_ir_is_exported_and_then_reported() {
    let folder = tempfile::tempdir().unwrap();
    let file =
        saved(&folder, "a.ll", "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n");
    for kind in ["svg", "html"] {
        let outcome = phiscope(&["compile", &file, "--emit", kind]);
        assert!(outcome.output.contains("@f"), "{outcome:?}");
        outcome.fails(2, &["a.ll:2"]);
    }
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_the_same_text() {
    let folder = tempfile::tempdir().unwrap();
    let file = hostile(&folder);
    for (program, graph) in
        [&file, MATRIX].into_iter().flat_map(|it| ["cfg", "dom", "def-use", "dag"].map(|graph| (it, graph)))
    {
        let arguments = [program, "-O0", "--graph", graph];
        let path = saved(&folder, "graph.dot", emit("dot", &arguments));
        let drawn = Command::new("dot").args(["-Tsvg", &path]).output().unwrap();
        assert!(drawn.status.success(), "{drawn:?}");
        let set = |svg: &str| svg_texts(svg).iter().map(|text| squeezed(text)).collect::<BTreeSet<_>>();
        assert_eq!(set(&String::from_utf8(drawn.stdout).unwrap()), set(&emit("svg", &arguments)));
    }
}

/// What `script` returns, once `page` has loaded at `fragment` in a frame of headless Chromium.
fn in_browser(page: &str, fragment: &str, script: &str) -> Json {
    let folder = tempfile::tempdir().unwrap();
    saved(&folder, "page.html", page);
    let wrapper = format!(
        r#"<meta charset="utf-8"><iframe src="page.html#{fragment}" width="1400" height="800"></iframe><script>
        onload = () => {{
          const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
          const texts = selector => all(selector).map(it => it.textContent.trim().replace(/ +/g, " "));
          const ids = selector => all(selector).map(it => +it.dataset.node);
          const click = selector => all(selector)[0].dispatchEvent(new MouseEvent("click", {{ bubbles: true }}));
          const press = key => page.body.dispatchEvent(new KeyboardEvent("keydown", {{ key, bubbles: true }}));
          document.title = encodeURIComponent(JSON.stringify((() => {{ {script} }})())).replaceAll("%", "=");
        }}</script>"#
    );
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--allow-file-access-from-files"]);
    #[cfg(unix)]
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let done = chromium.args(["--dump-dom", &format!("file://{}", saved(&folder, "test.html", wrapper))]).output();
    let dom = String::from_utf8(done.unwrap().stdout).unwrap();
    let answer = dom.split_once("<title>").expect("the script ends").1.split_once("</title>").unwrap().0;
    let code = regex::bytes::Regex::new("=(..)").unwrap();
    let byte = |it: &regex::bytes::Captures| [u8::from_str_radix(str::from_utf8(&it[1]).unwrap(), 16).unwrap()];
    serde_json::from_slice(&code.replace_all(answer.as_bytes(), byte)).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_each_pass_as_the_debugger_does() {
    for file in [PRIMES, MATRIX] {
        let script = r##"return all("#passes > *").map(() => {
            const shown = [texts("#listing > *"), texts("#diff > .added, #diff > .removed")];
            press("ArrowRight");
            return shown;
        });"##;
        let shown = in_browser(&emit("html", &[file, "--function", "main"]), "", script);
        let commands = ["next", "print ir", "print diff"].repeat(shown.as_array().unwrap().len());
        let answers = ask(&[file], &[&["function main"], &commands[..]].concat());
        let mut is_ir = true;
        for (shown, answers) in shown.as_array().unwrap().iter().zip(answers[1..].chunks(3)) {
            let lines = |answer: &Json| answer["text"].as_str().unwrap().lines().map(squeezed).collect::<Vec<_>>();
            assert_eq!(shown[0], json!(lines(&answers[1])), "{}", answers[0]);
            // The debugger's diff also has globals, arguments and variables, which are no rows of a listing.
            is_ir &= answers[0]["pass"] != "dag-build";
            if is_ir && answers[0]["function"] == "main" {
                let mut expected = lines(&answers[2]);
                expected.retain(|line| line.starts_with(['+', '-']) && !line.contains("declare"));
                let mut found: Vec<String> = serde_json::from_value(shown[1].clone()).unwrap();
                expected.sort();
                found.sort();
                assert_eq!(found, expected, "{}", answers[0]);
            }
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_selection_lights_every_pane_and_follows_its_node() {
    let script = r##"
        const lit = () => [ids("#listing .definition"), ids("#listing .use"), ids("#cfg .definition")];
        click('#listing span[data-node="20"]');
        const loaded = [lit(), texts("#source .definition")];
        press("ArrowRight");
        const promoted = [lit(), texts("#selection"), frames[0].location.hash];
        press("ArrowLeft");
        const back = lit();
        press("Escape");
        return [loaded, promoted, back, lit()];"##;
    let page = emit("html", &[GCD]);
    let loaded = json!([[20], [22], [13]]);
    let promoted = json!([[[36], [22, 30], [12]], ["#36, for #20, is selected"], "#function=gcd&pass=mem2reg&node=20"]);
    let expected = json!([[loaded, ["4 int r = m % n;"]], promoted, loaded, [[], [], []]]);
    assert_eq!(in_browser(&page, "", script), expected);

    let script = r##"return [texts("#place")[0].split(",")[0], all("#unit")[0].value, ids("#listing .definition")];"##;
    assert_eq!(in_browser(&page, "function=gcd&pass=sroa:2&node=37", script), json!(["after sroa:2", "0", [37]]));
    assert_eq!(in_browser(&emit("html", &[GCD, "--after", "gvn"]), "", script), json!(["after gvn", "0", []]));
}

#[test]
#[ignore = "needs Chromium"]
fn reasons_come_in_order_with_their_places_as_tooltips() {
    let script = r##"return [
        texts("#reasons > * > .Id").slice(0, 5), all("#reasons > *").every(it => it.title.startsWith("src/passes/")),
        texts("#reasons")[0].includes(".rs:"), / \d+ edits$/.test(texts("#passes .current")[0])];"##;
    let shown = in_browser(&emit("html", &[GCD, "--after", "mem2reg"]), "", script);
    assert_eq!(shown, json!([["how", "how", "1", "how", "how"], true, false, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_runs_nothing_but_its_viewer() {
    let folder = tempfile::tempdir().unwrap();
    let script = r##"
        const script = page.createElement("script");
        script.textContent = "document.title = 'run'";
        const count = all("script").length;
        page.body.append(script);
        return [count, page.title === "run", all("#source [data-line]")[0].lastChild.data, getComputedStyle(page.body).display];"##;
    let comment = format!("; {}", HOSTILE.replace('\x1b', "␛"));
    assert_eq!(in_browser(&emit("html", &[&hostile(&folder)]), "", script), json!([2, false, comment, "flex"]));
}
