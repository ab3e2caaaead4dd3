//! Random games that lean towards ties, immunities, odd multipliers and the limits.

use crate::facts::{Chart, Facts, MAX_LEVEL, MAX_STAT, Stats};
use fastrand::Rng;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn random_level(rng: &mut Rng) -> u32 {
    let choices = [0, 1, 10, rng.u32(..100), rng.u32(..100), rng.u32(..MAX_LEVEL), MAX_LEVEL];
    pick(rng, &choices)
}

pub fn random_game(rng: &mut Rng, species: usize) -> Facts {
    let mut builder = Facts::builder();
    let types: Vec<_> = (0..rng.usize(1..8)).map(|number| format!("t{number}")).collect();
    let odd =
        [0.0, 0.5, 1.0, 1.0, 2.0, 0.1, 1.0 / 3.0, 1.6, 1e-9, pick(rng, &[1e100, 1e-100, 3.0])];
    let cells = if rng.bool() { &odd[..5] } else { &odd };
    let rows: Vec<Vec<_>> =
        types.iter().map(|_| types.iter().map(|_| pick(rng, cells)).collect()).collect();
    builder.chart(Chart::new(&types, &rows).unwrap());
    if rng.bool() {
        let [hp, attack, defense] = [(); 3].map(|()| pick(rng, &[0, 1, 3, 77, MAX_STAT]));
        builder.growth(Stats::new(hp, attack, defense));
        let scale = pick(rng, &[0.0, 1e-12, 1e-7, 0.1, 0.5, 3.3, 1e6]);
        builder.damage(scale, pick(rng, &[1.0, 1.0, 1.1, 2.5, 1e6]));
    }
    let most = pick(rng, &[2, 12, 250, 250, MAX_STAT]);
    let name = |number: usize| format!("s{number}");
    for number in 0..species {
        let mut own = vec![&types[rng.usize(..types.len())], &types[rng.usize(..types.len())]];
        own.dedup();
        let stats = Stats::new(rng.u32(1..=most), rng.u32(0..=most), rng.u32(1..=most));
        builder.species(name(number), own, stats);
    }
    // Steps that follow one shuffled order branch and rejoin, but form no cycle.
    let mut order: Vec<_> = (0..species.min(9)).collect();
    rng.shuffle(&mut order);
    for (place, &from) in order.iter().enumerate() {
        for &to in &order[place + 1..] {
            if rng.u8(..4) == 0 {
                builder.evolution(name(from), name(to), rng.u32(0..60));
            }
        }
    }
    for trainer in ["red", "blue"] {
        let team = (0..rng.usize(1..4)).map(|_| (name(rng.usize(..species)), rng.u32(0..60)));
        builder.trainer(trainer, team);
    }
    builder.build().unwrap()
}
