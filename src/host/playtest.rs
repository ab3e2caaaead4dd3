//! The four playtests, from named options to what the command line prints.

use super::options::{Options, read};
use super::{WORDS, combined, runs, seats, value_of};
use crate::game::{Aim, Explore, Game, Report, Simulate, Solve, Tune};
use crate::output::game::varied::{Row, Varied};
use crate::output::game::{explore, solve, tune};
use crate::{Diagnostic, Error, Result, Source};
use serde_json::{Map, Value as Json, json};
use std::io::Write;

/// A kind of playtest. All take `engine` and the [settings](Options::apply), and these options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verb {
    /// `goal`, `first`, `cost`, `ticks`, `max_positions`, `vary`
    Explore,
    /// `players`, `others`, `policy`, `within`, `ticks`, `max_positions`, `vary`
    Solve,
    /// `plays`, `players`, `others`, `ticks`, `clock`, `moves`, `events`, `measures`, `vary`, `title`
    Simulate,
    /// `plays`, `players`, `others`, `ticks`, `clock`, `vary`, `best_for`, `even`, `aims`
    Tune,
}

impl std::str::FromStr for Verb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = ["explore", "solve", "simulate", "tune"];
        let at = names.iter().position(|name| *name == text).ok_or_else(|| {
            let error = Diagnostic::error(format!("`{text}` is no playtest"));
            error.help(format!("they are `{}`", names.join("`, `")))
        })?;
        Ok([Self::Explore, Self::Solve, Self::Simulate, Self::Tune][at])
    }
}

/// What a playtest found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// What the command prints with the format `json`. `solve` adds its `policy`, if asked to.
    pub json: Json,
    /// What it prints for a person, if a report was asked for.
    pub text: String,
    /// The page of a simulation, likewise.
    pub html: Option<String>,
    /// The broken declaration, the limit or the cancelling for which the command would then fail.
    pub ended: Option<Error>,
}

/// Playtests a game. With `report`, the findings have their text, and those of a simulation a page.
pub fn playtest(game: &Game, verb: Verb, mut options: Options, report: bool) -> Result<Findings> {
    let settings = options.take_settings(game.world().settings())?;
    let mut game = settings.map_or_else(|| Ok(game.clone()), |settings| game.under(settings))?;
    if let Some(engine) = options.take::<String>("engine")? {
        game = game.with_backend(engine.parse()?);
    }
    let asked = Asked { game, vary: options.texts("vary")?, report };
    match verb {
        Verb::Explore => asked.explore(options),
        Verb::Solve => asked.solve(options),
        Verb::Simulate => asked.simulate(options),
        Verb::Tune => asked.tune(options),
    }
}

struct Asked {
    game: Game,
    vary: Vec<String>,
    report: bool,
}

