//! Calls machine code, and answers its calls. All of ludolog's `unsafe` code is in this file.
//!
//! Machine code checks no address. It is sound because it reads and writes just the cells that the
//! interpreter would, which checks every one: slots, the headers of tables, and rows and buckets whose
//! addresses come from those headers. No word that rules or facts can make is used as an address, but
//! for the number of a value's entry, and every entry has its row before any instruction sees it.

#![expect(unsafe_code, reason = "running machine code cannot be safe Rust")]

use cranelift_jit::JITModule;
use cranelift_module::FuncId;
use ludolog_rules::internal::compiled::{Code, Core, Native, Op, Outcome, Setup};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

/// What [`serve`] gives besides 0, which lets the next instruction follow.
pub(crate) const FAILS: u32 = 1;
pub(crate) const BAILS: u32 = 2;
/// A host's predicate has panicked, and every routine returns at once.
const UNWINDS: u32 = 3;

/// What machine code is handed, and hands on to the functions below.
#[repr(C)]
pub(crate) struct Context<'a> {
    /// Machine code reads this again after each call, which may have moved the cells.
    cells: *mut u32,
    core: &'a mut Core,
    setup: Setup<'a>,
    panic: Option<Box<dyn Any + Send>>,
}

pub(crate) extern "C" fn serve(context: &mut Context, routine: u32, op: u32) -> u32 {
    let Context { core, setup, panic, .. } = context;
    let Op::Serve { service, inputs, to, .. } =
        &setup.code.routines[routine as usize].ops[op as usize]
    else {
        unreachable!("only a service asks for one");
    };
    if panic.is_some() {
        return UNWINDS;
    }
    // A panic cannot pass through machine code, so it goes round.
    let outcome = catch_unwind(AssertUnwindSafe(|| core.serve(*setup, *service, inputs, *to)));
    context.cells = core.cells().as_mut_ptr();
    match outcome {
        Ok(Outcome::Holds) => 0,
        Ok(Outcome::Fails) => FAILS,
        Ok(Outcome::Bails) => BAILS,
        Err(payload) => {
            *panic = Some(payload);
            UNWINDS
        }
    }
}

pub(crate) extern "C" fn grow(context: &mut Context, table: u32, _: u32) -> u32 {
    context.core.grow(context.setup, table);
    context.cells = context.core.cells().as_mut_ptr();
    0
}

/// The type of those two.
pub(crate) type Callback = extern "C" fn(&mut Context, u32, u32) -> u32;

type Entry = unsafe extern "C" fn(&mut Context) -> u32;

pub(crate) struct MachineCode {
    entry: Entry,
    /// The address of the code that it was made from, which owns this.
    code: usize,
    /// It owns the memory that `entry` is in, and is not used again until that is freed.
    module: Mutex<Option<JITModule>>,
}

impl MachineCode {
    /// `function` is finalised, takes one pointer and gives a 32-bit number.
    pub fn new(module: JITModule, function: FuncId, code: &Code) -> Self {
        let address = module.get_finalized_function(function);
        // SAFETY: the function has that signature, in the platform's own convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(address) };
        Self { entry, code: std::ptr::from_ref(code).addr(), module: Some(module).into() }
    }
}

impl Native for MachineCode {
    fn run(&self, setup: Setup, core: &mut Core) -> bool {
        assert_eq!(std::ptr::from_ref(setup.code).addr(), self.code, "it was made from other code");
        let mut context = Context { cells: core.cells().as_mut_ptr(), core, setup, panic: None };
        // SAFETY: `self.module` keeps the function alive. Only a ticker can make a `Setup` or a `Core`,
        // and it lays the one's cells out for the other's code, which was just found to be this one's.
        // So every address that the function uses is within the cells, as this file's head explains.
        let succeeded = unsafe { (self.entry)(&mut context) } != 0;
        context.panic.map_or(succeeded, |payload| resume_unwind(payload))
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: `entry` is the only pointer into it, and `run` borrows `self` while that runs.
            unsafe { module.free_memory() };
        }
    }
}
