//! Compiled ticks as a player of games: it reads the relations that make a program one.

use super::engine::{Engine, SCRIPT};
use super::names::Names;
use super::state::{Chooser, State, Token, Turn};
use crate::lang::compiled::{Compiler, Frame, Reader, Ticker, Unfired};
use crate::lang::drive::{Id, Layout, Word};
use crate::lang::gdl::Flaw;
use crate::lang::{Program, World};
use crate::{Diagnostic, Error, Result, Source, Value};
use std::sync::Arc;

/// Among more moves than this, one is found by its order and not by looking at each.
const FEW_MOVES: usize = 128;

cfg_select! {
    all(feature = "native", any(target_arch = "x86_64", target_arch = "aarch64"), not(target_os = "ios")) => {
        const COMPILER: Option<Compiler> = Some(ludolog_native::compile);
    }
    _ => {
        const COMPILER: Option<Compiler> = None;
    }
}

/// The groups of relations that are derived together.
const TURN: usize = 0;
const PREFER: usize = 1;
const SCORE: usize = 2;
const SHOW: usize = 3;
const GOAL: usize = 4;
const SEES: usize = 5;
const SHOW_TO: usize = 6;

#[derive(Clone)]
struct Readers {
    over: Option<Reader>,
    chance: Option<Reader>,
    settle: Option<Reader>,
    legal: Option<Reader>,
    prefer: Option<Reader>,
    score: Option<Reader>,
    show: Option<Reader>,
    goal: Option<Reader>,
    sees: Option<Reader>,
    show_to: Option<Reader>,
}

/// A game at one position, played by its rules.
#[derive(Clone)]
pub(super) struct Rules {
    pub ticker: Ticker,
    program: Program,
    names: Names,
    readers: Readers,
    pub goal: Option<Id>,
    is_seeded: bool,
    /// Whether a role in GDL has had the mean of several goals, as in some public games.
    has_several_goals: bool,
    pub unfired: Unfired,
    /// A seed whose start is known to fail, so that no limit is run into twice.
    pub failed_start: Option<(u64, Error)>,
    /// The dice as they were last read, if that went well.
    dice: Option<Box<Turn>>,
    words: Vec<Word>,
    /// The further relations that it has been asked to read.
    extras: Vec<Extra>,
}

/// A relation that means nothing to a game, and that some work reads.
#[derive(Clone, Copy)]
pub(super) struct Extra {
    pub id: Id,
    pub group: usize,
    pub reader: Reader,
}

impl Rules {
    /// One for a playtest.
    pub fn new(world: World, names: Names, goal: Option<&Source>) -> Result<Self> {
        Self::observing(world, names, goal, None)
    }

    /// One whose positions are also told apart by one more relation.
    pub fn observing(
        mut world: World,
        names: Names,
        goal: Option<&Source>,
        more: Option<Id>,
    ) -> Result<Self> {
        let Names { does, legal, chance, over, score, settle, prefer, show, sees, show_to, .. } =
            names;
        let observed =
            Vec::from_iter([legal, chance, over, score, settle, more].into_iter().flatten());
        let layout = Layout::new(&mut world, does, &observed, goal)?;
        let (program, goal, is_seeded) =
            (world.program().clone(), layout.goal(), layout.is_seeded());
        let turn = [(over, true), (chance, false), (settle, true), (legal, false)];
        let mut groups =
            vec![Vec::from_iter(turn.into_iter().filter_map(|it| Some((it.0?, it.1))))];
        let alone = [prefer, score, show, goal, sees, show_to];
        groups.extend(alone.map(|id| Vec::from_iter(id.map(|id| (id, false)))));
        let mut ticker = Ticker::new(Arc::new(layout), Arc::new(world), &groups);
        let [over, chance, settle, legal, prefer, score, show, holds, sees, show_to] =
            [over, chance, settle, legal, prefer, score, show, goal, sees, show_to]
                .map(|id| id.map(|id| ticker.reader(id)));
        let readers = Readers {
            over,
            chance,
            settle,
            legal,
            prefer,
            score,
            show,
            goal: holds,
            sees,
            show_to,
        };
        ticker.set_playtest(true);
        ticker.set_compiler(COMPILER, false);
        let (unfired, dice, words, extras) = Default::default();
        Ok(Self {
            ticker,
            program,
            names,
            readers,
            goal,
            is_seeded,
            has_several_goals: false,
            unfired,
            failed_start: None,
            dice,
            words,
            extras,
        })
    }

