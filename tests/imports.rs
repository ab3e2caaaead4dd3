//! Spreadsheets, chart tables, PokeAPI tables and Essentials files, as their authors leave them.

mod common;

use common::{Scratch, repo};
use ludolog::facts::{Chart, Facts, Stats};

fn load(files: &[(&str, &str)], entry: &str) -> ludolog::Result<Facts> {
    let scratch = Scratch::new();
    for (name, text) in files {
        scratch.file(name, text);
    }
    Facts::load(scratch.path(entry))
}

fn chart(text: &str) -> ludolog::Result<Chart> {
    Chart::load(Scratch::new().file("chart.csv", text))
}

/// The small game that every source below describes.
fn game(chart: Chart, trainer: Option<&str>) -> Facts {
    let mut builder = Facts::builder();
    builder.chart(chart).species("ember", ["fire"], Stats::new(10, 20, 30));
    builder.species("steam", ["water", "fire"], Stats::new(1200, 50, 60));
    if let Some(name) = trainer {
        builder.trainer(name, [("ember", 5), ("steam", 7)]);
    }
    builder.evolution("ember", "steam", 16).build().unwrap()
}

fn two_types() -> Chart {
    Chart::new(&["fire", "water"], &[[1.0, 0.5], [2.0, 0.0]]).unwrap()
}

const SPECIES: &str = "name,type1,type2,hp,attack,defense,evolves_to,level\n\
                       ember,fire,,10,20,30,steam,16\nsteam,water,fire,1200,50,60,,\n";
const CHART: &str = ",fire,water\nfire,1,0.5\nwater,2,0\n";

#[test]
fn every_layout_of_a_species_table_means_the_same() {
    for text in [
        SPECIES,
        "My game;;\n\n#;DEF;Sp. Atk;Atk;Base HP;Types;Name;Evolves from;Evolves at\n\
         1;30,0;9;20;10;Fire;ember;;\n2;60;9;50;1 200;Water/Fire; steam ;EMBER;Lv. 16\n",
        "\tName\tType\tType\tHP (base)\tAttack\tDefence\tPrevo\tEvolves into\tMin level\n\
         \tember\tfire\tfire\t10\t20\t30\t-\t\t\n\tsteam\twater\tfire\t1200\t50\t60\tember\t\t16",
    ] {
        let facts = load(&[("game.csv", text)], "game.csv").unwrap();
        assert_eq!(facts, game(Chart::gen6(), None), "{text}");
        assert!(facts.warnings().is_empty(), "{:?}", facts.warnings());
    }
}

#[test]
fn what_a_table_cannot_carry_over_is_counted_in_one_warning() {
    let text = SPECIES.replace("60,,", "60,ember,trade") + "Total,,,1210,70,90\nDraft 2\n";
    let facts = Facts::parse(text).unwrap();
    assert_eq!(facts, game(Chart::gen6(), None));
    let [warning] = facts.warnings() else { panic!("{:?}", facts.warnings()) };
    assert_eq!(
        warning.message(),
        "left out 1 evolution that is not by level alone (<text>:3) \
         and 2 rows of notes or totals (first: <text>:4)"
    );
}

#[test]
fn every_layout_of_a_trainer_table_means_the_same() {
    for trainers in [
        "trainer,species,level\nred,ember,5\nRed,steam,7",
        "Trainer,Pokémon,Lv\nred,ember,5\n,steam,7",
        "trainer,slot,species,level\nred,2,steam,7\nred,1,ember,5",
        "name,species 1,level 1,species 2,level 2,species 3,level 3\nred,ember,5,steam,7,,",
        "name,team,levels\nred,\"[ember, steam]\",\"[5, 7]\"",
    ] {
        let files = [("species.csv", SPECIES), ("Chart.csv", CHART), ("trainers.csv", trainers)];
        for entry in ["", "species.csv"] {
            assert_eq!(load(&files, entry).unwrap(), game(two_types(), Some("red")), "{trainers}");
        }
    }
}

