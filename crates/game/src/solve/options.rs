//! What solving is asked for, and what it finds.

use crate::Value;
use crate::graph::DEFAULT_POSITIONS;
use crate::options::Player;
use crate::play::ByPlayer;
use crate::policy::Policy;
use serde::{Serialize, Serializer};

/// How [`Game::solve`](crate::Game::solve) works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solve {
    /// Ends every play after so many ticks, with the scores as they stand.
    pub ticks: Option<u64>,
    /// The most positions to keep. 2,000,000 by default. All other work is in proportion.
    pub max_positions: u64,
    /// These players are fixed: they play at random, by `prefer` or by a policy, and the others
    /// answer them as well as they can. Of two entries for one, the last stands.
    pub players: Vec<(Value, Player)>,
    /// Fixes all others too.
    pub others: Option<Player>,
    /// Those that [`Player::Policy`] refers to.
    pub policies: Vec<Policy>,
    /// Whether to make [`Solution::policy`].
    pub policy: bool,
    /// With secrets or simultaneous moves, the [exploitability](Solution::exploitability) at which
    /// it stops. By default that is a ten-thousandth of the spread of the scores.
    pub within: Option<f64>,
}

impl Default for Solve {
    fn default() -> Self {
        let (ticks, players, others, policies) = Default::default();
        Self {
            ticks,
            max_positions: DEFAULT_POSITIONS,
            players,
            others,
            policies,
            policy: false,
            within: None,
        }
    }
}

impl Solve {
    /// How a player chooses, if it is fixed.
    pub fn player(&self, who: &Value) -> Option<Player> {
        self.players.iter().rfind(|(other, _)| other == who).map(|entry| entry.1).or(self.others)
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = Player> {
        self.players.iter().map(|entry| entry.1).chain(self.others)
    }
}

/// What [`Game::solve`](crate::Game::solve) found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// Each player's expected score under best play, in the total order of the players.
    #[serde(serialize_with = "by_player")]
    pub values: Vec<(Value, f64)>,
    /// The first moves that keep those values and, where any does, bring the end nearer. Where
    /// best play is a mix, they are the moves in it.
    pub best: Vec<Value>,
    /// The share of each of those in that mix, if there is one. JSON leaves out an empty list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mix: Vec<f64>,
    /// With secrets or simultaneous moves, what the free players together would gain by each
    /// answering the other as well as possible. Neither one's value is further from the truth.
    /// There is none if no free player has a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exploitability: Option<f64>,
    /// In such a game, the number of views in which a free player has a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub views: Option<u64>,
    /// How far a value can be from the truth, rounding aside. It is 0 unless dice can lead back to a
    /// position, and at most a millionth of the spread of the scores. JSON leaves out 0.
    #[serde(skip_serializing_if = "is_default")]
    pub error: f64,
    /// Whether best play can go on for ever. JSON leaves out `false`.
    #[serde(skip_serializing_if = "is_default")]
    pub endless: bool,
    /// The share of plays that [`Solve::ticks`] cuts off under best play. JSON leaves out 0.
    #[serde(skip_serializing_if = "is_default")]
    pub cut_off: f64,
    /// Whose moves are `best`. Nobody's, if no free player moves at the start.
    #[serde(skip)]
    pub mover: Option<Value>,
    /// How many positions were visited. Depth first, some count several times, and how often
    /// depends on the engine.
    #[serde(skip)]
    pub positions: u64,
    /// If it was asked for: a best move in every position that a free player can come to by such
    /// moves, whatever another free one does. With secrets or simultaneous moves, a mix for every view.
    #[serde(skip)]
    pub policy: Option<Policy>,
    /// Whether the worth of a draw had a say.
    #[serde(skip)]
    pub(super) may_stay: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn by_player<S: Serializer>(values: &[(Value, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    ByPlayer(values.iter().map(|(who, value)| (who, value))).serialize(serializer)
}
