//! `Game`.

use crate::calls::{self, Result, data, warn};
use crate::position::Position;
use crate::program::{Mapping, Program};
use crate::values::{options, value};
use crate::world::World;
use ludolog::game;
use ludolog::host::{self, Done, Findings, Verb, playtest};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;

type Data<'py> = Result<Bound<'py, PyAny>>;

/// Rules that make a game, to be playtested or played move by move.
///
/// A playtest gives what its command prints as JSON. Where the command would fail, it raises an
/// `Error` whose `result` is what was found until then.
#[pyclass(module = "ludolog", frozen)]
pub struct Game {
    program: Py<Program>,
    game: game::Game,
}

/// Does some work on a game, and then gives its warnings.
pub fn work<T: Send>(
    py: Python,
    game: &game::Game,
    job: impl FnOnce() -> ludolog::Result<T> + Send,
) -> Result<T> {
    calls::expect_outermost()?;
    let switch = game.world().settings().cancel.as_ref();
    let (found, warnings) = calls::work(py, switch, || Ok((job(), game.take_warnings())))?;
    warn(py, warnings)?;
    Ok(found?)
}

/// Who does what in one tick.
pub fn done(moves: &Bound<PyDict>) -> Result<Done> {
    moves.iter().map(|(who, what)| Ok((value(&who)?, value(&what)?))).collect()
}

impl Game {
    fn ask<'py>(
        &self,
        py: Python<'py>,
        verb: Verb,
        given: Option<&Bound<PyDict>>,
        report: bool,
    ) -> Result<(Bound<'py, PyAny>, Findings)> {
        let options = options(given)?;
        let mut found = work(py, &self.game, || playtest(&self.game, verb, options, report))?;
        match (data(py, &found.json)?, found.ended.take()) {
            (result, Some(error)) => Err(calls::raised(py, error, Some(result))),
            (result, None) => Ok((result, found)),
        }
    }
}

#[pymethods]
impl Game {
    /// The game that starts at a world's latest tick, or at its tick 0 if it has played none.
    #[new]
    fn new(py: Python, world: &World) -> Result<Self> {
        let (program, mut world) = (world.program.clone_ref(py), world.world.clone());
        let switch = world.settings_mut().cancel.insert(calls::switch()).clone();
        let game = calls::work(py, Some(&switch), || program.get().rules.game(&world))?;
        work(py, &game, || Ok(()))?;
        Ok(Self { program, game })
    }

    /// As `Program.compile`, with a world's settings.
    #[staticmethod]
    #[pyo3(signature = (text, *, name = "<text>", files = None, predicates = None, **settings))]
    fn compile(
        py: Python,
        text: String,
        name: &str,
        files: Mapping,
        predicates: Mapping,
        settings: Option<&Bound<PyDict>>,
    ) -> Result<Self> {
        Self::new(
            py,
            &World::new(py, Program::compile(py, text, name, files, predicates)?, settings)?,
        )
    }

    /// As `Program.load`, with a world's settings.
    #[staticmethod]
    #[pyo3(signature = (*paths, files = None, predicates = None, **settings))]
    fn load(
        py: Python,
        paths: Vec<PathBuf>,
        files: Mapping,
        predicates: Mapping,
        settings: Option<&Bound<PyDict>>,
    ) -> Result<Self> {
        Self::new(py, &World::new(py, Program::load(py, paths, files, predicates)?, settings)?)
    }

    /// Whether its players see only what `sees` tells them.
    #[getter]
    fn hidden(&self) -> bool {
        self.game.is_hidden()
    }

    /// Visits every position. It takes `goal`, `first`, `cost`, `ticks`, `max_positions` and `vary`.
    #[pyo3(signature = (**options))]
    fn explore<'py>(&self, py: Python<'py>, options: Option<&Bound<PyDict>>) -> Data<'py> {
        Ok(self.ask(py, Verb::Explore, options, false)?.0)
    }

    /// Finds best play. It takes `players`, `others`, `policy`, `within`, `ticks`, `max_positions` and `vary`.
    #[pyo3(signature = (**options))]
    fn solve<'py>(&self, py: Python<'py>, options: Option<&Bound<PyDict>>) -> Data<'py> {
        Ok(self.ask(py, Verb::Solve, options, false)?.0)
    }

    /// Plays many games. It takes `plays`, `players`, `others`, `ticks`, `clock`, `moves`, `events`, `measures` and `vary`.
    #[pyo3(signature = (**options))]
    fn simulate<'py>(&self, py: Python<'py>, options: Option<&Bound<PyDict>>) -> Data<'py> {
        Ok(self.ask(py, Verb::Simulate, options, false)?.0)
    }

    /// Searches for the best design. It takes `best_for`, `even`, `aims`, `vary`, `plays`, `players`, `others`, `ticks` and `clock`.
    #[pyo3(signature = (**options))]
    fn tune<'py>(&self, py: Python<'py>, options: Option<&Bound<PyDict>>) -> Data<'py> {
        Ok(self.ask(py, Verb::Tune, options, false)?.0)
    }

    /// As `simulate`, and with a `title`; but it gives a page of charts.
    #[pyo3(signature = (**options))]
    fn report<'py>(&self, py: Python<'py>, options: Option<&Bound<PyDict>>) -> Data<'py> {
        let (result, found) = self.ask(py, Verb::Simulate, options, true)?;
        Ok(calls::class(py, "Report")?.call1((found.html, found.text, result))?)
    }

    /// Does now what `think` never pauses for: it makes a circuit, or solves a small hidden game. It says whether it could.
    #[pyo3(signature = (search = None))]
    fn prepare_search(&self, py: Python, search: Option<&str>) -> Result<bool> {
        work(py, &self.game, || Ok(self.game.prepare_search(&host::search(search)?)))
    }

    fn __traverse__(&self, visit: pyo3::PyVisit) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.program)
    }

    /// The first position.
    fn start(&self, py: Python) -> Result<Position> {
        work(py, &self.game, || self.game.start())
            .map(|it| Position(it, self.program.clone_ref(py)))
    }

    /// A world that has played a list of ticks, each a dict of who did what. It can be asked `why`.
    fn replay(&self, py: Python, play: &Bound<PyAny>) -> Result<World> {
        let ticks = play
            .try_iter()?
            .map(|tick| done(tick?.cast().map_err(PyErr::from)?))
            .collect::<Result<_>>()?;
        World::of(
            py,
            self.program.clone_ref(py),
            work(py, &self.game, || host::replay(&self.game, ticks))?,
            None,
        )
    }
}
