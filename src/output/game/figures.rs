//! What a simulation found, for a person.

use super::tables::{Name, Table};
use super::{counted, table};
use crate::Result;
use crate::game::{Estimate, Guesses, Simulation, label, percent, rounded};
use std::collections::BTreeSet;
use std::io::Write;

/// How many rules a profile names.
const COSTLIEST: usize = 12;
/// The course of a measure is shown at about so many times, if there are no more keys than the second.
const TIMES: u64 = 10;
const MOST_COURSES: usize = 8;

const UNFINISHED: &str = "Shares are of all plays, and the other figures of those that finished.";
const TOGETHER: &str = "`with` and `without` show what goes together, not what causes what: a long play draws more cards. \
    Varying a fact shows what a change does.\nEach row's bounds hold for it alone, so among twenty rows luck makes about one look real.";

pub fn describe(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    let share = |count| percent(count, found.plays);
    write!(out, "{}", counted(found.plays as usize, "play"))?;
    if let Some(length) = &found.length {
        write!(
            out,
            " of {} to {} {}, {} on average",
            length.min,
            length.max,
            found.clock.as_ref().map_or("ticks".into(), |clock| format!("by `{clock}`")),
            rounded(length.mean)
        )?;
    }
    if found.players.len() > 1 && found.length.is_some() {
        write!(out, "; {} ({})", counted(found.draws as usize, "draw"), share(found.draws))?;
    }
    writeln!(out)?;
    if found.unfinished > 0 {
        let (stuck, long) = (found.dead_ends, found.unfinished - found.dead_ends);
        let parts =
            [(stuck, "at a dead end".into()), (long, format!("after {} ticks", found.ticks))];
        let parts =
            parts.iter().filter(|part| part.0 > 0).map(|(count, why)| format!("{count} {why}"));
        let (parts, share) = (Vec::from_iter(parts).join(", "), share(found.unfinished));
        writeln!(out, "Unfinished: {parts} ({share}). {}", of_unfinished(found))?;
    }
    found.repeats.iter().try_for_each(|repeats| writeln!(out, "{repeats}"))?;
    if found.length.is_some() && !found.players.is_empty() {
        Table::of(Name::Players, found).only("player wins share mean low high").write(out)?;
    }
    found.verdict().iter().try_for_each(|line| writeln!(out, "{line}"))?;
    if let Some(Guesses { moves, blind, .. }) = found.guesses {
        let (found, moves) = (moves - blind, counted(moves as usize, "move"));
        writeln!(out, "Searches found positions that fit their views for {found} of {moves}.")?;
    }
    list_moves(found, out)?;
    list_events(found, out)?;
    if has_effects(found) {
        writeln!(out, "{TOGETHER}")?;
    }
    list_measures(found, out)?;
    list_costs(found, out)
}

fn of_unfinished(found: &Simulation) -> &'static str {
    match found.events.is_empty() && found.measures.is_empty() {
        true => UNFINISHED,
        false => {
            "Shares, events and measures are of all plays, and scores and lengths of those that finished."
        }
    }
}

fn list_costs(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    if found.profile.is_empty() {
        return Ok(());
    }
    let (first, rest) = found.profile.split_at(found.profile.len().min(COSTLIEST));
    let row = |place, rule, share: f64| vec![place, rule, format!("{:.1}%", 100.0 * share)];
    let mut rows =
        Vec::from_iter(first.iter().map(|it| row(it.place.clone(), it.rule.clone(), it.share)));
    if !rest.is_empty() {
        rows.push(row(
            "elsewhere".into(),
            counted(rest.len(), "rule"),
            rest.iter().map(|it| it.share).sum(),
        ));
    }
    writeln!(out)?;
    table(out, &["place", "rule", "work"], 2, rows)
}

fn list_moves(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    if found.moves.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    Table::of(Name::Moves, found).write(out)
}

/// Writes the table of events, if there is one.
fn list_events(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    if found.events.is_empty() {
        return Ok(());
    }
    let heads = match has_effects(found) {
        true => "event plays share first times with without effect low high",
        false => "event plays share first first_p5 first_p50 first_p95 times",
    };
    writeln!(out)?;
    Table::of(Name::Events, found).only(heads).write(out)
}

