//! Loads a game from any of its formats, writes it out, reads that again and has a fight.

use ludolog::battle::Battles;
use ludolog::facts::{Chart, Condition, Facts, Roster};
use ludolog::{Result, Source};

/// The names of the files, for each reader.
const LAYOUTS: [&[&str]; 8] = [
    &["game.ron"],
    &["game.pl"],
    &["game.csv"],
    &["game"],
    &["chart.csv"],
    &["species.csv", "chart.csv", "trainers.csv", "evolutions.csv"],
    &["pokemon.txt", "types.txt", "trainers.txt"],
    &[
        "pokemon.csv",
        "pokemon_species.csv",
        "pokemon_stats.csv",
        "pokemon_types.csv",
        "types.csv",
        "type_efficacy.csv",
        "pokemon_evolution.csv",
    ],
];

/// The first byte, such as a digit, picks from [`LAYOUTS`]. Form feeds separate a folder's files.
/// A `w` makes the rest a condition instead.
pub fn drive(bytes: &[u8]) -> Result<()> {
    let Some((&kind, bytes)) = bytes.split_first() else { return Ok(()) };
    if kind == b'w' {
        return condition(bytes);
    }
    let facts = match LAYOUTS[usize::from(kind) % LAYOUTS.len()] {
        [name] if *name != "chart.csv" => Facts::parse(Source::from_bytes(*name, bytes.to_vec())?)?,
        names => {
            let folder = tempfile::tempdir().expect("a temporary folder");
            for (name, part) in names.iter().zip(bytes.split(|&byte| byte == b'\x0c')) {
                std::fs::write(folder.path().join(name), part).expect("writable");
            }
            if let [chart] = names {
                return Chart::load(folder.path().join(chart)).map(|chart| drop(chart.inverse()));
            }
            Facts::load(folder.path())?
        }
    };
    assert!(facts.warnings().iter().all(|warning| !warning.to_string().is_empty()));
    let written = facts.to_ron();
    let again = Facts::parse(Source::new("again.ron", written.as_str()));
    let again = again.unwrap_or_else(|error| panic!("cannot read back:\n{error}\n{written}"));
    assert_eq!(again.to_ron(), written);
    fight(facts.inverse())?;
    fight(facts)
}

fn condition(bytes: &[u8]) -> Result<()> {
    let condition: Condition = String::from_utf8_lossy(bytes).parse()?;
    Roster::parse("name,cost,role\nimp,1,scout\nogre,2.5,")?.filter(&[condition]).map(drop)
}

fn fight(facts: Facts) -> Result<()> {
    let ends = facts.species_ids().next().zip(facts.species_ids().last());
    let battles = Battles::new(facts);
    if let Some((first, last)) = ends {
        for level in [1, 50, 1_000_000_000] {
            let fight = battles.fight(first, level, last, 50)?;
            assert!(fight.hp.iter().all(|hp| !hp.is_nan()), "{fight:?}");
        }
    }
    battles.rank(7..=7).map(drop)
}
