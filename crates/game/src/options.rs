//! What plays a game, how its players choose, and what a simulation is asked for.

use crate::{Error, Result, Value};

/// What plays a game. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever of the others is quicker for the work in hand.
    #[default]
    Auto,
    /// The rules, compiled for the game's ticks. They play every game.
    Rules,
    /// A circuit, however short the work. A game that has none is an error.
    Circuit,
}

/// Reads `auto`, `rules` or `circuit`.
impl std::str::FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match &*text.trim().to_lowercase() {
            "auto" => Ok(Self::Auto),
            "rules" => Ok(Self::Rules),
            "circuit" => Ok(Self::Circuit),
            _ => Err(Error::input(format!(
                "`{text}` is no engine; they are `auto`, `rules` and `circuit`"
            ))),
        }
    }
}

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

/// What [`Game::simulate`](crate::Game::simulate) plays.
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
