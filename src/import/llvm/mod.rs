//! Runs the installed LLVM on a file, and reads its dumps as they come. `docs/llvm.md` is the manual.
//!
//! There are two commands, as under `clang -save-temps`. The optimiser can say cheaply that a pass changed nothing, and
//! can often afford to print the whole module when one did. Code generation can do neither.

mod commands;
mod dependencies;
mod sysy;
mod tools;

use std::io::{self, BufReader, Read, Seek};
use std::time::Duration;

use super::history::History;
use super::log::Log;
use crate::ir::Control;
use crate::source::process::{self, ErrorStream, Limits};
use crate::source::{Diagnostic, Language, Source, Span};
use commands::{Invocation, Plan, Scope, Target};

/// What the command line asks for.
pub struct Request<'a> {
    pub source: &'a Source,
    pub program: Option<&'a str>,
    pub flags: &'a [String],
    pub level: char,
    pub passes: Option<&'a str>,
}

/// To tell whether a pass changed the module, LLVM prints all of it twice. It takes about a second for each 40 MB of
/// the module's size times the number of runs.
const MOST_MODULE_SCOPE_BYTES: usize = 120_000_000;
/// About how many runs `-O2` has for each function, and for each loop.
const RUNS_FOR_FUNCTION: usize = 100;
const RUNS_FOR_LOOP: usize = 25;

const FRONT_END_LIMITS: Limits = Limits { time: Duration::MAX, output_bytes: 256 << 20 };

pub fn read(request: &Request, history: &mut History) -> Result<(), Diagnostic> {
    dependencies::watch_flags(request);
    let plan = if request.source.language == Language::Llvm {
        plan_for_ir(request, history)?
    } else {
        plan(request, history)?
    };
    history.set_commands(plan.to_string(), plan.log_commands());

    let scratch = |error: io::Error| Diagnostic::new(format!("cannot use a temporary file: {error}"));
    let (mut optimised, mut bitcode) = (tempfile::tempfile().map_err(scratch)?, Vec::new());
    stream(&plan.optimiser, &plan.input, optimised.try_clone().map_err(scratch)?.into(), history)?;
    optimised.rewind().and_then(|()| optimised.read_to_end(&mut bitcode)).map_err(scratch)?;
    if let Some(generator) = plan.generator.filter(|_| !history.has_stopped() && !bitcode.is_empty()) {
        stream(&generator, &bitcode, std::process::Stdio::null(), history).unwrap_or_else(|error| history.stop(error));
    }
    Ok(())
}

/// Runs the front end alone first, which settles the target, the scope and the headers to watch.
fn plan(request: &Request, history: &mut History) -> Result<Plan, Diagnostic> {
    if request.passes.is_some() {
        let help = "make IR with `clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm`, and open that with --llvm";
        return Err(Diagnostic::new("clang takes no list of passes, so with --llvm, --passes needs IR").help(help));
    }
    let (clang, control) = (tools::clang(request.program)?, history.editor().control());
    let mut target = if request.chooses_target() { Target::AsGiven } else { Target::Arm };
    let mut lowered = lower(request, &clang, target, &control)?;
    if let (Target::Arm, Err(on_arm)) = (target, &lowered) {
        let on_host = lower(request, &clang, Target::AsGiven, &control)?;
        let first_error = on_arm.lines().find(|line| line.contains("error: ")).unwrap_or_default();
        let lacks_header = first_error.ends_with("file not found");
        if on_host.is_ok() {
            let notice =
                Diagnostic::notice(Span::NONE, "it does not compile for ARM here, so the target is clang's own");
            let help = "Debian has ARM's headers in libc6-dev-armhf-cross and libstdc++-12-dev-armhf-cross";
            let notice = notice.quoting("for ARM, clang says", first_error.as_bytes());
            history.editor().notice(if lacks_header { notice.help(help) } else { notice });
        }
        if on_host.is_ok() || lacks_header {
            (target, lowered) = (Target::AsGiven, on_host);
        }
    }
    let module = lowered.map_err(|errors| {
        let error = Diagnostic::new(format!("`{clang}` cannot compile {}", request.source.name()));
        Diagnostic { help: sysy::advice(&errors), ..error }.quoting("it says", errors.as_bytes())
    })?;
    Ok(commands::for_clang(request, &clang, target, scope(request, &module, history)))
}

