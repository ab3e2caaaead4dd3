//! The time from a keystroke to its diagnostics, through the pipes of a real `ludolog lsp`.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/editor/client.rs"]
mod client;
mod common;

use client::Client;
use common::{Options, Times, best_cpu, best_wall, figure, table};

/// Twenty lines of a game. Each `@` is the number of the copy.
const PART: &str = "\
% The fighters of arena @.
:- relation kind@(name: symbol -> power: int, armour: 0..9).
:- state hp@(unit: symbol -> points: int = 20).
kind@(orc, 5, 1).  kind@(imp, 2, 0).  kind@(troll, 7, 3).
road@(gate, yard, 2).  road@(yard, keep, 3).
hp@[0](U, 20) :- kind@(name: U).

blow@(Power, Armour) := max(1, Power * 3 // 2 - Armour).
far@(gate, 0).
far@(B, #min(D + W)) :- far@(A, D), road@(A, B, W).
alive@[n](U) :- hp@[n](U, H), H > 0.
legal[n](ann, hit(@, A, B)) :- alive@[n](A), alive@[n](B), A \\= B.
hp@[n](B) -= blow@(P, R) :-
    does[n](ann, hit(@, A, B)),
    kind@(A, power: P), kind@(B, armour: R).
fallen@[n](U) :- alive@[n-1](U), !alive@[n](U).
left@[n](S) :- S = sum H : { hp@[n](_, H), H > 0 }.
mood@[n](M) :- left@[n](S), (S > 30 -> M = calm ; M = grim).  % for the board
show[n](@, M, \"{S} left\") :- mood@[n](M), left@[n](S).

";

fn rules(part: &str, lines: usize) -> String {
    (0..lines / 20).map(|copy| part.replace('@', &copy.to_string())).collect()
}

/// The median and the worst milliseconds of some keystrokes, after each of which there are so many problems.
fn typing(text: &str, problems: usize, keys: usize) -> String {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let root = format!("file://{}", folder.path().display());
    let (mut client, uri) = (Client::start(&root, &[]), format!("{root}/game.dl"));
    client.open(&uri, text);
    client.wait(|message| message["params"]["uri"] == uri);
    let times = Times(Vec::from_iter((0..keys).map(|key| {
        let text = format!("{text}typed({key}).\n");
        let (seconds, _) = best_wall(1, || {
            let version = client.change(&uri, &text);
            client.wait(|message| message["params"]["version"] == version)
        });
        let found = &client.diagnostics[&uri];
        assert_eq!(found.as_array().map(Vec::len), Some(problems), "{}", found[0]);
        seconds * 1e3
    })));
    format!("{} ({})", figure(times.percentile(50)), figure(times.percentile(100)))
}

fn row(lines: usize, keys: usize) -> Vec<String> {
    let clean = rules(PART, lines);
    let slips = PART.replace("!alive@", "!alvie@").replace("kind@(name: U)", "kind@(U, P, _)");
    let (formatting, formatted) = best_cpu(5, || ludolog::editor::format(&clean));
    assert_eq!(formatted.expect("the rules are sound").trim_end(), clean.trim_end());
    vec![
        lines.to_string(),
        typing(&clean, 0, keys),
        typing(&format!("{clean}lost(X) :- far0(Y, Y).\n"), 1, keys),
        typing(&rules(&slips, lines), (lines / 10).min(500), keys),
        figure(formatting * 1e3),
    ]
}

fn main() {
    let options = Options::from_args();
    let (sizes, keys): (&[usize], _) =
        if options.small { (&[100], 3) } else { (&[100, 1_000, 10_000], 50) };
    let wanted = sizes.iter().filter(|_| options.wants("editor"));
    let rows = Vec::from_iter(wanted.map(|&lines| row(lines, keys)));
    let header = [
        "Lines",
        "Clean: median ms (worst)",
        "With an error",
        "A warning in every ten lines",
        "Formatting, ms",
    ];
    options.publish("editor", &table(&header, &rows));
}
