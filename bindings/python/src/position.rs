//! `Position` and `Opponent`.

use crate::calls::Result;
use crate::game::{done, work};
use crate::program::Program;
use crate::values::{self, Given, Out, list, value};
use ludolog::game::{self, Seen};
use ludolog::host::{self, Rows, seconds};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyTuple};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, PoisonError};

type Object<'a, 'py> = &'a Bound<'py, PyAny>;

/// One moment of a game. It never changes, so undoing is keeping the old one.
#[pyclass(module = "ludolog", frozen)]
pub struct Position(pub game::Position, pub Py<Program>);

impl Position {
    fn work<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&game::Position) -> ludolog::Result<T> + Send,
    ) -> Result<T> {
        work(py, self.0.game(), || job(&self.0))
    }
}

#[pymethods]
impl Position {
    /// The number of its tick.
    #[getter]
    fn tick(&self) -> u64 {
        self.0.tick()
    }

    /// Whether the game has ended.
    #[getter]
    fn over(&self) -> bool {
        self.0.is_over()
    }

    /// Whether a cascade goes on, in which only dice are rolled.
    #[getter]
    fn settling(&self) -> bool {
        self.0.is_settling()
    }

    /// The scores as they stand, of the players who have one.
    #[getter]
    fn scores<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let scores = self.work(py, game::Position::scores)?;
        Ok(scores.iter().map(|(who, score)| (Out(who), score)).into_py_dict(py)?)
    }

    /// The players who move now, and then the dice.
    #[getter]
    fn movers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.0.choices().iter().map(|choice| Out(&choice.who)))
    }

    /// For each of those, `who` it is, its `options`, and for a die their `weights`.
    #[getter]
    fn choices<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let all = self.0.choices().iter().map(|choice| {
            let dict = [("who", Out(&choice.who))].into_py_dict(py)?;
            dict.set_item("options", list(py, &choice.options)?)?;
            dict.set_item("weights", &choice.weights).map(|()| dict)
        });
        all.collect()
    }

    /// A player's legal moves, or a die's outcomes.
    fn moves<'py>(&self, py: Python<'py>, who: Object) -> Result<Bound<'py, PyList>> {
        Ok(self.1.get().terms.list(py, self.0.moves(value(who)?))?)
    }

    /// The position after one tick, from a dict of who does what. Whoever has one option may be left out.
    #[pyo3(signature = (moves = None))]
    fn after(&self, py: Python, moves: Option<&Bound<PyDict>>) -> Result<Self> {
        let moves = moves.map(done).transpose()?.unwrap_or_default();
        self.work(py, |it| host::after(it, moves)).map(|it| Self(it, self.1.clone_ref(py)))
    }

    /// The move of a `random`, `rules` or `search:N` player, or a die's roll. One seed serves a whole play.
    #[pyo3(signature = (who, kind = "random", seed = 0))]
    fn choose<'py>(
        &self,
        py: Python<'py>,
        who: Object,
        kind: &str,
        seed: u64,
    ) -> Result<Bound<'py, PyAny>> {
        let who = value(who)?;
        Ok(Out(&self.work(py, |it| it.choose(who, kind.parse()?, seed))?).into_pyobject(py)?)
    }

    /// Starts to search for a player's best move. `search` has options, as in `search:500,depth=40`.
    #[pyo3(signature = (who, seed = 0, search = None))]
    fn opponent(
        &self,
        py: Python,
        who: Object,
        seed: u64,
        search: Option<&str>,
    ) -> Result<Opponent> {
        let (who, search) = (value(who)?, host::search(search)?);
        let opponent = self.work(py, |it| it.opponent_with(who, seed, search))?;
        Ok(Opponent {
            opponent: opponent.into(),
            game: self.0.game().clone(),
            program: self.1.clone_ref(py),
        })
    }

    /// The facts of `show`, as column, row and text. With `who`, only what that player may see; without, secrets too.
    #[pyo3(signature = (who = Given(None)))]
    fn board<'py>(&self, py: Python<'py>, who: Given) -> Result<Vec<Bound<'py, PyTuple>>> {
        let who = who.0.as_ref().map(value).transpose()?;
        let cells = self.work(py, |it| who.map_or_else(|| it.board(), |who| it.board_for(who)))?;
        Ok(values::tuples(py, &Rows::from_iter(cells))?)
    }

    /// All that a player knows: for each `tick`, what it `did`, what it `sees`, and what is `legal` for it.
    fn view<'py>(&self, py: Python<'py>, who: Object) -> Result<Vec<Bound<'py, PyDict>>> {
        let who = value(who)?;
        let view = self.work(py, |it| it.view(who))?;
        let ticks = view.ticks.iter().map(|Seen { tick, did, sees, legal, .. }| {
            let dict = [("tick", tick)].into_py_dict(py)?;
            dict.set_item("did", did.as_ref().map(Out))?;
            dict.set_item("sees", list(py, sees)?)?;
            dict.set_item("legal", list(py, legal)?)?;
            Ok(dict)
        });
        ticks.collect()
    }

    /// The facts that it carries into later ticks, secrets and all.
    fn facts<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyList>> {
        Ok(list(py, &self.work(py, |it| Ok(it.facts()))?)?)
    }

    fn __eq__(&self, py: Python, other: &Self) -> Result<bool> {
        self.work(py, |it| Ok(*it == other.0))
    }

    fn __hash__(&self, py: Python) -> Result<u64> {
        self.work(py, |it| Ok(BuildHasherDefault::<DefaultHasher>::new().hash_one(it)))
    }

    fn __copy__(own: Py<Self>) -> Py<Self> {
        own
    }

    fn __deepcopy__(own: Py<Self>, _memo: Object) -> Py<Self> {
        own
    }

    fn __traverse__(&self, visit: pyo3::PyVisit) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.1)
    }

    fn __repr__(&self) -> String {
        format!(
            "<Position at tick {}{}>",
            self.0.tick(),
            if self.0.is_over() { ", over" } else { "" }
        )
    }
}

