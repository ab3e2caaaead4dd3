//! Calculates the formulas of an `.xlsx` file that have no saved value.
//!
//! It knows arithmetic, comparisons and the functions of [`call`]. Invariant: whatever it does not
//! know, or a spreadsheet would settle by turning one type into another, stays uncalculated.

use super::formula::{Names, Token, tokens};
use super::grid::{Area, Entry, Grid};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

/// How deep brackets and formulas that wait for each other may be nested, together.
const MOST_DEPTH: usize = 200;

/// How many cells may be looked at in all.
const MOST_WORK: usize = 50_000_000;

/// Operators by how tightly they bind. All take their left side first, `^` too.
const LEVELS: [&[&str]; 5] =
    [&["=", "<>", "<", "<=", ">", ">="], &["&"], &["+", "-"], &["*", "/"], &["^"]];

/// A sheet, and the position of a cell among those that it stores.
pub(super) type Key = (usize, usize);

/// What part of a formula comes to.
enum Operand {
    Value(Entry),
    /// The filled cells of an area, and whether that is a single cell.
    Cells(Vec<Entry>, bool),
}

/// Gives a value to each uncalculated formula for which one can be found.
pub(super) fn fill_in(grids: &mut [Grid], names: &Names) {
    let mut calculator =
        Calculator { grids, names, found: FxHashMap::default(), depth: 0, work: 0 };
    for (sheet, grid) in grids.iter().enumerate() {
        let open = grid.stored.iter().enumerate().filter(|(_, c)| c.entry == Entry::Uncalculated);
        open.for_each(|(at, _)| drop(calculator.value((sheet, at))));
    }
    for ((sheet, at), entry) in calculator.found {
        grids[sheet].stored[at].entry = entry;
    }
}

/// The sheet that a formula on the sheet `own` means by a name, or by none.
pub(super) fn sheet_of(grids: &[Grid], own: usize, name: Option<&str>) -> Option<usize> {
    let Some(name) = name.map(str::to_lowercase) else { return Some(own) };
    grids.iter().position(|grid| grid.name.to_lowercase() == name)
}

struct Calculator<'g> {
    grids: &'g [Grid],
    names: &'g Names,
    /// A formula is here as uncalculated while it is worked on, which ends any cycle.
    found: FxHashMap<Key, Entry>,
    depth: usize,
    work: usize,
}

