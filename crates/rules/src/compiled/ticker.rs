//! One tick at a time, each stratum when it is needed.
//!
//! Invariant: the tables of an eager stratum are those of the current tick, as far as a later read
//! needs them. So are those of any other whose flag is clear.

use super::code::{Code, FLAGS, TICK, TableId};
use super::frame::{Frame, Past};
use super::pack::Dictionary;
use super::profile::Profile;
use super::ranks::Ranks;
use super::reading::Reading;
use super::schedule::{CONFIRM, Flag, Mask, PLAY, PREPARE};
use super::services::{Core, Setup};
use super::shelf::{Shelf, Survey};
use super::sizes::Sizes;
use super::tiers::{Compiler, Tiers};
use crate::drive::Layout;
use crate::store::{View, Word};
use crate::{Diagnostic, Error, Result, World};
use std::sync::Arc;

/// A program at some tick, which can be moved on, and back.
#[derive(Clone)]
pub struct Ticker {
    pub(crate) layout: Arc<Layout>,
    /// What it starts from.
    pub(super) origin: Arc<World>,
    pub(super) shelf: Arc<Shelf>,
    pub(super) code: Arc<Code>,
    pub(super) core: Core,
    pub(super) tiers: Tiers,
    pub(super) survey: Survey,
    /// The seed for which it has its timeless tables, if it has them, and the start for the last seed.
    pub(super) loaded: Option<u64>,
    pub(super) start: Option<(u64, Frame)>,
    /// How often its words have become void, and the bytes that it took just after.
    pub(super) generation: u64,
    pub(super) first_bytes: usize,
    /// The bytes of values that it may have for nothing, since it has last looked for garbage.
    pub(super) kept_bytes: usize,
    pub(super) next_seed: u64,
    pub(super) past: Past,
    /// The frame that its tables were last the same as, and whether it has moved since.
    pub(super) base: Option<Frame>,
    pub(super) has_moved: bool,
    pub(super) dictionary: Dictionary,
    pub(super) ranks: Ranks,
    pub(super) readings: Vec<Reading>,
}

/// The [`Setup`] of a ticker, which borrows only the fields that never change.
macro_rules! setup {
    ($ticker:ident) => {
        $crate::compiled::Setup {
            code: &$ticker.code,
            layout: &$ticker.layout,
            schedule: &$ticker.shelf.schedule,
        }
    };
}
pub(super) use setup;

impl Core {
    #[inline(always)]
    pub(super) fn is_raised(&self, flag: Flag) -> bool {
        self.memory[FLAGS + flag / 32] >> (flag % 32) & 1 == 1
    }

    /// Clears a flag, and says whether it was raised.
    #[inline(always)]
    pub(super) fn lower(&mut self, flag: Flag) -> bool {
        let was_raised = self.is_raised(flag);
        self.memory[FLAGS + flag / 32] &= !(1 << (flag % 32));
        was_raised
    }

    #[inline(always)]
    pub(super) fn raise(&mut self, mask: &Mask) {
        mask.0.iter().for_each(|&(cell, bits)| self.memory[FLAGS + cell] |= bits);
    }

    #[inline(always)]
    pub(super) fn has_any(&self, mask: &Mask) -> bool {
        mask.0.iter().any(|&(cell, bits)| self.memory[FLAGS + cell] & bits != 0)
    }

    pub(super) fn raise_all(&mut self, setup: Setup) {
        (0..setup.schedule.flags.div_ceil(32))
            .for_each(|cell| self.memory[FLAGS + cell] = u32::MAX);
    }

    /// Replaces a table's rows.
    #[inline(always)]
    pub(super) fn fill(&mut self, setup: Setup, table: TableId, words: &[Word]) {
        self.memory.fill(&setup.code.tables[table as usize], words);
        self.raise(&setup.schedule.held[table as usize].mask);
    }

    #[inline]
    pub(super) fn set_tick(&mut self, code: &Code, tick: u64) {
        let word = Word::small(tick as i64).or_else(|| {
            let word = self.world.values.intern(View::Int(tick as i64)).ok();
            self.describe(code);
            word
        });
        self.spent = None;
        (self.tick, self.memory[TICK]) = (tick, word.unwrap_or(Word::ZERO).0);
    }
}

impl Ticker {
    /// Says, before the first start, what makes machine code, and whether a pause for that would be felt.
    pub fn set_compiler(&mut self, compiler: Option<Compiler>, is_live: bool) {
        (self.tiers.compiler, self.tiers.is_live) = (compiler, is_live);
    }

