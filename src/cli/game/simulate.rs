//! `game simulate`.

use super::saved;
use super::seats::{Seat, Seats};
use super::setup::{self, Files, table};
use crate::cli::shared::Context;
use crate::cli::shared::cells::counted;
use crate::game::{
    Estimate, Game, Guesses, Report, Simulate, Simulation, Vary, label, percent, rounded,
};
use crate::{Result, Value};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  ludolog game simulate tictactoe.dl --plays 100000
  ludolog game simulate cards.dl --plays 2000 --player ann=search:200 --player bob=rules --moves
  ludolog game simulate cards.dl --plays 5000 --vary 'cost(fireball, 1..9)' -o report.html

A search takes options after a comma: search:500,trials=random or search:500,depth=40,estimate=lead.";

const TICKS: &str = "Count a play that has not ended after N ticks as unfinished [default: 10000]";

/// How many rules a profile names in text.
const COSTLIEST: usize = 12;

const UNFINISHED: &str = "Shares are of all plays, and the other figures of those that finished.";

#[derive(clap::Args)]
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
    /// Add the rules that cost most, with their shares of the work; no circuit plays
    #[arg(long)]
    profile: bool,
    /// Repeat the run with each value in place of a stated fact: 'cost(fireball, 1..9)'
    #[arg(long, value_name = "FACT")]
    vary: Option<String>,
    /// Also write a page of charts, which needs no network
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
}

/// One simulation, and the value that was varied for it.
#[derive(serde::Serialize)]
struct Run {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    /// The fact with that value.
    #[serde(skip)]
    name: String,
    #[serde(flatten)]
    found: Simulation,
}

pub fn run(options: Options, context: &Context) -> Result<()> {
    let Options { plays, player, moves, profile, vary, output, mut files } = options;
    files.counts_work = profile;
    setup::is_json(context)?;
    if let Some(path) = &output {
        context.check_extension(
            path,
            &["html", "htm"],
            "the report is a page: write `-o report.html`",
        )?;
    }
    let vary = vary.map(|text| text.parse::<Vary>()).transpose()?;
    let mut simulate = Seats::read(&player, context)?.simulate(plays, &mut files);
    simulate.moves = moves || output.is_some();
    let total = plays.saturating_mul(vary.as_ref().map_or(1, |vary| vary.values().len() as u64));
    let mut runs = files.work(context, ("plays", Some(total)), |game| {
        context.spare_inputs(output.as_slice())?;
        play_runs(game, &simulate, vary.as_ref())
    })?;
    let last = &runs.last().expect("there is a value").found;
    let (violation, stopped) = (last.violation.clone(), last.stopped.clone());
    if let Some(path) = output.as_ref().filter(|_| violation.is_none()) {
        let mut report =
            Report::new(files.files[0].file_stem().unwrap_or_default().to_string_lossy());
        report.files(files.words(None, context).join(" "));
        runs.iter().for_each(|run| _ = report.run(&run.name, &run.found));
        context.write_to(Some(path), |out| Ok(out.write_all(report.html().as_bytes())?))?;
    }
    runs.iter_mut().filter(|_| !moves).for_each(|run| run.found.moves.clear());
    let text = |out: &mut dyn Write| match (&violation, &vary) {
        (Some(violation), _) => {
            let needs = runs.last().filter(|run| run.value.is_some()).map(|run| &*run.name);
            let text = saved::text(&violation.play, needs, Path::new("play.dl"), &files, context);
            Ok(write!(out, "{text}")?)
        }
        (None, None) => describe(&runs[0].found, out),
        (None, Some(_)) => compare(&runs, out),
    };
    match &vary {
        _ if output.as_deref() == Some(Path::new("-")) && violation.is_none() => {}
        Some(_) => setup::print(context, &runs, text)?,
        None => setup::print(context, &runs[0], text)?,
    }
    violation.map(|violation| violation.error).or(stopped).map_or(Ok(()), Err)
}

/// A run for each value, up to the first that does not finish.
fn play_runs(game: &Game, simulate: &Simulate, vary: Option<&Vary>) -> Result<Vec<Run>> {
    let Some(vary) = vary else {
        return Ok(vec![Run { value: None, name: String::new(), found: game.simulate(simulate)? }]);
    };
    let mut runs = Vec::new();
    for value in vary.values() {
        let name = vary.text(value);
        let found = game.varied(vary, value)?.simulate(simulate);
        let found = found.map_err(|error| error.note(&format!("with `{name}`")))?;
        let stops = found.violation.is_some() || found.stopped.is_some();
        runs.push(Run { value: Some(value.clone()), name, found });
        if stops {
            break;
        }
    }
    Ok(runs)
}

fn figures(estimate: Option<Estimate>) -> [String; 3] {
    estimate.map_or(["-"; 3].map(String::from), Estimate::figures)
}

