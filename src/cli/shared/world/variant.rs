//! `--vary` with one value, which is also how a saved play names the game that it is of.

use crate::bridge::Loader;
use crate::cli::shared::context::Context;
use crate::facts::Roster;
use crate::game::Vary;
use crate::lang::World;
use crate::term::Span;
use crate::{Diagnostic, Error, ErrorKind, Result, Source, Value};

/// How the first line of a saved play begins.
pub const HEADING: &str = "% To replay: ludolog run ";

/// Values that take the place of stated ones.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Variant {
    /// Put one value in place of a stated fact's: 'cost(fireball, [3])'; may be repeated
    #[arg(long, value_name = "FACT")]
    vary: Vec<String>,
}

impl Variant {
    /// The facts to vary and their value: those of the options, and any others that the first line
    /// of a saved play among the rules has.
    pub fn of(&self, rules: &[Source]) -> Result<Option<(Vary, Value)>> {
        let mut all = Error::all(self.vary.iter().map(|text| single(text)))?;
        for source in rules {
            let (line, words) = command_in(source).unwrap_or_default();
            for text in varied(&words) {
                let saved = single(text).map_err(|error| error.at(source, line))?;
                let knob = |vary: &Vary| vary.knobs().next().map(|knob| knob.0);
                if all.iter().all(|known| knob(known) != knob(&saved)) {
                    all.push(saved);
                }
            }
        }
        Ok(crate::host::joined(all)?.map(|vary| (vary.clone(), vary.values()[0].clone())))
    }

    /// A world of the loader's rules with those values.
    pub fn apply(&self, world: World, loader: &Loader, context: &Context) -> Result<World> {
        let Some((vary, value)) = self.of(&loader.all_sources())? else { return Ok(world) };
        vary.apply(&world, Some(&loader.with_cells(roster(loader, context))), &value)
    }
}

/// What reads the roster of some rules, for when one of its cells varies.
pub fn roster(loader: &Loader, context: &Context) -> impl FnOnce() -> Result<Roster> + use<> {
    let (sources, context) = (loader.sources().to_vec(), context.clone());
    move || context.for_rules(&sources).and_then(|it| it.roster_from(&it.facts))
}

fn single(text: &str) -> Result<Vary> {
    let vary: Vary = text.parse()?;
    if let [first, _, ..] = vary.values() {
        let error = Diagnostic::error(format!("`{text}` has several values, and this takes one"));
        let fix = format!("write `{}`", vary.pinned(first)[0]);
        return Err(error.kind(ErrorKind::Usage).help(fix).into());
    }
    Ok(vary)
}

/// If this is a saved play: its first line, and the words of the command there.
pub fn command_in(source: &Source) -> Option<(Span, Vec<String>)> {
    let first = source.text().lines().next()?;
    let words = shlex::split(first.strip_prefix(HEADING)?).unwrap_or_default();
    Some((Span::new(0, first.len()), words))
}

/// What follows each `--vary`. The other words may have been edited into anything.
fn varied(words: &[String]) -> impl Iterator<Item = &str> {
    words.iter().enumerate().filter_map(|(at, word)| match &**word {
        "--vary" => words.get(at + 1).map(String::as_str),
        word => word.strip_prefix("--vary="),
    })
}
