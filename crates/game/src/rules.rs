//! The rule engine as a player of games: it reads the relations that make a program one.

use super::engine::{Chooser, Engine, Token, Turn};
use crate::lang::drive::{Frame, Id, Layout, Stepper, Unfired, Word};
use crate::lang::{Program, World};
use crate::{Diagnostic, Error, Result, Source, Value};
use std::sync::Arc;

/// A name that means something here, with its arity and a rule that shows its use.
type Name = (&'static str, usize, &'static str);

const LEGAL: Name = ("legal", 2, "legal[n](Who, Move) :- …");
const CHANCE: Name = ("chance", 3, "chance[n](Die, Outcome, Weight) :- …");
const DOES: Name = ("does", 2, "at[n](Room) :- does[n](_, go(Room)).");
const OVER: Name = ("over", 0, "over[n] :- …");
const SCORE: Name = ("score", 2, "score[n](Who, Points) :- …");
const PREFER: Name = ("prefer", 3, "prefer[n](Who, Move, Weight) :- …");
const SHOW: Name = ("show", 3, "show[n](X, Y, Text) :- …");

/// The relations that make a program a game.
#[derive(Clone, Copy)]
pub(super) struct Names {
    pub does: Id,
    pub legal: Option<Id>,
    pub chance: Option<Id>,
    pub over: Option<Id>,
    pub score: Option<Id>,
    pub prefer: Option<Id>,
    pub show: Option<Id>,
    pub settle: Option<Id>,
}

impl Names {
    /// Fails with all that keeps the program from being a game.
    pub fn of(program: &Program, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let mut found = Vec::new();
        let [legal, chance, does, over, score] =
            [LEGAL, CHANCE, DOES, OVER, SCORE].map(|name| find(program, name, &mut found));
        // These two are common words, and a game does without them.
        let [prefer, show] = [PREFER, SHOW].map(|name| find(program, name, &mut Vec::new()));
        let defined = |id: Option<Id>| id.is_some_and(|id| program.first_clause(id).is_some());
        if found.iter().all(Diagnostic::is_warning) {
            if !defined(legal) && !defined(chance) {
                let error = Diagnostic::error("this is not a game: no rule says what is `legal`");
                found.push(error.help(format!("add the moves, as in `{}`", LEGAL.2)));
            } else if does.is_none() {
                let error = Diagnostic::error("no rule reads `does`, so moves change nothing");
                found.push(error.help(format!("say what a move does, as in `{}`", DOES.2)));
            }
        }
        if let Some((source, span)) = does.and_then(|id| program.first_clause(id)) {
            let error = source.error(span, "`does` comes from the players, not from the rules");
            found.push(error.help_host("to replay a play, use `Game::replay`"));
        }
        warnings.extend(Error::check(found)?);
        let (does, settle) = (does.expect("it was checked"), program.settling());
        Ok(Self { does, legal, chance, over, score, prefer, show, settle })
    }
}

/// The relation for a name. One that is nearly it is a mistake, or at least suspect.
fn find(program: &Program, (name, arity, usage): Name, found: &mut Vec<Diagnostic>) -> Option<Id> {
    let about = |id, diagnostic: Diagnostic| match program.first_use(id) {
        Some((source, span)) => diagnostic.at(source, span),
        None => diagnostic,
    };
    let Some((id, relation)) = program.find(name, arity) else {
        let other = program.relations().find(|other| other.name() == name && other.is_timed())?;
        let message = format!("a game reads `{name}/{arity}`, so `{other}` means nothing to it");
        let warning = Diagnostic::warning(message).help(format!("write it as in `{usage}`"));
        found.push(about(program.find(name, other.arity())?.0, warning));
        return None;
    };
    let fault = match () {
        () if program.is_called(id) => "cannot have a mode",
        () if name == "does" && relation.is_state() => "cannot be state",
        () if !relation.is_timed() => "needs a tick",
        () => return Some(id),
    };
    let error = Diagnostic::error(format!("in a game, `{relation}` {fault}"));
    found.push(about(id, error.help(format!("write it as in `{usage}`"))));
    None
}

/// A game at one position, played by its rules.
#[derive(Clone)]
pub(super) struct Rules {
    pub stepper: Stepper,
    program: Program,
    names: Names,
    pub goal: Option<Id>,
    is_seeded: bool,
    pub unfired: Unfired,
    /// A seed whose start is known to fail, so that no limit is run into twice.
    pub failed_start: Option<(u64, Error)>,
    words: Vec<Word>,
}

