//! `diff`: three tables for people, one object for JSON, or any one table in any format.

use super::doubt::{Gaps, share_rounder, verdict};
use super::print::{change_cells, say};
use super::rank::levels_of;
use super::source::{self, Files, ShareSource};
use crate::balance::{self, Change, Comparison, Record};
use crate::battle::{Battles, Outcome};
use crate::cli::shared::arguments::Levels;
use crate::cli::shared::cells::{columns, count, listed, rounder};
use crate::cli::shared::{Context, Format};
use crate::export::Kind::{Any, Float, Int, Symbol};
use crate::export::{Cell, Column, Kind};
use crate::facts::{Roster, SpeciesId, is_type};
use crate::{Diagnostic, Error, Result};
use serde_json::json;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// How many rows of each table people see, unless they ask.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Options {
    /// The roster before the change: a file, a folder or a bundled name [default: --facts]
    old: Option<String>,
    /// The roster after it [default: the same]
    new: Option<String>,
    /// One level, or a range with both ends included
    #[arg(long, alias = "level", value_name = "A..B", default_value = "50")]
    levels: Levels,
    /// Show only the biggest N of each table [default: 20 in text, else all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print just one table; formats other than text and json hold the flips by default
    #[arg(long, value_name = "TABLE")]
    only: Option<Part>,
    /// The rules after the change, in place of --rules
    #[arg(long, value_name = "FILE", group = "newer")]
    new_rules: Vec<PathBuf>,
    /// The game after the change, in place of --game
    #[arg(long, value_name = "FILE", group = "newer")]
    new_game: Vec<PathBuf>,
    /// The results after the change, in place of --matchups
    #[arg(long, value_name = "TABLE", group = "newer")]
    new_matchups: Option<PathBuf>,
    #[command(flatten)]
    source: source::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Moves,
    Flips,
    Changes,
}

/// What the matchups of the two versions differ in, however they were decided.
enum Found {
    Fights(balance::Diff),
    /// With the level of its first round, if levels matter.
    Shares(Comparison, Option<u32>),
}

