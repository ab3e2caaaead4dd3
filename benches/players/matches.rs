//! Matches against OpenSpiel's `MCTSBot`, with the same time for a move.

use crate::common::{self, cpu_time, figure};
use crate::rival::Rival;
use ludolog::game::{Game, Opponent, Search};
use ludolog::{Result, Value};
use std::time::Duration;

/// OpenSpiel's name for each game, and our rules.
pub fn games() -> [(&'static str, String); 3] {
    [
        ("connect_four", connect_four(7, 6)),
        ("breakthrough", include_str!("../circuits/breakthrough.dl").into()),
        ("othello", include_str!("../circuits/othello.dl").into()),
    ]
}

pub fn connect_four(columns: u32, rows: u32) -> String {
    let rules = include_str!("../circuits/connect4.dl");
    rules
        .replace("(1, 8, X)", &format!("(1, {columns}, X)"))
        .replace("H < 6", &format!("H < {rows}"))
}

/// A move as `mcts.py` spells it.
fn spelt(choice: &Value) -> String {
    let Value::Compound(_, args) = choice else { return choice.to_string() };
    let square = |x: i64, y: i64| format!("{}{y}", char::from(b'a' + x as u8 - 1));
    match Vec::from_iter(args.iter().filter_map(Value::as_int))[..] {
        [x, y] => square(x, y),
        [x, y, u, v] => square(x, 9 - y) + &square(u, 9 - v),
        ref column => (column[0] - 1).to_string(),
    }
}

/// Our wins, draws and losses, and the processor seconds and the moves of each side.
#[derive(Default)]
struct Record {
    results: [u32; 3],
    thought: [(f64, u32); 2],
    trials: u64,
}

fn play(
    game: &Game,
    rival: &mut Rival,
    seed: u64,
    time: Duration,
    record: &mut Record,
) -> Result<()> {
    let (us, mut position) = (Value::from(["first", "second"][seed as usize % 2]), game.start()?);
    let mut opponent = None::<Opponent>;
    rival.tell("new");
    while let [choice] = position.choices() {
        let (made, seconds) = if choice.who == us {
            // Dropping the rest of the tree is part of the move.
            let before = cpu_time();
            let own = match opponent.take() {
                Some(mut known) => known.move_to(&position).map(|()| known)?,
                None => position.opponent(us.clone(), seed)?,
            };
            let own = opponent.insert(own);
            own.think(time.saturating_sub(cpu_time() - before))?;
            record.trials += own.trials();
            let seconds = (cpu_time() - before).as_secs_f64();
            rival.tell(&spelt(own.best()));
            (own.best().clone(), seconds)
        } else {
            let answer = rival.ask("think");
            let (text, seconds) = answer.split_once(' ').expect("a move and a time");
            let made =
                choice.options.iter().find(|it| spelt(it) == text).expect("its move is legal here");
            (made.clone(), seconds.parse().expect("a time"))
        };
        let side = &mut record.thought[usize::from(choice.who != us)];
        *side = (side.0 + seconds, side.1 + 1);
        position = position.after([(choice.who.clone(), made)])?;
    }
    let score = |who: &Value| {
        Ok::<_, ludolog::Error>(
            position.scores()?.iter().find(|it| it.0 == *who).map_or(0.0, |it| it.1),
        )
    };
    assert_eq!(rival.ask("result").parse(), Ok(score(&"first".into())?), "both have one result");
    record.results[(1.0 - score(&us)?) as usize] += 1;
    Ok(())
}

/// Plays so many of each game, with the seats in turn.
pub fn table(options: &common::Options, plays: u64, time: Duration) -> Result<String> {
    let mut rows = Vec::new();
    for (name, rules) in games().into_iter().filter(|game| options.wants(game.0)) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/players/mcts.py");
        let Some(mut rival) = Rival::start(&[script, name, &time.as_secs_f64().to_string()]) else {
            rows.push([format!("`{name}`"), "not installed".into()].into());
            continue;
        };
        let (game, mut record) = (Game::compile(rules)?, Record::default());
        let (preparing, has_circuit) =
            common::best_cpu(1, || game.prepare_search(&Search::default()));
        assert!(has_circuit, "{name} has a circuit");
        (0..plays).try_for_each(|seed| play(&game, &mut rival, seed, time, &mut record))?;
        let Record { results: [wins, draws, losses], thought, trials } = record;
        let score = (f64::from(wins) + f64::from(draws) / 2.0) / plays as f64;
        let mut row = vec![
            format!("`{name}`"),
            format!("{wins}–{draws}–{losses}"),
            format!("{:.0}%", 100.0 * score),
        ];
        row.extend(thought.map(|(seconds, moves)| figure(1e3 * seconds / f64::from(moves))));
        row.extend([figure(trials as f64 / f64::from(thought[0].1)), figure(1e3 * preparing)]);
        rows.push(row);
    }
    let header = [
        "Game",
        "Won–drawn–lost",
        "Our score",
        "Our ms a move",
        "Theirs",
        "Our trials a move",
        "Preparing, ms",
    ];
    Ok(common::table(&header, &rows))
}