    /// One for a game that people are playing. That goes on as its world would, and without a pause.
    pub fn live(mut self) -> Self {
        self.ticker.set_playtest(false);
        self.ticker.set_compiler(COMPILER, cfg!(feature = "threads"));
        self
    }

    /// Frees the values that only other frames and tokens hold. It is then at no position.
    pub fn reclaim<'f>(
        &mut self,
        frames: impl Iterator<Item = &'f Frame>,
        tokens: impl Iterator<Item = Token>,
    ) -> Result<()> {
        self.dice = None;
        self.ticker.reclaim(frames, tokens.map(|token| Word(token.0)))
    }

    /// Whether the rules use `random/3` or its like.
    pub fn is_seeded(&self) -> bool {
        self.is_seeded
    }

    /// The rows of `show`, sorted.
    pub fn shown(&mut self) -> Result<Vec<[Value; 3]>> {
        self.ticker.derive(SHOW)?;
        self.read(self.readers.show);
        Ok(self
            .rows(self.readers.show)
            .iter()
            .map(|row| row.map(|word| self.ticker.value(word)))
            .collect())
    }

    /// The rows of `show/4` for one player, sorted.
    pub fn shown_to(&mut self, who: &Value) -> Result<Vec<[Value; 3]>> {
        self.ticker.derive(SHOW_TO)?;
        self.read(self.readers.show_to);
        let rows = self.rows::<4>(self.readers.show_to).iter();
        let own = rows.filter(|row| self.ticker.value(row[0]) == *who);
        Ok(own.map(|&[_, x, y, text]| [x, y, text].map(|word| self.ticker.value(word))).collect())
    }

    pub fn is_hidden(&self) -> bool {
        self.names.is_hidden
    }

    /// Sets `sees` to who is told what in this tick, in no order.
    #[inline]
    pub fn sees(&mut self, sees: &mut Vec<(Token, Token)>) -> Result<()> {
        sees.clear();
        if let Some(reader) = self.readers.sees {
            self.ticker.derive(SEES)?;
            let [who, what] = [0, 1].map(|column| self.ticker.column(reader, column).map(token));
            sees.extend(who.zip(what));
        }
        Ok(())
    }

    /// Whether `prefer` tells positions apart that nothing else does.
    pub fn stores_prefer(&self) -> bool {
        self.names.prefer.is_some_and(|id| self.ticker.stores(id))
    }

    /// Fails if `prefer` has a fault in this tick.
    pub fn try_prefer(&mut self) -> Result<()> {
        self.ticker.derive(PREFER)
    }

    /// Makes a relation readable. The first time, that makes all frames void.
    pub fn read_also(&mut self, id: Id) -> Result<Extra> {
        if let Some(&known) = self.extras.iter().find(|extra| extra.id == id) {
            return Ok(known);
        }
        let extra = self.read_apart(id)?;
        Ok(*self.extras.push_mut(extra))
    }

    /// The same for a caller that has to hear of each change itself. It always makes frames void.
    pub fn read_apart(&mut self, id: Id) -> Result<Extra> {
        let group = self.ticker.read_also(id)?;
        self.dice = None;
        Ok(Extra { id, group, reader: self.ticker.last_reader() })
    }

    /// Reads a relation of players and numbers as [`State::scores`] does `score`.
    pub fn estimates(&mut self, extra: Extra, scores: &mut Vec<(Token, f64)>) -> Result<()> {
        self.ticker.derive(extra.group)?;
        self.read_scores(Some(extra.id), Some(extra.reader), "estimate", scores)
    }

    /// The sum of the last column of a relation, which holds costs.
    pub fn cost(&mut self, extra: Extra) -> Result<f64> {
        self.ticker.derive(extra.group)?;
        self.words.clear();
        self.words.extend(self.ticker.last_words(extra.reader));
        // Floats are summed in the total order.
        self.words.sort_unstable_by(|&a, &b| self.ticker.compare(a, b));
        self.words.iter().try_fold(0.0, |sum, &word| {
            let amount = self.ticker.number(word).filter(|&amount| amount >= 0.0);
            amount.map(|amount| sum + amount).ok_or_else(|| {
                let message = format!("the cost is `{}`", self.ticker.value(word));
                self.mistake(Some(extra.id), message, "a cost is a number from 0 up")
            })
        })
    }

    #[inline]
    fn read_scores(
        &mut self,
        id: Option<Id>,
        reader: Option<Reader>,
        noun: &str,
        scores: &mut Vec<(Token, f64)>,
    ) -> Result<()> {
        self.read(reader);
        scores.clear();
        let (show, mut has_several) = (|word| self.ticker.value(word), false);
        for own in self.rows::<2>(reader).chunk_by(|a, b| a[0] == b[0]) {
            let (who, mut sum) = (own[0][0], 0.0);
            let number = |word| {
                self.ticker.number(word).ok_or_else(|| {
                    let message = format!("`{}` has the {noun} `{}`", show(who), show(word));
                    let fix =
                        format!("each {noun} is a number, such as 1 for a win and 0 for a loss");
                    self.mistake(id, message, &fix)
                })
            };
            let first = number(own[0][1])?;
            for row in &own[1..] {
                let other = number(row[1])?;
                if other != first && !(self.names.is_gdl && id == self.names.score) {
                    let message = format!("`{}` has two {noun}s, {first} and {other},", show(who));
                    let fix =
                        "make the rules exclude each other, or combine them with `sum` or `max`";
                    return Err(self.mistake(id, message, fix));
                }
                sum += other - first;
            }
            has_several |= sum != 0.0;
            scores.push((
                token(who),
                if sum == 0.0 { first } else { first + sum / own.len() as f64 },
            ));
        }
        self.has_several_goals |= has_several;
        Ok(())
    }

    /// Reads a relation that has been derived, and says whether it may have changed.
    #[inline(always)]
    fn read(&mut self, reader: Option<Reader>) -> bool {
        reader.is_some_and(|reader| self.ticker.read(reader))
    }

    /// Its rows then, sorted.
    #[inline(always)]
    fn rows<const N: usize>(&self, reader: Option<Reader>) -> &[[Word; N]] {
        reader.map_or(&[], |reader| self.ticker.rows(reader).as_chunks().0)
    }

    #[inline(always)]
    fn holds(&self, reader: Option<Reader>) -> bool {
        reader.is_some_and(|reader| self.ticker.holds(reader))
    }

    /// An error about the facts that a relation has now.
    #[cold]
    pub fn mistake(&self, id: Option<Id>, message: String, fix: &str) -> Error {
        let error = Diagnostic::error(format!("{message} at tick {}", self.tick())).help(fix);
        match id.and_then(|id| self.program.first_clause(id)) {
            Some((source, span)) => error.at(source, span).into(),
            None => error.into(),
        }
    }

    #[inline]
    fn weight(&self, id: Option<Id>, row: &[Word; 3]) -> Result<f64> {
        self.ticker.number(row[2]).filter(|&weight| weight >= 0.0).ok_or_else(|| {
            let [who, option, weight] = row.map(|word| self.ticker.value(word));
            let message = format!("`{option}` of `{who}` has the weight `{weight}`");
            self.mistake(id, message, "a weight is a number from 0 up; bound it with `max(0, W)`")
        })
    }

    /// Makes `dice` of the rows of `chance`.
    fn read_dice(&self, dice: &mut Turn) -> Result<()> {
        let (id, rows) = (self.names.chance, self.rows::<3>(self.readers.chance));
        if let Some([a, b]) = rows.array_windows().find(|[a, b]| a[..2] == b[..2]) {
            let ([die, outcome, a], b) = (a.map(|w| self.ticker.value(w)), self.ticker.value(b[2]));
            let message = format!("`{outcome}` of `{die}` has two weights, `{a}` and `{b}`,");
            return Err(self.mistake(id, message, "give each outcome one, such as their `sum`"));
        }
        dice.clear();
        for row in rows {
            dice.weights.push(self.weight(id, row)?);
        }
        if dice.weights.contains(&0.0) {
            let possible = rows.iter().zip(&dice.weights).filter(|it| *it.1 > 0.0).map(|it| *it.0);
            let possible = Vec::from_iter(possible);
            dice.weights.retain(|&weight| weight > 0.0);
            offer(dice, &possible);
        } else {
            offer(dice, rows);
        }
        Ok(())
    }

    fn add_dice(&mut self, turn: &mut Turn) -> Result<()> {
        let id = self.names.chance;
        if self.read(self.readers.chance) || self.dice.is_none() {
            let mut dice = self.dice.take().unwrap_or_default();
            self.read_dice(&mut dice)?;
            self.dice = Some(dice);
        }
        for player in &turn.choosers {
            let rows = self.rows::<3>(self.readers.chance);
            let is_one_die = rows[0][0] == rows[rows.len() - 1][0];
            if rows[..if is_one_die { 1 } else { rows.len() }]
                .iter()
                .any(|row| token(row[0]) == player.who)
            {
                let message = format!("`{}` is a player and a die", self.value(player.who));
                return Err(self.mistake(id, message, "give the die a name of its own"));
            }
        }
        let (dice, first) = (self.dice.as_ref().expect("they were read"), turn.options.len());
        for die in &dice.choosers {
            turn.choosers.push(Chooser {
                options: first + die.options.start..first + die.options.end,
                ..*die
            });
        }
        turn.options.extend_from_slice(&dice.options);
        turn.weights.extend_from_slice(&dice.weights);
        Ok(())
    }
}

