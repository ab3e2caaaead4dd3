//! What solving found, for a person.

use super::{counted, table, varied};
use crate::game::{Solution, Solve, label};
use crate::{Result, Value};
use std::collections::BTreeSet;
use std::io::Write;

/// The last digits of a value are those of rounded sums.
fn rounded(value: f64) -> f64 {
    format!("{value:.9e}").parse().ok().filter(|_| value.fract() != 0.0).unwrap_or(value)
}

fn share(share: f64) -> String {
    match 100.0 * share {
        percent @ (0.0 | 0.05..) => format!("{percent:.1}%"),
        _ => "Under 0.1%".to_owned(),
    }
}

/// The best first moves, with their shares if they make a mix.
fn first_moves(Solution { best, mix, .. }: &Solution) -> String {
    let moves = best.iter().enumerate().map(|(at, what)| match mix.get(at) {
        Some(&part) if best.len() > 1 => format!("{what} ({})", share(part).to_lowercase()),
        _ => what.to_string(),
    });
    Vec::from_iter(moves).join(", ")
}

pub fn describe(solution: &Solution, solve: &Solve, out: &mut dyn Write) -> Result<()> {
    for (who, value) in &solution.values {
        let how = solve
            .player(who)
            .map_or("under best play".into(), |kind| format!("as a `{kind}` player"));
        writeln!(out, "{who} scores {} {how}.", rounded(*value))?;
    }
    if solution.error > 0.0 {
        let power = 10_f64.powi(solution.error.log10().ceil() as i32);
        writeln!(out, "No value is off by more than {power:.0e}.")?;
    }
    if let Some((gap, views)) = solution.exploitability.zip(solution.views) {
        let views = counted(views as usize, "view");
        match gap {
            0.0 => writeln!(out, "Over {views}, no free player can gain by playing otherwise.")?,
            _ => writeln!(
                out,
                "Over {views} the exploitability is {gap}, so no free player's value is off by more."
            )?,
        }
    }
    if solution.endless {
        let worth = if solution.values.len() > 1 { "a draw" } else { "0" };
        writeln!(out, "Such a play can go on for ever, which counts as {worth}.")?;
    }
    if let Some(ticks) = solve.ticks.filter(|_| solution.cut_off > 0.0) {
        let share = share(solution.cut_off);
        writeln!(
            out,
            "{share} of those plays are cut off after {}, and scored as they stand.",
            counted(ticks as usize, "tick")
        )?;
    }
    if let Some(who) = solution.mover.as_ref().filter(|_| !solution.best.is_empty()) {
        writeln!(out, "Best for {who} at the start: {}", first_moves(solution))?;
    } else if solution.values.is_empty() && solution.cut_off == 0.0 {
        writeln!(out, "Nobody has a move or a score.")?;
    }
    Ok(())
}

/// A row for each value. What the work did not show is a dash.
pub fn compare(runs: &[varied::Row<Solution>], solve: &Solve, out: &mut dyn Write) -> Result<()> {
    let solved = || runs.iter().filter_map(|run| run.1);
    let players = BTreeSet::from_iter(solved().flat_map(|it| &it.values).map(|it| &it.0));
    let mut heads = Vec::from_iter(
        ["fact".into(), "best".into()].into_iter().chain(players.iter().map(|who| label(who))),
    );
    heads.push("positions".into());
    let is_mixed = solved().any(|it| it.views.is_some());
    heads.extend(["views", "exploitability"].map(String::from).into_iter().filter(|_| is_mixed));
    heads.extend(solve.ticks.map(|_| "cut off".into()));
    let rows = runs.iter().map(|(name, solution)| {
        let mut row = vec![name.clone()];
        if let Some(found @ Solution { values, best, positions, cut_off, .. }) = solution {
            let value =
                |who: &Value| values.iter().find(|it| it.0 == *who).map_or(0.0, |it| rounded(it.1));
            row.push(if best.is_empty() { "-".into() } else { first_moves(found) });
            row.extend(players.iter().map(|who: &&Value| value(who).to_string()));
            row.push(positions.to_string());
            let mixed = [
                found.views.map(|it| it.to_string()),
                found.exploitability.map(|it| it.to_string()),
            ];
            row.extend(mixed.into_iter().filter(|_| is_mixed).map(|it| it.unwrap_or("-".into())));
            row.push(share(*cut_off).to_lowercase());
        }
        row.resize(heads.len(), "-".into());
        row
    });
    table(out, &Vec::from_iter(heads.iter().map(String::as_str)), 2, rows.collect())?;
    for (name, _) in runs.iter().filter(|run| run.1.is_some_and(|it| it.endless)) {
        writeln!(out, "{name}: best play can go on for ever.")?;
    }
    Ok(())
}
