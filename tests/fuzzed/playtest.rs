//! Playtests a game as another language does, and holds its compiled ticks to the bulk engine.

use ludolog::game::Game;
use ludolog::host::{Options, Rules, playtest};
use ludolog::lang::{Optimisation, World};
use ludolog::{ErrorKind, InMemory, Result, Source};
use serde_json::{Map, Value as Json};
use std::hint::black_box;
use std::time::Duration;

/// The bytes are a playtest's name, its options as JSON, `rules.dl` and `card.csv`, with form feeds
/// between them.
pub fn drive(bytes: &[u8]) -> Result<()> {
    let mut parts = bytes.split(|&byte| byte == b'\x0c');
    let mut next = |name| Source::from_bytes(name, parts.next().unwrap_or_default().to_vec());
    let (verb, options) = (next("verb")?, next("options")?);
    Options::parse(options.text())?;
    let options = restrained(verb.text(), options.text());
    let files = InMemory::from_iter(["rules.dl", "card.csv"].into_iter().zip(parts));
    let rules = Rules::compile(vec![("rules.dl".into(), None)], Some(files), Vec::new())?;
    let game = |disabled: &[Optimisation]| -> Result<Game> {
        let mut world = World::new(rules.program());
        let settings = world.settings_mut();
        (settings.max_facts, settings.max_rounds, settings.max_depth) = (2_000, 100, 100);
        (settings.max_work, settings.max_memory) = (200_000, 16 << 20);
        (settings.max_time, settings.disabled) =
            (Some(Duration::from_millis(100)), disabled.into());
        rules.game(&world)
    };
    let compiled = game(&[])?;
    // All joint moves are tried, which the limits on a tick do not bound.
    if compiled.start()?.choices().len() > 3 {
        return Ok(());
    }
    let verb = verb.text().parse()?;
    let found = playtest(&compiled, verb, options.clone().into(), true)?;
    black_box((&found.text, &found.html));

    // The engines reach a limit at different times.
    let plain = game(&[Optimisation::CompiledTicks]);
    match plain.and_then(|game| playtest(&game, verb, options.into(), false)) {
        Ok(plain) if found.ended.is_none() && plain.ended.is_none() => {
            assert_eq!(without_engine(found.json), without_engine(plain.json));
        }
        Ok(_) => {}
        Err(error) => assert!(error.kind() == ErrorKind::Limit || found.ended.is_some(), "{error}"),
    }
    found.ended.map_or(Ok(()), Err)
}

/// The options, with no more work than takes a moment and nothing that a clock decides.
fn restrained(verb: &str, json: &str) -> Map<String, Json> {
    let mut options: Map<_, _> = serde_json::from_str(json).unwrap_or_default();
    let is_slow = |text: &str| {
        let mut efforts = text.split(':').skip(1).map(|rest| rest.split([',', '"']).next());
        text.contains("search") && efforts.any(|it| it.is_some_and(|it| it.len() > 1))
    };
    options.retain(|name, value| {
        let (name, text) = (name.to_lowercase().replace('_', ""), value.to_string().to_lowercase());
        let is_size = name.starts_with("max") || ["threads", "plays", "ticks"].contains(&&*name);
        let seats = Vec::from_iter(value.as_object().into_iter().flat_map(Map::values));
        let slow_seat = seats.iter().any(|it| is_slow(&it.to_string().to_lowercase()));
        !(is_size || slow_seat || (seats.is_empty() && is_slow(&text)) || has_long_range(&text))
    });
    let sizes: &[_] = match verb {
        "simulate" => &[("plays", 3), ("ticks", 20)],
        "tune" => &[("plays", 40), ("ticks", 12)],
        _ => &[("max_positions", 80)],
    };
    options.extend(sizes.iter().map(|&(name, size)| (name.into(), size.into())));
    options
}

/// Whether something varies over ten values or more, each of which costs a whole playtest.
fn has_long_range(text: &str) -> bool {
    text.contains("..") && text.as_bytes().windows(2).any(|it| it.iter().all(u8::is_ascii_digit))
}

fn without_engine(mut json: Json) -> Json {
    match &mut json {
        Json::Object(fields) => drop(fields.remove("engine")),
        Json::Array(runs) => runs.iter_mut().for_each(|run| *run = without_engine(run.take())),
        _ => {}
    }
    json
}
