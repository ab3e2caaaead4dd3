//! Answers that are known, and cases on which a careless model goes wrong.

use crate::{chart, smallest};
use ludolog::ErrorKind;
use ludolog::chart::{Combination, Question, Side, Top, profile};
use ludolog::facts::Chart;
use std::time::Duration;

/// A question with a bound on each entry in turn.
fn bounded<'a>(chart: &'a Chart, bounds: &[&str]) -> Question<'a> {
    let mut question = Question::new(chart, Side::Defense);
    for (entry, bound) in chart.type_ids().zip(bounds) {
        question.bound(entry, bound.parse().unwrap());
    }
    question
}

#[test]
fn the_eight_questions_on_the_official_charts() {
    let expected = [
        (Chart::gen1(), [0, 2, 0, 0, 0, 0, 1, 16]),
        (Chart::gen2(), [8, 2, 0, 0, 0, 0, 0, 20]),
        (Chart::gen6(), [8, 4, 0, 0, 0, 0, 0, 21]),
    ];
    for (chart, sizes) in expected {
        let size = |name| smallest(&Question::named(&chart, name).unwrap()).unwrap_or(0);
        assert_eq!(Question::names().map(size).collect::<Vec<_>>(), sizes);
        let conflict = Question::named(&chart, "worst-defense").unwrap().conflict().unwrap();
        assert_eq!(conflict.unwrap().to_string(), "nothing is weak to normal");
    }
}

#[test]
fn immortal_types_of_each_size_are_counted() {
    let chart = Chart::gen2();
    let question = Question::named(&chart, "best-defense").unwrap();
    let count = |size| question.combinations(size).map(Result::unwrap).count();
    assert_eq!([7, 8, 9, 10].map(count), [0, 2, 13, 74]);
}

#[test]
fn the_profile_of_an_immortal_type() {
    let chart = Chart::gen2();
    let immortal =
        Combination::parse(&chart, "poison*2+Water*2 + steel+ground+flying+dark").unwrap();
    for (name, taken) in
        chart.types().iter().zip(profile(&chart, Side::Defense, &immortal).unwrap())
    {
        let expected = match name.as_str() {
            "electric" | "poison" | "ground" | "psychic" => "0",
            "bug" | "steel" => "1/8",
            "ghost" | "dark" => "1/4",
            _ => "1/2",
        };
        assert_eq!(taken.to_string(), expected, "{name}");
    }
}

#[test]
fn no_weakness_outweighs_an_immunity() {
    let chart = chart(&[[0.0, 2.0], [2.0, 1.0]]);
    let question = bounded(&chart, &[">=2", ">=2"]);
    assert_eq!(smallest(&question), None);
    let reason = question.conflict().unwrap().unwrap().to_string();
    assert!(reason.ends_with("from a and b at once; an immunity rules out a"), "{reason}");
}

#[test]
fn an_immunity_outweighs_any_weakness() {
    let chart = chart(&[[0.0, 2.0], [1.0, 1.0]]);
    let mut question = bounded(&chart, &["<=1/2"]);
    assert_eq!(smallest(question.require(chart.find_type("b").unwrap(), 5000)), Some(5001));
}

#[test]
fn a_hair_decides() {
    let chart = chart(&[[0.1, 3.0], [1.0, 0.5]]);
    let size = |bound| smallest(&bounded(&chart, &[bound, "=1/2"]));
    assert_eq!(
        [size("<=0.3"), size("<0.3"), size("<=0.29999999999999999999")],
        [2, 3, 3].map(Some)
    );
}

#[test]
fn equations_with_no_whole_solution_are_refuted() {
    // a = b and a + b = 2c + 1: fractions would do, at any size.
    let chart = chart(&[[2.0, 0.5, 1.0], [2.0, 2.0, 0.25], [1.0; 3]]);
    assert_eq!(smallest(&bounded(&chart, &["=1", "=2"])), None);
    assert_eq!(smallest(&bounded(&chart, &["=1", "=4"])), Some(2));
}

