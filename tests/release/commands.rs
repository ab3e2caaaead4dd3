//! Replays the release's documented commands, on its own copies of their input files.
//!
//! `transcripts/PAGE.txt` runs in a folder that holds `inputs/all` and `inputs/PAGE`. Each `$` line
//! is followed by its standard output, and by `[exit N]` unless it succeeded. Text for people may
//! change, so such commands send it to `/dev/null` and are repeated with a machine format. A slow
//! command runs only in the latter, and with fewer plays and entrants.
//!
//! JSON may gain keys. A message or a sampled figure may change, so it is recorded as `"<text>"`,
//! `"<number>"` or `"<any>"`; and a list that ends in `"<more>"` may go on.

use crate::common::{Scratch, repo, shell};
use serde_json::Value;

/// Whether `now` holds all that `released` did. An object may have gained keys, unless it had none.
fn keeps(released: &Value, now: &Value) -> bool {
    match (released, now) {
        (Value::Object(old), Value::Object(new)) if !old.is_empty() => {
            let kept = new.iter().filter(|(key, _)| old.contains_key(*key));
            kept.clone().count() == old.len()
                && old.iter().zip(kept).all(|(old, new)| old.0 == new.0 && keeps(old.1, new.1))
        }
        (Value::Array(old), Value::Array(new)) => {
            let (old, fits) = match old.split_last() {
                Some((last, start)) if last == "<more>" => (start, start.len() <= new.len()),
                _ => (&old[..], old.len() == new.len()),
            };
            fits && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ if released == "<text>" => now.is_string(),
        _ if released == "<number>" => now.is_number(),
        _ if released == "<any>" => true,
        _ => released == now,
    }
}

fn agrees(released: &str, now: &str) -> bool {
    let same = |(old, new)| match [old, new].map(serde_json::from_str::<Value>) {
        [Ok(old @ (Value::Object(_) | Value::Array(_))), Ok(new)] => keeps(&old, &new),
        _ => old == new,
    };
    same((released, now))
        || (released.split('\n').count() == now.split('\n').count()
            && released.split('\n').zip(now.split('\n')).all(same))
}

fn replay(page: &str) {
    let (home, scratch) = (repo("tests/release"), Scratch::new());
    for inputs in ["all", page].map(|name| home.join("inputs").join(name)) {
        if inputs.exists() {
            let script = format!("cp -R . '{}'", scratch.path(""));
            shell(inputs.to_str().unwrap(), &script).ok();
        }
    }
    let transcript = std::fs::read_to_string(home.join(format!("transcripts/{page}.txt"))).unwrap();
    let lines: Vec<_> = transcript.split_inclusive('\n').collect();
    let mut broken = Vec::new();
    for entry in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
        let command = entry[0].strip_prefix("$ ").expect("an entry starts with its command");
        let script = format!("exec 2>/dev/null; {command}");
        let run = shell(&scratch.path(""), &script);
        let now = match run.code.expect("no command is killed") {
            0 => run.stdout,
            code => format!("{}[exit {code}]\n", run.stdout),
        };
        let released = entry[1..].concat();
        if !agrees(&released, &now) {
            broken.push(format!("$ {command}released:\n{released}now:\n{now}"));
        }
    }
    assert!(!lines.is_empty() && broken.is_empty(), "{}", broken.join("\n"));
}

macro_rules! pages {
    ($($page:ident)+) => {$(
        #[test]
        fn $page() {
            replay(stringify!($page));
        }
    )+};
}

pages!(readme actors balance battles calls circuits commands dungeons facts gdl grids hilltop);
pages!(language limits lp matchups own_game playtest state tables teams tutorial types);

#[test]
fn only_added_keys_are_forgiven() {
    let released = "{\"a\":[1,2.0],\"b\":{}}\nx,1\n";
    assert!(agrees(released, "{\"a\":[1,2.0],\"new\":0,\"b\":{}}\nx,1\n"));
    for (from, to) in [("2.0", "2"), ("2.0", "2.0,3"), ("\"a", "\"c"), ("{}", "[]"), ("x,", "x;")] {
        assert!(!agrees(released, &released.replace(from, to)), "{to}");
    }
    assert!(!agrees(released, "{\"b\":{},\"a\":[1,2.0]}\nx,1\n"));
    assert!(!agrees(released, &format!("{released}[exit 1]\n")));
}

#[test]
fn what_may_change_keeps_its_key_and_its_kind() {
    let released = r#"{"a":"<number>","b":["<text>","<more>"],"c":"<any>"}"#;
    let now = r#"{"a":0.5,"b":["x",1],"c":null}"#;
    assert!(agrees(released, now));
    for (from, to) in [("0.5", "null"), ("\"x\"", "2"), ("\"x\",1", ""), ("\"c", "\"d")] {
        assert!(!agrees(released, &now.replace(from, to)), "{to}");
    }
}
