//! Finds a proof of least height.
//!
//! The search collects, layer by layer, every way to derive each fact that it has met. A proof of
//! height `h` lies within the first `h` layers, so it can stop as soon as the goal has one.

use super::lines::{Line, lines, quote};
use super::totals::Fact;
use super::{Inquiry, Reason, Step, snapshot, visible};
use crate::Program;
use crate::Result;
use crate::eval::Plans;
use crate::rule::{RelationId, Rule};
use crate::store::{Index, Relation, Word};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::ControlFlow;

struct Node<'p> {
    fact: Fact,
    /// Why it needs no proof, if it needs none.
    leaf: Option<Reason>,
    ways: Vec<Way<'p>>,
}

/// A rule with values that make its body hold.
struct Way<'p> {
    rule: &'p Rule,
    regs: Vec<Word>,
    /// A node for each of the rule's atoms and calls. For a state's own rule, the fact as it was
    /// written, or what made its total.
    premises: Vec<usize>,
}

#[derive(Default)]
struct Graph<'p> {
    nodes: Vec<Node<'p>>,
    numbers: FxHashMap<Fact, usize>,
    bytes: usize,
}

impl Graph<'_> {
    /// The height of each node's shortest proof among the ways found so far.
    fn heights(&self) -> Vec<Option<usize>> {
        let mut heights = vec![None; self.nodes.len()];
        let (mut users, mut missing, mut queue) =
            (vec![Vec::new(); self.nodes.len()], Vec::new(), VecDeque::new());
        for (at, node) in self.nodes.iter().enumerate() {
            if node.leaf.is_some() {
                queue.push_front((at, 0));
            }
            for way in &node.ways {
                way.premises.iter().for_each(|&premise| users[premise].push((at, missing.len())));
                missing.push(way.premises.len());
                queue.extend(way.premises.is_empty().then_some((at, 1)));
            }
        }
        while let Some((at, height)) = queue.pop_front() {
            if heights[at].is_none() {
                heights[at] = Some(height);
                for &(user, way) in &users[at] {
                    missing[way] -= 1;
                    queue.extend((missing[way] == 0).then_some((user, height + 1)));
                }
            }
        }
        heights
    }
}

