//! Tables of species, evolutions and trainers.

use crate::*;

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
fn rows_that_share_a_name_are_named_for_their_forms() {
    let roster = "Name,Form,Type1,Type2,HP,Attack,Defense,Evolves to,Level\n\
                  Kit,Ashen Kit,Fire,Rock,41,1,1,,\nKit,\" \",Fire,\" \",40,1,1,Lop,9\n\
                  Kit,Stormy,Fire,,42,1,1,Lop,12\nLop,Calm,Water,,48,1,1,,\n\
                  Lop,Stormy,Water,Electric,49,1,1,,\nMoth,Dusk,Bug,,50,1,1,,\n";
    let teams = "trainer,species,form,level\nred,Lop,,5\nred,lop,stormy,6\nred,Ashen Kit,,7";
    let facts = load(&[("species.csv", roster), ("trainers.csv", teams)], "").unwrap();
    assert_eq!(
        species(&facts),
        [
            "Ashen Kit fire/rock 41",
            "Kit fire 40",
            "Kit (Stormy) fire 42",
            "Lop (Calm) water 48",
            "Lop (Stormy) water/electric 49",
            "Moth bug 50"
        ]
    );
    assert_eq!(evolutions(&facts), ["Kit > Lop (Calm) 9", "Kit (Stormy) > Lop (Stormy) 12"]);
    assert_eq!(trainers(&facts), ["red: Lop (Calm) 5, Lop (Stormy) 6, Ashen Kit 7"]);
    let error = Facts::parse(format!("{roster}Lop,Calm,Ice,,1,1,1,,")).unwrap_err();
    assert!(error.to_string().contains("`Lop (Calm)` is given twice"), "{error}");
}

#[test]
fn one_cell_holds_two_types_however_they_are_joined() {
    let roster =
        |typing| format!("Name,Typing,HP,Attack,Defense,Move 1 Typing\nkit,{typing},4,5,6,Ice");
    for typing in
        ["Fire Flying", "fire-flying", "Fire & Flying", "Fire + Flying", "Fire and Flying"]
    {
        assert_eq!(species(&Facts::parse(roster(typing)).unwrap()), ["kit fire/flying 4"]);
    }
    let error = Facts::parse(roster("Fire Flyng")).unwrap_err().to_string();
    assert!(error.contains("did you mean `flying`?"), "{error}");

    let chart = ",Dark,Dark Matter,Sci-Fi\nDark,1,1,1\nDark Matter,1,1,1\nSci-Fi,1,1,1";
    for (typing, types) in
        [("Dark Matter", "Dark Matter"), ("Dark Matter Sci-Fi", "Dark Matter/Sci-Fi")]
    {
        let facts = load(&[("species.csv", &roster(typing)), ("chart.csv", chart)], "").unwrap();
        assert_eq!(species(&facts), [format!("kit {types} 4")]);
    }
}

#[test]
fn naming_the_species_table_gives_what_naming_its_folder_does() {
    let files = [
        (
            "game.csv",
            "name,type,hp,attack,defense\nember,fire,10,20,30\nsteam,water|fire,1200,50,60",
        ),
        ("matchups.csv", CHART),
        ("growth.csv", "from,to,level\nember,steam,16"),
        ("teams.tsv", "trainer\tspecies\tlevel\nred\tember\t5\nred\tsteam\t7"),
    ];
    for entry in ["", "game.csv"] {
        let facts = load(&files, entry).unwrap();
        assert_eq!(facts, game(two_types(), Some("red")));
        assert_warns(facts.warnings(), &[]);
    }
}

#[test]
fn a_chart_that_may_be_another_games_is_passed_over_with_a_warning() {
    for (others, warning) in [
        (&[("matchups.csv", CHART), ("v2.csv", SPECIES)][..], "name it `v1 chart.csv`"),
        (&[("matchups.csv", ",fire,moon\nfire,1,2\nmoon,2,1")], "unknown type `water`"),
        (&[("matchups.csv", ",fire,water\nfire,1,2\nwatr,2,1")], "no row for `water`"),
    ] {
        let facts = load(&[others, &[("v1.csv", SPECIES)]].concat(), "v1.csv").unwrap();
        assert_eq!(facts, game(Chart::gen6(), None));
        assert_warns(facts.warnings(), &[warning]);
    }
}

#[test]
fn a_table_of_results_is_not_taken_for_the_chart() {
    let files = [("game.csv", SPECIES), ("wins.csv", ",ember,steam\nember,0.5,0\nsteam,1,0.5")];
    assert_warns(load(&files, "game.csv").unwrap().warnings(), &[]);
}

#[test]
fn rows_that_share_a_name_are_told_apart_unless_only_their_stats_differ() {
    for (rows, names) in [
        ("a,x,old,1,5\na,x,new,1,6\nb,x,new,1,7", ["a (old)", "a (new)", "b"]),
        ("a,x,,1,5\na,x,new,1,5\na,y,new,1,5", ["a (x)", "a (x, new)", "a (y, new)"]),
        ("a,x,old,1,5\na,x,old,2,6\nb,x,old,2,6", ["a (1)", "a (2)", "b"]),
    ] {
        let roster = crate::Roster::parse(format!("name,side,look,tier,hp\n{rows}")).unwrap();
        assert_eq!(roster.names(), names);
        assert_warns(roster.warnings(), &["are told apart"]);
    }
    let error = crate::Roster::parse("name,side,hp\na,x,5\na,x,6").unwrap_err();
    assert!(error.to_string().contains("`a` is given twice"), "{error}");
}

#[test]
fn no_row_is_silently_taken_for_a_comment() {
    let scratch = crate::Scratch::new();
    let read = |name, text| crate::relation(&scratch.file(name, text), false).unwrap();
    let (rows, warnings) = read("t.tsv", "#####\n##  #\n### $. #\n#---#\n# $ #\n");
    assert_eq!(rows.len(), 4);
    assert_warns(&warnings, &["t.tsv:5:1: warning: this line could be a row"]);
    let (rows, warnings) = read("t.csv", "## Foes\n# a note,\n## x,1\na,2\n");
    assert_eq!((rows.len(), warnings.len()), (2, 0));
    let roster = crate::Roster::parse("# notes\nname,hp\n# 1 Fan,3\na,1").unwrap();
    assert_warns(roster.warnings(), &[":3:1: warning: this line could be a row"]);
}
