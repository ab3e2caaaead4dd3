//! Finds values that cannot be what their author meant, from the kinds that columns can hold.

use super::kinds::{self, ANY, FLOAT, INT, Inference, Kinds, NUMBER, SYMBOL, UNSEEN};
use super::suggest_member;
use crate::Diagnostic;
use crate::catalog::Catalog;
use crate::check::checked::{Fact, Listed, Stated, stated};
use crate::column::Type;
use crate::parse::is_bundled;
use crate::rule::{Callee, Comparison, Expr, Kind, Literal, Reg, RelationId, Rule, Shape, TICK};
use crate::store::{Values, View, Word};
use crate::term::{Span, nearest};
use crate::vocabulary::{Builtin, Library};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

/// A suggestion looks at every symbol, so only this many are sought.
const SUGGESTIONS: usize = 100;

/// What was found.
#[derive(Default)]
pub(in crate::check) struct Findings {
    pub mistakes: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// Warnings that evaluation also gives, once it meets the values.
    pub hints: Vec<Diagnostic>,
}

struct Reviewer<'a> {
    kinds: Inference<'a>,
    facts: (&'a [Fact], &'a [Listed]),
    rules: &'a [&'a Rule],
    /// Every value that is written anywhere but in an atom of a body, and every part of those.
    produced: OnceCell<FxHashSet<Word>>,
    sought: usize,
    found: &'a mut Findings,
}

pub(in crate::check) fn review(
    catalog: &Catalog,
    values: &Values,
    facts: (&[Fact], &[Listed]),
    rules: &[&Rule],
    found: &mut Findings,
) {
    let kinds = Inference::new(catalog, values, stated(facts.0, facts.1), rules);
    let mut reviewer =
        Reviewer { kinds, facts, rules, produced: OnceCell::new(), sought: 0, found };
    // The rules that a declaration stands for mention no variable, and hold no constant of the user's.
    let written = |rule: &&&Rule| {
        let head = &catalog.relations[rule.head.relation];
        !is_bundled(&rule.clause.source) && head.earlier.is_none() && !head.has_generated_rules()
    };
    for rule in rules.iter().filter(written) {
        let regs = reviewer.body(rule, &rule.body, reviewer.kinds.start(&rule.clause));
        for (column, _) in rule.head.args.iter().enumerate().filter(|&(_, &reg)| reg == TICK) {
            reviewer.bare_tick(rule, rule.head.relation, column, rule.clause.head_span);
        }
        rule.body.iter().for_each(|literal| reviewer.misfit(rule, literal, &regs));
    }
}

fn plural(kinds: Kinds) -> &'static str {
    match kinds & !UNSEEN {
        INT => "integers",
        FLOAT => "floats",
        NUMBER => "numbers",
        SYMBOL => "symbols",
        _ => "other kinds of value",
    }
}

