//! Holds the batch path and the crepe rules equal to plain twins, on random games.

mod games;
mod plain;

use super::*;
use crate::ErrorKind;
use crate::facts::{Chart, Typing};
use fastrand::Rng;
use games::{random_game, random_level};

/// The same facts under each instruction set that this processor has.
fn variants(facts: &Facts) -> Vec<Battles> {
    let best = Instructions::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser = {
        use fearless_simd::Simd;
        let avx2 = best.as_avx512().and(best.as_avx2());
        [avx2.map(Simd::level), best.as_sse4_2().map(Simd::level), best.as_sse2().map(Simd::level)]
    };
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = [None];
    let all = lesser.into_iter().flatten().chain([best, Instructions::fallback()]);
    all.map(|instructions| Battles { instructions, ..Battles::new(facts.clone()) }).collect()
}

fn bits(fight: Fight) -> ([SpeciesId; 2], [u64; 2], u64) {
    (fight.species, fight.hp.map(f64::to_bits), fight.rounds)
}

fn pairs(facts: &Facts) -> impl Iterator<Item = [SpeciesId; 2]> {
    facts.species_ids().flat_map(|one| facts.species_ids().map(move |two| [one, two]))
}

#[test]
fn vector_fights_match_the_plain_loop() {
    let (mut long, mut drawn) = (0, 0);
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let facts = random_game(rng, 1 + seed as usize);
        let levels @ [first, second] = [random_level(rng), random_level(rng)];
        let expected: Vec<_> = pairs(&facts).map(|p| plain::fight(&facts, p, levels)).collect();
        long += expected.iter().filter(|fight| fight.rounds > duel::SHORT_FIGHT).count();
        drawn += expected.iter().filter(|fight| fight.outcome() == Outcome::Draw).count();
        let mut chosen = || Some(SpeciesId::new(rng.usize(..facts.species().len())));
        for (number, battles) in variants(&facts).into_iter().enumerate() {
            let modes = [(chosen(), chosen()), (None, chosen()), (chosen(), None), (None, None)];
            // All pairs are slow without optimisation, so the variants take turns at them.
            for &(one, two) in &modes[..3 + usize::from(number == seed as usize % 3)] {
                let fits = |fight: &&Fight| {
                    let [a, b] = fight.species;
                    one.is_none_or(|one| one == a) && two.is_none_or(|two| two == b)
                };
                let actual = battles.pokemon_fight(one, first, two, second).unwrap().map(bits);
                let expected = expected.iter().filter(fits).copied().map(bits);
                assert!(actual.eq(expected), "seed {seed}, {one:?} against {two:?}, {battles:?}");
            }
        }
    }
    assert!(long > 1000 && drawn > 20, "{long} long fights and {drawn} draws prove little");
}

#[test]
fn estimates_settle_fights_as_the_plain_loop_does() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let facts = random_game(rng, 1 + seed as usize % 19);
        let (level, all) = (random_level(rng), facts.species_ids().collect::<Vec<_>>());
        let fights: Vec<_> = pairs(&facts).map(|p| plain::fight(&facts, p, [level; 2])).collect();
        let outcomes: Vec<_> = fights.iter().map(Fight::outcome).collect();
        let best = fights.chunks(all.len()).map(|row| plain::best(row.iter().copied()));
        let best: Vec<_> = best.collect();
        for battles in variants(&facts) {
            assert_eq!(battles.outcomes(level, &all, &all).unwrap(), outcomes, "seed {seed}");
            let pruned = battles.best_pokemon(None, level).unwrap().map(|b| (b.species, b.hp));
            assert_eq!(pruned.collect::<Vec<_>>(), best, "seed {seed}, {battles:?}");
        }
    }
}

/// Damage is `level / 10 + 1` or near it, so Hp ends within rounding error of 0 or of the other's.
#[test]
fn estimates_leave_near_ties_to_the_loop() {
    let mut builder = Facts::builder();
    builder.chart(Chart::new(&["a", "b"], &[[0.1, 0.2], [0.3, 0.1]]).unwrap());
    builder.growth(Stats::new(0, 0, 0)).damage(1.0, 1.0);
    for hp in (11..=14).chain(22..=26).chain([33, 36, 39, 110, 120, 130]) {
        for kind in ["a", "b"] {
            builder.species(format!("{kind}{hp}"), [kind], Stats::new(hp, 1, 1));
        }
    }
    let facts = builder.build().unwrap();
    let all: Vec<_> = facts.species_ids().collect();
    let fights: Vec<_> = pairs(&facts).map(|pair| plain::fight(&facts, pair, [1, 1])).collect();
    let near = |fight: &&Fight| (1e-20..1e-12).contains(&(fight.hp[0] - fight.hp[1]).abs());
    assert!(fights.iter().filter(near).count() >= 4);
    for battles in variants(&facts) {
        let outcomes = battles.outcomes(1, &all, &all).unwrap();
        assert!(outcomes.into_iter().eq(fights.iter().map(Fight::outcome)));
    }
}

#[test]
fn standings_count_the_plain_outcomes() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let facts = random_game(rng, 1 + seed as usize % 14);
        let lowest = random_level(rng).min(MAX_LEVEL - 2);
        let levels = lowest..=lowest + rng.u32(0..3);
        let all: Vec<_> = facts.species_ids().collect();
        let some: Vec<_> = (0..rng.usize(..5)).map(|_| all[rng.usize(..all.len())]).collect();
        let expected = [&all, &some].map(|pool| plain::rank(&facts, levels.clone(), pool));
        for battles in variants(&facts) {
            let actual =
                [battles.rank(levels.clone()), battles.rank_against(levels.clone(), &some)];
            assert_eq!(actual.map(Result::unwrap), expected, "seed {seed}, {battles:?}");
        }
    }
}

