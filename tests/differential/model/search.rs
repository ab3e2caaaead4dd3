//! Finds every match of one rule by trying every fact, and answers the calls that it makes.
//!
//! Whatever gives `None` has given up: the program is too large for this, or is not safe.

use super::naive::{Fact, Tables, When, keep_best, too_large};
use super::primitives::{self, LIBRARY, PREDICATES};
use super::tree::{Literal, Program, Role, Row, Rule, Shape, Term, Type, Variable};
use ludolog::Value;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

const MOST_STEPS: usize = 3_000;
const MOST_CALLS: usize = 400;
/// Variables with higher numbers than this hold what is computed, unless they are anonymous.
const UNWRITTEN: usize = 1_000;

/// A row, with the facts that the positive atoms matched.
pub type Derivation = (Row, BTreeSet<Fact>);

/// All that one rule gives, and whether it meets arithmetic without a result. A rule that adds gives
/// its key and its signed amount, once for each distinct match.
pub fn derive(
    program: &Program,
    tables: &Tables,
    rule: &Rule,
    tick: Option<u64>,
) -> Option<(Vec<Derivation>, bool)> {
    Calls::new(program, tables).derive(rule, tick, &[], &Open::default())
}

/// The calls of one level that are being solved together, with their answers so far.
pub type Open = RefCell<BTreeMap<Fact, BTreeSet<Row>>>;

/// Answers calls from tables that do not change meanwhile.
pub struct Calls<'a> {
    program: &'a Program,
    tables: &'a Tables,
    finished: Open,
    made: Cell<usize>,
    /// Whether some call of a function had two values.
    pub clashed: Cell<bool>,
    /// Whether a match of `+=` is given once for each way to it, any of which a proof may take.
    pub repeats: bool,
}

impl<'a> Calls<'a> {
    pub fn new(program: &'a Program, tables: &'a Tables) -> Self {
        let (finished, made, clashed, repeats) = Default::default();
        Self { program, tables, finished, made, clashed, repeats }
    }

    /// Every answer to a call, from a fixpoint over it and the calls that it reads positively.
    pub fn solve(&self, call: &Fact) -> Option<BTreeSet<Row>> {
        if let Some(rows) = self.finished.borrow().get(call) {
            return Some(rows.clone());
        }
        (self.made.replace(self.made.get() + 1) < MOST_CALLS).then_some(())?;
        let open = Open::new([(call.clone(), BTreeSet::new())].into());
        for _ in 0..15 {
            let before = open.borrow().clone();
            for (call @ ((id, tick), given), known) in &before {
                let mut rows = known.clone();
                for rule in self.program.rules.iter().filter(|rule| rule.relation == *id) {
                    rows.extend(
                        self.derive(rule, *tick, given, &open)?.0.into_iter().map(|way| way.0),
                    );
                }
                keep_best(self.program, *id, &mut rows);
                if self.program.relations[*id].role == Role::Function && rows.len() > 1 {
                    self.clashed.set(true);
                    rows = rows.into_iter().take(1).collect();
                }
                (!too_large(&rows) && before.len() < 60).then_some(())?;
                open.borrow_mut().insert(call.clone(), rows);
            }
            if *open.borrow() == before {
                self.finished.borrow_mut().extend(before);
                return self.solve(call);
            }
        }
        None
    }

    /// As [`derive`], where the first arguments of the head are `given`.
    pub fn derive(
        &self,
        rule: &Rule,
        tick: Option<u64>,
        given: &[Value],
        open: &Open,
    ) -> Option<(Vec<Derivation>, bool)> {
        if rule.only_at.is_some_and(|only| tick != Some(only)) {
            return Some((Vec::new(), false));
        }
        let (program, relation) = (self.program, rule.relation);
        let (mut names, mut computed) = (Names(UNWRITTEN, 0, program), Vec::new());
        let mut body = names.body(&rule.body);
        let mut args = rule.args.clone();
        if let Some(sign) = rule.sign {
            let amount = args.pop()?;
            args.push(Term::Arithmetic(sign, vec![amount]));
        }
        let head = match rule.removes {
            true => names.pattern(relation, &args, &mut computed),
            false => names.terms(&args, &mut computed),
        };
        computed.extend(rule.removes.then(|| Literal::Atom {
            relation,
            lag: 1,
            args: head.clone(),
        }));
        body.append(&mut computed);
        let search = Search { calls: self, program, open, tick, steps: Cell::new(0) };
        let (mut found, mut failed) = (Vec::new(), false);
        let Some(start) = search.matched(&head[..given.len()], given, &State::default()) else {
            return Some((found, failed));
        };
        let mut seen = BTreeSet::new();
        for state in search.all(&body, &start, 0)? {
            match search.values(&head, &state).filter(|_| !state.failed) {
                Some(_)
                    if rule.sign.is_some() && !self.repeats && !seen.insert(state.written()) => {}
                Some(row) => found.push((row, state.used)),
                None => failed = true,
            }
        }
        Some((found, failed))
    }
}

