//! Takes GDL's sentences apart, and finds what each relation depends on.

use crate::term::{Span, Term, TermKind};
use crate::{Diagnostic, Source};
use std::collections::{BTreeMap, BTreeSet};

/// A name with its arity.
pub(super) type Key<'a> = (&'a str, usize);

/// The words that GDL reserves, each as it is written.
const KEYWORDS: [(Key, &str); 10] = [
    (("role", 1), "(role PLAYER)"),
    (("init", 1), "(init FACT)"),
    (("true", 1), "(true FACT)"),
    (("next", 1), "(next FACT)"),
    (("legal", 2), "(legal PLAYER MOVE)"),
    (("does", 2), "(does PLAYER MOVE)"),
    (("goal", 2), "(goal PLAYER SCORE)"),
    (("terminal", 0), "terminal"),
    (("distinct", 2), "(distinct A B)"),
    (("not", 1), "(not CONDITION)"),
];

/// What is read from a position alone.
const VERDICTS: [Key; 3] = [("legal", 2), ("goal", 2), ("terminal", 0)];

/// The most that a relation depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    #[default]
    Timeless,
    Position,
    Move,
}

/// A fact or a rule.
pub(super) struct Sentence<'a> {
    pub span: Span,
    pub head: &'a Term,
    pub body: &'a [Term],
    /// Every atom in the body, however deep in `not`, `or` and `and`.
    pub atoms: Vec<&'a Term>,
}

/// The key of an atom.
pub(super) fn key(atom: &Term) -> Key<'_> {
    atom.as_atom().map_or(("", 0), |(name, args)| (name, args.len()))
}

pub(super) fn is_keyword(key: &Key) -> bool {
    KEYWORDS.iter().any(|(word, _)| word == key)
}

impl<'a> Sentence<'a> {
    pub fn of(term: &'a Term, source: &Source) -> Result<Self, Diagnostic> {
        let (head, body) = match term.as_atom() {
            Some(("<=", [head, body @ ..])) => (head, body),
            _ => (term, &[][..]),
        };
        let (name, _) = well_formed(head, source)?;
        if ["true", "does", "distinct", "not", "or", "and"].contains(&name) {
            let error = source.error(head.span, format!("a rule cannot derive `{name}`"));
            return Err(match name {
                "true" => error.help("write `init` for the start, and `next` for what follows"),
                _ => error,
            });
        }
        let (mut atoms, mut waiting) = (Vec::new(), Vec::from_iter(body.iter().rev()));
        while let Some(literal) = waiting.pop() {
            match well_formed(literal, source)? {
                ("not" | "or" | "and", parts) => waiting.extend(parts.iter().rev()),
                ("distinct", _) => {}
                _ => atoms.push(literal),
            }
        }
        Ok(Self { span: term.span, head, body, atoms })
    }
}

fn well_formed<'a>(atom: &'a Term, source: &Source) -> Result<(&'a str, &'a [Term]), Diagnostic> {
    let Some((name, args)) = atom.as_atom() else {
        let what = if matches!(atom.kind, TermKind::Int(_)) { "number" } else { "variable" };
        return Err(source.error(atom.span, format!("expected a relation here, not a {what}")));
    };
    match KEYWORDS.iter().find(|((word, arity), _)| *word == name && *arity != args.len()) {
        Some((_, usage)) => Err(source.error(atom.span, format!("`{name}` is written `{usage}`"))),
        None if name == "<=" => Err(source
            .error(atom.span, "a rule cannot stand here")
            .help("a `)` may be missing before it")),
        None => Ok((name, args)),
    }
}

/// Drops the rules for `base` and `input`, and those that only they use: these are hints, which may
/// be wrong. They stay where the game itself reads them.
pub(super) fn drop_hints(sentences: &mut Vec<Sentence>) {
    let mut reads: BTreeMap<Key, Vec<Key>> = BTreeMap::new();
    for sentence in &*sentences {
        reads.entry(key(sentence.head)).or_default().extend(sentence.atoms.iter().map(|a| key(a)));
    }
    let hinted = reached([("base", 1), ("input", 2)], &reads);
    let roots = reads.keys().copied().filter(|key| is_keyword(key) || !hinted.contains(key));
    let kept = reached(roots, &reads);
    sentences.retain(|sentence| kept.contains(&key(sentence.head)));
}

fn reached<'a>(
    first: impl IntoIterator<Item = Key<'a>>,
    edges: &BTreeMap<Key<'a>, Vec<Key<'a>>>,
) -> BTreeSet<Key<'a>> {
    let (mut waiting, mut reached) = (Vec::from_iter(first), BTreeSet::new());
    while let Some(key) = waiting.pop() {
        if reached.insert(key) {
            waiting.extend(edges.get(&key).into_iter().flatten());
        }
    }
    reached
}

/// What a role is told in GDL-II.
pub(super) const SEES: Key = ("sees", 2);

/// The first head of `sees`, unless a rule reads that, which makes it a relation like any other.
pub(super) fn percept<'a>(sentences: &[Sentence<'a>]) -> Option<&'a Term> {
    let is_read = sentences.iter().flat_map(|it| &it.atoms).any(|atom| key(atom) == SEES);
    sentences.iter().map(|sentence| sentence.head).find(|head| !is_read && key(head) == SEES)
}

/// The level of every relation that is not timeless.
pub(super) fn levels<'a>(
    sentences: &[Sentence<'a>],
    source: &Source,
    mistakes: &mut Vec<Diagnostic>,
) -> BTreeMap<Key<'a>, Level> {
    let mut readers: BTreeMap<Key, Vec<Key>> = BTreeMap::new();
    // The level of these is fixed, so a mistake in one of them goes no further.
    let most = |head: Key| match head {
        ("init", 1) => Level::Timeless,
        _ if VERDICTS.contains(&head) => Level::Position,
        _ => Level::Move,
    };
    for sentence in sentences.iter().filter(|sentence| most(key(sentence.head)) == Level::Move) {
        for atom in &sentence.atoms {
            readers.entry(key(atom)).or_default().push(key(sentence.head));
        }
    }
    let position = reached(VERDICTS.into_iter().chain([("true", 1)]), &readers);
    let mut levels: BTreeMap<_, _> = position.into_iter().map(|k| (k, Level::Position)).collect();
    let results = [("does", 2), ("next", 1)].into_iter().chain(percept(sentences).map(key));
    levels.extend(reached(results, &readers).into_iter().map(|k| (k, Level::Move)));
    for sentence in sentences {
        let head = key(sentence.head);
        for atom in sentence.atoms.iter().filter(|atom| levels.get(&key(atom)) > Some(&most(head)))
        {
            let what = if levels[&key(atom)] == Level::Move { "`does`" } else { "the position" };
            let message = format!("`{}` cannot depend on {what}, and this does", head.0);
            mistakes.push(source.error(atom.span, message));
        }
    }
    levels
}
