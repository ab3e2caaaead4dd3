//! Shares from simulated plays of the user's game. A pair's seed depends on its names alone.

use super::roster_world::RosterWorld;
use crate::balance::{Contest, Doubt, Games, Matchups, Pairs, Record};
use crate::bridge::Loader;
use crate::facts::{Chart, Roster, SpeciesId};
use crate::game::{Game, Simulate, stir};
use crate::lang::threads;
use crate::lang::{Settings, World};
use crate::{Diagnostic, Error, Result, Source};

const SEATS: [&str; 2] = ["first", "second"];

/// How many pairs are played between one look for an error and the next.
const PAIRS_AT_ONCE: usize = 64;

/// Fresh samples judge a patch, so they are this many times as large as those that find it.
const FRESH_TIMES: u64 = 4;

/// Round 0 is the usual sample. The fresh ones follow it, and those of a search begin here.
const TRIAL_ROUNDS: u64 = 1 << 32;

/// A [game](crate::game) between the players `first` and `second`, played by each pair of a roster.
///
/// The rules are told `entrant(first, A)` and `entrant(second, B)`, and see the roster as a
/// [`Formula`](super::Formula) does. Each pair plays as often in each seating, and a draw is half a
/// win. So is a play that does not end, which widens the [bounds](Matchups::bounds). A pair's seed
/// depends on its names alone, so a patch changes only the shares that it reaches.
///
/// ```
/// use ludolog::balance::{Contest, Playoff};
/// let roster = ludolog::facts::Roster::parse("die,sides\nd4,4\nd20,20")?;
/// let rules = "chance[0](die(Seat), Roll, 1) :-
///         entrant(Seat, Die), stat(Die, sides, N), between(1, N, Roll).
///     legal[0](Seat, roll) :- entrant(Seat, _).
///     score[n](Seat, Roll) :- does[n](die(Seat), Roll).  over[1].";
/// let mut playoff = Playoff::new(roster, rules, 50, ludolog::game::Simulate::new(500))?;
/// assert!((playoff.matchups()?.ranking()[0].score - 0.9).abs() < 0.05);
/// # Ok::<(), ludolog::Error>(())
/// ```
pub struct Playoff {
    rules: RosterWorld,
    plays: Simulate,
    progress: Option<Box<dyn Fn(u64) + Send + Sync>>,
    /// How many fresh samples have been drawn.
    fresh: u64,
    /// Of the plays since the last warnings, but for those of trials.
    endings: Endings,
}

/// One entrant's share against another, of all their plays.
#[derive(Clone, Copy)]
struct Sample {
    share: f64,
    error: f64,
    endings: Endings,
}

impl Sample {
    fn doubt(&self) -> Doubt {
        let unfinished = (self.endings.unfinished as f64 / self.endings.plays as f64) as f32;
        Doubt { error: self.error as f32, unfinished, is_estimated: false }
    }
}

#[derive(Clone, Copy, Default)]
struct Endings {
    plays: u64,
    unfinished: u64,
}

impl Endings {
    fn and(self, more: Self) -> Self {
        Self { plays: self.plays + more.plays, unfinished: self.unfinished + more.unfinished }
    }

    fn of(samples: &[Sample]) -> Self {
        samples.iter().map(|sample| sample.endings).fold(Self::default(), Self::and)
    }

    fn warning(self) -> Option<Diagnostic> {
        let Self { plays, unfinished } = self;
        (unfinished > 0).then(|| {
            let message = format!(
                "{unfinished} of {plays} plays did not end; each counts as half a win, and the bounds allow for any ending"
            );
            Diagnostic::warning(message).help_host("`Game::explore` finds dead ends")
        })
    }
}

impl Playoff {
    /// Compiles the rules. `plays` is what each pair plays in each of its two seatings.
    pub fn new(
        roster: Roster,
        rules: impl Into<Source>,
        level: u32,
        plays: Simulate,
    ) -> Result<Self> {
        let typed = roster.clone();
        Self::with_loader(roster, Loader::lazy(move || typed.typed()).source(rules), level, plays)
    }

    /// As [`Self::new`], for several files, tables or the host's own predicates.
    pub fn with_loader(
        roster: Roster,
        loader: Loader,
        level: u32,
        plays: Simulate,
    ) -> Result<Self> {
        if loader.compile()?.mention("entrant/2").is_err() {
            let error = Diagnostic::error(
                "the game never reads `entrant/2`, so every pair would play alike",
            );
            return Err(error
                .help("`entrant(first, A)` and `entrant(second, B)` say who plays")
                .into());
        }
        if super::slips::defines(loader.sources(), "entrant", 2) {
            let error =
                Diagnostic::error("the game states `entrant/2` itself, which would seat a third");
            return Err(error
                .help("move those facts to a file of their own, and leave that out here")
                .into());
        }
        Ok(Self {
            rules: RosterWorld::new(roster, loader, level, &[("entrant", 2)])?,
            plays,
            progress: None,
            fresh: 0,
            endings: Endings::default(),
        })
    }

