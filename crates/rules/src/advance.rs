//! Plays a world as far as a caller or a goal needs.

use crate::term::{self, Term, TermKind};
use crate::{Diagnostic, ErrorKind, Explanation, Program, Result, Signature, Source, World};

/// The furthest that a goal alone makes a world play.
const FURTHEST_UNASKED: u64 = 100_000;

impl Program {
    /// Whether it has a timed relation.
    pub fn is_timed(&self) -> bool {
        self.relations().any(Signature::is_timed)
    }
}

impl World {
    /// Plays one tick of many, as [`Self::step`] does. An error says which tick it was in, and a
    /// [`Cancel`](crate::Cancel) stops even a tick that is too short to look at it.
    pub fn advance(&mut self) -> Result<u64> {
        if self.settings().cancel.as_ref().is_some_and(|cancel| cancel.is_cancelled()) {
            return Err(Diagnostic::error("stepping was cancelled")
                .kind(ErrorKind::Cancelled)
                .into());
        }
        let tick = self.tick().map_or(0, |latest| latest + 1);
        self.step().map_err(|error| {
            let noted =
                error.into_diagnostics().into_iter().map(|d| d.note(format!("in tick {tick}")));
            crate::Error::check(noted.collect()).expect_err("an error holds an error")
        })
    }

    /// Advances until so many ticks have been played, unless the program has no ticks.
    pub fn advance_to(&mut self, ticks: u64) -> Result<()> {
        let wanted = ticks.checked_sub(1).filter(|_| self.program().is_timed());
        while self.tick() < wanted {
            self.advance()?;
        }
        Ok(())
    }

    /// Calls `ask` with this world or, if the goal names a later tick, with a copy that is played up
    /// to that. Looking more than 100,000 ticks ahead is an error.
    ///
    /// ```
    /// use ludolog_rules::{Program, Source, World};
    ///
    /// let mut world = World::new(&Program::compile("gold[0](1).  gold[n](2 * G) :- gold[n-1](G).")?);
    /// let goal = Source::from("gold[4](G)");
    /// let gold = world.at_tick_of(&goal, |world| world.query::<i64>(goal.clone())?.into_vec())?;
    /// assert_eq!((gold, world.tick()), (vec![16], None));
    /// # Ok::<(), ludolog_rules::Error>(())
    /// ```
    pub fn at_tick_of<T>(
        &mut self,
        goal: &Source,
        ask: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        ask(self.played_for(goal)?.as_mut().unwrap_or(self))
    }

    fn played_for(&self, goal: &Source) -> Result<Option<Self>> {
        let ticks = if self.program().is_timed() { ticks_in(goal) } else { Vec::new() };
        let fixed = ticks.iter().filter_map(|tick| Some((number(tick)?, tick.span)));
        let Some((last, span)) = fixed.max().filter(|(last, _)| Some(*last) > self.tick()) else {
            return Ok(None);
        };
        if last - self.tick().unwrap_or(0) > FURTHEST_UNASKED {
            let message = format!("this looks ahead beyond the limit of {FURTHEST_UNASKED} ticks");
            let error = goal.error(span, message).kind(ErrorKind::Limit);
            return Err(error
                .help_host(format!("play {} ticks first, with `World::advance_to`", last + 1))
                .into());
        }
        let mut ahead = self.clone();
        ahead.advance_to(last + 1)?;
        Ok(Some(ahead))
    }

    /// Sets [`Settings::history`](crate::Settings::history) to just what a goal reads, when it is
    /// asked after so many `ticks` or at a later tick that it names.
    pub fn keep_history_for(&mut self, goal: &Source, ticks: u64) {
        let written = ticks_in(goal);
        let latest = written.iter().filter_map(number).fold(ticks.saturating_sub(1), u64::max);
        let ages = written.iter().filter_map(|tick| match number(tick) {
            Some(fixed) => Some(latest - fixed),
            None => tick.children().find_map(number),
        });
        self.settings_mut().history =
            ages.max().map_or(0, |age| usize::try_from(age).unwrap_or(usize::MAX));
    }

    /// As [`Self::why`], at whatever tick the goal names. A broken constraint, key or type on the way
    /// only joins the `warnings`, since that is just when a proof is wanted.
    pub fn why_at_tick(
        &mut self,
        goal: &Source,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Explanation> {
        let mut ask = |world: &mut Self| {
            let explanation = world.why(goal.clone());
            warnings.extend(world.take_warnings());
            explanation
        };
        match self.at_tick_of(goal, &mut ask) {
            Err(error) if error.kind() == ErrorKind::Violation => {
                let mut lenient = self.clone();
                lenient.settings_mut().lenient = true;
                lenient.at_tick_of(goal, ask)
            }
            explained => explained,
        }
    }
}

fn number(term: &Term) -> Option<u64> {
    if let TermKind::Int(number) = term.kind { number.try_into().ok() } else { None }
}

/// The ticks that a goal writes in brackets. A goal that cannot be read has none.
fn ticks_in(goal: &Source) -> Vec<Term> {
    fn visit(term: &Term, found: &mut Vec<Term>) {
        if let TermKind::Timed(_, tick) = &term.kind {
            found.push(Term::clone(tick));
        }
        term.children().for_each(|child| visit(child, found));
    }
    let mut found = Vec::new();
    term::read_goal(goal).iter().for_each(|term| visit(term, &mut found));
    found
}
