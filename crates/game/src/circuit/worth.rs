//! What `auto` takes work to cost. All of it is counted in instructions of compiled ticks, and no
//! clock has a say, so one job always gets one engine.

/// Grounding takes about as long for a row as compiled ticks for so many instructions.
const STEPS_A_ROW: u64 = 1_500;
/// The same for an operation on a bit of every lane.
const STEPS_A_WIDE_OP: u64 = 10;
/// The same for one on a single bit.
const STEPS_AN_OP: u64 = 2;
/// No circuit is grounded in fewer rows than this, which is worth having.
const LEAST_ROWS: u64 = 2_000;
/// So many rows are soon matched. Beyond them, grounding gets one part in `SHARE` of the work.
const FEW_ROWS: u64 = 50_000;
const SHARE: u64 = 10;

/// The rows that grounding may take for work of so many instructions, if it should be tried at all.
pub(super) fn grant(steps: u64) -> Option<u64> {
    let rows = steps / STEPS_A_ROW;
    (rows >= LEAST_ROWS).then(|| rows.min(FEW_ROWS).max(rows / SHARE))
}

/// Whether so many operations for a tick of all the plays in the lanes are quicker than a tick of each.
pub(super) fn lanes_pay(ops: u64, plays: u64, steps: u64) -> bool {
    ops * STEPS_A_WIDE_OP < plays.saturating_mul(steps)
}

/// The instructions that so many operations take in the lanes of a narrow or a wide round.
pub(super) fn of_lanes(ops: u64, is_wide: bool) -> u64 {
    ops * if is_wide { STEPS_A_WIDE_OP } else { STEPS_AN_OP }
}

/// The rows by which so many operations on single bits take longer than so many instructions.
pub(super) fn rows_behind(ops: u64, steps: u64) -> u64 {
    ops.saturating_mul(STEPS_AN_OP).saturating_sub(steps) / STEPS_A_ROW
}
