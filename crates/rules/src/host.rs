//! Predicates that the host answers with its own functions. Their answers are filtered by the
//! arguments that were known, and repeats are dropped.

use super::convert;
use crate::{Error, Result, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// `+`
    Given,
    /// `?`
    Either,
    /// `-`
    Result,
}

type Answerer = dyn Fn(&mut Call) -> Result<()> + Send + Sync;

/// A Rust function that rules can call like a relation.
///
/// It must be pure: the same inputs always give the same answers, and giving a `?` argument only
/// narrows them. The engine may call it in any order, from any thread, and remember what it said.
/// It cannot use the positions of a game whose rules it belongs to.
///
/// ```
/// use ludolog_rules::{Predicate, Program, World};
///
/// let letter = Predicate::new("letter(+Word, -Letter)", |call| {
///     let word: String = call.input(0)?;
///     word.chars().try_for_each(|letter| call.answer((&word, letter)))
/// });
/// let program = Program::builder().predicates([letter]).compile()?;
/// let mut world = World::new(&program);
/// let letters: String = world.query::<char>("letter(banana, L)")?.collect::<Result<_, _>>()?;
/// assert_eq!(letters, "ban");
/// # Ok::<(), ludolog_rules::Error>(())
/// ```
#[derive(Clone)]
pub struct Predicate(Arc<Inner>);

struct Inner {
    signature: String,
    name: String,
    /// `None` if the signature cannot be read.
    modes: Option<Vec<Mode>>,
    answer: Box<Answerer>,
}

impl Predicate {
    /// A predicate with a signature such as `distance(+From, ?To, -Steps)`: `+` must be given,
    /// `-` is a result and `?` is either. A faulty signature is reported when the rules compile.
    pub fn new(
        signature: &str,
        answer: impl Fn(&mut Call) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let mode = |argument: &str| match argument.trim().chars().next() {
            Some('+') => Some(Mode::Given),
            Some('?') => Some(Mode::Either),
            Some('-') => Some(Mode::Result),
            _ => None,
        };
        let (name, modes) = match signature.trim().split_once('(') {
            Some((name, rest)) => {
                (name, rest.strip_suffix(')').and_then(|list| list.split(',').map(mode).collect()))
            }
            None => (signature, Some(Vec::new())),
        };
        let (signature, name) = (signature.to_owned(), name.trim().to_owned());
        Self(Arc::new(Inner { signature, name, modes, answer: Box::new(answer) }))
    }

    /// Its name, without the arguments.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The signature that it was made with.
    pub fn signature(&self) -> &str {
        &self.0.signature
    }

    #[doc(hidden)]
    pub fn arity(&self) -> usize {
        self.modes().len()
    }

    /// Whether the argument at this position must be given.
    #[doc(hidden)]
    pub fn needs(&self, at: usize) -> bool {
        self.modes()[at] == Mode::Given
    }

    /// Whether the argument at this position is only ever a result.
    #[doc(hidden)]
    pub fn gives(&self, at: usize) -> bool {
        self.modes()[at] == Mode::Result
    }

    pub(super) fn modes(&self) -> &[Mode] {
        self.0.modes.as_deref().unwrap_or_default()
    }

    pub(super) fn validate(&self) -> Result<()> {
        let example = "it should look like `distance(+From, ?To, -Steps)`";
        let faulty = || Error::input(format!("cannot read `{}`: {example}", self.signature()));
        self.0.modes.as_ref().map(|_| ()).ok_or_else(faulty)
    }

    /// Calls the function, and hands `accept` each answer that agrees with the known arguments.
    /// An error comes back with the argument that is to blame for it, if one is.
    pub(super) fn ask(
        &self,
        arguments: &[Argument],
        accept: &mut dyn FnMut(&[Value]) -> Result<()>,
    ) -> Result<(), (Option<usize>, Error)> {
        let blamed = Cell::new(None);
        let mut call = Call { predicate: self, arguments, accept, row: Vec::new(), blamed };
        let _entry = Entry::of(self);
        let Err(error) = (self.0.answer)(&mut call) else { return Ok(()) };
        let blamed = call.blamed.get().filter(|&at| at < arguments.len());
        match blamed {
            Some(at) if !arguments[at].written && error.kind() == crate::ErrorKind::Input => Ok(()),
            _ => Err((blamed, error)),
        }
    }
}

impl std::fmt::Debug for Predicate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.signature())
    }
}

