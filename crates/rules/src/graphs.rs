//! Two searches of graphs whose nodes are numbers.
//!
//! They are written out because a crate for them would add nine others to every game's build, and
//! gates are made from a graph that is never whole. The
//! tests hold them equal to those of `pathfinding`.

use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::convert::Infallible;

/// A graph whose strongly connected components are wanted one by one, each after all that it leads to.
pub trait Components {
    type Error;

    /// Adds the nodes that a node leads to. The last is followed first.
    fn successors(&self, node: usize, nodes: &mut Vec<usize>);

    /// Whether a node's component has been finished.
    fn is_finished(&self, node: usize) -> bool;

    /// Takes a component, whose members are in the order in which the search left them.
    fn finish(&mut self, members: &[usize], is_cycle: bool) -> Result<(), Self::Error>;
}

/// Finishes all that `root` leads to, by Tarjan's algorithm. `places` starts as 0 for each node, and
/// then has its place on the stack, from 1.
pub fn finish_from<G: Components>(
    graph: &mut G,
    root: usize,
    places: &mut [u32],
) -> Result<(), G::Error> {
    // A frame has a node, the least place that it reaches, and where its successors start among
    // those that wait.
    let (mut frames, mut waiting) = (vec![(usize::MAX, 0, 0)], vec![root]);
    let (mut open, mut left) = (0, Vec::new());
    while let Some(&(current, least, start)) = frames.last() {
        if waiting.len() > start {
            let next = waiting.pop().expect("one waits");
            match places[next] {
                _ if graph.is_finished(next) => {}
                0 => {
                    open += 1;
                    places[next] = open;
                    frames.push((next, u32::MAX, waiting.len()));
                    graph.successors(next, &mut waiting);
                }
                place => frames.last_mut().expect("it is there").1 = least.min(place),
            }
            continue;
        }
        frames.pop();
        let Some(parent) = frames.last_mut() else { break };
        let place = places[current];
        left.push(current);
        if least < place {
            parent.1 = parent.1.min(least);
            continue;
        }
        let first = left.len() - (open - place + 1) as usize;
        open = place - 1;
        graph.finish(&left[first..], least == place)?;
        left.truncate(first);
    }
    Ok(())
}

/// Numbers the strongly connected components so that no edge leads to a higher number.
pub fn components(edges: &[Vec<usize>]) -> Vec<usize> {
    let mut graph = Numbered { edges, numbers: vec![usize::MAX; edges.len()], count: 0 };
    let mut places = vec![0; edges.len()];
    for root in 0..edges.len() {
        if !graph.is_finished(root) {
            let Ok(()) = finish_from(&mut graph, root, &mut places);
        }
    }
    graph.numbers
}

struct Numbered<'a> {
    edges: &'a [Vec<usize>],
    numbers: Vec<usize>,
    count: usize,
}

impl Components for Numbered<'_> {
    type Error = Infallible;

    fn successors(&self, node: usize, nodes: &mut Vec<usize>) {
        nodes.extend(self.edges[node].iter().rev());
    }

    fn is_finished(&self, node: usize) -> bool {
        self.numbers[node] < self.count
    }

    fn finish(&mut self, members: &[usize], _: bool) -> Result<(), Infallible> {
        members.iter().for_each(|&member| self.numbers[member] = self.count);
        self.count += 1;
        Ok(())
    }
}

/// A path with the fewest edges, both ends included.
pub fn shortest_path(
    from: usize,
    to: usize,
    next: impl Fn(usize) -> Vec<usize>,
) -> Option<Vec<usize>> {
    let (mut before, mut queue) = (FxHashMap::from_iter([(from, None)]), VecDeque::from([from]));
    while !before.contains_key(&to) {
        let node = queue.pop_front()?;
        for other in next(node) {
            before.entry(other).or_insert_with(|| {
                queue.push_back(other);
                Some(node)
            });
        }
    }
    let mut path: Vec<_> = std::iter::successors(Some(to), |node| before[node]).collect();
    path.reverse();
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use pathfinding::prelude::{bfs, strongly_connected_components};

    #[test]
    fn the_searches_agree_with_pathfinding() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in (1..12).cycle().take(1000) {
            let mut targets = |_| (0..random.usize(..3)).map(|_| random.usize(..size)).collect();
            let edges: Vec<Vec<usize>> = (0..size).map(&mut targets).collect();
            let next = |node: &usize| edges[*node].clone();
            let found = strongly_connected_components(&Vec::from_iter(0..size), next);
            let number = |node| found.iter().position(|members| members.contains(&node)).unwrap();
            assert_eq!(components(&edges), Vec::from_iter((0..size).map(number)), "{edges:?}");
            let path = bfs(&0, next, |&node| node == size / 2);
            assert_eq!(shortest_path(0, size / 2, |node| next(&node)), path, "{edges:?}");
        }
    }
}
