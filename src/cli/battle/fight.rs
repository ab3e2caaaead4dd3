//! `fight`: one fight, round by round.

use crate::battle::{Account, Battles, Combatant};
use crate::cli::shared::arguments::{find_all, species_at_level};
use crate::cli::shared::{Context, Format};
use crate::export::{Cell, Column, Kind};
use crate::output::json;
use crate::{Result, Value};
use std::io::Write;

#[derive(clap::Args)]
pub struct Options {
    /// The two sides; without a level, 50
    #[arg(required = true, num_args = 2, action = clap::ArgAction::Set, value_name = "NAME[:LEVEL]")]
    sides: Vec<String>,
    /// Of a longer fight, show only this many rounds, from its start and its end
    #[arg(long, value_name = "N", default_value_t = 40)]
    rounds: u16,
}

pub(super) fn run(options: &Options, battles: &Battles, context: &Context) -> Result<()> {
    let sides = find_all(&options.sides, |text| species_at_level(battles.facts(), text))?;
    let account = Account::new(battles, sides[0], sides[1], options.rounds.into())?;
    match context.format.unwrap_or(Format::Text) {
        Format::Json => context.print(|out| Ok(writeln!(out, "{}", json::fight(&account))?)),
        Format::Text => {
            context.print(|out| account.introduce(out))?;
            account.print_log(account.sides.each_ref().map(|side| side.name), context)?;
            context.print(|out| account.conclude(out))
        }
        _ => account.print_log(["hp1", "hp2"], context),
    }
}

impl Account<'_> {
    fn introduce(&self, out: &mut impl Write) -> Result<()> {
        for Combatant { name, level, damage } in &self.sides {
            writeln!(out, "{name} at level {level} deals {} a round", Value::Float(*damage))?;
        }
        Ok(writeln!(out)?)
    }

    fn print_log(&self, [first, second]: [&str; 2], context: &Context) -> Result<()> {
        let columns = [("round", Kind::Int), (first, Kind::Float), (second, Kind::Float)];
        let columns = columns.map(|(name, kind)| Column::new(name, kind));
        let is_text = context.format.is_none_or(|format| format == Format::Text);
        context.print_rows("round", &columns, |rows| {
            let mut expected = 0;
            for &(round, [one, two]) in &self.log {
                if is_text && round != expected {
                    rows.row(&[Cell::Symbol("..."); 3])?;
                }
                rows.row(&[Cell::Int(round.cast_signed()), one.into(), two.into()])?;
                expected = round + 1;
            }
            Ok(())
        })
    }

    fn conclude(&self, out: &mut impl Write) -> Result<()> {
        let verdict = match self.winner().map(|at| &self.sides[at]) {
            None => "a draw".to_owned(),
            Some(Combatant { name, level, .. }) if self.sides[0].name == self.sides[1].name => {
                format!("{name} at level {level} wins")
            }
            Some(side) => format!("{} wins", side.name),
        };
        let rounds = self.fight.rounds;
        Ok(writeln!(out, "\n{verdict} after {rounds} round{}", if rounds == 1 { "" } else { "s" })?)
    }
}
