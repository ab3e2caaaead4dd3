//! Where each name is written. It is read off the syntax alone, so a mistake costs only its clause.

use crate::lang::gdl::is_gdl;
use crate::term::{self, Span, Term, TermKind, tokens};
use crate::{InputPath, Source};
use std::collections::BTreeMap;

/// Something that rules name. All but a variable mean the same in every program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Name {
    /// A relation or a predicate, with its arity.
    Relation(String, usize),
    /// A function that `:=` defines, with the number of its arguments.
    Function(String, usize),
    /// A symbol, or a compound of so many arguments.
    Value(String, usize),
    /// A declared relation with its arity, and one of its columns.
    Column(String, usize, String),
    /// A file, where a clause starts in it, and a variable of that.
    Variable(String, u32, String),
    /// A file that a directive reads.
    File(String),
}

/// In the order in which they answer "where is this defined?".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Declares,
    Defines,
    /// In a directive that says little of it, as `dynamic` does.
    Mentions,
    Reads,
}

pub(super) struct Use {
    pub name: Name,
    pub role: Role,
    /// Its place among the sources.
    pub source: usize,
    pub span: Span,
    /// The clause, or the one item of a declaration.
    pub context: Span,
}

/// What the text shows of a relation.
#[derive(Default)]
pub(super) struct Shape {
    pub is_timed: bool,
    pub columns: Vec<String>,
    key: Option<usize>,
}

#[derive(Default)]
pub(super) struct Index {
    pub sources: Vec<Source>,
    pub uses: Vec<Use>,
    pub relations: BTreeMap<(String, usize), Shape>,
    /// Each with whether it is timed.
    pub functions: BTreeMap<(String, usize), bool>,
    /// For each source, the text of its directives that bring in libraries and tables.
    pub imports: Vec<String>,
    /// The files of `:- include`.
    pub includes: Vec<InputPath>,
    /// Those of `:- input`, each with whether it has a header.
    pub tables: Vec<(InputPath, bool)>,
    /// The first source of which some is not understood.
    pub garbled: Option<usize>,
}

impl Index {
    pub fn new(sources: Vec<Source>) -> Self {
        let mut index = Self { imports: vec![String::new(); sources.len()], ..Self::default() };
        let mut clauses = Vec::new();
        for (at, source) in sources.iter().enumerate() {
            let read = (!is_gdl(source)).then(|| term::read(source));
            if read.as_ref().is_none_or(|(_, mistakes)| !mistakes.is_empty()) {
                index.garbled.get_or_insert(at);
            }
            clauses.extend(read.unwrap_or_default().0.into_iter().map(|clause| (at, clause)));
        }
        // What a name means can depend on a later clause, so declarations and functions go first.
        for is_first in [true, false] {
            for (at, clause) in &clauses {
                let (source, context) = (sources[*at].clone(), clause.span);
                let walk = Walk { index: &mut index, source, at: *at, context };
                if is_first { walk.declarations(clause) } else { walk.clause(clause) }
            }
        }
        index.uses.sort_by_key(|it| (it.source, it.span));
        Self { sources, ..index }
    }

    pub fn of<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Use> {
        self.uses.iter().filter(move |it| it.name == *name)
    }

    /// The relations of one name, with their arities.
    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = (usize, &'a Shape)> + use<'a> {
        let all = self.relations.range((name.to_owned(), 0)..=(name.to_owned(), usize::MAX));
        all.map(|((_, arity), shape)| (*arity, shape))
    }
}

/// One clause on its way into the index.
struct Walk<'a> {
    index: &'a mut Index,
    source: Source,
    at: usize,
    context: Span,
}

/// The name and the arguments of an atom, and whether it has a tick.
fn parts(term: &Term) -> Option<(&str, &[Term], bool)> {
    match &term.kind {
        TermKind::Timed(atom, _) => atom.as_atom().map(|(name, args)| (name, args, true)),
        _ => term.as_atom().map(|(name, args)| (name, args, false)),
    }
}

fn operands<'t>(term: &'t Term, signs: &[&str]) -> Option<&'t [Term]> {
    match &term.kind {
        TermKind::Operator(sign, operands) if signs.contains(sign) => Some(operands),
        _ => None,
    }
}

