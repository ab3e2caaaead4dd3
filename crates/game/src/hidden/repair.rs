//! Makes a new particle of an old one, by changing what the player did not see and playing the rest again.
//!
//! A *slot* is a roll or a move in a loose step. It is *free* while the view has not named its
//! outcome, as a card is until it is shown. Any change is right, since the play is held against the
//! view; names only tell which changes are likely to fit.

use super::guide::{Guide, unless_broken};
use super::observer;
use super::particles::{Particle, Place, Step};
use crate::Result;
use crate::rules::Rules;
use crate::state::{State, Token};
use crate::trail::Trail;

/// A way keeps the position before at most one loose step in so many.
const SPACING: usize = 8;

#[derive(Clone, Copy)]
struct Slot {
    /// The place of its step, from the start.
    at: usize,
    who: Token,
    what: Token,
}

#[derive(Clone, Copy)]
enum Edit {
    To(Token),
    /// An outcome by the odds.
    Redraw,
    /// Any other outcome, or one that the next tick names. Where that was used later, the old one takes its place.
    Other {
        is_named: bool,
    },
}

/// What a change is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim<'a> {
    /// To fit the next tick of the view, in which the particle would have shown these values instead.
    Next(&'a [Token]),
    /// To differ from the particle as much as possible.
    Variety,
}

/// The particle after a change, if that still fits the view, and how much likelier it has become.
pub fn change(
    guide: &mut Guide,
    engine: &mut Rules,
    particle: &Particle,
    aim: Aim,
) -> Result<Option<(Particle, f64)>> {
    let mut steps = Vec::from_iter(particle.way.back());
    steps.reverse();
    guide.ticks += 1 + steps.len() as u64 / 32;
    let loose = steps.iter().enumerate().filter(|it| it.1.0.is_loose);
    let slots = loose.flat_map(|(at, (step, _))| {
        step.done.iter().map(move |&(who, what)| Slot { at, who, what })
    });
    let mut slots = Vec::from_iter(slots);
    slots.retain(|slot| guide.observer.hashes.of(engine, slot.who) != guide.player);
    let mut edits = edits(guide, engine, slots, steps.len(), aim);
    edits.sort_by_key(|it| std::cmp::Reverse(it.0.at));
    let Some(first) =
        edits.last().and_then(|it| steps[..=it.0.at].iter().rposition(|it| it.0.from.is_some()))
    else {
        return Ok(None);
    };
    let found = unless_broken(replay(guide, engine, &steps[first..], edits))?.flatten();
    Ok(found.map(|(place, way, gain)| (Particle { place, weight: particle.weight, way }, gain)))
}

/// Some changes to the slots of a way of so many ticks. But for those that aim at the next tick,
/// each is as likely as the one that would undo it.
fn edits(
    guide: &mut Guide,
    engine: &Rules,
    mut slots: Vec<Slot>,
    ticks: usize,
    aim: Aim,
) -> Vec<(Slot, Edit)> {
    let mut wrong = Vec::new();
    if let Aim::Next(shown) = aim {
        shown.iter().for_each(|&it| {
            _ = observer::print_parts(&engine.value(it), &mut |part| wrong.push(part))
        });
    }
    // The next tick names the outcome of a suspect, and would have named that of a blocker.
    let (mut free, mut suspects, mut blockers) = (Vec::new(), Vec::new(), Vec::new());
    for &slot in &slots {
        match guide.first_named(engine, slot.what) {
            Some(tick) if tick <= ticks => {}
            Some(tick) if tick == ticks + 1 && aim != Aim::Variety => suspects.push(slot),
            _ if wrong.contains(&guide.observer.hashes.of(engine, slot.what)) => {
                blockers.push(slot)
            }
            _ => free.push(slot),
        }
    }
    let (style, dice) = (guide.dice.below(8), &mut guide.dice);
    dice.shuffle(&mut free);
    dice.shuffle(&mut blockers);
    let suspect = dice.one_of(&suspects).copied();
    if let Some(suspect) = suspect.filter(|_| style < 3 && blockers.is_empty()) {
        // It may be a card that has yet to be dealt.
        return vec![(suspect, Edit::Other { is_named: false })];
    } else if let Some(suspect) = suspect.filter(|_| style < 7) {
        // A card may be unplayable while its holder has some others, and those may have to go to a third.
        let (own, more) = match style {
            0 | 1 => (blockers.pop(), 0),
            2 => (blockers.pop(), 1 + dice.below(4) as usize),
            3..6 if !blockers.is_empty() => (None, 1),
            _ => (free.pop(), 0),
        };
        let pairs = blockers.into_iter().zip(free).take(more).chain(own.map(|it| (suspect, it)));
        return pairs.flat_map(|(a, b)| [(a, Edit::To(b.what)), (b, Edit::To(a.what))]).collect();
    } else if style < 3
        && let Some(&blocker) = blockers.first()
    {
        return vec![(blocker, Edit::Other { is_named: true })];
    } else if free.len() > 1
        && (style == 7 && dice.below(2) == 0 || style < 6 && aim == Aim::Variety)
    {
        let halvings =
            dice.below(free.len().ilog2().into()).min(dice.below(free.len().ilog2().into()));
        free.truncate(free.len() >> halvings);
        let mut others = free.clone();
        dice.shuffle(&mut others);
        let redraws = dice.below(3) == 0;
        let edit = |other: Slot| if redraws { Edit::Redraw } else { Edit::To(other.what) };
        return free.into_iter().zip(others.into_iter().map(edit)).collect();
    } else if dice.below(2) == 0 {
        // Late steps are cheap to change, and in a long play only they still matter.
        let doublings = dice.below(u64::from(slots.len().max(1).ilog2()) + 1);
        slots.drain(..slots.len().saturating_sub(2 << doublings));
    }
    let edit = Edit::Other { is_named: aim != Aim::Variety && dice.below(2) == 0 };
    Vec::from_iter(dice.one_of(&slots).map(|&slot| (slot, edit)))
}