    /// The number of its tick.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.core.tick
    }

    /// Changes the seed of the ticks to come.
    pub fn reseed(&mut self, seed: u64) {
        self.next_seed = seed;
    }

    /// Plays the next tick with these rows as its input, far enough to pack it. Whatever can break
    /// because of the way here is checked. After an error the ticker is at no tick. No two rows may
    /// start with the same word.
    #[inline]
    pub fn advance(&mut self, input: &[Word]) -> Result<()> {
        self.prepare()?;
        self.survey.ticks += 1;
        if self.survey.ticks >= self.survey.look {
            self.look()?;
        }
        let (setup, core) = (setup!(self), &mut self.core);
        core.declutter(setup.code);
        core.expect_to_fit(0)?;
        self.has_moved = true;
        for shifted in &setup.schedule.shifted {
            if core.is_raised(shifted.stale) {
                let [to, from] =
                    [shifted.to, shifted.from].map(|it| &setup.code.tables[it as usize]);
                core.memory.copy(to, from);
                core.raise(&setup.schedule.held[shifted.to as usize].mask);
                core.lower(shifted.stale);
            }
        }
        if !setup.schedule.recalled.is_empty() {
            self.past.shift(setup, core);
        }
        core.set_tick(setup.code, core.tick + 1);
        if core.world.settings.seed != self.next_seed {
            self.use_seed(self.next_seed);
        }
        self.play(input)
    }

    /// Runs the eager strata.
    #[inline]
    pub(super) fn play(&mut self, input: &[Word]) -> Result<()> {
        let (setup, core) = (setup!(self), &mut self.core);
        core.raise(&setup.schedule.always);
        let table = setup.schedule.table(setup.layout.input);
        if setup.layout.catalog.relations[setup.layout.input].columns.is_empty() {
            core.fill(setup, table, input);
        } else {
            let admitted = admitted(setup.layout, &mut core.world, input)?;
            core.describe(setup.code);
            core.fill(setup, table, &admitted);
        }
        self.run(PLAY)
    }

    pub(super) fn use_seed(&mut self, seed: u64) {
        self.core.world.settings.seed = seed;
        if self.layout.seeded[0] {
            self.code
                .lasting_answers
                .iter()
                .for_each(|&table| self.core.clear(setup!(self), table));
        }
    }

    #[inline(always)]
    pub(super) fn run(&mut self, routine: u32) -> Result<()> {
        if self.tiers.run(&self.code, setup!(self), &mut self.core, routine) {
            return Ok(());
        }
        Err(self.failure())
    }

    #[cold]
    fn failure(&mut self) -> Error {
        self.core.raise_all(setup!(self));
        self.core.error.take().expect("a stratum fails only in the bulk engine")
    }

    /// Derives what the next tick reads, so that all the ticks that follow a frame share that work.
    #[inline]
    pub(super) fn prepare(&mut self) -> Result<()> {
        if self.core.has_any(&self.shelf.schedule.unprepared) { self.run(PREPARE) } else { Ok(()) }
    }

    /// Checks the declarations that depend on the tick's stored facts alone.
    #[inline]
    pub fn confirm(&mut self) -> Result<()> {
        if self.core.has_any(&self.shelf.schedule.unconfirmed) { self.run(CONFIRM) } else { Ok(()) }
    }

    /// Looks at the sizes of its tables, and now and then changes to code that suits them better.
    #[cold]
    fn look(&mut self) -> Result<()> {
        let (layout, schedule, core) = (&*self.layout, &self.shelf.schedule, &mut self.core);
        self.survey.samples.take(schedule, &self.code.tables, &core.memory);
        if !self.survey.looked() {
            return Ok(());
        }
        let known = Sizes::guessed(layout, schedule, &mut core.world);
        let seen =
            std::mem::take(&mut self.survey.samples).show(schedule, known, self.survey.ticks);
        let code = self.shelf.revised(layout, &core.world, seen);
        if !Arc::ptr_eq(&code, &self.code) {
            let (frame, next_seed, fired) = (self.frame()?, self.next_seed, self.fired());
            self.install(code)?;
            self.restore(&frame);
            self.next_seed = next_seed;
            self.keep_fired(&fired);
        }
        Ok(())
    }

    /// About how many instructions it has interpreted.
    pub fn steps(&self) -> u64 {
        self.core.steps
    }

    /// The work of each rule since the last call, if the settings ask for a profile.
    pub fn take_profile(&mut self) -> Profile {
        std::mem::take(&mut self.core.profile)
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.core.world.take_warnings()
    }
}

/// The rows of an input that fit its declared columns. Any other breaks the declaration.
fn admitted(layout: &Layout, world: &mut World, input: &[Word]) -> Result<Vec<Word>> {
    let (relation, mut rows) = (&layout.catalog.relations[layout.input], Vec::new());
    'rows: for row in input.chunks(relation.arity) {
        for (&word, column) in row.iter().zip(&relation.columns) {
            if column.admit(word, &mut world.values)? != Some(word) {
                let (source, span) = relation.declared_at.as_ref().expect("it has columns");
                world.violation(source.error(*span, column.refusal(world.values.export(word))))?;
                continue 'rows;
            }
        }
        rows.extend_from_slice(row);
    }
    Ok(rows)
}
