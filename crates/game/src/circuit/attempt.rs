//! Grounds a game for some work, with wider bounds each time that the work leaves them.

use super::probe::Probe;
use super::{Backend, Purpose, Setback};
use crate::engine::Engine;
use crate::lang::drive::Id;
use crate::lang::drive::ground::{Refusal, Request, Wiring};
use crate::rules::{Names, Rules};
use crate::setup::Game;
use crate::simulate::Player;
use crate::{Diagnostic, ErrorKind, Result};

/// The most rows that grounding may match for one grant, and the most gates.
const MOST_ROWS: u64 = 4_000_000;
const MOST_GATES: u64 = 2_000_000;
/// The memory that a row and a gate are taken to need. A low limit on it lowers those two.
const ROW_BYTES: u64 = 128;
const GATE_BYTES: u64 = 256;

pub(super) struct Attempts<'a> {
    game: &'a Game,
    /// The rule engine at the start.
    start: Rules,
    names: Names,
    offers: Vec<Id>,
    pub probe: Probe,
    pub most_rows: u64,
    most_gates: u64,
}

impl<'a> Attempts<'a> {
    /// None, if the work is left to `rules` from the outset.
    pub fn new(game: &'a Game, rules: &mut Rules, purpose: Purpose) -> Option<Self> {
        // The start can be costly, so `rules` keeps it. If it fails, `rules` reports that.
        let (seed, room) = (game.settings().seed, game.settings().room());
        if game.backend == Backend::Rules {
            return None;
        }
        if let Err(error) = rules.start(seed) {
            rules.failed_start = Some((seed, error));
            return None;
        }
        let mut start = rules.clone();
        if rules.is_seeded() {
            // Its plays have seeds of their own, and so warnings of their own.
            rules.take_warnings();
            rules.forget();
        }
        if matches!(purpose, Purpose::Walk { watch: true }) {
            start.watch().ok()?;
        }
        let prefers = matches!(purpose, Purpose::Plays(options) if options.kinds().any(|kind| kind == Player::Rules));
        let names = Names { prefer: game.names.prefer.filter(|_| prefers), ..game.names };
        // A start at which `prefer` has a fault is left to `rules`, too.
        names.prefer.map(|id| start.stepper.holds(id)).transpose().ok()?;
        let offers = Vec::from_iter([names.legal, names.chance].into_iter().flatten());
        let probe = Probe::new(&start, &offers, purpose, prefers);
        let (most_rows, most_gates) =
            (MOST_ROWS.min(room / ROW_BYTES), MOST_GATES.min(room / GATE_BYTES));
        Some(Self { game, start, names, offers, probe, most_rows, most_gates })
    }

    /// Tries until `work` is done or the `granted` rows are spent. It may spend some of them too.
    pub fn make<T>(
        &mut self,
        granted: u64,
        work: impl Fn(Wiring, Names, &Rules, &mut u64) -> Result<T, Setback>,
    ) -> Result<T, Setback> {
        let Self { game, start, names, offers, probe, .. } = self;
        let read = Vec::from_iter([names.over, names.settle, names.prefer].into_iter().flatten());
        let (mut rows, watched) =
            (granted.min(self.most_rows), start.stepper.clauses(&start.unfired));
        loop {
            let bounds = &probe.bounds;
            let request =
                Request { offers, read: &read, read_last: names.score, watched: &watched, bounds };
            let wiring = start.stepper.ground(&request, &mut rows)?;
            match work(wiring.with_most_gates(self.most_gates as usize), *names, start, &mut rows) {
                Err(Setback::Exits(exits)) => probe.bounds.widen(exits),
                done => return done.inspect(|_| game.warn(start.take_warnings())),
            }
        }
    }

    /// Says why the rule engine plays. If a circuit was asked for and there is none, that is an error.
    pub fn give_up(&self, setback: Setback, granted: u64) -> Result<()> {
        let beyond =
            |limit| (Some(ErrorKind::Limit), format!("grounding goes beyond the limit of {limit}"));
        let (kind, why) = match setback {
            Setback::TooLarge => (
                None,
                "the circuit is too large to be quicker for so few positions at a time".into(),
            ),
            Setback::Alarm | Setback::Exits(_) => {
                (None, "a play may break a declaration, or meet arithmetic without a result".into())
            }
            Setback::Refused(Refusal::Rules(why)) => (Some(ErrorKind::Input), why),
            Setback::Refused(Refusal::Rows(_)) if granted < self.most_rows => (
                None,
                format!(
                    "grounding takes more than the {granted} rows that so short a run is worth"
                ),
            ),
            Setback::Refused(Refusal::Rows(None)) => beyond(format!("{} rows", self.most_rows)),
            Setback::Refused(Refusal::Rows(Some(cause))) => {
                beyond(format!("{} rows; {cause}", self.most_rows))
            }
            Setback::Refused(Refusal::Gates) => beyond(format!("{} gates", self.most_gates)),
        };
        match kind.filter(|_| self.game.backend == Backend::Circuit) {
            _ if self.game.go_on().is_err() => {}
            Some(kind) => {
                let error = Diagnostic::error(format!("this game has no circuit: {why}"));
                return Err(error.kind(kind).into());
            }
            None => self.game.notify(Diagnostic::warning(format!(
                "no circuit, so the rule engine plays: {why}"
            ))),
        }
        Ok(())
    }
}
