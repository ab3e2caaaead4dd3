//! Battles: the library against a plain loop, and the program against SWI-Prolog.

#[path = "../common/mod.rs"]
mod common;
mod in_process;
mod plain;

use common::{Options, table};
use in_process::Contest;
use ludolog::facts::Facts;

fn main() {
    let options = Options::from_args();
    let levels = if options.small { 50..=50 } else { 1..=100 };
    let classic = Contest::new("classic", Facts::classic(), levels.clone());
    let national = Contest::new("national", Facts::national(), levels);
    let mut rows = Vec::new();
    for contest in [&national, &classic] {
        let job = |name: &str| format!("{name}, `{}`", contest.name);
        if options.wants("fights") {
            rows.push(contest.fights().row(&job("Full fights"), "Plain loop"));
        }
        if options.wants("rank") {
            rows.push(contest.rank().row(&job("`rank`"), "Plain loop"));
        }
        if options.wants("best") {
            rows.push(contest.best().row(&job("`best_pokemon`"), "Plain loop"));
        }
    }
    if options.wants("long") {
        let (rounds, timing) = national.long_fight(&options);
        rows.push(timing.row(&format!("One fight of {rounds} rounds"), "Plain loop"));
    }
    let mut page = table(&["Job", "Peer", "Peer, ns", "ludolog, ns", "Ratio"], &rows);
    if options.wants("threads") {
        page += &format!("\n{}", national.threads());
    }
    options.publish("battles", &page);
}
