//! What an editor shows of a name: its declaration, its comment and a few facts.

use super::index::{Index, Name, Role};
use crate::game::RESERVED;
use crate::lang::{Program, World};
use crate::term::Span;
use crate::{Result, Source, Value};
use serde::Serialize;
use std::time::Duration;

const MOST_FACTS: usize = 5;
/// A longer fact or declaration is cut.
const MOST_CHARACTERS: usize = 400;
/// The limits under which facts are derived: a few milliseconds' worth.
const WORK: u64 = 1_000_000;
const MEMORY: u64 = 32 << 20;
/// For predicates, whose work is not counted.
const TIME: Duration = Duration::from_secs(1);

/// What is known of a name. Any part may be empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hover {
    /// Its declaration, or else its first rule or its signature.
    pub code: String,
    /// The comment above or beside that.
    pub comment: String,
    /// Its first facts; for a timed relation, those of tick 0.
    pub facts: Vec<String>,
    /// How many more it has.
    pub more: usize,
}

pub(super) fn of(name: &Name, index: &Index, program: &Program, world: Option<&World>) -> Hover {
    let mut hover = Hover::default();
    if let Some(first) = index.of(name).filter(|it| it.role != Role::Reads).min_by_key(|it| it.role)
    {
        let source = &index.sources[first.source];
        hover.code = cut(source.slice(first.context));
        hover.comment = comment(source, first.context);
    }
    let Name::Relation(name, arity) = name else { return hover };
    if hover.code.is_empty() {
        let is_it =
            |it: &String| it.split('(').next() == Some(name) && it.split(',').count() == *arity;
        let usage =
            RESERVED.iter().find(|it| (it.0, it.1) == (name, *arity)).map(|it| it.2.to_owned());
        let known = program.predicates().into_iter().find(is_it).or(usage);
        hover.code = known.unwrap_or_else(|| format!("{name}/{arity}"));
    }
    // What cannot be derived quickly is left out.
    let found = world.and_then(|world| facts(world.clone(), name, *arity).ok());
    (hover.facts, hover.more) = found.unwrap_or_default();
    hover
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}

/// The lines of `%` just above a span, or else the one at the end of its line.
fn comment(source: &Source, span: Span) -> String {
    let plain =
        |line: &str| Some(line.trim().strip_prefix('%')?.trim_start_matches('%').trim().to_owned());
    let above = &source.text()[..source.line_at(span.start).1.start as usize];
    let mut lines = Vec::from_iter(above.lines().rev().map_while(plain));
    lines.reverse();
    let rest = source.slice(Span { start: span.end, end: source.line_at(span.end).1.end });
    let beside = plain(rest.trim_start_matches([' ', '.', ',']));
    beside.unwrap_or_else(|| lines.join("\n"))
}

fn facts(mut world: World, name: &str, arity: usize) -> Result<(Vec<String>, usize)> {
    let (relation, settings) = (format!("{name}/{arity}"), world.settings_mut());
    (settings.max_work, settings.max_memory, settings.lenient) = (WORK, MEMORY, true);
    settings.max_time = Some(TIME);
    let tick = if world.program().relation(&relation)?.is_timed() {
        world.step().map(|_| "[0]")?
    } else {
        ""
    };
    let rows = world.facts::<Vec<Value>>(&relation)?;
    let more = rows.len().saturating_sub(MOST_FACTS);
    let fact = |row: Vec<Value>| match Vec::from_iter(row.iter().map(Value::to_string)).join(", ") {
        args if args.is_empty() => format!("{}{tick}", Value::from(name)),
        args => cut(&format!("{}{tick}({args})", Value::from(name))),
    };
    Ok((rows.take(MOST_FACTS).map(|row| row.map(fact)).collect::<Result<_>>()?, more))
}
