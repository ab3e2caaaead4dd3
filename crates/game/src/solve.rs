//! Exact values under best play, worked out backwards over the graph of positions.

use super::engine::{Engine, Token, Turn};
use super::graph::{
    DEFAULT_POSITIONS, Graph, Job, MAX_COMBINATIONS, Pace, Reversed, Stop, Visited, Walk,
};
use super::play::ByPlayer;
use super::setup::Game;
use crate::{Diagnostic, Error, Result, Value};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

/// Values that differ by less than this part of the largest score count as equal, since sums of
/// probabilities are rounded.
const TOLERANCE: f64 = 1e-12;

/// How [`Game::solve`] works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solve {
    /// Ends every play after so many ticks, with the scores as they stand.
    pub ticks: Option<u64>,
    /// The most positions to visit. 2,000,000 by default.
    pub max_positions: u64,
}

impl Default for Solve {
    fn default() -> Self {
        Self { ticks: None, max_positions: DEFAULT_POSITIONS }
    }
}

/// What [`Game::solve`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// Each player's expected score under best play, in the total order of the players.
    #[serde(serialize_with = "by_player")]
    pub values: Vec<(Value, f64)>,
    /// The first moves that keep those values.
    pub best: Vec<Value>,
    /// The share of plays that [`Solve::ticks`] cuts off under best play. JSON leaves out 0.
    #[serde(skip_serializing_if = "is_zero")]
    pub cut_off: f64,
    /// Whose moves they are. Nobody's, if the game starts with a roll or is over at once.
    #[serde(skip)]
    pub mover: Option<Value>,
    /// How many positions were visited.
    #[serde(skip)]
    pub positions: u64,
}

fn is_zero(share: &f64) -> bool {
    *share == 0.0
}

