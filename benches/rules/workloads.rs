//! The seeded inputs. Every engine gets the same rows and has to give the same relation `out`.

use fastrand::Rng;

/// The rules of a workload. Several workloads share one, over different data.
#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Closure,
    SameGeneration,
    Triangles,
    PointsTo,
    GridDistance,
    ShortestPath,
    Sales,
    Survey,
    Relay,
    Ambush,
}

impl Rules {
    /// The stem of its files in `programs/`.
    pub fn name(self) -> &'static str {
        let names = [
            "closure",
            "generation",
            "triangles",
            "points_to",
            "grid",
            "path",
            "sales",
            "survey",
            "relay",
            "ambush",
        ];
        names[self as usize]
    }
}

/// The input relations, each with its width and its cells row after row.
pub struct Input(pub Vec<(&'static str, usize, Vec<i64>)>);

impl Input {
    fn with<const N: usize>(
        mut self,
        name: &'static str,
        rows: impl IntoIterator<Item = [i64; N]>,
    ) -> Self {
        let mut seen = rustc_hash::FxHashSet::default();
        self.0.push((
            name,
            N,
            rows.into_iter().filter(|row| seen.insert(*row)).flatten().collect(),
        ));
        self
    }

    pub fn rows<const N: usize>(&self, name: &str) -> &[[i64; N]] {
        self.0
            .iter()
            .find(|(known, ..)| *known == name)
            .expect("the workload has it")
            .2
            .as_chunks()
            .0
    }
}

pub struct Workload {
    pub name: &'static str,
    pub rules: Rules,
    /// Whether the numbers stand for symbols, which every engine then has to read as text.
    pub symbols: bool,
    /// The main dimension at the usual size.
    pub size: i64,
    generate: fn(&mut Rng, i64) -> Input,
}

impl Workload {
    pub fn input(&self, size: i64) -> Input {
        (self.generate)(&mut Rng::with_seed(7), size)
    }
}

/// The symbol that stands for a number.
pub fn symbol(number: i64) -> String {
    format!("chamber_of_echoes_{number}")
}

const fn workload(
    name: &'static str,
    rules: Rules,
    size: i64,
    generate: fn(&mut Rng, i64) -> Input,
) -> Workload {
    Workload { name, rules, symbols: false, size, generate }
}

fn none() -> Input {
    Input(Vec::new())
}

fn random<const N: usize>(rng: &mut Rng, count: i64, ranges: [i64; N]) -> Vec<[i64; N]> {
    (0..count).map(|_| ranges.map(|range| rng.i64(0..range))).collect()
}

/// Each node but the first points to an earlier one.
fn tree(rng: &mut Rng, nodes: i64) -> Vec<[i64; 2]> {
    (1..nodes).map(|node| [node, rng.i64(0..node)]).collect()
}

pub const WORKLOADS: [Workload; 14] = [
    workload("Closure", Rules::Closure, 1_500, |rng, n| {
        none().with("edge", random(rng, 4 * n, [n, n]))
    }),
    workload("Chain closure", Rules::Closure, 2_000, |_, n| {
        none().with("edge", (1..n).map(|i| [i - 1, i]))
    }),
    workload("Same generation", Rules::SameGeneration, 4_500, |rng, n| {
        none().with("parent", tree(rng, n))
    }),
    workload("Triangles", Rules::Triangles, 4_000, |rng, n| {
        none().with("edge", random(rng, n * n.min(50), [n, n]))
    }),
    workload("Points-to", Rules::PointsTo, 2_000, |rng, n| {
        let mix = [("address", 50), ("assign", 100), ("load", 15), ("store", 15)];
        mix.into_iter().fold(none(), |input, (name, share)| {
            input.with(name, random(rng, n * share / 100, [n, n]))
        })
    }),
    workload("Grid distance", Rules::GridDistance, 500, |rng, n| {
        let cells = (0..n * n).map(|at| [at % n, at / n]);
        none().with("open", cells.filter(|[x, y]| rng.u32(..4) > 0 || x + y < 4))
    }),
    workload("Scattered ids", Rules::Closure, 100_000, |rng, n| {
        // Below 2^31, because clingo's integers end there.
        let scatter = |node: i64| node * 1_103_515_245 % i64::from(i32::MAX);
        none().with("edge", tree(rng, n).into_iter().map(|edge| edge.map(scatter)))
    }),
    Workload {
        symbols: true,
        ..workload("Symbol keys", Rules::Closure, 60_000, |rng, n| {
            none().with("edge", random(rng, n * 9 / 10, [n, n]))
        })
    },
    workload("Wide rows", Rules::Sales, 400_000, |rng, n| {
        let (buyers, items) = (n / 20, n / 100);
        let sales = (0..).zip(random(rng, n, [buyers, items, 9, 365, 40]));
        let item_rows = (0..).zip(random(rng, items, [12, 500, 50]));
        none()
            .with("sale", sales.map(|(id, [b, i, count, day, shop])| [id, b, i, count, day, shop]))
            .with("item", item_rows.map(|(id, [kind, price, weight])| [id, kind, price, weight]))
            .with(
                "buyer",
                (0..)
                    .zip(random(rng, buyers, [30, 5]))
                    .map(|(id, [region, tier])| [id, region, tier]),
            )
    }),
    workload("Negation and aggregates", Rules::Survey, 100_000, |rng, n| {
        let roads = random(rng, 4 * n, [n, n, 100]).into_iter().chain((1..5).map(|to| [0, to, 1]));
        none()
            .with("road", roads)
            .with("town", (0..n).map(|town| [town]))
            .with("closed", random(rng, n / 5, [n]))
    }),
    workload("Skewed degrees", Rules::Triangles, 20_000, |rng, n| {
        let mut node = || (rng.f64().powi(4) * n as f64) as i64;
        none().with("edge", (0..5 * n).map(|_| [node(), node()]))
    }),
    workload("Weighted shortest path", Rules::ShortestPath, 100_000, |rng, n| {
        let roads = random(rng, 5 * n, [n, n, 100]).into_iter().chain((1..5).map(|to| [0, to, 1]));
        none().with("road", roads.map(|[from, to, length]| [from, to, length + 1]))
    }),
    workload("Many small rules", Rules::Relay, 400, |rng, n| {
        let links =
            (0..n).map(|from| [from, (from * 7 + 3) % n]).chain(random(rng, n / 20, [n, n]));
        none().with("link", links).with("blocked", random(rng, n / 40, [n]))
    }),
    workload("Worst body order", Rules::Ambush, 100_000, |rng, n| {
        none()
            .with("at", (0..n).map(|unit| [unit, rng.i64(0..n / 4)]))
            .with("door", random(rng, n, [n / 4, n / 4]))
            .with("hostile", random(rng, n / 2, [n]))
            .with("hero", random(rng, n / 4, [n]))
    }),
];

/// How many stages [`Rules::Relay`] has, each with a relation and a rule of its own.
pub const STAGES: usize = 24;

/// The number of rows in a relation, and a sum that does not depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Digest {
    pub rows: u64,
    sum: u64,
}

impl<R: IntoIterator<Item = i64>> FromIterator<R> for Digest {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let stir = |hash: u64, cell: i64| {
            (hash ^ cell as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        rows.into_iter().fold(Self::default(), |Self { rows, sum }, row| Self {
            rows: rows + 1,
            sum: sum.wrapping_add(stir(row.into_iter().fold(1, stir), 0)),
        })
    }
}
