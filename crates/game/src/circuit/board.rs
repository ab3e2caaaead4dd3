//! What the wires of a grounded program mean to a game.
//!
//! Whatever `rules` would call a mistake in `chance` or `score` is an alarm here.

use crate::Value;
use crate::lang::drive::Id;
use crate::lang::drive::ground::{Exit, Outcome, When, Wire, Wiring};
use crate::names::Names;
use std::collections::BTreeMap;

/// The wires that say which number something has. Each number is there once.
pub(super) type Amounts = Vec<(f64, Wire)>;

/// A move or an outcome.
pub(super) struct Offer {
    pub what: Value,
    pub wire: Wire,
    /// The weights of an outcome, of which one holds, or those in `prefer`, which add up.
    pub weights: Amounts,
}

/// A player or a die, with all that it can ever be offered, in the total order.
pub(super) struct Seat {
    pub who: Value,
    pub is_die: bool,
    pub offers: Vec<Offer>,
}

/// A wire that says that the circuit cannot go on, and the bound to widen if that would help.
pub(super) type Alarms = Vec<(Wire, Option<Exit>)>;

/// All that can be read in a position.
pub(super) struct Board {
    pub over: Wire,
    /// A cascade goes on, and the game is not over.
    pub settles: Wire,
    /// The players and then the dice. What they are offered counts only if the game is not over.
    pub seats: Vec<Seat>,
    pub alarms: Alarms,
    pub scores: Vec<(Value, Amounts)>,
    pub score_alarms: Alarms,
}

/// Whether a relation has a row now.
pub(super) fn holds(wiring: &mut Wiring, id: Option<Id>) -> Outcome<Wire> {
    let wires: Vec<_> = rows(wiring, id)?.into_iter().map(|row| row.1).collect();
    Ok(wiring.net.any(wires))
}

pub(super) fn rows(wiring: &mut Wiring, id: Option<Id>) -> Outcome<Vec<(Vec<Value>, Wire)>> {
    let mut rows = wiring.rows(id);
    for (_, fact) in &mut rows {
        *fact = wiring.wire(*fact, When::Now)?;
    }
    rows.retain(|row| row.1 != Wire::FALSE);
    Ok(rows)
}

/// The program's own alarms that `wanted` picks by their tick and by whether they are read last.
pub(super) fn alarms(wiring: &mut Wiring, wanted: impl Fn(When, bool) -> bool) -> Outcome<Alarms> {
    let (mut exits, mut others) = (Vec::new(), Vec::new());
    for alarm in wiring.alarms.clone().into_iter().filter(|alarm| wanted(alarm.when, alarm.last)) {
        let wire = wiring.wire(alarm.fact, alarm.when)?;
        match alarm.exit {
            Some(exit) => exits.push((wire, Some(exit))),
            None => others.push(wire),
        }
    }
    exits.push((wiring.net.any(others), None));
    Ok(exits)
}

