//! `fight`, `tournament`, `best`, `team` and `rank`. Their text output is tested by the manual.

use crate::{ludolog, on_small_game};
use serde_json::{Value, json};

fn parsed(text: String) -> Value {
    serde_json::from_str(&text).expect("valid JSON")
}

fn column(text: String, name: &str) -> Value {
    parsed(text).as_array().expect("rows").iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_fight_reports_each_round() {
    let fight = parsed(ludolog("fight Pikachu:15 ekans:12 --format json").ok());
    assert_eq!((&fight["winner"], &fight["rounds"]), (&json!("pikachu"), &json!(6)));
    assert_eq!(fight["log"][0], json!({"round": 0, "hp": [65.0, 59.0]}));
    assert_eq!(fight["log"][6], json!({"round": 6, "hp": [11.872727272727257, -3.25]}));
    assert_eq!(fight["sides"][0]["damage"], json!(10.375));
    assert!(ludolog("fight pikachu:18 pikachu:18").ok().ends_with("a draw after 11 rounds\n"));
}

#[test]
fn a_long_fight_shows_its_start_and_its_end() {
    let line = "fight meowth:1000000000 meowth:0 --format csv --rounds 0";
    assert_eq!(ludolog(line).ok().lines().count(), 2);
    let immune = "Type: Null:1000000000";
    let log = on_small_game(&["fight", immune, immune, "--rounds", "3", "--format", "csv"]).ok();
    let start = "round,hp1,hp2\n0,2000000050.0,2000000050.0\n1,2000000049.0,2000000049.0\n";
    assert_eq!(log, format!("{start}2000000049,1.0,1.0\n2000000050,0.0,0.0\n"));
}

#[test]
fn unequal_teams_need_shortest() {
    let error = on_small_game(&["tournament", "ann", "bob"]).fails(1);
    assert!(error.contains("`ann` has 2 and `bob` has 1") && error.contains("--shortest"));
    for (first, second) in [("ann", "bob"), ("bob", "ann")] {
        let bouts = on_small_game(&["tournament", first, second, "--shortest", "--format", "json"]);
        assert_eq!(column(bouts.ok(), "winner"), json!([first]), "the first takes a draw");
    }
}

#[test]
fn best_and_team_give_the_known_picks() {
    let best = ludolog("best charizard:42 charmander:4 --format json").ok();
    assert_eq!(column(best, "hp"), json!([144.17441860465118, 123.99999999999997]));
    let team = ludolog("team team_rocket --format json").ok();
    assert_eq!(column(team, "best"), json!(["wigglytuff", "golem", "zapdos", "golem"]));
    let line = "team --like fire,water,electric --dislike psychic,dragon --by d --count 3";
    let team = ludolog(&format!("{line} --format json")).ok();
    assert_eq!(column(team, "pokemon"), json!(["cloyster", "blastoise", "gyarados"]));
}

#[test]
fn rank_counts_the_dumped_fights_on_any_thread_count() {
    let fights = ludolog("dump pokemon_fight --levels 7..9").ok();
    let ranks = ludolog("rank --levels 7..9 --format csv --threads 1").ok();
    assert_eq!(ranks, ludolog("rank --levels 7..9 --format csv --threads 3").ok());
    let fights: Vec<Vec<_>> = fights.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(ranks.lines().next(), Some("pokemon,wins,losses,draws"));
    assert_eq!(ranks.lines().count(), 71);
    for row in ranks.lines().skip(1) {
        let name = row.split(',').next().unwrap();
        let own = fights.iter().filter(|fight| fight[0] == name && fight[2] != name);
        let leads = own.map(|f| f[4].parse::<f64>().unwrap() - f[5].parse::<f64>().unwrap());
        let count = |test: fn(&f64) -> bool| leads.clone().filter(test).count();
        let record = [count(|l| *l > 0.0), count(|l| *l < 0.0), count(|l| *l == 0.0)];
        assert_eq!(row, format!("{name},{},{},{}", record[0], record[1], record[2]));
    }
}

#[test]
fn a_pool_member_does_not_fight_itself() {
    let ranks = on_small_game(&["rank", "--against", "egg,EGG", "--format", "json"]).ok();
    assert_eq!(parsed(ranks)[2], json!({"pokemon": "egg", "wins": 0, "losses": 0, "draws": 0}));
}

#[test]
fn mistakes_are_all_reported_with_their_exit_code() {
    let error = ludolog("fight pikchu:1 ekans:-3").fails(1);
    assert!(error.contains("did you mean `pikachu`?") && error.contains("`-3` is not a level"));
    assert!(ludolog("team --like fyre").fails(1).contains("did you mean `fire`?"));
    assert!(ludolog("tournament ash mysty").fails(1).contains("did you mean `misty`?"));
    assert!(ludolog("rank --levels 9..3").fails(2).contains("3..9"));
    assert!(ludolog("rank --format svg").fails(2).contains("cannot write svg"));
    for line in ["best onix:1000000001", "rank --levels 1..99999999999999999999999"] {
        assert!(ludolog(line).fails(3).contains("the limit on levels, 1000000000"));
    }
}