/// A search for one player's moves. In a hidden game it knows only that player's view.
#[pyclass(module = "ludolog")]
pub struct Opponent {
    /// Python's own borrowing guards it. The lock only lets it pass between threads.
    opponent: Mutex<game::Opponent>,
    game: game::Game,
    program: Py<Program>,
}

impl Opponent {
    fn work<T: Send>(
        &mut self,
        py: Python,
        job: impl FnOnce(&mut game::Opponent) -> ludolog::Result<T> + Send,
    ) -> Result<T> {
        let opponent = self.opponent.get_mut().unwrap_or_else(PoisonError::into_inner);
        work(py, &self.game, || job(opponent))
    }
}

#[pymethods]
impl Opponent {
    /// Goes on searching for so many seconds, or until it is sure.
    fn think(&mut self, py: Python, seconds: f64) -> Result<()> {
        self.work(py, |it| it.think(self::seconds(seconds)?))
    }

    /// Goes on for so many trial plays. The same seed and calls then give the same move.
    fn think_for_trials(&mut self, py: Python, trials: u64) -> Result<()> {
        self.work(py, |it| it.think_for_trials(trials))
    }

    /// The best move so far. It is legal even before any thinking.
    fn best<'py>(&mut self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(Out(&self.work(py, |it| Ok(it.best().clone()))?).into_pyobject(py)?)
    }

    /// Goes to a later position in which its player has a move, and keeps what it has found out.
    fn move_to(&mut self, py: Python, position: &Position) -> Result<()> {
        self.work(py, |it| it.move_to(&position.0))?;
        (self.game, self.program) = (position.0.game().clone(), position.1.clone_ref(py));
        Ok(())
    }

    fn __traverse__(&self, visit: pyo3::PyVisit) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.program)
    }

    /// How many trial plays it has finished in this position.
    #[getter]
    fn trials(&mut self, py: Python) -> Result<u64> {
        self.work(py, |it| Ok(it.trials()))
    }

    /// Whether more thinking would change nothing.
    #[getter]
    fn sure(&mut self, py: Python) -> Result<bool> {
        self.work(py, |it| Ok(it.is_sure()))
    }

    /// Whether it has found no position that fits its view, so that its move is a random one.
    #[getter]
    fn blind(&mut self, py: Python) -> Result<bool> {
        self.work(py, |it| Ok(it.is_blind()))
    }
}
