//! Fact files, the builder and the bundled rosters.

mod common;

use common::{golden, repo};
use ludolog::facts::{Chart, Facts, Stats};
use ludolog::{ErrorKind, Source};
use std::fmt::Write;

const STATS: Stats = Stats::new(1, 1, 1);

#[test]
fn the_bundled_rosters_and_charts_have_their_sizes() {
    let sizes = |f: Facts| (f.species().len(), f.evolutions().len(), f.trainers().len());
    assert_eq!(sizes(Facts::classic()), (70, 25, 5));
    assert_eq!(sizes(Facts::national()), (1025, 328, 5));
    assert_eq!(
        [Chart::gen1(), Chart::gen2(), Chart::gen6()].map(|c| c.types().len()),
        [15, 17, 18]
    );
}

#[test]
fn each_chart_has_the_cells_of_its_era() {
    let cells = |attacking, defending| {
        [Chart::gen1(), Chart::gen2(), Chart::gen6()].map(|chart| {
            let id = |name| chart.find_type(name).ok();
            Some(chart.multiplier(id(attacking)?, id(defending)?))
        })
    };
    assert_eq!(cells("ghost", "psychic"), [Some(0.0), Some(2.0), Some(2.0)]);
    assert_eq!(cells("dark", "steel"), [None, Some(0.5), Some(1.0)]);
}

#[test]
fn a_file_of_version_1_still_means_the_same() {
    let facts = Facts::load(repo("tests/data/facts-v1.ron")).unwrap();
    let dusk = "Mr. \"Dusk\" é";
    let mut builder = Facts::builder();
    builder.chart(facts.chart().clone()).growth(Stats::new(3, 2, 0)).damage(0.25, 1.5);
    builder.species("wisp", ["light"], Stats::new(30, 0, 20));
    builder.species(dusk, ["dark", "Void"], Stats::new(1000, 90, 60)).evolution("wisp", dusk, 20);
    builder.trainer("keeper", [("wisp", 25), ("wisp", 0)]).trainer("nobody", [("", 0); 0]);
    assert_eq!(facts, builder.build().unwrap());

    let chart = facts.chart();
    let cells =
        chart.type_ids().flat_map(|a| chart.type_ids().map(move |d| chart.multiplier(a, d)));
    assert_eq!(cells.collect::<Vec<_>>(), [0.625, 2.0, 1.0, 1.0 / 3.0, 1.0, 0.0, 1.0, 1.0, 1.0]);
}

#[test]
fn writing_then_reading_is_the_identity() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "aA \"\\/'\n\t\0é\u{301}\u{200b}😀<=".chars().collect();
    let mut all = vec![Facts::classic(), Facts::load(repo("tests/data/facts-v1.ron")).unwrap()];
    for _ in 0..100 {
        let mut name = |n| (0..4).map(|_| *random.choice(&alphabet).unwrap()).chain([n]).collect();
        let [a, b]: [String; 2] = ['1', '2'].map(&mut name);
        let mut cell = || random.f64() * 10_f64.powi(random.i32(-30..30));
        let chart = Chart::new(&[&a, &b], &[[cell(), cell()], [0.0, cell()]]).unwrap();
        let mut builder = Facts::builder();
        builder.chart(chart).damage(random.f64() * 1e-9, 1.0 + random.f64());
        builder.species(&a, [&b, &a], STATS).species(&b, [&a], STATS).evolution(&b, &a, 7);
        all.push(builder.trainer(&a, [(&b, 3)]).build().unwrap());
    }
    for facts in all.iter().flat_map(|facts| [facts.clone(), facts.inverse()]) {
        assert_eq!(Facts::parse(facts.to_ron()).unwrap(), facts);
    }
}

