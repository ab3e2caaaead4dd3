//! A game's knobs, and the world that each choice of them makes.

use super::space::{self, Knob};
use crate::lang::World;
use crate::names::about;
use crate::setup::Game;
use crate::vary::{Change, Edits, Vary};
use crate::{Diagnostic, Error, Result, Value};

const CHOSEN: &str = "chosen/2";
const USAGE: &str =
    "list the choices as `option(Knob, Value)`, and have the rules read `chosen(Knob, Value)`";

/// The most knobs, and the most values of all together.
const MOST_KNOBS: usize = 1_000;
const MOST_VALUES: usize = 100_000;

pub struct Designs {
    /// The name and the values of each knob. Those of the varied facts come first.
    knobs: Vec<(Value, Vec<Value>)>,
    varied: usize,
    edits: Edits,
    /// The facts of `chosen` that the game had for those knobs, and that give way.
    stated: Vec<(Value, Value)>,
}

/// The rows of a relation of two columns, whatever the world breaks without a choice.
fn pairs(world: &World, name: &str) -> Result<Vec<(Value, Value)>> {
    let mut world = world.clone();
    world.settings_mut().lenient = true;
    match world.program().find(name, 2) {
        Some((id, relation)) if relation.is_timed() || world.program().is_called(id) => {
            let error =
                Diagnostic::error(format!("`{relation}` cannot have a tick or a mode here"))
                    .help(USAGE);
            Err(about(world.program(), id, error).into())
        }
        Some(_) => world.facts(&format!("{name}/2"))?.into_vec(),
        None => Ok(Vec::new()),
    }
}

/// The knobs of `option`, and the facts of `chosen` for them.
type Options = (Vec<(Value, Vec<Value>)>, Vec<(Value, Value)>);

fn options(game: &Game, is_varied: bool) -> Result<Options> {
    let world = game.world();
    let Some((id, _)) = world.program().find("chosen", 2) else {
        let error = Diagnostic::error(match world.program().find("option", 2) {
            _ if is_varied => return Ok(Options::default()),
            Some(_) => "no rule reads `chosen(Knob, Value)`, so every option would play alike",
            None => "there is nothing to tune",
        });
        return Err(error.help(USAGE).help_host("or vary a fact with `Tune::vary`").into());
    };
    let has_own = world.program().first_clause(id).is_some()
        || pairs(world, "chosen").is_ok_and(|it| !it.is_empty());
    if is_varied && has_own {
        return Ok(Options::default());
    }
    let (options, mut stated) = (pairs(world, "option")?, pairs(world, "chosen")?);
    let knobs = options.chunk_by(|a, b| a.0 == b.0);
    let knobs = Vec::from_iter(
        knobs.map(|own| (own[0].0.clone(), own.iter().map(|it| it.1.clone()).collect())),
    );
    let names = Vec::from_iter(knobs.iter().map(|knob: &(Value, _)| knob.0.to_string()));
    let is_known = |name: &Value| options.iter().chain(&stated).any(|it| it.0 == *name);
    let mut bare =
        Vec::from_iter(world.keys_read(id).into_iter().filter(|read| !is_known(&read.0)));
    bare.sort_by(|a, b| a.0.cmp(&b.0));
    bare.dedup_by(|a, b| a.0 == b.0);
    let errors = bare.into_iter().map(|(name, source, span)| {
        let error = source.error(span, format!("the knob `{name}` has no options"));
        let error = error.suggest(&name.to_string(), names.iter().map(String::as_str));
        error.help(format!("list them, as in `option({name}, V) :- between(1, 9, V).`"))
    });
    Error::check(errors.collect())?;
    if knobs.is_empty() && !is_varied {
        return Err(Diagnostic::error("`option` has no facts, so there is nothing to tune")
            .help(USAGE)
            .into());
    }
    stated.retain(|(name, _)| options.iter().any(|it| it.0 == *name));
    game.will_fill(CHOSEN);
    Ok((knobs, stated))
}

fn clause(knob: &Value, value: &Value) -> String {
    format!("chosen({knob}, {value}).")
}

