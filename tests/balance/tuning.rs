//! Tuning, against changing the roster and ranking it whole.

use ludolog::Result;
use ludolog::balance::{BundledFight, Contest, Formula, Matchups, even_out, tune};
use ludolog::facts::{Facts, Roster, SpeciesId};

/// A score that rises and falls with the stat, and has plateaus.
const BUMPY: &str = "p(A, 1 + (P // 2 * 7) mod 11 + G) :- stat(A, power, P), stat(A, guard, G).
    matchup(A, B, P / (P + Q)) :- p(A, P), p(B, Q).";

fn random_roster(random: &mut fastrand::Rng, size: usize) -> Roster {
    let rows = (0..size).map(|at| format!("e{at},{},{}\n", random.u32(5..15), random.u32(5..30)));
    Roster::parse(format!("name,power,guard\n{}", String::from_iter(rows))).unwrap()
}

fn scores(contest: &mut dyn Contest) -> Vec<f64> {
    contest.matchups().unwrap().records(None).iter().map(|record| record.score).collect()
}

fn assert_best(
    open: &dyn Fn(Roster) -> Box<dyn Contest>,
    roster: &Roster,
    id: SpeciesId,
    stat: &str,
    target: f64,
) {
    let largest = roster.ids().map(|id| roster.stat(id, stat).unwrap() as i64).max().unwrap();
    let old = roster.stat(id, stat).unwrap() as i64;
    let trials = (1..=2 * largest).map(|value| {
        let mut patched = roster.clone();
        patched.set_stat(id, stat, value as f64).unwrap();
        (value, scores(&mut *open(patched))[id.index()])
    });
    let best = trials.min_by_key(|&(value, score)| {
        (((score - target).abs() * 1e10).round() as i64, (value - old).abs())
    });
    let mut contest = open(roster.clone());
    let tuning = tune(&mut *contest, id, stat, target, None).unwrap();
    assert_eq!(Some((contest.roster().stat(id, stat).unwrap() as i64, tuning.after)), best);
    assert_eq!(tuning.before, scores(&mut *open(roster.clone()))[id.index()]);
    assert_eq!((tuning.changes.is_empty(), tuning.is_proven), (best.unwrap().0 == old, true));
}

#[test]
fn one_entrant_gets_the_nearest_score_by_the_smallest_change() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in 2..7 {
        let roster = random_roster(&mut random, size);
        let id = roster.ids().nth(random.usize(..size)).unwrap();
        assert_best(
            &|roster| Box::new(Formula::new(roster, BUMPY, 1).unwrap()),
            &roster,
            id,
            "power",
            random.f64(),
        );
    }
    let roster = Roster::from(Facts::classic()).filter(&["hp<41".parse().unwrap()]).unwrap();
    for id in [roster.ids().next().unwrap(), roster.ids().last().unwrap()] {
        assert_best(
            &|roster| Box::new(BundledFight::new(roster, 20).unwrap()),
            &roster,
            id,
            "hp",
            0.5,
        );
    }
}

#[test]
fn a_wide_range_is_narrowed_and_says_so() {
    let roster = Roster::parse("name,power\na,10\nb,654321").unwrap();
    let rules = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";
    let (id, mut formula) = (roster.find("a").unwrap(), Formula::new(roster, rules, 1).unwrap());
    let tuning = tune(&mut formula, id, "power", 0.5, None).unwrap();
    assert_eq!((formula.roster().stat(id, "power"), tuning.is_proven), (Some(654_321.0), false));
}

/// Counts the whole tables that are asked for.
struct Counted(Formula, usize);

impl Contest for Counted {
    fn roster(&self) -> &Roster {
        self.0.roster()
    }
    fn matchups(&mut self) -> Result<Matchups> {
        self.1 += 1;
        self.0.matchups()
    }
    fn shares(&mut self, entrant: SpeciesId) -> Result<Vec<f64>> {
        self.0.shares(entrant)
    }
    fn set_stat(&mut self, entrant: SpeciesId, column: &str, value: f64) -> Result<()> {
        self.0.set_stat(entrant, column, value)
    }
}

