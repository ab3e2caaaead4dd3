//! Runs a property over seeded programs, and shrinks the first few that break it.

use crate::model::naive::Model;
use crate::model::tree::{Literal, Program, Role, Row, Rule};
use crate::model::{generate, host_predicates};
use fastrand::Rng;
use ludolog::lang::{self, Optimisation, Settings, World};
use ludolog::{Diagnostic, Result, Source};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How many smaller programs are tried for one failure.
const MOST_SHRINKS: usize = 200;
/// Far more work than any generated program needs, unless a plan enters a vast range.
const MOST_WORK: u64 = 100_000_000;
const MOST_BYTES: u64 = 128 << 20;

/// What went wrong. The text before the first colon stays the same while a program shrinks.
pub type Verdict<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub fn same<T: PartialEq + std::fmt::Debug>(what: &str, found: T, expected: T) -> Verdict {
    require(found == expected, || format!("{what}:\n   found {found:?}\nexpected {expected:?}"))
}

pub fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint().into()) }
}

/// How often each thing that a test is meant to meet was met.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, u64>);

impl Tally {
    pub fn add(&mut self, what: &str, met: bool) {
        *self.0.entry(what.to_owned()).or_default() += u64::from(met);
    }

    #[track_caller]
    pub fn at_least(&self, least: u64, names: impl IntoIterator<Item = impl AsRef<str>>) {
        for name in names {
            let name = name.as_ref();
            assert!(self.0.get(name) >= Some(&least), "too little of `{name}` in {self:?}");
        }
    }

    #[track_caller]
    pub fn at_most(&self, most: u64, name: &str) {
        assert!(self.0.get(name) <= Some(&most), "too much of `{name}` in {self:?}");
    }
}

/// `count` seeds, or that many times `LUDOLOG_TEST_SCALE` for a longer search.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    number("LUDOLOG_TEST_FROM").unwrap_or(0)..count * number("LUDOLOG_TEST_SCALE").unwrap_or(1)
}

/// Settings with every shortcut, without each in turn, without any, and with threads.
pub fn modes() -> Vec<Settings> {
    let without = |disabled: &[Optimisation], threads| {
        let mut settings = Settings::default();
        (settings.max_work, settings.max_memory) = (MOST_WORK, MOST_BYTES);
        (settings.disabled, settings.threads) = (disabled.to_vec(), threads);
        settings
    };
    let threads = |off| 1 + usize::from(off == Optimisation::SmallJobsInline);
    let each = Optimisation::ALL.map(|off| without(&[off], threads(off)));
    let last = [without(&EAGER, 2), without(&Optimisation::ALL, 1)];
    [without(&[], 1)].into_iter().chain(each).chain(last).collect()
}

/// Without these, small jobs take the shortcuts of large ones, also those that keep no ranks.
pub const EAGER: [Optimisation; 2] = [Optimisation::SmallJobsInline, Optimisation::Summaries];

pub fn rows(world: &mut World, relation: &str) -> Result<Vec<Row>> {
    world.facts(relation)?.collect()
}

/// A program, what it means, and one way of writing it.
pub struct Case<'a> {
    pub program: &'a Program,
    pub model: Model,
    pub compiled: lang::Program,
    pub rng: Rng,
    pub tally: &'a mut Tally,
    pub order: Vec<usize>,
}

impl Case<'_> {
    /// Compiles the same program with its rules, facts and literals in another order.
    pub fn shuffle(&mut self) -> Result<()> {
        (self.compiled, self.order) = compile(self.program, &mut self.rng)?;
        Ok(())
    }

    /// A world in a mode picked at random.
    pub fn world(&mut self) -> World {
        let mut world = World::new(&self.compiled);
        if self.rng.bool() {
            *world.settings_mut() = generate::pick(&mut self.rng, &modes());
        }
        let settings = world.settings_mut();
        (settings.max_work, settings.max_memory) = (MOST_WORK, MOST_BYTES);
        world.settings_mut().lenient = self.program.game;
        world
    }

    /// Makes the program's edits of state that come just before a tick.
    pub fn edit_state(&self, world: &mut World, tick: u64) -> Result<()> {
        for edit in self.program.edits.iter().filter(|edit| edit.tick == tick) {
            let name = self.program.relations[edit.relation].signature();
            match &edit.row {
                Some(row) => world.insert(&name, row)?,
                None => _ = world.remove(&name, &edit.key)?,
            }
        }
        Ok(())
    }

    pub fn rule_on(&self, line: usize) -> usize {
        self.order[line - 2]
    }

    /// The rules that some warnings of arithmetic without a result are about, sorted.
    pub fn blamed(&self, warnings: &[Diagnostic]) -> Vec<usize> {
        let failures = warnings.iter().filter(|w| w.message().contains("has no result"));
        let mut rules: Vec<_> = failures.map(|w| self.rule_on(w.place().unwrap().1)).collect();
        rules.sort();
        rules
    }

    pub fn count_features(&mut self) {
        for &at in self.model.fired.iter().filter(|&&at| !self.program.rules[at].body.is_empty()) {
            let features = self.program.features(&self.program.rules[at]);
            features.iter().for_each(|feature| self.tally.add(feature, true));
        }
    }
}

