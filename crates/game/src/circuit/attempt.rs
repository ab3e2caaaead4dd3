//! Grounds a game for some work, with wider bounds each time that the work leaves them.

use super::probe::Probe;
use super::{Backend, Purpose, Setback};
use crate::engine::Engine;
use crate::lang::drive::Id;
use crate::lang::drive::ground::{Refusal, Request, Wiring};
use crate::names::Names;
use crate::options::Player;
use crate::rules::{Extra, Rules};
use crate::setup::Game;
use crate::trial::LONGEST_TRIAL;
use crate::{Diagnostic, ErrorKind, Result};

/// The most rows that grounding may match for one grant, and the most gates.
const MOST_ROWS: u64 = 4_000_000;
const MOST_GATES: u64 = 2_000_000;
/// The memory that a row and a gate are taken to need. A low limit on it lowers those two.
const ROW_BYTES: u64 = 128;
const GATE_BYTES: u64 = 256;
/// The most ticks of a play that is to size up a walk.
const LONGEST: u64 = 64;

pub(super) struct Attempts<'a> {
    game: &'a Game,
    /// The rule engine at the start.
    start: Rules,
    names: Names,
    offers: Vec<Id>,
    /// The relations that a simulation watches.
    watched: Vec<Extra>,
    longest: u64,
    /// Whether each play has rolls of its own, which no circuit can follow.
    rolls: bool,
    probe: Option<Probe>,
    pub most_rows: u64,
    most_gates: u64,
}

impl<'a> Attempts<'a> {
    /// None, if the work is left to `rules` from the outset.
    pub fn new(game: &'a Game, rules: &mut Rules, purpose: Purpose) -> Option<Self> {
        // The start can be costly, so `rules` keeps it. If it fails, `rules` reports that.
        let (seed, room) = (game.settings().seed, game.settings().room());
        // A walk covers one seed, under which every roll is a constant.
        let rolls = rules.is_seeded() && !matches!(purpose, Purpose::Walk { .. });
        let is_futile = game.backend == Backend::Auto && rolls;
        if game.backend == Backend::Rules || is_futile {
            return None;
        }
        if let Err(error) = rules.start(seed) {
            rules.failed_start = Some((seed, error));
            return None;
        }
        let mut start = rules.clone();
        if rolls {
            // Its plays have seeds of their own, and so warnings of their own.
            rules.take_warnings();
            rules.ticker.forget();
        }
        if matches!(purpose, Purpose::Walk { watch: true }) {
            start.watch().ok()?;
        }
        let (prefers, longest) = match purpose {
            Purpose::Plays(options, _) => {
                (options.kinds().any(|kind| kind == Player::Rules), options.ticks)
            }
            Purpose::Trials { follows } => (follows, LONGEST_TRIAL),
            Purpose::Walk { .. } => (false, LONGEST),
        };
        let names = Names { prefer: game.names.prefer.filter(|_| prefers), ..game.names };
        // A start at which `prefer` has a fault is left to `rules`, too.
        names.prefer.map(|_| start.try_prefer()).transpose().ok()?;
        let watched = match purpose {
            Purpose::Plays(_, watch) => Vec::from_iter(watch.all().map(|it| it.extra)),
            _ => Vec::new(),
        };
        watched.iter().try_for_each(|extra| start.ticker.derive(extra.group)).ok()?;
        let offers = Vec::from_iter([names.legal, names.chance].into_iter().flatten());
        let (most_rows, most_gates) =
            (MOST_ROWS.min(room / ROW_BYTES), MOST_GATES.min(room / GATE_BYTES));
        Some(Self {
            game,
            start,
            names,
            offers,
            watched,
            longest,
            rolls,
            probe: None,
            most_rows,
            most_gates,
        })
    }

    /// What a few plays show. They are played when this is first asked.
    pub fn probe(&mut self) -> &mut Probe {
        let (start, prefers) = (&self.start, self.names.prefer.is_some());
        self.probe.get_or_insert_with(|| {
            Probe::new(start, self.game.settings().seed, &self.offers, self.longest, prefers)
        })
    }

    /// Tries until `work` is done or the `granted` rows are spent. It may spend some of them too.
    pub fn make<T>(
        &mut self,
        granted: u64,
        work: impl Fn(Wiring, Names, &Rules, &mut u64) -> Result<T, Setback>,
    ) -> Result<T, Setback> {
        if self.rolls {
            return Err(Refusal::Rules(
                "the rules draw random numbers; `chance` has a circuit".into(),
            )
            .into());
        }
        self.probe();
        let Self { game, start, names, offers, probe: Some(probe), .. } = self else {
            unreachable!("it has been probed")
        };
        let mut read =
            Vec::from_iter([names.over, names.settle, names.prefer].into_iter().flatten());
        read.extend(self.watched.iter().map(|extra| extra.id));
        let (mut rows, watched) = (granted.min(self.most_rows), start.unfired.clauses());
        loop {
            let bounds = &probe.bounds;
            let request =
                Request { offers, read: &read, read_last: names.score, watched: &watched, bounds };
            let wiring = start.ticker.ground(&request, &mut rows)?;
            match work(wiring.with_most_gates(self.most_gates as usize), *names, start, &mut rows) {
                Err(Setback::Exits(exits)) => probe.bounds.widen(exits),
                done => return done.inspect(|_| game.warn(start.take_warnings())),
            }
        }
    }

    /// Says why the rules play, if a circuit was asked for. If there is none, that is an error.
    pub fn give_up(&self, setback: Setback) -> Result<()> {
        if self.game.backend != Backend::Circuit || self.game.go_on().is_err() {
            return Ok(());
        }
        let beyond =
            |limit| (ErrorKind::Limit, format!("grounding goes beyond the limit of {limit}"));
        let (kind, why) = match setback {
            Setback::Refused(Refusal::Rules(why)) => (ErrorKind::Input, why),
            Setback::Refused(Refusal::Rows(None)) => beyond(format!("{} rows", self.most_rows)),
            Setback::Refused(Refusal::Rows(Some(cause))) => {
                beyond(format!("{} rows; {cause}", self.most_rows))
            }
            Setback::Refused(Refusal::Gates) => beyond(format!("{} gates", self.most_gates)),
            Setback::Alarm | Setback::Exits(_) | Setback::TooSlow => {
                self.game.notify(Diagnostic::warning(
                    "no circuit, so the rule engine plays: a play may break a declaration, or meet arithmetic without a result",
                ));
                return Ok(());
            }
        };
        Err(Diagnostic::error(format!("this game has no circuit: {why}")).kind(kind).into())
    }
}
