//! The commands `chase` and `maze`.

mod draw;

use crate::cli::shared::{Context, Format};
use crate::grid::{Chase, Maze, Pos, Room, Route, Verdict};
use crate::output::json;
use crate::{Error, Result};
use serde::Serialize;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Moves a room's enemies toward the player, tick by tick
    #[command(after_help = "Example:\n  ludolog chase examples/data/room.pl --ticks 3")]
    Chase {
        /// A room as facts, RON or an ASCII picture; - for standard input
        file: PathBuf,
        /// How many ticks to play
        #[arg(long, value_name = "N", default_value_t = 1)]
        ticks: u64,
        /// Enemies step only onto tiles nearer the player than this [default: the file's]
        #[arg(long, value_name = "STEPS")]
        visibility: Option<u32>,
    },
    /// Finds a shortest way to the dungeon lord, or says why there is none
    #[command(after_help = "Examples:\n  ludolog maze examples/data/maze.txt --start 0,0\n  \
                            ludolog maze examples/data/crypt.txt --softlocks --format svg > crypt.svg")]
    Maze {
        /// A nested list of cells, or a row of cells on each line; - for standard input
        file: PathBuf,
        /// The column and row to start from; the top left is 0,0
        #[arg(long, value_name = "X,Y", default_value = "0,0", value_parser = position)]
        #[arg(allow_hyphen_values = true)]
        start: Pos,
        /// Look instead for a way of playing that makes the dungeon unsolvable
        #[arg(long)]
        softlocks: bool,
        /// The most states to search; each takes about a byte
        #[arg(long, value_name = "N", default_value_t = Maze::DEFAULT_MAX_STATES)]
        max_states: u64,
    },
}

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Chase { file, ticks, visibility } => {
            let format = context.format(&[Format::Text, Format::Json, Format::Jsonl])?;
            let mut room = Room::parse(context.read_or_stdin(&file)?)?;
            room.visibility = visibility.or(room.visibility);
            context.print(|out| chase(out, room, ticks, format))
        }
        Command::Maze { file, start, softlocks, max_states } => {
            let format = context.format(&[Format::Text, Format::Json, Format::Svg])?;
            let mut maze = Maze::parse(context.read_or_stdin(&file)?)?;
            maze.set_max_states(max_states);
            let answer = if softlocks { softlock(&maze, start)? } else { route(&maze, start)? };
            context.print(|out| match format {
                Format::Json => Ok(out.write_all(&answer.json)?),
                Format::Svg => maze.write_svg(out, &answer.summary, &answer.walk),
                _ => Ok(draw::maze(out, &maze, &answer.summary, &answer.walk)?),
            })
        }
    }
}

fn position(text: &str) -> Result<Pos, &'static str> {
    let (x, y) = text.trim().trim_matches(['(', ')', '[', ']']).split_once(',').unwrap_or_default();
    let pos = x.trim().parse().and_then(|x| Ok(Pos::new(x, y.trim().parse()?)));
    pos.map_err(|_| "expected a column and a row, such as 2,0")
}

fn json_line(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, value).map_err(std::io::Error::from)?;
    writeln!(out).map_err(Error::from)
}

fn chase(out: &mut impl Write, room: Room, ticks: u64, format: Format) -> Result<()> {
    let Room { field, player, visibility, mut enemies, ids } = room;
    let mut chase = Chase::new(field);
    if format == Format::Text {
        writeln!(out, "tick 0")?;
        draw::room(out, chase.field(), player, &ids, &enemies)?;
    }
    for tick in 1..=ticks {
        let moves = chase.tick(player, visibility, &enemies)?;
        moves.iter().for_each(|step| enemies[step.enemy] = step.to);
        if format == Format::Text {
            let steps: Vec<_> =
                moves.iter().map(|step| format!("{} to {}", ids[step.enemy], step.to)).collect();
            let steps = if steps.is_empty() { "nobody moves".into() } else { steps.join(", ") };
            writeln!(out, "\ntick {tick}: {steps}")?;
            draw::room(out, chase.field(), player, &ids, &enemies)?;
        } else {
            json_line(out, &json::chase(tick, &ids, &enemies))?;
        }
    }
    Ok(())
}

/// What `maze` found.
struct Answer {
    summary: String,
    /// The cells to draw a line through: just the start, if nothing was walked.
    walk: Vec<Pos>,
    json: Vec<u8>,
}

fn route(maze: &Maze, start: Pos) -> Result<Answer> {
    let route = maze.solve(start)?;
    let mut json = Vec::new();
    json_line(&mut json, &json::route(&route))?;
    let (summary, walk) = match route {
        Route::Path(path) => {
            (format!("The shortest path from {start} takes {}.", steps(&path)), path)
        }
        Route::Blocked(reason) => (format!("No path: {reason}."), vec![start]),
    };
    Ok(Answer { summary, walk, json })
}

fn softlock(maze: &Maze, start: Pos) -> Result<Answer> {
    let verdict = maze.find_softlock(start)?;
    let mut json = Vec::new();
    json_line(&mut json, &json::verdict(&verdict))?;
    let (summary, walk) = match verdict {
        Verdict::Safe => (
            format!(
                "No soft-lock: however it is played from {start}, the dungeon can still be won."
            ),
            vec![start],
        ),
        Verdict::Softlock(lock) => {
            let mistake = match lock.doors.last() {
                Some(door) => format!("a small key is spent on the door at {door}"),
                None => "the start shuts behind the player".into(),
            };
            let steps = steps(&lock.path);
            (
                format!("Soft-lock: after {steps}, {mistake} and the dungeon cannot be won."),
                lock.path,
            )
        }
        Verdict::Blocked(reason) => {
            (format!("The dungeon cannot be won at all: {reason}."), vec![start])
        }
    };
    Ok(Answer { summary, walk, json })
}

fn steps(path: &[Pos]) -> String {
    if path.len() == 2 { "1 step".into() } else { format!("{} steps", path.len() - 1) }
}
