//! The balance commands. All but `lineup` and `coverage` take their matchups from any source.

mod diff;
mod doubt;
mod patch;
mod print;
mod rank;
mod source;
mod teams;
mod tune;

use crate::balance::{Dominance, Report};
use crate::battle::Battles;
use crate::cli::shared::Context;
use crate::cli::shared::arguments::{Level, find_all, species_at_level};
use crate::cli::shared::cells::columns;
use crate::cli::shared::time_limit::{TimeLimit, suggest_more_time};
use crate::export::Kind::{Float, Int, Symbol};
use crate::{Error, Result};
use doubt::{Gaps, share_rounder};
use print::conclude;
use source::ShareSource;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Ranks everyone by their matchups against all the others
    #[command(after_help = "Examples:\n  ludolog rank --facts national --levels 1..100\n  \
        ludolog rank --against onix,gengar,lapras --top 5\n  \
        ludolog rank --facts fleet.xlsx --rules duel.dl\n  ludolog rank --matchups ladder.csv")]
    Rank(rank::Options),
    /// Lists those that beat an enemy, the most decisively first
    #[command(after_help = "Example:\n  ludolog counters gyarados:40 --top 5")]
    Counters {
        /// The enemy; without a level, 50
        #[arg(value_name = "NAME[:LEVEL]")]
        enemy: String,
        /// Show only the first N
        #[arg(long, value_name = "N")]
        top: Option<usize>,
        #[command(flatten)]
        source: source::Options,
    },
    /// Lists those that another does at least as well as against every opponent
    #[command(
        after_help = "Examples:\n  ludolog dominated --level 30\n  ludolog dominated pikachu"
    )]
    Dominated {
        /// List all that can replace this one, and no other
        name: Option<String>,
        #[command(flatten)]
        level: Level,
        #[command(flatten)]
        source: source::Options,
    },
    /// Finds the mix of picks that no pick beats on average
    #[command(after_help = "Example:\n  ludolog equilibrium --facts national")]
    Equilibrium {
        /// Also list those outside the mix, by their score against it
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        level: Level,
        #[command(flatten)]
        limit: TimeLimit,
        #[command(flatten)]
        source: source::Options,
    },
    /// Picks the best team against a trainer from the creatures that a player owns
    #[command(
        after_help = "Example:\n  ludolog lineup brock squirtle:30 bulbasaur:25 pikachu:40 abra:20 eevee"
    )]
    Lineup {
        /// The trainer to beat
        trainer: String,
        /// Each creature owned; without a level, it fights at its opponent's
        #[arg(required = true, value_name = "NAME[:LEVEL]", value_delimiter = ',')]
        owned: Vec<String>,
    },
    /// Shows what a team cannot hit hard, what it is weak to, and the type that would help most
    #[command(
        after_help = "Examples:\n  ludolog coverage pikachu charizard lapras\n  ludolog coverage --trainer misty"
    )]
    Coverage {
        /// The members of the team
        #[arg(required_unless_present = "trainer", value_name = "NAME", value_delimiter = ',')]
        team: Vec<String>,
        /// Take this trainer's team, evolved
        #[arg(long, value_name = "NAME", conflicts_with = "team")]
        trainer: Option<String>,
    },
    /// Shows the stats that change, the ranks that move and the matchups that flip between two versions
    #[command(
        after_help = "Examples:\n  ludolog diff old/species.csv new/species.csv --levels 1..100\n  \
        ludolog diff fleet.xlsx patched.xlsx --rules duel.dl\n  \
        ludolog diff fleet.xlsx --rules duel.dl --new-rules duel2.dl"
    )]
    Diff(diff::Options),
    /// Finds the value of a stat that evens out one entrant's score, or changes that even out all
    #[command(after_help = "Examples:\n  ludolog tune gyarados --stat attack --to 0.6\n  \
        ludolog tune --all --stat hull --stat guns --within 20% --facts fleet.xlsx --rules duel.dl -o patched.xlsx")]
    Tune(tune::Options),
    /// Writes a balance report as one HTML page that works offline
    #[command(after_help = "Example:\n  ludolog report --facts national -o report.html")]
    Report(ReportOptions),
}

#[derive(clap::Args)]
pub(super) struct ReportOptions {
    /// The page to write; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// The game's name, for the heading [default: the name of the facts]
    #[arg(long)]
    title: Option<String>,
    /// What an entrant is: `ship`, or `mouse/mice` [default: from the heading of the names]
    #[arg(long, value_name = "WORD")]
    noun: Option<String>,
    #[command(flatten)]
    level: Level,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    source: source::Options,
}

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    // A wrong format is refused before any long work.
    context.row_format()?;
    let load = || context.facts().map(Battles::new);
    match command {
        Command::Rank(options) => rank::run(&options, context),
        Command::Counters { enemy, top, source } => {
            rank::counters(&enemy, top, source.open(context)?, context)
        }
        Command::Dominated { name, level, source } => {
            dominated(name, level.get()?, source.open(context)?, context)
        }
        Command::Equilibrium { all, level, limit, source } => {
            equilibrium(all, level.get()?, limit, source.open(context)?, context)
        }
        Command::Lineup { trainer, owned } => teams::lineup(&trainer, &owned, &load()?, context),
        Command::Coverage { team, trainer } => {
            let battles = &load()?;
            let team = match trainer.map(|name| battles.facts().find_trainer(&name)) {
                Some(trainer) => {
                    battles.trainer_lineup(trainer?).map(|member| member.evolved).collect()
                }
                None => find_all(&team, |text| Ok(species_at_level(battles.facts(), text)?.0))?,
            };
            teams::coverage(&team, battles, context)
        }
        Command::Diff(options) => diff::run(&options, context),
        Command::Tune(options) => tune::run(&options, context),
        Command::Report(options) => report(options, context),
    }
}

