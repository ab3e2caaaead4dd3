//! Plays a game by stepping a world, as a host would without `game`.

use fastrand::Rng;
use ludolog::game::{Game, Player};
use ludolog::lang::World;
use ludolog::{Result, Value};

/// Who could do what, and with which weight.
type Weighted = (Value, Value, f64);

/// What [`by_world`] played.
#[derive(Default)]
pub struct Stepped {
    /// The length of each play, without its cascades.
    pub lengths: Vec<u64>,
    /// The ticks of all cascades.
    pub cascades: u64,
}

/// So many plays, each with its own seed, by players who are all random or all scripted.
pub fn by_world(game: &Game, plays: u64, players: Player) -> Result<Stepped> {
    let (mut start, mut rng) = (game.world().clone(), Rng::with_seed(1));
    start.evaluate()?;
    let has_dice = start.program().handle("chance/3").is_ok();
    let mut stepped = Stepped::default();
    for seed in 0..plays {
        let (mut world, mut length) = (start.clone(), 0);
        world.settings_mut().seed = seed;
        world.step()?;
        while !world.holds("over", ())? {
            let mut done = Vec::new();
            if world.is_settling() {
                stepped.cascades += 1;
            } else {
                done = moves(&mut world, players, &mut rng)?;
                length += 1;
            }
            if has_dice {
                let faces: Vec<Weighted> = world.facts("chance/3")?.into_vec()?;
                done.extend(faces.chunk_by(|a, b| a.0 == b.0).filter_map(|of| draw(of, &mut rng)));
            }
            assert!(!done.is_empty() || world.is_settling(), "the game has a dead end");
            world.extend("does", &done)?;
            world.step()?;
        }
        stepped.lengths.push(length);
    }
    Ok(stepped)
}

/// A move for everyone who has one.
fn moves(world: &mut World, players: Player, rng: &mut Rng) -> Result<Vec<(Value, Value)>> {
    let legal: Vec<(Value, Value)> = world.facts("legal")?.into_vec()?;
    let mut wishes: Vec<Weighted> = Vec::new();
    if players == Player::Rules && !legal.is_empty() {
        wishes = world.facts("prefer")?.into_vec()?;
    }
    let choose = |own: &[(Value, Value)]| {
        let is_own = |wish: &&Weighted| own.iter().any(|it| (&it.0, &it.1) == (&wish.0, &wish.1));
        let wishes = Vec::from_iter(wishes.iter().filter(is_own).cloned());
        draw(&wishes, rng).unwrap_or_else(|| own[rng.usize(..own.len())].clone())
    };
    Ok(legal.chunk_by(|a, b| a.0 == b.0).map(choose).collect())
}

/// One option in proportion to its weight, unless none has any.
fn draw(options: &[Weighted], rng: &mut Rng) -> Option<(Value, Value)> {
    let mut left = rng.f64() * options.iter().map(|option| option.2).sum::<f64>();
    let reaches = |option: &&Weighted| {
        left -= option.2;
        left < 0.0
    };
    options.iter().find(reaches).map(|(who, what, _)| (who.clone(), what.clone()))
}