fn describe(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    let share = |count| percent(count, found.plays);
    write!(out, "{}", counted(found.plays as usize, "play"))?;
    if let Some(length) = &found.length {
        write!(
            out,
            " of {} to {} ticks, {} on average",
            length.min,
            length.max,
            rounded(length.mean)
        )?;
    }
    if found.players.len() > 1 && found.length.is_some() {
        write!(out, "; {} ({})", counted(found.draws as usize, "draw"), share(found.draws))?;
    }
    writeln!(out)?;
    if found.unfinished > 0 {
        let (stuck, long) = (found.dead_ends, found.unfinished - found.dead_ends);
        let parts =
            [(stuck, "at a dead end".into()), (long, format!("after {} ticks", found.ticks))];
        let parts =
            parts.iter().filter(|part| part.0 > 0).map(|(count, why)| format!("{count} {why}"));
        let (parts, share) = (Vec::from_iter(parts).join(", "), share(found.unfinished));
        writeln!(out, "Unfinished: {parts} ({share}). {UNFINISHED}")?;
    }
    let players = found.players.iter().map(|player| {
        let counts = [label(&player.who), player.wins.to_string(), share(player.wins)];
        [counts, figures(player.score)].concat()
    });
    if found.length.is_some() && !found.players.is_empty() {
        table(out, &["player", "wins", "share", "mean", "low", "high"], 1, players.collect())?;
    }
    found.verdict().iter().try_for_each(|line| writeln!(out, "{line}"))?;
    if let Some(Guesses { moves, blind, .. }) = found.guesses {
        let (found, moves) = (moves - blind, counted(moves as usize, "move"));
        writeln!(out, "Searches found positions that fit their views for {found} of {moves}.")?;
    }
    list_moves(found, out)?;
    list_costs(found, out)
}

fn list_costs(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    if found.profile.is_empty() {
        return Ok(());
    }
    let (first, rest) = found.profile.split_at(found.profile.len().min(COSTLIEST));
    let row = |place, rule, share: f64| vec![place, rule, format!("{:.1}%", 100.0 * share)];
    let mut rows =
        Vec::from_iter(first.iter().map(|it| row(it.place.clone(), it.rule.clone(), it.share)));
    if !rest.is_empty() {
        rows.push(row(
            "elsewhere".into(),
            counted(rest.len(), "rule"),
            rest.iter().map(|it| it.share).sum(),
        ));
    }
    writeln!(out)?;
    table(out, &["place", "rule", "work"], 2, rows)
}

fn list_moves(found: &Simulation, out: &mut dyn Write) -> Result<()> {
    if found.moves.is_empty() {
        return Ok(());
    }
    let rows = found.ranked_moves().into_iter().map(|one| {
        let mut row = vec![label(&one.who), label(&one.choice)];
        row.extend([one.offered, one.chosen, one.plays].map(|count| count.to_string()));
        row.push(one.mean.map_or("-".into(), rounded));
        row.extend(figures(one.lead));
        row
    });
    writeln!(out)?;
    let heads = ["player", "move", "offered", "chosen", "plays", "mean", "lead", "low", "high"];
    table(out, &heads, 2, rows.collect())
}

fn compare(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    let players =
        BTreeSet::from_iter(runs.iter().flat_map(|run| &run.found.players).map(|p| &p.who));
    let mut heads = ["fact", "plays", "unfinished", "draws", "ticks"].map(String::from).to_vec();
    heads.extend(
        players.iter().flat_map(|who| ["wins", "mean"].map(|of| format!("{} {of}", label(who)))),
    );
    let row = |Run { name, found, .. }: &Run| {
        let share = |count| percent(count, found.plays);
        let mut row = vec![name.clone(), found.plays.to_string()];
        row.extend([found.unfinished, found.draws].map(share));
        row.push(found.length.as_ref().map_or("-".into(), |length| rounded(length.mean)));
        for player in players.iter().map(|&who| found.player(who.clone())) {
            let score = player.and_then(|player| player.score).map(Estimate::figures);
            row.push(share(player.map_or(0, |player| player.wins)));
            row.push(
                score.map_or("-".into(), |[mean, low, high]| format!("{mean} ({low} to {high})")),
            );
        }
        row
    };
    table(
        out,
        &Vec::from_iter(heads.iter().map(String::as_str)),
        1,
        runs.iter().map(row).collect(),
    )?;
    if runs.iter().any(|run| run.found.unfinished > 0) {
        writeln!(out, "{UNFINISHED}")?;
    }
    for Run { name, found, .. } in runs {
        found.leads().iter().try_for_each(|line| writeln!(out, "{name}: {line}"))?;
    }
    let least_sure = runs.iter().map(|run| &run.found).max_by(|a, b| a.unseen.total_cmp(&b.unseen));
    least_sure.iter().try_for_each(|found| writeln!(out, "{}", found.missed()))?;
    for run in
        runs.iter().filter(|run| !run.found.moves.is_empty() || !run.found.profile.is_empty())
    {
        write!(out, "\nWith {}:", run.name)?;
        list_moves(&run.found, out)?;
        list_costs(&run.found, out)?;
    }
    Ok(())
}
