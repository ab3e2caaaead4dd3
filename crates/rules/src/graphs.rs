//! Two searches of graphs whose nodes are numbers.
//!
//! They are written out because a crate for them would add nine others to every game's build. The
//! tests hold them equal to those of `pathfinding`.

use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Numbers the strongly connected components so that no edge leads to a higher number.
pub fn components(edges: &[Vec<usize>]) -> Vec<usize> {
    const NONE: usize = usize::MAX;
    // `open` has the nodes that are entered and not yet numbered, and `places` where each is in it.
    let (mut numbers, mut places) = (vec![NONE; edges.len()], vec![NONE; edges.len()]);
    let (mut open, mut count) = (Vec::new(), 0);
    // The places at which a component may start, and the path with the edges yet to be followed.
    let (mut starts, mut path) = (Vec::new(), Vec::<(usize, std::slice::Iter<usize>)>::new());
    let mut roots = 0..edges.len();
    loop {
        let next = match path.last_mut() {
            Some((_, rest)) => rest.next().copied(),
            None => roots.next(),
        };
        match next {
            Some(node) if places[node] == NONE => {
                places[node] = open.len();
                starts.push(open.len());
                open.push(node);
                path.push((node, edges[node].iter()));
            }
            Some(node) if numbers[node] == NONE => {
                while starts.pop_if(|start| *start > places[node]).is_some() {}
            }
            Some(_) => {}
            None => {
                let Some((node, _)) = path.pop() else { return numbers };
                if let Some(start) = starts.pop_if(|start| *start == places[node]) {
                    open.drain(start..).for_each(|member| numbers[member] = count);
                    count += 1;
                }
            }
        }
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
