//! A game one move at a time: positions and opponents.

use crate::errors::{LudologError, giving, guard, spending};
use crate::game::switch;
use crate::handles::{self, LudologHandle, borrow};
use crate::raw::LudologString;
use crate::values::{LudologRows, LudologValue};
use ludolog::Result;
use ludolog::game::{Opponent, Player, Position};
use ludolog::host::{self, Rows};
use std::mem::MaybeUninit;
use std::sync::Mutex;

/// One moment of a game. It never changes, so undoing is keeping the old one.
pub type LudologPosition = LudologHandle;
/// A search for one player's moves. In a hidden game it knows only that player's view.
pub type LudologOpponent = LudologHandle;

/// How a position stands.
#[repr(C)]
#[derive(Default)]
pub struct LudologStatus {
    tick: u64,
    over: bool,
    /// Whether a cascade goes on, in which only dice are rolled.
    settling: bool,
}

/// How far an opponent has come.
#[repr(C)]
#[derive(Default)]
pub struct LudologThought {
    /// The trial plays that it has finished in this position.
    trials: u64,
    /// Whether more thinking would change nothing.
    sure: bool,
    /// Whether it has found no position that fits its view, so that its move is a random one.
    blind: bool,
}

fn with<T>(position: LudologPosition, work: impl FnOnce(&Position) -> Result<T>) -> Result<T> {
    host::outside_predicates()?;
    let position = handles::get::<Position>(position, "position")?;
    spending(switch(position.game()), work(&position))
}

/// Its tick, and whether it is the end.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_status(
    position: LudologPosition,
    out: Option<&mut MaybeUninit<LudologStatus>>,
) -> LudologError {
    giving(out, || {
        with(position, |it| {
            Ok(LudologStatus { tick: it.tick(), over: it.is_over(), settling: it.is_settling() })
        })
    })
}

/// A row for each player who moves now, and then for each die: who it is, the list of its options,
/// and the list of their weights, which for a player is empty.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_choices(
    position: LudologPosition,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || with(position, |it| Ok(Rows::from(it.choices()).into())))
}

/// A row for each legal move of a player, or each outcome of a die.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_moves(
    position: LudologPosition,
    who: Option<&LudologValue>,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || {
        with(position, |it| Ok(it.moves(LudologValue::get(who, "who")?).iter().cloned().collect()))
    })
}

/// The position after one tick. `moves` has `count` rows of two values: who, and what.
/// Whoever has one option may be left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludolog_position_after(
    position: LudologPosition,
    moves: *const LudologValue,
    count: usize,
    out: Option<&mut MaybeUninit<LudologPosition>>,
) -> LudologError {
    giving(out, || {
        // SAFETY: the caller's pointers are valid for the call.
        let moves = unsafe { LudologValue::all(moves, count.saturating_mul(2), "moves") }?;
        with(position, |it| it.after(moves.chunks(2).map(|row| (row[0].clone(), row[1].clone()))))
            .map(handles::open)
    })
}

/// The move of a `random`, `rules` or `search:N` player, or a die's roll. `kind` may be null for
/// the first. One seed serves a whole play.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_choose(
    position: LudologPosition,
    who: Option<&LudologValue>,
    kind: LudologString,
    seed: u64,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || {
        let kind = kind.optional("kind")?.map_or(Ok(Player::Random), str::parse)?;
        with(position, |it| {
            Ok(LudologRows::from_iter([it.choose(LudologValue::get(who, "who")?, kind, seed)?]))
        })
    })
}

/// A row for each player who has a score: who, and how much.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_scores(
    position: LudologPosition,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || {
        Ok(Rows::from_iter(
            with(position, Position::scores)?.into_iter().map(|(who, score)| [who, score.into()]),
        )
        .into())
    })
}

/// The facts of `show`, as column, row and text. Unless `who` is null, only what that player may see.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_board(
    position: LudologPosition,
    who: Option<&LudologValue>,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    let cells = |it: &Position| {
        if who.is_some() { it.board_for(LudologValue::get(who, "who")?) } else { it.board() }
    };
    giving(out, || Ok(Rows::from_iter(with(position, cells)?).into()))
}

/// All that a player knows. Each row has a tick and three lists: what it did, what it sees, and what is legal for it.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_view(
    position: LudologPosition,
    who: Option<&LudologValue>,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || {
        with(position, |it| Ok(Rows::from(it.view(LudologValue::get(who, "who")?)?).into()))
    })
}

/// A row for each fact that it carries into later ticks, secrets and all.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_position_facts(
    position: LudologPosition,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || with(position, |it| Ok(it.facts().into_iter().collect())))
}

/// The search, and the position that it is at.
type Thinker = Mutex<(Opponent, Position)>;

fn thinking<T>(
    opponent: LudologOpponent,
    work: impl FnOnce(&mut Opponent, &mut Position) -> Result<T>,
) -> Result<T> {
    host::outside_predicates()?;
    let thinker = handles::get::<Thinker>(opponent, "opponent")?;
    let (opponent, position) = &mut *borrow(&thinker, "opponent")?;
    let outcome = work(opponent, position);
    spending(switch(position.game()), outcome)
}

/// Starts to search for a player's best move. `search` is null, or has options: `search:500,depth=40`.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_opponent_new(
    position: LudologPosition,
    who: Option<&LudologValue>,
    seed: u64,
    search: LudologString,
    out: Option<&mut MaybeUninit<LudologOpponent>>,
) -> LudologError {
    giving(out, || {
        let (who, search) =
            (LudologValue::get(who, "who")?, host::search(search.optional("search")?)?);
        with(position, |it| {
            Ok(handles::open(Thinker::new((it.opponent_with(who, seed, search)?, it.clone()))))
        })
    })
}

/// Goes on searching for so many seconds, or until it is sure.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_opponent_think(opponent: LudologOpponent, seconds: f64) -> LudologError {
    guard(|| thinking(opponent, |it, _| it.think(host::seconds(seconds)?)))
}

/// Goes on for so many trial plays. The same seed and calls then give the same move.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_opponent_think_for_trials(
    opponent: LudologOpponent,
    trials: u64,
) -> LudologError {
    guard(|| thinking(opponent, |it, _| it.think_for_trials(trials)))
}

/// The best move so far. It is legal even before any thinking.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_opponent_best(
    opponent: LudologOpponent,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || thinking(opponent, |it, _| Ok(LudologRows::from_iter([it.best().clone()]))))
}

/// How much it has thought, and whether it is sure.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_opponent_status(
    opponent: LudologOpponent,
    out: Option<&mut MaybeUninit<LudologThought>>,
) -> LudologError {
    giving(out, || {
        thinking(opponent, |it, _| {
            Ok(LudologThought { trials: it.trials(), sure: it.is_sure(), blind: it.is_blind() })
        })
    })
}

/// Goes to a later position in which its player has a move, and keeps what it has found out.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_opponent_move_to(
    opponent: LudologOpponent,
    position: LudologPosition,
) -> LudologError {
    guard(|| {
        let next = handles::get::<Position>(position, "position")?;
        thinking(opponent, |it, position| it.move_to(&next).map(|()| position.clone_from(&next)))
    })
}
