//! Finds a script that reads what its player cannot see: two plays with one view and two preferences.
//!
//! To check all plays, it walks over *groups*: the positions that give one player the same view.
//! The groups that follow one are its positions' successors, parted by what that player is told.
//! To check a sample, it changes the secrets of some plays as a [repair] does.

use super::guide::{Guide, unless_broken};
use super::observer::{self, Observer, Prints};
use super::particles::{Particle, Place, Step};
use super::repair::{self, Aim};
use crate::draw::{self, Dice, stir};
use crate::engine::Engine;
use crate::graph::MAX_COMBINATIONS;
use crate::lang::compiled::Frame;
use crate::play::label;
use crate::rules::Rules;
use crate::setup::Game;
use crate::state::{State, Token, Turn};
use crate::trail::Trail;
use crate::view::View;
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// A sample takes about so many ticks, and a play of it at most so many.
const SAMPLE_TICKS: u64 = 30_000;
const LONGEST: usize = 1_000;
/// It looks at one choice of each play, and tries so many changes.
const CHANGES: usize = 12;
/// A new group is held against so many known ones, to see whether one of them holds it.
const SUPERSETS: usize = 4;

/// The share of each of a player's moves in `prefer`. It is empty unless the player has a choice.
type Shares = Vec<(Token, f64)>;

/// Those at the engine's position, which offers `turn`.
fn shares(engine: &mut Rules, turn: &mut Turn, who: &Value) -> Result<Shares> {
    let own = turn.choosers.iter().find(|it| it.options.len() > 1 && engine.value(it.who) == *who);
    let Some(options) = own.map(|it| it.options.clone()) else { return Ok(Vec::new()) };
    engine.prefer(turn)?;
    let (total, count) = (turn.weights[options.clone()].iter().sum::<f64>(), options.len() as f64);
    let share = |at: usize| if total > 0.0 { turn.weights[at] / total } else { 1.0 / count };
    Ok(options.map(|at| (turn.options[at], share(at))).collect())
}

/// The warning for two plays with one view, if the script differs between them.
fn finding(engine: &Rules, who: &Value, plays: [(&Trail<Step>, &Shares); 2]) -> Option<Diagnostic> {
    plays[0].1.iter().zip(plays[1].1).find(|(a, b)| (a.1 - b.1).abs() > 1e-9)?;
    let (who, value) = (label(who), |token| engine.value(token));
    let mut warning = Diagnostic::warning(format!(
        "`prefer` reads what `{who}` cannot see: it differs between two plays that give `{who}` one view"
    ));
    for (way, shares) in plays {
        let mut ticks =
            Vec::from_iter(way.back().filter(|it| !it.0.done.is_empty()).map(|(step, _)| {
                Vec::from_iter(
                    step.done.iter().map(|&(who, what)| format!("{}: {}", value(who), value(what))),
                )
                .join(", ")
            }));
        ticks.reverse();
        let moves = shares.iter().filter(|it| it.1 > 0.0).map(|&(what, share)| match share {
            1.0 => format!("`{}`", value(what)),
            _ => format!("`{}` ({}%)", value(what), (share * 1e5).round() / 1e3),
        });
        warning = warning.note(format!(
            "after `{}` it plays {}",
            ticks.join("; "),
            Vec::from_iter(moves).join(" or ")
        ));
    }
    Some(warning.help("read only what the player is told, or tell it more with `sees`"))
}

/// A step of a way, for which only what was done matters unless it is kept `from` somewhere.
fn step(observer: &Observer, from: Option<Place>) -> Step {
    Step {
        done: observer.told.done[..].into(),
        odds: 1.0,
        settles: false,
        is_loose: from.is_some(),
        from,
    }
}

