//! The actor and inventory libraries, with the omurice and the burger on top.

mod hierarchy;
mod storms;
mod traces;

use ludolog::Source;
use ludolog::lang::{Program, World};
use serde::de::DeserializeOwned;

/// Both libraries and both dishes, followed by `script`.
fn program(script: &str) -> Program {
    let dish = |name: &str| {
        Source::read(format!("{}/examples/data/{name}.dl", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let builder = Program::builder().source(":- include(library(inventory)).");
    let compiled = builder.source(dish("omurice")).source(dish("burger")).source(script).compile();
    compiled.unwrap_or_else(|error| panic!("{error}"))
}

fn read<T: DeserializeOwned, C: FromIterator<T>>(world: &mut World, relation: &str) -> C {
    world.facts(relation).unwrap().map(Result::unwrap).collect()
}

#[test]
fn including_a_library_raises_no_warning() {
    let libraries = ["actors", "inventory"]
        .map(|name| Program::compile(format!(":- include(library({name})).")).unwrap());
    for program in libraries.into_iter().chain([program("")]) {
        let mut world = World::new(&program);
        world.step().unwrap();
        let warnings = [program.warnings(), world.take_warnings()].concat();
        assert!(warnings.is_empty(), "{warnings:?}");
    }
}

#[test]
fn the_reference_lists_every_public_relation() {
    let reference = include_str!("../../docs/actors.md");
    let program = Program::compile(":- include(library(inventory)).").unwrap();
    for name in program.relations().map(|relation| relation.name()) {
        let private = name.starts_with("actors__") || name.starts_with("inventory__");
        assert!(private || reference.contains(&format!("| `{name}(")), "{name}");
    }
}
