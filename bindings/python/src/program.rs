//! `Program`, and Python's functions as host predicates.

use crate::calls::{self, Result, work};
use crate::values::{self, Out};
use ludolog::host::{self, Answers, Rules};
use ludolog::lang::Predicate;
use ludolog::{Error, InMemory, Value};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyMapping, PyRange, PySet, PyTuple};
use std::path::PathBuf;

pub type Mapping<'a, 'py> = Option<&'a Bound<'py, PyMapping>>;

/// Rules that have been checked. Worlds share them.
#[pyclass(module = "ludolog", frozen)]
pub struct Program(pub Rules);

impl Program {
    fn of(
        py: Python,
        sources: Vec<(String, Option<String>)>,
        files: Mapping,
        predicates: Mapping,
    ) -> Result<Self> {
        let file = |(path, content): (PathBuf, Bound<PyAny>)| {
            Ok((
                path,
                content
                    .extract::<String>()
                    .map(String::into_bytes)
                    .or_else(|_| content.extract())?,
            ))
        };
        let files = files.map(|it| {
            it.items()?.extract::<Vec<_>>()?.into_iter().map(file).collect::<PyResult<InMemory>>()
        });
        let (files, functions) =
            (files.transpose()?, predicates.map(|it| it.items()?.extract::<Vec<_>>()).transpose()?);
        let predicates = functions.into_iter().flatten().map(predicate).collect();
        work(py, None, || Rules::compile(sources, files, predicates)).map(Self)
    }
}

/// Paths as sources that are yet to be read.
pub fn unread(paths: Vec<PathBuf>) -> Vec<(String, Option<String>)> {
    paths.iter().map(|path| (path.display().to_string(), None)).collect()
}

#[pymethods]
impl Program {
    /// Compiles a text. With `files`, a dict of paths to texts or bytes, its includes and tables come
    /// from there and not from the disk. `predicates` has a function for each signature, such as `"open(+Y, -X)"`.
    #[staticmethod]
    #[pyo3(signature = (text, *, name = "<text>", files = None, predicates = None))]
    pub fn compile(
        py: Python,
        text: String,
        name: &str,
        files: Mapping,
        predicates: Mapping,
    ) -> Result<Self> {
        Self::of(py, vec![(name.into(), Some(text))], files, predicates)
    }

    /// As `compile`, for one or more files.
    #[staticmethod]
    #[pyo3(signature = (*paths, files = None, predicates = None))]
    pub fn load(
        py: Python,
        paths: Vec<PathBuf>,
        files: Mapping,
        predicates: Mapping,
    ) -> Result<Self> {
        Self::of(py, unread(paths), files, predicates)
    }

    /// Each relation, as `name/arity`.
    #[getter]
    fn relations(&self) -> Vec<String> {
        self.0.program().relations().map(ToString::to_string).collect()
    }

    fn __repr__(&self) -> String {
        format!("<Program of {} relations>", self.0.program().relations().count())
    }
}

fn predicate((signature, function): (String, Py<PyAny>)) -> Predicate {
    let name = signature.clone();
    host::predicate(&signature, move |inputs, answers| {
        if calls::is_interrupted() {
            return Err(Error::input("the work was interrupted"));
        }
        Python::attach(|py| {
            ask(function.bind(py), inputs, answers).unwrap_or_else(|failure| {
                let error = PyErr::from(failure);
                if !error.is_instance_of::<PyException>(py) {
                    calls::interrupt(error.clone_ref(py));
                }
                Err(Error::caused_by(format!("`{name}` raised {error}"), error))
            })
        })
    })
}

/// The outer error is Python's, and the inner one the engine's.
fn ask(
    function: &Bound<PyAny>,
    inputs: &[Option<&Value>],
    answers: &mut Answers,
) -> Result<ludolog::Result<()>> {
    let found =
        function.call1(PyTuple::new(function.py(), inputs.iter().map(|it| it.map(Out)))?)?;
    let width = answers.width();
    if width == 0 && found.is_instance_of::<PyIterator>() {
        let holds = found.try_iter()?.next().transpose()?.is_some();
        return Ok(if holds { answers.give(Vec::new()) } else { Ok(()) });
    } else if width == 0 || found.is_none() {
        return Ok(if found.is_truthy()? { answers.give(Vec::new()) } else { Ok(()) });
    }
    let are_many = found.is_instance_of::<PyList>()
        || found.is_instance_of::<PySet>()
        || found.is_instance_of::<PyRange>()
        || found.is_instance_of::<PyIterator>();
    for answer in
        if are_many { found.try_iter()? } else { PyTuple::new(found.py(), [&found])?.try_iter()? }
    {
        let results = if width == 1 {
            vec![values::value(&answer?)?]
        } else {
            values::row(Some(&answer?))?.values
        };
        if let Err(error) = answers.give(results) {
            return Ok(Err(error));
        }
    }
    Ok(Ok(()))
}
