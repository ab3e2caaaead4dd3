//! Finds cycles of evolution, by a depth-first search that keeps its own stack.

use super::Evolution;

/// How many species of a long cycle are named.
const MOST_NAMED: usize = 20;

#[derive(Clone, Copy)]
enum Visit {
    New,
    /// At this depth of the current path.
    Open(usize),
    Done,
}

/// The index of each step that closes a cycle, with that cycle as `a -> b -> a`.
pub(super) fn find(names: &[String], steps: &[Evolution]) -> Vec<(usize, String)> {
    let mut leaving = vec![Vec::new(); names.len()];
    for (index, step) in steps.iter().enumerate().rev() {
        leaving[step.from.index()].push(index);
    }
    let mut visits = vec![Visit::New; names.len()];
    let (mut path, mut cycles) = (Vec::new(), Vec::new());
    for root in 0..names.len() {
        if let Visit::New = visits[root] {
            visits[root] = Visit::Open(0);
            path.push(root);
        }
        while let Some(&species) = path.last() {
            let Some(step) = leaving[species].pop() else {
                visits[species] = Visit::Done;
                path.pop();
                continue;
            };
            let next = steps[step].to.index();
            match visits[next] {
                Visit::New => {
                    visits[next] = Visit::Open(path.len());
                    path.push(next);
                }
                Visit::Open(depth) => cycles.push((step, describe(names, &path[depth..]))),
                Visit::Done => {}
            }
        }
    }
    cycles
}

fn describe(names: &[String], cycle: &[usize]) -> String {
    let mut parts: Vec<&str> = cycle.iter().take(MOST_NAMED).map(|&s| &*names[s]).collect();
    if cycle.len() > MOST_NAMED {
        parts.push("...");
    }
    parts.push(parts[0]);
    parts.join(" -> ")
}
