//! Lowers what stands in an argument: constants, structures, arithmetic and templates.

use super::Lowering;
use crate::rule::{Kind, Reg, Shape};
use crate::store::{Values, View, Word};
use crate::term::{Piece, Span, Term, TermKind};

pub(in crate::check) fn mentions_ticks(term: &Term) -> bool {
    matches!(term.kind, TermKind::Timed(..)) || term.children().any(mentions_ticks)
}

/// The parts of two structures of one shape, which are equal exactly when their parts are.
fn matching_parts<'t>(
    a: &'t Term,
    b: &'t Term,
) -> Option<impl Iterator<Item = (&'t Term, &'t Term)>> {
    use TermKind::*;
    let alike = match (&a.kind, &b.kind) {
        (Tuple(x), Tuple(y)) => x.len() == y.len(),
        (List(x, None), List(y, None)) => x.len() == y.len(),
        (Compound(f, x), Compound(g, y)) => f == g && x.len() == y.len(),
        _ => false,
    };
    alike.then(|| a.children().zip(b.children()))
}

impl Lowering<'_> {
    fn intern(
        &mut self,
        span: Span,
        intern: impl FnOnce(&mut Values) -> crate::Result<Word>,
    ) -> Word {
        intern(self.values).unwrap_or_else(|error| {
            self.mistakes.extend(error.at(self.source, span).into_diagnostics());
            Word::NIL
        })
    }

    fn symbol(&mut self, text: &str, span: Span) -> Word {
        self.intern(span, |values| values.intern(View::Symbol(text)))
    }

    /// The words of terms that are all plain data.
    fn ground_all(&mut self, terms: &[Term]) -> Option<Vec<Word>> {
        terms.iter().map(|term| self.ground(term)).collect()
    }

    pub fn ground(&mut self, term: &Term) -> Option<Word> {
        let parts;
        let view = match &term.kind {
            TermKind::Int(int) => View::Int(*int),
            TermKind::Float(float) => View::float(*float),
            TermKind::Name(name) if name == "n" && self.is_timed() => return None,
            _ if self.is_computed(term) => return None,
            TermKind::Name(text) | TermKind::Quoted(text) => View::Symbol(text),
            TermKind::List(items, None) => {
                let items = self.ground_all(items)?;
                return Some(self.intern(term.span, |values| values.list(&items, Word::NIL)));
            }
            TermKind::Tuple(terms) => {
                parts = self.ground_all(terms)?;
                View::Tuple(&parts)
            }
            TermKind::Compound(name, terms) => {
                parts = self.ground_all(terms)?;
                View::Compound(self.symbol(name, term.span), &parts)
            }
            _ => return None,
        };
        Some(self.intern(term.span, |values| values.intern(view)))
    }

    /// The registers of an atom's arguments, with the stand-in column if it has none.
    pub fn arguments<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) -> Vec<Reg> {
        let args: Vec<_> = terms.into_iter().map(|term| self.argument(term)).collect();
        if args.is_empty() { vec![self.constant(Word::ZERO, self.span)] } else { args }
    }

    /// The register that holds a term's value.
    pub fn argument(&mut self, term: &Term) -> Reg {
        self.simple(term).unwrap_or_else(|| {
            let reg = self.register(None, term.span);
            self.complex(term, reg);
            reg
        })
    }

    fn simple(&mut self, term: &Term) -> Option<Reg> {
        match (self.ground(term), &term.kind) {
            (Some(word), _) => Some(self.constant(word, term.span)),
            _ if self.is_computed(term) => None,
            (None, TermKind::Variable(name) | TermKind::Name(name)) => {
                Some(self.variable(name, term.span))
            }
            _ => None,
        }
    }

    /// Makes the literals that tie `result` to a term that is neither a constant nor a variable.
    fn complex(&mut self, term: &Term, result: Reg) {
        if let Some(id) = self.called_by(term) {
            return self.call_function(id, term, result);
        } else if self.is_computed(term) {
            let expr = self.expr(term);
            return self.push(Kind::Compute { result, expr });
        }
        let mut structure = |shape: &dyn Fn(&mut Self) -> Shape| {
            let mut parts: Vec<_> = term.children().map(|part| self.argument(part)).collect();
            if matches!(term.kind, TermKind::List(_, None)) {
                parts.push(self.constant(Word::NIL, term.span));
            }
            Kind::Structure { whole: result, shape: shape(self), parts }
        };
        let kind = match &term.kind {
            TermKind::List(..) => structure(&|_| Shape::List),
            TermKind::Tuple(_) => structure(&|_| Shape::Tuple),
            TermKind::Compound(name, _) => {
                structure(&|me| Shape::Compound(me.symbol(name, term.span)))
            }
            TermKind::Template(pieces) => {
                let pieces = pieces.iter().map(|piece| self.piece(piece, term.span)).collect();
                Kind::Template { result, pieces }
            }
            TermKind::Aggregate(function, value, body) if !self.in_head || self.in_value => {
                return self.aggregate(function, value.as_deref(), body, result, term.span);
            }
            _ => return self.misplaced(term),
        };
        self.push(kind);
    }

    fn misplaced(&mut self, term: &Term) {
        let (message, fix) = match &term.kind {
            TermKind::Operator("#min" | "#max", _) => (
                "a mark can only be a whole argument of a head",
                "in a body, write `V = min E : { Body }`",
            ),
            TermKind::Aggregate(..) => (
                "an aggregate cannot stand in a head",
                "put a variable here, and bind it in the body",
            ),
            TermKind::Operator("^", _) => ("`^` is not an operator here", "a power is `A ** B`"),
            TermKind::Timed(atom, _) => {
                let error = crate::check::lookups::refusal(self.catalog, atom);
                return self.mistakes.push(error.at(self.source, term.span));
            }
            TermKind::Operator(";", parts)
                if matches!(parts[0].kind, TermKind::Operator("->", _)) =>
            {
                (
                    "if-then-else is a condition, not a value",
                    "put a variable here, and write `(C -> V = A ; V = B)` in the body",
                )
            }
            _ => {
                ("this is a condition, not a value", "make it a literal of its own, after a comma")
            }
        };
        self.reject(term.span, message, fix);
    }

    fn piece(&mut self, piece: &Piece, span: Span) -> Reg {
        match piece {
            Piece::Text(text) => {
                let word = self.symbol(text, span);
                self.constant(word, span)
            }
            Piece::Hole(name) => {
                if name == "n" && !self.is_timed() {
                    self.reject(
                        span,
                        "`{n}` is the tick, and this has none",
                        "write `{{` for a brace",
                    );
                }
                self.variable(name, span)
            }
        }
    }

    /// Makes the literals of `left = right`.
    pub fn equate(&mut self, left: &Term, right: &Term) {
        if let Some(pairs) = matching_parts(left, right).filter(|_| !self.is_computed(left)) {
            return pairs.for_each(|(left, right)| self.equate(left, right));
        }
        match (self.simple(left), self.simple(right)) {
            (Some(left), Some(right)) => self.push(Kind::Same(left, right)),
            (Some(reg), None) => self.complex(right, reg),
            (None, Some(reg)) => self.complex(left, reg),
            (None, None) => {
                let reg = self.argument(left);
                self.complex(right, reg);
            }
        }
    }
}
