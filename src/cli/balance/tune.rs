//! `tune`: what to change, for one entrant or for all.

use super::doubt::off_the_ends;
use super::patch::Patch;
use super::print::{change_cells, conclude, say};
use super::source::{self, ShareSource};
use crate::balance::{self, Tuning};
use crate::cli::shared::arguments::Level;
use crate::cli::shared::cells::{columns, listed};
use crate::cli::shared::{Context, Format};
use crate::export::Kind::{Any, Symbol};
use crate::facts::MAX_STAT;
use crate::output::counted;
use crate::output::json;
use crate::{Diagnostic, Error, Result, table};
use std::ops::RangeInclusive;
use std::path::PathBuf;

const MORE_PLAYS: &str = "More `--plays` can show a smaller one.";

#[derive(clap::Args)]
pub struct Options {
    /// The entrant to tune
    #[arg(required_unless_present = "all", conflicts_with_all = ["all", "within", "changes"])]
    name: Option<String>,
    /// The column to change; with --all, may be repeated
    #[arg(long, required = true, value_name = "COLUMN", value_delimiter = ',')]
    stat: Vec<String>,
    /// The score to aim for, from 0 to 1
    #[arg(long, value_name = "SCORE", default_value = "0.5", value_parser = score, conflicts_with = "all")]
    to: f64,
    /// The values to try [default: up to twice the column's largest, and as far below 0 if it has negative ones]
    #[arg(long, value_name = "A..B", value_parser = range, allow_hyphen_values = true, conflicts_with = "all")]
    range: Option<RangeInclusive<f64>>,
    /// Search for few, small changes that even out everyone's scores
    #[arg(long)]
    all: bool,
    /// With --all, the most by which a value may change [default: 20%]
    #[arg(long, value_name = "PERCENT", value_parser = part)]
    within: Option<f64>,
    /// With --all, the most changes [default: a third of the entrants, from 3 to 20]
    #[arg(long, value_name = "N")]
    changes: Option<usize>,
    /// Write a copy of the roster's file with the changes, or the roster as .xlsx, .csv, .tsv, .json or .ron
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    level: Level,
    #[command(flatten)]
    source: source::Options,
}

fn score(text: &str) -> Result<f64, &'static str> {
    let score = table::number(text).filter(|score| (0.0..=1.0).contains(score));
    score.ok_or("write a score from 0 to 1, such as 0.5 or 55%")
}

fn part(text: &str) -> Result<f64, &'static str> {
    let part = table::number(text).filter(|&part| part > 0.0 && (part < 1.0 || text.contains('%')));
    part.ok_or("write a percentage with its sign, such as 20%")
}

fn range(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    match [low, high.trim_start_matches('=')].map(|end| table::number(end.trim())) {
        [Some(low), Some(high)] if low <= high => Ok(low..=high),
        _ => Err("write two numbers, the lower first, such as 40..120"),
    }
}

pub(super) fn run(options: &Options, context: &Context) -> Result<()> {
    let context = &options.source.files.context(context)?;
    if options.name.is_some() && options.stat.len() > 1 {
        return Err(Error::usage("one entrant is tuned by one `--stat`; `--all` takes several"));
    }
    let (level, mut shares_from) = (options.level.get()?, options.source.open(context)?);
    let patch = options.output.as_ref().map(|path| Patch::plan(path, context)).transpose()?;
    let entrant = options.name.as_ref().map(|name| shares_from.roster().find(name)).transpose()?;
    let (stat, mut range) = (&options.stat[0], options.range.clone());
    if let (ShareSource::Fight(_), None, Ok(column)) =
        (&shares_from, &range, shares_from.roster().column(stat))
    {
        let values = shares_from.roster().ids().filter_map(|id| column.number(id.index()));
        range = Some(1.0..=(2.0 * values.fold(0.5, f64::max)).min(MAX_STAT.into()));
    }
    let most = options.changes.unwrap_or((shares_from.roster().names().len() / 3).clamp(3, 20));
    let tuning = shares_from.with_contest(level, context, |contest| match entrant {
        Some(entrant) => balance::tune(contest, entrant, stat, options.to, range),
        None => balance::even_out(contest, &options.stat, options.within.unwrap_or(0.2), most),
    })?;
    if !tuning.has_effect {
        let message =
            format!("no value of `{}` that was tried changed a score", options.stat.join("` or `"));
        context.report(&Diagnostic::warning(message));
    }
    if let Some(patch) = patch {
        patch.write(&tuning.changes, shares_from.roster(), context)?;
    }
    if context.format == Some(Format::Json) {
        say(context, &format!("{}\n", json::tuning(&tuning, shares_from.roster())))?;
    } else {
        let name = shares_from.name_column(context);
        let columns = columns(&[(&name, Symbol), ("stat", Symbol), ("old", Any), ("new", Any)]);
        context.print_rows("change", &columns, |rows| {
            tuning.changes.iter().try_for_each(|c| rows.row(&change_cells(c, shares_from.roster())))
        })?;
        let verdict = match entrant {
            Some(id) => {
                verdict_on_one(&tuning, &listed(&[shares_from.roster().name(id)]), options.to)
            }
            None => verdict_on_all(&tuning),
        };
        let verdict = verdict + &unfinished(&tuning);
        conclude(context, &verdict)?;
        // Other formats hold only the changes.
        if tuning.errors.is_some() && context.row_format()? != crate::export::Format::Text {
            context.report(&verdict.as_str());
        }
    }
    options
        .output
        .iter()
        .for_each(|path| context.report(&format_args!("wrote {}", path.display())));
    Ok(())
}

