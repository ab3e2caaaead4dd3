//! Watches the plays in all lanes, as `watch::ticks` does one.
//!
//! A fact of an event is one wire. A key of a measure has the place of its value among all that it
//! can have, in binary. Each lane is at a time of its own, so those places are counted lane by lane,
//! and for several keys at once.

use super::bits::{Bits, LANES, Lanes, Wide, each_one};
use super::board::{self, Amounts, Board};
use super::code::Machine;
use crate::lang::drive::ground::{Outcome, Refusal, Wire, Wiring};
use crate::watch::{
    Axis, DENSE, EventCounts, MeasureCounts, Name, Sightings, Watch, Watched, grown, is_time,
};

/// The most values that all measures together may be able to have.
const MOST_VALUES: usize = 50_000;
/// About how many operations a fact costs in a step, and a key.
const COSTS: [u64; 2] = [4, 200];

/// Keys are counted together while their places have at most so many bits.
const BUNDLED: usize = 10;

/// A number in each lane.
type Places = [u16; LANES];

struct Fact {
    name: Name,
    wire: Wire,
    /// The scores of its first column.
    scores: Amounts,
}

/// A key or a clock. Its planes give the place of its value from 1, or 0 for none.
struct Number {
    name: Name,
    values: Vec<f64>,
    planes: Vec<Wire>,
}

pub(super) struct Wires {
    facts: Vec<Fact>,
    keys: Vec<Number>,
    clock: Option<Number>,
    axis: Axis,
}

/// The keys of a relation. A value that does not `fit`, or a second one, raises an alarm.
fn numbers(
    wiring: &mut Wiring,
    board: &mut Board,
    (at, relation): (usize, &Watched),
    fits: fn(f64) -> bool,
) -> Outcome<Vec<Number>> {
    let (mut keys, mut faults, last) = (Vec::new(), Vec::new(), relation.arity - 1);
    for rows in
        board::rows(wiring, Some(relation.extra.id))?.chunk_by(|a, b| a.0[..last] == b.0[..last])
    {
        let (net, mut amounts) = (&mut wiring.net, Amounts::new());
        for (row, wire) in rows {
            match row[last].as_number().filter(|&number| fits(number)) {
                Some(number) => amounts.push((number, *wire)),
                None => faults.push(*wire),
            }
        }
        faults.push(net.several(&Vec::from_iter(amounts.iter().map(|it| it.1))));
        let plane = |bit| {
            net.any((1_usize..).zip(&amounts).filter(|it| it.0 >> bit & 1 == 1).map(|it| it.1.1))
        };
        let planes = (0..usize::BITS - amounts.len().leading_zeros()).map(plane).collect();
        let values = amounts.iter().map(|it| it.0).collect();
        keys.push(Number { name: (at, rows[0].0[..last].into()), values, planes });
    }
    board.alarms.push((wiring.net.any(faults), None));
    Ok(keys)
}

impl Wires {
    pub fn new(wiring: &mut Wiring, watch: &Watch, board: &mut Board) -> Outcome<Self> {
        let (mut facts, mut keys, mut clock) = (Vec::new(), Vec::new(), None);
        for (at, event) in watch.events.iter().enumerate() {
            for (mut row, wire) in board::rows(wiring, Some(event.extra.id))? {
                row.truncate(event.arity);
                let scores = board.scores.iter().find(|own| Some(&own.0) == row.first());
                facts.push(Fact {
                    name: (at, row),
                    wire,
                    scores: scores.map_or(Vec::new(), |own| own.1.clone()),
                });
            }
        }
        for measure in watch.measures.iter().enumerate() {
            keys.extend(numbers(wiring, board, measure, |_| true)?);
        }
        if let Some(relation) = &watch.clock {
            let silent = Number { name: Name::default(), values: Vec::new(), planes: Vec::new() };
            clock = Some(numbers(wiring, board, (0, relation), is_time)?.pop().unwrap_or(silent));
        }
        if keys.iter().chain(&clock).map(|key| key.values.len()).sum::<usize>() > MOST_VALUES {
            return Err(Refusal::Rules(format!(
                "its measures could have more than {MOST_VALUES} values"
            )));
        }
        Ok(Self { facts, keys, clock, axis: watch.axis })
    }

