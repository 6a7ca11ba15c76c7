//! What the catalogue and the driver do with passes that are known only at run time.

use std::sync::Arc;

use super::table::Scope;
use super::{Catalogue, Level, Options, OutsidePass, Point, Provider, Recipe, Record};
use crate::analysis::Analyses;
use crate::ir::{Editor, NodeId, because};
use crate::passes::options::{OptionKind, PassOption, Setting, Settings};
use crate::source::{Diagnostic, Source};
use crate::testing;

const DEED: PassOption = PassOption { name: "do", kind: OptionKind::Text { default: "" }, help: "" };

/// A pass, which is also its own provider.
#[derive(Clone, Copy, Debug)]
struct Mine {
    name: &'static str,
    scope: Scope,
    level: Level,
    point: Option<&'static str>,
}

const MINE: Mine = Mine { name: "mine", scope: Scope::Function, level: Level::Ir, point: None };

impl OutsidePass for Mine {
    fn name(&self) -> &str {
        self.name
    }

    fn summary(&self) -> &str {
        "Do as told"
    }

    fn scope(&self) -> Scope {
        self.scope
    }

    fn level(&self) -> Level {
        self.level
    }

    fn options(&self) -> &[PassOption] {
        &[DEED]
    }

    fn run(&self, editor: &mut Editor, _: Option<&mut Analyses>, settings: Settings) -> Result<(), Diagnostic> {
        match settings.get(&DEED) {
            Setting::Text("fail") => return Err(Diagnostic::new("it gives up")),
            Setting::Text("panic") => panic!("planted"),
            Setting::Text("spoil") => {
                let last: NodeId = editor.body(editor.function_named("main").unwrap()).last().unwrap();
                editor.rewrite(last, because!("{} is in the way", last)).erase(last);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Provider for Mine {
    fn provide(&self, catalogue: &mut Catalogue) -> Result<(), Diagnostic> {
        let pass = catalogue.add(*self).map_err(Diagnostic::new)?;
        self.point.map_or(Ok(()), |point| catalogue.register(Point::named(point)?, pass)).map_err(Diagnostic::new)
    }

    fn flags(&self) -> Vec<String> {
        vec!["--mine".to_owned()]
    }
}

fn recipe(passes: &[Mine]) -> Recipe {
    Recipe { providers: passes.iter().map(|&pass| Arc::new(pass) as _).collect(), level: 2, ..Recipe::default() }
}

fn record(recipe: Recipe) -> Record {
    let source = Source::from_text("a.sy", "int one() { return 1; } int main() { return one(); }");
    let options = Options { verify_each: false, ..testing::options(recipe.build().unwrap()) };
    super::record(source.into(), options, Default::default()).unwrap().1
}

#[test]
fn a_failure_ends_the_record_and_is_not_ours() {
    let cases = [("fail", "it gives up"), ("panic", "crashed: planted"), ("spoil", "`mine<do=spoil>` left invalid IR")];
    for scope in [Scope::Function, Scope::Module] {
        for (deed, message) in cases {
            let passes = Some(format!("mem2reg,mine<do={deed}>,dce"));
            let record = record(Recipe { passes, ..recipe(&[Mine { scope, ..MINE }]) });
            let (last, error) = (record.journal.runs().last().unwrap(), record.errors()[0].render(None));
            assert!(error.contains(message) && !error.contains("phiscope"), "{error}");
            assert!(last.name.starts_with("mine") && !last.is_sound && record.set_aside.is_empty());
            // A function pass is stopped at once, even if it has spoilt another function.
            assert!(record.journal.runs().iter().all(|run| &*run.name != "dce"));
        }
    }
}

#[test]
fn the_catalogue_refuses_what_could_not_be_named_or_run() {
    let cases: [(&[Mine], &str); 6] = [
        (&[MINE, MINE], "two of your passes are called `mine`"),
        (&[Mine { name: "isel", ..MINE }], "the name of a built-in pass"),
        (&[Mine { name: "end", ..MINE }], "means something else"),
        (&[Mine { name: "a,b", ..MINE }], "a name is a letter, then"),
        (&[Mine { scope: Scope::Module, level: Level::Dag, ..MINE }], "one function at a time"),
        (&[Mine { point: Some("pre-emit"), ..MINE }], "`mine` works on IR"),
    ];
    for (passes, message) in cases {
        let error = recipe(passes).build().unwrap_err().message;
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_pass_that_does_not_run_gets_the_flag_that_would_run_it() {
    let help = |recipe: Recipe| recipe.build().unwrap().notices().filter_map(|it| it.help).collect::<String>();
    assert!(help(recipe(&[MINE])).contains("--insert optimizer-last=mine"));
    assert!(help(Recipe { level: 0, ..recipe(&[MINE]) }).contains("--insert enabled-on-O0=mine"));
    assert!(help(Recipe { passes: Some("dce".to_owned()), ..recipe(&[MINE]) }).contains("name it in --passes"));
    assert!(help(recipe(&[Mine { level: Level::Machine, ..MINE }])).contains("--insert pre-regalloc=mine"));
    assert_eq!(help(recipe(&[Mine { point: Some("peephole"), ..MINE }])), "");
}

#[test]
fn one_notice_names_all_the_passes_that_do_not_run() {
    let passes = [MINE, Mine { name: "late", level: Level::Machine, ..MINE }, Mine { name: "more", ..MINE }];
    let notices = |recipe: Recipe| {
        recipe.build().unwrap().notices().map(|it| format!("{}: {}", it.message, it.help.unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(
        notices(recipe(&passes)),
        ["`mine`, `late` and `more` are loaded, but do not run under -O2: to run them, add \
          `--insert optimizer-last=mine,more --insert pre-regalloc=late`; `phiscope passes` lists the other points"]
    );
    assert_eq!(
        notices(Recipe { passes: Some("more".to_owned()), ..recipe(&passes) }),
        ["`mine` and `late` are loaded, but do not run under --passes: to run them, add `mine` to --passes, and add \
          `--insert pre-regalloc=late`"]
    );
}

#[test]
fn a_rebuilt_pipeline_keeps_what_was_switched() {
    let disabled = vec!["gvn".to_owned()];
    let mut pipeline = Recipe { disabled, ..recipe(&[Mine { point: Some("peephole"), ..MINE }]) }.build().unwrap();
    pipeline.disable("mine:2").unwrap();
    pipeline.set_enabled(pipeline.rows.iter().position(|row| row.pass.name == "gvn").unwrap(), true).unwrap();
    assert_eq!(pipeline.rebuilt().unwrap().middle_end_text(), pipeline.middle_end_text());
}

#[test]
fn the_flags_repeat_what_is_left_of_a_pipeline() {
    let late = Mine { name: "late", level: Level::Machine, point: Some("pre-emit"), ..MINE };
    let (passes, inserts) = (Some("mine<do=a:(b)>,dce".to_owned()), vec!["post-regalloc=late".to_owned()]);
    let mut pipeline = Recipe { passes, inserts, ..recipe(&[MINE, late]) }.build().unwrap();
    ["late:2", "dce"].into_iter().for_each(|pass| pipeline.disable(pass).unwrap());
    let expected = "--passes mine<do=a:(b)> --mine --mine --insert post-regalloc=late --disable-pass late:2";
    assert_eq!((pipeline.flags().join(" "), pipeline.find("mine<do=a:(b)>")), (expected.to_owned(), Ok(Some(0))));
}
