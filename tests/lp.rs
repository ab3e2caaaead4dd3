//! Linear programs: the builder, the LP format and the `lp` command.

#![cfg(feature = "solver")]

mod common;

use ludolog::lp::{Model, Status};
use std::time::Duration;

/// The optimum of a model in the LP format, or else its status.
#[track_caller]
fn answer(text: &str) -> String {
    let solution = Model::parse(text).unwrap().solve().unwrap();
    solution.objective.map_or(solution.status.to_string(), |objective| objective.to_string())
}

#[test]
fn the_format_means_what_it_does_to_lp_solve() {
    let cases = [
        ("x + y; c: x + y <= 4;", "4"),
        ("MAXIMISE: x + 3; c: x < 4;", "7"),
        ("min: x; x >= -5;", "-5"),
        ("min: x; c: x >= -5;", "0"),
        ("min: x; x + x >= -2;", "0"),
        ("min: x; x >= -2; x >= -5;", "-2"),
        ("max: x; 5 >= -2 x >= -7;", "3.5"),
        ("max: x + y; c: x + y >= 2; c: <= 6;", "6"),
        ("max: x + y; 2 <= x + y + 1 <= 6;", "5"),
        ("max: x; c: 2 3 x <= 8;", "2"),
        ("max: d + e1; c: 3d + 2e1 <= 26; e1 <= 1;", "3"),
        ("max: x; c: x + y >= 1; x <= 1e30;", "unbounded"),
        ("max: x; x <= 1e20;", "100000000000000000000"),
        ("max: x + y; c: y <= 1;", "unbounded"),
        ("min: x; c: x + y >= -3; y <= 1; x >= -Inf;", "-4"),
        ("max: x; x <= inf; d: x <= 5;", "5"),
        ("max: x; x <= -5;", "infeasible"),
        ("min: x; c: 0 x >= 5;", "infeasible"),
        ("max: free + int; c: free + int <= 2;", "2"),
        ("max: x; c: 2x <= 9;\nint x;", "4"),
        ("max: x; c: x <= 9; x >= 2;\nbin x;", "1"),
        ("max: x; c: x <= 9;\nint x;\nbin x;", "9"),
        ("min: x; c: x >= -4; x >= 3;\nfree x;", "-4"),
        ("max: x + y + z; x <= 3; y <= 1; z <= 4;\nsos2\ns: x:1, y:2, z:3;", "5"),
        ("max: x + y + z; x <= 3; y <= 1; z <= 4;\nsos\ns: x:1, y:3, z:2 <= 2;", "7"),
        ("max: x + y; c: x - y <= 1; d: y - x <= 2;\nsos1\nx, y;", "2"),
        ("min: ;", "0"),
        ("max: 2 blé; blé <= 4;", "8"),
        ("min: x; c: 2 x - 2 y = 1;\nint x, y;", "infeasible"),
    ];
    for (text, expected) in cases {
        assert_eq!(answer(text), expected, "{text}");
        let printed = Model::parse(text).unwrap().to_string();
        assert_eq!(answer(&printed), expected, "{printed}");
    }
}

#[test]
fn every_mistake_has_its_place() {
    let text = "max: x;\nc: 2 (x + y) <= 6;\nd: x =< 3;\ne: <= 4;\nx <= 4\ny <= 3;\nsec x;\nf: x";
    let error = Model::parse(text).unwrap_err();
    let places: Vec<_> =
        error.diagnostics().iter().map(|d| d.place().unwrap()).map(|p| (p.1, p.2)).collect();
    assert_eq!(places, [(2, 6), (3, 7), (4, 1), (6, 3), (7, 1), (8, 5)], "{error}");
    assert!(error.to_string().contains("`sec`"), "{error}");
    for text in ["", "c: x >= 1;", "x >= 1;"] {
        assert!(Model::parse(text).unwrap_err().to_string().contains("starts with its objective"));
    }
}

