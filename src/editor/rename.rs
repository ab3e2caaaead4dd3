//! Whether a new name leaves the meaning of the rules as it was.

use super::index::{Index, Name, Role};
use crate::game::RESERVED;
use crate::lang::{Program, is_bundled};
use crate::table::read_inputs;
use crate::term::{TermKind, read_goal};
use crate::{Error, Result, Source};

/// Words that mean something where a relation or a function could stand.
const KEYWORDS: &str = "n not is mod by forall true false fail count sum min max mean list \
    dynamic discontiguous multifile table initialization";

/// `program` says what is built in.
pub(super) fn check(name: &Name, new: &str, index: &Index, program: &Program) -> Result<()> {
    let spelt = read_goal(&Source::from(new)).map(|term| term.kind);
    let is_taken = |name| index.of(&name).next().is_some();
    let (old, arity) = match name {
        Name::Variable(file, clause, old) => {
            let is_variable = matches!(spelt, Ok(TermKind::Variable(read)) if read == new);
            refuse(!is_variable || new == "_", || {
                format!("`{new}` is no name for a variable, which starts with a capital")
            })?;
            let other = Name::Variable(file.clone(), *clause, new.into());
            return refuse(old != new && is_taken(other), || format!("`{new}` is already in use"));
        }
        Name::Relation(old, arity) | Name::Function(old, arity) => (old, *arity),
        _ => {
            let why = "only relations, functions and variables can be renamed, since tables may hold the rest";
            return Err(Error::input(why));
        }
    };
    let is_name = matches!(spelt, Ok(TermKind::Name(read)) if read == new);
    refuse(!is_name || KEYWORDS.split(' ').any(|it| it == new), || {
        format!("`{new}` cannot be used: a name starts with a small letter, and is no keyword")
    })?;
    all_is_read(index, old)?;
    refuse(index.of(name).any(|it| is_bundled(&index.sources[it.source])), || {
        format!("`{old}` has its name from a library")
    })?;
    // Named columns and keys blur arities, and a relation can be read as a function.
    let is_known =
        index.named(new).next().is_some() || index.functions.keys().any(|it| it.0 == new);
    let is_clash = match name {
        Name::Function(..) => {
            is_taken(Name::Value(new.into(), arity))
                || program.arithmetic().any(|it| it == (new, arity))
        }
        _ => check_relation((old, arity), new, index, program)?,
    };
    refuse(old != new && (is_known || is_clash), || format!("`{new}` is already in use"))
}

fn refuse(is_wrong: bool, why: impl FnOnce() -> String) -> Result<()> {
    if is_wrong { Err(Error::input(why())) } else { Ok(()) }
}

fn all_is_read(index: &Index, old: &str) -> Result<()> {
    let garbled =
        index.garbled.map(|at| format!("`{}` has a syntax error", index.sources[at].name()));
    let unread = || {
        let input = index.includes.iter().find(|it| Source::read((*it).clone()).is_err())?;
        Some(format!("`{}` cannot be read", input.path.display()))
    };
    let refusal = |why| Err(Error::input(format!("{why}, which may hide a use of `{old}`")));
    garbled.or_else(unread).map_or(Ok(()), refusal)
}

/// Fails if something outside the rules knows the old name, and says whether it knows the new.
fn check_relation(
    (old, arity): (&str, usize),
    new: &str,
    index: &Index,
    program: &Program,
) -> Result<bool> {
    let tables = Error::all(read_inputs(&index.tables))?;
    let is_table = |name| tables.iter().flatten().any(|it| it.name() == name);
    refuse(is_table(old), || format!("`{old}` has its name from a table"))?;

    // A relation that the rules define or declare hides a predicate.
    let is_own = index.of(&Name::Relation(old.into(), arity)).any(|it| it.role != Role::Reads);
    let predicates = program.predicates();
    let is_built_in = |name: &str| {
        ["true", "false", "fail"].contains(&name)
            || !is_own && predicates.iter().any(|it| it.split('(').next() == Some(name))
    };
    refuse(is_built_in(old), || format!("`{old}` is built in"))?;

    let is_timed = index.named(old).any(|it| it.0 == arity && it.1.is_timed);
    let is_reserved = |name| is_timed && RESERVED.iter().any(|it| (it.0, it.1) == (name, arity));
    refuse(is_reserved(old), || format!("a game knows `{old}` by that name"))?;
    Ok(is_table(new) || is_built_in(new) || is_reserved(new))
}
