//! The balance commands, with each source of matchups.

use crate::common::{Scratch, ludolog, repo};
use serde_json::{Value, json};

const RULES: &str = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";

pub fn json(args: &[&str]) -> Value {
    serde_json::from_str(&ludolog(&[args, &["--format", "json"]].concat()).ok()).unwrap()
}

#[test]
fn rules_and_their_results_answer_alike() {
    let scratch = Scratch::new();
    let (roster, rules) =
        (scratch.file("r.csv", "name,power\na,1\nb,3\nc,3"), scratch.file("r.dl", RULES));
    let table = scratch.file("t.csv", "a,b,0.25\na,c,25%\nb,c,0.5");
    for command in [&["rank"][..], &["counters", "a"], &["dominated"], &["equilibrium", "--all"]] {
        let found = json(&[command, &["--facts", &roster, "--rules", &rules]].concat());
        assert_eq!(found, json(&[command, &["--matchups", &table]].concat()));
        assert!(found.as_array().unwrap().len() >= 2, "{command:?}");
    }
    let top = json(&["rank", "--matchups", &table, "--facts", &roster, "--where", "name!=c"]);
    assert_eq!(top[0], json!({"pokemon": "b", "wins": 1, "losses": 0, "draws": 0, "score": 0.75}));
    ludolog(&["rank", "--matchups", &table, "--rules", &rules]).fails(2);
    ludolog(&["tune", "a", "--stat", "power", "--matchups", &table]).fails(2);
    assert!(
        ludolog(&["rank", "--facts", &roster]).fails(1).contains("`--rules FILE` takes any roster")
    );
}

#[test]
fn counts_and_estimates_are_marked_in_every_format() {
    let scratch = Scratch::new();
    let table = scratch.file("t.csv", "deck,versus,won,lost\na,b,99999,1\nb,c,2,1\nd,c,30,70");
    for command in [&["rank"][..], &["counters", "c"], &["equilibrium"]] {
        let command = [command, &["--matchups", &table]].concat();
        let first = &json(&command)[0];
        assert!(first["error"].is_f64() && first["estimated"].is_u64(), "{first}");
        let run = ludolog(&[&command[..], &["--format", "csv"]].concat());
        assert!(run.stderr.contains("3 of 6 pairs never met") && run.ok().contains(",estimated"));
    }
    let text = ludolog(&["counters", "b", "--matchups", &table]).ok();
    assert!(text.contains("0.9999 ") && text.contains("1 of 3 beat b."), "{text}");
    let text = ludolog(&["counters", "c", "--matchups", &table]).ok();
    assert!(text.contains("0 of 3 beat c. The leads of 2 more are not shown"), "{text}");

    let flips = |old: &str, new: &str| {
        let [old, new] = [("old.csv", old), ("new.csv", new)]
            .map(|(name, row)| scratch.file(name, format!("deck,opponent,wins,games\na,b,{row}")));
        json(&["diff", "--matchups", &old, "--new-matchups", &new])
    };
    let few = flips("2,3", "1,3");
    assert_eq!((&few["flipped"], &few["moves"][0]["verdict"]), (&json!(0), &json!("unsure")));
    let flip = &flips("100,1000", "510,1000")["flips"][0];
    assert_eq!([&flip["old"], &flip["new"]], ["loss", "unsure"]);
    assert!(flip["new_error"].as_f64().unwrap() > 0.015);
}

