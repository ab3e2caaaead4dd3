//! `game tune`.

use super::seats::{Seat, Seats};
use super::setup::{self, Files};
use super::simulate::TICKS;
use crate::cli::shared::{Context, Format};
use crate::game::{Aim, Tune, Tuned, label};
use crate::host::value_of;
use crate::output::game::tables::{Figure, Table};
use crate::output::game::tune::{describe, results};
use crate::{Error, Result, Value};
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  ludolog game tune pig.dl --vary 'enough(2..20)' --player ann=rules --for ann
  ludolog game tune cards.dl --vary 'cost(fireball, 1..9)' --vary 'life(bob, 10..30)' --even --aim length=40
  ludolog game tune decks.dl --player rules --for first -o best.dl

Without --vary, the knobs are those of `option(Knob, Value)`, and the rules read `chosen(Knob, Value)`.";

const IN_PLACE: &str =
    "A varied fact belongs in place of the one that the game has; beside it, both would hold.";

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
    /// Bring the mean of `length`, of a measure or of one of its keys near a value; may be repeated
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
    /// Write the choice as a file of facts
    #[arg(short, long, value_name = "FILE.dl")]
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
    if let Some(path) = &output {
        let mut context = context.clone();
        // `--format` is that of the figures.
        context.format = None;
        context.check_extension(
            path,
            &["dl", "pl"],
            "the choice is a file of facts: write `-o best.dl`",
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
    let found = files.work(context, ("plays", Some(plays)), |game| {
        context.spare_inputs(output.as_slice())?;
        game.tune(&tune)
    })?;
    if let Some(path) = &output {
        context.write_to(Some(path), |out| write_choice(&found, &tune, out))?;
        if !tune.vary.is_empty() {
            context.report(&format_args!("note: {IN_PLACE}"));
        }
    }
    match context.format {
        _ if output.as_deref() == Some(Path::new("-")) => Ok(()),
        None | Some(Format::Text | Format::Json) => {
            setup::print(context, &found, |out| describe(&found, &tune, out))
        }
        _ => setup::print_table(&designs(&found), "design", context),
    }
}

fn write_choice(found: &Tuned, tune: &Tune, out: &mut dyn Write) -> Result<()> {
    for line in results(found, tune) {
        writeln!(out, "% {}", line.replace(char::is_control, " "))?;
    }
    if !tune.vary.is_empty() {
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