impl Asked {
    fn findings(
        &self,
        json: Json,
        ended: Option<Error>,
        describe: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Findings> {
        let mut text = Vec::new();
        if self.report {
            describe(&mut text)?;
        }
        Ok(Findings { json, text: String::from_utf8_lossy(&text).into(), html: None, ended })
    }

    fn varied<T: serde::Serialize>(
        &self,
        runs: &Varied<T>,
        ended: fn(&T) -> Option<Error>,
        compare: impl FnOnce(&[Row<T>], &mut dyn Write) -> Result<()>,
    ) -> Result<Findings> {
        let json = runs.json(|error| error.reword(WORDS));
        self.findings(json, runs.ended(ended).err(), |out| {
            runs.rows().map_or(Ok(()), |rows| compare(&rows, out))
        })
    }

    fn explore(&self, mut options: Options) -> Result<Findings> {
        let mut asked = Explore::default();
        asked.goal = options.take::<String>("goal")?.map(|goal| Source::new("<goal>", goal));
        (asked.cost, asked.ticks) = (options.take("cost")?, options.take("ticks")?);
        options.set("first", &mut asked.first)?;
        options.set("max_positions", &mut asked.max_positions)?;
        options.finish()?;
        if let Some(vary) = &combined(&self.vary)? {
            let runs = Varied { vary, runs: self.game.explore_each(vary, &asked) };
            return self
                .varied(&runs, explore::ended, |rows, out| explore::compare(rows, &asked, out));
        }
        let found = self.game.explore(&asked)?;
        self.findings(json!(found), explore::ended(&found), |out| explore::describe(&found, out))
    }

    fn solve(&self, mut options: Options) -> Result<Findings> {
        let mut asked = Solve::default();
        (asked.players, asked.others, asked.policies) = seats::take(&mut options, &self.game)?;
        (asked.within, asked.ticks) = (options.take("within")?, options.take("ticks")?);
        options.set("policy", &mut asked.policy)?;
        options.set("max_positions", &mut asked.max_positions)?;
        options.finish()?;
        if let Some(vary) = &combined(&self.vary)? {
            if asked.policy {
                return Err(Error::input("a `policy` is that of one game, so nothing can `vary`"));
            }
            let runs = Varied { vary, runs: self.game.solve_each(vary, &asked) };
            return self.varied(&runs, |_| None, |rows, out| solve::compare(rows, &asked, out));
        }
        let found = self.game.solve(&asked)?;
        let mut json = json!(found);
        if let Some(policy) = &found.policy {
            json["policy"] = seats::policy_json(policy);
        }
        self.findings(json, None, |out| solve::describe(&found, &asked, out))
    }

    fn simulate(&self, mut options: Options) -> Result<Findings> {
        let mut asked = plays(&mut options, &self.game, 1_000)?;
        (asked.events, asked.measures) = (options.texts("events")?, options.texts("measures")?);
        let moves = options.take("moves")?.unwrap_or(false);
        let title = options.take::<String>("title")?.unwrap_or_else(|| "Playtest".into());
        options.finish()?;
        (asked.moves, asked.keep) = (moves || self.report, self.report);
        let (vary, mut page) = (combined(&self.vary)?, self.report.then(|| Report::new(title)));
        let mut runs =
            runs::play(&self.game, vary.as_ref(), page.as_mut(), |it| it.simulate(&asked))?;
        runs.iter_mut().filter(|_| !moves).for_each(|run| run.found.moves.clear());
        let last = &runs[runs.len() - 1].found;
        let broken = last.violation.as_ref();
        let ended = broken.map(|it| it.error.clone()).or(last.stopped.clone());
        let findings = self.findings(runs::json(&runs), ended, |out| match broken {
            Some(violation) => Ok(write!(out, "{}", violation.play)?),
            None => runs::describe(&runs, out),
        })?;
        Ok(Findings { html: page.filter(|_| broken.is_none()).map(|it| it.html()), ..findings })
    }

    fn tune(&self, mut options: Options) -> Result<Findings> {
        let mut asked = Tune::new(Aim::Even, 0);
        asked.simulate = plays(&mut options, &self.game, 100_000)?;
        asked.vary = Error::all(self.vary.iter().map(|text| text.parse()))?;
        asked.aims =
            Vec::from_iter(options.take::<String>("best_for")?.map(|it| Aim::For(value_of(&it))));
        if options.take("even")? == Some(true) {
            asked.aims.push(Aim::Even);
        }
        for (name, value) in options.take::<Map<_, _>>("aims")?.unwrap_or_default() {
            asked.aims.push(Aim::Near(name, read("aims", value)?));
        }
        options.finish()?;
        if asked.aims.is_empty() {
            return Err(Error::input("say what to aim at, with `best_for`, `even` or `aims`"));
        }
        let found = self.game.tune(&asked)?;
        self.findings(json!(found), None, |out| tune::describe(&found, &asked, out))
    }
}

/// The options that say how the plays go.
fn plays(options: &mut Options, game: &Game, usual: u64) -> Result<Simulate> {
    let mut asked = Simulate::new(options.take("plays")?.unwrap_or(usual));
    if asked.plays == 0 {
        return Err(Error::input("`plays` takes a whole number from 1, not 0"));
    }
    let (players, others, policies) = seats::take(options, game)?;
    (asked.players, asked.others, asked.policies) = (players, others.unwrap_or_default(), policies);
    asked.clock = options.take("clock")?;
    options.set("ticks", &mut asked.ticks).map(|()| asked)
}