#[test]
fn a_patch_in_any_format_is_confirmed_by_diff() {
    let scratch = Scratch::new();
    let roster = scratch.file("r.csv", "Card,Power,Text\na,1,=1+1\nb,3,\nc,3,x\nd,9,y");
    let rules = scratch.file("r.dl", RULES);
    let formats = ["csv", "tsv", "json", "ron", "xlsx"];
    for format in &formats[..if cfg!(feature = "workbooks") { 5 } else { 4 }] {
        let (patched, common) =
            (scratch.path(&format!("p.{format}")), ["--rules", &rules, "--where", "name!=d"]);
        let tuned = json(
            &[&["tune", "a", "--stat", "power", "--facts", &roster, "-o", &patched], &common[..]]
                .concat(),
        );
        let change = json!([{"pokemon": "a", "stat": "power", "old": 1, "new": 3}]);
        assert_eq!(
            tuned,
            json!({"changes": change, "before": 0.25, "after": 0.5, "range": [1.0, 6.0]})
        );
        let diff = json(&[&["diff", &roster, &patched], &common[..]].concat());
        assert_eq!((&diff["changes"], &diff["flipped"]), (&change, &json!(2)), "{format}");
        assert_eq!(diff["moves"][0]["new_score"], 0.5);
    }
    ludolog(&[
        "tune", "a", "--stat", "power", "--facts", &roster, "--rules", &rules, "-o", &roster,
    ])
    .fails(2);
    let reversed = scratch.file("new.dl", RULES.replace("P / (", "Q / ("));
    assert_eq!(json(&["diff", &roster, "--rules", &rules, "--new-rules", &reversed])["flipped"], 5);
}

#[test]
fn the_bundled_fight_says_what_it_does_not_read() {
    let scratch = Scratch::new();
    let sheet = "name,type,hp,atk,def,speed\na,fire,9,7,4,80\nb,grass,8,6,5,20";
    let (old, new) = (
        scratch.file("old.csv", sheet),
        scratch.file("new.csv", sheet.replace("7,4,80", "8,4,10")),
    );
    let run = ludolog(&["diff", &old, &new]);
    assert!(run.stderr.contains("does not read `speed`, which changed"), "{}", run.stderr);
    assert!(run.ok().starts_with("Stats changed: 2\n"));
    assert!(
        ludolog(&["tune", "a", "--stat", "speed", "--facts", &old])
            .fails(1)
            .contains("does not read `speed`")
    );
}

#[test]
fn a_patch_that_loses_the_chart_says_so() {
    let (scratch, game) = (Scratch::new(), repo("examples/data/creatures").display().to_string());
    let tune = |file: &str| {
        ludolog(&["tune", "Aurorix", "--stat", "hp", "--facts", &game, "-o", &scratch.path(file)])
    };
    assert!(tune("p.csv").stderr.contains("does not hold the type chart"));
    assert!(!tune("p.ron").stderr.contains("does not hold"));
    assert_eq!(
        json(&["diff", &game, &scratch.path("p.ron")])["changes"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn goals_see_every_column_and_typings_are_ranked() {
    let goal = "stat(alakazam, sp_atk, A), stat(alakazam, speed, S), tag(alakazam, type, T)";
    assert_eq!(
        json(&["query", goal, "--facts", "national"]),
        json!([{"A": 135, "S": 120, "T": "psychic"}])
    );
    let typings = json(&["types", "rank", "--by", "defense"]);
    let steel =
        typings.as_array().unwrap().iter().find(|row| row["typing"] == "steel/fairy").unwrap();
    assert_eq!(
        [&steel["resists"], &steel["immune"], &steel["weak"], &steel["score"]],
        [11, 2, 2, 9]
    );
    assert_eq!(typings.as_array().unwrap().len(), 171);
}

#[test]
fn check_takes_the_roster_of_another_game_but_not_faulty_species_or_charts() {
    let scratch = Scratch::new();
    for (text, summary) in [
        ("name\nimp\nogre", "2 entrants with only names"),
        ("Ship,Hull,Top Speed\nWasp,3,9", "1 entrant with the columns hull, top_speed"),
    ] {
        let file = scratch.file("a.csv", text);
        assert!(ludolog(&["check", &file]).ok().contains(summary));
        assert!(ludolog(&["check", "--facts", &file]).ok().contains(summary));
        ludolog(&["check", &file, "--as", "facts"]).fails(1);
    }
    let species = scratch.file("b.csv", "name,type,hp,attack\nimp,fire,1,2");
    assert!(ludolog(&["check", &species]).fails(1).contains("--as roster"));
    ludolog(&["check", &species, "--as", "roster"]).ok();
    ludolog(&["check", &scratch.file("c.csv", "x,fire,ice\nfire,1,much\nice,1,1")]).fails(1);
    ludolog(&["check", &scratch.file("d.csv", "name\nimp\nimp")]).fails(1);
}
