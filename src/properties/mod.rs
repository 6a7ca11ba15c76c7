//! What must hold of every program, tested on random ones.
//!
//! Each case comes from a seed, which a failure names. `PHISCOPE_SEED=7` starts from that seed, and
//! `PHISCOPE_CASES=1000` tries that many of each kind.

mod analyses;
mod behaviour;
mod boundaries;
mod generate;
mod history;
mod leaving_ssa;
mod lowering;
mod naive;
mod overlays;
mod peers;
mod stops;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::ir::{Graph, Stage};
use crate::pipeline::table::{PASSES, Properties};
use crate::pipeline::{Pipeline, Record, ways_out_of_ssa};
use crate::{interp, testing};

/// Far more steps than a generated program takes.
const FUEL: u64 = 50_000_000;

struct Program {
    /// Its extension gives the language.
    name: &'static str,
    text: String,
}

impl Program {
    /// The verifier runs after each pass.
    fn record(&self, pipeline: Pipeline) -> (Graph, Record) {
        testing::record(self.name, &self.text, pipeline).unwrap_or_else(|errors| panic!("{errors}"))
    }

    fn load(&self) -> Graph {
        testing::load(self.name, &self.text).unwrap_or_else(|errors| panic!("{errors}"))
    }
}

/// Tests `property` on `cases` programs in each language. `size` is about how many statements or blocks a function has.
fn for_programs(cases: u64, size: usize, property: impl Fn(&Program, &mut Rng)) {
    for_each(cases, |rng| generate::sysy(rng, size), &property);
    for_each(cases, |rng| generate::llvm(rng, size), &property);
}

fn for_each(cases: u64, generate: impl Fn(&mut Rng) -> Program, property: impl Fn(&Program, &mut Rng)) {
    let setting = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let first = setting("PHISCOPE_SEED").unwrap_or(0);
    for seed in first..first + setting("PHISCOPE_CASES").unwrap_or(cases) {
        let mut rng = Rng::with_seed(seed);
        let program = generate(&mut rng);
        if catch_unwind(AssertUnwindSafe(|| property(&program, &mut rng))).is_err() {
            let path = tempfile::tempdir().unwrap().keep().join(program.name);
            std::fs::write(&path, &program.text).unwrap();
            panic!("PHISCOPE_SEED={seed} fails; its program is {}", path.display());
        }
    }
}

/// The middle end's passes in any order, some twice and some not at all.
fn shuffled_pipeline(rng: &mut Rng) -> Pipeline {
    let passes =
        PASSES.iter().filter(|pass| pass.stage == Stage::MiddleEnd && !pass.properties.contains(Properties::WRONG));
    let mut names: Vec<&str> = passes.flat_map(|pass| [pass.name; 2]).filter(|_| rng.u8(..4) > 0).collect();
    rng.shuffle(&mut names);
    println!("--passes {}", names.join(","));
    let mut pipeline = Pipeline::parse(&names.join(",")).unwrap();
    let sound = ways_out_of_ssa().filter(|(_, pass)| !pass.properties.contains(Properties::WRONG));
    let method = rng.choice(sound.map(|(method, _)| method).collect::<Vec<_>>()).unwrap();
    println!("--out-of-ssa {method}");
    pipeline.leave_ssa_by(method).unwrap();
    pipeline
}

fn any_pipeline(rng: &mut Rng) -> Pipeline {
    match rng.usize(..5) {
        level @ 0..=2 => Pipeline::level(level),
        _ => shuffled_pipeline(rng),
    }
}

/// The output and exit status of a program that must run to its end.
fn interpret(graph: &Graph) -> (String, u8) {
    let mut output = Vec::new();
    let status = interp::run(graph, &mut &[][..], &mut output, Some(FUEL));
    (String::from_utf8(output).unwrap(), status.unwrap_or_else(|error| panic!("{}", error.render(None))))
}
