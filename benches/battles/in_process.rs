//! The library against the plain loop: full fights, `rank`, `best_pokemon` and long fights.

use crate::common::{best_cpu, best_wall, figure, table};
use crate::plain::Plain;
use ludolog::battle::Battles;
use ludolog::facts::Facts;
use std::ops::RangeInclusive;

/// One roster at some levels, with both contestants ready.
pub struct Contest {
    pub name: &'static str,
    pub battles: Battles,
    pub levels: RangeInclusive<u32>,
    plain: Plain,
}

/// Seconds for one unit of a job: the peer's and ours.
pub struct Timing {
    pub peer: f64,
    pub ours: f64,
}

impl Timing {
    pub fn row(&self, job: &str, peer: &str) -> Vec<String> {
        let Self { peer: theirs, ours } = *self;
        let ratio = format!("{}×", figure(theirs / ours));
        vec![job.into(), peer.into(), figure(theirs * 1e9), figure(ours * 1e9), ratio]
    }
}

/// Runs `work` with the library held to this many threads.
fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads start").install(work)
}

/// Sums that any changed bit of any result would change.
fn digest(fights: impl Iterator<Item = ([f64; 2], u64)>) -> [u64; 3] {
    fights.fold([0; 3], |[a, b, c], (hp, rounds)| {
        [a.wrapping_add(hp[0].to_bits()), b.wrapping_add(hp[1].to_bits()), c + rounds]
    })
}

pub fn our_fights(battles: &Battles, level: u32) -> impl Iterator<Item = ([f64; 2], u64)> {
    let fights = battles.pokemon_fight(None, level, None, level).expect("within the limit");
    fights.map(|fight| (fight.hp, fight.rounds))
}

impl Contest {
    pub fn new(name: &'static str, facts: Facts, levels: RangeInclusive<u32>) -> Self {
        Self { name, plain: Plain::new(&facts), battles: Battles::new(facts), levels }
    }

    /// Times both sides of a job with this many answers a level, and checks that they agree.
    fn race<T: PartialEq + Send>(
        &self,
        answers: usize,
        mut peer: impl FnMut() -> T,
        ours: impl FnMut() -> T + Send,
    ) -> Timing {
        let units = (answers * self.levels.clone().count()) as f64;
        let (peer, expected) = best_cpu(2, &mut peer);
        let (ours, actual) = on_threads(1, || best_cpu(5, ours));
        assert!(actual == expected, "the answers on {} differ from the plain loop's", self.name);
        Timing { peer: peer / units, ours: ours / units }
    }

    pub fn fights(&self) -> Timing {
        let peer = || self.levels.clone().map(|level| digest(self.plain.fights(level))).collect();
        self.race(self.battles.facts().species().len().pow(2), peer, || {
            self.digests(self.levels.clone())
        })
    }

    fn digests(&self, levels: impl Iterator<Item = u32>) -> Vec<[u64; 3]> {
        levels.map(|level| digest(our_fights(&self.battles, level))).collect()
    }

    /// Our time for all fights at these levels.
    pub fn seconds_at(&self, levels: &[u32]) -> f64 {
        best_cpu(5, || self.digests(levels.iter().copied())).0
    }

    pub fn rank(&self) -> Timing {
        let count = self.battles.facts().species().len();
        let pairs = count * (count - 1) / 2;
        self.race(pairs, || self.plain.rank(self.levels.clone()), || self.records())
    }

    fn records(&self) -> Vec<[u64; 3]> {
        let mut standings = self.battles.rank(self.levels.clone()).expect("within the limit");
        standings.sort_by_key(|standing| standing.species);
        standings.iter().map(|standing| [standing.wins, standing.losses, standing.draws]).collect()
    }

    pub fn best(&self) -> Timing {
        let count = self.battles.facts().species().len();
        let row = |level| (0..count).map(move |enemy| self.plain.best(enemy, level));
        let ours = || -> Vec<_> {
            let battles = &self.battles;
            let row = |level| battles.best_pokemon(None, level).expect("within the limit");
            self.levels.clone().flat_map(row).map(|best| (best.species.index(), best.hp)).collect()
        };
        self.race(count, || self.levels.clone().flat_map(row).collect(), ours)
    }

    /// Elapsed time on one thread and on two.
    pub fn threads(&self) -> String {
        let fights = || -> Vec<_> {
            let battles = &self.battles;
            let levels = Vec::from_iter(self.levels.clone());
            ludolog_rules::threads::map(&levels, |&level| digest(our_fights(battles, level)))
        };
        let jobs: [(_, &(dyn Fn() -> _ + Sync)); 2] =
            [("Full fights, levels shared out", &fights), ("`rank`", &|| self.records())];
        let rows = jobs.map(|(job, work)| {
            // A core's speed drifts, so the two take turns and the middle ratio counts.
            let turn = |_| {
                let [(one, first), (two, second)] =
                    [1, 2].map(|n| on_threads(n, || best_wall(1, work)));
                assert_eq!(first, second);
                (one, two)
            };
            let mut turns: Vec<_> = (0..15).map(turn).collect();
            turns.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
            let (one, two) = turns[turns.len() / 2];
            let job = format!("{job}, `{}`", self.name);
            vec![job, figure(one * 1e3), figure(two * 1e3), format!("{}×", figure(one / two))]
        });
        table(&["Job", "One thread, ms", "Two threads, ms", "Speed-up"], &rows)
    }
}
