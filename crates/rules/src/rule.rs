//! A rule once it is understood: flat literals over numbered registers.
//!
//! Every argument is a register. A constant is a register that starts with its value, and a
//! structure or a sum inside an argument is a literal of its own, so that the planner can treat
//! all of them alike. Choices are gone: a clause with `;` becomes several rules.

use super::column::Column;
use super::host::{Mode, Predicate};
use super::store::{Values, Word};
use super::vocabulary::{Builtin, Function, Operator};
use crate::Source;
use crate::term::Span;
use std::cmp::Ordering;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

pub(super) type Reg = usize;

/// Holds the tick's number in a timed rule, and 0 in any other.
pub(super) const TICK: Reg = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RelationId(pub usize);

impl<T> Index<RelationId> for Vec<T> {
    type Output = T;
    fn index(&self, id: RelationId) -> &T {
        &self[id.0]
    }
}

impl<T> IndexMut<RelationId> for Vec<T> {
    fn index_mut(&mut self, id: RelationId) -> &mut T {
        &mut self[id.0]
    }
}

/// A relation with its arguments. Arity 0 is stored as one column that holds 0.
#[derive(Clone, Debug)]
pub(super) struct Atom {
    pub relation: RelationId,
    pub args: Vec<Reg>,
}

/// Which value a marked column keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Best {
    Min,
    Max,
}

