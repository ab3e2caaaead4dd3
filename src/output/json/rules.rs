//! The results of rules. Rows are streamed, since they may be many.

use crate::export::spell;
use crate::lang::{RuleProfile, Unmet, World};
use crate::output::{Chosen, Rows};
use crate::{Diagnostic, Result};
use serde_json::{Value, json};
use std::io::Write;

/// Writes a goal's answers as `query` does: an array with an object for each, keyed by the variables.
pub fn write_answers(out: &mut impl Write, rows: Rows) -> Result<()> {
    let variables = rows.variables().to_vec();
    write_rows(out, rows, Some(&variables))
}

/// Writes relations as `run` does: `{"tick":0,"relations":{"name":[[…]]}}`, with the tick if one is given.
pub fn write_relations(
    out: &mut impl Write,
    world: &mut World,
    chosen: &[Chosen],
    tick: Option<u64>,
) -> Result<()> {
    let tick = tick.map(|tick| format!("\"tick\":{tick},")).unwrap_or_default();
    write!(out, "{{{tick}\"relations\":{{")?;
    for (index, Chosen { key, label, .. }) in chosen.iter().enumerate() {
        write!(out, "{}{}:", if index == 0 { "" } else { "," }, json!(label))?;
        write_rows(out, world.facts(key)?, None)?;
    }
    Ok(write!(out, "}}}}")?)
}

/// Writes a JSON array, with an object for each row if there are `keys` and otherwise an array.
fn write_rows(out: &mut impl Write, mut rows: Rows, keys: Option<&[String]>) -> Result<()> {
    let [open, close] = if keys.is_some() { *b"{}" } else { *b"[]" };
    let (mut bytes, mut first) = (Vec::new(), true);
    out.write_all(b"[")?;
    while let Some(row) = rows.next_row() {
        bytes.clear();
        bytes.extend((!std::mem::take(&mut first)).then_some(b','));
        bytes.push(open);
        for (column, value) in row.iter().enumerate() {
            bytes.extend((column > 0).then_some(b','));
            if let Some(keys) = keys {
                spell::json(&mut bytes, (&keys[column]).into());
                bytes.push(b':');
            }
            spell::json(&mut bytes, value.into());
        }
        bytes.push(close);
        out.write_all(&bytes)?;
    }
    Ok(out.write_all(b"]")?)
}

/// The cost of each rule, as `run` has it.
pub fn profile(rules: &[RuleProfile]) -> Value {
    let rules = rules.iter().map(|rule| {
        let seconds = rule.time.as_secs_f64();
        json!({ "place": rule.place, "head": rule.head, "seconds": seconds, "rows": rule.rows })
    });
    json!({ "profile": rules.collect::<Vec<_>>() })
}

/// One file's result in `test`, from the number of its expectations and those that were not met.
pub fn test(source: &str, outcome: &Result<(usize, Vec<Unmet>)>) -> Value {
    let failure = |error: &Diagnostic, text: String| {
        let place = error.place();
        json!({
            "file": place.map(|place| place.0),
            "line": place.map(|place| place.1),
            "column": place.map(|place| place.2),
            "message": error.message(),
            "text": text,
        })
    };
    let failures: Vec<_> = match outcome {
        Ok((_, unmet)) => unmet.iter().map(|it| failure(&it.error, it.to_string())).collect(),
        Err(error) => error.diagnostics().iter().map(|it| failure(it, it.to_string())).collect(),
    };
    json!({
        "source": source,
        "ok": failures.is_empty(),
        "expectations": outcome.as_ref().ok().map(|(count, _)| count),
        "failures": failures,
    })
}
