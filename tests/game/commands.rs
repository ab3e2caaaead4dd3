//! `ludolog game`: its formats, files and exit codes. The manual shows the text.

use crate::common::{Scratch, ludolog, program, repo, run, shell};
use crate::{ENDLESS, NIM};
use serde_json::{Value, json};

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| panic!("{text}"))
}

#[test]
fn explore_prints_json_and_exits_with_what_stopped_it() {
    let scratch = Scratch::new();
    let explore = |rules: &str, most| {
        let file = scratch.file("game.dl", rules);
        let run = ludolog(&["game", "explore", &file, "--format", "json", "--max-positions", most]);
        (run.code, parsed(&run.stdout))
    };
    let take = |heap, count| json!({"functor": "take", "args": [heap, count]});
    let known = json!({
        "positions": 36, "endings": 2, "dead_ends": 0, "depth": 3, "complete": true,
        "goal": {"play": [{"ann": take("a", 3)}, {"bob": take("b", 4)}], "length": 2, "ways": 2},
        "stuck": {"positions": 0, "play": null}, "violation": null, "unused": [],
    });
    assert_eq!(explore(NIM, "99"), (Some(0), known));

    let (code, found) = explore(ENDLESS, "9");
    assert_eq!((code, &found["complete"], &found["stuck"]), (Some(3), &json!(false), &Value::Null));
    let (code, found) = explore(&format!("{ENDLESS} :- never gold[n](4)."), "9");
    assert_eq!((code, found["violation"]["play"].as_array().map(Vec::len)), (Some(1), Some(2)));
    assert!(found["violation"]["message"].as_str().unwrap().contains("this must never hold"));
}

#[test]
fn check_knows_that_a_game_is_given_its_moves() {
    let scratch = Scratch::new();
    let warnings = |rules: &str| {
        let run = ludolog(&["check", &scratch.file("game.dl", rules), "--format", "json"]);
        parsed(&run.stdout)["diagnostics"].to_string()
    };
    assert_eq!(warnings(NIM), "[]");
    let misnamed = warnings(&format!("{NIM} chance[n](die, 6) :- over[n]."));
    assert!(misnamed.contains("chance/3") && !misnamed.contains("does"), "{misnamed}");
    assert!(warnings("moved[n](Who) :- does[n](Who, _).").contains("does"));
}

#[test]
fn explore_follows_plays_for_only_so_many_ticks() {
    let scratch = Scratch::new();
    let nim = scratch.file("nim.dl", NIM);
    for engine in ["rules", "circuit"] {
        let explore = |ticks, format| {
            let options = ["--ticks", ticks, "--engine", engine, "--format", format];
            ludolog(&[&["game", "explore", &nim], &options[..]].concat()).ok()
        };
        // Either heap can be lowered to any size, and it takes two moves to empty both.
        let start = "8 positions, 0 endings, 0 dead ends, depth 1 so far";
        let text = format!("{start}\nThe goal cannot be reached within 1 tick.\n");
        assert_eq!(explore("1", "text"), text);
        let two = parsed(&explore("2", "json"));
        assert_eq!(two["goal"]["play"].as_array().map(Vec::len), Some(2));
        assert_eq!((&two["complete"], &two["stuck"]), (&json!(false), &Value::Null));
        let all = parsed(&explore("4", "json"));
        assert_eq!((&all["complete"], &all["positions"]), (&json!(true), &json!(36)));
    }
}

#[test]
fn the_first_line_of_a_play_replays_it() {
    let scratch = Scratch::new();
    scratch.file(
        "my game.dl",
        format!("{ENDLESS} :- never gold[n](G), cap(C), G > C, random(n, 3, 0)."),
    );
    scratch.file("tables/cap.csv", "most\n5\n");
    let replay = "eval \"$(sed -n '1s/.*replay: //p' $play)\"";
    let options = "'my game.dl' --input tables --header --seed 4";
    for script in [
        format!("ludolog game explore {options} -o out >log 2>&1; play=out/violation.dl; {replay}"),
        format!("ludolog game simulate {options} >play.dl 2>log; play=play.dl; {replay}"),
    ] {
        let run = shell(&scratch.path(""), &script);
        assert!(run.code == Some(1) && run.stdout.contains("this must never hold"), "{run:?}");
    }
}

