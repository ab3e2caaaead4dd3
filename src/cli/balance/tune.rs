//! `tune`: what to change, for one entrant or for all.

use super::patch::Patch;
use super::print::{change_cells, change_json, conclude, say};
use super::source::{self, Arena};
use crate::balance::{self, Tuning};
use crate::cli::shared::arguments::Level;
use crate::cli::shared::cells::{columns, counted, listed};
use crate::cli::shared::{Context, Format};
use crate::export::Kind::{Any, Symbol};
use crate::facts::MAX_STAT;
use crate::{Diagnostic, Error, Result, table};
use std::ops::RangeInclusive;
use std::path::PathBuf;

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
    /// The values to try [default: up to twice the column's largest]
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
    if options.name.is_some() && options.stat.len() > 1 {
        return Err(Error::usage("one entrant is tuned by one `--stat`; `--all` takes several"));
    }
    let (level, mut arena) = (options.level.get()?, options.source.open(context)?);
    let patch = options.output.as_ref().map(|path| Patch::plan(path, context)).transpose()?;
    let entrant = options.name.as_ref().map(|name| arena.roster().find(name)).transpose()?;
    let (stat, mut range) = (&options.stat[0], options.range.clone());
    if let (Arena::Fight(_), None, Ok(column)) = (&arena, &range, arena.roster().column(stat)) {
        let values = arena.roster().ids().filter_map(|id| column.number(id.index()));
        range = Some(1.0..=(2.0 * values.fold(0.5, f64::max)).min(MAX_STAT.into()));
    }
    let most = options.changes.unwrap_or((arena.roster().names().len() / 3).clamp(3, 20));
    let tuning = arena.with_contest(level, context, |contest| match entrant {
        Some(entrant) => balance::tune(contest, entrant, stat, options.to, range),
        None => balance::even_out(contest, &options.stat, options.within.unwrap_or(0.2), most),
    })?;
    if !tuning.has_effect {
        let message =
            format!("no value of `{}` that was tried changed a score", options.stat.join("` or `"));
        context.report(&Diagnostic::warning(message));
    }
    if let Some(patch) = patch {
        patch.write(&tuning.changes, arena.roster(), context)?;
    }
    if context.format == Some(Format::Json) {
        let changes = Vec::from_iter(tuning.changes.iter().map(|c| change_json(c, arena.roster())));
        let json =
            serde_json::json!({"changes": changes, "before": tuning.before, "after": tuning.after});
        say(context, &format!("{json}\n"))?;
    } else {
        let name = arena.name_column(context);
        let columns = columns(&[(&name, Symbol), ("stat", Symbol), ("old", Any), ("new", Any)]);
        context.print_rows("change", &columns, |rows| {
            tuning.changes.iter().try_for_each(|c| rows.row(&change_cells(c, arena.roster())))
        })?;
        conclude(
            context,
            &verdict(&tuning, entrant.map(|id| arena.roster().name(id)), options.to),
        )?;
    }
    options
        .output
        .iter()
        .for_each(|path| context.report(&format_args!("wrote {}", path.display())));
    Ok(())
}

fn verdict(tuning: &Tuning, name: Option<&str>, target: f64) -> String {
    let Tuning { before, after, .. } = tuning;
    if name.is_none() && tuning.changes.is_empty() {
        return format!(
            "No change that was tried lowers the scores' standard deviation of {before:.4}.\n\
            This is a search, not a proof: try a wider `--within`, or other stats."
        );
    }
    let Some(name) = name.map(|name| listed(&[name])) else {
        let (changes, search) = (
            counted(tuning.changes.len(), "change"),
            "This is a search, not a proof: a better patch may exist.",
        );
        return format!(
            "With {changes}, the scores' standard deviation goes from {before:.4} to {after:.4}.\n{search}"
        );
    };
    let certainty = match tuning.is_proven {
        true => format!("No value in the range comes nearer to {target}."),
        false => "The range was too wide to try every value; `--range` narrows it.".to_owned(),
    };
    match tuning.changes.is_empty() {
        true => format!("The score of {name} stays {before:.4}. {certainty}"),
        false => format!("The score of {name} goes from {before:.4} to {after:.4}. {certainty}"),
    }
}