fn token(word: Word) -> Token {
    Token(word.0)
}

/// Adds the choosers and the options of some sorted rows, which are dice if they have weights.
#[inline]
fn offer<const N: usize>(turn: &mut Turn, rows: &[[Word; N]]) {
    let mut start = turn.options.len();
    turn.options.extend(rows.iter().map(|row| token(row[1])));
    let mut add = |own: &[[Word; N]]| {
        let options = start..start + own.len();
        start = options.end;
        turn.choosers.push(Chooser { who: token(own[0][0]), is_die: N > 2, options });
    };
    match rows {
        [first, .., last] if first[0] == last[0] => add(rows),
        _ => rows.chunk_by(|a, b| a[0] == b[0]).for_each(add),
    }
}

impl State for Rules {
    type Frame = Frame;

    fn tick(&self) -> u64 {
        self.ticker.tick()
    }

    #[inline]
    fn turn(&mut self, turn: &mut Turn) -> Result<()> {
        turn.clear();
        self.ticker.derive(TURN)?;
        turn.over = self.holds(self.readers.over);
        if turn.over {
            return Ok(());
        }
        turn.settles = self.holds(self.readers.settle);
        if !turn.settles {
            self.read(self.readers.legal);
            offer(turn, self.rows::<2>(self.readers.legal));
            turn.weights.resize(turn.options.len(), 1.0);
        }
        if self.holds(self.readers.chance) { self.add_dice(turn) } else { Ok(()) }
    }