pub(super) fn run(options: &Options, context: &Context) -> Result<()> {
    let format = context.format.unwrap_or(Format::Text);
    let top = options.top.unwrap_or(if format == Format::Text { SHOWN } else { usize::MAX });
    let mut versions = open(options, context)?;
    let most_flips = if options.only.is_some_and(|only| only != Part::Flips) { 0 } else { top };
    let found = compare(&mut versions, options.levels.range()?, most_flips, context)?;
    let [old, new] = versions.each_ref().map(ShareSource::roster);
    let changes = balance::changes(old, new);
    if let [ShareSource::Fight(_), ShareSource::Fight(_)] = &versions {
        warn_of_unread(&changes, new, context);
    }
    let shown = Shown { found: &found, new: &versions[1], changes: &changes, top, context };
    let (added, removed, flipped) = match &found {
        Found::Fights(diff) => (&diff.added, &diff.removed, diff.flipped),
        Found::Shares(diff, _) => (&diff.added, &diff.removed, diff.flipped),
    };
    let (added, removed) = (names(new, added), names(old, removed));
    let say = |text: String| say(context, &text);
    match (options.only, format) {
        (Some(Part::Moves), _) => shown.moves(),
        (Some(Part::Changes), _) => shown.changes(),
        (None, Format::Json) => {
            let (added, removed) = (json!(added), json!(removed));
            say(format!(r#"{{"added":{added},"removed":{removed},"flipped":{flipped},"moves":"#))?;
            shown.moves()?;
            say(r#","flips":"#.into())?;
            shown.flips()?;
            let changes = Vec::from_iter(
                changes.iter().take(top).map(|c| crate::output::json::change(c, new)),
            );
            say(format!(",\"changes\":{}}}\n", json!(changes)))
        }
        (None, Format::Text) => {
            for (label, names) in [("Added", added), ("Removed", removed)] {
                if !names.is_empty() {
                    let first = listed(&names[..names.len().min(top)]);
                    let more = if names.len() > top { ", ..." } else { "" };
                    say(format!("{label}: {} ({first}{more})\n\n", names.len()))?;
                }
            }
            let heading = |what: &str, all: u64, which: &str| match all > top as u64 {
                true => say(format!("{what}: {all}; showing the {which} {top}\n")),
                false => say(format!("{what}: {all}\n")),
            };
            if !changes.is_empty() {
                heading("Stats changed", changes.len() as u64, "first")?;
                shown.changes().and_then(|()| say("\n".into()))?;
            }
            heading("Ranks moved", shown.moved() as u64, "biggest")?;
            if shown.moved() > 0 {
                shown.moves()?;
                if shown.is_sampled() {
                    let sure =
                        "A move is `sure` if the 95% bounds of the two scores do not overlap.";
                    say(format!("{sure}{}\n", shown.gaps().legend()))?;
                }
            }
            heading("\nMatchups flipped", flipped, "biggest")?;
            if flipped == 0 { Ok(()) } else { shown.flips() }
        }
        _ => shown.flips(),
    }
}

fn open(options: &Options, context: &Context) -> Result<[ShareSource; 2]> {
    let newer = Files {
        rules: options.new_rules.clone(),
        game: options.new_game.clone(),
        matchups: options.new_matchups.clone(),
    };
    if options.new.is_none() && newer.are_none() {
        let error =
            Diagnostic::error("there is only one version to compare").kind(crate::ErrorKind::Usage);
        return Err(error
            .help("name two rosters, or give `--new-rules`, `--new-game` or `--new-matchups`")
            .into());
    }
    let files = &options.source.files;
    // New rules that name no roster have that of the old.
    let before = files.context(context)?;
    let mut after = context.clone();
    after.facts.clone_from(&before.facts);
    let after = newer.context(&after)?;
    let old = options.old.as_ref().unwrap_or(&before.facts);
    let new = options.new.as_ref().or(options.old.as_ref()).unwrap_or(&after.facts);
    options.source.expect_use(&[files, &newer])?;
    let versions = [(files, old), (if newer.are_none() { files } else { &newer }, new)];
    let opened = Error::all(
        versions.map(|(files, facts)| options.source.open_version(files, facts, context)),
    )?;
    Ok(opened.try_into().ok().expect("there are two"))
}

fn compare(
    versions: &mut [ShareSource; 2],
    levels: RangeInclusive<u32>,
    most_flips: usize,
    context: &Context,
) -> Result<Found> {
    if let [ShareSource::Fight(old), ShareSource::Fight(new)] = &*versions {
        let [old, new]: [&Battles; 2] = [&old.0, &new.0];
        return balance::diff(old, new, levels, most_flips).map(Found::Fights);
    }
    let rosters = versions.each_ref().map(|version| version.roster().clone());
    let first = versions.iter().any(ShareSource::has_levels).then_some(*levels.start());
    let [old, new] = versions;
    let rounds = levels_of(levels, first.is_some())
        .map(|level| Ok([old.matchups(level, context)?, new.matchups(level, context)?]));
    Comparison::new(rosters.each_ref(), rounds, most_flips).map(|found| Found::Shares(found, first))
}

/// Without this, a change to Speed would seem to have been weighed and found harmless.
fn warn_of_unread(changes: &[Change], roster: &Roster, context: &Context) {
    let changed = roster.column_names().filter(|name| changes.iter().any(|c| c.column == *name));
    let unread =
        Vec::from_iter(changed.filter(|name| !roster.is_fight_stat(name) && !is_type(name)));
    if !unread.is_empty() {
        let message =
            format!("the bundled fight does not read `{}`, which changed", unread.join("`, `"));
        context.report(
            &Diagnostic::warning(message).help("`--rules FILE` compares by your own formula"),
        );
    }
}

fn names<'a>(roster: &'a Roster, ids: &[SpeciesId]) -> Vec<&'a str> {
    ids.iter().map(|&id| roster.name(id)).collect()
}

struct Shown<'a> {
    found: &'a Found,
    new: &'a ShareSource,
    changes: &'a [Change],
    top: usize,
    context: &'a Context,
}

