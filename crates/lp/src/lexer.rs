//! The words of lp_solve's LP format.

use crate::term::Span;
use crate::{Diagnostic, Source};

/// A bound of this size or more is infinite.
pub(super) const INFINITE: f64 = 1e30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Relation {
    AtMost,
    Equal,
    AtLeast,
}

impl Relation {
    /// The relation with its sides swapped.
    pub(super) fn flipped(self) -> Self {
        match self {
            Self::AtMost => Self::AtLeast,
            Self::Equal => Self::Equal,
            Self::AtLeast => Self::AtMost,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind<'a> {
    Name(&'a str),
    /// A decimal without its sign, as written.
    Number(&'a str),
    /// A word for infinity with its sign, as 1 or -1.
    Infinity(f64),
    /// `+` or `-`, as 1 or -1.
    Sign(f64),
    Relation(Relation),
    Times,
    Comma,
    Colon,
    Semicolon,
    /// Something that is no part of the format.
    Stray(char),
    /// The end of the text.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

/// Whether a character may follow the first letter of a name. lp_solve allows only those in ASCII.
pub(super) fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || "_[]{}/.&#$%~'@^".contains(c)
}

/// Whether a word is a number when it stands right after a sign.
pub(super) fn means_infinity(word: &str) -> bool {
    ["inf", "infinity", "infinite"].iter().any(|each| word.eq_ignore_ascii_case(each))
}

/// Hands out the tokens of a text, one statement at a time.
pub(super) struct Lexer<'a> {
    source: &'a Source,
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, rest: source.text() }
    }

    /// The tokens up to and including the next `;` or the end of the text.
    pub(super) fn statement(&mut self, notes: &mut Vec<Diagnostic>) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        loop {
            let previous_end = self.offset();
            self.skip_blanks(notes);
            let start = if self.rest.is_empty() { previous_end } else { self.offset() };
            let (kind, length) = token(self.rest);
            self.rest = &self.rest[length..];
            tokens.push(Token { kind, span: Span::new(start, start + length) });
            if matches!(kind, Kind::Semicolon | Kind::End) {
                return tokens;
            }
        }
    }

    fn offset(&self) -> usize {
        self.source.text().len() - self.rest.len()
    }

    fn skip_blanks(&mut self, notes: &mut Vec<Diagnostic>) {
        loop {
            // Old editors end a file with Ctrl-Z.
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\x1a');
            if let Some(comment) = self.rest.strip_prefix("//") {
                self.rest = comment.split_once('\n').map_or("", |(_, rest)| rest);
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let span = Span::new(self.offset(), self.offset() + 2);
                self.rest = comment.split_once("*/").map(|(_, rest)| rest).unwrap_or_else(|| {
                    notes.push(
                        self.source.warning(span, "this comment runs to the end of the file"),
                    );
                    ""
                });
            } else {
                return;
            }
        }
    }
}

/// The token at the start of `text`, and its length in bytes.
fn token(text: &str) -> (Kind<'_>, usize) {
    let Some(first) = text.chars().next() else { return (Kind::End, 0) };
    let relation =
        |relation| (Kind::Relation(relation), 1 + usize::from(text[1..].starts_with('=')));
    match first {
        _ if first.is_alphabetic() => (Kind::Name(name(text)), name(text).len()),
        '0'..='9' | '.' => {
            let number = &text[..number_length(text)];
            number
                .parse::<f64>()
                .map_or((Kind::Stray('.'), 1), |_| (Kind::Number(number), number.len()))
        }
        '+' | '-' => {
            let sign = if first == '+' { 1.0 } else { -1.0 };
            // `inf` is a number only right after a sign; elsewhere it is a variable.
            let word = name(&text[1..]);
            match means_infinity(word) {
                true => (Kind::Infinity(sign), 1 + word.len()),
                false => (Kind::Sign(sign), 1),
            }
        }
        '<' => relation(Relation::AtMost),
        '>' => relation(Relation::AtLeast),
        '=' => (Kind::Relation(Relation::Equal), 1),
        '*' => (Kind::Times, 1),
        ',' => (Kind::Comma, 1),
        ':' => (Kind::Colon, 1),
        ';' => (Kind::Semicolon, 1),
        other => (Kind::Stray(other), other.len_utf8()),
    }
}

fn name(text: &str) -> &str {
    &text[..text.find(|c| !continues_name(c)).unwrap_or(text.len())]
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let skip =
        |at: usize, set: &[u8]| at + usize::from(bytes.get(at).is_some_and(|b| set.contains(b)));
    let mantissa = digits(skip(digits(0), b"."));
    let mark = skip(mantissa, b"eE");
    let exponent = skip(mark, b"+-");
    if mark > mantissa && digits(exponent) > exponent { digits(exponent) } else { mantissa }
}
