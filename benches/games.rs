//! What `explore` takes for each position, without a circuit.

mod common;

use common::{Options, best_cpu, figure, peak, table};
use ludolog::game::{Backend, Explore, Game};
use ludolog::{Result, Source};

const CONNECT_FOUR: &str = include_str!("../examples/games/connect4.kif");

fn main() -> Result<()> {
    let options = Options::from_args();
    // The number of positions of 4 × 4 is known. On one column there is one for each height.
    let (columns, known) = if options.small {
        ("(column 1)", 5)
    } else {
        ("(column 1) (column 2) (column 3) (column 4)", 161_029)
    };
    let line =
        CONNECT_FOUR.lines().find(|line| line.starts_with("(column")).expect("it has columns");
    let text = CONNECT_FOUR.replace(line, columns).replace("?h 6", "?h 4");
    let game = Game::compile(Source::new("connect4.kif", text))?.with_backend(Backend::Rules);
    let before = peak();
    let (time, found) = best_cpu(1, || game.explore(&Explore::default()));
    assert_eq!(found?.positions, known);
    let bytes =
        peak().zip(before).map(|(after, before)| figure((after - before) as f64 / known as f64));
    let row = vec![
        known.to_string(),
        figure(time * 1e6 / known as f64),
        bytes.unwrap_or("not known".into()),
    ];
    let heads = ["Positions of Connect Four on 4 × 4", "µs for each", "Peak bytes for each"];
    options.publish("games", &table(&heads, &[row]));
    Ok(())
}
