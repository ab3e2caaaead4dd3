//! Aggregates and marks: the results that they can have, and when they have each.
//!
//! `count` and `sum` become adders, and `min`, `max` and marks a chain from the best value down.

use super::net::{Adder, Number, Wire};
use super::table::UNSEEN;
use super::{Grounder, Outcome, Refusal};
use crate::eval::meaning::{amount, ranking};
use crate::rule::Best;
use crate::store::{Keys, Word};
use crate::vocabulary::Function;

pub(super) enum Folding {
    /// A member is a key, a value, what ranks it and what tells it apart. A result is a key and a value.
    Aggregate { function: Function, keys: usize, place: String },
    /// Members and results are rows of the marked relation.
    Mark(usize, Best),
}

pub(super) struct Fold {
    pub folding: Folding,
    pub members: usize,
    pub results: usize,
    /// How many members and keys it had when it was last looked at.
    pub seen: usize,
}

/// A value, what ranks it, and the fact that says that it is there.
type Member = (Word, Word, Wire);

impl Grounder<'_> {
    /// Allows the results that new members bring, and says whether there were any.
    pub fn estimate(&mut self, fold: &mut Fold) -> Outcome<bool> {
        let size = |table: usize| self.tables[table].possible.len();
        let Folding::Aggregate { keys, .. } = fold.folding else {
            let (seen, members) = (fold.seen, size(fold.members));
            let [from, to] =
                self.tables.get_disjoint_mut([fold.members, fold.results]).expect("two tables");
            from.since(seen).for_each(|(row, _)| _ = to.allow(row, &mut self.formulas));
            fold.seen = members;
            return Ok(members > seen);
        };
        let now = size(keys) + size(fold.members);
        if std::mem::replace(&mut fold.seen, now) == now {
            return Ok(false);
        }
        self.aggregate(fold, false).map(|()| true)
    }

    /// Gives each result its formula.
    pub fn define(&mut self, fold: &Fold) -> Outcome<()> {
        let Folding::Mark(column, best) = fold.folding else { return self.aggregate(fold, true) };
        let table = &self.tables[fold.members];
        let (mut keys, mut groups) = (Keys::new(table.rows.width()), Vec::<Vec<Member>>::new());
        for number in (0..table.facts.len()).filter(|&number| table.places[number] != UNSEEN) {
            let mut key = table.rows.get(number).to_vec();
            let value = std::mem::replace(&mut key[column], Word::ZERO);
            groups.extend(keys.insert(&key).then(Vec::new));
            groups[keys.find(&key).expect("it is there")].push((value, value, table.facts[number]));
        }
        let function = if best == Best::Min { Function::Min } else { Function::Max };
        for (at, members) in groups.into_iter().enumerate() {
            self.best(fold.results, &mut keys.get(at).to_vec(), column, members, function);
        }
        Ok(())
    }

    fn aggregate(&mut self, fold: &Fold, define: bool) -> Outcome<()> {
        let Folding::Aggregate { function, keys, place } = &fold.folding else { return Ok(()) };
        let (keys, width) = (self.tables[*keys].rows.clone(), self.tables[*keys].rows.width());
        let mut groups = vec![Vec::<Member>::new(); keys.len()];
        for (row, fact) in self.tables[fold.members].since(0) {
            if let Some(at) = keys.find(&row[..width]) {
                groups[at].push((row[width], row[width + 1], fact));
            }
        }
        self.spend(fold.seen as u64 / 8)?;
        for (at, members) in groups.into_iter().enumerate() {
            let mut row = [keys.get(at), &[Word::ZERO]].concat();
            match function {
                _ if function.picks() && define => {
                    self.best(fold.results, &mut row, width, members, *function);
                }
                _ if function.picks() => {
                    for (value, ..) in members {
                        row[width] = value;
                        self.tables[fold.results].allow(&row, &mut self.formulas);
                    }
                }
                _ => {
                    let small = |&(value, _, fact): &Member| {
                        let amount = amount(*function, value, &self.world.values)? as i64;
                        Word::small(amount).map(|_| (amount, fact))
                    };
                    let Some(amounts) = members.iter().map(small).collect() else {
                        let what = "adds more than small integers";
                        return Err(Refusal::Rules(format!("the `sum` at {place} {what}")));
                    };
                    self.totals(fold.results, &mut row, amounts, define)?;
                }
            }
        }
        Ok(())
    }

    /// Allows every total of some amounts in a row's last column, and may `define` it.
    fn totals(
        &mut self,
        table: usize,
        row: &mut [Word],
        amounts: Vec<(i64, Wire)>,
        define: bool,
    ) -> Outcome<()> {
        let gcd = |mut a: u64, mut b: u64| {
            while b > 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        let unit =
            amounts.iter().fold(0, |unit, (amount, _)| gcd(unit, amount.unsigned_abs())).max(1);
        let least: i64 = amounts.iter().map(|(amount, _)| amount.min(&0)).sum();
        // A debt counts up from the least total where it is absent.
        let number = |&(amount, fact): &(i64, Wire)| {
            Number::when(fact.negated_if(amount < 0), amount.unsigned_abs() / unit)
        };
        let numbers: Vec<_> = amounts.iter().map(number).collect();
        let most: u64 = numbers.iter().map(|number| number.most).sum();
        self.spend(if define { most } else { most / 2 })?;
        let sum = define.then(|| self.formulas.sum(&numbers));
        for units in 0..=most {
            let total = crate::store::View::Int(least + (units * unit) as i64);
            row[row.len() - 1] = self.world.values.intern(total)?;
            let fact = self.tables[table].allow(row, &mut self.formulas);
            if let Some(Number { bits, .. }) = &sum {
                let equal =
                    bits.iter().enumerate().map(|(at, bit)| bit.negated_if(units >> at & 1 == 0));
                self.formulas.derive(fact, &Vec::from_iter(equal));
            }
        }
        Ok(())
    }

    /// Makes `row` hold with the value of the best member that is there.
    fn best(
        &mut self,
        table: usize,
        row: &mut [Word],
        column: usize,
        mut members: Vec<Member>,
        function: Function,
    ) {
        members.sort_by(|a, b| ranking(function, &[a.1, a.0], &[b.1, b.0], &self.world.values));
        let mut none_better = Wire::TRUE;
        for (value, _, fact) in members {
            row[column] = value;
            let number = self.tables[table].mention(row, &mut self.formulas);
            self.formulas.derive(self.tables[table].facts[number], &[none_better, fact]);
            none_better = self.formulas.all(&[none_better, !fact]);
        }
    }
}
