//! Plays a game many times, and says what has become of its plays.

use super::figures::Simulation;
use super::log::{Reader, Record};
use super::options::{Backend, Player, Simulate};
use super::play::{Play, Violation, label};
use super::plays::{self, Failure, play_all};
use super::rules::Rules;
use super::setup::Game;
use super::tally::Tally;
use super::watch::Watch;
use super::worker::Job;
use crate::{Diagnostic, ErrorKind, Result, Value};

impl Game {
    /// Plays the game many times. The result depends on the world's seed, but not on its threads.
    ///
    /// A broken declaration, a limit or cancelling gives a result that says so. To have those as
    /// errors, call [`Simulation::finished`].
    pub fn simulate(&self, options: &Simulate) -> Result<Simulation> {
        self.simulate_to(options, None)
    }

    /// The same, and hands `log` each play in the order of their numbers. An error of `log` ends it.
    ///
    /// ```
    /// use ludolog_game::{Game, Heading, Simulate};
    ///
    /// let game = Game::compile(
    ///     "chance[0](die, Face, 1) :- between(1, 6, Face).  over[1].
    ///      score[n](you, Face) :- does[n](die, Face).",
    /// )?;
    /// let mut total = 0.0;
    /// let found = game.simulate_logged(&Simulate::new(8), |play| {
    ///     total += play.figures().filter(|it| *it.0 == Heading::Score("you".into())).map(|it| it.1).sum::<f64>();
    ///     Ok(())
    /// })?;
    /// assert_eq!(found.players[0].score.unwrap().mean, total / 8.0);
    /// # Ok::<(), ludolog_game::Error>(())
    /// ```
    pub fn simulate_logged(
        &self,
        options: &Simulate,
        mut log: impl FnMut(&Record) -> Result<()>,
    ) -> Result<Simulation> {
        self.simulate_to(options, Some(&mut log))
    }

    /// The play of a simulation that has this number, from 1. Few others are played for it.
    pub fn play_of(&self, options: &Simulate, number: u64) -> Result<Play> {
        if !(1..=options.plays).contains(&number) {
            let error = Diagnostic::error(format!("there is no play {number}"));
            return Err(error
                .note(format!("the plays are numbered from 1 to {}", options.plays))
                .into());
        }
        let (mut rules, watch) = self.prepare(options)?;
        self.check_players(options)?;
        let gates =
            if self.is_hidden() { [None, None] } else { self.gates_for(&mut rules, options)? };
        plays::replay(
            self,
            &Job { engine: &rules, options, watch: &watch, gates: &gates },
            number - 1,
        )
    }

    /// An engine that can read all that a simulation needs.
    pub(super) fn prepare(&self, options: &Simulate) -> Result<(Rules, Watch)> {
        self.expect_prefer(options.kinds())?;
        let mut rules = Rules::clone(&self.rules);
        for kind in options.kinds() {
            kind.search().map(|search| self.read_estimate(&mut rules, &search)).transpose()?;
        }
        let watch = Watch::new(self, &mut rules, options)?;
        Ok((rules, watch))
    }

    /// Counts the plays, and says what has played them.
    pub(super) fn count_plays(
        &self,
        (rules, watch): (&mut Rules, &Watch),
        options: &Simulate,
        log: Option<&mut Reader>,
    ) -> Result<(&'static str, (Tally, Option<Failure>))> {
        if log.is_none()
            && let Some(played) = self.simulate_circuit(rules, options, watch)?
        {
            return Ok(("circuit", played));
        }
        let gates = match self.names.is_hidden {
            true => self.without_circuit("it is hidden").map(|()| [None, None])?,
            false => self.gates_for(rules, options)?,
        };
        let has_gates = gates.iter().any(Option::is_some);
        if log.is_some() && !has_gates && self.backend == Backend::Circuit {
            self.notify(Diagnostic::warning(
                "a circuit keeps no log, so the rule engine plays the same plays",
            ));
        }
        let played = play_all(self, &Job { engine: rules, options, watch, gates: &gates }, log);
        Ok((if has_gates { "circuit" } else { "rules" }, played))
    }

    fn simulate_to(&self, options: &Simulate, log: Option<&mut Reader>) -> Result<Simulation> {
        let (mut rules, watch) = self.prepare(options)?;
        self.check_players(options)?;
        let (engine, (mut tally, mut failure)) =
            self.count_plays((&mut rules, &watch), options, log)?;
        if failure.is_none() {
            self.warn_of_players(&tally);
            self.warn(watch.unseen(&tally.sightings).into_iter().filter(|_| options.plays > 0));
            let job = Job { engine: &rules, options, watch: &watch, gates: &[None, None] };
            let fetched =
                tally.notable.fetch(options.keep, |number| plays::replay(self, &job, number));
            let checked = fetched.and_then(|()| watch.expect_few(&tally.sightings));
            failure = checked.err().map(Failure::of_run);
        }
        if tally.sightings.is_crowded || watch.expect_few(&tally.sightings).is_err() {
            tally.sightings = Default::default();
        }
        let mut simulation = self.judge(tally, options, &watch, engine);
        // A game without an end repeats itself by design.
        simulation.repeats.take_if(|_| self.names.over.is_none());
        match failure {
            Some(Failure { number, error, play, .. }) if error.kind() == ErrorKind::Violation => {
                // How many other plays were done by then depends on the threads.
                simulation = self.judge(Tally::default(), options, &watch, engine);
                let error = error.note(&format!("in play {} of the simulation", number + 1));
                simulation.violation = Some(Violation { error, play });
            }
            Some(Failure { error, .. }) => match error.kind() {
                ErrorKind::Limit | ErrorKind::Cancelled => simulation.stopped = Some(error),
                _ => return Err(error),
            },
            None => {
                let known: Vec<_> = simulation.players.iter().map(|p| p.who.clone()).collect();
                let named = options.players.iter().filter(|_| options.plays > 0);
                named.into_iter().try_for_each(|(who, _)| expect_player(who, &known))?;
            }
        }
        Ok(simulation)
    }

    pub(super) fn expect_prefer(&self, mut kinds: impl Iterator<Item = Player>) -> Result<()> {
        if self.names.prefer.is_none() && kinds.any(|kind| kind == Player::Rules) {
            let error =
                Diagnostic::error("a `rules` player follows `prefer`, and this game has none");
            return Err(error.help("add `prefer[n](Who, Move, Weight) :- …`").into());
        }
        Ok(())
    }
}

/// Fails unless `who` is among the players that have been met.
#[doc(hidden)]
pub fn expect_player(who: &Value, known: &[Value]) -> Result<()> {
    if known.contains(who) {
        return Ok(());
    }
    let names: Vec<_> = known.iter().map(label).collect();
    let error = Diagnostic::error(format!("no play has a player `{}`", label(who)));
    let error = error.note(format!("the players are `{}`", names.join("`, `")));
    Err(error.suggest(&label(who), names.iter().map(String::as_str)).into())
}
