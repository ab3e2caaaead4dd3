//! Worlds that use whatever could differ between platforms: the width of integers and of hashes,
//! floats and their functions, dice, text, clocks, saves, and the count of work.

use ludolog_game::{Game, Simulate, Solve};
use ludolog_rules::{Program, Result, World};
use std::time::Duration;
use wasm_bindgen::prelude::wasm_bindgen;

const RULES: &str = r#"
    :- include(library(actors)).
    :- include(library(math)).
    :- include(library(random)).
    :- include(library(text)).
    :- state ship(name -> x: float, y: float, bits: int), deck(-> cards).
    :- dynamic gust[n]/1.

    ship[0]("ship_é{N}", N, 0.5, N) :- between(1, 400, N).
    ship[n](S, X + sin(Turn) * pow(1.5, cos(Y)) * 1.7 ** sin(X), atan2(Y, X) + exp(-log(hypot(X, Y))), Bits) :-
        gust[n](N), S = "ship_é{N}", ship[n-1](S, X, Y, Old), random(<S, n>, 360, Turn),
        Bits = bit_xor(shift_left(Old, 13), shift_right(Old, 7)).
    deck[0]([a, b, c, d, e, f, g, h]).
    deck[n](New) :- deck[n-1](Old), shuffle(n, Old, New).
    drift[n](D) :- D = sum X : { ship[n](_, X, _, _) }.
    first[n](Name) :- S = min T by Y : { ship[n](T, _, Y, _) }, upcase_atom(S, Name).
    spawn[n](S, Kind, pos(floor(X), floor(Y))) :-
        gust[n](N), S = "ship_é{N}", ship[n](S, X, Y, _), pick(<S, n>, [<gull, 0.7>, <whale, 0.1>], Kind).
    despawn[n](A) :- alive[n-1](A), gust[n](N), position[n-1](A, pos(N, _)).

    link(X, (X * 7 + K) mod 3000) :- between(0, 2999, X), between(1, 3, K), !cut(X).
    far(0, 0).
    far(Y, #min(D + 1)) :- far(X, D), link(X, Y).
    longest[n](D) :- D = max E : { far(_, E) }.
"#;

fn play() -> Result<String> {
    let program = Program::compile(RULES)?;
    let (mut world, mut lines) = (World::new(&program), String::new());
    world.settings_mut().seed = u64::MAX - 7;
    let mut snapshot = world.clone();
    for frame in 0..60_u32 {
        world.extend("gust", [frame * 37 % 400 + 1, frame % 5 + 1])?;
        world.insert("cut", frame * 101 % 2999 + 1)?;
        world.step()?;
        match frame % 20 {
            3 => snapshot = world.clone(),
            9 => world = snapshot.clone(),
            15 => world = World::restore(&program, world.save())?,
            _ => {}
        }
        lines += &format!("{frame} {:016x}\n", world.checksum());
    }
    Ok(lines)
}

/// An opponent thinks by trials and by the clock, and the game is solved and simulated.
fn playtest() -> Result<String> {
    let game = Game::compile(include_str!("../../examples/games/tictactoe.dl"))?;
    let mut opponent = game.start()?.opponent("x", 7)?;
    opponent.think_for_trials(200)?;
    let best = opponent.best().clone();
    while opponent.trials() == 200 {
        opponent.think(Duration::from_millis(5))?;
    }
    let plays = game.simulate(&Simulate::new(200))?.finished()?;
    let (values, players) = (game.solve(&Solve::default())?.values, plays.players);
    Ok(format!("{values:?}\n{players:?}\nthe opponent plays {best}\n"))
}

/// The least limit on work under which the first step is played.
fn least_work() -> Result<String> {
    let (program, mut enough) = (Program::compile(RULES)?, (1_u64 << 22) - 1);
    for bit in (0..22).rev() {
        let mut world = World::new(&program);
        world.settings_mut().max_work = enough - (1 << bit);
        world.settings_mut().max_time = Some(Duration::from_secs(3_600));
        if world.step().is_ok() {
            enough -= 1 << bit;
        }
    }
    Ok(format!("{enough} units of work\n"))
}

/// The checksum after each frame, one a line, and the other figures; or what went wrong.
#[wasm_bindgen]
pub fn checksums() -> Result<String, String> {
    let parts: Result<String> =
        [play, playtest, least_work].into_iter().map(|part| part()).collect();
    parts.map_err(|error| error.to_string())
}
