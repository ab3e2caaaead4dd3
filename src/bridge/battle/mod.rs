//! The facts and the battle predicates, as relations with names.

mod catalog;
mod signature;

pub(crate) use catalog::catalog;
pub(crate) use signature::{Datum, Given, Mode, Relation, Sort};
