//! A game one move at a time, for a host: positions, their moves, and an opponent.

use super::engine::Engine;
use super::live::{Choice, Offer, Shared};
use super::options::Player;
use super::rules::Rules;
use super::search::{LONGEST_TRIAL, Search};
use super::setup::{Game, locked};
use super::{cascades, draw};
use crate::lang::compiled::Frame;
use crate::term::Instant;
use crate::{Diagnostic, Error, Result, Value};
use std::sync::{Arc, MutexGuard, OnceLock};
use std::time::Duration;

/// One moment of a game. It never changes, and cloning is cheap, so undoing is keeping the old one.
///
/// Two positions of one [`Game`] are equal when the same can happen from both.
///
/// ```
/// use ludolog_game::Game;
///
/// let game = Game::compile(
///     "legal[n](you, Door) :- member(Door, [left, right]).
///      over[n] :- does[n](_, _).
///      score[n](you, 5) :- does[n](you, right).",
/// )?;
/// let start = game.start()?;
/// assert_eq!(start.moves("you"), ["left".into(), "right".into()]);
/// let end = start.after([("you", "right")])?;
/// assert!(end.is_over() && end.scores()? == [("you".into(), 5.0)]);
/// # Ok::<(), ludolog_game::Error>(())
/// ```
#[derive(Clone)]
pub struct Position(Arc<Inner>);

struct Inner {
    game: Arc<Game>,
    frame: Frame,
    /// Packed when it is first compared.
    bytes: OnceLock<Vec<u8>>,
    tick: u64,
    /// For how many ticks its cascade has gone on.
    cascade: u64,
    offer: Arc<Offer>,
}

impl Game {
    /// The first position.
    pub fn start(&self) -> Result<Position> {
        let mut shared = locked(&self.shared);
        shared.engine.start(self.settings().seed)?;
        Position::of(Arc::new(self.clone()), &mut shared, 0)
    }
}

impl Position {
    fn of(game: Arc<Game>, shared: &mut Shared, cascade: u64) -> Result<Self> {
        let (offer, tick, frame) = (shared.offer()?, shared.engine.tick(), shared.engine.frame()?);
        Ok(Self(Arc::new(Inner { game, frame, bytes: OnceLock::new(), tick, cascade, offer })))
    }