#[test]
fn surprises_get_a_warning() {
    for text in
        ["x; x <= 1;", "max: x; x <= -5;", "min: x;\nint y;", "min: x; c: 2 >= 3;", "min: x; /*"]
    {
        assert_eq!(Model::parse(text).unwrap().warnings().len(), 1, "{text}");
    }
}

#[test]
fn scrambled_text_never_panics() {
    let words = "max: x y é 2 .5 1e30 1e999 -inf + - * <= = > : ; ; ; , \n \nint \nbin \nfree \nsos2 \nsos /* */ // c: .";
    let words: Vec<_> = words.split(' ').collect();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut read = 0;
    for _ in 0..20_000 {
        let middle: Vec<_> = (0..rng.usize(0..8)).map(|_| *rng.choice(&words).unwrap()).collect();
        if let Ok(model) = Model::parse(format!("max: x; c: x + y <= 4;{};", middle.join(" "))) {
            let again = Model::parse(model.to_string()).unwrap();
            let objective = |model: &Model| model.solve().ok().map(|solution| solution.objective);
            assert_eq!(objective(&model), objective(&again), "{middle:?}");
            read += 1;
        }
    }
    assert!(read > 200, "{read}");
}

#[test]
fn any_name_survives_printing() {
    let names = ["sp-atk", "sp%2Datk", "", "2x", "int", "inf", "flabébé", "a; max: b", "a\n//"];
    let mut model = Model::new();
    model.maximize(names.map(|name| (name, 1.0)));
    for (limit, name) in (1..).zip(names) {
        model.constrain(name, [(name, 2.0)], ..=f64::from(2 * limit + 1)).integer(name);
    }
    assert_eq!(model.solve().unwrap().value("2x"), Some(4.0));
    assert_eq!(answer(&model.to_string()), "45");
}

#[test]
fn bad_numbers_and_shapes_are_errors() {
    let mut model = Model::new();
    model
        .minimize([("x", f64::NAN)])
        .constrain("c", [("x", f64::INFINITY)], 0.0..)
        .bound("x", f64::NAN..);
    assert_eq!(model.solve().unwrap_err().diagnostics().len(), 3);
    assert_eq!(Model::from_matrix(&[[1.0]], &[], &[1.0, 2.0]).unwrap_err().diagnostics().len(), 2);
}

/// It has solutions in fractions of any size, and none in whole numbers.
const ENDLESS: &str =
    "min: x; a: 1 <= 3 x - 3 y + z <= 2; b: z - 3 w <= 0; c: z - 3 w >= 0;\nint x, y, z, w;";

#[test]
fn an_endless_search_stops_at_the_limit() {
    let mut model = Model::parse(ENDLESS).unwrap();
    let solution = model.time_limit(Duration::from_millis(100)).solve().unwrap();
    assert_eq!((solution.status, solution.objective), (Status::Limit, None));
}

#[cfg(feature = "cli")]
#[test]
fn the_command_prints_json_and_exit_codes() {
    let lp = |text: &str, limit: &str| {
        common::run(
            common::program().args(["lp", "-", "--format", "json", "--time-limit", limit]),
            text,
        )
    };
    let farmer = std::fs::read_to_string(common::repo("examples/data/farmer.lp")).unwrap();
    let expected =
        r#"{"status":"optimal","objective":6315.625,"values":{"wheat":21.875,"barley":53.125}}"#;
    assert_eq!(lp(&farmer, "60").ok().trim_end(), expected);
    assert_eq!(lp("max: x;", "60").ok(), "{\"status\":\"unbounded\"}\n");
    assert!(lp("max: x", "60").fails(1).starts_with("<stdin>:1:7: error: expected `;`"));
    let stopped = lp(ENDLESS, "0.1");
    assert_eq!(stopped.stdout, "{\"status\":\"limit\"}\n");
    assert!(stopped.fails(3).contains("time limit of 0.1 s"));
}
