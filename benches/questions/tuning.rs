//! `Game::tune` beside random search and Optuna, on games whose best design is known.

use crate::common::{self, Options, figure};
use crate::rival::Rival;
use fastrand::Rng;
use ludolog::game::{Aim, Game, Tune};
use ludolog::{Result, Value};

const SAMPLER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/questions/sampler.py");

/// The chance of a win is 0.7 less `miss` in thousandths. No two designs share their dice.
const COIN: &str = "
    :- dynamic chosen/2.  die(L) :- L = list <K, V> : { chosen(K, V) }.
    chance[0](D, win, 700 - M) :- die(D), miss(M).  chance[0](D, loss, 300 + M) :- die(D), miss(M).
    over[1].  score[n](you, 1) :- does[n](_, win).";

/// A name, the plays, and the rules for `option` and for `miss`, whose least is 0.
const PROBLEMS: [(&str, u64, &str); 5] = [
    ("Ten cards", 20_000, "option(card, c(I)) :- between(0, 9, I).  miss(8 * ((I * 3 + 4) mod 10)) :- chosen(card, c(I))."),
    ("A threshold", 40_000, "option(at, V) :- between(1, 100, V).  miss(M) :- chosen(at, V), M = max(3 * (37 - V), 2 * (V - 37))."),
    (
        "Three prices that pull on each other",
        100_000,
        "option(K, V) :- member(K, [a, b, c]), between(1, 20, V).
        miss(M) :- chosen(a, A), chosen(b, B), chosen(c, C), M = min(500, (A + B - 19) ** 2 + (B - C + 3) ** 2 + 3 * abs(A - 7)).",
    ),
    (
        "Five slots of ten cards",
        200_000,
        "option(K, c(I)) :- between(1, 5, K), between(0, 9, I).
        miss(M) :- M = sum (K + 2) * ((I * 7 + K * K) mod 10) : { chosen(K, c(I)) }.",
    ),
    (
        "Seven numbers",
        400_000,
        "option(K, V) :- between(1, 7, K), between(0, 9, V).
        miss(M) :- M = sum (4 + K) * abs(V - K * 3 mod 10) : { chosen(K, V) }.",
    ),
];

/// A peer splits its plays evenly among so many designs. It is given whichever number serves it better.
const TRIALS: [u64; 2] = [50, 200];

/// Ours is quick, so it gets so many times the seeds.
const OURS: u64 = 3;

struct Problem {
    game: Game,
    knobs: Vec<(Value, Vec<Value>)>,
}

impl Problem {
    fn miss(&self, chosen: impl IntoIterator<Item = (Value, Value)>) -> Result<f64> {
        let mut world = self.game.world().clone();
        world.extend("chosen", chosen)?;
        Ok(world.facts::<f64>("miss")?.first()?.expect("every design has one") / 1_000.0)
    }

    fn miss_at(&self, places: &[usize]) -> Result<f64> {
        self.miss(
            self.knobs.iter().zip(places).map(|(knob, &at)| (knob.0.clone(), knob.1[at].clone())),
        )
    }

    /// The share of wins in so many plays of a design.
    fn play(&self, places: &[usize], plays: u64, dice: &mut Rng) -> Result<f64> {
        let chance = 0.7 - self.miss_at(places)?;
        Ok((0..plays).filter(|_| dice.f64() < chance).count() as f64 / plays as f64)
    }

    fn ours(&self, plays: u64, seed: u64) -> Result<f64> {
        let mut world = self.game.world().clone();
        world.settings_mut().seed = seed;
        self.miss(Game::new(&world)?.tune(&Tune::new(Aim::For("you".into()), plays))?.chosen)
    }

    fn random(&self, plays: u64, trials: u64, seed: u64) -> Result<f64> {
        let (mut dice, mut best) = (Rng::with_seed(seed), (-1.0, Vec::new()));
        for _ in 0..trials {
            let places = Vec::from_iter(self.knobs.iter().map(|knob| dice.usize(..knob.1.len())));
            let score = self.play(&places, plays / trials, &mut dice)?;
            if score > best.0 {
                best = (score, places);
            }
        }
        self.miss_at(&best.1)
    }

    fn optuna(&self, rival: &mut Rival, plays: u64, trials: u64, seed: u64) -> Result<f64> {
        let size = |values: &[Value]| {
            format!(" {}{}", values.len(), if values[0].as_int().is_some() { "" } else { "?" })
        };
        rival.tell(&format!(
            "new {seed}{}",
            String::from_iter(self.knobs.iter().map(|knob| size(&knob.1)))
        ));
        let places =
            |line: String| Vec::from_iter(line.split(' ').map(|it| it.parse().expect("a place")));
        let mut dice = Rng::with_seed(seed);
        for _ in 0..trials {
            let score = self.play(&places(rival.ask("ask")), plays / trials, &mut dice)?;
            rival.tell(&score.to_string());
        }
        self.miss_at(&places(rival.ask("best")))
    }
}

pub fn table(options: &Options) -> Result<String> {
    let (seeds, trials) = if options.small { (1, [12, 15]) } else { (24, TRIALS) };
    let (mut rows, mut rival) = (Vec::new(), Rival::start(&[SAMPLER]));
    for (name, plays, rules) in PROBLEMS.into_iter().filter(|_| options.wants("tune")) {
        let game = Game::compile(format!("{COIN} {rules}"))?;
        let all: Vec<(Value, Value)> = game.world().clone().facts("option")?.into_vec()?;
        let knobs = all
            .chunk_by(|a, b| a.0 == b.0)
            .map(|own| (own[0].0.clone(), own.iter().map(|it| it.1.clone()).collect()));
        let (problem, plays) =
            (Problem { game, knobs: knobs.collect() }, if options.small { 4_000 } else { plays });
        let mean = |seeds: u64, miss: &mut dyn FnMut(u64) -> Result<f64>| {
            Ok((0..seeds).map(miss).sum::<Result<f64>>()? * 100.0 / seeds as f64)
        };
        let better = |miss: &mut dyn FnMut(u64, u64) -> Result<f64>| -> Result<String> {
            let [few, many]: [Result<f64>; 2] =
                trials.map(|trials| mean(seeds, &mut |seed| miss(trials, seed)));
            Ok(format!("{:.2}", few?.min(many?)))
        };
        let designs: usize = problem.knobs.iter().map(|knob| knob.1.len()).product();
        let mut row = vec![name.into(), designs.to_string(), plays.to_string()];
        row.push(better(&mut |trials, seed| problem.random(plays, trials, seed))?);
        row.push(match &mut rival {
            Some(rival) => better(&mut |trials, seed| problem.optuna(rival, plays, trials, seed))?,
            None => "not installed".into(),
        });
        let (seconds, misses) = common::best_cpu(1, || {
            [1, 2, 4].map(|part| mean(OURS * seeds, &mut |seed| problem.ours(plays / part, seed)))
        });
        misses
            .into_iter()
            .try_for_each(|miss: Result<f64>| miss.map(|miss| row.push(format!("{miss:.2}"))))?;
        row.push(figure(seconds / (3 * OURS * seeds) as f64));
        rows.push(row);
    }
    let heads = [
        "Problem",
        "Designs",
        "Plays",
        "Random search",
        "Optuna",
        "`tune`",
        "With half",
        "With a quarter",
        "Our seconds",
    ];
    Ok(common::table(&heads, &rows))
}
