//! Solves a game without chance depth first, with a table of bounded size.
//!
//! Each pass asks whether one side can make sure of more than some score within so many ticks. What
//! a side is found to be sure of holds however a position was reached, so it is kept for all passes.

use super::options::{Solution, Solve};
use super::survey::Survey;
use crate::draw::stir;
use crate::engine::Engine;
use crate::setup::Game;
use crate::state::{Token, Turn};
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// It may play so many ticks for each position that may be kept.
const TICKS_A_POSITION: u64 = 16;
/// The depths that it tries, each twice the one before.
const SHALLOWEST: u16 = 8;
const DEEPEST: u16 = 512;
/// So many ticks are reported at a time.
const REPORTED: u64 = 4_096;

/// What each side can make sure of, as the first one's score and its negative, and within how many ticks.
#[derive(Clone, Copy)]
struct Sure {
    scores: [f64; 2],
    ticks: [u16; 2],
}

impl Sure {
    fn improve(&mut self, side: usize, (score, ticks): (f64, u16)) {
        if score > self.scores[side] || score == self.scores[side] && ticks < self.ticks[side] {
            (self.scores[side], self.ticks[side]) = (score, ticks);
        }
    }

    /// The same for the position a tick before.
    fn before(self, side: usize) -> (f64, u16) {
        (self.scores[side], self.ticks[side].saturating_add(1))
    }
}

#[derive(Clone, Copy)]
struct Entry {
    /// A hash of the position, so long that no two have the same.
    key: [u64; 2],
    sure: Sure,
    /// The question to which the answer was no, and within how many ticks.
    question: u32,
    depth: u16,
    /// The logarithm of the ticks that it took, and the move that settled it.
    work: u8,
    best: u32,
}

/// The start, once the score of the side that moves there is known.
struct Root<'a, F> {
    frame: &'a F,
    turn: &'a Turn,
    side: usize,
    score: f64,
}

pub(super) struct Deep<'a, E> {
    game: &'a Game,
    engine: E,
    survey: Survey<'a>,
    first: Value,
    /// What the rules show each side to be sure of.
    floor: Sure,
    table: Vec<[Entry; 2]>,
    /// The question in hand: its number, the side that is asked, and the score that it has to beat.
    question: u32,
    side: usize,
    beyond: f64,
    /// Whether only an answer within the depth counts, and not any that is known.
    is_strict: bool,
    /// How much each player's move has settled.
    history: FxHashMap<(Token, Token), u64>,
    path: FxHashSet<u64>,
    has_repeated: bool,
    ticks: u64,
    most_ticks: u64,
    bytes: Vec<u8>,
    picks: Vec<usize>,
    spare: Vec<Turn>,
    /// The bounds of the first side's value so far.
    pub bounds: [f64; 2],
}

impl<'a, E: Engine> Deep<'a, E> {
    /// The first side's value is known to lie within `bounds`, and whether a position `has_repeated` so far.
    pub fn new(
        game: &'a Game,
        engine: E,
        options: &'a Solve,
        first: Value,
        bounds: [f64; 2],
        has_repeated: bool,
    ) -> Self {
        let range = game.range_of_all_scores();
        let scores = if range.is_open { [f64::NEG_INFINITY; 2] } else { [range.low, -range.high] };
        let floor = Sure { scores, ticks: [0; 2] };
        let count =
            options.max_positions.min(game.settings().room() / 2 / size_of::<Entry>() as u64);
        let empty = Entry { key: [0; 2], sure: floor, question: 0, depth: 0, work: 0, best: 0 };
        Self {
            game,
            engine,
            survey: Survey::new(options),
            first,
            floor,
            table: vec![[empty; 2]; (count as usize).div_ceil(2).max(1)],
            question: 0,
            side: 0,
            beyond: 0.0,
            is_strict: false,
            history: FxHashMap::default(),
            path: FxHashSet::default(),
            has_repeated,
            ticks: 0,
            most_ticks: options.max_positions.saturating_mul(TICKS_A_POSITION),
            bytes: Vec::new(),
            picks: Vec::new(),
            spare: Vec::new(),
            bounds,
        }
    }