impl Designs {
    pub fn new(game: &Game, vary: &[Vary]) -> Result<Self> {
        let axes = Vec::from_iter(vary.iter().flat_map(|vary| vary.axes.clone()));
        let mut knobs =
            Vec::from_iter(axes.iter().map(|axis| (axis.knob().into(), axis.values.clone())));
        let edits = Edits::new(game.world(), game.host.as_deref(), &axes)?;
        let (more, stated) = options(game, !axes.is_empty())?;
        knobs.extend(more);
        for (_, values) in &mut knobs {
            values.sort();
            values.dedup();
        }
        if knobs.len() > MOST_KNOBS
            || knobs.iter().map(|it| it.1.len()).sum::<usize>() > MOST_VALUES
        {
            return Err(Error::limit(format!(
                "the options are beyond the limit of {MOST_KNOBS} knobs and {MOST_VALUES} values"
            )));
        }
        Ok(Self { knobs, varied: axes.len(), edits, stated })
    }

    pub fn knobs(&self) -> Vec<Knob> {
        let knob = |values: &[Value]| Knob {
            size: values.len(),
            is_ordered: values.iter().all(|it| it.as_number().is_some()),
        };
        self.knobs.iter().map(|it| knob(&it.1)).collect()
    }

    pub fn chosen(&self, design: &[usize]) -> Vec<(Value, Value)> {
        self.knobs
            .iter()
            .zip(design)
            .map(|((name, values), &at)| (name.clone(), values[at].clone()))
            .collect()
    }

    /// The values of the varied facts, and the rows of `chosen`.
    fn split(&self, design: &[usize]) -> (Vec<Value>, Vec<(Value, Value)>) {
        let mut varied = self.chosen(design);
        let chosen = varied.split_off(self.varied);
        (varied.into_iter().map(|it| it.1).collect(), chosen)
    }

    /// The lines of a rule file that states a design.
    pub fn clauses(&self, game: &Game, design: &[usize]) -> Vec<String> {
        let (values, chosen) = self.split(design);
        let chosen = chosen.into_iter().map(|(name, value)| clause(&name, &value));
        chosen.chain(self.edits.clauses(game, &values)).collect()
    }

    /// What makes a design of the game as it is stated.
    pub fn changes(&self, design: &[usize]) -> Vec<Change> {
        let (values, chosen) = self.split(design);
        let mut changes = self.edits.changes(&values);
        for (name, new) in chosen {
            let stated = Vec::from_iter(self.stated.iter().filter(|it| it.0 == name));
            if stated.is_empty() {
                changes.push(Change::Added(clause(&name, &new)));
            }
            changes.extend(stated.into_iter().map(|(name, old)| Change::Cell {
                relation: "chosen".into(),
                row: vec![name.clone(), old.clone()],
                column: 1,
                new: new.clone(),
            }));
        }
        changes
    }

    pub fn world(&self, game: &Game, design: &[usize]) -> Result<World> {
        let (values, chosen) = self.split(design);
        let mut world = self.edits.world(game.world(), game.host.as_deref(), &values)?;
        for row @ (name, value) in &self.stated {
            if !world.remove(CHOSEN, row)? {
                let error = Diagnostic::error(format!(
                    "a rule derives `chosen({name}, {value})`, so nothing else can be chosen"
                ));
                return Err(error.help("state a default as a plain fact, or leave it out").into());
            }
        }
        if !chosen.is_empty() {
            world.extend(CHOSEN, chosen)?;
        }
        Ok(world)
    }

    /// An error, with the design that it came from.
    pub fn blame(&self, design: &[usize], error: Error) -> Error {
        let (values, chosen) = self.split(design);
        let chosen =
            chosen.into_iter().map(|(name, value)| Value::compound("chosen", [name, value]));
        let facts =
            Vec::from_iter(chosen.chain(self.edits.facts(&values)).map(|fact| fact.to_string()));
        error.note(&format!("with `{}`", facts.join("`, `")))
    }

    /// The error for a search that found no allowed design, given what the first one broke.
    pub fn all_forbidden(&self, refusal: Option<Error>) -> Error {
        let (knobs, fix) = (self.knobs(), "loosen the `never`, or add options that can meet it");
        let error = Diagnostic::error(match space::is_listed(&knobs) {
            true => format!("every one of the {} choices is forbidden", space::size(&knobs)),
            false => {
                format!("every one of the {} choices that were drawn is forbidden", space::DRAWS)
            }
        });
        let all = [Err::<(), _>(error.help(fix).into()), refusal.map_or(Ok(()), Err)];
        Error::all(all).expect_err("the first is an error")
    }
}
