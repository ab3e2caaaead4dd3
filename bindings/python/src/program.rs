//! `Program`, and Python's functions as host predicates.

use crate::calls::{self, Result, work};
use crate::terms::Terms;
use crate::values::{self, Out};
use ludolog::host::{self, Answers, Rules};
use ludolog::lang::Predicate;
use ludolog::{Error, InMemory, Value};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyIterator, PyMapping, PyString, PyTuple, PyWeakrefReference};
use pyo3::{PyTraverseError, PyVisit};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub type Mapping<'a, 'py> = Option<&'a Bound<'py, PyMapping>>;

/// Rules that have been checked. Worlds share them.
#[pyclass(module = "ludolog", frozen, weakref)]
pub struct Program {
    pub rules: Rules,
    /// The engine holds these only weakly, and all that is made from a program holds that. So the
    /// garbage collector sees the circle where a function refers to its own world.
    functions: Vec<Py<PyAny>>,
    pub terms: Terms,
}

impl Program {
    fn of(
        py: Python,
        sources: Vec<(String, Option<String>)>,
        files: Mapping,
        predicates: Mapping,
    ) -> Result<Py<Self>> {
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
        let (signatures, functions): (Vec<String>, _) = functions.into_iter().flatten().unzip();
        let owner = Arc::new(OnceLock::new());
        let predicates = signatures
            .iter()
            .enumerate()
            .map(|(at, it)| predicate(it, at, owner.clone()))
            .collect();
        let rules = work(py, None, || Rules::compile(sources, files, predicates))?;
        let program = Bound::new(py, Self { rules, functions, terms: Terms::default() })?;
        owner.set(PyWeakrefReference::new(&program)?.unbind()).ok();
        Ok(program.unbind())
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
    ) -> Result<Py<Self>> {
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
    ) -> Result<Py<Self>> {
        Self::of(py, unread(paths), files, predicates)
    }

    /// Each relation, as `name/arity`.
    #[getter]
    fn relations(&self) -> Vec<String> {
        self.rules.program().relations().map(ToString::to_string).collect()
    }

    fn __traverse__(&self, visit: PyVisit) -> std::result::Result<(), PyTraverseError> {
        self.functions.iter().try_for_each(|function| visit.call(function))
    }

    fn __repr__(&self) -> String {
        format!("<Program of {} relations>", self.rules.program().relations().count())
    }
}

/// The function at a place among those of a program.
fn predicate(
    signature: &str,
    at: usize,
    owner: Arc<OnceLock<Py<PyWeakrefReference>>>,
) -> Predicate {
    let name = signature.to_owned();
    host::predicate(signature, move |inputs, answers| {
        if calls::is_interrupted() {
            return Err(Error::input("the work was interrupted"));
        }
        Python::attach(|py| {
            let program = owner.get().and_then(|it| it.bind(py).upgrade_as::<Program>().ok()?);
            let program =
                program.ok_or_else(|| Error::input(format!("the program of `{name}` is gone")))?;
            ask(program.get().functions[at].bind(py), inputs, answers).unwrap_or_else(|failure| {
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
    let refuse = |what: &str| Ok(Err(Error::input(format!("a host predicate gave {what}"))));
    if !found.is_instance_of::<PyInt>() && found.hasattr("__await__")? {
        return refuse("something to await; it must answer at once");
    } else if width == 0 && found.is_instance_of::<PyIterator>() {
        let holds = found.try_iter()?.next().transpose()?.is_some();
        return Ok(if holds { answers.give(Vec::new()) } else { Ok(()) });
    } else if width == 0 || found.is_none() {
        return Ok(if found.is_truthy()? { answers.give(Vec::new()) } else { Ok(()) });
    }
    let is_one = found.is_instance_of::<PyString>()
        || found.is_instance_of::<PyTuple>()
        || found.is_instance_of::<PyDict>();
    let are_many = !is_one && !found.is_instance_of::<PyInt>() && found.hasattr("__iter__")?;
    for answer in
        if are_many { found.try_iter()? } else { PyTuple::new(found.py(), [&found])?.try_iter()? }
    {
        let results = if width == 1 {
            vec![values::value(&answer?)?]
        } else {
            match values::row(Some(&answer?))? {
                row if row.are_keys => {
                    return refuse("a dict; give its results in order, as a tuple");
                }
                row => row.values,
            }
        };
        if let Err(error) = answers.give(results) {
            return Ok(Err(error));
        }
    }
    Ok(Ok(()))
}