impl Reviewer<'_> {
    fn warn(&mut self, rule: &Rule, span: Span, message: String, fix: &str) {
        self.found.warnings.push(rule.clause.source.warning(span, message).help(fix));
    }

    fn body(&mut self, rule: &Rule, body: &[Literal], start: Vec<Kinds>) -> Vec<Kinds> {
        let regs = self.kinds.registers(body, start);
        for literal in body {
            for choice in literal.group().into_iter().flat_map(|group| &group.choices) {
                self.body(rule, choice, regs.clone());
            }
            if let Some((id, args)) =
                literal.read().filter(|(id, _)| self.kinds.catalog.relations[*id].arity > 0)
            {
                args.iter()
                    .enumerate()
                    .for_each(|(at, &reg)| self.argument(rule, literal, id, at, reg));
            }
            match &literal.kind {
                Kind::Same(a, b)
                | Kind::Compare(
                    Comparison::Identical | Comparison::Different,
                    Expr::Reg(a),
                    Expr::Reg(b),
                ) => {
                    let others = body.iter().filter(|other| other.id != literal.id).cloned();
                    if [a, b].iter().any(|&&reg| rule.clause.initial[reg] != Word::NONE) {
                        let regs = self
                            .kinds
                            .registers(&others.collect::<Vec<_>>(), self.kinds.start(&rule.clause));
                        self.identity(rule, literal, [*a, *b], &regs);
                        self.identity(rule, literal, [*b, *a], &regs);
                    }
                }
                Kind::Compare(comparison, a, b)
                    if !matches!(comparison, Comparison::Identical | Comparison::Different) =>
                {
                    self.number_and_symbol(rule, literal, [a, b], &regs);
                    self.number_and_symbol(rule, literal, [b, a], &regs);
                }
                Kind::Call(
                    Callee::Builtin(builtin @ (Builtin::Between | Builtin::Random)),
                    args,
                ) => {
                    let counts = &args[usize::from(*builtin == Builtin::Random)..2];
                    if counts.iter().any(|&reg| regs[reg] == FLOAT) {
                        let message =
                            format!("`{}` needs integers, and gets a float here", builtin.name());
                        let hint = rule.clause.source.warning(literal.span, message);
                        self.found
                            .hints
                            .push(hint.help("`/` always gives a float; `//` gives an integer"));
                    }
                }
                Kind::Structure { shape: Shape::Compound(name), parts, .. } => {
                    self.missing_math(rule, literal, *name, parts, &regs);
                }
                _ => {}
            }
        }
        self.joins(rule, body);
        regs
    }

    /// How messages call a column.
    fn label(&self, id: RelationId, at: usize) -> String {
        let relation = &self.kinds.catalog.relations[id];
        match relation.columns.get(at) {
            Some(column) => format!("the column `{}` of `{relation}`", column.name),
            None if relation.is_function() && at + 1 == relation.arity => {
                format!("the value of `{relation}`")
            }
            None => format!("column {} of `{relation}`", at + 1),
        }
    }

    fn argument(&mut self, rule: &Rule, literal: &Literal, id: RelationId, at: usize, reg: Reg) {
        if reg == TICK {
            return self.bare_tick(rule, id, at, literal.span);
        } else if !rule.clause.is_constant(reg) {
            return;
        }
        let (values, word, span) =
            (self.kinds.values, rule.clause.initial[reg], rule.clause.registers[reg].span);
        let (own, held) = (kinds::of_word(word, values), self.kinds.column(id, at));
        let never = || format!("`{}` can never match {}", values.export(word), self.label(id, at));
        let declared = self.kinds.catalog.relations[id].columns.get(at);
        if rule.clause.lookup(literal).is_some_and(|it| it.missing.is_some_and(|it| it.1 == word)) {
            // A missing key reads as this.
        } else if let Some(column) =
            declared.filter(|c| c.kind.admit(values.view(word), values).is_none())
        {
            let warning = rule
                .clause
                .source
                .warning(span, format!("{}, which takes `{}`", never(), column.written));
            self.found.warnings.push(suggest_member(warning, column, word, values));
        } else if own & held == 0
            && held & !UNSEEN != 0
            && (own | held) & !(NUMBER | SYMBOL | UNSEEN) == 0
        {
            let message = format!("{}, which holds only {}", never(), plural(held));
            self.warn(rule, span, message, number_fix(own, held));
        } else if own == SYMBOL && held & UNSEEN == 0 && held & SYMBOL != 0 {
            let message = format!("{}: no fact or rule gives that symbol", never());
            if let Some(near) = self.misspelt(word) {
                let (warning, written) =
                    (rule.clause.source.warning(span, message), values.export(word));
                self.found.warnings.push(warning.meant(
                    &written.to_string(),
                    &near.to_string(),
                    None,
                ));
            }
        }
    }

    /// The symbol that was probably meant by one that nothing gives.
    fn misspelt(&mut self, word: Word) -> Option<crate::Value> {
        let values = self.kinds.values;
        let text =
            |word| if let View::Symbol(text) = values.view(word) { Some(text) } else { None };
        let written =
            text(word).filter(|text| text.chars().count() > 3 && self.sought < SUGGESTIONS)?;
        let facts = stated(self.facts.0, self.facts.1);
        let produced = self.produced.get_or_init(|| produced(facts, self.rules, values));
        if produced.contains(&word) {
            return None;
        }
        self.sought += 1;
        // `room2` beside `room1` is a choice, not a slip.
        let stem = |text: &str| text.trim_end_matches(char::is_numeric).to_lowercase();
        let close = |other: &&str| {
            let edits = strsim::osa_distance(&stem(other), &stem(written));
            other.eq_ignore_ascii_case(written) || (1..=1 + written.len() / 8).contains(&edits)
        };
        let mut others: Vec<_> = produced.iter().filter_map(|&word| text(word)).collect();
        others.sort_unstable();
        nearest(written, others).filter(close).map(Into::into)
    }

    /// `X = 0` or `X == 0`, where `X` cannot be that kind of value.
    fn identity(
        &mut self,
        rule: &Rule,
        literal: &Literal,
        [fixed, other]: [Reg; 2],
        regs: &[Kinds],
    ) {
        let (word, held) = (rule.clause.initial[fixed], regs[other]);
        let Some(name) = rule.clause.registers[other].name.as_ref().filter(|_| word != Word::NONE)
        else {
            return;
        };
        if fixed == TICK && held & !UNSEEN == SYMBOL {
            self.tick_among_symbols(rule, literal.span, &format!("`{name}`"));
        } else if regs[fixed] | held == NUMBER && regs[fixed] & held == 0 {
            let value = self.kinds.values.export(word);
            let message =
                format!("`{name}` is never `{value}`, since it takes only {}", plural(held));
            self.warn(rule, literal.span, message, number_fix(regs[fixed], held));
        }
    }

    /// `X > target`, where `X` is a number and `target` was meant to stand for one.
    fn number_and_symbol(
        &mut self,
        rule: &Rule,
        literal: &Literal,
        [number, symbol]: [&Expr; 2],
        regs: &[Kinds],
    ) {
        let (held, values) = (self.kinds.expr(number, regs), self.kinds.values);
        if let &Expr::Reg(reg) = symbol
            && rule.clause.is_constant(reg)
            && let View::Symbol(name) = values.view(rule.clause.initial[reg])
            && held != 0
            && held & !NUMBER == 0
        {
            let written = values.export(rule.clause.initial[reg]);
            let message = format!(
                "this compares numbers with the symbol `{written}`, which is above them all"
            );
            let fix = match self.kinds.catalog.find(name, 1) {
                Some(_) => {
                    format!("read the number first, as in `{written}(N)`, and compare with `N`")
                }
                None => "a variable starts with a capital letter".into(),
            };
            self.warn(rule, literal.span, message, &fix);
        }
    }

    /// A variable that stands in a column of integers and in one of floats.
    fn joins(&mut self, rule: &Rule, body: &[Literal]) {
        let uses = body
            .iter()
            .filter_map(|literal| Some((literal.span, literal.atom()?)))
            .flat_map(|(span, atom)| {
                atom.args.iter().enumerate().map(move |(at, &reg)| (span, atom.relation, at, reg))
            });
        let all: Vec<_> = uses.collect();
        for &(span, id, at, reg) in &all {
            let whole = |&&(_, id, at, other): &&(Span, RelationId, usize, Reg)| {
                other == reg && self.kinds.column(id, at) == INT
            };
            if self.kinds.column(id, at) == FLOAT
                && let Some(name) = &rule.clause.registers[reg].name
                && let Some(&(_, other, column, _)) = all.iter().find(whole)
            {
                let (floats, integers) = (self.label(id, at), self.label(other, column));
                let message = format!(
                    "`{name}` can never match both the floats in {floats} and the integers in {integers}"
                );
                self.warn(rule, span, message, "use two variables, and compare them with `=:=`");
            }
        }
    }

    fn bare_tick(&mut self, rule: &Rule, id: RelationId, at: usize, within: Span) {
        let symbols = |kinds: Kinds| kinds & SYMBOL != 0 && kinds != ANY;
        let owner = |id: RelationId| {
            let relation = &self.kinds.catalog.relations[id];
            match relation.role {
                crate::catalog::Role::Part(state) => state,
                _ => relation.earlier.map_or(id, |(original, _)| original),
            }
        };
        // The column may hold nothing but ticks, and be joined with one of symbols elsewhere.
        let joined = |rule: &&Rule| {
            let atoms = || rule.body.iter().filter_map(Literal::atom);
            atoms().filter(|atom| owner(atom.relation) == owner(id)).any(|own| {
                let mut columns =
                    atoms().flat_map(|atom| (0..atom.args.len()).map(move |column| (atom, column)));
                columns.any(|(atom, column)| {
                    atom.args[column] == own.args[at]
                        && symbols(self.kinds.column(atom.relation, column))
                })
            })
        };
        let uses_n = self.kinds.values.find(View::Symbol("n")).is_some();
        if symbols(self.kinds.column(id, at)) || (uses_n && self.rules.iter().any(joined)) {
            self.tick_among_symbols(rule, within, &self.label(id, at));
        }
    }

    fn tick_among_symbols(&mut self, rule: &Rule, within: Span, holder: &str) {
        let mut mentions = rule
            .clause
            .mentions
            .iter()
            .filter(|&&(span, reg)| reg == TICK && within.to(span) == within);
        let span = mentions.next().map_or(within, |&(span, _)| span);
        let message = format!("this `n` is the tick's number, but {holder} is used for symbols");
        self.warn(rule, span, message, "for the symbol, write `'n'`");
    }

    /// A compound of numbers that has the name of a function of `library(math)`, and that no body takes apart.
    fn missing_math(
        &mut self,
        rule: &Rule,
        literal: &Literal,
        name: Word,
        parts: &[Reg],
        regs: &[Kinds],
    ) {
        let View::Symbol(text) = self.kinds.values.view(name) else { return };
        let numeric = |&reg: &Reg| regs[reg] != 0 && regs[reg] & !NUMBER == 0;
        if !super::is_math(text, parts.len())
            || !parts.iter().any(numeric)
            || parts.iter().any(|&reg| regs[reg] & NUMBER == 0)
        {
            return;
        }
        let matched = |rule: &&Rule| {
            let all: Vec<_> = rule.body.iter().flat_map(Literal::flatten).collect();
            all.iter().any(|literal| match literal.kind {
                Kind::Structure { whole, shape, .. }
                    if shape == Shape::Compound(name)
                        && rule.clause.registers[whole].name.is_none() =>
                {
                    all.iter()
                        .filter_map(|other| other.atom())
                        .any(|atom| atom.args.contains(&whole))
                }
                _ => false,
            })
        };
        let source = rule.clause.source.name();
        let told = |warning: &Diagnostic| {
            warning
                .reading_order()
                .is_some_and(|(file, span)| file == source && literal.span.to(span) == literal.span)
        };
        if !self.found.warnings.iter().any(told) && !self.rules.iter().any(matched) {
            let message =
                format!("`{text}/{}` is no function here, so this makes a compound", parts.len());
            self.found.warnings.push(
                Library::Math.advise(rule.clause.source.warning(literal.span, message), text),
            );
        }
    }

    /// A value for a declared column that can only be of another kind.
    fn misfit(&mut self, rule: &Rule, literal: &Literal, regs: &[Kinds]) {
        let Kind::Compute { expr: Expr::Fit(column, value), .. } = &literal.kind else { return };
        let taken = if column.kind == Type::Float {
            NUMBER
        } else {
            kinds::of_type(&column.kind, self.kinds.values)
        };
        // A host may insert other kinds into any relation, so only what the rule itself computes is certain.
        let (certain, made) =
            (self.kinds.start(&rule.clause), self.kinds.expr(value, regs) & !UNSEEN);
        let computed = rule
            .body
            .iter()
            .filter(|literal| literal.read().is_none())
            .cloned()
            .collect::<Vec<_>>();
        let sure = self.kinds.expr(value, &self.kinds.registers(&computed, certain)) & !UNSEEN;
        if made != 0 && made & taken == 0 {
            let (name, written, owner) = (&column.name, &column.written, &column.owner);
            let message = format!(
                "this gives only {}, which do not fit the column `{name}: {written}` of `{owner}`",
                plural(made)
            );
            let fix = match (made, matches!(**value, Expr::Reg(TICK))) {
                (_, true) => "a bare `n` is the tick's number; for the symbol, write `'n'`",
                (FLOAT, _) => "make it whole with `floor` or `round`, or divide with `//`",
                _ => "change the value, or the column's type",
            };
            match sure & taken {
                0 => self
                    .found
                    .mistakes
                    .push(rule.clause.source.error(literal.span, message).help(fix)),
                _ => self
                    .found
                    .hints
                    .push(rule.clause.source.warning(literal.span, message).help(fix)),
            }
        }
    }
}

