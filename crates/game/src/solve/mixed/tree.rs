//! Walks the tree of all plays once, depth first, and writes it down in sequence form.

use super::form::{Choice, Side};
use crate::draw::Dice;
use crate::graph::MAX_COMBINATIONS;
use crate::hidden::observer::{Observer, Prints};
use crate::lang::compiled::Frame;
use crate::rules::Rules;
use crate::setup::Game;
use crate::solve::numbers;
use crate::solve::options::Solve;
use crate::solve::survey::{SIMULATE, Survey, by_position, refuse};
use crate::state::{State, Token, Turn};
use crate::view::{Told, View};
use crate::{Diagnostic, Error, Result};
use rustc_hash::FxHashMap;

/// A play of more ticks is taken to be endless.
const DEEPEST: usize = 10_000;
/// The size of the tree is estimated from so many random plays, of at most so many ticks in all.
const PROBES: (u64, u64) = (200, 20_000);
/// An estimate that is so many times too large comes at most once in so many games, so it is believed.
const HOPELESS: f64 = 50.0;

/// The end of a play.
pub struct Ending {
    pub sequences: [u32; 2],
    /// The number of its scores in the survey.
    pub scores: u32,
    pub is_cut: bool,
    /// How likely its rolls, and the moves of fixed players, are.
    pub odds: f64,
}

/// A point of the play in hand.
#[derive(Default)]
struct Level {
    prints: Prints,
    sequences: [u32; 2],
    odds: f64,
    length: u64,
    /// Unless it is an ending: the position, and its turn with the fixed players as dice.
    frame: Option<Frame>,
    turn: Turn,
    /// For each side that has a choice: the side, its place among the choosers, and its first sequence.
    movers: Vec<(usize, usize, u32)>,
    rolls: Vec<f64>,
    /// The combinations that are left.
    left: std::ops::Range<u32>,
}

pub struct Tree<'a> {
    game: &'a Game,
    options: &'a Solve,
    pub engine: Rules,
    observer: Observer,
    pub survey: Survey<'a>,
    pub sides: [Side; 2],
    pub endings: Vec<Ending>,
    /// For the print of each view in which a side has a move, its first sequence if that is a choice.
    views: [FxHashMap<u64, u32>; 2],
    /// The print of each choice's view.
    pub prints: [Vec<u64>; 2],
    /// If a policy is wanted: for each choice its view as text, and its moves.
    pub texts: [Vec<(String, Vec<String>)>; 2],
    /// If views have to be written out, what each tick of the play in hand has told.
    told: Option<Vec<Told>>,
    /// The side that has the first choice at the start, and its moves.
    pub first: Option<(usize, Vec<crate::Value>)>,
    levels: Vec<Level>,
    picks: Vec<usize>,
    pub nodes: u64,
    bytes: usize,
}

fn view(engine: &Rules, told: &Option<Vec<Told>>, who: Token) -> View {
    let mut view = View::new(engine.value(who));
    told.iter().flatten().for_each(|told| view.add(engine, told));
    view
}

impl<'a> Tree<'a> {
    fn new(game: &'a Game, engine: Rules, options: &'a Solve) -> Self {
        let (observer, sides, endings, views, prints, texts, first, levels, picks, nodes, bytes) =
            Default::default();
        let (survey, told) =
            (Survey::new(options), (options.policy || !options.policies.is_empty()).then(Vec::new));
        Self {
            game,
            options,
            engine,
            observer,
            survey,
            sides,
            endings,
            views,
            prints,
            texts,
            told,
            first,
            levels,
            picks,
            nodes,
            bytes,
        }
    }

    /// The whole tree, unless it is too large.
    pub fn of(game: &'a Game, engine: Rules, options: &'a Solve) -> Result<Self> {
        let quick = Solve { policy: false, ..options.clone() };
        let mut scout = Tree::new(game, engine, &quick);
        let size = scout.estimate()?;
        let mut tree = Self::new(game, scout.engine, options);
        if size > HOPELESS * options.max_positions as f64 || !tree.walk()? {
            return Err(tree.too_large(size));
        }
        Ok(tree)
    }

    pub fn views(&self) -> u64 {
        self.views.iter().map(|own| own.len() as u64).sum()
    }

    /// About how many nodes there are (Knuth, 1975).
    fn estimate(&mut self) -> Result<f64> {
        let (mut dice, mut total, mut probes) = (Dice::new(0), 0.0, 0);
        // Beyond this sum, no further probe could change the verdict.
        let enough = HOPELESS * PROBES.0 as f64 * self.options.max_positions as f64;
        while probes < PROBES.0 && self.nodes < PROBES.1 / if total > enough { 10 } else { 1 } {
            let (mut depth, mut alike) = (0, 1.0);
            self.start()?;
            while let ways @ 1.. = self.levels[depth].left.end {
                (total, alike) = (total + alike, alike * f64::from(ways));
                self.descend(depth, dice.below(ways.into()) as u32)?;
                depth += 1;
            }
            (total, probes) = (total + alike, probes + 1);
        }
        Ok(total / probes as f64)
    }

    /// Visits every node, and says whether they were few enough.
    fn walk(&mut self) -> Result<bool> {
        let mut depth = 0;
        self.start()?;
        while self.nodes <= self.options.max_positions {
            match self.levels[depth].left.next() {
                Some(number) => {
                    self.descend(depth, number)?;
                    depth += 1;
                }
                None if depth == 0 => return Ok(true),
                None => depth -= 1,
            }
        }
        Ok(false)
    }

