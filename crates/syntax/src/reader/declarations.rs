//! The directives that have a grammar of their own: declarations, and those that take a body.
//!
//! Each comes out as an operator of that name. A column is `NAME` or `:`(`NAME`, `TYPE`), inside
//! `=`(…, `VALUE`) if it has a default. The end of a key is `->` with no operand, a range is `..`,
//! and a mode is `+` or `-` with no operand.

use super::{ARGUMENT, BODY, Kind, Parsed, Reader, Term, TermKind};

/// The words that start them.
#[doc(hidden)]
pub const KEYWORDS: [&str; 6] = ["relation", "state", "mode", "never", "settle", "expect"];

impl Reader<'_> {
    /// Reads what follows `:-`, if it is one of these directives.
    pub(super) fn declaration(&mut self) -> Parsed<Option<Term>> {
        let start = self.next.span;
        let word = self.source.slice(start);
        let glued = self.source.text()[start.end as usize..].starts_with(['(', '.']);
        let Some(keyword) = KEYWORDS.into_iter().find(|&keyword| keyword == word && !glued) else {
            return Ok(None);
        };
        self.advance();
        let mut items = Vec::new();
        while items.is_empty() || self.eat(",") {
            items.push(match keyword {
                "never" | "settle" | "expect" => self.term(BODY)?,
                "mode" => self.declared(Self::modes)?,
                _ => self.declared(Self::columns)?,
            });
        }
        self.finish(TermKind::Operator(keyword, items), start).map(Some)
    }

    /// `name`, `name(…)` or `name[n](…)`.
    fn declared(&mut self, inside: fn(&mut Self) -> Parsed<Vec<Term>>) -> Parsed {
        let start = self.next.span;
        let name = self.label("the name of a relation")?;
        let mut tick = None;
        if self.eat("[") {
            tick = Some(Box::new(self.term(ARGUMENT)?));
            self.close("]", "`]`")?;
        }
        let args = if self.eat("(") { inside(self)? } else { Vec::new() };
        if self.at("/") {
            let error =
                self.source.error(self.next.span, "this takes the columns, not their number");
            return Err(
                error.help("write `:- state hp(unit -> points).` or `:- mode chain(+, -).`")
            );
        }
        let atom = self.finish(TermKind::Compound(name, args), start)?;
        match tick {
            Some(tick) => self.finish(TermKind::Timed(Box::new(atom), tick), start),
            None => Ok(atom),
        }
    }

    fn label(&mut self, what: &str) -> Parsed<String> {
        let text = match &self.next.kind {
            Kind::Name | Kind::Variable => self.source.slice(self.next.span).to_owned(),
            Kind::Quoted(text) => text.clone(),
            _ => return Err(self.expected(what)),
        };
        self.advance();
        Ok(text)
    }

    fn columns(&mut self) -> Parsed<Vec<Term>> {
        let mut items = Vec::new();
        loop {
            if self.eat("->") {
                items.push(self.finish(TermKind::Operator("->", Vec::new()), self.last)?);
            }
            if self.eat(")") {
                return Ok(items);
            }
            items.push(self.column()?);
            if !self.at("->") && !self.at(")") {
                self.close(",", "`,`, `->` or `)`")?;
            }
        }
    }

    pub(super) fn column_name(&mut self) -> Parsed {
        let start = self.next.span;
        let name = TermKind::Name(self.label("the name of a column")?);
        self.finish(name, start)
    }

    /// Takes the colon after a column's name, if there is one. In `x:-5` a number follows it.
    pub(super) fn colon(&mut self) -> bool {
        if self.at(":-") {
            self.split_sign(":");
        }
        self.eat(":")
    }

    fn column(&mut self) -> Parsed {
        let column = self.typed_column()?;
        if !self.eat("=") {
            return Ok(column);
        }
        let (start, default) = (column.span, self.term(0)?);
        self.finish(TermKind::Operator("=", vec![column, default]), start)
    }

    fn typed_column(&mut self) -> Parsed {
        let (start, name) = (self.next.span, self.column_name()?);
        if !self.colon() {
            return Ok(name);
        }
        let mut kind = self.term(0)?;
        if self.at(".") && self.source.text()[self.next.span.end as usize..].starts_with('.') {
            self.advance();
            self.advance();
            let (low, high) = (kind.span, self.term(0)?);
            kind = self.finish(TermKind::Operator("..", vec![kind, high]), low)?;
        }
        self.finish(TermKind::Operator(":", vec![name, kind]), start)
    }

    fn modes(&mut self) -> Parsed<Vec<Term>> {
        let mut items = Vec::new();
        while items.is_empty() || self.eat(",") {
            let sign = match self.source.slice(self.next.span) {
                "+" => "+",
                "-" | "?" => "-",
                _ => return Err(self.expected("`+` for a given argument or `-` for a result")),
            };
            let start = self.advance().span;
            if matches!(self.next.kind, Kind::Name | Kind::Variable) {
                self.advance();
            }
            items.push(self.finish(TermKind::Operator(sign, Vec::new()), start)?);
        }
        self.close(")", "`,` or `)`").map(|()| items)
    }
}
