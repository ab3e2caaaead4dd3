//! The results of battles and of balancing.

use crate::Value;
use crate::balance::{Change, Coverage, Tuning};
use crate::battle::{Account, Combatant};
use crate::facts::{Chart, Roster};
use serde_json::json;

/// A fight, as `fight` has it.
pub fn fight(account: &Account) -> serde_json::Value {
    let sides = [0, 1].map(|at| {
        let (Combatant { name, level, damage }, hp) = (&account.sides[at], account.fight.hp[at]);
        let won = account.winner() == Some(at);
        json!({ "pokemon": name, "level": level, "damage": damage, "hp": hp, "won": won })
    });
    let log: Vec<_> =
        account.log.iter().map(|(round, hp)| json!({ "round": round, "hp": hp })).collect();
    let winner = account.winner().map(|at| account.sides[at].name);
    json!({ "sides": sides, "rounds": account.fight.rounds, "winner": winner, "log": log })
}

/// One changed cell of a roster, as `diff` and `tune` have it.
pub fn change(change: &Change, roster: &Roster) -> serde_json::Value {
    let [old, new] = [&change.old, &change.new].map(|cell| match cell {
        Some(Value::Int(int)) => json!(int),
        Some(Value::Symbol(text)) => json!(text),
        other => json!(other.as_ref().and_then(Value::as_number)),
    });
    json!({"pokemon": roster.name(change.species), "stat": change.column, "old": old, "new": new})
}

/// What `tune` found.
pub fn tuning(tuning: &Tuning, roster: &Roster) -> serde_json::Value {
    let all = |changes: &[Change]| Vec::from_iter(changes.iter().map(|it| change(it, roster)));
    let mut json =
        json!({"changes": all(&tuning.changes), "before": tuning.before, "after": tuning.after});
    if let Some(range) = &tuning.range {
        json["range"] = json!([range.start(), range.end()]);
    }
    if let Some(errors) = tuning.errors {
        json["errors"] = json!(errors);
        json["unfinished"] = json!(tuning.unfinished);
        json["unconfirmed"] = json!(all(&tuning.unconfirmed));
    }
    json
}

/// What `coverage` found.
pub fn coverage(coverage: &Coverage, chart: &Chart) -> serde_json::Value {
    let name = |id| chart.name(id);
    let types = coverage.types.iter().map(|entry| {
        json!({
            "type": name(entry.id), "best_hit": entry.best_hit,
            "weak": entry.weak, "resistant": entry.resistant, "help": entry.help,
        })
    });
    json!({
        "cannot_hit_hard": Vec::from_iter(coverage.cannot_hit_hard().map(name)),
        "weak_to": Vec::from_iter(coverage.weak_to().map(name)),
        "best_addition": coverage.best_addition().map(name),
        "types": Vec::from_iter(types),
    })
}
