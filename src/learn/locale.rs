//! The language that a lesson is taken in.

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Locale {
    /// English
    #[value(name = "en")]
    English,
    /// Simplified Chinese
    #[value(name = "zh", alias = "zh-CN", alias = "zh_CN")]
    Chinese,
}

impl Locale {
    /// As in POSIX, the first of these variables that is set and not empty decides. Windows sets none of them.
    pub fn of_user() -> Locale {
        let mut values = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
        let name = values.find(|value| !value.is_empty()).or_else(sys_locale::get_locale);
        if name.is_some_and(|name| name.starts_with("zh")) { Locale::Chinese } else { Locale::English }
    }

    pub(super) fn folder(self) -> &'static str {
        self.pick("en", "zh-CN")
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Locale::English => english,
            Locale::Chinese => chinese,
        }
    }
}