    pub fn solve(&mut self) -> Result<Solution> {
        let solution = self.deepen();
        self.game.warn(self.engine.take_warnings());
        self.survey.constant_sum()?;
        solution
    }

    fn deepen(&mut self) -> Result<Solution> {
        self.engine.start(self.game.settings().seed)?;
        let (start, mut depth) = (self.engine.frame()?, SHALLOWEST);
        let mut sure = [self.floor.scores[0], self.floor.scores[1]];
        loop {
            for side in 0..2 {
                while sure[0] < -sure[1] {
                    self.engine.restore(&start);
                    let (before, found) = (sure[side], self.ask(side, sure[side], depth)?);
                    sure = [0, 1].map(|side| sure[side].max(found.scores[side]));
                    self.bounds = [self.bounds[0].max(sure[0]), self.bounds[1].min(-sure[1])];
                    if sure[side] == before {
                        break;
                    }
                }
            }
            self.survey.constant_sum()?;
            if sure[0] >= -sure[1] {
                return self.conclude(&start, sure, depth);
            } else if depth == DEEPEST {
                return Err(self.give_up(format!("no end is certain within {DEEPEST} ticks")));
            }
            depth *= 2;
        }
    }

    fn give_up(&self, why: String) -> Error {
        Diagnostic::error(format!("searched depth first, {why}")).kind(ErrorKind::Limit).into()
    }

    /// Gives all players their values, and finds the best first moves.
    fn conclude(&mut self, start: &E::Frame, sure: [f64; 2], depth: u16) -> Result<Solution> {
        let (mut turn, mut solution) = (Turn::default(), Solution::default());
        self.engine.restore(start);
        let key = self.glance(&mut turn)?.key;
        self.path.insert(key[0]);
        // With the value known, the moves may take as long again.
        self.most_ticks = self.most_ticks.saturating_mul(2);
        if let Some((_, at)) = self.survey.mover(&self.engine, &turn)? {
            let (chooser, side) = (&turn.choosers[at], self.side_of(&turn)?);
            let root = Root { frame: start, turn: &turn, side, score: sure[side] };
            let best = self.best(&root, (0..chooser.options.len()).collect(), depth)?;
            solution.best = best
                .iter()
                .map(|at| self.engine.value(turn.options[chooser.options.start + at]))
                .collect();
            solution.mover = Some(self.engine.value(chooser.who));
        }
        let (survey, sum) = (&self.survey, self.survey.constant_sum()?.unwrap_or(0.0));
        let first = survey.players.iter().position(|player| player.0 == self.first);
        let ending = survey
            .endings()
            .find(|&it| first.map_or(0.0, |first| survey.score(it, first)) == sure[0]);
        for (at, (who, _)) in survey.players.iter().enumerate() {
            let rest = if first == Some(at) { sure[0] } else { sum - sure[0] };
            solution.values.push((who.clone(), ending.map_or(rest, |it| survey.score(it, at))));
        }
        Ok(Solution { positions: self.ticks, ..solution })
    }

    /// Those of some first moves that keep the score, which one does within `depth`.
    fn best(
        &mut self,
        root: &Root<E::Frame>,
        mut open: Vec<usize>,
        mut depth: u16,
    ) -> Result<Vec<usize>> {
        let mut best = self.keeping(root, &mut open, depth)?;
        while !open.is_empty() && !self.has_repeated {
            depth *= 2;
            match (depth <= DEEPEST).then(|| self.keeping(root, &mut open, depth)) {
                Some(Ok(more)) => best.extend(more),
                Some(Err(error)) if error.kind() != ErrorKind::Limit => return Err(error),
                _ => {
                    let message = "the value is exact, but more first moves may keep it than were found within the limits";
                    self.game.warn([Diagnostic::warning(message)]);
                    best.sort_unstable();
                    return Ok(best);
                }
            }
        }
        best.sort_unstable();
        // Where positions repeat, only the quickest moves are sure to make progress.
        self.is_strict = self.has_repeated;
        let mut least = 0;
        while self.is_strict && least < depth {
            let middle = (least + depth) / 2;
            match self.keeping(root, &mut best.clone(), middle)? {
                none if none.is_empty() => least = middle + 1,
                quicker => (best, depth) = (quicker, middle),
            }
        }
        Ok(best)
    }