impl Best {
    #[inline(always)]
    pub fn beats(self, values: &Values, new: Word, old: Word) -> bool {
        values.compare(new, old)
            == if self == Self::Min { Ordering::Less } else { Ordering::Greater }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Min { "#min" } else { "#max" }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Expr {
    Reg(Reg),
    Unary(Operator, Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// The value as a declared column holds it. One that the column refuses has no result.
    Fit(Arc<Column>, Box<Expr>),
}

impl Expr {
    /// The number of its operations and operands.
    pub fn size(&self) -> usize {
        match self {
            Self::Reg(_) => 1,
            Self::Unary(_, operand) | Self::Fit(_, operand) => 1 + operand.size(),
            Self::Binary(_, operands) => 1 + operands[0].size() + operands[1].size(),
        }
    }

    pub fn regs(&self) -> Vec<Reg> {
        match self {
            Self::Reg(reg) => vec![*reg],
            Self::Unary(_, operand) | Self::Fit(_, operand) => operand.regs(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::regs).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Identical,
    Different,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    /// Every spelling, the usual one first.
    pub const SIGNS: [(&str, Self); 11] = [
        ("==", Self::Identical),
        ("!=", Self::Different),
        ("\\=", Self::Different),
        ("\\==", Self::Different),
        ("=:=", Self::Equal),
        ("=\\=", Self::Unequal),
        ("<", Self::Less),
        ("=<", Self::AtMost),
        ("<=", Self::AtMost),
        (">", Self::Greater),
        (">=", Self::AtLeast),
    ];

    pub fn negated(self) -> Self {
        match self {
            Self::Identical => Self::Different,
            Self::Different => Self::Identical,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    #[inline(always)]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Identical | Self::Equal => order.is_eq(),
            Self::Different | Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// The last part is the tail.
    List,
    Tuple,
    Compound(Word),
}

/// How a called relation or a function is called. The catalog has its rules.
#[derive(Clone, Debug)]
pub(super) struct Called {
    pub relation: RelationId,
    pub name: String,
    pub signature: String,
    pub modes: Vec<Mode>,
    /// A function's last column is its value, of which a call has at most one.
    pub function: bool,
}

impl Called {
    /// Those of `args` that are given, or the others.
    pub fn pick<T: Copy>(&self, args: &[T], given: bool) -> impl Iterator<Item = T> {
        let args = args.iter().zip(&self.modes);
        args.filter(move |(_, mode)| (**mode == Mode::Given) == given).map(|(&arg, _)| arg)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Callee {
    Rules(Arc<Called>),
    Builtin(Builtin),
    Host(Predicate),
}

impl Callee {
    pub fn name(&self) -> &str {
        match self {
            Self::Rules(called) => &called.name,
            Self::Builtin(builtin) => builtin.name(),
            Self::Host(predicate) => predicate.name(),
        }
    }

    pub fn signature(&self) -> &str {
        match self {
            Self::Rules(called) => &called.signature,
            Self::Builtin(builtin) => builtin.signature(),
            Self::Host(predicate) => predicate.signature(),
        }
    }

    pub fn modes(&self) -> &[Mode] {
        match self {
            Self::Rules(called) => &called.modes,
            Self::Builtin(builtin) => builtin.modes(),
            Self::Host(predicate) => predicate.modes(),
        }
    }
}

/// The inside of a negation or an aggregate.
#[derive(Clone, Debug)]
pub(super) struct Group {
    /// What it takes from the body around it.
    pub inputs: Vec<Reg>,
    /// Its own written variables, `_` included: what tells one match from another.
    pub locals: Vec<Reg>,
    pub choices: Vec<Vec<Literal>>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Atom(Atom),
    Call(Callee, Vec<Reg>),
    /// Either side gives the other its value.
    Same(Reg, Reg),
    /// Takes `whole` apart, or builds it.
    Structure {
        whole: Reg,
        shape: Shape,
        parts: Vec<Reg>,
    },
    Compute {
        result: Reg,
        expr: Expr,
    },
    /// Joins the text of the pieces into a symbol.
    Template {
        result: Reg,
        pieces: Vec<Reg>,
    },
    Compare(Comparison, Expr, Expr),
    Not(Group),
    Aggregate {
        result: Reg,
        function: Function,
        value: Reg,
        /// What orders the matches, if it is not the value itself.
        by: Option<Reg>,
        group: Group,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Literal {
    pub kind: Kind,
    /// Distinct within a clause.
    pub id: usize,
    /// The written literal, or the head, that this is part of.
    pub span: Span,
    pub in_head: bool,
    /// The registers that have values once this holds.
    pub regs: Vec<Reg>,
    /// Those of them that it cannot run without.
    pub needs: Vec<Reg>,
    /// A literal that [`calls`](Self::calls) runs only after those of its rule with lower stages.
    pub stage: usize,
    /// Whether this calls a relation of its own rule's stratum.
    pub in_cycle: bool,
    /// Whether the text that this call gives has its value from elsewhere, and so may be a number.
    pub tests_text: bool,
}

impl Literal {
    pub fn new(kind: Kind, id: usize, span: Span, in_head: bool) -> Self {
        let (needs, gives) = match &kind {
            Kind::Atom(atom) => (vec![], atom.args.clone()),
            Kind::Call(callee, args) => {
                let given = args.iter().zip(callee.modes()).filter(|(_, m)| **m == Mode::Given);
                (given.map(|(&reg, _)| reg).collect(), args.clone())
            }
            Kind::Same(a, b) => (vec![], vec![*a, *b]),
            Kind::Structure { whole, parts, .. } => (vec![], [&[*whole], &parts[..]].concat()),
            Kind::Compute { result, expr } => (expr.regs(), vec![*result]),
            Kind::Template { result, pieces } => (pieces.clone(), vec![*result]),
            Kind::Compare(_, left, right) => ([left.regs(), right.regs()].concat(), vec![]),
            Kind::Not(group) => (group.inputs.clone(), vec![]),
            Kind::Aggregate { result, group, .. } => (group.inputs.clone(), vec![*result]),
        };
        let regs = [&gives[..], &needs].concat();
        Self { kind, id, span, in_head, regs, needs, stage: 0, in_cycle: false, tests_text: false }
    }

    /// Changes what this is, and keeps what follows from that in step.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Kind)) {
        let mut kind = std::mem::replace(&mut self.kind, Kind::Same(0, 0));
        edit(&mut kind);
        let Self { stage, in_cycle, tests_text, .. } = *self;
        *self = Self {
            stage,
            in_cycle,
            tests_text,
            ..Self::new(kind, self.id, self.span, self.in_head)
        };
    }

    /// Whether this can run when the `bound` registers have values.
    pub fn ready(&self, bound: &[bool]) -> bool {
        match &self.kind {
            Kind::Same(a, b) => bound[*a] || bound[*b],
            Kind::Structure { whole, parts, .. } => {
                bound[*whole] || parts.iter().all(|&p| bound[p])
            }
            _ => self.needs.iter().all(|&reg| bound[reg]),
        }
    }

    pub fn atom(&self) -> Option<&Atom> {
        if let Kind::Atom(atom) = &self.kind { Some(atom) } else { None }
    }

    /// The called relation or function that this itself calls.
    pub fn called(&self) -> Option<&Arc<Called>> {
        if let Kind::Call(Callee::Rules(called), _) = &self.kind { Some(called) } else { None }
    }

    /// The relation that this reads or calls, with the arguments.
    pub fn read(&self) -> Option<(RelationId, &[Reg])> {
        match &self.kind {
            Kind::Atom(atom) => Some((atom.relation, &atom.args)),
            Kind::Call(Callee::Rules(called), args) => Some((called.relation, args)),
            _ => None,
        }
    }

    /// Whether this, or anything inside it, calls a called relation or a function.
    pub fn calls(&self) -> bool {
        let inner = |group: &Group| group.choices.iter().flatten().any(Self::calls);
        self.called().is_some() || self.group().is_some_and(inner)
    }

    /// The bodies inside this, to change them in ways that leave its registers as they are.
    pub fn choices_mut(&mut self) -> &mut [Vec<Self>] {
        match &mut self.kind {
            Kind::Not(group) | Kind::Aggregate { group, .. } => &mut group.choices,
            _ => &mut [],
        }
    }

    pub fn group(&self) -> Option<&Group> {
        match &self.kind {
            Kind::Not(group) | Kind::Aggregate { group, .. } => Some(group),
            _ => None,
        }
    }

    /// This literal and all those inside it.
    pub fn flatten(&self) -> Vec<&Self> {
        let inner = self.group().into_iter().flat_map(|group| group.choices.iter().flatten());
        std::iter::once(self).chain(inner.flat_map(Self::flatten)).collect()
    }

    /// Whether this, or anything inside it, can meet arithmetic without a result or a faulty call.
    pub fn fallible(&self) -> bool {
        self.flatten().iter().any(|literal| match &literal.kind {
            Kind::Compute { .. } | Kind::Call(Callee::Rules(_), _) => true,
            Kind::Call(Callee::Builtin(builtin), _) => {
                matches!(builtin, Builtin::Random | Builtin::Pick | Builtin::SumList)
            }
            Kind::Compare(_, left, right) => !matches!((left, right), (Expr::Reg(_), Expr::Reg(_))),
            Kind::Structure { shape, .. } => literal.in_head && *shape == Shape::List,
            Kind::Aggregate { function, .. } => matches!(function, Function::Sum | Function::Mean),
            _ => false,
        })
    }

    /// As [`Self::fallible`], and also where a bound of `between` might be a float.
    pub fn may_fail(&self, clause: &Clause) -> bool {
        let is_open = |&reg: &Reg| clause.initial[reg].as_small().is_none();
        let has_open_bound = |literal: &&Self| match &literal.kind {
            Kind::Call(Callee::Builtin(Builtin::Between), args) => args[..2].iter().any(is_open),
            _ => false,
        };
        self.fallible() || self.flatten().iter().any(has_open_bound)
    }
}

/// Orders `literals` so that each is ready in its turn, the earliest first, and marks what they
/// bind. Those that never become ready are left out, and one that `binds` rejects binds nothing.
pub(super) fn schedule<'a>(
    literals: impl IntoIterator<Item = &'a Literal>,
    bound: &mut [bool],
    binds: impl Fn(&Literal) -> bool,
) -> Vec<&'a Literal> {
    let mut waiting: Vec<_> = literals.into_iter().collect();
    let mut order = Vec::new();
    while let Some(at) = waiting.iter().position(|literal| literal.ready(bound)) {
        let literal = waiting.remove(at);
        if binds(literal) {
            literal.regs.iter().for_each(|&reg| bound[reg] = true);
        }
        order.push(literal);
    }
    order
}

#[derive(Clone, Debug)]
pub(super) struct Register {
    /// The variable's name, or `None` for a constant or an intermediate value.
    pub name: Option<String>,
    pub span: Span,
}

/// What the rules made from one written clause share.
#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub source: Source,
    pub span: Span,
    pub head_span: Span,
    /// How messages call it: "the rule for `reach/2`".
    pub label: String,
    /// Its position in the program; a goal has none.
    pub number: Option<usize>,
    /// The one tick at which it applies, if its head names one.
    pub only_at: Option<u64>,
    pub registers: Vec<Register>,
    /// The registers before any literal runs: constants, and [`Word::NONE`] elsewhere.
    pub initial: Vec<Word>,
    /// In the rule of a called relation, the arguments that each call gives.
    pub given: Vec<Reg>,
    /// The literals that deny the condition of an if-then-else, whose place they have.
    pub denials: Vec<usize>,
    /// The literals that read a relation as a function of its key.
    pub lookups: Vec<Lookup>,
    /// Each place where a named variable is written, in reading order.
    pub mentions: Vec<(Span, Reg)>,
}

/// The ids of the literals that stand for `hp[n](U)`, where that is a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lookup {
    pub span: Span,
    /// The atom that finds the fact, or the aggregate that chooses between it and the default.
    pub found: usize,
    /// If there is a default: the negation that says that the key is missing, and the default.
    pub missing: Option<(usize, Word)>,
}

impl Clause {
    /// Adds a variable, whose `initial` value is [`Word::NONE`], or a constant.
    pub fn add_register(&mut self, name: Option<&str>, initial: Word) -> Reg {
        self.registers.push(Register { name: name.map(str::to_owned), span: self.head_span });
        self.initial.push(initial);
        self.initial.len() - 1
    }

    /// The lookup that a literal stands for.
    pub fn lookup(&self, literal: &Literal) -> Option<Lookup> {
        let has = |lookup: &Lookup| match literal.kind {
            Kind::Atom(_) | Kind::Aggregate { .. } => lookup.found == literal.id,
            _ => lookup.missing.is_some_and(|(id, _)| id == literal.id),
        };
        self.lookups.iter().copied().find(has)
    }

    /// Which registers have values from the start.
    pub fn bound(&self) -> Vec<bool> {
        let mut bound: Vec<_> = self.initial.iter().map(|&word| word != Word::NONE).collect();
        self.given.iter().for_each(|&reg| bound[reg] = true);
        bound
    }

    pub fn is_constant(&self, reg: Reg) -> bool {
        reg != TICK && self.initial[reg] != Word::NONE
    }

    /// `FILE:LINE`
    pub fn place(&self) -> String {
        self.source.place(self.span)
    }

    /// The text under `span` on one line, with the values in `regs` in place of their variables.
    pub fn quote(&self, span: Span, regs: &[Word], values: &Values) -> String {
        let (mut text, mut start) = (String::new(), span.start);
        let one_line = |piece: &str| {
            let lines = piece.split('\n').enumerate();
            let trimmed = lines.map(|(at, line)| if at == 0 { line } else { line.trim_start() });
            trimmed.collect::<Vec<_>>().join(" ")
        };
        for &(at, reg) in self.mentions.iter().filter(|(at, _)| span.to(*at) == span) {
            // A template is one token, so its variables have no places of their own.
            let plain = !self.source.slice(at).starts_with('"');
            if let Some(&word) = regs.get(reg).filter(|&&word| plain && word != Word::NONE) {
                text += &one_line(self.source.slice(Span { start, end: at.start }));
                text += &values.export(word).to_string();
                start = at.end;
            }
        }
        text + &one_line(self.source.slice(Span { start, end: span.end }))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub clause: Arc<Clause>,
    pub head: Atom,
    pub body: Vec<Literal>,
}

impl Rule {
    /// Every relation that the body reads or calls, each with the negation or aggregate around it.
    pub fn reads(&self) -> impl Iterator<Item = (RelationId, Option<&Literal>)> {
        self.body.iter().flat_map(|outer| {
            let reads = outer.flatten().into_iter().filter_map(Literal::read);
            reads.map(move |(relation, _)| (relation, outer.group().map(|_| outer)))
        })
    }

    /// Whether this is the rule by which calls find the facts that are given for their relation.
    pub fn looks_up_facts(&self) -> bool {
        self.clause.mentions.is_empty()
            && matches!(&self.body[..], [only] if only.span == self.clause.span && only.atom().is_some_and(|atom| atom.relation == self.head.relation))
    }

    /// The registers that get their values when the head's known columns are those of `row`, or
    /// `None` if the head cannot match. An unknown column is [`Word::NONE`].
    pub fn unify(&self, row: &[Word], tick: Option<u64>) -> Option<Vec<(Reg, Word)>> {
        if self.clause.only_at.is_some_and(|only| tick != Some(only)) {
            return None;
        }
        let mut given: Vec<(Reg, Word)> = Vec::new();
        for (&reg, &word) in self.head.args.iter().zip(row).filter(|(_, w)| **w != Word::NONE) {
            let earlier = given.iter().find(|(other, _)| *other == reg).map(|&(_, word)| word);
            let fixed = match reg {
                TICK => tick.and_then(|tick| Word::small(tick as i64)),
                _ => self.clause.is_constant(reg).then(|| self.clause.initial[reg]),
            };
            match earlier.or(fixed) {
                Some(other) if other != word => return None,
                Some(_) => {}
                None => given.push((reg, word)),
            }
        }
        Some(given)
    }
}