/// Plays some steps again with edits, of which the earliest is the last.
fn replay(
    guide: &mut Guide,
    engine: &mut Rules,
    steps: &[(&Step, &Trail<Step>)],
    mut edits: Vec<(Slot, Edit)>,
) -> Result<Option<(Place, Trail<Step>, f64)>> {
    let Place { frame, mut prints } = steps[0].0.from.clone().expect("it was kept");
    let (mut new, mut gain, mut kept) = (Vec::with_capacity(steps.len()), 1.0, None);
    // The two outcomes that change places, and whether they do so even where both are to be had.
    let (mut pair, mut swaps) = (None::<[Token; 2]>, guide.dice.below(2) == 0);
    engine.restore(&frame);
    for (number, &(step, _)) in steps.iter().enumerate() {
        let (at, mut from, mut is_redrawn) = (engine.tick() as usize, None, false);
        if step.is_loose && kept.is_none_or(|kept| number >= kept + SPACING) {
            (from, kept) =
                (Some(Place { frame: engine.frame()?, prints: prints.clone() }), Some(number));
        }
        if !guide.offer(engine, number > 0)? {
            return Ok(None);
        }
        let own = edits.split_off(edits.partition_point(|it| it.0.at > at));
        guide.picks.clear();
        for chooser in 0..guide.turn.choosers.len() {
            let (who, options) =
                (guide.turn.choosers[chooser].who, guide.turn.choosers[chooser].options.clone());
            let find = |guide: &Guide, what: Token| {
                options.clone().find(|&at| guide.turn.options[at] == what)
            };
            let old = step.done.iter().find(|it| it.0 == who).map(|it| it.1);
            let same = old.and_then(|old| find(guide, old));
            let pick = match own.iter().find(|it| it.0.who == who).map(|it| it.1) {
                Some(Edit::To(what)) => find(guide, what).or(same),
                Some(Edit::Redraw) => {
                    is_redrawn = true;
                    None
                }
                Some(Edit::Other { is_named }) => {
                    let mut others = Vec::from_iter(options.clone().filter(|&it| Some(it) != same));
                    let next = at + steps.len() - number + 1;
                    others.retain(|&it| {
                        !is_named || guide.is_named_in(engine, guide.turn.options[it], next)
                    });
                    let Some(&pick) = guide.dice.one_of(&others) else { return Ok(None) };
                    pair = old.map(|old| [old, guide.turn.options[pick]]);
                    Some(pick)
                }
                None => {
                    let side = pair.and_then(|pair| {
                        Some(pair[1 - pair.iter().position(|&it| Some(it) == old)?])
                    });
                    match side.and_then(|what| find(guide, what)) {
                        Some(other)
                            if same.is_none() || step.is_loose && std::mem::take(&mut swaps) =>
                        {
                            Some(other)
                        }
                        _ => same,
                    }
                }
            };
            let pick = pick.unwrap_or_else(|| guide.draw(chooser));
            guide.picks.push(pick);
        }
        if !guide.play(engine)? {
            return Ok(None);
        }
        guide.observer.add_to(engine, &mut prints);
        let (done, odds) = (guide.observer.told.done[..].into(), guide.odds());
        gain *= if is_redrawn { 1.0 } else { odds / step.odds };
        new.push(Step { done, odds, settles: guide.turn.settles, is_loose: step.is_loose, from });
    }
    let way = new.into_iter().fold(steps[0].1.clone(), |way, step| way.with(step));
    Ok(Some((Place { frame: engine.frame()?, prints }, way, gain)))
}
