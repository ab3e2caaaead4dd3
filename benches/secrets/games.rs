//! Games with secrets that OpenSpiel has too.

use ludolog::Value;

/// The script that runs OpenSpiel.
pub const SPIEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/secrets/peer.py");

pub struct Pair {
    pub name: &'static str,
    pub theirs: &'static str,
    pub rules: String,
    /// In OpenSpiel's order.
    pub players: &'static [&'static str],
    /// OpenSpiel's number for a move or a roll.
    pub action: fn(&Value) -> i64,
}

fn place(what: &Value, names: &[&str]) -> Option<i64> {
    names.iter().position(|name| what.as_symbol() == Some(name)).map(|at| at as i64)
}

fn int(what: &Value) -> i64 {
    what.as_int().expect("it is a number")
}

pub fn kuhn() -> Pair {
    Pair {
        name: "Kuhn poker",
        theirs: "kuhn_poker",
        rules: include_str!("../../examples/games/kuhn.dl").into(),
        players: &["ann", "bob"],
        action: |what| {
            let bet = || place(what, &["bet", "call"]).map_or(0, |_| 1);
            place(what, &["jack", "queen", "king"]).unwrap_or_else(bet)
        },
    }
}

pub fn leduc() -> Pair {
    Pair {
        name: "Leduc with suits",
        theirs: "leduc_poker",
        rules: include_str!("leduc.dl").into(),
        action: |what| place(what, &["fold", "call", "raise"]).unwrap_or_else(|| int(what)),
        ..kuhn()
    }
}

pub fn plain_leduc() -> Pair {
    Pair {
        name: "Leduc without suits",
        theirs: "leduc_poker(suit_isomorphism=True)",
        rules: leduc().rules.replace("suits(2).", "suits(1)."),
        action: |what| place(what, &["fold", "call", "raise"]).unwrap_or_else(|| int(what) / 2),
        ..kuhn()
    }
}

pub fn goofspiel() -> Pair {
    Pair {
        name: "Goofspiel of 5",
        theirs: "turn_based_simultaneous_game(game=goofspiel(num_cards=5,imp_info=True,points_order=descending))",
        rules: include_str!("goofspiel.dl").into(),
        action: |what| int(what) - 1,
        ..kuhn()
    }
}

/// Without passing, in which OpenSpiel's `ISMCTSBot` crashes.
pub fn hearts() -> Pair {
    let sees = ":- hidden.
        sees[n](turn[n-1], dealt(C)) :- does[n](dealer, C).
        sees[n](Q, played(P, C)) :- does[n](P, play(C)), seat(Q, _).";
    fn action(what: &Value) -> i64 {
        match what {
            Value::Compound(_, args) if let [suit, rank] = &args[..] => {
                let suit = place(suit, &["clubs", "diamonds", "hearts", "spades"]);
                4 * (int(rank) - 2) + suit.expect("it is a suit")
            }
            Value::Compound(_, args) => action(&args[0]),
            _ => int(what),
        }
    }
    Pair {
        name: "Hearts",
        theirs: "hearts(pass_cards=False)",
        rules: include_str!("../plays/hearts.dl")
            .replace("(direction), between(0, 3, K)", "(direction), K = 0")
            + sees,
        players: &["north", "east", "south", "west"],
        action,
    }
}