/// Plays once, by the script or at random, and changes the secrets before one choice. It counts its ticks.
fn sample(
    engine: &mut Rules,
    seed: u64,
    is_scripted: &dyn Fn(&Value) -> bool,
    ticks: &mut u64,
) -> Result<Option<Diagnostic>> {
    let (mut observer, mut dice, mut turn, mut picks) =
        (Observer::default(), Dice::new(seed), Turn::default(), Vec::new());
    let (mut told, mut way, mut choices, mut chosen) = (Vec::new(), Trail::EMPTY, 0, None);
    observer.start(engine, 0)?;
    while !observer.turn.is_last() && told.len() < LONGEST {
        std::mem::swap(&mut turn, &mut observer.turn);
        told.push(observer.told.clone());
        let place = Place { frame: engine.frame()?, prints: Prints::default() };
        for player in turn.choosers.iter().filter(|it| !it.is_die && it.options.len() > 1) {
            let who = engine.value(player.who);
            choices += u64::from(is_scripted(&who));
            if is_scripted(&who) && dice.below(choices) == 0 {
                chosen = Some((
                    who,
                    told.len(),
                    Particle { place: place.clone(), weight: 1.0, way: way.clone() },
                ));
            }
        }
        if seed.is_multiple_of(2)
            && turn.choosers.iter().any(|it| !it.is_die && it.options.len() > 1)
        {
            engine.prefer(&mut turn)?;
        }
        picks.clear();
        picks.extend(turn.choosers.iter().map(|it| {
            it.options.start
                + draw::weighted(&turn.weights[it.options.clone()], |count| dice.below(count))
        }));
        *ticks += 1;
        observer.play(engine, &turn, &picks)?;
        way = way.with(step(&observer, Some(place).filter(|_| turn.options.len() > picks.len())));
    }
    let Some((who, length, mut play)) = chosen else { return Ok(None) };
    let (mut view, mut guide) = (View::new(who.clone()), Guide::new(&who, false, seed));
    told[..length].iter().for_each(|told| view.add(engine, told));
    guide.extend(&view);
    let mut preferred = |engine: &mut Rules, play: &Particle| {
        engine.restore(&play.place.frame);
        engine.turn(&mut turn).and_then(|()| shares(engine, &mut turn, &who))
    };
    let first = preferred(engine, &play)?;
    for _ in 0..CHANGES {
        if let Some((other, _)) = repair::change(&mut guide, engine, &play, Aim::Variety)? {
            let second = preferred(engine, &other)?;
            if let Some(found) = finding(engine, &who, [(&play.way, &first), (&other.way, &second)])
            {
                return Ok(Some(found));
            }
            play = other;
        }
        *ticks += std::mem::take(&mut guide.ticks);
    }
    Ok(None)
}

struct Member {
    frame: Frame,
    way: Trail<Step>,
    shares: Shares,
}

#[derive(Default)]
struct Group {
    members: Vec<Member>,
    keys: FxHashSet<u64>,
    /// The ticks that led to it, without those of cascades.
    length: u64,
}

/// A walk over all the views of one player.
struct Walk<'a> {
    engine: &'a mut Rules,
    observer: Observer,
    who: Value,
    /// Everyone who has had a choice.
    players: &'a mut Vec<Value>,
    /// The ticks that it may still play.
    left: u64,
    finding: Option<Diagnostic>,
}

impl Walk<'_> {
    /// Adds the engine's position to its group, and holds it against the first there.
    fn join(
        &mut self,
        group: &mut Group,
        way: impl FnOnce(&Observer) -> Trail<Step>,
    ) -> Result<()> {
        let (engine, turn, mut bytes) = (&mut *self.engine, &mut self.observer.turn, Vec::new());
        for player in turn.choosers.iter().filter(|it| !it.is_die && it.options.len() > 1) {
            let who = engine.value(player.who);
            self.players.extend((!self.players.contains(&who)).then_some(who));
        }
        let shares = shares(engine, turn, &self.who)?;
        engine.key(&mut bytes);
        let key =
            shares.iter().fold(FxBuildHasher.hash_one(&bytes), |key, it| stir(key, it.1.to_bits()));
        if !turn.is_last() && group.keys.insert(key) {
            group.members.push(Member { frame: engine.frame()?, way: way(&self.observer), shares });
        }
        if let ([first, .., last], None) = (&group.members[..], &self.finding) {
            self.finding =
                finding(engine, &self.who, [first, last].map(|it| (&it.way, &it.shares)));
        }
        Ok(())
    }

    /// The groups that follow one within so many ticks from the start.
    fn after(&mut self, group: &Group, most: u64) -> Result<Vec<Group>> {
        let (mut turn, mut picks, player) =
            (Turn::default(), Vec::new(), observer::print(&self.who));
        let (mut places, mut groups) = (FxHashMap::default(), Vec::new());
        for member in &group.members {
            self.engine.restore(&member.frame);
            self.engine.turn(&mut turn)?;
            let length = group.length + u64::from(!turn.settles);
            let ways = turn
                .combinations()
                .filter(|&ways| ways <= MAX_COMBINATIONS && u64::from(ways) <= self.left);
            let ways = if length > most {
                0
            } else {
                ways.ok_or_else(|| Error::limit("there are too many views"))?
            };
            self.left -= u64::from(ways);
            for number in 0..ways {
                turn.combination(number, &mut picks);
                self.engine.restore(&member.frame);
                if unless_broken(self.observer.play(self.engine, &turn, &picks))?.is_some() {
                    let mut told = 0_u64;
                    self.observer
                        .each_of(self.engine, player, |item| told = told.wrapping_add(item));
                    let at = *places.entry(told).or_insert(groups.len());
                    groups.resize_with(groups.len().max(at + 1), || Group {
                        length,
                        ..Group::default()
                    });
                    unless_broken(
                        self.join(&mut groups[at], |observer| {
                            member.way.with(step(observer, None))
                        }),
                    )?;
                }
            }
        }
        Ok(groups)
    }

    /// Follows every play for at most so many ticks.
    fn all(&mut self, game: &Game, most: u64) -> Result<()> {
        let mut first = Group::default();
        self.observer.start(self.engine, 0)?;
        self.join(&mut first, |_| Trail::EMPTY)?;
        // The keys of each group so far, those groups by the sum of their keys, and some for each key.
        let (mut known, mut sums) = (Vec::<FxHashSet<u64>>::new(), FxHashSet::default());
        let mut holders = FxHashMap::<u64, Vec<usize>>::default();
        let (mut waiting, mut kept, mut met) = (VecDeque::from([first]), 1, 0);
        while let Some(group) = waiting.pop_front().filter(|_| self.finding.is_none()) {
            game.go_on()?;
            game.keep(self.engine, 1_024 * kept + 96 * met)?;
            kept -= group.members.len().min(kept);
            for mut next in self.after(&group, most)? {
                let keys = std::mem::take(&mut next.keys);
                // All that can follow a part of a known group is checked with that.
                let is_held = |key| {
                    holders.get(key).into_iter().flatten().any(|&at| keys.is_subset(&known[at]))
                };
                if keys.iter().min().is_none_or(is_held)
                    || !sums.insert(
                        keys.iter().fold(0, |sum: u64, &key| sum.wrapping_add(stir(key, 0))),
                    )
                {
                    continue;
                }
                for &key in &keys {
                    let own = holders.entry(key).or_default();
                    own.extend((own.len() < SUPERSETS).then_some(known.len()));
                }
                (kept, met) = (kept + keys.len(), met + keys.len());
                known.push(keys);
                waiting.push_back(next);
            }
        }
        Ok(())
    }
}

