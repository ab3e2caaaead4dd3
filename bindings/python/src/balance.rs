//! `Matchups`: rankings, the equilibrium and the balance report.

use crate::calls::{self, Result, data, warn, work};
use crate::program::unread;
use crate::values::options;
use ludolog::balance::{self, Contest, Formula, Playoff, Report, Results};
use ludolog::battle::Battles;
use ludolog::bridge::Loader;
use ludolog::export::OutputFile;
use ludolog::facts::{Facts, Roster};
use ludolog::game::Simulate;
use ludolog::host::{Rules, seconds};
use ludolog::{Diagnostic, Error};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

type Data<'py> = Result<Bound<'py, PyAny>>;

/// Writes a file, all or nothing.
#[pyfunction]
pub fn write(path: PathBuf, text: &str) -> Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(text.as_bytes()).map_err(Error::from)?;
    Ok(file.commit()?)
}

/// Each entrant's share against each other, from 0 (always loses) to 1.
#[pyclass(module = "ludolog", frozen)]
pub struct Matchups {
    roster: Roster,
    matchups: balance::Matchups,
    /// The bundled fight and its level, if the shares are from that.
    fight: Option<(Battles, u32)>,
}

fn roster(facts: &Path) -> ludolog::Result<Roster> {
    let name = facts.to_str().filter(|it| Facts::BUNDLED.contains(it));
    name.map_or_else(|| Roster::load(facts), |name| Facts::bundled(name).map(Roster::from))
}

/// Some rules, with the roster that is given or else the one that they name.
fn rules_over(rules: Vec<PathBuf>, facts: Option<PathBuf>) -> ludolog::Result<(Roster, Loader)> {
    let loader = Rules::loader(unread(rules), None)?;
    Ok((facts.map_or_else(|| loader.roster(), |it| roster(&it))?, loader))
}

impl Matchups {
    fn new(
        py: Python,
        roster: &Roster,
        matchups: balance::Matchups,
        warnings: Vec<Diagnostic>,
    ) -> Result<Self> {
        warn(py, [roster.warnings(), matchups.warnings(), &warnings].concat())?;
        Ok(Self { roster: roster.clone(), matchups, fight: None })
    }
}

#[pymethods]
impl Matchups {
    /// From the bundled fight, among `classic`, `national` or the species of a file.
    #[staticmethod]
    #[pyo3(signature = (facts = "classic".into(), *, level = 50))]
    fn fight(py: Python, facts: PathBuf, level: u32) -> Result<Self> {
        let roster = work(py, None, || roster(&facts))?;
        let battles = Battles::new(roster.facts()?);
        let matchups = work(py, None, || balance::Matchups::new(&battles, level))?;
        Ok(Self { fight: Some((battles, level)), ..Self::new(py, &roster, matchups, Vec::new())? })
    }

    /// From rules that define `matchup(A, B, Share)`.
    #[staticmethod]
    #[pyo3(signature = (*rules, facts = None, level = 50))]
    fn formula(
        py: Python,
        rules: Vec<PathBuf>,
        facts: Option<PathBuf>,
        level: u32,
    ) -> Result<Self> {
        let (roster, loader) = work(py, None, || rules_over(rules, facts))?;
        let (matchups, warnings) = work(py, None, || {
            let mut formula = Formula::with_loader(roster.clone(), loader, level)?;
            formula.settings_mut().cancel = Some(calls::switch());
            Ok((formula.matchups()?, formula.take_warnings()))
        })?;
        Self::new(py, &roster, matchups, warnings)
    }

    /// From plays of a game between `first` and `second`, who are told `entrant(Seat, Name)`.
    #[staticmethod]
    #[pyo3(signature = (*rules, facts = None, level = 50, plays = 1000, players = "random", **settings))]
    fn playoff(
        py: Python,
        rules: Vec<PathBuf>,
        facts: Option<PathBuf>,
        level: u32,
        plays: u64,
        players: &str,
        settings: Option<&Bound<PyDict>>,
    ) -> Result<Self> {
        let ((roster, loader), settings) =
            (work(py, None, || rules_over(rules, facts))?, options(settings)?);
        let mut plays = Simulate::new(plays);
        plays.others = players.parse()?;
        let (matchups, warnings) = work(py, None, || {
            let mut playoff = Playoff::with_loader(roster.clone(), loader, level, plays)?;
            settings.apply(playoff.settings_mut())?;
            playoff.settings_mut().cancel = Some(calls::switch());
            Ok((playoff.matchups()?, playoff.take_warnings()))
        })?;
        Self::new(py, &roster, matchups, warnings)
    }

    /// From a table of real play: a row for each pair or each game, or a matrix.
    #[staticmethod]
    fn results(py: Python, table: PathBuf) -> Result<Self> {
        let results = work(py, None, || Results::load(table))?;
        Self::new(
            py,
            results.roster(),
            work(py, None, || results.matchups(results.roster()))?,
            Vec::new(),
        )
    }

    /// The entrants.
    #[getter]
    fn names(&self) -> &[String] {
        self.roster.names()
    }

    /// One entrant's share against another.
    fn share(&self, entrant: &str, opponent: &str) -> Result<f64> {
        Ok(self.matchups.share(self.roster.find(entrant)?, self.roster.find(opponent)?))
    }

    /// A dict for each entrant, the best first. `low` and `high` are 95% bounds on its `score`.
    fn ranking<'py>(&self, py: Python<'py>) -> Data<'py> {
        let records = self.matchups.ranking().into_iter().map(|it| {
            json!({
                "name": self.roster.name(it.species), "wins": it.wins, "losses": it.losses, "draws": it.draws,
                "score": it.score, "low": it.bounds()[0], "high": it.bounds()[1],
                "unsure": it.unsure, "estimated": it.estimated, "unfinished": it.unfinished,
            })
        });
        Ok(data(py, &Vec::from_iter(records))?)
    }

    /// The mix of picks that no pick beats on average: each entrant's `share` in it, and its `score` against it.
    #[pyo3(signature = (time_limit = 60.0))]
    fn equilibrium<'py>(&self, py: Python<'py>, time_limit: f64) -> Data<'py> {
        let mix = work(py, None, || {
            self.matchups.equilibrium_until(seconds(time_limit)?, &calls::switch())
        })?;
        let picks = mix.iter().map(|it| json!({ "name": self.roster.name(it.species), "share": it.share, "score": it.score }));
        Ok(data(py, &Vec::from_iter(picks))?)
    }

    /// The balance report.
    #[pyo3(signature = (title = ""))]
    fn report<'py>(&self, py: Python<'py>, title: &str) -> Data<'py> {
        let page = work(py, None, || match &self.fight {
            Some((battles, level)) => Report::new().title(title).level(*level).html(battles),
            None => Report::new().title(title).html_of(&self.roster, &self.matchups),
        })?;
        Ok(calls::class(py, "Report")?.call1((page,))?)
    }
}
