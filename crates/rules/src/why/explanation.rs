//! What `why` returns, and its picture as a tree.

use crate::Value;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::fmt::{self, Display};

/// Branches deeper than this are numbered instead of indented further.
const DEEPEST_INDENT: usize = 32;

/// A proof, or the reasons that there is none. It prints as a tree.
///
/// The steps are a flat list that starts with the goal, so a fact that is used twice is there once.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    holds: bool,
    steps: Vec<Step>,
}

/// One line of an [`Explanation`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The fact or the condition, with values in place of variables.
    pub text: String,
    /// What kind of line it is.
    pub reason: Reason,
    /// For a fact, its relation's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<String>,
    /// For a fact of which all arguments are known, those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<Value>>,
    /// For a timed fact, its tick.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<u64>,
    /// For a fact of a state that has stood unchanged, the tick since which it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<u64>,
    /// Where the rule or the fact is written, as `FILE:LINE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The positions in the list of the steps below this one.
    pub premises: Vec<usize>,
}

/// The kind of a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A goal of several literals, which are its premises.
    Goal,
    /// A fact that is stated in the program or was inserted.
    Given,
    /// A fact that a rule derives from its premises.
    Rule,
    /// A comparison, negation, aggregate or call that holds.
    Condition,
    /// A fact of an earlier tick whose causes are no longer kept.
    Remembered,
    /// A fact or goal that does not hold. Each rule that could give it is a premise.
    Absent,
    /// The literal at which a rule stops. Its premises are the literals that held before it.
    Stops,
    /// The fact whose `#min` or `#max` value is better.
    Beats,
    /// A fact of a state that an earlier tick wrote. Its premise is the fact at that tick.
    Unchanged,
    /// The fact that has the same key, or the value that a function has instead.
    Instead,
    /// A fact of a state that a rule removed, or without a place the host.
    Removed,
    /// A value that `+=` and `-=` made. Its premises are what they went onto, and each amount.
    Total,
    /// The default that a total went onto.
    Default,
}

impl Step {
    pub(super) fn new(text: String, reason: Reason) -> Self {
        Self {
            text,
            reason,
            relation: None,
            args: None,
            tick: None,
            since: None,
            place: None,
            premises: Vec::new(),
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = &self.text;
        match (self.reason, &self.place) {
            (Reason::Given, Some(place)) => write!(f, "{text}  stated at {place}"),
            (Reason::Given, None) => write!(f, "{text}  given"),
            (Reason::Rule, Some(place)) => write!(f, "{text}  by {place}"),
            (Reason::Remembered, _) => write!(f, "{text}  its causes are no longer kept"),
            (Reason::Absent, _) if self.premises.is_empty() => {
                write!(f, "{text}  does not hold: no fact or rule matches it")
            }
            (Reason::Absent, _) => write!(f, "{text}  does not hold"),
            (Reason::Stops, place) => {
                let after = if self.premises.is_empty() { "" } else { ", after" };
                write!(f, "{} stops at {text}{after}", place.as_deref().unwrap_or("it"))
            }
            (Reason::Beats, _) => write!(f, "{text}  is the best value"),
            (Reason::Unchanged, _) => {
                write!(f, "{text}  unchanged since tick {}", self.since.unwrap_or(0))
            }
            (Reason::Total, _) => write!(f, "{text}  is the sum of"),
            (Reason::Default, _) => write!(f, "{text}  by default"),
            (Reason::Instead, _) if self.premises.is_empty() => write!(f, "{text}  holds instead"),
            (Reason::Instead, _) => write!(f, "{text}  holds instead, as the sum of"),
            (Reason::Removed, place) => {
                write!(f, "{text}  removed by {}", place.as_deref().unwrap_or("the host"))
            }
            _ => f.write_str(text),
        }
    }
}

impl Explanation {
    pub(super) fn new(holds: bool, steps: Vec<Step>) -> Self {
        Self { holds, steps }
    }

    /// The same, without the steps that are more than `depth` below the goal.
    pub(super) fn cut_below(self, depth: usize) -> Self {
        let mut numbers = FxHashMap::from_iter([(0, 0)]);
        let (mut order, mut steps) = (vec![(0, 0)], Vec::new());
        while let Some(&(at, level)) = order.get(steps.len()) {
            let mut step = self.steps[at].clone();
            if level == depth && !step.premises.is_empty() {
                step = Step { reason: Reason::Condition, premises: Vec::new(), ..step };
            }
            for premise in &mut step.premises {
                *premise = *numbers.entry(*premise).or_insert_with(|| {
                    order.push((*premise, level + 1));
                    order.len() - 1
                });
            }
            steps.push(step);
        }
        Self { steps, ..self }
    }

    /// Whether the goal holds.
    pub fn holds(&self) -> bool {
        self.holds
    }

    /// The lines. The first is the goal.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [goal, only] = &self.steps[..]
            && (goal.reason, only.reason) == (Reason::Goal, Reason::Condition)
        {
            return write!(f, "{}  holds", only.text);
        }
        let mut shown = vec![false; self.steps.len()];
        // A proof can be any height, so this keeps its own stack: a step, its depth, and whether
        // it is the last of its siblings.
        let (mut pending, mut lasts) = (vec![(0, 0_usize, true)], Vec::new());
        while let Some((at, depth, last)) = pending.pop() {
            let step = &self.steps[at];
            lasts.truncate(depth.saturating_sub(1));
            if depth > 0 {
                f.write_str("\n")?;
                lasts
                    .iter()
                    .take(DEEPEST_INDENT)
                    .try_for_each(|&last| f.write_str(if last { "   " } else { "│  " }))?;
                f.write_str(if last { "└─ " } else { "├─ " })?;
                lasts.push(last);
            }
            if depth > DEEPEST_INDENT + 1 {
                write!(f, "({depth}) ")?;
            }
            if std::mem::replace(&mut shown[at], true) && !step.premises.is_empty() {
                write!(f, "{}  as above", step.text)?;
            } else {
                write!(f, "{step}")?;
                let premises = step.premises.iter().rev().enumerate();
                pending.extend(
                    premises.map(|(from_end, &premise)| (premise, depth + 1, from_end == 0)),
                );
            }
        }
        Ok(())
    }
}
