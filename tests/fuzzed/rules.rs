//! Compiles a program and does all that a host can do with it, under small limits.

use ludolog::battle::Battles;
use ludolog::facts::Facts;
use ludolog::lang::{Predicate, Program, World};
use ludolog::{Result, Source, Value, bridge};
use std::sync::LazyLock;
use std::time::Duration;

static PREDICATES: LazyLock<Vec<Predicate>> = LazyLock::new(|| {
    let mut predicates = bridge::battle::predicates(&Battles::new(Facts::classic()));
    predicates.extend(bridge::grid::predicates());
    predicates
});

/// The bytes are a program, then a goal, then a saved world, with form feeds between them.
pub fn drive(bytes: &[u8]) -> Result<()> {
    let mut parts = bytes.split(|&byte| byte == b'\x0c');
    let mut next = |name| Source::from_bytes(name, parts.next().unwrap_or_default().to_vec());
    let (rules, goal, saved) = (next("rules.dl")?, next("goal")?, next("saved.ron")?);
    // Keeps made-up paths from opening this machine's files.
    if rules.text().split("include").skip(1).any(|rest| !rest.starts_with("(library(")) {
        return Ok(());
    }
    let program = Program::builder().source(rules).predicates(PREDICATES.clone()).compile()?;
    show(Ok(program.warnings().iter().map(ToString::to_string).collect::<String>()));
    let mut world = match saved.text() {
        "" => World::new(&program),
        _ => World::restore(&program, saved)?,
    };
    restrain(&mut world);
    ask(&mut world, &goal);
    world.evaluate()?;
    for _ in 0..3 {
        world.step()?;
    }
    ask(&mut world, &goal);
    show(Ok(world.plans()));
    for relation in program.relations().take(6) {
        let holes = vec!["_"; relation.arity()].join(", ");
        let name = relation.name();
        let goal = if holes.is_empty() { name.to_owned() } else { format!("{name}({holes})") };
        ask(&mut world, &goal.into());
    }
    world.take_warnings().iter().for_each(|warning| show(Ok(warning)));

    let saved = world.save();
    let restored = World::restore(&program, saved.as_str());
    let mut restored = restored.unwrap_or_else(|error| panic!("cannot restore:\n{error}\n{saved}"));
    assert_eq!(restored.save(), saved);
    restrain(&mut restored);
    restored.set_program(&program)?;
    restored.step().map(drop)
}

fn restrain(world: &mut World) {
    let settings = world.settings_mut();
    settings.max_facts = 2_000;
    settings.max_rounds = 300;
    settings.max_memory = 1 << 20;
    settings.max_time = Some(Duration::from_millis(200));
    settings.history = 1;
}

fn ask(world: &mut World, goal: &Source) {
    let rows = world.query::<Vec<Value>>(goal.clone()).and_then(|answers| answers.into_vec());
    show(rows.map(|rows| rows.iter().flatten().map(Value::to_string).collect::<String>()));
    show(world.why(goal.clone()));
}

/// Printing is part of what must not panic.
fn show(result: Result<impl ToString>) {
    std::hint::black_box(result.map_or_else(|error| error.to_string(), |shown| shown.to_string()));
}
