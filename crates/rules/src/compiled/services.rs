//! What instructions ask for when values have to be made or looked into, and the state that they run on.
//!
//! Invariant: between two services, the table of parts has a row for every word that has an entry.

use super::bulk::Given;
use super::code::{Code, FIRST_PATTERN, FLOAT, FUEL, OTHER, SYMBOL, Slot, TableId};
use super::memory::{Memory, Removals};
use super::profile::Profile;
use super::schedule::Schedule;
use crate::drive::Layout;
use crate::eval::Spent;
use crate::eval::meaning::{self, Workspace};
use crate::eval::{Flow, Stop, arithmetic};
use crate::host::Argument;
use crate::rule::{Callee, Comparison, Expr, Shape};
use crate::settings::Settings;
use crate::store::{Keys, Made, Values, View, Word};
use crate::vocabulary::Function;
use crate::{Error, World};
use std::sync::Arc;

/// The bulk engine judges whether a text of more bytes fits.
const LONG_TEXT: u64 = 1 << 20;
/// Remembered answers are dropped once they fill so many cells.
const MOST_ANSWER_CELLS: u64 = 1 << 20;

/// Something that [`Op::Serve`](super::Op::Serve) asks for.
pub(super) enum Service {
    /// The value of an expression over the inputs.
    Evaluate(Expr),
    /// Fails unless a comparison holds.
    Compare(Comparison, [Expr; 2]),
    /// Fails unless the first input is before the second in the total order.
    Precedes,
    Build(Shape),
    Template,
    /// `random/3`, for a key of this shape whose parts are all inputs but the last.
    Roll(Shape),
    Ask(Box<Question>),
    /// Begins an aggregate's matches, adds the words of one, and makes the answer of them. Each match
    /// starts with so many words that tell it from the others.
    Begin,
    Gather,
    Fold {
        function: Function,
        keyed: bool,
        identity: usize,
    },
    /// Removes the row that is the input, keeping up at least the index of the key. It gives `[]` if
    /// the removals need ending, and otherwise 0.
    Remove(TableId, Option<usize>),
    /// Ends them, and gives 0.
    EndRemovals(TableId),
    /// Has the bulk engine derive a stratum. It fails with that engine's error.
    Delegate(usize),
}

impl Service {
    /// Whether it takes fuel.
    pub fn burns(&self) -> bool {
        matches!(self, Self::Build(Shape::List) | Self::Template | Self::Ask(_) | Self::Fold { .. })
    }
}

/// A call of a built-in predicate or of the host's.
pub(super) struct Question {
    pub callee: Callee,
    /// Which arguments are the inputs, and which are constants in the rule's text.
    pub known: Box<[bool]>,
    pub written: Box<[bool]>,
    pub tests_text: bool,
    /// The table that gets the answers.
    pub answers: Option<TableId>,
    /// The service gives this argument of an answer, or else any word; or none, without an answer.
    pub result: Option<usize>,
}

/// How a service has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The next instruction follows.
    Holds,
    /// The instruction jumps to its `fail`.
    Fails,
    /// It jumps to its `bail`.
    Bails,
}

/// All that instructions read and never change.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// The instructions.
    pub code: &'a Code,
    pub(super) layout: &'a Layout,
    pub(super) schedule: &'a Schedule,
}

/// All that they change.
#[derive(Clone)]
pub struct Core {
    pub(super) memory: Memory,
    /// Holds the values and the timeless tables, and is the bulk engine. It is never stepped.
    pub(super) world: World,
    pub(super) given: Arc<Given>,
    pub(super) tick: u64,
    /// Why a routine has failed.
    pub(super) error: Option<Error>,
    /// About how many instructions have been interpreted, with the bulk engine's work in those terms.
    pub(super) steps: u64,
    pub(super) profile: Profile,
    pub(super) may_go_native: bool,
    /// For each stratum, how often the bulk engine has been given it straight away.
    pub(super) handed_over: Vec<u8>,
    /// The locals of the routines that wait for themselves.
    pub(super) saved: Vec<u32>,
    /// The matches of the aggregates that are running, and where those of each begin.
    pub(super) gathered: (Vec<Word>, Vec<usize>),
    /// The words that have their rows in the table of parts.
    pub(super) described: Made,
    /// What the bulk engine has used of this tick's limits, if it has run.
    pub(super) spent: Option<Spent>,
    removals: Removals,
    inputs: Vec<Word>,
}

/// The work of a service ends, and the bulk engine takes over.
const GIVES_UP: Stop = Stop::NeedsValues;

impl Workspace for Core {
    #[inline]
    fn values(&self) -> &Values {
        &self.world.values
    }

    fn settings(&self) -> &Settings {
        &self.world.settings
    }

    fn intern(&mut self, view: View) -> Flow<Word> {
        Ok(self.world.values.intern(view)?)
    }

