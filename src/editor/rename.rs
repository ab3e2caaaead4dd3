//! Whether a new name leaves the meaning of the rules as it was.

use super::index::{Index, Name};
use crate::game::RESERVED;
use crate::lang::{Program, is_bundled};
use crate::term::{TermKind, read_goal};
use crate::{Error, Result, Source};

/// Words that mean something wherever a relation or a function could stand.
const KEYWORDS: [&str; 15] = [
    "n", "not", "is", "mod", "by", "forall", "true", "false", "fail", "count", "sum", "min", "max",
    "mean", "list",
];

/// `imported` has what libraries and tables supply.
pub(super) fn check(name: &Name, new: &str, index: &Index, imported: &Program) -> Result<()> {
    let refuse = |why: String| Err(Error::input(why));
    let is_predicate =
        |name: &str| imported.predicates().iter().any(|it| it.split('(').next() == Some(name));
    let is_supplied = |name: &str| imported.relations().any(|it| it.name() == name);
    let (old, taken) = match name {
        Name::Relation(old, arity) => (old, vec![Name::Relation(new.into(), *arity)]),
        Name::Function(old, arity) => {
            (old, vec![Name::Function(new.into(), *arity), Name::Value(new.into(), *arity), Name::Relation(new.into(), arity + 1)])
        }
        Name::Variable(file, clause, old) => (old, vec![Name::Variable(file.clone(), *clause, new.into())]),
        _ => return refuse("only relations, functions and variables can be renamed, since tables may hold the rest".into()),
    };
    let is_variable = matches!(name, Name::Variable(..));
    match read_goal(&Source::from(new)).map(|term| term.kind) {
        Ok(TermKind::Variable(read)) if is_variable && read == new && new != "_" => {}
        Ok(TermKind::Name(read)) if !is_variable && read == new && !KEYWORDS.contains(&new) => {}
        _ if is_variable => {
            return refuse(format!(
                "`{new}` is no name for a variable, which starts with a capital"
            ));
        }
        _ => {
            return refuse(format!(
                "`{new}` cannot be used: a name starts with a small letter, and is no keyword"
            ));
        }
    }
    let is_relation = matches!(name, Name::Relation(..));
    if let Some(source) = index.garbled.filter(|_| !is_variable) {
        let file = index.sources[source].name();
        refuse(format!("`{file}` has a syntax error, which may hide a use of `{old}`"))
    } else if old != new
        && (taken.iter().any(|it| index.of(it).next().is_some()) || is_relation && is_supplied(new))
    {
        refuse(format!("`{new}` is already in use"))
    } else if index.of(name).any(|it| is_bundled(&index.sources[it.source]))
        || is_relation && is_supplied(old)
    {
        refuse(format!("`{old}` has its name from a library or a table"))
    } else if is_relation
        && is_predicate(old)
        && index.of(name).all(|it| it.role == super::index::Role::Reads)
    {
        refuse(format!("`{old}` is built in"))
    } else if let Name::Relation(_, arity) = name
        && RESERVED.iter().any(|it| (it.0, it.1) == (old, *arity))
        && index.named(old).any(|(_, shape)| shape.is_timed)
    {
        refuse(format!("a game knows `{old}` by that name"))
    } else {
        Ok(())
    }
}
