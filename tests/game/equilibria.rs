//! `solve` with secrets and simultaneous moves, and its policies.

use crate::{example, game, json};
use ludolog::ErrorKind;
use ludolog::game::{Game, Player, Policy, Simulate, Solution, Solve};

/// Rock, paper and scissors, in which a win with rock counts twice.
const HANDS: &str = "
    other(ann, bob). other(bob, ann).
    beats(rock, scissors, 2). beats(scissors, paper, 1). beats(paper, rock, 1).
    legal[0](P, M) :- other(P, _), beats(M, _, _).
    over[n] :- does[n](_, _).
    gain[n](P, K) :- does[n](P, A), other(P, Q), does[n](Q, B), beats(A, B, K).
    score[n](P, K) :- gain[n](P, K).  score[n](Q, -K) :- gain[n](P, K), other(P, Q).";

fn solved(game: &Game, change: impl FnOnce(&mut Solve)) -> ludolog::Result<Solution> {
    let mut options = Solve::default();
    change(&mut options);
    game.solve(&options)
}

#[cfg(feature = "solver")]
mod sequence_form {
    use super::{game, solved};
    use crate::tiny::scaled;
    use crate::veiled::{SUM, Veiled};
    use ludolog::game::Player;
    use ludolog::lp::Model;
    use std::collections::BTreeMap;

    /// For each player its views, each with the sequence before it and its number of moves; and the
    /// payoff of each pair of sequences. A sequence is a view and a move, as text.
    #[derive(Default)]
    struct Form {
        views: [BTreeMap<String, (String, usize)>; 2],
        payoffs: BTreeMap<[String; 2], f64>,
    }

    impl Form {
        fn walk(
            &mut self,
            game: &Veiled,
            is_hidden: bool,
            at: usize,
            way: [[String; 2]; 2],
            odds: f64,
        ) {
            let (node, [mut views, sequences]) = (&game.0[at], way);
            if let Some(score) = node.pays {
                *self.payoffs.entry(sequences).or_default() += odds * f64::from(score);
                return;
            }
            for (own, view) in views.iter_mut().enumerate() {
                *view += &format!(" {:?} {}", node.tells[own], node.moves[own]);
                if node.moves[own] > 0 {
                    self.views[own].insert(view.clone(), (sequences[own].clone(), node.moves[own]));
                }
            }
            for &(done, to) in &node.next {
                let seen = |own: usize| {
                    if is_hidden { format!("{}", done[own]) } else { format!("{done:?}") }
                };
                let views_after = [0, 1].map(|own| format!("{} {}", views[own], seen(own)));
                let sequences = [0, 1].map(|own| match done[own] {
                    0 => sequences[own].clone(),
                    made => format!("{} > {made}", views[own]),
                });
                let roll = done[2]
                    .checked_sub(1)
                    .map(|at| f64::from(node.die[at]) / f64::from(node.die.iter().sum::<u32>()));
                self.walk(
                    game,
                    is_hidden,
                    to,
                    [views_after, sequences],
                    odds * roll.unwrap_or(1.0),
                );
            }
        }

        /// Ann's value, by the linear program of Koller, Megiddo and von Stengel.
        fn value(&self) -> f64 {
            let (mut model, mut rows) =
                (Model::new(), BTreeMap::<String, Vec<(String, f64)>>::new());
            model.maximize([("q", 1.0)]).bound("q", ..).constrain("start", [("x", 1.0)], 1.0..=1.0);
            for (view, (before, moves)) in &self.views[0] {
                let own = (1..=*moves).map(|made| (format!("x{view} > {made}"), 1.0));
                model.constrain(
                    &format!("flow{view}"),
                    own.chain([(format!("x{before}"), -1.0)]),
                    0.0..=0.0,
                );
            }
            rows.insert(String::new(), vec![("q".into(), 1.0)]);
            for (view, (before, moves)) in &self.views[1] {
                model.bound(&format!("q{view}"), ..);
                rows.entry(before.clone()).or_default().push((format!("q{view}"), -1.0));
                (1..=*moves).for_each(|made| {
                    rows.entry(format!("{view} > {made}"))
                        .or_default()
                        .push((format!("q{view}"), 1.0))
                });
            }
            for ([ann, bob], payoff) in &self.payoffs {
                rows.get_mut(bob).unwrap().push((format!("x{ann}"), -payoff));
            }
            for (sequence, terms) in rows {
                model.constrain(&format!("answer{sequence}"), terms, ..=0.0);
            }
            model.solve().unwrap().objective.unwrap()
        }
    }

