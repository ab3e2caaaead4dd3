//! A roster's columns as the predicates `stat/3` and `tag/3`.

use crate::facts::Roster;
use crate::lang::{Call, Predicate};
use crate::{Error, Result, Value};
use std::sync::{Arc, LazyLock};

/// `stat(Name, Column, Number)` and `tag(Name, Column, Text)`: each cell that holds one.
///
/// ```
/// use ludolog::lang::{Program, World};
/// let roster = ludolog::facts::Roster::parse("Ship,Top Speed\nWasp,31\nOx,12")?;
/// let program = Program::builder().predicates(ludolog::bridge::roster::predicates(&roster));
/// let mut world = World::new(&program.compile()?);
/// assert_eq!(world.query::<u32>("stat(wasp, top_speed, S)")?.first()?, Some(31));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn predicates(roster: &Roster) -> Vec<Predicate> {
    let roster = roster.clone();
    lazy_predicates(move || Ok(roster))
}

/// As [`predicates`], but `load` runs only when one of them is first called.
pub(crate) fn lazy_predicates(
    load: impl FnOnce() -> Result<Roster> + Send + 'static,
) -> Vec<Predicate> {
    let roster = Arc::new(LazyLock::new(load));
    let predicate = |(signature, numbers)| {
        let roster = Arc::clone(&roster);
        Predicate::new(signature, move |call| {
            answer(LazyLock::force(&roster).as_ref().map_err(Error::clone)?, numbers, call)
        })
    };
    [("stat(?Name, ?Column, -Number)", true), ("tag(?Name, ?Column, ?Text)", false)]
        .map(predicate)
        .into()
}

/// Changes the cell that a fact of `stat` or `tag` names.
pub(crate) fn set(roster: &mut Roster, fact: &Value) -> Result<()> {
    let wrong = |why: &str| Err(Error::input(format!("`{fact}` cannot be set: {why}")));
    let (kind, args) = match fact {
        Value::Compound(kind, args) if ["stat", "tag"].contains(&&**kind) && args.len() == 3 => {
            (&**kind, args)
        }
        _ => return wrong("the host answers it; vary a cell of `stat` or `tag` instead"),
    };
    let [name, column] = [&args[0], &args[1]].map(crate::game::label);
    let entrant = roster.find(&name)?;
    match (kind, &args[2]) {
        ("tag", Value::Symbol(text)) => roster.set_tag(entrant, &column, text),
        ("stat", value) if let Some(number) = value.as_number() => {
            roster.set_stat(entrant, &column, number)
        }
        _ => wrong("`stat` has numbers, and `tag` has text"),
    }
}

fn answer(roster: &Roster, numbers: bool, call: &mut Call) -> Result<()> {
    let name = |at: usize| match call.value(at) {
        Some(Value::Symbol(name)) => Some(name.to_string()),
        other => other.map(Value::to_string),
    };
    let ids = match name(0) {
        Some(name) if call.is_written(0) => vec![roster.find(&name).map_err(|e| call.blame(0, e))?],
        Some(name) => Vec::from_iter(roster.get(&name)),
        None => roster.ids().collect(),
    };
    let wanted = name(1).map(|name| name.to_lowercase());
    let columns =
        roster.columns().iter().filter(|c| wanted.as_ref().is_none_or(|name| c.name == *name));
    if let Some(name) = name(1).filter(|_| call.is_written(1) && columns.clone().next().is_none()) {
        return Err(call.blame(1, roster.no_column(&name).into()));
    }
    for (id, column) in ids.into_iter().flat_map(|id| columns.clone().map(move |c| (id, c))) {
        for value in column.values(id.index()).iter().filter(|v| v.as_number().is_some() == numbers)
        {
            call.answer_values([
                roster.name(id).into(),
                column.name.as_str().into(),
                value.clone(),
            ])?;
        }
    }
    Ok(())
}
