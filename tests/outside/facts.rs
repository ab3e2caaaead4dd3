//! Real games' data: the course files, PokeAPI and Pokémon Essentials.

use crate::common::shared;
use ludolog::facts::{Chart, Facts, Species, Stats};

fn load(path: &str) -> Facts {
    Facts::load(shared(path)).unwrap()
}

fn assert_has_the_cells_of_gen6(chart: &Chart) {
    let gen6 = Chart::gen6();
    assert_eq!(chart.types().len(), 18);
    let same = |id| chart.find_type(gen6.name(id)).unwrap();
    for (a, d) in gen6.type_ids().flat_map(|a| gen6.type_ids().map(move |d| (a, d))) {
        assert_eq!(chart.multiplier(same(a), same(d)), gen6.multiplier(a, d));
    }
}

#[test]
fn classic_is_the_course_file() {
    assert_eq!(load("data/course/pokemon_data.pl"), Facts::classic());
    assert!(load("data/course/pokemon_data_large.pl").species().len() > 70);
}

#[test]
fn pokeapi_agrees_with_national() {
    let (pokeapi, national) = (load("data/pokeapi"), Facts::national());
    assert_eq!((pokeapi.species().len(), pokeapi.warnings().len()), (1025, 1));
    assert_has_the_cells_of_gen6(pokeapi.chart());
    let described = |facts: &Facts, species: &Species| {
        let types = species.typing.types().iter().map(|&id| facts.chart().name(id));
        format!("{} {:?} {:?}", species.name.replace('-', ""), Vec::from_iter(types), species.stats)
    };
    let pairs = pokeapi.species().iter().zip(national.species());
    let pairs = pairs.map(|(a, b)| (described(&pokeapi, a), described(&national, b)));
    // PokeAPI's default Minior is in its shell, and the dex's base form is its core.
    let minior = |attack, defense| {
        format!(r#"minior ["rock", "flying"] {:?}"#, Stats::new(60, attack, defense))
    };
    assert_eq!(Vec::from_iter(pairs.filter(|(a, b)| a != b)), [(minior(60, 100), minior(100, 60))]);
}

#[test]
fn essentials_gives_its_species_and_trainers() {
    let facts = load("data/essentials");
    assert_eq!(
        (facts.species().len(), facts.evolutions().len(), facts.trainers().len()),
        (898, 296, 20)
    );
    assert_has_the_cells_of_gen6(facts.chart());
    let brock = &facts[facts.find_trainer("leader_brock_brock").unwrap()];
    let team = brock.team.iter().map(|member| (&*facts[member.species].name, member.level));
    assert_eq!(Vec::from_iter(team), [("geodude", 12), ("onix", 14)]);
    assert_eq!(facts.warnings().len(), 1);
}

#[test]
fn every_source_converts_to_equal_facts() {
    for source in ["data/pokeapi", "data/essentials", "data/course/pokemon_data_large.pl"] {
        let facts = load(source);
        assert!(Facts::parse(facts.to_ron()).unwrap() == facts, "{source}");
    }
}
