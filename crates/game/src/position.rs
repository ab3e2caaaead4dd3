//! A game one move at a time, for a host: positions and their moves.

use super::engine::Engine;
use super::live::{Choice, Offer, Shared};
use super::options::Player;
use super::policy::Policy;
use super::rules::Rules;
use super::setup::{Game, locked};
use super::state::{State, Turn};
use super::trial::Passed;
use super::{cascades, draw};
use crate::lang::compiled::Frame;
use crate::{Diagnostic, Error, Result, Value};
use std::sync::{Arc, MutexGuard, OnceLock};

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
    link: Option<Arc<Link>>,
}

/// A position forgets the way to it once in so many ticks.
const LONGEST_CHAIN: u64 = 1_000;

/// The tick that led to a position, for a search to follow.
struct Link {
    before: Option<Arc<Link>>,
    /// The number of ticks from the start.
    count: u64,
    offer: Arc<Offer>,
    picks: Vec<usize>,
}

impl Game {
    /// The first position.
    pub fn start(&self) -> Result<Position> {
        let mut shared = locked(&self.shared);
        shared.engine.start(self.settings().seed)?;
        Position::of(Arc::new(self.clone()), &mut shared, 0, None)
    }

    /// A state at the first position, played by compiled ticks as a playtest is.
    pub fn state(&self) -> Result<impl State + use<>> {
        let mut rules = Rules::clone(&self.rules);
        rules.start(self.settings().seed).map(|()| rules)
    }
}

impl Position {
    fn of(
        game: Arc<Game>,
        shared: &mut Shared,
        cascade: u64,
        link: Option<Arc<Link>>,
    ) -> Result<Self> {
        let (offer, tick, frame) = (shared.offer()?, shared.engine.tick(), shared.engine.frame()?);
        Ok(Self(Arc::new(Inner {
            game,
            frame,
            bytes: OnceLock::new(),
            tick,
            cascade,
            offer,
            link,
        })))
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
            self.shared().engine.key(&mut bytes);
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
        let Inner { game, offer, tick, cascade, link, .. } = &*self.0;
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
        shared.engine.apply(turn, &picks)?;
        let count = link.as_ref().map_or(0, |link| link.count);
        let before = link.clone().filter(|_| !count.is_multiple_of(LONGEST_CHAIN));
        let link = Arc::new(Link { before, count: count + 1, offer: offer.clone(), picks });
        Self::of(game.clone(), &mut shared, if turn.settles { cascade + 1 } else { 0 }, Some(link))
    }

    /// The option that a die or a player who does not search draws.
    pub(super) fn draw(&self, seat: usize, kind: Player, seed: u64) -> Result<Value> {
        let (Choice { who, options, .. }, mut turn) = (&self.choices()[seat], self.turn().clone());
        if !turn.choosers[seat].is_die && kind != Player::Random {
            kind.policy(&[]).map_err(|error| error.note("`Position::follow` plays a policy"))?;
            self.0.game.expect_prefer([kind].into_iter())?;
            self.with_engine(|engine| engine.prefer(&mut turn))?;
        }
        let source = draw::Source::new(seed, 0, self.tick(), draw::chooser_key(who));
        let weights = &turn.weights[turn.choosers[seat].options.clone()];
        Ok(options[draw::weighted(weights, |n| source.below(0, n))].clone())
    }

    /// The move that a policy has for a player here.
    pub fn follow(&self, who: impl Into<Value>, policy: &Policy) -> Result<Value> {
        let Choice { who, options, .. } = &self.choices()[self.seat(&who.into())?];
        let pick = |engine: &mut Rules| policy.pick(engine, who, options);
        Ok(options[if options.len() > 1 { self.with_engine(pick)? } else { 0 }].clone())
    }

    /// A state of its own at this position.
    pub fn state(&self) -> impl State + use<> {
        self.engine()
    }

    pub(super) fn seat(&self, who: &Value) -> Result<usize> {
        self.place(who)
            .ok_or_else(|| Error::input(format!("`{who}` has no move at tick {}", self.tick())))
    }

    pub(super) fn game(&self) -> &Game {
        &self.0.game
    }

    pub(super) fn turn(&self) -> &Turn {
        &self.0.offer.turn
    }

    pub(super) fn engine(&self) -> Rules {
        self.with_engine(|engine| engine.clone())
    }

    /// The ticks that led here from an earlier position, or from the start, if those are known.
    pub(super) fn ticks_since(&self, earlier: Option<&Self>) -> Option<Vec<Passed>> {
        if earlier.is_some_and(|earlier| !Arc::ptr_eq(&earlier.0.game.shared, &self.0.game.shared))
        {
            return None;
        }
        let end = earlier.and_then(|earlier| earlier.0.link.as_ref()).map(Arc::as_ptr);
        let (mut link, mut ticks) = (self.0.link.as_ref(), Vec::new());
        while link.map(Arc::as_ptr) != end {
            let Link { before, count, offer, picks } = &**link?;
            ticks.push(Passed::new(&offer.turn, picks));
            link = before.as_ref();
            if link.is_none() && *count > 1 {
                return None;
            }
        }
        ticks.reverse();
        Some(ticks)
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
