//! What it costs to watch a game's plays, and how well `tune` spends them.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/rival.rs"]
mod rival;
mod tuning;

use common::{Options, best_cpu, table};
use ludolog::bridge::Loader;
use ludolog::game::{Backend, Game, Player, Simulate};
use ludolog::{Result, Source};

/// A game, its engine and plays, and the relations that are watched: events, and then measures.
const WATCHED: [(&str, Backend, u64, [&str; 2]); 7] = [
    ("examples/games/deck/match.dl", Backend::Rules, 4_000, ["gains", "turns"]),
    ("examples/games/pig.dl", Backend::Rules, 300_000, ["passes", "saved"]),
    ("benches/circuits/connect4.dl", Backend::Rules, 100_000, ["does", "height"]),
    ("examples/games/pig.dl", Backend::Circuit, 5_000_000, ["passes", "saved"]),
    ("benches/circuits/connect4.dl", Backend::Circuit, 5_000_000, ["four turn", ""]),
    ("benches/circuits/connect4.dl", Backend::Circuit, 5_000_000, ["does", "height"]),
    ("benches/circuits/breakthrough.dl", Backend::Circuit, 500_000, ["turn", "score"]),
];

fn main() -> Result<()> {
    let options = Options::from_args();
    options.publish("questions", &[watching(&options)?, tuning::table(&options)?].join("\n"));
    Ok(())
}

fn watching(options: &Options) -> Result<String> {
    let mut rows = Vec::new();
    for (file, backend, plays, names) in WATCHED.into_iter().filter(|_| options.wants("watch")) {
        let source = Source::read(format!("{}/{file}", env!("CARGO_MANIFEST_DIR")))?;
        let mut plain = Simulate::new(if options.small { 100 } else { plays });
        plain.others = if file.contains("deck") { Player::Rules } else { Player::Random };
        let mut watched = plain.clone();
        [watched.events, watched.measures] =
            names.map(|it| it.split_whitespace().map(String::from).collect());
        let run = |simulate: &Simulate| {
            let (mut world, _) = Loader::default().source(source.clone()).world()?;
            world.settings_mut().threads = 1;
            Game::new(&world)?.with_backend(backend).simulate(simulate)?.finished()
        };
        let [(before, plain), (after, watched)] =
            [&plain, &watched].map(|it| best_cpu(if options.small { 1 } else { 3 }, || run(it)));
        let (plain, watched) = (plain?, watched?);
        assert_eq!(plain.players, watched.players);
        let name =
            file.trim_start_matches("examples/games/").trim_start_matches("benches/circuits/");
        rows.push(vec![
            format!("`{name}`, {}", watched.engine),
            format!("`{}`", names.join(" ").trim().replace(' ', "`, `")),
            format!("{:.2}×", after / before),
        ]);
    }
    Ok(table(&["Game and engine", "Watched", "Watching"], &rows))
}
