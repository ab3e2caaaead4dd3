//! The results of linear programs and of questions about a type chart.

use crate::chart::{Combination, Conflict, Fraction};
use crate::facts::Chart;
use crate::lp::Solution;
use serde_json::{Value, json};

/// What `lp` found, with floats or with the text of `exact` fractions.
pub fn lp(solution: &Solution, exact: bool) -> Value {
    let mut json = json!({ "status": solution.status.to_string() });
    if exact && let Some(objective) = solution.exact_objective() {
        json["objective"] = objective.into();
        json["values"] =
            solution.values.iter().map(|it| &it.0).zip(solution.exact_values()).collect();
    } else if !exact && let Some(objective) = solution.objective {
        json["objective"] = objective.into();
        json["values"] = solution.values.iter().cloned().collect();
    }
    if !exact && solution.is_rounded() {
        json["rounded"] = true.into();
    }
    json
}

/// One of the `solutions` of `types`: how often it has each type.
pub fn combination(combination: &Combination, chart: &Chart) -> Value {
    combination.members().iter().map(|&(id, count)| (chart.name(id), count)).collect()
}

/// The answer of `types` to a question that has no solution.
pub fn conflict(conflict: &Conflict, chart: &Chart) -> Value {
    let names = Vec::from_iter(conflict.entries.iter().map(|&entry| chart.name(entry)));
    let mut answer = json!({ "status": "infeasible", "conflict": names });
    if !conflict.minimal {
        answer["minimal"] = false.into();
    }
    answer
}

/// A combination's [`profile`](crate::chart::profile): its multiplier for each type.
pub fn type_profile(profile: &[Fraction], chart: &Chart) -> Value {
    chart.types().iter().zip(profile.iter().map(Fraction::to_string)).collect()
}
