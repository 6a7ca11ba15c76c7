//! Times the screen as a user meets it: the real binary, at -O2, in a pseudo-terminal of 160×45.
//!
//! `cargo bench --bench latency` measures `samples/gcd.c` and some generated programs; `-- FILE...` measures those
//! instead of the generated ones. Times are wall times, so the machine should be quiet. On a busy Linux machine,
//! `--cpu` times keys and jumps by the CPU time of the drawing thread, the frame with the ARM pane's answer included.
//!
//! A key is sent when the screen is idle. Its *finished frame* is the first frame after it, timed when the last byte
//! has been read. Every pane is right in that frame but the ARM pane, which compiles on a worker and says so until it
//! has caught up. That takes as long as the back end does, and is given apart, in the columns `with ARM`.
//!
//! - Keys: the cursor goes to the middle of each of `PLACES`, on the first function or on `main`, whichever gets more
//!   edits there. Each of `KEYS` is pressed `PRESSES` times, as fast as a held key repeats, and the median is divided by
//!   that for the same key and place in `gcd.c`. The table gives the place where that ratio is worst; `--all` gives all.
//! - Jumps, on both functions: `goto` to each pass that makes an edit, from the start and from the end; `n` and `N`
//!   through them all; `<` and `>`; and a click on the first pass. Each is the median of `ROUNDS`. The median jump and
//!   the slowest are divided by the median time of `phiscope compile`, which records all that the screen does.
//! - First frame: from starting the process to its first frame, and to the first that shows the record. Medians.

mod screen;
#[expect(dead_code, reason = "only some of the shapes' fields are needed here")]
mod shapes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use screen::{Delay, Screen};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");
const GENERATED: [(&str, usize); 5] = [
    ("straight_line.sy", 10_000),
    ("functions_and_globals.sy", 2000),
    ("ifs_in_sequence.sy", 1000),
    ("nested_ifs.sy", 400),
    ("parameters.sy", 1000),
];
const PLACES: [&str; 5] = ["lower", "mem2reg", "instcombine", "isel", "regalloc"];
/// What is done, the key that gives a pane the focus first, and the key that is timed.
const KEYS: [(&str, &str, &str); 9] = [
    ("step", "3", "s"),
    ("back", "3", "S"),
    ("stepi", "3", "i"),
    ("backi", "3", "I"),
    ("select", "3", "j"),
    ("select in source", "2", "j"),
    ("page", "3", "\x1b[6~"),
    ("wheel", "3", "\x1b[<64;60;10M"),
    ("select in tree", "8", "j"),
];
const CLICK_ON_FIRST_PASS: &str = "\x1b[<0;6;3M";
const PRESSES: usize = 9;
const KEY_REPEAT: Duration = Duration::from_millis(30);
const ROUNDS: usize = 3;

