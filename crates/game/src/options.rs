//! What plays a game, how its players choose, and what a simulation is asked for.

use crate::policy::Policy;
use crate::{Error, Result, Value};
use std::collections::BTreeSet;
use std::fmt::{Display, Formatter};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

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
    /// The same, with options.
    Searching(Search),
    /// As the policy at this place in [`Simulate::policies`] or [`Solve::policies`](crate::Solve::policies) says.
    Policy(usize),
}

/// How much a search does for one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// So many trial plays. One seed then gives the same move on any machine.
    Trials(u64),
    /// As many as fit into this time, so no result can be repeated.
    Time(Duration),
}

/// How a search goes. It reads as in `search:500,depth=40,estimate=lead` or `search:50ms,trials=random`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search {
    /// 1,000 trials by default.
    pub effort: Effort,
    /// Whether the players in a trial mostly follow `prefer`, if the game has it. They do by default.
    pub follows_prefer: bool,
    /// A trial stops after so many ticks, not counting cascades, and otherwise after 1,000.
    pub depth: Option<u64>,
    /// The relation `NAME[n](Who, N)` that is read in place of `score` where a trial stops before the end.
    pub estimate: Option<&'static str>,
}

impl Default for Search {
    fn default() -> Self {
        Self { effort: Effort::Trials(1_000), follows_prefer: true, depth: None, estimate: None }
    }
}

/// Keeps each name once, so that a [`Player`] can be copied.
fn kept(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(name).copied().unwrap_or_else(|| String::from(name).leak());
    names.insert(name);
    name
}

impl std::str::FromStr for Search {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.split(',').map(str::trim);
        let first = parts.next().unwrap_or_default().to_lowercase();
        let amount = first
            .strip_prefix("search")
            .and_then(|rest| rest.trim().strip_prefix(':'))
            .unwrap_or_default()
            .trim();
        let time = |unit: &str, seconds: f64| {
            let count: f64 = amount.strip_suffix(unit)?.trim().parse().ok()?;
            Duration::try_from_secs_f64(count * seconds).ok().filter(|time| !time.is_zero())
        };
        let trials = amount.parse().ok().filter(|&trials| trials > 0).map(Effort::Trials);
        let Some(effort) = trials.or(time("ms", 1e-3).or(time("s", 1.0)).map(Effort::Time)) else {
            return Err(Error::input(format!(
                "`{text}` is no kind of player; the kinds are `random`, `rules` and, for N from 1, `search:N` or `search:Nms`"
            )));
        };
        let mut search = Self { effort, ..Self::default() };
        for part in parts {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            match (&*name.trim().to_lowercase(), &*value.trim().to_lowercase()) {
                ("trials", "random") => search.follows_prefer = false,
                ("trials", "rules") => search.follows_prefer = true,
                ("depth", ticks) if let Ok(ticks @ 1..) = ticks.parse() => {
                    search.depth = Some(ticks)
                }
                ("estimate", name) if !name.is_empty() => {
                    search.estimate = Some(kept(value.trim()))
                }
                _ => {
                    return Err(Error::input(format!(
                        "`{part}` is no option of a search; they are `trials=random`, `trials=rules`, `estimate=NAME` and, for N from 1, `depth=N`"
                    )));
                }
            }
        }
        Ok(search)
    }
}

impl Display for Search {
    fn fmt(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
        match self.effort {
            Effort::Trials(trials) => write!(f, "search:{trials}")?,
            Effort::Time(time) => write!(f, "search:{}ms", time.as_nanos() as f64 / 1e6)?,
        }
        f.write_str(if self.follows_prefer { "" } else { ",trials=random" })?;
        self.depth.iter().try_for_each(|depth| write!(f, ",depth={depth}"))?;
        self.estimate.iter().try_for_each(|name| write!(f, ",estimate={name}"))
    }
}

impl Player {
    /// How it searches, if it does.
    pub fn search(self) -> Option<Search> {
        match self {
            Self::Search(trials) => {
                Some(Search { effort: Effort::Trials(trials), ..Search::default() })
            }
            Self::Searching(search) => Some(search),
            _ => None,
        }
    }

    /// Its policy among some, if it plays one.
    pub(super) fn policy(self, policies: &[Policy]) -> Result<Option<&Policy>> {
        let Self::Policy(at) = self else { return Ok(None) };
        let missing = || {
            Error::input(format!(
                "there is no policy number {at} among the {} that were given",
                policies.len()
            ))
        };
        policies.get(at).ok_or_else(missing).map(Some)
    }
}

/// Reads `random`, `rules` or a [`Search`].
impl std::str::FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match &*text.trim().to_lowercase() {
            "random" => Self::Random,
            "rules" => Self::Rules,
            _ => match text.parse()? {
                Search {
                    effort: Effort::Trials(trials),
                    follows_prefer: true,
                    depth: None,
                    estimate: None,
                } => Self::Search(trials),
                search => Self::Searching(search),
            },
        })
    }
}

impl Display for Player {
    fn fmt(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Random => f.write_str("random"),
            Self::Rules => f.write_str("rules"),
            Self::Search(trials) => write!(f, "search:{trials}"),
            Self::Searching(search) => search.fmt(f),
            Self::Policy(_) => f.write_str("policy"),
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
    /// Those that [`Player::Policy`] refers to.
    pub policies: Vec<Policy>,
    /// Whether to count each move.
    pub moves: bool,
    /// Timed relations, as `name` or `name/arity`, of which each fact is counted.
    pub events: Vec<String>,
    /// Timed relations whose last column is a number, which is followed for each key.
    pub measures: Vec<String>,
    /// A timed relation of one whole number, which tells time and length in place of the ticks.
    pub clock: Option<String>,
    /// Whether to keep the shortest, the longest and an unfinished play.
    pub keep: bool,
    /// Players who count even if they have no move and no score.
    pub(crate) seats: Vec<Value>,
}

impl Simulate {
    /// So many plays by random players.
    pub fn new(plays: u64) -> Self {
        let (players, others, policies, moves, events, measures, clock, keep, seats) =
            Default::default();
        Self {
            plays,
            ticks: 10_000,
            players,
            others,
            policies,
            moves,
            events,
            measures,
            clock,
            keep,
            seats,
        }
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