#[test]
fn a_name_that_looks_like_a_list_is_still_one_name() {
    let renamed = |text: &str| text.replace("steam", "</steam>");
    let trainers = renamed("trainer,species,level\nred,steam,7");
    let facts = load(&[("a.csv", &trainers), ("b.csv", &renamed(SPECIES))], "").unwrap();
    let ids = [facts.evolutions()[0].to, facts.trainers()[0].team[0].species];
    assert_eq!(ids.map(|id| &facts[id].name), ["</steam>"; 2]);
}

#[test]
fn a_table_takes_the_companions_that_share_its_name() {
    let files = [
        ("v1 - Species.csv", SPECIES),
        ("v1 - Type chart.csv", CHART),
        ("v2.csv", "name,type,hp,attack,defense\nember,fire,10,20,30\nsteam,water|fire,1200,50,60"),
        ("v2-evolutions.csv", "from,to,level\nember,steam,16"),
    ];
    assert_eq!(load(&files, files[0].0).unwrap(), game(two_types(), None));
    assert_eq!(load(&files, "v2.csv").unwrap(), game(Chart::gen6(), None));
    assert!(load(&files, "").unwrap_err().to_string().contains("could be the species table"));
}

#[test]
fn every_layout_of_a_chart_means_the_same() {
    for text in [
        CHART,
        "Types, v2;;\n\nAtk/Def;fire;water;\nWATER;2x;0;\nFire;1;0,5;\nsee the wiki\n",
        "\t\tDefending\t\n\t\tfire\twater\n\tfire\t\t0.50\n\twater\t×2\t0\n",
        "fire,water\nfire,1,.5\nwater,2,0\n",
        "fire,attacker,water,Sum,Notes\n1,fire,0.5,1.5,new\n2,water,0,2,\n3,Total,0.5,3.5,\n",
    ] {
        assert_eq!(chart(text).unwrap(), two_types(), "{text}");
    }
    assert_eq!(
        chart("x,1,2\n1,1,3\n2,0,2").unwrap(),
        Chart::new(&["1", "2"], &[[1.0, 3.0], [0.0, 2.0]]).unwrap()
    );
    assert_eq!(chart(",a\na,2").unwrap(), Chart::new(&["a"], &[[2.0]]).unwrap());
}

