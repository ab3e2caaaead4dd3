//! Values under best play: over the graph of all positions, or depth first where that is too large.
//! With secrets or simultaneous moves, best play is a mix, and is found over the tree of all plays.

mod chain;
mod cycle;
mod deep;
mod mixed;
mod model;
mod numbers;
mod options;
mod survey;
mod table;
mod ticks;
mod values;

pub use options::{Solution, Solve};

use super::engine::Engine;
use super::graph::{Graph, Job, Pace, Stop, Visited, Walk};
use super::options::{Backend, Player};
use super::policy::Policy;
use super::rules::Rules;
use super::setup::Game;
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use cycle::{Bounds, PRECISION};
use deep::Deep;
use model::Model;
use numbers::{TOLERANCE, shortest, tidy};
use survey::{Survey, cut_short};
use values::Values;

/// For each position that may be kept, so many moves and rolls may be gone over to value cycles.
const WORK_A_POSITION: u64 = 2_000;

const UNKNOWN: Bounds = [f64::NEG_INFINITY, f64::INFINITY];

impl Game {
    /// Solves a game in which at most two players are free, that is, not [fixed](Solve::players).
    /// Two need scores with a constant sum. It may have chance, and either positions that repeat, or
    /// secrets and simultaneous moves. Any other game is refused, with the reason.
    ///
    /// A play that never ends is a draw, or 0 for a lone player. The error for a limit gives the
    /// bounds that are known.
    pub fn solve(&self, options: &Solve) -> Result<Solution> {
        let is_fixed = options.kinds().next().is_some();
        if let Some(search) = options.kinds().find_map(Player::search) {
            let error = Diagnostic::error(format!(
                "`{search}` has no exact odds, so it cannot be a fixed player"
            ));
            return Err(error
                .kind(ErrorKind::Usage)
                .help("fix it as `random`, as `rules` or with a policy")
                .into());
        } else if options.policy && options.ticks.is_some() {
            let error = Diagnostic::error(
                "with a limit on ticks there is no policy, since the best move depends on how many are left",
            );
            return Err(error.kind(ErrorKind::Usage).help("leave out the limit").into());
        } else if let Some(within) = options.within.filter(|it| !(*it > 0.0 && it.is_finite())) {
            return Err(Error::usage(format!(
                "the exploitability to stop at must be a number above 0, not {within}"
            )));
        } else if is_fixed {
            self.without_circuit("a player is fixed")?;
        }
        self.expect_prefer(options.kinds())?;
        let mut has_views = self.names.is_hidden;
        for policy in options.kinds().filter_map(|kind| kind.policy(&options.policies).transpose())
        {
            policy.clone()?.expect_to_suit(self.names)?;
            has_views |= policy?.is_by_view();
        }
        self.expect_fair_deal()?;
        self.warn_of_one_seed();
        let has_script = options.kinds().any(|kind| kind == Player::Rules);
        let rules = match has_script
            || is_fixed && options.policies.iter().any(Policy::reads_prefer)
        {
            true => Rules::observing(self.world().clone(), self.names, None, self.names.prefer)?,
            false => Rules::clone(&self.rules),
        };
        let game = if is_fixed { &self.clone().with_backend(Backend::Rules) } else { self };
        let listed = match has_views {
            true => self.without_circuit("it is solved by views").map(|()| Listed::Mixed)?,
            false => game.walk(rules.clone(), &Listing { options, rules: &rules })?,
        };
        let mut solution = match listed {
            Listed::Mixed => mixed::solve(self, rules, options)?,
            Listed::Whole(solution) => solution,
            Listed::Part { error, first, bounds, has_cycles } => {
                let mut deep = Deep::new(self, rules, options, first.clone(), bounds, has_cycles);
                deep.solve().map_err(|other| match other.kind() {
                    ErrorKind::Limit => cut_short(
                        error.note(other.diagnostics()[0].message()),
                        Some(&first),
                        deep.bounds,
                    ),
                    ErrorKind::Cancelled => cut_short(other, Some(&first), deep.bounds),
                    _ => other,
                })?
            }
        };
        solution.values.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(solution)
    }
}

