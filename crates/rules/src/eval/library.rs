//! The predicates of `library(lists)` and `library(random)`, and the way to those of `text`.
//!
//! Each lists the values of its open arguments, and the op drops those that disagree with what
//! is known. So giving a `?` argument only narrows the answers, whatever order a plan has.

use super::arithmetic::{Failure, Operand};
use super::builtin::{below, stir};
use super::machine::Machine;
use super::setup::Flow;
use crate::plan::{CallSite, Op};
use crate::store::{View, Word};
use crate::vocabulary::{Builtin, Library, Operator};

/// The one answer of a predicate that has at most one, or why it has no result.
type Outcome = Result<Option<Word>, &'static str>;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn library(&mut self, builtin: Builtin, call: &CallSite, rest: &'a [Op]) -> Flow {
        let args: Vec<_> = call.args.iter().map(|put| self.regs[put.reg]).collect();
        let outcome = match builtin {
            Builtin::Nth1 => return self.items(builtin, call, rest),
            Builtin::Select => return self.select(call, args[1], rest),
            Builtin::SubAtom => return self.parts_of_text(call, args[0], rest),
            _ if builtin.library() == Some(Library::Text) => {
                return self.on_text(builtin, call, &args, rest);
            }
            _ => self.on_list(builtin, &args)?,
        };
        let result = match builtin {
            Builtin::Memberchk => call.args[0],
            _ => call.args[args.len() - 1],
        };
        let holds = match outcome {
            Ok(answer) => !call.site.failing && answer.is_some_and(|word| self.put(result, word)),
            Err(reason) => {
                let given = args[..args.len() - 1].iter().map(|&word| self.values.export(word));
                let failure = Failure::new(builtin.name(), given.collect(), reason);
                self.fail(call.site, failure)
            }
        };
        if holds { self.run(rest) } else { Ok(()) }
    }

    fn on_list(&mut self, builtin: Builtin, args: &[Word]) -> Flow<Outcome> {
        let second = matches!(builtin, Builtin::Pick | Builtin::Shuffle | Builtin::Memberchk);
        let list = args[usize::from(second)];
        if !self.values.is_list(list) {
            return Ok(Ok(None));
        }
        let mut items: Vec<_> = self.values.items(list).collect();
        self.spend(items.len())?;
        let mut tail = Word::NIL;
        match builtin {
            Builtin::Last => return Ok(Ok(items.last().copied())),
            Builtin::Memberchk => return Ok(Ok(items.into_iter().find(|&item| item == args[0]))),
            Builtin::Pick => return Ok(self.pick(args[0], &items)),
            Builtin::SumList => {
                let add = |sum, &item| Operator::Add.apply(sum, Operand::of(item, &self.values));
                return match items.iter().try_fold(Operand::Int(0), add) {
                    Ok(sum) => Ok(Ok(Some(self.operand(sum)?))),
                    Err(reason) => Ok(Err(reason)),
                };
            }
            Builtin::Append if !self.values.is_list(args[1]) => return Ok(Ok(None)),
            Builtin::Append => tail = args[1],
            Builtin::Reverse => items.reverse(),
            Builtin::Msort => items.sort_unstable_by(|&a, &b| self.values.compare(a, b)),
            _ => {
                // Fisher and Yates's shuffle. Saved games depend on these exact draws.
                let bits = self.roll(args[0]);
                for last in (1..items.len()).rev() {
                    items.swap(last, below(stir(bits, last as u64), last as u64 + 1) as usize);
                }
            }
        }
        Ok(Ok(Some(self.list(&items, tail)?)))
    }

    /// One of the `<Item, Weight>` pairs' items, in proportion to its weight.
    fn pick(&mut self, key: Word, pairs: &[Word]) -> Outcome {
        let weigh = |&pair: &Word| match self.values.view(pair) {
            View::Tuple(&[item, weight]) => {
                Some((item, Operand::of(weight, &self.values).float().filter(|w| *w >= 0.0)?))
            }
            _ => None,
        };
        let pairs = pairs.iter().map(weigh).collect::<Option<Vec<_>>>();
        let mut pairs = pairs.ok_or("it needs `<Item, Weight>` pairs with weights from 0")?;
        pairs.retain(|&(_, weight)| weight > 0.0);
        let total = pairs.iter().fold(0.0, |total, (_, weight)| total + weight);
        Operand::finite(total)?;
        let mut left = (self.roll(key) >> 11) as f64 / (1_u64 << 53) as f64 * total;
        let hit = pairs.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        Ok(hit.or(pairs.last()).map(|&(item, _)| item))
    }

    /// `select`, which has an answer for each position in the list.
    fn select(&mut self, call: &CallSite, list: Word, rest: &'a [Op]) -> Flow {
        let (mut before, mut after) = (Vec::new(), list);
        while let View::Cons(item, tail) = self.values.view(after) {
            self.spend(1)?;
            // Taking out either of two equal neighbours leaves the same list.
            let holds = before.last() != Some(&item) && self.put(call.args[0], item) && {
                let others = self.list(&before, tail)?;
                self.put(call.args[2], others)
            };
            if holds {
                self.run(rest)?;
            }
            before.push(item);
            after = tail;
        }
        Ok(())
    }
}
