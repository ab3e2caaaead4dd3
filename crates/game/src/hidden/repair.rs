//! Makes a new particle of an old one, by changing something that the player did not see.
//!
//! One loose roll or move gets another outcome, and the rest of the way is played again. Where the
//! new outcome was used later, the old one takes its place, so two cards of a deck can change hands.

use super::guide::Guide;
use super::particles::{Particle, Step};
use crate::Result;
use crate::rules::Rules;
use crate::state::{State, Token};

/// The particle after one change, if that still fits the view, and how much likelier it has become.
pub fn change(
    guide: &mut Guide,
    engine: &mut Rules,
    particle: &Particle,
) -> Result<Option<(Particle, f64)>> {
    let steps = Vec::from_iter(particle.way.back());
    guide.ticks += 1 + steps.len() as u64 / 64;
    // What the next tick shows is likely to be what is in the wrong place.
    let is_named = |guide: &mut Guide, engine: &Rules, what: Token| {
        let hash = guide.observer.hashes.of(engine, what);
        guide.clues[steps.len() + 1].named.binary_search(&hash).is_ok()
    };
    let mut loose = Vec::from_iter((0..steps.len()).filter(|&at| steps[at].0.from.is_some()));
    let style = guide.dice.below(4);
    if style == 0 {
        loose.retain(|&at| steps[at].0.done.iter().any(|it| is_named(guide, engine, it.1)));
    } else if guide.dice.below(2) == 0 {
        // Late steps are cheap to change, and in a long play only they still matter.
        let doublings = guide.dice.below(u64::from(loose.len().max(1).ilog2()) + 1);
        loose.truncate(2 << doublings);
    }
    let Some(&first) = guide.dice.one_of(&loose) else { return Ok(None) };
    let mut place = steps[first].0.from.clone().expect("it is loose");
    let (mut way, mut gain) = (steps[first].1.clone(), 1.0);
    let (mut pair, mut swaps) = (None::<[Token; 2]>, guide.dice.below(2) == 0);
    engine.restore(&place.frame);
    for at in (0..=first).rev() {
        let step = steps[at].0;
        if !guide.offer(engine)? {
            return Ok(None);
        }
        guide.picks.clear();
        for chooser in 0..guide.turn.choosers.len() {
            let (turn, own) = (&guide.turn, &guide.turn.choosers[chooser]);
            let find = |what: Token| own.options.clone().find(|&at| turn.options[at] == what);
            let old = step.done.iter().find(|it| it.0 == own.who).map(|it| it.1);
            let other = pair.and_then(|[a, b]| {
                find(if old? == a {
                    b
                } else if old? == b {
                    a
                } else {
                    None?
                })
            });
            let pick = match old.and_then(find) {
                Some(_) if other.is_some() && step.from.is_some() && std::mem::take(&mut swaps) => {
                    other
                }
                same => same.or(other),
            };
            let pick = pick.unwrap_or_else(|| guide.draw(chooser));
            guide.picks.push(pick);
        }
        if pair.is_none() {
            let all = guide.turn.choosers.iter().enumerate();
            let all = all.flat_map(|(chooser, it)| it.options.clone().map(move |at| (chooser, at)));
            let mut others =
                Vec::from_iter(all.filter(|&(chooser, at)| guide.picks[chooser] != at));
            if style == 1 {
                others.retain(|&(_, at)| is_named(guide, engine, guide.turn.options[at]));
            }
            let Some(&(chooser, new)) = guide.dice.one_of(&others) else { return Ok(None) };
            let old = std::mem::replace(&mut guide.picks[chooser], new);
            pair = Some([old, new].map(|at| guide.turn.options[at]));
        }
        if !guide.play(engine)? {
            return Ok(None);
        }
        let Some(next) = guide.place(engine, &place.prints)? else { return Ok(None) };
        let (done, odds, settles) =
            (guide.observer.told.done[..].into(), guide.odds(), guide.turn.settles);
        let from = Some(std::mem::replace(&mut place, next)).filter(|_| step.from.is_some());
        (way, gain) = (way.with(Step { done, odds, settles, from }), gain * odds / step.odds);
    }
    Ok(Some((Particle { place, weight: particle.weight, way }, gain)))
}
