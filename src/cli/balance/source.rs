//! Where the shares come from: the options that every balance command takes, and what they open.

use crate::balance::{BundledFight, Contest, Formula, Matchups, Playoff, Results};
use crate::battle::Battles;
use crate::bridge::Loader;
use crate::cli::shared::Context;
use crate::cli::shared::progress::Progress;
use crate::cli::shared::wording::ALL_IS_SEEN;
use crate::cli::shared::world::options::{Evaluation, Inputs};
use crate::facts::{Chart, Facts, Roster};
use crate::game::{Player, Simulate};
use crate::lang::Settings;
use crate::{Diagnostic, Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Where matchups come from [default: the bundled fight]")]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    pub files: Files,
    /// With --game, how often each pair plays in each seating [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    plays: Option<u64>,
    /// With --game, how both players choose: random, rules, search:N or search:Nms [default: random]
    #[arg(long, value_name = "KIND", value_parser = player)]
    players: Option<Player>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    evaluation: Evaluation,
}

fn player(text: &str) -> Result<Player, String> {
    text.parse().map_err(|error: Error| error.diagnostics()[0].message().to_owned())
}

/// At most one of these is given.
#[derive(Clone, clap::Args)]
#[group(multiple = false)]
pub struct Files {
    /// Rules that define matchup(A, B, Share); may be repeated
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    /// A game between `first` and `second`, who are told entrant(Seat, Name); may be repeated
    #[arg(long, value_name = "FILE")]
    pub game: Vec<PathBuf>,
    /// Results of real play: a row for each pair or each game, or a matrix
    #[arg(long, value_name = "TABLE")]
    pub matchups: Option<PathBuf>,
}

impl Files {
    /// The options, with the roster that these rules name unless `--facts` is given.
    pub fn context(&self, context: &Context) -> Result<Context> {
        context.for_rule_files(&[&self.rules[..], &self.game].concat())
    }

    /// Whether none is given, which leaves the bundled fight.
    pub fn are_none(&self) -> bool {
        self.rules.is_empty() && self.game.is_empty() && self.matchups.is_none()
    }
}

/// A roster with its source of shares.
pub enum ShareSource {
    Fight(Box<(Battles, Roster)>),
    Formula(Box<Formula>),
    Game(Box<Playoff>),
    Results(Box<(Results, Roster)>),
}

impl Options {
    pub fn open(&self, context: &Context) -> Result<ShareSource> {
        self.expect_use(&[&self.files])?;
        self.open_version(&self.files, &self.files.context(context)?.facts, context)
    }

    /// Refuses the options that none of these sources would read.
    pub fn expect_use(&self, sources: &[&Files]) -> Result<()> {
        let has_game = sources.iter().any(|files| !files.game.is_empty());
        let has_rules = sources.iter().any(|files| !files.rules.is_empty());
        if !has_game && (self.plays.is_some() || self.players.is_some()) {
            return Err(Error::usage("`--plays` and `--players` go with `--game`"));
        }
        if !has_game && !has_rules && !self.inputs.input.is_empty() {
            return Err(Error::usage("`--input` goes with `--rules` or `--game`"));
        }
        Ok(())
    }

    /// As [`Self::open`], with these files and this roster.
    pub fn open_version(
        &self,
        files: &Files,
        facts: &str,
        context: &Context,
    ) -> Result<ShareSource> {
        if let Some(table) = &files.matchups {
            return results(table, facts, context);
        }
        if files.are_none() {
            let facts = self.fight_facts(facts, context)?;
            return Ok(ShareSource::Fight(Box::new((Battles::new(facts.clone()), facts.into()))));
        }
        let rosters = || -> Result<_> {
            let whole = context.whole_roster(facts)?;
            Ok((whole.clone(), context.filtered(whole)?))
        };
        if !files.game.is_empty() {
            let mut plays = Simulate::new(self.plays());
            plays.others = self.players.unwrap_or_default();
            plays.ticks = self.evaluation.ticks.unwrap_or(plays.ticks);
            let loader = self.inputs.with_rules(&files.game, context)?;
            if plays.others.search().is_some() && loader.compile()?.hidden().is_none() {
                context.report(&ALL_IS_SEEN);
            }
            let (whole, entrants) = rosters()?;
            let mut playoff = Playoff::with_loader(entrants, loader, 50, plays)?;
            playoff.set_extras(&whole);
            *playoff.settings_mut() = self.settings(context)?;
            return Ok(ShareSource::Game(Box::new(playoff)));
        }
        let loader = self.inputs.with_rules(&files.rules, context)?;
        let (whole, entrants) = rosters()?;
        let mut formula = Formula::with_loader(entrants, loader, 50)?;
        formula.set_extras(&whole);
        *formula.settings_mut() = self.settings(context)?;
        Ok(ShareSource::Formula(Box::new(formula)))
    }

