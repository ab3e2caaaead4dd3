//! Where the rules of a closure lead from each leaf, if that is the same for every key.
//!
//! The rules then run once for a leaf, however many keys reach it. Closing a key is a walk along
//! links, which needs no join and no hash.

use super::FEW_JOBS;
use super::runner::Runner;
use crate::eval::setup::Flow;
use crate::store::{Index, Keys, Set, Word};

/// Whether a graph pays is first judged after this many leaves, or links into crowds.
const TRIAL: usize = 1_024;
/// So many leaves are quicker to take as a whole set, where a rule can do that.
const CROWD: usize = 16;
/// Keys share little if fewer than one in so many leaves is known to be reached by several.
const SELDOM: usize = 16;
/// A link is the place of its target times this, plus the number of the rule that made it.
const RULES: u32 = FEW_JOBS.next_power_of_two() as u32;
/// In place of the group that reached a leaf, once another has too.
const SEVERAL: [Word; 1] = [Word::NONE];

pub(super) struct Graph {
    /// For each leaf that some key reaches: the leaf, the number of its links, and those links.
    nodes: Vec<u32>,
    /// Links to the leaves of the first rows, all in the name of rule 0, and where those of each
    /// group start and end.
    first: Vec<u32>,
    bounds: Vec<u32>,
    leaves: usize,
}

/// The leaves that have been reached, numbered, each with the group that reached it first.
struct Found {
    leaves: Keys<1>,
    /// How many of them have [`SEVERAL`].
    shared: usize,
}

impl Found {
    /// A link that holds the number of its target, until every leaf has its place.
    #[inline(always)]
    fn link(&mut self, leaf: Word, group: [Word; 1], rule: usize) -> u32 {
        let known = self.leaves.find_or_push(&[leaf], group);
        let number = known.unwrap_or(self.leaves.len() - 1);
        let owner = self.leaves.extra_mut(number);
        if known.map_or(group == SEVERAL, |_| *owner != group && *owner != SEVERAL) {
            (*owner, self.shared) = (SEVERAL, self.shared + 1);
        }
        // A graph with so many leaves that this wraps is given up.
        (number as u32).wrapping_mul(RULES) + rule as u32
    }
}

impl Graph {
    /// Runs the rules on every leaf that they reach from the first `rows`. It gives up if keys share
    /// little, if most links lead into crowds, or near a limit. The rules must then run for each key.
    pub fn explore(runner: &mut Runner, rows: &Index) -> Flow<Option<Self>> {
        let budget = runner.machine.frame.setup.budget;
        let settings = &budget.settings;
        // A link must be able to name each place. The graph and its walkers get an eighth of the memory.
        let fits = |words: usize, leaves: &Keys<1>| {
            let walker = words + 8 * leaves.len();
            let bytes = 4 * (rows.len() + words + leaves.len()) + leaves.bytes();
            words.max(leaves.len()) < (u32::MAX / RULES) as usize
                && (budget.facts + leaves.len()) as u64 <= settings.max_facts
                && bytes as u64 + settings.threads as u64 * walker as u64 <= settings.room() / 8
        };
        let mut found = Found { leaves: Keys::new(1), shared: 0 };
        if !fits(rows.len(), &found.leaves) {
            return Ok(None);
        }
        let (mut first, mut bounds) = (Vec::new(), vec![0]);
        for group in 0..rows.groups() {
            let leaves = rows.group(group).1.iter();
            leaves.for_each(|leaf| first.push(found.link(leaf, [Word(group as u32)], 0)));
            bounds.push(first.len() as u32);
        }
        let (mut nodes, mut places) = (Vec::new(), Vec::new());
        let (mut rounds, mut round_end, mut crowded) = (0, 0, 0);
        while places.len() < found.leaves.len() {
            let (number, place, work) = (places.len(), nodes.len(), runner.machine.meter.spent());
            if number == round_end {
                (rounds, round_end) = (rounds + 1, found.leaves.len());
            }
            let (leaf, group) = (found.leaves.get(number)[0], found.leaves.extra(number));
            places.push(place as u32);
            nodes.extend([leaf.0, 0]);
            for rule in 0..runner.efforts.len() {
                runner.advance(rule, rows.group(0).0, &[leaf])?;
                let targets = runner.machine.output.staged.drain(..);
                nodes.extend(targets.map(|target| found.link(target, group, rule)));
            }
            runner.machine.output.reached.set = Set::EMPTY;
            let links = nodes.len() - place - 2;
            nodes[place + 1] = links as u32;
            if links >= CROWD && 2 * (runner.machine.meter.spent() - work) < links {
                crowded += links;
            }
            let apart = number >= TRIAL + SELDOM * found.shared;
            let dense = crowded >= TRIAL + nodes.len() / 2;
            if apart || dense || rounds > settings.max_rounds || !fits(nodes.len(), &found.leaves) {
                return Ok(None);
            }
        }
        let aim = |link: &mut u32| *link = places[(*link / RULES) as usize] * RULES + *link % RULES;
        first.iter_mut().for_each(aim);
        for &place in &places {
            let links = nodes[place as usize + 1] as usize;
            nodes[place as usize + 2..][..links].iter_mut().for_each(aim);
        }
        Ok(Some(Self { nodes, first, bounds, leaves: places.len() }))
    }
}