    /// Has `report` called after each pair of a whole table, with the number of pairs in all.
    pub fn on_progress(&mut self, report: Option<Box<dyn Fn(u64) + Send + Sync>>) {
        self.progress = report;
    }

    /// The limits and options of evaluation, with the seed, to change them.
    pub fn settings_mut(&mut self) -> &mut Settings {
        self.rules.settings_mut()
    }

    /// Lets `stat/3` and `tag/3` also hold the rows of `whole` that are no entrants, such as the
    /// troops that every entrant leads.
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

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        let unfinished = std::mem::take(&mut self.endings).warning();
        self.rules.take_warnings().into_iter().chain(unfinished).collect()
    }

    /// Every pair's share, from the usual sample, 0, or from a fresh one.
    fn table(&mut self, round: u64) -> Result<Matchups> {
        let (mut table, ids) = (Pairs::new(self.roster())?, self.roster().ids());
        let pairs = Vec::from_iter(
            ids.clone().flat_map(|b| ids.clone().take(b.index()).map(move |a| [a, b])),
        );
        let samples = self.play(&pairs, round, round == 0)?;
        let endings = Endings::of(&samples);
        if endings.unfinished == endings.plays && !pairs.is_empty() {
            return Err(Error::input("no play came to an end"));
        }
        self.endings = self.endings.and(endings);
        pairs
            .iter()
            .zip(&samples)
            .for_each(|([a, b], found)| table.give(a.index(), b.index(), found.share));
        let at = |a: SpeciesId, b: SpeciesId| b.index() * (b.index() - 1) / 2 + a.index();
        Ok(table
            .finish(self.roster(), &|_, _, error| error)?
            .with_doubts(|a, b| samples[at(a, b)].doubt())
            .with_warnings(Vec::from_iter(endings.warning())))
    }

    /// One entrant against each of the others.
    fn row(&mut self, entrant: SpeciesId, round: u64) -> Result<Vec<Sample>> {
        let others = self.roster().ids().filter(|&other| other != entrant);
        self.play(&Vec::from_iter(others.map(|other| [entrant, other])), round, false)
    }

    /// Plays each pair, whose first is the one whose share is given.
    fn play(
        &mut self,
        pairs: &[[SpeciesId; 2]],
        round: u64,
        is_shown: bool,
    ) -> Result<Vec<Sample>> {
        let Self { rules, plays, progress, .. } = self;
        let mut plays = plays.clone();
        if plays.plays == 0 {
            return Err(Error::input("each pair needs at least one play"));
        }
        plays.plays = plays.plays.saturating_mul(if (1..TRIAL_ROUNDS).contains(&round) {
            FRESH_TIMES
        } else {
            1
        });
        let (world, roster) = rules.world(|_, _| Ok(()))?;
        let mut world = world.clone();
        // The threads take a pair each, unless there are too few.
        if pairs.len() >= world.settings().threads {
            world.settings_mut().threads = 1;
        }
        let mut share = world.clone();
        share.settings_mut().share_memory(threads::count().min(pairs.len()).max(1));
        let (mut samples, mut warnings) = (Vec::new(), Vec::new());
        let played = pairs.chunks(PAIRS_AT_ONCE).try_for_each(|some| {
            let played = threads::map(some, |pair| {
                let (names, mut warnings) = (pair.map(|id| roster.name(id)), Vec::new());
                let sample = both_seatings(&share, names, round, &plays, &mut warnings);
                progress.iter().filter(|_| is_shown).for_each(|report| report(pairs.len() as u64));
                (sample, warnings)
            });
            played.into_iter().zip(some).try_for_each(|((mut sample, mut more), pair)| {
                // A pair that outgrows its share of the memory is played alone.
                if sample.as_ref().is_err_and(crate::lang::is_out_of_memory) {
                    let names = pair.map(|id| roster.name(id));
                    more.clear();
                    sample = both_seatings(&world, names, round, &plays, &mut more);
                }
                warnings.extend(more);
                sample.map(|sample| samples.push(sample))
            })
        });
        rules.note(warnings);
        played?;
        if rules.confirm() { Ok(samples) } else { self.play(pairs, round, is_shown) }
    }
}