    #[test]
    fn values_are_those_of_a_linear_program() {
        let mut mixed = 0;
        for seed in scaled(60) {
            let (veiled, is_hidden, mut form) = (Veiled::new(seed), seed % 4 > 0, Form::default());
            form.walk(&veiled, is_hidden, 0, Default::default(), 1.0);
            let (value, game) = (form.value(), game(&veiled.rules(is_hidden)));
            let found = solved(&game, |it| it.policy = true).unwrap();
            let gap = found.exploitability.unwrap_or(0.0);
            let [ann, bob] = [0, 1].map(|at| found.values[at].1);
            assert!(
                gap <= 1.05e-4 * SUM
                    && (ann - value).abs() <= gap + 1e-9
                    && (ann + bob - SUM).abs() < 1e-9,
                "{seed}: {value} {found:?}"
            );
            let Some(views) = found.views else { continue };
            assert_eq!(views as usize, form.views[0].len() + form.views[1].len(), "{seed}");
            // The policy, read back, gives each player's best answer just what was said.
            let answers = ["bob", "ann"].map(|fixed| {
                let answer = solved(&game, |it| {
                    (it.players, it.policies) = (
                        vec![(fixed.into(), Player::Policy(0))],
                        Vec::from_iter(found.policy.clone()),
                    );
                });
                answer.unwrap().values.iter().find(|it| it.0 != fixed.into()).unwrap().1
            });
            let gain = answers[0] + answers[1] - SUM;
            assert!(gain <= gap + 1e-7 && gain >= gap / 1.05 - 1e-7, "{seed}: {gain} {found:?}");
            mixed += u32::from(gap > 0.0);
        }
        assert!(mixed > 10, "{mixed}");
    }
}

#[test]
fn kuhn_poker_costs_the_first_player_an_eighteenth() {
    let kuhn = example("kuhn.dl");
    for within in [None, Some(1e-7)] {
        let found = solved(&kuhn, |it| it.within = within).unwrap();
        let gap = found.exploitability.unwrap();
        assert!(
            gap <= within.unwrap_or(4.2e-4) && (found.values[0].1 + 1.0 / 18.0).abs() <= gap,
            "{found:?}"
        );
        assert_eq!(
            (found.views, found.values[0].1, &found.best[..]),
            (Some(12), -found.values[1].1, &[][..])
        );
    }
    let answer = solved(&kuhn, |it| it.players = vec![("bob".into(), Player::Random)]).unwrap();
    assert_eq!(
        json(&answer),
        r#"{"values":{"ann":0.5,"bob":-0.5},"best":[],"exploitability":0.0,"views":6}"#
    );
    for within in [0.0, -1.0, f64::NAN] {
        assert_eq!(
            solved(&kuhn, |it| it.within = Some(within)).unwrap_err().kind(),
            ErrorKind::Usage
        );
    }
}

#[test]
fn simultaneous_moves_are_mixed_at_any_size_of_score() {
    for scale in ["1", "1.0e-200", "1.0e300"] {
        let rules = HANDS.replace("beats(A, B, K).", &format!("beats(A, B, J), K = J * {scale}."));
        let found = solved(&game(&rules), |_| {}).unwrap();
        assert_eq!(found.best, ["paper", "rock", "scissors"].map(Into::into));
        assert!(
            found.mix.iter().zip([0.5, 0.25, 0.25]).all(|(a, b)| (a - b).abs() < 1e-3),
            "{found:?}"
        );
    }
}

