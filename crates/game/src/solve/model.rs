//! A walk and its survey together: the moves of each position, and where their rolls lead.

use super::numbers::expected;
use super::survey::Survey;
use crate::graph::Graph;
use std::slice::Chunks;

#[derive(Clone, Copy)]
pub(super) struct Model<'a> {
    pub graph: &'a Graph,
    pub survey: &'a Survey<'a>,
    /// If present, it leaves each position one of its moves.
    pub chosen: Option<&'a dyn Fn(usize) -> usize>,
}

impl<'a> Model<'a> {
    /// The probability of each roll in a position.
    #[inline]
    pub fn odds(&self, at: usize) -> &'a [f64] {
        &self.survey.odds[self.survey.nodes[at].odds as usize]
    }

    /// The positions that can follow one.
    #[inline]
    pub fn after(&self, at: usize) -> &'a [u32] {
        let (all, rolls) = (self.graph.after(at), self.odds(at).len());
        match self.chosen {
            Some(chosen) if all.len() > rolls => &all[chosen(at) * rolls..][..rolls],
            _ => all,
        }
    }

    /// For each move of a position, the position after each roll.
    #[inline]
    pub fn moves(&self, at: usize) -> Chunks<'a, u32> {
        self.after(at).chunks(self.odds(at).len())
    }

    /// Whether the first side chooses there, which makes its own score greatest. The second makes that least.
    #[inline]
    pub fn is_first(&self, at: usize) -> bool {
        self.survey.nodes[at].side == 0
    }

    /// The mean over the rolls of a move.
    #[inline]
    pub fn mean(&self, at: usize, rolls: &[u32], value: impl Fn(usize) -> f64 + Copy) -> f64 {
        match rolls {
            &[only] => value(only as usize),
            _ => expected(
                rolls.iter().map(move |&to| value(to as usize)).zip(self.odds(at).iter().copied()),
            ),
        }
    }
}
