//! A search for a host, which thinks a little in each frame.

use super::draw;
use super::hidden::search::Guesser;
use super::options::{Effort, Player, Search};
use super::position::Position;
use super::rules::Rules;
use super::search::Searcher;
use super::setup::Game;
use super::view::View;
use crate::{Error, Result, Value};
use std::time::Duration;

/// A search for one player's moves, which can be given a little time in each frame.
///
/// It sees no roll to come. In a hidden game it is given only its player's [`View`], and otherwise
/// the whole position. It can be sent to another thread.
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
    game: Game,
    who: Value,
    moves: Vec<Value>,
    seed: u64,
    options: Search,
    engine: Rules,
    mind: Mind,
}

enum Mind {
    Open(Box<Searcher>, Position),
    Hidden(Box<Guesser>),
}

impl Game {
    /// Starts to search for the best move at the end of a view of this hidden game.
    pub fn opponent(&self, view: &View, seed: u64, options: Search) -> Result<Opponent> {
        let (who, mut engine) = (view.who.clone(), Rules::clone(&self.rules).live());
        self.expect_hidden()?;
        let search = Guesser::new(self, &mut engine, &who, options, (seed, u64::MAX))?;
        let (game, moves, mind) = (self.clone(), Vec::new(), Mind::Hidden(search.into()));
        let mut opponent = Opponent { game, who, moves, seed, options, engine, mind };
        opponent.see(view).map(|()| opponent)
    }

    fn expect_hidden(&self) -> Result<()> {
        let error = "this game is not hidden, so its opponents are given a `Position` and no view";
        if self.is_hidden() { Ok(()) } else { Err(Error::input(error)) }
    }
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
        let (who, game) = (who.into(), self.game().clone());
        let seat = self.player_seat(&who)?;
        if game.is_hidden() {
            return game.opponent(&self.view(who)?, seed, options);
        }
        let (moves, mind) = (Vec::new(), Mind::Open(self.searcher(options).into(), self.clone()));
        let mut opponent =
            Opponent { game, who, moves, seed, options, engine: self.engine()?, mind };
        opponent.begin(seat).map(|()| opponent)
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
    fn begin(&mut self, seat: usize) -> Result<()> {
        let Mind::Open(search, position) = &mut self.mind else { return Ok(()) };
        let seed = draw::stir(draw::stir(self.seed, position.tick()), draw::chooser_key(&self.who));
        self.moves.clone_from(&position.choices()[seat].options);
        search.begin(&self.game, &mut self.engine, position.turn(), seat, seed, u64::MAX)
    }

    /// Goes to another position in which its player has a move. If that came from the last by
    /// [`Position::after`], it keeps what it has found out.
    pub fn move_to(&mut self, position: &Position) -> Result<()> {
        let seat = position.player_seat(&self.who)?;
        if !position.game().is(&self.game) {
            return position
                .opponent_with(self.who.clone(), self.seed, self.options)
                .map(|new| *self = new);
        }
        self.game = position.game().clone();
        let Mind::Open(search, last) = &mut self.mind else {
            return self.see(&position.view(self.who.clone())?);
        };
        match position.ticks_since(Some(last)) {
            Some(ticks) => ticks.iter().for_each(|passed| search.pass(passed)),
            None => **search = position.searcher(self.options),
        }
        (*last, self.engine) = (position.clone(), position.engine()?);
        self.begin(seat)
    }

    /// The same for a view of a hidden game.
    pub fn see(&mut self, view: &View) -> Result<()> {
        let Mind::Hidden(search) = &mut self.mind else { return self.game.expect_hidden() };
        if view.who != self.who {
            return Err(Error::input(format!(
                "this opponent plays `{}`, and the view is that of `{}`",
                self.who, view.who
            )));
        } else if view.moves().is_empty() {
            return Err(Error::input(format!(
                "`{}` has no move at the end of this view",
                view.who
            )));
        }
        search.see(view);
        self.moves = view.moves().to_vec();
        Ok(())
    }

    /// Goes on searching for this long, or until it [is sure](Self::is_sure). It looks at the clock
    /// after every tick that it plays, so it overruns by at most one. Without the feature `threads`,
    /// that tick may include making machine code. In a hidden game it may overrun by playing the
    /// game so far once more.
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
        let Self { game, engine, options, .. } = self;
        match &mut self.mind {
            _ if self.moves.len() == 1 => Ok(()),
            Mind::Hidden(search) => search.spend(game, engine, effort),
            Mind::Open(search, _) => search.spend(game, engine, effort, |search| {
                if search.wants_gates() {
                    let (follows, ticks) =
                        (game.is_followed(options), std::mem::take(&mut search.serial_ticks));
                    game.earn_gates(follows, ticks, matches!(effort, Effort::Trials(_)));
                    search.use_gates(game.stock[usize::from(follows)].gates.get());
                }
            }),
        }
    }

    /// How many trial plays it has finished in this position. With only one legal move it needs none.
    pub fn trials(&self) -> u64 {
        match &self.mind {
            Mind::Open(search, _) => search.trials,
            Mind::Hidden(search) => search.trials,
        }
    }

    /// Whether more thinking would change nothing: its move is forced, or proven to be a best one or drawn from an equilibrium,
    /// or it has given up looking for a position that fits its view.
    pub fn is_sure(&self) -> bool {
        self.moves.len() == 1
            || match &self.mind {
                Mind::Open(search, _) => search.is_settled(),
                Mind::Hidden(search) => search.is_settled(),
            }
    }

    /// Whether it has a choice, but so far no position that fits its view. Its move is then a random one.
    pub fn is_blind(&self) -> bool {
        self.moves.len() > 1 && matches!(&self.mind, Mind::Hidden(search) if search.is_blind())
    }

    /// The best move so far. It is legal even before any thinking. Where others choose at the same
    /// time, it is drawn by the seed from the mix that the search has found.
    pub fn best(&self) -> &Value {
        &self.moves[match &self.mind {
            _ if self.moves.len() == 1 => 0,
            Mind::Open(search, _) => search.best(),
            Mind::Hidden(search) => search.best(),
        }]
    }
}

impl std::fmt::Debug for Opponent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Opponent");
        fields.field("trials", &self.trials()).field("best", self.best()).finish_non_exhaustive()
    }
}