impl Board {
    pub fn new(wiring: &mut Wiring, names: Names) -> Outcome<Self> {
        let (over, settles) = (holds(wiring, names.over)?, holds(wiring, names.settle)?);
        let (settles, mut legal) = (wiring.net.all([settles, !over]), rows(wiring, names.legal)?);
        if names.settle.is_some() {
            legal.iter_mut().for_each(|(_, wire)| *wire = wiring.net.all([*wire, !settles]));
        }
        let (mut seats, mut mistakes) = (Vec::new(), Vec::new());
        let weight = |(row, wire): &(Vec<Value>, Wire)| {
            row[2].as_number().filter(|&weight| weight >= 0.0).ok_or(*wire).map(|n| (n, *wire))
        };
        let mut preferred = BTreeMap::<_, Vec<_>>::new();
        for row in rows(wiring, names.prefer)? {
            preferred.entry((row.0[0].clone(), row.0[1].clone())).or_default().push(weight(&row));
        }
        for own in legal.chunk_by(|a, b| a.0[0] == b.0[0]) {
            let offers = own.iter().map(|(row, wire)| {
                let mut weights = Vec::new();
                for weight in
                    preferred.remove(&(row[0].clone(), row[1].clone())).unwrap_or_default()
                {
                    match weight {
                        Ok((weight, held)) => weights.push((weight, wiring.net.all([*wire, held]))),
                        Err(held) => mistakes.push(wiring.net.all([*wire, held])),
                    }
                }
                Offer { what: row[1].clone(), wire: *wire, weights }
            });
            seats.push(Seat { who: own[0].0[0].clone(), is_die: false, offers: offers.collect() });
        }
        for own in rows(wiring, names.chance)?.chunk_by(|a, b| a.0[0] == b.0[0]) {
            let (who, net, mut offers) = (own[0].0[0].clone(), &mut wiring.net, Vec::new());
            if let Some(player) = seats.iter().find(|seat| seat.who == who) {
                let moves = net.any(player.offers.iter().map(|offer| offer.wire));
                let rolls = net.any(own.iter().map(|row| row.1));
                mistakes.push(net.all([moves, rolls]));
            }
            for rows in own.chunk_by(|a, b| a.0[1] == b.0[1]) {
                mistakes.push(net.several(&Vec::from_iter(rows.iter().map(|row| row.1))));
                mistakes.extend(rows.iter().filter_map(|row| weight(row).err()));
                let weights: Amounts = rows.iter().flat_map(weight).filter(|w| w.0 > 0.0).collect();
                let wire = net.any(weights.iter().map(|weight| weight.1));
                offers.push(Offer { what: rows[0].0[1].clone(), wire, weights });
            }
            seats.push(Seat { who, is_die: true, offers });
        }
        let mut own = alarms(wiring, |when, last| when == When::Now && !last)?;
        let mistake = wiring.net.any(mistakes);
        own.push((wiring.net.all([!over, mistake]), None));

        let (mut scores, mut score_alarms) = (Vec::new(), alarms(wiring, |_, last| last)?);
        for rows in rows(wiring, names.score)?.chunk_by(|a, b| a.0[0] == b.0[0]) {
            let (net, mut amounts) = (&mut wiring.net, Amounts::new());
            for (row, wire) in rows {
                match (row[1].as_number(), amounts.last_mut()) {
                    (None, _) => score_alarms.push((*wire, None)),
                    (Some(number), Some(last)) if last.0 == number => {
                        last.1 = net.any([last.1, *wire])
                    }
                    (Some(number), _) => amounts.push((number, *wire)),
                }
            }
            score_alarms.push((net.several(&Vec::from_iter(amounts.iter().map(|a| a.1))), None));
            scores.push((rows[0].0[0].clone(), amounts));
        }
        Ok(Self { over, settles, seats, alarms: own, scores, score_alarms })
    }

    pub fn offers(&self) -> impl Iterator<Item = (&Seat, &Offer)> {
        self.seats.iter().flat_map(|seat| seat.offers.iter().map(move |offer| (seat, offer)))
    }

    /// The wires that tell the scores: first the alarms.
    pub fn score_wires(&self) -> Vec<Wire> {
        let amounts = self.scores.iter().flat_map(|(_, amounts)| amounts).map(|amount| amount.1);
        self.score_alarms.iter().map(|alarm| alarm.0).chain(amounts).collect()
    }

    /// What each latch holds after a tick, and the alarms of that tick, when a wire for each offer
    /// says whether it is taken.
    pub fn advance(
        &self,
        wiring: &mut Wiring,
        names: Names,
        taken: &[Wire],
    ) -> Outcome<(Vec<Wire>, Alarms)> {
        let mut done = BTreeMap::<_, Vec<Wire>>::new();
        for ((seat, offer), &wire) in self.offers().zip(taken) {
            done.entry((&seat.who, &offer.what)).or_default().push(wire);
        }
        for (row, fact) in wiring.rows(Some(names.does)) {
            let wire = wiring.net.any(done.get(&(&row[0], &row[1])).into_iter().flatten().copied());
            wiring.give(fact, wire);
        }
        let next =
            wiring.latches.clone().into_iter().map(|latch| wiring.wire(latch.next, When::Next));
        let next = next.collect::<Outcome<_>>()?;
        Ok((next, alarms(wiring, |when, last| when == When::Next && !last)?))
    }
}
