//! What a simulation is asked for, and what becomes of its plays.

use super::figures::Simulation;
use super::play::{Violation, label};
use super::plays::{Failure, play_all};
use super::rules::Rules;
use super::setup::Game;
use super::tally::Tally;
use crate::{Diagnostic, Error, ErrorKind, Result, Value};

/// How a player chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Player {
    /// Each legal move is equally likely.
    #[default]
    Random,
    /// Each is as likely as the sum of its weights in `prefer`. If none has any, as `Random`.
    Rules,
    /// Monte Carlo tree search with so many trial plays for each move.
    Search(u64),
}

/// Reads `random`, `rules` or `search:N`.
impl std::str::FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        match (&*lower, lower.strip_prefix("search:").and_then(|count| count.trim().parse().ok())) {
            ("random", _) => Ok(Self::Random),
            ("rules", _) => Ok(Self::Rules),
            (_, Some(trials @ 1..)) => Ok(Self::Search(trials)),
            _ => Err(Error::input(format!(
                "`{text}` is no kind of player; the kinds are `random`, `rules` and, for N from 1, `search:N`"
            ))),
        }
    }
}

impl std::fmt::Display for Player {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Random => f.write_str("random"),
            Self::Rules => f.write_str("rules"),
            Self::Search(trials) => write!(f, "search:{trials}"),
        }
    }
}

/// What [`Game::simulate`] plays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulate {
    /// How many plays.
    pub plays: u64,
    /// A play that has not ended after so many ticks, not counting cascades, is unfinished. 10,000 by default.
    pub ticks: u64,
    /// How these players choose. Of two entries for one, the last stands.
    pub players: Vec<(Value, Player)>,
    /// How all others do. At random, by default.
    pub others: Player,
    /// Whether to count each move.
    pub moves: bool,
}

impl Simulate {
    /// So many plays by random players.
    pub fn new(plays: u64) -> Self {
        Self { plays, ticks: 10_000, players: Vec::new(), others: Player::Random, moves: false }
    }

    /// How a player chooses.
    pub fn player(&self, who: &Value) -> Player {
        self.players.iter().rfind(|(other, _)| other == who).map_or(self.others, |entry| entry.1)
    }

    #[doc(hidden)]
    pub fn kinds(&self) -> impl Iterator<Item = Player> {
        self.players.iter().map(|entry| entry.1).chain([self.others])
    }
}

impl Game {
    /// Plays the game many times. The result depends on the world's seed, but not on its threads.
    ///
    /// A broken declaration, a limit or cancelling gives a result that says so. To have those as
    /// errors, call [`Simulation::finished`].
    pub fn simulate(&self, options: &Simulate) -> Result<Simulation> {
        self.expect_prefer(options.kinds())?;
        self.warn_of_seen_rolls(options.kinds());
        let mut rules = Rules::clone(&self.rules);
        let (engine, (tally, failure)) = match self.simulate_circuit(&mut rules, options)? {
            Some(played) => ("circuit", played),
            None => ("rules", play_all(self, rules, options)),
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
