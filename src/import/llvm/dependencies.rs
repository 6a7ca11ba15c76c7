//! The files, other than the program, whose change is a reason to run LLVM again.

use std::path::Path;

use super::Request;
use crate::source::Source;

/// A plugin, whether or not it has been built yet, and any other file that a flag names.
pub fn watch_flags(request: &Request) {
    for flag in request.flags {
        let path = Path::new(flag.split_once('=').map_or(flag.trim_start_matches('@'), |it| it.1));
        if path.is_file() || path.extension().is_some_and(|it| ["so", "dylib", "dll"].iter().any(|known| it == *known))
        {
            request.source.depend_on(path);
        }
    }
}

/// `rules` is what `-MMD` wrote. Where a header is missing or wrong there may be none, and then `errors` name it.
pub fn watch_headers(source: &Source, rules: &str, errors: &str) {
    let rules = rules.replace("\\\n", " ").replace("$$", "$");
    let listed = rules.lines().next().and_then(|rule| rule.split_once(": ")).map_or("", |it| it.1);
    let mut paths = shlex::split(&listed.replace('\'', "\\'")).unwrap_or_default();
    for (place, error) in errors.lines().filter_map(|line| line.split_once(" error: ")) {
        let file = Path::new(place.split(':').next().unwrap_or_default());
        let missing = error.strip_suffix("' file not found").and_then(|it| it.strip_prefix('\''));
        let named =
            [file.to_owned()].into_iter().filter(|it| it.is_file()).chain(missing.map(|it| file.with_file_name(it)));
        paths.extend(named.filter(|it| it.is_relative() || !it.starts_with("/usr")).map(|it| it.display().to_string()));
    }
    paths
        .iter()
        .map(Path::new)
        .filter(|&it| it != source.path && !it.starts_with("/dev"))
        .for_each(|it| source.depend_on(it));
}
