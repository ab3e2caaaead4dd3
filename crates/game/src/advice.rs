//! Warnings about games that play, but probably not as their author meant.

use super::names::Names;
use crate::Diagnostic;
use crate::lang::World;

/// A program's warnings. If it is a game, they are a game's, and its players supply `does`.
#[doc(hidden)]
pub fn warnings(world: &World) -> Vec<Diagnostic> {
    let (program, mut as_game) = (world.program(), Vec::new());
    let Ok(names) = Names::of(program, &mut as_game) else { return program.warnings() };
    [program.warnings_supplying(Some(("does", 2))), as_game, merged_outcomes(world, names)].concat()
}

/// Where `chance` seems to list an outcome several times, to make it likelier.
pub(super) fn merged_outcomes(world: &World, names: Names) -> Vec<Diagnostic> {
    let places = names.chance.into_iter().flat_map(|id| world.repeats(id));
    let warnings = places.map(|(source, span)| {
        source
            .warning(
                span,
                "this can give one outcome of `chance` several times, which counts only once",
            )
            .help("make the number of ways its weight, as in `W = count : { card(_, Kind) }`")
    });
    warnings.collect()
}

/// The tables that the rules read and that have not been given, each as `name/arity` with its warning.
pub(super) fn missing_tables(world: &World) -> impl Iterator<Item = (String, Diagnostic)> {
    world.unfilled().map(|(relation, source, span)| {
        let message = format!("`{relation}` is declared, but has no rules and was given no rows");
        let fix = "state its facts, or give its table with `World::load_table`";
        (relation.to_string(), source.warning(span, message).help_host(fix))
    })
}
