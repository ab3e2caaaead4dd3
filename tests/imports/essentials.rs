//! The PBS files of Pokémon Essentials.

use crate::*;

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

const POKEMON: (&str, &str) = ("pokemon.txt", "[KIT]\nTypes = FIRE\nBaseStats = 40,52,38,1,1,1\n");
const TYPES: (&str, &str) = ("types.txt", "[FIRE]\nResistances = FIRE\n");
const REEF: (&str, &str) = ("pokemon_isles.txt", "[REEF]\nTypes = CORAL\nBaseStats = 50,4,6,1,1,1");
const CORAL: (&str, &str) = ("types_isles.txt", "[CORAL]\nWeaknesses = FIRE\n");

fn with_trainers(text: &str) -> ludolog::Result<Facts> {
    load(&[POKEMON, ("trainers.txt", text)], "")
}

#[test]
fn trainers_load_in_the_older_layout_and_in_a_mix_of_both() {
    let facts = with_trainers(
        "#---\nRANGER\nOdile\n2,POTION\nKIT,9\nKIT,11,,A,B,,,0,M,2,,,,,x=y\n#---\nRANGER\n:],1\n1\n\
         KIT,20\n[DUO,Al #2]\nPokemon = KIT_1,5\nLoseText = So\nlong\nRANGER\nOdile,0\n1\nKIT,1\n",
    );
    let facts = facts.unwrap();
    assert_eq!(
        trainers(&facts),
        ["ranger_odile: kit 9, kit 11", "ranger_:]_1: kit 20", "duo_al_#2: kit 5"]
    );
    assert_warns(facts.warnings(), &["2 alternate forms"]);
    let warning = facts.warnings()[0].message();
    assert!(warning.contains("1 entry that a repeat") && warning.contains("1 line"), "{warning}");
}

#[test]
fn a_wrong_team_size_is_one_mistake() {
    let error =
        with_trainers("A\nAl\n2\nKIT,9\nB\nBo\n1\nKIT,9\nKIT,8\nC\nCy\n1\nKIT,9").unwrap_err();
    let messages = Vec::from_iter(error.diagnostics().iter().map(|found| found.message()));
    assert_eq!(
        messages,
        ["this team's size is 2, but it lists 1", "this team's size is 1, but it lists 2"]
    );
}

#[test]
fn a_slip_that_would_change_a_team_is_a_mistake() {
    for line in ["[B,Bo", "B,Bo]", "Pokemon KIT,2"] {
        let error = with_trainers(&format!("[A,Al]\nPokemon = KIT,1\n{line}")).unwrap_err();
        assert!(error.to_string().contains("3:1: error: expected `Key = value`"), "{error}");
    }
}

#[test]
fn repeats_mean_what_they_do_in_the_game() {
    let facts = with_trainers(
        "[A,Jo,1]\nPokemon = KIT,1\n[A,Jo,1]\nPokemon = KIT,2\n[A,Jo 1]\nPokemon = KIT,3",
    );
    assert_eq!(trainers(&facts.unwrap()), ["a_jo_1: kit 2", "a_jo_1 (2): kit 3"]);

    let facts = Facts::parse(
        "[1]\nInternalName=B\nType1=ICE\nBaseStats=1,1,1\n[2]\nInternalName=B\nBaseStats=2,1,1\n\
         [A]\nType1 = ICE\nTypes = FIRE,BUG,FIRE\nBaseStats = 3,1,1\nBaseStats = 4,1,1\n\
         Evolutions = B,Level,5\nEvolutions = B,Level,30,B,Level,20",
    );
    let facts = facts.unwrap();
    assert_eq!(species(&facts), ["b normal 2", "a fire/bug 4"]);
    assert_eq!(evolutions(&facts), ["a > b 20"]);
    assert_warns(facts.warnings(), &["3 entries that a repeat overrides", "`b` has no `Types`"]);

    let types =
        "[FIRE]\nWeaknesses = SOIL,SOIL\n[SOIL]\n[WIND]\nImmunities = SOIL\nWeaknesses = SOIL";
    let facts = load(&[POKEMON, ("types.txt", types)], "").unwrap();
    assert_eq!(["fire", "wind"].map(|defending| cell(facts.chart(), "soil", defending)), [2.0; 2]);
    assert_warns(facts.warnings(), &["both the Weaknesses and the Immunities of `wind`"]);
}

