//! Games and their playtests.

use crate::errors::{LudologError, giving, guard, spending};
use crate::handles::{self, LudologHandle};
use crate::position::LudologPosition;
use crate::raw::{self, LudologString};
use crate::values::LudologText;
use crate::world::{self, Held, LudologWorld};
use ludolog::Result;
use ludolog::game::Game;
use ludolog::host::{Findings, outside_predicates, playtest};
use ludolog::lang::Cancel;
use std::mem::MaybeUninit;

/// Rules that make a game.
pub type LudologGame = LudologHandle;

pub fn switch(game: &Game) -> Option<&Cancel> {
    game.world().settings().cancel.as_ref()
}

fn with<T>(game: LudologGame, work: impl FnOnce(&Game) -> Result<T>) -> Result<T> {
    outside_predicates()?;
    let game = handles::get::<Game>(game, "game")?;
    spending(switch(&game), work(&game))
}

/// The game that starts at a world's latest tick, or at its tick 0 if it has played none.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_game_new(
    world: LudologWorld,
    out: Option<&mut MaybeUninit<LudologGame>>,
) -> LudologError {
    giving(out, || {
        let (mut world, rules) =
            world::with(world, |world, rules| Ok((world.clone(), rules.clone())))?;
        world.settings_mut().cancel = Some(Cancel::default());
        rules.game(&world).map(handles::open)
    })
}

fn ask(
    game: LudologGame,
    (verb, options): (LudologString, LudologString),
    out: Option<&mut MaybeUninit<LudologText>>,
    report: bool,
    text: fn(Findings) -> String,
) -> LudologError {
    guard(|| {
        let out = raw::result(out)?;
        with(game, |game| {
            let mut found =
                playtest(game, verb.get("verb")?.parse()?, world::options(&options)?, report)?;
            let ended = found.ended.take();
            *out = text(found).into();
            ended.map_or(Ok(()), Err)
        })
    })
}

/// `verb` is `explore`, `solve`, `simulate` or `tune`, and `options` is null or a JSON object:
/// `{"plays": 1000, "players": {"bob": "rules"}}`. It gives the JSON of that command.
///
/// With an error, `out` may still have what was found until then, so close its handle either way.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_game_playtest(
    game: LudologGame,
    verb: LudologString,
    options: LudologString,
    out: Option<&mut MaybeUninit<LudologText>>,
) -> LudologError {
    ask(game, (verb, options), out, false, |found| found.json.to_string())
}

/// The same for a person: a page of HTML for `simulate`, and otherwise text.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_game_report(
    game: LudologGame,
    verb: LudologString,
    options: LudologString,
    out: Option<&mut MaybeUninit<LudologText>>,
) -> LudologError {
    ask(game, (verb, options), out, true, |found| found.html.unwrap_or(found.text))
}

/// Does now what `ludolog_opponent_think` never pauses for: it makes a circuit, or solves a small
/// hidden game. That can take seconds, and it says whether it could. `search` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_game_prepare_search(
    game: LudologGame,
    search: LudologString,
    out: Option<&mut MaybeUninit<bool>>,
) -> LudologError {
    giving(out, || {
        with(game, |it| Ok(it.prepare_search(&ludolog::host::search(search.optional("search")?)?)))
    })
}

/// The first position.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_game_start(
    game: LudologGame,
    out: Option<&mut MaybeUninit<LudologPosition>>,
) -> LudologError {
    giving(out, || with(game, Game::start).map(handles::open))
}

/// The warnings since the last call. The text is empty if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_game_warnings(
    game: LudologGame,
    out: Option<&mut MaybeUninit<LudologText>>,
) -> LudologError {
    giving(out, || with(game, |game| Ok(world::warnings(game.take_warnings()))))
}

/// From any thread, stops the call that is running on a world or a game, or else the next long one.
/// A world's copies count as that world, and a game's positions and opponents as that game.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_cancel(handle: LudologHandle) -> LudologError {
    guard(|| {
        if let Ok(world) = handles::get::<Held>(handle, "handle") {
            world.switch.cancel();
        } else if let Some(switch) = switch(&*handles::get(handle, "handle")?) {
            switch.cancel();
        }
        Ok(())
    })
}