/// The head of a clause, and its body if it has one.
fn split(clause: &Term) -> (&Term, Option<&Term>) {
    match operands(clause, &[":-"]) {
        Some([head, body]) => (head, Some(body)),
        _ => (clause, None),
    }
}

impl Walk<'_> {
    /// Notes a name, which is the first token of a term that is no bracket.
    fn note(&mut self, name: Name, role: Role, term: &Term) {
        let first = tokens(self.source.text(), term.span).find(|it| self.source.slice(*it) != "(");
        self.note_at(name, role, first.unwrap_or(term.span));
    }

    fn note_at(&mut self, name: Name, role: Role, span: Span) {
        self.index.uses.push(Use { name, role, source: self.at, span, context: self.context });
    }

    fn relation(&mut self, term: &Term, arity: usize, role: Role) -> Option<&mut Shape> {
        let (name, _, is_timed) = parts(term)?;
        self.note(Name::Relation(name.into(), arity), role, term);
        let shape = self.index.relations.entry((name.into(), arity)).or_default();
        shape.is_timed |= is_timed;
        Some(shape)
    }

    fn declarations(mut self, clause: &Term) {
        let head = split(clause).0;
        if let Some((name, args, is_timed)) = operands(head, &[":="]).and_then(|it| parts(&it[0])) {
            self.index.functions.insert((name.into(), args.len()), is_timed);
        } else if let Some(("forall", [_, _])) = head.as_atom() {
            self.index.relations.entry(("forall".into(), 2)).or_default();
        }
        let Some(directive) = clause.as_directive() else { return };
        for item in operands(directive, &["relation", "state"]).unwrap_or_default() {
            let Some((name, args, _)) = parts(item) else { continue };
            let is_arrow = |arg: &&Term| operands(arg, &["->"]).is_some();
            let first =
                |arg| std::iter::successors(Some(arg), |it: &&Term| it.children().next()).last();
            let columns =
                Vec::from_iter(args.iter().filter(|arg| !is_arrow(arg)).filter_map(first));
            let names =
                Vec::from_iter(columns.iter().map(|it| it.as_symbol().unwrap_or("").to_owned()));
            self.context = item.span;
            for (term, column) in columns.iter().zip(&names) {
                self.note(
                    Name::Column(name.into(), names.len(), column.clone()),
                    Role::Declares,
                    term,
                );
            }
            if let Some(shape) = self.relation(item, names.len(), Role::Declares) {
                shape.is_timed |= operands(directive, &["state"]).is_some();
                (shape.key, shape.columns) = (args.iter().position(|arg| is_arrow(&arg)), names);
            }
        }
    }

    fn clause(mut self, clause: &Term) {
        if let Some(directive) = clause.as_directive() {
            return self.directive(directive);
        }
        let (head, body) = split(clause);
        if let Some([call, value]) = operands(head, &[":="]) {
            if let Some((name, args, _)) = parts(call) {
                self.note(Name::Function(name.into(), args.len()), Role::Defines, call);
                args.iter().for_each(|arg| self.value(arg));
            }
            self.value(value);
        } else if let Some([counter, amount]) = operands(head, &["+=", "-="]) {
            self.atom(counter, Role::Defines, true);
            self.value(amount);
        } else {
            self.literal(head, Role::Defines);
        }
        body.into_iter().for_each(|body| self.literal(body, Role::Reads));
    }

    fn directive(&mut self, directive: &Term) {
        for body in operands(directive, &["never", "settle", "expect"]).unwrap_or_default() {
            self.literal(body, Role::Reads);
        }
        for item in operands(directive, &["mode"]).unwrap_or_default() {
            self.relation(item, parts(item).map_or(0, |it| it.1.len()), Role::Declares);
        }
        match directive.as_atom() {
            Some(("dynamic" | "discontiguous" | "multifile" | "table", items)) => {
                items.iter().for_each(|item| self.indicator(item))
            }
            Some(("grid", [relation, file])) => {
                self.relation(relation, 4, Role::Declares);
                self.file(file);
            }
            Some((word @ ("include" | "use_module" | "input" | "facts"), [target, rest @ ..])) => {
                let path = target.as_symbol().map(|name| self.source.beside(name));
                match (word, path) {
                    ("include" | "use_module", Some(path)) => self.index.includes.push(path),
                    (_, path) => {
                        let table = path.filter(|_| word == "input");
                        self.index.tables.extend(table.map(|it| (it, !rest.is_empty())));
                        self.index.imports[self.at] +=
                            &format!("{}.\n", self.source.slice(self.context));
                    }
                }
                self.file(target);
            }
            _ => {}
        }
    }

    /// `name/arity`, or several of those.
    fn indicator(&mut self, term: &Term) {
        match operands(term, &["/"]) {
            Some([atom, Term { kind: TermKind::Int(arity @ 0..), .. }]) => {
                self.relation(atom, *arity as usize, Role::Mentions);
            }
            _ => term.children().for_each(|item| self.indicator(item)),
        }
    }

    fn file(&mut self, term: &Term) {
        if let TermKind::Quoted(name) = &term.kind {
            let path = self.source.beside(name).path;
            self.note(Name::File(path.display().to_string()), Role::Reads, term);
        }
    }

    fn literal(&mut self, term: &Term, role: Role) {
        let inner = match term.as_atom() {
            // The rules may have a relation of this name.
            Some(("forall", _)) if self.index.named("forall").any(|it| it.0 == 2) => None,
            Some(("forall", args @ [_, _]) | ("not", args @ [_])) => Some(args),
            _ => operands(term, &[",", ";", "->", "!"]),
        };
        if let Some(inner) = inner {
            return inner.iter().for_each(|literal| self.literal(literal, role));
        }
        self.atom(term, role, false);
    }

    /// An atom of a relation, which may be written with its key alone.
    fn atom(&mut self, term: &Term, role: Role, is_key: bool) {
        let Some((name, args, _)) = parts(term) else { return self.value(term) };
        let labels =
            Vec::from_iter(args.iter().filter_map(|arg| operands(arg, &[":"])).map(|it| &it[0]));
        let has_all = |shape: &Shape| {
            labels.iter().all(|it| shape.columns.iter().any(|own| Some(&**own) == it.as_symbol()))
        };
        let declared = self.index.named(name).find(|(_, shape)| match labels[..] {
            [] => is_key && shape.key == Some(args.len()),
            _ => has_all(shape),
        });
        let arity = declared.map_or(args.len() + usize::from(is_key), |(arity, _)| arity);
        self.relation(term, arity, role);
        for label in labels {
            let column = label.as_symbol().unwrap_or_default().into();
            self.note(Name::Column(name.into(), arity, column), Role::Reads, label);
        }
        args.iter().for_each(|arg| self.value(operands(arg, &[":"]).map_or(arg, |it| &it[1])));
    }

    fn value(&mut self, term: &Term) {
        match (&term.kind, parts(term)) {
            (TermKind::Variable(name), _) => {
                self.variable(name, |it, name| it.note(name, Role::Reads, term))
            }
            (TermKind::Template(_), _) => self.holes(term.span),
            (TermKind::Aggregate(_, value, body), _) => {
                value.iter().for_each(|value| self.value(value));
                self.literal(body, Role::Reads);
            }
            (kind, Some((name, args, is_timed))) => {
                let is_called = !matches!(kind, TermKind::Quoted(_))
                    && self.index.functions.contains_key(&(name.into(), args.len()));
                if is_timed && !is_called {
                    return self.atom(term, Role::Reads, true);
                }
                let name =
                    (if is_called { Name::Function } else { Name::Value })(name.into(), args.len());
                self.note(name, Role::Reads, term);
                args.iter().for_each(|arg| self.value(arg));
            }
            _ => term.children().for_each(|part| self.value(part)),
        }
    }

    fn variable(&mut self, name: &str, note: impl FnOnce(&mut Self, Name)) {
        if name != "_" && name != "n" {
            note(self, Name::Variable(self.source.name().into(), self.context.start, name.into()));
        }
    }

    /// The variables between the braces of a template.
    fn holes(&mut self, span: Span) {
        let text = self.source.slice(span).replace("{{", "  ");
        for (at, _) in text.match_indices('{') {
            let (name, start) =
                (text[at + 1..].split('}').next().unwrap_or(""), span.start as usize + at + 1);
            self.variable(name, |it, own| {
                it.note_at(own, Role::Reads, Span::new(start, start + name.len()))
            });
        }
    }
}
