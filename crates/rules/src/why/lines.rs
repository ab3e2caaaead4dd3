//! What of a rule's body an explanation shows: the literals as their author wrote them.

use super::numbering::at_tick;
use crate::rule::{Clause, Kind, Literal};
use crate::store::{Values, Word};

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    /// An atom or a call, which has a proof of its own.
    Fact(&'a Literal),
    Condition(&'a Literal),
}

impl<'a> Line<'a> {
    pub fn literal(self) -> &'a Literal {
        let (Self::Fact(literal) | Self::Condition(literal)) = self;
        literal
    }

    /// Whether it finds a value inside what was written as one literal.
    pub fn is_value(self, clause: &Clause) -> bool {
        let literal = self.literal();
        literal.called().is_some_and(|called| called.function) || clause.lookup(literal).is_some()
    }
}

/// A line for each literal that was written, after one for each function that it calls.
pub(super) fn lines<'a>(
    clause: &Clause,
    literals: impl IntoIterator<Item = &'a Literal>,
) -> Vec<Line<'a>> {
    // A removal's pattern has the place of its head.
    let in_head = |literal: &Literal| {
        literal.in_head || (clause.number.is_some() && literal.span == clause.head_span)
    };
    let shown = |l: &&Literal| !in_head(l) || l.called().is_some() || clause.lookup(l).is_some();
    let mut all: Vec<_> = literals.into_iter().filter(shown).collect();
    // What lies inside a literal comes before it.
    all.sort_by_key(|l| (in_head(l), l.span.end, std::cmp::Reverse(l.span.start), l.id));
    let mut lines = Vec::new();
    for written in all.chunk_by(|a, b| a.span == b.span) {
        lines.extend(
            written.iter().filter(|l| l.read().is_some()).map(|literal| Line::Fact(literal)),
        );
        lines.extend(
            written.last().filter(|last| last.read().is_none()).map(|last| Line::Condition(last)),
        );
    }
    lines
}

/// A literal as it was written, with the values in `regs` and the ticks that it means.
pub(super) fn quote(
    clause: &Clause,
    literal: &Literal,
    regs: &[Word],
    tick: Option<u64>,
    values: &Values,
) -> String {
    if let Some((_, default)) = clause.lookup(literal).and_then(|lookup| lookup.missing)
        && literal.group().is_some()
    {
        let read = at_tick(clause.quote(literal.span, regs, values), tick);
        return match literal.kind {
            Kind::Aggregate { result, .. } if regs[result] == Word::NONE => read,
            Kind::Aggregate { result, .. } => format!("{read} = {}", values.export(regs[result])),
            _ => format!("{read} = {}  by default", values.export(default)),
        };
    } else if !clause.denials.contains(&literal.id) {
        return at_tick(clause.quote(literal.span, regs, values), tick);
    }
    // A condition's own variables may have other values in the other branch.
    let mut regs = regs.to_vec();
    if let Kind::Not(group) = &literal.kind {
        let own = (1..regs.len()).filter(|reg| !group.inputs.contains(reg));
        own.for_each(|reg| regs[reg] = Word::NONE);
    }
    format!("\\+ ({})", at_tick(clause.quote(literal.span, &regs, values), tick))
}