fn by_player<S: Serializer>(values: &[(Value, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    ByPlayer(values.iter().map(|(who, value)| (who, value))).serialize(serializer)
}

impl Game {
    /// Solves a game of one player, or of two whose scores have a constant sum and of whom at most
    /// one has a choice at a time. It may have chance. Any other is refused, with the reason.
    ///
    /// Where positions can repeat, a lone player without chance gets the best ending. Other such
    /// games need [`Solve::ticks`].
    pub fn solve(&self, options: &Solve) -> Result<Solution> {
        self.warn_of_one_seed();
        self.walk(super::rules::Rules::clone(&self.rules), options)
    }
}

impl Job for Solve {
    type Output = Solution;
    const WATCHES: bool = false;

    fn run<E: Engine>(&self, game: &Game, engine: &mut E, pace: Pace<E>) -> Result<Solution> {
        let walk = Walk {
            max_positions: self.max_positions,
            every_edge: true,
            watch: Self::WATCHES,
            pace,
        };
        solve(game, engine, walk, self)
    }
}

/// The scores of the first two players that were met, and then the share of plays that are cut off.
type Scores = [f64; 3];
const CUT: usize = 2;

/// The bytes for each position: its node, and its scores as they stand and as they come to be.
const POSITION_BYTES: usize = size_of::<Node>() + 2 * size_of::<Scores>();

/// What a position's value depends on besides its edges.
#[derive(Clone, Copy)]
struct Node {
    /// Which of the two chooses.
    mover: u8,
    settles: bool,
    /// The number of its list in [`Survey::odds`].
    odds: u32,
}

/// What the walk gathers.
#[derive(Default)]
struct Survey {
    players: Vec<Token>,
    nodes: Vec<Node>,
    /// The scores as they stand, where they can matter.
    values: Vec<Scores>,
    /// Each distinct list of a tick's dice, as the weights of each, with its number.
    dice: FxHashMap<Vec<Vec<OrderedFloat<f64>>>, u32>,
    /// For each of those the probabilities of its rolls, once the walk is known to fit.
    odds: Vec<Vec<f64>>,
    /// What those two need.
    odds_bytes: usize,
    /// The scores of the last positions with the least and the greatest sum.
    extremes: Option<[Scores; 2]>,
    /// Who chooses at the start, and among what.
    first: Option<(Value, Vec<Value>)>,
}

fn refuse(reason: String, fix: &str) -> Error {
    Diagnostic::error(format!("cannot solve this game: {reason}")).help_host(fix).into()
}

const SIMULATE: &str = "`Game::simulate` can play it, with `Player::Search` for strong play";

impl Survey {
    fn player(&mut self, engine: &impl Engine, who: Token) -> Result<usize> {
        self.players.extend((!self.players.contains(&who)).then_some(who));
        if let [a, b, c] = self.players[..] {
            let [a, b, c] = [a, b, c].map(|who| engine.value(who));
            return Err(refuse(
                format!("it has more than two players, `{a}`, `{b}` and `{c}`"),
                SIMULATE,
            ));
        }
        Ok(usize::from(self.players[0] != who))
    }

    fn visit(
        &mut self,
        engine: &mut impl Engine,
        turn: &Turn,
        scored: bool,
        goes_on: bool,
    ) -> Result<()> {
        let (mut mover, mut scores, mut values) = (None::<(usize, usize)>, Vec::new(), [0.0; 3]);
        for (at, chooser) in turn.choosers.iter().enumerate().filter(|(_, chooser)| !chooser.is_die)
        {
            let player = self.player(engine, chooser.who)?;
            match mover.map(|(_, other)| &turn.choosers[other]) {
                Some(_) if chooser.options.len() == 1 => {}
                Some(other) if other.options.len() > 1 => {
                    let [a, b] = [other.who, chooser.who].map(|who| engine.value(who));
                    let reason =
                        format!("`{a}` and `{b}` both have a choice at tick {}", engine.tick());
                    return Err(refuse(reason, SIMULATE));
                }
                _ => mover = Some((player, at)),
            }
        }
        if let Some(chooser) =
            mover.filter(|_| self.nodes.is_empty()).map(|(_, at)| &turn.choosers[at])
        {
            let moves = turn.options[chooser.options.clone()].iter().map(|&m| engine.value(m));
            self.first = Some((engine.value(chooser.who), moves.collect()));
        }
        if scored || turn.is_last() {
            engine.scores(&mut scores)?;
        }
        for (who, score) in scores {
            values[self.player(engine, who)?] = score;
        }
        if turn.is_last() {
            let [least, most] = self.extremes.get_or_insert([values; 2]);
            *least = if sum(values) < sum(*least) { values } else { *least };
            *most = if sum(values) > sum(*most) { values } else { *most };
        }
        values[CUT] = f64::from(scored && !turn.is_last());
        let odds = self.dice_of(turn, goes_on);
        self.nodes.push(Node {
            mover: mover.map_or(0, |(player, _)| player as u8),
            settles: turn.settles,
            odds,
        });
        self.values.push(values);
        Ok(())
    }

    /// The number of a position's dice. Where the walk ends, none are rolled.
    fn dice_of(&mut self, turn: &Turn, goes_on: bool) -> u32 {
        // The walk refuses a position with too many combinations before these are needed.
        let rolls = goes_on && turn.combinations().is_some_and(|count| count <= MAX_COMBINATIONS);
        let dice = turn.choosers.iter().filter(|chooser| chooser.is_die && rolls);
        let weights =
            dice.map(|die| turn.weights[die.options.clone()].iter().copied().map(OrderedFloat));
        let number = self.dice.len() as u32;
        *self.dice.entry(weights.map(Vec::from_iter).collect()).or_insert_with_key(|dice| {
            let rolls: usize = dice.iter().map(Vec::len).product();
            let weights: usize = dice.iter().map(|weights| 5 + weights.len()).sum();
            self.odds_bytes = self.odds_bytes.saturating_add(8 * (16 + weights + rolls));
            number
        })
    }

    fn work_out_odds(&mut self) {
        self.odds = vec![Vec::new(); self.dice.len()];
        for (dice, number) in self.dice.drain() {
            self.odds[number as usize] = rolls(&dice);
        }
    }

    fn memory(&self) -> usize {
        self.odds_bytes.saturating_add(POSITION_BYTES * self.nodes.len())
    }

    /// The expected values after each move of a position.
    fn outcomes<'a>(&'a self, graph: &'a Graph, at: usize) -> impl Iterator<Item = Scores> + 'a {
        let odds = &self.odds[self.nodes[at].odds as usize];
        graph.after(at).chunks(odds.len()).map(move |rolls| match rolls {
            &[only] => self.values[only as usize],
            _ => std::array::from_fn(|part| {
                let values = rolls.iter().map(|&roll| self.values[roll as usize][part]);
                expected(values.zip(odds.iter().copied()))
            }),
        })
    }

    /// What the mover makes greatest. With a constant sum, that is just its own score.
    fn lead(&self, at: usize, scores: Scores) -> f64 {
        if self.nodes[at].mover == 0 { scores[0] - scores[1] } else { scores[1] - scores[0] }
    }

    /// A position's value, from the values of those that follow it.
    fn best(&self, graph: &Graph, at: usize) -> Scores {
        // Of two moves that are worth the same, the one is taken that ends more plays.
        let better = |a: Scores, b: Scores| {
            let ends_more = a[..CUT] == b[..CUT] && b[CUT] < a[CUT];
            if ends_more || self.lead(at, b) > self.lead(at, a) { b } else { a }
        };
        self.outcomes(graph, at).reduce(better).unwrap_or(self.values[at])
    }

    /// Values every position after all that follow it. That fails if one can repeat.
    fn backwards(&mut self, graph: &Graph) -> bool {
        let mut waiting = vec![0_u32; graph.len()];
        (0..graph.len()).flat_map(|at| graph.after(at)).for_each(|&to| waiting[to as usize] += 1);
        let (mut order, mut next) = (Vec::from_iter((waiting[0] == 0).then_some(0)), 0);
        while let Some(&from) = order.get(next) {
            for &to in graph.after(from as usize) {
                waiting[to as usize] -= 1;
                order.extend((waiting[to as usize] == 0).then_some(to));
            }
            next += 1;
        }
        let acyclic = order.len() == graph.len();
        for at in order.into_iter().rev().filter(|_| acyclic) {
            self.values[at as usize] = self.best(graph, at as usize);
        }
        acyclic
    }

    /// Gives each position the best last position that it can reach.
    fn best_endings(&mut self, graph: &Graph, reversed: &Reversed) {
        let mut lasts: Vec<_> = (0..graph.len()).filter(|&at| graph.after(at).is_empty()).collect();
        lasts.sort_by(|&a, &b| self.values[b][0].total_cmp(&self.values[a][0]));
        let mut values = vec![[f64::NEG_INFINITY, 0.0, 0.0]; graph.len()];
        for last in lasts {
            reversed.flood(last, |at| {
                let new = values[at][0] == f64::NEG_INFINITY;
                values[at] = if new { self.values[last] } else { values[at] };
                new
            });
        }
        self.values = values;
    }

    /// Gives the positions that follow the start their values for a game of so many ticks.
    fn cut_short(&mut self, game: &Game, graph: &Graph, ticks: u64, scale: f64) -> Result<()> {
        self.settle(game, graph, graph.len(), scale)?;
        // A tick of a cascade takes none of them.
        for left in 1..ticks.saturating_add(self.nodes[0].settles.into()) {
            game.go_on()?;
            let reached = graph.within(usize::try_from(ticks - left).unwrap_or(usize::MAX));
            let next: Vec<_> = (0..reached).map(|at| self.best(graph, at)).collect();
            // Once only rounding is left, further ticks change nothing.
            if next.iter().zip(&self.values).all(|(new, old)| alike(new, old, scale)) {
                break;
            }
            self.values[..reached].copy_from_slice(&next);
            self.settle(game, graph, reached, scale)?;
        }
        Ok(())
    }

    /// Gives the cascades among the first positions the values of where they end. With dice they
    /// can repeat, so this goes over them until only rounding is left.
    fn settle(&mut self, game: &Game, graph: &Graph, count: usize, scale: f64) -> Result<()> {
        let mut changed = game.names.settle.is_some();
        while std::mem::take(&mut changed) {
            game.go_on()?;
            for at in (0..count).rev() {
                if self.nodes[at].settles {
                    let new = self.best(graph, at);
                    changed |= !alike(&std::mem::replace(&mut self.values[at], new), &new, scale);
                }
            }
        }
        Ok(())
    }
}

/// Whether two values differ only by rounding, in a game whose largest score is `scale`.
fn alike(a: &Scores, b: &Scores, scale: f64) -> bool {
    (0..3).all(|at| {
        (a[at] - b[at]).abs() <= 16.0 * f64::EPSILON * if at == CUT { 1.0 } else { scale }
    })
}

fn sum(scores: Scores) -> f64 {
    scores[0] + scores[1]
}

/// The probability of each roll of some dice. The last die changes fastest.
fn rolls(dice: &[Vec<OrderedFloat<f64>>]) -> Vec<f64> {
    dice.iter().fold(vec![1.0], |odds, weights| {
        // Scaling by a power of two is exact, and keeps the sum of any weights finite.
        let greatest = weights.iter().max().map_or(1.0, |weight| weight.0);
        let exponent = libm::frexp(greatest).1;
        let weights =
            Vec::from_iter(weights.iter().map(|weight| libm::scalbn(weight.0, -exponent)));
        let total: f64 = weights.iter().sum();
        odds.iter().flat_map(|odds| weights.iter().map(move |w| odds * w / total)).collect()
    })
}

/// The mean of some values, each with its probability.
fn expected(rolls: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    // Counting from the first value keeps a sure thing exact.
    let base = rolls.clone().next().map_or(0.0, |(value, _)| value);
    let (mut mean, mut plain, mut size) = (base, 0.0_f64, 0.0);
    for (value, odds) in rolls {
        mean += if value == base { 0.0 } else { odds * (value - base) };
        (plain, size) = (plain + odds * value, size + (odds * value).abs());
    }
    if plain.abs() <= TOLERANCE * size {
        // Gains and losses cancel, and only rounding is left.
        0.0
    } else if !mean.is_finite() || plain.abs() < 1e-4 * base.abs() {
        // The first value is too large to count from.
        plain
    } else {
        mean
    }
}

/// A sum of probabilities as the short decimal that it is but for rounding, if there is one.
fn tidy(value: f64) -> f64 {
    let short = format!("{value:.8e}").parse().unwrap_or(value);
    if value.fract() != 0.0 && (short - value).abs() <= TOLERANCE / 16.0 * value.abs() {
        short
    } else {
        value
    }
}

fn solve<E: Engine>(
    game: &Game,
    engine: &mut E,
    walk: Walk<E>,
    options: &Solve,
) -> Result<Solution> {
    let mut survey = Survey::default();
    let (mut graph, stop) = Graph::walk(game, engine, walk, |engine, turn, _, depth| {
        let goes_on = turn.settles || options.ticks.is_none_or(|ticks| (depth as u64) < ticks);
        survey.visit(engine, turn, options.ticks.is_some(), goes_on)?;
        Ok(Visited { goes_on, kept: survey.memory() })
    })?;
    // The last positions have added to the survey, although the walk went no further from them.
    let stop =
        stop.or_else(|| game.keep(engine, graph.memory() + survey.memory()).err().map(Stop::Cut));
    match stop {
        Some(Stop::Broken(broken)) => {
            return Err(broken.error.note_host("`Game::explore` shows the way there"));
        }
        Some(Stop::Cut(error)) => {
            return Err(error.note(&format!("no value is known; positions found: {}", graph.len())));
        }
        None => {}
    }
    let players: Vec<_> = survey.players.iter().map(|&who| engine.value(who)).collect();
    let scale = survey
        .values
        .iter()
        .flat_map(|it| &it[..CUT])
        .fold(0.0, |most, value| value.abs().max(most));
    if let ([a, b], Some([least, most])) = (&players[..], survey.extremes)
        && sum(most) - sum(least) > TOLERANCE * scale
    {
        let [x, y] = [least, most].map(|scores| format!("{} and {}", scores[0], scores[1]));
        let reason = format!(
            "the scores have no constant sum; `{a}` and `{b}` can end with {x}, or with {y}"
        );
        return Err(refuse(
            reason,
            &format!("if one of these is a draw, give each half; otherwise {SIMULATE}"),
        ));
    }
    survey.work_out_odds();
    let has_chance = survey.odds.iter().any(|odds| odds.len() > 1);
    if let Some(ticks) = options.ticks {
        survey.cut_short(game, &graph, ticks, scale)?;
    } else if !survey.backwards(&graph) {
        if players.len() != 1 || has_chance || survey.extremes.is_none() {
            let fix =
                "say how long a play may be, with `Solve::ticks`; it is then scored as it stands";
            return Err(refuse("its positions can repeat, so a play need not end".into(), fix));
        }
        let reversed = graph.reverse(game, engine, survey.memory())?;
        survey.best_endings(&graph, &reversed);
    }
    let value = survey.best(&graph, 0);
    let (mover, moves) = survey.first.clone().unzip();
    let keeps =
        |outcome: &Scores| survey.lead(0, value) - survey.lead(0, *outcome) <= TOLERANCE * scale;
    let outcomes = moves.into_iter().flatten().zip(survey.outcomes(&graph, 0));
    let best = outcomes.filter(|(_, outcome)| keeps(outcome)).map(|(choice, _)| choice).collect();
    let value = if has_chance { value.map(tidy) } else { value };
    // Ticks are counted only until the share is lost in rounding.
    let cut_off = if value[CUT] > TOLERANCE { value[CUT] } else { 0.0 };
    let mut values: Vec<_> = players.into_iter().zip(value).collect();
    values.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Solution { values, cut_off, best, mover, positions: graph.len() as u64 })
}
