//! Seeded random games with secrets, small enough to write down as trees.

use fastrand::Rng;
use std::fmt::Write;

pub const PLAYERS: [&str; 2] = ["ann", "bob"];
/// What the two score together.
pub const SUM: f64 = 10.0;

#[derive(Default)]
pub struct Node {
    /// What each player is told on coming here, and how many moves it has.
    pub tells: [Option<u32>; 2],
    pub moves: [usize; 2],
    /// The weights of a die, if there is one.
    pub die: Vec<u32>,
    /// Ann's move, Bob's and the roll, each from 1 or else 0, and where they lead.
    pub next: Vec<([usize; 3], usize)>,
    /// Ann's score, at an ending.
    pub pays: Option<u32>,
}

/// The first node is the start.
pub struct Veiled(pub Vec<Node>);

impl Veiled {
    pub fn new(seed: u64) -> Self {
        let (mut game, mut rng) = (Self(Vec::new()), Rng::with_seed(seed));
        // Turns that depend on the tick alone give nothing away.
        let turns = Vec::from_iter((0..3).map(|_| {
            [[2, 0, 0], [0, 2, 2], [2, 2, 0], [3, 1, 2], [0, 0, 3], [0, 3, 0]][rng.usize(..6)]
        }));
        game.grow(&mut rng, &turns);
        game
    }

    fn grow(&mut self, rng: &mut Rng, turns: &[[usize; 3]]) -> usize {
        let (at, tells) =
            (self.0.len(), [(); 2].map(|()| (rng.u32(..4) == 0).then(|| rng.u32(..2))));
        self.0.push(Node { tells, ..Node::default() });
        let Some(mut counts) = turns.first().copied().filter(|_| at == 0 || rng.u32(..8) > 0)
        else {
            self.0[at].pays = Some(rng.u32(..=SUM as u32));
            return at;
        };
        counts[rng.usize(..3)] += usize::from(rng.u32(..6) == 0);
        let [ann, bob, die] = counts.map(|count| count.min(1)..=count);
        self.0[at].moves = [counts[0], counts[1]];
        self.0[at].die = (0..counts[2]).map(|_| rng.u32(1..4)).collect();
        for (a, b) in ann.flat_map(|a| bob.clone().map(move |b| (a, b))) {
            for roll in die.clone() {
                let to = self.grow(rng, &turns[1..]);
                self.0[at].next.push(([a, b, roll], to));
            }
        }
        at
    }

    /// If it is not hidden, `sees` means nothing.
    pub fn rules(&self, is_hidden: bool) -> String {
        let mut text = format!(
            ":- dynamic moves/3, roll/3, tells/3.  :- state at(-> node).  at[0](0).
            legal[n](W, M) :- moves(at[n], W, K), between(1, K, M).
            chance[n](die, O, W) :- roll(at[n], O, W).
            did[n](W) := M :- member(W, [ann, bob, die]), (does[n](W, X) -> M = X ; M = 0).
            at[n](T) :- to(at[n-1], did[n](ann), did[n](bob), did[n](die), T).
            sees[n](W, S) :- tells(at[n], W, S).
            over[n] :- pays(at[n], _).
            score[n](ann, V) :- pays(at[n], V).  score[n](bob, {SUM} - V) :- pays(at[n], V).\n"
        );
        text += if is_hidden { ":- hidden.\n" } else { "" };
        for (at, node) in self.0.iter().enumerate() {
            for ((who, tells), moves) in PLAYERS.iter().zip(node.tells).zip(node.moves) {
                tells.iter().for_each(|what| _ = write!(text, "tells({at}, {who}, {what}). "));
                _ = write!(text, "moves({at}, {who}, {moves}). ");
            }
            (1..)
                .zip(&node.die)
                .for_each(|(roll, weight)| _ = write!(text, "roll({at}, {roll}, {weight}). "));
            node.next.iter().for_each(|([a, b, roll], to)| {
                _ = write!(text, "to({at}, {a}, {b}, {roll}, {to}). ")
            });
            node.pays.iter().for_each(|score| _ = write!(text, "pays({at}, {score})."));
            text.push('\n');
        }
        text
    }
}
