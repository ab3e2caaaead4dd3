//! Shares from simulated plays, against the odds worked out exactly.

use ludolog::balance::{Comparison, Contest, Playoff, even_out, tune};
use ludolog::facts::Roster;
use ludolog::game::Simulate;

/// The higher roll wins, and the first seat adds 1.
const DICE: &str = "legal[0](Seat, roll) :- entrant(Seat, _).
    chance[0](die(Seat), Roll, 1) :- entrant(Seat, Die), stat(Die, sides, N), between(1, N, Roll).
    score[n](Seat, Roll + Bonus) :- does[n](die(Seat), Roll), (Seat = first -> Bonus = 1 ; Bonus = 0).
    over[1].";

fn playoff(rules: &str, plays: u64, seed: u64) -> ludolog::Result<Playoff> {
    let roster = Roster::parse("die,sides\na,4\nb,4\nc,10").unwrap();
    let mut playoff = Playoff::new(roster, rules, 1, Simulate::new(plays))?;
    playoff.settings_mut().seed = seed;
    Ok(playoff)
}

fn odds(own: i32, other: i32) -> f64 {
    let rolls = (1..=own).flat_map(|a| (1..=other).flat_map(move |b| [a + 1 - b, a - b - 1]));
    rolls.map(|lead| f64::from(lead.signum() + 1)).sum::<f64>() / f64::from(4 * own * other)
}

#[test]
fn both_seatings_count_and_a_draw_is_half() {
    let mut playoff = playoff(DICE, 1_000, 0).unwrap();
    let (matchups, ids) = (playoff.matchups().unwrap(), Vec::from_iter(playoff.roster().ids()));
    let (share, error) = (matchups.share(ids[0], ids[2]), matchups.error(ids[0], ids[2]));
    assert!(
        (share - odds(4, 10)).abs() < 3.0 * error && (0.005..0.02).contains(&error),
        "{share}, {error}"
    );
    assert_eq!(matchups.share(ids[0], ids[1]), 0.5);
    assert!((playoff.shares(ids[2]).unwrap()[0] - (1.0 - share)).abs() < 1e-12);
    assert!(matchups.dominated().map(|found| found.by).eq([ids[2]; 2]));
}

#[test]
fn another_seed_is_no_patch_and_a_real_one_is_found() {
    let mut flipped_by_chance = 0;
    let close = |seed| {
        let mut playoff = playoff(DICE, 10, seed).unwrap();
        playoff.set_stat(playoff.roster().find("c").unwrap(), "sides", 5.0).unwrap();
        (playoff.matchups().unwrap(), playoff.roster().clone())
    };
    for seed in 0..20 {
        let ((old, roster), (new, _)) = (close(seed), close(seed + 100));
        let [a, c] = ["a", "c"].map(|name| roster.find(name).unwrap());
        flipped_by_chance += usize::from(old.outcome(a, c) != new.outcome(a, c));
        assert_eq!(old.dominated().count(), 0);
        assert_eq!(Comparison::new([&roster; 2], [Ok([old, new])], 9).unwrap().flipped, 0);
    }
    assert!(flipped_by_chance > 0);
    let mut playoff = playoff(DICE, 200, 0).unwrap();
    let id = playoff.roster().find("c").unwrap();
    assert_eq!(
        tune(&mut playoff, id, "sides", 0.5, Some(2.0..=6.0)).unwrap().changes[0].new,
        Some(4.into())
    );
}

/// A coin falls for a seat by its power, or with this weight for neither, and the play never ends.
/// Hats cancel out, but change what a seed rolls.
fn coin(stalling: u32, plays: u64, seed: u64) -> Playoff {
    let rules = format!(
        "own(S, C, V) :- entrant(S, E), stat(E, C, V).  legal[0](S, go) :- entrant(S, _).
        hats(H + J) :- own(first, hat, H), own(second, hat, J).
        chance[0](coin, S, P * H) :- own(S, power, P), hats(H).
        chance[0](coin, stall, {stalling} * H) :- hats(H), {stalling} > 0.
        score[n](S, 1) :- does[n](coin, S), entrant(S, _).  over[n] :- score[n](_, _)."
    );
    let roster = Roster::parse("name,power,hat\nimp,2,10\nogre,6,10").unwrap();
    let mut playoff = Playoff::new(roster, rules, 1, Simulate::new(plays)).unwrap();
    playoff.settings_mut().seed = seed;
    playoff
}

#[test]
fn a_stat_without_an_effect_is_changed_at_most_once_in_twenty() {
    let (mut tempted, mut changed) = ([0; 2], [0; 2]);
    for (seed, plays) in (0..40).zip([4, 10, 20].into_iter().cycle()) {
        let [mut one, mut all] = [(); 2].map(|()| coin(0, plays, seed));
        let imp = one.roster().find("imp").unwrap();
        let tunings = [
            tune(&mut one, imp, "hat", 0.5, Some(9.0..=11.0)),
            even_out(&mut all, &["hat"], 0.1, 1),
        ];
        for (at, tuning) in tunings.map(Result::unwrap).into_iter().enumerate() {
            tempted[at] += usize::from(!tuning.unconfirmed.is_empty());
            changed[at] += usize::from(!tuning.changes.is_empty());
            let is_kept = [&one, &all][at].roster().stat(imp, "hat") == Some(10.0);
            assert!(!tuning.is_proven && (is_kept || !tuning.changes.is_empty()));
        }
    }
    assert!(
        tempted.iter().all(|&n| n > 10) && changed.iter().all(|&n| n <= 2),
        "{tempted:?}, {changed:?}"
    );
}