fn record_of(entrant: SpeciesId, samples: &[Sample]) -> Record {
    Record::of_doubtful(entrant, samples.iter().map(|sample| (sample.share, sample.doubt())))
}

/// Each pair has its own plays in each round, so that their errors are independent. The seed has
/// 53 bits, as that of a play has.
fn pair_seed(seed: u64, round: u64, mut names: [&str; 2]) -> u64 {
    names.sort_unstable();
    let letters = names.iter().flat_map(|name| name.bytes().map(u64::from).chain([256]));
    letters.fold(stir(seed, round), stir) >> 11
}

fn both_seatings(
    world: &World,
    [one, other]: [&str; 2],
    round: u64,
    plays: &Simulate,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Sample> {
    let seed = pair_seed(world.settings().seed, round, [one, other]);
    let mut seated = |names: [&str; 2]| {
        let note = format!(
            "with `{}` as `first`, `{}` as `second` and the seed {seed}",
            names[0], names[1]
        );
        seating(world, names, seed, plays, warnings).map_err(|error| error.note(&note))
    };
    let (ahead, behind) = (seated([one, other])?, seated([other, one])?);
    // The two share a seed, and the mean of their errors is a bound however that ties them.
    Ok(Sample {
        share: 0.5 + (ahead.share - behind.share) / 2.0,
        error: (ahead.error + behind.error) / 2.0,
        endings: ahead.endings.and(behind.endings),
    })
}

/// The share of the first seat.
fn seating(
    world: &World,
    names: [&str; 2],
    seed: u64,
    plays: &Simulate,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Sample> {
    let mut world = world.clone();
    world.settings_mut().seed = seed;
    world.extend("entrant/2", SEATS.into_iter().zip(names))?;
    let game = Game::new(&world)?;
    let found = game.simulate(plays).and_then(|found| found.finished());
    warnings.extend(game.take_warnings());
    let found = found?;
    if let Some(other) =
        found.players.iter().find(|p| SEATS.iter().all(|&seat| p.who != seat.into()))
    {
        return Err(Error::input(format!(
            "the players must be `first` and `second`, not `{}`",
            other.who
        )));
    }
    // A seat that neither moves nor scores has scored 0, and a lone player's loss is its win.
    let [wins, losses] = match SEATS.map(|seat| found.player(seat)) {
        [Some(first), Some(second)] => [first.wins, second.wins],
        [Some(first), None] => [first.wins, first.below_zero],
        [None, Some(second)] => [second.below_zero, second.wins],
        [None, None] => [0, 0],
    }
    .map(|count| count as f64);
    let games = Games { wins, losses, draws: found.plays as f64 - wins - losses };
    let endings = Endings { plays: found.plays, unfinished: found.unfinished };
    Ok(Sample { share: games.share(), error: games.error(), endings })
}

impl Contest for Playoff {
    fn roster(&self) -> &Roster {
        &self.rules.roster
    }

    fn matchups(&mut self) -> Result<Matchups> {
        self.table(0)
    }

    fn shares(&mut self, entrant: SpeciesId) -> Result<Vec<f64>> {
        let mut shares = Vec::from_iter(self.row(entrant, 0)?.iter().map(|sample| sample.share));
        shares.insert(entrant.index(), 0.5);
        Ok(shares)
    }

    fn record(&mut self, entrant: SpeciesId) -> Result<Record> {
        Ok(record_of(entrant, &self.row(entrant, 0)?))
    }

    fn fresh_records(&mut self, entrant: Option<SpeciesId>) -> Result<Option<Vec<Record>>> {
        self.fresh += 1;
        let Some(entrant) = entrant else { return Ok(Some(self.table(self.fresh)?.records(None))) };
        let samples = self.row(entrant, self.fresh)?;
        self.endings = self.endings.and(Endings::of(&samples));
        Ok(Some(vec![record_of(entrant, &samples)]))
    }

    fn plays(&self) -> Option<u64> {
        Some(self.plays.plays)
    }

    fn sampled_record(&mut self, entrant: SpeciesId, dice: u64, plays: u64) -> Result<Record> {
        let usual = std::mem::replace(&mut self.plays.plays, plays);
        let samples = self.row(entrant, TRIAL_ROUNDS + dice);
        self.plays.plays = usual;
        Ok(record_of(entrant, &samples?))
    }

    fn set_stat(&mut self, entrant: SpeciesId, column: &str, value: f64) -> Result<()> {
        self.rules.set_stat(entrant, column, value)
    }
}

impl std::fmt::Debug for Playoff {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Playoff").field("plays", &self.plays).finish_non_exhaustive()
    }
}
