//! What the end of a trial is worth to each player.

use crate::Value;
use crate::rules::Extra;
use crate::setup::Game;
use crate::trial::{Cast, End, Played};

/// How much the best rival's score counts against one's own. With none of it, a player would not
/// mind losing a game that gives nothing for a draw; with all of it, nor winning one together.
const RIVALRY: f64 = 0.5;
/// The part of the scores that a tick takes from a win and gives to a loss. It only breaks ties.
const HASTE: f64 = 1.0 / (1_u64 << 32) as f64;
/// So many estimates show how large they usually are.
const SAMPLES: u32 = 32;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Reward {
    pub worth: f64,
    /// Whether it is a win with the highest score that the rules allow.
    pub is_top: bool,
}

/// One for each number of the cast. That for 0 stands for whoever comes later.
pub(crate) type Rewards = Vec<Reward>;

pub(crate) fn of(rewards: &[Reward], player: u32) -> Reward {
    *rewards.get(player as usize).unwrap_or(&rewards[0])
}

#[derive(Default)]
pub(crate) struct Judge {
    /// The highest score of each player from number 1 on, where the rules show one.
    tops: Vec<Option<f64>>,
    /// The range of scores that estimates have to be brought into.
    squeeze: Option<[f64; 2]>,
    /// The sum and the number of the first estimates.
    sizes: (f64, u32),
}

impl Judge {
    /// Gets ready for one player's search, whose estimate may lie outside the range of its scores.
    pub fn begin(&mut self, game: &Game, estimate: Option<Extra>, who: &Value) {
        let scores = game.score_range(who);
        let is_off_scale = estimate.is_some_and(|estimate| {
            let own = game.range(estimate.id, who);
            own.is_open || own.low < scores.low || own.high > scores.high
        });
        let is_known = !scores.is_open && scores.low < scores.high;
        self.squeeze = (is_known && is_off_scale).then_some([scores.low, scores.high]);
    }

    /// Sets `rewards` to the mean of some lanes, which began so many ticks after the first search.
    pub fn judge(
        &mut self,
        game: &Game,
        cast: &Cast,
        lanes: &[Played],
        ticks: u64,
        rewards: &mut Rewards,
    ) {
        for who in &cast.names[self.tops.len()..] {
            let range = game.score_range(who);
            self.tops.push((!range.is_open && range.low < range.high).then_some(range.high));
        }
        rewards.clear();
        rewards.resize(cast.names.len() + 1, Reward::default());
        for Played { end, ticks: own_ticks, scores } in lanes {
            for (player, reward) in (0..).zip(rewards.iter_mut()) {
                let mut own = scores.iter().find(|score| score.0 == player).map_or(0.0, |it| it.1);
                let rivals = scores.iter().filter(|score| score.0 != player).map(|score| score.1);
                let best = rivals.reduce(f64::max);
                let mut rival = best.unwrap_or(0.0);
                if let Some([low, high]) = self.squeeze.filter(|_| *end == End::Cut) {
                    let share = self.share(own - rival);
                    own = low + (high - low) * share;
                    rival = if scores.len() > 1 { high + low - own } else { 0.0 };
                }
                let haste = HASTE * own.abs().max(rival.abs()) * (ticks + own_ticks) as f64;
                let haste = if own == rival { 0.0 } else { haste.copysign(own - rival) };
                reward.worth += (own - RIVALRY * rival - haste) / lanes.len() as f64;
                let top = player.checked_sub(1).and_then(|at| self.tops[at as usize]);
                reward.is_top = top == Some(own) && best.is_none_or(|best| own > best);
            }
            if self.squeeze.is_some() && *end == End::Cut && self.sizes.1 < SAMPLES {
                let [least, most] =
                    [f64::min, f64::max].map(|pick| scores.iter().map(|it| it.1).reduce(pick));
                let size = most.unwrap_or(0.0) - least.filter(|_| scores.len() > 1).unwrap_or(0.0);
                if size != 0.0 {
                    self.sizes = (self.sizes.0 + size.abs(), self.sizes.1 + 1);
                }
            }
        }
    }

    /// A lead as a number between 0 and 1, so that none counts for more than a win.
    fn share(&self, lead: f64) -> f64 {
        let usual =
            if self.sizes.1 > 0 { self.sizes.0 / f64::from(self.sizes.1) } else { lead.abs() };
        if lead == 0.0 { 0.5 } else { 0.5 + 0.5 * lead / (lead.abs() + usual) }
    }
}
