//! Turns a routine into machine code once interpreting it has cost about as much as that will.

use super::code::Code;
use super::services::{Core, Setup};
use crate::settings::Optimisation;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Compiling an instruction takes about as long as interpreting so many.
const BREAK_EVEN: u64 = 2_000;
/// A thread tells the others of its work in portions of so many instructions.
const PORTION: u64 = 20_000;
/// A routine of more instructions, with all that it calls, stays interpreted.
const LARGEST: usize = 100_000;

/// A routine as machine code. It does exactly what the interpreter would.
pub trait Native: Send + Sync {
    /// Runs it, and says whether it has succeeded.
    fn run(&self, setup: Setup, core: &mut Core) -> bool;
}

/// Makes machine code of a routine and all that it calls, if this processor and system allow that.
pub type Compiler = fn(&Code, u32) -> Option<Box<dyn Native>>;

/// How far a routine has come. All threads share it.
#[derive(Default)]
pub(super) struct Tier {
    steps: AtomicU64,
    /// Its instructions, with those of all that it calls.
    size: OnceLock<usize>,
    is_claimed: AtomicBool,
    native: OnceLock<Box<dyn Native>>,
}

/// How a thread comes by machine code.
#[derive(Clone, Default)]
pub(super) struct Tiers {
    pub compiler: Option<Compiler>,
    /// Whether a pause would be felt, so that another thread compiles.
    pub is_live: bool,
    /// For each routine, the steps that the other threads do not know of.
    pub untold: Vec<u64>,
}

impl Tiers {
    /// Runs a routine of `code`, which is that of `setup`, in the quickest way that there is so far.
    #[inline]
    pub fn run(&mut self, code: &Arc<Code>, setup: Setup, core: &mut Core, routine: u32) -> bool {
        match code.routines[routine as usize].tier.native.get() {
            Some(native) if core.may_go_native => native.run(setup, core),
            _ => self.interpret(code, setup, core, routine),
        }
    }

    fn interpret(&mut self, code: &Arc<Code>, setup: Setup, core: &mut Core, routine: u32) -> bool {
        let before = core.steps;
        let succeeded = match core.world.settings.profile {
            true => core.interpret::<true>(setup, routine),
            false => core.interpret::<false>(setup, routine),
        };
        let Some(compiler) = self.compiler.filter(|_| core.may_go_native) else { return succeeded };
        let untold = &mut self.untold[routine as usize];
        *untold += core.steps - before;
        let at_once = !core.world.settings.uses(Optimisation::SmallJobsInline);
        if *untold < PORTION && !at_once {
            return succeeded;
        }
        let (tier, portion) = (&code.routines[routine as usize].tier, std::mem::take(untold));
        let ops = |routine: u32| code.routines[routine as usize].ops.len();
        let size = *tier.size.get_or_init(|| code.reached(routine).into_iter().map(ops).sum());
        // Even the smallest routine takes a while to set up.
        let is_due =
            tier.steps.fetch_add(portion, Relaxed) + portion >= BREAK_EVEN * (size as u64 + 16);
        if (is_due || at_once) && size <= LARGEST && !tier.is_claimed.swap(true, Relaxed) {
            let code = code.clone();
            let compile = move || {
                let tier = &code.routines[routine as usize].tier;
                compiler(&code, routine).map(|native| tier.native.set(native));
            };
            // Where the system has no thread to give, the pause cannot be helped.
            if !self.is_live
                || at_once
                || std::thread::Builder::new().spawn(compile.clone()).is_err()
            {
                compile();
            }
        }
        succeeded
    }
}
