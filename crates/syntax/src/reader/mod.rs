//! The one reader of Prolog-style text: fact files, rooms, rules and goals.
//!
//! A mistake costs only its own clause; reading resumes after it. Operators have Prolog's
//! priorities, and no term comes out much deeper than [`MAX_DEPTH`].

mod declarations;
mod plain;

pub use declarations::KEYWORDS;
pub use plain::{PlainFacts, Scalar};

use super::lexer::{Kind, Lexer, Token};
use super::{Diagnostic, ErrorKind, MAX_DEPTH, Mend, Source, Span, Term, TermKind};

type Parsed<T = Term> = Result<T, Diagnostic>;

const CLAUSE: u32 = 1200;
const DEFINITION: u32 = 1150;
const BODY: u32 = 1100;
const ARGUMENT: u32 = 999;
/// Below the comparisons, so that `>` can close a tuple.
const ARITHMETIC: u32 = 699;
/// Room for the rule and the atom around a value that is itself as deep as allowed.
const DEEPEST: usize = MAX_DEPTH + 8;

const AGGREGATES: [&str; 6] = ["count", "sum", "min", "max", "mean", "list"];
const DECLARATIONS: [&str; 5] =
    ["dynamic", "discontiguous", "multifile", "table", "initialization"];
const COMPARISONS: [&str; 14] =
    ["=", "==", "\\=", "\\==", "!=", "<", "=<", "<=", ">", ">=", "=:=", "=\\=", "is", "=.."];

/// Reads every clause, and reports every mistake.
#[doc(hidden)]
pub fn read(source: &Source) -> (Vec<Term>, Vec<Diagnostic>) {
    read_sparing(source, None)
}

/// As [`read`]. With `runs`, a relation's plain facts after so many are not made terms; the
/// stretches of text that they fill go there, for [`PlainFacts`] to read.
#[doc(hidden)]
pub fn read_sparing(
    source: &Source,
    mut runs: Option<(usize, &mut Vec<Span>)>,
) -> (Vec<Term>, Vec<Diagnostic>) {
    let mut reader = Reader::new(source);
    let (mut clauses, mut mistakes) = (Vec::new(), Vec::new());
    let mut counts = rustc_hash::FxHashMap::default();
    while reader.next.kind != Kind::End {
        if let Some((as_terms, runs)) = &mut runs {
            let mut run = Span { end: reader.next.span.start, ..reader.next.span };
            let mut facts = PlainFacts::new(source, run.start);
            while let Some((name, _, end)) = facts.read() {
                let count: &mut usize = counts.entry((name, facts.args.len())).or_default();
                if *count < *as_terms {
                    // After a run the reader comes back to this fact, and counts it then.
                    *count += usize::from(run.end == run.start);
                    break;
                }
                run.end = end;
            }
            if run.end > run.start {
                runs.push(run);
                reader.lexer = Lexer::new(source.text(), run.end as usize);
                reader.advance();
                continue;
            }
        }
        reader.tight_at_most = None;
        match reader.term(CLAUSE) {
            Ok(clause) if reader.eat(".") => clauses.push(clause),
            // The next clause is most likely sound, so only the full stop is reported.
            Ok(clause) if reader.at_line_start() => {
                mistakes.push(reader.missing_full_stop());
                clauses.push(clause);
            }
            outcome => {
                mistakes.push(outcome.err().unwrap_or_else(|| reader.expected("`,` or `.`")));
                reader.skip_clause();
            }
        }
    }
    (clauses, mistakes)
}

/// Reads one term, in which a leading `?-` and a final `.` are optional.
#[doc(hidden)]
pub fn read_goal(source: &Source) -> Parsed {
    let mut reader = Reader::new(source);
    reader.eat("?-");
    let goal = reader.term(CLAUSE)?;
    let stopped = reader.eat(".");
    match reader.next.kind {
        Kind::End => Ok(goal),
        _ => Err(reader.expected(if stopped { "nothing more" } else { "`,` or the end" })),
    }
}

