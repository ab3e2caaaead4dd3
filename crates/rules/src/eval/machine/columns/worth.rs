//! Judges whether a loop is better run on columns. Either way it has the same matches.

use crate::eval::machine::Machine;
use crate::plan::Op;
use crate::store::Index;

/// The most ops that a batch goes through, since each loop among them takes stack.
const MOST_OPS: usize = 48;

/// Whether an op runs on columns, also in the rule of a call.
pub(super) fn is_flat(op: &Op) -> bool {
    match op {
        Op::Compute { site, .. } | Op::Compare { site, .. } | Op::Call { site, .. } => {
            !site.failing
        }
        Op::Each { reads, .. } => reads.len() == 1,
        Op::Lookup { .. } | Op::Find { .. } => true,
        Op::Has { .. } | Op::Probe { .. } | Op::Copy { .. } => true,
        _ => false,
    }
}

impl Machine<'_> {
    /// Whether enough of these ops run on columns to pay for making them.
    pub fn pays(&self, ops: &[Op]) -> bool {
        // Where the first match is all that is wanted, the rest of a batch would be wasted.
        ops.len() <= MOST_OPS && !matches!(ops.last(), Some(Op::Found)) && self.gain(ops) >= 3
    }

    fn gain(&self, ops: &[Op]) -> usize {
        let head = || self.head_is_large();
        let gain = |op: &Op| match op {
            Op::Scan(_) | Op::Each { .. } => Some(0),
            Op::Add { .. } | Op::AddAll { .. } | Op::Improve { .. } => {
                Some(3 * usize::from(head()))
            }
            Op::ReachAll(_) => Some(1),
            _ if !is_flat(op) => None,
            Op::Compute { expr, .. } => Some(expr.size()),
            Op::Compare { left, right, .. } => Some(left.size() + right.size()),
            Op::Lookup { .. } | Op::Probe { .. } | Op::Call { .. } => Some(3),
            Op::Find { read, .. } => Some(2 + usize::from(self.is_large(self.frame.index(*read)))),
            _ => Some(0),
        };
        ops.iter().map_while(gain).sum()
    }

    /// Whether lookups in an index wait for memory. Where small jobs are not spared, all count so.
    fn is_large(&self, index: &Index) -> bool {
        self.long < super::LONG || index.is_large()
    }

    pub(super) fn head_is_large(&self) -> bool {
        self.is_large(self.frame.setup.known.unwrap_or(self.output.sink.out))
    }
}
