//! Puts tick numbers in quoted literals, since a proof spans ticks and `n` differs in each.

use crate::Source;
use crate::term::{self, Span, Term, TermKind};

/// A literal's text with `[n]` and `[n-k]` as the ticks that they mean at `now`. One that would
/// come before tick 0 stays as it is.
pub(super) fn at_tick(mut text: String, now: Option<u64>) -> String {
    let Some(now) = now.filter(|_| text.contains('[')) else { return text };
    let mut found = Vec::new();
    term::read_goal(&Source::from(&*text)).iter().for_each(|literal| lags(literal, &mut found));
    for (span, lag) in found.into_iter().rev() {
        if let Some(tick) = now.checked_sub(lag) {
            text.replace_range(span.start as usize..span.end as usize, &tick.to_string());
        }
    }
    text
}

/// Each relative tick, left to right, with how far back it looks.
fn lags(term: &Term, found: &mut Vec<(Span, u64)>) {
    let TermKind::Timed(_, tick) = &term.kind else {
        return term.children().for_each(|child| lags(child, found));
    };
    match (&tick.kind, tick.children().last().map(|lag| &lag.kind)) {
        (TermKind::Name(_), _) => found.push((tick.span, 0)),
        (_, Some(&TermKind::Int(lag))) => found.push((tick.span, lag.unsigned_abs())),
        _ => {}
    }
}
