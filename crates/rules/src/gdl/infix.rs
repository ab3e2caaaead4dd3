//! Reads infix GDL into the terms that KIF gives: Stanford's `a :- b & ~c`, and Prolog's
//! `a :- b, \+ c.` A sentence needs no full stop, and a variable starts with a capital or `_`.

use super::kif::{constant, too_deep};
use crate::term::{MAX_DEPTH, Span, Term, TermKind};
use crate::{Diagnostic, Source};

type Read<T = Term> = Result<T, Diagnostic>;

/// The signs of more than one character, the longest first.
const SIGNS: [&str; 7] = ["\\==", ":-", "<=", "\\+", "\\=", "!=", "=="];

/// The sentences of a text, and its mistakes. A sentence that has one is left out.
pub(super) fn read(source: &Source) -> (Vec<Term>, Vec<Diagnostic>) {
    let mut reader = Reader { source, next: Span::default(), end: 0 };
    reader.advance();
    let (mut sentences, mut mistakes) = (Vec::new(), Vec::new());
    while !reader.peek().is_empty() {
        let start = reader.next;
        match reader.sentence() {
            Ok(sentence) => sentences.push(sentence),
            Err(mistake) => {
                mistakes.push(mistake);
                reader.recover(start);
            }
        }
    }
    (sentences, mistakes)
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The first token from `at` on, after any comments. It is empty at the end.
fn token(text: &str, mut at: usize) -> Span {
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        let until =
            |from: usize, end: &str| rest[from..].find(end).map(|found| from + found + end.len());
        let word =
            |from: usize| rest[from..].find(|c| !is_letter(c)).map_or(rest.len(), |end| from + end);
        let is_digit = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        if rest.starts_with('%') || rest.starts_with(";;") {
            at += until(0, "\n").unwrap_or(rest.len());
            continue;
        }
        if rest.starts_with("/*")
            && let Some(length) = until(2, "*/")
        {
            at += length;
            continue;
        }
        let length = match rest.chars().next() {
            None => 0,
            Some(c) if is_digit(usize::from(c == '-')) => match word(1) {
                end if rest[end..].starts_with('.') && is_digit(end + 1) => word(end + 1),
                end => end,
            },
            Some(c) if is_letter(c) => word(0),
            Some('\'') => until(1, "'").filter(|&end| !rest[..end].contains('\n')).unwrap_or(1),
            Some(c) => SIGNS
                .iter()
                .find(|sign| rest.starts_with(**sign))
                .map_or(c.len_utf8(), |sign| sign.len()),
        };
        return Span::new(at, at + length);
    }
}

