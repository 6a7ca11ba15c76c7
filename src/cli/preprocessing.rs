//! `-I`, `-D` and `-U`. They are declared by hand because the order of `-D` and `-U` among each other matters.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches, value_parser};

use crate::source::{MacroFlag, Preprocessing};

impl Args for Preprocessing {
    fn augment_args(command: Command) -> Command {
        let flag = |id, letter, value| Arg::new(id).short(letter).value_name(value).action(ArgAction::Append);
        command.args([
            flag("include", 'I', "DIR").value_parser(value_parser!(PathBuf)).help("Look for headers in this folder"),
            flag("define", 'D', "NAME[=VALUE]").help("Define a macro, as 1 if no value is given"),
            flag("undefine", 'U', "NAME").help("Undefine a macro"),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Preprocessing {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Preprocessing, Error> {
        let placed = |id, flag: fn(String) -> MacroFlag| {
            let values = matches.get_many(id).into_iter().flatten().cloned().map(flag);
            matches.indices_of(id).into_iter().flatten().zip(values)
        };
        let mut macros: Vec<_> =
            placed("define", MacroFlag::Define).chain(placed("undefine", MacroFlag::Undefine)).collect();
        macros.sort_by_key(|&(index, _)| index);
        Ok(Preprocessing {
            include_folders: matches.get_many("include").into_iter().flatten().cloned().collect(),
            macros: macros.into_iter().map(|(_, flag)| flag).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
