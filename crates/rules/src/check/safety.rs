//! Finds variables to which nothing gives a value.

use crate::Diagnostic;
use crate::rule::{Clause, Kind, Literal, Reg, Rule, schedule};
use crate::term::{Span, nearest};

/// The unbound variables of one clause's rules, each reported once.
pub(super) fn unbound(rules: &[Rule]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for Rule { clause, head, body } in rules {
        search(body, &head.args, clause.bound(), clause, &mut found);
    }
    found.sort_by_key(|&(reg, _)| reg);
    found.dedup_by_key(|&mut (reg, _)| reg);
    let report = |(reg, literal)| describe(&rules[0].clause, reg, literal, rules.len() > 1);
    found.into_iter().map(report).collect()
}

/// Adds each unbound variable with the literal that needs it, or with none for the head.
fn search<'a>(
    body: &'a [Literal],
    head: &[Reg],
    mut bound: Vec<bool>,
    clause: &Clause,
    found: &mut Vec<(Reg, Option<&'a Literal>)>,
) {
    let done = schedule(body, &mut bound, |_| true);
    let stuck: Vec<_> = body.iter().filter(|l| done.iter().all(|other| other.id != l.id)).collect();
    let uses =
        stuck.iter().flat_map(|&literal| literal.regs.iter().map(move |&reg| (reg, Some(literal))));
    let missing: Vec<_> = (uses.chain(head.iter().map(|&reg| (reg, None))))
        .filter(|&(reg, _)| !bound[reg] && clause.registers[reg].name.is_some())
        .collect();
    // A variable that waits only for another one is not a mistake of its own.
    let waits = |reg: Reg| {
        stuck.iter().any(|literal| match literal.kind {
            Kind::Same(..) => false,
            Kind::Structure { whole, .. } => whole == reg,
            _ => literal.regs.contains(&reg) && !literal.needs.contains(&reg),
        })
    };
    let causes: Vec<_> = missing.iter().copied().filter(|&(reg, _)| !waits(reg)).collect();
    found.extend(if causes.is_empty() { missing } else { causes });
    for group in body.iter().filter_map(Literal::group) {
        group.inputs.iter().for_each(|&reg| bound[reg] = true);
        group.choices.iter().for_each(|choice| search(choice, &[], bound.clone(), clause, found));
    }
}

fn describe(clause: &Clause, reg: Reg, literal: Option<&Literal>, choices: bool) -> Diagnostic {
    let name = clause.registers[reg].name.as_deref().unwrap_or_default();
    let within = literal.map_or(clause.head_span, |literal| literal.span);
    let mut mentions =
        clause.mentions.iter().filter(|&&(span, r)| r == reg && within.to(span) == within);
    let span: Span = mentions.next().map_or(clause.registers[reg].span, |&(span, _)| span);
    let error = |message: String| clause.source.error(span, message);
    let positive = match misspelling(clause, reg) {
        Some(other) => format!("spell `{name}` and `{other}` alike, if they are one variable"),
        None => format!("use `{name}` in a positive atom, such as `thing({name})`"),
    };
    let diagnostic = match literal.filter(|literal| !literal.in_head).map(|literal| &literal.kind) {
        Some(Kind::Call(callee, _)) => {
            let needs = format!("`{}` needs `{name}` to be given", callee.name());
            error(format!("{needs}, but nothing gives it a value"))
                .note(format!("it is called as `{}`", callee.signature()))
                .help(format!("write a value here, or {positive}"))
        }
        _ if name == "_" => error("`_` never has a value, and one is needed here".into())
            .help("write a value, or a variable that a positive atom binds"),
        None if clause.number.is_none() => error(format!("`{name}` has no value in some answers")),
        None if clause.head_span == clause.span && clause.given.is_empty() => {
            error(format!("a fact cannot hold the variable `{name}`")).help(format!(
                "for a name, write `'{name}'` in quotes; for a rule, add a body that binds it"
            ))
        }
        None => {
            let message = "is in the head of this rule, but nothing in its body gives it a value";
            error(format!("`{name}` {message}")).help(positive)
        }
        Some(Kind::Not(_)) => {
            error(format!("`{name}` is only under a negation, which gives it no value"))
                .help(format!("write `_` for any value, or {positive}"))
        }
        Some(Kind::Aggregate { .. }) => {
            let message = "is used outside this aggregate too, so it must get its value there";
            error(format!("`{name}` {message}")).help(positive)
        }
        Some(_) => error(format!("nothing gives `{name}` a value"))
            .help(format!("arithmetic, templates and comparisons never bind; {positive}")),
    };
    if choices { diagnostic.note("each side of a `;` has to bind it") } else { diagnostic }
}

/// A variable with nearly the same name, where one of the two is written only once.
fn misspelling(clause: &Clause, reg: Reg) -> Option<&str> {
    let name = |reg: Reg| clause.registers[reg].name.as_deref().filter(|name| name.len() > 2);
    let mut uses = vec![0; clause.registers.len()];
    clause.mentions.iter().for_each(|&(_, reg)| uses[reg] += 1);
    let written = name(reg)?;
    // `Hp1` beside `Hp2` is a choice, not a slip.
    let stem = |name: &str| name.trim_end_matches(char::is_numeric).to_owned();
    let others = (0..uses.len()).filter(|&other| uses[other] == 1 || uses[reg] == 1);
    nearest(written, others.filter_map(name).filter(|other| stem(other) != stem(written)))
}