fn plan_for_ir(request: &Request, history: &mut History) -> Result<Plan, Diagnostic> {
    let opt = tools::opt(request.program)?;
    let llc = tools::llc_beside(&opt).map_err(|missing| {
        let message = format!("{}, so code generation is not shown", missing.message);
        history.editor().notice(Diagnostic { message, is_notice: true, ..missing });
    });
    let has_target = request.source.text.lines().any(|line| line.trim_start().starts_with("target triple"));
    let target = if has_target || request.chooses_target() { Target::AsGiven } else { Target::Arm };
    commands::for_opt(request, &opt, llc.ok().as_deref(), target, scope(request, &request.source.text, history))
}

/// The front end's IR, or else what clang has to say.
fn lower(
    request: &Request,
    clang: &str,
    target: Target,
    control: &Control,
) -> Result<Result<String, String>, Diagnostic> {
    let folder =
        tempfile::tempdir().map_err(|error| Diagnostic::new(format!("cannot make a temporary folder: {error}")))?;
    let rules = folder.path().join("headers.d");
    let (command, input) = (commands::front_end(request, clang, target, &rules).command(), request.standard_input());
    let done = process::run(command, &input, FRONT_END_LIMITS, &|| control.is_cancelled());
    let done = done.map_err(|error| Diagnostic::new(format!("cannot run `{clang}`: {error}")))?;
    let [module, errors] = [done.output, done.errors].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    dependencies::watch_headers(request.source, &std::fs::read_to_string(rules).unwrap_or_default(), &errors);
    Ok(match done.status {
        status if status.is_success() => Ok(module),
        _ if errors.contains("error: ") => Err(errors),
        status => Err(format!("{errors}`{clang}` {status}")),
    })
}

fn scope(request: &Request, module: &str, history: &mut History) -> Scope {
    let functions = module.lines().filter(|line| line.starts_with("define")).count();
    let runs = functions * RUNS_FOR_FUNCTION + module.matches(", !llvm.loop ").count() * RUNS_FOR_LOOP;
    if runs.saturating_mul(module.len()) <= MOST_MODULE_SCOPE_BYTES || request.has_option("print-module-scope") {
        return Scope::Module;
    }
    let message = "this module is too large to print after every pass, so a loop pass shows its loop alone";
    let prefix = if request.source.language == Language::Llvm { "" } else { "-mllvm " };
    let help = format!("to wait for whole states and exact locations, add `-- {prefix}-print-module-scope`");
    history.editor().notice(Diagnostic::notice(Span::NONE, message).help(help));
    Scope::Function
}

/// Fails only if the command printed no dump. If it ends badly after that, so does the history.
fn stream(
    invocation: &Invocation,
    input: &[u8],
    output: std::process::Stdio,
    history: &mut History,
) -> Result<(), Diagnostic> {
    let (program, control) = (&invocation.program, history.editor().control());
    let errors = ErrorStream::start(invocation.command(), input, output, || control.is_cancelled());
    let mut errors = errors.map_err(|error| Diagnostic::new(format!("cannot run `{program}`: {error}")))?;
    let (mut log, name) = (Log::default(), invocation.name_of_log());
    log.feed(BufReader::with_capacity(1 << 16, &mut errors), &name, encoding_rs::UTF_8, history)?;
    let failure = errors.status().filter(|status| !status.is_success()).map(|status| format!("`{program}` {status}"));
    if let Some(said) = log.all_if_no_banner() {
        let error = match failure {
            None if !history.is_empty() => return Ok(()),
            None => Diagnostic::new(format!("`{program}` ran no pass")),
            Some(failure) if said.contains("-opaque-pointers") => {
                Diagnostic::new(failure).help("this IR is of LLVM 15 or later: name that release, as in --llvm=19")
            }
            Some(failure) => Diagnostic::new(failure),
        };
        return Err(error.quoting("it says", said.as_bytes()));
    }
    failure.into_iter().for_each(|failure| log.end_badly(&failure));
    log.finish(&name, history)
}
