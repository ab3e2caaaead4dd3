//! What can go wrong in a call, in the words of the rules' author.

use super::{CallId, Solver};
use crate::eval::capped::brief;
use crate::graphs::shortest_path;
use crate::host::Mode;
use crate::rule::RelationId;
use crate::store::{Values, Word};
use crate::{Diagnostic, ErrorKind, Value};

/// How many calls at each end of a long chain are shown.
const ENDS: usize = 6;

/// A call as it is written, with `_` for its results.
fn shown(solver: &Solver, values: &Values, call: CallId) -> String {
    let called = solver.called(call);
    let mut inputs = solver.calls.tables[call.0 as usize].inputs.get(call.1 as usize).iter();
    let written = &called.modes[..called.modes.len() - usize::from(called.function)];
    let argument = |mode: &Mode| match (*mode == Mode::Given).then(|| inputs.next()).flatten() {
        Some(&word) => brief(values.export(word)),
        None => "_".to_owned(),
    };
    let (name, args) = (Value::from(&*called.name), Vec::from_iter(written.iter().map(argument)));
    if args.is_empty() { name.to_string() } else { format!("{name}({})", args.join(", ")) }
}

impl Solver<'_> {
    /// The error for an open call that negates or aggregates another, which waits for it.
    pub fn circle(&self, values: &Values, reader: usize, read: usize) -> Diagnostic {
        let waiting = |at: usize| {
            let open = &self.open[at];
            let readers = open.partial.iter().flat_map(|partial| &partial.readers);
            readers.chain([&open.caller]).map(|&at| at as usize).collect::<Vec<_>>()
        };
        let path = shortest_path(reader, read, waiting).unwrap_or_else(|| vec![reader, read]);
        let name = |at: usize| shown(self, values, self.open[at].call);
        let chain: Vec<_> = path.into_iter().rev().chain([read]).collect();
        let mut links: Vec<_> = chain.iter().take(ENDS).map(|&at| name(at)).collect();
        let hidden = chain.len().saturating_sub(2 * ENDS);
        links.extend((hidden > 0).then(|| format!("({hidden} more)")));
        links.extend(chain.iter().skip(ENDS + hidden).map(|&at| name(at)));
        let message = format!("the call `{}` needs its own answer, through this", name(read));
        Diagnostic::error(message)
            .kind(ErrorKind::Input)
            .note(format!("the chain is {}", links.join(" -> ")))
            .help("under a negation or an aggregate, each call must come nearer to an end")
    }

    /// The error for a function's call that has these two values, each from a rule of this number.
    pub(super) fn two_answers(
        &self,
        values: &Values,
        call: CallId,
        mut answers: [(Word, u32); 2],
    ) -> Diagnostic {
        answers.sort_by(|a, b| values.compare(a.0, b.0));
        let rules = &self.catalog.called[&RelationId(call.0 as usize)];
        let rule = |(_, number): (Word, u32)| &rules[number as usize];
        let message = format!("`{}` has two values", shown(self, values, call));
        let last = &rule(answers[usize::from(!rule(answers[1]).looks_up_facts())]).clause;
        let mut error = last.source.error(last.head_span, message);
        for answer in answers {
            let (value, rule) = (brief(values.export(answer.0)), rule(answer));
            let origin = if rule.looks_up_facts() {
                "a definition without a body".into()
            } else {
                rule.clause.place()
            };
            error = error.note(format!("it is `{value}` by {origin}"));
        }
        error.help("make the cases exclude each other, or choose with `min`, `max` or `sum`")
    }
}
