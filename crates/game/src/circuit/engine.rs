//! The circuit as an [`Engine`], with a position packed into one bit for each latch.
//!
//! Alone, a position is a run of the gates on single bits. A walk that says which positions come
//! next gets them from a [`Batch`] instead.

use super::batch::Batch;
use super::bits::LANES;
use super::board::Alarms;
use super::code::Machine;
use super::layout::{Layout, bit, words};
use super::{Setback, worth};
use crate::engine::Engine;
use crate::lang::drive::ground::{Exit, Outcome, Wire, Wiring};
use crate::names::Names;
use crate::rules::Rules;
use crate::setup::locked;
use crate::state::{State, Token, Turn};
use crate::{Diagnostic, Error, Result, Value};
use fearless_simd::Level;
use std::sync::{Arc, Mutex};

fn fill(row: &mut Vec<u64>, wires: &[Wire], holds: impl Fn(Wire) -> bool) {
    let word = |wires: &[Wire]| {
        wires.iter().rev().fold(0, |word, &wire| word << 1 | u64::from(holds(wire)))
    };
    row.clear();
    row.extend(wires.chunks(64).map(word));
}

#[derive(Clone)]
pub(crate) struct Circuit {
    layout: Arc<Layout>,
    /// At the start. It knows which rules have not fired there.
    rules: Arc<Rules>,
    /// The alarms that were raised, in this or in any clone.
    raised: Arc<Mutex<Vec<Option<Exit>>>>,
    position: Vec<u64>,
    tick: u64,
    machine: Machine<bool>,
    scorer: Machine<bool>,
    /// Whether `view`, and whether `machine`, is of this position.
    is_viewed: bool,
    is_loaded: bool,
    view: Vec<u64>,
    batch: Batch,
    /// The place in the batch of this position, if it is there.
    in_batch: Option<usize>,
    /// What the last tick told, and all that any has.
    news: Vec<u64>,
    all_news: Vec<u64>,
    turn: Turn,
    places: Vec<usize>,
    /// The operations that it has run for one position at a time.
    effort: u64,
}

/// A position, its tick, and its place in the batch. One that has a place is not copied.
type Frame = (Vec<u64>, u64, Option<usize>);

impl Circuit {
    /// `rules` is at the start, and `wiring` watches the clauses that have not fired there.
    pub fn new(wiring: Wiring, names: Names, rules: &Rules, level: Level) -> Outcome<Self> {
        let layout = Arc::new(Layout::new(wiring, names, rules)?);
        Ok(Self {
            rules: Arc::new(rules.clone()),
            raised: Arc::default(),
            position: layout.first.clone(),
            tick: rules.tick(),
            machine: Machine::new(&layout.code),
            scorer: Machine::new(&layout.scorer),
            is_viewed: false,
            is_loaded: false,
            view: Vec::new(),
            batch: Batch::new(&layout, level),
            in_batch: None,
            news: Vec::new(),
            all_news: vec![0; layout.news.len().div_ceil(64)],
            turn: Turn::default(),
            places: Vec::new(),
            effort: 0,
            layout,
        })
    }

    /// The number of operations in a tick.
    pub fn size(&self) -> u64 {
        self.layout.code.size() as u64
    }

    /// Whether it beats ticks of so many instructions, once all its lanes are full.
    pub fn can_pay(&self, steps: u64) -> bool {
        worth::lanes_pay(self.layout.code.wide_size(), LANES as u64, steps)
    }

    /// About how many operations on single bits take as long as its work so far.
    pub fn effort(&self) -> u64 {
        self.effort + self.batch.effort
    }

    /// Some work's result, unless an alarm has made it void.
    pub(super) fn unless_alarmed<T>(&self, result: T) -> Result<T, Setback> {
        let raised = locked(&self.raised);
        match Vec::from_iter(raised.iter().copied().flatten()) {
            _ if raised.is_empty() => Ok(result),
            exits if exits.is_empty() => Err(Setback::Alarm),
            exits => Err(Setback::Exits(exits)),
        }
    }

    /// Fails if any of some alarms is set in a row, in which they start at `first`.
    fn check(&self, alarms: &Alarms, row: &[u64], first: usize) -> Result<()> {
        let mut set = alarms.iter().zip(first..).filter(|(_, at)| bit(row, *at)).peekable();
        if set.peek().is_none() {
            return Ok(());
        }
        locked(&self.raised).extend(set.map(|(alarm, _)| alarm.1));
        Err(Error::input("the circuit cannot go on"))
    }

    fn moved(&mut self, tick: u64, in_batch: Option<usize>) {
        (self.tick, self.in_batch, self.is_viewed, self.is_loaded) = (tick, in_batch, false, false);
    }

    fn load(&mut self) {
        if !std::mem::replace(&mut self.is_loaded, true) {
            load(&mut self.machine, &self.layout.latches, &self.position);
            self.effort +=
                self.size() / 2 + 2 * (self.layout.latches.len() + self.layout.view.len()) as u64;
        }
    }

    fn look(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_viewed, true) {
            if let Some(at) = self.in_batch {
                self.view.clear();
                self.batch.view(at).iter().for_each(|&word| self.view.push(word));
            } else {
                self.load();
                fill(&mut self.view, &self.layout.view, |wire| self.machine.get(wire));
            }
            self.check(&self.layout.board.alarms, &self.view, self.layout.offers.len() + 3)?;
        }
        Ok(())
    }
}

fn load(machine: &mut Machine<bool>, latches: &[Wire], position: &[u64]) {
    latches.iter().enumerate().for_each(|(at, &latch)| machine.set(latch, bit(position, at)));
    machine.run(0);
}

