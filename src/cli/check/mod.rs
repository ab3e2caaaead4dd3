//! `check`: tells what kind each file is, and reads it as its own command would.

mod kind;

use crate::cli::shared::world::options::Inputs;
use crate::cli::shared::{Context, Format, watch};
use crate::facts::{Chart, Facts, Roster, fight_stat, is_type};
use crate::grid::{Maze, Room};
use crate::output::counted;
use crate::{Diagnostic, Error, Result, game, lp};
use kind::Kind;
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  ludolog check castle.dl monsters.dl
  ludolog check --facts species.csv
  ludolog check level1.txt --as maze";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Reports the errors and warnings in rules, facts, rosters, charts, rooms, mazes and linear programs
    #[command(after_help = EXAMPLES, arg(watch::argument()))]
    Check {
        /// What to check; the rule files among them make one program [default: the facts]
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        /// What every FILE holds [default: told from its name and its text]
        #[arg(long = "as", value_name = "KIND")]
        kind: Option<Kind>,
        #[command(flatten)]
        inputs: Inputs,
    },
}

/// What was checked, and either a summary of it or its errors.
struct Verdict {
    name: String,
    kind: Kind,
    outcome: Result<(String, Vec<Diagnostic>)>,
}

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    let Command::Check { mut files, mut kind, inputs } = command;
    let format = context.format(&[Format::Text, Format::Json])?;
    let is_told = kind.is_some();
    if files.is_empty() && inputs.input.is_empty() {
        let told = kind.filter(|&kind| kind == Kind::Roster);
        (files, kind) = (vec![context.facts.clone().into()], told.or(Some(Kind::Facts)));
    }
    let (mut verdicts, mut rules) = (Vec::new(), Vec::new());
    for path in files {
        match kind.unwrap_or_else(|| Kind::of(&path, context)) {
            Kind::Rules => match context.input(&path).files.entry(&path) {
                Ok(_) => rules.push(path),
                // A missing file must not hide the mistakes in the others.
                Err(error) => {
                    let name = path.display().to_string();
                    let outcome = Err(Error::io(format!("cannot read `{name}`"), error));
                    verdicts.push(Verdict { name, kind: Kind::Rules, outcome });
                }
            },
            kind => {
                let outcome = data(&path, kind, context);
                let verdict = Verdict { name: path.display().to_string(), kind, outcome };
                verdicts.push(if is_told { verdict } else { verdict.or_roster(context) });
            }
        }
    }
    if !(rules.is_empty() && inputs.input.is_empty()) {
        let names: Vec<_> =
            rules.iter().chain(&inputs.input).map(|p| p.to_string_lossy()).collect();
        let outcome = program(&rules, &inputs, context);
        verdicts.insert(0, Verdict { name: names.join(", "), kind: Kind::Rules, outcome });
    }
    let mut mistakes = Vec::new();
    context.print(|out| {
        for verdict in verdicts {
            if format == Format::Json {
                writeln!(out, "{}", verdict.to_json())?;
            }
            match verdict.outcome {
                Ok((summary, warnings)) => {
                    out.flush()?;
                    warnings.iter().for_each(|warning| context.report(warning));
                    if format == Format::Text {
                        writeln!(out, "{}: ok, {summary}", verdict.name)?;
                    }
                }
                Err(error) => mistakes.extend(error.into_diagnostics()),
            }
        }
        Ok(())
    })?;
    Error::check(mistakes).map(drop)
}

fn program(
    files: &[PathBuf],
    inputs: &Inputs,
    context: &Context,
) -> Result<(String, Vec<Diagnostic>)> {
    let (world, of_tables) = inputs.with_rules(files, context)?.world()?;
    let program = world.program();
    let warnings = [game::warnings(&world), of_tables].concat();
    let derived = program.relations().filter(|relation| relation.is_derived()).count();
    let relations = counted(program.relations().count(), "relation");
    Ok((format!("{relations}, {derived} with rules"), warnings))
}

fn data(path: &Path, kind: Kind, context: &Context) -> Result<(String, Vec<Diagnostic>)> {
    let summary = match kind {
        Kind::Chart => {
            let (chart, warnings) = Chart::load_with_warnings(context.input(path))?;
            return Ok((format!("a chart of {}", counted(chart.types().len(), "type")), warnings));
        }
        Kind::Roster => return Ok(entrants(&context.unreported_roster(&path.to_string_lossy())?)),
        Kind::Room => Room::parse(context.read(path)?).map(|_| "a room".to_owned())?,
        Kind::Lp => lp::Model::parse(context.read(path)?).map(|_| "a linear program".to_owned())?,
        Kind::Maze => {
            let maze = Maze::parse(context.read(path)?)?;
            format!("a maze of {} by {}", maze.width(), maze.height())
        }
        Kind::Facts | Kind::Rules => {
            let facts = context.unreported_facts(&path.to_string_lossy())?;
            return Ok((summarise(&facts), facts.warnings().to_vec()));
        }
    };
    Ok((summary, Vec::new()))
}

fn summarise(facts: &Facts) -> String {
    let parts = [
        format!("{} species", facts.species().len()),
        counted(facts.chart().types().len(), "type"),
        counted(facts.evolutions().len(), "evolution"),
        counted(facts.trainers().len(), "trainer"),
    ];
    parts.join(", ")
}

fn entrants(roster: &Roster) -> (String, Vec<Diagnostic>) {
    let columns = match Vec::from_iter(roster.column_names()).join(", ") {
        columns if columns.is_empty() => "only names".to_owned(),
        columns => format!("the columns {columns}"),
    };
    let entrants = counted(roster.names().len(), "entrant");
    (format!("a roster of {entrants} with {columns}"), roster.warnings().to_vec())
}

impl Verdict {
    /// Takes a table for the roster of another game, unless it is plainly meant as species or a chart.
    fn or_roster(self, context: &Context) -> Self {
        let (Kind::Facts | Kind::Chart, Err(error)) = (self.kind, &self.outcome) else {
            return self;
        };
        let Ok(roster) = context.unreported_roster(&self.name) else { return self };
        let headings = || roster.columns().iter().map(|column| &*column.heading);
        if headings().any(|heading| roster.get(heading).is_some()) {
            self
        } else if headings().any(is_type) && headings().any(|it| fight_stat(it).is_some()) {
            let lacks_one = (0..3).any(|stat| headings().all(|it| fight_stat(it) != Some(stat)));
            let note = "for a game with its own formula, check it with `--as roster`";
            let error = if lacks_one { error.clone().note(note) } else { error.clone() };
            Self { outcome: Err(error), ..self }
        } else {
            Self { kind: Kind::Roster, outcome: Ok(entrants(&roster)), ..self }
        }
    }

    fn to_json(&self) -> serde_json::Value {
        let diagnostics = self.outcome.as_ref().map_or_else(Error::diagnostics, |(_, found)| found);
        let diagnostics = diagnostics.iter().map(|diagnostic| {
            let place = diagnostic.place();
            json!({
                "severity": if diagnostic.is_warning() { "warning" } else { "error" },
                "file": place.map(|place| place.0),
                "line": place.map(|place| place.1),
                "column": place.map(|place| place.2),
                "message": diagnostic.message(),
            })
        });
        let (ok, diagnostics) = (self.outcome.is_ok(), diagnostics.collect::<Vec<_>>());
        json!({ "source": self.name, "kind": self.kind, "ok": ok, "diagnostics": diagnostics })
    }
}
