//! `game`: playtests any rule program that is a game.

mod copy;
mod explore;
mod log;
mod play;
mod saved;
mod seats;
mod setup;
mod simulate;
mod solve;
mod tune;

use super::shared::Context;
use crate::Result;

const EXAMPLES: &str = "Examples:
  ludolog game explore crypt.dl --goal 'has(crown)'
  ludolog game simulate cards.dl --plays 10000 --moves
  ludolog game tune cards.dl --vary 'cost(fireball, 1..9)' --even
  ludolog game play connect4.kif --player search:500";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Playtests a game from its rules: explores, solves, simulates, tunes or plays it
    #[command(subcommand, after_help = EXAMPLES)]
    Game(Verb),
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Visits every position: the shortest win, soft-locks, broken constraints and unused rules
    Explore(explore::Options),
    /// Gives each player's expected score under best play, and the best first moves
    Solve(solve::Options),
    /// Plays many games, and says who wins, by how much and with which moves
    Simulate(simulate::Options),
    /// Searches for the best deck, price or threshold, by playing many games of each
    Tune(tune::Options),
    /// Plays a game in the terminal
    Play(play::Options),
}

pub(super) fn run(Command::Game(verb): Command, context: &Context) -> Result<()> {
    match verb {
        Verb::Explore(options) => explore::run(options, context),
        Verb::Solve(options) => solve::run(options, context),
        Verb::Simulate(options) => simulate::run(options, context),
        Verb::Tune(options) => tune::run(options, context),
        Verb::Play(options) => play::run(options, context),
    }
}
