//! `+=`, `count`, defaults and named columns, as a host meets them.

use crate::{ask, assert_refused, world};
use ludolog::table::{Header, Table};
use ludolog::{ErrorKind, Result, Source};

#[test]
fn each_distinct_match_counts_once() -> Result<()> {
    let mut world = world(
        ":- state gold(who -> coins).  mine(ann, north). mine(ann, south). farm(ann, north).
         gold[n](P) += 2 :- mine(P, _).
         gold[n](P) += 2 :- mine(P, north).
         gold[n](P) += 10 :- mine(P, Where) ; farm(P, Where).
         gold[n](P) += 100 :- mine(P, _) ; farm(P, _).
         gold[0](ann) -= 1_000.  gold[0](ann) -= 1_000.",
    );
    world.step()?;
    assert_eq!(ask(&mut world, "gold(ann, G)"), (4 + 2 + 20 + 300 - 2_000).to_string());
    Ok(())
}

#[test]
fn a_total_goes_onto_the_write_or_the_past_or_the_default() -> Result<()> {
    let mut world = world(
        ":- state hp(who -> points: int = 30).
         hp[0](written, 1). hp[0](carried, 2). hp[0](removed, 3). hp[0](both, 4). hp[0](edited, 5).
         hp[1](written, 10). hp[1](both, 40). !hp[1](removed, _). !hp[1](both, _).
         hp[1](U) += 100 :- member(U, [written, carried, removed, both, edited, new]).",
    );
    world.step()?;
    world.insert("hp", ("edited", 7))?;
    world.step()?;
    let expected = "both 140; carried 102; edited 7; new 130; removed 130; written 110";
    assert_eq!(ask(&mut world, "hp(U, H)"), expected);
    Ok(())
}

#[test]
fn a_count_of_zero_is_no_fact_wherever_it_comes_from() -> Result<()> {
    let many: String = (0..300).map(|at| format!("stock({at}, {}). ", at % 2)).collect();
    let mut world = world(&format!(
        ":- state pile(card -> copies: count).  :- relation stock(item -> copies: count).
         :- relation price(item -> gold: count, gems: count).
         pile[0](a, 1). pile[0](b, 1). pile[0](c, 1). pile[0](d, 0). pile[0](e, 2).
         pile[1](a, 0). pile[1](C) -= 1 :- member(C, [b, e]).
         price(free, 0, 0).  stock(derived, K) :- between(0, 0, K).  {many}"
    ));
    world.insert("stock", ("inserted", 0))?;
    world
        .load_table(&Table::parse(Source::new("stock.csv", "loaded,0\nkept,4"), Header::Absent)?)?;
    world.step()?;
    world.insert("pile", ("c", 0))?;
    world.step()?;
    assert_eq!(ask(&mut world, "pile(C, K)"), "e 1");
    assert_eq!(ask(&mut world, "N = count : { stock(_, _) }, price(I, _, _)"), "151 free");
    assert_eq!(ask(&mut world, "A = pile[n](a), E = pile[0](e)"), "0 2");
    Ok(())
}

#[test]
fn an_overdraft_stops_the_step_or_is_left_out() -> Result<()> {
    let mut world = world(
        ":- state pile(card -> copies: count).  pile[0](a, 1).
         pile[n](C) -= 1 :- draw[n](_, C).",
    );
    world.step()?;
    world.extend("draw", [("ann", "a"), ("bob", "a")])?;
    let error = world.step().unwrap_err();
    assert_eq!((error.kind(), world.tick()), (ErrorKind::Violation, Some(0)));
    assert_refused::<()>(Err(error), "the additions come to `pile[1](a, -1)`");
    world.settings_mut().lenient = true;
    world.step()?;
    assert_eq!(ask(&mut world, "pile(C, K)"), "a 1");
    Ok(())
}

#[test]
fn a_sum_without_a_result_loses_nothing() -> Result<()> {
    let mut world = world(
        ":- state big(-> size).  big[0](9_223_372_036_854_775_807).  word(none).
         big[1] += 1.  big[2] += W :- word(W).",
    );
    (0..3).try_for_each(|_| world.step().map(drop))?;
    assert_eq!(ask(&mut world, "big(B)"), i64::MAX.to_string());
    let lines = world.take_warnings().into_iter().filter_map(|it| Some(it.place()?.1));
    assert_eq!(Vec::from_iter(lines), [1, 2]);
    Ok(())
}

#[test]
fn any_number_of_defaults_can_be_read_in_one_rule() -> Result<()> {
    let terms: Vec<_> = (0..20).map(|key| format!("v[n]({key}) * {}", 1 << key)).collect();
    let mut world = world(&format!(
        ":- state v(key -> value = 1), w(key -> value).
         v[0](K, 0) :- between(0, 19, K), K mod 2 = 1.  w[0](1, 5).
         all[n]({}).  plain[n](K, w[n](K)) :- between(0, 2, K).",
        terms.join(" + ")
    ));
    world.step()?;
    assert_eq!(ask(&mut world, "all(A), plain(K, W)"), format!("{} 1 5", 0x55555));
    Ok(())
}

#[test]
fn a_table_may_leave_out_what_has_a_default() -> Result<()> {
    let mut world =
        world(":- relation card(name -> cost: int, draws: int = 1, coins: int = 7, vp = 0).");
    let text = "Draws,name,cost\n3,smithy,4\n,silver,3";
    world.load_table(&Table::parse(Source::new("card.csv", text), Header::Absent)?)?;
    assert_eq!(ask(&mut world, "card(N, C, D, M, V)"), "silver 3 1 7 0; smithy 4 3 7 0");
    Ok(())
}

#[test]
fn the_new_words_are_still_names() -> Result<()> {
    let mut world = world(
        ":- relation input(count, sum).  input(sum: 2, count: 1).  settle(1).  expect(2).
         grid(X) :- settle(X) ; expect(X).  count(N) :- f(N) = f(count : { grid(_) }).",
    );
    assert_eq!(ask(&mut world, "count(N), input(count: C, sum:S)"), "2 1 2");
    Ok(())
}
