//! The tokens of standard and SWI Prolog, for files that were not written for ludolog.
//!
//! They have more kinds of number, escape and quote than rules have, and any run of signs is one
//! symbol. The rule language gives `<`, `{` and `#` other meanings.

use super::{Lexer, OPEN_COMMENT, OPEN_QUOTE, is_blank, is_word, starts_digit, starts_variable};
use crate::Span;

/// How many lines a quoted text may run over before it counts as never closed.
const MOST_QUOTED_LINES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Name,
    Variable,
    /// Any quoted text; `None` if it has an unknown escape.
    Quoted(Option<String>),
    /// As a plain decimal or a fraction of two; `None` for digits that run into letters.
    Number(Option<String>),
    /// A run of signs such as `:-`, or any other character.
    Symbol,
    Open,
    Close,
    /// `,` or `|`.
    Separator,
    /// A full stop that ends a clause.
    Stop,
    /// Text that is never closed: the cause, and a fix.
    Unclosed([&'static str; 2]),
}

#[derive(Clone, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub span: Span,
    pub starts_line: bool,
}

pub struct Tokens<'s> {
    lexer: Lexer<'s>,
    starts_fact: fn(&str) -> bool,
}

fn is_sign(c: char) -> bool {
    "+-*/\\^<>=~:.?@#&$".contains(c)
}

impl<'s> Iterator for Tokens<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        let before = self.lexer.at;
        self.lexer.skip_blanks();
        let start = self.lexer.at;
        let kind = self.kind()?;
        let starts_line = self.lexer.text[before..start].contains('\n');
        let (text, span) =
            (&self.lexer.text[start..self.lexer.at], Span::new(start, self.lexer.at));
        Some(Token { kind, text, span, starts_line })
    }
}

impl<'s> Tokens<'s> {
    /// `starts_fact` knows the start of a clause that is wanted. No open quote runs over one, and a
    /// full stop needs no space before one.
    pub fn new(text: &'s str, starts_fact: fn(&str) -> bool) -> Self {
        let mut lexer = Lexer::new(text, 0);
        if lexer.eat("#!") {
            lexer.take_while(|c| c != '\n');
        }
        Self { lexer, starts_fact }
    }

    /// Moves past the next `end`, or to the end of the text if there is none.
    fn pass(&mut self, end: &str) -> bool {
        let found = self.lexer.rest().find(end);
        self.lexer.at =
            found.map_or(self.lexer.text.len(), |offset| self.lexer.at + offset + end.len());
        found.is_some()
    }

    fn kind(&mut self) -> Option<Kind> {
        let first = self.lexer.rest().chars().next()?;
        Some(if first.is_ascii_digit() {
            let number = self.number();
            Kind::Number(number.filter(|_| self.lexer.take_while(is_word).is_empty()))
        } else if first.is_alphabetic() || first == '_' {
            self.lexer.take_while(is_word);
            if starts_variable(first) { Kind::Variable } else { Kind::Name }
        } else if self.lexer.eat("/*") {
            self.lexer.at = self.lexer.text.len();
            Kind::Unclosed(OPEN_COMMENT)
        } else if self.lexer.eat("{|") {
            match self.pass("|}") {
                true => Kind::Quoted(None),
                false => Kind::Unclosed(["this quasi quotation never ends", "close it with `|}`"]),
            }
        } else if self
            .lexer
            .eat_before(".", |rest| may_follow_stop(rest) || (self.starts_fact)(rest))
        {
            Kind::Stop
        } else {
            self.lexer.bump();
            match first {
                '\'' | '"' | '`' => self.quoted(first),
                '(' | '[' | '{' => Kind::Open,
                ')' | ']' | '}' => Kind::Close,
                ',' | '|' => Kind::Separator,
                // A rule of ludolog's own may end in a tuple.
                '>' if self.lexer.rest().starts_with('.') => Kind::Symbol,
                _ => {
                    while is_sign(first)
                        && self.lexer.rest().starts_with(is_sign)
                        && !self.lexer.rest().starts_with("/*")
                    {
                        self.lexer.at += 1;
                    }
                    Kind::Symbol
                }
            }
        })
    }

