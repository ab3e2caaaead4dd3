//! The Game Description Language, read as clauses of the rule language.
//!
//! `legal` stays, `terminal` is `over` and `goal` is `score`. Each kind of fact in a position is a
//! relation of its own, so that joins can use its columns: `(true (cell ?x ?y))` is
//! `true_cell[n](X, Y)`, and `true[n](Fact)` lists them all. `init` is tick 0. `next`, and whatever
//! reads `does`, belongs to the following tick and reads the position at `[n-1]`.
//!
//! The role `random` is a die with equal weights. A game with `sees` is hidden, and what a move
//! shows belongs to the following tick, as `next` does.
//!
//! Every clause keeps its place in the file. Those that nobody wrote have an empty one.

mod infix;
mod kif;
mod modes;
mod roles;
mod sentence;

pub use roles::{Flaw, RANDOM};

use crate::term::{Span, Term, TermKind};
use crate::{Diagnostic, Source};
use sentence::{Key, Level, SEES, Sentence, key};
use std::collections::{BTreeMap, BTreeSet};

/// The relations that mean something to `game` or to the rule language, but nothing in GDL.
const RESERVED: [Key; 7] = [
    ("over", 0),
    ("score", 2),
    ("chance", 3),
    ("prefer", 3),
    ("show", 3),
    ("show", 4),
    ("forall", 2),
];

/// What is said of each player, with its name in a game.
const FOR_ROLES: [(Key, &str); 2] = [(("legal", 2), "legal"), (("goal", 2), "score")];

/// Whether a source is GDL: by its name, or under any name if it is a game in KIF.
pub fn is_gdl(source: &Source) -> bool {
    let ending = source.name().as_bytes().last_chunk::<4>();
    let is_known = |end: &[u8; 4]| {
        [b".kif", b".gdl", b".hrf"].iter().any(|known| end.eq_ignore_ascii_case(*known))
    };
    ending.is_some_and(is_known) || kif::is_game(source)
}

/// The clauses that a game stands for, and its mistakes or else its warnings.
pub(super) fn read(source: &Source) -> (Vec<Term>, Vec<Diagnostic>) {
    let (terms, mut mistakes) =
        if kif::is_prefix(source) { kif::read(source) } else { infix::read(source) };
    let sentence = |term| Sentence::of(term, source).map_err(|error| mistakes.push(error)).ok();
    let mut sentences: Vec<_> = terms.iter().filter_map(sentence).collect();
    sentence::drop_hints(&mut sentences);
    let levels = sentence::levels(&sentences, source, &mut mistakes);
    if !mistakes.is_empty() {
        return (Vec::new(), mistakes);
    }
    let atoms = || sentences.iter().flat_map(|s| s.atoms.iter().copied().chain([s.head]));
    let mut translation = Translation {
        levels,
        written: atoms().map(key).collect(),
        whole: atoms().filter_map(fluent).any(|(_, fact)| fact.as_atom().is_none()),
        read: sentences.iter().flat_map(|s| &s.atoms).map(|atom| key(atom)).collect(),
        roles: sentences
            .iter()
            .map(|s| s.head)
            .filter(|head| key(head) == ("role", 1))
            .flat_map(Term::children)
            .map(key)
            .collect(),
        ..Translation::default()
    };
    if translation.has_chance() {
        // The scaffolding reads these whole, to part the die from the players.
        translation.read.extend(
            FOR_ROLES
                .map(|(key, _)| key)
                .into_iter()
                .filter(|key| translation.written.contains(key)),
        );
    }
    let mut clauses: Vec<_> = sentences.iter().flat_map(|s| translation.sentence(s)).collect();
    clauses.extend(translation.scaffolding());
    clauses.extend(
        sentence::percept(&sentences).map(|head| {
            operator(":-", vec![atom("hidden", Vec::new(), None, head.span)], head.span)
        }),
    );
    let mut modes = modes::modes(&sentences);
    for head in sentences.iter().map(|sentence| sentence.head) {
        clauses.extend(modes.remove(&key(head)).map(|given| translation.mode(head, &given)));
    }
    (clauses, roles::warnings(&sentences, source))
}

