//! The `types` commands: what a type chart allows when a creature may have any number of types.

use super::time_limit::{TimeLimit, suggest_more_time};
use super::{Context, Format};
use crate::chart::{self, Combination, Question, Side, Top};
use crate::facts::Chart;
use crate::{Diagnostic, Error, Result};
use serde_json::json;
use std::io::Write;
use std::path::Path;

/// A list of up to this many combinations is sorted. A longer one is streamed as it is found.
const MOST_SORTED: usize = 10_000;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Asks what a type chart allows when a creature may have any number of types
    #[command(after_help = "Example:\n  ludolog types solve best-defense --chart gen2")]
    Types {
        /// gen1, gen2, gen6, a table or a fact file [default: the chart of --facts]
        #[arg(long, global = true)]
        chart: Option<String>,
        #[command(subcommand)]
        action: Action,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Finds the smallest combination whose whole profile meets a bound, or says why there is none
    #[command(after_help = SOLVE_HELP)]
    Solve(Solve),
    /// Finds the combinations of K types with the best sum of squared multipliers
    #[command(after_help = "Example:\n  ludolog types top defense 3 --chart gen6 --distinct")]
    Top {
        /// Defense wants the lowest sum, attack the highest
        #[arg(value_parser = ["defense", "attack"])]
        side: String,
        /// How many types
        #[arg(value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
        size: u32,
        /// Allow no type twice
        #[arg(long)]
        distinct: bool,
        #[command(flatten)]
        limit: TimeLimit,
    },
    /// Prints what a combination takes from each type, or deals to it
    #[command(after_help = "Example:\n  ludolog types profile water water steel --chart gen6")]
    Profile {
        /// The members: `water water steel` or `water*2+steel`
        #[arg(required = true, value_name = "TYPE")]
        types: Vec<String>,
        /// Print the attack profile, not the defense profile
        #[arg(long)]
        attack: bool,
    },
}

const SOLVE_HELP: &str = "\
Questions:
  best-defense     takes at most 1/2 from every type
  solid-defense    takes at most 1
  neutral-defense  takes exactly 1
  weak-defense     takes at least 1
  worst-defense    takes at least 2
  best-attack      deals at least 2 to every type
  solid-attack     deals at least 1
  worst-attack     deals at most 1/2
  defense, attack  only the bounds of --every and --bound

Examples:
  ludolog types solve best-defense --chart gen6 --all
  ludolog types solve defense --every '<=1' --bound 'ground=0' --ban dragon --chart gen6";

#[derive(clap::Args)]
pub(super) struct Solve {
    /// One of the questions below
    question: String,
    /// List every smallest combination, or every one of --size
    #[arg(long)]
    all: bool,
    /// Allow exactly this many members
    #[arg(long, value_name = "N", conflicts_with_all = ["min_size", "max_size"])]
    size: Option<u32>,
    /// Allow no fewer members
    #[arg(long, value_name = "N")]
    min_size: Option<u32>,
    /// Allow no more members
    #[arg(long, value_name = "N")]
    max_size: Option<u32>,
    /// A bound on every entry, such as '<=1/2', '<1', '=1' or '>=2'
    #[arg(long, value_name = "BOUND")]
    every: Vec<String>,
    /// A bound on one entry in place of the general one, such as 'fire<=1/4'
    #[arg(long, value_name = "TYPE_BOUND")]
    bound: Vec<String>,
    /// Types that must be present, such as steel or 'water*2+steel'
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    require: Vec<String>,
    /// Types that must be absent, separated by commas
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    ban: Vec<String>,
    /// Allow no type twice
    #[arg(long)]
    distinct: bool,
    /// Print the question as a model for lp_solve, and do not solve it
    #[arg(long, conflicts_with = "all")]
    emit_lp: bool,
    #[command(flatten)]
    limit: TimeLimit,
}

pub(super) fn run(Command::Types { chart, action }: Command, context: &Context) -> Result<()> {
    let json = context.format(&[Format::Text, Format::Json])? == Format::Json;
    let chart = &load(chart.as_deref(), context)?;
    let answered = context.print(|out| {
        let mut printer = Printer { out, chart, json };
        match action {
            Action::Solve(options) => printer.solve(&options),
            Action::Top { side, size, distinct, limit } => {
                let mut top = Top::new(chart, side_of(side == "attack"), size);
                if distinct {
                    top.distinct();
                }
                printer.top(top.time_limit(limit.time_limit))
            }
            Action::Profile { types, attack } => printer.profile(&types, side_of(attack)),
        }
    });
    answered.map_err(suggest_more_time)
}

