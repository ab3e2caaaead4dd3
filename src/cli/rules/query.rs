//! `query`: answers one goal, or each line of standard input.

use super::plunit;
use crate::cli::shared::world::options::Rules;
use crate::cli::shared::{Context, Format};
use crate::lang::{Predicate, World};
use crate::output;
use crate::output::counted;
use crate::{Diagnostic, Encoding, Error, ErrorKind, Result, Source, bridge};
use std::io::{BufRead, BufReader, IsTerminal, Read, Write};

const FORMATS: [Format; 10] = {
    use Format::*;
    [Text, Json, Plunit, Csv, Tsv, Jsonl, Ron, Prolog, Parquet, Xlsx]
};

const EXAMPLES: &str = "Examples:
  ludolog query 'best_pokemon(charizard, 42, Hp, Best)'
  ludolog query 'reach(hall, Room)' --rules castle.dl
  ludolog query --format json < goals.txt";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Answers a goal over your rules and the facts
    #[command(after_help = EXAMPLES)]
    Query {
        /// Anything that can be a rule's body [default: one goal a line from standard input]
        goal: Option<String>,
        #[command(flatten)]
        rules: Rules,
    },
}

pub(super) fn run(Command::Query { goal, rules }: Command, context: &Context) -> Result<()> {
    let format = context.format(&FORMATS)?;
    if matches!(format, Format::Parquet | Format::Xlsx)
        && (goal.is_none() || std::io::stdout().is_terminal())
    {
        let file = if format == Format::Xlsx { "a workbook" } else { "Parquet" };
        let message = format!("{file} holds one table: give a GOAL, and redirect it to a file");
        return Err(Error::usage(message));
    }
    let goal = goal.map(|text| Source::new("<goal>", text));
    let mut world = rules.world(context)?;
    let ticks = rules.evaluation.ticks.unwrap_or(1);
    match &goal {
        Some(goal) => world.keep_history_for(goal, ticks),
        None => world.settings_mut().history = usize::MAX,
    }
    let played = world.advance_to(ticks);
    context.warn(&mut world);
    played?;
    let mut hosts = if format == Format::Plunit {
        bridge::predicates(context.lazy_facts())
    } else {
        Vec::new()
    };
    hosts.retain(|host| {
        !world.program().relations().any(|r| r.name() == host.name() && r.arity() == host.arity())
    });
    context.print(|out| {
        let mut asker = Asker { context, format, world, hosts, out, asked: 0 };
        if format == Format::Plunit {
            asker.out.write_all(plunit::OPENING.as_bytes())?;
        }
        let outcome = match &goal {
            Some(goal) => asker.ask(goal),
            None => asker.ask_each_line(),
        };
        if format == Format::Plunit {
            asker.out.write_all(plunit::CLOSING.as_bytes())?;
        }
        outcome
    })
}

struct Asker<'a, W> {
    context: &'a Context,
    format: Format,
    world: World,
    /// For `plunit`, the predicates that no relation hides.
    hosts: Vec<Predicate>,
    out: &'a mut W,
    asked: usize,
}

impl<W: Write> Asker<'_, W> {
    fn ask(&mut self, goal: &Source) -> Result<()> {
        let Self { context, format, world, hosts, out, .. } = self;
        self.asked += 1;
        let outcome = world.at_tick_of(goal, |world| {
            let outcome = world.query(goal.clone()).and_then(|rows| match format {
                Format::Json => output::json::write_answers(out, rows),
                Format::Plunit => plunit::test(out, self.asked, goal, hosts, rows),
                _ => output::answers(out, rows, context.row_format()?),
            });
            context.warn(world);
            outcome
        });
        if *format == Format::Json {
            writeln!(out, "{}", if outcome.is_ok() { "" } else { "null" })?;
        }
        outcome
    }

    /// Answers each line as it arrives, so that another program can hold a conversation.
    fn ask_each_line(&mut self) -> Result<()> {
        let (mut input, mut number) = (BufReader::new(std::io::stdin().lock()), 0);
        let (mut failed, mut kind) = (0, ErrorKind::Input);
        let mut in_comment = false;
        while let Some(text) = next_text(&mut input, number + 1, self.context.encoding)? {
            for line in text.text().lines() {
                number += 1;
                let line = &without_leading_comments(line, &mut in_comment);
                if line.trim().is_empty() || line.trim_start().starts_with('%') {
                    continue;
                }
                if self.format == Format::Text {
                    let gap = if self.asked == 0 { "" } else { "\n" };
                    writeln!(self.out, "{gap}?- {}", line.trim().trim_start_matches("?-").trim())?;
                }
                if let Err(error) = self.ask(&Source::new(STDIN, line).starting_at_line(number)) {
                    self.out.flush()?;
                    if error.kind() == ErrorKind::Io(std::io::ErrorKind::BrokenPipe) {
                        return Err(error);
                    }
                    self.context.report(&error);
                    failed += 1;
                    kind = if error.kind() == ErrorKind::Limit { ErrorKind::Limit } else { kind };
                }
            }
            if input.buffer().is_empty() {
                self.out.flush()?;
            }
        }
        if in_comment {
            return Err(Error::input("the goals end inside a comment: a `*/` is missing"));
        }
        if failed == 0 {
            return Ok(());
        }
        let message = format!("{failed} of {} could not be answered", counted(self.asked, "goal"));
        Err(Diagnostic::error(message).kind(kind).into())
    }
}

const STDIN: &str = "<stdin>";

/// Blanks the `/* */` comments that come before a line's goal, so that its columns stay.
/// `open` says whether one goes on from line to line.
fn without_leading_comments(line: &str, open: &mut bool) -> String {
    let mut rest = line;
    loop {
        if !*open {
            let Some(inside) = rest.trim_start().strip_prefix("/*") else { break };
            rest = inside;
        }
        let after = rest.split_once("*/").map(|(_, after)| after);
        (rest, *open) = (after.unwrap_or_default(), after.is_none());
        if *open {
            break;
        }
    }
    " ".repeat(line[..line.len() - rest.len()].chars().count()) + rest
}

/// The next line, decoded; or all that is left, if it is UTF-16, whose lines do not end at a byte.
fn next_text(
    input: &mut impl BufRead,
    number: usize,
    encoding: Encoding,
) -> Result<Option<Source>> {
    let start = input.fill_buf()?;
    if start.is_empty() {
        return Ok(None);
    }
    if number == 1 && !encoding.has_plain_lines(start) {
        return Source::from_reader(STDIN, input, encoding).map(Some);
    }
    let mut line = Vec::new();
    input.take(Source::MAX_BYTES + 1).read_until(b'\n', &mut line)?;
    Source::decode(format!("{STDIN} line {number}"), line, encoding).map(Some)
}
