//! Writes down best play as a [`Policy`], by playing it.

use super::numbers::shortest;
use super::options::Solve;
use super::survey::Survey;
use super::values::Values;
use crate::Result;
use crate::engine::Engine;
use crate::graph::Graph;
use crate::play::label;
use crate::policy::{self, Policy};
use crate::rules::Rules;
use crate::setup::Game;
use crate::state::{State, Turn};
use std::collections::VecDeque;

/// `rules` must tell the same positions apart as the engine that made the graph.
pub(super) fn policy(
    game: &Game,
    mut rules: Rules,
    options: &Solve,
    (graph, survey): (&Graph, &Survey),
    values: &Values,
) -> Result<Policy> {
    let (mut turn, mut picks, mut rows) = (Turn::default(), Vec::new(), Vec::<Box<str>>::new());
    // This engine has tokens of its own.
    let (mut own, sum) = (Survey::new(options), survey.constant_sum()?.unwrap_or(0.0));
    let mut kept = graph.memory() + survey.memory();
    let prefer = rules.stores_prefer();
    rules.start(game.settings().seed)?;
    let (start, headings) = (
        rules.frame()?,
        policy::describe(&mut rules, prefer)?.into_iter().map(|part| part.0).collect(),
    );
    for side in 0..survey.sides.len() as u8 {
        let (mut seen, mut waiting) =
            (vec![false; graph.len()], VecDeque::from([(0, start.clone())]));
        seen[0] = true;
        while let Some((at, frame)) = waiting.pop_front() {
            game.go_on()?;
            game.keep(&mut rules, kept + 256 * waiting.len())?;
            rules.restore(&frame);
            rules.turn(&mut turn)?;
            own.fix(&mut rules, &mut turn)?;
            let (after, rolls) =
                (graph.after(at), survey.odds[survey.nodes[at].odds as usize].len());
            let mut numbers = 0..after.len();
            let mover = turn.choosers.iter().find(|it| !it.is_die && it.options.len() > 1);
            if let Some(mover) = mover.filter(|_| survey.nodes[at].side == side) {
                let (best, value) = (values.best(at)[0], values.bounds[at]);
                let value =
                    shortest(if side == 0 { value } else { [sum - value[1], sum - value[0]] });
                let value: f64 = format!("{value:.5e}").parse().unwrap_or(value);
                let (who, what) = (
                    label(&rules.value(mover.who)),
                    rules.value(turn.options[mover.options.start + best]),
                );
                let mut row = format!("{}\t{what}\t{value}", who.replace('\t', " "));
                policy::describe(&mut rules, prefer)?
                    .iter()
                    .for_each(|part| row.extend(["\t", &part.1]));
                kept += 32 + row.len();
                rows.push(row.into());
                numbers = best * rolls..(best + 1) * rolls;
            }
            for number in numbers {
                let to = after[number] as usize;
                if !survey.nodes[to].is_last && !std::mem::replace(&mut seen[to], true) {
                    rules.restore(&frame);
                    turn.combination(number as u32, &mut picks);
                    rules.advance(&turn, &picks)?;
                    waiting.push_back((to, rules.frame()?));
                }
            }
        }
    }
    Ok(Policy::of("best play", headings, rows))
}