    /// Gives the first moves that keep the score within `depth`, and leaves `open` those that still may.
    fn keeping(
        &mut self,
        root: &Root<E::Frame>,
        open: &mut Vec<usize>,
        depth: u16,
    ) -> Result<Vec<usize>> {
        let mut keeping = Vec::new();
        for number in std::mem::take(open) {
            self.play(root.frame, root.turn, number as u32)?;
            let found = self.ask(root.side, root.score.next_down(), depth)?;
            if self.is_yes(found, depth) {
                keeping.push(number);
            } else if -found.scores[1 - root.side] >= root.score {
                open.push(number);
            }
        }
        Ok(keeping)
    }

    fn ask(&mut self, side: usize, beyond: f64, depth: u16) -> Result<Sure> {
        if (side, beyond) != (self.side, self.beyond) || self.question == 0 {
            (self.question, self.side, self.beyond) = (self.question + 1, side, beyond);
        }
        self.search(depth)
    }

    fn is_yes(&self, sure: Sure, depth: u16) -> bool {
        sure.scores[self.side] > self.beyond && (!self.is_strict || sure.ticks[self.side] <= depth)
    }

    fn is_no(&self, entry: &Entry, depth: u16) -> bool {
        -entry.sure.scores[1 - self.side] <= self.beyond
            || depth == 0
            || entry.question == self.question && entry.depth >= depth
    }

    fn side_of(&mut self, turn: &Turn) -> Result<usize> {
        if turn.choosers.iter().any(|chooser| chooser.is_die && chooser.options.len() > 1) {
            return Err(self.give_up(format!("it has a roll at tick {}", self.engine.tick())));
        }
        let side = self
            .survey
            .mover(&self.engine, turn)?
            .map(|mover| self.survey.sides[usize::from(mover.0)]);
        Ok(side.map_or(0, |player| usize::from(self.survey.players[player].0 != self.first)))
    }

    fn bucket(&mut self, key: [u64; 2]) -> &mut [Entry; 2] {
        let at = (u128::from(key[0]) * self.table.len() as u128) >> 64;
        &mut self.table[at as usize]
    }

    /// What is known of the engine's position without a search.
    fn glance(&mut self, turn: &mut Turn) -> Result<Entry> {
        self.engine.turn(turn)?;
        let mut entry =
            Entry { key: [1, 2], sure: self.floor, question: 0, depth: 0, work: 0, best: u32::MAX };
        if turn.is_last() {
            let scores = self.survey.read_scores(&mut self.engine, true)?;
            let first = self.survey.players.iter().position(|player| player.0 == self.first);
            let score = first.map_or(0.0, |first| self.survey.score(scores, first));
            entry.sure.scores = [score, -score];
            return Ok(entry);
        }
        self.engine.key(&mut self.bytes);
        let words = self
            .bytes
            .chunks(8)
            .map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        for word in words.chain([self.bytes.len() as u64]) {
            entry.key = [stir(entry.key[0], word), stir(word, entry.key[1])];
        }
        self.has_repeated |= self.path.contains(&entry.key[0]);
        Ok(self
            .bucket(entry.key)
            .iter()
            .copied()
            .find(|known| known.key == entry.key)
            .unwrap_or(entry))
    }

