//! Gathers, position by position, what a value depends on besides the moves between them.
//!
//! A fixed player is made a die. The others are the *sides*, of which there may be two.

use super::numbers::{self, TOLERANCE};
use super::options::Solve;
use crate::engine::Engine;
use crate::graph::MAX_COMBINATIONS;
use crate::options::Player;
use crate::policy::Policy;
use crate::setup::Game;
use crate::simulate::expect_player;
use crate::state::{Chooser, State, Token, Turn};
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use rustc_hash::FxHashMap;

pub(super) const SIMULATE: &str =
    "`Game::simulate` can play it, with `Player::Search` for strong play";

pub(super) fn refuse(reason: String, fix: &str) -> Error {
    Diagnostic::error(format!("cannot solve this game: {reason}")).help_host(fix).into()
}

/// The error of work that was stopped, with what it had found out about a player's value.
pub(super) fn cut_short(error: Error, who: Option<&Value>, bounds: [f64; 2]) -> Error {
    let error = match who.zip(numbers::in_words(bounds)) {
        Some((who, words)) => {
            error.note(&format!("no value is known, only that `{who}` scores {words}"))
        }
        None => error.note("no value is known"),
    };
    if error.kind() == ErrorKind::Limit { error.note_host(SIMULATE) } else { error }
}

/// The weights of some player's moves under a policy that goes by the position.
pub(super) fn by_position(
    engine: &mut impl Engine,
    policy: &Policy,
    who: Token,
    moves: &[Token],
) -> Result<Vec<f64>> {
    let (who, moves) =
        (engine.value(who), Vec::from_iter(moves.iter().map(|&it| engine.value(it))));
    let only = policy.pick(engine, &who, &moves)?;
    Ok((0..moves.len()).map(|at| f64::from(at == only)).collect())
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The side that chooses.
    pub side: u8,
    pub settles: bool,
    pub is_last: bool,
    /// The numbers of its lists in [`Survey::odds`] and [`Survey::scores`].
    pub odds: u32,
    pub scores: u32,
}

/// Distinct lists of words, numbered as they come. The empty one has the number 0.
#[derive(Default)]
struct Lists {
    numbers: FxHashMap<Box<[u64]>, u32>,
    /// The one in hand.
    words: Vec<u64>,
}

impl Lists {
    /// The number of the one in hand, and whether it is new.
    fn number(&mut self) -> (u32, bool) {
        match self.numbers.get(&self.words[..]) {
            _ if self.words.is_empty() => (0, false),
            Some(&number) => (number, false),
            None => {
                self.numbers.insert(self.words[..].into(), self.numbers.len() as u32 + 1);
                (self.numbers.len() as u32, true)
            }
        }
    }
}

pub(super) struct Survey<'a> {
    options: &'a Solve,
    /// The players in the order in which they were met, each with its kind if it is fixed.
    pub players: Vec<(Value, Option<Player>)>,
    places: FxHashMap<Token, usize>,
    /// The places of the free ones.
    pub sides: Vec<usize>,
    pub nodes: Vec<Node>,
    /// Each distinct list of scores, by the players' places. It may be shorter than there are players.
    pub scores: Vec<Vec<f64>>,
    known_scores: Lists,
    /// The numbers of those with which a play can end.
    endings: Vec<bool>,
    /// Each distinct list of dice, as the number and the weights of the outcomes of each.
    dice: Lists,
    /// For each of those the probabilities of its rolls, once the walk is known to fit.
    pub odds: Vec<Vec<f64>>,
    bytes: usize,
    /// What a draw is worth to all, where the positions that it has seen do not show that.
    pub draw: Option<f64>,
    /// Who chooses at the start, and among what.
    pub first: Option<(Value, Vec<Value>)>,
    /// Whether it has failed because both sides have a choice in one position.
    pub is_simultaneous: bool,
    read: Vec<(Token, f64)>,
    spare: Turn,
}

