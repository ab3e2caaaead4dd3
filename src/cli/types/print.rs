//! Solves what `types` asks, and prints the answer as text or JSON.

use super::question::{Solve, combination};
use crate::chart::{self, Combination, Question, Side, Top};
use crate::facts::Chart;
use crate::output::json;
use crate::{Error, Result};
use std::io::Write;

/// A list of up to this many combinations is sorted. A longer one is streamed as it is found.
const MOST_SORTED: usize = 10_000;

pub(super) struct Printer<'a, W> {
    pub(super) out: W,
    pub(super) chart: &'a Chart,
    pub(super) json: bool,
}

impl<W: Write> Printer<'_, W> {
    pub(super) fn solve(&mut self, options: &Solve) -> Result<()> {
        let question = options.question(self.chart)?;
        if options.emit_lp {
            let model = question.model()?.to_string();
            let text = if self.json {
                format!("{}\n", serde_json::json!({ "model": model }))
            } else {
                model
            };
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
            return Ok(writeln!(self.out, "{}", json::conflict(&conflict, self.chart))?);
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

    pub(super) fn top(&mut self, top: &Top<'_>) -> Result<()> {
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
                let counts = json::combination(&combination, self.chart);
                write!(self.out, "{}{counts}", if index == 0 { "" } else { "," })?;
            } else {
                writeln!(self.out, "  {}", combination.display(self.chart))?;
            }
        }
        self.write("]", "")
    }

    pub(super) fn profile(&mut self, types: &[String], side: Side) -> Result<()> {
        let names = self.chart.types();
        let profile = chart::profile(self.chart, side, &combination(self.chart, types)?)?;
        if self.json {
            return Ok(writeln!(self.out, "{}", json::type_profile(&profile, self.chart))?);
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
