//! Warnings about players that probably do not play as they were meant to.

use super::options::{Effort, Player, Simulate};
use super::play::label;
use super::setup::Game;
use super::tally::Tally;
use crate::lang::drive::Id;
use crate::term::nearest;
use crate::{Diagnostic, Result, Value};

fn listed<'a>(players: impl IntoIterator<Item = &'a Value>) -> String {
    Vec::from_iter(players.into_iter().map(|who| format!("`{}`", label(who)))).join(", ")
}

impl Game {
    /// Warns of what whole plays have shown about the players.
    pub(super) fn warn_of_players(&self, tally: &Tally) {
        let idle =
            tally.scripts.iter().filter(|(_, [choices, guided])| *choices > 0 && *guided == 0);
        let choices: u64 = idle.clone().map(|(_, counts)| counts[0]).sum();
        if choices > 0 {
            let who = listed(idle.map(|(who, _)| who));
            let message = format!(
                "`prefer` matched a legal move in 0 of {choices} choices, so {who} played at random"
            );
            let fix = "write the player and the move as `legal` does, with a weight above 0";
            self.warn_at(self.names.prefer, Diagnostic::warning(message).help(fix));
        }

        if let [moves, blind @ (1..)] = tally.guesses {
            let message = format!(
                "a search found no position that fits its view for {blind} of {moves} moves, and made those at random"
            );
            let fix = "give it more trials or time, or deal each secret as late as possible, one card in a tick";
            self.warn([Diagnostic::warning(message).help(fix)]);
        }

        let scorers = tally.scorers();
        let scoreless = Vec::from_iter(tally.movers.iter().filter(|who| !scorers.contains(who)));
        let movers = Vec::from_iter(tally.movers.iter().map(label));
        let near = |who: &Value| nearest(&label(who), movers.iter().map(String::as_str));
        let is_suspect = |who: &&Value| {
            !tally.movers.contains(who) && (!scoreless.is_empty() || near(who).is_some())
        };
        if let Some(stranger) = scorers.iter().copied().find(is_suspect) {
            let mut message = format!("`{}` has a score but never a move", label(stranger));
            if !scoreless.is_empty() {
                message += &format!(
                    ", and {} moves but never a score, which counts as 0",
                    listed(scoreless)
                );
            }
            let fix = near(stranger).map_or_else(
                || "name each player alike in `legal` and `score`".into(),
                |name| format!("did you mean `{name}`?"),
            );
            self.warn_at(self.names.score, Diagnostic::warning(message).help(fix));
        }
    }

    /// Says what has to be known before these players play, and fails if they cannot.
    #[doc(hidden)]
    pub fn check_players(&self, options: &Simulate) -> Result<()> {
        let searches = Vec::from_iter(options.kinds().filter_map(Player::search));
        if !searches.is_empty() {
            self.expect_fair_deal()?;
        }
        for kind in options.kinds() {
            kind.policy(&options.policies)?
                .map(|policy| policy.expect_to_suit(self.names))
                .transpose()?;
        }
        searches.iter().try_for_each(|search| self.book(search, true).map(drop))?;
        self.check_sees();
        let is_followed = searches.iter().any(|search| self.is_followed(search));
        if is_followed || options.kinds().any(|kind| kind == Player::Rules) {
            self.check_scripts(&|who| is_followed || options.player(who) == Player::Rules, None);
        }
        if self.rules.ticker.rolls_once() && !searches.is_empty() {
            let message =
                "timeless rules use `random/3`, so a searching player sees its rolls in advance";
            let fix = "roll in the tick that needs it, or write `chance[n](Die, Outcome, Weight)`";
            self.notify(Diagnostic::warning(message).help(fix));
        }
        if let Some(search) =
            searches.iter().find(|search| matches!(search.effort, Effort::Time(_)))
        {
            let message =
                format!("`{search}` goes by the clock, so its results cannot be repeated");
            let fix =
                "a number of trials, as in `search:1000`, gives the same plays on any machine";
            self.notify(Diagnostic::warning(message).help(fix));
        }
        if let Some(name) =
            searches.iter().find_map(|search| search.estimate.filter(|_| search.depth.is_none()))
        {
            let message =
                format!("without a `depth`, `{name}` is read only in trials that last 1000 ticks");
            self.notify(
                Diagnostic::warning(message).help("say when a trial stops, as in `depth=40`"),
            );
        }
        Ok(())
    }

    /// Gives a warning at a relation's first rule.
    fn warn_at(&self, id: Option<Id>, warning: Diagnostic) {
        self.warn([match id.and_then(|id| self.world().program().first_clause(id)) {
            Some((source, span)) => warning.at(source, span),
            None => warning,
        }]);
    }
}