struct Reader<'a> {
    source: &'a Source,
    lexer: Lexer<'a>,
    next: Token,
    last: Span,
    open: usize,
    /// Whether the `E` of `sum E : {` is being read, where `min(A, B)` is only arithmetic.
    in_aggregated_value: bool,
    /// An `=<` in this clause with no space after it, which may have been meant as `= <`.
    tight_at_most: Option<Span>,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source) -> Self {
        let mut lexer = Lexer::new(source.text(), 0);
        let next = lexer.token();
        let last = Span::default();
        Self { source, lexer, next, last, open: 0, in_aggregated_value: false, tight_at_most: None }
    }

    fn advance(&mut self) -> Token {
        self.last = self.next.span;
        std::mem::replace(&mut self.next, self.lexer.token())
    }

    fn at(&self, sign: &str) -> bool {
        matches!(self.next.kind, Kind::Sign(next) if next == sign)
    }

    fn touching(&self) -> bool {
        self.next.span.start == self.last.end
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.at(sign).then(|| self.advance()).is_some()
    }

    /// Takes the next token to be only `sign`, with which its text starts.
    fn split_sign(&mut self, sign: &'static str) {
        let start = self.next.span.start as usize;
        self.next = Token { kind: Kind::Sign(sign), span: Span::new(start, start + sign.len()) };
        self.lexer = Lexer::new(self.source.text(), start + sign.len());
    }

    /// Whether the `:` at `span` is the start of `:=`.
    fn defines(&self, span: Span) -> bool {
        self.source.text()[span.end as usize..].starts_with('=')
    }

    fn at_line_start(&self) -> bool {
        let gap = self.source.slice(Span { start: self.last.end, end: self.next.span.start });
        self.next.kind == Kind::End || (self.next.kind == Kind::Name && gap.ends_with('\n'))
    }

    fn skip_clause(&mut self) {
        loop {
            let token = self.advance();
            // An unclosed quote swallows the full stop on its line.
            let swallowed = self.source.slice(token.span).trim_end().ends_with('.');
            if token.kind == Kind::End || swallowed {
                return;
            }
        }
    }

    fn missing_full_stop(&self) -> Diagnostic {
        let end = Span { start: self.last.end, end: self.last.end };
        self.source
            .error(end, "this clause has no full stop")
            .mend("end it with `.`", Mend::Append("."))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.source.slice(self.next.span);
        if let Some(span) = self.tight_at_most
            && (found == ">" || self.source.slice(self.last) == ">")
        {
            let error = self.source.error(span, "`=<` compares, so no tuple starts here");
            return error.help("put a space between `=` and `<`");
        }
        match &self.next.kind {
            Kind::Bad(cause, fix) => self.source.error(self.next.span, cause).help(*fix),
            Kind::End => self.source.error(self.last, format!("expected {what} after this")),
            _ => self.source.error(self.next.span, format!("expected {what}, found `{found}`")),
        }
    }

    fn close(&mut self, sign: &str, what: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn too_deep(&self, span: Span) -> Diagnostic {
        let message = format!("this term is nested beyond the limit of {MAX_DEPTH} levels");
        self.source.error(span, message).kind(ErrorKind::Limit)
    }

    /// A term that runs from `start` to the last token read.
    fn finish(&self, kind: TermKind, start: Span) -> Parsed {
        let term = Term::new(kind, start.to(self.last));
        if term.depth > DEEPEST { Err(self.too_deep(start)) } else { Ok(term) }
    }

    /// The next token as an infix operator: its name, its priority and its right side's.
    fn infix(&self) -> Option<(&'static str, u32, u32)> {
        let name = match self.next.kind {
            Kind::Sign(":") if self.defines(self.next.span) => ":=",
            Kind::Sign(sign) => sign,
            Kind::Name => {
                ["is", "mod"].into_iter().find(|&w| w == self.source.slice(self.next.span))?
            }
            _ => return None,
        };
        let (priority, right) = match name {
            ":-" => (CLAUSE, CLAUSE - 1),
            ":=" | "+=" | "-=" => (DEFINITION, ARGUMENT),
            ";" => (BODY, BODY - 1),
            "->" => (1050, 1050),
            "," => (1000, ARGUMENT),
            "+" | "-" => (500, 499),
            "*" | "/" | "//" | "mod" => (400, 399),
            "**" | "^" => (200, 200),
            _ if COMPARISONS.contains(&name) => (700, ARITHMETIC),
            _ => return None,
        };
        Some((name, priority, right))
    }

    fn term(&mut self, most: u32) -> Parsed {
        if self.open > DEEPEST {
            return Err(self.too_deep(self.next.span));
        }
        self.open += 1;
        let term = self.operations(most);
        self.open -= 1;
        term
    }

    fn operations(&mut self, most: u32) -> Parsed {
        let start = self.next.span;
        let mut left = self.operand()?;
        let mut left_priority = 0;
        while let Some((name, priority, right)) = self.infix() {
            if priority > most || (priority == left_priority && matches!(priority, 700 | CLAUSE)) {
                break;
            }
            if name == ":=" {
                self.split_sign(name);
            }
            self.advance();
            if name == "=<" && self.touching() {
                self.tight_at_most = Some(self.last);
            }
            let mut operands = vec![left, self.term(right)?];
            while matches!(name, "," | ";") && self.eat(name) {
                operands.push(self.term(right)?);
            }
            left = self.finish(TermKind::Operator(name, operands), start)?;
            left_priority = priority;
        }
        Ok(left)
    }

    fn starts_term(&self) -> bool {
        match self.next.kind {
            Kind::Sign(sign) => {
                ["(", "[", "<", "-", "+", "!", "\\+", "#min", "#max"].contains(&sign)
            }
            Kind::End | Kind::Bad(..) => false,
            _ => true,
        }
    }

    fn operand(&mut self) -> Parsed {
        if !self.starts_term() && !self.at(":-") && !self.at("?-") {
            return Err(self.expected("a term"));
        }
        let Token { kind, span } = self.advance();
        let text = self.source.slice(span);
        let kind = match kind {
            Kind::Int | Kind::Float => self.number(&kind, span)?,
            Kind::Variable if self.touching() && self.at("(") => {
                let error = self.source.error(span, format!("`{text}` cannot name a relation"));
                return Err(error.help("a name starts with a small letter, or stands in quotes"));
            }
            Kind::Variable => TermKind::Variable(text.to_owned()),
            Kind::Template(pieces) => TermKind::Template(pieces),
            Kind::Quoted(text) => self.atom(text, TermKind::Quoted)?,
            Kind::Name => self.word(text)?,
            Kind::Sign("(") => {
                let inner = self.term(CLAUSE)?;
                self.close(")", "`)`")?;
                inner.kind
            }
            Kind::Sign(sign) => self.after_sign(sign, span)?,
            Kind::Bad(..) | Kind::End => unreachable!("these start no term"),
        };
        self.finish(kind, span)
    }

    fn number(&self, kind: &Kind, span: Span) -> Parsed<TermKind> {
        let text = self.source.slice(span).replace('_', "");
        let (number, range) = match kind {
            Kind::Int => (text.parse().ok().map(TermKind::Int), "a 64-bit integer"),
            _ => {
                (text.parse().ok().filter(|f: &f64| f.is_finite()).map(TermKind::Float), "a float")
            }
        };
        number
            .ok_or_else(|| self.source.error(span, format!("this number is too large for {range}")))
    }

    fn prefix(&mut self, name: &'static str, priority: u32) -> Parsed<TermKind> {
        Ok(TermKind::Operator(name, vec![self.term(priority)?]))
    }

    fn after_sign(&mut self, sign: &'static str, span: Span) -> Parsed<TermKind> {
        match sign {
            "-" | "+" if self.touching() && matches!(self.next.kind, Kind::Int | Kind::Float) => {
                let digits = self.advance();
                self.number(&digits.kind, span.to(digits.span))
            }
            "[" => {
                let items = if self.at("]") { Vec::new() } else { self.sequence(ARGUMENT)? };
                let tail = if self.eat("|") { Some(Box::new(self.term(ARGUMENT)?)) } else { None };
                self.close("]", "`,` or `]`")?;
                Ok(TermKind::List(items, tail))
            }
            "<" => {
                let parts = if self.at(">") { Vec::new() } else { self.sequence(ARITHMETIC)? };
                if self.at(">=") {
                    // `<X, Y>=T` closes the tuple and then has `=`.
                    self.split_sign(">");
                }
                self.close(">", "`,` or `>`")?;
                Ok(TermKind::Tuple(parts))
            }
            "!" if !self.starts_term() => Ok(TermKind::Operator("!", Vec::new())),
            "!" | "\\+" => self.prefix("!", 900),
            ":-" if let Some(declaration) = self.declaration()? => {
                Ok(TermKind::Operator(sign, vec![declaration]))
            }
            ":-" | "?-" => self.prefix(sign, CLAUSE - 1),
            _ => self.prefix(sign, 200),
        }
    }

    fn sequence(&mut self, priority: u32) -> Parsed<Vec<Term>> {
        let mut terms = vec![self.term(priority)?];
        while self.eat(",") {
            terms.push(self.term(priority)?);
        }
        Ok(terms)
    }

    /// What follows a name without quotes, which may be a keyword.
    fn word(&mut self, word: &str) -> Parsed<TermKind> {
        if let Some(function) = AGGREGATES.into_iter().find(|&function| function == word)
            && !self.in_aggregated_value
            && self.colon_ahead()
        {
            return self.aggregate(function);
        }
        let glued = self.touching() && (self.at("(") || self.at("["));
        if !glued && self.starts_term() && self.infix().is_none() && !self.at_line_start() {
            if word == "not" {
                return self.prefix("!", 900);
            }
            if DECLARATIONS.contains(&word) {
                return Ok(TermKind::Compound(word.to_owned(), self.sequence(ARGUMENT)?));
            }
        }
        self.atom(word.to_owned(), TermKind::Name)
    }

    /// The tick and the arguments after a name, where it has them.
    fn atom(&mut self, name: String, bare: fn(String) -> TermKind) -> Parsed<TermKind> {
        let start = self.last;
        let mut tick = None;
        if self.touching() && self.eat("[") {
            tick = Some(Box::new(self.term(ARGUMENT)?));
            self.close("]", "`]`")?;
        }
        let atom = if self.eat("(") {
            let mut args = Vec::new();
            while if args.is_empty() { !self.at(")") } else { self.eat(",") } {
                args.push(self.argument()?);
            }
            self.close(")", "`,` or `)`")?;
            if args.is_empty() { bare(name) } else { TermKind::Compound(name, args) }
        } else {
            bare(name)
        };
        match tick {
            Some(tick) => Ok(TermKind::Timed(Box::new(self.finish(atom, start)?), tick)),
            None => Ok(atom),
        }
    }

    /// An argument. One that names its column, `cost: K`, is the operator `:`.
    fn argument(&mut self) -> Parsed {
        if !self.label_ahead() {
            return self.term(ARGUMENT);
        }
        let label = self.column_name()?;
        let start = label.span;
        self.colon();
        let value = self.term(ARGUMENT)?;
        self.finish(TermKind::Operator(":", vec![label, value]), start)
    }

    /// Whether a name and a colon come next, and start no aggregate.
    fn label_ahead(&self) -> bool {
        let whole = &self.source.text()[self.next.span.end as usize..];
        let rest = whole.trim_start();
        // In `x:-5` a number follows. With a space it is a rule's `:-`, after a missing bracket.
        let is_neck = rest.starts_with(":-")
            && (whole.len() > rest.len() || rest[2..].starts_with(char::is_whitespace));
        let mut after = Lexer::new(rest, 1);
        matches!(self.next.kind, Kind::Name | Kind::Variable | Kind::Quoted(_))
            && rest.starts_with(':')
            && !(is_neck || rest.starts_with(":="))
            && after.token().kind != Kind::Sign("{")
    }

    /// Whether at most one expression stands between here and a `:`.
    fn colon_ahead(&self) -> bool {
        let mut lexer = Lexer::new(self.source.text(), self.next.span.start as usize);
        let (mut brackets, mut tuples, mut operand_due) = (0, 0, true);
        loop {
            let Token { kind, span } = lexer.token();
            match kind {
                Kind::End | Kind::Sign("." | ":-") => return false,
                Kind::Sign("(" | "[") => brackets += 1,
                Kind::Sign(")" | "]") if brackets > 0 => brackets -= 1,
                _ if brackets > 0 => {}
                Kind::Sign(":") => return !self.defines(span),
                Kind::Sign("<") if operand_due => tuples += 1,
                Kind::Sign(">") if tuples > 0 => tuples -= 1,
                Kind::Sign(",") if tuples > 0 => {}
                Kind::Sign("+" | "-" | "*" | "/" | "//" | "**") => {}
                Kind::Sign(_) => return false,
                _ => {}
            }
            operand_due = match kind {
                Kind::Sign(sign) => !matches!(sign, ")" | "]" | ">"),
                _ => matches!(self.source.slice(span), "mod" | "by"),
            };
        }
    }

    /// `E`, or `E by K`.
    fn aggregated(&mut self) -> Parsed {
        let value = self.term(ARITHMETIC)?;
        if self.source.slice(self.next.span) != "by" {
            return Ok(value);
        }
        self.advance();
        let (start, key) = (value.span, self.term(ARITHMETIC)?);
        self.finish(TermKind::Operator("by", vec![value, key]), start)
    }

    fn aggregate(&mut self, function: &'static str) -> Parsed<TermKind> {
        self.in_aggregated_value = true;
        let value = if self.at(":") { Ok(None) } else { self.aggregated().map(Some) };
        self.in_aggregated_value = false;
        let value = value?.map(Box::new);
        self.close(":", "`:`")?;
        self.close("{", "`{`")?;
        let body = self.term(BODY)?;
        self.close("}", "`,` or `}`")?;
        Ok(TermKind::Aggregate(function, value, Box::new(body)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random_value;

    #[test]
    fn printing_then_reading_is_the_identity() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let value = random_value(&mut rng, 3);
            let source = Source::from(value.to_string());
            assert_eq!(read_goal(&source).unwrap().to_value(&source).unwrap(), value);
        }
    }

    #[test]
    fn a_mistake_costs_only_its_clause() {
        let source =
            Source::from(":- dynamic a/1, b/2.\na(1 2).\nb('x).\nc(1)\nd(T) :- T=<X, Y>.\ne.");
        let (clauses, mistakes) = read(&source);
        let places: Vec<_> =
            mistakes.iter().filter_map(|m| m.place()).map(|p| (p.1, p.2)).collect();
        assert_eq!(places, [(2, 5), (3, 3), (4, 5), (5, 10)]);
        assert_eq!(clauses.len(), 3);
    }

    #[test]
    fn deep_nesting_is_a_limit_and_length_is_not() {
        for text in ["[".repeat(100_000), "1+".repeat(100_000) + "1", "- ".repeat(100_000)] {
            let refusal = read_goal(&text.into()).unwrap_err();
            assert_eq!(crate::Error::from(refusal).kind(), ErrorKind::Limit);
        }
        assert_eq!(read_goal(&format!("[{}1]", "1,".repeat(100_000)).into()).unwrap().depth, 1);
    }
}
