//! What an exploration found, for a person.

use super::{counted, table, tick_text, varied};
use crate::game::{Exploration, Explore, Play, percent};
use crate::{Error, Result};
use std::io::Write;

/// A longer play is shown by its two ends.
const MOST_SHOWN: usize = 200;

/// Why it did not come to its end, unless that was as asked.
pub fn ended(found: &Exploration) -> Option<Error> {
    found.violation.clone().map(|it| it.error).or(found.stopped.clone())
}

/// A row for each value. What the work did not show is a dash.
pub fn compare(
    runs: &[varied::Row<Exploration>],
    options: &Explore,
    out: &mut dyn Write,
) -> Result<()> {
    let mut heads = vec!["fact", "solvable", "length", "cost", "ways", "positions", "stuck"];
    let mut rows = Vec::from_iter(runs.iter().map(|(name, found)| {
        let cells = found.map(|found| {
            let is_lost = found.complete
                && found.stuck.as_ref().is_some_and(|it| it.positions == found.positions);
            [
                (found.goal.is_some() || is_lost)
                    .then(|| if is_lost { "no" } else { "yes" }.to_owned()),
                found.goal.as_ref().map(|play| play.length().to_string()),
                found.cost.map(|cost| cost.to_string()),
                found.ways.map(ways),
                Some(found.positions.to_string()),
                found.stuck.as_ref().map(|stuck| percent(stuck.positions, found.positions)),
            ]
        });
        let cells = cells.unwrap_or_default().map(|cell| cell.unwrap_or("-".into()));
        Vec::from_iter([name.clone()].into_iter().chain(cells))
    }));
    if options.cost.is_none() {
        heads.remove(3);
        rows.iter_mut().for_each(|row| _ = row.remove(3));
    }
    table(out, &heads, 2, rows)
}

fn ways(count: u64) -> String {
    if count == u64::MAX { format!("at least {count}") } else { count.to_string() }
}

pub fn describe(found: &Exploration, out: &mut dyn Write) -> Result<()> {
    let [positions, endings, dead_ends] =
        [(found.positions, "position"), (found.endings, "ending"), (found.dead_ends, "dead end")]
            .map(|(count, noun)| counted(count as usize, noun));
    let so_far = if found.complete { "" } else { " so far" };
    writeln!(out, "{positions}, {endings}, {dead_ends}, depth {}{so_far}", found.depth)?;
    match &found.goal {
        Some(play) => {
            show(out, "The goal is reached", play)?;
            let cost = found.cost.map(|cost| format!("It costs {cost}."));
            let alike = if cost.is_some() { "as cheap and as short" } else { "as short" };
            let others = found.ways.filter(|_| !play.ticks.is_empty()).map(|count| match count {
                1 => format!("No other play is {alike}."),
                _ => format!("It is one of {} plays that are {alike}.", ways(count)),
            });
            let words = Vec::from_iter(cost.into_iter().chain(others));
            if !words.is_empty() {
                writeln!(out, "{}", words.join(" "))?;
            }
        }
        None if found.complete => writeln!(out, "The goal cannot be reached.")?,
        None if found.stopped.is_none() && found.violation.is_none() => {
            let ticks = counted(found.depth as usize, "tick");
            writeln!(out, "The goal cannot be reached within {ticks}.")?;
        }
        None => writeln!(out, "The goal was not reached so far.")?,
    }
    if let Some(stuck) = found.stuck.as_ref().filter(|_| found.goal.is_some()) {
        let count = counted(stuck.positions as usize, "position");
        match &stuck.play {
            Some(play) => show(out, &format!("It is out of reach from {count}, the first"), play)?,
            None => writeln!(out, "It can be reached from every position.")?,
        }
    }
    if let Some(violation) = &found.violation {
        show(out, "A declaration is broken", &violation.play)?;
    }
    if found.complete && !found.unused.is_empty() {
        writeln!(out, "Never fired: {}", found.unused.join(", "))?;
    }
    Ok(())
}

fn show(out: &mut dyn Write, what: &str, play: &Play) -> Result<()> {
    if play.ticks.is_empty() {
        return Ok(writeln!(out, "{what} at the start.")?);
    }
    let cascades = if play.cascading > 0 {
        format!(", and {} of cascades", play.cascading)
    } else {
        String::new()
    };
    // In a tick of a cascade, most often nothing is done.
    let lines = Vec::from_iter((1..).zip(&play.ticks).filter(|(_, done)| !done.is_empty()));
    let end = if lines.is_empty() { '.' } else { ':' };
    writeln!(out, "{what} after {}{cascades}{end}", counted(play.length() as usize, "tick"))?;
    let width = play.ticks.len().to_string().len();
    let hidden = MOST_SHOWN / 2..lines.len().saturating_sub(MOST_SHOWN / 2);
    for (at, (tick, done)) in lines.into_iter().enumerate() {
        if !hidden.contains(&at) {
            writeln!(out, "  {tick:width$}. {}", tick_text(done))?;
        } else if at == hidden.start {
            writeln!(out, "  … and {} more, which `-o DIR` writes", hidden.len())?;
        }
    }
    Ok(())
}
