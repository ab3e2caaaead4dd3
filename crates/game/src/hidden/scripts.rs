//! Finds a script that reads what its player cannot see.
//!
//! A *group* is the positions that give one player the same view. The groups that follow it are
//! its positions' successors, parted by what that player is told. `prefer` must agree within each.

use super::guide::unless_broken;
use super::observer::{self, Observer};
use crate::draw::{Dice, stir};
use crate::engine::Engine;
use crate::lang::compiled::Frame;
use crate::play::label;
use crate::rules::Rules;
use crate::setup::Game;
use crate::state::{State, Token, Turn};
use crate::trail::Trail;
use crate::{Diagnostic, ErrorKind, Result, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// A sample follows one group at a time, with at most so many positions and ways to go on from each.
const SAMPLE: usize = 12;
/// It plays so many ticks for each player.
const SAMPLE_TICKS: u64 = 20_000;

struct Member {
    frame: Frame,
    way: Trail<Box<[(Token, Token)]>>,
    /// The share of each of the player's moves in `prefer`, if it has a choice.
    shares: Vec<(Token, f64)>,
}

#[derive(Default)]
struct Group {
    members: Vec<Member>,
    keys: FxHashSet<u64>,
}

struct Walk<'a> {
    game: &'a Game,
    engine: Rules,
    observer: Observer,
    who: &'a Value,
    /// Everyone who has had a choice.
    choosers: Vec<Token>,
    dice: Dice,
    ticks: u64,
    finding: Option<Diagnostic>,
}

