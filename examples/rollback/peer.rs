//! One player's side of a game with rollback, and a match between two over a slow line.

#![allow(clippy::disallowed_types, reason = "it never runs as WebAssembly")]

use fastrand::Rng;
use ludolog::lang::{Handle, Program, World};
use ludolog::{Result, Source};
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

/// How many ticks late an input can be, and so how many snapshots are kept.
const LATEST: u64 = 8;
const SIDES: [(i32, i32); 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];

/// What one player does in one tick.
#[derive(Clone, Default)]
struct Input {
    walks: Vec<(u32, i32, i32)>,
    strikes: Vec<(u32, u32)>,
}

struct Peer {
    world: World,
    walk: Handle,
    strike: Handle,
    /// The world before each of the latest ticks, the oldest first.
    snapshots: VecDeque<World>,
    /// The inputs that have arrived, by tick. A player whose input has not is taken to do nothing.
    inputs: BTreeMap<u64, Vec<Input>>,
    /// The checksum after each of the latest ticks, as it was last played.
    checksums: BTreeMap<u64, u64>,
}

impl Peer {
    fn new(world: World) -> Result<Self> {
        let (walk, strike) = (world.program().handle("walk")?, world.program().handle("strike")?);
        Ok(Self {
            world,
            walk,
            strike,
            snapshots: VecDeque::new(),
            inputs: BTreeMap::new(),
            checksums: BTreeMap::new(),
        })
    }

    /// Takes in the inputs, goes back to the earliest tick among them, and plays up to tick `now`.
    /// Gives the number of ticks that it played.
    fn frame(&mut self, now: u64, arrived: Vec<(u64, Input)>) -> Result<u64> {
        let first = arrived.iter().map(|(tick, _)| *tick).fold(now, u64::min);
        arrived
            .into_iter()
            .for_each(|(tick, input)| self.inputs.entry(tick).or_default().push(input));
        let keep = self.snapshots.len() - (now - first) as usize;
        if let Some(earlier) = self.snapshots.drain(keep..).next() {
            self.world = earlier;
        }
        for tick in first..=now {
            self.snapshots.push_back(self.world.clone());
            for Input { walks, strikes } in self.inputs.get(&tick).into_iter().flatten() {
                self.world.relation(&self.walk)?.extend(walks)?;
                self.world.relation(&self.strike)?.extend(strikes)?;
            }
            self.world.step()?;
            self.checksums.insert(tick, self.world.checksum());
        }
        self.snapshots.drain(..self.snapshots.len().saturating_sub(LATEST as usize));
        self.inputs.retain(|&tick, _| tick + LATEST > now);
        self.checksums.retain(|&tick, _| tick + LATEST >= now);
        Ok(now + 1 - first)
    }
}

/// A field after its first tick, with units on an eighth of its tiles.
pub fn field(units: u32) -> Result<World> {
    let program = Program::compile(Source::new("field.dl", include_str!("../data/field.dl")))?;
    let (mut world, mut rng, side) = (World::new(&program), Rng::with_seed(1), (8 * units).isqrt());
    let mut tile = || (rng.u32(..side), rng.u32(..side));
    world.extend("wall", (0..units / 2).map(|_| tile()))?;
    world.extend("at", (0..units).map(|unit| (unit, tile())).map(|(unit, (x, y))| (unit, x, y)))?;
    world.extend("team", (0..units).map(|unit| (unit, unit % 2)))?;
    world.extend("power", (0..units).map(|unit| (unit, 5 + unit % 20)))?;
    world.extend("hp", (0..units).map(|unit| (unit, 100)))?;
    world.step()?;
    Ok(world)
}

/// A player gives orders to 25 of the units on their own team.
fn decide(player: u32, units: u32, rng: &mut Rng) -> Input {
    let (first, mut input) = (rng.u32(..units / 2), Input::default());
    for unit in (0..25).map(|at| (first + at) % (units / 2) * 2 + player) {
        match SIDES.get(rng.usize(..2 * SIDES.len())) {
            Some(&(dx, dy)) => input.walks.push((unit, dx, dy)),
            None => input.strikes.push((unit, rng.u32(..units))),
        }
    }
    input
}

/// How a match went.
pub struct Report {
    /// The time of each frame of both peers, with the number of ticks that it played, the quickest first.
    pub frames: Vec<(Duration, u64)>,
    /// How many ticks' checksums were compared, and the last of them.
    pub compared: u64,
    pub checksum: u64,
}

/// Plays a match from `start`. It fails with the first difference if the peers fall out of step.
pub fn play(start: &World, units: u32, ticks: u64) -> Result<Report> {
    let (mut peers, mut rng) =
        ([Peer::new(start.clone())?, Peer::new(start.clone())?], Rng::with_seed(2));
    // For each peer, the inputs that are on their way to it: when each arrives, and for which tick.
    let mut lines: [Vec<(u64, u64, Input)>; 2] = Default::default();
    let mut report = Report { frames: Vec::new(), compared: 0, checksum: 0 };
    for now in 1..=ticks {
        for player in 0..2 {
            let input = decide(player as u32, units, &mut rng);
            lines[1 - player].push((now + rng.u64(..=LATEST), now, input.clone()));
            lines[player].push((now, now, input));
        }
        for (peer, line) in peers.iter_mut().zip(&mut lines) {
            let arrived =
                line.extract_if(.., |(due, ..)| *due <= now).map(|(_, tick, input)| (tick, input));
            let (arrived, started) = (arrived.collect(), Instant::now());
            let played = peer.frame(now, arrived)?;
            report.frames.push((started.elapsed(), played));
        }
        // By now every input for this tick has arrived on both sides.
        let Some(settled) = now.checked_sub(LATEST).filter(|&tick| tick > 0) else { continue };
        let [ours, theirs] = peers.each_ref().map(|peer| peer.checksums[&settled]);
        if ours != theirs {
            let found = peers[0].snapshots[0].differences(&peers[1].snapshots[0]);
            return Err(ludolog::Error::input(format!(
                "out of step at tick {settled}: {}",
                found[0]
            )));
        }
        (report.compared, report.checksum) = (report.compared + 1, ours);
    }
    report.frames.sort_unstable();
    Ok(report)
}