thread_local! {
    /// The addresses of the predicates whose calls this thread is inside, the innermost last.
    static ENTERED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Keeps a predicate among those until its call returns or panics.
struct Entry;

impl Entry {
    fn of(predicate: &Predicate) -> Self {
        ENTERED.with_borrow_mut(|all| all.push(Arc::as_ptr(&predicate.0).addr()));
        Self
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        ENTERED.with_borrow_mut(Vec::pop);
    }
}

/// Whether this thread is inside a call of any predicate.
pub fn is_inside_predicate() -> bool {
    ENTERED.with_borrow(|all| !all.is_empty())
}

pub(super) fn is_inside_any_of(predicates: &[Predicate]) -> bool {
    let is_among =
        |&entered: &usize| predicates.iter().any(|it| Arc::as_ptr(&it.0).addr() == entered);
    ENTERED.with_borrow(|all| all.iter().any(is_among))
}

/// What is known of one argument of a call.
pub(super) struct Argument {
    pub value: Option<Value>,
    /// Whether it is a constant in the call's text.
    pub written: bool,
}

impl Argument {
    fn admits(&self, answer: &Value) -> bool {
        let agrees = |known| if self.written { alike(known, answer) } else { known == answer };
        self.value.as_ref().is_none_or(agrees)
    }
}

/// Equality that takes `2` for `2.0` and ignores the case of letters.
fn alike(a: &Value, b: &Value) -> bool {
    let all =
        |a: &[Value], b: &[Value]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b));
    match (a, b) {
        (Value::Int(int), Value::Float(float)) | (Value::Float(float), Value::Int(int)) => {
            crate::term::compare_int_float(*int, *float).is_eq()
        }
        (Value::Symbol(a), Value::Symbol(b)) => {
            a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
        }
        (Value::List(a), Value::List(b)) | (Value::Tuple(a), Value::Tuple(b)) => all(a, b),
        (Value::Compound(f, a), Value::Compound(g, b)) => f == g && all(a, b),
        _ => a == b,
    }
}

/// One question put to a [`Predicate`]. Arguments are numbered from 0.
pub struct Call<'a> {
    predicate: &'a Predicate,
    arguments: &'a [Argument],
    accept: &'a mut dyn FnMut(&[Value]) -> Result<()>,
    row: Vec<Value>,
    blamed: Cell<Option<usize>>,
}

impl<'a> Call<'a> {
    /// The value of a `+` or `?` argument, if it was given.
    #[inline]
    pub fn value(&self, argument: usize) -> Option<&'a Value> {
        let mode = self.predicate.modes().get(argument)?;
        self.arguments[argument].value.as_ref().filter(|_| *mode != Mode::Result)
    }

    /// A given argument as a Rust value. A mismatch is [blamed](Self::blame) on the argument.
    pub fn input<T: DeserializeOwned>(&self, argument: usize) -> Result<T> {
        let name = self.predicate.name();
        let missing = || Error::input(format!("`{name}` read argument {argument}, which is open"));
        convert::from_value(self.value(argument).ok_or_else(missing)?).map_err(|mismatch| {
            let message = format!("argument {} of `{name}`: {mismatch}", argument + 1);
            self.blame(argument, Error::input(message))
        })
    }

    /// Whether an argument is a constant written in the call, rather than a variable's value.
    #[inline]
    pub fn is_written(&self, argument: usize) -> bool {
        self.arguments.get(argument).is_some_and(|argument| argument.written)
    }

    /// Marks an error as the fault of one argument, to be returned at once. If that argument is
    /// written in the call the error points at it; if it is a variable, the call just has no answer.
    pub fn blame(&self, argument: usize, error: Error) -> Error {
        self.blamed.set(Some(argument));
        error
    }

    /// Gives one answer: a row with all the arguments, the given ones too. The engine drops
    /// repeats, and answers that disagree with what was given. Pass on any error with `?`.
    pub fn answer(&mut self, row: impl Serialize) -> Result<()> {
        self.row.clear();
        convert::to_row(&row, &mut self.row)?;
        self.offer_row()
    }

    /// As [`Self::answer`], for a row whose width is known only at run time.
    #[doc(hidden)]
    pub fn answer_values(&mut self, row: impl IntoIterator<Item = Value>) -> Result<()> {
        self.row.clear();
        self.row.extend(row);
        self.offer_row()
    }

    fn offer_row(&mut self) -> Result<()> {
        if self.row.len() != self.arguments.len() {
            let (signature, given) = (self.predicate.signature(), self.row.len());
            return Err(Error::input(format!("`{signature}` answered with {given} values")));
        }
        let agrees = self.arguments.iter().zip(&self.row).all(|(known, value)| known.admits(value));
        if agrees { (self.accept)(&self.row) } else { Ok(()) }
    }
}
