//! Each analysis against a plain twin that knows only single fights.

use fastrand::Rng;
use ludolog::ErrorKind;
use ludolog::balance::{self, Matchups};
use ludolog::battle::{Battles, Fight, Outcome};
use ludolog::facts::{Chart, Facts, SpeciesId, Stats};
use std::collections::BTreeSet;

/// Stats come from a narrow range, so that there are twins and draws.
fn random_game(random: &mut Rng, species: usize) -> Battles {
    let (mut builder, chart) = (Facts::builder(), Chart::gen6());
    let (spread, types) = (random.u32(1..4), &chart.types()[..random.usize(2..=18)]);
    for number in 0..species {
        let typing = BTreeSet::from([(); 2].map(|()| random.choice(types).unwrap()));
        let [hp, attack, defense] = [(); 3].map(|()| 40 + 20 * random.u32(..spread));
        builder.species(format!("s{number}"), typing, Stats::new(hp, attack, defense));
    }
    let team = (0..random.usize(..5))
        .map(|_| (format!("s{}", random.usize(..species)), random.u32(10..30)));
    builder.trainer("rival", team).evolution("s0", "s1", 20);
    Battles::new(builder.build().unwrap())
}

fn ids(battles: &Battles) -> Vec<SpeciesId> {
    battles.facts().species_ids().collect()
}

fn outcome(battles: &Battles, one: SpeciesId, two: SpeciesId) -> Outcome {
    battles.fight(one, 50, two, 50).unwrap().outcome()
}

#[test]
fn matchups_and_dominance_agree_with_single_fights() {
    let (mut random, mut strict, mut twins) = (Rng::with_seed(1), 0, 0);
    for size in [2, 3, 9, 20, 64, 65, 70] {
        let battles = random_game(&mut random, size);
        let (all, matchups) = (ids(&battles), Matchups::new(&battles, 50).unwrap());
        let row = |one| Vec::from_iter(all.iter().map(|&two| outcome(&battles, one, two)));
        let rows = Vec::from_iter(all.iter().copied().map(row));
        let mut dominated = BTreeSet::new();
        for (&species, own) in all.iter().zip(&rows) {
            assert!(all.iter().map(|&other| matchups.outcome(species, other)).eq(own.clone()));
            let expected = all.iter().zip(&rows).filter_map(|(&by, theirs)| {
                let pairs = || theirs.iter().zip(own);
                let better = pairs().filter(|(a, b)| a > b).count() as u32;
                (by != species && pairs().all(|(a, b)| a >= b)).then_some((by, better))
            });
            let found =
                BTreeSet::from_iter(matchups.dominators(species).map(|d| (d.by, d.better_against)));
            assert_eq!(found, expected.collect());
            twins += found.iter().filter(|(_, better)| *better == 0).count();
            strict += found.iter().filter(|(_, better)| *better > 0).count();
            dominated.extend(found.first().map(|_| species));
        }
        assert_eq!(dominated, matchups.dominated().map(|found| found.species).collect());
    }
    assert!(strict > 20 && twins > 0, "{strict}, {twins}");
}

#[cfg(feature = "solver")]
#[test]
fn no_pure_pick_beats_the_equilibrium() {
    let mut random = Rng::with_seed(2);
    let games = (2..60).step_by(3).map(|size| random_game(&mut random, size));
    let mut widest = 0;
    for battles in games.chain([Facts::classic(), Facts::national()].map(Battles::new)) {
        let matchups = Matchups::new(&battles, 50).unwrap();
        let all = matchups.equilibrium(std::time::Duration::MAX).unwrap();
        let mix = Vec::from_iter(all.iter().filter(|pick| pick.share > 0.0));
        assert!((mix.iter().map(|pick| pick.share).sum::<f64>() - 1.0).abs() < 1e-9);
        assert_eq!(all.len(), battles.facts().species().len());
        for pick in &all {
            let payoff = |other| f64::from(outcome(&battles, pick.species, other) as i8 - 1);
            let score: f64 = mix.iter().map(|other| other.share * payoff(other.species)).sum();
            assert!(score < 1e-9 && (score - pick.score).abs() < 1e-8, "{pick:?}: {score}");
        }
        widest = widest.max(mix.len());
    }
    assert!(widest > 6, "{widest}");
}

#[cfg(feature = "solver")]
#[test]
fn three_starters_share_equally_unless_time_runs_out() {
    let mut builder = Facts::builder();
    for name in ["fire", "water", "grass"] {
        builder.species(name, [name], Stats::new(50, 50, 50));
    }
    let matchups = Matchups::new(&Battles::new(builder.build().unwrap()), 50).unwrap();
    let mix = matchups.equilibrium(std::time::Duration::MAX).unwrap();
    assert!(
        mix.iter()
            .map(|pick| (pick.species.index(), pick.share))
            .eq((0..3).map(|n| (n, 0.333333333333)))
    );
    assert_eq!(
        matchups.equilibrium(std::time::Duration::ZERO).unwrap_err().kind(),
        ErrorKind::Limit
    );
    let cancel = ludolog::lang::Cancel::default();
    cancel.cancel();
    let stopped = matchups.equilibrium_until(std::time::Duration::MAX, &cancel);
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
}