fn side_of(attack: bool) -> Side {
    if attack { Side::Attack } else { Side::Defense }
}

fn load(source: Option<&str>, context: &Context) -> Result<Chart> {
    let Some(source) = source else { return Ok(context.facts()?.chart().clone()) };
    let chart = match Chart::bundled(source) {
        Some(chart) => chart,
        None if matches!(Path::new(source).try_exists(), Ok(false)) => {
            let error = Diagnostic::error(format!("there is no file `{source}`"));
            let bundled = format!("the bundled charts are {}", Chart::BUNDLED.join(", "));
            return Err(error.suggest(source, Chart::BUNDLED).note(bundled).into());
        }
        None => Chart::load(source)?,
    };
    Ok(if context.inverse { chart.inverse() } else { chart })
}

/// Reads each of some arguments, and adds any mistakes to `mistakes`.
fn read_each<T>(
    texts: &[String],
    mistakes: &mut Vec<Diagnostic>,
    read: impl Fn(&str) -> Result<T>,
) -> Vec<T> {
    let keep = |text: &String| read(text).map_err(|e| mistakes.extend(e.into_diagnostics())).ok();
    texts.iter().filter_map(keep).collect()
}

/// The one combination that some arguments add up to.
fn combination(chart: &Chart, texts: &[String]) -> Result<Combination> {
    let mut mistakes = Vec::new();
    let parts = read_each(texts, &mut mistakes, |text| Combination::parse(chart, text));
    Error::check(mistakes)?;
    Combination::new(parts.iter().flat_map(Combination::members).copied())
}

impl Solve {
    fn question<'a>(&self, chart: &'a Chart) -> Result<Question<'a>> {
        let mut question = match self.question.as_str() {
            side @ ("defense" | "attack") => Question::new(chart, side_of(side == "attack")),
            name => Question::named(chart, name)?,
        };
        let mut mistakes = Vec::new();
        for bound in read_each(&self.every, &mut mistakes, str::parse) {
            question.every(bound);
        }
        let entry_bound = |text: &str| {
            let help = "write a type, a comparison and a multiplier, in quotes: 'fire<=1/4'";
            let missing = || Diagnostic::error(format!("`{text}` has no comparison")).help(help);
            let (name, bound) =
                text.split_at(text.find(['<', '=', '>', '≤', '≥']).ok_or_else(missing)?);
            Ok((chart.find_type(name.trim())?, bound.parse()?))
        };
        for (entry, bound) in read_each(&self.bound, &mut mistakes, entry_bound) {
            question.bound(entry, bound);
        }
        for banned in read_each(&self.ban, &mut mistakes, |name| chart.find_type(name.trim())) {
            question.ban(banned);
        }
        match (!self.require.is_empty()).then(|| combination(chart, &self.require)) {
            Some(Ok(required)) => {
                for &(member, count) in required.members() {
                    question.require(member, count);
                }
            }
            Some(Err(error)) => mistakes.extend(error.into_diagnostics()),
            None => {}
        }
        Error::check(mistakes)?;
        if self.distinct {
            question.distinct();
        }
        question.size(self.size.or(self.min_size).unwrap_or(1)..).time_limit(self.limit.time_limit);
        if let Some(most) = self.size.or(self.max_size) {
            question.size(..=most);
        }
        Ok(question)
    }
}

struct Printer<'a, W> {
    out: W,
    chart: &'a Chart,
    json: bool,
}

