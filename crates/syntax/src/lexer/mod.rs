//! Splits Prolog-style text into tokens. It never fails: a mistake is a token too.
//!
//! Blanks, comments, words, decimals and escapes are read here for every dialect. So are the tokens of
//! the rule language; [`foreign`] adds what only standard and SWI Prolog have.

#[doc(hidden)]
pub mod foreign;

use super::{Piece, Span};

/// Longer signs come before their prefixes.
const SIGNS: [&str; 37] = [
    "=:=", "=\\=", "\\==", "=..", ":-", "?-", "->", "\\+", "\\=", "!=", "==", "=<", "<=", ">=",
    "+=", "-=", "//", "**", "#min", "#max", "=", "<", ">", "+", "-", "*", "/", "!", "[", "]", "{",
    "}", ";", "|", ":", "^", "@",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// Digits alone; the reader applies any sign, so that the lowest integer can be written.
    Int,
    Float,
    Name,
    Variable,
    Quoted(String),
    Template(Vec<Piece>),
    Sign(&'static str),
    /// The cause, and a fix.
    Bad(String, &'static str),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

/// The places of the tokens in a part of a text.
#[doc(hidden)]
pub fn tokens(text: &str, part: Span) -> impl Iterator<Item = Span> {
    let mut lexer = Lexer::new(&text[..part.end as usize], part.start as usize);
    std::iter::from_fn(move || Some(lexer.token()).filter(|it| it.kind != Kind::End))
        .map(|it| it.span)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\x1a')
}

fn starts_variable(c: char) -> bool {
    c.is_uppercase() || c == '_'
}

fn starts_digit(text: &str, radix: u32) -> bool {
    text.starts_with(|c: char| c.is_digit(radix))
}

fn character(digits: &str, radix: u32) -> Option<char> {
    u32::from_str_radix(digits, radix).ok().and_then(char::from_u32)
}

/// Each is a cause and a fix.
const OPEN_COMMENT: [&str; 2] = ["this comment never ends", "close it with `*/`"];
const OPEN_QUOTE: [&str; 2] = ["this quote is never closed", "close it on its line"];

impl Kind {
    fn unclosed([cause, fix]: [&'static str; 2]) -> Self {
        Self::Bad(cause.into(), fix)
    }
}

impl<'a> Lexer<'a> {
    /// Starts at the byte `at` of `text`.
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub(super) fn token(&mut self) -> Token {
        self.skip_blanks();
        let start = self.at;
        let kind = self.kind();
        Token { kind, span: Span::new(start, self.at) }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !keep(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.eat_before(prefix, |_| true)
    }

    /// Takes `prefix` if the text after it passes a test.
    fn eat_before(&mut self, prefix: &str, test: impl Fn(&str) -> bool) -> bool {
        let found = self.rest().strip_prefix(prefix).is_some_and(test);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn bump(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn skip_blanks(&mut self) {
        let starts_token = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'%' | b'/');
        if self.text.as_bytes().get(self.at).is_some_and(starts_token) {
            return;
        }
        loop {
            self.take_while(is_blank);
            if self.eat("%") {
                self.take_while(|c| c != '\n');
            } else if let Some(end) = self.rest().strip_prefix("/*").and_then(|r| r.find("*/")) {
                self.at += end + 4;
            } else {
                return;
            }
        }
    }

    fn kind(&mut self) -> Kind {
        let Some(first) = self.rest().chars().next() else { return Kind::End };
        // Data is mostly these, and they start no longer sign.
        let single = match first {
            '(' => "(",
            ')' => ")",
            ',' => ",",
            '.' => ".",
            _ => "",
        };
        if !single.is_empty() {
            self.at += 1;
            Kind::Sign(single)
        } else if first.is_ascii_digit() {
            self.number()
        } else if first.is_alphabetic() || first == '_' {
            self.take_while(is_word);
            if starts_variable(first) { Kind::Variable } else { Kind::Name }
        } else if first == '\'' || first == '"' {
            self.at += 1;
            self.quoted(first)
        } else if self.eat("/*") {
            self.at = self.text.len();
            Kind::unclosed(OPEN_COMMENT)
        } else if let Some(sign) = SIGNS.iter().find(|sign| self.eat(sign)) {
            Kind::Sign(sign)
        } else {
            self.bump();
            let fix = match first {
                '#' => "a comment starts with `%`; the marks in a head are `#min` and `#max`",
                '‘' | '’' | '“' | '”' => "use straight quotes, ' or \"",
                _ => "text with such characters goes in quotes",
            };
            Kind::Bad(format!("unexpected character `{}`", first.escape_debug()), fix)
        }
    }

    fn number(&mut self) -> Kind {
        self.digits();
        if self.rest().starts_with([',', ')']) {
            return Kind::Int;
        }
        let kind = if self.float_ending(Self::digits).is_empty() { Kind::Int } else { Kind::Float };
        if self.take_while(is_word).is_empty() {
            return kind;
        }
        Kind::Bad("this is not a number".into(), "a name that starts with a digit goes in quotes")
    }

    /// Takes the fraction and the exponent that follow a number's first digits, if it has them.
    fn float_ending(&mut self, digits: impl Fn(&mut Self)) -> &'a str {
        let start = self.at;
        for marks in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
            if marks.iter().any(|mark| self.eat_before(mark, |rest| starts_digit(rest, 10))) {
                digits(self);
            }
        }
        &self.text[start..self.at]
    }

    /// Takes digits, and each `_` that stands between two of them.
    fn digits(&mut self) {
        loop {
            self.take_while(|c| c.is_ascii_digit());
            let [b'_', b'0'..=b'9', ..] = self.rest().as_bytes() else { return };
            self.at += 1;
        }
    }

    /// Reads to the closing quote even after a mistake, so that the rest is read as intended.
    fn quoted(&mut self, quote: char) -> Kind {
        let (mut pieces, mut text, mut mistake) = (Vec::new(), String::new(), None);
        loop {
            match self.bump() {
                None | Some('\n') => return Kind::unclosed(OPEN_QUOTE),
                Some(c) if c == quote && !self.eat(quote.encode_utf8(&mut [0; 4])) => break,
                Some('\\') => match self.escape() {
                    Some(c) => text.push(c),
                    None => mistake = Some(("unknown escape", "write `\\\\` for a backslash")),
                },
                Some('{') if quote == '"' && !self.eat("{") => {
                    let name = self.take_while(is_word);
                    let variable = name.starts_with(starts_variable);
                    if !(self.eat("}") && (variable || name == "n")) {
                        mistake = Some(("expected `{Variable}`", "write `{{` for a brace"));
                    }
                    pieces.push(Piece::Text(std::mem::take(&mut text)));
                    pieces.push(Piece::Hole(name.to_owned()));
                }
                Some('}') if quote == '"' && self.eat("}") => text.push('}'),
                Some(c) => text.push(c),
            }
        }
        match mistake {
            Some((cause, fix)) => Kind::Bad(format!("{cause} in this text"), fix),
            None if pieces.is_empty() => Kind::Quoted(text),
            None => {
                pieces.push(Piece::Text(text));
                Kind::Template(pieces)
            }
        }
    }

    /// The character that the text after a backslash stands for.
    fn escape(&mut self) -> Option<char> {
        match self.bump()? {
            'n' => Some('\n'),
            't' => Some('\t'),
            'r' => Some('\r'),
            c @ ('\\' | '\'' | '"' | '`') => Some(c),
            'x' => self.open_code(16),
            'u' => self.fixed_code(4),
            _ => None,
        }
    }

    /// A character's code in any number of digits, which a backslash may end.
    fn open_code(&mut self, radix: u32) -> Option<char> {
        let digits = self.take_while(|c| c.is_digit(radix));
        self.eat("\\");
        character(digits, radix)
    }

    /// A character's code in so many hexadecimal digits.
    fn fixed_code(&mut self, length: usize) -> Option<char> {
        character(self.rest().get(..length)?, 16).inspect(|_| self.at += length)
    }
}
