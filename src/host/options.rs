//! Named options, as a keyword argument or a JSON object holds them.

use crate::lang::Settings;
use crate::{Diagnostic, Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};
use std::time::Duration;

/// Options that are yet to be read. `max_work` and `maxWork` are one name, and null is no value.
#[derive(Clone, Debug, Default)]
pub struct Options {
    given: Map<String, Json>,
    /// The names that have been asked for, to suggest one.
    known: Vec<&'static str>,
}

/// What an option can hold.
pub(super) trait Takes: DeserializeOwned {
    const WHAT: &str;
}

macro_rules! takes {
    ($($kind:ty: $what:literal),*) => {$(
        impl Takes for $kind {
            const WHAT: &str = $what;
        }
    )*};
}

takes!(u64: "a whole number from 0", usize: "a whole number from 0", f64: "a number");
takes!(bool: "true or false", String: "text", Json: "anything");
takes!(Vec<String>: "a list of texts", Map<String, Json>: "names with their values");

impl From<Map<String, Json>> for Options {
    fn from(given: Map<String, Json>) -> Self {
        Self { given, known: Vec::new() }
    }
}

impl Options {
    /// Reads a JSON object. Empty text has no options.
    pub fn parse(json: &str) -> Result<Self> {
        let json = if json.trim().is_empty() { "{}" } else { json };
        let given = serde_json::from_str::<Map<_, _>>(json);
        given
            .map(Self::from)
            .map_err(|e| Error::input(format!("the options are no JSON object: {e}")))
    }

    pub(super) fn take<T: Takes>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.known.push(name);
        let letters = |text: &str| text.replace('_', "").to_lowercase();
        let key = self.given.keys().find(|key| letters(key) == letters(name)).cloned();
        let value = key.and_then(|key| self.given.remove(&key)).filter(|value| !value.is_null());
        value.map(|value| read(name, value)).transpose()
    }

    /// Leaves `field` as it is unless the option is given.
    pub(super) fn set<T: Takes>(&mut self, name: &'static str, field: &mut T) -> Result<()> {
        self.take(name).map(|value| value.into_iter().for_each(|value| *field = value))
    }

    /// One text, or a list of them.
    pub(super) fn texts(&mut self, name: &'static str) -> Result<Vec<String>> {
        match self.take(name)? {
            Some(Json::String(text)) => Ok(vec![text]),
            other => other.map_or(Ok(Vec::new()), |list| read(name, list)),
        }
    }

    /// `base`, with those of these options that are named after its fields.
    pub(super) fn take_settings(&mut self, base: &Settings) -> Result<Option<Settings>> {
        let (mut new, before) = (base.clone(), self.given.len());
        self.set("seed", &mut new.seed)?;
        self.set("threads", &mut new.threads)?;
        self.set("strict", &mut new.strict)?;
        self.set("lenient", &mut new.lenient)?;
        self.set("history", &mut new.history)?;
        self.set("max_facts", &mut new.max_facts)?;
        self.set("max_rounds", &mut new.max_rounds)?;
        self.set("max_depth", &mut new.max_depth)?;
        self.set("max_memory", &mut new.max_memory)?;
        self.set("max_work", &mut new.max_work)?;
        if let Some(seconds) = self.take("max_time")? {
            new.max_time = Some(self::seconds(seconds)?);
        }
        Ok((self.given.len() < before).then_some(new))
    }

    /// Changes some [`Settings`]: `seed`, `threads`, `strict`, `lenient`, `history`, or a limit such as
    /// `max_work`. `max_time` is in seconds. After an error, none has changed.
    pub fn apply(mut self, settings: &mut Settings) -> Result<()> {
        let new = self.take_settings(settings)?;
        self.finish().map(|()| new.into_iter().for_each(|new| *settings = new))
    }

    /// Refuses what nobody has asked for.
    pub(super) fn finish(self) -> Result<()> {
        Error::all(self.given.keys().map(|name| {
            let error = Diagnostic::error(format!("there is no option `{name}` here"));
            let error = error.note(format!("the options are `{}`", self.known.join("`, `")));
            Err::<(), _>(error.suggest(name, self.known.iter().copied()).into())
        }))
        .map(drop)
    }
}

pub(super) fn read<T: Takes>(name: &str, value: Json) -> Result<T> {
    T::deserialize(&value)
        .map_err(|_| Error::input(format!("`{name}` takes {}, not {value}", T::WHAT)))
}

/// A time in seconds, or the error that it is none.
pub fn seconds(seconds: f64) -> Result<Duration> {
    let refusal = |_| Error::input(format!("`{seconds}` is no number of seconds"));
    Duration::try_from_secs_f64(seconds).map_err(refusal)
}
