//! A game loop that drives a world: input in, one step, a frame out. A death is rolled back.
//!
//! Run it with `cargo run --example game_loop`, or give your own keys after `--`: `r` walks right,
//! `l` walks left, and any other character waits.

use ludolog::lang::{Program, World};
use ludolog::{Result, Source};

const RULES: &str = include_str!("data/corridor.dl");
/// The hero dawdles by the spider, dies, and then runs for the herb.
const DEMO: &str = "rr............rrrrrrr...";
const TILES: usize = 10;

fn main() -> Result<()> {
    let keys = std::env::args().nth(1).unwrap_or_else(|| DEMO.to_owned());
    let program = Program::compile(Source::new("corridor.dl", RULES))?;
    let mut world = World::new(&program);
    world.step()?;
    let mut checkpoint = world.clone();

    for key in keys.chars() {
        match key {
            'l' => world.insert("walk", ("hero", -1))?,
            'r' => world.insert("walk", ("hero", 1))?,
            _ => {}
        }
        let tick = world.step()?;
        println!("{tick:3}  {}", draw(&mut world)?);

        // The end of `alive` comes once, so it is the moment for sounds and effects.
        let gone: Vec<String> = world.vanished("alive")?.into_vec()?;
        for actor in &gone {
            println!("     the {actor} is gone");
        }
        if gone.iter().any(|actor| actor == "hero") {
            println!("     back to the last safe tick");
            world = checkpoint.clone();
        } else if world.holds("safe", "hero")? {
            checkpoint = world.clone();
        }
    }
    world.take_warnings().iter().for_each(|warning| eprintln!("{warning}"));
    Ok(())
}

fn draw(world: &mut World) -> Result<String> {
    let mut tiles = ['.'; TILES];
    for row in world.query::<(String, usize)>("position(Actor, Tile), alive(Actor)")? {
        match row? {
            (actor, tile) if actor == "hero" => tiles[tile] = '@',
            (actor, tile) if tiles[tile] == '.' => {
                tiles[tile] = actor.chars().next().unwrap_or('?')
            }
            _ => {}
        }
    }
    let mut frame = String::from_iter(tiles);
    if let Some(hp) = world.facts_of::<u32>("hp", "hero")?.first()? {
        frame += &format!("  Hp {hp:2}");
    }
    if let Some(left) = world.facts_of::<u32>("poisoned", "hero")?.first()? {
        frame += &format!("  poisoned for {left}");
    }
    Ok(frame)
}
