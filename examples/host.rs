//! A host that hands its own types to rules, lends them a function, and reads typed answers back.
//!
//! Run it with `cargo run --example host`.

use ludolog::battle::Battles;
use ludolog::facts::Facts;
use ludolog::lang::{Predicate, Program, World};
use ludolog::{Result, bridge};
use serde::{Deserialize, Serialize};

/// `distance` is ours, `best_pokemon` is the battle bridge's, and the rules join the two.
const RULES: &str = "
    :- dynamic player/1, wild/4.

    threat(Species, Level, Steps) :-
        wild(Species, Level, hostile, At), player(Here), distance(Here, At, Steps), Steps =< 6.

    advice(Species, Steps, Counter) :-
        threat(Species, Level, Steps), best_pokemon(Species, Level, _, Counter).
";

/// In a column this is `pos(X, Y)`.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Pos {
    x: i32,
    y: i32,
}

/// These are the symbols `calm` and `hostile`.
#[derive(Serialize)]
enum Mood {
    Calm,
    Hostile,
}

/// A row of `wild`, one field to a column.
#[derive(Serialize)]
struct Wild {
    species: &'static str,
    level: u32,
    mood: Mood,
    at: Pos,
}

/// A row of `advice`.
#[derive(Deserialize)]
struct Advice {
    species: String,
    steps: u32,
    counter: String,
}

fn main() -> Result<()> {
    let distance = Predicate::new("distance(+From, +To, -Steps)", |call| {
        let (from, to): (Pos, Pos) = (call.input(0)?, call.input(1)?);
        call.answer((from, to, from.x.abs_diff(to.x) + from.y.abs_diff(to.y)))
    });
    let program = Program::builder()
        .source(RULES)
        .predicates([distance])
        .predicates(bridge::battle::predicates(&Battles::new(Facts::classic())))
        .compile()?;

    let mut world = World::new(&program);
    let wild = [
        Wild { species: "charizard", level: 42, mood: Mood::Hostile, at: Pos { x: 3, y: 1 } },
        Wild { species: "pikachu", level: 15, mood: Mood::Calm, at: Pos { x: 5, y: 0 } },
        Wild { species: "ekans", level: 12, mood: Mood::Hostile, at: Pos { x: 12, y: 2 } },
    ];
    world.extend("wild", wild)?;

    // Only the player changes from frame to frame, and nothing is compiled again.
    for x in [0, 8, 20] {
        world.clear("player")?;
        // A struct on its own would be a row of two columns; in a tuple it is one `pos(X, Y)`.
        world.insert("player", (Pos { x, y: 0 },))?;
        println!("At ({x}, 0):");
        let advice = world.facts::<Advice>("advice")?;
        if advice.len() == 0 {
            println!("  nothing hostile is near");
        }
        for row in advice {
            let Advice { species, steps, counter } = row?;
            println!("  {species} is {steps} steps away; send {counter}");
        }
    }
    Ok(())
}
