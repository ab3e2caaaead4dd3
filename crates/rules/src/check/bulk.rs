//! Enters long runs of plain facts as rows, so that they cost little more than a table's.
//!
//! This has no messages of its own. It gives up at whatever needs one, and the program is then
//! read again, clause by clause.

use super::checked::Listed;
use crate::Source;
use crate::catalog::Catalog;
use crate::store::{Values, View};
use crate::term::{PlainFacts, Scalar, Span};
use rustc_hash::FxHashMap;

/// The facts in these stretches of text. Each relation has had a fact as a clause before.
pub(super) fn list(
    runs: &[(Source, Span)],
    catalog: &Catalog,
    values: &mut Values,
) -> Option<Vec<Listed>> {
    let mut all: Vec<Listed> = Vec::new();
    for (source, run) in runs {
        let (mut facts, mut end) = (PlainFacts::new(source, run.start), run.start);
        let mut lists = FxHashMap::default();
        while end < run.end {
            let (name, span, stop) = facts.read().expect("it was read before");
            let at = match lists.get(&(name, facts.args.len())) {
                Some(&at) => at,
                None => {
                    let relation = catalog.find(name, facts.args.len())?;
                    all.push(Listed {
                        relation,
                        source: source.clone(),
                        words: Vec::new(),
                        spans: Vec::new(),
                    });
                    *lists.entry((name, facts.args.len())).or_insert(all.len() - 1)
                }
            };
            let list = &mut all[at];
            let relation = &catalog.relations[list.relation];
            (!relation.is_timed()).then_some(())?;
            for (column, arg) in facts.args.iter().enumerate() {
                let view = match arg {
                    Scalar::Int(int) => View::Int(*int),
                    Scalar::Float(float) => View::float(*float),
                    Scalar::Name(name) if catalog.function(name, 0).is_some() => return None,
                    Scalar::Name(text) => View::Symbol(text),
                    Scalar::Quoted(text) => View::Symbol(text),
                };
                let word = values.intern(view).ok()?;
                list.words.push(match relation.columns.get(column) {
                    Some(column) => column.admit(word, values).ok()??,
                    None => word,
                });
            }
            if relation.omits(&list.words) {
                list.words.truncate(list.words.len() - facts.args.len());
            } else {
                list.spans.push(span);
            }
            end = stop;
        }
    }
    all.retain(|list| !list.spans.is_empty());
    Some(all)
}
