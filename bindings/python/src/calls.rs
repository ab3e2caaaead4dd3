//! What every call into the engine goes through: the GIL, Ctrl-C, errors and warnings.
//!
//! Python runs signal handlers only on its main thread, which is busy here. So the engine's
//! switch for cancelling [polls](Cancel::polling), and the calling thread looks for a signal there.

use ludolog::host::WORDS;
use ludolog::lang::Cancel;
use ludolog::{Diagnostic, Error};
use pyo3::prelude::*;
use std::cell::{Cell, RefCell};
use std::error::Error as _;
use std::time::Duration;

#[expect(clippy::disallowed_types, reason = "it never runs as WebAssembly")]
type Instant = std::time::Instant;

/// The clock is read once in so many polls, and Python is asked once in this time.
const POLLS: u32 = 16;
const PATIENCE: Duration = Duration::from_millis(50);

thread_local! {
    /// The polls until the next look at the clock, or 0 on a thread that Python has not called on.
    static COUNTDOWN: Cell<u32> = const { Cell::new(0) };
    static ASKED: Cell<Option<Instant>> = const { Cell::new(None) };
    /// What is to be raised in place of any result.
    static INTERRUPTION: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// A failure on its way to Python.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Python::attach(|py| raised(py, error, None))
    }
}

/// A class of `ludolog._plain`.
pub fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("ludolog._plain")?.getattr(name)
}

/// What JSON makes of something.
pub fn data<'py>(py: Python<'py>, it: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    let text = serde_json::to_string(it).expect("the engine's results are JSON");
    py.import("json")?.call_method1("loads", (text,))
}

/// An error as a `ludolog.Error`, with what had been found before it.
pub fn raised(py: Python, error: Error, result: Option<Bound<PyAny>>) -> Failure {
    let error = error.reword(WORDS);
    let made = || {
        let parts = (error.to_string(), error.kind().name(), data(py, &error)?, result);
        Ok(PyErr::from_value(class(py, "Error")?.call1(parts)?))
    };
    let raised: PyErr = made().unwrap_or_else(|other| other);
    let cause = error.source().and_then(|it| it.downcast_ref::<PyErr>());
    raised.set_cause(py, cause.map(|it| it.clone_ref(py)));
    Failure(raised)
}

pub fn warn(py: Python, warnings: Vec<Diagnostic>) -> PyResult<()> {
    warnings.into_iter().try_for_each(|warning| {
        let parts = (warning.reword(WORDS).to_string(), class(py, "RuleWarning")?);
        py.import("warnings")?.call_method1("warn", parts).map(drop)
    })
}

/// A switch that Ctrl-C throws.
pub fn switch() -> Cancel {
    Cancel::polling(|| match COUNTDOWN.get() {
        0 => false,
        1 => look(),
        left => {
            COUNTDOWN.set(left - 1);
            false
        }
    })
}

#[cold]
fn look() -> bool {
    if is_interrupted() {
        return true;
    }
    COUNTDOWN.set(POLLS);
    let now = Instant::now();
    if ASKED.get().is_none_or(|then| now - then > PATIENCE) {
        ASKED.set(Some(now));
        Python::attach(|py| py.check_signals()).unwrap_or_else(interrupt);
    }
    is_interrupted()
}

/// Fails in Python code that the engine has called, since it may hold the lock that a game's
/// positions share.
pub fn expect_outermost() -> ludolog::Result<()> {
    ludolog::host::outside_predicates()?;
    match COUNTDOWN.get() {
        0 => Ok(()),
        _ => Err(Error::input(
            "a game cannot be played inside a signal handler that has interrupted the engine",
        )),
    }
}

pub fn is_interrupted() -> bool {
    INTERRUPTION.with_borrow(Option::is_some)
}

/// Ends the work that this thread was called for, if it was, with an exception.
pub fn interrupt(error: PyErr) {
    if COUNTDOWN.get() > 0 {
        INTERRUPTION.set(Some(error));
        COUNTDOWN.set(1);
    }
}

/// Does work without the GIL. Whatever takes one of the engine's locks must, since the holder of
/// that may be waiting for the GIL in a host predicate.
pub fn work<T: Send>(
    py: Python,
    switch: Option<&Cancel>,
    job: impl FnOnce() -> ludolog::Result<T> + Send,
) -> Result<T> {
    let outer = COUNTDOWN.replace(POLLS);
    let outcome = py.detach(job);
    COUNTDOWN.set(outer);
    match INTERRUPTION.take() {
        Some(interruption) => {
            switch.into_iter().for_each(Cancel::reset);
            Err(Failure(interruption))
        }
        None => Ok(outcome?),
    }
}
