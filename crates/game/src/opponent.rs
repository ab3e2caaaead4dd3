//! A search for a host, which thinks a little in each frame.

use super::draw;
use super::options::{Effort, Player, Search};
use super::position::Position;
use super::rules::Rules;
use super::search::Searcher;
use crate::{Error, Result, Value};
use std::time::Duration;

/// A search for one player's moves, which can be given a little time in each frame.
///
/// It sees the whole position, but no roll to come. It can be sent to another thread.
///
/// ```
/// use ludolog_game::Game;
///
/// let game = Game::compile(
///     ":- state heap(-> size).  :- state turn(-> who).
///      other(ann, bob). other(bob, ann). heap[0](7). turn[0](ann).
///      legal[n](P, K) :- turn[n](P), heap[n](S), between(1, min(S, 2), K).
///      heap[n](S - K) :- does[n](_, K), heap[n-1](S).
///      turn[n](Q) :- does[n](P, _), other(P, Q).
///      over[n] :- heap[n](0).
///      score[n](Q, 1) :- over[n], turn[n](P), other(P, Q).",
/// )?;
/// let start = game.start()?;
/// let mut ann = start.opponent("ann", 0)?;
/// ann.think_for_trials(500)?;
/// assert!(ann.is_sure() && *ann.best() == 1.into());
/// // What it has found out about the next position is kept.
/// ann.move_to(&start.after([("ann", 1)])?.after([("bob", 1)])?)?;
/// assert_eq!(*ann.best(), 2.into());
/// # Ok::<(), ludolog_game::Error>(())
/// ```
pub struct Opponent {
    position: Position,
    who: Value,
    seat: usize,
    seed: u64,
    options: Search,
    engine: Rules,
    search: Searcher,
}

impl Position {
    /// Starts to search for a player's best move here.
    pub fn opponent(&self, who: impl Into<Value>, seed: u64) -> Result<Opponent> {
        self.opponent_with(who, seed, Search::default())
    }

    /// As [`Self::opponent`], with other trials than the usual.
    pub fn opponent_with(
        &self,
        who: impl Into<Value>,
        seed: u64,
        options: Search,
    ) -> Result<Opponent> {
        let (who, engine, search) = (who.into(), self.engine(), self.searcher(options));
        let seat = self.player_seat(&who)?;
        let mut opponent =
            Opponent { position: self.clone(), who, seat, seed, options, engine, search };
        opponent.begin().map(|()| opponent)
    }

    /// The move that a player of some kind makes, or the outcome that a die rolls. It depends on
    /// the seed, the tick and the name, so one seed serves a whole play.
    pub fn choose(&self, who: impl Into<Value>, kind: Player, seed: u64) -> Result<Value> {
        let who = who.into();
        let seat = self.seat(&who)?;
        match kind.search().filter(|_| !self.turn().choosers[seat].is_die) {
            Some(search) => self.opponent_with(who, seed, search)?.decide().cloned(),
            None => self.draw(seat, kind, seed),
        }
    }

    fn player_seat(&self, who: &Value) -> Result<usize> {
        let seat = self.seat(who)?;
        if self.turn().choosers[seat].is_die {
            return Err(Error::input(format!("`{who}` is a die, so it has no best move")));
        }
        Ok(seat)
    }

    /// A search that has heard of the ticks up to here.
    fn searcher(&self, options: Search) -> Searcher {
        let mut search = Searcher::new(self.game(), options);
        match self.ticks_since(None) {
            Some(ticks) => ticks.iter().for_each(|passed| search.pass(passed)),
            None => search.lose_track(),
        }
        search
    }
}

impl Opponent {
    fn begin(&mut self) -> Result<()> {
        let Self { position, who, seat, engine, search, .. } = self;
        let seed = draw::stir(draw::stir(self.seed, position.tick()), draw::chooser_key(who));
        search.begin(position.game(), engine, position.turn(), *seat, seed, u64::MAX)
    }

    /// Goes to another position in which its player has a move. If that came from the last by
    /// [`Position::after`], it keeps what it has found out.
    pub fn move_to(&mut self, position: &Position) -> Result<()> {
        self.seat = position.player_seat(&self.who)?;
        match position.ticks_since(Some(&self.position)) {
            Some(ticks) => ticks.iter().for_each(|passed| self.search.pass(passed)),
            None => self.search = position.searcher(self.options),
        }
        (self.position, self.engine) = (position.clone(), position.engine());
        self.begin()
    }

    /// Goes on searching for this long, or until it [is sure](Self::is_sure). It looks at the clock
    /// after every tick that it plays, so it overruns by at most one. Without the feature `threads`,
    /// that tick may include making machine code.
    pub fn think(&mut self, budget: Duration) -> Result<()> {
        self.spend(Effort::Time(budget))
    }

    /// Goes on searching for so many more trial plays. The same seed and calls then give the same move.
    pub fn think_for_trials(&mut self, trials: u64) -> Result<()> {
        self.spend(Effort::Trials(trials))
    }

    /// Thinks for the [effort](Search::effort) of its search, and gives its move.
    pub fn decide(&mut self) -> Result<&Value> {
        self.spend(self.options.effort).map(|()| self.best())
    }

    fn spend(&mut self, effort: Effort) -> Result<()> {
        if self.moves().len() == 1 {
            return Ok(());
        }
        let game = self.position.game();
        let follows = game.is_followed(&self.options);
        self.search.spend(game, &mut self.engine, effort, |search| {
            if search.wants_gates() {
                let ticks = std::mem::take(&mut search.serial_ticks);
                game.earn_gates(follows, ticks, matches!(effort, Effort::Trials(_)));
                search.use_gates(game.stock[usize::from(follows)].gates.get());
            }
        })
    }

    fn moves(&self) -> &[Value] {
        &self.position.choices()[self.seat].options
    }

    /// How many trial plays it has finished in this position. With only one legal move it needs none.
    pub fn trials(&self) -> u64 {
        self.search.trials
    }

    /// Whether more thinking would change nothing: its move is forced, or proven to be a best one.
    pub fn is_sure(&self) -> bool {
        self.moves().len() == 1 || self.search.is_settled()
    }

    /// The best move so far. It is legal even before any thinking. Where others choose at the same
    /// time, it is drawn by the seed from the mix that the search has found.
    pub fn best(&self) -> &Value {
        &self.moves()[if self.moves().len() > 1 { self.search.best() } else { 0 }]
    }
}

impl std::fmt::Debug for Opponent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Opponent");
        fields.field("trials", &self.trials()).field("best", self.best()).finish_non_exhaustive()
    }
}
