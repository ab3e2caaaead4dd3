//! `--player`, and the files of policies.

use super::setup::Files;
use crate::cli::shared::Context;
use crate::export::{Cell, Column, Format, Kind, RowWriter};
use crate::game::{Player, Policy, Simulate};
use crate::host::{read_policy, value_of};
use crate::{Result, Value};
use std::path::{Path, PathBuf};

/// `WHO=KIND`, or a kind alone for everyone else. A policy is known by its file.
#[derive(Clone)]
pub struct Seat(Option<Value>, Result<Player, PathBuf>);

impl std::str::FromStr for Seat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A name, a file and the options of a search can all hold `=`.
        let has_more = |rest: &str| {
            let word = rest.split_once(':').map(|it| it.0.trim().to_lowercase());
            matches!(word.as_deref(), Some("search" | "policy"))
        };
        let mut starts = [0].into_iter().chain(text.match_indices('=').map(|it| it.0 + 1));
        let start =
            starts.clone().find(|&at| has_more(&text[at..])).or(starts.next_back()).unwrap_or(0);
        let (who, kind) = (start.checked_sub(1).map(|end| value_of(&text[..end])), &text[start..]);
        match kind.split_once(':').filter(|it| it.0.trim().eq_ignore_ascii_case("policy")) {
            Some((_, "")) => Err("a policy needs its file, as in `policy:best.csv`".into()),
            Some((_, file)) => Ok(Self(who, Err(file.into()))),
            None => Ok(Self(
                who,
                Ok(kind.parse::<Player>().map_err(|e| e.diagnostics()[0].message().to_owned())?),
            )),
        }
    }
}

/// All of a command's `--player` options, with their policies read.
#[derive(Default)]
pub struct Seats {
    pub players: Vec<(Value, Player)>,
    pub others: Option<Player>,
    pub policies: Vec<Policy>,
}

impl Seats {
    pub fn read(seats: &[Seat], context: &Context) -> Result<Self> {
        let mut all = Self::default();
        for Seat(who, kind) in seats.iter().cloned() {
            let kind = match kind {
                Ok(kind) => kind,
                Err(file) => {
                    all.policies.push(read_policy(context.read(&file)?)?);
                    Player::Policy(all.policies.len() - 1)
                }
            };
            match who {
                Some(who) => all.players.push((who, kind)),
                None => all.others = Some(kind),
            }
        }
        Ok(all)
    }

    /// The options of a simulation with these seats.
    pub fn simulate(self, plays: u64, files: &mut Files) -> Simulate {
        let mut options = Simulate::new(plays);
        options.ticks = files.evaluation.ticks.unwrap_or(options.ticks);
        (options.players, options.others, options.policies) =
            (self.players, self.others.unwrap_or_default(), self.policies);
        files.looks_ahead = options.kinds().any(|kind| kind.search().is_some());
        options
    }
}

/// Refuses a name that promises another format than [`write_policy`] writes.
pub fn check_policy_name(file: &Path, context: &Context) -> Result<()> {
    let mut context = context.clone();
    // `--format` is that of the values.
    context.format = None;
    context.check_extension(
        file,
        &["csv", "tsv", "tab"],
        "a policy is a table: write `--policy best.csv`",
    )
}

pub fn write_policy(policy: &Policy, file: &Path, context: &Context) -> Result<()> {
    let is_csv = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
    let columns =
        Vec::from_iter(policy.columns().iter().map(|name| Column::new(name, Kind::Symbol)));
    context.write_to(Some(file), |out| {
        let mut writer = RowWriter::new(
            out,
            if is_csv { Format::Csv } else { Format::Tsv },
            "policy",
            &columns,
        )?;
        for row in policy.rows() {
            let cell = |text| match (str::parse::<i64>(text), str::parse::<f64>(text)) {
                (Ok(int), _) => Cell::Int(int),
                (_, Ok(float)) if float.is_finite() && text.contains('.') => Cell::Float(float),
                _ => Cell::Symbol(text),
            };
            writer.row(&Vec::from_iter(row.map(cell)))?;
        }
        writer.finish().map(drop)
    })
}