fn report(options: ReportOptions, context: &Context) -> Result<()> {
    let ReportOptions { output, title, noun, level, limit, source } = options;
    let context = &source.files.context(context)?;
    if context.format.is_some() {
        return Err(Error::usage("`report` writes HTML, and takes no `--format`"));
    }
    let help = "`report` writes .html, which a browser can print";
    context.check_extension(&output, &["html", "htm"], help)?;
    let (level, mut shares_from, mut report) = (level.get()?, source.open(context)?, Report::new());
    let table =
        source.files.matchups.as_deref().filter(|_| context.facts == Context::DEFAULT_FACTS);
    report
        .title(title.unwrap_or_else(|| title_of(table.unwrap_or(context.facts.as_ref()), context)));
    report.time_limit(limit.time_limit);
    if let Some(noun) = noun {
        report.noun(noun);
    }
    if shares_from.has_levels() {
        report.level(level);
    }
    let page = match &shares_from {
        ShareSource::Fight(fight) => report.html(&fight.0),
        _ => {
            let matchups = shares_from.matchups(level, context)?;
            if let Some(chart) = shares_from.chart() {
                report.chart(chart);
            }
            report.origin(source.origin()).html_of(shares_from.roster(), &matchups)
        }
    };
    let page = page.map_err(suggest_more_time)?;
    context.write_to(Some(&output), |out| Ok(out.write_all(page.as_bytes())?))?;
    if output.is_file() {
        context.report(&format_args!("wrote {}", output.display()));
    }
    Ok(())
}

/// Only the last part of a path, since a page is passed around.
fn title_of(path: &Path, context: &Context) -> String {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let conditions = context.conditions.iter().map(ToString::to_string);
    let remarks =
        Vec::from_iter(context.inverse.then(|| "inverse".to_owned()).into_iter().chain(conditions));
    if remarks.is_empty() { name } else { format!("{name} ({})", remarks.join(", ")) }
}

fn dominated(
    name: Option<String>,
    level: u32,
    mut shares_from: ShareSource,
    context: &Context,
) -> Result<()> {
    let species = name.map(|name| shares_from.roster().find(&name)).transpose()?;
    let (matchups, roster) = (shares_from.matchups(level, context)?, shares_from.roster());
    let found: Vec<_> = match species {
        Some(species) => matchups.dominators(species).collect(),
        None => matchups.dominated().collect(),
    };
    let name = shares_from.name_column(context);
    let records = if matchups.is_sampled() { matchups.records(None) } else { Vec::new() };
    let (gaps, float) = (Gaps::of(&records, context), share_rounder(context)?);
    let mut all = vec![(&*name, Symbol), ("dominated_by", Symbol), ("better_against", Int)];
    all.extend(gaps.columns());
    context.print_rows("dominated", &columns(&all), |rows| {
        found.iter().try_for_each(|&Dominance { species, by, better_against }| {
            let mut row =
                vec![roster.name(species).into(), roster.name(by).into(), better_against.into()];
            if let Some(own) = records.get(species.index()) {
                row.extend(gaps.cells(own.estimated, float(own.unfinished)));
            }
            rows.row(&row)
        })
    })?;
    let doubts = match matchups.is_sampled() {
        true => " That is what these games show; more may show others.",
        false => "",
    };
    let verb = if species.is_some() { "can replace it" } else { "can be replaced" };
    let (found, all) = (found.len(), roster.names().len());
    conclude(context, &format!("{found} of {all} {verb}{}.{doubts}", shares_from.at_level(level)))
}

fn equilibrium(
    all: bool,
    level: u32,
    limit: TimeLimit,
    mut shares_from: ShareSource,
    context: &Context,
) -> Result<()> {
    let matchups = shares_from.matchups(level, context)?;
    let mix = matchups.equilibrium(limit.time_limit).map_err(suggest_more_time)?;
    let picked = &mix[..mix.partition_point(|pick| pick.share > 0.0)];
    let (name, float) = (shares_from.name_column(context), share_rounder(context)?);
    // Only the matchups against the mix bear on a score.
    let opponents = Vec::from_iter(picked.iter().map(|pick| pick.species));
    let records =
        if matchups.is_sampled() { matchups.records(Some(&opponents)) } else { Vec::new() };
    let gaps = Gaps::of(&records, context);
    let mut names = vec![(&*name, Symbol), ("share", Float), ("score", Float)];
    names.extend(matchups.is_sampled().then_some(("error", Float)));
    names.extend(gaps.columns());
    context.print_rows("equilibrium", &columns(&names), |rows| {
        (if all { &mix } else { picked }).iter().try_for_each(|pick| {
            let name = shares_from.roster().name(pick.species).into();
            let mut row = vec![name, float(pick.share), float(pick.score)];
            if let Some(own) = records.get(pick.species.index()) {
                let errors =
                    picked.iter().map(|it| it.share * matchups.error(pick.species, it.species));
                row.push(float(2.0 * errors.map(|error| error * error).sum::<f64>().sqrt()));
                row.extend(gaps.cells(own.estimated, float(own.unfinished)));
            }
            rows.row(&row)
        })
    })?;
    let (count, [_, nouns]) = (mix.len(), shares_from.roster().nouns(None));
    let doubts = match matchups.is_sampled() {
        true => {
            "\nThat takes the shares as they are. `error` is that of the score; more games may give another mix."
        }
        false => "",
    };
    let checked = format!("Checked against all {count} {nouns}: none beats this mix on average.");
    conclude(context, &format!("{checked}{doubts}{}", gaps.legend()))
}