pub fn compile(program: &Program, rng: &mut Rng) -> Result<(lang::Program, Vec<usize>)> {
    let (text, order) = program.text(rng);
    let builder = lang::Program::builder().source(Source::from(text)).predicates(host_predicates());
    Ok((builder.compile()?, order))
}

/// Holds random programs, modelled for so many ticks, to a property.
pub fn check(count: u64, ticks: u64, property: impl Fn(&mut Case) -> Verdict) -> Tally {
    check_with(count, ticks, |rng| generate::program(rng, ticks), property)
}

pub fn check_with(
    count: u64,
    ticks: u64,
    generate: impl Fn(&mut Rng) -> Program,
    property: impl Fn(&mut Case) -> Verdict,
) -> Tally {
    let (mut tally, mut failures, mut vast) = (Tally::default(), Vec::new(), 0);
    for seed in seeds(count) {
        let complaint = |program: &Program, tally: &mut Tally| {
            let (model, mut rng) = (Model::of(program, ticks)?, Rng::with_seed(seed));
            let verdict = catch_unwind(AssertUnwindSafe(|| {
                let (compiled, order) = match compile(program, &mut rng) {
                    // The generator does not know which kinds of value a rule can give.
                    Err(error) if error.to_string().contains("this gives only") => return Ok(()),
                    other => other.map_err(|e| format!("{}: {e}", e.diagnostics()[0].message()))?,
                };
                tally.add("programs", true);
                // What a property draws must stay the same while its program shrinks.
                let rng = Rng::with_seed(!seed);
                property(&mut Case { program, model, compiled, rng, tally, order })
            }));
            verdict.unwrap_or_else(|_| Err("a panic".into())).err().map(|error| error.to_string())
        };
        let mut program = generate(&mut Rng::with_seed(seed));
        let Some(mut last) = complaint(&program, &mut tally) else { continue };
        let has_range = |rule: &Rule| program.features(rule).contains("between");
        // A plan may enter a vast range that the model's order of literals never reaches.
        let is_spent = ["units of work", "bytes of memory"].iter().any(|it| last.contains(it));
        if is_spent && (last.contains("between(") || program.rules.iter().any(has_range)) {
            vast += 1;
            continue;
        }
        let kind = |text: &str| text.split(':').next().map(str::to_owned);
        let mut tries = 0..MOST_SHRINKS;
        while let Some(found) = smaller(&program).into_iter().find_map(|program| {
            tries.next()?;
            let text = complaint(&program, &mut tally).filter(|text| kind(text) == kind(&last))?;
            Some((program, text))
        }) {
            (program, last) = found;
        }
        let text = program.text(&mut Rng::with_seed(seed)).0;
        failures.push(format!("seed {seed}, {last}\n{text}{:?}\n", program.edits));
        if failures.len() == 5 {
            break;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(vast <= seeds(count).end / 2_000, "{vast} programs ran out of time");
    println!("{tally:?}");
    tally.at_least(count * 2 / 3, ["programs"]);
    tally
}

/// Whether each function is still defined, and each rule still bounds the calls that it makes.
fn is_whole(program: &Program) -> bool {
    let guards = |rule: &Rule| {
        rule.body.iter().take_while(|l| matches!(l, Literal::Call("member", _))).count()
    };
    program.relations.iter().enumerate().all(|(id, relation)| {
        let mut rules = program.rules.iter().filter(|rule| rule.relation == id).peekable();
        let timed = |rule: &Rule| matches!(rule.body[0], Literal::Atom { relation: first, .. } if program.relations[first].timed == relation.timed);
        (relation.role != Role::Function || rules.peek().is_some())
            && rules.filter(|rule| !rule.body.is_empty()).all(|rule| {
                guards(rule) >= relation.given().unwrap_or(0) && (relation.role != Role::Constraint || timed(rule))
            })
    })
}

/// The program without each rule, and then without each literal.
fn smaller(program: &Program) -> Vec<Program> {
    fn shorter(body: &[Literal]) -> Vec<Vec<Literal>> {
        let with = |at: usize, new: &[Literal]| [&body[..at], new, &body[at + 1..]].concat();
        let variants = |(at, literal): (usize, &Literal)| {
            let mut all = Vec::from_iter((body.len() > 1).then(|| with(at, &[])));
            match literal {
                Literal::Choice(sides) => all.extend(sides.iter().map(|side| with(at, side))),
                Literal::Aggregate { result, function, value, body } => {
                    all.extend(shorter(body).into_iter().map(|body| {
                        let (result, value) = (result.clone(), value.clone());
                        with(at, &[Literal::Aggregate { result, function, value, body }])
                    }));
                }
                _ => {}
            }
            all
        };
        body.iter().enumerate().flat_map(variants).collect()
    }
    let rules = 0..program.rules.len();
    let edits = rules.clone().rev().map(|at| (at, None)).chain(rules.flat_map(|at| {
        shorter(&program.rules[at].body).into_iter().map(move |body| (at, Some(body)))
    }));
    edits
        .map(|(at, body)| {
            let mut program = program.clone();
            match body {
                Some(body) => program.rules[at].body = body,
                None => _ = program.rules.remove(at),
            }
            program
        })
        .filter(is_whole)
        .collect()
}
