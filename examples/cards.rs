//! Hosts the card game in `games/cards`: a search plays the rules' own script, and we watch as `ann`.
//!
//! `cargo run --release --example cards`

use ludolog::game::{self, Player};
use ludolog::{Result, Value};

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/games/cards/rules.dl");
const SEED: u64 = 7;

fn main() -> Result<()> {
    let mut position = game::load(RULES)?.start()?;
    while !position.is_over() {
        // A draw is a choice too, and most ticks of a cascade have none.
        let mut moves = Vec::new();
        for choice in position.choices() {
            let who = choice.who.clone();
            let kind = if who == Value::from("ann") { Player::Search(200) } else { Player::Rules };
            moves.push((who.clone(), position.choose(who, kind, SEED)?));
        }
        position = position.after(moves)?;
    }
    // The position knows both hands, so a player is sent only its view.
    for seen in &position.view("ann")?.ticks {
        seen.did.iter().for_each(|what| println!("{:3}. ann: {what}", seen.tick));
        seen.sees.iter().for_each(|what| println!("{:3}. {what}", seen.tick));
    }
    for (who, _) in position.scores()?.iter().filter(|(_, score)| *score > 0.0) {
        println!("{who} wins");
    }
    Ok(())
}