impl Rules {
    pub fn new(mut world: World, names: Names, goal: Option<&Source>) -> Result<Self> {
        let Names { does, legal, chance, over, score, settle, .. } = names;
        let observed: Vec<_> = [legal, chance, over, score, settle].into_iter().flatten().collect();
        let layout = Layout::new(&mut world, does, &observed, goal)?;
        let (program, goal, is_seeded) =
            (world.program().clone(), layout.goal(), layout.is_seeded());
        let mut stepper = Stepper::new(Arc::new(layout), Arc::new(world));
        stepper.set_playtest(true);
        Ok(Self {
            program,
            names,
            goal,
            is_seeded,
            unfired: Unfired::default(),
            failed_start: None,
            words: Vec::new(),
            stepper,
        })
    }

    /// Whether the rules use `random/3` or its like.
    pub fn is_seeded(&self) -> bool {
        self.is_seeded
    }

    /// The rows of `show`, sorted.
    pub fn shown(&mut self) -> Result<Vec<[Value; 3]>> {
        self.read::<3>(self.names.show)?;
        Ok(self.rows().iter().map(|row| row.map(|word| self.stepper.value(word))).collect())
    }

    pub fn carried(&self) -> Vec<Value> {
        self.stepper.carried()
    }

    /// Reads a relation's rows, and sorts them.
    fn read<const N: usize>(&mut self, id: Option<Id>) -> Result<()> {
        self.words.clear();
        id.map_or(Ok(()), |id| self.stepper.rows(id, &mut self.words))?;
        self.words.as_chunks_mut::<N>().0.sort_unstable_by(|a, b| self.stepper.compare(a, b));
        Ok(())
    }

    fn rows<const N: usize>(&self) -> &[[Word; N]] {
        self.words.as_chunks().0
    }

    /// An error about the facts that a relation has now.
    fn mistake(&self, id: Option<Id>, message: String, fix: &str) -> Error {
        let error = Diagnostic::error(format!("{message} at tick {}", self.tick())).help(fix);
        match id.and_then(|id| self.program.first_clause(id)) {
            Some((source, span)) => error.at(source, span).into(),
            None => error.into(),
        }
    }

    fn weight(&self, id: Option<Id>, row: &[Word; 3]) -> Result<f64> {
        self.stepper.number(row[2]).filter(|&weight| weight >= 0.0).ok_or_else(|| {
            let [who, option, weight] = row.map(|word| self.stepper.value(word));
            let message = format!("`{option}` of `{who}` has the weight `{weight}`");
            self.mistake(id, message, "a weight is a number from 0 up; bound it with `max(0, W)`")
        })
    }

    fn add_dice(&mut self, turn: &mut Turn) -> Result<()> {
        let (id, players) = (self.names.chance, turn.choosers.len());
        self.read::<3>(id)?;
        if let Some([a, b]) = self.rows::<3>().array_windows().find(|[a, b]| a[..2] == b[..2]) {
            let ([die, outcome, a], b) =
                (a.map(|w| self.stepper.value(w)), self.stepper.value(b[2]));
            let message = format!("`{outcome}` of `{die}` has two weights, `{a}` and `{b}`,");
            return Err(self.mistake(id, message, "give each outcome one, such as their `sum`"));
        }
        for row in self.rows::<3>() {
            if turn.choosers[..players].iter().any(|player| player.who == token(row[0])) {
                let message = format!("`{}` is a player and a die", self.stepper.value(row[0]));
                return Err(self.mistake(id, message, "give the die a name of its own"));
            }
            let weight = self.weight(id, row)?;
            if weight > 0.0 {
                offer(turn, row[0], row[1], true, weight);
            }
        }
        Ok(())
    }
}

fn token(word: Word) -> Token {
    Token(word.0)
}

/// Adds an option, for the last chooser or for a new one.
fn offer(turn: &mut Turn, who: Word, option: Word, is_die: bool, weight: f64) {
    let (who, at) = (token(who), turn.options.len());
    match turn.choosers.last_mut().filter(|last| last.who == who) {
        Some(last) => last.options.end += 1,
        None => turn.choosers.push(Chooser { who, is_die, options: at..at + 1 }),
    }
    turn.options.push(token(option));
    turn.weights.push(weight);
}

impl Engine for Rules {
    type Frame = Frame;

    fn start(&mut self, seed: u64) -> Result<()> {
        match &self.failed_start {
            Some((used, error)) if *used == seed || !self.is_seeded => Err(error.clone()),
            _ => self.stepper.start(seed),
        }
    }