fn number_fix(own: Kinds, held: Kinds) -> &'static str {
    match (own, held) {
        (INT, FLOAT) => {
            "`0` and `0.0` are different values: compare with `=:=`, or divide with `//`"
        }
        (FLOAT, INT) => "`0` and `0.0` are different values: compare with `=:=`",
        _ => "check the order of the arguments",
    }
}

fn produced<'a>(
    facts: impl Iterator<Item = Stated<'a>>,
    rules: &[&Rule],
    values: &Values,
) -> FxHashSet<Word> {
    let mut waiting: Vec<_> = facts.flat_map(|fact| fact.row).copied().collect();
    for rule in rules {
        let literals = rule.body.iter().flat_map(Literal::flatten);
        let giving =
            literals.filter(|literal| !matches!(literal.kind, Kind::Atom(_) | Kind::Compare(..)));
        let regs = giving.flat_map(|literal| &literal.regs).chain(&rule.head.args);
        waiting
            .extend(regs.map(|&reg| rule.clause.initial[reg]).filter(|&word| word != Word::NONE));
    }
    let mut all = FxHashSet::default();
    while let Some(word) = waiting.pop() {
        if word.as_small().is_none() && all.insert(word) {
            match values.view(word) {
                View::Cons(item, tail) => waiting.extend([item, tail]),
                View::Tuple(parts) | View::Compound(_, parts) => waiting.extend(parts),
                _ => {}
            }
        }
    }
    all
}