    pub fn all(&self) -> impl Iterator<Item = Wire> {
        let planes = self.keys.iter().chain(&self.clock).flat_map(|key| key.planes.iter().copied());
        self.facts.iter().map(|fact| fact.wire).chain(planes)
    }

    /// As how many operations a step of watching counts.
    pub fn size(&self) -> u64 {
        COSTS[0] * self.facts.len() as u64
            + COSTS[1] * self.keys.iter().chain(&self.clock).count() as u64
    }
}

/// The lanes in which a fact has held: in the play in hand, and in that which waits for its score.
struct Sighting {
    seen: Wide,
    aside: Wide,
    counts: EventCounts,
}

/// How often some keys had each combination of places: last, and at each point after a row for no point.
struct Course<'a> {
    keys: &'a [Number],
    places: Box<Places>,
    last: Vec<u64>,
    series: Vec<u64>,
}

impl<'a> Course<'a> {
    /// One for as many of the first keys as go together, if there are any.
    fn of_first(keys: &mut &'a [Number]) -> Option<Self> {
        let bits = |count: usize| keys[..count].iter().map(|key| key.planes.len()).sum::<usize>();
        let count =
            (1..=keys.len()).take_while(|&count| count == 1 || bits(count) <= BUNDLED).last()?;
        let last = vec![0; 1 << bits(count)];
        Some(Self {
            keys: keys.split_off(..count)?,
            places: Box::new([0; LANES]),
            last,
            series: Vec::new(),
        })
    }

    /// The counts of each key.
    fn finish(&self) -> impl Iterator<Item = (Name, MeasureCounts)> {
        let mut before = 0;
        self.keys.iter().map(move |key| {
            let (shift, mut counts) = (before, MeasureCounts::default());
            before += key.planes.len();
            let values = |row: &[u64]| {
                let value = |places: usize| {
                    key.values.get(((places >> shift) % (1 << key.planes.len())).checked_sub(1)?)
                };
                let seen = row.iter().enumerate().filter(|it| *it.1 > 0);
                Vec::from_iter(seen.filter_map(|(places, &plays)| Some((*value(places)?, plays))))
            };
            values(&self.last).into_iter().for_each(|(value, plays)| counts.last.add(value, plays));
            for (point, row) in self.series.chunks(self.last.len()).skip(1).enumerate() {
                values(row)
                    .into_iter()
                    .for_each(|(value, plays)| grown(&mut counts.series, point).add(value, plays));
            }
            (key.name.clone(), counts)
        })
    }
}

pub(super) struct Watcher<'a> {
    wires: &'a Wires,
    facts: Vec<Sighting>,
    courses: Vec<Course<'a>>,
    /// How many more plays were going on at each point than at the one before.
    arrivals: Vec<i64>,
    /// For each lane: without a clock its point from 1, or 0; with one, the place of its time.
    places: Box<Places>,
    /// By a clock, each lane's time and next point, and the lanes that are at the start of a play.
    times: Vec<u64>,
    next: Vec<usize>,
    fresh: Wide,
}

/// Reads the places of some numbers as one in some lanes, and 0 in the others.
#[inline(always)]
fn unpack(machine: &Machine<Wide>, numbers: &[Number], lanes: Wide, places: &mut Places) {
    // If the compiler sees that these are single bits, it shifts where one comparison would do.
    let masks: [u16; 16] = std::hint::black_box(std::array::from_fn(|lane| 1 << lane));
    places.fill(0);
    for (bit, &wire) in numbers.iter().flat_map(|number| &number.planes).enumerate() {
        let (plane, value) = (machine.get(wire) & lanes, 1 << bit);
        for (word, own) in plane.0.iter().zip(places.as_chunks_mut::<64>().0) {
            for (at, own) in own.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let bits = (word >> (16 * at)) as u16;
                for (place, mask) in own.iter_mut().zip(masks) {
                    *place |= u16::from(bits & mask == mask).wrapping_neg() & value;
                }
            }
        }
    }
}