/// The job of listing every position.
struct Listing<'a> {
    options: &'a Solve,
    rules: &'a Rules,
}

enum Listed {
    Whole(Solution),
    /// Best play may be a mix, which no value of a position shows.
    Mixed,
    /// There are too many, in a game that may still be solved depth first.
    Part {
        error: Error,
        first: Value,
        bounds: Bounds,
        has_cycles: bool,
    },
}

impl Job for Listing<'_> {
    type Output = Listed;
    const WATCHES: bool = false;

    fn run<E: Engine>(&self, game: &Game, engine: &mut E, pace: Pace<E>) -> Result<Listed> {
        let (options, mut survey) = (self.options, Survey::new(self.options));
        let walk = Walk {
            max_positions: options.max_positions,
            every_edge: true,
            watch: Self::WATCHES,
            pace,
        };
        let walked = Graph::walk(game, engine, walk, |engine, turn, _, depth| {
            let goes_on = turn.settles || options.ticks.is_none_or(|ticks| (depth as u64) < ticks);
            survey.visit(engine, turn, goes_on)?;
            Ok(Visited { goes_on, kept: survey.memory() })
        });
        if survey.is_simultaneous {
            return Ok(Listed::Mixed);
        }
        let (mut graph, stop) = walked?;
        // The last positions have added to the survey, although the walk went no further from them.
        let fits = game.keep(engine, graph.memory() + survey.memory());
        graph.forget_keys();
        let error = match (stop, &fits) {
            (Some(Stop::Broken(broken)), _) => {
                return Err(broken.error.note_host("`Game::explore` shows the way there"));
            }
            (Some(Stop::Cut(error)), _) => error,
            (None, Err(error)) => error.clone(),
            (None, Ok(())) => {
                survey.constant_sum()?;
                survey.work_out_odds();
                let mut solution = self.conclude(game, &graph, &survey)?;
                if solution.may_stay && options.kinds().next().is_some() {
                    survey.widen(self.unfixed(game, &self.at_random())?);
                    solution = self.conclude(game, &graph, &survey)?;
                }
                survey.expect_named(game)?;
                return Ok(Listed::Whole(solution));
            }
        };
        survey.constant_sum()?;
        let error = error.note(&format!("positions found: {}", graph.len()));
        let player = survey.sides.first().copied().or((!survey.players.is_empty()).then_some(0));
        let (Some(player), true) = (player, graph.is_looked_at() && options.ticks.is_none()) else {
            return Err(cut_short(error, None, UNKNOWN));
        };
        let (first, mut bounds) = (survey.players[player].0.clone(), UNKNOWN);
        let range = game.range_of_all_scores();
        if !range.is_open && game.fit(graph.memory() + survey.memory()).is_ok() {
            survey.work_out_odds();
            let (unknown, work) = (
                [range.low, range.high],
                (WORK_A_POSITION / 200).saturating_mul(options.max_positions),
            );
            // Until two sides have come to an ending, a draw may be worth anything.
            let is_draw_known = survey.sides.len() == 2 && survey.endings().next().is_some();
            bounds = [0, 1].map(|bound| {
                survey.draw = (!is_draw_known).then_some(unknown[bound]);
                let model = Model { graph: &graph, survey: &survey, chosen: None };
                let values = Values::of(game, model, player, Some(unknown), work);
                values.map_or(UNKNOWN, |values| values.bounds[0])[bound]
            });
        }
        let why = match () {
            () if options.kinds().next().is_some() => "a game with a fixed player",
            () if survey.has_chance() => "a game with chance",
            () if options.policy => "a game whose policy is wanted",
            () => return Ok(Listed::Part { error, first, bounds, has_cycles: graph.has_cycles() }),
        };
        Err(cut_short(error.note(&format!("{why} has to be listed whole")), Some(&first), bounds))
    }
}