/// Takes `(true FACT)`, `(next FACT)` or `(init FACT)` apart.
fn fluent(atom: &Term) -> Option<(&str, &Term)> {
    match atom.as_atom()? {
        (word @ ("true" | "next" | "init"), [fact]) => Some((word, fact)),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tick {
    First,
    Now,
    Before,
}

#[derive(Default)]
struct Translation<'a> {
    levels: BTreeMap<Key<'a>, Level>,
    /// Every relation that the file names.
    written: BTreeSet<Key<'a>>,
    /// Whether some rule treats any fact of a position alike. Then `true` holds the position, and
    /// the relations for its kinds of fact are derived from that instead of the other way round.
    whole: bool,
    /// The relations that some body reads.
    read: BTreeSet<Key<'a>>,
    /// The names of the players.
    roles: BTreeSet<Key<'a>>,
    /// The kinds of fact, each with whether a rule reads it at `[n-1]`.
    kinds: BTreeMap<Key<'a>, bool>,
    /// The variables of the sentence in hand that get another name.
    renamed: BTreeMap<&'a str, String>,
}

impl<'a> Translation<'a> {
    fn level(&self, atom: &Term) -> Level {
        self.levels.get(&key(atom)).copied().unwrap_or_default()
    }

    fn sentence(&mut self, sentence: &Sentence<'a>) -> Vec<Term> {
        let &Sentence { span, head, body, .. } = sentence;
        self.renamed = unshared(head, body);
        let level = self.level(head);
        let mut literals: Vec<_> = body.iter().map(|term| self.literal(term, level)).collect();
        let follows = |term: &Term| key(term) == ("does", 2) || self.level(term) == Level::Position;
        // Nothing comes before tick 0, so nothing may follow in it.
        let is_result = key(head) == ("next", 1) || key(head) == SEES && !self.read.contains(&SEES);
        if is_result && !body.iter().any(follows) {
            let any = Term::new(TermKind::Variable("_".into()), head.span);
            literals.push(atom("does", vec![any.clone(), any], Some(Tick::Now), head.span));
        }
        let heads = match fluent(head) {
            Some(("next", fact)) => vec![self.fact(fact, Tick::Now, true, head.span)],
            Some((_, fact)) => {
                let listed = self.read.contains(&("init", 1)).then(|| self.literal(head, level));
                [self.fact(fact, Tick::First, true, head.span)].into_iter().chain(listed).collect()
            }
            None => {
                let player = head.children().next().filter(|_| self.is_for_roles(key(head)));
                let is_role =
                    |who: &Term| who.as_symbol().is_some() && self.roles.contains(&key(who));
                let doubtful =
                    player.filter(|who| !is_role(who) && !self.read.contains(&key(head)));
                literals
                    .extend(doubtful.map(|who| atom("role", self.values([who]), None, head.span)));
                vec![self.literal(head, level)]
            }
        };
        heads.into_iter().map(|head| rule(head, literals.clone(), span)).collect()
    }

    /// Whether only a role's facts of this relation count. Rules may well derive others.
    fn is_for_roles(&self, key: Key) -> bool {
        FOR_ROLES.iter().any(|(known, _)| *known == key) && !self.roles.is_empty()
    }

    fn has_chance(&self) -> bool {
        self.roles.contains(&(RANDOM, 0))
    }

    /// A literal of a rule whose head has the given level.
    fn literal(&mut self, term: &'a Term, head: Level) -> Term {
        let (span, (name, args)) = (term.span, term.as_atom().expect("it is well formed"));
        let tick = match self.level(term) {
            Level::Timeless => None,
            level => Some(if level < head { Tick::Before } else { Tick::Now }),
        };
        let sign = match (name, args, tick) {
            ("true" | "next", [fact], Some(tick)) => return self.fact(fact, tick, false, span),
            ("distinct", ..) => return operator("!=", self.values(args), span),
            ("not", ..) => "!",
            ("or", ..) => ";",
            ("and", ..) => ",",
            _ => return atom(&self.name((name, args.len())), self.values(args), tick, span),
        };
        let mut parts: Vec<_> = args.iter().map(|part| self.literal(part, head)).collect();
        match parts.len() {
            0 => {
                let zero = Term::new(TermKind::Int(0), span);
                operator(if sign == ";" { "!=" } else { "==" }, vec![zero.clone(), zero], span)
            }
            1 if sign != "!" => parts.remove(0),
            _ => operator(sign, parts, span),
        }
    }

    /// The atom that says that a fact is in the position at some tick.
    fn fact(&mut self, fact: &'a Term, tick: Tick, in_head: bool, span: Span) -> Term {
        match fact.as_atom().filter(|_| !(in_head && self.whole)) {
            Some((name, args)) => {
                *self.kinds.entry((name, args.len())).or_default() |= tick == Tick::Before;
                atom(&self.kind((name, args.len())), self.values(args), Some(tick), span)
            }
            None => atom("true", self.values([fact]), Some(tick), span),
        }
    }

    fn values(&self, terms: impl IntoIterator<Item = &'a Term>) -> Vec<Term> {
        let value = |term: &'a Term| {
            let kind = match &term.kind {
                TermKind::Variable(name) => {
                    TermKind::Variable(self.renamed.get(&**name).unwrap_or(name).clone())
                }
                TermKind::Compound(name, args) => {
                    TermKind::Compound(name.clone(), self.values(args))
                }
                other => other.clone(),
            };
            Term::new(kind, term.span)
        };
        terms.into_iter().map(value).collect()
    }

    /// What the rule language calls one of the file's relations.
    fn name(&self, key: Key) -> String {
        match key {
            ("terminal", 0) => "over".into(),
            _ if self.is_for_roles(key) && self.read.contains(&key) => self.free(key.0.into(), 2),
            ("goal", 2) => "score".into(),
            _ if RESERVED.contains(&key) => self.free(key.0.into(), key.1),
            _ => key.0.into(),
        }
    }

    /// The relation for one kind of fact.
    fn kind(&self, (name, arity): Key) -> String {
        self.free(format!("true_{name}"), arity)
    }

    /// A name that the file does not use. Its own have no capitals, so adding one is enough.
    fn free(&self, name: String, arity: usize) -> String {
        if self.written.contains(&(&*name, arity)) { name + "_GDL" } else { name }
    }

    /// `:- mode …` for the relation of this head.
    fn mode(&self, head: &Term, given: &[bool]) -> Term {
        let (span, tick) = (head.span, (self.level(head) > Level::Timeless).then_some(Tick::Now));
        let signs =
            given.iter().map(|&given| operator(if given { "+" } else { "-" }, vec![], span));
        let item = atom(&self.name(key(head)), signs.collect(), tick, span);
        operator(":-", vec![operator("mode", vec![item], span)], span)
    }

    /// The clauses that every game needs, and nobody writes.
    fn scaffolding(&self) -> Vec<Term> {
        let span = Span::default();
        let variable = |at: usize| Term::new(TermKind::Variable(format!("X{at}")), span);
        let supplied = |name: &str, arity: usize| {
            let arity = Term::new(TermKind::Int(arity as i64), span);
            let item = operator("/", vec![atom(name, vec![], Some(Tick::Now), span), arity], span);
            operator(":-", vec![atom("dynamic", vec![item], None, span)], span)
        };
        // All of `true` is the position, also what no rule carries on. Reading it makes it so.
        let remember = |read: Term, fact: Term| {
            rule(
                atom(&self.free("was".into(), 1), vec![fact], Some(Tick::Now), span),
                vec![read],
                span,
            )
        };
        let mut clauses = vec![supplied("does", 2)];
        // Where the file reads one of these itself, it reads all of it.
        for (key, name) in FOR_ROLES {
            if self.is_for_roles(key) && self.read.contains(&key) {
                let [all, own] = [&*self.name(key), name]
                    .map(|name| atom(name, vec![variable(0), variable(1)], Some(Tick::Now), span));
                let mut body = vec![all, atom("role", vec![variable(0)], None, span)];
                if self.has_chance() {
                    let die = atom(RANDOM, vec![], None, span);
                    body.push(operator("!=", vec![variable(0), die.clone()], span));
                    if name == "legal" {
                        let offer = atom(
                            &self.name(key),
                            vec![die.clone(), variable(1)],
                            Some(Tick::Now),
                            span,
                        );
                        let roll = vec![die, variable(1), Term::new(TermKind::Int(1), span)];
                        clauses.push(rule(
                            atom("chance", roll, Some(Tick::Now), span),
                            vec![offer],
                            span,
                        ));
                    }
                }
                clauses.push(rule(own, body, span));
            }
        }
        for (&(name, arity), &carried) in &self.kinds {
            let (kind, args) = (self.kind((name, arity)), Vec::from_iter((0..arity).map(variable)));
            let fact = atom(name, args.clone(), None, span);
            let part = |tick| atom(&kind, args.clone(), Some(tick), span);
            let whole = atom("true", vec![fact.clone()], Some(Tick::Now), span);
            if self.whole {
                clauses.push(rule(part(Tick::Now), vec![whole], span));
            } else {
                clauses.extend([supplied(&kind, arity), rule(whole, vec![part(Tick::Now)], span)]);
                clauses.extend((!carried).then(|| remember(part(Tick::Before), fact)));
            }
        }
        if self.whole {
            let read = atom("true", vec![variable(0)], Some(Tick::Before), span);
            clauses.extend([supplied("true", 1), remember(read, variable(0))]);
        }
        clauses
    }
}

