//! Follows a play, and keeps each player's view as one number, its *print*.
//!
//! A print is the sum of the hashes of the view's items, each with its tick, so it depends neither
//! on an engine's tokens nor on the order of rows. Two views share one with a chance of 2^-64.

use crate::draw::stir;
use crate::engine::Engine;
use crate::rules::Rules;
use crate::state::{State, Token, Turn};
use crate::view::{Seen, Told};
use crate::{Result, Value};
use rustc_hash::FxHashMap;

/// The kinds of item.
const DID: u64 = 0;
const SEES: u64 = 1;
const LEGAL: u64 = 2;

/// The hash of a value. `part` hears that of each value within it, and then its own.
pub fn print_parts(value: &Value, part: &mut impl FnMut(u64)) -> u64 {
    let text = |text: &str| text.bytes().fold(2, |print, byte| stir(print, byte.into()));
    let (head, items) = match value {
        Value::Int(int) => (stir(0, *int as u64), &[][..]),
        Value::Float(float) => (stir(1, (float + 0.0).to_bits()), &[][..]),
        Value::Symbol(name) => (text(name), &[][..]),
        Value::List(items) => (3, &items[..]),
        Value::Tuple(items) => (4, &items[..]),
        Value::Compound(name, items) => (!text(name), &items[..]),
    };
    let print = items.iter().fold(head, |print, item| stir(print, print_parts(item, part)));
    part(print);
    print
}

pub fn print(value: &Value) -> u64 {
    print_parts(value, &mut |_| {})
}

#[inline]
fn item(tick: u64, kind: u64, print: u64) -> u64 {
    stir(print, 4 * tick + kind)
}

/// The hashes of the items of one tick of a view.
pub fn items(Seen { tick, did, sees, legal }: &Seen) -> impl Iterator<Item = u64> {
    let kinds = [(DID, did.as_slice()), (SEES, &sees[..]), (LEGAL, &legal[..])];
    kinds
        .into_iter()
        .flat_map(move |(kind, all)| all.iter().map(move |it| item(*tick, kind, print(it))))
}

/// The prints of all players.
#[derive(Default)]
pub struct Prints {
    /// What everyone knows.
    common: u64,
    own: Vec<(Token, u64)>,
}

impl Clone for Prints {
    fn clone(&self) -> Self {
        Self { common: self.common, own: self.own.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.common = other.common;
        self.own.clone_from(&other.own);
    }
}

impl Prints {
    #[inline]
    pub fn of(&self, who: Token) -> u64 {
        self.own.iter().find(|it| it.0 == who).map_or(0, |it| it.1).wrapping_add(self.common)
    }
}

/// The hashes of values, for as long as an engine keeps its tokens.
#[derive(Default)]
pub struct Hashes(FxHashMap<Token, u64>);

impl Hashes {
    #[inline]
    pub fn of(&mut self, engine: &Rules, token: Token) -> u64 {
        *self.0.entry(token).or_insert_with(|| print(&engine.value(token)))
    }
}

/// The latest tick of a play.
#[derive(Default)]
pub struct Observer {
    pub hashes: Hashes,
    pub turn: Turn,
    pub told: Told,
    /// How many of those who did something in it are players. They come first.
    players: usize,
}

impl Observer {
    /// Goes to the start.
    pub fn start(&mut self, engine: &mut Rules, seed: u64) -> Result<()> {
        engine.start(seed)?;
        self.told.done.clear();
        self.players = 0;
        engine.turn(&mut self.turn)?;
        self.told.read(engine, &self.turn)
    }

    /// Plays a tick from the engine's position, which offers `turn`.
    #[inline]
    pub fn play(&mut self, engine: &mut Rules, turn: &Turn, picks: &[usize]) -> Result<()> {
        self.advance(engine, turn, picks)?;
        self.read_turn(engine)
    }

    /// The first half of that, which leaves out what the new position offers.
    #[inline]
    pub fn advance(&mut self, engine: &mut Rules, turn: &Turn, picks: &[usize]) -> Result<()> {
        let Told { tick, done, sees, legal } = &mut self.told;
        done.clear();
        done.extend(turn.done(picks));
        legal.clear();
        self.players = turn.choosers.partition_point(|it| !it.is_die);
        engine.apply(turn, picks)?;
        *tick = engine.tick();
        engine.sees(sees)
    }

    #[inline]
    pub fn read_turn(&mut self, engine: &mut Rules) -> Result<()> {
        engine.turn(&mut self.turn).map(|()| self.told.offer(&self.turn))
    }

    /// Gives `each` the player and the hash of every item of this tick.
    #[inline]
    fn each(&mut self, engine: &Rules, mut each: impl FnMut(&mut Hashes, Token, u64)) {
        let Told { tick, done, sees, legal } = &self.told;
        for (kind, pairs) in [(DID, &done[..self.players]), (SEES, sees), (LEGAL, legal)] {
            for &(who, what) in pairs {
                let item = item(*tick, kind, self.hashes.of(engine, what));
                each(&mut self.hashes, who, item);
            }
        }
    }

    /// The same for one player, who is known by the hash of its name.
    #[inline]
    pub fn each_of(&mut self, engine: &Rules, player: u64, mut each: impl FnMut(u64)) {
        self.each(engine, |hashes, who, item| {
            if hashes.of(engine, who) == player {
                each(item);
            }
        });
    }

    /// Adds this tick to the prints of the one before.
    #[inline]
    pub fn add_to(&mut self, engine: &Rules, prints: &mut Prints) {
        if !engine.is_hidden() {
            for &(who, what) in &self.told.done {
                let [who, what] = [who, what].map(|it| self.hashes.of(engine, it));
                prints.common =
                    prints.common.wrapping_add(item(self.told.tick, SEES, stir(who, what)));
            }
        }
        self.each(engine, |_, who, item| match prints.own.iter_mut().find(|it| it.0 == who) {
            Some(own) => own.1 = own.1.wrapping_add(item),
            None => prints.own.push((who, item)),
        });
    }
}