impl Game {
    /// Warns if the script of a player who `is_scripted` reads a secret. It looks at a sample, and
    /// with `all`, which is the most ticks of a play and in all, at every play of every player.
    pub(crate) fn check_scripts(
        &self,
        is_scripted: &dyn Fn(&Value) -> bool,
        all: Option<(u64, u64)>,
    ) {
        let program = self.world().program();
        let place =
            self.names.prefer.filter(|_| self.is_hidden()).and_then(|id| program.first_clause(id));
        let Some((source, span)) = place else { return };
        let mut engine = Rules::clone(&self.rules);
        let warning = if engine.is_seeded() {
            let message = "the rules use `random/3` or `shuffle`, so nothing checks whether `prefer` reads a secret";
            Some(Diagnostic::warning(message).help("deal by `chance[n](Die, Outcome, Weight)`"))
        } else {
            match all.map(|all| self.check_all_plays(&mut engine, all)) {
                Some(Ok(found)) => found,
                Some(Err(error)) if error.kind() == ErrorKind::Limit => self.check_sample(&mut engine, is_scripted).or_else(|| {
                    let message = "there are too many views to hold `prefer` to all of them; a sample shows it no secret";
                    Some(Diagnostic::warning(message).help_host("to look at more, raise `max_positions`"))
                }),
                _ => self.check_sample(&mut engine, is_scripted),
            }
        };
        warning.into_iter().for_each(|warning| self.notify(warning.at(source, span)));
    }

    fn check_sample(
        &self,
        engine: &mut Rules,
        is_scripted: &dyn Fn(&Value) -> bool,
    ) -> Option<Diagnostic> {
        let (mut ticks, mut plays) = (0, 0);
        while ticks + 16 * plays < SAMPLE_TICKS && self.go_on().is_ok() {
            // What goes wrong in a play is for the work itself to report.
            if let Ok(Some(found)) = sample(engine, plays, is_scripted, &mut ticks) {
                return Some(found);
            }
            plays += 1;
        }
        None
    }

    fn check_all_plays(
        &self,
        engine: &mut Rules,
        (most, left): (u64, u64),
    ) -> Result<Option<Diagnostic>> {
        // Someone who is told nothing has one group for each tick, which shows who else there is.
        let (mut players, mut at) = (vec![Value::list([])], 0);
        while let Some(who) = players.get(at).cloned() {
            let (observer, players) = (Observer::default(), &mut players);
            let mut walk = Walk { engine, observer, who, players, left, finding: None };
            let walked = walk.all(self, most);
            if walk.finding.is_some() {
                return Ok(walk.finding);
            }
            walked?;
            at += 1;
        }
        Ok(None)
    }
}
