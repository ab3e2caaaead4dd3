//! The formatter. It decides the spaces and the indentation, and leaves line breaks to the author,
//! except that it breaks a line which is too long.

mod lines;
mod pieces;

use crate::lang::gdl::is_gdl;
use crate::term::{self, Term, TermKind};
use crate::{Error, Result, Source};

/// The text of a rule file as `ludolog fmt` writes it: the same clauses and the same comments.
/// A syntax error is an error here too.
///
/// ```
/// let text = ludolog::editor::format("hot[n]( X ):-fire[n - 1](X) ,X>0 . % so far")?;
/// assert_eq!(text, "hot[n](X) :- fire[n-1](X), X > 0.  % so far\n");
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn format(source: impl Into<Source>) -> Result<String> {
    let source = source.into();
    if is_gdl(&source) {
        return Err(Error::input(format!("`{}` is GDL, which has no formatter", source.name())));
    }
    let (clauses, mistakes) = term::read(&source);
    Error::check(mistakes)?;
    let text = lines::lay_out(&pieces::of(source.text(), &clauses));
    // The text will replace the author's only copy.
    let (again, mistakes) = term::read(&Source::from(&text));
    if !mistakes.is_empty() || !are_alike(&Vec::from_iter(&clauses), &Vec::from_iter(&again)) {
        let name = source.name();
        return Err(Error::input(format!(
            "`{name}` is left alone: formatting would change its meaning"
        )));
    }
    Ok(text)
}

fn are_alike(a: &[&Term], b: &[&Term]) -> bool {
    use TermKind::*;
    let is_alike = |(a, b): (&&Term, &&Term)| {
        let tops_agree = match (&a.kind, &b.kind) {
            (Int(a), Int(b)) => a == b,
            (Float(a), Float(b)) => a == b,
            (Name(a), Name(b)) | (Quoted(a), Quoted(b)) | (Variable(a), Variable(b)) => a == b,
            (Compound(a, _), Compound(b, _)) => a == b,
            (Operator(a, _), Operator(b, _)) | (Aggregate(a, ..), Aggregate(b, ..)) => a == b,
            (Template(a), Template(b)) => a == b,
            (List(_, a), List(_, b)) => a.is_some() == b.is_some(),
            (Tuple(_), Tuple(_)) | (Timed(..), Timed(..)) => true,
            _ => false,
        };
        tops_agree && are_alike(&Vec::from_iter(a.children()), &Vec::from_iter(b.children()))
    };
    a.len() == b.len() && a.iter().zip(b).all(is_alike)
}