/// Gives arithmetic and templates equations of their own, so that arguments are only patterns.
/// Holds the next variable's number and depth.
struct Names<'a>(usize, u8, &'a Program);

impl Names<'_> {
    fn term(&mut self, term: &Term, computed: &mut Vec<Literal>) -> Term {
        match term {
            Term::Structure(shape, parts) => Term::Structure(*shape, self.terms(parts, computed)),
            Term::Arithmetic(..) | Term::Template(_) | Term::Apply(..) => {
                self.0 += 1;
                let name =
                    Term::Variable(Variable { depth: self.1, number: self.0, anonymous: false });
                let literal = match self.without_calls(term, computed) {
                    Term::Apply(id, lag, args) if self.2.relations[id].role != Role::Function => {
                        Literal::Lookup(id, lag, [args, vec![name.clone()]].concat())
                    }
                    Term::Apply(relation, lag, args) => {
                        Literal::Atom { relation, lag, args: [args, vec![name.clone()]].concat() }
                    }
                    value => Literal::Equal(name.clone(), value),
                };
                computed.push(literal);
                name
            }
            _ => term.clone(),
        }
    }

    /// The same term, with names for the calls inside it.
    fn without_calls(&mut self, term: &Term, computed: &mut Vec<Literal>) -> Term {
        match term {
            Term::Apply(id, lag, args) => Term::Apply(*id, *lag, self.pattern(*id, args, computed)),
            Term::Arithmetic(name, operands) => {
                let operand = |operand: &Term| match operand {
                    Term::Apply(..) => self.term(operand, computed),
                    _ => self.without_calls(operand, computed),
                };
                Term::Arithmetic(name, operands.iter().map(operand).collect())
            }
            _ => term.clone(),
        }
    }

    /// The arguments of an atom. In a `float` column, what is written as a number is a float.
    fn pattern(&mut self, id: usize, args: &[Term], computed: &mut Vec<Literal>) -> Vec<Term> {
        let types = &self.2.relations[id].types;
        let read = |(at, arg): (usize, &Term)| match arg {
            _ if types.get(at) != Some(&Type::Float) => arg.clone(),
            Term::Constant(Value::Int(int)) => Term::Constant(Value::Float(*int as f64)),
            Term::Arithmetic(..) | Term::Apply(..) => Term::Arithmetic("float", vec![arg.clone()]),
            _ => arg.clone(),
        };
        self.terms(&Vec::from_iter(args.iter().enumerate().map(read)), computed)
    }

    fn terms(&mut self, terms: &[Term], computed: &mut Vec<Literal>) -> Vec<Term> {
        terms.iter().map(|term| self.term(term, computed)).collect()
    }

    fn body(&mut self, body: &[Literal]) -> Vec<Literal> {
        let mut flat = Vec::new();
        for literal in body {
            let literal = self.literal(literal, &mut flat);
            flat.push(literal);
        }
        flat
    }

    fn literal(&mut self, literal: &Literal, computed: &mut Vec<Literal>) -> Literal {
        let mut literal = literal.clone();
        match &mut literal {
            Literal::Atom { relation, args, .. } => *args = self.pattern(*relation, args, computed),
            Literal::Call(_, args) => *args = self.terms(args, computed),
            Literal::Lookup(..) => unreachable!("it is flat already"),
            Literal::If(first, [condition, then, otherwise]) => {
                let applies =
                    |side: &Term| side.flatten().iter().any(|term| matches!(term, Term::Apply(..)));
                let mut denial = match &condition[..] {
                    [test @ Literal::Compare(_, a, b)] if !applies(a) && !applies(b) => {
                        Literal::Not(test.clone().into())
                    }
                    _ => Literal::Never(condition.clone()),
                };
                denial.rename(&|v| v.depth += u8::from(*v >= *first || v.anonymous));
                let sides =
                    vec![[&condition[..], then].concat(), [&[denial], &otherwise[..]].concat()];
                return self.literal(&Literal::Choice(sides), computed);
            }
            Literal::Equal(a, b) | Literal::Compare(_, a, b) => {
                (*a, *b) = (self.term(a, computed), self.term(b, computed));
            }
            Literal::Not(inner) => **inner = self.literal(inner, computed),
            Literal::Choice(choices) => choices.iter_mut().for_each(|body| *body = self.body(body)),
            Literal::Never(body) | Literal::Aggregate { body, value: None, .. } => {
                self.1 += 1;
                *body = self.body(body);
                self.1 -= 1;
            }
            Literal::Aggregate { body, value: Some(value), .. } => {
                self.1 += 1;
                *body = self.body(body);
                *value = self.term(value, body);
                self.1 -= 1;
            }
        }
        literal
    }
}

