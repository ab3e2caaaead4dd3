//! Splits a formula of an `.xlsx` file into its tokens.

use super::grid::{Area, Place};
use rustc_hash::FxHashMap;

const LAST: Place = (1_048_575, 16_383);

/// Longer ones first.
const SIGNS: [&str; 16] =
    ["<=", ">=", "<>", "<", ">", "=", "+", "-", "*", "/", "^", "%", "&", "(", ")", ","];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(f64),
    Bool(bool),
    Text(String),
    /// Cells of the sheet of this name, or of the formula's own.
    Cells(Option<String>, Area),
    /// A function's name in capitals, with its opening bracket.
    Call(String),
    Sign(&'static str),
}

/// Names have no case, and are kept in capitals.
#[derive(Default)]
pub(super) struct Names {
    /// What each stands for; nothing where sheets give it several meanings.
    pub defined: FxHashMap<String, Option<Token>>,
    pub tables: FxHashMap<String, NamedRange>,
}

/// What a spreadsheet calls a table.
pub(super) struct NamedRange {
    pub sheet: String,
    /// Without its header and its totals.
    pub data: Area,
    pub columns: Vec<String>,
}

impl Names {
    fn defined(&self, name: &str) -> Option<Token> {
        self.defined.get(&name.to_uppercase())?.clone()
    }

    /// The cells of `Units[Cost]` or `Units[[#This Row],[Cost]:[Range]]`, for a formula in this row.
    fn in_table(&self, table: &str, inside: &str, row: u32) -> Option<Token> {
        let NamedRange { sheet, data, columns } = self.tables.get(&table.to_uppercase())?;
        let (rows, inside) = match inside.strip_prefix("[#This Row],") {
            Some(rest) if (data.first.0..=data.last.0).contains(&row) => ((row, row), rest),
            _ => ((data.first.0, data.last.0), inside),
        };
        let column = |name: &str| {
            let name = name.trim_matches(['[', ']']).to_uppercase();
            Some(data.first.1 + columns.iter().position(|column| *column == name)? as u32)
        };
        let (one, other) = inside.split_once("]:[").unwrap_or((inside, inside));
        let (one, other) = (column(one)?, column(other)?);
        let area = Area { first: (rows.0, one.min(other)), last: (rows.1, one.max(other)) };
        Some(Token::Cells(Some(sheet.clone()), area))
    }
}

/// The tokens of a formula in this row, unless it has something else, such as another file's cell.
pub(super) fn tokens(formula: &str, names: &Names, row: u32) -> Option<Vec<Token>> {
    let (mut rest, mut tokens) = (formula.trim().trim_start_matches('='), Vec::new());
    while !rest.is_empty() {
        tokens.push(token(&mut rest, names, row)?);
        rest = rest.trim_start();
    }
    Some(tokens)
}

fn token(rest: &mut &str, names: &Names, row: u32) -> Option<Token> {
    if let Some(sign) = SIGNS.into_iter().find(|&sign| eat(rest, sign)) {
        return Some(Token::Sign(sign));
    }
    if rest.starts_with('"') {
        return quoted(rest, "\"").map(Token::Text);
    }
    let is_quoted = rest.starts_with('\'');
    let mut name = if is_quoted { quoted(rest, "'")? } else { word(rest).to_owned() };
    if eat(rest, "!") {
        return Some(Token::Cells(Some(name), area(word(rest))?));
    }
    if is_quoted {
        return None;
    }
    name.make_ascii_uppercase();
    if eat(rest, "[") {
        let inside =
            &rest[..if rest.starts_with('[') { rest.find("]]")? + 1 } else { rest.find(']')? }];
        *rest = &rest[inside.len() + 1..];
        return names.in_table(&name, inside, row);
    }
    if eat(rest, "(") {
        return (!name.contains(':'))
            .then(|| Token::Call(name.trim_start_matches("_XLFN.").into()));
    }
    if let Some(area) = area(&name) {
        return Some(Token::Cells(None, area));
    }
    if !name.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return match &*name {
            "FALSE" | "TRUE" => Some(Token::Bool(name == "TRUE")),
            _ => names.defined(&name),
        };
    }
    if name.ends_with('E') {
        name = name + ["+", "-"].into_iter().find(|&sign| eat(rest, sign))? + word(rest);
    }
    name.parse().ok().map(Token::Number)
}

fn eat(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).map(|after| *rest = after).is_some()
}

fn word<'f>(rest: &mut &'f str) -> &'f str {
    let end = rest.find(|c: char| !c.is_alphanumeric() && !"_.$:".contains(c));
    let word;
    (word, *rest) = rest.split_at(end.unwrap_or(rest.len()));
    word
}

/// Inside quotes, a quote is written twice.
fn quoted(rest: &mut &str, quote: &str) -> Option<String> {
    let mut pieces = Vec::new();
    while eat(rest, quote) {
        let piece;
        (piece, *rest) = rest.split_once(quote)?;
        pieces.push(piece);
    }
    Some(pieces.join(quote))
}

/// The cells of `B2`, `$B$2:C9`, `B:C` or `2:3`.
pub(super) fn area(text: &str) -> Option<Area> {
    let Some((one, other)) = text.split_once(':') else {
        let (row, column) = corner(text)?;
        return Some(Area { first: (row?, column?), last: (row?, column?) });
    };
    let (one, other) = (corner(one)?, corner(other)?);
    let ends = |ends, last| match ends {
        (Some(one), Some(other)) => Some((u32::min(one, other), u32::max(one, other))),
        (None, None) => Some((0, last)),
        _ => None,
    };
    let (rows, columns) = (ends((one.0, other.0), LAST.0)?, ends((one.1, other.1), LAST.1)?);
    Some(Area { first: (rows.0, columns.0), last: (rows.1, columns.1) })
}

/// A row and a column, of which one may be left out.
fn corner(text: &str) -> Option<(Option<u32>, Option<u32>)> {
    let text = text.replace('$', "").to_ascii_uppercase();
    let digits = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let letters = &text[..text.len() - digits.len()];
    if text.is_empty() || letters.len() > 3 {
        return None;
    }
    let column = letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter - b'@'));
    let row =
        if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
    let column = column.checked_sub(1);
    (row <= Some(LAST.0) && column <= Some(LAST.1)).then_some((row, column))
}
