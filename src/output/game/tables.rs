//! The tables of a simulation. Each figure is exact for a program, and rounded for a person.

use crate::game::{Estimate, Quantiles, Simulation, label, percent, rounded};
use crate::{Result, Value};
use std::io::Write;

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Name {
    Players,
    Lengths,
    Moves,
    Events,
    Measures,
    Series,
    Histogram,
}

/// A cell's value, if it has one, and its text.
#[derive(Clone)]
pub struct Figure(pub Option<Value>, String);

impl Figure {
    pub fn name(value: &Value) -> Self {
        Self(Some(value.clone()), label(value))
    }

    pub fn count(count: u64) -> Self {
        Self(Some(Value::Int(count as i64)), count.to_string())
    }

    fn shown(number: Option<f64>, text: impl FnOnce(f64) -> String) -> Self {
        let number = number.filter(|number| number.is_finite());
        Self(number.map(Value::Float), number.map_or("-".into(), text))
    }

    fn number(number: impl Into<Option<f64>>) -> Self {
        Self::shown(number.into(), rounded)
    }

    fn share(count: u64, of: u64) -> Self {
        Self::shown(Some(count as f64 / of.max(1) as f64), |_| percent(count, of))
    }

    /// The mean and the two bounds.
    pub fn bounded(estimate: impl Into<Option<Estimate>>) -> Vec<Self> {
        let parts = estimate.into().map(|it| ([it.mean, it.low, it.high], it.figures()));
        let part =
            |at: usize| parts.as_ref().map(|it| Self::shown(Some(it.0[at]), |_| it.1[at].clone()));
        (0..3).map(|at| part(at).unwrap_or(Self::number(None))).collect()
    }

    fn quantiles(quantiles: impl Into<Option<Quantiles>>) -> Vec<Self> {
        quantiles.into().map_or([None; 5], |it| it.0.map(Some)).map(Self::number).into()
    }
}

pub struct Table {
    pub heads: Vec<String>,
    /// How many of the first columns are names.
    pub names: usize,
    pub rows: Vec<Vec<Figure>>,
}

impl Table {
    fn new(heads: &str, names: usize, rows: impl Iterator<Item = Vec<Figure>>) -> Self {
        Self { heads: heads.split(' ').map(String::from).collect(), names, rows: rows.collect() }
    }

    pub fn of(name: Name, found: &Simulation) -> Self {
        let (count, all) = (Figure::count, found.plays);
        let text = |text: String| Figure::name(&text.into());
        match name {
            Name::Players => Self::new(
                "player wins share mean low high plays unfinished draws",
                1,
                found.players.iter().map(|one| {
                    let own =
                        vec![Figure::name(&one.who), count(one.wins), Figure::share(one.wins, all)];
                    [
                        own,
                        Figure::bounded(one.score),
                        [all, found.unfinished, found.draws].map(count).into(),
                    ]
                    .concat()
                }),
            ),
            Name::Lengths => Self::new(
                "length plays",
                0,
                found
                    .length
                    .iter()
                    .flat_map(|it| &it.counts)
                    .map(|it| vec![count(it.0), count(it.1)]),
            ),
            Name::Moves => Self::new(
                "player move offered chosen plays mean lead low high",
                2,
                found.ranked_moves().into_iter().map(|one| {
                    let names = [&one.who, &one.choice].map(Figure::name).into();
                    let counts = [one.offered, one.chosen, one.plays].map(count).into();
                    [names, counts, vec![Figure::number(one.mean)], Figure::bounded(one.lead)]
                        .concat()
                }),
            ),
            Name::Events => Self::new(
                "event plays share share_low share_high first first_low first_high \
                first_p5 first_p25 first_p50 first_p75 first_p95 times \
                with with_low with_high without without_low without_high effect low high",
                1,
                found.ranked_events().into_iter().map(|one| {
                    let seats = if one.is_pooled { found.players.len() as u64 } else { 1 };
                    let mut row = vec![
                        text(one.name()),
                        count(one.plays),
                        Figure::share(one.plays, all * seats),
                    ];
                    row.extend(
                        Figure::bounded(one.share)
                            .into_iter()
                            .skip(1)
                            .chain(Figure::bounded(one.first)),
                    );
                    row.extend(
                        Figure::quantiles(one.first_quantiles)
                            .into_iter()
                            .chain([Figure::number(one.times)]),
                    );
                    row.extend(
                        [one.with, one.without, one.effect].into_iter().flat_map(Figure::bounded),
                    );
                    row
                }),
            ),
            Name::Measures => Self::new(
                "measure plays mean low high p5 p25 p50 p75 p95",
                1,
                found.measures.iter().map(|one| {
                    let own = vec![text(one.fact().to_string()), count(one.plays)];
                    [own, Figure::bounded(one.value), Figure::quantiles(one.quantiles)].concat()
                }),
            ),
            Name::Series => Self::new(
                "measure at plays mean p5 p25 p50 p75 p95",
                1,
                found.measures.iter().flat_map(|one| {
                    one.series.iter().map(|it| {
                        let own = vec![
                            text(one.fact().to_string()),
                            count(it.at),
                            count(it.plays),
                            Figure::number(it.mean),
                        ];
                        [own, Figure::quantiles(it.quantiles)].concat()
                    })
                }),
            ),
            Name::Histogram => Self::new(
                "measure from to plays",
                1,
                found.measures.iter().flat_map(|one| {
                    one.histogram.iter().map(|bar| {
                        let [from, to] = [bar.from, bar.to]
                            .map(|end| Figure::shown(Some(end), |end| end.to_string()));
                        vec![text(one.fact().to_string()), from, to, count(bar.plays)]
                    })
                }),
            ),
        }
    }

    /// The same with only some of its columns.
    pub fn only(mut self, heads: &str) -> Self {
        let kept =
            Vec::from_iter(self.heads.iter().map(|head| heads.split(' ').any(|it| it == head)));
        for row in &mut self.rows {
            *row = row.drain(..).zip(&kept).filter(|it| *it.1).map(|it| it.0).collect();
        }
        self.heads.retain(|head| heads.split(' ').any(|it| it == head));
        self
    }

    /// The rows of several, each after some values under more heads.
    pub fn stacked<'a>(
        heads: Vec<String>,
        tables: impl Iterator<Item = (&'a [Value], Self)>,
    ) -> Self {
        let (more, mut all) = (heads.len(), Self { heads, names: 0, rows: Vec::new() });
        for (values, Self { heads, names, rows }) in tables {
            all.heads.splice(more.., heads);
            all.names = more + names;
            all.rows.extend(
                rows.into_iter().map(|row| values.iter().map(Figure::name).chain(row).collect()),
            );
        }
        all
    }

    /// Writes it for a person.
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let rows = self.rows.iter().map(|row| row.iter().map(|figure| figure.1.clone()).collect());
        super::table(
            out,
            &Vec::from_iter(self.heads.iter().map(String::as_str)),
            self.names,
            rows.collect(),
        )
    }
}
