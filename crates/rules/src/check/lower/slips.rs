//! Finds slips that show in how a term is written.

use super::Lowering;
use crate::catalog::{Role, Signature};
use crate::check::declare::Head;
use crate::check::lint::is_math;
use crate::rule::RelationId;
use crate::term::{Term, TermKind, nearest};
use crate::vocabulary::{CLAMP, Library, OPERATORS};

/// What other languages call the functions here.
const OTHER_NAMES: [(&str, &str); 8] = [
    ("ceil", "ceiling"),
    ("sgn", "sign"),
    ("signum", "sign"),
    ("integer", "round"),
    ("int", "truncate"),
    ("ln", "log"),
    ("power", "pow"),
    ("atan", "atan2"),
];

pub(super) fn is_number(term: &Term) -> bool {
    matches!(term.kind, TermKind::Int(_) | TermKind::Float(_))
}

impl Lowering<'_> {
    /// Warns if a term that has to be a number is a plain compound.
    pub(super) fn expect_number(&mut self, term: &Term) {
        let TermKind::Compound(name, args) = &term.kind else { return };
        if self.is_computed(term) {
            return;
        }
        let message = format!(
            "`{name}/{}` is no function, so this is a compound and not a number",
            args.len()
        );
        let warning = self.source.warning(term.span, message);
        let math = self.catalog.libraries.contains(&Library::Math);
        let builtin = OPERATORS.iter().map(|&(name, arity, _)| (name, arity)).chain([CLAMP]);
        let own = self.catalog.functions.values().flatten().map(|&id| &self.catalog.relations[id]);
        let mut known: Vec<_> = builtin.chain(own.map(|f| (f.name(), f.arity - 1))).collect();
        known.retain(|(name, _)| name.starts_with(char::is_alphabetic) && *name != "mod");
        known.sort_unstable_by_key(|&(name, arity)| (arity != args.len(), name));
        let meant =
            OTHER_NAMES.iter().find(|(other, _)| other == name).map_or(&**name, |found| found.1);
        let near = nearest(meant, known.iter().map(|&(name, _)| name));
        let warning = match known.iter().find(|(name, _)| Some(*name) == near) {
            _ if is_math(name, args.len()) => Library::Math.advise(warning, name),
            _ if self.catalog.find(name, args.len() + 1).is_some() => warning.help(format!(
                "`{name}/{}` is a relation; write it as a literal, with a variable for the value",
                args.len() + 1
            )),
            Some(&(near, arity)) if !math && is_math(near, arity) => warning
                .help(format!("did you mean `{near}/{arity}`? {}", Library::Math.advice(near))),
            Some(&(near, arity)) => warning.meant(name, near, Some(arity)),
            None => warning.help(format!(
                "define it, as in `{name}(…) := …`; `library(math)` has the usual functions"
            )),
        };
        self.warnings.push(warning);
    }

    /// Warns of `3-1` where it is written as Prolog writes a pair: in a fact, or in a list.
    pub(super) fn expect_no_pair(&mut self, term: &Term, data: bool) {
        if let TermKind::Operator("-", sides) = &term.kind
            && let [left, right] = &sides[..]
            && data
            && is_number(right)
            && (is_number(left) || matches!(left.kind, TermKind::Operator("-", _)))
            && left.span.end + 1 == right.span.start
        {
            let [whole, left, right] = [term, left, right].map(|term| self.source.slice(term.span));
            let warning = self
                .source
                .warning(term.span, format!("`{whole}` is arithmetic, so this is one number"));
            let fix = format!(
                "a pair is written `<{left}, {right}>`, and text in quotes; to subtract, put spaces round the `-`"
            );
            return self.warnings.push(warning.help(fix));
        }
        let data = data || matches!(term.kind, TermKind::List(..));
        let data = data && !self.is_computed(term);
        term.children().for_each(|child| self.expect_no_pair(child, data));
    }

    /// Warns of an atom that looks for a `count` of 0.
    pub(super) fn expect_no_zero(&mut self, id: RelationId, args: &[Term]) {
        let relation = &self.catalog.relations[id];
        if let Some(Term { kind: TermKind::Int(0), span, .. }) =
            args.last().filter(|_| relation.omits_zero())
        {
            let message =
                format!("`0` can never match the `count` of `{relation}`: a count of 0 is no fact");
            let fix = match relation.is_timed() {
                true => format!("write `{} = 0`", crate::check::lookups::spelling(relation)),
                false => "negate the atom, with `_` for the count".to_owned(),
            };
            self.warnings.push(self.source.warning(*span, message).help(fix));
        }
    }

    /// Warns of a head that leaves out a column with a default, and so is of another relation.
    pub(super) fn expect_whole_row(&mut self, head: &Head) {
        let own = &self.catalog.relations[head.relation];
        let wider = |it: &&Signature| {
            it.arity > own.arity && it.columns[own.arity..].iter().all(|it| it.default.is_some())
        };
        let undeclared =
            matches!(own.role, Role::Plain) && own.declared_at.is_none() && !own.supplied;
        if let Some(meant) = self.catalog.declared(own.name()).find(wider).filter(|_| undeclared) {
            let warning = self
                .source
                .warning(head.span, format!("this is `{own}`, and not the declared `{meant}`"));
            let name = &meant.columns[own.arity.saturating_sub(1)].name;
            self.warnings.push(
                warning.help(format!("to get the defaults, name a column, as in `{name}: …`")),
            );
        }
    }

    /// Warns of a head that a library lets others give only at the start.
    pub(super) fn expect_initial(&mut self, head: &Head) {
        let relation = &self.catalog.relations[head.relation];
        if let Some([reason, fix]) = relation.initial_only.as_deref()
            && !self.bundled
            && head.only_at != Some(0)
        {
            let message = format!("this sets `{relation}` after tick 0, {reason}");
            self.warnings.push(self.source.warning(head.span, message).help(fix));
        }
    }
}
