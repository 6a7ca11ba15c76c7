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
    /// As in POSIX, the first of these variables that is set and not empty decides.
    pub fn of_user() -> Locale {
        let mut values = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
        let is_chinese = values.find(|value| !value.is_empty()).is_some_and(|value| value.starts_with("zh"));
        if is_chinese { Locale::Chinese } else { Locale::English }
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
