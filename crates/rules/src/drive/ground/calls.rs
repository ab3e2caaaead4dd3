//! Called relations and functions that read timed facts.
//!
//! Each gets a table like any other relation, and a second one of the calls that might be made.
//! Its rules are grounded for those calls alone, whether or not a tick makes them.

use super::bounds::reads_tick;
use super::lower::{Item, Scope, Sign};
use super::{Grounder, Outcome};
use crate::drive::Layout;
use crate::rule::{Called, Literal, Reg, RelationId, Rule};

impl Grounder<'_> {
    /// The table of the arguments that the calls of a relation give.
    fn asked(&mut self, called: &Called) -> usize {
        if !self.asked.contains_key(&called.relation) {
            let table = self.table(called.pick(&called.modes, true).count().max(1));
            self.asked.insert(called.relation, table);
        }
        self.asked[&called.relation]
    }

    /// The item that stands for a call, whose inputs come from `around`.
    pub fn call(&mut self, scope: &Scope, called: &Called, args: &[Reg], around: &[Item]) -> Item {
        let (given, asked) = (Vec::from_iter(called.pick(args, true)), self.asked(called));
        self.domain(scope, (asked, scope.padded(&given)), around);
        let mut item = self.item(scope, self.table_of(called.relation), args, Sign::Holds);
        item.literal.needs = given;
        item
    }

    /// Whether a rule only looks up the stated facts of a called relation, and there are none.
    pub fn is_idle(&self, rule: &Rule) -> bool {
        let Layout { catalog, program, .. } = self.layout;
        let original = |id: RelationId| catalog.relations[id].earlier.map_or(id, |(id, _)| id);
        self.looked_up(rule).is_some_and(|id| {
            self.world.given[original(id)].is_empty()
                && program.0.facts.iter().all(|fact| fact.relation != original(id))
        })
    }

    fn looked_up(&self, rule: &Rule) -> Option<RelationId> {
        let mut read = rule.body.iter().filter_map(Literal::atom).map(|atom| atom.relation);
        read.find(|&id| self.layout.catalog.relations[id].called().is_some())
    }

    /// The item that gives a called rule its calls.
    pub fn calls_of(&mut self, scope: &Scope, rule: &Rule, called: &Called) -> Outcome<Item> {
        let (layout, name) = (self.layout, &called.name);
        let relation = &layout.catalog.relations[called.relation];
        let lag = relation.earlier.map_or(0, |(_, lag)| lag);
        let is_own = |id: RelationId| layout.stratum_of[id] == layout.stratum_of[called.relation];
        // Gates would not notice a call that needs its own answer.
        let groups = rule.body.iter().filter(|literal| literal.group().is_some());
        let mut inner = groups.flat_map(Literal::flatten).filter_map(Literal::read);
        let why = match () {
            () if relation.mark.is_some() => "is marked",
            () if self.looked_up(rule).is_some() => "has stated facts",
            () if inner.any(|(id, _)| is_own(id)) => "negates or aggregates over itself",
            () if lag > 1 => "is called more than a tick back",
            () if lag > 0 && (reads_tick(rule) || rule.clause.only_at.is_some()) => {
                "needs the number of an earlier tick"
            }
            () => {
                let (given, asked) = (&rule.clause.given, self.asked(called));
                return Ok(self.item(scope, asked, given, Sign::Guides));
            }
        };
        scope.refuse(&format!("is for `{name}`, which reads the tick's facts and {why}"))
    }
}