    fn spend(&mut self, rows: usize) -> Flow {
        let left = (self.memory[FUEL] as usize).checked_sub(rows);
        self.memory[FUEL] = left.unwrap_or(0) as u32;
        left.map(drop).ok_or(GIVES_UP)
    }

    fn surcharge(&mut self, _: i64) {}

    fn expect_room(&self, bytes: usize) -> Flow {
        if bytes as u64 > LONG_TEXT.min(self.settings().room() / 64) {
            Err(GIVES_UP)
        } else {
            Ok(())
        }
    }
}

impl Core {
    pub(super) fn new(world: World, given: Arc<Given>) -> Self {
        Self {
            memory: Memory::default(),
            world,
            given,
            tick: 0,
            error: None,
            steps: 0,
            profile: Profile::default(),
            may_go_native: false,
            handed_over: Vec::new(),
            saved: Vec::new(),
            gathered: Default::default(),
            described: Made::default(),
            spent: None,
            removals: Removals::default(),
            inputs: Vec::new(),
        }
    }

    /// The cells. Whatever else is done to this may move them.
    #[inline]
    pub fn cells(&mut self) -> &mut [u32] {
        &mut self.memory.0
    }

    /// Doubles a table's room.
    pub fn grow(&mut self, setup: Setup, table: TableId) {
        self.memory.grow(&setup.code.tables[table as usize]);
    }

    /// Removes a table's rows.
    #[inline]
    pub(super) fn clear(&mut self, setup: Setup, table: TableId) {
        self.memory.clear(&setup.code.tables[table as usize]);
    }

    /// Does the service of this number for the words in some slots, and puts any result in `to`.
    pub fn serve(&mut self, setup: Setup, service: u32, inputs: &[Slot], to: Slot) -> Outcome {
        let mut words = std::mem::take(&mut self.inputs);
        words.clear();
        words.extend(inputs.iter().map(|&slot| Word(self.memory[slot])));
        let result = self.result(setup, &setup.code.services[service as usize], &words);
        self.inputs = words;
        if self.described != self.world.values.made() {
            self.describe(setup.code);
        }
        match result {
            Ok(Some(word)) => {
                self.memory[to] = word.0;
                Outcome::Holds
            }
            Ok(None) => Outcome::Fails,
            Err(_) => Outcome::Bails,
        }
    }

    #[inline]
    fn result(&mut self, setup: Setup, service: &Service, inputs: &[Word]) -> Flow<Option<Word>> {
        let (values, holds) = (&self.world.values, |holds: bool| holds.then_some(Word::ZERO));
        Ok(match *service {
            Service::Evaluate(ref expr) => {
                match arithmetic::integer(expr, inputs).and_then(Word::small) {
                    Some(word) => Some(word),
                    None => {
                        let operand = match arithmetic::real(expr, inputs, values) {
                            Some(float) => arithmetic::Operand::Float(float),
                            None => {
                                arithmetic::evaluate(expr, inputs, values).map_err(|_| GIVES_UP)?
                            }
                        };
                        Some(meaning::word_of(self, operand)?)
                    }
                }
            }
            Service::Compare(comparison, ref sides) => holds(
                arithmetic::compare(comparison, sides.each_ref(), inputs, values)
                    .map_err(|_| GIVES_UP)?,
            ),
            Service::Precedes => holds(values.compare(inputs[0], inputs[1]).is_lt()),
            Service::Build(shape) => {
                Some(meaning::build(self, shape, inputs)?.map_err(|_| GIVES_UP)?)
            }
            Service::Template => Some(meaning::template(self, inputs)?),
            Service::Roll(shape) => {
                let (&count, parts) = inputs.split_last().expect("it has a count");
                let key = match shape {
                    Shape::Compound(name) => View::Compound(name, parts),
                    _ => View::Tuple(parts),
                };
                let bits = meaning::roll(values, self.world.settings.seed, key);
                Some(
                    meaning::random(self, bits, count)?
                        .map_err(|_| GIVES_UP)?
                        .unwrap_or(Word::NONE),
                )
            }
            Service::Ask(ref question) => Some(self.ask(setup.code, question, inputs)?),
            Service::Begin => {
                self.gathered.1.push(self.gathered.0.len());
                holds(true)
            }
            Service::Gather => {
                self.gathered.0.extend_from_slice(inputs);
                holds(true)
            }
            Service::Fold { function, keyed, identity } => {
                Some(self.fold(function, keyed, identity)?)
            }
            Service::Remove(table, key) => {
                let table = &setup.code.tables[table as usize];
                self.memory.remove(table, inputs[0].0, key, &mut self.removals);
                Some(if self.removals.need_ending() { Word::NIL } else { Word::ZERO })
            }
            Service::EndRemovals(table) => {
                let removals = std::mem::take(&mut self.removals);
                self.memory.end_removals(&setup.code.tables[table as usize], removals);
                holds(true)
            }
            Service::Delegate(at) => {
                self.error = self.delegate(setup, at).err();
                holds(self.error.is_none())
            }
        })
    }

