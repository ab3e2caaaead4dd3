//! `game simulate`.

use super::log::Log;
use super::saved;
use super::seats::{Seat, Seats};
use super::setup::{self, Files};
use crate::cli::shared::{Context, Format, watch};
use crate::game::{Game, Kept, Play, Report, Simulate, Vary};
use crate::host::runs::{self, Run};
use crate::output::game::tables::{Name, Table};
use crate::{Error, Result};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  ludolog game simulate tictactoe.dl --plays 100000
  ludolog game simulate cards.dl --plays 2000 --player ann=search:200 --player bob=rules --moves
  ludolog game simulate cards.dl --event drew --measure gold --clock round -o report.html
  ludolog game simulate cards.dl --plays 5000 --vary 'cost(fireball, 1..9)' --log plays.parquet

A search takes options after a comma: search:500,trials=random or search:500,depth=40,estimate=lead.";

pub const TICKS: &str =
    "Count a play that has not ended after N ticks as unfinished [default: 10000]";

#[derive(clap::Args)]
#[command(arg(watch::argument()))]
#[command(after_help = EXAMPLES, mut_arg("ticks", |arg| arg.help(TICKS)))]
pub struct Options {
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 1_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    plays: u64,
    /// How a player chooses: random, rules (by `prefer`), search:N, search:Nms or policy:FILE; without WHO=, all the others
    #[arg(long, value_name = "WHO=KIND")]
    player: Vec<Seat>,
    /// Add how often each move was offered and chosen, and how far its player then scored above its mean
    #[arg(long)]
    moves: bool,
    /// Count each fact of a timed relation: in how many plays it held, when, and how its player then scored; may be repeated
    #[arg(long, value_name = "NAME")]
    event: Vec<String>,
    /// Follow the number in the last column of a timed relation, for each key; may be repeated
    #[arg(long, value_name = "NAME")]
    measure: Vec<String>,
    /// Read time and length from NAME[n](N), in place of the ticks
    #[arg(long, value_name = "NAME")]
    clock: Option<String>,
    /// Add the rules that cost most, with their shares of the work; no circuit plays
    #[arg(long)]
    profile: bool,
    /// Repeat the run with each value in place of a stated fact: 'cost(fireball, 1..9)'; may be repeated
    #[arg(long, value_name = "FACT")]
    vary: Vec<String>,
    /// Print only this table, in any --format of `dump`
    #[arg(long, ignore_case = true)]
    table: Option<Name>,
    /// Write a row for each play, in the format of `dump` that the name says
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// A folder for the shortest, the longest and an unfinished play
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Write play N to the folder of --keep, or without one, print it and nothing else
    #[arg(long, value_name = "N")]
    replay: Option<u64>,
    /// Also write a page of charts, which needs no network
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
}

/// What the runs leave to be written.
struct Results {
    runs: Vec<Run>,
    /// The play of `--replay` in each.
    replayed: Vec<Option<Play>>,
    report: Option<Report>,
    log: Option<Log>,
}

pub fn run(mut options: Options, context: &Context) -> Result<()> {
    options.files.counts_work = options.profile;
    let table = options.table(context)?;
    if let Some(path) = &options.output {
        context.check_extension(
            path,
            &["html", "htm"],
            "the report is a page: write `-o report.html`",
        )?;
    }
    let vary = crate::host::combined(&options.vary)?;
    let mut simulate =
        Seats::read(&options.player, context)?.simulate(options.plays, &mut options.files);
    let Options { moves, output, keep, files, .. } = &options;
    simulate.moves = *moves || output.is_some() || table == Some(Name::Moves);
    simulate.keep = keep.is_some() || output.is_some();
    (simulate.events, simulate.measures, simulate.clock) =
        (options.event.clone(), options.measure.clone(), options.clock.clone());
    if let Some(number) = options.replay.filter(|_| keep.is_none()) {
        if vary.is_some() || output.is_some() || options.log.is_some() || table.is_some() {
            return Err(Error::usage(
                "without `--keep DIR`, `--replay` prints one play and nothing else",
            ));
        }
        let play = files.work(context, ("plays", None), |game| game.play_of(&simulate, number))?;
        let text = saved::text(&play, &[], Path::new("play.dl"), files, context);
        return setup::print(context, &play, |out| Ok(write!(out, "{text}")?));
    }
    let total =
        options.plays.saturating_mul(vary.as_ref().map_or(1, |vary| vary.values().len() as u64));
    let Results { mut runs, replayed, report, log } =
        files.work(context, ("plays", Some(total)), |game| {
            options.play_runs(game, &simulate, vary.as_ref(), context)
        })?;
    let last = runs.last().expect("there is a value");
    if let Some(violation) = &last.found.violation {
        let text = saved::text(&violation.play, &last.pinned, Path::new("play.dl"), files, context);
        if table.is_none() {
            setup::print(context, &runs::json(&runs), |out| Ok(write!(out, "{text}")?))?;
        }
        return Err(violation.error.clone());
    }
    let stopped = last.found.stopped.clone();
    let knobs = Vec::from_iter(vary.iter().flat_map(|vary| vary.knobs().map(|knob| knob.0)));
    let parts = Vec::from_iter(runs.iter().map(|run| {
        (
            vary.as_ref()
                .zip(run.value.as_ref())
                .map_or(&[][..], |(vary, value)| vary.parts(value)),
            &run.found,
        )
    }));
    log.map(|log| log.finish(&knobs, &parts, context)).transpose()?;
    if let Some(report) = report {
        context.write_to(output.as_deref(), |out| Ok(out.write_all(report.html().as_bytes())?))?;
    }
    keep.iter().try_for_each(|folder| options.write_plays(&runs, &replayed, folder, context))?;
    if [output, &options.log].iter().any(|path| path.as_deref() == Some(Path::new("-"))) {
        return stopped.map_or(Ok(()), Err);
    } else if let Some(name) = table {
        let relation = clap::ValueEnum::to_possible_value(&name).expect("none is hidden");
        let tables = parts.iter().map(|&(values, found)| (values, Table::of(name, found)));
        setup::print_table(&Table::stacked(knobs, tables), relation.get_name(), context)?;
        return stopped.map_or(Ok(()), Err);
    }
    runs.iter_mut().filter(|_| !moves).for_each(|run| run.found.moves.clear());
    setup::print(context, &runs::json(&runs), |out| runs::describe(&runs, out))?;
    stopped.map_or(Ok(()), Err)
}

