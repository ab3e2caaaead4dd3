//! Loads the facts that `--facts` names, and `convert`.

use super::{Context, Format};
use crate::facts::Facts;
use crate::{Diagnostic, Error, Result, export};
use std::path::{Path, PathBuf};

type Roster = (&'static str, fn() -> Facts);

/// The bundled rosters. A file of the same name is reached as `./classic`.
const ROSTERS: [Roster; 2] = [("classic", Facts::classic), ("national", Facts::national)];

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Writes any source of facts as a RON file that answers identically
    #[command(after_help = "Example:\n  ludolog convert --facts species.csv -o game.ron")]
    Convert {
        /// The file to write [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

pub(super) fn run(Command::Convert { output }: Command, context: &Context) -> Result<()> {
    context.format(&[Format::Ron])?;
    let implied = output.as_ref().and_then(export::Format::of_path);
    if let Some(other) =
        implied.filter(|f| ![export::Format::Ron, export::Format::Text].contains(f))
    {
        return Err(Error::usage(format!("`convert` writes RON; for {other}, use `dump --all`")));
    }
    let ron = context.facts()?.to_ron();
    context.write_to(output.as_deref(), |out| Ok(out.write_all(ron.as_bytes())?))
}

impl Context {
    /// The facts of `--facts`, under `--inverse`. Warnings go to standard error.
    pub(super) fn facts(&self) -> Result<Facts> {
        self.facts_from(&self.facts)
    }

    /// The facts of a file, a folder or a bundled roster, under `--inverse`.
    pub(super) fn facts_from(&self, source: &str) -> Result<Facts> {
        let facts = self.unreported_facts(source)?;
        facts.warnings().iter().for_each(|warning| self.report(warning));
        Ok(if self.inverse { facts.inverse() } else { facts })
    }

    /// The facts as they are written, with their warnings left to the caller.
    pub(super) fn unreported_facts(&self, source: &str) -> Result<Facts> {
        let exists = || !matches!(Path::new(source).try_exists(), Ok(false));
        Ok(match ROSTERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(source)) {
            Some((name, roster)) if *name == source || !exists() => roster(),
            _ if exists() => Facts::load(source)?,
            _ => {
                let names = ROSTERS.map(|(name, _)| name);
                let error = Diagnostic::error(format!("there is no file or folder `{source}`"));
                let bundled = format!("the bundled rosters are `{}`", names.join("` and `"));
                return Err(error.suggest(source, names).note(bundled).into());
            }
        })
    }
}
