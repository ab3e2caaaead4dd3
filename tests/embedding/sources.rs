//! Includes, and text that is not a program at all.

use crate::{ask, assert_refused};
use ludolog::Source;
use ludolog::lang::{Program, World};

#[test]
fn a_file_is_included_once_and_never_in_a_cycle() {
    let folder = tempfile::tempdir().unwrap();
    let compile = |files: &[(&str, &str)]| {
        files
            .iter()
            .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        Program::compile(Source::read(folder.path().join("a.dl")).unwrap())
    };
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    let a = ("a.dl", ":- include('sub/b.dl'). :- include('c.dl').");
    let diamond = [a, ("sub/b.dl", ":- include('../c.dl')."), ("c.dl", "p(1). p(1 / 0).")];
    let mut world = World::new(&compile(&diamond).unwrap());
    assert_eq!(ask(&mut world, "p(X)"), "1");
    assert_eq!(world.take_warnings().len(), 1);
    assert_refused(compile(&[("c.dl", ":- include('a.dl').")]), "include each other");
    assert_refused(compile(&[("c.dl", ":- include('./c.dl').")]), "include each other");
    assert_refused(compile(&[("c.dl", "\n:- include('d.dl').")]), "c.dl:2:12");
    assert_refused(compile(&[("c.dl", ":- include(library(nil)).")]), "no such library");
}

/// Swaps, drops and adds tokens in sound clauses, which reaches further than random text does.
#[test]
fn mangled_rules_and_goals_never_panic() {
    let bodies = [
        "p ( X , Y ) , ! q ( Y ) , X < Y + 1",
        "Y = sum Z * 2 : { p ( X , Z ) ; q ( Z ) } , q ( X )",
        "t[ n - 1 ] ( X ) , \\+ ( p ( X , _ ) , q ( _ ) ) , Y = \"{X}{n}\"",
        "p ( X , _ ) , [ Y | _ ] = [ < X , f ( X ) > ] , between ( 0 , 2 , X )",
        "r[ n ] ( X , D ) , q ( W ) , Y is max ( D , W )",
    ];
    let extra =
        "_ _A () [] <> true fail not is mod count list #min - ** == :- . 0 2.5 'é' \"\" | ->";
    let pool: Vec<_> = bodies.iter().chain([&extra]).flat_map(|text| text.split(' ')).collect();
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    let facts = "p(1, 2). p(2, 0). q(0). q(a). t[n](1). r[0](1, 1).";
    let mut asked = crate::world(facts);
    asked.step().unwrap();
    for _ in 0..4_000 {
        let clause = format!("r[ n ] ( X , #min ( Y ) ) :- {}", bodies[rng.usize(..bodies.len())]);
        let mut tokens: Vec<_> = clause.split(' ').collect();
        for _ in 0..rng.usize(1..3) {
            let (at, new) = (rng.usize(..tokens.len()), pool[rng.usize(..pool.len())]);
            tokens.splice(at..at + rng.usize(..2), (rng.u32(..4) > 0).then_some(new));
        }
        let clause = tokens.join(" ").replace("( )", "()");
        let goal = clause.split_once(":-").map_or("", |(_, body)| body);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let _ = asked.query::<()>(goal).map_err(|error| error.to_string());
            let _ = asked.why(goal).map(|why| why.to_string());
            let program =
                Program::compile(format!("{facts} {clause}.")).map_err(|e| e.to_string())?;
            let mut world = World::new(&program);
            world.settings_mut().max_rounds = 20;
            let _ = (world.step(), world.step(), world.plans(), program.warnings());
            let _ = (world.why("r(X, Y), X > 0"), world.why("r(2, 7)"));
            Ok::<_, String>(())
        }));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("on {clause}")).is_ok());
    }
    assert!(accepted > 100, "only {accepted} were programs");
}
