//! `game tune`.

use super::copy::GameCopy;
use super::seats::{Seat, Seats};
use super::setup::{self, Files};
use super::simulate::TICKS;
use crate::cli::shared::{Context, Format};
use crate::game::{Aim, Change, Tune, Tuned, label};
use crate::host::value_of;
use crate::output::game::tables::{Figure, Table};
use crate::output::game::tune::{describe, results};
use crate::{Error, Result, Value};
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  ludolog game tune pig.dl --vary 'enough(2..20)' --player ann=rules --for ann
  ludolog game tune cards.dl --vary 'cost(fireball, 1..9)' --vary 'life(bob, 10..30)' --even --aim length=40
  ludolog game tune cards.dl --vary 'cost(ogre, 1..9)' --aim 'drew(_, ogre)=0' -o tuned
  ludolog game tune decks.dl --player rules --for first -o best.dl

Without --vary, the knobs are those of `option(Knob, Value)`, and the rules read `chosen(Knob, Value)`.";

const IN_PLACE: &str = "These facts cannot be loaded beside those that they replace; \
    `-o FOLDER` writes the game with them in place.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("ticks", |arg| arg.help(TICKS)))]
#[command(group = clap::ArgGroup::new("aims").required(true).multiple(true))]
pub struct Options {
    /// Find the best mean score for this player
    #[arg(long = "for", value_name = "WHO", group = "aims", conflicts_with_all = ["even", "aim"])]
    who: Option<String>,
    /// Find the most even seats
    #[arg(long, group = "aims")]
    even: bool,
    /// Bring `length`, a measure, one of its keys or the effect of an event such as 'drew(_, ogre)' near a value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", group = "aims", value_parser = near)]
    aim: Vec<Aim>,
    /// A stated fact whose values are a knob: 'cost(fireball, 1..9)'; may be repeated
    #[arg(long, value_name = "FACT")]
    vary: Vec<String>,
    /// The most games to play in all
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    plays: u64,
    /// How a player chooses: random, rules (by `prefer`), search:N, search:Nms or policy:FILE; without WHO=, all the others
    #[arg(long, value_name = "WHO=KIND")]
    player: Vec<Seat>,
    /// Read `length` from NAME[n](N), in place of the ticks
    #[arg(long, value_name = "NAME")]
    clock: Option<String>,
    /// Write the tuned game into a folder, as a copy of its files; or to FILE.dl, the choice alone
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
}

fn near(text: &str) -> Result<Aim, &'static str> {
    let parts = text
        .rsplit_once('=')
        .and_then(|(name, value)| Some((name.trim(), crate::table::number(value.trim())?)));
    let aim =
        parts.filter(|it| !it.0.is_empty()).map(|(name, value)| Aim::Near(name.into(), value));
    aim.ok_or("write a name and a number, such as length=40 or 'gold(ann)=12'")
}

pub fn run(options: Options, context: &Context) -> Result<()> {
    let Options { who, even, aim, vary, plays, player, clock, output, mut files } = options;
    context.row_format()?;
    let (folder, output) = match output {
        Some(path) if is_folder(&path) => (Some(path), None),
        file => (None, file),
    };
    if let Some(path) = &output {
        let mut context = context.clone();
        // `--format` is that of the figures.
        context.format = None;
        context.check_extension(
            path,
            &["dl", "pl"],
            "write `-o tuned` for a folder with the tuned game, or `-o best.dl` for the choice as facts",
        )?;
    }
    let mut tune = Tune::new(Aim::Even, plays);
    tune.aims = who
        .map(|who| Aim::For(value_of(&who)))
        .into_iter()
        .chain(even.then_some(Aim::Even))
        .chain(aim)
        .collect();
    tune.vary = Error::all(vary.iter().map(|text| text.parse()))?;
    tune.simulate = Seats::read(&player, context)?.simulate(plays, &mut files);
    tune.simulate.clock = clock;
    let first_read = context.reads.names().len();
    let (found, copy) = files.work(context, ("plays", Some(plays)), |game| {
        context.spare_inputs(output.as_slice())?;
        let copy = folder.as_ref().map(|it| GameCopy::plan(it, game, &files, context, first_read));
        let copy = copy.transpose()?;
        // What cannot be written should show before any time is spent.
        if let Some(copy) = &copy {
            game.outermost_changes(&tune)?.iter().try_for_each(|changes| copy.check(changes))?;
        }
        Ok((game.tune(&tune)?, copy))
    })?;
    if let Some(path) = &output {
        context.write_to(Some(path), |out| write_choice(&found, &tune, out))?;
        if replaces(&found) {
            context.report(&format_args!("note: {IN_PLACE}"));
        }
    }
    // The figures are shown even if the copy fails, and it is written even if nobody reads them.
    let written = copy.as_ref().map(|copy| copy.write(&found.changes)).transpose();
    match context.format {
        _ if output.as_deref() == Some(Path::new("-")) => Ok(()),
        None | Some(Format::Text | Format::Json) => {
            setup::print(context, &found, |out| describe(&found, &tune, out))
        }
        _ => setup::print_table(&designs(&found), "design", context),
    }?;
    if let Some((folder, changed)) = folder.zip(written?) {
        let names = Vec::from_iter(changed.iter().map(|file| format!("`{}`", file.display())));
        let changes = if names.is_empty() { "no file".into() } else { names.join(", ") };
        context.report(&format_args!(
            "note: the game is copied to `{}`, with changes in {changes}",
            folder.display()
        ));
    }
    Ok(())
}

/// Whether `-o` names a folder: one that is there, or something new without an extension.
fn is_folder(path: &Path) -> bool {
    let is_new = path != "-" && path.extension().is_none() && !path.exists();
    is_new || path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Whether a fact of the choice takes the place of one that the game has.
fn replaces(found: &Tuned) -> bool {
    found.changes.iter().any(|change| !matches!(change, Change::Added(_)))
}

fn write_choice(found: &Tuned, tune: &Tune, out: &mut dyn Write) -> Result<()> {
    for line in results(found, tune) {
        writeln!(out, "% {}", line.replace(char::is_control, " "))?;
    }
    if replaces(found) {
        writeln!(out, "% {IN_PLACE}")?;
    }
    Ok(found.clauses.iter().try_for_each(|clause| writeln!(out, "{clause}"))?)
}

/// The best design with its fresh figure, and those that it was compared with.
fn designs(found: &Tuned) -> Table {
    let row = |chosen: &[(Value, Value)], verdict: &str, plays, figure| {
        let names =
            chosen.iter().map(|it| Figure::name(&it.1)).chain([Figure::name(&verdict.into())]);
        names.chain([Figure::count(plays)]).chain(Figure::bounded(figure)).collect()
    };
    let mut rows = vec![row(&found.chosen, "best", found.fresh.plays, Some(found.figure))];
    let verdict = |is_tied| if is_tied { "tied" } else { "worse" };
    rows.extend(
        found.contenders.iter().map(|it| row(&it.chosen, verdict(it.is_tied), it.plays, None)),
    );
    let heads = found
        .chosen
        .iter()
        .map(|it| label(&it.0))
        .chain(["verdict", "plays", "mean", "low", "high"].map(String::from));
    Table { heads: heads.collect(), names: found.chosen.len() + 1, rows }
}