impl Options {
    /// The one table to print: that of `--table`, or in a format of rows, that which the options ask for.
    fn table(&self, context: &Context) -> Result<Option<Name>> {
        context.row_format()?;
        let asked = [
            (Name::Moves, self.moves),
            (Name::Events, !self.event.is_empty()),
            (Name::Measures, !self.measure.is_empty()),
        ];
        let asked = Vec::from_iter(asked.into_iter().filter(|it| it.1).map(|it| it.0));
        match (self.table, &asked[..]) {
            (Some(Name::Events), _) if self.event.is_empty() => {
                Err(Error::usage("that table needs `--event NAME`"))
            }
            (Some(Name::Measures | Name::Series | Name::Histogram), _)
                if self.measure.is_empty() =>
            {
                Err(Error::usage("that table needs `--measure NAME`"))
            }
            (Some(name), _) => Ok(Some(name)),
            _ if matches!(context.format, None | Some(Format::Text | Format::Json)) => Ok(None),
            _ if self.log.as_deref() == Some(Path::new("-")) => Ok(None),
            (None, []) => Ok(Some(Name::Players)),
            (None, &[only]) => Ok(Some(only)),
            _ => {
                Err(Error::usage("this format holds one table; say which, as in `--table events`"))
            }
        }
    }

    /// A run for each value, up to the first that does not finish.
    fn play_runs(
        &self,
        game: &Game,
        simulate: &Simulate,
        vary: Option<&Vary>,
        context: &Context,
    ) -> Result<Results> {
        context.spare_inputs(self.output.as_slice())?;
        self.keep.iter().try_for_each(|folder| setup::make_folder(folder))?;
        let (mut replayed, mut log) =
            (Vec::new(), self.log.as_ref().map(|path| Log::new(path, context)).transpose()?);
        let mut report = self.output.as_ref().map(|_| {
            let mut report =
                Report::new(self.files.files[0].file_stem().unwrap_or_default().to_string_lossy());
            report.files(self.files.words(None, context).join(" "));
            report
        });
        let runs = runs::play(game, vary, report.as_mut(), |game| {
            replayed.push(self.replay.map(|number| game.play_of(simulate, number)).transpose()?);
            let Some(log) = &mut log else { return game.simulate(simulate) };
            log.begin_run();
            game.simulate_logged(simulate, |record| log.add(record))
        })?;
        Ok(Results { runs, replayed, report, log })
    }

    /// Writes the plays that were kept, and removes those of an earlier run that this one has not.
    fn write_plays(
        &self,
        runs: &[Run],
        replayed: &[Option<Play>],
        folder: &Path,
        context: &Context,
    ) -> Result<()> {
        let mut plays = Vec::new();
        for (at, (run, replayed)) in (1..).zip(runs.iter().zip(replayed)) {
            let kept = run.found.kept.iter().map(|kept| (kept.name.to_owned(), &kept.play));
            let replayed =
                self.replay.map(|number| format!("play-{number}")).zip(replayed.as_ref());
            let first = if run.value.is_some() { format!("run-{at}-") } else { String::new() };
            plays.extend(
                kept.chain(replayed)
                    .map(|(name, play)| (folder.join(format!("{first}{name}.dl")), play, run)),
            );
        }
        context.spare_inputs(&Vec::from_iter(plays.iter().map(|it| &it.0)))?;
        for (path, play, run) in &plays {
            saved::write(play, &run.pinned, path, &self.files, context)?;
        }
        let unlisted = |error| Error::io(format!("cannot read {}", folder.display()), error);
        let written = HashSet::<_>::from_iter(plays.iter().map(|it| &it.0));
        for entry in folder.read_dir().map_err(unlisted)? {
            let entry = entry.map_err(unlisted)?;
            if is_kept(&entry.file_name().to_string_lossy()) && !written.contains(&entry.path()) {
                saved::remove(&entry.path())?;
            }
        }
        Ok(())
    }
}

/// Whether `--keep` gives a play this name, under any options.
fn is_kept(file: &str) -> bool {
    let numbered = file.strip_prefix("run-").and_then(|rest| rest.split_once('-'));
    let name = numbered.filter(|it| it.0.parse::<u32>().is_ok()).map_or(file, |it| it.1);
    name.strip_suffix(".dl").is_some_and(|name| Kept::NAMES.contains(&name))
}
