//! The code of a game that is told its moves, and where each wire stands in a row of bits.

use super::bits::each_one;
use super::board::{Alarms, Board, holds};
use super::code::Code;
use crate::Value;
use crate::lang::drive::ground::{Latch, Outcome, When, Wire, Wiring};
use crate::names::Names;
use crate::rules::Rules;
use crate::state::{Chooser, Token, Turn};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A game as code that is told the moves. Each list of wires is read or set as a row of bits.
pub(super) struct Layout {
    pub board: Board,
    pub code: Arc<Code>,
    pub scorer: Arc<Code>,
    pub latches: Vec<Wire>,
    pub first: Vec<u64>,
    /// One for each offer.
    pub taken: Vec<Wire>,
    /// A position shows its offers, `over`, the goal, whether it settles, its alarms and its weights, and has its scores.
    pub view: Vec<Wire>,
    pub scores: Vec<Wire>,
    /// A tick gives the latches, and tells of its alarms and of the watched clauses that fire.
    pub next: Vec<Wire>,
    pub news: Vec<Wire>,
    pub move_alarms: Alarms,
    pub has_goal: bool,
    /// For each offer its seat and token, and where its weights start in the view.
    pub offers: Vec<(usize, Token, usize)>,
    /// The token of each seat and of each player with a score, and what tokens stand for.
    pub seats: Vec<Token>,
    pub scored: Vec<Token>,
    pub values: Vec<Value>,
}

pub(super) fn bit(row: &[u64], at: usize) -> bool {
    row[at / 64] >> (at % 64) & 1 == 1
}

impl Layout {
    pub fn new(mut wiring: Wiring, names: Names, rules: &Rules) -> Outcome<Self> {
        let board = Board::new(&mut wiring, names)?;
        let goal = holds(&mut wiring, rules.goal)?;
        let taken: Vec<_> = board.offers().map(|_| wiring.net.input()).collect();
        let (next, move_alarms) = board.advance(&mut wiring, names, &taken)?;
        let mut news: Vec<_> = move_alarms.iter().map(|alarm| alarm.0).collect();
        for fact in wiring.fired.clone() {
            news.push(wiring.wire(fact, When::Next)?);
        }
        let mut view: Vec<_> = board.offers().map(|(_, offer)| offer.wire).collect();
        view.extend(
            [board.over, goal, board.settles]
                .into_iter()
                .chain(board.alarms.iter().map(|alarm| alarm.0)),
        );
        let (mut tokens, mut values, mut offers) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut token = |value: &Value| {
            *tokens.entry(value.clone()).or_insert_with(|| {
                values.push(value.clone());
                Token(values.len() as u32 - 1)
            })
        };
        for (at, seat) in board.seats.iter().enumerate() {
            for offer in &seat.offers {
                offers.push((at, token(&offer.what), view.len()));
                view.extend(offer.weights.iter().map(|weight| weight.1));
            }
        }
        let seats = board.seats.iter().map(|seat| token(&seat.who)).collect();
        let scored = board.scores.iter().map(|score| token(&score.0)).collect();
        let (latches, scores) =
            (Vec::from_iter(wiring.latches.iter().map(|l| l.wire)), board.score_wires());
        let set = |latches: &[_]| {
            latches.iter().rev().fold(0, |word, l: &Latch| word << 1 | u64::from(l.first))
        };
        Ok(Self {
            code: Code::new(&wiring.net, &[view.clone(), [&next[..], &news].concat()]).into(),
            scorer: Code::new(&wiring.net, std::slice::from_ref(&scores)).into(),
            first: wiring.latches.chunks(64).map(set).collect(),
            has_goal: rules.goal.is_some(),
            board,
            latches,
            taken,
            view,
            scores,
            next,
            news,
            move_alarms,
            offers,
            seats,
            scored,
            values,
        })
    }

    /// Whether a walk stops at a position although it may offer something.
    pub fn is_goal(&self, view: &[u64]) -> bool {
        bit(view, self.offers.len() + 1)
    }

    /// Sets `turn` to what a view offers, and `places` to the number of each of those offers.
    pub fn decode(&self, view: &[u64], turn: &mut Turn, places: &mut Vec<usize>) {
        turn.choosers.clear();
        turn.options.clear();
        turn.weights.clear();
        places.clear();
        (turn.over, turn.settles) =
            (bit(view, self.offers.len()), bit(view, self.offers.len() + 2));
        let words = if turn.over { 0 } else { self.offers.len().div_ceil(64) };
        each_one(&view[..words], |place| {
            let Some(&(seat, option, _)) = self.offers.get(place) else { return };
            let (who, is_die, at) = (self.seats[seat], self.board.seats[seat].is_die, places.len());
            match turn.choosers.last_mut().filter(|last| last.who == who) {
                Some(last) => last.options.end += 1,
                None => turn.choosers.push(Chooser { who, is_die, options: at..at + 1 }),
            }
            turn.options.push(option);
            turn.weights.push(if is_die { self.weight(view, place) } else { 1.0 });
            places.push(place);
        });
    }

    /// The sum of the weights that an offer has in a view.
    pub fn weight(&self, view: &[u64], place: usize) -> f64 {
        let (seat, _, first) = self.offers[place];
        let own = place - self.offers.partition_point(|offer| offer.0 < seat);
        let weights = self.board.seats[seat].offers[own].weights.iter().zip(first..);
        weights
            .filter(|(_, at)| bit(view, *at))
            .map(|(weight, _)| weight.0)
            .sum::<f64>()
            .min(f64::MAX)
    }
}

/// The words of a packed position.
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let (whole, rest) = bytes.as_chunks();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    whole.iter().map(|&word| u64::from_le_bytes(word)).chain((!rest.is_empty()).then_some(last))
}