    fn too_large(&self, estimate: f64) -> Error {
        let most = self.options.max_positions;
        let size = match estimate {
            _ if estimate <= most as f64 => format!("more than {most}"),
            ..1e9 => format!("about {}", format!("{estimate:.1e}").parse().unwrap_or(estimate)),
            ..1e300 => format!("about 10^{:.0}", libm::log10(estimate)),
            _ => "more than 10^300".into(),
        };
        let error = Diagnostic::error(format!(
            "cannot solve this game: the tree of its plays has {size} nodes"
        ));
        let error = error.note(format!(
            "with secrets or simultaneous moves all of it is needed, and the limit is {most}"
        ));
        let raise = if estimate < 1e9 { "raise `max_positions`; or " } else { "" };
        let fix = format!(
            "{raise}use fewer cards or rounds, or end plays early with `Solve::ticks`; or {SIMULATE}"
        );
        error.limited_by("max_positions").help_host(fix).into()
    }

    fn start(&mut self) -> Result<()> {
        self.observer.start(&mut self.engine, self.game.settings().seed)?;
        self.levels.clear();
        self.levels.push(Level { odds: 1.0, ..Level::default() });
        self.enter(0)
    }

    /// Goes from a level to the next, by one of its combinations.
    #[inline]
    fn descend(&mut self, depth: usize, number: u32) -> Result<()> {
        if depth == DEEPEST {
            let reason = format!(
                "with secrets or simultaneous moves every play has to end, and one goes on for {DEEPEST} ticks"
            );
            return Err(refuse(
                reason,
                &format!("end all plays early with `Solve::ticks`; or {SIMULATE}"),
            ));
        }
        self.levels.resize_with(self.levels.len().max(depth + 2), Level::default);
        let [from, to] = self.levels.get_disjoint_mut([depth, depth + 1]).expect("they differ");
        from.turn.combination(number, &mut self.picks);
        to.prints.clone_from(&from.prints);
        (to.sequences, to.length) = (from.sequences, from.length + u64::from(!from.turn.settles));
        to.odds = from.odds * from.rolls[number as usize % from.rolls.len()];
        for &(side, at, first) in &from.movers {
            to.sequences[side] =
                first + (self.picks[at] - from.turn.choosers[at].options.start) as u32;
        }
        self.engine.restore(from.frame.as_ref().expect("it is no ending"));
        let played = self.observer.play(&mut self.engine, &from.turn, &self.picks);
        played.and_then(|()| self.enter(depth + 1)).map_err(|error| match error.kind() {
            crate::ErrorKind::Violation => error.note_host("`Game::explore` shows the way there"),
            _ => error,
        })
    }

    /// Takes in the position that has just been played.
    #[inline]
    fn enter(&mut self, depth: usize) -> Result<()> {
        let Self { engine, observer, survey, told, .. } = self;
        let level = &mut self.levels[depth];
        self.nodes += 1;
        if self.nodes.is_multiple_of(256) {
            self.game.report(256);
            self.game.go_on()?;
            self.game.keep(engine, self.bytes + 96 * self.endings.len() + survey.memory())?;
        }
        let is_cut = !observer.turn.settles && self.options.ticks == Some(level.length);
        if observer.turn.is_last() || is_cut {
            let is_last = observer.turn.is_last();
            let (sequences, scores) = (level.sequences, survey.read_scores(engine, is_last)?);
            self.endings.push(Ending { sequences, scores, is_cut: !is_last, odds: level.odds });
            level.left = 0..0;
            return Ok(());
        }
        observer.add_to(engine, &mut level.prints);
        if let Some(told) = told {
            told.truncate(depth);
            told.push(observer.told.clone());
        }
        std::mem::swap(&mut level.turn, &mut observer.turn);
        survey.fix_with(engine, &mut level.turn, |engine, policy, who, moves| {
            match policy.is_by_view() {
                true => policy.shares(&view(engine, told, who)),
                false => by_position(engine, policy, who, moves),
            }
        })?;
        level.movers.clear();
        for (at, player) in level.turn.choosers.iter().enumerate().filter(|it| !it.1.is_die) {
            let (place, count) = (survey.player(engine, player.who)?, player.options.len() as u32);
            let side = usize::from(survey.sides[0] != place);
            let first = *self.views[side].entry(level.prints.of(player.who)).or_insert_with(|| {
                let first = self.sides[side].sequences() as u32;
                self.bytes += 32;
                if count > 1 {
                    self.prints[side].push(level.prints.of(player.who));
                    let before = level.sequences[side];
                    self.sides[side]
                        .choices
                        .push(Choice { before, sequences: first..first + count });
                    self.bytes += 96 * count as usize;
                }
                if count > 1 && self.options.policy {
                    let view = view(engine, told, player.who);
                    let text = self.texts[side].push_mut((
                        view.to_string(),
                        view.moves().iter().map(ToString::to_string).collect(),
                    ));
                    self.bytes += (text.0.len() + 64) * (1 + count as usize);
                }
                first
            });
            if count > 1 {
                level.movers.push((side, at, first));
            }
            if depth == 0 && count > 1 && self.first.is_none() {
                let moves = level.turn.options[player.options.clone()].iter();
                self.first = Some((side, moves.map(|&it| engine.value(it)).collect()));
            }
        }
        let Some(ways) = level.turn.combinations().filter(|&ways| ways <= MAX_COMBINATIONS) else {
            let reason =
                format!("tick {} can go on in more than {MAX_COMBINATIONS} ways", engine.tick());
            return Err(refuse(reason, SIMULATE));
        };
        let dice = level.turn.choosers.iter().filter(|it| it.is_die && it.options.len() > 1);
        if dice.clone().next().is_some() || level.rolls != [1.0] {
            level.rolls =
                numbers::rolls(dice.map(|it| level.turn.weights[it.options.clone()].to_vec()));
        }
        (level.left, level.frame) = (0..ways, Some(engine.frame()?));
        Ok(())
    }
}
