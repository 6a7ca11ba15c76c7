//! The options of a pass, as in `inline<threshold=0>` and `licm<no-promote>`: how it declares and reads them.

use std::fmt;

#[derive(Clone, Copy, Debug)]
pub struct PassOption {
    pub name: &'static str,
    pub kind: OptionKind,
    /// One line, for `phiscope passes`.
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum OptionKind {
    Switch { default: bool },
    Integer { default: i64, least: i64, most: i64 },
    Text { default: &'static str },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Switch(bool),
    Integer(i64),
    Text(&'static str),
}

/// What the user gave for some of a pass's options. The others have their defaults.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings(&'static [(&'static str, Setting)]);

impl PassOption {
    pub const fn switch(name: &'static str, default: bool, help: &'static str) -> PassOption {
        PassOption { name, kind: OptionKind::Switch { default }, help }
    }

    /// An integer from 0 to `most`.
    pub const fn count(name: &'static str, default: usize, most: usize, help: &'static str) -> PassOption {
        PassOption { name, kind: OptionKind::Integer { default: default as i64, least: 0, most: most as i64 }, help }
    }

    pub fn default(&self) -> Setting {
        match self.kind {
            OptionKind::Switch { default } => Setting::Switch(default),
            OptionKind::Integer { default, .. } => Setting::Integer(default),
            OptionKind::Text { default } => Setting::Text(default),
        }
    }

    /// How it is written: `threshold=N` or `[no-]promote`.
    pub fn usage(&self) -> String {
        match self.kind {
            OptionKind::Switch { .. } => format!("[no-]{}", self.name),
            OptionKind::Integer { .. } => format!("{}=N", self.name),
            OptionKind::Text { .. } => format!("{}=TEXT", self.name),
        }
    }

    /// `value` is what follows the `=`, if there is one.
    fn read(&self, value: Option<&str>) -> Result<Setting, String> {
        let name = self.name;
        match (self.kind, value) {
            (OptionKind::Switch { .. }, None | Some("true" | "on" | "1")) => Ok(Setting::Switch(true)),
            (OptionKind::Switch { .. }, Some("false" | "off" | "0")) => Ok(Setting::Switch(false)),
            (OptionKind::Switch { .. }, Some(_)) => Err(format!("`{name}` is a switch: write `{name}` or `no-{name}`")),
            (_, None) => Err(format!("`{name}` needs a value: write `{}`", self.usage())),
            (OptionKind::Integer { least, most, .. }, Some(value)) => match value.parse() {
                Ok(number) if (least..=most).contains(&number) => Ok(Setting::Integer(number)),
                _ => Err(format!("`{name}` is a whole number from {least} to {most}, and `{value}` is not")),
            },
            (OptionKind::Text { .. }, Some(value))
                if value.contains(|it: char| it.is_control() || "<>".contains(it)) =>
            {
                Err(format!("`{name}` cannot hold `<`, `>` or a control character"))
            }
            (OptionKind::Text { .. }, Some(value)) => Ok(Setting::Text(value.to_owned().leak())),
        }
    }
}

impl Settings {
    pub const DEFAULT: Settings = Settings(&[]);

    /// Reads what stands between `<` and `>`. The few bytes are leaked, so that a pipeline's rows can be copied.
    pub fn parse(text: &str, declared: &[PassOption]) -> Result<Settings, String> {
        let mut given = vec![None; declared.len()];
        let index_of = |name: &str| declared.iter().position(|option| option.name == name);
        for item in text.split([';', ',']).map(str::trim).filter(|item| !item.is_empty()) {
            let (name, value) = item.split_once('=').map_or((item, None), |it| (it.0.trim(), Some(it.1.trim())));
            let is_switch =
                |&index: &usize| value.is_none() && matches!(declared[index].kind, OptionKind::Switch { .. });
            let (index, setting) = match (index_of(name), name.strip_prefix("no-").and_then(index_of).filter(is_switch))
            {
                (Some(index), _) => (index, declared[index].read(value)?),
                (None, Some(index)) => (index, Setting::Switch(false)),
                (None, None) => {
                    let usages: Vec<String> = declared.iter().map(PassOption::usage).collect();
                    return Err(format!("there is no option `{item}`; it takes {}", usages.join(", ")));
                }
            };
            if given[index].replace((declared[index].name, setting)).is_some() {
                return Err(format!("`{}` is given twice", declared[index].name));
            }
        }
        Ok(Settings(given.into_iter().flatten().collect::<Vec<_>>().leak()))
    }

    pub fn is_default(self) -> bool {
        self.0.is_empty()
    }

    pub fn get(self, option: &PassOption) -> Setting {
        self.0.iter().find(|given| given.0 == option.name).map_or(option.default(), |given| given.1)
    }

    pub fn is_on(self, switch: &PassOption) -> bool {
        self.get(switch) == Setting::Switch(true)
    }

    pub fn count(self, count: &PassOption) -> usize {
        let Setting::Integer(number) = self.get(count) else { panic!("`{}` is no integer", count.name) };
        number as usize
    }
}

/// As `parse` would take it, in the order of declaration.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, setting)) in self.0.iter().enumerate() {
            out.write_str(if index > 0 { ";" } else { "" })?;
            match setting {
                Setting::Switch(is_on) => write!(out, "{}{name}", if *is_on { "" } else { "no-" }),
                Setting::Integer(number) => write!(out, "{name}={number}"),
                Setting::Text(text) => write!(out, "{name}={text}"),
            }?;
        }
        Ok(())
    }
}
