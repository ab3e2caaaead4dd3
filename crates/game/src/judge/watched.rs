//! Turns what was seen of events and measures into figures.

use super::{Judge, Seat, ends};
use crate::Value;
use crate::estimate::{self, Estimate, Sample, TAIL};
use crate::lang::drive::Range;
use crate::setup::Game;
use crate::spread::Spread;
use crate::watch::{
    EventCounts, EventFigures, MeasureCounts, MeasureFigures, Moment, Name, Sightings, Watch, grown,
};
use std::collections::BTreeMap;

impl Judge {
    /// The figures of each fact, and those that are pooled over several seats.
    pub(super) fn events(
        &self,
        watch: &Watch,
        seen: &Sightings,
        seats: &[Seat],
    ) -> (Vec<EventFigures>, Vec<EventFigures>) {
        let (mut events, mut pools) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let seat_of = |row: &[Value]| seats.iter().position(|seat| Some(seat.who) == row.first());
        for ((relation, row), counts) in &seen.events {
            let (name, seat) = (&watch.events[*relation].name, seat_of(row));
            events.push(self.event((name, row), &[(seat.map(|at| &seats[at]), counts)]));
            if let Some(at) = seat.filter(|_| seats.len() > 1) {
                pools.entry((*relation, &row[1..])).or_insert_with(|| vec![None; seats.len()])
                    [at] = Some(counts);
            }
        }
        let never = EventCounts::default();
        let pooled = pools.into_iter().map(|((relation, row), own)| {
            let each = seats.iter().zip(own).map(|(seat, own)| (Some(seat), own.unwrap_or(&never)));
            self.event((&watch.events[relation].name, row), &Vec::from_iter(each))
        });
        (events, pooled.collect())
    }

    /// The seats of one play go together, so its bounds are those of as many plays as one seat has.
    fn event(
        &self,
        (name, row): (&str, &[Value]),
        parts: &[(Option<&Seat>, &EventCounts)],
    ) -> EventFigures {
        let estimate = |samples: &[Sample], ends| match self.is_fixed {
            true => self.estimate(samples, ends, 0, TAIL),
            false => Estimate::of_groups(samples, parts.len(), ends, 0, TAIL),
        };
        let (mut first, mut range, mut with, mut without) =
            (Spread::default(), Range::NONE, Vec::new(), Vec::new());
        for (seat, counts) in parts {
            first.merge(&counts.first);
            if let Some(seat) = seat {
                with.extend(counts.scores.samples());
                without.extend(seat.scores.samples_without(&counts.scores));
                range = range.join(seat.range);
            }
        }
        let (count, all) = (first.count(), (self.finished + self.unfinished) * parts.len() as u64);
        // A circuit that is cancelled has seen the beginnings of more plays than it has counted.
        let plays = count.min(all).max(1);
        let [low, high] = ends(first.range().join(Range::UNKNOWN), count);
        let [with, without] = [with, without].map(|samples| estimate(&samples, self.ends(range)));
        EventFigures {
            relation: name.into(),
            row: row.into(),
            is_pooled: parts.len() > 1,
            plays,
            share: estimate(&estimate::share(plays, all), [0.0, 1.0]).expect("it has held"),
            first: estimate(&first.samples(), [low.max(0.0), high]).expect("it has held"),
            first_quantiles: first.quantiles(),
            times: parts.iter().map(|part| part.1.times).sum::<u64>() as f64 / count as f64,
            with,
            without,
            effect: with.zip(without).map(|(with, without)| with.less(without)),
        }
    }

    pub(super) fn measures(
        &self,
        game: &Game,
        watch: &Watch,
        seen: Sightings,
    ) -> Vec<MeasureFigures> {
        let one = |((relation, key), mut counts): (Name, MeasureCounts)| {
            let measure = &watch.measures[relation];
            if measure.counts {
                counts.last.add(
                    0.0,
                    (self.finished + self.unfinished).saturating_sub(counts.last.count()),
                );
                for (point, plays) in seen.reached.iter().enumerate() {
                    let own = grown(&mut counts.series, point);
                    own.add(0.0, plays.saturating_sub(own.count()));
                }
            }
            let (last, plays) = (&counts.last, counts.last.count());
            let range = last.range().join(game.stated_range(measure.extra.id, &key));
            let series = counts.series.iter().enumerate().filter_map(|(point, values)| {
                let mean = estimate::mean(&values.samples())?;
                Some(Moment {
                    at: watch.axis.time(point),
                    plays: values.count(),
                    mean,
                    quantiles: values.quantiles(),
                })
            });
            MeasureFigures {
                relation: measure.name.clone(),
                key,
                is_count: measure.counts,
                plays,
                value: self.estimate(&last.samples(), ends(range, plays), 0, TAIL),
                quantiles: (plays > 0).then(|| last.quantiles()),
                histogram: if plays > 0 { last.histogram() } else { Vec::new() },
                series: series.collect(),
            }
        };
        seen.measures.into_iter().map(one).collect()
    }
}