    #[inline]
    fn apply(&mut self, turn: &Turn, picks: &[usize]) -> Result<()> {
        self.advance(turn, picks)?;
        self.confirm()
    }

    fn scores(&mut self, scores: &mut Vec<(Token, f64)>) -> Result<()> {
        let (id, reader) = (self.names.score, self.readers.score);
        self.ticker.derive(SCORE)?;
        self.read_scores(id, reader, "score", scores)
    }

    fn key(&mut self, bytes: &mut Vec<u8>) {
        self.ticker.pack(bytes);
    }

    fn value(&self, token: Token) -> Value {
        self.ticker.value(Word(token.0))
    }

    fn frame(&mut self) -> Result<Frame> {
        self.ticker.frame()
    }

    fn restore(&mut self, frame: &Frame) {
        self.ticker.restore(frame);
    }
}

impl Engine for Rules {
    fn start(&mut self, seed: u64) -> Result<()> {
        match &self.failed_start {
            Some((used, error)) if *used == seed || !self.is_seeded => Err(error.clone()),
            _ => self.ticker.start(seed),
        }
    }

    fn prefer(&mut self, turn: &mut Turn) -> Result<()> {
        let (id, reader) = (self.names.prefer, self.readers.prefer);
        self.ticker.derive(PREFER)?;
        self.read(reader);
        for player in turn.choosers.iter().filter(|chooser| !chooser.is_die) {
            let moves = &turn.options[player.options.clone()];
            let weights = &mut turn.weights[player.options.clone()];
            weights.fill(0.0);
            for row in self.rows::<3>(reader).iter().filter(|row| token(row[0]) == player.who) {
                let found = match moves.len() <= FEW_MOVES {
                    true => moves.iter().position(|&option| option == token(row[1])),
                    false => {
                        moves.binary_search_by(|it| self.ticker.compare(Word(it.0), row[1])).ok()
                    }
                };
                if let Some(at) = found {
                    weights[at] = (weights[at] + self.weight(id, row)?).min(f64::MAX);
                }
            }
        }
        Ok(())
    }