impl<'a> Survey<'a> {
    pub fn new(options: &'a Solve) -> Self {
        let (players, places, sides, nodes, known_scores, dice, odds, first, read, spare) =
            Default::default();
        let (scores, endings) = (vec![Vec::new()], vec![false]);
        Self {
            options,
            players,
            places,
            sides,
            nodes,
            scores,
            known_scores,
            endings,
            dice,
            odds,
            bytes: 0,
            draw: None,
            first,
            is_simultaneous: false,
            read,
            spare,
        }
    }

    /// The place of a player, who is entered if it is new.
    pub fn player(&mut self, state: &impl State, token: Token) -> Result<usize> {
        if let Some(&known) = self.places.get(&token) {
            return Ok(known);
        }
        let (who, place) = (state.value(token), self.players.len());
        let kind = self.options.player(&who);
        self.players.push((who, kind));
        self.places.insert(token, place);
        if kind.is_none() {
            self.sides.push(place);
        }
        if let [a, b, c] = self.sides[..] {
            let [a, b, c] = [a, b, c].map(|at| &self.players[at].0);
            let fix = format!("fix all but one with `Solve::players`; or {SIMULATE}");
            return Err(refuse(
                format!("it has more than two players, `{a}`, `{b}` and `{c}`"),
                &fix,
            ));
        }
        Ok(place)
    }

    /// Makes dice of the fixed players of a turn, with only the moves that they may make.
    pub fn fix(&mut self, engine: &mut impl Engine, turn: &mut Turn) -> Result<()> {
        self.fix_with(engine, turn, by_position)
    }

    /// The same, where `follow` gives the weights that a policy has for some player's moves.
    pub fn fix_with<E: Engine>(
        &mut self,
        engine: &mut E,
        turn: &mut Turn,
        mut follow: impl FnMut(&mut E, &Policy, Token, &[Token]) -> Result<Vec<f64>>,
    ) -> Result<()> {
        if self.options.kinds().next().is_none() {
            return Ok(());
        }
        let mut has_preferred = false;
        for at in 0..turn.choosers.len() {
            let Chooser { who, is_die: false, options } = turn.choosers[at].clone() else {
                continue;
            };
            let place = self.player(engine, who)?;
            if options.len() > 1
                && self.players[place].1 == Some(Player::Rules)
                && !std::mem::replace(&mut has_preferred, true)
            {
                engine.prefer(turn)?;
            }
        }
        let old = std::mem::replace(turn, std::mem::take(&mut self.spare));
        turn.clear();
        (turn.over, turn.settles) = (old.over, old.settles);
        for wants_dice in [false, true] {
            for Chooser { who, is_die, options } in old.choosers.iter().cloned() {
                let kind =
                    self.places.get(&who).filter(|_| !is_die).and_then(|&at| self.players[at].1);
                if (is_die || kind.is_some()) != wants_dice {
                    continue;
                }
                let policy = kind
                    .filter(|_| options.len() > 1)
                    .map(|kind| kind.policy(&self.options.policies));
                let moves = &old.options[options.clone()];
                let followed =
                    policy.transpose()?.flatten().map(|policy| follow(engine, policy, who, moves));
                let (followed, first) = (followed.transpose()?, turn.options.len());
                let weights = followed.as_deref().unwrap_or(&old.weights[options]);
                let is_weighted = is_die
                    || followed.is_some()
                    || kind == Some(Player::Rules) && weights.iter().any(|&it| it > 0.0);
                for (&option, &weight) in moves.iter().zip(weights) {
                    if weight > 0.0 || !is_weighted {
                        turn.options.push(option);
                        turn.weights.push(if is_weighted { weight } else { 1.0 });
                    }
                }
                turn.choosers.push(Chooser {
                    who,
                    is_die: wants_dice,
                    options: first..turn.options.len(),
                });
            }
        }
        self.spare = old;
        Ok(())
    }

