//! Agreement with clingo on random programs in what the two languages share: integers, recursion,
//! stratified negation, choices, arithmetic and aggregates.

use crate::common::run;
use fastrand::Rng;
use ludolog::lang::{Program, World};
use std::collections::BTreeSet;
use std::process::Command;

const ARITIES: [usize; 8] = [1, 2, 2, 2, 1, 2, 0, 3];
/// Relations below this number have only facts. The others come in pairs that may read each other.
const FIRST_DERIVED: usize = 2;

/// One piece of a rule, as ludolog and as clingo spell it.
type Both = [String; 2];

struct Writer {
    rng: Rng,
    /// Starts each name, so that clingo can take many programs at once.
    prefix: String,
    bound: Vec<String>,
}

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn known(&mut self) -> String {
        match self.rng.usize(..=2 * self.bound.len()).checked_sub(1) {
            Some(at) => self.bound[at / 2].clone(),
            None => self.rng.i32(-1..3).to_string(),
        }
    }

    fn fresh(&mut self, letter: &str) -> String {
        self.bound.push(format!("{letter}{}", self.bound.len()));
        self.bound[self.bound.len() - 1].clone()
    }

    fn atom(&mut self, relation: usize, mut argument: impl FnMut(&mut Self) -> String) -> String {
        let args: Vec<_> = (0..ARITIES[relation]).map(|_| argument(self)).collect();
        format!("{}r{relation}({})", self.prefix, args.join(",")).replace("()", "")
    }

    /// An atom of a relation below `limit` that may bind variables.
    fn positive(&mut self, limit: usize, letter: &str) -> String {
        let relation = self.rng.usize(..limit);
        self.atom(relation, |me| if me.rng.u32(..3) == 0 { me.known() } else { me.fresh(letter) })
    }

    fn test(&mut self, limit: usize) -> String {
        if self.rng.bool() {
            let sign = self.pick(&["<", "<=", ">", ">=", "!=", "="]);
            return format!("{} {sign} {}", self.known(), self.known());
        }
        let relation = self.rng.usize(..limit);
        let argument = |me: &mut Self| if me.rng.u32(..4) == 0 { "_".into() } else { me.known() };
        format!("not {}", self.atom(relation, argument))
    }

    fn arithmetic(&mut self) -> Both {
        let (a, b) = (self.known(), self.known());
        match self.pick(&["+", "-", "*", "//", "abs"]) {
            "abs" => [format!("abs({a})"), format!("|{a}|")],
            sign => [sign, &sign[..1]].map(|sign| format!("({a}) {sign} ({b})")),
        }
    }

    fn aggregate(&mut self, limit: usize) -> Both {
        let outer = self.bound.len();
        let body = [self.positive(limit, "L"), self.positive(limit, "L"), self.test(limit)];
        let (body, value) = (body[..self.rng.usize(1..4)].join(", "), self.known());
        let locals: Vec<_> = self.bound.split_off(outer);
        // A variable of a literal that was left out is no part of the aggregate.
        let locals: Vec<_> = locals.into_iter().filter(|local| body.contains(local)).collect();
        let value =
            if value.starts_with('L') && !locals.contains(&value) { "1".into() } else { value };
        let tuple = [std::slice::from_ref(&value), &locals].concat().join(",");
        let function = self.pick(&["count", "sum", "min", "max"]);
        let value = if function == "count" { "" } else { &format!("({value})") };
        [
            format!("{function} {value} : {{ {body} }}"),
            format!("#{function} {{ {tuple} : {body} }}"),
        ]
    }

    fn rule(&mut self, head: usize) -> Both {
        let (lower, own) = (head / 2 * 2, head / 2 * 2 + 2);
        self.bound.clear();
        let mut body = [self.positive(own, "V")].map(|atom| [atom.clone(), atom]).to_vec();
        for _ in 0..self.rng.usize(..4) {
            let literal = match self.rng.u32(..6) {
                0 | 1 => Err(self.positive(own, "V")),
                2 => Err(self.test(lower)),
                3 => Ok(self.arithmetic()),
                _ => Ok(self.aggregate(lower)),
            };
            // Bounds keep recursion finite, and drop clingo's `#inf` and `#sup`.
            body.push(match literal {
                Ok(value) => {
                    let name = self.fresh("V");
                    value.map(|value| format!("{name} = {value}, {name} > -5, {name} < 9"))
                }
                Err(same) => [same.clone(), same],
            });
        }
        let [ours, theirs] =
            [0, 1].map(|side| body.iter().map(|both| &*both[side]).collect::<Vec<_>>().join(", "));
        let (head, choices) = (self.atom(head, Self::known), [self.test(lower), self.test(lower)]);
        if self.rng.u32(..4) > 0 {
            return [ours, theirs].map(|body| format!("{head} :- {body}.\n"));
        }
        let each = choices.iter().map(|choice| format!("{head} :- {theirs}, {choice}.\n"));
        [format!("{head} :- {ours}, ({}).\n", choices.join(" ; ")), each.collect()]
    }

    fn program(&mut self) -> Both {
        let mut texts = Both::default();
        for (relation, arity) in ARITIES.into_iter().enumerate() {
            let derived = relation >= FIRST_DERIVED;
            let mut clauses: Vec<_> =
                (0..usize::from(derived) * 2).map(|_| self.rule(relation)).collect();
            for _ in 0..self.rng.usize(..=if derived { arity } else { 5 * arity }) {
                let fact = self.atom(relation, |me| me.rng.i32(-1..3).to_string()) + ".\n";
                clauses.push([fact.clone(), fact]);
            }
            for [ours, theirs] in clauses {
                texts[0] += &ours;
                texts[1] += &theirs;
            }
        }
        texts
    }
}

fn our_model(text: &str) -> BTreeSet<String> {
    let program = Program::compile(text).unwrap();
    let (mut world, mut atoms) = (World::new(&program), BTreeSet::new());
    for name in program.relations().map(|relation| relation.name()) {
        for row in world.facts::<Vec<i64>>(name).unwrap() {
            let args: Vec<_> = row.unwrap().iter().map(i64::to_string).collect();
            atoms.insert(format!("{name}({})", args.join(",")).replace("()", ""));
        }
    }
    atoms
}

#[test]
fn random_programs_have_the_same_model() {
    let mut derived = 0;
    for batch in 0..20 {
        let write = |seed| {
            let (rng, prefix) = (Rng::with_seed(seed), format!("p{seed}_"));
            (Writer { rng, prefix: prefix.clone(), bound: Vec::new() }.program(), prefix)
        };
        let programs: Vec<_> = (batch * 25..batch * 25 + 25).map(write).collect();
        let all: String = programs.iter().map(|([_, theirs], _)| &**theirs).collect();
        let printed = run(Command::new("clingo").args(["-V0", "-Wnone", "0"]), &all);
        let [model, "SATISFIABLE"] = printed.stdout.lines().collect::<Vec<_>>()[..] else {
            panic!("clingo did not find exactly one model: {}", printed.stderr);
        };
        for ([ours, _], prefix) in programs {
            let theirs = model.split(' ').filter(|atom| atom.starts_with(&prefix));
            let theirs: BTreeSet<_> = theirs.map(str::to_owned).collect();
            assert_eq!(our_model(&ours), theirs, "on:\n{ours}");
            derived += theirs.iter().filter(|atom| !ours.contains(&format!("\n{atom}."))).count();
        }
    }
    assert!(derived > 3_000, "only {derived} facts were derived");
}