impl Calculator<'_> {
    fn value(&mut self, key @ (sheet, at): Key) -> Entry {
        let cell = &self.grids[sheet].stored[at];
        let Some(formula) = cell.formula.as_ref().filter(|_| cell.entry == Entry::Uncalculated)
        else {
            return cell.entry.clone();
        };
        if let Some(found) = self.found.get(&key) {
            return found.clone();
        }
        self.found.insert(key, Entry::Uncalculated);
        let tokens = tokens(formula, self.names, cell.place.0).unwrap_or_default();
        let mut rest = &tokens[..];
        let whole = self.expression(sheet, &mut rest, 0).filter(|_| rest.is_empty());
        let entry = whole.map_or(Entry::Uncalculated, |whole| whole.value());
        self.found.insert(key, entry.clone());
        entry
    }

    /// Takes an expression whose operators are of this level or bind tighter.
    fn expression(&mut self, sheet: usize, rest: &mut &[Token], level: usize) -> Option<Operand> {
        let mut left = self.signed(sheet, rest)?;
        while let [Token::Sign(sign), after @ ..] = rest
            && let Some(own) = LEVELS.iter().position(|signs| signs.contains(sign))
            && own >= level
        {
            *rest = after;
            let right = self.expression(sheet, rest, own + 1)?;
            left = operate(sign, &left, &right).into();
        }
        Some(left)
    }

    /// A sign binds tighter than any operator, so `-2^2` is 4.
    fn signed(&mut self, sheet: usize, rest: &mut &[Token]) -> Option<Operand> {
        self.depth += 1;
        let operand = if self.depth > MOST_DEPTH { None } else { self.operand(sheet, rest) };
        self.depth -= 1;
        let mut operand = operand?;
        while eat(rest, "%") {
            operand = operand.number().and_then(|n| number(n / 100.0)).into();
        }
        Some(operand)
    }

    fn operand(&mut self, sheet: usize, rest: &mut &[Token]) -> Option<Operand> {
        Some(match rest.split_off_first()? {
            Token::Number(n) => number(*n).into(),
            Token::Bool(truth) => Operand::Value(Entry::Bool(*truth)),
            Token::Text(text) => Operand::Value(Entry::Text(text.as_str().into())),
            Token::Cells(name, area) => {
                self.cells(sheet_of(self.grids, sheet, name.as_deref())?, *area)?
            }
            Token::Sign("+") => self.signed(sheet, rest)?,
            Token::Sign("-") => self.signed(sheet, rest)?.number().and_then(|n| number(-n)).into(),
            Token::Sign("(") => self.expression(sheet, rest, 0).filter(|_| eat(rest, ")"))?,
            Token::Sign(_) => return None,
            Token::Call(name) => {
                let mut arguments = Vec::new();
                while !eat(rest, ")") {
                    if !arguments.is_empty() && !eat(rest, ",") {
                        return None;
                    }
                    arguments.push(self.expression(sheet, rest, 0)?);
                }
                call(name, &arguments).into()
            }
        })
    }

    fn cells(&mut self, sheet: usize, Area { first, last }: Area) -> Option<Operand> {
        let Grid { stored, fault: None, .. } = &self.grids[sheet] else { return None };
        let within = stored.partition_point(|cell| cell.place < first)
            ..stored.partition_point(|cell| cell.place <= last);
        self.work = self.work.saturating_add(within.len());
        if self.work > MOST_WORK {
            return None;
        }
        let inside = within.filter(|&at| (first.1..=last.1).contains(&stored[at].place.1));
        // No function reads the text in a range, so it is not copied.
        let value = |at: usize| match stored[at].entry {
            Entry::Text(_) if first != last => Entry::Text("".into()),
            _ => self.value((sheet, at)),
        };
        Some(Operand::Cells(inside.map(value).collect(), first == last))
    }
}

fn eat(rest: &mut &[Token], sign: &str) -> bool {
    matches!(rest, [Token::Sign(next), ..] if *next == sign) && rest.split_off_first().is_some()
}

impl From<Option<Entry>> for Operand {
    fn from(entry: Option<Entry>) -> Self {
        Self::Value(entry.unwrap_or(Entry::Uncalculated))
    }
}

impl Operand {
    /// The one value. An empty cell is 0.
    fn value(&self) -> Entry {
        match self {
            Self::Value(entry) => entry.clone(),
            Self::Cells(cells, true) => cells.first().cloned().unwrap_or(Entry::Number(0.0)),
            Self::Cells(_, false) => Entry::Uncalculated,
        }
    }

    fn is_empty_cell(&self) -> bool {
        matches!(self, Self::Cells(cells, true) if cells.is_empty())
    }

    fn number(&self) -> Option<f64> {
        match self.value() {
            Entry::Number(number) => Some(number),
            Entry::Bool(truth) => Some(u8::from(truth).into()),
            _ => None,
        }
    }
}

/// A spreadsheet has no negative zero.
fn number(number: f64) -> Option<Entry> {
    number.is_finite().then_some(Entry::Number(number + 0.0))
}

