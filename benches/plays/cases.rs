//! The games, and how each is loaded.

use ludolog::bridge::{Loader, roster};
use ludolog::facts::Roster;
use ludolog::game::{Backend, Game, Player, Simulate, Simulation};
use ludolog::lang::Settings;
use ludolog::table::{Header, read_folder};
use ludolog::{Result, Source};
use std::path::{Path, PathBuf};

/// No play is cut off.
const MOST_TICKS: u64 = 100_000;

/// A game as the command at the top of its file plays it.
pub struct Case {
    pub name: &'static str,
    pub players: Player,
    files: &'static [&'static str],
    /// What `--input` and `--facts` name.
    tables: Option<[&'static str; 2]>,
}

const fn random(name: &'static str, files: &'static [&'static str]) -> Case {
    Case { name, players: Player::Random, files, tables: None }
}

const fn scripted(name: &'static str, files: &'static [&'static str]) -> Case {
    Case { players: Player::Rules, ..random(name, files) }
}

pub const DECK: Case = Case {
    tables: Some(["deck/card.csv", "deck/strategies.csv"]),
    ..scripted("deck", &["deck/rules.dl", "deck/bots.dl", "deck/seats.dl"])
};
pub const PIG: Case = random("pig", &["pig.dl"]);
pub const TILES: Case = random("2048", &["2048.dl"]);
pub const HEARTS: Case = random("hearts", &["hearts.dl"]);
pub const BACKGAMMON: Case = random("backgammon", &["backgammon.dl"]);

pub const ALL: [Case; 14] = [
    DECK,
    PIG,
    scripted("letters", &["letters.dl", "letters-bot.dl"]),
    random("leduc", &["leduc.dl"]),
    scripted("idle", &["idle.dl"]),
    scripted("hilltop", &["../../examples/hilltop/rules.dl", "../../examples/hilltop/mirror.dl"]),
    TILES,
    HEARTS,
    BACKGAMMON,
    scripted("battler", &["battler.dl"]),
    scripted("yacht", &["yacht.dl"]),
    scripted("workers", &["workers.dl"]),
    random("gems", &["gems.dl"]),
    random("rogue", &["rogue/rogue.dl", "rogue/bot.dl"]),
];

/// A path from the folder of the games.
pub fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/plays").join(name)
}

impl Case {
    /// Reads and compiles it afresh, for one thread unless `change` says otherwise.
    pub fn game(&self, change: impl FnOnce(&mut Settings)) -> Result<Game> {
        let mut loader = Loader::default();
        for name in self.files {
            loader = loader.source(Source::read(file(name))?);
        }
        if let Some([input, facts]) = self.tables {
            loader = loader.tables(read_folder(file(input), Header::Absent)?);
            loader = loader.predicates(roster::predicates(&Roster::load(file(facts))?));
        }
        let (mut world, _) = loader.world()?;
        world.settings_mut().threads = 1;
        change(world.settings_mut());
        Game::new(&world)
    }

    /// Everything from reading the rules on.
    pub fn simulate(
        &self,
        plays: u64,
        backend: Backend,
        change: impl FnOnce(&mut Settings),
    ) -> Result<Simulation> {
        let mut options = Simulate::new(plays);
        (options.others, options.ticks) = (self.players, MOST_TICKS);
        let found = self.game(change)?.with_backend(backend).simulate(&options)?.finished()?;
        assert_eq!(found.unfinished, 0, "{}", self.name);
        Ok(found)
    }
}
