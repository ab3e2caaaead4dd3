//! The actor library at two sizes, under a steady flow of events.

use crate::common::{Options, figure, table};
use crate::{Times, read};
use fastrand::Rng;
use ludolog::Result;
use ludolog::lang::{Program, World};

/// Ticks that are played before the clock starts.
const WARM_UP: usize = 20;

pub fn compare(options: &Options) -> Result<String> {
    let (sizes, ticks) = if options.small { ([200, 2_000], 10) } else { ([1_000, 10_000], 300) };
    let program = Program::compile(":- include(library(inventory)).")?;
    let mut rows = Vec::new();
    for (name, play) in [("Town", town as fn(_, _, _) -> _), ("One chain", chain)] {
        let [small, large] = sizes.map(|actors| play(World::new(&program), actors, ticks));
        let [small, large] = [small?, large?].map(|times| times.percentile(50));
        rows.push(vec![name.to_owned(), figure(small), figure(large), figure(large / small)]);
    }
    let [small, large] = sizes.map(|actors| format!("{actors} actors, µs"));
    Ok(table(&["Actor library, median tick", &small, &large, "Ratio"], &rows))
}

/// A quarter of the actors are NPCs, a quarter their inventories, and half are items.
fn town(mut world: World, actors: usize, ticks: usize) -> Result<Times> {
    let (mut rng, mut times, mut thefts) = (Rng::with_seed(4), Times::default(), 0);
    let few = actors / 100;
    world.extend("spawn", (0..actors / 4).map(|source| (source, "makeNPC", (0, 0))))?;
    world.extend("spawn", (0..actors / 2).map(|source| (source, "makeItem", (0, 0))))?;
    world.step()?;
    world.step()?;
    let npcs: Vec<_> = (0..actors / 4).map(|source| format!("1_{source}_makeNPC")).collect();
    let mut items: Vec<_> = (0..actors / 2).map(|source| format!("1_{source}_makeItem")).collect();
    world.extend("stealShield", &items[..few])?;
    world.extend("pickupItem", npcs.iter().zip(&items))?;
    for _ in 0..3 {
        world.step()?;
    }
    for round in 0..WARM_UP + ticks {
        let held: Vec<(String, String)> = read(&mut world, "hasItem")?;
        assert!(held.len() > actors / 10, "only {} items are held", held.len());
        for source in 0..few {
            let [a, b] = [(); 2].map(|()| &npcs[rng.usize(..npcs.len())]);
            let [lost, dropped] = [(); 2].map(|()| &held[rng.usize(..held.len())]);
            world.extend("moveTo", [a, b].map(|npc| (npc, (rng.u8(..), rng.u8(..)))))?;
            world
                .extend("pickupItem", [a, b].map(|npc| (npc, &items[rng.usize(..items.len())])))?;
            world.insert("stealItem", (a, &lost.0, &lost.1))?;
            if source % 2 == 0 {
                world.insert("dropItem", dropped)?;
            } else {
                // Items are replaced in turn, the shields excepted, so the population is steady.
                let slot = few + (round * few + source) / 2 % (items.len() - few);
                world.insert("despawn", &items[slot])?;
                world.insert("spawn", (source, "makeItem", (0, 0)))?;
                items[slot] = format!("{}_{source}_makeItem", world.tick().unwrap_or(0) + 2);
            }
        }
        times.measure(|| world.step())?;
        assert_eq!(world.facts::<()>("alive")?.len(), actors);
        thefts += world.query::<()>("hasItem(A, I), hasItem[n-1](B, I), A != B")?.len();
    }
    assert!(thefts > few * ticks / 2, "only {thefts} thefts");
    Ok(times.after(WARM_UP))
}

/// All but a hundredth of the actors form one chain. In every tick the rest get new parents along
/// it, and the deepest claims the root, which must be refused.
fn chain(mut world: World, actors: usize, ticks: usize) -> Result<Times> {
    let (mut rng, mut times) = (Rng::with_seed(4), Times::default());
    let crowd = actors / 100;
    let deepest = actors - crowd - 1;
    let links: Vec<_> = (0..deepest).map(|actor| (actor, actor + 1)).collect();
    world.extend("alive", 0..actors)?;
    world.extend("setChild", &links)?;
    world.step()?;
    let mut expected = links.clone();
    for _ in 0..WARM_UP + ticks {
        let claims: Vec<_> = (deepest + 1..actors).map(|c| (rng.usize(..=deepest), c)).collect();
        world.extend("setChild", &claims)?;
        world.insert("setChild", (deepest, 0))?;
        times.measure(|| world.step())?;
        assert_eq!(read::<(usize, usize)>(&mut world, "parent")?, expected);
        expected = [&links[..], &claims].concat();
        expected.sort_unstable();
    }
    Ok(times.after(WARM_UP))
}