impl Listing<'_> {
    fn at_random(&self) -> Solve {
        Solve {
            max_positions: self.options.max_positions,
            others: Some(Player::Random),
            ..Solve::default()
        }
    }

    /// The players and endings of the game itself, as far as a walk finds them. Fixed players can
    /// keep some out of reach, and a draw is worth the same for all that.
    fn unfixed<'a>(&self, game: &Game, at_random: &'a Solve) -> Result<Survey<'a>> {
        let (mut survey, mut rules) = (Survey::new(at_random), Rules::clone(&game.rules));
        let walk = Walk {
            max_positions: at_random.max_positions,
            every_edge: false,
            watch: false,
            pace: &mut |_, _, _| Ok(()),
        };
        Graph::walk(game, &mut rules, walk, |rules, turn, _, _| {
            survey.visit(rules, turn, false)?;
            Ok(Visited { goes_on: true, kept: survey.memory() })
        })?;
        game.go_on().map(|()| survey)
    }

    fn conclude(&self, game: &Game, graph: &Graph, survey: &Survey) -> Result<Solution> {
        let model = Model { graph, survey, chosen: None };
        let players = Vec::from_iter(survey.players.iter().map(|player| player.0.clone()));
        let mut solution = Solution { positions: model.graph.len() as u64, ..Solution::default() };
        let (values, best) = match self.options.ticks {
            Some(ticks) => {
                let (mut values, best) = ticks::solve(game, model, ticks)?;
                values
                    .iter_mut()
                    .filter(|_| survey.has_chance())
                    .for_each(|value| *value = tidy(*value));
                // Ticks are counted only until the share is lost in rounding.
                solution.cut_off = values.pop().filter(|&share| share > TOLERANCE).unwrap_or(0.0);
                (values, best)
            }
            None => self.to_the_end(game, model, &mut solution)?,
        };
        if let Some((mover, moves)) = &survey.first {
            solution.best = (0..moves.len())
                .filter(|at| best.contains(at))
                .map(|at| moves[at].clone())
                .collect();
            solution.mover = Some(mover.clone());
        }
        Ok(Solution { values: players.into_iter().zip(values).collect(), ..solution })
    }

    /// Each player's value with no limit on ticks, and the places of the best first moves.
    fn to_the_end(
        &self,
        game: &Game,
        model: Model,
        solution: &mut Solution,
    ) -> Result<(Vec<f64>, Vec<usize>)> {
        let (survey, work) =
            (model.survey, WORK_A_POSITION.saturating_mul(self.options.max_positions));
        let value_of = |model, player: usize| {
            let values = Values::of(game, model, player, None, work)?;
            let [low, high] = values.bounds[0];
            if high - low > PRECISION * values.spread() {
                let error = Diagnostic::error(format!(
                    "plays go round so often that {work} steps do not settle the value"
                ));
                let error = error
                    .limited_by("max_positions")
                    .help_host("to allow more steps, raise `max_positions`");
                return Err(cut_short(error.into(), Some(&survey.players[player].0), [low, high]));
            }
            Ok(values)
        };
        let first = survey.sides.first().copied().unwrap_or(0);
        let main = value_of(model, first)?;
        let choose = |at| main.best(at)[0];
        let (chosen, mut values) = (Model { chosen: Some(&choose), ..model }, Vec::new());
        for player in 0..survey.players.len() {
            let [low, high] = match (main.bounds[0], survey.constant_sum()?) {
                (own, _) if player == first => own,
                ([low, high], Some(sum)) if low != high && survey.sides.contains(&player) => {
                    [sum - high, sum - low]
                }
                _ => value_of(chosen, player)?.bounds[0],
            };
            let value = match () {
                () if low != high => shortest([low.min(high), high.max(low)]),
                () if survey.has_chance() => tidy(low),
                () => low,
            };
            if high - low > TOLERANCE * survey.scale() {
                solution.error = solution.error.max(value - low).max(high - value);
            }
            values.push(value);
        }
        (solution.endless, solution.may_stay) = (main.is_endless(chosen), main.may_stay());
        if self.options.policy {
            solution.policy = Some(table::policy(
                game,
                self.rules.clone(),
                self.options,
                (model.graph, survey),
                &main,
            )?);
        }
        Ok((values, main.best(0)))
    }
}
