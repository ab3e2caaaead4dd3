//! Python's objects as values, rows and options, and back.

use crate::calls::Result;
use ludolog::host::{Options, Rows, nested};
use ludolog::{Error, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple,
};
use serde_json::Value as Json;

/// A compound: `pos(1, 2)` is `Term("pos", (1, 2))`.
#[pyclass(module = "ludolog", frozen, eq, ord, hash)]
#[derive(PartialEq, PartialOrd, Hash)]
pub struct Term(pub Value);

impl Term {
    fn parts(&self) -> (&str, &[Value]) {
        let Value::Compound(functor, args) = &self.0 else { unreachable!("a term is a compound") };
        (functor, args)
    }
}

#[pymethods]
impl Term {
    #[classattr]
    #[allow(non_upper_case_globals, reason = "Python names it")]
    const __match_args__: (&str, &str) = ("functor", "args");

    #[new]
    fn new(functor: &str, args: Vec<Bound<PyAny>>) -> Result<Self> {
        if args.is_empty() {
            return Err(Error::input(format!(
                "a term needs an argument; without any it is the str {functor:?}"
            ))
            .into());
        }
        let args = args.iter().map(|arg| value_within(arg, 1)).collect::<Result<Vec<_>>>()?;
        Ok(Self(Value::compound(functor, args)))
    }

    /// Its name.
    #[getter]
    fn functor(&self) -> &str {
        self.parts().0
    }

    /// Its arguments.
    #[getter]
    fn args<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.parts().1.iter().map(Out))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(&str, Bound<'py, PyTuple>)> {
        Ok((self.functor(), self.args(py)?))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Term{}", self.__getnewargs__(py)?.into_bound_py_any(py)?.repr()?))
    }
}

/// The value that a text spells: `parse("pos(1, 2)")`.
#[pyfunction]
pub fn parse<'py>(py: Python<'py>, text: &str) -> Result<Bound<'py, PyAny>> {
    Ok(Out(&Value::parse(text)?).into_pyobject(py)?)
}

/// A value as rules spell it, with any quotes that it needs in a goal.
#[pyfunction]
pub fn show(value: &Bound<PyAny>) -> Result<String> {
    Ok(self::value(value)?.to_string())
}

/// A value on its way to Python.
pub struct Out<'a>(pub &'a Value);

impl<'py> IntoPyObject<'py> for Out<'_> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0 {
            Value::Int(int) => int.into_bound_py_any(py),
            Value::Float(float) => float.into_bound_py_any(py),
            Value::Symbol(text) => text.into_bound_py_any(py),
            Value::List(items) => Ok(list(py, items)?.into_any()),
            Value::Tuple(parts) => Ok(PyTuple::new(py, parts.iter().map(Out))?.into_any()),
            Value::Compound(..) => Term(self.0.clone()).into_bound_py_any(py),
        }
    }
}

pub fn list<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Bound<'py, PyList>> {
    PyList::new(py, values.iter().map(Out))
}

pub fn tuples<'py>(py: Python<'py>, rows: &Rows) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    rows.iter().map(|row| PyTuple::new(py, row.iter().map(Out))).collect()
}

pub fn value(object: &Bound<PyAny>) -> Result<Value> {
    value_within(object, 0)
}

/// Fails if a value, at some depth, is too deep.
fn fits(value: &Value, depth: usize) -> ludolog::Result<()> {
    match value {
        Value::List(parts) | Value::Tuple(parts) | Value::Compound(_, parts) => {
            parts.iter().try_for_each(|part| fits(part, nested(depth)?))
        }
        _ => Ok(()),
    }
}

fn value_within(object: &Bound<PyAny>, depth: usize) -> Result<Value> {
    let parts = |all: &Bound<PyAny>| -> Result<Vec<Value>> {
        all.try_iter()?.map(|part| value_within(&part?, nested(depth)?)).collect()
    };
    let sorted = |mut items: Vec<Value>| {
        items.sort();
        Value::list(items)
    };
    let refusal = |why: &str| Error::input(format!("cannot use {object:?} as a value: {why}"));
    Ok(if let Ok(flag) = object.cast::<PyBool>() {
        flag.is_true().to_string().into()
    } else if object.is_instance_of::<PyInt>() {
        Value::Int(object.extract().map_err(|_| refusal("an integer has 64 bits"))?)
    } else if let Ok(text) = object.cast::<PyString>() {
        text.to_str().map_err(|_| refusal("it is not Unicode"))?.into()
    } else if let Ok(term) = object.cast::<Term>() {
        fits(&term.get().0, depth).map(|()| term.get().0.clone())?
    } else if let Ok(float) = object.cast::<PyFloat>() {
        Value::Float(
            Some(float.value())
                .filter(|it| it.is_finite())
                .ok_or_else(|| refusal("a float is finite"))?,
        )
    } else if object.is_instance_of::<PyTuple>() {
        Value::tuple(parts(object)?)
    } else if object.is_instance_of::<PyList>() {
        Value::list(parts(object)?)
    } else if object.is_none() {
        "null".into()
    } else if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        sorted(parts(object)?)
    } else if let Ok(dict) = object.cast::<PyDict>() {
        // A playtest's result has its compounds as JSON does.
        match (dict.len(), dict.get_item("functor")?, dict.get_item("args")?) {
            (2, Some(functor), Some(args)) => Value::compound(functor.extract()?, parts(&args)?),
            _ => sorted(parts(dict.items().as_any())?),
        }
    } else if let Some(plain) = plain(object)? {
        value_within(&plain, nested(depth)?)?
    } else {
        return Err(refusal("a value is an int, a float, a str, a list, a tuple or a Term").into());
    })
}