#[test]
fn evening_out_keeps_its_bounds_and_reports_what_the_patch_does() {
    let roster = random_roster(&mut fastrand::Rng::with_seed(2), 9);
    let deviation = |roster: &Roster| {
        let scores = scores(&mut Formula::new(roster.clone(), BUMPY, 1).unwrap());
        (scores.iter().map(|score| (score - 0.5).powi(2)).sum::<f64>() / 9.0).sqrt()
    };
    let mut contest = Counted(Formula::new(roster.clone(), BUMPY, 1).unwrap(), 0);
    let (tuning, mut patched) =
        (even_out(&mut contest, &["power", "guard"], 0.2, 4).unwrap(), roster.clone());
    for change in &tuning.changes {
        let [old, new] =
            [&change.old, &change.new].map(|value| value.as_ref().unwrap().as_number().unwrap());
        assert!(
            (new - old).abs() <= 0.2 * old + 1e-9
                && Some(old) == roster.stat(change.species, &change.column)
        );
        patched.set_stat(change.species, &change.column, new).unwrap();
    }
    assert_eq!((tuning.changes.len(), contest.1), (4, 2));
    assert!(
        (tuning.before - deviation(&roster)).abs() < 1e-9
            && (tuning.after - deviation(&patched)).abs() < 1e-9
    );
    assert!(tuning.after < 0.7 * tuning.before, "{tuning:?}");
}

#[test]
fn a_value_stays_unless_another_does_better() {
    let roster = Roster::parse("name,armour\nimp,0\nogre,0\ntroll,3\nrat,0").unwrap();
    let rules = "matchup(A, B, S) :- stat(A, armour, P), stat(B, armour, Q),
        (P > Q -> S = 1 ; P < Q -> S = 0 ; S = 0.5).";
    let (imp, mut formula) = (roster.find("imp").unwrap(), Formula::new(roster, rules, 1).unwrap());
    let tuning = tune(&mut formula, imp, "armour", 0.35, None).unwrap();
    assert!(tuning.changes.is_empty() && tuning.has_effect && tuning.after == tuning.before);
    assert_eq!(formula.roster().stat(imp, "armour"), Some(0.0));
}

#[test]
fn the_default_range_reaches_zero_and_below_if_the_column_does() {
    let linear = "matchup(A, B, 0.5 + (P - Q) / 40) :- stat(A, edge, P), stat(B, edge, Q).";
    let ratio = "matchup(A, B, P / (P + Q)) :- stat(A, edge, P), stat(B, edge, Q).";
    for (rules, cells, target, range, best, skipped) in [
        (linear, [-6, -2], 0.5, -12.0..=12.0, -2.0, 0),
        (linear, [3, 0], 0.5, 0.0..=6.0, 0.0, 0),
        (linear, [0, 0], 0.6, 0.0..=10.0, 4.0, 0),
        (ratio, [2, 0], 0.5, 0.0..=4.0, 2.0, 1),
    ] {
        let roster = Roster::parse(format!("name,edge\na,{}\nb,{}", cells[0], cells[1])).unwrap();
        let (id, mut formula) =
            (roster.find("a").unwrap(), Formula::new(roster, rules, 1).unwrap());
        let tuning = tune(&mut formula, id, "edge", target, None).unwrap();
        assert_eq!((tuning.range, tuning.skipped), (Some(range), skipped));
        assert_eq!(formula.roster().stat(id, "edge"), Some(best));
    }
}

#[test]
fn a_column_of_fractions_is_tuned_in_its_last_decimal() {
    let roster = Roster::parse("name,crit\nimp,0.1\nogre,0.25\ntroll,0.25").unwrap();
    let rules = "matchup(A, B, P / (P + Q)) :- stat(A, crit, P), stat(B, crit, Q).";
    let (imp, formula) = (roster.find("imp").unwrap(), || Formula::new(roster.clone(), rules, 1));
    for (range, expected) in [(None, 0.25), (Some(0.1..=0.225), 0.225)] {
        let mut formula = formula().unwrap();
        tune(&mut formula, imp, "crit", 0.5, range).unwrap();
        assert_eq!(formula.roster().stat(imp, "crit"), Some(expected));
    }
    let mut formula = formula().unwrap();
    even_out(&mut formula, &["crit"], 0.5, 1).unwrap();
    assert_eq!(formula.roster().stat(imp, "crit"), Some(0.15));
}