fn policy(rows: &[[&str; 4]]) -> Policy {
    Policy::new(
        "mine",
        &["View", "SHARE", "player", "Move"],
        rows.iter().map(|row| row.map(String::from).into()),
    )
    .unwrap()
}

#[test]
fn a_mix_is_played_and_answered_as_it_is_typed() {
    let (hands, view) = (game(HANDS), "LEGAL[0]( paper,rock, scissors)");
    let typed = policy(&[
        [view, "0,75", "bob", "Rock"],
        [view, "25 %", "Bob", "paper"],
        [view, "", "bob", "scissors"],
    ]);
    let answer = |policy: &Policy| {
        solved(&hands, |it| {
            (it.players, it.policies) =
                (vec![("bob".into(), Player::Policy(0))], vec![policy.clone()])
        })
    };
    let found = answer(&typed).unwrap();
    assert_eq!((found.values[0].1, &found.best[..]), (0.75, &["paper".into()][..]));
    let mut options = Simulate::new(2_000);
    (options.players, options.policies, options.moves) =
        (vec![("bob".into(), Player::Policy(0))], vec![typed.clone()], true);
    let moves = hands.simulate(&options).unwrap().moves;
    let start = hands.start().unwrap();
    let followed = (0..2_000)
        .filter(|&seed| start.follow("bob", &typed, seed).unwrap() == "rock".into())
        .count();
    assert!(
        [moves[4].chosen, followed as u64].iter().all(|count| (1_420..1_580).contains(count))
            && moves[5].chosen == 0
    );
    for (row, fault) in [
        ([view, "-1", "bob", "rock"], "the share `-1`"),
        ([view, "1", "bob", "well"], "the move `well`, which is not legal"),
        (
            [view, "1", "ann", "rock"],
            "no move for `bob` in this view: legal[0](paper, rock, scissors)",
        ),
    ] {
        let error = answer(&policy(&[row])).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
    let error = Policy::new("mine", &["player", "move", "odds", "view"], []).unwrap_err();
    assert!(error.to_string().contains("has no column `share`"), "{error}");
}

#[test]
fn a_policy_by_position_is_not_shown_a_secret() {
    let by_position = Policy::new("open", &["player", "move", "holds[n]"], []).unwrap();
    let mut options = Simulate::new(1);
    (options.others, options.policies) = (Player::Policy(0), vec![by_position]);
    assert!(
        example("kuhn.dl")
            .simulate(&options)
            .unwrap_err()
            .to_string()
            .contains("has no column `view`")
    );
}

#[test]
fn what_is_too_large_or_endless_is_refused_with_advice() {
    let error = solved(&example("letters-hidden.dl"), |_| {}).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Limit && error.to_string().contains("has about 10^"),
        "{error}"
    );
    let error = solved(&example("kuhn.dl"), |it| it.max_positions = 20).unwrap_err().to_string();
    assert!(error.contains("has about 5") && error.contains("Player::Search"), "{error}");
    let until_won = HANDS
        .replace("legal[0]", "legal[n]")
        .replace("over[n] :- does[n](_, _)", "over[n] :- gain[n](_, _)");
    let error = solved(&game(&until_won), |_| {}).unwrap_err().to_string();
    assert!(error.contains("Solve::ticks"), "{error}");
    let found = solved(&game(&until_won), |it| it.ticks = Some(2)).unwrap();
    assert!(
        (found.cut_off - 0.375 * 0.375).abs() < 1e-3 && found.values[0].1.abs() < 1e-3,
        "{found:?}"
    );
    let shared = HANDS.replace("score[n](Q, -K)", "score[n](Q, K)");
    assert!(solved(&game(&shared), |_| {}).unwrap_err().to_string().contains("no constant sum"));
}
