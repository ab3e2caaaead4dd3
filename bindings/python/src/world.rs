//! `World`.

use crate::arrow::{self, Incoming};
use crate::calls::{self, Result, data, warn};
use crate::program::Program;
use crate::values::{self, Given, Out, options};
use ludolog::host::{Part, Rows};
use ludolog::{Source, lang};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};

type Object<'a, 'py> = &'a Bound<'py, PyAny>;
type Tuples<'py> = Result<Vec<Bound<'py, PyTuple>>>;

/// A program with facts, and with the ticks that it has played.
#[pyclass(module = "ludolog")]
pub struct World {
    pub program: Py<Program>,
    pub world: lang::World,
}

impl World {
    pub fn of(
        py: Python,
        program: Py<Program>,
        mut world: lang::World,
        settings: Option<&Bound<PyDict>>,
    ) -> Result<Self> {
        options(settings)?.apply(world.settings_mut())?;
        world.settings_mut().cancel = Some(calls::switch());
        warn(py, world.take_warnings())?;
        Ok(Self { program, world })
    }

    fn work<T: Send>(
        &mut self,
        py: Python,
        job: impl FnOnce(&mut lang::World) -> ludolog::Result<T> + Send,
    ) -> Result<T> {
        let switch = self.world.settings().cancel.clone();
        let found = calls::work(py, switch.as_ref(), || job(&mut self.world))?;
        warn(py, self.world.take_warnings())?;
        Ok(found)
    }

    fn read<'py>(
        &mut self,
        py: Python<'py>,
        relation: &str,
        part: Part,
        sort: bool,
    ) -> Tuples<'py> {
        let rows = self.work(py, |world| Rows::read(world, relation, part, sort))?;
        Ok(values::tuples(py, &rows)?)
    }
}

#[pymethods]
impl World {
    /// A world before its first tick. The settings are `seed`, `threads`, `strict`, `lenient`, `history`,
    /// and limits such as `max_work`.
    #[new]
    #[pyo3(signature = (program, **settings))]
    pub fn new(py: Python, program: Py<Program>, settings: Option<&Bound<PyDict>>) -> Result<Self> {
        let world = lang::World::new(program.get().rules.program());
        Self::of(py, program, world, settings)
    }

    /// Opens what `save` wrote, under the same rules or newer ones.
    #[staticmethod]
    #[pyo3(signature = (program, saved, **settings))]
    fn restore(
        py: Python,
        program: Py<Program>,
        saved: &str,
        settings: Option<&Bound<PyDict>>,
    ) -> Result<Self> {
        let world = calls::work(py, None, || {
            lang::World::restore(program.get().rules.program(), Source::new("<save>", saved))
        })?;
        Self::of(py, program, world, settings)
    }

    /// Changes some settings.
    #[pyo3(signature = (**settings))]
    fn configure(&mut self, settings: Option<&Bound<PyDict>>) -> Result<()> {
        Ok(options(settings)?.apply(self.world.settings_mut())?)
    }

    /// Keeps the state, and follows other rules from the next tick.
    fn set_program(&mut self, py: Python, program: Py<Program>) -> Result<()> {
        calls::work(py, None, || self.world.set_program(program.get().rules.program()))?;
        self.program = program;
        Ok(warn(py, self.world.take_warnings())?)
    }

    /// Adds a fact: a tuple, a dict of named columns, or one value. For a timed relation it is an event of the next tick.
    #[pyo3(signature = (relation, row = Given(None)))]
    fn insert(&mut self, py: Python, relation: &str, row: Given) -> Result<()> {
        let rows = values::row(row.0.as_ref())?;
        self.work(py, |world| rows.add_to(world, relation))
    }

    /// Adds many rows, or a pandas, Polars or Arrow table. If one is faulty, none is added.
    fn extend(&mut self, py: Python, relation: &str, rows: Object) -> Result<()> {
        match arrow::incoming(rows)? {
            Incoming::Columns(table) => self.work(py, |world| table.add_to(world, relation)),
            Incoming::Rows(rows) => self.work(py, |world| rows.add_to(world, relation)),
        }
    }

    /// Removes a fact that was given, or one of a state by its key, and says whether it was there.
    #[pyo3(signature = (relation, row = Given(None)))]
    fn remove(&mut self, py: Python, relation: &str, row: Given) -> Result<bool> {
        let row = values::row(row.0.as_ref())?;
        self.work(py, |world| world.remove(relation, row.only(world, relation)?))
    }

