//! The command `save`: the debugger's state as the script that brings it back.

use std::path::{Component, Path, PathBuf};

use super::{HEADING, VERSION, decode};
use crate::debugger::shell::{llvm_words, program_words, reading_words, word_for};
use crate::debugger::{At, Breakpoint, Debugger, Position, Reply, Trigger};
use crate::ir::{NodeId, print};
use crate::pipeline::Pipeline;
use crate::source::process::quoted;
use crate::source::{FileLine, Source, is_printable, printable, read_regular_file, replace_file};

impl Debugger {
    pub(in crate::debugger) fn save(&self, name: &str) -> Result<Reply, String> {
        let (target, cannot) = (real_path(Path::new(name)), |why: &str| format!("cannot write {name}: {why}"));
        let folder = target.parent().filter(|it| it.is_dir()).ok_or_else(|| cannot("there is no such folder"))?;
        let is_other = |bytes: Vec<u8>| !bytes.is_empty() && !decode(&target, &bytes).text.starts_with(HEADING);
        if target.is_file() && read_regular_file(&target).ok().is_none_or(is_other) {
            return Err(cannot("the file exists, and is not a saved script"));
        }
        let program = program_words(&self.record().source, |path| relative(path, folder));
        let names_program = program.is_some();
        let words = [program.unwrap_or_default(), self.option_words(folder)].concat();
        let mut lines = vec![format!("{HEADING}{VERSION}")];
        lines.push(words.iter().fold("open".to_owned(), |line, word| line + " " + &quoted(word)));
        lines.extend(self.input.name.iter().map(|file| format!("input {}", relative(Path::new(file), folder))));
        lines.extend(self.breakpoint_commands());
        lines.extend(self.overlay.map(|overlay| format!("overlay {}", overlay.word())));
        lines.extend(self.place_commands());
        // Selecting a node of another function would move the cursor.
        let is_at_hand = |&node: &NodeId| self.other_owner(node).is_none();
        lines.extend(self.chosen.filter(is_at_hand).map(|node| format!("select {}", node.number())));

        if let Some(line) = lines.iter().find(|line| !line.starts_with('#') && !fits_a_line(line)) {
            return Err(cannot(&format!("`{line}` has a control character, or bytes that are not UTF-8")));
        }
        let text = lines.join("\n") + "\n";
        replace_file(&target, text.as_bytes()).map_err(|error| cannot(&error.kind().to_string()))?;
        let status = match names_program {
            true => format!("saved; `phiscope --script {}{}` comes back here", quoted(name), self.trusted_flags()),
            false => format!("saved, but the program is in no file: give one with `--script {}`", quoted(name)),
        };
        Ok(Reply::status(status).with("saved", name))
    }

    /// Those that start or load another program, which a script may name but only the command line can allow.
    fn trusted_flags(&self) -> String {
        let own_passes = self.record().options.pipeline.recipe.providers.iter().flat_map(|provider| provider.flags());
        own_passes.chain(llvm_words(&self.record().source)).map(|word| format!(" {}", quoted(&word))).collect()
    }

    fn option_words(&self, folder: &Path) -> Vec<String> {
        let (source, options) = (&self.record().source, &self.record().options);
        let mut words = match &source.foreign {
            None => pipeline_words(&options.pipeline, folder),
            Some(_) => Vec::new(),
        };
        words.extend(options.pipeline.recipe.out_of_ssa.iter().map(|method| format!("--out-of-ssa={method}")));
        words.push(format!("--cpu={}", word_for(options.cpu)));
        words.extend(options.verify_each.then(|| "--verify-each".to_owned()));
        words.extend(options.bisect_limit.map(|limit| format!("--opt-bisect-limit={limit}")));
        words.extend(reading_words(source, |path| relative(path, folder)));
        words
    }

    /// They are numbered afresh. One that could not be set now, as on a pass that is switched off, is a comment.
    fn breakpoint_commands(&self) -> Vec<String> {
        let (mut lines, mut number) = (Vec::new(), 0);
        for Breakpoint { trigger, condition, is_enabled, .. } in &self.breakpoints {
            let mut line = match trigger {
                Trigger::Create(Some(node)) => format!("break {}", node.number()),
                Trigger::Create(None) => "break create".to_owned(),
                Trigger::Erase(Some(node)) => format!("break erase {}", node.number()),
                Trigger::Erase(None) => "break erase".to_owned(),
                Trigger::AnyEdit => "break edit".to_owned(),
                Trigger::Watch(node) => format!("watch {}", node.number()),
                Trigger::Pass(name) => format!("break pass {name}"),
                Trigger::Line(line) => format!("break line {}", portable(line, &self.record().source)),
            };
            line.extend(condition.iter().map(|condition| format!(" if {}", condition.text)));
            match self.resolve_breakpoint(trigger.clone(), condition.clone()) {
                Ok(_) => {
                    number += 1;
                    lines.push(line);
                    lines.extend((!is_enabled).then(|| format!("disable {number}")));
                }
                Err(why) => lines.push(printable(&format!("# {line}: {why}")).into_owned()),
            }
        }
        lines
    }