    fn number(&mut self) -> Option<String> {
        if self.lexer.eat("0'") {
            let character = match self.lexer.bump()? {
                '\\' => self.escape()?,
                '\'' if self.lexer.eat("'") => '\'',
                character => character,
            };
            return Some(u32::from(character).to_string());
        }
        for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
            if self.lexer.eat_before(prefix, |rest| starts_digit(rest, radix)) {
                return Some(self.in_radix(radix));
            }
        }
        let plain = self.digits(10);
        if let Ok(radix @ 2..=36) = plain.parse()
            && self.lexer.eat_before("'", |rest| starts_digit(rest, radix))
        {
            return Some(self.in_radix(radix));
        }
        if self.lexer.eat_before("r", |rest| starts_digit(rest, 10)) {
            return Some(format!("{plain}/{}", self.digits(10)));
        }
        Some(plain + self.lexer.float_ending(|lexer| _ = lexer.take_while(|c| c.is_ascii_digit())))
    }

    /// Digits, which may stand in groups: `1_000`, or `1 000` with exactly three in each.
    fn digits(&mut self, radix: u32) -> String {
        let is_triple = |rest: &str| {
            radix == 10 && rest.bytes().take(4).take_while(u8::is_ascii_digit).count() == 3
        };
        let mut digits = String::new();
        loop {
            digits += self.lexer.take_while(|c| c.is_digit(radix));
            if self.lexer.eat_before("_", |rest| starts_digit(rest.trim_start(), radix)) {
                self.lexer.take_while(char::is_whitespace);
            } else if !self.lexer.eat_before(" ", is_triple) {
                return digits;
            }
        }
    }

    fn in_radix(&mut self, radix: u32) -> String {
        let digits = self.digits(radix);
        let digits = digits.chars().filter_map(|digit| digit.to_digit(radix));
        digits.fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit)).to_string()
    }

    /// Text may run over several lines, but never over a fact: then its quote was left open.
    fn quoted(&mut self, quote: char) -> Kind {
        let (start, mut text, mut sound, mut lines) = (self.lexer.at, String::new(), true, 0);
        loop {
            match self.lexer.bump() {
                Some(c) if c == quote && !self.lexer.eat(quote.encode_utf8(&mut [0; 4])) => {
                    return Kind::Quoted(sound.then_some(text));
                }
                Some('\n')
                    if lines == MOST_QUOTED_LINES || (self.starts_fact)(self.lexer.rest()) =>
                {
                    break;
                }
                Some('\\') if self.lexer.eat("\n") => {}
                Some('\\') if self.lexer.eat("c") => _ = self.lexer.take_while(char::is_whitespace),
                Some('\\') => match self.escape() {
                    Some(c) => text.push(c),
                    None => sound = false,
                },
                Some(c) => {
                    lines += usize::from(c == '\n');
                    text.push(c);
                }
                None => break,
            }
        }
        self.lexer.at = start;
        self.lexer.take_while(|c| c != '\n');
        Kind::Unclosed(OPEN_QUOTE)
    }

    /// The escapes that rules lack, and then theirs.
    fn escape(&mut self) -> Option<char> {
        let lexer = &mut self.lexer;
        let letters =
            [("a", '\x07'), ("b", '\x08'), ("e", '\x1b'), ("f", '\x0c'), ("s", ' '), ("v", '\x0b')];
        if starts_digit(lexer.rest(), 8) {
            lexer.open_code(8)
        } else if lexer.eat("U") {
            lexer.fixed_code(8)
        } else {
            letters.iter().find(|it| lexer.eat(it.0)).map(|it| it.1).or_else(|| lexer.escape())
        }
    }
}

/// Any other `.` is a sign, or reaches into a dict.
fn may_follow_stop(rest: &str) -> bool {
    rest.is_empty()
        || rest.starts_with(is_blank)
        || ["%", "/*", ":-"].iter().any(|start| rest.starts_with(start))
}
