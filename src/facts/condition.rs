//! A test on one column of a roster, such as `speed>=90`.

use super::Roster;
use crate::table::snake_case;
use crate::{Diagnostic, Error, Result, Value, table};
use std::cmp::Ordering;

/// The signs of a comparison, longest first, and the orders that each accepts.
const SIGNS: [(&str, &[Ordering]); 10] = {
    use Ordering::{Equal, Greater, Less};
    [
        ("<=", &[Less, Equal]),
        ("=<", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("!=", &[Less, Greater]),
        ("\\=", &[Less, Greater]),
        ("<>", &[Less, Greater]),
        ("==", &[Equal]),
        ("=", &[Equal]),
        ("<", &[Less]),
        (">", &[Greater]),
    ]
};

/// A column, a comparison and a value: `generation<=3`, `class!=boss` or `type=fire|water`.
///
/// Text matches in any case. A blank cell equals only the empty value, as in `form=`.
///
/// ```
/// use ludolog::facts::{Facts, Roster};
/// let first = Roster::from(Facts::national()).filter(&["generation <= 1".parse()?])?;
/// assert_eq!(first.names().len(), 151);
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    column: String,
    sign: &'static str,
    accepts: &'static [Ordering],
    value: String,
}

impl Roster {
    /// The entrants that meet every condition. Keeping none is an error.
    pub fn filter(&self, conditions: &[Condition]) -> Result<Self> {
        let tests = Error::all(conditions.iter().map(|condition| condition.test(self)))?;
        let kept: Vec<_> = self.ids().filter(|id| tests.iter().all(|t| t[id.index()])).collect();
        if kept.is_empty() {
            let written: Vec<_> = conditions.iter().map(Condition::to_string).collect();
            return Err(Error::input(format!("no entrant has `{}`", written.join("` and `"))));
        }
        Ok(self.select(&kept))
    }
}

impl Condition {
    /// Whether each entrant meets it.
    fn test(&self, roster: &Roster) -> Result<Vec<bool>> {
        let is_name = |name: &str| snake_case(name) == snake_case(&self.column);
        let cells: Vec<Vec<Value>> = match roster.column(&self.column) {
            Ok(column) => roster.ids().map(|id| column.values(id.index()).to_vec()).collect(),
            Err(_) if is_name("name") || roster.heading().is_some_and(is_name) => {
                roster.names().iter().map(|name| vec![name.as_str().into()]).collect()
            }
            Err(error) => return Err(error),
        };
        let equal = self.accepts.contains(&Ordering::Equal);
        if self.accepts.contains(&Ordering::Less) != self.accepts.contains(&Ordering::Greater) {
            let bound = table::number(&self.value)
                .filter(|_| cells.iter().flatten().any(|cell| cell.as_number().is_some()));
            let bound = bound.ok_or_else(|| {
                Error::input(format!("`{self}` needs a column of numbers and a number"))
            })?;
            let meets = |cell: &Value| {
                let order = cell.as_number().and_then(|number| number.partial_cmp(&bound));
                order.is_some_and(|order| self.accepts.contains(&order))
            };
            return Ok(cells.iter().map(|cell| cell.iter().any(meets)).collect());
        }
        let mut found = vec![false; cells.len()];
        for wanted in self.value.split('|').map(str::trim) {
            let (lower, number) = (wanted.to_lowercase(), table::number(wanted));
            let is_wanted = |cell: &Value| match cell {
                Value::Symbol(text) => text.to_lowercase() == lower,
                _ => cell.as_number() == number,
            };
            let has = |cell: &Vec<Value>| match cell.is_empty() {
                true => wanted.is_empty(),
                false => cell.iter().any(is_wanted),
            };
            // A misspelt value would silently keep everyone, or drop some.
            if number.is_none() && !wanted.is_empty() && !cells.iter().any(has) {
                let texts = cells.iter().flatten().filter_map(|cell| match cell {
                    Value::Symbol(text) => Some(&**text),
                    _ => None,
                });
                let message = format!("no entrant has `{wanted}` in `{}`", self.column);
                return Err(Diagnostic::error(message).suggest(wanted, texts).into());
            }
            found.iter_mut().zip(&cells).for_each(|(found, cell)| *found |= has(cell));
        }
        Ok(found.into_iter().map(|found| found == equal).collect())
    }
}

impl std::str::FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.find(['<', '>', '=', '!', '\\']).filter(|&at| at > 0).and_then(|at| {
            let &(sign, accepts) = SIGNS.iter().find(|(sign, _)| text[at..].starts_with(sign))?;
            let value = text[at + sign.len()..].trim().trim_matches(['"', '\'']).to_owned();
            Some(Self { column: text[..at].trim().to_owned(), sign, accepts, value })
        });
        parts.ok_or_else(|| {
            Error::input("write a column, one of = != < <= > >=, and a value, as in 'speed>=90'")
        })
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.column, self.sign, self.value)
    }
}
