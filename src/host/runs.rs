//! A simulation for each value of what varies, or one if nothing does.

use crate::game::{Game, Report, Simulation, Vary};
use crate::output::game::figures;
use crate::{Result, Value};
use std::io::Write;

/// A report has kept plays if there are at most so many runs.
const MOST_SHOWN: usize = 16;

/// One simulation, and the value that was varied for it.
#[derive(serde::Serialize)]
pub struct Run {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The fact with that value.
    #[serde(skip)]
    name: String,
    /// The texts of a [`Vary`] that has only that value.
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only a saved play needs them"))]
    pub pinned: Vec<String>,
    #[serde(flatten)]
    pub found: Simulation,
}

/// The runs, up to the first that does not finish. There is at least one.
pub fn play(
    game: &Game,
    vary: Option<&Vary>,
    mut report: Option<&mut Report>,
    mut simulate: impl FnMut(&Game) -> Result<Simulation>,
) -> Result<Vec<Run>> {
    if let Some((report, vary)) = report.as_mut().zip(vary) {
        report.varied(vary);
    }
    let values = vary
        .map_or(vec![None], |vary| vary.values().iter().map(|value| Some((vary, value))).collect());
    let mut runs = Vec::new();
    for &varied in &values {
        let name = varied.map(|(vary, value)| vary.text(value)).unwrap_or_default();
        let game = varied.map_or(Ok(game.clone()), |(vary, value)| game.varied(vary, value))?;
        let found = simulate(&game).and_then(|found| {
            if let Some(report) = &mut report {
                let is_shown = values.len() <= MOST_SHOWN && found.stopped.is_none();
                let mut shown = found.kept.iter().filter(|_| is_shown);
                shown
                    .try_fold(report.run(&name, &found), |report, kept| report.play(&game, kept))?;
            }
            Ok(found)
        });
        let found = found.map_err(|error| {
            if varied.is_some() { error.note(&format!("with `{name}`")) } else { error }
        })?;
        let stops = found.violation.is_some() || found.stopped.is_some();
        let pinned = varied.map(|(vary, value)| vary.pinned(value)).unwrap_or_default();
        runs.push(Run { value: varied.map(|it| it.1.clone()), name, pinned, found });
        if stops {
            break;
        }
    }
    Ok(runs)
}

/// A list if something was varied, and otherwise the one run.
pub fn json(runs: &[Run]) -> serde_json::Value {
    match runs {
        [only @ Run { value: None, .. }] => serde_json::json!(only),
        _ => serde_json::json!(runs),
    }
}

/// The same for a person.
pub fn describe(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    match runs {
        [Run { value: None, found, .. }] => figures::describe(found, out),
        _ => figures::compare(&Vec::from_iter(runs.iter().map(|it| (&*it.name, &it.found))), out),
    }
}