/// What one of NumPy's numbers or arrays holds, in Python's own types.
fn plain<'py>(object: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
    object.getattr_opt("tolist")?.map(|method| method.call0()).transpose()
}

/// An argument that may be left out, which `None` is not.
pub struct Given<'py>(pub Option<Bound<'py, PyAny>>);

impl<'a, 'py> FromPyObject<'a, 'py> for Given<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(Some(object.to_owned())))
    }
}

/// Adds a row. A tuple or a list has an item for each column, which a named tuple names. So do the
/// keys of a dict or a series. Anything else is one column.
fn push_row(rows: &mut Rows, row: &Bound<PyAny>) -> Result<()> {
    let (mut names, mut are_keys) = (Vec::<String>::new(), false);
    let mut push = |cell: &Bound<PyAny>| value(cell).map(|it| rows.values.push(it));
    if let Ok(cells) = row.cast::<PyTuple>() {
        cells.iter_borrowed().try_for_each(|cell| push(&cell))?;
        if !row.is_exact_instance_of::<PyTuple>()
            && let Some(fields) = row.getattr_opt("_fields")?
        {
            names = fields.extract()?;
        }
    } else if let Ok(cells) = row.cast::<PyList>() {
        cells.iter().try_for_each(|cell| push(&cell))?;
    } else if row.is_instance_of::<PyString>() || row.is_instance_of::<PyInt>() {
        push(row)?;
    } else if row.hasattr("keys")? {
        // Only a dict's order means nothing.
        let keys = row.call_method0("keys")?.try_iter()?.collect::<PyResult<Vec<_>>>()?;
        (names, are_keys) =
            (keys.iter().map(ToString::to_string).collect(), row.is_instance_of::<PyDict>());
        if rows.count > 0
            && names.len() == rows.names.len()
            && rows.names.iter().all(|it| names.contains(it))
        {
            let places =
                rows.names.iter().filter_map(|name| names.iter().position(|it| it == name));
            places.into_iter().try_for_each(|at| push(&row.get_item(&keys[at])?))?;
            names.clone_from(&rows.names);
        } else {
            keys.iter().try_for_each(|key| push(&row.get_item(key)?))?;
        }
    } else {
        // A row of NumPy's is an array or a record.
        match value(row)? {
            Value::List(cells) | Value::Tuple(cells) if row.hasattr("tolist")? => {
                rows.values.extend_from_slice(&cells)
            }
            cell => rows.values.push(cell),
        }
        if let Some(dtype) = row.getattr_opt("dtype")? {
            names = dtype.getattr("names")?.extract::<Option<_>>()?.unwrap_or_default();
        }
    }
    if rows.count == 0 {
        (rows.names, rows.are_keys) = (names, are_keys);
    } else if names.len() + rows.names.len() > 0 && names != rows.names {
        return Err(
            Error::input(format!("row {} has other keys than the first", rows.count + 1)).into()
        );
    }
    Ok(rows.end_row()?)
}

/// One row, which has no columns if it is left out.
pub fn row(row: Option<&Bound<PyAny>>) -> Result<Rows> {
    let mut rows = Rows::default();
    match row {
        Some(row) => push_row(&mut rows, row)?,
        None => rows.end_row()?,
    }
    Ok(rows)
}

pub fn rows(all: &Bound<PyAny>) -> Result<Rows> {
    if all.is_instance_of::<PyString>()
        || all.is_instance_of::<PyBytes>()
        || all.is_instance_of::<PyDict>()
    {
        let kind = all.get_type().name()?;
        return Err(Error::input(format!(
            "a {kind} is not a list of rows; `insert` takes one row"
        ))
        .into());
    }
    let mut rows = Rows::default();
    all.try_iter()?.try_for_each(|row| push_row(&mut rows, &row?)).map(|()| rows)
}

pub fn options(given: Option<&Bound<PyDict>>) -> Result<Options> {
    Ok(match given.map(|it| json(it, 0)).transpose()? {
        Some(Json::Object(options)) => options.into(),
        _ => Options::default(),
    })
}

fn json(object: &Bound<PyAny>, depth: usize) -> Result<Json> {
    let text = |it: &Bound<PyAny>| it.extract().or_else(|_| show(it));
    Ok(if object.is_none() {
        Json::Null
    } else if let Ok(flag) = object.extract::<bool>() {
        flag.into()
    } else if let Ok(count) = object.extract::<u64>() {
        count.into()
    } else if let Ok(int) = object.extract::<i64>() {
        int.into()
    } else if let Some(number) = object.extract().ok().and_then(serde_json::Number::from_f64) {
        number.into()
    } else if let Ok(dict) = object.cast::<PyDict>() {
        dict.iter()
            .map(|(key, item)| Ok((text(&key)?, json(&item, nested(depth)?)?)))
            .collect::<Result<_>>()?
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        object.try_iter()?.map(|item| json(&item?, nested(depth)?)).collect::<Result<_>>()?
    } else {
        Json::String(text(object)?)
    })
}