#[test]
fn bounds_that_cancel_exactly_are_refuted() {
    // The rows multiply to 1 for every type, so they cannot all be below 1. No margin shows it.
    let whole = chart(&[[8.0, 0.5, 0.25], [0.5, 32.0, 0.5], [0.25, 0.0625, 8.0]]);
    let mixed = chart(&[[1.6, 0.5, 0.8], [0.625, 2.0, 1.25], [1.0; 3]]);
    assert_eq!(smallest(&bounded(&whole, &["<=1/2", "<=1", "<=1"])), None);
    assert_eq!(smallest(&bounded(&mixed, &["<=1/2", "<=1"])), None);
}

#[test]
fn conflicts_read_as_sentences() {
    let chart = chart(&[[0.5, 2.0], [2.0, 1.0]]);
    let sentence = |question: &Question<'_>| question.conflict().unwrap().unwrap().to_string();
    let b = chart.find_type("b").unwrap();
    assert_eq!(sentence(&bounded(&chart, &["=0"])), "nothing is immune to a");
    assert_eq!(sentence(&bounded(&chart, &["<1", "<1"])), "nothing resists b");
    assert_eq!(sentence(bounded(&chart, &[">1"]).ban(b)), "nothing allowed is weak to a");
    assert_eq!(sentence(&bounded(&chart, &["=3"])), "no combination takes exactly 3 from a");
    assert_eq!(
        sentence(&bounded(&chart, &["<=1", "<=1"])),
        "no combination takes at most 1 from a and b at once"
    );
    assert_eq!(
        sentence(Question::new(&chart, Side::Attack).every("<1".parse().unwrap())),
        "b resists nothing"
    );
    assert!(sentence(bounded(&chart, &[]).ban(b).require(b, 1)).contains("contradict"));
}

#[test]
fn conflicts_on_a_chart_of_unrelated_decimals_are_minimal() {
    let mut rng = fastrand::Rng::with_seed(5);
    let rows = [(); 24].map(|()| [(); 24].map(|()| f64::from(rng.u32(45..200)) / 100.0));
    let chart = chart(&rows);
    let conflict = Question::named(&chart, "best-defense").unwrap().conflict().unwrap().unwrap();
    assert!(conflict.minimal && conflict.entries.len() > 3, "{conflict}");
}

#[test]
fn a_limit_is_never_an_answer() {
    let gen6 = Chart::gen6();
    let mut question = Question::named(&gen6, "best-defense").unwrap();
    question.time_limit(Duration::ZERO);
    assert_eq!(question.solve().unwrap_err().kind(), ErrorKind::Limit);
    assert!(question.conflict().is_err());
    assert!(matches!(question.combinations(8).collect::<Vec<_>>()[..], [Err(_)]));
    assert!(Top::new(&gen6, Side::Defense, 3).time_limit(Duration::ZERO).solve().is_err());

    // This takes 693,148 members.
    let slow = chart(&[[1.000001]]);
    let error = bounded(&slow, &[">=2"]).solve().unwrap_err();
    assert!(error.to_string().contains("100000 members"), "{error}");
    assert_eq!(Combination::parse(&slow, "a*100001").unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(Top::new(&slow, Side::Attack, 1001).solve().unwrap_err().kind(), ErrorKind::Limit);
    let long = Combination::parse(&chart(&[[1.0]]), "a*100000").unwrap();
    assert_eq!(
        profile(&chart(&[[1e100]]), Side::Attack, &long).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn the_printed_model_has_the_same_optimum() {
    let chart = Chart::gen2();
    for name in ["best-defense", "solid-defense", "weak-defense"] {
        let question = Question::named(&chart, name).unwrap();
        let model = ludolog::lp::Model::parse(question.model().unwrap().to_string()).unwrap();
        assert_eq!(model.solve().unwrap().objective, smallest(&question).map(f64::from), "{name}");
    }
}

#[test]
fn a_near_miss_is_refuted_at_every_size() {
    // Each a needs a b, and each b an a and a little more; c's immunity only adds to the burden.
    let chart = chart(&[[2.0, 0.5, 1.0], [0.5, 2.001, 2.0], [2.0, 2.0, 0.0]]);
    let mut question = bounded(&chart, &["<=1", "<=1", "<=1"]);
    assert_eq!(smallest(&question), None);
    assert_eq!(smallest(question.size(..=90_000)), None);
}
