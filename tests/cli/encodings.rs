//! Every command reads UTF-8, and another encoding only when it is told to.

use crate::common::{Scratch, shell};

const SPECIES: &[u8] =
    b"name,type,hp,attack,defense\nZo\xe9,\xe9clair,9,9,9\nBes,\xe9clair,5,5,5\n";
const CHART: &[u8] = b"attack,\xe9clair,eau\n\xe9clair,1,2\neau,0.5,1\n";

#[test]
fn each_reader_refuses_other_bytes_and_takes_the_label() {
    let scratch = Scratch::new();
    let files: [(_, &[u8]); 11] = [
        ("main.dl", b":- include('part.dl')."),
        ("part.dl", b"p('Zo\xe9')."),
        ("game.kif", b"(role zo\xe9) (legal zo\xe9 go) (<= terminal (true e)) (next e)"),
        ("tables/t.csv", b"Zo\xe9,1"),
        ("t.json", b"[{\"name\":\"Zo\xe9\",\"power\":1}]"),
        ("game/species.csv", SPECIES),
        ("game/chart.csv", CHART),
        ("results.csv", b"a,b,share\nZo\xe9,Bes,0.75"),
        ("model.lp", b"/* \xe9 */ max: x; x <= 47;"),
        ("room.pl", b"% \xe9\ngrid_size(3, 1). player(pos(0, 0)). enemy('Zo\xe9', pos(2, 0))."),
        ("maze.txt", b"f\xa0dl"),
    ];
    files.iter().for_each(|(name, bytes)| _ = scratch.file(name, bytes));
    let cases = [
        ("query 'p(X)' --rules main.dl", "part.dl:1:6", "Zoé"),
        ("repl main.dl", "part.dl:1:6", ""),
        ("game explore game.kif", "game.kif:1:9", "zoé"),
        ("query 't(X, _)' --input tables", "t.csv:1:3", "Zoé"),
        ("query 't(X, _)' --input t.json", "t.json:1:13", "Zoé"),
        ("rank --facts game", ".csv:", "Zoé"),
        ("rank --facts game/species.csv", "species.csv:2:3", "Zoé"),
        ("types top attack 1 --chart game/chart.csv", "chart.csv:1:8", "éclair"),
        ("check game/chart.csv", "chart.csv:1:8", "a chart"),
        ("rank --matchups results.csv", "results.csv:2:3", "Zoé"),
        ("lp - < model.lp", "<stdin>:1:4", "47"),
        ("chase room.pl", "room.pl:1:3", "Zoé"),
        ("check maze.txt --as maze", "maze.txt:1:2", "a maze"),
    ];
    for (command, place, answer) in cases {
        let run = |more| shell(&scratch.path(""), &format!("ludolog {command} {more}"));
        let (refused, told) = (run(""), run("--encoding windows-1252"));
        let is_clear =
            refused.stdout.contains(place) && refused.stdout.contains("`--encoding LABEL`");
        assert!(refused.code == Some(1) && is_clear, "{command}: {refused:?}");
        assert!(told.code == Some(0) && told.stdout.contains(answer), "{command}: {told:?}");
    }
    assert_eq!(shell(".", "ludolog check --encoding ansi").code, Some(2));
}

#[test]
fn a_chart_that_is_known_by_its_header_is_not_passed_over_in_silence() {
    let scratch = Scratch::new();
    scratch.file("units.csv", "name,type,hp,attack,defense\nZo,fire,9,9,9\nBes,water,5,5,5\n");
    scratch
        .file("odds.csv", b"attack\xe9,fire,water,grass\nfire,1,2,1\nwater,0.5,1,2\ngrass,1,1,1\n");
    let printed = shell(&scratch.path(""), "ludolog rank --facts units.csv").stdout;
    assert!(printed.contains("odds.csv:1:7: this is not UTF-8"), "{printed}");
    assert!(printed.contains("`--encoding LABEL`"), "{printed}");
}