impl<'a> Watcher<'a> {
    /// None, if nothing is watched.
    pub fn new(wires: &'a Wires) -> Option<Self> {
        let fact =
            |_| Sighting { seen: Wide::NONE, aside: Wide::NONE, counts: EventCounts::default() };
        let (places, mut keys) = (Box::new([0; LANES]), &wires.keys[..]);
        let facts = wires.facts.iter().map(fact).collect();
        let courses = std::iter::from_fn(|| Course::of_first(&mut keys)).collect();
        let (times, next) = (vec![0; LANES], vec![0; LANES]);
        (wires.size() > 0).then_some(Self {
            wires,
            facts,
            courses,
            arrivals: Vec::new(),
            places,
            times,
            next,
            fresh: Wide::NONE,
        })
    }

    /// Starts on a group of lanes.
    pub fn begin(&mut self) {
        self.facts.iter_mut().for_each(|fact| fact.seen = Wide::NONE);
        self.fresh = Wide::splat(true);
    }

    /// Each lane's time, if a clock tells it.
    pub fn times(&self) -> Option<&[u64]> {
        self.wires.clock.as_ref().map(|_| &self.times[..])
    }

    /// Looks at the positions of a step. A lane's ticks count from its start, which a cascade has
    /// already put off. It gives the lanes whose clock has gone back.
    #[inline(always)]
    pub fn see(
        &mut self,
        machine: &Machine<Wide>,
        [active, settles, stopped]: [Wide; 3],
        step: u64,
        starts: &[u64],
    ) -> Wide {
        let (wires, mut wrong) = (self.wires, Wide::NONE);
        if let Some(clock) = &wires.clock {
            wrong = self.follow(machine, clock, active, stopped);
        } else if !self.courses.is_empty() {
            self.count_points(machine, active & !settles, step, starts);
            each_one(&stopped.0, |lane| {
                self.add_span(0, wires.axis.before(step - starts[lane] + 1))
            });
        }
        for course in &mut self.courses {
            each_one(&stopped.0, |lane| course.last[usize::from(course.places[lane])] += 1);
        }
        for (fact, own) in wires.facts.iter().zip(&mut self.facts) {
            let holds = machine.get(fact.wire) & active;
            let new = holds & !own.seen;
            (own.seen, own.counts.times) = (own.seen | holds, own.counts.times + holds.count());
            if new.any() {
                each_one(&new.0, |lane| {
                    let ticks = step + (settles.0[lane / 64] >> (lane % 64) & 1) - starts[lane];
                    own.counts.first.add_whole(if wires.clock.is_some() {
                        self.times[lane]
                    } else {
                        ticks
                    });
                });
            }
        }
        wrong
    }

    /// Counts a play that went on from one point up to another.
    #[inline(always)]
    fn add_span(&mut self, from: usize, to: usize) {
        *grown(&mut self.arrivals, to) -= 1;
        self.arrivals[from] += 1;
    }