#[test]
fn plays_of_an_earlier_run_go_but_no_other_file_does() {
    let scratch = Scratch::new();
    let (out, own) = (scratch.path("out"), scratch.file("out/stuck.dl", "mine."));
    let broken = scratch.file("broken.dl", format!("{NIM} :- never heap[n](a, 0)."));
    ludolog(&["game", "explore", &broken, "-o", &out]).fails(1);
    assert!(std::path::Path::new(&scratch.path("out/violation.dl")).exists());
    ludolog(&["game", "explore", &scratch.file("nim.dl", NIM), "-o", &out]).ok();
    assert!(!std::path::Path::new(&scratch.path("out/violation.dl")).exists());
    assert_eq!(std::fs::read_to_string(own).unwrap(), "mine.");

    let input = scratch.file("out/goal.dl", NIM);
    assert!(
        ludolog(&["game", "explore", &input, "-o", &out]).fails(2).contains("will not write over")
    );
    assert_eq!(std::fs::read_to_string(input).unwrap(), NIM);
}

#[test]
fn simulate_has_a_row_for_each_value() {
    let scratch = Scratch::new();
    let file = scratch.file("nim.dl", NIM);
    let args = ["game", "simulate", &file, "--plays", "30", "--format", "json"];
    let one = parsed(&ludolog(&args).ok());
    let keys = Vec::from_iter(one.as_object().unwrap().keys());
    assert_eq!(
        keys,
        ["plays", "unfinished", "draws", "length", "engine", "players", "edges", "unseen"]
    );
    let mut rows = parsed(&ludolog(&[&args[..], &["--vary", "heap(a, 2..3)"]].concat()).ok());
    assert_eq!(rows[1].as_object_mut().unwrap().shift_remove("value"), Some(json!(3)));
    assert!(rows[1] == one && rows[0]["players"] != one["players"]);

    for wrong in [["--player", "ann=clever"], ["-o", "report.csv"], ["--plays", "0"]] {
        ludolog(&[&args[..3], &wrong].concat()).fails(2);
    }
    assert!(
        ludolog(&[&args[..], &["--player", "anne=random"]].concat()).fails(1).contains("`ann`")
    );
}

#[test]
fn play_takes_numbers_moves_and_commands() {
    let scratch = Scratch::new();
    let (rules, saved) = (repo("examples/games/tictactoe.dl"), scratch.path("saved.dl"));
    let input = format!(
        "undo\n1\n99\nat(1, 1)\n(at 3 3)\nundo\nAT 2 1\nat(1,2)\n\nwhy (\nat 2 2\n1\nsave {saved}\n"
    );
    let run = run(program().args(["game", "play", "--as", "x", "--as", "o"]).arg(rules), &input);
    assert!(run.stderr.starts_with("<goal>:1:1: error"), "{}", run.stderr);
    let mut text = &*run.ok();
    for expected in [
        "nothing to take back",
        "1. x: at(1, 1)",
        "numbered from 1 to 8",
        "stops at !mark[1](1, 1, _)",
        "2. o: at(3, 3)",
        "Back at tick 1.",
        "2. o: at(2, 1)",
        "  1 x o .\n  2 x o .\n  3 x . .\nThe game is over: x scores 1.",
    ] {
        text = &text[text.find(expected).unwrap_or_else(|| panic!("{expected} in {text}"))..];
    }
    assert!(std::fs::read_to_string(saved).unwrap().contains("does[5](x, at(1, 3)).\n% Checksum "));
}