    /// The game's engine, at this position.
    fn shared(&self) -> MutexGuard<'_, Shared> {
        let mut shared = locked(&self.0.game.shared);
        shared.engine.restore(&self.0.frame);
        shared
    }

    fn with_engine<T>(&self, work: impl FnOnce(&mut Rules) -> T) -> T {
        work(&mut self.shared().engine)
    }

    fn bytes(&self) -> &[u8] {
        self.0.bytes.get_or_init(|| {
            let mut bytes = Vec::new();
            self.shared().engine.pack(&mut bytes);
            bytes
        })
    }

    /// The number of its tick.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// Whether the game has ended.
    pub fn is_over(&self) -> bool {
        self.0.offer.turn.over
    }

    /// Whether a cascade goes on. Then no player moves, and [`after`](Self::after) takes only rolls.
    pub fn is_settling(&self) -> bool {
        self.0.offer.turn.settles
    }

    /// The players who move now, and then the dice. An ending and a dead end have none.
    pub fn choices(&self) -> &[Choice] {
        &self.0.offer.choices
    }

    /// One player's legal moves, in the total order.
    pub fn moves(&self, who: impl Into<Value>) -> &[Value] {
        self.place(&who.into()).map_or(&[], |at| &self.0.offer.choices[at].options)
    }

    fn place(&self, who: &Value) -> Option<usize> {
        self.0.offer.choices.iter().position(|choice| choice.who == *who)
    }

    /// The scores as they stand, of the players who have one.
    pub fn scores(&self) -> Result<Vec<(Value, f64)>> {
        self.with_engine(|engine| {
            let mut scores = Vec::new();
            engine.scores(&mut scores)?;
            Ok(scores.into_iter().map(|(who, score)| (engine.value(who), score)).collect())
        })
    }

    /// The facts of `show`, sorted: the column, the row and the text of each cell.
    pub fn board(&self) -> Result<Vec<[Value; 3]>> {
        self.with_engine(Rules::shown)
    }

    /// The facts that it carries into later ticks, sorted, such as `heap(a, 3)`. Whatever follows
    /// from those is left out.
    pub fn facts(&self) -> Vec<Value> {
        self.with_engine(|engine| engine.ticker.carried())
    }

    /// The position after one tick. Whoever has just one option may be left out.
    pub fn after<W: Into<Value>, M: Into<Value>>(
        &self,
        moves: impl IntoIterator<Item = (W, M)>,
    ) -> Result<Self> {
        let Inner { game, offer, tick, cascade, .. } = &*self.0;
        let Offer { turn, choices } = &**offer;
        if turn.is_last() {
            let why = if turn.over { "the game is over" } else { "nobody has a move" };
            return Err(Error::input(format!("no tick follows tick {tick}: {why}")));
        } else if turn.settles && *cascade == cascades::LONGEST {
            return Err(cascades::too_long(game.world().program()));
        }
        let mut picks = vec![None; choices.len()];
        for (who, what) in moves.into_iter().map(|(who, what)| (who.into(), what.into())) {
            let found = self
                .place(&who)
                .and_then(|at| Some((at, choices[at].options.binary_search(&what).ok()?)));
            let Some((at, pick)) = found else {
                return Err(Error::input(format!(
                    "`{what}` is not legal for `{who}` at tick {tick}"
                )));
            };
            if picks[at].replace(pick).is_some_and(|other| other != pick) {
                return Err(Error::input(format!("`{who}` has two moves at tick {tick}")));
            }
        }
        let pick = |(at, pick): (usize, Option<usize>)| {
            let chooser = &turn.choosers[at];
            let pick = pick.or((chooser.options.len() == 1).then_some(0));
            pick.map(|pick| chooser.options.start + pick).ok_or_else(|| {
                let error =
                    Diagnostic::error(format!("`{}` needs a move at tick {tick}", choices[at].who));
                error.help("`Position::choose` makes one, or rolls a die").into()
            })
        };
        let picks = picks.into_iter().enumerate().map(pick).collect::<Result<Vec<_>>>()?;
        game.go_on()?;
        let mut shared = self.shared();
        shared.engine.advance(turn, &picks)?;
        shared.engine.confirm()?;
        Self::of(game.clone(), &mut shared, if turn.settles { cascade + 1 } else { 0 })
    }

    /// The move that a player of some kind makes, or the outcome that a die rolls. It depends on
    /// the seed, the tick and the name, so one seed serves a whole play.
    pub fn choose(&self, who: impl Into<Value>, kind: Player, seed: u64) -> Result<Value> {
        let who = who.into();
        let (at, mut turn) = (self.seat(&who)?, self.0.offer.turn.clone());
        match kind {
            _ if turn.choosers[at].is_die => {}
            Player::Random => {}
            Player::Rules => {
                self.0.game.expect_prefer([kind].into_iter())?;
                self.with_engine(|engine| engine.prefer(&mut turn))?;
            }
            Player::Search(trials) => {
                let mut opponent = self.opponent(who, seed)?;
                opponent.think_for_trials(trials)?;
                return Ok(opponent.best().clone());
            }
        }
        let source = draw::Source::new(seed, 0, self.tick(), draw::chooser_key(&who));
        let weights = &turn.weights[turn.choosers[at].options.clone()];
        Ok(self.0.offer.choices[at].options[draw::weighted(weights, |n| source.below(0, n))]
            .clone())
    }

    fn seat(&self, who: &Value) -> Result<usize> {
        self.place(who)
            .ok_or_else(|| Error::input(format!("`{who}` has no move at tick {}", self.tick())))
    }

    /// Starts to search for a player's best move here.
    pub fn opponent(&self, who: impl Into<Value>, seed: u64) -> Result<Opponent> {
        let who = who.into();
        let (seat, mut engine) = (self.seat(&who)?, self.with_engine(|engine| engine.clone()));
        if self.0.offer.turn.choosers[seat].is_die {
            return Err(Error::input(format!("`{who}` is a die, so it has no best move")));
        }
        let seed = draw::stir(draw::stir(seed, self.tick()), draw::chooser_key(&who));
        let search = Search::new(&mut engine, &self.0.offer.turn, seed, LONGEST_TRIAL)?;
        Ok(Opponent { position: self.clone(), seat, engine, search })
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.game.shared, &other.0.game.shared) && self.bytes() == other.bytes()
    }
}

impl Eq for Position {}

impl std::hash::Hash for Position {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}

impl std::fmt::Debug for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Position");
        fields.field("tick", &self.tick()).field("choices", &self.choices()).finish_non_exhaustive()
    }
}

/// A search for one player's move, which can be given a little time in each frame.
///
/// It sees the whole position, but no roll to come. It can be sent to another thread.
pub struct Opponent {
    position: Position,
    seat: usize,
    engine: Rules,
    search: Search<Rules>,
}

impl Opponent {
    /// Goes on searching for this long. It looks at the clock after every tick that it plays, so it
    /// overruns by at most one. Without the feature `threads`, that tick may include making machine code.
    pub fn think(&mut self, budget: Duration) -> Result<()> {
        let started = Instant::now();
        self.think_while(|_| started.elapsed() < budget)
    }

    /// Goes on searching for so many more trial plays. The same seed then gives the same move.
    pub fn think_for_trials(&mut self, trials: u64) -> Result<()> {
        let goal = self.trials().saturating_add(trials);
        self.think_while(|done| done < goal)
    }

    fn think_while(&mut self, mut goes_on: impl FnMut(u64) -> bool) -> Result<()> {
        let Inner { game, offer, .. } = &*self.position.0;
        while offer.choices[self.seat].options.len() > 1 && goes_on(self.search.trials) {
            self.search.work(game, &mut self.engine)?;
        }
        Ok(())
    }

    /// How many trial plays it has finished. With only one legal move it needs none.
    pub fn trials(&self) -> u64 {
        self.search.trials
    }

    /// The best move so far. It is legal even before any thinking.
    pub fn best(&self) -> &Value {
        let Offer { turn, choices } = &*self.position.0.offer;
        let chooser = &turn.choosers[self.seat];
        &choices[self.seat].options[self.search.best(chooser) - chooser.options.start]
    }
}

impl std::fmt::Debug for Opponent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Opponent");
        fields.field("trials", &self.trials()).field("best", self.best()).finish_non_exhaustive()
    }
}