struct Reader<'a> {
    source: &'a Source,
    next: Span,
    /// Where the token before that ends.
    end: u32,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> &'a str {
        self.source.slice(self.next)
    }

    fn advance(&mut self) {
        self.end = self.next.end;
        self.next = token(self.source.text(), self.end as usize);
    }

    fn eat(&mut self, signs: &[&str]) -> bool {
        let found = signs.contains(&self.peek());
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, sign: &str) -> Read<()> {
        if self.eat(&[sign]) { Ok(()) } else { Err(self.unexpected(&format!("`{sign}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let error = |message: String| self.source.error(self.next, message);
        match self.peek() {
            "" => error(format!("expected {wanted}, but the file ends")),
            "[" => error("this is not GDL, which has no ticks or lists".into())
                .help("for the rule language, name the file `.dl`"),
            found => error(format!("expected {wanted}, found `{found}`")),
        }
    }

    /// Goes on to the next line that starts with a name, after the sentence that began at `start`.
    fn recover(&mut self, start: Span) {
        let starts_sentence = |reader: &Self| {
            reader.peek().starts_with(is_letter)
                && reader.source.text()[..reader.next.start as usize].ends_with('\n')
        };
        while !self.peek().is_empty() && (self.next == start || !starts_sentence(self)) {
            self.advance();
        }
    }

    /// A compound that reaches from `start` to the last token read.
    fn compound(&self, name: &str, args: Vec<Term>, start: Span) -> Term {
        Term::new(TermKind::Compound(name.into(), args), Span { end: self.end, ..start })
    }

    fn sentence(&mut self) -> Read {
        let start = self.next;
        let mut sentence = self.term(0)?;
        if self.eat(&[":-", "<="]) {
            let body = self.body(0, &["&", ","])?;
            let literals = match body.kind {
                TermKind::Compound(name, literals) if name == "and" => literals,
                _ => vec![body],
            };
            sentence = self.compound("<=", [vec![sentence], literals].concat(), start);
        }
        // Without full stops, a forgotten `&` would make a fact of the condition after it.
        let gap = self.source.slice(Span { start: self.end, end: self.next.start });
        let is_rule = matches!(sentence.as_atom(), Some(("<=", _)));
        if !self.eat(&["."]) && is_rule && !gap.contains('\n') && !self.peek().is_empty() {
            return Err(self.unexpected("`&`, `,` or the end of the rule"));
        }
        Ok(sentence)
    }

    /// Alternatives, each of conditions with one of the signs `and` between them.
    fn body(&mut self, depth: usize, and: &[&str]) -> Read {
        self.joined("or", &["|", ";"], |reader| {
            reader.joined("and", and, |reader| reader.literal(depth))
        })
    }

    fn joined(&mut self, word: &str, signs: &[&str], part: impl Fn(&mut Self) -> Read) -> Read {
        let (start, mut parts) = (self.next, vec![part(self)?]);
        while self.eat(signs) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { self.compound(word, parts, start) })
    }

    fn literal(&mut self, depth: usize) -> Read {
        let (start, inner) = (self.next, self.deeper(depth)?);
        if self.eat(&["~", "\\+", "not"]) {
            let denied = self.literal(inner)?;
            return Ok(self.compound("not", vec![denied], start));
        }
        if self.eat(&["("]) {
            // A group can be two levels: alternatives, and their conditions.
            let group = self.body(inner + 1, &["&", ","])?;
            return self.expect(")").map(|()| group);
        }
        let left = self.term(depth)?;
        let is_equal = self.eat(&["=", "=="]);
        if !is_equal && !self.eat(&["\\=", "\\==", "!="]) {
            return Ok(left);
        }
        let sides = vec![left, self.term(depth)?];
        let differ = self.compound("distinct", sides, start);
        Ok(if is_equal { self.compound("not", vec![differ], start) } else { differ })
    }

    fn deeper(&self, depth: usize) -> Read<usize> {
        if depth < MAX_DEPTH / 2 { Ok(depth + 1) } else { Err(too_deep(self.source, self.next)) }
    }

    fn term(&mut self, depth: usize) -> Read {
        let (span, text) = (self.next, self.peek());
        let quoted = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        if quoted.is_none() && !text.ends_with(is_letter) {
            return Err(self.unexpected("a name"));
        }
        self.advance();
        let name = quoted.unwrap_or(text);
        let kind = match text {
            // Each is a variable of its own, under a name that nobody can write.
            "_" => TermKind::Variable(format!("?{}", span.start)),
            _ if text.starts_with('_') => TermKind::Variable(format!("?{text}")),
            _ if text.starts_with(char::is_uppercase) => TermKind::Variable(text.into()),
            _ if self.eat(&["("]) => {
                let (inner, mut args) = (self.deeper(depth)?, Vec::new());
                while args.is_empty() || self.eat(&[","]) {
                    let is_condition = ["or", "and"].contains(&name);
                    args.push(if is_condition {
                        self.body(inner + 1, &["&"])
                    } else {
                        self.term(inner)
                    }?);
                }
                return self.expect(")").map(|()| self.compound(name, args, span));
            }
            _ if quoted.is_some() => TermKind::Quoted(name.into()),
            _ => constant(name.into()),
        };
        Ok(Term::new(kind, span))
    }
}