/// New names for the variables of a body that stand for any value, which GDL has no way to mark:
/// those written once, and those written only inside one `not`.
fn unshared<'a>(head: &'a Term, body: &'a [Term]) -> BTreeMap<&'a str, String> {
    fn count<'a>(term: &'a Term, counts: &mut BTreeMap<&'a str, usize>) {
        if let TermKind::Variable(name) = &term.kind {
            *counts.entry(name).or_default() += 1;
        }
        term.children().for_each(|child| count(child, counts));
    }
    let (mut all, mut renamed) = (BTreeMap::new(), BTreeMap::new());
    [head].into_iter().chain(body).for_each(|term| count(term, &mut all));
    let mut waiting = Vec::from_iter(body);
    while let Some(literal) = waiting.pop() {
        let (word, mut own) = (key(literal).0, BTreeMap::new());
        match word {
            "or" | "and" => waiting.extend(literal.children()),
            "distinct" => {}
            _ => count(literal, &mut own),
        }
        own.retain(|name, uses| all[name] == *uses && (*uses == 1 || word == "not"));
        renamed.extend(own.into_keys().map(|name| (name, format!("_{name}"))));
    }
    renamed
}

fn operator(sign: &'static str, operands: Vec<Term>, span: Span) -> Term {
    Term::new(TermKind::Operator(sign, operands), span)
}

fn rule(head: Term, mut body: Vec<Term>, span: Span) -> Term {
    let body = match body.len() {
        0 => return head,
        1 => body.remove(0),
        last => {
            let span = body[0].span.to(body[last - 1].span);
            operator(",", body, span)
        }
    };
    operator(":-", vec![head, body], span)
}

fn atom(name: &str, args: Vec<Term>, tick: Option<Tick>, span: Span) -> Term {
    let term = |kind| Term::new(kind, span);
    let plain = match args.is_empty() {
        true => term(TermKind::Quoted(name.into())),
        false => term(TermKind::Compound(name.into(), args)),
    };
    let now = || term(TermKind::Name("n".into()));
    let tick = match tick {
        None => return plain,
        Some(Tick::First) => term(TermKind::Int(0)),
        Some(Tick::Now) => now(),
        Some(Tick::Before) => operator("-", vec![now(), term(TermKind::Int(1))], span),
    };
    term(TermKind::Timed(plain.into(), tick.into()))
}