    fn parts(&mut self, prefer: bool) -> Result<Vec<(String, Vec<Vec<Value>>)>> {
        let mut parts = self.ticker.parts(self.names.prefer);
        if prefer && self.names.prefer.is_some() {
            self.ticker.derive(PREFER)?;
            self.read(self.readers.prefer);
            let rows = self.rows::<3>(self.readers.prefer).iter();
            parts.push((
                SCRIPT.into(),
                rows.map(|row| row.map(|it| self.ticker.value(it)).into()).collect(),
            ));
        }
        Ok(parts)
    }

    fn goal(&mut self) -> Result<Option<bool>> {
        self.readers
            .goal
            .map(|reader| self.ticker.derive(GOAL).map(|()| self.ticker.holds(reader)))
            .transpose()
    }

    #[inline]
    fn advance(&mut self, turn: &Turn, picks: &[usize]) -> Result<()> {
        self.words.clear();
        turn.done(picks).for_each(|(who, option)| self.words.extend([Word(who.0), Word(option.0)]));
        self.ticker.advance(&self.words)
    }

    #[inline]
    fn confirm(&mut self) -> Result<()> {
        self.ticker.confirm()
    }

    fn unpack(&mut self, bytes: &[u8], tick: u64) {
        self.ticker.unpack(bytes, tick);
    }

    fn watch(&mut self) -> Result<()> {
        self.ticker.watch().map(|unfired| self.unfired = unfired)
    }

    fn notice(&mut self, new: bool) -> Result<()> {
        self.ticker.notice(&mut self.unfired, new)
    }

    fn unused(&self) -> Vec<String> {
        self.unfired.places()
    }

    #[inline]
    fn memory(&self) -> usize {
        self.ticker.bytes()
    }

    #[inline]
    fn reserve(&mut self, bytes: u64) {
        self.ticker.reserve(bytes);
    }

    fn stop_listening(&mut self) {
        self.ticker.stop_listening();
    }

    fn take_warnings(&mut self) -> Vec<Diagnostic> {
        let mut warnings = self.ticker.take_warnings();
        if std::mem::take(&mut self.has_several_goals) {
            warnings.push(Flaw::Goals.warning());
        }
        warnings
    }
}
