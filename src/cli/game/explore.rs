//! `game explore`.

use super::saved;
use super::setup::{self, Files};
use super::varied;
use crate::cli::shared::Context;
use crate::cli::shared::cells::counted;
use crate::game::{Exploration, Explore, Play, percent};
use crate::{Error, Result, Source};
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  ludolog game explore tictactoe.dl
  ludolog game explore crypt.dl --goal 'has(crown)' -o plays
  ludolog game explore sokoban.dl --first --cost push --vary 'level(1..100)'

It exits with 1 if a play breaks a `never`, a key or a type, or meets arithmetic without a result,
and with 3 at a limit.";

const TICKS: &str = "Follow each play for only N ticks [default: to its end]";

/// A longer play is shown by its two ends.
const MOST_SHOWN: usize = 200;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("ticks", |arg| arg.help(TICKS)))]
pub struct Options {
    /// Where the game is won: anything that can be a rule's body [default: over]
    #[arg(long, value_name = "BODY")]
    goal: Option<String>,
    /// The most positions to visit
    #[arg(long, value_name = "N", default_value_t = Explore::default().max_positions)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    max_positions: u64,
    /// Stop as soon as the shortest plays to the goal are known
    #[arg(long)]
    first: bool,
    /// Make the shortest play that with the least total of NAME[n](Amount)
    #[arg(long, value_name = "NAME", conflicts_with = "ticks")]
    cost: Option<String>,
    /// Repeat the work with each value in place of a stated fact: 'level(1..100)'; may be repeated
    #[arg(long, value_name = "FACT", conflicts_with = "output")]
    vary: Vec<String>,
    /// A folder for the plays that are found: goal.dl, stuck.dl and violation.dl
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
}

pub fn run(options: Options, context: &Context) -> Result<()> {
    let Options { goal, max_positions, first, cost, vary, output, files } = options;
    setup::is_json(context)?;
    let (goal, ticks) = (goal.map(|goal| Source::new("<goal>", goal)), files.evaluation.ticks);
    let mut explore = Explore::default();
    (explore.goal, explore.max_positions, explore.ticks) = (goal, max_positions, ticks);
    (explore.first, explore.cost) = (first, cost);
    if let Some(vary) = setup::varied(&vary)? {
        let runs = files
            .work(context, ("positions", None), |game| Ok(game.explore_each(&vary, &explore)))?;
        let ended = |found: &Exploration| {
            found.violation.clone().map(|it| it.error).or(found.stopped.clone())
        };
        return varied::report(context, &vary, runs, ended, |rows, out| {
            compare(rows, &explore, out)
        });
    }
    let paths = output
        .as_ref()
        .map(|dir| ["goal.dl", "stuck.dl", "violation.dl"].map(|name| dir.join(name)));
    let found = files.work(context, ("positions", None), |game| {
        paths.iter().try_for_each(|paths| context.spare_inputs(paths))?;
        output.iter().try_for_each(|dir| setup::make_folder(dir))?;
        game.explore(&explore)
    })?;
    let plays = [
        found.goal.as_ref(),
        found.stuck.as_ref().and_then(|stuck| stuck.play.as_ref()),
        found.violation.as_ref().map(|violation| &violation.play),
    ];
    let written = Error::all(paths.iter().flatten().zip(plays).map(|(path, play)| match play {
        Some(play) => saved::write(play, None, path, &files, context),
        None => saved::remove(path),
    }));
    setup::print(context, &found, |out| describe(&found, out))?;
    let ended = found.violation.map(|violation| violation.error).or(found.stopped);
    Error::all([ended.map_or(Ok(()), Err), written.map(drop)]).map(drop)
}