impl Shown<'_> {
    /// The column of names, and then these.
    fn columns(&self, others: &[(&str, Kind)]) -> Vec<Column> {
        columns(&[&[(&*self.new.name_column(self.context), Symbol)], others].concat())
    }

    fn name(&self, id: SpeciesId) -> Cell<'_> {
        self.new.roster().name(id).into()
    }

    fn moved(&self) -> usize {
        match self.found {
            Found::Fights(diff) => diff.moves.len(),
            Found::Shares(diff, _) => diff.moves.partition_point(|m| m.ranks[0] != m.ranks[1]),
        }
    }

    fn records(&self) -> impl Iterator<Item = &[Record; 2]> {
        let moves = if let Found::Shares(diff, _) = self.found { &diff.moves[..] } else { &[] };
        moves.iter().map(|moved| &moved.records)
    }

    fn is_sampled(&self) -> bool {
        self.records().flatten().any(|record| record.error > 0.0)
    }

    fn gaps(&self) -> Gaps {
        Gaps::of(self.records().flatten(), self.context)
    }

    /// Prints rows that each end with an entrant's old and new score, if there are any, and with
    /// what is uncertain about those.
    fn with_scores<'a>(
        &self,
        (relation, first): (&str, &[(&str, Kind)]),
        rows: impl Iterator<Item = (Vec<Cell<'a>>, Option<[Record; 2]>)>,
    ) -> Result<()> {
        let (is_sampled, gaps, float) =
            (self.is_sampled(), self.gaps(), share_rounder(self.context)?);
        let mut names = first.to_vec();
        if self.records().next().is_some() {
            names.extend([("old_score", Float), ("new_score", Float)]);
        }
        if is_sampled {
            names.extend([("old_error", Float), ("new_error", Float), ("verdict", Symbol)]);
        }
        names.extend(gaps.columns());
        self.context.print_rows(relation, &self.columns(&names), |out| {
            rows.take(self.top).try_for_each(|(mut row, records)| {
                if let Some([old, new]) = records {
                    row.extend([old.score, new.score].map(&float));
                    if is_sampled {
                        row.extend([
                            float(old.error),
                            float(new.error),
                            verdict(old.is_apart_from(&new)),
                        ]);
                    }
                    let unfinished = float(old.unfinished.max(new.unfinished));
                    row.extend(gaps.cells(old.estimated.max(new.estimated), unfinished));
                }
                out.row(&row)
            })
        })
    }

    fn changes(&self) -> Result<()> {
        let records: rustc_hash::FxHashMap<_, _> =
            self.records().map(|records| (records[1].species, *records)).collect();
        let rows = self.changes.iter().map(|change| {
            (
                change_cells(change, self.new.roster()).to_vec(),
                records.get(&change.species).copied(),
            )
        });
        self.with_scores(("change", &[("stat", Symbol), ("old", Any), ("new", Any)]), rows)
    }

    fn moves(&self) -> Result<()> {
        let moves: Vec<_> = match self.found {
            Found::Fights(diff) => {
                diff.moves.iter().map(|m| (m.species, m.ranks, m.wins, None)).collect()
            }
            Found::Shares(diff, _) => {
                let row = |m: &balance::Move| {
                    (m.species, m.ranks, m.records.map(|r| r.wins), Some(m.records))
                };
                diff.moves[..self.moved()].iter().map(row).collect()
            }
        };
        let rows = moves.into_iter().map(|(id, [old, new], wins, records)| {
            let [old_wins, new_wins] = wins.map(|wins| Cell::Int(wins.cast_signed()));
            let rise = Cell::Int(old as i64 - new as i64);
            (vec![self.name(id), count(old), count(new), rise, old_wins, new_wins], records)
        });
        let whole =
            ["old_rank", "new_rank", "rise", "old_wins", "new_wins"].map(|name| (name, Int));
        self.with_scores(("rank_move", &whole), rows)
    }

    fn flips(&self) -> Result<()> {
        let (figures, has_levels) = match self.found {
            Found::Fights(_) => (["old_lead", "new_lead"], true),
            Found::Shares(_, first) => (["old_share", "new_share"], first.is_some()),
        };
        let (is_sampled, mut names) = (self.is_sampled(), vec![("opponent", Symbol)]);
        names.extend(has_levels.then_some(("level", Int)));
        names.extend([("old", Symbol), ("new", Symbol), (figures[0], Float), (figures[1], Float)]);
        if is_sampled {
            names.extend([("old_error", Float), ("new_error", Float)]);
        }
        let (lead, share) = (rounder(self.context, 2)?, share_rounder(self.context)?);
        let word = |outcome| match outcome {
            Outcome::Win => Cell::from("win"),
            Outcome::Draw => "draw".into(),
            Outcome::Loss => "loss".into(),
        };
        self.context.print_rows("flip", &self.columns(&names), |rows| {
            let mut cells = Vec::new();
            let mut row = |pair: [SpeciesId; 2], level: u32, rest: &[Cell<'static>]| {
                cells.clear();
                cells.extend(pair.map(|id| self.name(id)));
                cells.extend(has_levels.then(|| Cell::from(level)));
                cells.extend_from_slice(rest);
                rows.row(&cells)
            };
            match self.found {
                Found::Fights(diff) => diff.flips.iter().try_for_each(|f| {
                    let rest = [f.outcomes.map(word), f.leads.map(&lead)];
                    row([f.species, f.opponent], f.level, rest.as_flattened())
                }),
                Found::Shares(diff, first) => diff.flips.iter().try_for_each(|f| {
                    let words = [0, 1].map(|side| match f.are_sure[side] {
                        true => word(Outcome::of_lead(f.shares[side] - 0.5)),
                        false => verdict(false),
                    });
                    let rest = [words, f.shares.map(&share), f.errors.map(&share)];
                    let rest = rest[..2 + usize::from(is_sampled)].as_flattened();
                    row([f.species, f.opponent], first.unwrap_or(0) + f.round as u32, rest)
                }),
            }
        })
    }
}