#[test]
fn a_placeholder_without_stats_does_not_stop_a_game() {
    let facts = Facts::parse("[9]\nInternalName=X\nType1=ICE\nBaseStats=0,0,0,0,0,0").unwrap();
    assert_eq!(facts.species()[0].stats, Stats::new(1, 0, 1));
    assert_warns(facts.warnings(), &["Hp of 0 is read as 1", "Defense of 0 is read as 1"]);
}

#[test]
fn a_pseudo_type_is_kept_if_a_species_has_it() {
    let types =
        "[FIRE]\nIsPseudoType = true\nWeaknesses = ICE,QMARKS\n[QMARKS]\nIsPseudoType = Y\n[ICE]";
    let facts = load(&[POKEMON, ("types.txt", types)], "").unwrap();
    assert_eq!(facts.chart().types(), ["fire", "ice"]);
    assert_eq!(cell(facts.chart(), "ice", "fire"), 2.0);
}

#[test]
fn files_are_added_to_the_main_ones() {
    let teams = [
        ("trainers.txt", "[A,Al]\nPokemon = REEF,12"),
        ("trainers_b.txt", "[B,Bo]\nPokemon = KIT,3"),
    ];
    let facts = load(&[POKEMON, TYPES, REEF, CORAL, teams[0], teams[1]], "").unwrap();
    assert_eq!(species(&facts), ["kit fire 40", "reef coral 50"]);
    assert_eq!(trainers(&facts), ["a_al: reef 12", "b_bo: kit 3"]);
    assert_eq!(cell(facts.chart(), "fire", "coral"), 2.0);
    assert_warns(facts.warnings(), &[]);

    // The mistake is shown where it is, not as a species that is missing.
    let error = load(&[POKEMON, TYPES, REEF, teams[0]], "").unwrap_err().to_string();
    assert!(error.contains("unknown type `coral`") && !error.contains("species"), "{error}");
}

#[test]
fn no_other_file_stops_a_folder_or_changes_its_main_files() {
    let expected = load(&[POKEMON, TYPES, REEF, CORAL], "").unwrap();
    let stale = "[GONE]\nTypes = FIRE\nBaseStats = 1,1,1\n[KIT]\nTypes = FIRE\nBaseStats = 1,1,1";
    for (file, warnings) in [
        (("pokemon_forms.txt", "[KIT,1]\nBaseStats = 1,1,1"), &["1 other file"][..]),
        (("pokemon_forms_isles.txt", "[REEF,1]"), &["1 other file"]),
        (("pokemon_metrics_isles.txt", "[REEF]\nShadowX = 0"), &[]),
        (("pokemon_backup.txt", stale), &["defines `kit` again"]),
        (("types_old.txt", "[FIRE]\nWeaknesses = FIRE"), &["defines `fire` again"]),
        (("pokemon_ideas.txt", "A fire fox?"), &["expected a `[NAME]` line"]),
        (("pokemon_z.txt", "[Z]\nTypes = SOUND\nBaseStats = 1,1,1"), &["unknown type `sound`"]),
        (("trainers_x.txt", "\0"), &["holds a zero byte"]),
    ] {
        let facts = load(&[POKEMON, TYPES, REEF, CORAL, file], "").unwrap();
        assert_eq!(facts, expected, "{file:?}");
        assert_warns(facts.warnings(), warnings);
    }

    // Versions that number their species add no files.
    let old = ("pokemon.txt", "[1]\nInternalName=KIT\nType1=FIRE\nBaseStats=40,52,38");
    assert_eq!(species(&load(&[old, TYPES, REEF, CORAL], "").unwrap()), ["kit fire 40"]);
}
