//! Shares from the user's own rules.

use super::roster_world::RosterWorld;
use crate::balance::{Contest, Matchups, Pairs, Row};
use crate::bridge::Loader;
use crate::facts::{Chart, Roster, SpeciesId};
use crate::lang::{Domain, Settings, World};
use crate::{Diagnostic, Error, Result, Source, Value};

/// Each entrant's name and position. No rule is likely to use this name.
const ENTRANT: &str = "entrant at";

/// Rules that define `matchup(A, B, Share)`, plain or called, over a roster.
///
/// They see each cell as `stat(Name, Column, Number)` or `tag(Name, Column, Text)`, the level as
/// `level(L)`, and the battle predicates. One order of a pair implies the other.
///
/// ```
/// use ludolog::balance::{Contest, Formula};
/// let roster = ludolog::facts::Roster::parse("name,power\nimp,1\nogre,3")?;
/// let rules = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";
/// let ranking = Formula::new(roster, rules, 50)?.matchups()?.ranking();
/// assert_eq!(ranking[0].score, 0.75);
/// # Ok::<(), ludolog::Error>(())
/// ```
pub struct Formula {
    rules: RosterWorld,
    /// Whether the two orders of an entrant's pairs have been compared. Later trials need only one.
    is_checked: bool,
    /// Whether one entrant's shares have proved to need a goal.
    needs_goal: bool,
    /// Those of the world.
    names: Option<Domain>,
}

impl Formula {
    /// Compiles the rules. A `stat` or a `tag` of a column that the roster lacks is an error.
    pub fn new(roster: Roster, rules: impl Into<Source>, level: u32) -> Result<Self> {
        let typed = roster.clone();
        let loader = Loader::lazy(move || typed.typed()).source(rules);
        Self::with_loader(roster, loader, level)
    }

    /// As [`Self::new`], for several files, tables or the host's own predicates. The battle
    /// predicates answer for `roster`, whatever facts the loader has.
    pub fn with_loader(roster: Roster, loader: Loader, level: u32) -> Result<Self> {
        if let Err(error) = loader.compile()?.mention("matchup/3") {
            let help =
                "define `matchup(A, B, Share)`: A's share against B, from 0 (always loses) to 1";
            return Err(error.diagnostics()[0].clone().help(help).into());
        }
        let rules = RosterWorld::new(roster, loader, level, &[(ENTRANT, 2)])?;
        Ok(Self { rules, is_checked: false, needs_goal: false, names: None })
    }

    /// The limits and options of evaluation, to change them.
    pub fn settings_mut(&mut self) -> &mut Settings {
        self.rules.settings_mut()
    }

    /// Lets `stat/3` and `tag/3` also hold the rows of `whole` that are no entrants, so that leaving
    /// some out changes no share.
    pub fn set_extras(&mut self, whole: &Roster) {
        self.rules.set_extras(whole);
    }

    /// Changes what `level/1` holds.
    pub fn set_level(&mut self, level: u32) {
        self.rules.set_level(level);
    }

    /// Whether the rules read `level/1`.
    pub fn reads_level(&self) -> bool {
        self.rules.reads_level
    }

    /// The type chart, if the rules have asked about it so far.
    pub fn chart(&self) -> Option<Chart> {
        self.rules.chart()
    }

    /// The warnings since the last call. They often hold the cause of a missing share.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.rules.take_warnings()
    }

    fn world(&mut self) -> Result<(&mut World, &Roster, &Domain)> {
        let (world, roster) = self.rules.world(|world, roster| {
            world.extend(ENTRANT, roster.names().iter().zip(0_u32..))?;
            world.domain(roster.names()).map(|names| self.names = Some(names))
        })?;
        Ok((world, roster, self.names.as_ref().expect("they come with the world")))
    }

    /// Adds to `row` the shares in which its entrant is on one side: 0 for the first, or 1.
    fn ask(&mut self, entrant: SpeciesId, side: usize, row: &mut Row) -> Result<()> {
        let needs_goal = self.needs_goal;
        let (world, roster, names) = self.world()?;
        let mut stray = None;
        let mut take = numbers(&mut stray, |one, other, share| row.give(one, other, share));
        let needs_goal = needs_goal
            || !world.stream_slice("matchup", (side, entrant.index()), [names; 2], &mut take)?;
        if needs_goal {
            let name = Value::from(roster.name(entrant)).to_string();
            let mut answers = world.query::<()>(goal([[&name, "_B"], ["_A", &name]][side], ""))?;
            while let Some([Value::Int(one), Value::Int(other), share]) = answers.next_row() {
                take(
                    [*one as usize, *other as usize],
                    share.as_number().ok_or_else(|| share.clone()),
                );
            }
        }
        drop(take);
        all_numbers(roster, stray).map(|()| self.needs_goal = needs_goal)
    }
}