    /// The side that chooses in a turn, and its place among the choosers.
    pub fn mover(&mut self, state: &impl State, turn: &Turn) -> Result<Option<(u8, usize)>> {
        let mut mover = None::<(u8, usize)>;
        for (at, chooser) in turn.choosers.iter().enumerate().filter(|(_, chooser)| !chooser.is_die)
        {
            let player = self.player(state, chooser.who)?;
            match mover.map(|(_, other)| &turn.choosers[other]) {
                Some(_) if chooser.options.len() == 1 => {}
                Some(other) if other.options.len() > 1 => {
                    self.is_simultaneous = true;
                    let [a, b] = [other.who, chooser.who].map(|who| state.value(who));
                    let reason =
                        format!("`{a}` and `{b}` both have a choice at tick {}", state.tick());
                    return Err(refuse(
                        reason,
                        &format!("fix one with `Solve::players`; or {SIMULATE}"),
                    ));
                }
                _ => mover = Some((u8::from(self.sides[0] != player), at)),
            }
        }
        Ok(mover)
    }

    /// The number of the scores that stand.
    pub fn read_scores(&mut self, state: &mut impl State, is_last: bool) -> Result<u32> {
        state.scores(&mut self.read)?;
        self.known_scores.words.clear();
        for at in 0..self.read.len() {
            let (who, score) = self.read[at];
            let (place, words) = (self.player(state, who)?, &mut self.known_scores.words);
            words.resize(words.len().max(place + 1), 0);
            words[place] = score.to_bits();
        }
        let (number, is_new) = self.known_scores.number();
        if is_new {
            self.scores.push(self.known_scores.words.iter().copied().map(f64::from_bits).collect());
            self.endings.push(false);
            self.bytes += 96 + 16 * self.known_scores.words.len();
        }
        self.endings[number as usize] |= is_last;
        Ok(number)
    }

    /// Notes the next position. Where the walk does not go on, no dice are rolled.
    pub fn visit(
        &mut self,
        engine: &mut impl Engine,
        turn: &mut Turn,
        goes_on: bool,
    ) -> Result<()> {
        self.fix(engine, turn)?;
        let (mover, is_last) = (self.mover(engine, turn)?, turn.is_last());
        if let Some(chooser) =
            mover.filter(|_| self.nodes.is_empty()).map(|(_, at)| &turn.choosers[at])
        {
            let moves = turn.options[chooser.options.clone()].iter().map(|&it| engine.value(it));
            self.first = Some((engine.value(chooser.who), moves.collect()));
        }
        let scores = if is_last || self.options.ticks.is_some() {
            self.read_scores(engine, is_last)?
        } else {
            0
        };
        // The walk refuses a position with too many combinations before its odds are needed.
        let rolls = goes_on && turn.combinations().is_some_and(|count| count <= MAX_COMBINATIONS);
        let mut count = 1;
        self.dice.words.clear();
        for die in turn.choosers.iter().filter(|it| it.is_die && it.options.len() > 1 && rolls) {
            count *= die.options.len();
            self.dice.words.push(die.options.len() as u64);
            self.dice.words.extend(turn.weights[die.options.clone()].iter().map(|it| it.to_bits()));
        }
        let (odds, is_new) = self.dice.number();
        if is_new {
            self.bytes = self.bytes.saturating_add(8 * (16 + self.dice.words.len() + count));
        }
        let side = mover.map_or(0, |mover| mover.0);
        self.nodes.push(Node { side, settles: turn.settles, is_last, odds, scores });
        Ok(())
    }

    pub fn has_chance(&self) -> bool {
        !self.dice.numbers.is_empty()
    }

    pub fn work_out_odds(&mut self) {
        self.odds = vec![vec![1.0]; self.dice.numbers.len() + 1];
        for (words, &number) in &self.dice.numbers {
            let mut rest = &words[..];
            self.odds[number as usize] = numbers::rolls(std::iter::from_fn(|| {
                let count = *rest.split_off_first()? as usize;
                Some(rest.split_off(..count)?.iter().copied().map(f64::from_bits).collect())
            }));
        }
    }