#[test]
fn a_prolog_file_loads_with_directives_in_any_order() {
    let facts = Facts::parse(
        ":- dynamic pokemon_stats/5, pokemon_trainer/3.\n:- discontiguous(pokemon_stats/5).\n\
         pokemon_trainer(t, ['Mr. X'], [5]).\ntype_chart_attack(b, [0, 1]).\n\
         pokemon_stats('Mr. X', [b, a], 1, 1, 1).\npokemon_types([a, b]).\n\
         type_chart_attack(a, [1/2, 2.0]).\nlevel_growth(1, 1, 1).\ndamage_constants(1, 2.5).\n\
         strong(X) :- pokemon_stats(X, _, _, 100, _).",
    )
    .unwrap();
    let mut builder = Facts::builder();
    builder.chart(facts.chart().clone()).growth(STATS).damage(1.0, 2.5);
    builder.species("Mr. X", ["b", "a"], STATS).trainer("t", [("Mr. X", 5)]);
    assert_eq!(facts, builder.build().unwrap());
    assert!(facts.to_ron().contains(r#""a": {"a": "1/2", "b": 2},"#));
    let warning = "left out 1 clause that is not a fact of the game (<text>:10)";
    assert_eq!(facts.warnings()[0].message(), warning);
}

#[test]
fn names_match_in_any_case_where_that_is_unambiguous() {
    let mut builder = Facts::builder();
    for name in ["Ab", "aB", "Émile"] {
        builder.species(name, ["FIRE"], STATS);
    }
    let facts = builder.build().unwrap();
    let find = |name| facts.find_species(name).map(|id| id.index()).map_err(|e| e.to_string());
    assert_eq!([find("aB"), find("éMILE")], [Ok(1), Ok(2)]);
    let ambiguous = "error: `ab` could be more than one species\n  help: write `Ab` or `aB`";
    assert_eq!(find("ab").unwrap_err(), ambiguous);
    assert!(find("émle").unwrap_err().ends_with("did you mean `Émile`?"));
}

/// Each file in `tests/data/bad-facts` stands beside its errors.
#[test]
fn every_mistake_is_reported_at_its_place() {
    let files = std::fs::read_dir(repo("tests/data/bad-facts")).unwrap().map(|e| e.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().unwrap() != "errors").collect();
    assert!(files.len() >= 5);
    for path in files {
        let name = path.file_name().unwrap().to_str().unwrap();
        let source = Source::new(name, std::fs::read_to_string(&path).unwrap());
        let errors = Facts::parse(source).unwrap_err();
        golden(&path.with_added_extension("errors"), &format!("{errors}\n"));
    }
}

#[test]
fn each_limit_is_exact_and_named() {
    #[track_caller]
    fn check(limit: u32, named: &str, build: impl Fn(u32) -> ludolog::Result<Facts>) {
        build(limit).unwrap();
        let error = build(limit + 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.to_string().contains(&format!("limit of {named}")), "{error}");
    }
    let one = || Facts::builder().species("a", ["fire"], STATS).clone();
    let chart = |size: u32| {
        let names: Vec<_> = (0..size).map(|n| n.to_string()).collect();
        Chart::new(&names, &vec![vec![1.0; names.len()]; names.len()])
    };
    check(1_000_000, "1,000,000", |n| one().species("b", ["ice"], Stats::new(1, n, 1)).build());
    check(1_000_000, "1,000,000", |n| one().growth(Stats::new(n, 0, 0)).build());
    check(1_000_000, "1,000,000", |n| one().damage(n.into(), 1.0).build());
    check(1_000_000_000, "1,000,000,000", |n| one().trainer("t", [("a", n)]).build());
    check(256, "256", |n| Facts::builder().chart(chart(n)?).species("a", ["0"], STATS).build());
    check(2_000, "2,000", |n| {
        let mut builder = Facts::builder();
        for i in 0..n {
            let types = [(i % 50).to_string(), (50 + i / 50).to_string()];
            builder.species(format!("a{i}"), &types, STATS);
            builder.species(format!("b{i}"), types.iter().rev(), STATS);
        }
        builder.chart(chart(100)?).build()
    });
    check(100_000, "100,000", |n| {
        let mut builder = one();
        for i in 1..n {
            builder.species(i.to_string(), ["ice"], STATS);
        }
        builder.build()
    });
}

#[test]
fn a_long_cycle_is_found_without_recursion() {
    let mut text = String::new();
    for n in 0..20_000 {
        let next = (n + 1) % 20_000;
        writeln!(text, "pokemon_stats(s{n},[ice],1,1,1). pokemon_evolution(s{n},s{next},1).")
            .unwrap();
    }
    let error = Facts::parse(text).unwrap_err();
    assert!(error.diagnostics()[0].message().ends_with("s18 -> s19 -> ... -> s0"), "{error}");
}

#[test]
fn a_damaged_file_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let samples = [
        "tests/data/facts-v1.ron",
        "tests/data/bad-facts/many.pl",
        "tests/data/bad-facts/many.csv",
        "tests/data/bad-facts/pokemon.txt",
    ];
    for sample in samples {
        let text: Vec<char> = std::fs::read_to_string(repo(sample)).unwrap().chars().collect();
        let mut refused = 0;
        for _ in 0..300 {
            let mut text = text.clone();
            for _ in 0..random.usize(1..4) {
                let (at, from) = (random.usize(..text.len()), random.usize(..text.len()));
                if random.bool() { text.insert(at, text[from]) } else { _ = text.remove(at) }
            }
            let result = Facts::parse(Source::new(sample, String::from_iter(text)));
            refused +=
                usize::from(result.is_err_and(|error| error.to_string().starts_with(sample)));
        }
        assert!(refused > 100, "{sample}: {refused}");
    }
}