#[test]
fn a_doubtful_chart_is_refused_with_the_cause() {
    for (from, to, cause) in [
        ("0.5", "", "2:8: error: this multiplier is missing"),
        ("0.5", "0,5", "2:1: error: the row of `fire` needs one multiplier for each of the 2"),
        ("0.5", "\"1,250\"", "could be read as thousands or as decimals"),
        ("0.5", "2-Jan", "for a date"),
        ("\nwater", "\nwatr", "did you mean `water`?"),
    ] {
        let error = chart(&CHART.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn any_small_table_is_a_chart_or_an_error() {
    let (scratch, mut random, mut charts) = (Scratch::new(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..3_000 {
        let pieces = (0..random.usize(..12))
            .map(|_| *random.choice(&["a,", "b,", ",", "2,", "\n", "\na,"]).unwrap());
        charts +=
            usize::from(Chart::load(scratch.file("chart.csv", String::from_iter(pieces))).is_ok());
    }
    assert!(charts > 10, "{charts}");
}

#[test]
fn pokeapi_tables_give_each_species_in_its_default_form() {
    let mut files = [
        ("pokemon_species.csv", "id,identifier,evolves_from_species_id\n1,ember,\n2,steam,1"),
        ("pokemon.csv", "id,identifier,species_id,is_default\n9,mega,1,0\n7,a,1,1\n8,b,2,1"),
        ("pokemon_types.csv", "pokemon_id,type_id,slot\n9,2,1\n8,1,2\n8,2,1\n7,1,1"),
        ("types.csv", "id,identifier\n1,fire\n2,water\n3,shadow"),
        (
            "pokemon_stats.csv",
            "pokemon_id,stat_id,base_stat\n7,1,10\n7,2,20\n7,3,30\n7,4,9\n9,1,9\n8,3,60\n8,2,50\n8,1,1200",
        ),
        (
            "type_efficacy.csv",
            "damage_type_id,target_type_id,damage_factor\n1,1,100\n1,2,50\n2,1,200\n2,2,0",
        ),
        (
            "pokemon_evolution.csv",
            "evolved_species_id,evolution_trigger_id,minimum_level,relative_physical_stats,base_form_id\n\
             2,1,3,0,\n2,1,4,,9\n2,2,5,,\n2,1,16,,7",
        ),
    ];
    let facts = load(&files, "").unwrap();
    assert_eq!(facts, game(two_types(), None));
    assert!(facts.warnings()[0].message().starts_with("left out 1 alternate form ("));

    // As a data frame saves the columns that have gaps.
    files[0].1 = "id,identifier,evolves_from_species_id\n1,ember,\n2,steam,1.0";
    files[6].1 = "evolved_species_id,evolution_trigger_id,minimum_level,turn_upside_down,base_form_id\n\
                  2,1.0,16.0,0.0,7.0";
    assert_eq!(load(&files, "").unwrap(), facts);

    files[3].1 = "id,identifier\n1,fire";
    assert!(load(&files, "").unwrap_err().to_string().contains("types.csv has no id `2`"));
    assert!(
        load(&files[1..], "")
            .unwrap_err()
            .to_string()
            .contains("lacks PokeAPI's `pokemon_species.csv`")
    );
}

#[test]
fn essentials_files_list_types_from_the_defenders_side() {
    let files = [
        (
            "PBS/pokemon.txt",
            "# notes\n[EMBER]\nTypes = FIRE\nBaseStats = 10,20,30,1,1,1 # HP first\n\
             Evolutions = STEAM,Trade,,STEAM,Level,16\n\
             [2]\nInternalName=STEAM\nType1=WATER\nType2=FIRE\nBaseStats=1200,50,60,1,1,1\n",
        ),
        (
            "PBS/types.txt",
            "[FIRE]\nWeaknesses = WATER,QMARKS\n[QMARKS]\nIsPseudoType = true\n\
             [WATER]\nResistances = FIRE\nImmunities = WATER\n",
        ),
        (
            "PBS/trainers.txt",
            "[DUO,Al & Bo,2]\nPokemon = EMBER,5\n    Name = X\nPokemon = STEAM,7\n",
        ),
    ];
    for entry in ["", "PBS", "PBS/pokemon.txt"] {
        let facts = load(&files, entry).unwrap();
        assert_eq!(facts, game(two_types(), Some("duo_al_bo_2")));
        assert!(facts.warnings()[0].message().starts_with("left out 1 evolution that"));
    }
}

#[test]
fn the_sample_spreadsheet_loads_whole() {
    let facts = Facts::load(repo("examples/data/creatures")).unwrap();
    assert_eq!(
        (facts.species().len(), facts.evolutions().len(), facts.trainers().len()),
        (30, 11, 3)
    );
    assert!(facts.warnings().is_empty());
}

#[cfg(feature = "cli")]
#[test]
fn convert_writes_what_it_read_and_a_failure_keeps_the_old_file() {
    let scratch = Scratch::new();
    let (table, ron) = (scratch.file("game.csv", SPECIES), scratch.path("game.ron"));
    common::ludolog(&["convert", "--facts", &table, "--inverse", "-o", &ron]).ok();
    let missing = common::ludolog(&["convert", "--facts", "nationl", "-o", &ron]).fails(1);
    assert!(missing.contains("did you mean `national`?"), "{missing}");
    common::ludolog(&["convert", "-o", &table]).fails(2);
    assert_eq!(Facts::load(ron).unwrap(), game(Chart::gen6().inverse(), None));
}
