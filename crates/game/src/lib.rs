//! Any timed rule program as a game: its positions, its best play, and many plays of it.
//!
//! A [`Game`] is a [`World`](ludolog_rules::World) whose rules use these names:
//!
//! | Relation | Meaning |
//! |---|---|
//! | `legal[n](Who, Move)` | What `Who` may do next. Everyone who has a legal move makes one, at the same time. |
//! | `chance[n](Die, Outcome, Weight)` | Optional. Each die rolls one outcome, in proportion to its weight. |
//! | `does[n](Who, Move)` | Supplied here, from `legal[n-1]` and `chance[n-1]`. |
//! | `over[n]` | The game has ended. |
//! | `score[n](Who, N)` | Read at the end. A player without one scores 0. |
//! | `prefer[n](Who, Move, Weight)` | Optional. A scripted player. |
//! | `show[n](X, Y, Text)` | Optional. The board. |
//! | `sees[n](Who, What)` | With `:- hidden`, all that `Who` is told. It makes that player's [`View`]. |
//!
//! While the body of a `:- settle` holds, nobody moves and the game goes on by itself.
//!
//! ```
//! use ludolog_game::{Explore, Game, Simulate, Solve};
//!
//! let game = Game::compile(
//!     ":- state heap(-> size).  :- state turn(-> who).
//!      other(ann, bob). other(bob, ann). heap[0](4). turn[0](ann).
//!      legal[n](P, take(K)) :- turn[n](P), heap[n](S), between(1, min(S, 2), K).
//!      heap[n](S - K) :- does[n](_, take(K)), heap[n-1](S).
//!      turn[n](Q) :- does[n](P, _), other(P, Q).
//!      over[n] :- heap[n](0).
//!      score[n](Q, 1) :- over[n], turn[n](P), other(P, Q).",
//! )?;
//! assert_eq!(game.explore(&Explore::default())?.positions, 8);
//! assert_eq!(game.solve(&Solve::default())?.best[0].to_string(), "take(1)");
//! let plays = game.simulate(&Simulate::new(100))?.finished()?;
//! assert_eq!(plays.players.iter().map(|player| player.wins).sum::<u64>(), 100);
//! # Ok::<(), ludolog_game::Error>(())
//! ```
//!
//! Limits, the seed, threads and the switch that cancels are the world's
//! [`Settings`](ludolog_rules::Settings).

// What plays a game.
mod cascades;
mod circuit;
mod draw;
mod engine;
mod memory;
mod names;
mod rules;
mod state;
mod trail;
mod trial;
mod view;

// What is asked of it.
mod cheapest;
mod estimate;
mod explore;
mod figures;
mod graph;
mod hidden;
mod judge;
mod kept;
mod known;
mod live;
mod log;
mod opponent;
mod plays;
mod policy;
mod position;
mod roles;
mod scoreboard;
mod search;
mod simulate;
mod solve;
mod spread;
mod tally;
mod test;
mod tune;
mod vary;
mod watch;
mod ways;
mod worker;

mod advice;
mod board;
mod options;
mod play;
mod players;
mod report;
mod setup;

pub use estimate::Estimate;
pub use explore::{Exploration, Explore, Stuck};
pub use figures::{Edge, Guesses, Length, MoveFigures, PlayerFigures, Simulation};
pub use kept::{Kept, Repeats};
pub use live::Choice;
pub use log::{Heading, Record};
pub use ludolog_rules::internal::compiled::RuleShare;
use ludolog_syntax::internal as term;
pub use ludolog_syntax::{Diagnostic, Error, ErrorKind, Result, Source, Value};
pub use opponent::Opponent;
pub use options::{Backend, Effort, Player, Search, Simulate};
pub use play::{Play, Violation};
pub use policy::Policy;
pub use position::Position;
pub use report::Report;
pub use setup::Game;
pub use solve::{Solution, Solve};
pub use spread::{Bar, Quantiles};
pub use state::{Chooser, State, Token, Turn};
pub use test::test;
pub use tune::{Aim, Contender, Reached, Tune, Tuned};
pub use vary::Vary;
pub use view::{Seen, View};
pub use watch::{EventFigures, MeasureFigures, Moment};

mod lang {
    pub use ludolog_rules::internal::*;
    pub use ludolog_rules::*;
}

/// What the other crates of ludolog need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::advice::warnings;
    pub use crate::board::lines as board_lines;
    pub use crate::draw::stir;
    pub use crate::estimate::{percent, rounded};
    pub use crate::names::RESERVED;
    pub use crate::play::label;
    pub use crate::report::one_script;
    pub use crate::simulate::expect_player;
    pub use crate::tune::search::search;
    pub use crate::tune::space::{Knob, Subject};
    pub use crate::tune::verdict::Effect;
    pub use crate::vary::Change;
}
