//! What the search over designs found, for a person.

use super::{counted, table};
use crate::game::{Aim, Tune, Tuned, label, percent};
use crate::{Result, Value};
use std::io::Write;

/// So many of the designs that tie with the best are named in text.
const MOST_TIES: usize = 12;

/// A sentence for each aim, and one for the unfinished plays.
pub fn results(found: &Tuned, tune: &Tune) -> Vec<String> {
    let mut lines = Vec::from_iter(tune.aims.iter().zip(&found.aims).map(|(aim, reached)| {
        let [mean, low, high] = reached.figure.figures();
        let figure =
            if low == high { mean } else { format!("{mean} (95% bounds {low} to {high})") };
        match aim {
            Aim::For(who) => format!("{} scores {figure}.", label(who)),
            Aim::Near(name, value) => {
                let noun = if reached.is_effect { "effect" } else { "mean" };
                format!("The {noun} of {name} is {figure}, for an aim of {value}.")
            }
            _ => format!("The best seat leads the worst by {figure}."),
        }
    }));
    let fresh = &found.fresh;
    if fresh.unfinished > 0 {
        lines.push(format!("{} of the plays did not end.", percent(fresh.unfinished, fresh.plays)));
    }
    lines
}

pub fn describe(found: &Tuned, tune: &Tune, out: &mut dyn Write) -> Result<()> {
    let rows = found.chosen.iter().map(|(knob, value)| vec![label(knob), value.to_string()]);
    table(out, &["knob", "value"], 2, rows.collect())?;
    results(found, tune).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    let [fresh, spent] = [found.fresh.plays, found.plays - found.fresh.plays]
        .map(|plays| counted(plays as usize, "play"));
    let (all, tried) =
        (if found.complete { "all " } else { "" }, counted(found.tried as usize, "design"));
    writeln!(out, "That is from {fresh} with fresh dice, after {spent} of {all}{tried}.")?;
    if !found.complete {
        writeln!(out, "Not every design was in the last comparison, so another may be as good.")?;
    }
    for knob in &found.idle {
        writeln!(
            out,
            "No effect of `{}` shows: its values played just alike in these plays, but a rare outcome may tell them apart.",
            label(knob)
        )?;
    }
    for knob in &found.unclear {
        writeln!(
            out,
            "No effect of `{}` shows: luck may explain the differences between its values.",
            label(knob)
        )?;
    }
    let changes = |chosen: &[(Value, Value)]| {
        let own =
            chosen.iter().filter(|it| !found.chosen.contains(it) && !found.idle.contains(&it.0));
        Vec::from_iter(own.map(|(knob, value)| format!("{} = {value}", label(knob)))).join(", ")
    };
    let mut ties = Vec::new();
    for text in found.contenders.iter().filter(|it| it.is_tied).map(|it| changes(&it.chosen)) {
        if !text.is_empty() && !ties.contains(&text) {
            ties.push(text);
        }
    }
    if !ties.is_empty() {
        writeln!(out, "These changes cannot be told from the best:")?;
        ties.iter().take(MOST_TIES).try_for_each(|text| writeln!(out, "  {text}"))?;
        if ties.len() > MOST_TIES {
            writeln!(out, "  and {} more; more plays tell more apart", ties.len() - MOST_TIES)?;
        }
    } else if found.contenders.iter().any(|it| !it.is_tied) {
        let start = if found.idle.is_empty() { "Every" } else { "Apart from such ties, every" };
        writeln!(out, "{start} other design that it was compared with is worse.")?;
    }
    Ok(())
}
