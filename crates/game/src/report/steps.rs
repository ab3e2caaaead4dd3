//! A play as the page steps through it: what was done in each tick, and what that changed.

use crate::lang::World;
use crate::play::{Play, label};
use crate::setup::Game;
use crate::{Result, board};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Only so many ticks of a play are shown, or as many as change so many facts.
const MOST_TICKS: usize = 1_000;
const MOST_FACTS: usize = 20_000;

/// The start, and each tick after it.
pub fn of(game: &Game, play: &Play) -> Result<Vec<Value>> {
    let mut world = game.replay(&Play { ticks: Vec::new(), ..play.clone() })?;
    (world.settings_mut().history, world.settings_mut().lenient) = (0, true);
    let (mut steps, mut before, mut drawn, mut changes) =
        (Vec::new(), BTreeSet::new(), Vec::new(), 0);
    for done in [None].into_iter().chain(play.ticks.iter().take(MOST_TICKS).map(Some)) {
        if let Some(done) = done {
            world.extend("does/2", done)?;
            world.step()?;
        }
        let now = state(&mut world)?;
        let [new, gone] = [now.difference(&before), before.difference(&now)]
            .map(|facts| Vec::from_iter(facts.map(ToString::to_string)));
        let shown: Vec<(_, _, _)> =
            game.names.show.map_or(Ok(Vec::new()), |_| world.facts("show/3")?.into_vec())?;
        let moves = play.ticks.iter().take(MOST_TICKS).flatten().map(|(_, what)| what);
        let lines = board::lines(&Vec::from_iter(shown.into_iter().map(Into::into)), moves);
        let done = done.into_iter().flatten().map(|(who, what)| format!("{}: {what}", label(who)));
        changes += new.len() + gone.len() + if lines == drawn { 0 } else { lines.len() };
        let board = (lines != drawn).then(|| lines.join("\n"));
        steps.push(json!({ "done": Vec::from_iter(done).join(", "), "new": new, "gone": gone, "board": board }));
        (before, drawn) = (now, lines);
        if changes > MOST_FACTS {
            break;
        }
    }
    Ok(steps)
}

/// The facts of its state, or in a game without any, of all its timed relations.
fn state(world: &mut World) -> Result<BTreeSet<crate::Value>> {
    let (program, mut facts) = (world.program().clone(), BTreeSet::new());
    let has_state = program.relations().any(|it| it.is_state());
    let is_own = |name| !["does", "legal", "chance", "prefer", "show"].contains(&name);
    for relation in program
        .relations()
        .filter(|it| if has_state { it.is_state() } else { it.is_timed() && is_own(it.name()) })
    {
        let mut rows = world.facts::<()>(&format!("{}/{}", relation.name(), relation.arity()))?;
        while let Some(row) = rows.next_row() {
            facts.insert(crate::watch::fact(relation.name(), row));
        }
    }
    Ok(facts)
}
