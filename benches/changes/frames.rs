//! A frame in which 50 units act, in worlds of two sizes, against Ascent deriving the frame afresh.

use crate::common::{Options, Times, crate_version, figure, table};
use fastrand::Rng;
use ludolog::Result;
use ludolog::lang::{Handle, Optimisation, Program, World};
use std::collections::VecDeque;

const ACTING: usize = 50;
const SNAPSHOTS: usize = 8;
const WARM_UP: usize = 5;
const SIDES: [(i32, i32); 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
const SHOWN: [&str; 4] = ["at", "hp", "engaged", "wounded"];
const RULES: &str = include_str!("../../examples/data/field.dl");

ascent::ascent! {
    struct Peer;

    relation team(u32, u32);
    relation power(u32, i32);
    relation wall(i32, i32);
    relation walk(u32, i32, i32);
    relation strike(u32, u32);
    relation was_at(u32, i32, i32);
    relation had_hp(u32, i32);

    relation moved(u32, i32, i32);
    relation blow(u32, u32, i32);
    relation at(u32, i32, i32);
    relation hp(u32, i32);
    relation engaged(u32);
    relation wounded(u32);

    moved(u, x + dx, y + dy) <-- walk(u, dx, dy), was_at(u, x, y), !wall(x + dx, y + dy);
    at(u, x, y) <-- moved(u, x, y);
    at(u, x, y) <-- was_at(u, x, y), !moved(u, _, _);
    blow(u, a, p) <-- strike(a, u), power(a, p);
    hp(u, h - d) <-- strike(_, u), had_hp(u, h), agg d = ascent::aggregators::sum(p) in blow(u, _, p);
    hp(u, h) <-- had_hp(u, h), !strike(_, u);
    engaged(a) <-- at(a, x, y), for (dx, dy) in SIDES, at(b, x + dx, y + dy), team(a, t), !team(b, t);
    wounded(u) <-- hp(u, h), if *h < 50;
}

/// The units stand on an eighth of the tiles, whatever their number, and walls on a twentieth.
fn field(units: u32) -> Peer {
    let (mut rng, side) = (Rng::with_seed(4), f64::from(8 * units).sqrt() as i32);
    let mut tiles: Vec<_> = (0..side * side).map(|tile| (tile % side, tile / side)).collect();
    rng.shuffle(&mut tiles);
    Peer {
        wall: tiles.split_off(tiles.len() - tiles.len() / 20),
        team: (0..units).map(|unit| (unit, unit % 2)).collect(),
        power: (0..units).map(|unit| (unit, rng.i32(5..25))).collect(),
        was_at: (0..units).zip(tiles).map(|(unit, (x, y))| (unit, x, y)).collect(),
        had_hp: (0..units).map(|unit| (unit, rng.i32(40..100))).collect(),
        ..Peer::default()
    }
}

/// Half of those who act walk, and half strike.
#[derive(Default)]
struct Events {
    walks: Vec<(u32, i32, i32)>,
    strikes: Vec<(u32, u32)>,
}

fn events(units: u32, frames: usize) -> Vec<Events> {
    let mut rng = Rng::with_seed(5);
    let frame = |_| {
        let (mut events, first) = (Events::default(), rng.u32(..units));
        for unit in (0..ACTING as u32).map(|at| (first + at * (units / ACTING as u32)) % units) {
            let (dx, dy) = SIDES[rng.usize(..SIDES.len())];
            if events.walks.len() < ACTING / 2 {
                events.walks.push((unit, dx, dy));
            } else {
                events.strikes.push((unit, rng.u32(..units)));
            }
        }
        events
    };
    (0..frames).map(frame).collect()
}

/// Each frame takes a snapshot, hands in its events, steps, and reads what changed.
fn ours(units: u32, frames: &[Events], afresh: bool) -> Result<(Times, World)> {
    let (program, field) = (Program::compile(RULES)?, field(units));
    let mut world = World::new(&program);
    world.settings_mut().disabled.extend(afresh.then_some(Optimisation::Updates));
    world.extend("team", &field.team)?;
    world.extend("power", &field.power)?;
    world.extend("wall", &field.wall)?;
    world.extend("at", &field.was_at)?;
    world.extend("hp", &field.had_hp)?;
    world.step()?;
    let [walk, strike] = [program.handle("walk")?, program.handle("strike")?];
    let shown: Vec<Handle> =
        SHOWN.iter().map(|name| program.handle(name)).collect::<Result<_>>()?;
    let (mut times, mut snapshots) = (Times::default(), VecDeque::new());
    for events in frames {
        let read = times.measure(|| {
            snapshots.truncate(SNAPSHOTS - 1);
            snapshots.push_front(world.clone());
            world.relation(&walk)?.extend(&events.walks)?;
            world.relation(&strike)?.extend(&events.strikes)?;
            world.step()?;
            shown.iter().try_fold(0, |read, handle| {
                let came =
                    world.relation(handle)?.appeared()?.iter().filter_map(|row| row.int(0)).count();
                let went =
                    world.relation(handle)?.vanished()?.iter().filter_map(|row| row.int(0)).count();
                Ok::<_, ludolog::Error>(read + came + went)
            })
        })?;
        assert!(read > ACTING, "only {read} changes");
    }
    Ok((times.after(WARM_UP), world))
}

/// Ascent plays the same frames, and gives the last.
fn ascent(units: u32, frames: &[Events]) -> (Times, Peer) {
    let (mut times, mut last) = (Times::default(), field(units));
    (last.at, last.hp) = (std::mem::take(&mut last.was_at), std::mem::take(&mut last.had_hp));
    for Events { walks, strikes } in frames {
        last = times.measure(|| {
            let Peer { team, power, wall, at: was_at, hp: had_hp, .. } = last;
            let (walk, strike) = (walks.clone(), strikes.clone());
            let mut peer =
                Peer { team, power, wall, walk, strike, was_at, had_hp, ..Peer::default() };
            peer.run();
            peer
        });
    }
    (times.after(WARM_UP), last)
}

fn assert_agrees(world: &mut World, mut peer: Peer) -> Result<()> {
    peer.at.sort_unstable();
    peer.hp.sort_unstable();
    peer.engaged.sort_unstable();
    peer.wounded.sort_unstable();
    assert!(world.facts::<(u32, i32, i32)>("at")?.into_vec()? == peer.at, "positions differ");
    assert!(world.facts::<(u32, i32)>("hp")?.into_vec()? == peer.hp, "Hp differs");
    assert!(world.facts::<(u32,)>("engaged")?.into_vec()? == peer.engaged, "the engaged differ");
    assert!(world.facts::<(u32,)>("wounded")?.into_vec()? == peer.wounded, "the wounded differ");
    Ok(())
}

pub fn compare(options: &Options) -> Result<String> {
    let (sizes, frames) =
        if options.small { ([1_000, 4_000], 20) } else { ([10_000, 100_000], 2_000) };
    let (mut rows, mut smallest) = (Vec::new(), None);
    for units in sizes {
        // Deriving afresh takes long and hardly varies, so it plays only the first frames.
        let all = events(units, frames);
        let first = &all[..frames.min(30)];
        let (peer, last) = ascent(units, first);
        assert_agrees(&mut ours(units, first, false)?.1, last)?;
        let afresh = ours(units, first, true)?.0;
        let times = ours(units, &all, false)?.0;
        let median = times.percentile(50);
        let over = median / *smallest.get_or_insert(median);
        let figures = [median, times.mean(), times.percentile(100), over];
        let ratios =
            [afresh, peer].map(|other| format!("{}×", figure(other.percentile(50) / median)));
        rows.push(
            [format!("{units} units")]
                .into_iter()
                .chain(figures.map(figure))
                .chain(ratios)
                .collect(),
        );
    }
    let peer = format!("Faster than {}", crate_version("ascent"));
    let header = [
        "A frame in which 50 act",
        "Median, µs",
        "Mean, µs",
        "Worst, µs",
        "Over the smaller",
        "Faster than ludolog afresh",
        &peer,
    ];
    Ok(table(&header, &rows))
}