    /// Counts the values of the lanes whose ticks are at a point.
    #[inline(always)]
    fn count_points(&mut self, machine: &Machine<Wide>, lanes: Wide, step: u64, starts: &[u64]) {
        let (axis, late, mut rows) = (self.wires.axis, DENSE as u16 + 2, 0);
        for (place, &start) in self.places.iter_mut().zip(starts) {
            let ticks = (step + 1).wrapping_sub(start);
            *place = if ticks < u64::from(late) { ticks as u16 } else { late };
            rows = rows.max(*place);
        }
        if rows == late {
            for (place, &start) in self.places.iter_mut().zip(starts).filter(|it| *it.0 == late) {
                let point = (step - start).is_multiple_of(10).then(|| axis.before(step - start));
                *place = point
                    .filter(|&point| axis.time(point) == step - start)
                    .map_or(0, |it| it as u16 + 1);
                rows = rows.max(*place);
            }
        }
        for Course { keys, places, last, series } in &mut self.courses {
            unpack(machine, keys, lanes, places);
            let width = last.len();
            grown(series, (usize::from(rows) + 1) * width - 1);
            let series = &mut series[..];
            for (&row, &place) in self.places.iter().zip(&**places) {
                series[usize::from(row) * width + usize::from(place)] += 1;
            }
        }
    }

    /// Goes on to each lane's time by the clock, and reads its values.
    fn follow(
        &mut self,
        machine: &Machine<Wide>,
        clock: &Number,
        active: Wide,
        stopped: Wide,
    ) -> Wide {
        let (mut wrong, fresh) = (Wide::NONE, std::mem::replace(&mut self.fresh, stopped));
        unpack(machine, std::slice::from_ref(clock), active, &mut self.places);
        let told = |place: u16| usize::from(place).checked_sub(1).map(|at| clock.values[at] as u64);
        each_one(&(active & fresh).0, |lane| {
            self.times[lane] = told(self.places[lane]).unwrap_or(0);
            self.next[lane] = self.wires.axis.before(self.times[lane]);
        });
        each_one(&(active & !fresh).0, |lane| match told(self.places[lane]) {
            Some(time) if time < self.times[lane] => wrong.flip(lane),
            Some(time) if time > self.times[lane] => {
                self.times[lane] = time;
                self.pass(lane, time);
            }
            _ => {}
        });
        for course in &mut self.courses {
            unpack(machine, course.keys, active, &mut course.places);
        }
        each_one(&stopped.0, |lane| self.pass(lane, self.times[lane] + 1));
        wrong
    }

    /// Counts the values that a lane last had at all points before a time.
    fn pass(&mut self, lane: usize, time: u64) {
        let (from, to) = (self.next[lane], self.wires.axis.before(time));
        for Course { places, last, series, .. } in &mut self.courses {
            (from + 1..=to)
                .for_each(|row| *grown(series, row * last.len() + usize::from(places[lane])) += 1);
        }
        self.add_span(from, to);
        self.next[lane] = to;
    }

    /// Keeps what has held in the lanes that are `over`, none of which has a play waiting.
    #[inline(always)]
    pub fn put_aside(&mut self, over: Wide, stopped: Wide) {
        for fact in &mut self.facts {
            (fact.aside, fact.seen) = (fact.aside & !over | fact.seen & over, fact.seen & !stopped);
        }
    }

    /// Counts the scores of the plays that wait, once the scorer has run.
    #[inline(always)]
    pub fn credit(&mut self, scorer: &Machine<Wide>, waiting: Wide) {
        for (fact, own) in self.wires.facts.iter().zip(&mut self.facts) {
            let mut left = own.aside & waiting;
            for &(score, wire) in &fact.scores {
                let lanes = left & scorer.get(wire);
                own.counts.scores.add(score, lanes.count());
                left = left & !lanes;
            }
            own.counts.scores.add(0.0, left.count());
        }
    }

    pub fn finish(self) -> Sightings {
        let facts = self.wires.facts.iter().zip(self.facts).filter(|it| it.1.counts.times > 0);
        let measures = self.courses.iter().flat_map(Course::finish);
        let add = |plays: &mut i64, more: i64| {
            *plays += more;
            Some(*plays as u64)
        };
        Sightings {
            events: facts.map(|(fact, own)| (fact.name.clone(), own.counts)).collect(),
            measures: measures.filter(|it| it.1 != MeasureCounts::default()).collect(),
            reached: self.arrivals.into_iter().scan(0, add).collect(),
            is_crowded: false,
        }
    }
}
