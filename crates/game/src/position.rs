//! A game one move at a time, for a host: positions and their moves.

use super::engine::Engine;
use super::live::{Choice, Holder, Offer, Shared};
use super::options::Player;
use super::policy::Policy;
use super::rules::Rules;
use super::setup::Game;
use super::state::{State, Token, Turn};
use super::trail::Trail;
use super::trial::Passed;
use super::view::{Told, View};
use super::{cascades, draw};
use crate::lang::compiled::Frame;
use crate::{Diagnostic, Error, Result, Value};
use rustc_hash::FxHashSet;
use std::sync::{Arc, MutexGuard, OnceLock};

/// One moment of a game. It never changes, and cloning is cheap, so undoing is keeping the old one.
///
/// Two positions of one [`Game`] are equal when the same can happen from both.
///
/// Inside one of its game's own host predicates its methods fail, and those that cannot fail panic.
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
    sees: Box<[(Token, Token)]>,
    way: Trail<Link>,
}

/// Unless its game is hidden, a position forgets the way to it once in so many ticks.
const LONGEST_CHAIN: u64 = 1_000;

/// A tick on the way to a position: what the one before it offered and told, and what was picked.
struct Link {
    /// The number of ticks from the start.
    count: u64,
    offer: Arc<Offer>,
    sees: Box<[(Token, Token)]>,
    picks: Vec<usize>,
}

impl Holder for Inner {
    fn frame(&self) -> &Frame {
        &self.frame
    }

    fn tokens(&self, met: &mut FxHashSet<usize>, tokens: &mut Vec<Token>) {
        let links = self.way.back().map(|it| it.0);
        let links = links.take_while(|&link| met.insert(std::ptr::from_ref(link).addr()));
        let earlier = links.map(|link| (&link.offer, &link.sees));
        for (offer, sees) in earlier.chain([(&self.offer, &self.sees)]) {
            tokens.extend(offer.turn.choosers.iter().map(|chooser| chooser.who));
            tokens.extend(&offer.turn.options);
            tokens.extend(sees.iter().flat_map(|&(who, what)| [who, what]));
        }
    }
}

impl Game {
    /// The first position.
    pub fn start(&self) -> Result<Position> {
        let mut shared = self.live()?;
        shared.engine.start(self.settings().seed)?;
        Position::of(Arc::new(self.clone()), &mut shared, 0, Trail::EMPTY)
    }

    /// A state at the first position, played by compiled ticks as a playtest is.
    pub fn state(&self) -> Result<impl State + use<>> {
        let mut rules = Rules::clone(&self.rules);
        rules.start(self.settings().seed).map(|()| rules)
    }
}

impl Position {
    fn of(game: Arc<Game>, shared: &mut Shared, cascade: u64, way: Trail<Link>) -> Result<Self> {
        let (offer, tick, frame) = (shared.offer()?, shared.engine.tick(), shared.engine.frame()?);
        let mut sees = Vec::new();
        shared.engine.sees(&mut sees)?;
        let (bytes, sees) = (OnceLock::new(), sees.into());
        let inner = Arc::new(Inner { game, frame, bytes, tick, cascade, offer, sees, way });
        shared.hold(Arc::<Inner>::downgrade(&inner)).map(|()| Self(inner))
    }

