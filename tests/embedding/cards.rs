//! A card battler that its host drives, played against a plain account of the same game.

use crate::{assert_refused, world};
use std::collections::{BTreeMap, BTreeSet};

type Card = (String, u32);

#[test]
fn the_card_battler_plays_by_its_rules() {
    let (mut openings, mut outcomes) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..8 {
        let mut world = world(include_str!("cards.dl"));
        assert_eq!(world.program().warnings().len(), 0, "{:?}", world.program().warnings());
        world.settings_mut().seed = seed;
        world.step().unwrap();
        let mut hp = BTreeMap::from(
            [("hero", 30), ("slime", 14), ("cultist", 30)].map(|(a, b)| (a.to_owned(), b)),
        );
        let (mut energy, mut strength, mut block, mut held, mut dealt) = (3, 0, 0, 4, Vec::new());
        while hp.len() > 1 && hp.contains_key("hero") {
            let hand: Vec<(Card,)> = world.facts("hand").unwrap().into_vec().unwrap();
            assert_eq!(hand.len(), held);
            dealt.extend(hand.iter().filter(|_| held == 4).cloned());
            let cost = |name: &str| match name {
                "cleave" => 2,
                "flex" => 0,
                _ => 1,
            };
            let foes = hp.iter_mut().filter(|(unit, _)| *unit != "hero");
            // The last player never plays a card.
            match hand.iter().find(|card| cost(&card.0.0) <= energy && seed < 7) {
                Some(card @ ((name, _),)) => {
                    world.insert("play", card).unwrap();
                    (energy, held) = (energy - cost(name), held - 1);
                    match &**name {
                        "strike" => *foes.min_by_key(|foe| *foe.1).unwrap().1 -= 6 + strength,
                        "cleave" => foes.for_each(|foe| *foe.1 -= 5 + strength),
                        "guard" => block += 5,
                        _ => strength += 2,
                    }
                }
                None => {
                    world.insert("end_turn", ()).unwrap();
                    let blows: i64 = foes.map(|foe| if foe.0 == "slime" { 3 } else { 5 }).sum();
                    *hp.get_mut("hero").unwrap() -= (blows - block).max(0);
                    (energy, block, held) = (3, 0, 4);
                }
            }
            world.step().unwrap();
            hp.retain(|_, left| *left > 0);
            let found: Vec<(String, i64)> = world.facts("hp").unwrap().into_vec().unwrap();
            assert_eq!(found, Vec::from_iter(hp.clone()), "seed {seed}");
        }
        assert_eq!(
            BTreeSet::from_iter(&dealt[..8]).len(),
            8,
            "no card comes twice before the pile is short"
        );
        openings.insert(dealt[..4].to_vec());
        outcomes.insert(crate::ask(&mut world, "outcome(O)"));
        assert!(world.take_warnings().is_empty());
        world.insert("play", (("strike", 9),)).unwrap();
        assert_refused(world.step(), "Card = <strike, 9>");
    }
    assert!(openings.len() > 4);
    assert_eq!(Vec::from_iter(outcomes), ["lost", "won"]);
}
