//! Best play where a player does not know all that the other has done: a mix of moves for each view.

mod book;
mod form;
mod regret;
mod tree;

use super::numbers::{TOLERANCE, shortest, tidy};
use super::options::{Solution, Solve};
use super::survey::cut_short;
use crate::engine::Engine;
use crate::options::Player;
use crate::play::label;
use crate::policy::Policy;
use crate::rules::Rules;
use crate::setup::Game;
use crate::{Diagnostic, Error, Result};
use form::{Profile, Side};
use regret::Regrets;
use tree::Tree;

/// By default it stops at this part of the spread of the scores.
const WITHIN: f64 = 1e-4;
/// For each node that the tree may have, so many sequences and endings may be gone over.
const WORK_A_NODE: u64 = 20_000;

pub(super) fn solve(game: &Game, rules: Rules, options: &Solve) -> Result<Solution> {
    game.check_sees();
    if options.kinds().any(|kind| kind == Player::Rules) {
        game.check_scripts(&|who| options.player(who) == Some(Player::Rules), None);
    }
    let mut tree = Tree::of(game, rules, options)?;
    game.warn(tree.engine.take_warnings());
    let (profile, payoffs, unit) = profile(game, &mut tree, options)?;
    Ok(conclude(&tree, &profile, (&payoffs, unit), options))
}

/// Best play in a tree; the payoff for each list of scores; and the unit of the profile's bounds.
fn profile(game: &Game, tree: &mut Tree, options: &Solve) -> Result<(Profile, Vec<f64>, f64)> {
    let sum = tree.survey.constant_sum()?;
    tree.survey.expect_named(game)?;
    let survey = &tree.survey;
    // Scores that stand where a play is cut off need have no constant sum.
    let payoffs =
        Vec::from_iter((0..survey.scores.len() as u32).map(|at| match survey.sides[..] {
            [a, b] => survey.score(at, a) / 2.0 - survey.score(at, b) / 2.0,
            [only] => survey.score(at, only),
            _ => 0.0,
        }));
    let reached = tree.endings.iter().map(|it| payoffs[it.scores as usize]);
    let [low, high] = [f64::min, f64::max].map(|pick| reached.clone().reduce(pick).unwrap_or(0.0));
    // With a power of two as the unit, no size of score overflows or is lost.
    let unit = libm::scalbn(1.0, libm::frexp(low.abs().max(high.abs())).1 - 1);
    for (at, sign) in [(0, 1.0), (1, -1.0)] {
        let gain = |it: &tree::Ending| sign * it.odds * (payoffs[it.scores as usize] / unit);
        let endings =
            tree.endings.iter().map(|it| (it.sequences[at], it.sequences[1 - at], gain(it)));
        tree.sides[at].set_gains(endings.collect());
    }
    let within =
        options.within.map_or(WITHIN * (high / unit - low / unit), |it| it / unit).max(TOLERANCE);
    let profile = equilibrium(game, &tree.sides, within, options).map_err(|(error, bounds)| {
        let is_known = options.ticks.is_none();
        let bounds = bounds.map(|bound| bound * unit + sum.unwrap_or(0.0) / 2.0);
        cut_short(
            error,
            survey.sides.first().filter(|_| is_known).map(|&at| &survey.players[at].0),
            bounds,
        )
    })?;
    Ok((profile, payoffs, unit))
}

/// A profile whose exploitability is at most `within`, or else why not, with the bounds so far.
fn equilibrium(
    game: &Game,
    sides: &[Side; 2],
    within: f64,
    options: &Solve,
) -> Result<Profile, (Error, [f64; 2])> {
    if sides.iter().any(|side| side.choices.is_empty()) {
        return Ok(Profile::of(
            sides,
            sides.each_ref().map(best_alone).each_ref().map(|it| &it[..]),
        ));
    }
    let size: usize = sides.iter().map(|side| 64 + side.sequences() + side.entries()).sum();
    let most = WORK_A_NODE.saturating_mul(options.max_positions) / size as u64;
    let mut regrets = Regrets::new(sides);
    loop {
        // Looking costs about as much as a round.
        for _ in 0..(regrets.rounds / 16).clamp(2, 64) {
            regrets.round();
        }
        let profile = regrets.profile();
        if profile.exploitability() <= within {
            return Ok(cleaned(sides, profile, within));
        }
        game.report(0);
        game.go_on().map_err(|error| (error, profile.bounds))?;
        if regrets.rounds > most {
            let error = Diagnostic::error(format!(
                "{most} rounds do not bring the exploitability as low as was asked"
            ));
            let fix =
                "ask for less with `Solve::within`, or to allow more rounds, raise `max_positions`";
            return Err((error.limited_by("max_positions").help_host(fix).into(), profile.bounds));
        }
    }
}

/// What each sequence is worth to a side whose rival has no choice.
fn worths(side: &Side) -> Vec<f64> {
    let mut gains = Vec::new();
    side.gains(&[1.0], &mut gains);
    side.answer(&mut gains);
    gains
}