#[test]
fn a_real_gain_is_measured_on_other_plays_than_those_that_found_it() {
    let mut playoff = coin(0, 100, 0);
    let imp = playoff.roster().find("imp").unwrap();
    let searched = playoff.record(imp).unwrap();
    let tuning = tune(&mut playoff, imp, "power", 0.5, Some(6.0..=6.0)).unwrap();
    let [error, _] = tuning.errors.unwrap();
    assert!(tuning.changes.len() == 1 && tuning.before != searched.score && error < searched.error);
    assert!((tuning.before - 0.25).abs() < 3.0 * error && tuning.after == 0.5);
    assert!(!even_out(&mut coin(0, 100, 0), &["power"], 0.7, 1).unwrap().changes.is_empty());
}

#[test]
fn nothing_is_claimed_that_unfinished_plays_could_reverse() {
    let mut playoff = coin(12, 300, 0);
    let [imp, ogre] = ["imp", "ogre"].map(|name| playoff.roster().find(name).unwrap());
    let matchups = playoff.matchups().unwrap();
    // Of all plays, a tenth go to the imp, three tenths to the ogre, and the rest to neither.
    assert!((matchups.share(ogre, imp) - 0.6).abs() < 0.04 && matchups.error(ogre, imp) < 0.025);
    assert!((matchups.unfinished(imp, ogre) - 0.6).abs() < 0.07);
    let ranking = matchups.ranking();
    assert!(!matchups.is_sure(ogre, imp) && !ranking[0].is_apart_from(&ranking[1]));
    assert_eq!(matchups.dominated().count(), 0);
    assert!(
        playoff.take_warnings().iter().any(|it| it.message().contains("of 600 plays did not end"))
    );
    for tuning in [
        tune(&mut playoff, imp, "power", 0.5, Some(6.0..=6.0)).unwrap(),
        even_out(&mut coin(12, 100, 0), &["power"], 0.5, 1).unwrap(),
    ] {
        assert!(
            tuning.changes.is_empty()
                && !tuning.unconfirmed.is_empty()
                && tuning.unfinished[0] > 0.5
        );
    }
    assert!(playoff.take_warnings().iter().any(|it| it.message().contains("did not end")));
}

#[test]
fn arithmetic_without_a_result_stops_the_plays_unless_they_are_lenient() {
    let rules = format!("{DICE} score[n](Seat, 1 / (Roll - Roll)) :- does[n](die(Seat), Roll).");
    let error = playoff(&rules, 5, 0).unwrap().matchups().unwrap_err().to_string();
    assert!(error.contains("zero") && error.contains("`a` as `first`"), "{error}");
    let mut lenient = playoff(&rules, 5, 0).unwrap();
    lenient.settings_mut().lenient = true;
    assert!(lenient.matchups().is_ok() && !lenient.take_warnings().is_empty());
}

#[test]
#[cfg(feature = "cli")]
fn a_game_reads_the_rows_that_are_left_out_of_the_contest() {
    let scratch = crate::common::Scratch::new();
    let roster = scratch.file("units.csv", "unit,power\nwall,5\nweak,4\nstrong,6\n");
    let rules = "legal[0](Seat, go) :- entrant(Seat, _).  over[1].
        score[n](Seat, 1) :-
            does[n](Seat, go), entrant(Seat, U), stat(U, power, P), stat(wall, power, W), P > W.";
    let game = scratch.file("game.dl", rules);
    let options = ["--facts", &roster, "--game", &game, "--where", "name!=wall", "--plays", "1"];
    let ranking = crate::commands::json(&[&["rank"], &options[..]].concat());
    let scores = ranking.as_array().unwrap().iter().map(|row| row["score"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(scores), [1.0, 0.0]);
}

#[test]
fn a_game_that_cannot_give_shares_says_why() {
    for (rules, message) in [
        (DICE.replace("entrant(", "seat("), "never reads `entrant/2`"),
        (format!("{DICE} entrant(first, a)."), "states `entrant/2` itself"),
        (format!("{DICE} score[1](referee, 0)."), "not `referee`"),
        (DICE.replace("over[1].", "over[5]."), "no play came to an end"),
    ] {
        let error = playoff(&rules, 5, 0).and_then(|mut playoff| playoff.matchups()).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_lone_players_score_below_zero_is_a_win_of_the_other_seat() {
    for seat in ["first", "second"] {
        let rules = format!(
            "legal[0]({seat}, attack).  over[1].  score[n]({seat}, N) :- does[n](coin, N).
            chance[0](coin, N, W * Sides) :- entrant(Seat, Die), stat(Die, sides, Sides),
                (Seat = {seat} -> N = 1, W = 3 ; N = -1, W = 1)."
        );
        let mut playoff = playoff(&rules, 2_000, 0).unwrap();
        let share = playoff.shares(playoff.roster().find("c").unwrap()).unwrap()[0];
        assert!((share - (30.0 / 34.0 + 10.0 / 22.0) / 2.0).abs() < 0.03, "{share}");
    }
}