impl Inquiry<'_> {
    /// Writes the proof of the goal's first answer, and says whether it has one.
    pub(super) fn prove_goal(&mut self) -> Result<bool> {
        let (goal, tick, mut answers) = (self.goal, self.world.tick(), Vec::new());
        for rule in &goal.rules {
            let found = self.least_match(
                rule,
                &rule.body.iter().collect::<Vec<_>>(),
                &[],
                tick,
                &rule.head.args,
            )?;
            answers.extend(found.map(|regs| (rule, regs)));
        }
        let row = |(rule, regs): &(&Rule, Vec<Word>)| {
            rule.head.args.iter().map(|&reg| regs[reg]).collect::<Vec<_>>()
        };
        let first =
            answers.into_iter().min_by(|a, b| self.world.values.compare_rows(&row(a), &row(b)));
        let Some((rule, regs)) = first else { return Ok(false) };

        let program = self.world.program.clone();
        let (mut graph, mut heights) = self.search(&program, rule, &regs)?;
        // The best value of a `min` or `max` can rest on one that it went on to beat, and that
        // one on another cycle.
        while heights[0].is_none() && self.recover_beaten(&program, &graph)? {
            (graph, heights) = self.search(&program, rule, &regs)?;
        }
        // What is left was played under other rules or other timeless facts.
        if heights[0].is_none() {
            for at in graph.nodes[0].ways[0].premises.clone() {
                graph.nodes[at].leaf =
                    graph.nodes[at].leaf.or(heights[at].is_none().then_some(Reason::Remembered));
            }
            heights = graph.heights();
        }
        self.write(&graph, &heights);
        Ok(true)
    }

    fn search<'p>(
        &mut self,
        program: &'p Program,
        goal: &'p Rule,
        regs: &[Word],
    ) -> Result<(Graph<'p>, Vec<Option<usize>>)> {
        let mut graph = Graph::default();
        let tick = self.world.tick();
        graph.nodes.push(Node {
            fact: ((goal.head.relation, tick), [].into()),
            leaf: None,
            ways: Vec::new(),
        });
        let way = self.way(&mut graph, goal, regs.to_vec(), tick);
        graph.nodes[0].ways.push(way);
        let (mut expanded, mut layers, mut next_look) = (1, 1, 0);
        loop {
            let known = graph.nodes.len();
            if known >= next_look || expanded == known {
                let heights = graph.heights();
                if expanded == known || heights[0].is_some_and(|height| height <= layers) {
                    return Ok((graph, heights));
                }
                next_look = 2 * known;
            }
            (expanded..known).try_for_each(|at| self.expand(program, &mut graph, at))?;
            (expanded, layers) = (known, layers + 1);
        }
    }

    fn way<'p>(
        &self,
        graph: &mut Graph<'p>,
        rule: &'p Rule,
        regs: Vec<Word>,
        tick: Option<u64>,
    ) -> Way<'p> {
        let node = |line: Line| {
            let Line::Fact(literal) = line else { return None };
            let (id, args) = literal.read()?;
            let when = self.resolve(id, tick).expect("nothing matches before tick 0");
            Some(self.node(graph, (when, args.iter().map(|&reg| regs[reg]).collect())))
        };
        let premises: Vec<_> =
            lines(&rule.clause, &rule.body).into_iter().filter_map(node).collect();
        graph.bytes += 128 + size_of_val(&regs[..]) + 200 * premises.len();
        Way { rule, regs, premises }
    }

    fn node(&self, graph: &mut Graph, fact: Fact) -> usize {
        *graph.numbers.entry(fact.clone()).or_insert_with(|| {
            let given =
                |id| self.given((id, fact.0.1)).is_some_and(|given| given.contains(&fact.1));
            let leaf = (given(fact.0.0) || given(self.writer(fact.0.0))).then_some(Reason::Given);
            graph.nodes.push(Node { fact, leaf, ways: Vec::new() });
            graph.nodes.len() - 1
        })
    }

    /// The relation that has the rules and the facts which were written for this one.
    pub(super) fn writer(&self, id: RelationId) -> RelationId {
        self.goal.catalog.relations[id].parts().map_or(id, |parts| parts.written)
    }

    /// Finds every way to derive a node.
    fn expand<'p>(&mut self, program: &'p Program, graph: &mut Graph<'p>, at: usize) -> Result<()> {
        if graph.nodes[at].leaf.is_some() {
            return Ok(());
        }
        let ((id, tick), row) = graph.nodes[at].fact.clone();
        if let (Some(parts), Some(tick)) = (program.0.catalog.relations[id].parts(), tick)
            && let since = self.since(id, parts, &row, tick)
            && (since < tick || self.is_total(parts, &row, tick))
        {
            let kept = tick == 0 || self.age(tick) + 1 < self.world.history.of(id).len();
            let (source, premises) = match parts.counter {
                Some(_) if since == tick && !kept => {
                    graph.nodes[at].leaf = Some(Reason::Remembered);
                    return Ok(());
                }
                Some(counter) if since == tick => (counter.summed, self.made_of(id, &row, tick)),
                _ => (id, vec![((id, Some(since)), row.clone())]),
            };
            let (rule, _) = Self::rules_for(program, (source, Some(tick)), &row).remove(0);
            let premises = premises.into_iter().map(|fact| self.node(graph, fact)).collect();
            graph.nodes[at].ways.push(Way { rule, regs: Vec::new(), premises });
            return Ok(());
        }
        let when = (self.writer(id), tick);
        let mut forgotten = false;
        for (rule, given) in Self::rules_for(program, when, &row) {
            if !self.is_kept(rule, tick) {
                forgotten = true;
                continue;
            }
            let (body, mut found) = (rule.body.iter().collect::<Vec<_>>(), Vec::new());
            let given_regs: Vec<_> = given.iter().map(|&(reg, _)| reg).collect();
            let (shown, room) =
                (visible(rule, &body, &given_regs), self.budget.settings.max_memory / 256);
            self.at(std::slice::from_ref(rule), tick, |me| {
                let mut evaluator = me.world.evaluator(&me.goal.catalog, me.budget, tick);
                let plan = me.plans.entry(rule).or_insert_with(|| {
                    evaluator.plan_matches(&rule.clause, body, &given_regs, &[])
                });
                evaluator.matches(plan, &rule.clause, &given, |one| {
                    found.push(snapshot(one.regs, &shown));
                    if found.len() as u64 > room {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                })
            })?;
            self.budget.check_size(
                &rule.clause,
                &self.world.values,
                0,
                graph.bytes + 256 * found.len(),
            )?;
            found.sort_by(|a, b| self.world.values.compare_rows(a, b));
            for regs in found {
                let way = self.way(graph, rule, regs, tick);
                graph.nodes[at].ways.push(way);
            }
        }
        let node = &mut graph.nodes[at];
        if tick.is_some() && (forgotten || node.ways.is_empty()) {
            node.leaf = Some(Reason::Remembered);
        }
        Ok(())
    }

    /// Runs the marked cycles that the search met once more, and keeps every value on the way.
    /// It says whether there was one that had not been run yet.
    fn recover_beaten(&mut self, program: &Program, graph: &Graph) -> Result<bool> {
        let before = self.beaten.len();
        for &(when @ (id, tick), _) in graph.nodes[1..].iter().map(|node| &node.fact) {
            let stratum = &program.0.strata[program.0.stratum_of[id]];
            let marked = |id: RelationId| program.0.catalog.relations[id].mark.is_some();
            let given: Option<Vec<_>> =
                stratum.relations.iter().map(|&id| self.given((id, tick)).cloned()).collect();
            let Some(given) = given.filter(|_| {
                marked(id)
                    && !stratum.rules.is_empty()
                    && stratum.is_recursive()
                    && !self.beaten.contains_key(&when)
                    && stratum.rules.iter().all(|rule| self.is_kept(rule, tick))
            }) else {
                continue;
            };
            let mut seen: Vec<_> = given.iter().map(|rows| rows.emptied(0)).collect();
            let position = |id| stratum.position(id).expect("it is in this stratum");
            let current: Vec<_> =
                stratum.relations.iter().map(|&id| self.world.tables[id].clone()).collect();
            let ran = self.at(&stratum.rules, tick, |me| {
                let mut evaluator = me.world.evaluator(&me.goal.catalog, me.budget, tick);
                let witness = &mut |id, delta: &Index| seen[position(id)].absorb(delta);
                evaluator.stratum(
                    stratum,
                    &mut Plans::new(),
                    |id| given[position(id)].clone(),
                    Some(witness),
                )
            });
            stratum
                .relations
                .iter()
                .zip(current)
                .for_each(|(&id, table)| self.world.tables[id] = table);
            ran?;
            self.beaten.extend(
                stratum
                    .relations
                    .iter()
                    .zip(seen)
                    .map(|(&id, rows)| ((id, tick), Relation::new(rows))),
            );
        }
        Ok(self.beaten.len() > before)
    }

    /// Turns the shortest proof into steps.
    fn write(&mut self, graph: &Graph, heights: &[Option<usize>]) {
        let program = self.world.program.clone();
        let leaves = graph.nodes.iter().filter(|node| node.leaf.is_some()).map(|node| &node.fact);
        let mut stated: FxHashMap<_, _> =
            leaves.map(|((id, tick), row)| (((self.writer(*id), *tick), &**row), None)).collect();
        for fact in program.0.all_stated() {
            if let Some(first) = stated.get_mut(&((fact.relation, fact.tick), fact.row)) {
                *first = Some(first.unwrap_or(fact).or_earlier(fact));
            }
        }
        let goal = &graph.nodes[0].ways[0];
        let root = match (&goal.premises[..], lines(&goal.rule.clause, &goal.rule.body).len()) {
            ([only], 1) => *only,
            _ => 0,
        };
        let mut numbers =
            FxHashMap::from_iter([(root, self.add(Step::new(String::new(), Reason::Goal)))]);
        let mut pending = vec![root];
        while let Some(at) = pending.pop() {
            let Node { fact: (when, row), leaf, ways } = &graph.nodes[at];
            let shorter =
                |&premise: &usize| heights[premise].is_some() && heights[premise] < heights[at];
            let Some(way) =
                ways.iter().find(|way| leaf.is_none() && way.premises.iter().all(shorter))
            else {
                let fact = stated.get(&((self.writer(when.0), when.1), &**row)).copied().flatten();
                let place = fact.map(|fact| fact.source.place(fact.span));
                self.steps[numbers[&at]] =
                    Step { place, ..self.fact(*when, row, leaf.unwrap_or(Reason::Remembered)) };
                continue;
            };
            let (clause, mut atoms, mut premises) =
                (&way.rule.clause, way.premises.iter(), Vec::new());
            let mut step_of = |me: &mut Self, node: usize| {
                *numbers.entry(node).or_insert_with(|| {
                    pending.push(node);
                    me.add(Step::new(String::new(), Reason::Given))
                })
            };
            let head = &self.goal.catalog.relations[way.rule.head.relation];
            let (unchanged, generated) = (head.is_state(), head.has_generated_rules());
            if generated {
                premises.extend(self.default_below(when.0, graph.nodes[way.premises[0]].fact.0.0));
                premises.extend(way.premises.iter().map(|&node| step_of(self, node)));
            }
            for line in lines(clause, &way.rule.body).into_iter().filter(|_| !generated) {
                premises.push(match line {
                    Line::Fact(_) => step_of(self, *atoms.next().expect("each has a node")),
                    Line::Condition(literal) => {
                        let text = quote(clause, literal, &way.regs, when.1, &self.world.values);
                        self.add(Step::new(text, Reason::Condition))
                    }
                });
            }
            self.steps[numbers[&at]] = match at {
                0 => Step {
                    premises,
                    ..Step::new(
                        clause.quote(clause.span, &way.regs, &self.world.values),
                        Reason::Goal,
                    )
                },
                _ if unchanged => Step {
                    premises,
                    since: graph.nodes[way.premises[0]].fact.0.1,
                    ..self.fact(*when, row, Reason::Unchanged)
                },
                _ if generated => Step { premises, ..self.fact(*when, row, Reason::Total) },
                _ => Step {
                    premises,
                    place: Some(clause.place()),
                    ..self.fact(*when, row, Reason::Rule)
                },
            };
        }
    }
}
