//! Works out which kinds of value each column and each variable can hold. It never leaves one out.

use crate::catalog::{Catalog, Role};
use crate::check::checked::Stated;
use crate::column::Type;
use crate::rule::{Callee, Clause, Expr, Kind, Literal, RelationId, Rule};
use crate::store::{Values, View, Word};
use crate::vocabulary::{Builtin, Function, Operator};

/// A set of kinds of value.
pub(super) type Kinds = u8;

pub(super) const INT: Kinds = 1;
pub(super) const FLOAT: Kinds = 2;
pub(super) const SYMBOL: Kinds = 4;
const STRUCTURE: Kinds = 8;
/// Not a kind: says that there may be symbols which the program's text does not have.
pub(super) const UNSEEN: Kinds = 16;
pub(super) const NUMBER: Kinds = INT | FLOAT;
pub(super) const ANY: Kinds = NUMBER | SYMBOL | STRUCTURE | UNSEEN;

/// Kinds pass through one more earlier tick in each pass. A program that needs more gets no advice.
const PASSES: usize = 12;

pub(super) struct Inference<'a> {
    pub catalog: &'a Catalog,
    pub values: &'a Values,
    /// For each relation, what its facts and rules can put in each column.
    columns: Vec<Vec<Kinds>>,
}

pub(super) fn of_word(word: Word, values: &Values) -> Kinds {
    match values.view(word) {
        View::Int(_) => INT,
        View::Float(_) => FLOAT,
        View::Symbol(_) => SYMBOL,
        _ => STRUCTURE,
    }
}

pub(super) fn of_type(kind: &Type, values: &Values) -> Kinds {
    match kind {
        Type::Any => ANY,
        Type::Int | Type::Range(..) => INT,
        Type::Float => FLOAT,
        Type::Number => NUMBER,
        Type::Symbol => SYMBOL | UNSEEN,
        Type::OneOf(words) => words.iter().fold(UNSEEN, |all, &word| all | of_word(word, values)),
    }
}

impl<'a> Inference<'a> {
    /// `rules` come after those that they read.
    pub fn new(
        catalog: &'a Catalog,
        values: &'a Values,
        facts: impl Iterator<Item = Stated<'a>> + Clone,
        rules: &[&Rule],
    ) -> Self {
        let mut stated = vec![false; catalog.relations.len()];
        facts.clone().for_each(|fact| stated[fact.relation] = true);
        rules.iter().for_each(|rule| stated[rule.head.relation] = true);
        let start = |id: RelationId| {
            let relation = &catalog.relations[id];
            let filled = relation.parts().is_none_or(|parts| stated[parts.written]) && stated[id];
            let open = relation.supplied || !(filled || matches!(relation.role, Role::Part(_)));
            let column = |at: usize| match relation.columns.get(at) {
                _ if !open => 0,
                Some(column) => of_type(&column.kind, values),
                None => ANY,
            };
            (0..relation.arity.max(1)).map(column).collect()
        };
        let mut me = Self { catalog, values, columns: catalog.ids().map(start).collect() };
        for fact in facts {
            let columns = me.columns[fact.relation].iter_mut().zip(fact.row);
            columns.for_each(|(kinds, &word)| *kinds |= of_word(word, values));
        }
        for _ in 0..PASSES {
            let mut grew = false;
            for rule in rules {
                let regs = me.registers(&rule.body, me.start(&rule.clause));
                for (kinds, &reg) in me.columns[rule.head.relation].iter_mut().zip(&rule.head.args)
                {
                    grew |= regs[reg] & !*kinds != 0;
                    *kinds |= regs[reg];
                }
            }
            if !grew {
                return me;
            }
        }
        me.columns.iter_mut().for_each(|columns| columns.fill(ANY));
        me
    }

    pub fn column(&self, id: RelationId, at: usize) -> Kinds {
        let relation = &self.catalog.relations[id];
        let found = self.columns[relation.earlier.map_or(id, |(original, _)| original)][at];
        found & relation.columns.get(at).map_or(ANY, |column| of_type(&column.kind, self.values))
    }

    /// The kinds of a clause's registers before any literal has narrowed them.
    pub fn start(&self, clause: &Clause) -> Vec<Kinds> {
        let kinds =
            |&word: &Word| if word == Word::NONE { ANY } else { of_word(word, self.values) };
        clause.initial.iter().map(kinds).collect()
    }

    /// What is left of `regs` where all of a body holds.
    pub fn registers(&self, body: &[Literal], mut regs: Vec<Kinds>) -> Vec<Kinds> {
        // A register that has one kind already keeps it, so that a mismatch can be told afterwards.
        let fixed = regs.clone();
        for literal in body.iter().chain(body).chain(body) {
            let narrowed = self.narrowed(literal, &regs);
            for (reg, kinds) in narrowed.into_iter().filter(|&(reg, _)| fixed[reg] == ANY) {
                regs[reg] &= kinds;
            }
        }
        regs
    }

    fn narrowed(&self, literal: &Literal, regs: &[Kinds]) -> Vec<(usize, Kinds)> {
        if let Some((id, args)) = literal.read() {
            return args.iter().enumerate().map(|(at, &reg)| (reg, self.column(id, at))).collect();
        }
        match &literal.kind {
            Kind::Same(a, b) => vec![(*a, regs[*b]), (*b, regs[*a])],
            Kind::Structure { whole, .. } => vec![(*whole, STRUCTURE)],
            // A value that is only tested stays what it is, so that a misfit can be told.
            Kind::Compute { result, .. } if literal.needs.contains(result) => Vec::new(),
            Kind::Compute { result, expr } => vec![(*result, self.expr(expr, regs))],
            Kind::Template { result, .. } => vec![(*result, SYMBOL | UNSEEN)],
            Kind::Aggregate { result, function: Function::Count, .. } => vec![(*result, INT)],
            Kind::Aggregate { result, function: Function::Mean, .. } => vec![(*result, FLOAT)],
            Kind::Aggregate { result, function: Function::Sum, .. } => vec![(*result, NUMBER)],
            Kind::Call(Callee::Builtin(Builtin::Between | Builtin::Random), args) => {
                vec![(args[2], INT)]
            }
            Kind::Call(Callee::Builtin(Builtin::Length), args) => vec![(args[1], INT)],
            _ => Vec::new(),
        }
    }

    pub fn expr(&self, expr: &Expr, regs: &[Kinds]) -> Kinds {
        use Operator::*;
        let (operator, a, b) = match expr {
            Expr::Reg(reg) => return regs[*reg],
            Expr::Fit(column, _) if column.kind == Type::Float => return FLOAT,
            Expr::Fit(_, value) => return self.expr(value, regs),
            Expr::Unary(operator, operand) => (operator, self.expr(operand, regs), INT),
            Expr::Binary(operator, sides) => {
                (operator, self.expr(&sides[0], regs), self.expr(&sides[1], regs))
            }
        };
        match operator {
            Divide | Sqrt | Float | Exp | Log | Sin | Cos | Atan2 | Hypot => FLOAT,
            Add | Subtract | Multiply | Negate | Plus | Abs | Sign => a & b & INT | (a | b) & FLOAT,
            Power | Pow => a & b & INT | FLOAT,
            Min | Max => (a | b) & NUMBER,
            _ => INT,
        }
    }
}
