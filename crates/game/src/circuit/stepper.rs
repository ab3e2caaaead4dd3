//! A game as code that chooses its own moves, given the numbers that are drawn.
//!
//! Stage 0 runs the gates of the position, and stage 1, after the draw, those of the move.

use super::board::{Alarms, Board, Seat};
use super::choose::Choice;
use super::code::Code;
use super::watch::Wires;
use crate::lang::drive::ground::{Gate, Latch, Outcome, Wire, Wiring};
use crate::names::Names;
use crate::watch::Watch;
use std::sync::Arc;

pub(super) struct Stepper {
    pub board: Board,
    pub choices: Vec<Choice>,
    pub taken: Vec<Wire>,
    /// An input that is set in the lanes that go on.
    pub goes_on: Wire,
    /// For trials, one that is set in the lanes whose players ignore `prefer`.
    pub loose: Wire,
    /// Here `next` is a wire.
    pub latches: Vec<Latch>,
    pub move_alarms: Alarms,
    pub watched: Wires,
    pub code: Arc<Code>,
    pub scorer: Arc<Code>,
}

/// What a stepper has to show beyond what is needed to play.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shows {
    Nothing,
    /// After the move, what was offered and taken.
    Moves,
    /// Before the move, what is offered and with which weights.
    Trials,
}

impl Stepper {
    /// `is_scripted` says whether a player goes by `prefer`.
    pub fn new(
        mut wiring: Wiring,
        names: Names,
        is_scripted: impl Fn(&Seat) -> bool,
        shows: Shows,
        watch: &Watch,
    ) -> Outcome<Self> {
        let mut board = Board::new(&mut wiring, names)?;
        let watched = Wires::new(&mut wiring, watch, &mut board)?;
        let loose = if shows == Shows::Trials { wiring.net.input() } else { Wire::FALSE };
        let choices = board.seats.iter().map(|seat| {
            Choice::new(&mut wiring.net, seat, seat.is_die || is_scripted(seat), loose)
        });
        let choices = Vec::from_iter(choices);
        let taken: Vec<_> = choices.iter().flat_map(|choice| choice.taken.clone()).collect();
        let (next, move_alarms) = board.advance(&mut wiring, names, &taken)?;
        let Wiring { mut net, mut latches, .. } = wiring;
        let beyond = net.any(choices.iter().map(|choice| choice.alarm));
        board.alarms.push((net.all([!board.over, beyond]), None));
        let goes_on = net.input();
        for (latch, next) in latches.iter_mut().zip(next) {
            // Latches are set one after another, so none may read another directly.
            let is_latch = next.gate() > 0 && net.gates[next.gate()] == Gate::Input;
            latch.next =
                if is_latch && next != latch.wire { net.all([goes_on, next]) } else { next };
        }
        let mut now = vec![board.over, board.settles];
        now.extend(watched.all());
        now.extend(board.alarms.iter().map(|alarm| alarm.0));
        now.extend(choices.iter().flat_map(|choice| choice.total.iter().chain([&choice.any])));
        now.extend(choices.iter().filter_map(|choice| choice.script).flatten());
        let mut then: Vec<_> = latches.iter().flat_map(|latch| [latch.wire, latch.next]).collect();
        then.extend(move_alarms.iter().map(|alarm| alarm.0));
        match shows {
            Shows::Nothing => {}
            Shows::Moves => then
                .extend(board.offers().map(|(_, offer)| offer.wire).chain(taken.iter().copied())),
            Shows::Trials => {
                for (seat, offer) in board.offers() {
                    now.push(offer.wire);
                    now.extend(offer.weights.iter().filter(|_| seat.is_die).map(|weight| weight.1));
                }
            }
        }
        let (code, scorer) =
            (Code::new(&net, &[now, then]), Code::new(&net, &[board.score_wires()]));
        let (code, scorer) = (code.into(), scorer.into());
        Ok(Self {
            board,
            choices,
            taken,
            goes_on,
            loose,
            latches,
            move_alarms,
            watched,
            code,
            scorer,
        })
    }

    /// The operations of a step.
    pub fn size(&self) -> u64 {
        self.code.size() as u64 + self.watched.size()
    }
}
