//! Moves as other languages and JSON hand them back, which is with less than they were given: a
//! player's name has become text, a tuple a list, and `2.0` perhaps `2`.

use crate::game::{Game, Play, Position, label};
use crate::lang::World;
use crate::{Result, Value};

/// Who does what in one tick.
pub type Done = Vec<(Value, Value)>;

fn look_alike(a: &Value, b: &Value) -> bool {
    let all = |a: &[Value], b: &[Value]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| look_alike(a, b))
    };
    match (a, b) {
        (Value::Float(float), Value::Int(int)) => *float == *int as f64,
        (Value::List(a) | Value::Tuple(a), Value::List(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            all(a, b)
        }
        (Value::Compound(f, a), Value::Compound(g, b)) => f == g && all(a, b),
        _ => a == b,
    }
}

/// The only one of some values that passes a test, and otherwise the one that was given.
fn only<'a>(
    all: impl Iterator<Item = &'a Value>,
    given: Value,
    fits: impl Fn(&Value, &Value) -> bool,
) -> Value {
    match Vec::from_iter(all.filter(|it| fits(it, &given)).take(2))[..] {
        [meant] => meant.clone(),
        _ => given,
    }
}

/// Puts the position's own mover and move in place of each that is not legal but can mean only that.
fn meant(position: &Position, done: &mut Done) {
    for (who, what) in done {
        let choosers = || position.choices().iter().map(|choice| &choice.who);
        if !choosers().any(|it| it == who) {
            *who = only(choosers(), who.clone(), |it, given| given.as_symbol() == Some(&label(it)));
        }
        let options = position.moves(who.clone());
        if options.binary_search(what).is_err() {
            *what = only(options.iter(), what.clone(), look_alike);
        }
    }
}

/// As [`Position::after`], for such moves.
pub fn after(position: &Position, mut done: Done) -> Result<Position> {
    meant(position, &mut done);
    position.after(done)
}

/// As [`Game::replay`], for such moves. Each must be legal, and whoever has one option may be left out.
pub fn replay(game: &Game, mut ticks: Vec<Done>) -> Result<World> {
    let mut position = game.start()?;
    for done in &mut ticks {
        meant(&position, done);
        let forced = position.choices().iter().filter(|it| it.options.len() == 1);
        done.extend(forced.map(|it| (it.who.clone(), it.options[0].clone())));
        position = position.after(done.clone())?;
    }
    game.replay(&Play::new(ticks))
}