#[test]
fn work_split_into_steps_loses_no_fight() {
    let facts = random_game(&mut Rng::with_seed(7), 200);
    let (battles, all) = (Battles::new(facts.clone()), facts.species_ids().collect::<Vec<_>>());
    let outcomes = battles.outcomes(30, &all, &all).unwrap();
    for standing in battles.rank(30..=30).unwrap() {
        let row = &outcomes[standing.species.index() * all.len()..][..all.len()];
        let count = |outcome| row.iter().filter(|&&cell| cell == outcome).count() as u64;
        let counts = [count(Outcome::Win), count(Outcome::Loss), count(Outcome::Draw) - 1];
        assert_eq!([standing.wins, standing.losses, standing.draws], counts);
    }
}

#[test]
fn multiplier_rules_match_the_chart() {
    for seed in 0..20 {
        let facts = random_game(&mut Rng::with_seed(seed), 25);
        let (chart, battles) = (facts.chart(), Battles::new(facts.clone()));
        let count = chart.types().len();
        let cells: Vec<_> = battles.single_type_multiplier(None, None).collect();
        assert!(cells.is_sorted_by_key(|cell| (cell.0, cell.1)) && cells.len() == count * count);
        for (attacking, defending, m) in cells {
            assert_eq!(m, chart.multiplier(attacking, defending));
            let typing = Typing::new(defending, Some(attacking));
            let expected = chart.type_ids().map(|a| (a, plain::against(chart, a, typing)));
            assert!(battles.type_multiplier(None, typing).eq(expected));
        }
        for attacking in chart.type_ids() {
            let row = battles.against_every_typing(attacking);
            assert_eq!(row.len(), count * count);
            assert!(row.iter().all(|&(typing, m)| m == plain::against(chart, attacking, typing)));
        }
        let expected = pairs(&facts).map(|[a, b]| (a, b, plain::multiplier(&facts, a, b)));
        assert!(battles.pokemon_type_multiplier(None, None).eq(expected));
    }
}

#[test]
fn evolution_rules_match_a_plain_walk() {
    let mut evolved = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let facts = random_game(rng, 9);
        let (battles, level) = (Battles::new(facts.clone()), rng.u32(0..60));
        let expected = facts.species_ids().map(|id| (id, plain::evolve(&facts, id, level)));
        evolved += expected.clone().filter(|(from, to)| from != to).count();
        assert!(battles.find_pokemon_evolution(level, None).unwrap().eq(expected));
        let closure = pairs(&facts).filter_map(|[a, b]| Some((a, b, plain::way(&facts, a, b)?)));
        let (closure, last): (Vec<_>, _) = (closure.collect(), SpeciesId::new(8));
        assert_eq!(battles.evolution_closure(None, None).collect::<Vec<_>>(), closure);
        let into_last = closure.into_iter().filter(|way| way.1 == last);
        assert!(battles.evolution_closure(None, last).eq(into_last), "seed {seed}");
        for (trainer, team) in battles.best_pokemon_team(None) {
            assert_eq!(team.len(), facts[trainer].team.len());
            for (best, member) in team.iter().zip(&facts[trainer].team) {
                let evolve = |species| plain::evolve(&facts, species, member.level);
                let fight = |id| {
                    plain::fight(&facts, [evolve(member.species), evolve(id)], [member.level; 2])
                };
                assert_eq!(best.enemy, evolve(member.species));
                assert_eq!((best.species, best.hp), plain::best(facts.species_ids().map(fight)));
            }
        }
    }
    assert!(evolved > 100);
}

#[test]
fn rounds_can_be_skipped() {
    let mut builder = Facts::builder();
    builder.damage(0.001, 1.1).species("wall", ["rock"], Stats::new(900, 3, 7));
    let battles = Battles::new(builder.build().unwrap());
    let rounds = || battles.rounds(SpeciesId::new(0), 5, SpeciesId::new(0), 9).unwrap();
    let all: Vec<_> = rounds().collect();
    for skipped in [0, 1, 400, all.len() - 1, all.len(), all.len() + 1] {
        assert!(rounds().skip(skipped).eq(all.iter().copied().skip(skipped)), "{skipped}");
    }
}

#[test]
fn a_level_beyond_the_limit_is_refused() {
    let (battles, id, over) = (Battles::new(Facts::classic()), SpeciesId::new(0), MAX_LEVEL + 1);
    let errors = [
        battles.find_pokemon_evolution(over, id).err(),
        battles.pokemon_level_stats(over, id).err(),
        battles.pokemon_attack(id, 1, id, over).err(),
        battles.pokemon_fight(id, over, None, 1).err(),
        battles.fight(id, 1, id, over).err(),
        battles.rounds(id, 1, id, over).err(),
        battles.best_pokemon(id, over).err(),
        battles.rank(1..=over).err(),
        battles.outcomes(over, &[id], &[id]).err(),
    ];
    assert_eq!(errors.map(|error| error.map(|error| error.kind())), [Some(ErrorKind::Limit); 9]);
}

#[test]
fn battles_can_be_shared_between_threads() {
    let battles = Battles::new(Facts::classic());
    let ranks = std::thread::scope(|scope| {
        let (borrowed, owned) = (&battles, battles.clone());
        let threads =
            [scope.spawn(|| borrowed.rank(5..=5)), scope.spawn(move || owned.rank(5..=5))];
        threads.map(|thread| thread.join().unwrap().unwrap())
    });
    assert_eq!(ranks[0], ranks[1]);
}