    fn reseed(&mut self, seed: u64) {
        self.stepper.reseed(seed);
    }

    fn tick(&self) -> u64 {
        self.stepper.tick()
    }

    fn turn(&mut self, turn: &mut Turn) -> Result<()> {
        turn.choosers.clear();
        turn.options.clear();
        turn.weights.clear();
        turn.over = self.names.over.map_or(Ok(false), |id| self.stepper.holds(id))?;
        let settle = self.names.settle.filter(|_| !turn.over);
        turn.settles = settle.map_or(Ok(false), |id| self.stepper.holds(id))?;
        if turn.over {
            return Ok(());
        }
        self.read::<2>(self.names.legal.filter(|_| !turn.settles))?;
        self.rows().iter().for_each(|&[who, option]| offer(turn, who, option, false, 1.0));
        self.add_dice(turn)
    }

    fn prefer(&mut self, turn: &mut Turn) -> Result<()> {
        self.read::<3>(self.names.prefer)?;
        let players = turn.choosers.iter().filter(|chooser| !chooser.is_die);
        let moves = players.flat_map(|player| player.options.clone().map(|at| (player.who, at)));
        let mut rows = self.rows::<3>();
        for (who, at) in moves {
            let key = [Word(who.0), Word(turn.options[at].0)];
            rows =
                &rows[rows.partition_point(|row| self.stepper.compare(&row[..2], &key).is_lt())..];
            let own = rows.iter().take_while(|row| row[..2] == key);
            let sum = own.map(|row| self.weight(self.names.prefer, row)).sum::<Result<f64>>()?;
            turn.weights[at] = sum.min(f64::MAX);
        }
        Ok(())
    }

    fn scores(&mut self, scores: &mut Vec<(Token, f64)>) -> Result<()> {
        self.read::<2>(self.names.score)?;
        scores.clear();
        let show = |word| self.stepper.value(word);
        for &[who, score] in self.rows() {
            let Some(number) = self.stepper.number(score) else {
                let message = format!("`{}` has the score `{}`", show(who), show(score));
                let fix = "a score is a number, such as 1 for a win and 0 for a loss";
                return Err(self.mistake(self.names.score, message, fix));
            };
            match scores.last().filter(|last| last.0 == token(who)) {
                Some(&(_, other)) if other == number => {}
                Some(&(_, other)) => {
                    let message = format!("`{}` has two scores, {other} and {number},", show(who));
                    let fix =
                        "make the rules exclude each other, or combine them with `sum` or `max`";
                    return Err(self.mistake(self.names.score, message, fix));
                }
                None => scores.push((token(who), number)),
            }
        }
        Ok(())
    }

    fn goal(&mut self) -> Result<Option<bool>> {
        self.goal.map(|id| self.stepper.holds(id)).transpose()
    }

    fn value(&self, token: Token) -> Value {
        self.stepper.value(Word(token.0))
    }

    fn advance(&mut self, turn: &Turn, picks: &[usize]) -> Result<()> {
        self.words.clear();
        self.words.extend(turn.done(picks).flat_map(|(who, option)| [Word(who.0), Word(option.0)]));
        self.stepper.advance(&self.words)
    }

    fn confirm(&mut self) -> Result<()> {
        self.stepper.confirm()
    }

    fn frame(&mut self) -> Result<Frame> {
        self.stepper.prepare().map(|()| self.stepper.frame())
    }

    fn restore(&mut self, frame: &Frame) {
        self.stepper.restore(frame);
    }

    fn pack(&mut self, bytes: &mut Vec<u8>) {
        self.stepper.pack(bytes);
    }

    fn unpack(&mut self, bytes: &[u8], tick: u64) {
        self.stepper.unpack(bytes, tick);
    }

    fn watch(&mut self) -> Result<()> {
        self.stepper.watch().map(|unfired| self.unfired = unfired)
    }

    fn notice(&mut self, new: bool) -> Result<()> {
        self.stepper.notice(&mut self.unfired, new)
    }

    fn unused(&self) -> Vec<String> {
        self.stepper.places(&self.unfired)
    }

    fn memory(&self) -> usize {
        self.stepper.growth() + self.stepper.dictionary_bytes()
    }

    fn reserve(&mut self, bytes: u64) {
        self.stepper.reserve(bytes);
    }

    fn forget(&mut self) {
        self.stepper.forget();
    }

    fn stop_listening(&mut self) {
        self.stepper.stop_listening();
    }

    fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.stepper.take_warnings()
    }
}