fn has_effects(found: &Simulation) -> bool {
    found.events.iter().any(|one| one.effect.is_some())
}

/// Writes each measure's last value, and if they are few, a part of their courses.
fn list_measures(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    if found.measures.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    Table::of(Name::Measures, found).write(out)?;
    if found.measures.len() > MOST_COURSES {
        return Ok(writeln!(
            out,
            "The table `series` gives their courses, and the report draws them."
        )?);
    }
    let mut found = found.clone();
    for series in found.measures.iter_mut().map(|it| &mut it.series).filter(|it| !it.is_empty()) {
        // A few very long plays should not take all the rows.
        let most = series.iter().map(|it| it.plays).max().unwrap_or(0);
        series.retain(|it| 20 * it.plays >= most);
        let span = series[series.len() - 1].at - series[0].at;
        let steps = (0..19).flat_map(|power| [1, 2, 5].map(|step| step * 10_u64.pow(power)));
        let step = steps.into_iter().find(|step| span / step <= TIMES).unwrap_or(1);
        series.retain(|it| it.at % step == 0);
    }
    writeln!(out)?;
    Table::of(Name::Series, &found).write(out)
}

/// A row for each run, which has a name, and then their own tables.
pub fn compare(runs: &[(&str, &Simulation)], out: &mut dyn Write) -> Result<()> {
    let players = BTreeSet::from_iter(runs.iter().flat_map(|run| &run.1.players).map(|p| &p.who));
    let length = runs[0].1.clock.as_deref().unwrap_or("ticks");
    let mut heads = ["fact", "plays", "unfinished", "draws", length].map(String::from).to_vec();
    heads.extend(
        players.iter().flat_map(|who| ["wins", "mean"].map(|of| format!("{} {of}", label(who)))),
    );
    let row = |&(name, found): &(&str, &Simulation)| {
        let share = |count| percent(count, found.plays);
        let mut row = vec![name.to_owned(), found.plays.to_string()];
        row.extend([found.unfinished, found.draws].map(share));
        row.push(found.length.as_ref().map_or("-".into(), |length| rounded(length.mean)));
        for player in players.iter().map(|&who| found.player(who.clone())) {
            let score = player.and_then(|player| player.score).map(Estimate::figures);
            row.push(share(player.map_or(0, |player| player.wins)));
            row.push(
                score.map_or("-".into(), |[mean, low, high]| format!("{mean} ({low} to {high})")),
            );
        }
        row
    };
    table(
        out,
        &Vec::from_iter(heads.iter().map(String::as_str)),
        1,
        runs.iter().map(row).collect(),
    )?;
    if let Some((_, found)) = runs.iter().find(|run| run.1.unfinished > 0) {
        writeln!(out, "{}", of_unfinished(found))?;
    }
    for (name, found) in runs {
        let repeats = found.repeats.iter().map(ToString::to_string);
        found
            .leads()
            .into_iter()
            .chain(repeats)
            .try_for_each(|line| writeln!(out, "{name}: {line}"))?;
    }
    let least_sure = runs.iter().map(|run| run.1).max_by(|a, b| a.unseen.total_cmp(&b.unseen));
    least_sure.iter().try_for_each(|found| writeln!(out, "{}", found.missed()))?;
    if runs.iter().any(|run| !run.1.measures.is_empty()) {
        let names = Vec::from_iter(runs.iter().map(|run| [run.0.into()]));
        let tables =
            names.iter().zip(runs).map(|(name, run)| (&name[..], Table::of(Name::Measures, run.1)));
        writeln!(out)?;
        Table::stacked(vec!["fact".into()], tables).write(out)?;
    }
    for (name, found) in runs {
        if !(found.moves.is_empty() && found.events.is_empty() && found.profile.is_empty()) {
            write!(out, "\nWith {name}:")?;
            [list_moves, list_events, list_costs].iter().try_for_each(|list| list(found, out))?;
        }
    }
    if runs.iter().any(|run| has_effects(run.1)) {
        writeln!(out, "{TOGETHER}")?;
    }
    Ok(())
}
