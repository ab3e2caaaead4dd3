//! `test`: finds the files that say `:- expect`, and runs each as a program of its own.

use crate::cli::shared::world::options::{Evaluation, Inputs};
use crate::cli::shared::world::replay::Replay;
use crate::cli::shared::{Context, Format, reworded, watch};
use crate::lang::{Program, Unmet};
use crate::output::counted;
use crate::output::json;
use crate::{Diagnostic, Error, ErrorKind, Result, game};
use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  ludolog test
  ludolog test tests/opening.dl plays --format json";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Runs each file that says `:- expect`, and checks that its stated moves were legal
    #[command(after_help = EXAMPLES, arg(watch::argument()))]
    Test(Options),
}

#[derive(clap::Args)]
pub struct Options {
    /// Test files, or folders in which to find them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// A file of rules and facts to add to each test; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    evaluation: Evaluation,
}

/// How many expectations a file has, and what is not as it says.
type Outcome = Result<(usize, Vec<Unmet>)>;

pub(super) fn run(Command::Test(options): Command, context: &Context) -> Result<()> {
    let format = context.format(&[Format::Text, Format::Json])?;
    let found = Error::all(options.paths.iter().map(|path| find(path, context)))?.concat();
    let (mut passed, mut failed, mut reached_limit) = (0, 0, true);
    context.print(|out| {
        for file in &found {
            let outcome = run_file(file, &options, context).map_err(reworded);
            match &outcome {
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error.clone()),
                Ok((0, _)) => continue,
                Ok((_, unmet)) if unmet.is_empty() => passed += 1,
                _ => {
                    failed += 1;
                    reached_limit &=
                        outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::Limit);
                }
            }
            match format {
                Format::Json => writeln!(out, "{}", json::test(&file.to_string_lossy(), &outcome))?,
                _ => describe(out, file, &outcome)?,
            }
            out.flush()?;
        }
        if format == Format::Text && passed + failed > 0 {
            writeln!(out, "{passed} passed, {failed} failed")?;
        }
        Ok(())
    })?;
    let error = match (passed, failed) {
        (1.., 0) => return Ok(()),
        (0, 0) => Diagnostic::error("found no test")
            .help("a test is a `.dl` file with a line such as `:- expect hp[7](hero, 94).`"),
        _ => Diagnostic::error(format!("{} failed", counted(failed, "test")))
            .kind(if reached_limit { ErrorKind::Limit } else { ErrorKind::Input }),
    };
    Err(error.into())
}

/// A file, or the tests below a folder in the order of their names.
fn find(path: &Path, context: &Context) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for file in context.rule_files(path)? {
        // One that cannot be read may be a test, so it is run and fails.
        let holders = context.read(&file).map_or(vec![identity(&file)], |source| {
            let sources = Program::builder().source(source).testing_sources();
            sources.iter().map(|it| identity(Path::new(it.name()))).collect()
        });
        found.push((file, holders));
    }
    // A file that only includes a test is left out, unless nothing else would run that.
    let own = found.iter().filter(|(file, holders)| holders.contains(&identity(file)));
    let own = HashSet::<_>::from_iter(own.map(|(file, _)| identity(file)));
    found.retain(|(file, holders)| {
        own.contains(&identity(file)) || holders.iter().any(|it| !own.contains(it))
    });
    Ok(found.into_iter().map(|(file, _)| file).collect())
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn run_file(file: &Path, options: &Options, context: &Context) -> Outcome {
    let given = Replay {
        files: options.rules.clone(),
        inputs: options.inputs.clone(),
        variant: Default::default(),
        evaluation: options.evaluation.clone(),
        context: context.clone(),
    };
    let mut world = given.with_play(file)?.world()?;
    let expectations = world.program().expectations();
    let ticks = options.evaluation.ticks.unwrap_or(0);
    let unmet = if expectations > 0 { game::test(&mut world, ticks) } else { Ok(Vec::new()) };
    context.warn(&mut world);
    Ok((expectations, unmet?))
}

fn describe(out: &mut impl Write, file: &Path, outcome: &Outcome) -> std::io::Result<()> {
    let file = file.display();
    match outcome {
        Ok((count, unmet)) if unmet.is_empty() => {
            writeln!(out, "{file}: ok, {}", counted(*count, "expectation"))
        }
        Ok((_, unmet)) => {
            writeln!(out, "{file}: failed")?;
            unmet.iter().try_for_each(|unmet| writeln!(out, "{unmet}"))
        }
        Err(error) => writeln!(out, "{file}: failed\n{error}"),
    }
}
