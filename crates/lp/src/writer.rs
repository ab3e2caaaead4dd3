//! Prints a [`Model`] in lp_solve's LP format.
//!
//! Invariant: no name can change the model's meaning. One that the format cannot hold is escaped,
//! and stays distinct from every other.

use super::lexer::{INFINITE, continues_name, means_infinity};
use super::model::{Interval, Model};
use super::number::Number;
use super::statement::{Keyword, maximizes};
use rustc_hash::FxHashSet;
use std::fmt::{self, Display, Formatter};

/// How many terms or names stand on one line.
const PER_LINE: usize = 8;

impl Display for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut names = escaped(self.variables.iter().map(|variable| variable.name.as_str()));
        // lp_solve solves no model without a variable, and ignores a row without one.
        let unused = if names.is_empty() { vec![0] } else { self.unused() };
        names.push("nothing".to_owned());
        for line in self.comment.lines() {
            writeln!(f, "// {line}")?;
        }
        let zeros = unused.into_iter().map(|index| (index, Number::default()));
        let objective: Vec<_> = self.objective.iter().cloned().chain(zeros).collect();
        write!(f, "{}: {}", if self.maximize { "max" } else { "min" }, sum(&objective, &names))?;
        if !self.constant.is_zero() {
            write!(f, " {:+}", self.constant)?;
        }
        writeln!(f, ";\n")?;
        let nothing = [(0, Number::default())];
        let labels = escaped(self.rows.iter().map(|row| row.name.as_str()));
        for (row, label) in self.rows.iter().zip(labels) {
            let terms = if row.terms.is_empty() { &nothing } else { &row.terms[..] };
            write_row(f, &label, &sum(terms, &names), &row.range)?;
        }
        for (variable, name) in self.variables.iter().zip(&names) {
            write_bounds(f, name, &variable.range)?;
        }
        let named = self.variables.iter().zip(&names);
        let integers = lines(named.filter(|pair| pair.0.integer).map(|pair| pair.1.clone()), ",");
        if !integers.is_empty() {
            writeln!(f, "\nint {integers};")?;
        }
        for (number, set) in (1..).zip(self.sets.iter().filter(|set| !set.members.is_empty())) {
            let members = lines(set.members.iter().map(|&index| names[index].clone()), ",");
            writeln!(f, "\nsos{}\nset{number}: {members};", set.width)?;
        }
        Ok(())
    }
}

impl Model {
    /// The variables that neither the objective nor a row mentions.
    fn unused(&self) -> Vec<usize> {
        let mut used = vec![false; self.variables.len()];
        let terms = self.rows.iter().flat_map(|row| &row.terms).chain(&self.objective);
        terms.for_each(|&(index, _)| used[index] = true);
        (0..used.len()).filter(|&index| !used[index]).collect()
    }
}

fn write_row(f: &mut Formatter<'_>, label: &str, sum: &str, range: &Interval) -> fmt::Result {
    let (low, high) = (written(&range.low), written(&range.high));
    if range.is_empty() {
        // lp_solve refuses an empty range, so this contradiction stands in for it.
        writeln!(f, "{label}: {sum} >= 1;\n{label}: {sum} <= 0;")
    } else if range.low == range.high {
        writeln!(f, "{label}: {sum} = {low};")
    } else if range.high.float() == f64::INFINITY {
        writeln!(f, "{label}: {sum} >= {low};")
    } else if range.low.float() == f64::NEG_INFINITY {
        writeln!(f, "{label}: {sum} <= {high};")
    } else {
        writeln!(f, "{label}: {low} <= {sum} <= {high};")
    }
}

fn write_bounds(f: &mut Formatter<'_>, name: &str, range: &Interval) -> fmt::Result {
    if range.is_empty() {
        return write_row(f, name, name, range);
    }
    if !range.low.is_zero() {
        write_bound(f, name, ">=", &range.low)?;
    }
    if range.high.is_finite() {
        write_bound(f, name, "<=", &range.high)?;
    }
    Ok(())
}

fn write_bound(f: &mut Formatter<'_>, name: &str, relation: &str, end: &Number) -> fmt::Result {
    if !end.recurs() {
        return writeln!(f, "{name} {relation} {};", written(end));
    }
    // A long numerator would be read as infinite, so both sides are scaled down.
    let (over, under) = end.exact().into_raw();
    let digits = over.to_string().len();
    let scale = if digits < 30 { String::new() } else { format!("e-{digits}") };
    writeln!(f, "{under}{scale} {name} {relation} {over}{scale};")
}

/// A limit as the format spells it.
fn written(end: &Number) -> Number {
    if end.float().is_infinite() { INFINITE.copysign(end.float()).into() } else { end.clone() }
}

fn sum(terms: &[(usize, Number)], names: &[String]) -> String {
    let term = |(index, by): &(usize, Number)| match format!("{by:+}").as_str() {
        "+1" => format!("+{}", names[*index]),
        "-1" => format!("-{}", names[*index]),
        by => format!("{by} {}", names[*index]),
    };
    lines(terms.iter().map(term), "")
}

fn lines(items: impl Iterator<Item = String>, comma: &str) -> String {
    let items: Vec<_> = items.collect();
    let lines: Vec<_> =
        items.chunks(PER_LINE).map(|line| line.join(&format!("{comma} "))).collect();
    lines.join(&format!("{comma}\n    "))
}

/// The names as the format can hold them. Those that it can hold already are kept.
fn escaped<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut taken: FxHashSet<_> = names.clone().map(str::to_owned).collect();
    let unique = |name: &str| {
        let first = escape(name);
        if first == name {
            return first;
        }
        let numbered = (2..).map(|number| format!("{first}~{number}"));
        let mut choices = std::iter::once(first.clone()).chain(numbered);
        choices.find(|choice| taken.insert(choice.clone())).expect("the choices never end")
    };
    names.map(unique).collect()
}

fn escape(name: &str) -> String {
    // After a sign, lp_solve takes even `inf2` and `inf.x` for infinity.
    let letters = name.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let reserved =
        means_infinity(letters) || Keyword::of(name).is_some() || maximizes(name).is_some();
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic());
    let mut text = String::from(if starts_well && !reserved { "" } else { "x_" });
    for byte in name.bytes() {
        match char::from(byte) {
            c if c.is_ascii() && continues_name(c) => text.push(c),
            _ => text += &format!("%{byte:02X}"),
        }
    }
    text
}
