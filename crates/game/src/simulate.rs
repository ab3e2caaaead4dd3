//! Plays a game many times, and says what has become of its plays.

use super::figures::Simulation;
use super::options::{Player, Simulate};
use super::play::{Violation, label};
use super::plays::{Failure, play_all};
use super::rules::Rules;
use super::setup::Game;
use super::tally::Tally;
use crate::{Diagnostic, ErrorKind, Result, Value};

impl Game {
    /// Plays the game many times. The result depends on the world's seed, but not on its threads.
    ///
    /// A broken declaration, a limit or cancelling gives a result that says so. To have those as
    /// errors, call [`Simulation::finished`].
    pub fn simulate(&self, options: &Simulate) -> Result<Simulation> {
        self.expect_prefer(options.kinds())?;
        let mut rules = Rules::clone(&self.rules);
        for kind in options.kinds() {
            kind.search().map(|search| self.read_estimate(&mut rules, &search)).transpose()?;
        }
        self.check_players(options)?;
        let (engine, (tally, failure)) = match self.simulate_circuit(&mut rules, options)? {
            Some(played) => ("circuit", played),
            None => {
                let gates = match self.names.is_hidden {
                    true => self.without_circuit("it is hidden").map(|()| [None, None])?,
                    false => self.gates_for(&mut rules, options)?,
                };
                let engine = if gates.iter().any(Option::is_some) { "circuit" } else { "rules" };
                (engine, play_all(self, rules, options, &gates))
            }
        };
        if failure.is_none() {
            self.warn_of_players(&tally);
        }
        let mut simulation = self.judge(tally, options, engine);
        match failure {
            Some(Failure { number, error, play, .. }) if error.kind() == ErrorKind::Violation => {
                // How many other plays were done by then depends on the threads.
                simulation = self.judge(Tally::default(), options, engine);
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