    /// The facts for the bundled fight. A roster of another kind of game is told what else there is.
    pub fn fight_facts(&self, source: &str, context: &Context) -> Result<Facts> {
        context.facts_from(source).map_err(|error| {
            // A pipe cannot be read again.
            let can_reread =
                std::fs::metadata(source).map_or(true, |it| it.is_file() || it.is_dir());
            let is_other_roster =
                can_reread && context.unreported_roster(source).is_ok_and(|it| it.facts().is_err());
            let mut all = error.into_diagnostics();
            if let Some(last) = all.pop_if(|_| is_other_roster) {
                all.push(
                    last.note("only the bundled fight needs that; `--rules FILE` takes any roster"),
                );
            }
            Error::check(all).expect_err("it was an error")
        })
    }

    /// For a report, which names files by their last parts only.
    pub fn origin(&self) -> String {
        let names = |paths: &[PathBuf]| {
            let names =
                paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
            Vec::from_iter(names).join(", ")
        };
        match &self.files {
            Files { matchups: Some(table), .. } => {
                format!("the results in {}", names(std::slice::from_ref(table)))
            }
            Files { game, .. } if !game.is_empty() => {
                format!("{} plays of {} in each seating", self.plays(), names(game))
            }
            Files { rules, .. } => format!("the rules in {}", names(rules)),
        }
    }

    fn plays(&self) -> u64 {
        self.plays.unwrap_or(1_000)
    }

    fn settings(&self, context: &Context) -> Result<Settings> {
        let empty = self.evaluation.world(&Loader::lazy(context.lazy_facts()), context)?;
        Ok(empty.settings().clone())
    }
}

/// The table's entrants. With `--facts` they take its columns and its spelling.
fn results(table: &Path, facts: &str, context: &Context) -> Result<ShareSource> {
    let results = Results::load(context.input(table))?;
    let mut roster = results.roster().clone();
    if facts != Context::DEFAULT_FACTS {
        let all = context.whole_roster(facts)?;
        let found = results.ids_in(&all).into_iter().zip(roster.names());
        let ids = Error::all(found.map(|(id, name)| id.map_or_else(|| all.find(name), Ok)));
        let mut ids = ids.map_err(|e| e.note(&format!("`{}` names it", table.display())))?;
        ids.sort_unstable();
        ids.dedup();
        roster = all.select(&ids);
    }
    Ok(ShareSource::Results(Box::new((results, context.filtered(roster)?))))
}

impl ShareSource {
    pub fn roster(&self) -> &Roster {
        match self {
            Self::Fight(fight) => &fight.1,
            Self::Formula(formula) => formula.roster(),
            Self::Game(playoff) => playoff.roster(),
            Self::Results(results) => &results.1,
        }
    }

    pub fn matchups(&mut self, level: u32, context: &Context) -> Result<Matchups> {
        match self {
            Self::Fight(fight) => Matchups::new(&fight.0, level),
            Self::Results(results) => results.0.matchups(&results.1).inspect(|matchups| {
                matchups.warnings().iter().for_each(|warning| context.report(warning));
            }),
            _ => self.with_contest(level, context, |contest| contest.matchups()),
        }
    }

    /// Does some work on the source, and then reports its warnings, even after an error.
    pub fn with_contest<T>(
        &mut self,
        level: u32,
        context: &Context,
        work: impl FnOnce(&mut dyn Contest) -> Result<T>,
    ) -> Result<T> {
        let (result, warnings) = match self {
            Self::Fight(fight) => return work(&mut BundledFight::new(fight.1.clone(), level)?),
            Self::Formula(formula) => {
                formula.set_level(level);
                (work(&mut **formula), formula.take_warnings())
            }
            Self::Game(playoff) => {
                let progress = Progress::new("playing");
                playoff.set_level(level);
                playoff.on_progress(Some(Box::new(move |pairs| progress.step(pairs))));
                let result = work(&mut **playoff);
                playoff.on_progress(None);
                (result, playoff.take_warnings())
            }
            Self::Results(_) => {
                let error =
                    Diagnostic::error("a table of results cannot say what a change would do");
                return Err(error.kind(ErrorKind::Usage).help("use `--rules` or `--game`").into());
            }
        };
        warnings.iter().for_each(|warning| context.report(warning));
        result
    }

    pub fn has_levels(&self) -> bool {
        match self {
            Self::Fight(_) => true,
            Self::Formula(formula) => formula.reads_level(),
            Self::Game(playoff) => playoff.reads_level(),
            Self::Results(_) => false,
        }
    }

    /// ` at level 50`, where the level matters.
    pub fn at_level(&self, level: u32) -> String {
        if self.has_levels() { format!(" at level {level}") } else { String::new() }
    }

    /// The type chart, if rules have used it.
    pub fn chart(&self) -> Option<Chart> {
        match self {
            Self::Formula(formula) => formula.chart(),
            Self::Game(playoff) => playoff.chart(),
            _ => None,
        }
    }

    /// The heading of the names. Scripts get the same one from every source.
    pub fn name_column(&self, context: &Context) -> String {
        match (self, context.row_format()) {
            (Self::Fight(_), _) => "pokemon".into(),
            (_, Ok(crate::export::Format::Text)) => self.roster().nouns(None)[0].replace(' ', "_"),
            _ => "pokemon".into(),
        }
    }
}