#[test]
fn ctrl_c_prints_the_partial_result() {
    use nix::sys::signal::{Signal, kill};
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    let scratch = Scratch::new();
    let file = scratch.file("game.dl", format!("{ENDLESS} over[n] :- gold[n](1). other(3-1)."));
    for verb in [&["explore"][..], &["simulate", "--plays", "1000000000", "--ticks", "9"]] {
        let mut command = program();
        command.arg("game").args(verb).args([&file, "--format", "json"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The warning about `3-1` comes once the program listens for the signal.
        let mut errors = BufReader::new(child.stderr.take().unwrap());
        errors.read_line(&mut String::new()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(100));
        kill(nix::unistd::Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
        let output = child.wait_with_output().unwrap();
        let found = parsed(&String::from_utf8(output.stdout).unwrap());
        assert!(found["complete"] == false || found["plays"].as_u64() < Some(1_000_000_000));
        assert_eq!(output.status.code(), Some(130));
    }
}

#[test]
fn a_play_replaces_no_file_but_a_play() {
    let scratch = Scratch::new();
    let (rules, out) = (scratch.file("nim.dl", NIM), scratch.path("out"));
    let explore = || ludolog(&["game", "explore", &rules, "-o", &out]);
    explore().ok();
    explore().ok();
    let goal = scratch.path("out/goal.dl");
    let play = std::fs::read(&goal).unwrap();
    let save = || run(program().args(["game", "play", &rules]), &format!("1\nsave {goal}\n"));
    assert!(save().ok().contains("Saved"));
    let edited = |from, to| String::from_utf8_lossy(&play).replacen(from, to, 1).into_bytes();
    for own in [
        b"goal(crown).".to_vec(),
        [&play[..], b"% Mine.\n"].concat(),
        b"\xff".to_vec(),
        edited(").\n", "). % Mine.\n"),
        edited(").\n", ").\ndoes[n](ann, rest) :- over[n].\n"),
        edited("take(a", "take(b"),
        edited("--ticks", "--lenient --ticks"),
    ] {
        std::fs::write(&goal, &own).unwrap();
        let refused = explore();
        assert!(refused.code == Some(2) && refused.stdout.contains("The goal is reached"));
        for run in [refused, save()] {
            assert!(run.stderr.contains("will not write over"), "{run:?}");
        }
        assert_eq!(std::fs::read(&goal).unwrap(), own);
    }
}

#[test]
fn play_rolls_new_dice_unless_it_has_a_seed_and_what_it_saves_replays() {
    let scratch = Scratch::new();
    scratch.file("units.csv", "name,luck\nimp,1000000\n");
    scratch.file(
        "dice.dl",
        "legal[0](you, go). legal[0](you, run). chance[0](die, F, 1) :- between(1, 99, F).
        over[n] :- does[n](_, _).
        score[n](you, R * F) :- does[n](die, F), stat(imp, luck, L), random(n, L, R).",
    );
    let play = |seed: &str| {
        let script = format!(
            "printf 'go\\nsave play.dl\\n' | ludolog game play dice.dl --facts units.csv {seed}"
        );
        shell(&scratch.path(""), &script).ok()
    };
    let first = play("");
    assert_ne!(first, play(""));
    assert_eq!(first, play(first.split('`').nth(1).unwrap()));
    let score = first.split("you scores ").nth(1).unwrap().split('.').next().unwrap();
    let replay = shell(&scratch.path(""), "eval \"$(sed -n '1s/.*replay: //p' play.dl)\"").ok();
    assert!(replay.contains(&format!("you, {score})")), "{score} in {replay}");
}

#[test]
fn play_takes_no_move_for_a_command_and_says_nothing_of_circuits() {
    let scratch = Scratch::new();
    let rules = scratch.file(
        "walk.dl",
        "legal[1](you, M) :- member(M, [u, q, exit, undo]).  legal[n](you, M) :- n > 0, member(M, [l, r]).
        chance[0](die, 1, 1).  over[n] :- does[n](_, _), random(n, 9, 9).",
    );
    let input = "r\nu\nq\nexit\nundo\n:undo\n";
    let run = run(program().args(["game", "play", &rules, "--as", "you"]), input);
    assert_eq!(run.stderr, "");
    let text = run.ok();
    assert_eq!([text.matches("is not legal now").count(), text.matches("Back at").count()], [4, 1]);
}

#[test]
fn shares_are_of_all_plays_and_only_all_of_them_are_a_hundred_percent() {
    let scratch = Scratch::new();
    let rules = "odds(1).  chance[0](die, ends, W) :- odds(W).  chance[0](die, stalls, 1).
        over[n] :- does[n](die, ends).  score[n](you, 1).";
    let args = ["game", "simulate", &scratch.file("game.dl", rules), "--plays=20000"];
    let text = ludolog(&[&args[..], &["--vary=odds([1, 4000])"]].concat()).ok();
    for (line, near) in text.lines().skip(1).zip([45.0..55.0, 99.95..100.0]) {
        let shares = line.split(' ').filter_map(|word| word.strip_suffix('%')?.parse().ok());
        let [unfinished, _, won] = Vec::<f64>::from_iter(shares)[..] else { panic!("{text}") };
        assert!(near.contains(&won) && unfinished > 0.0 && unfinished + won < 100.1, "{text}");
    }
    assert!(text.ends_with("rarer than 1 in 6676 plays may not have come up.\n"), "{text}");
}

#[test]
fn play_takes_a_move_that_is_a_number_as_itself() {
    let scratch = Scratch::new();
    let rules = "legal[n](you, M) :- member(M, [2, 5.0, 10, pass]).  over[n] :- does[n](_, pass).";
    let args = ["game", "play", &scratch.file("bid.dl", rules)];
    let text = run(program().args(args), "2\n10\n1\n5\npass\n").ok();
    for part in ["1. you: 2\n", "2. you: 10\n", "1 is not legal", "3. you: 5.0\n", "4. you: pass"] {
        assert!(text.contains(part) && !text.contains("1) 2"), "{part} in {text}");
    }
}

#[test]
fn a_policy_survives_its_file_whatever_its_facts_hold() {
    let scratch = Scratch::new();
    let rules = ":- state at(-> place).  :- state seen(mark).  at[0](-3).  seen[0](1).  seen[0](234).
        way(-3, '=up', 0.5).  way(0.5, 'A b', '@').  way('@', -1, [x, 'it''s']).  way([x, 'it''s'], <1, 2>, end).
        legal[n]('Me=I', M) :- at[n](P), (way(P, M, _) ; M = wait).
        at[n](To) :- does[n](_, M), at[n-1](P), way(P, M, To).  !seen[n](X) :- at[n]('@'), seen[n-1](X).
        over[n] :- at[n](end).  score[n]('Me=I', 1) :- over[n].";
    let file = scratch.file("game.dl", rules);
    for name in ["best.csv", "best=.tsv", "best.txt"] {
        let path = scratch.path(name);
        ludolog(&["game", "solve", &file, "--policy", &path]).ok();
        let seat = format!("'Me=I'=policy:{path}");
        let run = ludolog(&["game", "simulate", &file, "--player", &seat, "--format", "json"]);
        assert_eq!(parsed(&run.ok())["length"], json!({"mean": 4.0, "min": 4, "max": 4}), "{name}");
    }
    let refusal =
        ludolog(&["game", "solve", &file, "--policy", &scratch.path("best.json")]).fails(2);
    assert!(refusal.contains("a policy is a table"), "{refusal}");
    assert!(ludolog(&["game", "solve", &file, "--policy", &file]).fails(2).contains("game.dl"));
}

#[test]
fn a_value_that_reaches_a_limit_leaves_the_others_their_rows() {
    let scratch = Scratch::new();
    let file = scratch.file("nim.dl", NIM);
    let varied = |verb, more: &[&str]| {
        let args = ["game", verb, &file, "--vary", "heap(b, [3, 90, 4])", "--max-positions", "40"];
        let run = ludolog(&[&args[..], more, &["--format", "json"]].concat());
        assert!(run.code == Some(3) && run.stderr.contains("with `heap(b, 90)`"), "{}", run.stderr);
        parsed(&run.stdout)
    };
    let explored = varied("explore", &[]);
    let known =
        [(3, true), (90, false), (4, true)].map(|(value, complete)| json!([value, complete]));
    assert_eq!([0, 1, 2].map(|at| json!([explored[at]["value"], explored[at]["complete"]])), known);
    let solved = varied("solve", &["--player", "bob=random"]);
    assert!(solved[1]["failure"].is_string() && solved[1]["values"].is_null(), "{solved}");
    assert_eq!(solved[2]["values"]["ann"], 1.0);
}

#[test]
fn play_sets_words_as_a_table_with_rulers_only_if_a_move_has_a_number() {
    let scratch = Scratch::new();
    let shown = |moves: &str| {
        let rules = format!(
            ":- hidden.  chance[0](die, 2, 1).  legal[1](you, M) :- member(M, {moves}).  sees[n](you, M) :- does[n](you, M).
            show[n](you, 0, 0, 'a label').  show[n](you, 0, 1, hand).  show[n](you, 1, 1, ace)."
        );
        let file = scratch.file("board.dl", rules);
        let out = run(program().args(["game", "play", &file, "--as", "you"]), "quit\n").ok();
        out.lines().skip(1).take_while(|line| !line.contains("1)")).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(shown("[a, b]"), "  a label\n  hand     ace");
    assert_eq!(shown("[at(0), at(7)]"), "     0        1\n  0  a label\n  1  hand     ace");
}

#[test]
fn one_call_loads_a_game_with_its_table() {
    let game = ludolog::game::load(repo("examples/games/cards/rules.dl")).unwrap();
    assert_eq!(game.start().unwrap().choices()[0].options.len(), 20);
}

/// One move, which scores the sum of a fact, the start of a state and a roster's cell.
const PRIZES: &str = "
    :- state gold(who -> coins).  gold[0](you, 10).  bonus([a, b], 1).  legal[0](you, go).
    over[n] :- does[n](you, go).
    score[n](you, B + G + K) :- over[n], bonus(_, B), gold[n](you, G), stat(imp, power, K).
    :- facts('cards.csv').  :- never score[n](you, 999).";

fn prizes() -> Scratch {
    let scratch = Scratch::new();
    scratch.file("game.dl", PRIZES);
    scratch.file("cards.csv", "name,power\nimp,100\n");
    scratch
}

#[test]
fn a_play_of_a_varied_game_replays_that_game() {
    let scratch = prizes();
    let sh = |script: &str| shell(&scratch.path(""), script);
    let vary =
        "--vary 'bonus([a, b], 2..3)' --vary 'gold(you, [20])' --vary 'stat(imp, power, [300])'";
    sh(&format!("ludolog game simulate game.dl --plays 2 {vary} --keep k")).ok();
    let own_line = "sh -c \"$(sed -n '1s/.*: //p' k/run-2-longest.dl) --print score\"";
    for script in [
        own_line,
        "ludolog run game.dl k/run-2-longest.dl --ticks 2 --print score",
        "ludolog why 'score[1](you, S)' --rules game.dl --rules k/run-2-longest.dl",
        "ludolog query 'score[1](you, S)' --rules game.dl --rules k/run-2-longest.dl",
    ] {
        let text = sh(script).ok();
        assert!(text.contains("323"), "{script}\n{text}");
    }
    let other = "ludolog run game.dl k/run-2-longest.dl --ticks 2 --vary 'gold(you, [50])'";
    assert!(sh(other).ok().contains("score(you, 353)"));
    assert!(sh("ludolog repl game.dl k/run-2-longest.dl").stdout.contains("the REPL cannot"));
    sh("echo ':- expect score[1](you, 323).' >> k/run-2-longest.dl; ludolog test k").ok();

    let played = sh(
        "printf 'go\\nsave p.dl\\n' | ludolog game play game.dl --as you --vary 'gold(you, [40])'",
    );
    assert!(played.ok().contains("you scores 141"));
    sh("echo ':- expect score[1](you, 141).' >> p.dl; ludolog test p.dl").ok();
    sh("printf \":- include('game.dl').\\n:- include('p.dl').\" > both.dl").ok();
    assert!(sh("ludolog run both.dl --ticks 2").ok().contains("score(you, 141)"));

    sh("ludolog game simulate game.dl --vary 'gold(you, [0, 898])' 2>/dev/null > play.dl").fails(1);
    sh("ludolog run game.dl play.dl --ticks 2").fails(1);
    let several = sh("ludolog run game.dl --vary 'gold(you, 1..2)'");
    assert_eq!((several.code, several.stdout.contains("write `gold(you, [1])`")), (Some(2), true));
}

#[test]
fn play_prints_the_play_that_breaks_a_declaration() {
    let scratch = prizes();
    let script =
        "echo go | ludolog game play game.dl --as you --vary 'gold(you, [898])' 2>/dev/null";
    let run = shell(&scratch.path(""), script);
    let play = "% To replay: ludolog run game.dl play.dl --ticks 2 --vary 'gold(you, [898])'\ndoes[1](you, go).\n";
    assert_eq!((run.code, run.stdout.contains(play)), (Some(1), true), "{}", run.stdout);
}

#[test]
fn keep_removes_the_plays_of_runs_that_are_no_more() {
    let scratch = prizes();
    let keep = |vary: &str| {
        let script = format!("ludolog game simulate game.dl {vary} --keep k >/dev/null; echo k/*");
        shell(&scratch.path(""), &script).ok().replace("k/", "")
    };
    assert_eq!(keep(""), "longest.dl shortest.dl\n");
    keep("--vary 'gold(you, 1..3)' --replay 1");
    shell(&scratch.path(""), "echo '% mine' >> k/run-3-longest.dl").ok();
    assert_eq!(
        keep("--vary 'gold(you, [1])'"),
        "run-1-longest.dl run-1-play-1.dl run-1-shortest.dl run-2-play-1.dl run-3-longest.dl run-3-play-1.dl\n"
    );
}

#[test]
fn a_mistake_in_a_varied_fact_is_shown_as_it_was_typed() {
    let scratch = prizes();
    let error = |fact: &str| {
        shell(&scratch.path(""), &format!("ludolog game simulate game.dl --vary '{fact}'")).stdout
    };
    let text = error("gold(you, coin: 0..2)");
    assert!(text.contains("| gold(you, coin: 0..2)\n") && text.contains("`coins`"), "{text}");
    scratch.file("game.dl", format!("{PRIZES}  :- relation bonsu(a, b)."));
    assert!(error("bonus(size: 0..2)").contains("with `:- relation bonus(…).`"));
}

#[test]
fn tune_and_solve_claim_only_what_they_have_shown() {
    let scratch = Scratch::new();
    scratch.file(
        "rare.dl",
        "odds(1).  chance[0](die, hit, W) :- odds(W).  chance[0](die, miss, 100000000).
         legal[0](a, go).  over[1].  score[n](a, 1000000000) :- does[n](die, hit).",
    );
    scratch.file(
        "both.dl",
        ":- hidden.  sees[0](P, table) :- member(P, [a, b]).
         legal[0](P, K) :- member(P, [a, b]), between(0, 1, K).  over[1].
         score[n](a, A - B) :- does[n](a, A), does[n](b, B).  score[n](b, 0 - S) :- does[n](a, A), does[n](b, B), S = A - B.",
    );
    let game = |words: &str| shell(&scratch.path(""), &format!("ludolog game {words}")).ok();
    let text = game("tune rare.dl --vary 'odds([1, 9])' --for a --plays 200");
    assert!(text.contains("No effect of `odds` shows") && text.contains("rare outcome"), "{text}");
    assert!(game("solve both.dl --player b=random").contains("no free player can gain"));
    let fixed = game("solve both.dl --player random --format json");
    assert!(fixed.contains(r#""values":{"a":0.0,"b":0.0}"#), "{fixed}");
    assert!(!fixed.contains("exploitability") && !fixed.contains("views"), "{fixed}");
}
