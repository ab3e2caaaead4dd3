//! What an algorithm needs of a game: who moves, a way to go on and back, the scores and a key.

use crate::{Result, Value};
use std::ops::Range;

/// A state's name for a player, a die, a move or an outcome. [`State::value`] says what it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token(pub(crate) u32);

/// A player who has a move, or a die that is rolled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Chooser {
    /// Its name.
    pub who: Token,
    /// Whether it is a die.
    pub is_die: bool,
    /// Its places in [`Turn::options`], at least one.
    pub options: Range<usize>,
}

/// What a position offers. An ending offers nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Turn {
    /// Whether the game has ended.
    pub over: bool,
    /// Whether a cascade goes on. Then no player chooses, and a tick follows even without dice.
    pub settles: bool,
    /// The players and then the dice, each in the total order.
    pub choosers: Vec<Chooser>,
    /// The moves or outcomes of each chooser, in the total order.
    pub options: Vec<Token>,
    /// One for each option: more than 0 for an outcome, and 1 for a move.
    pub weights: Vec<f64>,
}

impl Turn {
    /// Makes it offer nothing.
    #[inline]
    pub(crate) fn clear(&mut self) {
        (self.over, self.settles) = (false, false);
        self.choosers.clear();
        self.options.clear();
        self.weights.clear();
    }

    /// Whether no tick can follow: this is an ending or a dead end.
    pub fn is_last(&self) -> bool {
        self.choosers.is_empty() && !self.settles
    }

    /// The number of ways to pick an option for each chooser, unless it is too large to count.
    pub fn combinations(&self) -> Option<u32> {
        let mut counts = self.choosers.iter().map(|chooser| u32::try_from(chooser.options.len()));
        counts.try_fold(1_u32, |product, count| product.checked_mul(count.ok()?))
    }

    /// Sets `picks` to one of the combinations. The last chooser's option changes fastest.
    pub fn combination(&self, number: u32, picks: &mut Vec<usize>) {
        let mut rest = number as usize;
        picks.clear();
        for Chooser { options, .. } in self.choosers.iter().rev() {
            // Dividing is slow, and mostly needless.
            let count = options.len();
            let (more, own) = if rest < count { (0, rest) } else { (rest / count, rest % count) };
            picks.push(options.start + own);
            rest = more;
        }
        picks.reverse();
    }

    /// Who does what, when each chooser takes the option at its place in `picks`.
    pub fn done(&self, picks: &[usize]) -> impl Iterator<Item = (Token, Token)> {
        self.choosers.iter().zip(picks).map(|(chooser, &pick)| (chooser.who, self.options[pick]))
    }
}

/// A game at one position, which changes in place. It makes no [`Value`] unless it is asked to, so
/// it is the quick way to write a player or an analysis of your own.
///
/// After an error it is at no position, until it is [restored](Self::restore).
///
/// ```
/// use ludolog_game::{Game, Result, State, Turn};
///
/// /// The number of ways in which a game can go.
/// fn plays(state: &mut impl State) -> Result<u64> {
///     let (mut turn, mut picks, mut count) = (Turn::default(), Vec::new(), 0);
///     state.turn(&mut turn)?;
///     if turn.is_last() {
///         return Ok(1);
///     }
///     let here = state.frame()?;
///     for number in 0..turn.combinations().expect("there are few") {
///         turn.combination(number, &mut picks);
///         state.apply(&turn, &picks)?;
///         count += plays(state)?;
///         state.restore(&here);
///     }
///     Ok(count)
/// }
///
/// let game = Game::compile(
///     ":- state at(-> step).  at[0](0).
///      legal[n](you, Stride) :- between(1, 2, Stride).
///      at[n](S + Stride) :- does[n](you, Stride), at[n-1](S).
///      over[n] :- at[n](S), S >= 5.",
/// )?;
/// assert_eq!(plays(&mut game.state()?)?, 13);
/// # Ok::<(), ludolog_game::Error>(())
/// ```
pub trait State: Clone + Send {
    /// A position to come back to. It serves the state that made it, and later clones of that.
    type Frame: Clone + Send;

    /// The number of the current tick.
    fn tick(&self) -> u64;
    /// Sets `turn` to what this position offers.
    fn turn(&mut self, turn: &mut Turn) -> Result<()>;
    /// Plays a tick. `picks` has a place in [`Turn::options`] for each chooser of this position's turn.
    fn apply(&mut self, turn: &Turn, picks: &[usize]) -> Result<()>;
    /// Sets `scores` to those that stand, in the total order of the players who have one.
    fn scores(&mut self, scores: &mut Vec<(Token, f64)>) -> Result<()>;
    /// Sets `bytes` to some that are equal, for this state, exactly when its positions are.
    fn key(&mut self, bytes: &mut Vec<u8>);
    /// What one of its tokens stands for.
    fn value(&self, token: Token) -> Value;
    /// This position.
    fn frame(&mut self) -> Result<Self::Frame>;
    /// Goes to a position.
    fn restore(&mut self, frame: &Self::Frame);
}
