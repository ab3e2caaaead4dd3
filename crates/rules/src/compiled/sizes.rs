//! How large tables tend to be, which is all that lowering knows of the facts.

use super::code::Table;
use super::memory::Memory;
use super::schedule::Schedule;
use crate::World;
use crate::drive::Layout;

/// The distinct words of a column are counted among so many rows.
const SAMPLE: usize = 256;
/// A plan suits tables that are up to this many times larger or smaller than it was made for.
const DRIFT: f64 = 3.0;

/// What is expected of one table.
#[derive(Clone, Debug, Default)]
pub(super) struct Size {
    /// Its mean number of rows.
    pub rows: f64,
    /// The same as a row sees it, which counts the ticks in which it is large for more.
    pub crowd: f64,
    /// For each column, its number of distinct words when the table is that large.
    pub distinct: Vec<f64>,
}

impl Size {
    /// For a table of which nothing is known.
    pub fn guessed(rows: f64, width: usize) -> Self {
        Self { rows, crowd: 16.0, distinct: vec![4.0; width] }
    }

    /// How many rows have given words in some columns.
    pub fn matches(&self, known: impl Iterator<Item = usize>) -> f64 {
        known.fold(self.rows.max(0.1), |rows, column| rows / self.distinct[column]).max(0.05)
    }
}

/// One for each table of a schedule.
#[derive(Clone, Debug, Default)]
pub(super) struct Sizes {
    pub tables: Vec<Size>,
    /// Over how many ticks they were seen.
    pub ticks: u64,
}

impl Sizes {
    /// The timeless tables as a world has them, and a guess at the others.
    pub fn guessed(layout: &Layout, schedule: &Schedule, world: &mut World) -> Self {
        let tables = schedule.held.iter().map(|held| {
            let (relation, at) =
                (&layout.catalog.relations[held.relation], layout.stratum_of[held.relation]);
            let is_event =
                !layout.follows[at] && !relation.is_state() && relation.earlier.is_none();
            if held.is_timed {
                let is_few = is_event || relation.key == Some(0) || relation.arity == 0;
                return Size::guessed(if is_few { 1.0 } else { 8.0 }, held.width);
            }
            let table = &mut world.tables[held.relation];
            let rows = table.len() as f64;
            Size {
                rows,
                crowd: rows,
                distinct: table.spread().iter().map(|it| it.max(1.0)).collect(),
            }
        });
        Self { tables: tables.collect(), ticks: 0 }
    }

    /// Whether a plan for these sizes may be a poor one for the others.
    pub fn differ(&self, others: &Self) -> bool {
        let far = |a: f64, b: f64| (a + 1.0).max(b + 1.0) > DRIFT * (a + 1.0).min(b + 1.0);
        let differ = |(a, b): (&Size, &Size)| far(a.rows, b.rows) || far(a.crowd, b.crowd);
        self.tables.iter().zip(&others.tables).any(differ)
    }
}

/// Sums over the ticks that have been looked at.
#[derive(Clone, Default)]
pub(super) struct Samples {
    count: f64,
    /// For each table the sums of its rows, of their squares, and of each column's distinct words
    /// times the rows.
    sums: Vec<Size>,
}

impl Samples {
    pub fn take(&mut self, schedule: &Schedule, tables: &[Table], memory: &Memory) {
        self.count += 1.0;
        self.sums.resize_with(schedule.held.len(), Size::default);
        let mut words = Vec::new();
        for ((held, table), sum) in schedule.held.iter().zip(tables).zip(&mut self.sums) {
            let rows = if held.is_timed { memory.len(table) } else { 0 };
            (sum.rows, sum.crowd) = (sum.rows + rows as f64, sum.crowd + (rows as f64).powi(2));
            sum.distinct.resize(held.width, 0.0);
            for (column, sum) in sum.distinct.iter_mut().enumerate().filter(|_| rows > 0) {
                words.clear();
                words.extend(
                    memory.rows(table).step_by(rows.div_ceil(SAMPLE)).map(|row| row[column]),
                );
                let seen = words.len();
                words.sort_unstable();
                words.dedup();
                // Where few of a sample repeat, the others are taken to be new too.
                let distinct =
                    if 2 * words.len() > seen { words.len() * rows / seen } else { words.len() };
                *sum += distinct as f64 * rows as f64;
            }
        }
    }

    /// What they show. Of the timeless tables, `sizes` knows.
    pub fn show(&self, schedule: &Schedule, mut sizes: Sizes, ticks: u64) -> Sizes {
        let all = schedule.held.iter().zip(&self.sums).zip(&mut sizes.tables);
        for ((_, sum), size) in all.filter(|((held, _), _)| held.is_timed) {
            let per_row = |total: f64| (total / sum.rows.max(1.0)).max(1.0);
            let distinct = sum.distinct.iter().map(|&total| per_row(total)).collect();
            *size = Size { rows: sum.rows / self.count, crowd: per_row(sum.crowd), distinct };
        }
        Sizes { ticks, ..sizes }
    }
}