impl State for Circuit {
    type Frame = Frame;

    fn tick(&self) -> u64 {
        self.tick
    }

    fn turn(&mut self, turn: &mut Turn) -> Result<()> {
        self.look().map(|()| self.layout.decode(&self.view, turn, &mut self.places))
    }

    #[inline]
    fn apply(&mut self, turn: &Turn, picks: &[usize]) -> Result<()> {
        self.advance(turn, picks)?;
        self.confirm()
    }

    fn scores(&mut self, scores: &mut Vec<(Token, f64)>) -> Result<()> {
        let (Layout { board, latches, scored, .. }, mut own) = (&*self.layout, Vec::new());
        if self.in_batch.is_none() {
            load(&mut self.scorer, latches, &self.position);
            fill(&mut own, &self.layout.scores, |wire| self.scorer.get(wire));
        }
        let row = self.in_batch.map_or(&own[..], |at| self.batch.scores(at));
        let all = board
            .scores
            .iter()
            .zip(scored)
            .flat_map(|(own, &who)| own.1.iter().map(move |n| (who, n.0)));
        scores.clear();
        scores.extend(all.zip(board.score_alarms.len()..).filter(|x| bit(row, x.1)).map(|x| x.0));
        self.check(&board.score_alarms, row, 0)
    }

    fn key(&mut self, bytes: &mut Vec<u8>) {
        bytes.clear();
        self.position.iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
        bytes.truncate(self.layout.latches.len().div_ceil(8));
    }

    fn value(&self, token: Token) -> Value {
        self.layout.values[token.0 as usize].clone()
    }

    fn frame(&mut self) -> Result<Frame> {
        let position = if self.in_batch.is_some() { Vec::new() } else { self.position.clone() };
        Ok((position, self.tick, self.in_batch))
    }

    fn restore(&mut self, (position, tick, in_batch): &Frame) {
        let position = in_batch.map_or(&position[..], |at| self.batch.position(at));
        position.clone_into(&mut self.position);
        self.moved(*tick, *in_batch);
    }
}

impl Engine for Circuit {
    fn start(&mut self, _: u64) -> Result<()> {
        self.position.clone_from(&self.layout.first);
        self.moved(self.rules.tick(), None);
        Ok(())
    }

    fn goal(&mut self) -> Result<Option<bool>> {
        self.look().map(|()| self.layout.has_goal.then(|| self.layout.is_goal(&self.view)))
    }

    fn advance(&mut self, _: &Turn, picks: &[usize]) -> Result<()> {
        self.look()?;
        self.load();
        let Layout { taken, next, news, .. } = &*self.layout;
        self.layout.decode(&self.view, &mut self.turn, &mut self.places);
        picks.iter().for_each(|&pick| self.machine.set(taken[self.places[pick]], true));
        self.machine.run(1);
        self.effort += self.size() / 2 + 2 * next.len() as u64;
        fill(&mut self.position, next, |wire| self.machine.get(wire));
        fill(&mut self.news, news, |wire| self.machine.get(wire));
        picks.iter().for_each(|&pick| self.machine.set(taken[self.places[pick]], false));
        self.moved(self.tick + 1, None);
        self.check(&self.layout.move_alarms, &self.news, 0)
    }

    /// The alarms of a position are checked when it is first read.
    fn confirm(&mut self) -> Result<()> {
        Ok(())
    }

    fn abandon<'a>(&mut self, mut packed: impl Iterator<Item = &'a [u8]> + Clone) {
        loop {
            self.prefetch(packed.clone());
            let Some(bytes) = packed.next() else { break };
            self.unpack(bytes, self.tick);
            if self.look().is_err() {
                break;
            }
        }
    }

    fn prefetch<'a>(&mut self, packed: impl Iterator<Item = &'a [u8]>) {
        self.batch.prefetch(packed);
    }

    #[inline]
    fn recall(&mut self, combination: u32) -> Result<bool> {
        let Some(at) = self.in_batch else { return Ok(false) };
        let news = self.batch.play(at, combination);
        // Most ticks tell nothing new, and an alarm always is.
        if news.iter().zip(&self.all_news).any(|(news, all)| news & !all != 0) {
            news.clone_into(&mut self.news);
            self.check(&self.layout.move_alarms, &self.news, 0)?;
        }
        Ok(true)
    }

    #[inline]
    fn recalled(&self) -> Option<&[u8]> {
        self.in_batch.map(|_| self.batch.after())
    }

    fn coming(&mut self) -> Option<impl Iterator<Item = &[u8]>> {
        self.batch.coming()
    }

    fn unpack(&mut self, bytes: &[u8], tick: u64) {
        self.position.clear();
        self.position.extend(words(bytes));
        let in_batch = self.batch.take(&self.position);
        self.moved(tick, in_batch);
    }

    fn watch(&mut self) -> Result<()> {
        Ok(())
    }

    fn notice(&mut self, _: bool) -> Result<()> {
        self.all_news.iter_mut().zip(&self.news).for_each(|(all, news)| *all |= news);
        Ok(())
    }

    fn unused(&self) -> Vec<String> {
        let mut unfired = self.rules.unfired.clone();
        let clauses = unfired.clauses().into_iter().zip(self.layout.move_alarms.len()..);
        unfired.strike(clauses.filter(|(_, at)| bit(&self.all_news, *at)).map(|it| it.0));
        unfired.places()
    }

    fn memory(&self) -> usize {
        0
    }

    fn stop_listening(&mut self) {}

    fn take_warnings(&mut self) -> Vec<Diagnostic> {
        Vec::new()
    }
}