/// A row for each value. What the work did not show is a dash.
fn compare(
    runs: &[varied::Row<Exploration>],
    options: &Explore,
    out: &mut dyn Write,
) -> Result<()> {
    let mut heads = vec!["fact", "solvable", "length", "cost", "ways", "positions", "stuck"];
    let mut rows = Vec::from_iter(runs.iter().map(|(name, found)| {
        let cells = found.map(|found| {
            let is_lost = found.complete
                && found.stuck.as_ref().is_some_and(|it| it.positions == found.positions);
            [
                (found.goal.is_some() || is_lost)
                    .then(|| if is_lost { "no" } else { "yes" }.to_owned()),
                found.goal.as_ref().map(|play| play.length().to_string()),
                found.cost.map(|cost| cost.to_string()),
                found.ways.map(ways),
                Some(found.positions.to_string()),
                found.stuck.as_ref().map(|stuck| percent(stuck.positions, found.positions)),
            ]
        });
        let cells = cells.unwrap_or_default().map(|cell| cell.unwrap_or("-".into()));
        Vec::from_iter([name.clone()].into_iter().chain(cells))
    }));
    if options.cost.is_none() {
        heads.remove(3);
        rows.iter_mut().for_each(|row| _ = row.remove(3));
    }
    setup::table(out, &heads, 2, rows)
}

fn ways(count: u64) -> String {
    if count == u64::MAX { format!("at least {count}") } else { count.to_string() }
}

fn describe(found: &Exploration, out: &mut dyn Write) -> Result<()> {
    let [positions, endings, dead_ends] =
        [(found.positions, "position"), (found.endings, "ending"), (found.dead_ends, "dead end")]
            .map(|(count, noun)| counted(count as usize, noun));
    let so_far = if found.complete { "" } else { " so far" };
    writeln!(out, "{positions}, {endings}, {dead_ends}, depth {}{so_far}", found.depth)?;
    match &found.goal {
        Some(play) => {
            show(out, "The goal is reached", play)?;
            let cost = found.cost.map(|cost| format!("It costs {cost}."));
            let alike = if cost.is_some() { "as cheap and as short" } else { "as short" };
            let others = found.ways.filter(|_| !play.ticks.is_empty()).map(|count| match count {
                1 => format!("No other play is {alike}."),
                _ => format!("It is one of {} plays that are {alike}.", ways(count)),
            });
            let words = Vec::from_iter(cost.into_iter().chain(others));
            if !words.is_empty() {
                writeln!(out, "{}", words.join(" "))?;
            }
        }
        None if found.complete => writeln!(out, "The goal cannot be reached.")?,
        None if found.stopped.is_none() && found.violation.is_none() => {
            let ticks = counted(found.depth as usize, "tick");
            writeln!(out, "The goal cannot be reached within {ticks}.")?;
        }
        None => writeln!(out, "The goal was not reached so far.")?,
    }
    if let Some(stuck) = found.stuck.as_ref().filter(|_| found.goal.is_some()) {
        let count = counted(stuck.positions as usize, "position");
        match &stuck.play {
            Some(play) => show(out, &format!("It is out of reach from {count}, the first"), play)?,
            None => writeln!(out, "It can be reached from every position.")?,
        }
    }
    if let Some(violation) = &found.violation {
        show(out, "A declaration is broken", &violation.play)?;
    }
    if found.complete && !found.unused.is_empty() {
        writeln!(out, "Never fired: {}", found.unused.join(", "))?;
    }
    Ok(())
}

fn show(out: &mut dyn Write, what: &str, play: &Play) -> Result<()> {
    if play.ticks.is_empty() {
        return Ok(writeln!(out, "{what} at the start.")?);
    }
    let cascades = if play.cascading > 0 {
        format!(", and {} of cascades", play.cascading)
    } else {
        String::new()
    };
    // In a tick of a cascade, most often nothing is done.
    let lines = Vec::from_iter((1..).zip(&play.ticks).filter(|(_, done)| !done.is_empty()));
    let end = if lines.is_empty() { '.' } else { ':' };
    writeln!(out, "{what} after {}{cascades}{end}", counted(play.length() as usize, "tick"))?;
    let width = play.ticks.len().to_string().len();
    let hidden = MOST_SHOWN / 2..lines.len().saturating_sub(MOST_SHOWN / 2);
    for (at, (tick, done)) in lines.into_iter().enumerate() {
        if !hidden.contains(&at) {
            writeln!(out, "  {tick:width$}. {}", setup::tick_text(done))?;
        } else if at == hidden.start {
            writeln!(out, "  … and {} more, which `-o DIR` writes", hidden.len())?;
        }
    }
    Ok(())
}