/// One thread's room to walk a graph.
pub(super) struct Walker<'a> {
    graph: &'a Graph,
    /// The links by which leaves were first reached, with one place to spare.
    queue: Vec<u32>,
    /// By the place of a leaf.
    seen: Vec<bool>,
    words: Vec<Word>,
}

impl<'a> Walker<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (queue, seen) = (vec![0; graph.leaves + 1], vec![false; graph.nodes.len()]);
        Self { graph, queue, seen, words: Vec::new() }
    }

    /// As [`Runner::close`] for a group of the first rows, unless that takes too many rounds.
    pub fn close(&mut self, group: usize, runner: &mut Runner) -> Flow<Option<Set>> {
        let Graph { nodes, first, bounds, .. } = self.graph;
        let (nodes, queue, seen) = (&nodes[..], &mut self.queue[..], &mut self.seen[..]);
        let first = &first[bounds[group] as usize..bounds[group + 1] as usize];
        let place = |link: u32| (link / RULES) as usize;
        for (slot, &link) in queue.iter_mut().zip(first) {
            (*slot, seen[place(link)]) = (link, true);
        }
        let (mut done, mut len, mut rounds, mut round_end) = (0, first.len(), 0, 0);
        while done < len {
            rounds += u64::from(done == round_end);
            round_end = if done == round_end { len } else { round_end };
            let at = place(queue[done]);
            match nodes[at + 2..][..nodes[at + 1] as usize] {
                // Along a path the processor can guess, and run ahead.
                [link] if seen[place(link)] => {}
                [link] => (queue[len], seen[place(link)], len) = (link, true, len + 1),
                ref links => {
                    for &link in links {
                        queue[len] = link;
                        len += usize::from(!std::mem::replace(&mut seen[place(link)], true));
                    }
                }
            }
            done += 1;
        }
        self.words.clear();
        self.words.extend(queue[..len].iter().map(|&link| {
            seen[place(link)] = false;
            Word(nodes[place(link)])
        }));
        if rounds > runner.machine.frame.setup.budget.settings.max_rounds {
            return Ok(None);
        }
        for (rule, effort) in (0..).zip(&mut runner.efforts) {
            let rows = queue[first.len()..len].iter().filter(|&&link| link % RULES == rule).count();
            (effort.rows, effort.work) = (effort.rows + rows, effort.work + rows);
        }
        runner.machine.output.reached.facts += len;
        runner.spend((queue[len - 1] % RULES) as usize, len)?;
        Ok(Some(Set::of(&self.words)))
    }
}
