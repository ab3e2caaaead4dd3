//! `rank` and `counters`: who does best, against everyone or against one.

use super::doubt::{Gaps, share_rounder, verdict};
use super::print::conclude;
use super::source::{self, ShareSource};
use crate::Result;
use crate::balance::{self, Record};
use crate::battle::{Battles, Standing};
use crate::cli::shared::Context;
use crate::cli::shared::arguments::{Levels, entrant_at_level, find_all};
use crate::cli::shared::cells::{columns, listed, rounder};
use crate::cli::shared::progress::Progress;
use crate::export::Cell;
use crate::export::Kind::{Float, Int, Symbol};
use crate::output::counted;
use std::ops::RangeInclusive;

#[derive(clap::Args)]
pub struct Options {
    /// One level, or a range with both ends included
    #[arg(long, alias = "level", value_name = "A..B", default_value = "50")]
    levels: Levels,
    /// Count only the matchups against these opponents
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    against: Option<Vec<String>>,
    /// Show only the first N
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    source: source::Options,
}

pub(super) fn run(options: &Options, context: &Context) -> Result<()> {
    if options.source.files.are_none() {
        options.source.expect_use(&[])?;
        let battles = Battles::new(options.source.fight_facts(&context.facts, context)?);
        return by_wins(options, &battles, context);
    }
    let mut shares_from = options.source.open(context)?;
    let pool =
        options.against.as_ref().map(|names| find_all(names, |n| shares_from.roster().find(n)));
    let (pool, mut records) = (pool.transpose()?, Vec::new());
    for level in levels_of(options.levels.range()?, shares_from.has_levels()) {
        Record::add_all(
            &mut records,
            shares_from.matchups(level, context)?.records(pool.as_deref()),
        );
    }
    Record::sort(&mut records);
    let (is_sampled, gaps) = (records.iter().any(|it| it.error > 0.0), Gaps::of(&records, context));
    let (name, float) = (shares_from.name_column(context), share_rounder(context)?);
    let mut all =
        vec![(&*name, Symbol), ("wins", Int), ("losses", Int), ("draws", Int), ("score", Float)];
    if is_sampled {
        all.extend([("error", Float), ("low", Float), ("high", Float), ("unsure", Int)]);
    }
    all.extend(gaps.columns());
    context.print_rows("rank", &columns(&all), |rows| {
        records.iter().take(options.top.unwrap_or(usize::MAX)).try_for_each(|it| {
            let [wins, losses, draws, unsure] =
                [it.wins, it.losses, it.draws, it.unsure].map(|n| Cell::Int(n.cast_signed()));
            let name = shares_from.roster().name(it.species).into();
            let mut row = vec![name, wins, losses, draws, float(it.score)];
            if is_sampled {
                let [low, high] = it.bounds().map(&float);
                row.extend([float(it.error), low, high, unsure]);
            }
            row.extend(gaps.cells(it.estimated, float(it.unfinished)));
            rows.row(&row)
        })
    })?;
    if !is_sampled {
        return Ok(());
    }
    let rivals = records[1..].iter().filter(|it| !it.is_apart_from(&records[0])).count();
    let first = listed(&[shares_from.roster().name(records[0].species)]);
    let lead = match rivals {
        0 => format!("{first} is surely first."),
        _ => format!(
            "Nobody is surely first: {first} cannot be told from {}.",
            counted(rivals, "other")
        ),
    };
    let bounds = "`low` and `high` are 95% bounds on the score. `unsure` counts the matchups whose result is not shown.";
    conclude(context, &format!("{lead}\n{bounds}{}", gaps.legend()))
}

/// Where nothing reads the level, one stands for all.
pub(super) fn levels_of(levels: RangeInclusive<u32>, matter: bool) -> impl Iterator<Item = u32> {
    levels.take(if matter { usize::MAX } else { 1 })
}

fn by_wins(options: &Options, battles: &Battles, context: &Context) -> Result<()> {
    let (facts, levels) = (battles.facts(), options.levels.range()?);
    let pool =
        options.against.as_ref().map(|names| find_all(names, |name| facts.find_species(name)));
    let mut standings = {
        let progress = Progress::new("ranking");
        battles.standings(levels, pool.transpose()?.as_deref(), &|steps| progress.step(steps))?
    };
    Standing::sort(&mut standings);
    standings.truncate(options.top.unwrap_or(usize::MAX));
    let columns = columns(&[("pokemon", Symbol), ("wins", Int), ("losses", Int), ("draws", Int)]);
    context.print_rows("rank", &columns, |rows| {
        standings.iter().try_for_each(|&Standing { species, wins, losses, draws }| {
            let [wins, losses, draws] = [wins, losses, draws].map(|n| Cell::Int(n.cast_signed()));
            rows.row(&[Cell::Symbol(&facts[species].name), wins, losses, draws])
        })
    })
}

pub(super) fn counters(
    enemy: &str,
    top: Option<usize>,
    mut shares_from: ShareSource,
    context: &Context,
) -> Result<()> {
    let (enemy, level) = entrant_at_level(shares_from.roster(), enemy)?;
    let top = top.unwrap_or(usize::MAX);
    let (found, doubts) = if let ShareSource::Fight(fight) = &shares_from {
        let (fights, float) = (balance::counters(&fight.0, enemy, level)?, rounder(context, 2)?);
        let columns =
            columns(&[("pokemon", Symbol), ("hp", Float), ("enemy_hp", Float), ("rounds", Int)]);
        context.print_rows("counter", &columns, |rows| {
            fights.iter().take(top).try_for_each(|fight| {
                let (name, rounds) =
                    (shares_from.roster().name(fight.species[0]), fight.rounds.cast_signed());
                rows.row(&[name.into(), float(fight.hp[0]), float(fight.hp[1]), rounds.into()])
            })
        })?;
        (fights.len(), String::new())
    } else {
        let (matchups, float) = (shares_from.matchups(level, context)?, share_rounder(context)?);
        let (found, name) = (matchups.counters(enemy), shares_from.name_column(context));
        let gaps = Gaps::of(&matchups.records(Some(&[enemy])), context);
        let mut all = vec![(&*name, Symbol), ("share", Float)];
        if matchups.is_sampled() {
            all.extend([("error", Float), ("low", Float), ("high", Float), ("verdict", Symbol)]);
        }
        all.extend(gaps.columns());
        context.print_rows("counter", &columns(&all), |rows| {
            found.iter().take(top).try_for_each(|&id| {
                let mut row =
                    vec![shares_from.roster().name(id).into(), float(matchups.share(id, enemy))];
                if matchups.is_sampled() {
                    let [low, high] = matchups.bounds(id, enemy).map(&float);
                    let (error, is_sure) = (matchups.error(id, enemy), matchups.is_sure(id, enemy));
                    row.extend([float(error), low, high, verdict(is_sure)]);
                }
                let unfinished = float(matchups.unfinished(id, enemy));
                row.extend(gaps.cells(matchups.is_estimated(id, enemy).into(), unfinished));
                rows.row(&row)
            })
        })?;
        let sure = found.iter().filter(|&&id| matchups.is_sure(id, enemy)).count();
        let unsure = match found.len() - sure {
            0 => String::new(),
            1 => " The lead of 1 more is not shown to be real.".into(),
            more => format!(" The leads of {more} more are not shown to be real."),
        };
        (sure, unsure + &gaps.legend())
    };
    let (others, enemy) =
        (shares_from.roster().names().len() - 1, listed(&[shares_from.roster().name(enemy)]));
    conclude(
        context,
        &format!("{found} of {others} beat {enemy}{}.{doubts}", shares_from.at_level(level)),
    )
}