/// The figures before and after, each with its standard error if it has one.
fn figures(tuning: &Tuning) -> [String; 2] {
    [0, 1].map(|side| {
        let figure = off_the_ends([tuning.before, tuning.after][side]);
        match tuning.errors {
            Some(errors) => format!("{figure:.4} (error {:.4})", off_the_ends(errors[side])),
            None => format!("{figure:.4}"),
        }
    })
}

fn verdict_on_one(tuning: &Tuning, name: &str, target: f64) -> String {
    let [before, after] = figures(tuning);
    let range =
        tuning.range.as_ref().map_or(String::new(), |it| format!("{}..{}", it.start(), it.end()));
    let refused = tuning.unconfirmed.first().and_then(|change| change.new.as_ref());
    let certainty = match (tuning.errors, refused) {
        _ if tuning.is_proven => format!("No value in {range} comes nearer to {target}."),
        (None, _) => format!("{range} is too wide to try every value; `--range` narrows it."),
        (_, Some(value)) => format!(
            "Of {range}, {value} seemed nearest to {target}, but fresh plays do not confirm a gain. {MORE_PLAYS}"
        ),
        _ if tuning.changes.is_empty() => {
            format!("No value tried in {range} seemed nearer to {target}.")
        }
        _ => format!(
            "Of {range}, this value seemed nearest to {target}, and fresh plays confirm the gain."
        ),
    };
    let skipped = match tuning.skipped {
        0 => String::new(),
        count => format!(" The rules gave no shares for {count} of those values."),
    };
    let gap = if tuning.errors.is_some() { '\n' } else { ' ' };
    match tuning.changes.is_empty() {
        true => format!("The score of {name} stays {before}.{gap}{certainty}{skipped}"),
        false => {
            format!("The score of {name} goes from {before} to {after}.{gap}{certainty}{skipped}")
        }
    }
}

fn verdict_on_all(tuning: &Tuning) -> String {
    let [before, after] = figures(tuning);
    let mut text = match counted(tuning.changes.len(), "change") {
        _ if tuning.changes.is_empty() => format!(
            "No change that was tried {} the scores' standard deviation of {before}.\n\
            This is a search, not a proof: try a wider `--within`, or other stats.",
            if tuning.errors.is_some() { "is shown to lower" } else { "lowers" }
        ),
        changes => format!(
            "With {changes}, the scores' standard deviation goes from {before} to {after}.\n\
            This is a search, not a proof: a better patch may exist."
        ),
    };
    if tuning.errors.is_some() && !tuning.changes.is_empty() {
        text += " Fresh plays confirm each change.";
    }
    if !tuning.unconfirmed.is_empty() {
        let refused = counted(tuning.unconfirmed.len(), "change");
        text +=
            &format!("\nFresh plays did not confirm {refused} that seemed to gain. {MORE_PLAYS}");
    }
    text
}

fn unfinished(tuning: &Tuning) -> String {
    let [before, after] = tuning.unfinished.map(off_the_ends);
    let part = match tuning.changes.is_empty() {
        _ if tuning.unfinished == [0.0; 2] => return String::new(),
        true => format!("{:.2}%", 100.0 * before),
        false => format!("{:.2}% and {:.2}%", 100.0 * before, 100.0 * after),
    };
    format!(
        "\n{part} of those plays did not end. Each counts as half a win, and a gain must hold however they would end."
    )
}
