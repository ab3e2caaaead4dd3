//! Compiling rules, with the caller's files and predicates.

use crate::errors::{LudologError, giving};
use crate::handles::{self, LudologHandle, ludolog_close};
use crate::raw::{self, LudologString};
use crate::values::{Arena, LudologValue};
use ludolog::host::{self, Answers, Rules};
use ludolog::lang::Predicate;
use ludolog::{Error, InMemory, Result, Value};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

/// Rules that have been checked.
pub type LudologProgram = LudologHandle;
/// One question to a host predicate. The library closes it.
pub type LudologCall = LudologHandle;

/// A file that rules can include, or read as a table.
#[repr(C)]
pub struct LudologFile {
    path: LudologString,
    bytes: *const u8,
    length: usize,
}

/// A function that rules can call like a relation. It must be pure, may be called on any thread,
/// and must not throw or jump out. The world that asks refuses its calls, and so does every game.
#[repr(C)]
pub struct LudologPredicate {
    /// Such as `open(+Y, -X)`: `+` is given, `-` is a result, and `?` is either.
    signature: LudologString,
    /// Is given the `+` and `?` arguments, and calls `ludolog_call_answer` for each answer.
    function: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            inputs: *const LudologValue,
            count: usize,
            call: LudologCall,
        ),
    >,
    context: *mut c_void,
    /// May be null. It is called once when nothing can ask any more, even if compiling fails.
    release: Option<unsafe extern "C" fn(context: *mut c_void)>,
}

/// What to compile. Whatever is not needed may be zero.
#[repr(C)]
pub struct LudologRules {
    /// What errors call the text. Without a text, it is the path of a file to read.
    name: LudologString,
    text: LudologString,
    /// Unless this is null, the rules reach these files and not the disk.
    files: *const LudologFile,
    file_count: usize,
    predicates: *const LudologPredicate,
    predicate_count: usize,
}

type Function = unsafe extern "C" fn(*mut c_void, *const LudologValue, usize, LudologCall);

/// Calls `release` when it is dropped.
struct Context {
    pointer: *mut c_void,
    release: Option<unsafe extern "C" fn(*mut c_void)>,
}

// SAFETY: the header says that a predicate may be called on any thread.
unsafe impl Send for Context {}
// SAFETY: the same.
unsafe impl Sync for Context {}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: this is the one call that the caller asked for, after the last of `function`.
            unsafe { release(self.pointer) }
        }
    }
}

/// The answers so far, or why the predicate has failed.
type Replies = Mutex<Result<Vec<Vec<Value>>>>;

fn ask(
    function: Function,
    context: &Context,
    inputs: &[Option<&Value>],
    answers: &mut Answers,
) -> Result<()> {
    let (mut arena, call) = (Arena::default(), handles::open(Replies::new(Ok(Vec::new()))));
    let start = arena.list(inputs.iter().copied());
    // SAFETY: the caller gave this function for this context, and the arena outlives the call.
    unsafe { function(context.pointer, start, inputs.len(), call) };
    let rows = replying(call, |replies| std::mem::replace(replies, Ok(Vec::new())));
    ludolog_close(call);
    rows??.into_iter().try_for_each(|row| answers.give(row))
}

fn replying<T>(
    call: LudologCall,
    work: impl FnOnce(&mut Result<Vec<Vec<Value>>>) -> T,
) -> Result<T> {
    let replies = handles::get::<Replies>(call, "call")?;
    Ok(work(&mut replies.lock().unwrap_or_else(PoisonError::into_inner)))
}

/// Adds an answer or the first failure, and says whether the call is open and has not failed.
fn reply(call: LudologCall, answer: Result<Vec<Value>>) -> bool {
    let add = |replies: &mut Result<Vec<_>>| {
        match (&mut *replies, answer) {
            (Ok(rows), Ok(row)) => rows.push(row),
            (Ok(_), Err(error)) => *replies = Err(error),
            (Err(_), _) => {}
        }
        replies.is_ok()
    };
    replying(call, add).unwrap_or(false)
}

fn predicate(given: &LudologPredicate) -> Result<Predicate> {
    let context = Context { pointer: given.context, release: given.release };
    let function = given.function.ok_or_else(|| raw::null("function"))?;
    Ok(host::predicate(given.signature.get("signature")?, move |inputs, answers| {
        ask(function, &context, inputs, answers)
    }))
}

impl LudologRules {
    /// Each is taken, whatever comes of the others, so that each is released.
    fn predicates(&self) -> Result<Vec<Predicate>> {
        // SAFETY: only C makes one of these, and its pointers are valid for the call.
        let given = unsafe { raw::slice(self.predicates, self.predicate_count, "predicates") }?;
        Error::all(given.iter().map(predicate))
    }

    fn files(&self) -> Result<Option<InMemory>> {
        // SAFETY: the same.
        let given = unsafe { raw::slice(self.files, self.file_count, "files") }?;
        let files = given.iter().map(|file| {
            // SAFETY: the same.
            let bytes = unsafe { raw::slice(file.bytes, file.length, "bytes") }?;
            Ok((file.path.get("path")?, bytes))
        });
        (!self.files.is_null()).then(|| files.collect()).transpose()
    }
}

/// Compiles rules. The error has every mistake in them.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_compile(
    rules: Option<&LudologRules>,
    out: Option<&mut MaybeUninit<LudologProgram>>,
) -> LudologError {
    let rules = rules.ok_or_else(|| raw::null("rules"));
    // They are taken first, so that they are released even if `out` is null.
    let taken = rules.and_then(|rules| Ok((rules, rules.predicates()?)));
    giving(out, || {
        let (rules, predicates) = taken?;
        let source = match rules.text.optional("text")? {
            Some(text) => {
                (rules.name.optional("name")?.unwrap_or("<text>").into(), Some(text.into()))
            }
            None => (rules.name.get("name")?.into(), None),
        };
        Rules::compile(vec![source], rules.files()?, predicates).map(handles::open)
    })
}

/// Gives one answer: a value for each `?` and `-` argument. With no such argument, it says that the
/// call holds. A faulty answer fails the call. It returns false once the call has failed or is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludolog_call_answer(
    call: LudologCall,
    values: *const LudologValue,
    count: usize,
) -> bool {
    // SAFETY: the caller's pointers are valid for the call.
    reply(call, unsafe { LudologValue::all(values, count, "values") })
}

/// Makes the step or the question that led to this call fail. `message` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_call_fail(call: LudologCall, message: LudologString) {
    reply(call, Err(Error::input(message.get("message").unwrap_or("a host predicate failed"))));
}