/// The most wins, then the most Hp, over every way to make `picks` more picks.
fn brute_force(bouts: &[Vec<Fight>], used: u32, picks: usize) -> Option<(usize, f64)> {
    let Some((slot, later)) = bouts.split_first() else { return (picks == 0).then_some((0, 0.0)) };
    let free = slot.iter().enumerate().filter(|(index, _)| picks > 0 && used >> index & 1 == 0);
    let filled = free.filter_map(|(index, fight)| {
        let (wins, hp) = brute_force(later, used | 1 << index, picks - 1)?;
        Some((wins + usize::from(fight.hp[0] >= fight.hp[1]), hp + fight.hp[0]))
    });
    filled.chain(brute_force(later, used, picks)).max_by(|a, b| a.partial_cmp(b).unwrap())
}

#[test]
fn the_team_chooser_agrees_with_brute_force() {
    let (mut random, mut mixed) = (Rng::with_seed(3), 0);
    for _ in 0..200 {
        let battles = random_game(&mut random, 8);
        let (all, rival) = (ids(&battles), battles.facts().find_trainer("rival").unwrap());
        let owned: Vec<_> = (0..random.usize(..7))
            .map(|_| (all[random.usize(..8)], random.bool().then(|| random.u32(10..30))))
            .collect();
        let bouts = Vec::from_iter(battles.trainer_lineup(rival).map(|enemy| {
            Vec::from_iter(owned.iter().map(|&(species, level)| {
                let level = level.unwrap_or(enemy.level);
                let species = if species == all[0] && level >= 20 { all[1] } else { species };
                battles.fight(species, level, enemy.evolved, enemy.level).unwrap()
            }))
        }));
        let team = balance::choose_team(&battles, rival, &owned).unwrap();
        assert!(team.is_sorted_by(|a, b| a.slot < b.slot));
        assert_eq!(BTreeSet::from_iter(team.iter().map(|pick| pick.owned)).len(), team.len());
        assert!(team.iter().all(|pick| pick.fight == bouts[pick.slot - 1][pick.owned]));
        let (wins, hp) = brute_force(&bouts, 0, bouts.len().min(owned.len())).unwrap();
        assert_eq!(team.iter().filter(|pick| pick.won()).count(), wins);
        assert!((team.iter().map(|pick| pick.fight.hp[0]).sum::<f64>() - hp).abs() < 1e-9);
        mixed += usize::from(0 < wins && wins < team.len());
    }
    assert!(mixed > 20, "{mixed}");
}

#[test]
fn counters_are_the_winners_with_most_hp_first() {
    let battles = Battles::new(Facts::classic());
    let enemy = battles.facts().find_species("gyarados").unwrap();
    let counters = balance::counters(&battles, enemy, 50).unwrap();
    let winners =
        ids(&battles).into_iter().filter(|&id| outcome(&battles, id, enemy) == Outcome::Win);
    assert_eq!(
        BTreeSet::from_iter(counters.iter().map(|fight| fight.species[0])),
        winners.collect()
    );
    assert!(counters.len() > 1 && counters.is_sorted_by(|a, b| a.hp[0] >= b.hp[0]));
}

#[test]
fn coverage_names_the_gaps_and_predicts_what_a_new_member_closes() {
    let (mut builder, chart) = (Facts::builder(), Chart::gen6());
    for name in chart.types() {
        builder.species(name, [name], Stats::new(1, 1, 1));
    }
    let battles = Battles::new(
        builder.species("both", ["fire", "flying"], Stats::new(1, 1, 1)).build().unwrap(),
    );
    let of = |names: &[&str]| {
        balance::coverage(
            &battles,
            &Vec::from_iter(names.iter().map(|n| battles.facts().find_species(n).unwrap())),
        )
    };
    let team = of(&["both", "water"]);
    assert!(team.weak_to().map(|id| chart.name(id)).eq(["electric", "rock"]));
    let unhit = [
        "normal", "water", "electric", "poison", "flying", "psychic", "ghost", "dragon", "dark",
        "fairy",
    ];
    assert!(team.cannot_hit_hard().map(|id| chart.name(id)).eq(unhit));
    assert_eq!(team.best_addition().map(|id| chart.name(id)), Some("electric"));

    let gaps = |team: &balance::Coverage| {
        let exposed = team.types.iter().map(|entry| entry.weak.saturating_sub(entry.resistant));
        (team.cannot_hit_hard().count() + exposed.sum::<usize>()) as i64
    };
    for entry in &team.types {
        assert_eq!(entry.help, gaps(&team) - gaps(&of(&["both", "water", chart.name(entry.id)])));
    }
}