impl<W: Write> Printer<'_, W> {
    fn solve(&mut self, options: &Solve) -> Result<()> {
        let question = options.question(self.chart)?;
        if options.emit_lp {
            let model = question.model()?.to_string();
            let text = if self.json { format!("{}\n", json!({ "model": model })) } else { model };
            return Ok(self.out.write_all(text.as_bytes())?);
        }
        match question.solve() {
            Ok(Some(found)) if options.all => {
                self.list(found.size(), question.combinations(found.size()))
            }
            Ok(Some(found)) => self.list(found.size(), std::iter::once(Ok(found))),
            Ok(None) => self.conflict(&question),
            Err(error) => self.limit(error),
        }
    }

    fn limit(&mut self, error: Error) -> Result<()> {
        writeln!(self.out, "{}", if self.json { r#"{"status":"limit"}"# } else { "limit" })?;
        Err(error)
    }

    fn conflict(&mut self, question: &Question<'_>) -> Result<()> {
        let conflict = match question.conflict() {
            Ok(conflict) => conflict.expect("an infeasible question has a conflict"),
            Err(error) => return self.limit(error),
        };
        if self.json {
            let names: Vec<_> =
                conflict.entries.iter().map(|&entry| self.chart.name(entry)).collect();
            let mut answer = json!({ "status": "infeasible", "conflict": names });
            if !conflict.minimal {
                answer["minimal"] = false.into();
            }
            return Ok(writeln!(self.out, "{answer}")?);
        }
        writeln!(self.out, "infeasible: {conflict}")?;
        if !conflict.minimal {
            writeln!(
                self.out,
                "a limit was reached before all of these entries were shown to matter"
            )?;
        } else if conflict.entries.len() > 1 {
            writeln!(self.out, "without any one of these entries, the others can be met")?;
        }
        Ok(())
    }

    /// Prints combinations of one size. If they are streamed, the status can only come last.
    fn list(
        &mut self,
        size: u32,
        mut found: impl Iterator<Item = Result<Combination>>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        let mut next = || found.next()?.map_err(|error| outcome = Err(error)).ok();
        let mut first: Vec<_> = std::iter::from_fn(&mut next).take(MOST_SORTED + 1).collect();
        let streamed = first.len() > MOST_SORTED;
        let status = |outcome: &Result<()>| if outcome.is_ok() { "optimal" } else { "limit" };
        if streamed {
            self.write(format_args!(r#"{{"size":{size},"#), format_args!("size {size}\n"))?;
            self.solutions(first.into_iter().chain(std::iter::from_fn(next)))?;
            let status = status(&outcome);
            self.write(format_args!(",\"status\":\"{status}\"}}\n"), format_args!("{status}\n"))?;
        } else {
            let status = status(&outcome);
            let head = format_args!(r#"{{"status":"{status}","size":{size},"#);
            self.write(head, format_args!("{status}: size {size}\n"))?;
            first.sort_unstable();
            self.solutions(first)?;
            self.write("}\n", "")?;
        }
        outcome
    }

    fn top(&mut self, top: &Top<'_>) -> Result<()> {
        let best = match top.solve() {
            Err(error) if error.kind() == crate::ErrorKind::Limit => return self.limit(error),
            best => best?,
        };
        let score = &best.score;
        self.write(format_args!(r#"{{"score":"{score}","#), format_args!("score {score}\n"))?;
        self.solutions(best.combinations)?;
        self.write("}\n", "")
    }

    fn solutions(&mut self, found: impl IntoIterator<Item = Combination>) -> Result<()> {
        self.write(r#""solutions":["#, "")?;
        for (index, combination) in found.into_iter().enumerate() {
            if self.json {
                let members = combination.members().iter();
                let counts =
                    members.map(|&(id, count)| (self.chart.name(id).to_owned(), json!(count)));
                let counts = serde_json::Value::Object(counts.collect());
                write!(self.out, "{}{counts}", if index == 0 { "" } else { "," })?;
            } else {
                writeln!(self.out, "  {}", combination.display(self.chart))?;
            }
        }
        self.write("]", "")
    }

    fn profile(&mut self, types: &[String], side: Side) -> Result<()> {
        let names = self.chart.types();
        let profile = chart::profile(self.chart, side, &combination(self.chart, types)?)?;
        if self.json {
            let entries =
                names.iter().cloned().zip(profile.iter().map(|value| json!(value.to_string())));
            return Ok(writeln!(self.out, "{}", serde_json::Value::Object(entries.collect()))?);
        }
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(40);
        for (name, value) in names.iter().zip(profile) {
            writeln!(self.out, "{name:width$}  {value}")?;
        }
        Ok(())
    }

    /// Writes whichever of the two suits the format.
    fn write(&mut self, json: impl std::fmt::Display, text: impl std::fmt::Display) -> Result<()> {
        Ok(if self.json { write!(self.out, "{json}") } else { write!(self.out, "{text}") }?)
    }
}
