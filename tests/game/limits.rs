//! The limits on facts, work and time are those of a whole tick, as in a stepped world.

use crate::{game, with};
use ludolog::game::{Backend, Game, Simulate};
use ludolog::lang::Settings;
use std::time::Duration;

/// A game whose last tick derives `r1`, `r2` and so on, each by `rule` from the one before it.
fn chain(length: usize, rule: &str) -> Game {
    let link = |at: usize| {
        rule.replace("NEXT", &format!("r{}", at + 1)).replace("LAST", &format!("r{at}"))
    };
    game(&format!(
        "legal[n](you, go).  r0[n](1) :- does[n](you, go).  over[n] :- r{length}[n](_).\n{}",
        String::from_iter((0..length).map(link))
    ))
}

fn stop(game: &Game, limit: impl FnOnce(&mut Settings)) -> Option<String> {
    let game = with(game, limit).with_backend(Backend::Rules);
    game.simulate(&Simulate::new(1)).unwrap().stopped.map(|error| error.to_string())
}

#[test]
fn the_facts_of_all_strata_count_together() {
    let rule = "NEXT[n](X) :- LAST[n](1), between(1, 900, X).\n";
    let limit = |settings: &mut Settings| settings.max_facts = 5_000;
    assert_eq!(stop(&chain(3, rule), limit), None);
    assert!(stop(&chain(40, rule), limit).unwrap().contains("5000 facts"));
}

#[test]
fn so_do_their_work_and_time() {
    let rule =
        "NEXT[n](S) :- LAST[n](C), S = count : { between(1, 20000, X), X mod 7 =:= C mod 2 }.\n";
    let limit = |settings: &mut Settings| settings.max_work = 200_000;
    assert_eq!(stop(&chain(2, rule), limit), None);
    assert!(stop(&chain(40, rule), limit).unwrap().contains("max_work"));
    let limit = |settings: &mut Settings| settings.max_time = Some(Duration::from_micros(1));
    assert!(stop(&chain(40, rule), limit).unwrap().contains("max_time"));
}