#[test]
fn a_diff_holds_every_flip_once_and_its_top_is_a_prefix() {
    let mut random = Rng::with_seed(4);
    for sizes in [[5, 9], [90, 80]] {
        let [old, new] = sizes.map(|size| random_game(&mut random, size));
        let diff = balance::diff(&old, &new, 50..=50, usize::MAX).unwrap();
        let shared = &ids(&old)[..sizes[0].min(sizes[1])];
        let pairs = shared.iter().flat_map(|&a| shared.iter().map(move |&b| (a, b)));
        let outcomes = pairs.map(|(a, b)| (a, b, [&old, &new].map(|game| outcome(game, a, b))));
        let expected = BTreeSet::from_iter(outcomes.filter(|(.., [before, after])| before < after));
        let flips = diff.flips.iter().map(|flip| (flip.species, flip.opponent, flip.outcomes));
        assert!(!expected.is_empty() && diff.flipped == expected.len() as u64);
        assert_eq!(BTreeSet::from_iter(flips), expected);
        let size = |flip: &balance::Flip| {
            (flip.outcomes == [Outcome::Loss, Outcome::Win], flip.leads[1] - flip.leads[0])
        };
        assert!(diff.flips.is_sorted_by(|a, b| size(a) >= size(b)));
        assert_eq!(
            (diff.removed.len(), diff.added.len()),
            (sizes[0] - shared.len(), sizes[1] - shared.len())
        );
        assert_eq!(balance::diff(&old, &new, 50..=50, 2).unwrap().flips, diff.flips[..2]);

        let rank = |game: &Battles, id| {
            let table = game.rank(50..=50).unwrap();
            let wins = table.iter().find(|standing| standing.species == id).unwrap().wins;
            1 + table.iter().position(|standing| standing.wins == wins).unwrap()
        };
        assert!(
            diff.moves.is_sorted_by_key(|m| std::cmp::Reverse(m.ranks[0].abs_diff(m.ranks[1])))
        );
        assert_eq!(diff.moves[0].ranks, [&old, &new].map(|game| rank(game, diff.moves[0].species)));
    }
}

#[test]
fn the_order_and_case_of_a_file_are_no_change() {
    let (classic, mut builder) = (Facts::classic(), Facts::builder());
    for species in classic.species().iter().rev() {
        let types = species.typing.types().iter().map(|&id| classic.chart().name(id));
        builder.species(species.name.to_uppercase(), types, species.stats);
    }
    let [old, new] = [classic, builder.build().unwrap()].map(Battles::new);
    let diff = balance::diff(&old, &new, 10..=11, 9).unwrap();
    assert_eq!(
        (diff.flipped, diff.moves.len(), diff.added.len(), diff.removed.len()),
        (0, 0, 0, 0)
    );
}

#[test]
fn the_limits_are_refused_by_name() {
    let mut builder = Facts::builder();
    for number in 0..=balance::MAX_MATCHUP_SPECIES {
        builder.species(number.to_string(), ["ice"], Stats::new(1, 1, 1));
    }
    let battles = Battles::new(builder.trainer("many", [("0", 1); 1001]).build().unwrap());
    let many = battles.facts().find_trainer("many").unwrap();
    let team = balance::choose_team(&battles, many, &[(ids(&battles)[0], None); 1000]);
    for (error, limit) in
        [(Matchups::new(&battles, 1).unwrap_err(), "20,000"), (team.unwrap_err(), "1,000,000")]
    {
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(limit), "{error}");
    }
}

#[cfg(feature = "cli")]
#[test]
fn every_command_writes_json_and_keeps_a_formula_as_text() {
    let scratch = crate::common::Scratch::new();
    let table = |hp| format!("name,type,hp,attack,defense\n=1+1,ice,{hp},9,9\n<script>,ice,50,9,9");
    let (old, new) = (scratch.file("old.csv", table(10)), scratch.file("new.csv", table(99)));
    scratch.file("trainers.csv", "trainer,species,level\nrival,<script>,5");
    let commands: [(&[&str], &str); 6] = [
        (&["counters", "<script>"], "/0/pokemon"),
        (&["dominated"], "/0/dominated_by"),
        (&["equilibrium"], "/0/pokemon"),
        (&["lineup", "rival", "=1+1:9", "<script>:1"], "/0/pokemon"),
        (&["diff", &old, &new], "/flips/0/pokemon"),
        (&["diff", &old, &new, "--only", "moves"], "/0/pokemon"),
    ];
    let run = |args: &[&str], format| {
        crate::common::ludolog(&[args, &["--facts", &new, "--format", format]].concat()).ok()
    };
    let json = |args| serde_json::from_str::<serde_json::Value>(&run(args, "json")).unwrap();
    for (args, pointer) in commands {
        assert_eq!(json(args).pointer(pointer).unwrap(), "=1+1", "{args:?}");
        let csv = run(args, "csv");
        assert!(csv.contains("'=1+1") && !csv.replace("'=", "").contains('='), "{csv}");
    }
    assert_eq!(json(&["coverage", "--trainer", "rival"])["weak_to"][0], "fire");

    let page =
        crate::common::ludolog(&["report", "--facts", &new, "-o", "-", "--title", "</script>"])
            .ok();
    assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (2, 2));
}
