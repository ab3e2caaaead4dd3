//! Keeps the `Term`s of moves. Most positions offer what another has, and making an object for each
//! move costs half as much as the tick.

use crate::values::{Out, Term};
use ludolog::Value;
use pyo3::prelude::*;
use pyo3::types::PyList;
use std::sync::{Arc, Mutex};

const SLOTS: usize = 4_093;

/// By the address of their arguments, which each keeps from being used again.
#[derive(Default)]
pub struct Terms(Mutex<Vec<Option<Py<Term>>>>);

impl Terms {
    pub fn list<'py>(&self, py: Python<'py>, values: &[Value]) -> PyResult<Bound<'py, PyList>> {
        // Making an object can start the collector, and so let another thread in.
        let Ok(mut slots) = self.0.try_lock() else { return crate::values::list(py, values) };
        slots.resize_with(SLOTS, || None);
        let list = PyList::empty(py);
        for value in values {
            let Value::Compound(name, args) = value else {
                list.append(Out(value))?;
                continue;
            };
            let is_it = |term: &Py<Term>| matches!(&term.get().0, Value::Compound(a, b) if Arc::ptr_eq(a, name) && Arc::ptr_eq(b, args));
            match &mut slots[args.as_ptr().addr() / 16 % SLOTS] {
                Some(term) if is_it(term) => list.append(&*term)?,
                slot => list.append(&*slot.insert(Py::new(py, Term(value.clone()))?))?,
            }
        }
        Ok(list)
    }
}
