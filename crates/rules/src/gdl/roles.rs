//! Warns of what GDL asks of a game's roles, where the text alone shows that it is lacking.

use super::sentence::{Sentence, key};
use crate::term::{Term, TermKind};
use crate::{Diagnostic, Source, Value};

/// The role that GDL-II gives to chance.
pub const RANDOM: &str = "random";

/// Something that GDL requires of a game, and that it lacks.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    NoMove(Value),
    NoGoal(Value),
    Goal(Value),
    Goals,
}

impl Flaw {
    pub fn of_goal(goal: Value) -> Option<Self> {
        let fits = goal.as_number().is_some_and(|number| (0.0..=100.0).contains(&number));
        (!fits).then_some(Self::Goal(goal))
    }

    pub fn warning(&self) -> Diagnostic {
        let (message, rule) = match self {
            Self::NoMove(role) => (
                format!("the role `{role}` has no legal move"),
                "every role has a move until the game ends, if only `noop`",
            ),
            Self::NoGoal(role) => (
                format!("the role `{role}` has no goal"),
                "every role has a `goal` at every ending; without one it scores 0 here",
            ),
            Self::Goal(goal) => (
                format!("the goal `{goal}` is not from 0 to 100"),
                "0 is the worst, and 100 the best",
            ),
            Self::Goals => (
                "a role has several goals at one ending".into(),
                "each has one; here it scores their mean",
            ),
        };
        Diagnostic::warning(message).help(format!("in GDL {rule}"))
    }
}

fn constant(term: &Term) -> Option<Value> {
    match &term.kind {
        TermKind::Int(int) => Some(Value::Int(*int)),
        TermKind::Quoted(name) => Some(name.as_str().into()),
        _ => None,
    }
}

pub(super) fn warnings(sentences: &[Sentence], source: &Source) -> Vec<Diagnostic> {
    let heads =
        |of| sentences.iter().map(|sentence| sentence.head).filter(move |head| key(head) == of);
    let column = |of, at| heads(of).filter_map(move |head| head.children().nth(at));
    let mut flaws = Vec::new();
    for (role, term) in column(("role", 1), 0).filter_map(|term| Some((constant(term)?, term))) {
        let lacks = |of| column(of, 0).all(|who| constant(who).is_some_and(|who| who != role));
        if lacks(("legal", 2)) {
            flaws.push((Flaw::NoMove(role.clone()), term));
        }
        if lacks(("goal", 2)) && role != RANDOM.into() {
            flaws.push((Flaw::NoGoal(role), term));
        }
    }
    flaws.extend(
        column(("goal", 2), 1).filter_map(|term| Some((Flaw::of_goal(constant(term)?)?, term))),
    );
    flaws.iter().map(|(flaw, term)| flaw.warning().at(source, term.span)).collect()
}
