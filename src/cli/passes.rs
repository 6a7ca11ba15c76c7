//! `phiscope passes`: the passes, their options, the extension points and the levels.

use std::io::{self, Write};

use clap::Args;

use super::build::OwnPasses;
use super::output;
use crate::ir::Stage;
use crate::passes::options::OptionKind;
use crate::pipeline::table::{PASSES, Pass, Properties, Run, Scope};
use crate::pipeline::{Level, Pipeline, Point, Recipe};
use crate::source::{Diagnostic, printable};

const WORDS: [(Properties, &str); 5] = [
    (Properties::KEEPS_CFG, "keeps-cfg"),
    (Properties::LOCAL, "local"),
    (Properties::REQUIRED, "required"),
    (Properties::WRONG, "wrong"),
    (Properties::NOT_AT_O0, "not-O0"),
];

const LEGEND: &str = "\
keeps-cfg: the CFG, dominators, frontiers and loops stay cached across it
local: behaviour is kept after each rewrite, not only at the end
wrong: it may change what the program does, and is in no default pipeline
required: --disable-pass cannot skip it
not-O0: -O0 leaves it out, so that each call has its frame and each block its place
";

#[derive(Args)]
pub struct Listing {
    /// Show a pass at an extension point, as the other commands would put it there
    #[arg(long, value_name = "POINT=PASS")]
    insert: Vec<String>,
    #[command(flatten)]
    own_passes: OwnPasses,
}

pub fn run(listing: &Listing) -> Result<(), Diagnostic> {
    let recipe =
        Recipe { providers: listing.own_passes.providers()?, inserts: listing.insert.clone(), ..Recipe::default() };
    let pipeline = recipe.build()?;
    let own = pipeline.catalogue.outside();
    let built_in = |stage| PASSES.iter().filter(move |pass| pass.stage == stage);
    output::to_standard_output(|output| {
        let heading = "The middle end, for --passes; a pass works on a function, unless it says module, cgscc or loop:";
        list_passes(output, heading, built_in(Stage::MiddleEnd))?;
        list_passes(output, "The back end, which always follows, in this order:", built_in(Stage::BackEnd))?;
        if !own.is_empty() {
            list_passes(output, "Your passes, on IR unless they say dag or machine:", own.iter().copied())?;
        }
        writeln!(output, "{LEGEND}")?;
        list_options(output, PASSES.iter().chain(own.iter().copied()))?;
        list_points(output, &pipeline)?;
        writeln!(output, "-O0 is --passes '', without the passes that are not-O0")?;
        (1..=2).try_for_each(|it| writeln!(output, "-O{it} is --passes '{}'", Pipeline::level(it).middle_end_text()))
    })
}

fn list_passes<'p>(output: &mut dyn Write, heading: &str, passes: impl Iterator<Item = &'p Pass>) -> io::Result<()> {
    writeln!(output, "{heading}")?;
    for pass in passes {
        let scope = Some(pass.scope()).filter(|&scope| scope != Scope::Function).map(Scope::name);
        let level = match pass.run {
            Run::Outside(pass) if pass.level() != Level::Ir => Some(pass.level().name()),
            _ => None,
        };
        let held = WORDS.iter().filter(|it| pass.properties.contains(it.0)).map(|it| it.1);
        let properties: Vec<&str> = level.into_iter().chain(scope).chain(held).collect();
        writeln!(output, "  {:23} {:26}{}", pass.name, properties.join(" "), printable(pass.summary))?;
    }
    writeln!(output)
}

fn list_options<'p>(output: &mut dyn Write, passes: impl Iterator<Item = &'p Pass>) -> io::Result<()> {
    writeln!(
        output,
        "Options, as in inline<threshold=0> or loop-unroll<no-partial;threshold=300>, with their defaults:"
    )?;
    for pass in passes {
        for option in pass.options() {
            let default = match option.kind {
                OptionKind::Switch { default } => (if default { "on" } else { "off" }).to_owned(),
                OptionKind::Integer { default, least: i64::MIN, most: i64::MAX } => default.to_string(),
                OptionKind::Integer { default, least, most } => format!("{default} ({least} to {most})"),
                OptionKind::Text { default } => format!("\"{default}\""),
            };
            let usage = format!("{}<{}>", pass.name, option.usage());
            writeln!(output, "{}", printable(&format!("  {usage:39} {default:19} {}", option.help)))?;
        }
    }
    writeln!(output)
}

fn list_points(output: &mut dyn Write, pipeline: &Pipeline) -> io::Result<()> {
    writeln!(output, "Extension points, for --insert POINT=PASS and for plugins, with their level and scope:")?;
    let levels = [0, 1, 2].map(Pipeline::level);
    for point in Point::all() {
        let has_it = |&level: &usize| levels[level].has_point(point);
        let found_at: Vec<String> = (0..levels.len()).filter(has_it).map(|level| format!("-O{level}")).collect();
        let when = if point.level() == Level::Ir { found_at.join(" ") } else { "always".to_owned() };
        let takes = format!("{} {}", point.level().name(), point.scope().name());
        writeln!(output, "  {:25}{takes:18}{when:13}{}", point.name(), point.place())?;
        let mut remark = |words: &str, names: &[&str]| match names {
            [] => Ok(()),
            _ => writeln!(output, "{:58}{words}: {}", "", printable(&names.join(", "))),
        };
        remark("Built-in passes that can run again here", point.repeatable())?;
        remark("Registered here", &pipeline.catalogue.registered_at(point).map(|it| it.name).collect::<Vec<_>>())?;
        remark("Inserted here", &pipeline.recipe.inserted_at(point).collect::<Vec<_>>())?;
    }
    writeln!(
        output,
        "A point on IR takes a pass of any scope. A --passes list has those points only within default<O0|O1|O2>.\n"
    )
}