    /// A pass's name outlasts a change to the program, so it is used wherever it leads to the very place.
    fn place_commands(&self) -> Vec<String> {
        let (journal, Position { run, step, at }) = (self.journal(), self.position);
        let name = match self.course() {
            Some(course) => course.index_of(run).ok().map(|index| course.names[index].clone()),
            None => Some(match journal.runs()[run].row {
                Some(row) => self.record().options.pipeline.name_of(row),
                None => journal.runs()[run].name.to_string(),
            }),
        };
        let name = name.filter(|name| fits_a_line(name) && self.run_called(name) == Ok(Some(run)));
        // After `begin`, a number would be that of a run.
        let begin = name.as_ref().filter(|name| name.parse::<usize>().is_err()).map(|name| format!("begin {name}"));
        let edits = (at == At::Edit && begin.is_some()).then(|| format!("stepi {}", step - journal.runs()[run].begin));
        let destination = match (at, name) {
            (At::Start, _) => "start".to_owned(),
            (At::Begin | At::Edit, _) if let Some(begin) = begin => begin,
            (At::Edit, _) => step.to_string(),
            (At::Lesson(index), _) => format!("lesson {}", index + 1),
            (At::Begin, _) => format!("begin {}", run + 1),
            (At::End, Some(name)) => format!("pass {name}"),
            (At::End, None) if self.position == Position::last(journal) => "end".to_owned(),
            (At::End, None) => format!("end {}", run + 1),
        };
        let function = self.function.map(|it| format!("function {}", &print::value(self.graph(), it).text()[1..]));
        let is_elsewhere = self.position.function(journal).is_some_and(|it| Some(it) != self.function);
        let again = function.clone().filter(|_| is_elsewhere && self.position == Position::last(journal));
        function.into_iter().chain([format!("goto {destination}")]).chain(edits).chain(again).collect()
    }
}

/// A script has no escapes, and is shown on terminals.
fn fits_a_line(text: &str) -> bool {
    text.chars().all(|it| it == '\t' || (is_printable(it) && it != char::REPLACEMENT_CHARACTER))
}

fn pipeline_words(pipeline: &Pipeline, folder: &Path) -> Vec<String> {
    let recipe = &pipeline.recipe;
    let mut words = vec![recipe.passes.as_ref().map_or(format!("-O{}", recipe.level), |it| format!("--passes={it}"))];
    for mut flags in recipe.providers.iter().map(|provider| provider.flags()) {
        if let [flag, path] = &mut flags[..]
            && flag == "--load-pass-plugin"
        {
            *path = relative(Path::new(path), folder);
        }
        words.extend(flags);
    }
    words.extend(recipe.inserts.iter().map(|insert| format!("--insert={insert}")));
    for (index, row) in pipeline.rows.iter().enumerate().filter(|(_, row)| !row.is_enabled) {
        let name = row.pass.bare_name();
        let occurrence = pipeline.rows[..=index].iter().filter(|other| other.pass.bare_name() == name).count();
        words.push(format!("--disable-pass={name}:{occurrence}"));
    }
    words
}

/// `line` by the shortest end of its file's path that names no other, since the start depends on the current folder.
fn portable(line: &FileLine, source: &Source) -> FileLine {
    let Some(file) = &line.file else { return line.clone() };
    let ends = file.rmatch_indices(std::path::is_separator).map(|(at, _)| file[at + 1..].to_owned());
    let mut lines = ends.map(|end| FileLine { file: Some(end), number: line.number });
    lines.find(|it| it.files(source).count() == 1).unwrap_or(line.clone())
}

/// With no links or `..` in it. Its last part need not exist.
fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or(path.to_owned());
    let by_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    absolute.canonicalize().ok().or_else(by_folder).unwrap_or(absolute)
}

/// `path` as seen from `folder`, which is a real path, with `/` on every system.
fn relative(path: &Path, folder: &Path) -> String {
    // A link keeps its own name, which tells the language.
    let absolute = std::path::absolute(path).unwrap_or(path.to_owned());
    let path = match absolute.parent().zip(absolute.file_name()) {
        Some((parent, name)) => real_path(parent).join(name),
        None => real_path(path),
    };
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    if shared == 0 {
        return path.display().to_string();
    }
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared));
    let text = steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
    if text.is_empty() || text.starts_with('-') || text == "none" { format!("./{text}") } else { text }
}