    fn fold(&mut self, function: Function, keyed: bool, identity: usize) -> Flow<Word> {
        let (mut all, start) = (std::mem::take(&mut self.gathered.0), self.gathered.1.pop());
        let (start, width) = (start.expect("it has begun"), 1 + usize::from(keyed));
        if identity > 0 {
            let (mut seen, mut kept) = (Keys::new(identity), start);
            for at in (start..all.len()).step_by(identity + width) {
                if seen.insert(&all[at..][..identity]) {
                    all.copy_within(at + identity..at + identity + width, kept);
                    kept += width;
                }
            }
            all.truncate(kept);
        }
        let count = (all.len() - start) / width;
        let answer = meaning::fold(self, function, keyed, &mut all[start..], count, None);
        all.truncate(start);
        self.gathered.0 = all;
        Ok(answer?.map_err(|_| GIVES_UP)?.unwrap_or(Word::NONE))
    }

    fn ask(&mut self, code: &Code, question: &Question, inputs: &[Word]) -> Flow<Word> {
        let (mut inputs, mut found) = (inputs.iter().copied(), Word::NONE);
        let known = question.known.iter().map(|&known| known.then(|| inputs.next()).flatten());
        let known = Vec::from_iter(known.map(|word| word.unwrap_or(Word::NONE)));
        let mut keep = |me: &mut Self, row: &[Word]| {
            if row.iter().zip(&known).all(|(word, known)| [*word, Word::NONE].contains(known)) {
                found = question.result.map_or(Word::ZERO, |at| row[at]);
                let table = question.answers.map(|table| &code.tables[table as usize]);
                if let Some(table) = table.filter(|table| !me.memory.contains(table, row)) {
                    me.memory.append(table, |_, column| row[column].0);
                }
            }
            me.spend(1)
        };
        match &question.callee {
            Callee::Builtin(builtin) => {
                let asked = meaning::answers(
                    self,
                    *builtin,
                    &mut known.clone(),
                    question.tests_text,
                    &mut keep,
                );
                asked?.map_err(|_| GIVES_UP)?;
            }
            Callee::Host(predicate) => {
                let value = |word| (word != Word::NONE).then(|| self.world.values.export(word));
                let argument = |(&word, &written)| Argument { value: value(word), written };
                let arguments = Vec::from_iter(known.iter().zip(&question.written).map(argument));
                let mut row = known.clone();
                let asked = predicate.ask(&arguments, &mut |answer| {
                    // A constant stays as it is written, although an answer may spell it otherwise.
                    for at in (0..row.len()).filter(|&at| known[at] == Word::NONE) {
                        row[at] = self.world.values.import(&answer[at])?;
                    }
                    keep(self, &row).map_err(|_| Error::limit("the bulk engine takes over"))
                });
                asked.map_err(|_| GIVES_UP)?;
            }
            Callee::Rules(_) => unreachable!("rules have routines"),
        }
        Ok(found)
    }

    /// Gives each new word its row in the table of parts.
    pub(super) fn describe(&mut self, code: &Code) {
        let table = &code.tables[code.parts as usize];
        for entry in self.world.values.made_since(self.described) {
            let view = self.world.values.view(Word::of_entry(entry));
            let (shape, parts) = match &view {
                View::Cons(head, tail) => (Some(Shape::List), &[*head, *tail][..]),
                View::Tuple(parts) => (Some(Shape::Tuple), *parts),
                View::Compound(name, parts) => (Some(Shape::Compound(*name)), *parts),
                View::Float(float) => {
                    (None, &[0, 32].map(|by| Word((float.0.to_bits() >> by) as u32))[..])
                }
                _ => (None, &[][..]),
            };
            let pattern = shape
                .and_then(|shape| code.patterns.iter().position(|&it| it == (shape, parts.len())));
            let tag = match (pattern, view) {
                (Some(at), _) => FIRST_PATTERN + at as u32,
                (_, View::Symbol(_)) => SYMBOL,
                (_, View::Float(_)) => FLOAT,
                _ => OTHER,
            };
            let part = |at: usize| parts.get(at).map_or(0, |word| word.0);
            self.memory.put(table, entry, |column| column.checked_sub(1).map_or(tag, part));
        }
        self.described = self.world.values.made();
    }

    /// Forgets the answers that hold for good, if they are very many or the limit on memory is low.
    #[inline]
    pub(super) fn declutter(&mut self, code: &Code) {
        let tables = code.lasting_answers.iter().map(|&table| &code.tables[table as usize]);
        let cells: usize = tables.clone().map(|table| self.memory.span(table).len()).sum();
        // With its buckets and the room that it has outgrown, a cell takes some 32 bytes.
        if cells as u64 > MOST_ANSWER_CELLS.min(self.world.settings.room() / 256) {
            tables.for_each(|table| self.memory.clear(table));
        }
    }
}
