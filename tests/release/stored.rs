//! A file of each format version, as a release wrote it. Each must open with nothing lost.

use ludolog::facts::{Facts, Roster};
use ludolog::lang::{Program, World};
use ludolog::table::{Header, Table};
use ludolog::{Result, Source, Value};

#[test]
fn facts_of_version_1() -> Result<()> {
    // The release converted the second to the first. `tests/facts.rs` checks each of its values.
    let written = Facts::parse(include_str!("stored/facts-1.ron"))?;
    assert_eq!(written, Facts::parse(include_str!("../data/facts-v1.ron"))?);
    Ok(())
}

#[test]
fn facts_of_version_2() -> Result<()> {
    let table = "name,type,hp,attack,defense,Top Speed,weight,Home\n\
                 ember,fire,40,55,35,12,0.5,Île Noire\n\
                 blaze,fire/flying,80,100,70,-3,,Mt. Ash";
    let roster = Roster::parse(include_str!("stored/facts-2.ron"))?;
    let (facts, expected) = (roster.facts()?, Facts::parse(table)?);
    assert_eq!((facts.species(), facts.chart()), (expected.species(), expected.chart()));
    let cells = roster.ids().map(|id| {
        (roster.stat(id, "top_speed"), roster.stat(id, "weight"), roster.tag(id, "home"))
    });
    let expected =
        [(Some(12.0), Some(0.5), Some("Île Noire")), (Some(-3.0), None, Some("Mt. Ash"))];
    assert_eq!(Vec::from_iter(cells), expected);
    Ok(())
}

#[test]
fn a_roster_of_version_2_without_types_or_stats() -> Result<()> {
    let roster = Roster::parse(include_str!("stored/roster-2.ron"))?;
    let rows = roster
        .ids()
        .map(|id| (roster.name(id), roster.stat(id, "power"), roster.tag(id, "rarity")));
    let expected = [("Imp", Some(1.5), Some("common")), ("Ogre", Some(3.0), None)];
    assert_eq!(Vec::from_iter(rows), expected);
    Ok(())
}

/// Checks that a save opens as the world that was saved, and goes on as that does.
fn opens_as(saved: &str, mut played: World) -> Result<World> {
    let mut opened = World::restore(played.program(), saved)?;
    assert!(opened.take_warnings().is_empty());
    assert_eq!(opened.save(), played.save());
    assert_eq!((opened.step()?, opened.save()), (played.step()?, played.save()));
    Ok(opened)
}

#[test]
fn a_world_of_version_1() -> Result<()> {
    let mut world = World::new(&Program::compile(
        ":- dynamic spark[n]/1.
         beside(barn, shed). beside(shed, mill).
         lit[n](B) :- (spark[n](B) ; lit[n-1](A), beside(A, B)).
         ash[n](B, R) :- lit[n-2](B), random(<B, n>, 1000, R).",
    )?);
    world.settings_mut().seed = 7;
    world.insert("spark", "barn")?;
    world.step()?;
    world.step()?;
    world.remove("beside", ("shed", "mill"))?;
    world.insert("beside", ("shed", "Old Inn"))?;
    world.insert("spark", ((1, 2.0),))?;
    let mut opened = opens_as(include_str!("../data/world-v1.ron"), world)?;
    assert!(opened.holds("ash", ("barn", 668))?);
    Ok(())
}

#[test]
fn a_world_of_version_2() -> Result<()> {
    let mut world = World::new(&Program::compile(
        ":- state hp(unit -> points: int).  :- dynamic hit[n]/2.
         door(hall, vault). hp[0](rat, 9). hp[0](bat, 4).
         hp[n](U, H - D) :- hp[n-1](U, H), hit[n](U, D).
         weak[n](U) :- hp[n](U, H), H < 5.",
    )?);
    world.settings_mut().seed = 11;
    world.step()?;
    world.insert("hit", ("rat", 2))?;
    world.step()?;
    let values = [Value::compound("pos", [1.into(), (-2.5).into()]), "Île \"7\"".into()];
    world.insert("door", (Value::list(values), (2, 2.0)))?;
    world.remove("door", ("hall", "vault"))?;
    world.insert("hit", ("rat", 1))?;
    world.insert("hp", ("imp", 1))?;
    world.remove("hp", "bat")?;
    world.load_table(&Table::parse(Source::new("hp.csv", "orc,12"), Header::Absent)?)?;
    let mut opened = opens_as(include_str!("stored/world-2.ron"), world)?;
    let hp: Vec<(String, i64)> = opened.facts("hp")?.into_vec()?;
    assert_eq!(hp, [("imp".into(), 1), ("orc".into(), 12), ("rat".into(), 6)]);
    Ok(())
}
