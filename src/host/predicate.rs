//! Host predicates as functions of other languages have them: inputs in, and only results out.

use crate::lang::{Call, Predicate};
use crate::{Error, Result, Value};

/// Takes the answers to one call.
pub struct Answers<'a, 'c> {
    call: &'a mut Call<'c>,
    shape: &'a Predicate,
}

impl Answers<'_, '_> {
    /// How many values an answer has: one for each `?` and `-` argument.
    pub fn width(&self) -> usize {
        (0..self.shape.arity()).filter(|&at| !self.shape.needs(at)).count()
    }

    /// Gives one answer. Where there are no results, an empty one says that the call holds.
    pub fn give(&mut self, results: Vec<Value>) -> Result<()> {
        let (Self { call, shape }, width) = (&*self, self.width());
        if results.len() != width {
            let (signature, given) = (shape.signature(), results.len());
            return Err(Error::input(format!(
                "an answer of `{signature}` has {given} values instead of {width}"
            )));
        }
        let mut results = results.into_iter();
        let cell = |at| if shape.needs(at) { call.value(at).cloned() } else { results.next() };
        let row = Vec::from_iter((0..shape.arity()).filter_map(cell));
        self.call.answer_values(row)
    }
}

/// Fails inside any host predicate. A face asks this before it touches a game, where some methods
/// would panic instead.
pub fn outside_predicates() -> Result<()> {
    if crate::lang::is_inside_predicate() {
        return Err(Error::input("a game cannot be played inside a host predicate"));
    }
    Ok(())
}

/// A predicate whose function is given its `+` and `?` arguments, with `None` for a `?` that is open.
pub fn predicate(
    signature: &str,
    function: impl Fn(&[Option<&Value>], &mut Answers) -> Result<()> + Send + Sync + 'static,
) -> Predicate {
    let shape = Predicate::new(signature, |_| Ok(()));
    Predicate::new(signature, move |call| {
        let inputs = (0..shape.arity()).filter(|&at| !shape.gives(at)).map(|at| call.value(at));
        function(&Vec::from_iter(inputs), &mut Answers { call, shape: &shape })
    })
}