/// The goal for the shares between two different entrants, each a name or a variable. `I` and `J`
/// are their positions, and `hidden` goes before those that are not wanted.
fn goal([a, b]: [&str; 2], hidden: &str) -> Source {
    let (i, j) = (format!("{hidden}I"), format!("{hidden}J"));
    let goal =
        format!("'{ENTRANT}'({a}, {i}), '{ENTRANT}'({b}, {j}), {i} \\= {j}, matchup({a}, {b}, S)");
    Source::new("<matchups>", goal)
}

/// The first pair of two different entrants whose share is not a number.
type Stray = Option<([usize; 2], Value)>;

/// Takes the rows of `matchup`, and hands on those whose share is a number.
fn numbers(
    stray: &mut Stray,
    mut give: impl FnMut(usize, usize, f64),
) -> impl FnMut([usize; 2], Result<f64, Value>) {
    move |[one, other], share| match share {
        Ok(share) => give(one, other, share),
        Err(value) => note_stray(stray, [one, other], value),
    }
}

#[cold]
fn note_stray(stray: &mut Stray, pair: [usize; 2], value: Value) {
    if pair[0] != pair[1] {
        stray.get_or_insert((pair, value));
    }
}

fn all_numbers(roster: &Roster, stray: Stray) -> Result<()> {
    let Some((pair, share)) = stray else { return Ok(()) };
    let [one, other] = pair.map(|at| &roster.names()[at]);
    Err(Error::input(format!("the share of `{one}` against `{other}` is `{share}`, not a number")))
}

impl Contest for Formula {
    fn roster(&self) -> &Roster {
        &self.rules.roster
    }

    fn matchups(&mut self) -> Result<Matchups> {
        let (world, roster, names) = self.world()?;
        let mut pairs = Pairs::new(roster)?;
        let mut stray = None;
        let take = numbers(&mut stray, |one, other, share| pairs.give(one, other, share));
        world.stream("matchup", &goal(["A", "B"], "_"), [names; 2], take)?;
        all_numbers(roster, stray)?;
        if !self.rules.confirm() {
            return self.matchups();
        }
        pairs.finish(&self.rules.roster, &|pair, missing, error| self.explain(pair, missing, error))
    }

    fn shares(&mut self, entrant: SpeciesId) -> Result<Vec<f64>> {
        let mut row = Row::new(&self.rules.roster, entrant);
        let is_checked = std::mem::replace(&mut self.is_checked, true);
        self.ask(entrant, 0, &mut row)?;
        if !row.is_whole() || !is_checked {
            self.ask(entrant, 1, &mut row)?;
        }
        if !self.rules.confirm() {
            return self.shares(entrant);
        }
        row.finish(&self.rules.roster, &|pair, missing, error| self.explain(pair, missing, error))
    }

    fn set_stat(&mut self, entrant: SpeciesId, column: &str, value: f64) -> Result<()> {
        self.rules.set_stat(entrant, column, value)
    }
}

impl Formula {
    fn explain(&self, pair: [usize; 2], is_missing: bool, error: Diagnostic) -> Diagnostic {
        if is_missing { self.rules.blame_blanks(pair, error) } else { error }
    }
}

impl std::fmt::Debug for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Formula").field("level", &self.rules.level).finish_non_exhaustive()
    }
}