struct Figures {
    name: String,
    recording: Duration,
    /// By key, then by place.
    keys: Vec<Vec<Delay>>,
    /// The quickest first.
    jumps: Vec<(String, Delay)>,
    first_frame: Duration,
    record_shown: Duration,
    shows_progress: bool,
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, but without the flag and on a debug build.
    if !has_flag("--bench") {
        println!("the latencies are measured by `cargo bench`");
        return ExitCode::SUCCESS;
    }
    match measure_all(std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect()) {
        Ok(all) => report(&all, has_flag("--all")),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn has_flag(flag: &str) -> bool {
    std::env::args().any(|argument| argument == flag)
}

fn measure_all(files: Vec<String>) -> Outcome<Vec<Figures>> {
    let mut paths = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/gcd.c")];
    for (file, size) in GENERATED.into_iter().filter(|_| files.is_empty()) {
        let shape = shapes::SHAPES.iter().find(|shape| shape.file == file).ok_or("no such shape")?;
        paths.push(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{size}-{file}")));
        std::fs::write(&paths[paths.len() - 1], (shape.text)(size))?;
    }
    paths.extend(files.into_iter().map(PathBuf::from));
    paths.iter().map(|path| measure(path).map_err(|error| format!("{}: {error}", path.display()).into())).collect()
}

fn measure(file: &Path) -> Outcome<Figures> {
    let recording = median((0..ROUNDS).map(|_| time_recording(file)).collect::<Outcome<_>>()?);
    let (mut first_frames, mut records_shown, mut shows_progress) = (Vec::new(), Vec::new(), true);
    let mut start = || -> Outcome<Screen> {
        let mut screen = Screen::open(file)?;
        let first = screen.next_frame()?;
        shows_progress &= screen.shows("recording: ");
        first_frames.push(first - screen.started);
        records_shown.push(screen.wait(first, |it| !it.shows("recording: "))? - screen.started);
        Ok(screen)
    };
    (1..ROUNDS).try_for_each(|_| start().map(drop))?;
    let mut screen = start()?;
    screen.wait(Instant::now(), Screen::is_idle)?;

    let functions = runs_by_function(file)?;
    let mut keys = vec![Vec::new(); KEYS.len()];
    for place in PLACES {
        let runs = functions.values().flatten().filter(|run| run.name == place);
        let run = runs.max_by_key(|run| run.end - run.begin).ok_or(format!("{place} does not run"))?;
        screen.command(&format!("goto {}", (run.begin + run.end).div_ceil(2)))?;
        for ((_, focus, key), delays) in KEYS.into_iter().zip(&mut keys) {
            screen.press(focus)?;
            let press = |_| {
                std::thread::sleep(KEY_REPEAT);
                screen.press(key)
            };
            delays.push(median_delay(&(0..PRESSES).map(press).collect::<Outcome<Vec<_>>>()?));
        }
        // Def-use takes the place of the tree again, and Esc drops the selection.
        ["4", "3", "\x1b"].into_iter().try_for_each(|key| screen.press(key).map(drop))?;
    }
    let mut jumps = Vec::new();
    for (function, runs) in &functions {
        jumps.extend(time_jumps(&mut screen, function, runs)?);
    }
    jumps.sort_by_key(|(_, delay)| delay.frame);
    Ok(Figures {
        name: file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        jumps,
        first_frame: median(first_frames),
        record_shown: median(records_shown),
        recording,
        keys,
        shows_progress,
    })
}

fn time_recording(file: &Path) -> Outcome<Duration> {
    let began = Instant::now();
    let status = Command::new(PHISCOPE).arg("compile").arg(file).stdout(Stdio::null()).status()?;
    if status.success() { Ok(began.elapsed()) } else { Err("it does not compile".into()) }
}

#[derive(serde::Deserialize)]
struct Run {
    #[serde(rename = "pass")]
    name: String,
    unasked: bool,
    begin: u32,
    end: u32,
}

/// The first function and `main`, each with the runs on it.
fn runs_by_function(file: &Path) -> Outcome<BTreeMap<String, Vec<Run>>> {
    let commands = ["info functions", "info passes", "function main", "info passes"].map(|it| ["-x", it]);
    let output =
        Command::new(PHISCOPE).arg("debug").arg(file).args(["--batch", "--json"]).args(commands.concat()).output()?;
    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let answers = answers.collect::<Result<Vec<_>, _>>()?;
    let first = answers.first().and_then(|it| it["functions"][0].as_str()).ok_or("it defines no function")?;
    let runs = |answer: usize| serde_json::from_value::<Vec<Run>>(answers.get(answer)?["passes"].clone()).ok();
    let both =
        [(first, 1), ("main", 3)].into_iter().filter_map(|(name, answer)| Some((name.to_owned(), runs(answer)?)));
    Ok(both.collect())
}

fn time_jumps(screen: &mut Screen, function: &str, runs: &[Run]) -> Outcome<Vec<(String, Delay)>> {
    let changing: Vec<&Run> = runs.iter().filter(|run| run.end > run.begin).collect();
    let mut delays = BTreeMap::<String, Vec<Delay>>::new();
    let mut note = |jump: String, delay: Delay| delays.entry(format!("@{function}: {jump}")).or_default().push(delay);
    screen.press("<")?;
    screen.command(&format!("function {function}"))?;
    for run in changing.iter().filter(|run| !run.unasked) {
        for from in ["<", ">"].repeat(ROUNDS) {
            screen.press(from)?;
            note(format!("{from} goto {}", run.name), screen.command(&format!("goto {}", run.name))?);
        }
    }
    for _ in 0..ROUNDS {
        screen.press("<")?;
        for key in ["n", "N"] {
            for press in 1..=changing.len() {
                note(format!("{key} ×{press}"), screen.press(key)?);
            }
        }
        note("start to end".to_owned(), screen.press(">")?);
        note("end to start".to_owned(), screen.press("<")?);
        screen.press("n")?;
        screen.press("n")?;
        note("click".to_owned(), screen.press(CLICK_ON_FIRST_PASS)?);
        screen.press("3")?;
    }
    Ok(delays.into_iter().map(|(jump, delays)| (jump, median_delay(&delays))).collect())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn median_delay(delays: &[Delay]) -> Delay {
    let of = |part: fn(&Delay) -> Duration| median(delays.iter().map(part).collect());
    Delay { frame: of(|it| it.frame), assembly: of(|it| it.assembly) }
}

fn ms(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}

/// The first of `all` is the one that the others are compared with.
fn report(all: &[Figures], gives_every_place: bool) {
    println!("| File | Key | Place | Frame | × gcd.c | With ARM |\n|---|---|---|--:|--:|--:|");
    for Figures { name, keys, .. } in all {
        for ((key, ..), (delays, small)) in KEYS.iter().zip(keys.iter().zip(&all[0].keys)) {
            let ratio = |place: usize| delays[place].frame.div_duration_f64(small[place].frame);
            let worst = (0..PLACES.len()).max_by(|&one, &other| ratio(one).total_cmp(&ratio(other)));
            for place in (0..PLACES.len()).filter(|&place| gives_every_place || Some(place) == worst) {
                let (frame, assembly) = (ms(delays[place].frame), ms(delays[place].assembly));
                println!("| `{name}` | {key} | {} | {frame} | {:.1} | {assembly} |", PLACES[place], ratio(place));
            }
        }
    }
    println!(
        "\n| File | Recording | Median jump | Slowest jump | Which | Slowest with ARM |\n|---|--:|--:|--:|---|--:|"
    );
    for Figures { name, recording, jumps, .. } in all {
        let share = |time: Duration| format!("{} ×{:.2}", ms(time), time.div_duration_f64(*recording));
        let (middle, (which, slowest)) = (share(jumps[jumps.len() / 2].1.frame), &jumps[jumps.len() - 1]);
        let assembly = share(jumps.iter().map(|(_, delay)| delay.assembly).max().unwrap_or_default());
        println!("| `{name}` | {} | {middle} | {} | `{which}` | {assembly} |", ms(*recording), share(slowest.frame));
    }
    println!("\n| File | First frame | Shows progress | Record shown | First ÷ shown |\n|---|--:|---|--:|--:|");
    for Figures { name, first_frame, record_shown, shows_progress, .. } in all {
        let (progress, ratio) =
            (if *shows_progress { "yes" } else { "no" }, first_frame.div_duration_f64(*record_shown));
        println!("| `{name}` | {} | {progress} | {} | {ratio:.2} |", ms(*first_frame), ms(*record_shown));
    }
}