/// A spreadsheet compares and rounds the 15 digits that it shows.
fn shown(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn power(base: f64, exponent: f64) -> Option<f64> {
    (base != 0.0 || exponent != 0.0).then(|| libm::pow(base, exponent))
}

fn operate(sign: &str, left: &Operand, right: &Operand) -> Option<Entry> {
    if LEVELS[0].contains(&sign) {
        let is_ordered = !matches!(sign, "=" | "<>");
        let order = match (left.value(), right.value()) {
            (Entry::Number(a), Entry::Number(b)) => shown(a).partial_cmp(&shown(b))?,
            (Entry::Bool(a), Entry::Bool(b)) => a.cmp(&b),
            _ if is_ordered => return None,
            (Entry::Text(a), Entry::Text(b)) => a.to_lowercase().cmp(&b.to_lowercase()),
            (Entry::Text(text), _) if right.is_empty_cell() => text.len().cmp(&0),
            (_, Entry::Text(text)) if left.is_empty_cell() => text.len().cmp(&0),
            (Entry::Text(_), Entry::Number(_)) | (Entry::Number(_), Entry::Text(_)) => {
                Ordering::Less
            }
            _ => return None,
        };
        return Some(Entry::Bool(sign.contains(match order {
            Ordering::Less => '<',
            Ordering::Equal => '=',
            Ordering::Greater => '>',
        })));
    }
    let (a, b) = (left.number()?, right.number()?);
    number(match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "^" => power(a, b)?,
        _ => return None,
    })
}

fn call(name: &str, arguments: &[Operand]) -> Option<Entry> {
    let rounded = |value: &Operand, digits: &Operand, round: fn(f64) -> f64| {
        let (value, digits) = (value.number()?, digits.number()?.trunc());
        let scale = libm::pow(10.0, digits.abs());
        Some(match digits < 0.0 {
            true => round(shown(value / scale)) * scale,
            false => round(shown(value * scale)) / scale,
        })
    };
    let truths =
        || arguments.iter().map(|a| a.number().filter(|_| !a.is_empty_cell()).map(|n| n != 0.0));
    let truths = || truths().collect::<Option<Vec<_>>>();
    let all = || numbers(arguments);
    number(match (name, arguments) {
        ("IF", [test, then, otherwise @ ..]) if otherwise.len() < 2 => {
            let taken = if test.number()? != 0.0 { Some(then) } else { otherwise.first() };
            return Some(taken.map_or(Entry::Bool(false), Operand::value));
        }
        // What is calculated here is no error.
        ("IFERROR", [first, _]) => {
            return Some(first.value()).filter(|v| !matches!(v, Entry::Error(_)));
        }
        ("AND", [_, ..]) => return Some(Entry::Bool(!truths()?.contains(&false))),
        ("OR", [_, ..]) => return Some(Entry::Bool(truths()?.contains(&true))),
        ("NOT", [a]) => return Some(Entry::Bool(a.number()? == 0.0)),
        ("SUM", _) => all()?.iter().sum(),
        ("COUNT", _) => all()?.len() as f64,
        ("AVERAGE", _) => all().map(|all| all.iter().sum::<f64>() / all.len() as f64)?,
        ("PRODUCT", _) => all()?.into_iter().reduce(|a, b| a * b).unwrap_or(0.0),
        ("MIN", _) => all()?.into_iter().reduce(f64::min).unwrap_or(0.0),
        ("MAX", _) => all()?.into_iter().reduce(f64::max).unwrap_or(0.0),
        ("ABS", [a]) => a.number()?.abs(),
        ("INT", [a]) => shown(a.number()?).floor(),
        ("SQRT", [a]) => a.number()?.sqrt(),
        ("POWER", [a, b]) => power(a.number()?, b.number()?)?,
        ("MOD", [a, b]) => a.number().zip(b.number()).map(|(a, b)| a - b * (a / b).floor())?,
        ("ROUND", [a, digits]) => rounded(a, digits, f64::round)?,
        ("ROUNDDOWN", [a, digits]) => rounded(a, digits, f64::trunc)?,
        ("ROUNDUP", [a, digits]) => rounded(a, digits, |n| n.abs().ceil().copysign(n))?,
        _ => return None,
    })
}

/// The numbers that `SUM` and its like take. They pass over text and truth values in cells.
fn numbers(arguments: &[Operand]) -> Option<Vec<f64>> {
    let mut found = Vec::new();
    for argument in arguments {
        let Operand::Cells(cells, _) = argument else {
            found.push(argument.number()?);
            continue;
        };
        for cell in cells {
            match cell {
                Entry::Number(number) => found.push(*number),
                Entry::Text(_) | Entry::Bool(_) => {}
                _ => return None,
            }
        }
    }
    Some(found)
}