    /// With what it will take to value its positions.
    pub fn memory(&self) -> usize {
        let values = if self.options.ticks.is_some() { 16 * (self.players.len() + 1) } else { 36 };
        self.bytes.saturating_add((size_of::<Node>() + values) * self.nodes.len())
    }

    pub fn score(&self, number: u32, player: usize) -> f64 {
        self.scores[number as usize].get(player).copied().unwrap_or(0.0)
    }

    /// The numbers of the scores with which a play can end.
    pub fn endings(&self) -> impl Iterator<Item = u32> + Clone {
        (0..).zip(&self.endings).filter(|it| *it.1).map(|it| it.0)
    }

    /// The size of the largest score.
    pub fn scale(&self) -> f64 {
        self.scores.iter().flatten().fold(0.0, |most, score| score.abs().max(most))
    }

    /// What some players score together at every ending, or else the endings with the least and the most.
    fn sum(&self, players: &[usize]) -> Result<f64, [u32; 2]> {
        let sum =
            |&number: &u32| players.iter().map(|&player| self.score(number, player)).sum::<f64>();
        let least = self.endings().reduce(|a, b| if sum(&b) < sum(&a) { b } else { a });
        let most = self.endings().reduce(|a, b| if sum(&b) > sum(&a) { b } else { a });
        match least.zip(most) {
            Some((least, most)) if sum(&most) - sum(&least) > TOLERANCE * self.scale() => {
                Err([least, most])
            }
            _ => Ok(least.as_ref().map_or(0.0, sum)),
        }
    }

    /// What two sides score together. If that is not constant, they are refused.
    pub fn constant_sum(&self) -> Result<Option<f64>> {
        let [a, b] = self.sides[..] else { return Ok(None) };
        self.sum(&self.sides).map(Some).map_err(|extremes| {
            let [x, y] = extremes.map(|it| format!("{} and {}", self.score(it, a), self.score(it, b)));
            let (a, b) = (&self.players[a].0, &self.players[b].0);
            let reason = format!("the scores have no constant sum; `{a}` and `{b}` can end with {x}, or with {y}");
            let fix = format!("if one of these is a draw, give each half; or fix a player with `Solve::players`; or {SIMULATE}");
            refuse(reason, &fix)
        })
    }

    /// Fails if a player who was fixed by name has not come up, unless it still might.
    pub fn expect_named(&self, game: &Game) -> Result<()> {
        let players = Vec::from_iter(self.players.iter().map(|player| player.0.clone()));
        for error in
            self.options.players.iter().filter_map(|(who, _)| expect_player(who, &players).err())
        {
            let Some(ticks) = self.options.ticks else { return Err(error) };
            let error = error.note(&format!("plays end after {ticks} ticks"));
            game.warn(error.into_diagnostics().into_iter().map(Diagnostic::tolerated));
        }
        Ok(())
    }

    /// Takes the players and the draw of the game in which nobody is fixed.
    pub fn widen(&mut self, whole: Survey) {
        if self.sides.len() < 2 || self.endings().next().is_none() {
            self.draw = Some(whole.draw(0));
        }
        for (who, _) in whole.players {
            if self.players.iter().all(|player| player.0 != who) {
                let kind = self.options.player(&who);
                self.players.push((who, kind));
            }
        }
    }

    /// A player's score in a play that never ends: an equal share of a constant sum, or else 0.
    pub fn draw(&self, player: usize) -> f64 {
        if let Some(draw) = self.draw {
            return draw;
        }
        let all = Vec::from_iter(0..self.players.len());
        let sharers =
            if self.sides.len() == 2 && self.sides.contains(&player) { &self.sides } else { &all };
        self.sum(sharers)
            .ok()
            .filter(|_| sharers.len() > 1)
            .map_or(0.0, |sum| sum / sharers.len() as f64)
    }
}