    /// The game's engine, at this position.
    fn shared(&self) -> Result<MutexGuard<'_, Shared>> {
        let mut shared = self.0.game.live()?;
        shared.engine.restore(&self.0.frame);
        Ok(shared)
    }

    fn with_engine<T>(&self, work: impl FnOnce(&mut Rules) -> Result<T>) -> Result<T> {
        work(&mut self.shared()?.engine)
    }

    /// The same engine, for a method that has no error to give.
    fn surely_shared(&self) -> MutexGuard<'_, Shared> {
        self.shared().unwrap_or_else(|error| panic!("{error}"))
    }

    fn bytes(&self) -> &[u8] {
        self.0.bytes.get_or_init(|| {
            let mut bytes = Vec::new();
            self.surely_shared().engine.key(&mut bytes);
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

    /// The same for what one player may see: in a hidden game, its facts of `show/4`.
    pub fn board_for(&self, who: impl Into<Value>) -> Result<Vec<[Value; 3]>> {
        if !self.0.game.is_hidden() {
            return self.board();
        }
        let who = who.into();
        self.with_engine(|engine| engine.shown_to(&who))
    }

    /// All that a player knows here. Every other method but [`board_for`](Self::board_for) and the
    /// player's own [`moves`](Self::moves) may tell a secret.
    ///
    /// A game that is not hidden has views for only its first 1,000 ticks.
    pub fn view(&self, who: impl Into<Value>) -> Result<View> {
        let (Inner { tick, offer, sees, way, .. }, mut view) = (&*self.0, View::new(who.into()));
        let links = Vec::from_iter(way.back().map(|it| it.0));
        if links.last().is_some_and(|first| first.count > 1) {
            return Err(Error::input(format!(
                "after {LONGEST_CHAIN} ticks, only a hidden game has views"
            )));
        }
        let earlier = links.iter().rev().map(|link| (&link.offer, &link.sees, &link.picks[..]));
        let (shared, mut told) = (self.0.game.live()?, Told::default());
        for (tick, (offer, sees, picks)) in
            (tick - links.len() as u64..).zip(earlier.chain([(offer, sees, &[][..])]))
        {
            (told.tick, told.sees) = (tick, sees.to_vec());
            told.offer(&offer.turn);
            view.add(&shared.engine, &told);
            told.done = offer.turn.done(picks).collect();
        }
        Ok(view)
    }

    /// The facts that it carries into later ticks, sorted, such as `heap(a, 3)`. Whatever follows
    /// from those is left out.
    pub fn facts(&self) -> Vec<Value> {
        self.surely_shared().engine.ticker.carried()
    }

    /// The position after one tick. Whoever has just one option may be left out.
    pub fn after<W: Into<Value>, M: Into<Value>>(
        &self,
        moves: impl IntoIterator<Item = (W, M)>,
    ) -> Result<Self> {
        let Inner { game, offer, tick, cascade, sees, way, .. } = &*self.0;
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
                error.help_host("`Position::choose` makes one, or rolls a die").into()
            })
        };
        let picks = picks.into_iter().enumerate().map(pick).collect::<Result<Vec<_>>>()?;
        game.go_on()?;
        let mut shared = self.shared()?;
        shared.engine.apply(turn, &picks)?;
        let count = way.last().map_or(0, |link| link.count);
        let link = Link { count: count + 1, offer: offer.clone(), sees: sees.clone(), picks };
        let forgets = count.is_multiple_of(LONGEST_CHAIN) && !game.is_hidden();
        let way = if forgets { Trail::EMPTY.with(link) } else { way.with(link) };
        Self::of(game.clone(), &mut shared, if turn.settles { cascade + 1 } else { 0 }, way)
    }

    /// The option that a die or a player who does not search draws.
    pub(super) fn draw(&self, seat: usize, kind: Player, seed: u64) -> Result<Value> {
        let mut turn = self.turn().clone();
        if !turn.choosers[seat].is_die && kind != Player::Random {
            kind.policy(&[])
                .map_err(|error| error.note_host("`Position::follow` plays a policy"))?;
            self.0.game.expect_prefer([kind].into_iter())?;
            self.with_engine(|engine| engine.prefer(&mut turn))?;
        }
        Ok(self.weighted(seat, &turn.weights[turn.choosers[seat].options.clone()], seed))
    }

    fn weighted(&self, seat: usize, weights: &[f64], seed: u64) -> Value {
        let Choice { who, options, .. } = &self.choices()[seat];
        let source = draw::Source::new(seed, 0, self.tick(), draw::chooser_key(who));
        options[draw::weighted(weights, |n| source.below(0, n))].clone()
    }

    /// The move that a policy has for a player here. Where that is a mix, the seed draws one.
    pub fn follow(&self, who: impl Into<Value>, policy: &Policy, seed: u64) -> Result<Value> {
        policy.expect_to_suit(self.0.game.names)?;
        let seat = self.seat(&who.into())?;
        match &self.choices()[seat] {
            Choice { options, .. } if options.len() == 1 => Ok(options[0].clone()),
            Choice { who, .. } if policy.is_by_view() => {
                Ok(self.weighted(seat, &policy.shares(&self.view(who.clone())?)?, seed))
            }
            Choice { who, options, .. } => {
                Ok(options[self.with_engine(|engine| policy.pick(engine, who, options))?].clone())
            }
        }
    }

    /// A state of its own at this position.
    pub fn state(&self) -> impl State + use<> {
        self.surely_shared().engine.clone()
    }

    pub(super) fn seat(&self, who: &Value) -> Result<usize> {
        self.place(who)
            .ok_or_else(|| Error::input(format!("`{who}` has no move at tick {}", self.tick())))
    }

    /// The game that it is a position of.
    pub fn game(&self) -> &Game {
        &self.0.game
    }

    pub(super) fn turn(&self) -> &Turn {
        &self.0.offer.turn
    }

    pub(super) fn engine(&self) -> Result<Rules> {
        self.with_engine(|engine| Ok(engine.clone()))
    }

    /// The ticks that led here from an earlier position of its game, or from the start, if those are known.
    pub(super) fn ticks_since(&self, earlier: Option<&Self>) -> Option<Vec<Passed>> {
        let start = Trail::EMPTY;
        let end = earlier.map_or(&start, |earlier| &earlier.0.way);
        let (mut way, mut ticks) = (&self.0.way, Vec::new());
        while !way.is(end) {
            let (Link { count, offer, picks, .. }, before) = way.back().next()?;
            ticks.push(Passed::new(&offer.turn, picks));
            way = before;
            if way.last().is_none() && *count > 1 {
                return None;
            }
        }
        ticks.reverse();
        Some(ticks)
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.0.game.is(&other.0.game) && self.bytes() == other.bytes()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_values_of_positions_that_are_gone_take_no_memory() {
        let rules = "legal[n](you, go).  x[0](f(0.5)).  over[n] :- x[n](end).
            x[n](f(X + 1)) :- does[n](you, go), x[n-1](f(X)).";
        let mut settings = crate::lang::Settings::default();
        settings.max_memory = 160_000;
        let mut position = Game::compile(rules).unwrap().under(settings).unwrap().start().unwrap();
        for _ in 0..5_000 {
            position = position.after([("you", "go")]).unwrap();
        }
        assert_eq!(position.facts()[0].to_string(), "x(f(5000.5))");
        let bytes = position.surely_shared().engine.ticker.bytes();
        assert!(bytes < 50_000, "{bytes}");
    }
}