/// A match in the making.
#[derive(Clone, Default)]
struct State {
    values: BTreeMap<Variable, Value>,
    used: BTreeSet<Fact>,
    /// Whether some arithmetic had no result. The search goes on only to see if that counts.
    failed: bool,
}

impl State {
    /// What tells this match from others: the values of the variables that were written.
    fn written(&self) -> BTreeMap<Variable, Value> {
        let mut values = self.values.clone();
        values.retain(|variable, _| variable.anonymous || variable.number < UNWRITTEN);
        values
    }
}

struct Search<'a> {
    program: &'a Program,
    calls: &'a Calls<'a>,
    open: &'a Open,
    tick: Option<u64>,
    steps: Cell<usize>,
}

impl Search<'_> {
    fn all(&self, body: &[Literal], start: &State, depth: u8) -> Option<Vec<State>> {
        let (mut pending, mut done) = (vec![(Vec::from_iter(body), start.clone())], Vec::new());
        while let Some((mut rest, state)) = pending.pop() {
            if self.steps.replace(self.steps.get() + 1) > MOST_STEPS {
                return None;
            }
            let Some(at) =
                rest.iter().position(|literal| ready(self.program, literal, &state, depth))
            else {
                // What is left needs a result that there is not.
                done.push((rest.is_empty() || state.failed).then_some(state)?);
                continue;
            };
            match rest.remove(at) {
                Literal::Choice(choices) => pending.extend(choices.iter().map(|choice| {
                    (choice.iter().chain(rest.iter().copied()).collect(), state.clone())
                })),
                literal => {
                    let next = self.step(literal, &state, depth)?;
                    pending.extend(next.into_iter().map(|state| (rest.clone(), state)));
                }
            }
        }
        Some(done)
    }

    fn step(&self, literal: &Literal, state: &State, depth: u8) -> Option<Vec<State>> {
        let only_if = |holds: bool| Vec::from_iter(holds.then(|| state.clone()));
        let failure = || State { failed: true, ..state.clone() };
        let inner = |body| {
            let all = self.all(body, &State { failed: false, ..state.clone() }, depth + 1)?;
            let (failed, sound): (Vec<_>, Vec<_>) = all.into_iter().partition(|s| s.failed);
            let distinct: BTreeMap<_, _> = sound.into_iter().map(|s| (s.written(), s)).collect();
            Some((distinct, Vec::from_iter(failed.first().map(|_| failure()))))
        };
        Some(match literal {
            Literal::Atom { relation, lag, args } => {
                let timed = self.program.relations[*relation].timed;
                let when =
                    (*relation, self.tick.filter(|_| timed).and_then(|t| t.checked_sub(*lag)));
                let matched = |row: &Row| {
                    let mut state = self.matched(args, row, state)?;
                    state.used.insert((when, row.clone()));
                    Some(state)
                };
                match self.program.relations[*relation].given() {
                    None => self
                        .calls
                        .tables
                        .get(&when)
                        .into_iter()
                        .flatten()
                        .filter_map(matched)
                        .collect(),
                    Some(given) => {
                        let given = self.values(&args[..given], state);
                        self.answers(when, given, depth)?.iter().filter_map(matched).collect()
                    }
                }
            }
            Literal::Lookup(relation, lag, args) => {
                let (relation, lag, (value, key)) = (*relation, *lag, args.split_last()?);
                let found =
                    self.step(&Literal::Atom { relation, lag, args: args.clone() }, state, depth)?;
                match self.program.relations[relation].fallback() {
                    // A key such as `[1 | 1]` is no value, so it is not missing either.
                    Some(default) if found.is_empty() && self.values(key, state).is_some() => {
                        self.matched_one(value, default, state)
                    }
                    _ => found,
                }
            }
            Literal::Call(name, args) => {
                let given: Option<Row> = inputs(name, args).map(|a| self.value(a, state)).collect();
                if given.as_ref().is_some_and(|given| primitives::fails(name, given)) {
                    // A pattern such as `[1 | 1]` matches nothing, whatever the call might give.
                    let is_void =
                        |term: &Term| known(term, state) && self.value(term, state).is_none();
                    let counts = !args.iter().flat_map(Term::flatten).any(is_void);
                    return Some(Vec::from_iter(counts.then(failure)));
                }
                // A range without end cannot be listed, so it only tests.
                if let ("between", Some([Value::Int(low), high])) = (*name, given.as_deref())
                    && high.as_symbol() == Some("inf")
                {
                    let number = self.value(&args[2], state)?.as_int();
                    return Some(only_if(number.is_some_and(|number| number >= *low)));
                }
                let rows = given.map_or(Some(Vec::new()), |row| primitives::answers(name, &row))?;
                let matched = |mut row: Row| {
                    for (arg, value) in args.iter().zip(&mut row) {
                        if let Term::Constant(written) = arg
                            && primitives::lenient(name, written, value)
                        {
                            *value = written.clone();
                        }
                    }
                    if let (Some(arg), Some(last)) = (args.last(), row.last_mut())
                        && let Some(value) =
                            self.value(arg, state).filter(|_| primitives::gives_text(name))
                        && primitives::text(&value).as_deref() == last.as_symbol()
                    {
                        *last = value;
                    }
                    self.matched(args, &row, state)
                };
                rows.into_iter().filter_map(matched).collect()
            }
            Literal::Equal(a, b) => {
                let (open, given) = if known(b, state) { (a, b) } else { (b, a) };
                match self.value(given, state) {
                    Some(value) => self.matched_one(open, value, state),
                    None if matches!(given, Term::Arithmetic(..)) => vec![failure()],
                    None => Vec::new(),
                }
            }
            Literal::Compare(sign, a, b) => {
                only_if(primitives::compare(sign, &self.value(a, state)?, &self.value(b, state)?))
            }
            Literal::Not(inner) => {
                let all = self.step(inner, &State { failed: false, ..state.clone() }, depth + 1)?;
                let failed = all.iter().any(|state| state.failed).then(failure);
                [only_if(all.iter().all(|state| state.failed)), Vec::from_iter(failed)].concat()
            }
            Literal::Never(body) => {
                let (matches, failed) = inner(body)?;
                [only_if(matches.is_empty()), failed].concat()
            }
            Literal::Aggregate { result, function, value, body } => {
                let (matches, failed) = inner(body)?;
                let value = value.as_ref().unwrap_or(&Term::Constant(Value::Int(0)));
                let items =
                    matches.values().map(|s| self.value(value, s)).collect::<Option<_>>()?;
                let next = match primitives::aggregate(function, items) {
                    None => vec![failure()],
                    Some(None) => Vec::new(),
                    Some(Some(answer)) => self.matched_one(result, answer, state),
                };
                [next, failed].concat()
            }
            Literal::Choice(_) | Literal::If(..) => unreachable!("`all` opens choices"),
        })
    }

    /// The answers to a call: those so far if it is read positively from its own level.
    fn answers(&self, when: When, given: Option<Row>, depth: u8) -> Option<BTreeSet<Row>> {
        let relation = &self.program.relations[when.0];
        let Some(given) = given.filter(|_| relation.timed == when.1.is_some()) else {
            return Some(BTreeSet::new());
        };
        let level = |(id, tick): When| (self.program.relations[id].level, tick);
        let own = self.open.borrow().keys().next().is_some_and(|open| level(open.0) == level(when));
        if own && depth == 0 && relation.role != Role::Function {
            return Some(self.open.borrow_mut().entry((when, given)).or_default().clone());
        }
        self.calls.solve(&(when, given))
    }

    fn values(&self, terms: &[Term], state: &State) -> Option<Row> {
        terms.iter().map(|term| self.value(term, state)).collect()
    }

    fn value(&self, term: &Term, state: &State) -> Option<Value> {
        match term {
            Term::Variable(variable) => state.values.get(variable).cloned(),
            Term::Constant(value) => Some(value.clone()),
            Term::Tick => Some(Value::Int(self.tick? as i64)),
            Term::Arithmetic(name, parts) => {
                primitives::arithmetic(name, &self.values(parts, state)?)
            }
            Term::Apply(..) => unreachable!("a call has a literal of its own"),
            Term::Template(pieces) => Some(
                String::from_iter(self.values(pieces, state)?.iter().map(primitives::spell)).into(),
            ),
            Term::Structure(shape, parts) => {
                let parts = self.values(parts, state)?;
                Some(match shape {
                    Shape::List => Value::list(parts),
                    Shape::Cons => {
                        let (tail, items) = parts.split_last()?;
                        Value::list([items, tail.as_list()?].concat())
                    }
                    Shape::Tuple => Value::tuple(parts),
                    Shape::Compound(name) => Value::compound(name, parts),
                })
            }
        }
    }

    fn matched_one(&self, pattern: &Term, value: Value, state: &State) -> Vec<State> {
        Vec::from_iter(self.matched(std::slice::from_ref(pattern), &[value], state))
    }

    fn matched(&self, patterns: &[Term], row: &[Value], state: &State) -> Option<State> {
        let mut new = Vec::new();
        self.fits(patterns, row, state, &mut new).then(|| {
            let mut state = state.clone();
            state.values.extend(new);
            state
        })
    }

    fn fits(
        &self,
        terms: &[Term],
        row: &[Value],
        state: &State,
        new: &mut Vec<(Variable, Value)>,
    ) -> bool {
        let fits = |pair: (&Term, &Value)| match pair {
            (Term::Variable(variable), value) if !state.values.contains_key(variable) => {
                new.push((*variable, value.clone()));
                new.iter().all(|(other, earlier)| other != variable || earlier == value)
            }
            (Term::Structure(Shape::Cons, parts), Value::List(items))
                if let Some((first, rest)) = items.split_at_checked(parts.len() - 1) =>
            {
                self.fits(parts, &[first, &[Value::List(rest.into())]].concat(), state, new)
            }
            (Term::Structure(Shape::List, parts), Value::List(items))
            | (Term::Structure(Shape::Tuple, parts), Value::Tuple(items)) => {
                self.fits(parts, items, state, new)
            }
            (Term::Structure(Shape::Compound(f), parts), Value::Compound(g, items)) => {
                **f == **g && self.fits(parts, items, state, new)
            }
            (Term::Structure(..), _) => false,
            (term, value) => self.value(term, state).as_ref() == Some(value),
        };
        terms.len() == row.len() && terms.iter().zip(row).all(fits)
    }
}