impl Walk<'_> {
    /// Adds the engine's position to its group, and holds it against the first there.
    fn join(&mut self, group: &mut Group, before: Option<&Member>) -> Result<()> {
        let Self { engine, observer: Observer { turn, told, .. }, .. } = self;
        let mut shares = Vec::new();
        for at in 0..turn.choosers.len() {
            let (who, options) = (turn.choosers[at].who, turn.choosers[at].options.clone());
            if turn.choosers[at].is_die || options.len() == 1 {
                continue;
            } else if !self.choosers.contains(&who) {
                self.choosers.push(who);
            }
            if engine.value(who) == *self.who {
                engine.prefer(turn)?;
                let weights = &turn.weights[options.clone()];
                let total: f64 = weights.iter().sum();
                let share =
                    |weight| if total > 0.0 { weight / total } else { 1.0 / weights.len() as f64 };
                shares.extend(options.map(|at| (turn.options[at], share(turn.weights[at]))));
            }
        }
        let mut bytes = Vec::new();
        engine.key(&mut bytes);
        let key =
            shares.iter().fold(FxBuildHasher.hash_one(&bytes), |key, it| stir(key, it.1.to_bits()));
        if turn.is_last() || !group.keys.insert(key) {
            return Ok(());
        }
        let way = before.map_or(Trail::EMPTY, |before| before.way.with(told.done[..].into()));
        let member = Member { frame: engine.frame()?, way, shares };
        let differs = |other: &&Member| {
            other.shares.iter().zip(&member.shares).any(|(a, b)| (a.1 - b.1).abs() > 1e-9)
        };
        if let Some(other) =
            group.members.first().filter(differs).filter(|_| self.finding.is_none())
        {
            self.finding = Some(self.warning([other, &member]));
        }
        group.members.push(member);
        Ok(())
    }

    fn first(&mut self) -> Result<Group> {
        let mut group = Group::default();
        self.observer.start(&mut self.engine, self.game.settings().seed)?;
        self.ticks += 1;
        self.join(&mut group, None).map(|()| group)
    }

    /// The groups that follow one. Of each position's ways to go on, at most `most` are tried.
    fn after(&mut self, group: &Group, most: usize) -> Result<Vec<Group>> {
        let (mut turn, mut picks, player) =
            (Turn::default(), Vec::new(), observer::print(self.who));
        let (mut places, mut groups) = (FxHashMap::default(), Vec::<Group>::new());
        for member in &group.members {
            self.game.go_on()?;
            self.engine.restore(&member.frame);
            self.engine.turn(&mut turn)?;
            let ways = turn.combinations().map_or(usize::MAX, |count| count as usize);
            for number in 0..ways.min(most) {
                if ways <= most {
                    turn.combination(number as u32, &mut picks);
                } else {
                    // Positions that offer the same get the same picks but one, and so stay alike.
                    let mut alike = Dice::new(stir(
                        group.members.len() as u64 + self.engine.tick(),
                        number as u64,
                    ));
                    let own = self.dice.below(turn.choosers.len() as u64) as usize;
                    picks.clear();
                    picks.extend(turn.choosers.iter().enumerate().map(|(at, it)| {
                        let [alike, fresh] = [&mut alike, &mut self.dice]
                            .map(|dice| dice.below(it.options.len() as u64));
                        it.options.start + if at == own { fresh } else { alike } as usize
                    }));
                }
                self.ticks += 1;
                if unless_broken(self.observer.play(&mut self.engine, &turn, &picks))?.is_some() {
                    let mut told = 0_u64;
                    self.observer
                        .each_of(&self.engine, player, |item| told = told.wrapping_add(item));
                    let at = *places.entry(told).or_insert(groups.len());
                    groups.resize_with(groups.len().max(at + 1), Group::default);
                    unless_broken(self.join(&mut groups[at], Some(member)))?;
                }
                self.engine.restore(&member.frame);
            }
        }
        groups.retain(|group| !group.members.is_empty());
        Ok(groups)
    }

    /// Follows some plays.
    fn sample(&mut self) -> Result<()> {
        let goal = self.ticks + SAMPLE_TICKS;
        let mut group = self.first()?;
        while self.ticks < goal && self.finding.is_none() {
            let mut groups = self.after(&group, SAMPLE)?;
            let mut chosen =
                self.dice.below(groups.iter().map(|it| it.members.len() as u64).sum()) as usize;
            let at = groups.iter().position(|it| {
                chosen.checked_sub(it.members.len()).map(|rest| chosen = rest).is_none()
            });
            group = match at {
                Some(at) => groups.swap_remove(at),
                None => self.first()?,
            };
            self.dice.shuffle(&mut group.members);
            group.members.truncate(SAMPLE);
        }
        Ok(())
    }

    /// Follows every play for at most `ticks`, and says whether it got through within `most` positions.
    fn all(&mut self, ticks: u64, most: u64) -> Result<bool> {
        let (mut waiting, mut known) = (VecDeque::from([(self.first()?, 0)]), FxHashSet::default());
        let (mut kept, mut met) = (1, 1);
        while let Some((group, length)) = waiting.pop_front().filter(|_| self.finding.is_none()) {
            kept -= group.members.len();
            let settles = group.members.first().map(|it| {
                self.engine.restore(&it.frame);
                self.engine.turn(&mut self.observer.turn).map(|()| self.observer.turn.settles)
            });
            let length = length + u64::from(settles.transpose()? != Some(true));
            if length > ticks {
                continue;
            }
            for mut next in self.after(&group, crate::graph::MAX_COMBINATIONS as usize)? {
                let keys = std::mem::take(&mut next.keys).into_iter();
                if known.insert(keys.fold(0, |sum: u64, key| sum.wrapping_add(stir(key, 0)))) {
                    (kept, met) = (kept + next.members.len(), met + next.members.len());
                    waiting.push_back((next, length));
                }
            }
            self.game.keep(&mut self.engine, 1_024 * kept + 16 * known.len())?;
            if met as u64 > most {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn warning(&self, plays: [&Member; 2]) -> Diagnostic {
        let (who, value) = (label(self.who), |token| self.engine.value(token));
        let message = format!(
            "`prefer` reads what `{who}` cannot see: it differs between two plays that give `{who}` one view"
        );
        let mut warning = Diagnostic::warning(message);
        for Member { way, shares, .. } in plays {
            let mut ticks =
                Vec::from_iter(way.back().filter(|it| !it.0.is_empty()).map(|(done, _)| {
                    Vec::from_iter(
                        done.iter().map(|&(who, what)| format!("{}: {}", value(who), value(what))),
                    )
                    .join(", ")
                }));
            ticks.reverse();
            let moves = shares.iter().filter(|it| it.1 > 0.0).map(|&(what, share)| match share {
                1.0 => format!("`{}`", value(what)),
                _ => format!("`{}` ({:.3}%)", value(what), 100.0 * share).replace(".000%", "%"),
            });
            warning = warning.note(format!(
                "after `{}` it plays {}",
                ticks.join("; "),
                Vec::from_iter(moves).join(" or ")
            ));
        }
        let warning =
            warning.help("read only what the player is told, or tell it more with `sees`");
        match self.game.names.prefer.and_then(|id| self.game.world().program().first_clause(id)) {
            Some((source, span)) => warning.at(source, span),
            None => warning,
        }
    }
}

impl Game {
    /// Warns if the script of one of some players reads a secret. With `all`, which is the most
    /// ticks and positions, it looks at every play of every player, and otherwise at a sample.
    #[doc(hidden)]
    pub fn check_scripts(&self, mut players: Vec<Value>, all: Option<(u64, u64)>) {
        if !self.names.is_hidden || self.names.prefer.is_none() {
            return;
        }
        let (mut at, mut is_cut) = (0, false);
        while let Some(who) = players.get(at).cloned() {
            let (engine, dice) = (Rules::clone(&self.rules), Dice::new(at as u64));
            let (observer, choosers, ticks, finding) = Default::default();
            let mut walk =
                Walk { game: self, engine, observer, who: &who, choosers, dice, ticks, finding };
            // What goes wrong in a play is for the work itself to report.
            is_cut |= all.is_some_and(|(ticks, most)| {
                walk.all(ticks, most)
                    .map_or_else(|error| error.kind() == ErrorKind::Limit, |is_whole| !is_whole)
            });
            if walk.finding.is_none() && (all.is_none() || is_cut) {
                _ = walk.sample();
            }
            if let Some(finding) = walk.finding {
                return self.notify(finding);
            }
            for who in
                walk.choosers.iter().filter(|_| all.is_some()).map(|&it| walk.engine.value(it))
            {
                players.extend((!players.contains(&who)).then_some(who));
            }
            at += 1;
        }
        if is_cut {
            let message = "there are too many views to hold `prefer` to all of them; in a sample, it reads no secret";
            self.notify(
                Diagnostic::warning(message).help_host("to look at more, raise `max_positions`"),
            );
        }
    }
}
