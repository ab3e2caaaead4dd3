//! The `types` commands, as a script sees them.

use crate::common::{Run, Scratch, ludolog};

fn types(line: &str) -> Run {
    ludolog(&["types"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

#[test]
fn json_has_the_promised_shapes() {
    let cases = [
        (
            "solve solid-defense --chart gen2",
            r#"{"status":"optimal","size":2,"solutions":[{"ghost":1,"dark":1}]}"#,
        ),
        ("solve worst-defense --chart gen1", r#"{"status":"infeasible","conflict":["normal"]}"#),
        (
            "solve solid-defense --all --chart gen1",
            r#"{"status":"optimal","size":2,"solutions":[{"normal":1,"ghost":1},{"psychic":1,"ghost":1}]}"#,
        ),
        (
            "top defense 3 --chart gen1",
            r#"{"score":"153/16","solutions":[{"psychic":1,"ghost":2}]}"#,
        ),
        ("profile steel --chart gen6", r#"{"normal":"1/2","fire":"2","water":"1","#),
        ("profile normal*2 --attack --inverse --chart gen6", r#"{"normal":"1","#),
    ];
    for (line, start) in cases {
        let printed = types(&format!("{line} --format json")).ok();
        assert!(printed.starts_with(start), "{line}: {printed}");
        serde_json::from_str::<serde_json::Value>(&printed).unwrap();
    }
}

#[test]
fn a_long_list_is_streamed_as_valid_json() {
    let printed = types("solve defense --size 5 --all --chart gen1 --format json").ok();
    let answer: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(answer["status"], "optimal");
    // The multisets of 5 from 15.
    assert_eq!(answer["solutions"].as_array().unwrap().len(), 11_628);
}

#[test]
fn own_questions_take_every_option() {
    let line = "solve defense --bound ground=0 --bound fire<1 --require ghost --ban water,rock,fire \
                --distinct --min-size 2 --all --chart gen1";
    // Only flying is immune to ground, and only dragon is left to resist fire.
    assert_eq!(types(line).ok(), "optimal: size 3\n  flying+ghost+dragon\n");
    // Ice is strong against both of those.
    let refusal = types(&format!("{line} --every <=2 --max-size 3")).ok();
    let sentence = "infeasible: no allowed combination takes less than 1 from fire, \
                    at most 2 from ice, and exactly 0 from ground at once\n";
    assert!(refusal.starts_with(sentence), "{refusal}");
}

#[test]
fn a_limit_has_its_status_and_exit_code() {
    let run = types("solve best-defense --chart gen6 --time-limit 0 --format json");
    assert_eq!(run.stdout, "{\"status\":\"limit\"}\n");
    assert!(run.fails(3).contains("--time-limit"));
}

#[test]
fn every_unknown_name_is_reported_with_the_nearest() {
    let error =
        types("solve best-defense --ban watr --require stel --every half --chart gen6").fails(1);
    for part in ["`water`", "`steel`", "`half` is not a bound"] {
        assert!(error.contains(part), "{error}");
    }
    assert!(types("solve best-defence").fails(1).contains("did you mean `best-defense`"));
    assert!(types("profile fire --chart gen7").fails(1).contains("gen1, gen2, gen6"));
    assert!(types("top attack 16 --distinct --chart gen1").fails(1).contains("only 15"));
}

#[test]
fn tables_are_taken_exactly_and_their_mistakes_are_placed() {
    let scratch = Scratch::new();
    let profile = |table: &str| {
        let path = scratch.file("chart.csv", table);
        ludolog(&["types", "profile", "a", "b", "--format", "json", "--chart", &path])
    };
    assert_eq!(profile(",a,b\na,0.625,1.6\nb,0.1,3\n").ok(), "{\"a\":\"1\",\"b\":\"3/10\"}\n");
    let mistakes = [
        (",a,b\na,1,1\nb,1\n", "chart.csv:3:"),
        (",a,b\na,1,1\n", "chart.csv:1:"),
        (",a,b\na,1,-2\nb,1,1\n", "chart.csv:2:5:"),
        (",a,b\na,1,1\nc,1,1\n", "chart.csv:3:1:"),
    ];
    for (table, place) in mistakes {
        let error = profile(table).fails(1);
        assert!(error.contains(place), "{error}");
    }
}