fn inputs<'a>(name: &str, args: &'a [Term]) -> impl Iterator<Item = &'a Term> + use<'a> {
    let (_, modes) =
        PREDICATES.into_iter().chain(LIBRARY).find(|(known, _)| *known == name).unwrap();
    args.iter().zip(modes.chars()).filter(|(_, mode)| *mode == '+').map(|(arg, _)| arg)
}

fn known(term: &Term, state: &State) -> bool {
    match term {
        Term::Variable(variable) => state.values.contains_key(variable),
        Term::Constant(_) | Term::Tick => true,
        Term::Structure(_, parts)
        | Term::Arithmetic(_, parts)
        | Term::Template(parts)
        | Term::Apply(.., parts) => parts.iter().all(|part| known(part, state)),
    }
}

fn ready(program: &Program, literal: &Literal, state: &State, depth: u8) -> bool {
    let has_outer_values = |inside: &[&Literal], value: Option<&Term>| {
        let terms = inside.iter().flat_map(|literal| literal.terms()).chain(value);
        terms.flat_map(Term::variables).all(|v| v.depth > depth || state.values.contains_key(&v))
    };
    match literal {
        Literal::Atom { relation, args, .. } => args
            [..program.relations[*relation].given().unwrap_or(0)]
            .iter()
            .all(|arg| known(arg, state)),
        Literal::Lookup(.., args) => args[..args.len() - 1].iter().all(|arg| known(arg, state)),
        Literal::Choice(_) | Literal::If(..) => true,
        Literal::Call(name, args) => inputs(name, args).all(|arg| known(arg, state)),
        Literal::Equal(_, b @ (Term::Arithmetic(..) | Term::Template(_))) => known(b, state),
        Literal::Equal(a, b) => known(a, state) || known(b, state),
        Literal::Compare(_, a, b) => known(a, state) && known(b, state),
        Literal::Not(_) | Literal::Never(_) => has_outer_values(&literal.flatten(), None),
        Literal::Aggregate { value, .. } => {
            has_outer_values(&literal.flatten()[1..], value.as_ref())
        }
    }
}
