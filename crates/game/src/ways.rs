//! Counts the shortest plays to a goal.

/// The number of ways from position 0 to any of the `goals`, among the first `count` positions. It
/// stops at `u64::MAX`, and is `None` if there is no end to them.
///
/// `steps` gives the positions that follow one on some shortest way, each with how many ticks lead there.
pub(super) fn count<I: Iterator<Item = (usize, u64)>>(
    count: usize,
    goals: impl Iterator<Item = usize>,
    steps: impl Fn(usize) -> I,
) -> Option<u64> {
    let (mut ways, mut waiting) = (vec![0_u64; count], vec![0_u32; count]);
    (0..count).flat_map(&steps).for_each(|(to, _)| waiting[to] += 1);
    ways[0] = 1;
    let mut ready = Vec::from_iter((waiting[0] == 0).then_some(0));
    while let Some(from) = ready.pop() {
        for (to, times) in steps(from) {
            ways[to] = ways[to].saturating_add(ways[from].saturating_mul(times));
            waiting[to] -= 1;
            if waiting[to] == 0 {
                ready.push(to);
            }
        }
    }
    // What still waits lies behind a cascade that can go round.
    goals
        .map(|goal| (waiting[goal] == 0).then(|| ways[goal]))
        .try_fold(0_u64, |all, ways| Some(all.saturating_add(ways?)))
}