    fn play(&mut self, frame: &E::Frame, turn: &Turn, number: u32) -> Result<()> {
        self.ticks += 1;
        if self.ticks > self.most_ticks {
            return Err(self.give_up(format!("it is not decided after {} ticks", self.most_ticks)));
        } else if self.ticks.is_multiple_of(REPORTED) {
            self.game.report(REPORTED);
            self.game.go_on()?;
            self.game.keep(
                &mut self.engine,
                size_of_val(&self.table[..]) + self.survey.memory() + 32 * self.history.len(),
            )?;
        }
        self.engine.restore(frame);
        turn.combination(number, &mut self.picks);
        self.engine.apply(turn, &self.picks)
    }

    /// Answers the question for the engine's position, as far as so many ticks can.
    fn search(&mut self, depth: u16) -> Result<Sure> {
        let mut turn = self.spare.pop().unwrap_or_default();
        let (mut entry, before) = (self.glance(&mut turn)?, self.ticks);
        if !self.is_yes(entry.sure, depth) && !self.is_no(&entry, depth) {
            let is_new = self.path.insert(entry.key[0]);
            self.try_moves(&turn, &mut entry, depth)?;
            if is_new {
                self.path.remove(&entry.key[0]);
            }
            if !self.is_yes(entry.sure, depth) {
                (entry.question, entry.depth) = (self.question, depth);
            }
            entry.work = entry.work.max((self.ticks - before).max(1).ilog2() as u8);
            // One place keeps what took long, and the other what came last.
            let [costly, latest] = self.bucket(entry.key);
            if costly.key == entry.key {
                *costly = entry;
            } else {
                *latest = if entry.work >= costly.work {
                    std::mem::replace(costly, entry)
                } else {
                    entry
                };
            }
        }
        self.spare.push(turn);
        Ok(entry.sure)
    }

    fn try_moves(&mut self, turn: &Turn, entry: &mut Entry, depth: u16) -> Result<()> {
        let (side, frame) = (self.side_of(turn)?, self.engine.frame()?);
        let mover = turn.choosers.iter().find(|chooser| chooser.options.len() > 1);
        let name = |number: u32| {
            mover.map(|it| (it.who, turn.options[it.options.start + number as usize]))
        };
        let mut open =
            Vec::from_iter((0..mover.map_or(1, |it| it.options.len() as u32)).map(|number| {
                (
                    number == entry.best,
                    name(number).and_then(|it| self.history.get(&it)).copied().unwrap_or(0),
                    number,
                )
            }));
        open.sort_unstable_by_key(|&(is_best, history, number)| {
            std::cmp::Reverse((is_best, history, !number))
        });
        let mut least = (f64::INFINITY, 0);
        // A first look at every move finds one that ends the game or is known, before any is searched.
        for is_glance in [true, false].into_iter().skip(usize::from(open.len() == 1)) {
            for (is_best, history, number) in std::mem::take(&mut open) {
                self.play(&frame, turn, number)?;
                let after = if is_glance {
                    let mut next = self.spare.pop().unwrap_or_default();
                    let known = self.glance(&mut next)?;
                    self.spare.push(next);
                    if !self.is_yes(known.sure, depth - 1) && !self.is_no(&known, depth - 1) {
                        open.push((is_best, history, number));
                        continue;
                    }
                    known.sure
                } else {
                    self.search(depth - 1)?
                };
                entry.sure.improve(side, after.before(side));
                least =
                    (least.0.min(after.scores[1 - side]), least.1.max(after.before(1 - side).1));
                if self.is_yes(after, depth - 1) == (side == self.side) {
                    entry.best = number;
                    if let Some(name) = name(number).filter(|_| !is_glance) {
                        *self.history.entry(name).or_default() += u64::from(depth).pow(2);
                    }
                    if mover.is_none() {
                        entry.sure.improve(1 - side, least);
                    }
                    return Ok(());
                }
            }
        }
        entry.sure.improve(1 - side, least);
        Ok(())
    }
}
