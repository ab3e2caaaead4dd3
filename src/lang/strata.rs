//! Groups relations that depend on each other, in an order in which they can be evaluated.

use super::catalog::Catalog;
use super::rule::{RelationId, Rule};

/// Relations that reach their fixpoint together, with their rules.
#[derive(Default)]
pub(super) struct Stratum {
    /// Sorted.
    pub relations: Vec<RelationId>,
    pub rules: Vec<Rule>,
    /// The relations outside it that it reads.
    pub reads: Vec<RelationId>,
    /// First each rule as a whole, in order, and then one job for each recursive atom.
    pub jobs: Vec<Job>,
    /// The jobs of the rules that are not recursive.
    pub starts: Vec<usize>,
    /// For each of `relations`, the jobs that its new facts set off.
    pub wakes: Vec<Vec<usize>>,
}

/// One way to run a rule.
pub(super) struct Job {
    pub rule: usize,
    /// The position of the rule's head among the stratum's relations.
    pub head: usize,
    /// The position in the body of the atom that reads only the delta.
    pub delta: Option<usize>,
}

impl Stratum {
    pub fn position(&self, relation: RelationId) -> Option<usize> {
        self.relations.binary_search(&relation).ok()
    }

    pub fn is_recursive(&self) -> bool {
        self.jobs.len() > self.rules.len()
    }

    fn add_jobs(&mut self) {
        let (mut jobs, mut deltas) = (Vec::new(), Vec::new());
        self.wakes = vec![Vec::new(); self.relations.len()];
        for (at, rule) in self.rules.iter().enumerate() {
            let head = self.position(rule.head.relation).expect("a rule is in its head's stratum");
            jobs.push(Job { rule: at, head, delta: None });
            let before = deltas.len();
            for (position, literal) in rule.body.iter().enumerate() {
                if let Some(read) = literal.atom().and_then(|atom| self.position(atom.relation)) {
                    self.wakes[read].push(self.rules.len() + deltas.len());
                    deltas.push(Job { rule: at, head, delta: Some(position) });
                }
            }
            self.starts.extend((deltas.len() == before).then_some(at));
        }
        jobs.append(&mut deltas);
        self.jobs = jobs;
        let reads = self.rules.iter().flat_map(Rule::reads).map(|(atom, _)| atom.relation);
        self.reads = reads.filter(|&relation| self.position(relation).is_none()).collect();
        self.reads.sort();
        self.reads.dedup();
    }
}

/// The strata of the catalog's relations from number `first` on, which `rules` define.
pub(super) fn stratify(catalog: &Catalog, first: usize, rules: Vec<Rule>) -> Vec<Stratum> {
    let mut edges = vec![Vec::new(); catalog.relations.len() - first];
    for rule in &rules {
        let reads = rule.reads().filter_map(|(atom, _)| atom.relation.0.checked_sub(first));
        edges[rule.head.relation.0 - first].extend(reads);
    }
    let component = components(&edges);
    let mut strata = Vec::new();
    strata.resize_with(component.iter().max().map_or(0, |last| last + 1), Stratum::default);
    for (node, &at) in component.iter().enumerate() {
        strata[at].relations.push(RelationId(first + node));
    }
    for rule in rules {
        strata[component[rule.head.relation.0 - first]].rules.push(rule);
    }
    strata.iter_mut().for_each(Stratum::add_jobs);
    strata
}

/// Numbers the strongly connected components so that no edge leads to a higher number.
///
/// This is Tarjan's algorithm with its own stack, because a chain of rules can be any length.
fn components(edges: &[Vec<usize>]) -> Vec<usize> {
    const UNSET: usize = usize::MAX;
    let (mut component, mut low) = (vec![UNSET; edges.len()], vec![UNSET; edges.len()]);
    let (mut unplaced, mut path, mut count) = (Vec::new(), Vec::new(), 0);
    for root in 0..edges.len() {
        let mut entering = (low[root] == UNSET).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                low[node] = unplaced.len();
                path.push((node, unplaced.len(), 0));
                unplaced.push(node);
            }
            let Some((node, depth, done)) = path.last_mut() else { break };
            match edges[*node].get(*done) {
                Some(&next) if low[next] == UNSET => entering = Some(next),
                Some(&next) => {
                    if component[next] == UNSET {
                        low[*node] = low[*node].min(low[next]);
                    }
                    *done += 1;
                }
                None => {
                    if low[*node] == *depth {
                        unplaced.drain(*depth..).for_each(|member| component[member] = count);
                        count += 1;
                    }
                    path.pop();
                }
            }
        }
    }
    component
}