    /// Removes all that `remove` can.
    fn clear(&mut self, py: Python, relation: &str) -> Result<()> {
        self.work(py, |world| world.clear(relation))
    }

    /// Plays a tick, and gives its number. A step that fails leaves the world as it was.
    fn step(&mut self, py: Python) -> Result<u64> {
        self.work(py, lang::World::step)
    }

    /// The latest tick, if one has been played.
    #[getter]
    fn tick(&self) -> Option<u64> {
        self.world.tick()
    }

    /// Tests one fact.
    #[pyo3(signature = (relation, row = Given(None)))]
    fn holds(&mut self, py: Python, relation: &str, row: Given) -> Result<bool> {
        let row = values::row(row.0.as_ref())?;
        self.work(py, |world| world.holds(relation, row.only(world, relation)?))
    }

    /// A relation's facts. Without `sort` their order means nothing.
    #[pyo3(signature = (relation, *, sort = true))]
    fn facts<'py>(&mut self, py: Python<'py>, relation: &str, sort: bool) -> Tuples<'py> {
        self.read(py, relation, Part::All, sort)
    }

    /// The other columns of the facts that begin with a key. It is an index lookup.
    fn facts_of<'py>(&mut self, py: Python<'py>, relation: &str, key: Object) -> Tuples<'py> {
        let key = values::row(Some(key))?.values;
        Ok(values::tuples(
            py,
            &self.work(py, |world| world.facts_of(relation, key).map(Rows::from))?,
        )?)
    }

    /// The facts that hold in the latest tick but not in the one before.
    #[pyo3(signature = (relation, *, sort = true))]
    fn appeared<'py>(&mut self, py: Python<'py>, relation: &str, sort: bool) -> Tuples<'py> {
        self.read(py, relation, Part::Appeared, sort)
    }

    /// The facts that held in the tick before the latest but no longer do.
    #[pyo3(signature = (relation, *, sort = true))]
    fn vanished<'py>(&mut self, py: Python<'py>, relation: &str, sort: bool) -> Tuples<'py> {
        self.read(py, relation, Part::Vanished, sort)
    }

    /// A relation's facts as a `pyarrow.Table`, sorted.
    fn table<'py>(&mut self, py: Python<'py>, relation: &str) -> Result<Bound<'py, PyAny>> {
        Ok(arrow::table(py, self.work(py, |world| arrow::batch(world, relation))?)?)
    }

    /// The answers to any rule body, each a dict of its variables.
    fn query<'py>(&mut self, py: Python<'py>, goal: &str) -> Result<Vec<Bound<'py, PyDict>>> {
        let rows =
            self.work(py, |world| world.query(Source::new("<goal>", goal)).map(Rows::from))?;
        let names = PyTuple::new(py, &rows.names)?;
        rows.iter().map(|row| Ok(names.iter().zip(row.iter().map(Out)).into_py_dict(py)?)).collect()
    }

    /// A proof of a goal, or the reasons that it does not hold.
    fn why<'py>(&mut self, py: Python<'py>, goal: &str) -> Result<Bound<'py, PyAny>> {
        let why = self.work(py, |world| world.why(Source::new("<goal>", goal)))?;
        let parts = (why.holds(), data(py, &why.steps())?, why.to_string());
        Ok(calls::class(py, "Explanation")?.call1(parts)?)
    }

    /// A snapshot. It shares all storage, so it costs next to nothing.
    fn copy(&self, py: Python) -> Self {
        Self { program: self.program.clone_ref(py), world: self.world.clone() }
    }

    fn __copy__(&self, py: Python) -> Self {
        self.copy(py)
    }

    fn __deepcopy__(&self, py: Python, _memo: Object) -> Self {
        self.copy(py)
    }

    /// A number that equal states share, on every platform and in every language.
    fn checksum(&mut self, py: Python) -> Result<u64> {
        self.work(py, |world| Ok(world.checksum()))
    }

    /// Its state as text, without its rules.
    fn save(&mut self, py: Python) -> Result<String> {
        self.work(py, |world| Ok(world.save()))
    }

    fn __traverse__(&self, visit: pyo3::PyVisit) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.program)
    }

    fn __repr__(&self) -> String {
        self.world.tick().map_or("<World before its first tick>".into(), |tick| {
            format!("<World at tick {tick}>")
        })
    }
}