/// The weights of such a side's best moves: the first best one in each view.
fn best_alone(side: &Side) -> Vec<f64> {
    let mut weights = vec![0.0; side.sequences()];
    if !side.choices.is_empty() {
        let worths = worths(side);
        for choice in &side.choices {
            let best = choice.own().reduce(|a, b| if worths[b] > worths[a] { b } else { a });
            weights[best.expect("it has moves")] = 1.0;
        }
    }
    weights
}

/// The same without the small shares that early rounds have left, if that is still good enough.
fn cleaned(sides: &[Side; 2], profile: Profile, within: f64) -> Profile {
    let without = |least: f64| {
        let kept = |&share: &f64| if share < least { 0.0 } else { share };
        let weights = profile.shares.each_ref().map(|own| Vec::from_iter(own.iter().map(kept)));
        Profile::of(sides, weights.each_ref().map(|it| &it[..]))
    };
    [1e-2, 1e-3, 1e-4, 1e-5]
        .into_iter()
        .map(without)
        .find(|it| it.exploitability() <= within)
        .unwrap_or(profile)
}

fn conclude(
    tree: &Tree,
    profile: &Profile,
    (payoffs, unit): (&[f64], f64),
    options: &Solve,
) -> Solution {
    let (survey, mut cut_off) = (&tree.survey, 0.0);
    let mut odds = vec![0.0; payoffs.len()];
    for ending in &tree.endings {
        let [a, b] = [0, 1].map(|at| profile.plans[at][ending.sequences[at] as usize]);
        odds[ending.scores as usize] += ending.odds * a * b;
        cut_off += if ending.is_cut { ending.odds * a * b } else { 0.0 };
    }
    let mean =
        |of: &dyn Fn(u32) -> f64| (0..).zip(&odds).map(|(at, odds)| odds * of(at)).sum::<f64>();
    let is_exact = tree.sides.iter().any(|side| side.choices.is_empty());
    let gap = if is_exact || profile.exploitability() < TOLERANCE / 16.0 {
        0.0
    } else {
        profile.exploitability() * unit
    };
    // The payoff loses the digits that mean nothing, and the two sides' values go with it.
    let payoff = mean(&|at| payoffs[at as usize]);
    let [low, high] = profile.bounds.map(|bound| bound * unit);
    let near =
        [(payoff - gap / 16.0).max(low).min(payoff), (payoff + gap / 16.0).min(high).max(payoff)];
    let shift = shortest(near) - payoff;
    let values = survey.players.iter().enumerate().map(|(player, (who, _))| {
        let value = mean(&|at| survey.score(at, player))
            + match survey.sides[..] {
                [a, _] if a == player => shift,
                [_, b] if b == player => -shift,
                _ => 0.0,
            };
        (who.clone(), if value.abs() <= TOLERANCE * survey.scale() { 0.0 } else { tidy(value) })
    });
    // With nobody free to choose, no other way to play has been looked at.
    let views = Some(tree.views()).filter(|&views| views > 0);
    // It is rounded up, so that it still holds.
    let most = (1.05 * gap).min(options.within.unwrap_or(f64::MAX)).max(gap);
    let mut solution = Solution {
        values: values.collect(),
        exploitability: views.map(|_| shortest([gap, most])),
        views,
        cut_off: tidy(cut_off),
        positions: tree.nodes,
        policy: options.policy.then(|| policy(tree, profile)),
        ..Solution::default()
    };
    if let Some((at, moves)) = &tree.first {
        let (side, shares) = (&tree.sides[*at], &profile.shares[*at]);
        let (own, worths) = (side.choices[0].own(), is_exact.then(|| worths(side)));
        let is_best = |sequence: usize| match &worths {
            Some(worths) => own.clone().all(|other| worths[other] <= worths[sequence] + TOLERANCE),
            None => rounded(shares[sequence]) > 0.0,
        };
        for (sequence, what) in own.clone().zip(moves).filter(|it| is_best(it.0)) {
            solution.best.push(what.clone());
            solution.mix.extend((!is_exact).then_some(rounded(shares[sequence])));
        }
        solution.mover = Some(survey.players[survey.sides[*at]].0.clone());
    }
    solution
}

fn rounded(share: f64) -> f64 {
    (share * 1e9).round() / 1e9
}

fn policy(tree: &Tree, profile: &Profile) -> Policy {
    let mut rows = Vec::new();
    for (at, &player) in tree.survey.sides.iter().enumerate() {
        let who = label(&tree.survey.players[player].0).replace('\t', " ");
        for (choice, (view, moves)) in tree.sides[at].choices.iter().zip(&tree.texts[at]) {
            let shares = profile.shares[at][choice.own()].iter().map(|&share| rounded(share));
            let made = moves.iter().zip(shares).filter(|it| it.1 > 0.0);
            rows.extend(made.map(|(what, share)| format!("{who}\t{what}\t{share}\t{view}").into()));
        }
    }
    Policy::by_view("best play", rows)
}
