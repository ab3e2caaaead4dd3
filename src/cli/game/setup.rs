//! What the verbs share: from files to a game, Ctrl-C and progress.

use crate::bridge::Loader;
use crate::cli::shared::wording::{ALL_IS_SEEN, reworded};
use crate::cli::shared::world::options::{Evaluation, Inputs};
use crate::cli::shared::world::variant;
use crate::cli::shared::{Context, Format, quoted};
use crate::export::{self, Cell, Column, Kind};
use crate::game::{Game, Vary};
use crate::lang::Cancel;
use crate::output::game::tables::Table;
use crate::output::game::varied::{Row, Varied};
use crate::{Error, Result, term};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};
use std::time::Duration;

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Files {
    /// Files of rules and facts, or of GDL (.kif, .gdl or .hrf)
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// What explores, solves or simulates: `rules`, `circuit`, or `auto` for the quicker one
    #[arg(long, default_value = "auto")]
    engine: crate::game::Backend,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    pub evaluation: Evaluation,
    /// Whether the work of each rule is counted.
    #[arg(skip)]
    pub counts_work: bool,
    /// Whether a player would make use of any secret that the rules fail to hide.
    #[arg(skip)]
    pub looks_ahead: bool,
}

impl Files {
    /// The rules and the tables, read but not yet compiled.
    pub fn loader(&self, context: &Context) -> Result<Loader> {
        self.inputs.with_rules(&self.files, context)
    }

    /// The game. With a switch, the first Ctrl-C turns that, and the second ends the program.
    pub fn game(&self, context: &Context, cancel: Option<Cancel>) -> Result<Game> {
        let loader = self.loader(context)?;
        let mut world = self.evaluation.world(&loader, context)?;
        world.settings_mut().profile = self.counts_work;
        if let Some(cancel) = cancel.filter(|_| context.changed.is_none()) {
            world.settings_mut().cancel = Some(cancel.clone());
            let on_interrupt = move || {
                if cancel.is_cancelled() {
                    crate::export::remove_unfinished_files();
                    std::process::exit(130);
                }
                cancel.cancel();
            };
            ctrlc::set_handler(on_interrupt).map_err(std::io::Error::other)?;
        }
        context.warn(&mut world);
        let roster = variant::roster(&loader, context);
        let game = loader.varying(Game::new(&world)?.with_backend(self.engine), roster);
        let tells = world.program().find("sees", 2).is_some_and(|it| it.1.is_timed());
        if (self.looks_ahead || tells) && !game.is_hidden() {
            context.report(&ALL_IS_SEEN);
        }
        Ok(game)
    }

    /// Does some long work on the game, with progress in `unit`s, and reports the warnings.
    pub fn work<T>(
        &self,
        context: &Context,
        (unit, total): (&str, Option<u64>),
        work: impl FnOnce(&Game) -> Result<T>,
    ) -> Result<T> {
        let template = match total {
            Some(_) => "{human_pos} {msg} [{wide_bar}] {percent:>3}%, {eta} left",
            None => "{human_pos} {msg} in {elapsed}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        let bar = bar.with_style(style.progress_chars("=> ")).with_message(unit.to_owned());
        let (shared, shown, started) = (bar.clone(), Once::new(), term::Instant::now());
        let game = self.game(context, Some(Cancel::default()))?.with_progress(move |done| {
            shared.inc(done);
            if !shown.is_completed() && started.elapsed() > PATIENCE {
                shown.call_once(|| shared.set_draw_target(ProgressDrawTarget::stderr()));
            }
        });
        let (shared, told, teller) = (bar.clone(), Mutex::new(HashSet::new()), context.clone());
        let game = game.with_notices(move |warning| {
            if told.lock().is_ok_and(|mut told| told.insert(warning.to_string())) {
                shared.suspend(|| teller.report(&warning));
            }
        });
        let outcome = work(&game);
        bar.finish_and_clear();
        game.take_warnings().iter().for_each(|warning| context.report(warning));
        outcome
    }

    /// The files and options that make the game, as words of a command, with one more file.
    pub fn words(&self, more: Option<&Path>, context: &Context) -> Vec<String> {
        let mut words =
            Vec::from_iter(self.files.iter().map(|file| &**file).chain(more).map(quoted));
        words.extend(self.inputs.input.iter().map(|dir| format!("--input {}", quoted(dir))));
        if context.facts != Context::DEFAULT_FACTS {
            words.push(format!("--facts {}", quoted(Path::new(&context.facts))));
        }
        let conditions = context.conditions.iter().map(|it| quoted(Path::new(&it.to_string())));
        words.extend(conditions.map(|condition| format!("--where {condition}")));
        if context.encoding != Default::default() {
            words.push(format!("--encoding {}", context.encoding));
        }
        let flags = [
            ("--header", self.inputs.header),
            ("--inverse", context.inverse),
            ("--lenient", self.evaluation.lenient),
        ];
        words.extend(flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned()));
        words
    }
}

/// Prints a result as JSON or for people.
pub fn print(
    context: &Context,
    result: &impl serde::Serialize,
    text: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let is_json = is_json(context)?;
    context.print(|out| match is_json {
        true => Ok(writeln!(out, "{}", serde_json::json!(result))?),
        false => text(out),
    })
}

pub fn is_json(context: &Context) -> Result<bool> {
    Ok(context.format(&[Format::Text, Format::Json])? == Format::Json)
}

/// Makes a folder, unless it is there.
pub fn make_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path)
        .map_err(|e| Error::io(format!("cannot make {}", path.display()), e))
}

/// Prints a table in the format of `--format`.
pub fn print_table(table: &Table, relation: &str, context: &Context) -> Result<()> {
    if context.row_format()? == export::Format::Text {
        return context.print(|out| table.write(out));
    }
    let column = |(at, head): (usize, &String)| {
        let mut values = table.rows.iter().filter_map(|row| row[at].0.as_ref()).peekable();
        let kind = if values.peek().is_none() && at >= table.names {
            Kind::Float
        } else {
            Kind::of(values)
        };
        Column::new(head, kind).optional()
    };
    context.print_rows(
        relation,
        &Vec::from_iter(table.heads.iter().enumerate().map(column)),
        |out| {
            table.rows.iter().try_for_each(|row| {
                out.row(&Vec::from_iter(
                    row.iter().map(|figure| figure.0.as_ref().map_or(Cell::Missing, Cell::Value)),
                ))
            })
        },
    )
}

/// Prints the runs of `--vary`, and gives their errors. `ended` has that of a run which still has a result.
pub fn print_varied<T: serde::Serialize>(
    context: &Context,
    vary: &Vary,
    runs: Vec<Result<T>>,
    ended: fn(&T) -> Option<Error>,
    text: impl FnOnce(&[Row<T>], &mut dyn Write) -> Result<()>,
) -> Result<()> {
    let runs = Varied { vary, runs };
    if let Some(rows) = runs.rows() {
        print(context, &runs.json(reworded), |out| text(&rows, out))?;
    }
    runs.ended(ended)
}
