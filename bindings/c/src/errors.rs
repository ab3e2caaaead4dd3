//! Errors as values, and the guard that lets no panic cross the edge.

use crate::handles::{self, LudologHandle};
use crate::raw;
use crate::values::terminated;
use ludolog::host::WORDS;
use ludolog::lang::Cancel;
use ludolog::{Error, ErrorKind, Result};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// 0 on success. Otherwise it is a handle, which is to be closed.
pub type LudologError = LudologHandle;

/// Its kind, its message and its JSON, each with a zero byte at the end.
struct Failure([Vec<u8>; 3]);

pub fn guard(work: impl FnOnce() -> Result<()>) -> LudologError {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::input(format!("a fault in ludolog: {}", text.unwrap_or("it panicked"))))
    });
    let Err(error) = outcome else { return 0 };
    let error = error.reword(WORDS);
    let texts = [error.kind().name(), &error.to_string(), &serde_json::json!(error).to_string()];
    handles::open(Failure(texts.map(|text| terminated(&text.replace('\0', " ")))))
}

/// The same for work that has a result.
pub fn giving<T: Default>(
    out: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Result<T>,
) -> LudologError {
    guard(|| {
        let out = raw::result(out)?;
        *out = work()?;
        Ok(())
    })
}

/// A switch stays thrown until it has stopped one call.
pub fn spending<T>(switch: Option<&Cancel>, outcome: Result<T>) -> Result<T> {
    if let (Some(switch), Err(error)) = (switch, &outcome)
        && error.kind() == ErrorKind::Cancelled
    {
        switch.reset();
    }
    outcome
}

fn part(error: LudologError, at: usize) -> *const c_char {
    handles::get::<Failure>(error, "error")
        .map_or(c"".as_ptr(), |failure| failure.0[at].as_ptr().cast())
}

/// `input`, `limit`, `violation`, `cancelled` or `io`. Like the next two, it lasts until the error
/// is closed, and is empty for what is no error.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_error_kind(error: LudologError) -> *const c_char {
    part(error, 0)
}

/// Every mistake with its place, as the command line prints them.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_error_message(error: LudologError) -> *const c_char {
    part(error, 1)
}

/// The same as a JSON list, each with its `file`, `line`, `column`, `message`, `notes` and `help`.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_error_json(error: LudologError) -> *const c_char {
    part(error, 2)
}
