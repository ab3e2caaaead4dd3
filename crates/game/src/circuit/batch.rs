//! Looks at the positions that a walk comes to next, and at the moves out of them, a lane for each.

use super::bits::{LANES, Wide, transpose};
use super::code::Machine;
use super::layout::{Layout, words};
use crate::lang::drive::ground::Wire;
use crate::state::Turn;
use fearless_simd::{Level, dispatch};
use std::sync::Arc;

/// A row of bits for each lane.
#[derive(Clone)]
struct Rows {
    width: usize,
    words: Vec<u64>,
}

impl Rows {
    fn new(wires: &[Wire]) -> Self {
        let width = wires.len().div_ceil(64);
        Self { width, words: vec![0; LANES * width] }
    }

    fn row(&self, lane: usize) -> &[u64] {
        &self.words[lane * self.width..][..self.width]
    }

    fn row_mut(&mut self, lane: usize) -> &mut [u64] {
        &mut self.words[lane * self.width..][..self.width]
    }

    #[inline(always)]
    fn write(&self, machine: &mut Machine<Wide>, inputs: &[Wire]) {
        for (word, inputs) in inputs.chunks(64).enumerate() {
            let mut square = [Wide::NONE; 64];
            for (lane, row) in self.words.chunks_exact(self.width).enumerate() {
                square[lane % 64].0[lane / 64] = row[word];
            }
            transpose(&mut square);
            for (&input, &bits) in inputs.iter().zip(&square) {
                machine.set(input, bits);
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, machine: &Machine<Wide>, outputs: &[Wire]) {
        for (word, outputs) in outputs.chunks(64).enumerate() {
            let mut square = [Wide::NONE; 64];
            for (&output, bits) in outputs.iter().zip(&mut square) {
                *bits = machine.get(output);
            }
            transpose(&mut square);
            for (lane, row) in self.words.chunks_exact_mut(self.width).enumerate() {
                row[word] = square[lane % 64].0[lane / 64];
            }
        }
    }
}

/// About how many operations on single bits take as long as it does, for all lanes, to run so many
/// gates and to set or read so many wires.
fn effort(gates: usize, wires: usize) -> u64 {
    4 * gates as u64 + 40 * wires as u64
}

/// Fewer positions than this are quicker one at a time.
const FEWEST: usize = 4;

#[derive(Clone)]
pub(super) struct Batch {
    layout: Arc<Layout>,
    level: Level,
    /// Made when it is first needed.
    work: Option<Box<Work>>,
    /// How many positions it has, and how many of those were taken.
    count: usize,
    taken: usize,
    /// The position and the combination of each move that it has played, and the first yet to be asked for.
    moves: Vec<(usize, u32)>,
    asked: usize,
    /// The positions after those moves as bytes, and whether they have yet to be announced.
    packed: Vec<[u8; 8]>,
    is_new: bool,
    /// Its work so far, in operations on single bits.
    pub effort: u64,
}

#[derive(Clone)]
struct Work {
    machine: Machine<Wide>,
    scorer: Machine<Wide>,
    positions: Rows,
    views: Rows,
    scores: Rows,
    /// For each move: the position before it and then the one after, its offers, and what it tells.
    ends: Rows,
    offers: Rows,
    news: Rows,
}

impl Batch {
    pub fn new(layout: &Arc<Layout>, level: Level) -> Self {
        let (layout, (work, moves, packed)) = (layout.clone(), Default::default());
        Self {
            layout,
            level,
            work,
            count: 0,
            taken: 0,
            moves,
            asked: 0,
            packed,
            is_new: false,
            effort: 0,
        }
    }

    fn work(&self) -> &Work {
        self.work.as_ref().expect("it has positions")
    }

    pub fn position(&self, at: usize) -> &[u64] {
        self.work().positions.row(at)
    }

    pub fn view(&self, at: usize) -> &[u64] {
        self.work().views.row(at)
    }

    pub fn scores(&self, at: usize) -> &[u64] {
        self.work().scores.row(at)
    }

    /// Once all its positions are taken, replaces them by the first of these.
    pub fn prefetch<'a>(&mut self, packed: impl Iterator<Item = &'a [u8]>) {
        if self.taken < self.count || packed.size_hint().0 < FEWEST {
            return;
        }
        let layout = &*self.layout;
        let work = self.work.get_or_insert_with(|| {
            Box::new(Work {
                machine: Machine::new(&layout.code),
                scorer: Machine::new(&layout.scorer),
                positions: Rows::new(&layout.latches),
                views: Rows::new(&layout.view),
                scores: Rows::new(&layout.scores),
                ends: Rows::new(&layout.latches),
                offers: Rows::new(&layout.taken),
                news: Rows::new(&layout.news),
            })
        });
        (self.count, self.taken, self.asked) = (0, 0, 0);
        self.moves.clear();
        for bytes in packed.take(LANES) {
            work.positions
                .row_mut(self.count)
                .iter_mut()
                .zip(words(bytes))
                .for_each(|(to, word)| *to = word);
            self.count += 1;
        }
        dispatch!(self.level, _ => work.look(layout));
        let gates = layout.code.size() / 2 + layout.scorer.size();
        self.effort +=
            effort(gates, 2 * layout.latches.len() + layout.view.len() + layout.scores.len());
    }

    /// The place of a position, if it is the next that was prefetched.
    pub fn take(&mut self, position: &[u64]) -> Option<usize> {
        let at =
            Some(self.taken).filter(|&at| at < self.count && self.position(at).iter().eq(position));
        self.taken = at.map_or(self.count, |at| at + 1);
        at
    }

    /// What the tick of a combination of moves tells.
    #[inline]
    pub fn play(&mut self, at: usize, combination: u32) -> &[u64] {
        match self.moves[self.asked..].iter().position(|&other| other == (at, combination)) {
            Some(skipped) => self.asked += skipped,
            None => self.play_from(at, combination),
        }
        self.work().news.row(self.asked)
    }

    /// The position after that tick.
    #[inline]
    pub fn after(&self) -> &[u8] {
        self.end(self.asked)
    }

    #[inline]
    fn end(&self, lane: usize) -> &[u8] {
        let latches = self.layout.latches.len();
        &self.packed[lane * latches.div_ceil(64)..].as_flattened()[..latches.div_ceil(8)]
    }

    /// The positions after the moves that it has played, once.
    pub fn coming(&mut self) -> Option<impl Iterator<Item = &[u8]>> {
        let (is_new, batch) = (std::mem::take(&mut self.is_new), &*self);
        is_new.then(|| (0..batch.moves.len()).map(|lane| batch.end(lane)))
    }

    /// Plays a move, and as many of those after it as there are lanes.
    fn play_from(&mut self, first: usize, mut combination: u32) {
        let (layout, work) = (&*self.layout, self.work.as_mut().expect("it has positions"));
        let (mut turn, mut places, mut picks) = (Turn::default(), Vec::new(), Vec::new());
        self.asked = 0;
        self.moves.clear();
        work.offers.words.fill(0);
        for at in first..self.count {
            if self.moves.len() == LANES {
                break;
            }
            layout.decode(work.views.row(at), &mut turn, &mut places);
            let stays = turn.is_last() || at > first && layout.is_goal(work.views.row(at));
            let count = if stays { 0 } else { turn.combinations().unwrap_or(u32::MAX) };
            for (number, lane) in
                (std::mem::take(&mut combination)..count).zip(self.moves.len()..LANES)
            {
                work.ends.row_mut(lane).copy_from_slice(work.positions.row(at));
                turn.combination(number, &mut picks);
                let offers = work.offers.row_mut(lane);
                picks
                    .iter()
                    .for_each(|&pick| offers[places[pick] / 64] |= 1 << (places[pick] % 64));
                self.moves.push((at, number));
            }
        }
        dispatch!(self.level, _ => work.play(layout));
        self.effort += effort(layout.code.size(), 2 * layout.latches.len() + layout.taken.len());
        self.packed.clear();
        self.packed.extend(work.ends.words.iter().map(|word| word.to_le_bytes()));
        self.is_new = true;
    }
}

impl Work {
    #[inline(always)]
    fn look(&mut self, layout: &Layout) {
        self.positions.write(&mut self.machine, &layout.latches);
        self.machine.run(0);
        self.views.read(&self.machine, &layout.view);
        self.positions.write(&mut self.scorer, &layout.latches);
        self.scorer.run(0);
        self.scores.read(&self.scorer, &layout.scores);
    }

    #[inline(always)]
    fn play(&mut self, layout: &Layout) {
        self.ends.write(&mut self.machine, &layout.latches);
        self.offers.write(&mut self.machine, &layout.taken);
        for stage in 0..2 {
            self.machine.run(stage);
        }
        self.ends.read(&self.machine, &layout.next);
        self.news.read(&self.machine, &layout.news);
    }
}
